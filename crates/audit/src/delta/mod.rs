//! What a `--delta` run may take from the last one. Whatever cannot be shown to be unchanged is tested again.

pub mod sources;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use reflexion_core::rules::Rule;
use reflexion_core::{Carried, Gap, Promise, PromiseStatus, Report, Stream, counted};
use serde::{Deserialize, Serialize};

use self::sources::{Digests, Files};
use crate::Options;
use crate::digest::digest;
use crate::journal::{Journal, PageState};
use crate::lab::Lab;
use crate::site::http::{Ask, Fetched, Verbatim};
use crate::site::markup::Markup;

/// What one run leaves for the next.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Checkpoint {
    /// A digest of the settings, flags and version. Nothing is carried across two of them.
    terms: String,
    streams: Vec<Stream>,
    files: Digests,
    pages: BTreeMap<String, PageState>,
    /// Those of the pages that would be the same on another try.
    gaps: Vec<Gap>,
    upkeep_tested_at: Option<Timestamp>,
}

/// A page's loose and exact digests. Both leave out its port, and tokens that are new with each load.
pub fn fingerprint(fetched: &Fetched, markup: &Markup) -> [String; 2] {
    let features = BTreeSet::from_iter(&markup.features);
    let body = fetched.body.replace(&fetched.ask.url[url::Position::BeforeHost..url::Position::AfterPort], "");
    let tokens = pattern!(r#"(?i)((nonce|csrf|xsrf|token)[^<>]{0,40}?["'=])(?-u:[\w+/=.:-]){16,}"#);
    [format!("{:?} {features:?}", fetched.status), tokens.replace_all(&body, "$1").into_owned()]
        .map(|text| digest(&text))
}

#[derive(Default)]
pub struct Delta {
    last: Option<(Arc<Report>, Checkpoint)>,
    terms: String,
    files: Files,
    /// The project's files are as the last run left them, and its app runs from them.
    same_files: bool,
    /// Files that the server may run have changed.
    new_code: bool,
    digests: Mutex<HashMap<String, String>>,
}

fn terms(options: &Options) -> String {
    let settings = std::fs::read_to_string(options.project.root.join("reflexion.toml")).unwrap_or_default();
    let flags = (
        options.writes(),
        options.exec,
        options.offline,
        options.soak,
        options.project.config.crawl.depth,
        &options.allow_hosts,
        crate::axe::source().is_ok(),
    );
    digest(&format!("{} {flags:?} {settings}", env!("CARGO_PKG_VERSION")))
}

impl Delta {
    pub fn new(options: &Options) -> Self {
        let files =
            if options.has_source() && options.only_rule.is_none() { Files::read(options) } else { Files::default() };
        let (terms, now) = (terms(options), files.digests());
        let last = options.since.clone().and_then(|last| {
            let checkpoint: Checkpoint = serde_json::from_value(last.inventory.checkpoint.clone()).ok()?;
            (checkpoint.terms == terms).then_some((last, checkpoint))
        });
        let then = last.as_ref().map(|(_, checkpoint)| &checkpoint.files);
        let runs_from_files = options.starts_app() || !options.has_app();
        let (same_files, new_code) =
            (runs_from_files && then == Some(&now), then.is_some_and(|then| then.code != now.code));
        let mut delta = Self { last, terms, files, same_files, new_code, digests: Mutex::default() };
        // A page that was looked at for fewer streams has not been tested for these.
        if let Some((_, checkpoint)) = &mut delta.last
            && options.streams.iter().any(|stream| !checkpoint.streams.contains(stream))
        {
            checkpoint.pages.clear();
        }
        delta
    }

    pub fn last(&self) -> Option<&Report> {
        self.last.as_ref().map(|(report, _)| &**report)
    }

    fn unchanged_last(&self) -> Option<&Report> {
        self.last().filter(|_| self.same_files)
    }

    pub fn upkeep_tested_at(&self) -> Option<Timestamp> {
        self.last.as_ref().filter(|_| self.same_files)?.1.upkeep_tested_at
    }

    /// Whether the checks for these upkeep rules have to run.
    pub fn is_due(&self, rules: &[&Rule]) -> bool {
        let is_open = |last: &Report, rule: &Rule| {
            last.undecided.iter().any(|id| id == rule.id) || last.findings.iter().any(|it| it.rule == rule.id)
        };
        self.upkeep_tested_at().and(self.last()).is_none_or(|last| rules.iter().any(|rule| is_open(last, rule)))
    }

    /// The last result of a promise or workflow, if it was kept without objection and nothing has changed.
    pub fn kept(&self, id: &str) -> Option<Promise> {
        let last = self.unchanged_last()?;
        let promise = last.promises.iter().chain(&last.workflows).find(|promise| promise.id == id)?;
        let objected =
            last.findings.iter().flat_map(|finding| &finding.locations).any(|place| place.label.as_deref() == Some(id));
        let carried_from = promise.carried_from.or(Some(last.run.started_at));
        (promise.status == PromiseStatus::Kept && !objected).then(|| Promise { carried_from, ..promise.clone() })
    }

    pub fn summary_of<'a>(&self, promises: impl Iterator<Item = &'a Promise>) -> Option<Carried> {
        let dates: Vec<_> = promises.filter_map(|promise| promise.carried_from).collect();
        Some(Carried {
            what: format!("{}, workflows included", counted(dates.len(), "kept promise")),
            tested_at: *dates.iter().min()?,
        })
    }

    /// Of a script, style sheet or the like as the app now serves it.
    pub async fn digest_of(&self, lab: &Lab, path: &str) -> String {
        if let Some(known) = self.digests.lock().get(path) {
            return known.clone();
        }
        let verbatim = Some(Verbatim { patience: lab.site.patience(), ..Verbatim::default() });
        let fetched = lab.site.fetch(Ask { verbatim, ..Ask::get(lab.site.url(path)) }).await;
        let found = digest(&format!("{:?} {}", fetched.status, fetched.body));
        self.digests.lock().insert(path.to_owned(), found.clone());
        found
    }

    /// The page as the last run left it, if nothing that it depends on has changed.
    pub async fn unchanged(&self, lab: &Lab, path: &str, [loose, exact]: &[String; 2]) -> Option<&PageState> {
        let page = self.last.as_ref()?.1.pages.get(path)?;
        let same = if self.same_files { page.loose.contains(loose) } else { page.exact.contains(exact) };
        if !same || (page.talks && self.new_code) {
            return None;
        }
        for (need, then) in &page.needs {
            if self.digest_of(lab, need).await != *then {
                return None;
            }
        }
        Some(page)
    }

    /// What the last run could not test on the pages that are carried over.
    pub fn lasting_gaps(&self, journal: &Journal) -> Vec<Gap> {
        let retested = |gap: &Gap| {
            journal.pages.iter().any(|(path, page)| {
                !page.is_carried && (gap.what == *path || gap.what.ends_with(&format!(" on {path}")))
            })
        };
        let gaps = self.last.iter().filter(|_| journal.carries_any()).flat_map(|(_, checkpoint)| &checkpoint.gaps);
        gaps.filter(|gap| !retested(gap)).cloned().collect()
    }

    pub fn checkpoint(&self, options: &Options, journal: &Journal, report: &Report) -> serde_json::Value {
        let closed = journal.pages.iter().filter(|(_, page)| page.is_closed);
        let passing = pattern!("^A suspected fault|^What the app kept|^\\d+ more like|^The cause of this line");
        let as_left = if self.files.is_empty() { Files::default() } else { self.files.as_left(Files::read(options)) };
        let checkpoint = Checkpoint {
            terms: self.terms.clone(),
            streams: options.streams.clone(),
            files: as_left.digests(),
            pages: closed.map(|(path, page)| (path.clone(), page.clone())).collect(),
            gaps: journal.gaps.iter().filter(|gap| journal.is_whole && !passing.is_match(&gap.what)).cloned().collect(),
            upkeep_tested_at: options
                .streams
                .contains(&Stream::Devops)
                .then(|| self.upkeep_tested_at().unwrap_or(report.run.started_at)),
        };
        serde_json::to_value(checkpoint).unwrap_or_default()
    }
}
