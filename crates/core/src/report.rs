//! The audit report, as `--format json` prints it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Drift, Fact, Finding, Inventory, Promise, Review, Severity, Stream, rules};

pub const REPORT_SCHEMA: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub run: Run,
    pub streams: Vec<StreamResult>,
    /// Most serious first.
    pub findings: Vec<Finding>,
    /// Investigated, not confirmed. The last piece of evidence of each says why.
    pub refuted: Vec<Finding>,
    pub promises: Vec<Promise>,
    pub coverage: Coverage,
    pub gaps: Vec<Gap>,
    /// Slowest first.
    #[serde(default)]
    pub timings: Vec<Timing>,
    #[serde(default)]
    pub workflows: Vec<Promise>,
    #[serde(default)]
    pub facts: Vec<Fact>,
    /// Rules, or ids of single findings, whose checks could not run in full, in streams that ran.
    #[serde(default)]
    pub undecided: Vec<String>,
    /// Rules whose check really ran on something, apart from those of pages and promises: see `has_checked`.
    #[serde(default)]
    pub probed: BTreeSet<String>,
    #[serde(default)]
    pub carried: Vec<Carried>,
    #[serde(default)]
    pub drift: Drift,
    #[serde(flatten)]
    pub review: Review,
    /// What a shard tells `merge`, beyond the report. Only that reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handover: Option<serde_json::Value>,
    /// It goes to the ledger, and into no report.
    #[serde(skip)]
    pub inventory: Inventory,
}

impl Report {
    pub fn new(run: Run) -> Self {
        let (streams, findings, refuted, promises, coverage, gaps, timings) = Default::default();
        let (workflows, facts, undecided, probed, carried, drift, review, inventory) = Default::default();
        Self {
            schema: REPORT_SCHEMA,
            run,
            streams,
            findings,
            refuted,
            promises,
            coverage,
            gaps,
            timings,
            workflows,
            facts,
            undecided,
            probed,
            carried,
            drift,
            review,
            handover: None,
            inventory,
        }
    }

    pub fn has_run(&self, stream: Stream) -> bool {
        self.streams.iter().any(|result| result.name == stream && result.status == StreamStatus::Ran)
    }

    /// Whether this rule's check really ran on something.
    pub fn has_checked(&self, id: &str) -> bool {
        let Some(rule) = rules::find(id) else { return false };
        match rule.stream {
            _ if self.probed.contains(id) || self.findings.iter().any(|finding| finding.rule == id) => true,
            _ if self.undecided.iter().any(|open| open == rule.id) => false,
            Stream::Ux | Stream::Accessibility | Stream::Performance => self.has_checked_pages(rule),
            _ if rule.id.ends_with("-promise") => self.promises.iter().any(Promise::was_run),
            _ if rule.id.ends_with("-workflow") => self.workflows.iter().any(Promise::was_run),
            _ => false,
        }
    }

    /// These checks judge all that exploring records, so they ran if it recorded their kind of thing.
    fn has_checked_pages(&self, rule: &rules::Rule) -> bool {
        use rules::*;
        let by_http = [&BROKEN_LINK, &BROKEN_ASSET, &ERROR_PAGE, &SOFT_404, &SERVER_LOG_ERROR, &SLOW_RESPONSE];
        let is_whole = self.streams.iter().any(|it| it.name == rule.stream && it.reason.is_none());
        let had_means = match () {
            () if by_http.contains(&rule) => true,
            () if rule.needs.contains(&Need::Use) => self.coverage.controls.tested > 0,
            () if rule.id == AXE_FAMILY => is_whole,
            () => self.run.browser.is_some(),
        };
        had_means && self.has_run(rule.stream) && self.coverage.pages.tested > 0
    }

    /// The findings that fail a build at this threshold.
    pub fn failing(&self, threshold: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity >= threshold && finding.accepted.is_none())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub started_at: Timestamp,
    pub commit: Option<String>,
    pub duration_ms: u64,
    /// What to call the app: its folder's name, or its host.
    pub name: String,
    /// Where the app answered, if it did.
    pub url: Option<String>,
    /// The project's folder, if a project was audited.
    pub project: Option<String>,
    /// Reflexion's version.
    pub version: String,
    pub browser: Option<String>,
    pub writes_allowed: bool,
    /// The lowest severity that fails the run.
    pub fail_on: Severity,
    /// Why the run ended before its work did.
    pub partial: Option<String>,
    /// Why the audit could not do its job.
    pub failure: Option<Failure>,
    /// Whose history the run belongs to, since one ledger can hold several apps.
    #[serde(default)]
    pub subject: String,
    /// Tracked files differed from `commit`.
    #[serde(default)]
    pub dirty: bool,
    #[serde(default)]
    pub delta: bool,
    /// Nothing that was asked for needs a browser.
    #[serde(default)]
    pub needs_no_browser: bool,
    /// Set if this is only one share of an audit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whom the summary greets. It is stored nowhere.
    #[serde(skip)]
    pub user: Option<String>,
}

impl Run {
    pub fn lacked_browser(&self) -> bool {
        self.browser.is_none() && !self.needs_no_browser
    }
}

/// One of `count` shares of an audit. The first has `index` 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl std::fmt::Display for Shard {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(to, "{}/{}", self.index, self.count)
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers.ok_or("write it as I/N, such as 2/4 for the second of four")? {
            (index, count) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("shards are numbered from 1 to N"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    /// The app's last output.
    pub output: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StreamResult {
    pub name: Stream,
    pub status: StreamStatus,
    /// Why it was skipped, or which part of it was.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StreamStatus {
    Ran,
    Skipped,
}

/// What a `--delta` run took from earlier ones instead of testing it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Carried {
    /// Such as "/runs and its 12 controls".
    pub what: String,
    pub tested_at: Timestamp,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub pages: Count,
    pub controls: Count,
    pub forms: Count,
    pub endpoints: Count,
    #[serde(default)]
    pub promises: Count,
    #[serde(default)]
    pub workflows: Count,
    /// What the docs name, install steps, pinned packages and the like.
    #[serde(default)]
    pub project_checks: Count,
    /// Categories of each OWASP list in which a check ran.
    #[serde(default)]
    pub owasp_web: Count,
    #[serde(default)]
    pub owasp_llm: Count,
    #[serde(default)]
    pub owasp_agentic: Count,
    /// Surfaces and subsystems that the stream `architect` weighed.
    #[serde(default)]
    pub advice: Count,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub tested: usize,
    pub total: usize,
}

/// Something that was not tested, or whose test settled nothing.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub what: String,
    /// Many gaps share one reason, word for word, so reports can group by it.
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    pub kind: TimingKind,
    /// A method and a path, such as `GET /items/{id}`.
    pub what: String,
    pub median_ms: u64,
    pub samples: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimingKind {
    Page,
    Partial,
    Endpoint,
}
