//! The streams that use every page and control: exploring, then verifying what it turned up.

use std::collections::HashSet;
use std::time::Instant;

use reflexion_core::rules::MEMORY_GROWTH;
use reflexion_core::{Gap, Inspection, Report, Stream};

use crate::checks::Claim;
use crate::delta::Delta;
use crate::explore::{Explorer, PAGE_LIMIT};
use crate::findings::Case;
use crate::journal::Journal;
use crate::lab::Lab;
use crate::page::Seen;
use crate::recheck::recheck;
use crate::shard::Handover;
use crate::site::policy::Stance;
use crate::verify::Verifier;
use crate::{Options, Progress, coverage, findings, hidden_data, soak};

/// The rest of the time budget is kept for verification, without which nothing found could be reported.
pub const EXPLORING_SHARE: f64 = 0.75;

#[derive(Default)]
pub struct Crawled {
    pub journal: Journal,
    /// What came of looking at the pages' empty lists.
    pub lists: Inspection,
    pub handover: Handover,
}

pub async fn examine(lab: &Lab, options: &Options, delta: &Delta, deadline: Instant, report: &mut Report) -> Crawled {
    let started = Instant::now();
    let exploring_ends = started + deadline.saturating_duration_since(started).mul_f64(EXPLORING_SHARE);
    let states = Seen::default();
    let mut explorer = Explorer::new(lab, options, delta, &states, exploring_ends);
    if !options.uses_pages() {
        (options.progress)(Progress::Stage("Looking for lists and forms"));
        explorer.explore(Stance::Exploring).await;
        explorer.close_inputs();
        let lists = hidden_data::check(lab, options, &explorer.journal, deadline).await;
        return Crawled { journal: explorer.journal, lists, ..Crawled::default() };
    }
    let verifier = Verifier::new(lab, deadline);
    let (mut decided, mut lists, mut in_progress) = (HashSet::new(), Inspection::default(), Vec::new());
    // What is found is verified before anything is destroyed that its test may need.
    for stance in [Stance::Exploring, Stance::Final] {
        let since = options.streams.contains(&Stream::Ux).then(Instant::now);
        (options.progress)(Progress::Stage(if stance == Stance::Final {
            "Trying what was left for last"
        } else {
            "Exploring"
        }));
        explorer.explore(stance).await;
        if options.soak && stance == Stance::Exploring && options.streams.contains(&Stream::Performance) {
            (options.progress)(Progress::Stage("Soaking"));
            let soaked =
                soak::soak(lab, &explorer.repeatable, exploring_ends.saturating_duration_since(Instant::now()) / 2)
                    .await;
            explorer.record.add(soaked, None);
        }
        let mut cases = take_cases(lab, &mut explorer, &options.streams, &mut in_progress);
        cases.retain(|case| decided.insert(case.id()));
        let mut logged = since.map(|since| lab.server.errors_since(since)).unwrap_or_default();
        logged.retain(|error| !explorer.record.excused.iter().any(|time| time.contains(&error.at)));
        if stance == Stance::Exploring {
            lists = hidden_data::check(lab, options, &explorer.journal, deadline).await;
        }
        if !cases.is_empty() {
            (options.progress)(Progress::Stage("Verifying"));
        }
        verifier.verify(cases, &std::mem::take(&mut explorer.record.traces), &logged, stance).await;
    }

    let mut verified = verifier.result.into_inner();
    explorer.close_inputs();
    explorer.close_journal(&verified.gaps).await;
    recheck(delta, lab, options, &explorer.journal, &mut verified, deadline).await;
    let (coverage, mut gaps) = coverage::tally(lab, &explorer);
    gaps.extend(verified.gaps.drain(..).chain(in_progress));
    if let (Err(why), true) = (&lab.axe, options.streams.contains(&Stream::Accessibility)) {
        gaps.insert(Gap { what: "The WCAG rules of axe-core".to_owned(), why: why.clone() });
    }
    gaps.extend(delta.lasting_gaps(&explorer.journal));
    let limit = (explorer.page_limit_reached && gaps.iter().any(|gap| gap.why == PAGE_LIMIT)).then_some(PAGE_LIMIT);
    report.run.partial = explorer.stopped.clone().or(limit.map(str::to_owned)).or(report.run.partial.take());
    verified.add_to(report);
    coverage::add_pages(&mut report.coverage, coverage);
    report.gaps.extend(gaps.iter().cloned());
    explorer.journal.gaps = gaps;
    if options.streams.contains(&Stream::Performance) {
        report.timings = explorer.record.timings();
        report.undecided.extend((!options.soak).then(|| MEMORY_GROWTH.id.to_owned()));
    }
    let handover = if options.shard.is_some() { Handover::of(&explorer) } else { Handover::default() };
    Crawled { journal: explorer.journal, lists, handover }
}

/// The claims of these streams that exploring has made since it was last asked, one case a cause.
pub fn take_cases(lab: &Lab, explorer: &mut Explorer, streams: &[Stream], gaps: &mut Vec<Gap>) -> Vec<Case> {
    let claims = std::mem::take(&mut explorer.record.claims).into_iter();
    let asked_for = claims.filter(|claim| streams.contains(&claim.stream));
    findings::gather(asked_for.filter_map(|claim| outside_work_in_progress(lab, claim, gaps)).collect(), &explorer.plan)
}

/// Drops the places that the owner has marked as in progress, and the claim if it has no others.
fn outside_work_in_progress(lab: &Lab, mut claim: Claim, gaps: &mut Vec<Gap>) -> Option<Claim> {
    let site = &lab.site;
    let in_progress =
        |address: &str| site.own(address).is_some_and(|url| site.config.crawl.in_progress.matches(url.path()));
    let leads_there = matches!(&claim.subject, crate::checks::Subject::Address(ask, _) if in_progress(ask.url.as_str()))
        || matches!(&claim.subject, crate::checks::Subject::Request(request) if in_progress(&request.url));
    let page = claim
        .places
        .first()
        .and_then(|place| site.own(&place.url))
        .map(|url| url.path().to_owned())
        .unwrap_or_default();
    claim.places.retain(|place| !leads_there && !in_progress(&place.url));
    if claim.places.is_empty() {
        gaps.push(Gap {
            what: format!("On {page}: {}", claim.title),
            why: "it is marked as in progress in reflexion.toml".to_owned(),
        });
        return None;
    }
    Some(claim)
}
