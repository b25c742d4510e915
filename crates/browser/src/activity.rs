//! What a tab has done outside its DOM, gathered from DevTools events.

use std::time::{Duration, Instant};

use serde_json::Value;

/// Bounds what a page that floods the network can cost.
const MAX_REQUESTS: usize = 3000;

#[derive(Debug, Clone, Default)]
pub struct Activity {
    pub requests: Vec<Request>,
    /// `alert`, `confirm` and `prompt`.
    pub dialogs: Vec<Dialog>,
    /// Addresses opened in another window.
    pub popups: Vec<String>,
    /// Navigations that the page asked for, those to `mailto:` and the like among them.
    pub departures: Vec<String>,
    pub file_choosers: usize,
    /// New documents in the main frame.
    pub commits: usize,
    /// The main frame is between the start of a navigation and its `load` event.
    pub loading: bool,
    /// The current document has been parsed to its end.
    pub parsed: bool,
    pub crashed: bool,
}

#[derive(Debug, Clone)]
pub struct Dialog {
    pub message: String,
    /// It asked a question, and the answer was no.
    pub declined: bool,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub id: String,
    /// As first sent, before any redirect.
    pub method: String,
    pub url: String,
    /// After redirects.
    pub final_url: String,
    pub final_method: String,
    /// The DevTools resource type, such as `Document`, `Fetch` or `Image`.
    pub kind: String,
    pub main_frame: bool,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    /// It had a body that DevTools does not pass on as text, such as a file.
    pub opaque_body: bool,
    pub status: Option<u16>,
    pub mime: String,
    pub started: Instant,
    pub first_byte: Option<Duration>,
    pub finished: Option<Duration>,
    /// Chromium's network error, such as `net::ERR_CONNECTION_REFUSED`.
    pub failure: Option<String>,
    /// Why the gate kept it back.
    pub withheld: Option<&'static str>,
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Activity {
    pub(crate) fn request(&mut self, event: &Value) -> Option<&mut Request> {
        let id = text(&event["requestId"]);
        self.requests.iter_mut().rev().find(|request| request.id == id)
    }

    pub(crate) fn record(&mut self, method: &str, event: &Value, main_frame: &str) {
        let in_main_frame = event["frameId"] == main_frame;
        match method {
            "Network.requestWillBeSent" => self.start_request(event, in_main_frame),
            "Network.responseReceived" => {
                if let Some(request) = self.request(event) {
                    request.status = event["response"]["status"].as_u64().and_then(|status| status.try_into().ok());
                    request.mime = text(&event["response"]["mimeType"]).to_owned();
                    request.first_byte = Some(request.started.elapsed());
                }
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                if let Some(request) = self.request(event) {
                    request.finished = Some(request.started.elapsed());
                    request.failure = event["errorText"].as_str().map(str::to_owned);
                }
            }
            "Page.frameStartedLoading" if in_main_frame => self.loading = true,
            "Page.frameStoppedLoading" if in_main_frame => self.loading = false,
            "Page.frameNavigated" if event["frame"]["id"] == main_frame => {
                self.commits += 1;
                self.parsed = false;
                // The old document's requests end with it, and DevTools does not always say so.
                let document = text(&event["frame"]["loaderId"]);
                for request in self.requests.iter_mut().filter(|r| r.finished.is_none() && r.id != document) {
                    request.finished = Some(request.started.elapsed());
                    request.failure = Some("net::ERR_ABORTED".to_owned());
                }
            }
            "Page.domContentEventFired" => self.parsed = true,
            "Page.frameRequestedNavigation" if self.departures.len() < MAX_REQUESTS => {
                self.departures.push(text(&event["url"]).to_owned());
            }
            "Page.windowOpen" if self.popups.len() < MAX_REQUESTS => self.popups.push(text(&event["url"]).to_owned()),
            "Page.fileChooserOpened" => self.file_choosers += 1,
            "Inspector.targetCrashed" => self.crashed = true,
            _ => {}
        }
    }

    fn start_request(&mut self, event: &Value, in_main_frame: bool) {
        let sent = &event["request"];
        let (method, url) = (text(&sent["method"]).to_owned(), text(&sent["url"]).to_owned());
        if let Some(redirected) = self.request(event) {
            (redirected.final_method, redirected.final_url) = (method, url);
        } else if url.starts_with("http") && self.requests.len() < MAX_REQUESTS {
            let body = sent["postData"].as_str().map(str::to_owned);
            self.requests.push(Request {
                id: text(&event["requestId"]).to_owned(),
                final_method: method.clone(),
                final_url: url.clone(),
                method,
                url,
                kind: text(&event["type"]).to_owned(),
                main_frame: in_main_frame && event["type"] == "Document",
                headers: (sent["headers"].as_object().into_iter().flatten())
                    .map(|(name, value)| (name.to_ascii_lowercase(), text(value).to_owned()))
                    .collect(),
                opaque_body: body.is_none()
                    && sent["hasPostData"] == true
                    && !sent["headers"].to_string().contains("urlencoded"),
                body,
                status: None,
                mime: String::new(),
                started: Instant::now(),
                first_byte: None,
                finished: None,
                failure: None,
                withheld: None,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_devtools_events() {
        reflexion_fuzz::text("devtools_events", 200, &reflexion_fuzz::seeds("devtools"), |input| {
            let events: Vec<Value> =
                serde_json::from_str(&reflexion_core::without_lone_surrogates(input)).unwrap_or_default();
            let mut activity = Activity::default();
            events.iter().for_each(|event| activity.record(text(&event["method"]), &event["params"], "main"));
            let state = |it: &Request| (it.main_frame, it.status.is_some(), it.finished.is_some(), it.opaque_body);
            format!("{:?} {}", Vec::from_iter(activity.requests.iter().map(state)), activity.loading)
        });
    }
}
