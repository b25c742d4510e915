//! One tab with the audit's agent in it. This folder acts and records; it judges nothing.

mod dialog;
mod exercise;
mod keyboard;
mod load;
mod login;
mod second_look;
mod seen;
mod steps;
mod visit;
mod wcag;

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use reflexion_browser::{Browser, Result, Tab};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::exercise::{DISABLED, HIDDEN, Input, Manner};
pub use self::load::stays_open;
pub use self::seen::Seen;
pub use self::steps::{EmptyList, Pressed, Purpose};
pub use self::visit::{Lens, NOT_FOUND_AGAIN};
use crate::observation::{Missing, Trail};
use crate::site::Site;
use crate::site::policy::Stance;
use crate::site::session::Session;

macro_rules! scripts {
    ($($name:literal),+) => { concat!($(include_str!(concat!("js/", $name, ".js"))),+) };
}

/// The files share one scope, and `agent.js` uses all the others.
const AGENT_SOURCE: &str = scripts!(
    "state",
    "dom",
    "causes",
    "effects",
    "handlers",
    "purity",
    "undo",
    "controls",
    "sampling",
    "inventory",
    "aim",
    "fields",
    "dialogs",
    "keyboard",
    "content",
    "likeness",
    "axe",
    "action",
    "steps",
    "lists",
    "markers",
    "agent"
);
const AGENT: &str = "window[Symbol.for('reflexion')]";

pub struct Page {
    pub tab: Tab,
    site: Arc<Site>,
    /// The state that the tab is in, for as long as nothing has disturbed it.
    at: Option<Trail>,
    /// Replaces the site's session, while logging in.
    session: Option<Arc<Session>>,
    missing: Missing,
    /// The page has timers or sockets, so it may change by itself.
    lively: bool,
    awaits_pollers: bool,
    /// It may take shortcuts, such as undoing a use in place of a load. Verification takes none.
    explores: bool,
    /// Something has been dismissed since the load, to get at a control behind it.
    dismissed: bool,
    stance: Stance,
    keeps_axe: Cell<bool>,
    /// It froze or crashed, and is to be replaced.
    pub broken: bool,
}

impl Page {
    pub async fn open(browser: &Browser, site: Arc<Site>) -> Result<Self> {
        let hold_frames = !site.policy.writes;
        let script = format!("(() => {{\n{AGENT_SOURCE}\ninstall({hold_frames});\n}})()");
        let tab = browser.tab(&script, hold_frames.then_some(scripts!("worker"))).await?;
        Ok(Self {
            tab,
            site,
            at: None,
            session: None,
            missing: Missing::default(),
            lively: false,
            awaits_pollers: false,
            explores: false,
            dismissed: false,
            stance: Stance::Exploring,
            keeps_axe: Cell::new(false),
            broken: false,
        })
    }

    /// Calls a function of `js/agent.js` with a JSON array of arguments.
    pub async fn ask<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Result<T> {
        self.ask_slowly(function, arguments, Duration::ZERO).await
    }

    async fn ask_slowly<T: DeserializeOwned>(&self, function: &str, arguments: Value, extra: Duration) -> Result<T> {
        self.tab.evaluate(&format!("{AGENT}.{function}(...{arguments})"), extra).await
    }

    /// Like [`Self::ask`], where the answer does not matter.
    pub async fn tell(&self, function: &str, arguments: Value) -> Result<()> {
        self.ask::<Value>(function, arguments).await.map(drop)
    }

    pub fn set_stance(&mut self, stance: Stance) {
        self.stance = stance;
        self.tab.set_gate(Some(self.site.policy.gate(stance)));
    }

    pub fn use_session(&mut self, session: Option<Arc<Session>>) {
        (self.session, self.at) = (session, None);
    }

    /// Makes the next observation start from a fresh load.
    pub fn forget_state(&mut self) {
        self.at = None;
    }

    pub fn is_at(&self, trail: &Trail) -> bool {
        self.at.as_ref() == Some(trail)
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// An expression for the element with this selector.
    pub fn element(selector: &str) -> String {
        format!("{AGENT}.select({})", Value::from(selector))
    }
}
