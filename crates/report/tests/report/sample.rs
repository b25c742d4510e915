//! Reports to render.

use reflexion_core::*;

use crate::promising::{day, promising};

// The real one is in its check's file, which this crate may not use.
page_rule! {
    DEAD_CONTROL {
        id: "dead-control",
        stream: Ux,
        summary: "A control does nothing.",
        one: "control does nothing",
        many: "controls do nothing",
        severity: "high",
        fault: "A click on `{{ it }}` changes nothing.",
        not_a_fault: "One that is selected already.",
        confirmation: "Enter does nothing either.",
        remedy: "Connect it to its handler, or remove or disable it.",
    }
}

pub const APP: &str = "http://127.0.0.1:8123";

pub fn clean() -> Report {
    let all = |n| Count { tested: n, total: n };
    let run = Run {
        id: "run-1".into(),
        started_at: "2026-03-04T23:30:00-02:00".parse().unwrap(),
        commit: Some("0123456789abcdef0123456789abcdef01234567".into()),
        duration_ms: 12_345,
        name: "notes".into(),
        url: Some(format!("{APP}/")),
        project: None,
        version: "0.1.0".into(),
        browser: Some("Chromium 156".into()),
        writes_allowed: false,
        fail_on: Severity::Medium,
        ..Run::default()
    };
    Report {
        streams: vec![StreamResult { name: Stream::Ux, status: StreamStatus::Ran, reason: None }],
        coverage: Coverage {
            pages: all(4),
            controls: all(20),
            forms: all(1),
            endpoints: all(0),
            ..Coverage::default()
        },
        ..Report::new(run)
    }
}

pub fn finding(rule: &str, severity: Severity, title: &str) -> Finding {
    Finding {
        id: finding_id(rule, title),
        rule: rule.into(),
        stream: Stream::Ux,
        severity,
        verdict: Verdict::Confirmed,
        title: title.into(),
        remedy: String::new(),
        locations: vec![Location {
            url: Some(format!("{APP}/notes")),
            label: Some("Save".into()),
            selector: Some("#save".into()),
            file: Some("my pages/notes.html".into()),
            line: Some(12),
        }],
        evidence: vec![Evidence { angle: Angle::Browser, summary: "Nothing changed after the click.".into() }],
        test: vec![Check::Browser(vec![
            Step::Goto("/notes".into()),
            Step::Use(Locator { selector: "#save".into(), label: "Save".into() }),
        ])],
        accepted: None,
        history: None,
        carried_from: None,
        submitted: None,
        owasp: Vec::new(),
        screenshot: None,
    }
}

pub fn skipped(name: Stream, reason: &str) -> StreamResult {
    StreamResult { name, status: StreamStatus::Skipped, reason: Some(reason.into()) }
}

pub fn gaps(n: usize, why: &str) -> Vec<Gap> {
    (0..n).map(|at| Gap { what: format!("POST /items/{at}/delete"), why: why.into() }).collect()
}

/// One of everything: failing, minor, accepted and refuted findings, gaps, skipped streams and a timing.
pub fn faulty() -> Report {
    let mut report = clean();
    let mut link = finding("broken-link", Severity::Medium, "The help link leads nowhere");
    link.locations =
        (0..7).map(|at| Location { url: Some(format!("{APP}/page/{at}?q=1")), ..Location::default() }).collect();
    report.findings = vec![
        finding("dead-control", Severity::High, "Save does nothing"),
        link,
        Finding { accepted: Some("Goes in May".into()), ..finding("dead-control", Severity::Medium, "Print is dead") },
        finding("empty-body", Severity::Low, "The about page is blank"),
    ];
    let mut refuted = finding("failed-request", Severity::High, "Sync fails");
    refuted.verdict = Verdict::Refuted;
    refuted.evidence.push(Evidence { angle: Angle::Http, summary: "It did not repeat.".into() });
    report.refuted = vec![refuted];
    report.streams.extend([skipped(Stream::Accessibility, "left out"), skipped(Stream::Performance, "left out")]);
    report.gaps = gaps(10, "writes are withheld");
    report.timings = vec![Timing { kind: TimingKind::Page, what: "GET /slow".into(), median_ms: 1_250, samples: 3 }];
    report
}

pub fn never_started() -> Report {
    let mut report = clean();
    report.run.failure =
        Some(Failure { reason: "the app exited with status 1".into(), output: vec!["ImportError: flask".into()] });
    report.run.browser = None;
    report.streams = vec![skipped(Stream::Ux, "the app did not start")];
    report.coverage = Coverage::default();
    report
}

/// A report with `text` wherever the app, or the user's files, can put some.
pub fn saying(text: &str) -> Report {
    let text = || text.to_owned();
    let location =
        Location { url: Some(text()), label: Some(text()), selector: Some(text()), file: Some(text()), line: None };
    let open = Finding {
        remedy: text(),
        locations: vec![location.clone(), Location { file: None, ..location }],
        evidence: vec![Evidence { angle: Angle::Log, summary: text() }],
        test: vec![Check::Browser(vec![Step::Goto(text()), Step::Use(Locator { selector: text(), label: text() })])],
        ..finding("dead-control", Severity::High, &text())
    };
    let mut report = clean();
    report.run = Run {
        name: text(),
        url: Some(text()),
        project: Some(text()),
        commit: Some(text()),
        browser: Some(text()),
        partial: Some(text()),
        failure: Some(Failure { reason: text(), output: vec![text()] }),
        ..report.run
    };
    report.refuted = vec![Finding { verdict: Verdict::Refuted, ..open.clone() }];
    report.findings = vec![
        open.clone(),
        Finding { rule: format!("axe-{}", text()), ..open.clone() },
        Finding { severity: Severity::Low, ..open.clone() },
        Finding { accepted: Some(text()), ..open },
    ];
    report.streams.push(skipped(Stream::Qa, &text()));
    let place = || Some(Place { file: text(), line: None });
    let promise = Promise {
        reason: Some(text()),
        source: place(),
        written: place(),
        failure: Some(Mismatch { check: text(), expected: text(), actual: text() }),
        warnings: vec![text()],
        finding: Some(text()),
        ..Promise::new(text(), text(), PromiseStatus::Kept)
    };
    let claim = Promise { status: PromiseStatus::Untested, written: None, ..promise.clone() };
    report.promises = [vec![promise.clone()], vec![claim; 6]].concat();
    report.workflows = vec![Promise { status: PromiseStatus::Broken, ..promise }];
    report.findings[1].test = vec![
        Check::Command(CommandCheck { run: text(), ..Default::default() }),
        Check::Sql(SqlCheck { database: text(), query: text(), ..Default::default() }),
        Check::Browser(vec![Step::Fill(Entry { label: text(), value: text() })]),
    ];
    report.facts = vec![Fact { stream: Stream::Install, what: text(), value: text() }];
    report.carried = vec![Carried { what: text(), tested_at: day(1).at }];
    report.drift = promising().drift;
    (report.drift.name, report.drift.notes) = (text(), vec![text()]);
    for row in &mut report.drift.rows {
        (row.id, row.feature, row.promised_in, row.action) = (text(), text(), place(), Some(text()));
    }
    for change in &mut report.drift.findings {
        (change.id, change.title, change.reason) = (text(), text(), Some(text()));
    }
    report.gaps = vec![Gap { what: text(), why: text() }];
    report.timings = vec![Timing { kind: TimingKind::Endpoint, what: text(), median_ms: 1, samples: 1 }];
    report
}
