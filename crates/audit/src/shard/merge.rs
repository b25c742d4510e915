//! Makes of the shards' reports the one that a single run would have given.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use reflexion_core::{Count, Finding, Gap, Inventory, Report, Run, Severity, StreamStatus, Surface, Verdict};
use url::{Position, Url};

use super::set::{Part, Shards};
use crate::discover::piece::{self, Piece, Sort};
use crate::findings::{self, MAX_LOCATIONS, MAX_TESTS};
use crate::inventory::discredit_faulty;
use crate::{Options, account, describe_run};

const UNTAKEN: &str = "the shard that it was dealt to did not test it";
const DIVERGED: &str = "some pages or controls were tested by no shard; does the app show the same on every runner?";

impl Shards {
    pub fn merge(self, options: &Options) -> Report {
        let mut parts = self.0;
        let start = parts[0].report.run.url.clone();
        parts.iter_mut().for_each(|part| part.prepare(start.as_deref()));
        let mut report = parts[0].report.clone();
        report.run = merged_run(options, &parts);
        report.findings = merged_findings(&parts, |report| &report.findings);
        report.refuted = merged_findings(&parts, |report| &report.refuted);
        report.refuted.retain(|refuted| report.findings.iter().all(|finding| finding.id != refuted.id));
        add_coverage(&parts, &mut report);
        parts[1..].iter().for_each(|part| add_rest(&part.report, &mut report));
        let unknown = options.submitted.iter().filter(|open| !parts[0].handover.retested.contains(&open.id));
        report.undecided.extend(unknown.map(|open| open.id.clone()));
        report.timings.sort_by_key(|timing| Reverse(timing.median_ms));
        report.inventory = merged_inventory(&parts, &report.findings);
        account::sum_up(options, &mut report, Vec::new());
        report
    }
}

impl Part {
    /// Gives the findings their pictures back, and the first shard's port in place of this runner's.
    fn prepare(&mut self, start: Option<&str>) {
        let origin = |address: Option<&str>| Some(Url::parse(address?).ok()?[..Position::BeforePath].to_owned() + "/");
        let origins = origin(self.report.run.url.as_deref()).zip(origin(start));
        for finding in self.report.findings.iter_mut().chain(&mut self.report.refuted) {
            finding.screenshot = self.handover.screenshot_of(&finding.id);
            for url in finding.locations.iter_mut().filter_map(|place| place.url.as_mut()) {
                if let Some((own, first)) = origins.as_ref().filter(|(own, _)| url.starts_with(own)) {
                    url.replace_range(..own.len(), first);
                }
            }
        }
    }
}

fn merged_run(options: &Options, parts: &[Part]) -> Run {
    let runs = || parts.iter().map(|part| &part.report.run);
    let of_shard = |run: &Run, reason: &str| run.shard.map(|shard| format!("{reason} (shard {shard})"));
    let failure = runs().find_map(|run| {
        let failure = run.failure.clone()?;
        Some(reflexion_core::Failure { reason: of_shard(run, &failure.reason)?, ..failure })
    });
    let first = parts[0].report.run.clone();
    Run {
        id: describe_run(options).id,
        started_at: runs().map(|run| run.started_at).min().unwrap_or(first.started_at),
        duration_ms: runs().map(|run| run.duration_ms).max().unwrap_or_default(),
        browser: first.browser.clone().filter(|_| runs().all(|run| run.browser.is_some())),
        dirty: runs().any(|run| run.dirty),
        partial: runs().find_map(|run| of_shard(run, run.partial.as_ref()?)),
        fail_on: options.fail_on,
        failure,
        shard: None,
        ..first
    }
}

fn merged_findings(parts: &[Part], list: impl Fn(&Report) -> &Vec<Finding>) -> Vec<Finding> {
    let mut by_id = BTreeMap::<_, Vec<&Finding>>::new();
    for Part { report, handover } in parts {
        // One run probes an endpoint only if no page has called it.
        let is_called = |endpoint| parts.iter().any(|part| part.handover.called.contains(endpoint));
        let needless: Vec<_> = handover.by_probe.iter().filter(|(_, endpoint)| is_called(endpoint)).collect();
        for finding in list(report).iter().filter(|finding| needless.iter().all(|(id, _)| *id != finding.id)) {
            by_id.entry(&finding.id).or_default().push(finding);
        }
    }
    let mut merged: Vec<_> = by_id.into_values().map(as_one).collect();
    findings::sort(&mut merged);
    merged
}

fn as_one(mut alike: Vec<&Finding>) -> Finding {
    alike.sort_by_key(|it| {
        (
            it.severity < Severity::Medium,
            findings::rank_of(&it.rule),
            Reverse(it.severity),
            it.verdict != Verdict::Confirmed,
        )
    });
    let mut one = alike[0].clone();
    let mut known: HashSet<_> = alike[0].locations.iter().map(|it| (&it.url, &it.label, &it.selector)).collect();
    for other in &alike[1..] {
        one.severity = one.severity.max(other.severity);
        let places = other.locations.iter().filter(|it| known.insert((&it.url, &it.label, &it.selector)));
        one.locations.extend(places.take(MAX_LOCATIONS.saturating_sub(one.locations.len())).cloned());
        for test in other.test.iter().filter(|_| other.severity >= one.severity.min(Severity::Medium)) {
            one.test.extend((one.test.len() < MAX_TESTS && !one.test.contains(test)).then(|| test.clone()));
        }
    }
    one
}

/// A piece was tested if any shard tested it. If none did, the shard that came nearest says why.
fn merged_pieces(parts: &[Part]) -> Vec<Piece> {
    let mut all: Vec<_> = parts.iter().flat_map(|part| part.handover.pieces.iter().cloned()).collect();
    all.sort_by_cached_key(|it| (it.sort, it.key.clone(), it.untested.is_some(), it.is_elsewhere(), it.is_dormant()));
    all.dedup_by(|next, kept| (next.sort, &next.key) == (kept.sort, &kept.key));
    all
}

fn add_coverage(parts: &[Part], report: &mut Report) {
    let mut pieces = merged_pieces(parts);
    for untaken in pieces.iter_mut().filter(|piece| piece.is_elsewhere()) {
        untaken.untested = Some(UNTAKEN.into());
        report.run.partial.get_or_insert_with(|| DIVERGED.to_owned());
    }
    let coverage = &mut report.coverage;
    if !pieces.is_empty() {
        let unvisited = parts.iter().map(|Part { report, handover }| {
            report.coverage.pages.total.saturating_sub(piece::count(&handover.pieces, Sort::Page).total)
        });
        let pages = piece::count(&pieces, Sort::Page);
        coverage.pages = Count { total: pages.total + unvisited.max().unwrap_or_default(), ..pages };
        [coverage.controls, coverage.forms, coverage.endpoints] =
            [Sort::Control, Sort::Form, Sort::Endpoint].map(|sort| piece::count(&pieces, sort));
    }
    let others = parts.iter().flat_map(|Part { report, handover }| {
        let counted = BTreeSet::from_iter(piece::gaps(&handover.pieces));
        report.gaps.iter().filter(move |gap| !counted.contains(gap)).cloned()
    });
    let mut known = BTreeSet::<Gap>::new();
    report.gaps = piece::gaps(&pieces).into_iter().chain(others).filter(|gap| known.insert(gap.clone())).collect();
}

fn add_rest(part: &Report, report: &mut Report) {
    for (stream, theirs) in report.streams.iter_mut().zip(&part.streams) {
        let says_more = stream.status == StreamStatus::Skipped || stream.reason.is_none();
        if theirs.status == StreamStatus::Ran && says_more {
            *stream = theirs.clone();
        }
    }
    for timing in &part.timings {
        match report.timings.iter_mut().find(|known| (known.kind, &known.what) == (timing.kind, &timing.what)) {
            Some(known) if known.samples >= timing.samples => {}
            Some(known) => *known = timing.clone(),
            None => report.timings.push(timing.clone()),
        }
    }
    let undecided: Vec<_> = part.undecided.iter().filter(|id| !report.undecided.contains(id)).cloned().collect();
    report.undecided.extend(undecided);
    report.probed.extend(part.probed.iter().cloned());
}

fn merged_inventory(parts: &[Part], findings: &[Finding]) -> Inventory {
    let mut surfaces = BTreeMap::<_, Surface>::new();
    let mut inventory = parts[0].handover.inventory.clone();
    for Part { handover, .. } in parts {
        for surface in &handover.inventory.surfaces {
            surfaces.entry(&surface.key).or_insert_with(|| surface.clone()).worked |= surface.worked;
        }
        inventory.searched.retain(|place| handover.inventory.searched.contains(place));
    }
    inventory.surfaces = surfaces.into_values().collect();
    discredit_faulty(&mut inventory.surfaces, findings);
    inventory
}
