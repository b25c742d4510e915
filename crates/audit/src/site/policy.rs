//! What may be sent. Every request, from the browser or plain HTTP, is put to this one policy.

use std::sync::Arc;

use reflexion_browser::{Gate, Outgoing, Ruling};
use reflexion_project::{PathPatterns, RequestPatterns};
use url::{Host, Origin, Url};

use super::risk::{self, Risk};
use crate::Options;

pub const NO_CONSENT: &str = "writes are not allowed; pass --allow-writes, or set disposable = true";
pub const LOOKS_DESTRUCTIVE: &str = "it looks destructive, and writes are not allowed";
pub const DEFERRED: &str = "it looks destructive, so it may only be sent at the end of the audit";
pub const STOPS_APP: &str = "it looks as if it would stop the app";
pub const ENDS_SAVED_LOGIN: &str = "it would end a saved login, which the audit cannot make again";
pub const OTHER_SITE: &str = "it is on another site";
pub const OFFLINE: &str = "it is on another site, and the audit ran with --offline";
pub const EXCLUDED: &str = "it is excluded in reflexion.toml";
pub const OPENED_APART: &str = "it opens in a window of its own, and is visited as a page";

/// What the audit is doing, which decides how much it may send.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Exploring,
    /// The destructive controls' turn.
    Final,
    LoggingIn,
    /// Using a destructive control without consent: even a GET may be its doing.
    Holding,
}

pub struct Policy {
    origin: Origin,
    pub writes: bool,
    offline: bool,
    allow_hosts: Vec<String>,
    allow_requests: RequestPatterns,
    exclude: PathPatterns,
    saved_login: bool,
    /// Added to requests to the target, and to no others.
    pub headers: Vec<(String, String)>,
}

pub fn is_safe(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS")
}

fn is_named(url: &Url, hosts: &[String]) -> bool {
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    hosts.iter().any(|named| named.eq_ignore_ascii_case(host) || named.eq_ignore_ascii_case(&with_port))
}

/// Loopback needs no consent; any other host must be named.
pub fn host_is_allowed(url: &Url, allow_hosts: &[String]) -> bool {
    is_named(url, allow_hosts)
        || match url.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
}

impl Policy {
    pub fn new(start: &Url, options: &Options) -> Self {
        let config = &options.project.config;
        let login = config.app.login.as_ref();
        Self {
            origin: start.origin(),
            writes: options.writes(),
            offline: options.offline,
            allow_hosts: options.allow_hosts.clone(),
            allow_requests: config.app.allow_requests.clone(),
            exclude: config.crawl.exclude.clone(),
            saved_login: login.is_some_and(|login| login.fields.is_empty()),
            headers: login.map(|login| login.headers.clone()).unwrap_or_default(),
        }
    }

    /// Why something this risky may not be done now.
    pub fn risk_refusal(&self, risk: Risk, stance: Stance) -> Option<&'static str> {
        match risk {
            Risk::None => None,
            Risk::StopsApp => Some(STOPS_APP),
            _ if !self.writes => Some(LOOKS_DESTRUCTIVE),
            Risk::EndsSession if self.saved_login => Some(ENDS_SAVED_LOGIN),
            _ => (stance != Stance::Final).then_some(DEFERRED),
        }
    }

    /// Why a request for a page or an endpoint may not be sent.
    pub fn refusal(&self, method: &str, url: &Url, stance: Stance) -> Option<&'static str> {
        let risk = risk::of_address(url).max(if method == "DELETE" { Risk::Destroys } else { Risk::None });
        match stance {
            _ if url.origin() != self.origin && !is_named(url, &self.allow_hosts) => Some(OTHER_SITE),
            Stance::LoggingIn => None,
            _ if self.exclude.matches(url.path()) => Some(EXCLUDED),
            _ if self.allow_requests.allows(method, url.path()) => None,
            _ if !self.writes && !is_safe(method) => Some(NO_CONSENT),
            Stance::Holding => Some(LOOKS_DESTRUCTIVE),
            _ => self.risk_refusal(risk, stance),
        }
    }

    fn rule(&self, request: &Outgoing, stance: Stance) -> Ruling {
        let Ok(url) = Url::parse(request.url) else { return Ruling::Withhold(OTHER_SITE) };
        let own = url.origin() == self.origin;
        let reads = is_safe(request.method);
        let refusal = match request.kind {
            _ if !own && request.top_level && !(stance == Stance::LoggingIn && is_named(&url, &self.allow_hosts)) => {
                Some(OTHER_SITE)
            }
            _ if !own && reads && !is_named(&url, &self.allow_hosts) => self.offline.then_some(OFFLINE),
            "Image" | "Script" | "Stylesheet" | "Font" | "Media" => None,
            _ => self.refusal(request.method, &url, stance).or((request.popup && reads).then_some(OPENED_APART)),
        };
        refusal.map_or_else(|| Ruling::Send(if own { self.headers.clone() } else { Vec::new() }), Ruling::Withhold)
    }

    pub fn gate(self: &Arc<Self>, stance: Stance) -> Gate {
        let policy = self.clone();
        Arc::new(move |request| policy.rule(request, stance))
    }
}
