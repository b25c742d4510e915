//! Says what was tested, and for everything else why it was not.

use std::collections::{BTreeMap, BTreeSet};

use reflexion_core::{
    Count, Coverage, Gap, Inspection, Report, Stream, StreamResult, StreamStatus, Verdict, counted, owasp,
};

use crate::Options;
use crate::discover::piece::{self, Sort};
use crate::discover::plan::NOT_REACHED;
use crate::explore::{Explorer, PAGE_LIMIT};
use crate::lab::Lab;
use crate::observation::is_telemetry;
use crate::options::PAGE_STREAMS;
use crate::site::policy::{DEFERRED, OPENED_APART};

pub const NEEDS_BROWSER: &str = "Every control and form, and all that scripts draw";
const NO_CHECKS: &str = "this version of Reflexion has no checks for it";

pub fn tally(lab: &Lab, explorer: &Explorer) -> (Coverage, BTreeSet<Gap>) {
    let stopped =
        explorer.stopped.as_deref().unwrap_or(if explorer.page_limit_reached { PAGE_LIMIT } else { NOT_REACHED });
    let (left_out, page_gaps) = explorer.frontier.left_out(stopped);
    let pieces = explorer.pieces();
    let (controls, carried) =
        (piece::count(&pieces, Sort::Control), explorer.journal.pages.values().filter(|page| page.is_carried));
    let elsewhere = pieces.iter().filter(|piece| piece.sort == Sort::Page && piece.is_elsewhere()).count();
    let coverage = Coverage {
        pages: Count {
            tested: explorer.pages_tested - elsewhere,
            total: explorer.pages_tested + explorer.pages_failed + left_out.total + carried.clone().count(),
        },
        controls: Count { total: controls.total + carried.map(|page| page.used).sum::<usize>(), ..controls },
        forms: piece::count(&pieces, Sort::Form),
        endpoints: piece::count(&pieces, Sort::Endpoint),
        ..Coverage::default()
    };
    let mut gaps = BTreeSet::from_iter(page_gaps);
    gaps.extend(piece::gaps(&pieces).into_iter().filter(|gap| !explorer.endpoints.carried.contains(&gap.what)));
    gaps.extend(explorer.plan.sampled.iter().chain(&explorer.record.gaps).cloned());
    if let deaths @ 1.. = lab.server.deaths() {
        let what = "What the app kept in memory".to_owned();
        gaps.insert(Gap {
            what,
            why: format!("the app died {} during the audit, and was started again", counted(deaths, "time")),
        });
    }
    if let Some(path) = lab.site.config.app.login.as_ref().and_then(|login| login.url.as_ref()) {
        gaps.insert(Gap {
            what: format!("{path} as a user sees it before logging in"),
            why: "the audit only used it to log in".to_owned(),
        });
    }
    match &lab.browser {
        // Taken from the browser as a whole, since workers and popups send requests that no tab hears of.
        Ok(browser) => gaps.extend(
            browser.withheld().into_iter().filter(|(_, _, why)| ![DEFERRED, OPENED_APART].contains(why)).map(
                |(method, address, why)| {
                    let own = lab.site.own(&address).map(|url| url.path().to_owned());
                    let shown = own.unwrap_or_else(|| address.split('?').next().unwrap_or_default().to_owned());
                    Gap {
                        what: format!("{method} {shown}{}", if is_telemetry(&address) { " (telemetry)" } else { "" }),
                        why: why.to_owned(),
                    }
                },
            ),
        ),
        Err(why) => gaps.extend([Gap { what: NEEDS_BROWSER.to_owned(), why: why.clone() }]),
    }
    (coverage, gaps)
}

pub fn add_pages(all: &mut Coverage, Coverage { pages, controls, forms, endpoints, .. }: Coverage) {
    *all = Coverage { pages, controls, forms, endpoints, ..*all };
}

pub fn absorb(report: &mut Report, inspection: Inspection) {
    let (refuted, found): (Vec<_>, Vec<_>) =
        inspection.findings.into_iter().partition(|finding| finding.verdict == Verdict::Refuted);
    report.findings.extend(found);
    report.refuted.extend(refuted);
    let checks = &mut report.coverage.project_checks;
    checks.tested += inspection.tested;
    checks.total += inspection.tested + inspection.gaps.len();
    report.gaps.extend(inspection.gaps);
    report.facts.extend(inspection.facts);
    report.undecided.extend(inspection.undecided);
    report.probed.extend(inspection.probed.into_iter().map(str::to_owned));
}

/// Counts the OWASP categories that were probed, and names the others.
pub fn add_owasp(report: &mut Report) {
    if !report.has_run(Stream::Security) {
        return;
    }
    let Coverage { owasp_web, owasp_llm, owasp_agentic, .. } = &mut report.coverage;
    for (count, list) in [(owasp_web, owasp::WEB), (owasp_llm, owasp::LLM), (owasp_agentic, owasp::AGENTIC)] {
        *count = owasp::count(list, &report.probed);
        for (has_checks, why) in [(true, "the run had nothing to try their checks on"), (false, NO_CHECKS)] {
            let open = list.iter().filter(|it| !it.is_probed(&report.probed) && it.rules.is_empty() != has_checks);
            let names = open.map(ToString::to_string).collect::<Vec<_>>().join(", ");
            report.gaps.extend((!names.is_empty()).then(|| Gap { what: format!("OWASP {names}"), why: why.into() }));
        }
    }
}

/// Why the run tested nothing of what it was asked to. Reading a project's files is no audit of its app, but an
/// agent layer can be all that a project has.
pub fn why_nothing(options: &Options, report: &Report) -> Option<String> {
    let Coverage { pages, endpoints, promises, workflows, project_checks, .. } = report.coverage;
    let exercised = pages.tested + endpoints.tested + promises.tested + workflows.tested + report.carried.len();
    let needs_no_app = report.has_run(Stream::Orchestration) || report.has_run(Stream::Evidence) || !options.exec;
    let inspected = if options.uses_pages() && (options.has_app() || !needs_no_app) {
        report.failing(options.fail_on).count()
    } else {
        project_checks.tested + report.findings.len()
    };
    let only_advises = options.streams == [Stream::Architect] && report.has_run(Stream::Architect);
    if exercised + inspected > 0 || only_advises || options.only_rule.is_some() {
        return None;
    }
    if options.uses_pages() && !options.has_app() {
        return Some(options.why_no_app().to_owned());
    }
    let tests = |stream: &&StreamResult| stream.name != Stream::Architect || options.streams.len() == 1;
    let asked = || report.streams.iter().filter(|stream| options.streams.contains(&stream.name)).filter(tests);
    let gap = report.gaps.first().map(|gap| format!("; {}: {}", gap.what, gap.why));
    let gap = gap.filter(|_| asked().any(|stream| stream.status == StreamStatus::Ran));
    let why =
        gap.or_else(|| asked().find_map(|stream| Some(format!("; {}: {}", stream.name, stream.reason.as_ref()?))));
    Some(format!("nothing was tested{}", why.unwrap_or_default()))
}

/// What became of each stream that was asked for: why it was skipped, or which part of it was.
#[derive(Clone)]
pub struct Streams(BTreeMap<Stream, Result<Option<String>, String>>);

impl Streams {
    pub fn new(options: &Options) -> Self {
        Self(options.streams.iter().map(|stream| (*stream, Err("it had nothing to test".to_owned()))).collect())
    }

    pub fn set(&mut self, stream: Stream, result: Result<Option<String>, String>) {
        self.0.entry(stream).and_modify(|entry| *entry = result);
    }

    /// `lab` is the error if the app could not be reached.
    pub fn of_pages(&mut self, lab: Result<&Lab, &str>) {
        for &stream in PAGE_STREAMS {
            let result = match (stream, lab.map(|lab| (&lab.browser, &lab.axe))) {
                (_, Err(why)) => Err(format!("it needs the app, and {why}")),
                (Stream::Accessibility, Ok((Err(why), _))) => Err(why.clone()),
                (_, Ok((Err(why), _))) => Ok(Some(format!("only its HTTP checks ran: {why}"))),
                (Stream::Accessibility, Ok((_, Err(why)))) => Ok(Some(format!("only its keyboard checks ran: {why}"))),
                _ => Ok(None),
            };
            self.set(stream, result);
        }
    }

    pub fn of_report(options: &Options, report: &Report) -> Self {
        let asked = report.streams.iter().filter(|stream| options.streams.contains(&stream.name));
        let result = |stream: &StreamResult| match stream.status {
            StreamStatus::Ran => Ok(stream.reason.clone()),
            StreamStatus::Skipped => Err(stream.reason.clone().unwrap_or_default()),
        };
        Self(asked.map(|stream| (stream.name, result(stream))).collect())
    }

    pub fn results(mut self) -> Vec<StreamResult> {
        let result = |name: Stream| {
            let (status, reason) = match self.0.remove(&name) {
                None => (StreamStatus::Skipped, Some("it was left out by --only or --skip".to_owned())),
                Some(Err(why)) => (StreamStatus::Skipped, Some(why)),
                Some(Ok(part)) => (StreamStatus::Ran, part),
            };
            StreamResult { name, status, reason }
        };
        Stream::ALL.iter().copied().map(result).collect()
    }
}
