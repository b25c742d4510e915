//! Loads a page from fresh state, and knows when it is ready without sleeping for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reflexion_browser::{Activity, Error, Request, Result};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::Page;
use crate::observation::{Exchange, Missing, Observation, ScriptError, Traffic, Trail, is_telemetry};
use crate::site::policy::is_safe;
use crate::site::session::Session;
use crate::site::shape;

const POLL: Duration = Duration::from_millis(4);
/// How long a document may take to finish; one that streams on is used as far as it has come.
const LOAD_WAIT: Duration = Duration::from_secs(5);
/// How long a request made at load is waited for, before it counts as one that stays open.
const REQUEST_WAIT: Duration = Duration::from_secs(6);
/// How far ahead timers are waited for: on every load, and on a thorough one.
const SOON_TIMERS: Duration = Duration::from_millis(350);
const LATE_TIMERS: Duration = Duration::from_millis(2100);
/// How long a page with running scripts and no controls yet is given to grow some.
const EMPTY_WAIT: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Readiness {
    lively: bool,
    /// It has a socket or a stream open.
    talks: bool,
    pollers: Vec<String>,
    has_controls: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Troubles {
    errors: Vec<ScriptError>,
    held_frames: Vec<String>,
    ambient_requests: Vec<String>,
}

/// A script that is cut off by a navigation has not failed.
pub fn unless_navigated<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Protocol(_)) => Ok(None),
        other => other.map(Some),
    }
}

pub fn stays_open(request: &Request) -> bool {
    request.kind == "EventSource"
        || pattern!("event-stream|ndjson|mixed-replace").is_match(&request.mime)
        || Url::parse(&request.url).is_ok_and(|url| {
            pattern!(r"(?i)poll|/wait\b|stream|subscribe|socket\.io|sockjs|heartbeat|/sse\b").is_match(url.path())
        })
}

fn shape_of(request: &Request) -> String {
    Url::parse(&request.url).map(|url| shape::endpoint(&request.method, &url)).unwrap_or_default()
}

impl Page {
    /// Opens a path with the session's cookies and storage and no others. A `thorough` load also waits for
    /// what timers bring in the first two seconds.
    pub async fn load(&mut self, path: &str, thorough: bool) -> Result<()> {
        (self.at, self.dismissed) = (None, false);
        let url = self.site.url(path);
        // Otherwise an address with a fragment would only scroll the old document.
        if url.fragment().is_some() {
            self.tab.navigate("about:blank", self.site.patience()).await?;
        }
        // Left where it was, the mouse would hover over whatever comes to lie there.
        drop(self.tab.lift_mouse());
        let session = self.session();
        let origin = url.origin().ascii_serialization();
        // Done as the new document starts, since the old one may still write as it goes.
        let reset = format!(
            "if (window === top && location.origin === {}) [localStorage, sessionStorage].forEach((store, index) => {{
               for (const key of Object.keys(store)) delete store[key];
               for (const [key, value] of {}[index]) store[key] = value;
             }})",
            json!(origin),
            json!(session.storage)
        );
        let script = self.tab.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": reset}));
        self.tab.reset_storage(&origin, &session.cookies).await?;
        let script = script.await?;
        self.tab.set_confirms(false);
        self.tab.clear_activity();
        let navigated = self.tab.navigate(url.as_str(), self.site.patience()).await;
        if navigated.is_ok() {
            self.wait_for(LOAD_WAIT, |activity| activity.commits > 0).await;
        }
        drop(self.tab.call("Page.removeScriptToEvaluateOnNewDocument", script));
        navigated?;
        self.await_ready(thorough).await?;
        if self.explores {
            unless_navigated(self.tell("beginJournal", json!([])).await)?;
        }
        Ok(())
    }

    fn session(&self) -> Arc<Session> {
        self.session.clone().unwrap_or_else(|| self.site.session.lock().clone())
    }

    /// Brings the page back to how it was loaded, if that is sure to be the same as a load: see `js/undo.js`.
    pub(super) async fn undo(&mut self, seen: &Observation) -> Result<()> {
        let sent = || seen.traffic.exchanges.iter().filter(|exchange| exchange.caused);
        // After a write, a load may show more.
        let wrote = sent().any(|it| !is_safe(&it.request.method) && it.request.withheld.is_none());
        if !self.explores || wrote || self.tab.has_workers() || seen.breakdown.is_some() {
            return Ok(());
        }
        if let Some(lifted) = self.tab.lift_mouse() {
            lifted.await?;
        }
        if unless_navigated(self.ask("undo", json!([])).await)? == Some(true) {
            if sent().next().is_some() {
                let origin = self.site.start.origin().ascii_serialization();
                self.tab.reset_storage(&origin, &self.session().cookies).await?;
            }
            (self.at, self.dismissed) = (Some(Trail::to(&seen.trail.path)), false);
        }
        Ok(())
    }

    pub(super) async fn wait_for(&self, limit: Duration, done: impl Fn(&Activity) -> bool) -> bool {
        let start = Instant::now();
        while !self.tab.activity(|activity| activity.crashed || done(activity)) {
            if start.elapsed() > limit {
                return false;
            }
            tokio::time::sleep(POLL).await;
        }
        true
    }

    /// Whether a request is one whose end is worth waiting for.
    pub(super) fn is_awaited(&self, request: &Request) -> bool {
        let streaming =
            request.first_byte.is_some_and(|first| request.started.elapsed() > first + Duration::from_millis(1500));
        request.finished.is_none()
            && matches!(request.kind.as_str(), "XHR" | "Fetch" | "Script" | "Stylesheet" | "Document" | "Ping")
            && !streaming
            && !stays_open(request)
            && !self.site.long_lived.lock().contains(&shape_of(request))
    }

    pub(super) async fn await_ready(&mut self, thorough: bool) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < LOAD_WAIT + REQUEST_WAIT + EMPTY_WAIT {
            self.wait_for(LOAD_WAIT.saturating_sub(start.elapsed()), |activity| !activity.loading).await;
            self.await_first_requests().await;
            let commits = self.tab.activity(|activity| activity.commits);
            let horizon_ms =
                if thorough { LATE_TIMERS.saturating_sub(start.elapsed() / 2).max(SOON_TIMERS) } else { SOON_TIMERS }
                    .as_millis();
            let Some(readiness) =
                unless_navigated(self.ask::<Readiness>("ready", json!([horizon_ms, self.known_pollers()])).await)?
            else {
                continue;
            };
            self.lively = readiness.lively;
            self.site.pollers.lock().extend(readiness.pollers);
            if readiness.talks || self.tab.activity(|activity| activity.requests.iter().any(stays_open)) {
                unless_navigated(self.tell("steady", json!([if thorough { 900 } else { 400 }])).await)?;
            }
            let moved_on = self.tab.activity(|activity| {
                activity.commits != commits
                    || (activity.loading && start.elapsed() < LOAD_WAIT)
                    || self.first_requests(activity).next().is_some()
            });
            if !moved_on && (readiness.has_controls || !readiness.lively || start.elapsed() > EMPTY_WAIT) {
                break;
            }
            tokio::time::sleep(POLL * 5).await;
        }
        self.missing = Missing::default();
        self.note_missing();
        Ok(())
    }

    /// Whether the page will do nothing more until it is used.
    pub async fn is_still(&self) -> bool {
        let is_done = |activity: &Activity| activity.requests.iter().all(|request| request.finished.is_some());
        self.tab.activity(|activity| !activity.loading && is_done(activity))
            && !(self.lively || self.tab.has_workers())
            && self.ask("isStill", json!([])).await.unwrap_or(false)
    }

    /// Repeating timers that need not be waited for again, unless what they bring is the point.
    pub(super) fn known_pollers(&self) -> Vec<String> {
        if self.awaits_pollers { Vec::new() } else { self.site.pollers.lock().iter().take(200).cloned().collect() }
    }

    /// Open requests, apart from repeats of an earlier one: a page that polls is never idle.
    fn first_requests<'a>(&self, activity: &'a Activity) -> impl Iterator<Item = &'a Request> {
        activity.requests.iter().enumerate().filter_map(move |(index, request)| {
            let path = |request: &'a Request| request.url.split('?').next();
            let repeats = || {
                activity.requests[..index]
                    .iter()
                    .any(|earlier| path(earlier) == path(request) && earlier.finished.is_some())
            };
            (self.is_awaited(request) && !repeats()).then_some(request)
        })
    }

    async fn await_first_requests(&self) {
        if !self.wait_for(REQUEST_WAIT, |activity| self.first_requests(activity).next().is_none()).await {
            let open: Vec<_> = self.tab.activity(|activity| self.first_requests(activity).map(shape_of).collect());
            self.site.long_lived.lock().extend(open);
        }
        // A slow answer that is asked for again at once is a long poll.
        let polls: Vec<_> = self.tab.activity(|activity| {
            let slow = activity
                .requests
                .iter()
                .filter(|request| request.finished.is_some_and(|took| took > Duration::from_secs(1)));
            let asked_again = |slow: &&Request| {
                activity.requests.iter().any(|next| next.finished.is_none() && shape_of(next) == shape_of(slow))
            };
            slow.filter(asked_again).map(shape_of).collect()
        });
        self.site.long_lived.lock().extend(polls);
    }

    fn note_missing(&mut self) {
        self.tab.activity(|activity| {
            for request in activity.requests.iter().filter(|request| !is_telemetry(&request.url) && !request.main_frame)
            {
                let failed = request.failure.as_deref().is_some_and(|failure| failure != "net::ERR_ABORTED")
                    || request.status.is_none_or(|status| status >= 400);
                if request.withheld.is_none() && !(failed && self.site.own(&request.url).is_none()) {
                    continue;
                }
                let slot = match request.kind.as_str() {
                    "Script" if request.url.contains("tailwind") => &mut self.missing.style,
                    "Script" => &mut self.missing.script,
                    "Stylesheet" if !pattern!("font|icon|katex|mathjax|highlight|prism").is_match(&request.url) => {
                        &mut self.missing.style
                    }
                    // A page tells these that it is there, and does not wait for their answer.
                    "XHR" | "Fetch"
                        if pattern!(
                            r"/(heartbeat|ping|presence|seen|visits?|views?|logs?|events?|metrics|stats)\b"
                        )
                        .is_match(&request.url)
                            && request.method == "POST" =>
                    {
                        continue;
                    }
                    "XHR" | "Fetch" => &mut self.missing.data,
                    _ => continue,
                };
                slot.get_or_insert_with(|| request.url.clone());
            }
        });
    }

    /// Addresses that the page has asked for by itself.
    pub(super) async fn ambient_requests(&self) -> Result<Vec<String>> {
        Ok(unless_navigated(self.ask::<Troubles>("troubles", json!([])).await)?.unwrap_or_default().ambient_requests)
    }

    /// What went over the network, and what was thrown, since the load or, if `acted`, since the action began.
    pub async fn traffic(&mut self, acted: bool) -> Result<Traffic> {
        let troubles = unless_navigated(self.ask::<Troubles>("troubles", json!([])).await)?.unwrap_or_default();
        let (requests, popups) = self.tab.activity(|activity| (activity.requests.clone(), activity.popups.clone()));
        let mut exchanges = Vec::new();
        let (mut left_page, mut replies) = (false, 0);
        for request in requests {
            let ambient = troubles.ambient_requests.contains(&request.url);
            let caused = acted && (request.main_frame || !(left_page || ambient));
            left_page |= request.main_frame && request.status.is_some();
            let mut exchange = Exchange { request, caused, reply: None, misrouted: false };
            let failed = exchange.request.status.is_some_and(|status| status >= 400);
            if (exchange.is_call() || exchange.request.main_frame)
                && (failed || (caused && exchange.is_call()))
                && replies < 8
            {
                replies += 1;
                exchange.reply =
                    self.tab.response_body(&exchange.request.id).await.filter(|reply| reply.len() < 1 << 16);
            }
            exchanges.push(exchange);
        }
        Ok(Traffic { exchanges, errors: troubles.errors, held_frames: troubles.held_frames, popups })
    }
}
