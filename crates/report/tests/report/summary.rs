use reflexion_core::{Coverage, Severity, Stream, rules};
use reflexion_report::summary;

use crate::sample::*;

#[test]
fn counts_faults_in_words_and_names_the_worst() {
    let mut report = clean();
    report.findings = ["a", "b", "c"].map(|title| finding("dead-control", Severity::Medium, title)).into();
    report.findings.insert(0, finding("dead-control", Severity::High, "Save does nothing."));
    report.findings[3].rule = "broken-link".into();
    assert_eq!(
        summary(&report),
        "Three controls do nothing and one link is broken. This one matters most: Save does nothing \
         (on /notes, my pages/notes.html:12). Tested 4 of 4 pages, 20 of 20 controls and 1 of 1 form."
    );
}

#[test]
fn many_kinds_of_fault_still_add_up() {
    let mut report = clean();
    report.findings = rules::all()
        .filter(|rule| rule.stream == Stream::Ux)
        .take(6)
        .map(|rule| finding(rule.id, Severity::High, "x"))
        .collect();
    report.findings.push(finding("not-in-the-catalogue", Severity::High, "x"));
    assert!(summary(&report).contains("one link is broken and four other faults were found."), "{}", summary(&report));
}

#[test]
fn accepted_minor_and_refuted_findings_stay_out_of_the_headline() {
    let text = summary(&faulty());
    assert!(text.starts_with("One control does nothing and one link is broken."), "{text}");
    assert!(text.contains("One more finding is minor. One known finding is accepted in the baseline."), "{text}");
    assert!(text.ends_with("10 things were left untested. The accessibility and performance streams were skipped."));
    assert!(!text.contains("request"));
}

#[test]
fn a_pass_is_qualified_by_whatever_was_left_out() {
    assert!(summary(&clean()).starts_with("No faults were found. Tested"));
    let mut reports = [clean(), clean(), clean()];
    reports[0].gaps = gaps(1, "writes are withheld");
    reports[1].streams.push(skipped(Stream::Accessibility, "no axe-core"));
    reports[2].coverage.controls.tested = 3;
    for report in reports {
        assert!(summary(&report).starts_with("No faults were found in what was tested."), "{}", summary(&report));
    }
}

#[test]
fn findings_below_the_threshold_are_told_with_the_reason_that_the_run_passes() {
    let mut report = faulty();
    report.run.fail_on = Severity::Critical;
    assert!(summary(&report).contains("Nothing is critical or worse, so the run passes."));
    report.run.partial = Some("interrupted".into());
    assert!(!summary(&report).contains("passes"));
}

#[test]
fn a_long_list_of_skipped_streams_still_names_the_first() {
    let mut report = clean();
    report.streams.extend(Stream::ALL[1..].iter().rev().map(|stream| skipped(*stream, "left out")));
    assert!(summary(&report).ends_with("The accessibility, performance and nine other streams were skipped."));
}

#[test]
fn trouble_comes_first() {
    let mut report = clean();
    report.run.browser = None;
    assert!(
        summary(&report).starts_with("There was no browser, so nothing was clicked or typed. No faults were found in")
    );
    report.run.partial = Some("the time budget ran out".into());
    assert!(summary(&report).starts_with("The audit stopped early: the time budget ran out. There was no browser"));
}

#[test]
fn nothing_tested_never_sounds_like_a_pass() {
    const NOTHING: &str = "Nothing was tested, so this run says nothing about the app.";
    assert_eq!(
        summary(&never_started()),
        format!("The audit could not do its job: the app exited with status 1. {NOTHING}")
    );
    let mut reports = [clean(), clean()];
    reports[0].coverage = Coverage::default();
    reports[1].streams = vec![skipped(Stream::Ux, "left out")];
    for report in reports {
        assert_eq!(summary(&report), NOTHING);
    }
}
