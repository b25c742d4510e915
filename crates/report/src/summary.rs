//! The closing summary: what is wrong, what matters most, and how far the result can be trusted.

use reflexion_core::{Finding, Promise, PromiseStatus, Report, Severity, StreamStatus, rules};

use crate::{
    drift,
    outline::{self, Outcome},
    terminal_safe,
    wording::{self, capitalised, clip, list, spelled},
};

/// More clauses than this stop being a sentence.
const KINDS_NAMED: usize = 4;
const STREAMS_NAMED: usize = 3;
const QUOTE_LIMIT: usize = 300;

/// A few sentences in plain words, on one line and safe to print.
pub fn summary(report: &Report) -> String {
    let Summary { greeting, headline, details, limits } = Summary::of(report);
    [greeting, headline, details, limits].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(crate) struct Summary {
    pub greeting: String,
    pub headline: String,
    pub details: String,
    /// What the run cannot speak for.
    pub limits: String,
}

impl Summary {
    pub(crate) fn of(report: &Report) -> Self {
        let mut sentences = trouble(report);
        sentences.extend(findings(report));
        sentences.extend(promises(report));
        sentences.extend(drift::news(&report.drift).iter().map(|news| sentence(news)));
        let headline = sentences.remove(0);
        let greeting = report.run.user.as_ref().map(|name| sentence(&format!("hello, {}", quote(name))));
        Self {
            greeting: greeting.unwrap_or_default(),
            headline,
            details: sentences.join(" "),
            limits: limits(report).join(" "),
        }
    }
}

/// Comes first, because it changes the meaning of all that follows.
fn trouble(report: &Report) -> Vec<String> {
    let run = &report.run;
    let mut sentences = Vec::new();
    if let Some(failure) = &run.failure {
        sentences.push(sentence(&format!("the audit could not do its job: {}", quote(&failure.reason))));
    }
    if let Some(reason) = &run.partial {
        sentences.push(sentence(&format!("the audit stopped early: {}", quote(reason))));
    }
    if let Some(shard) = run.shard {
        sentences
            .push(sentence(&format!("this is only shard {shard} of the audit; `reflexion merge` gives the whole")));
    } else if !outline::tested_anything(report) {
        sentences.push(sentence(if report.findings.is_empty() {
            "nothing was tested, so this run says nothing about the app"
        } else {
            "nothing was tested beyond what is reported here"
        }));
    }
    if run.lacked_browser() && outline::tested_anything(report) {
        sentences.push(sentence("there was no browser, so nothing was clicked or typed"));
    }
    sentences
}

fn findings(report: &Report) -> Vec<String> {
    let open = outline::open(report);
    let accepted = report.findings.len() - open.len();
    let mut sentences = Vec::new();
    if let Some(worst) = open.first() {
        // Minor findings get a clause of their own only when there is nothing worse to tell.
        let floor = report.run.fail_on.min(Severity::Medium);
        let (main, minor): (Vec<&Finding>, _) =
            open.iter().partition(|finding| finding.severity >= floor || worst.severity < floor);
        sentences.push(sentence(&tally(&main)));
        let lead = if open.len() == 1 { "the finding" } else { "this one matters most" };
        sentences.push(sentence(&format!("{lead}: {}", describe(report, worst))));
        if !minor.is_empty() {
            sentences.push(sentence(&spelled(minor.len(), "more finding is minor", "more findings are minor")));
        }
        if Outcome::of(report) == Outcome::Passed {
            sentences.push(sentence(&format!("nothing is {} or worse, so the run passes", report.run.fail_on)));
        }
    } else if outline::only_advises(report) {
        sentences.push(sentence("this run only gave advice, and looked for no faults"));
    } else if outline::tested_anything(report) {
        let new = if accepted > 0 { "new " } else { "" };
        let whole = Outcome::of(report) == Outcome::Passed && !left_out(report);
        sentences
            .push(sentence(&format!("no {new}faults were found{}", if whole { "" } else { " in what was tested" })));
    }
    if accepted > 0 {
        let known = spelled(accepted, "known finding is", "known findings are");
        sentences.push(sentence(&format!("{known} accepted in the baseline")));
    }
    sentences
}

/// What became of the promises and workflows, apart from those that a finding has told of.
fn promises(report: &Report) -> Vec<String> {
    let is_told =
        |promise: &Promise| report.findings.iter().any(|finding| Some(&finding.id) == promise.finding.as_ref());
    let lists = [("promise", &report.promises), ("workflow", &report.workflows)];
    let sentences = lists.into_iter().filter_map(|(noun, all)| {
        let mut clauses: Vec<String> = Vec::new();
        for status in PromiseStatus::ALL.iter().copied() {
            let is_fault = matches!(status, PromiseStatus::Broken | PromiseStatus::Vacuous);
            let alike: Vec<_> = all.iter().filter(|one| one.status == status && !(is_fault && is_told(one))).collect();
            if alike.is_empty() {
                continue;
            }
            let word = wording::standing(status.into());
            let (one, many) =
                if clauses.is_empty() { (format!("{noun} "), format!("{noun}s ")) } else { Default::default() };
            let mut clause = spelled(alike.len(), &format!("{one}is {word}"), &format!("{many}are {word}"));
            let thin = alike.iter().filter(|one| status == PromiseStatus::Kept && one.single_angle).count();
            if thin > 0 {
                clause += &format!(" ({})", spelled(thin, "on one angle only", "on one angle only"));
            }
            clauses.push(clause);
        }
        (!clauses.is_empty()).then(|| sentence(&list(&clauses)))
    });
    sentences.collect()
}

/// "three controls do nothing and one link is broken". The findings come most serious first.
fn tally(findings: &[&Finding]) -> String {
    let mut kinds: Vec<(&rules::Rule, usize)> = Vec::new();
    for rule in findings.iter().filter_map(|finding| rules::find(&finding.rule)) {
        match kinds.iter_mut().find(|(known, _)| known.id == rule.id) {
            Some((_, n)) => *n += 1,
            None => kinds.push((rule, 1)),
        }
    }
    if kinds.len() > KINDS_NAMED {
        kinds.truncate(KINDS_NAMED - 1);
    }
    let mut clauses: Vec<_> = kinds.iter().map(|(rule, n)| spelled(*n, rule.one, rule.many)).collect();
    match findings.len() - kinds.iter().map(|(_, n)| n).sum::<usize>() {
        0 => {}
        rest if clauses.is_empty() => clauses.push(spelled(rest, "fault was found", "faults were found")),
        rest => clauses.push(spelled(rest, "other fault was found", "other faults were found")),
    }
    list(&clauses)
}

fn describe(report: &Report, finding: &Finding) -> String {
    let title = quote(&finding.title);
    let Some(location) = finding.locations.first() else { return title };
    let page = location.url.as_deref().map(|url| format!("on {}", wording::page(report, url)));
    let place = [page, wording::source(location)].into_iter().flatten().collect::<Vec<_>>().join(", ");
    if place.is_empty() { title } else { format!("{} ({})", title.trim_end_matches('.'), quote(&place)) }
}

fn left_out(report: &Report) -> bool {
    !report.gaps.is_empty()
        || !outline::carried_dates(report).is_empty()
        || outline::coverage(report).iter().any(|(_, count)| count.tested < count.total)
        || report.streams.iter().any(|stream| stream.status == StreamStatus::Skipped || stream.reason.is_some())
}

fn limits(report: &Report) -> Vec<String> {
    if !outline::tested_anything(report) {
        return Vec::new();
    }
    let tested: Vec<_> = outline::coverage(report)
        .iter()
        .filter(|(_, count)| count.total > 0)
        .map(|(noun, count)| format!("{} of {}", count.tested, wording::count(count.total, noun)))
        .collect();
    let mut sentences = Vec::new();
    if !tested.is_empty() {
        sentences.push(sentence(&format!("tested {}", list(&tested))));
    }
    if let Some(oldest) = outline::carried_dates(report).into_iter().min() {
        let since = wording::date(oldest);
        sentences.push(sentence(&format!("some results were carried over from earlier runs, the oldest from {since}")));
    }

    if !report.gaps.is_empty() {
        sentences.push(sentence(&spelled(report.gaps.len(), "thing was left untested", "things were left untested")));
    }
    for (status, one, many) in [
        (StreamStatus::Ran, "stream ran only in part", "streams ran only in part"),
        (StreamStatus::Skipped, "stream was skipped", "streams were skipped"),
    ] {
        let mut streams: Vec<_> = report
            .streams
            .iter()
            .filter(|stream| stream.status == status && (status == StreamStatus::Skipped || stream.reason.is_some()))
            .map(|stream| stream.name)
            .collect();
        streams.sort();
        let mut names: Vec<_> = streams.iter().map(ToString::to_string).collect();
        if names.len() > STREAMS_NAMED {
            names.truncate(STREAMS_NAMED - 1);
            names.push(spelled(streams.len() - names.len(), "other", "other"));
        }
        if !names.is_empty() {
            sentences.push(sentence(&format!("the {} {}", list(&names), if streams.len() == 1 { one } else { many })));
        }
    }
    sentences
}

fn quote(text: &str) -> String {
    clip(terminal_safe(text).trim(), QUOTE_LIMIT)
}

fn sentence(text: &str) -> String {
    capitalised(text) + if text.ends_with(['.', '!', '?', '…']) { "" } else { "." }
}
