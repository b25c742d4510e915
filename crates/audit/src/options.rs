//! What a caller tells the audit, and what the audit tells it on the way.

use std::path::PathBuf;
use std::sync::Arc;

use reflexion_core::rules::Rule;
use reflexion_core::{Report, Severity, Shard, Stream};
use reflexion_project::{Project, Promises};
use url::Url;

use crate::lab::NO_APP;
use crate::site::policy::host_is_allowed;

pub(crate) const NO_EXEC: &str = "it would run a command of the project, which --no-exec forbids";

/// Those that use every page and control.
pub(crate) const OUT_OF_TIME: &str = "the time budget ran out";
pub(crate) const PAGE_STREAMS: &[Stream] = &[Stream::Ux, Stream::Accessibility, Stream::Performance];

#[derive(Clone)]
pub enum Target {
    /// The project's own app, started if its settings say how.
    Project,
    /// An app that is already running.
    Url(Url),
}

#[derive(Clone)]
pub struct Options {
    pub target: Target,
    /// For a URL, this only supplies settings.
    pub project: Project,
    pub promises: Promises,
    pub streams: Vec<Stream>,
    /// Run the install steps, and do not only read them.
    pub install: bool,
    /// The last run, if only what is open or has changed since is to be tested.
    pub since: Option<Arc<Report>>,
    /// The last run of the same project, whether or not this is a delta run.
    pub last: Option<Arc<Report>>,
    /// Findings that were submitted, and are still open.
    pub submitted: Vec<reflexion_core::Finding>,
    /// What the last run left for this one to do first.
    pub first: Vec<reflexion_core::Gap>,
    /// Files that this run writes, which are no change to the project.
    pub outputs: Vec<PathBuf>,
    /// The ledger, in which the gate may record the tokens of a workflow's steps.
    pub store: Option<String>,
    /// Only what can raise this rule is of interest.
    pub only_rule: Option<String>,
    /// The finding whose inspection is being replayed.
    pub replayed: Option<reflexion_core::Finding>,
    pub fail_on: Severity,
    pub allow_writes: bool,
    /// The project's own commands may run: its app, servers, hooks and checks.
    pub exec: bool,
    /// Hosts other than loopback that may be audited, or written to by the target's pages.
    pub allow_hosts: Vec<String>,
    /// Pages may load nothing from other origins, and no service is asked about packages.
    pub offline: bool,
    pub soak: bool,
    /// Follow links by plain HTTP, and do nothing else.
    pub links_only: bool,
    /// Visit every page that is found, and take no shortcut on any.
    pub exhaustive: bool,
    pub shard: Option<Shard>,
    /// Tabs at work at one time.
    pub jobs: usize,
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Options {
    pub fn writes(&self) -> bool {
        self.allow_writes || self.project.config.app.disposable
    }

    pub fn has_app(&self) -> bool {
        !self.has_source() || (self.project.config.app.url.is_some() && !self.withholds_app())
    }

    fn withholds_app(&self) -> bool {
        !self.exec && self.project.config.app.start.is_some()
    }

    pub(crate) fn why_no_app(&self) -> &'static str {
        if self.withholds_app() { "--no-exec keeps the app from being started; audit its URL instead" } else { NO_APP }
    }

    pub fn has_source(&self) -> bool {
        matches!(self.target, Target::Project)
    }

    pub(crate) fn starts_app(&self) -> bool {
        self.exec && self.has_source() && self.project.config.app.start.is_some()
    }

    /// Whether this run does the work that cannot be shared out.
    pub(crate) fn leads(&self) -> bool {
        self.shard.is_none_or(|shard| shard.index == 1)
    }

    pub(crate) fn uses_pages(&self) -> bool {
        PAGE_STREAMS.iter().any(|stream| self.streams.contains(stream))
    }

    /// Whether any of these rules is asked for.
    pub(crate) fn wants(&self, rules: &[&Rule]) -> bool {
        let asked = |rule: &&Rule| {
            self.streams.contains(&rule.stream) && self.only_rule.as_ref().is_none_or(|only| only == rule.id)
        };
        rules.iter().any(asked)
    }

    /// Refuses a target that is neither on this machine nor named by its owner.
    pub fn check_host(&self) -> Result<(), String> {
        let url = match &self.target {
            Target::Url(url) => Some(url.clone()),
            Target::Project => {
                self.project.config.app.url.as_ref().and_then(|url| Url::parse(&url.replace("{port}", "1")).ok())
            }
        };
        match url.filter(|url| !host_is_allowed(url, &self.allow_hosts)).as_ref().and_then(Url::host_str) {
            Some(host) => Err(format!(
                "{host} is not a loopback address; if the app is yours to test, pass `--allow-host {host}`"
            )),
            None => Ok(()),
        }
    }
}

pub enum Progress {
    /// A new stage of the run has begun.
    Stage(&'static str),
    /// The stage has come to this, such as a promise's id.
    Item(String),
    /// Something that the user must be told before it happens.
    Notice(String),
    /// One piece of the stage's work is done; the totals are for the run so far.
    Step { what: String, pages: usize, controls: usize },
}
