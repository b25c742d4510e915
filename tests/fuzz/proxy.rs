//! Requests to the proxy, and replies of an upstream on loopback, as JSON and as streams of events.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reflexion_core::gate::Step;
use reflexion_gate::Verdict;
use reflexion_gate::events::Status;
use reflexion_proxy::{Judge, Proxy, ProxySettings, Route};
use serde_json::json;

use crate::{outcome, runtime, seeds};

/// The gate has targets of its own.
struct Lenient;

impl Judge for Lenient {
    async fn judge(&self, steps: Vec<Step>) -> Result<Vec<Verdict>, String> {
        let allowed = json!({"decision": "allow", "risk": 0, "confidence": 1, "components": {}, "signals": [],
            "scorer": "fast", "evidence": 1, "harm": 0, "distrust": 0, "rmm_score": 1});
        Ok(vec![serde_json::from_value(allowed).unwrap(); steps.len()])
    }

    async fn wait(&self, _: &str, _: Duration) -> Result<Status, String> {
        unreachable!("nothing is escalated")
    }
}

/// Gives what the client is told for a request and a reply, on both routes.
fn exchange() -> impl Fn(&[u8], &[u8]) -> String + Send {
    let (runtime, next) = (runtime(), Arc::new(Mutex::new(Vec::new())));
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (upstream, served) = (format!("http://{}/v1", listener.local_addr().unwrap()), next.clone());
    let answer = move |_: axum::body::Bytes| std::future::ready(served.lock().unwrap().clone());
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    let proxy = Proxy::new(ProxySettings { upstream, ..ProxySettings::default() }).unwrap();
    move |request, reply| {
        *next.lock().unwrap() = reply.to_vec();
        outcome([Route::Chat, Route::Responses].map(|route| {
            runtime.block_on(async {
                let response = proxy.answer(route, &Default::default(), request.to_vec().into(), Lenient).await;
                let is_refused = !response.status().is_success();
                let body = axum::body::to_bytes(response.into_body(), 64 << 20).await.expect("an answer has an end");
                let body = std::str::from_utf8(&body).expect("an answer is text");
                if is_refused { body.to_owned() } else { body.matches("data:").take(12).collect() }
            })
        }))
    }
}

#[test]
fn upstream_replies() {
    let (exchange, request) = (exchange(), br#"{"messages": [], "input": "Hello", "stream": true}"#);
    reflexion_fuzz::bytes("upstream_replies", 300, &seeds("replies"), move |reply| exchange(request, reply));
}

#[test]
fn proxied_requests() {
    let (exchange, replies) = (exchange(), seeds("replies"));
    reflexion_fuzz::bytes("proxied_requests", 150, &seeds("conversations"), move |request| {
        outcome(replies[..2].iter().map(|reply| exchange(request, reply.as_bytes())))
    });
}
