use base64::{Engine, engine::general_purpose::STANDARD};
use reflexion_core::{Coverage, Finding, Report, Screenshot, Severity};
use reflexion_report::{Format, render, summary, terminal_safe};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{parse, sample::*};

/// Tests, failures, errors and skips, counted from the elements and checked against the totals.
fn junit_counts(report: &Report) -> [usize; 4] {
    let source = render(report, Format::Junit, false);
    let xml = roxmltree::Document::parse(&source).unwrap();
    [("testcase", "tests"), ("failure", "failures"), ("error", "errors"), ("skipped", "skipped")].map(|(tag, total)| {
        let count = xml.descendants().filter(|node| node.has_tag_name(tag)).count();
        assert_eq!(xml.root_element().attribute(total), Some(count.to_string().as_str()));
        count
    })
}

#[test]
fn text_is_short_and_ends_with_the_summary() {
    let report = faulty();
    let text = render(&report, Format::Text, false);
    for expected in [
        "HIGH     Save does nothing\n",
        "  where  “Save” on /notes (my pages/notes.html:12)\n  seen   Nothing changed after the click.\n",
        &format!("reflexion replay {}\n", report.findings[0].id),
        "/page/2?q=1\n         and 4 more\n",
        "- POST /items/2/delete\n        and 7 more\n",
        "skipped: accessibility, performance (left out)\n",
    ] {
        assert!(text.contains(expected), "{expected:?} is not in\n{text}");
    }
    assert_eq!(text.matches(&report.findings[3].id).count(), 1);
    assert_eq!(text.lines().last(), Some(summary(&report).as_str()));
}

#[test]
fn colour_changes_no_word() {
    let (coloured, plain) = (render(&faulty(), Format::Text, true), render(&faulty(), Format::Text, false));
    assert!(coloured.contains("\x1b[1;31mHIGH"));
    assert!(coloured.lines().map(terminal_safe).eq(plain.lines()));
}

#[test]
fn refuted_findings_appear_only_under_their_own_heading() {
    for format in [Format::Text, Format::Markdown, Format::Html] {
        let output = render(&faulty(), format, false);
        let (before, after) = output.split_once("Investigated, not confirmed").unwrap();
        assert!(!before.contains("Sync fails"), "{format}");
        assert!(after.contains("Sync fails") && after.contains("It did not repeat."), "{format}");
    }
    for format in [Format::Sarif, Format::Junit] {
        assert!(!render(&faulty(), format, false).contains("Sync fails"), "{format}");
    }
}

#[test]
fn every_format_shows_why_the_app_did_not_start() {
    for format in Format::ALL {
        let output = render(&never_started(), format, false);
        assert!(output.contains("exited with status 1") && output.contains("ImportError: flask"), "{format}");
    }
}

#[test]
fn a_large_report_is_complete_on_paper_and_capped_in_the_terminal() {
    let mut report = faulty();
    report.findings.extend((4..300).map(|n| finding("dead-control", Severity::Low, &format!("Fault {n}"))));
    report.gaps = (0..100).flat_map(|n| gaps(20, &format!("reason {n}"))).collect();
    let page = parse::html(&report);
    assert_eq!(parse::texts(&page, "#findings article, #accepted article").len(), 300);
    assert_eq!(parse::texts(&page, "#gaps li").len(), 2000);
    assert_eq!(parse::texts(&page, "#finding-2 dd:first-of-type li").len(), 7);
    let markdown = render(&report, Format::Markdown, false);
    assert_eq!(markdown.matches("- POST /items/").count(), 2000);
    for expected in
        ["/page/6", "| GET /slow | page | 1.2 s | 3 |", "Open /notes, then use “Save”", "Commit: 0123456789a"]
    {
        assert!(markdown.contains(expected), "{expected}");
    }
    assert!(render(&report, Format::Text, false).contains("and 1840 more, for 92 other reasons"));
}

#[test]
fn html_embeds_each_screenshot_once_and_marks_each_control() {
    let mut report = faulty();
    let shot = |marks| Some(Screenshot { jpeg: vec![0xff, 0xd8, 0xff], width: 1280, height: 800, marks });
    report.findings[0].screenshot = shot(vec![[100.0, 200.0, 80.0, 30.0], [300.0, 200.0, 80.0, 30.0]]);
    report.findings[1].screenshot = shot(Vec::new());
    let page = parse::html(&report);
    assert_eq!(parse::attributes(&page, "image", "href"), ["data:image/jpeg;base64,/9j/"]);
    assert_eq!(parse::attributes(&page, "figure use", "href"), ["#shot-0", "#shot-0"]);
    assert_eq!(parse::attributes(&page, "#finding-1 figure .mark", "x"), ["95", "295"]);
    let ids = parse::attributes(&page, "[id]", "id");
    for href in parse::attributes(&page, "a, use", "href") {
        assert!(ids.iter().any(|id| href == format!("#{id}")), "{href} leads nowhere");
    }
}

#[test]
fn the_html_policy_allows_its_own_style_and_no_script() {
    let page = parse::html(&faulty());
    let policy = parse::attributes(&page, "meta[http-equiv=Content-Security-Policy]", "content").remove(0);
    let hash = STANDARD.encode(Sha256::digest(&parse::texts(&page, "style")[0]));
    assert!(policy.starts_with(&format!("default-src 'none'; img-src data:; style-src 'sha256-{hash}';")));
    assert!(parse::texts(&page, "script, link, [style], [src]").is_empty());
}

#[test]
fn junit_fails_only_on_new_findings_at_the_threshold() {
    let mut report = faulty();
    assert_eq!(junit_counts(&report), [17, 2, 0, 14]);
    for (threshold, failures) in [(Severity::Low, 3), (Severity::High, 1), (Severity::Critical, 0)] {
        report.run.fail_on = threshold;
        assert_eq!(junit_counts(&report)[1], failures, "{threshold}");
    }
    assert_eq!(junit_counts(&clean()), [2, 0, 0, 0]);
}

#[test]
fn a_run_that_tested_nothing_is_an_error_in_ci() {
    for report in [never_started(), Report { coverage: Coverage::default(), ..clean() }] {
        assert_eq!(junit_counts(&report), [2, 0, 1, 1]);
        let invocation = &parse::sarif_run(&report)["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], false);
        assert_eq!(invocation["toolExecutionNotifications"][0]["level"], "error");
    }
}

#[test]
fn an_incomplete_run_says_so_in_ci() {
    let mut reports = [clean(), clean()];
    reports[0].run.partial = Some("the time budget ran out".into());
    reports[1].run.browser = None;
    for report in reports {
        assert_eq!(junit_counts(&report), [2, 0, 0, 1]);
        assert_eq!(parse::sarif_run(&report)["invocations"][0]["toolExecutionNotifications"][0]["level"], "warning");
        assert!(render(&report, Format::Text, false).contains("\nIncomplete\n"));
    }
}

#[test]
fn sarif_has_what_code_scanning_needs() {
    let mut report = faulty();
    report.findings.push(Finding { locations: Vec::new(), ..finding("axe-label", Severity::Info, "No label") });
    let run = parse::sarif_run(&report);
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), 5);
    for (result, finding) in results.iter().zip(&report.findings) {
        let index = result["ruleIndex"].as_u64().unwrap() as usize;
        assert_eq!(run["tool"]["driver"]["rules"][index]["id"], finding.rule);
        assert_eq!(result["partialFingerprints"]["primaryLocationLineHash"], finding.id);
    }
    let help = &run["tool"]["driver"]["rules"][0]["help"];
    assert!(help["text"].as_str().unwrap().contains("\nNot a fault: One that is selected already.\n"), "{help}");
    assert!(help["markdown"].as_str().unwrap().contains("- **Fault:** A click on `{{{{ it }}}}`"), "{help}");
    let physical = |at: usize| &results[at]["locations"][0]["physicalLocation"];
    assert_eq!(
        physical(0),
        &json!({"artifactLocation": {"uri": "my%20pages/notes.html"}, "region": {"startLine": 12}})
    );
    assert_eq!(physical(1)["artifactLocation"]["uri"], "(app)/page/0");
    assert_eq!(physical(4)["artifactLocation"]["uri"], "(app)/index");
    assert_eq!(results[0]["suppressions"], json!([]));
    assert_eq!(results[2]["suppressions"][0]["justification"], "Goes in May");
    let invocation = &run["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], true);
    assert_eq!(invocation["endTimeUtc"], "2026-03-05T01:30:12.345Z");
    assert_eq!(invocation["toolExecutionNotifications"].as_array().unwrap().len(), 1 + report.gaps.len());
}
