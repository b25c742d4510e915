//! Phrases that the formats share. They are plain text: each format escapes them in its own way.

mod steps;

use jiff::Timestamp;
pub(crate) use reflexion_core::counted as count;
use reflexion_core::{Finding, History, Location, Report, Standing, TimingKind, Verdict, rules};
pub(crate) use steps::{steps, with_variables};

/// "one link is broken", "three links are broken", "12 links are broken".
pub(crate) fn spelled(n: usize, one: &str, many: &str) -> String {
    const WORDS: [&str; 10] = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let number = WORDS.get(n).map_or_else(|| n.to_string(), ToString::to_string);
    format!("{number} {}", if n == 1 { one } else { many })
}

/// "a, b and c".
pub(crate) fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

pub(crate) fn clip(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub(crate) fn duration(ms: u64) -> String {
    match ms {
        0..1_000 => format!("{ms} ms"),
        1_000..60_000 => format!("{}.{} s", ms / 1_000, ms % 1_000 / 100),
        _ => format!("{} min {} s", ms / 60_000, ms % 60_000 / 1_000),
    }
}

pub(crate) fn started(report: &Report) -> String {
    time(report.run.started_at)
}

pub(crate) fn time(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub(crate) fn date(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d").to_string()
}

pub(crate) fn standing(status: Standing) -> &'static str {
    match status {
        Standing::Broken => "broken",
        Standing::Vanished => "vanished",
        Standing::Removed => "removed",
        Standing::Vacuous => "vacuous",
        Standing::Skipped => "skipped",
        Standing::InProgress => "in progress",
        Standing::Kept => "kept",
        Standing::Present => "present",
        Standing::Carried => "carried over",
        Standing::Untested => "untested",
    }
}

/// "back again", "open since 2026-03-01", or that it was not tested in this run.
pub(crate) fn history(report: &Report, finding: &Finding) -> Option<String> {
    if let Some(at) = finding.carried_from {
        return Some(format!("carried over, last seen {}", time(at)));
    }
    let known = report.drift.findings.iter().find(|change| change.id == finding.id);
    Some(match (finding.history?, known) {
        (History::New, _) => "new".to_owned(),
        (History::BackAgain, _) => "back again".to_owned(),
        (History::Open, Some(known)) => format!("open, first seen {}", date(known.first_seen)),
        (History::Open, None) => "open".to_owned(),
    })
}

pub(crate) fn timing_kind(kind: TimingKind) -> &'static str {
    match kind {
        TimingKind::Page => "page",
        TimingKind::Partial => "partial",
        TimingKind::Endpoint => "endpoint",
    }
}

pub(crate) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Confirmed => "confirmed",
        Verdict::Partial => "partly confirmed",
        Verdict::Unverified => "seen once",
        Verdict::Refuted => "not confirmed",
    }
}

pub(crate) const METHOD: &str = "Reflexion uses an app as a person would, then tests each finding of medium severity \
    or worse again from fresh state. Confirmed: it repeated, and a second angle agreed. Partly confirmed: it \
    repeated, but no second angle could settle it. Seen once: it was not tested again.";

/// A page's address, without the app's own origin, whose port may differ on every run.
pub(crate) fn page<'a>(report: &Report, url: &'a str) -> &'a str {
    let (origin, path) = split_origin(url);
    if report.run.url.as_deref().is_some_and(|app| split_origin(app).0 == origin) {
        if path.is_empty() { "/" } else { path }
    } else {
        url
    }
}

pub(crate) fn split_origin(url: &str) -> (&str, &str) {
    let Some(rest) = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://")) else { return ("", url) };
    url.split_at(url.len() - rest.len() + rest.find(['/', '?', '#']).unwrap_or(rest.len()))
}

pub(crate) fn label(location: &Location) -> Option<&str> {
    location.label.as_deref().filter(|label| !label.trim().is_empty())
}

/// "app.py:12".
pub(crate) fn source(location: &Location) -> Option<String> {
    let file = location.file.as_ref()?;
    Some(location.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
}

/// "“Save” on /notes (app.py:12)".
pub(crate) fn place(report: &Report, location: &Location) -> String {
    let control = label(location).map(|label| format!("“{label}”")).or_else(|| location.selector.clone());
    let page = location.url.as_deref().map(|url| page(report, url).to_owned());
    let seen = [control, page].into_iter().flatten().collect::<Vec<_>>().join(" on ");
    match source(location) {
        Some(source) if seen.is_empty() => source,
        Some(source) => format!("{seen} ({source})"),
        None => seen,
    }
}

/// What to do, in pieces marked `true` where they are code. Only the catalogue's own backticks mean code.
pub(crate) fn remedy(finding: &Finding) -> Vec<(bool, &str)> {
    match rules::find(&finding.rule) {
        Some(rule) if finding.remedy.is_empty() || finding.remedy == rule.remedy => {
            rule.remedy.split('`').enumerate().map(|(at, piece)| (at % 2 == 1, piece)).collect()
        }
        _ if finding.remedy.is_empty() => Vec::new(),
        _ => vec![(false, &finding.remedy)],
    }
}

pub(crate) fn plain_remedy(finding: &Finding) -> Option<String> {
    Some(remedy(finding).into_iter().map(|(_, piece)| piece).collect::<String>()).filter(|text| !text.is_empty())
}

/// The evidence and what to do, a line each, for formats that have only one field to hold them.
pub(crate) fn particulars(report: &Report, finding: &Finding) -> impl Iterator<Item = String> {
    let evidence = finding.evidence.iter().map(|seen| format!("Evidence ({}): {}", seen.angle, seen.summary));
    evidence
        .chain(history(report, finding).map(|history| format!("History: {history}")))
        .chain(plain_remedy(finding).map(|remedy| format!("Fix: {remedy}")))
        .chain(replay(finding).map(|command| format!("Check the fix: {command}")))
}

/// The command that tells whether it is fixed. Only verified findings are kept for it.
pub(crate) fn replay(finding: &Finding) -> Option<String> {
    let verified = matches!(finding.verdict, Verdict::Confirmed | Verdict::Partial);
    (verified && !finding.test.is_empty()).then(|| format!("reflexion replay {}", finding.id))
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
