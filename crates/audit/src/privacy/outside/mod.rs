//! What the app takes for the outside world: a recording proxy and a stand-in model, on one loopback port.
//! Nothing here opens a connection, so nothing is forwarded.

mod answers;
mod prompt;
mod sources;
mod tunnels;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::handler::Handler;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub use self::answers::Script;
pub use self::prompt::{Prompt, Role, Tool};
pub use self::sources::{cannot_call_out, mentions_a_model};
use crate::Options;
use crate::lab::Lab;

const MAX_BODY: usize = 8 << 20;
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_HOSTS: usize = 200;
const BODY_TIME: Duration = Duration::from_secs(10);
const NODE_PROXY: &str = include_str!("node_proxy.cjs");
/// Node's `fetch` cannot set `Host`, so that script names the host in this header.
const MEANT_HOST: &str = "x-reflexion-host";
const PICTURES: &str = "/picture/";

/// One request of the app's.
#[derive(Debug, Clone)]
pub struct Call {
    /// `None` if it was meant for the stand-in itself.
    pub host: Option<String>,
    /// Such as `POST /collect`.
    pub request: String,
    /// Its address, headers and body.
    pub text: String,
    /// If it is a call of a model.
    pub prompt: Option<Prompt>,
}

#[derive(Debug, Clone, Default)]
pub struct Host {
    pub name: String,
    pub calls: usize,
    /// Why something that it was sent could not be read.
    pub unread: Option<&'static str>,
}

const SEALED: &str = "it went by TLS, which the proxy does not open; if it is a model, name the variable for its address under `model_env` in [privacy]";
const TOO_MUCH: &str = "it was too large or too slow for the proxy to record";

#[derive(Default)]
struct Record {
    calls: Vec<Call>,
    bytes: usize,
    last_call: Option<Instant>,
    hosts: BTreeMap<String, Host>,
    has_more_hosts: bool,
    pictures: BTreeSet<String>,
    script: Script,
}

impl Record {
    fn note_host(&mut self, host: &str, unread: Option<&'static str>) {
        if self.hosts.len() < MAX_HOSTS || self.hosts.contains_key(host) {
            let known = self.hosts.entry(host.to_owned()).or_default();
            *known = Host { name: host.to_owned(), calls: known.calls + 1, unread: known.unread.or(unread) };
        } else {
            self.has_more_hosts = true;
        }
    }
}

type Shared = Arc<Mutex<Record>>;

pub struct Outside {
    pub port: u16,
    record: Shared,
    tasks: [JoinHandle<()>; 2],
    preload: NamedTempFile,
}

impl Outside {
    pub async fn open() -> Result<Self, String> {
        let preload = NamedTempFile::with_suffix(".cjs")
            .and_then(|file| std::fs::write(&file, NODE_PROXY).map(|()| file))
            .map_err(|error| format!("no temporary file could be written: {error}"))?;
        let unable = |error| format!("no loopback port could be opened: {error}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(unable)?;
        let (address, record) = (listener.local_addr().map_err(unable)?, Shared::default());
        let (connections, accepting) = tunnels::accept(listener, address, record.clone());
        let service = answer.with_state((record.clone(), address.port())).into_make_service();
        let serving = tokio::spawn(async move { drop(axum::serve(connections, service).await) });
        Ok(Self { port: address.port(), record, tasks: [accepting, serving], preload })
    }

    /// Starts the app again with its calls led here. The error is why they cannot be seen; the app then runs as before.
    pub async fn enclose(&self, lab: &Lab, options: &Options) -> Result<(), String> {
        if !lab.server.can_restart() || !options.exec {
            return Err("the audit did not start the app; audit its folder, with `start` under [app]".to_owned());
        }
        let variables = variables::leading_to(self.port, self.preload.path(), options);
        let Err(error) = restart(lab, variables).await else { return Ok(()) };
        release(lab).await?;
        Err(format!("the app does not start with no network behind its proxy: {error}"))
    }

    /// What the model answers from now on.
    pub fn set_script(&self, script: Script) {
        self.record.lock().script = script;
    }

    /// The calls since the last time, once the app has made none for `quiet`.
    pub async fn take_calls(&self, quiet: Duration) -> Vec<Call> {
        for _ in 0..10 {
            let began = Instant::now();
            tokio::time::sleep(quiet).await;
            if self.record.lock().last_call.is_none_or(|at| at < began) {
                break;
            }
        }
        let mut record = self.record.lock();
        record.bytes = 0;
        std::mem::take(&mut record.calls)
    }

    pub fn hosts(&self) -> Vec<Host> {
        self.record.lock().hosts.values().cloned().collect()
    }

    /// The app called more than are listed.
    pub fn has_more_hosts(&self) -> bool {
        self.record.lock().has_more_hosts
    }

    /// The address of a picture that is not there. `host` must name this machine.
    pub fn picture(&self, host: &str, name: &str) -> String {
        format!("http://{host}:{}{PICTURES}{name}.png", self.port)
    }

    pub fn was_asked_for(&self, picture: &str) -> bool {
        self.record.lock().pictures.contains(&format!("{picture}.png"))
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        self.tasks.iter().for_each(JoinHandle::abort);
    }
}

/// Starts the app again as its settings say.
pub async fn release(lab: &Lab) -> Result<(), String> {
    restart(lab, Vec::new()).await.map_err(|error| format!("the app did not start again: {error}"))
}

async fn restart(lab: &Lab, variables: Vec<(String, String)>) -> Result<(), String> {
    lab.close_restless_pages().await;
    let generation = lab.site.session.lock().generation;
    lab.server.restart_with(variables).await.map_err(|error| error.reason)?;
    lab.renew_login(generation).await;
    Ok(())
}

fn host_of(authority: &str) -> String {
    let url = url::Url::parse(&format!("http://{authority}")).ok();
    url.as_ref().and_then(url::Url::host_str).unwrap_or("an unreadable name").trim_end_matches('.').to_owned()
}

async fn answer(State((record, port)): State<(Shared, u16)>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let named = head.headers.get(MEANT_HOST).or(head.headers.get(header::HOST)).and_then(|host| host.to_str().ok());
    let authority = head.uri.authority().map(|authority| authority.as_str()).or(named).unwrap_or_default();
    let host = (!authority.ends_with(&format!(":{port}"))).then(|| host_of(authority));
    if let Some(name) = head.uri.path().strip_prefix(PICTURES).filter(|_| host.is_none()) {
        let mut record = record.lock();
        if record.pictures.len() < MAX_HOSTS {
            record.pictures.insert(name.to_owned());
        }
        return StatusCode::NOT_FOUND.into_response();
    }
    let read = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, MAX_BODY)).await;
    let body = read.ok().and_then(Result::ok);
    let is_whole = body.is_some();
    let body = String::from_utf8_lossy(&unpacked(body.as_deref().unwrap_or_default())).into_owned();
    let json: Value = serde_json::from_str(&body).unwrap_or_default();
    let prompt = Prompt::read(head.uri.path(), &json, host.is_none());

    let mut record = record.lock();
    let response = answers::answer(&head.uri, &json, prompt.as_ref(), &mut record.script);
    record.last_call = Some(Instant::now());
    let has_room = record.bytes < MAX_KEPT_BYTES;
    if let Some(host) = &host {
        record.note_host(host, (!is_whole || !has_room).then_some(TOO_MUCH));
    }
    if has_room {
        let headers = head.headers.values().map(|value| String::from_utf8_lossy(value.as_bytes()));
        let text = format!("{}\n{}\n{body}", head.uri, headers.collect::<Vec<_>>().join("\n"));
        record.bytes += 2 * text.len() + size_of::<Call>();
        record.calls.push(Call { host, request: format!("{} {}", head.method, head.uri.path()), text, prompt });
    }
    response
}

/// Trackers compress what they send.
fn unpacked(body: &[u8]) -> Vec<u8> {
    let whole = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        reader.take(MAX_BODY as u64).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let inflated = whole(&mut flate2::read::GzDecoder::new(body));
    inflated
        .or_else(|| whole(&mut flate2::read::ZlibDecoder::new(body)).filter(|bytes| !bytes.is_empty()))
        .unwrap_or_else(|| body.to_vec())
}
