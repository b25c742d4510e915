//! The record of one visit or one use of a control. Checks are functions over it.

mod probes;

use std::time::Instant;

use reflexion_browser::Request;
use reflexion_core::{Angle, Check, Fault, Locator, Step};
use serde::Deserialize;
use url::Url;

pub use self::probes::{AxeNode, AxeResult, DialogProbe, Stop, Walk};
use crate::site::view::{Control, Role, View};

/// The way to a state of the app: a page, and the controls used on it in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Trail {
    pub path: String,
    pub uses: Vec<Locator>,
}

impl Trail {
    pub fn to(path: &str) -> Self {
        Self { path: path.to_owned(), uses: Vec::new() }
    }

    pub fn then(&self, locator: &Locator) -> Self {
        Self { path: self.path.clone(), uses: self.uses.iter().chain([locator]).cloned().collect() }
    }

    /// The state before the last use, and that use.
    pub fn split_last(&self) -> Option<(Self, &Locator)> {
        self.uses.split_last().map(|(last, before)| (Self { path: self.path.clone(), uses: before.to_vec() }, last))
    }

    pub fn test(&self, fault: Fault) -> Check {
        let uses = self.uses.iter().cloned().map(Step::Use);
        Check::Browser([Step::Goto(self.path.clone())].into_iter().chain(uses).chain([Step::ExpectNo(fault)]).collect())
    }
}

/// Where an address was come across.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Referrer {
    pub trail: Trail,
    pub page: String,
    pub locator: Locator,
    pub role: Role,
    pub angle: Angle,
}

pub struct Observation {
    pub trail: Trail,
    /// The page on which it happened.
    pub url: Url,
    /// `Browser`, or `Http` if only the markup was read.
    pub angle: Angle,
    /// The trail was followed up to its last use.
    pub reached: bool,
    pub started: Instant,
    pub ended: Instant,
    /// The page afterwards.
    pub view: Option<View>,
    /// The status of the document that `view` shows, if this observation loaded it.
    pub status: Option<u16>,
    pub traffic: Traffic,
    pub missing: Missing,
    pub action: Option<Action>,
    pub breakdown: Option<Breakdown>,
    pub axe: Option<AxeResult>,
    pub walk: Option<Walk>,
    pub dialog: Option<DialogProbe>,
}

impl Observation {
    pub fn new(trail: Trail, url: Url, angle: Angle) -> Self {
        Self {
            trail,
            url,
            angle,
            reached: false,
            started: Instant::now(),
            ended: Instant::now(),
            view: None,
            status: None,
            traffic: Traffic::default(),
            missing: Missing::default(),
            action: None,
            breakdown: None,
            axe: None,
            walk: None,
            dialog: None,
        }
    }

    pub fn page(&self) -> String {
        crate::site::shape::page_name(&self.url)
    }

    pub fn referrer(&self, view: &View, locator: &Locator, role: Role) -> Referrer {
        Referrer {
            trail: self.trail.clone(),
            page: view.url.clone(),
            locator: locator.clone(),
            role,
            angle: self.angle,
        }
    }

    /// The control and what came of it, if it could be used.
    pub fn used(&self) -> Option<(&Control, &Outcome)> {
        match &self.action {
            Some(Action { control, result: Use::Done(outcome) }) => Some((control, outcome)),
            _ => None,
        }
    }

    /// Why part of what the action tried to send was kept back.
    pub fn withheld(&self) -> Option<&'static str> {
        let frames = (!self.traffic.held_frames.is_empty()).then_some(crate::site::policy::NO_CONSENT);
        let requests =
            self.traffic.exchanges.iter().filter(|exchange| exchange.caused && !is_telemetry(&exchange.request.url));
        requests.filter_map(|exchange| exchange.request.withheld).next().or(frames)
    }
}

/// Whether an address is one that a page reports to, and gets nothing from.
pub fn is_telemetry(address: &str) -> bool {
    pattern!(r"(?i)analytics|telemetry|googletagmanager|gtag|plausible|matomo|sentry|posthog|hotjar|/(track|tracking|collect|beacon|rum|pixel|clicks?)\b").is_match(address)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Breakdown {
    /// The page froze, crashed or never answered. The text completes "The page …".
    Hung(String),
    /// The audit could not get there, through no proven fault of the page.
    Unreached(String),
}

/// What the page needs and did not get, because of the environment or the audit's own rules.
#[derive(Debug, Clone, Default)]
pub struct Missing {
    pub script: Option<String>,
    pub style: Option<String>,
    pub data: Option<String>,
}

impl Missing {
    /// Something without which the page's scripts may misbehave.
    pub fn for_scripts(&self) -> Option<&String> {
        self.script.as_ref().or(self.data.as_ref())
    }
}

#[derive(Debug, Default)]
pub struct Traffic {
    pub exchanges: Vec<Exchange>,
    pub errors: Vec<ScriptError>,
    /// Websockets on which a frame was kept back.
    pub held_frames: Vec<String>,
    pub popups: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Exchange {
    pub request: Request,
    /// The action set it off, as opposed to the page by itself.
    pub caused: bool,
    /// The start of the reply, where a check may need it.
    pub reply: Option<String>,
    /// It was a write to a route that the app does not have, and was redirected as all such are.
    pub misrouted: bool,
}

impl Exchange {
    pub fn is_call(&self) -> bool {
        matches!(self.request.kind.as_str(), "XHR" | "Fetch")
    }

    pub fn is_partial(&self) -> bool {
        self.request.headers.iter().any(|(name, _)| name == "hx-request")
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct ScriptError {
    pub message: String,
    pub source: String,
    pub line: u32,
    pub caused: bool,
}

#[derive(Debug)]
pub struct Action {
    pub control: Control,
    pub result: Use,
}

#[derive(Debug)]
pub enum Use {
    Done(Outcome),
    Covered(Cover),
    /// It could not be used, for this reason.
    Unusable(&'static str),
}

#[derive(Debug, Clone)]
pub struct Cover {
    pub by: String,
    pub identity: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub effects: Vec<Effect>,
    /// An input event arrived at the control.
    pub reached: bool,
    /// Text that is on show now and was not before, and what `alert` said.
    pub said: Vec<String>,
    /// Text that was added on the way, whether or not it stayed.
    pub flashed: Vec<String>,
    /// Selectors that the handler looked for in vain.
    pub lookups: Vec<String>,
    /// How the page's own activity changed. Only a patient use watches long enough to tell.
    pub shift: Option<String>,
    /// The page changes by itself.
    pub restless: bool,
    /// The page draws on a canvas by itself.
    pub paints: bool,
    /// Fields were filled first.
    pub typed: bool,
    pub navigated: bool,
    /// It asked for confirmation, and was told no.
    pub declined: bool,
    /// How many other states it was tried in, after it did nothing.
    pub retries: usize,
    pub works_elsewhere: bool,
    /// Whether Enter or Space does something, where that was tried.
    pub answers_keys: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Effect {
    pub kind: String,
    pub detail: String,
    /// It came from a listener on the whole page, not from one of the control's own.
    pub global: bool,
}

impl Outcome {
    pub fn effect(&self, kind: &str) -> Option<&str> {
        self.effects.iter().find(|effect| effect.kind == kind).map(|effect| effect.detail.as_str())
    }

    /// The first effect that a user could notice.
    pub fn noticeable(&self) -> Option<&str> {
        let counts = |effect: &&Effect| {
            effect.kind != "idle" && !(effect.global && effect.kind == "request" && is_telemetry(&effect.detail))
        };
        self.effects.iter().find(counts).map(|effect| effect.detail.as_str()).or(self.shift.as_deref())
    }

    /// It did nothing at all, not even rewrite what was there.
    pub fn is_silent(&self) -> bool {
        self.noticeable().is_none() && self.effect("idle").is_none() && !self.works_elsewhere
    }
}
