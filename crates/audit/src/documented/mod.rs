//! Claims of the docs that nobody wrote a check for. Those that need no judgement are tried on the running app.

mod endpoint;
mod shortcut;

use std::time::Instant;

use reflexion_core::rules::{DEAD_SHORTCUT, MISSING_ENDPOINT};
use reflexion_core::{Angle, Evidence, Finding, Inspection, Location, Mismatch, Promise, PromiseStatus, Severity};
use reflexion_docs::{Claim, ClaimKind};

use crate::lab::Lab;
use crate::options::OUT_OF_TIME;
use crate::{Options, Progress};

/// With this many missing and none answering, the docs are of some other server.
const ALL_MISSING: usize = 4;

enum Answer {
    Works,
    Fails {
        expected: &'static str,
        actual: String,
        url: String,
        second: Vec<Evidence>,
    },
    /// Why nothing was settled.
    Unsure(String),
}

pub struct Checker<'a> {
    lab: Result<&'a Lab, &'a str>,
    options: &'a Options,
    deadline: Instant,
    /// Where shortcuts are tried.
    pages: Option<Vec<String>>,
    endpoints_answering: usize,
    begun: bool,
    inspection: Inspection,
}

impl<'a> Checker<'a> {
    pub fn new(lab: Result<&'a Lab, &'a str>, options: &'a Options, deadline: Instant) -> Self {
        let (pages, endpoints_answering, begun, inspection) = Default::default();
        Self { lab, options, deadline, pages, endpoints_answering, begun, inspection }
    }

    pub async fn check(&mut self, claim: &Claim, id: &str) -> Promise {
        let mut promise = Promise {
            source: Some(claim.place.clone()),
            ..Promise::new(id, claim.says.replace(" | ", " "), PromiseStatus::Untested)
        };
        let (rule, angle, name) = match &claim.kind {
            ClaimKind::Endpoint { method, path, .. } => (&MISSING_ENDPOINT, Angle::Http, format!("{method} {path}")),
            ClaimKind::Shortcut { chord, .. } => (&DEAD_SHORTCUT, Angle::Browser, chord.clone()),
            ClaimKind::Feature if claim.in_progress => {
                return Promise {
                    status: PromiseStatus::InProgress,
                    reason: Some("the docs call it unfinished".to_owned()),
                    ..promise
                };
            }
            ClaimKind::Feature => return Promise { reason: Some("no check is written for it".to_owned()), ..promise },
        };
        let answer = match self.lab {
            _ if !self.options.wants(&[rule]) => Answer::Unsure("it was not asked for".to_owned()),
            Err(why) => Answer::Unsure(format!("it needs the app, and {why}")),
            Ok(lab) => {
                if !std::mem::replace(&mut self.begun, true) {
                    (self.options.progress)(Progress::Stage("Trying what the docs describe"));
                }
                (self.options.progress)(Progress::Item(name.clone()));
                let tried = tokio::time::timeout_at(self.deadline.into(), self.ask(lab, &claim.kind)).await;
                tried.unwrap_or_else(|_| Answer::Unsure(OUT_OF_TIME.to_owned()))
            }
        };
        let marked = matches!(&claim.kind, ClaimKind::Endpoint { path, .. } if self.options.project.config.crawl.in_progress.matches(path));
        match answer {
            Answer::Unsure(why) => {
                self.inspection.gap(format!("The promise {id}"), &why);
                return Promise { reason: Some(why), ..promise };
            }
            Answer::Works => {
                self.endpoints_answering += usize::from(angle == Angle::Http);
                promise.status = PromiseStatus::Kept;
                promise.warnings.push(format!(
                    "no check is written for it; it was only seen to {}",
                    if angle == Angle::Http { "answer" } else { "do something" }
                ));
            }
            Answer::Fails { .. } if marked => {
                (promise.status, promise.reason) =
                    (PromiseStatus::InProgress, Some("it is marked as in progress in reflexion.toml".to_owned()));
            }
            Answer::Fails { expected, actual, url, second } => {
                let title = format!(
                    "{name} is documented, and {}",
                    if angle == Angle::Http { "does not answer" } else { "does nothing" }
                );
                let place = Location { url: Some(url), label: Some(id.to_owned()), ..claim.place.clone().into() };
                let evidence = [Evidence::new(angle, format!("Expected: {expected}. Actual: {actual}."))]
                    .into_iter()
                    .chain(second);
                let finding = Finding::inspected(rule, Severity::Medium, &name, title, vec![place], evidence.collect());
                promise.failure = Some(Mismatch { check: name, expected: expected.to_owned(), actual });
                (promise.status, promise.finding) = (PromiseStatus::Broken, Some(finding.id.clone()));
                self.inspection.raise(finding);
            }
        }
        self.inspection.probed.insert(rule.id);
        Promise { angles: vec![angle], single_angle: true, ..promise }
    }

    async fn ask(&mut self, lab: &Lab, kind: &ClaimKind) -> Answer {
        match kind {
            ClaimKind::Shortcut { chord, context } => {
                if self.pages.is_none() {
                    self.pages = Some(shortcut::pages(lab).await);
                }
                shortcut::check(lab, chord, context.as_deref(), self.pages.as_deref().unwrap_or_default()).await
            }
            ClaimKind::Endpoint { method, path, query, json, example } => {
                endpoint::check(
                    lab,
                    &endpoint::Documented {
                        method,
                        path,
                        query: query.as_deref(),
                        json: json.as_ref(),
                        example: *example,
                    },
                )
                .await
            }
            ClaimKind::Feature => Answer::Unsure("it needs judgement".to_owned()),
        }
    }

    pub fn finish(mut self, promises: &mut [Promise]) -> Inspection {
        let is_missing = |finding: &Finding| finding.rule == MISSING_ENDPOINT.id;
        let carried = promises.iter().any(|promise| promise.carried_from.is_some());
        if self.endpoints_answering == 0
            && !carried
            && self.inspection.findings.iter().filter(|it| is_missing(it)).count() >= ALL_MISSING
        {
            let why =
                "none of the documented endpoints answers, so the docs may be of another server, or leave out a prefix";
            for finding in self.inspection.findings.iter_mut().filter(|finding| is_missing(finding)) {
                finding.severity = Severity::Low;
                for promise in promises.iter_mut().filter(|promise| promise.finding.as_ref() == Some(&finding.id)) {
                    (promise.status, promise.reason) = (PromiseStatus::Untested, Some(why.to_owned()));
                }
            }
        }
        self.inspection
    }
}
