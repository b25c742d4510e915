//! SARIF 2.1.0, within the subset that GitHub code scanning accepts.

use jiff::SignedDuration;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reflexion_core::{Finding, History, Location, Report, Severity, Stream};
use serde_json::{Value, json};

use crate::{Entry, drift, json::printable, outline, promises, terminal_safe, wording};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub refuses a file in which one result has more than 1,000 locations.
const RELATED_LIMIT: usize = 999;
/// The folder under which a page stands in for a file that is not known.
const PAGES: &str = "(app)";
const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) fn render(report: &Report) -> String {
    let mut examples: Vec<&Finding> = Vec::new();
    let mut results = Vec::new();
    for finding in &report.findings {
        let index = examples.iter().position(|example| example.rule == finding.rule).unwrap_or_else(|| {
            examples.push(finding);
            examples.len() - 1
        });
        results.push(result(report, finding, index));
    }
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Reflexion",
                "version": report.run.version,
                "rules": examples.into_iter().map(rule).collect::<Vec<_>>(),
            }},
            "invocations": [invocation(report)],
            "results": results,
            "properties": {
                "summary": crate::summary(report),
                "coverage": report.coverage,
                "promises": report.promises,
                "workflows": report.workflows,
                "facts": report.facts,
                "carried": report.carried,
                "drift": report.drift,
            },
        }],
    });
    printable(&format!("{log:#}"))
}

fn rule(example: &Finding) -> Value {
    let id = &example.rule;
    let entry = Entry::find(id);
    let summary = entry.map_or_else(|| id.clone(), Entry::summary);
    let full = entry.map_or_else(|| id.clone(), |entry| format!("{summary} {}", entry.rule.fault));
    let tags: Vec<_> = [example.stream.as_str()].into_iter().chain(example.owasp.iter().map(String::as_str)).collect();
    let mut rule = json!({
        "id": id,
        "shortDescription": message(&summary),
        "fullDescription": message(&full),
        "help": entry.map_or_else(|| message("See the result's message."), help),
        "defaultConfiguration": {"level": level(example.severity)},
        "properties": {"tags": tags},
    });
    if example.stream == Stream::Security {
        rule["properties"]["security-severity"] = score(example.severity).into();
    }
    rule
}

/// Within the band that GitHub gives the same name.
fn score(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low | Severity::Info => "2.0",
    }
}

fn help(entry: Entry) -> Value {
    let lines: Vec<_> = entry.fields().iter().map(|(label, text)| literal(&format!("{label}: {text}"))).collect();
    json!({"text": lines.join("\n"), "markdown": entry.markdown_fields().replace('{', "{{").replace('}', "}}")})
}

fn result(report: &Report, finding: &Finding, rule_index: usize) -> Value {
    // GitHub shows only the first location, so one in the source goes first.
    let mut locations: Vec<_> = finding.locations.iter().collect();
    locations.sort_by_key(|location| location.file.as_ref().is_none_or(|file| file.starts_with('/')));
    let nowhere = Location::default();
    let primary = locations.first().copied().unwrap_or(&nowhere);
    let related: Vec<_> = (1..=RELATED_LIMIT)
        .zip(locations.iter().skip(1))
        .map(|(id, at)| {
            let mut related = location(report, at);
            related["id"] = id.into();
            related
        })
        .collect();

    let mut lines = vec![finding.title.clone()];
    lines.extend(locations.first().map(|at| format!("Where: {}", wording::place(report, at))));
    if let Some(promise) = promises::all(report).find(|promise| promise.finding.as_ref() == Some(&finding.id)) {
        lines.extend(promises::lines(promise));
    }
    lines.extend(wording::particulars(report, finding));
    let suppressions: Vec<_> = finding
        .accepted
        .iter()
        .map(|reason| json!({"kind": "external", "status": "accepted", "justification": terminal_safe(reason)}))
        .collect();
    let mut result = json!({
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": {"text": lines.iter().map(|line| literal(line)).collect::<Vec<_>>().join("\n")},
        "locations": [location(report, primary)],
        "relatedLocations": related,
        // GitHub matches alerts between runs by the second key alone.
        "partialFingerprints": {"reflexionFindingId/v1": finding.id, "primaryLocationLineHash": finding.id},
        "suppressions": suppressions,
        "properties": {"severity": finding.severity, "verdict": finding.verdict, "stream": finding.stream},
    });
    if let Some(history) = finding.history {
        result["baselineState"] = if history == History::Open { "unchanged" } else { "new" }.into();
        result["properties"]["history"] = history.as_str().into();
    }
    result
}

/// GitHub refuses a result with no physical location, or with an `http:` one, so a page poses as a relative path.
fn location(report: &Report, location: &Location) -> Value {
    let uri = match location.file.as_deref().map(|file| file.trim_start_matches('/')) {
        Some(file) if !file.is_empty() => utf8_percent_encode(file, PATH).to_string(),
        _ => {
            let address = wording::split_origin(location.url.as_deref().unwrap_or("")).1;
            let path = percent_decode_str(address.split(['?', '#']).next().unwrap_or("")).decode_utf8_lossy();
            let segments: Vec<_> = path.split('/').filter(|segment| !matches!(*segment, "" | "." | "..")).collect();
            let path = if segments.is_empty() { "index".into() } else { segments.join("/") };
            format!("{PAGES}/{}", utf8_percent_encode(&path, PATH))
        }
    };
    let line = location.line.filter(|_| location.file.is_some()).unwrap_or(1).max(1);
    let mut value = json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}});
    let place = wording::place(report, location);
    if !place.is_empty() {
        value["message"] = message(&place);
    }
    value
}

fn invocation(report: &Report) -> Value {
    let run = &report.run;
    let note = |level: &str, text: &str| json!({"level": level, "message": message(text)});
    let error = outline::error(report);
    let mut notifications = Vec::new();
    if let Some(reason) = error {
        let mut failure = note("error", reason);
        failure["properties"] = json!({"output": outline::last_output(report)});
        notifications.push(failure);
    }
    notifications.extend(outline::shortfall(report).map(|why| note("warning", &why)));
    for (status, group) in outline::streams(report).iter().filter(|(status, _)| *status != "ran") {
        notifications.push(note("note", &format!("Streams {status}: {} ({})", group.items.join(", "), group.why)));
    }
    notifications
        .extend(report.gaps.iter().map(|gap| note("note", &format!("Not tested: {} ({})", gap.what, gap.why))));
    // No result tells of these, as they are no findings.
    for row in report.drift.rows.iter().filter(|row| drift::is_gone(row)) {
        let [feature, .., status, _] = drift::cells(row);
        notifications.push(note("warning", &format!("Drift: {feature} ({status})")));
    }

    let took = SignedDuration::from_millis(run.duration_ms.try_into().unwrap_or(i64::MAX));
    json!({
        "executionSuccessful": error.is_none(),
        "startTimeUtc": format!("{:.3}", run.started_at),
        "endTimeUtc": format!("{:.3}", run.started_at.checked_add(took).unwrap_or(run.started_at)),
        "toolExecutionNotifications": notifications,
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    }
}

fn message(text: &str) -> Value {
    json!({"text": literal(text)})
}

/// In a SARIF message `[a](b)` is a link and `{0}` a placeholder (sections 3.11.5 and 3.11.6).
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for c in terminal_safe(text).chars() {
        match c {
            '\\' | '[' | ']' => escaped.push('\\'),
            '{' | '}' => escaped.push(c),
            _ => {}
        }
        escaped.push(c);
    }
    escaped
}
