//! What a report says of its run as a whole, however the work was done.

use jiff::Timestamp;
use reflexion_architect::Survey;
use reflexion_core::{Failure, Report, Run, Stream, finding_id};
use reflexion_project::Git;
use reflexion_references::References;

use crate::coverage::{self, Streams};
use crate::{Options, Target, reimagine};

/// Adds what can only be said of the whole audit: the advice, and what it left unchecked.
pub fn sum_up(options: &Options, report: &mut Report, last_output: Vec<String>) {
    let is_audit = options.only_rule.is_none();
    let survey = if options.has_source() && is_audit { Survey::of(&options.project.root) } else { Survey::default() };
    let references = is_audit.then(|| References::load(&options.project.root));
    if let Some(references) = references.as_ref().filter(|_| options.streams.contains(&Stream::Architect)) {
        let mut streams = Streams::of_report(options, report);
        streams.set(Stream::Architect, reimagine::advise(options, &survey, references, report).map(|()| None));
        report.streams = streams.results();
    }
    coverage::add_owasp(report);
    if report.run.failure.is_none() {
        report.run.failure =
            coverage::why_nothing(options, report).map(|reason| Failure { reason, output: last_output });
    }
    if let Some(references) = references.filter(|_| report.run.failure.is_none()) {
        let (parts, is_whole) = (survey.parts(report), options.streams.len() == Stream::ALL.len());
        references.account_for(report, &parts, options.offline, is_whole);
    }
}

/// A run that begins now.
pub fn describe_run(options: &Options) -> Run {
    let started_at = Timestamp::now();
    let root = options.has_source().then_some(&options.project.root);
    let git = root.and_then(|root| Git::open(root).ok());
    let name = match &options.target {
        Target::Url(url) => url[url::Position::BeforeHost..url::Position::AfterPort].to_owned(),
        Target::Project => options.project.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let salt = finding_id(&started_at.to_string(), &std::process::id().to_string());
    Run {
        id: format!("{}-{}", started_at.strftime("%Y%m%dT%H%M%SZ"), &salt[..6]),
        started_at,
        commit: git.as_ref().and_then(|git| git.commit("HEAD")),
        dirty: git.is_some_and(|git| git.is_dirty()),
        name,
        project: root.map(|root| root.display().to_string()),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        writes_allowed: options.writes(),
        fail_on: options.fail_on,
        delta: options.since.is_some(),
        shard: options.shard,
        ..Run::default()
    }
}
