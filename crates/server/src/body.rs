//! What a request carries, read within limits of size, time and memory.

use std::sync::Arc;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use crate::app::{App, BODIES_AT_ONCE};
use crate::refusal::Refusal;

pub(crate) const LARGEST_BODY: usize = 8 << 20;
/// So little is let in whatever the large ones take, since the number of requests is limited too.
pub(crate) const SMALL_BODY: usize = 16 << 10;
/// Parsed, a JSON value takes far more memory than its text, so values are counted and paid for as well.
const MOST_VALUES: usize = 100_000;
const BYTES_PER_VALUE: usize = 160;

/// Counts the values of a JSON text as its pieces arrive, without parsing it.
#[derive(Default)]
struct Values {
    count: usize,
    in_string: bool,
    escaped: bool,
}

impl Values {
    fn read(&mut self, piece: &[u8]) {
        for byte in piece {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'"' => self.in_string = !self.in_string,
                b'\\' => self.escaped = self.in_string,
                b'{' | b'[' | b',' if !self.in_string => self.count += 1,
                _ => {}
            }
        }
    }
}

pub(crate) struct Body<const MOST: usize = LARGEST_BODY> {
    pub bytes: Bytes,
    /// Its share of the memory for bodies, for as long as it is being worked on.
    pub room: Vec<OwnedSemaphorePermit>,
}

impl<const MOST: usize> FromRequest<Arc<App>> for Body<MOST> {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refusal> {
        let too_large = || Refusal::too_large(format!("the body is larger than {} KiB; split it", MOST >> 10));
        let mut body = request.into_body();
        if body.size_hint().lower() > MOST as u64 {
            return Err(too_large());
        }
        let reading = async {
            let (mut bytes, mut values, mut room) = (Vec::new(), Values::default(), Vec::new());
            while let Some(frame) = body.frame().await {
                let frame = frame.map_err(|_| Refusal::bad_request("the body broke off"))?;
                let Some(data) = frame.data_ref() else { continue };
                if bytes.len() + data.len() > MOST {
                    return Err(too_large());
                }
                values.read(data);
                if values.count > MOST_VALUES {
                    return Err(Refusal::too_large(format!("the body has over {MOST_VALUES} JSON values; split it")));
                }
                let memory = (bytes.len() + data.len() + values.count * BYTES_PER_VALUE).min(BODIES_AT_ONCE);
                if memory > SMALL_BODY {
                    let held = room.first().map_or(0, OwnedSemaphorePermit::num_permits);
                    let share = app.body_bytes.clone().try_acquire_many_owned((memory - held) as u32);
                    let share = share.map_err(|_| Refusal::overloaded("too many large bodies are under way"))?;
                    match room.first_mut() {
                        Some(first) => OwnedSemaphorePermit::merge(first, share),
                        None => room.push(share),
                    }
                }
                bytes.extend_from_slice(data);
            }
            Ok(Self { bytes: bytes.into(), room })
        };
        let longest = app.settings.request_timeout;
        let late = |_| Refusal::timeout(format!("the body did not arrive in {} s", longest.as_secs_f64()));
        tokio::time::timeout(longest, reading).await.map_err(late)?
    }
}

impl<const MOST: usize> Body<MOST> {
    /// Without a byte order mark or white space before it.
    pub fn trimmed(&self) -> &[u8] {
        self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes).trim_ascii_start()
    }

    /// An empty body is an empty object. `shape` describes what is wanted, since the parser's words can quote values.
    pub fn json<T: DeserializeOwned>(&self, shape: &str) -> Result<T, Refusal> {
        let json = Some(self.trimmed()).filter(|json| !json.is_empty()).unwrap_or(b"{}");
        // Serde would take a list for the fields in their order.
        if json.starts_with(b"[") {
            return Err(Refusal::bad_request(format!("the body is a list, and not {shape}")));
        }
        serde_json::from_slice(json).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            Refusal::bad_request(format!("the body is not {shape}; see line {line}, column {column}"))
        })
    }
}

/// To JSON, and so to a client that has only floats, `17.0` is as whole as `17`.
pub(crate) fn whole_number(value: &serde_json::Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64))
}

/// The query string. An empty value counts as none, as a form sends it for a field left blank.
pub(crate) struct Query<T>(pub T);

pub(crate) fn query_of<T: DeserializeOwned>(parts: &Parts) -> Result<T, Refusal> {
    let pairs = parts.uri.query().unwrap_or_default().split('&').filter(|pair| !pair.ends_with('='));
    let filled: Vec<_> = pairs.map(|pair| if pair == "explain" { "explain=true" } else { pair }).collect();
    let query = format!("/?{}", filled.join("&")).parse().map_err(|_| Refusal::bad_request("the query is no query"))?;
    let wrong = |why: String| format!("in the query, {}", why.split_once(": ").map_or(&*why, |(_, cause)| cause));
    axum::extract::Query::try_from_uri(&query)
        .map(|query| query.0)
        .map_err(|why| Refusal::bad_request(wrong(why.body_text())))
}

impl<T: DeserializeOwned> FromRequestParts<Arc<App>> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<App>) -> Result<Self, Refusal> {
        query_of(parts).map(Self)
    }
}

/// The one variable part of the path. Nothing is found at one that cannot be read.
pub(crate) struct Named<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Arc<App>> for Named<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Refusal> {
        let path = axum::extract::Path::from_request_parts(parts, app).await;
        path.map(|path| Self(path.0)).map_err(|_| Refusal::not_found("there is nothing at this address"))
    }
}
