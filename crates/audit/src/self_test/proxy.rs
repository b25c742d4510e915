//! Stands before the app on loopback, and plants the faults in its replies. It reaches no other host.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper_util::rt::TokioIo;
use reflexion_core::PlantKind;
use tokio::task::JoinSet;
use url::{Position, Url};

use super::markup::{head_of, replaced, with_broken_links, with_script};
use super::seed::Seed;
use crate::site::policy::host_is_allowed;

const LARGEST_BODY: usize = 64 << 20;

pub struct Proxy {
    /// The app's first page, through the proxy.
    pub start: Url,
    _serving: JoinSet<()>,
}

struct Between {
    app: String,
    own: String,
    client: reqwest::Client,
    seeds: Vec<Seed>,
    only: Option<Vec<String>>,
}

impl Proxy {
    /// With `only`, pages of other paths come as plain text, which the audit does not go into.
    pub async fn before(app: &Url, seeds: Vec<Seed>, only: Option<Vec<String>>) -> Result<Self, String> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.map_err(|error| error.to_string())?;
        let port = listener.local_addr().map_err(|error| error.to_string())?.port();
        // Saved cookies belong to a host's name.
        let is_named = app.domain().is_some() && host_is_allowed(app, &[]);
        let own = format!("http://{}:{port}", app.host_str().filter(|_| is_named).unwrap_or("127.0.0.1"));
        let start = Url::parse(&format!("{own}{}", &app[Position::BeforePath..])).map_err(|error| error.to_string())?;
        let between = Between {
            app: app.origin().ascii_serialization(),
            own,
            client: crate::site::http::client(app, false)?,
            seeds,
            only,
        };
        let router = axum::Router::new().fallback(answer).with_state(Arc::new(between));
        let mut serving = JoinSet::new();
        serving.spawn(async move { drop(axum::serve(listener, router).await) });
        Ok(Self { start, _serving: serving })
    }
}

async fn answer(State(between): State<Arc<Between>>, request: Request) -> Response {
    let path = request.uri().path().to_owned();
    match between.seeds.iter().find(|seed| seed.failing_path() == Some(&path)).map(|seed| seed.kind) {
        Some(PlantKind::ServerError) => (StatusCode::INTERNAL_SERVER_ERROR, "Internal Server Error").into_response(),
        Some(_) => (StatusCode::NOT_FOUND, "Not Found").into_response(),
        None => between.pass(request, &path).await.unwrap_or_else(|_| StatusCode::BAD_GATEWAY.into_response()),
    }
}

fn moved(headers: &HeaderMap, from: &str, to: &str) -> HeaderMap {
    let own = [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::ACCEPT_ENCODING];
    let passed = headers.iter().filter(|(name, _)| !own.contains(name)).map(|(name, value)| {
        let changed = value.to_str().ok().and_then(|text| HeaderValue::from_str(&text.replace(from, to)).ok());
        (name.clone(), changed.unwrap_or_else(|| value.clone()))
    });
    passed.collect()
}

impl Between {
    async fn pass(
        &self,
        mut request: Request,
        path: &str,
    ) -> Result<Response, Box<dyn std::error::Error + Send + Sync>> {
        let upgrade = hyper::upgrade::on(&mut request);
        let (parts, body) = request.into_parts();
        let address = format!("{}{}", self.app, parts.uri.path_and_query().map_or("/", |path| path.as_str()));
        let body = axum::body::to_bytes(body, LARGEST_BODY).await?;
        let mut asking =
            self.client.request(parts.method.clone(), address).headers(moved(&parts.headers, &self.own, &self.app));
        if parts.headers.contains_key(header::CONTENT_LENGTH) || !body.is_empty() {
            asking = asking.header(header::CONTENT_LENGTH, body.len()).body(body);
        }
        let reply = asking.send().await?;
        let (status, mut headers) = (reply.status(), moved(reply.headers(), &self.app, &self.own));
        let mime =
            headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned();
        let body = if status == StatusCode::SWITCHING_PROTOCOLS {
            tokio::spawn(async move {
                if let (Ok(browser), Ok(mut app)) = (upgrade.await, reply.upgrade().await) {
                    let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(browser), &mut app).await;
                }
            });
            Body::empty()
        } else if mime.contains("html") || mime.starts_with("application/json") {
            let whole = axum::body::to_bytes(streamed(reply), LARGEST_BODY).await?;
            let mut bytes = replaced(&whole, &self.app, &self.own);
            if mime.contains("html") {
                // The audit reads an address before it visits it. A promise goes straight there, and needs the page.
                let destination = parts.headers.get("sec-fetch-dest");
                if destination.is_none() && self.is_left_out(path, &parts.method, status, &bytes) {
                    return Ok("This page is no part of the self-test.".into_response());
                }
                bytes = with_broken_links(&bytes, &Url::parse(&format!("{}{path}", self.own))?, &self.seeds);
                if destination.is_some_and(|to| to == "document") {
                    headers.remove(header::CONTENT_SECURITY_POLICY);
                    bytes = with_script(&bytes, &self.seeds);
                }
            }
            bytes.into()
        } else {
            streamed(reply)
        };
        let mut response = Response::new(body);
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }

    fn is_left_out(&self, path: &str, method: &Method, status: StatusCode, page: &[u8]) -> bool {
        let is_page = method == Method::GET && status == StatusCode::OK && head_of(page).is_some();
        is_page && self.only.as_ref().is_some_and(|only| only.iter().all(|kept| kept != path))
    }
}

fn streamed(reply: reqwest::Response) -> Body {
    let next = async |mut reply: reqwest::Response| Ok::<_, reqwest::Error>(reply.chunk().await?.map(|it| (it, reply)));
    Body::from_stream(futures_util::stream::try_unfold(reply, next))
}
