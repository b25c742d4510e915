//! Tests a project's MCP servers and its memory by using them.

/// Its parts are joined, and case is ignored. Word boundaries are ASCII's, which keeps it on the fast engine.
macro_rules! phrase {
    ($($part:literal),+ $(,)?) => {{
        static PHRASE: std::sync::OnceLock<regex::Regex> = std::sync::OnceLock::new();
        PHRASE.get_or_init(|| $crate::compile(concat!($($part),+)))
    }};
}

mod arguments;
mod calls;
mod changes;
mod failure;
mod items;
mod listener;
mod memory;
mod poison;
mod schema;
mod settings;
mod start;
mod subject;
mod verify;
mod visit;
mod wrong_calls;

use std::time::Instant;

use futures_util::future::LocalBoxFuture;
use futures_util::{StreamExt, stream};
use reflexion_core::rules::{self, Rule};
use reflexion_core::{Finding, Inspection, Report};
use reflexion_mcp::{Declarations, Server};
use reflexion_project::Project;

pub use changes::{PINS_KEY, pins, run_before};
pub use memory::storing;
pub use start::{fetches, is_own_program_missing, kept_offline};
use subject::Subject;

const AT_ONCE: usize = 8;

/// How the audit lets a server be reached.
pub enum Access {
    Direct(Server),
    /// It is a route of the project's app, which is running.
    InApp(Server),
    /// Why not.
    Withheld(String),
}

/// What only the audit can decide or do.
pub trait Audit {
    fn access(&self, server: &Server) -> Access;
    /// The server did not come up, and a finding or a gap says why. Nothing else need try it.
    fn give_up(&self, server: &Server);
    fn restart_app(&self) -> LocalBoxFuture<'_, Result<(), String>>;
}

pub struct Terms<'a> {
    pub project: &'a Project,
    pub writes: bool,
    pub only_rule: Option<&'a str>,
    /// Only its server is started.
    pub replayed: Option<&'a Finding>,
    pub last: Option<&'a Report>,
    pub deadline: Instant,
    pub audit: &'a dyn Audit,
}

impl Terms<'_> {
    fn wants(&self, rules: &[&Rule]) -> bool {
        self.only_rule.is_none_or(|only| rules.iter().any(|rule| rule.id == only))
    }
}

/// All rules of this crate.
pub fn rules() -> Vec<&'static Rule> {
    rules::all().filter(|rule| rule.id.starts_with("mcp-") || rule.id.starts_with("memory-")).collect()
}

pub async fn examine(terms: &Terms<'_>) -> Inspection {
    let Declarations { servers, problems } = reflexion_mcp::declarations(&terms.project.root);
    let mut inspection = settings::examine(terms, &servers, &problems);
    let enabled: Vec<_> = servers.iter().filter(|server| !server.is_disabled).collect();
    let mut subjects: Vec<_> = enabled.iter().map(|server| Subject::new(terms, server, &enabled)).collect();
    subjects.retain(|subject| terms.replayed.is_none_or(|finding| subject.owns(finding)));
    if terms.only_rule.is_none() || !terms.wants(settings::RULES) {
        // Testing a route of the app may restart the app, which nothing else must be using then.
        let (in_app, direct): (Vec<_>, Vec<_>) = subjects.iter().partition(|subject| subject.is_in_app);
        for (group, at_once) in [(direct, AT_ONCE), (in_app, 1)] {
            let mut found: Vec<_> = stream::iter(group.into_iter().enumerate())
                .map(async |(at, subject)| (at, Box::pin(verify::examine(subject)).await))
                .buffer_unordered(at_once)
                .collect()
                .await;
            found.sort_by_key(|(at, _)| *at);
            found.into_iter().for_each(|(_, found)| inspection.absorb(found));
        }
        changes::compare(terms, &subjects, &mut inspection);
        memory::note_missing(terms, &subjects, &mut inspection);
    }
    inspection.findings.retain(|finding| terms.only_rule.is_none_or(|only| only == finding.rule));
    inspection
}

fn compile(source: &str) -> regex::Regex {
    reflexion_core::pattern::with_ascii_words(&format!("(?i){}", source.replace(r"\w", "[a-z0-9_]")))
}
