//! What works is left alone, and what is broken is found.

use std::sync::LazyLock;

use crate::support::{Audit, Expected, Project, assert_none, list, repository, text};

static SOUND: LazyLock<Audit> = LazyLock::new(|| Project::app("sound").audit(&[]));
static FAULTY: LazyLock<(Audit, Vec<String>)> = LazyLock::new(|| {
    let project = Project::app("faulty");
    let audit = project.audit(&[]);
    // Replayed here, while the project and its ledger still exist.
    let wrong_replays = replay_mended(project, &audit);
    (audit, wrong_replays)
});

fn faulty() -> &'static Audit {
    &FAULTY.0
}

fn replay_mended(project: Project, audit: &Audit) -> Vec<String> {
    let project = project.env("FIXED", "1");
    let still_there = Expected::new(&["dead-control"], Some("Dead three clicks deep"), None);
    let mended = Expected::of_app("faulty").into_iter().filter(|fault| fault.mended);
    let wrong_replay = |fault: Expected| {
        let Some(finding) = fault.found_in(audit.findings()) else { return Some(format!("not found: {fault:?}")) };
        let outcome = project.run(&["replay", text(&finding["id"])]);
        let right = if fault.mended { 0 } else { 1 };
        (outcome.code != Some(right)).then(|| format!("{fault:?} exits {:?}:\n{}", outcome.code, outcome.said()))
    };
    mended.chain([still_there]).filter_map(wrong_replay).collect()
}

#[test]
fn a_sound_app_raises_no_alarm() {
    assert_none(SOUND.false_alarms(&["ux", "accessibility", "performance"]));
    SOUND.outcome.exits(0);
}

#[test]
fn a_sound_app_passes_because_it_was_used() {
    for stream in ["ux", "accessibility", "performance"] {
        assert_eq!(SOUND.stream(stream)["status"], "ran", "{}", SOUND.stream(stream));
    }
    assert!(SOUND.report["run"]["partial"].is_null(), "{}", SOUND.report["run"]);
    assert!(SOUND.tested("pages") >= 16 && SOUND.tested("controls") >= 120, "{}", SOUND.report["coverage"]);
    let uses = [("POST", "/api/seen"), ("POST", "/api/coupon"), ("POST", "/greet"), ("FRAME", "/socket")];
    assert_none(uses.iter().filter(|(method, path)| SOUND.received(method, path) == 0).map(|u| format!("no {u:?}")));
}

#[test]
fn what_needs_an_unreachable_script_is_a_gap() {
    assert!(SOUND.has_gap("Draw the chart"), "{}", SOUND.report["gaps"]);
}

#[test]
fn every_planted_fault_is_found_and_nothing_else() {
    assert_none(faulty().differences(&Expected::of_app("faulty")));
    faulty().outcome.exits(1);
}

/// Writing what is there already is also what a working "Light theme" does while the theme is light.
#[test]
fn a_control_that_only_rewrites_the_page_is_a_gap() {
    assert!(faulty().has_gap("Rewrites the same text"), "{}", faulty().report["gaps"]);
}

#[test]
fn a_fault_that_happens_once_is_refuted() {
    assert!(faulty().received("GET", "/api/stock/pears") >= 2, "the failure was not tried again");
    assert_eq!(faulty().with_label("Check the stock"), Vec::<&serde_json::Value>::new());
    let refuted = list(&faulty().report["refuted"]);
    let flaky = refuted.iter().find(|finding| finding["locations"].to_string().contains("Check the stock"));
    assert_eq!(flaky.expect("it is listed as refuted")["verdict"], "refuted");
}

#[test]
fn one_cause_on_many_pages_is_one_finding() {
    let mut findings = faulty().with_label("Give feedback");
    findings.retain(|finding| finding["stream"] == "ux");
    assert_eq!(findings.len(), 1, "{findings:#?}");
    let places = findings[0]["locations"].to_string();
    assert!(["/north-branch", "/south-branch", "/west-branch"].iter().all(|page| places.contains(page)), "{places}");
}

#[test]
fn serious_findings_are_verified_and_carry_their_test() {
    assert!(faulty().serious().count() > 0);
    let lacking = faulty().serious().filter(|finding| {
        let evidence = list(&finding["evidence"]);
        let second_angle = evidence.iter().any(|piece| piece["angle"] != evidence[0]["angle"]);
        let verified = finding["verdict"] == "partial" || (finding["verdict"] == "confirmed" && second_angle);
        !verified || list(&finding["test"]).is_empty()
    });
    assert_none(lacking.map(ToString::to_string));
}

/// A second angle that is not registered leaves no other trace.
#[test]
fn the_second_angle_of_each_rule_confirms_a_finding() {
    let is_confirmed = |rule| faulty().serious().any(|it| text(&it["rule"]) == rule && it["verdict"] == "confirmed");
    let of_pages = faulty().serious().filter(|it| it["stream"] == "ux" || it["stream"] == "accessibility");
    assert_none(of_pages.map(|it| text(&it["rule"])).filter(|rule| !is_confirmed(*rule)).map(str::to_owned));
}

#[test]
fn findings_name_the_file_and_line() {
    for (rule, label, file) in [
        ("dead-control", "Save the draft", "pages/dead.html"),
        ("handler-undefined", "Export everything", "pages/handlers.html"),
        ("broken-link", "Our prices", "pages/links.html"),
    ] {
        let source = std::fs::read_to_string(repository().join("tests/apps/faulty").join(file)).unwrap();
        let line = source.lines().position(|line| line.contains(label)).unwrap() + 1;
        let place = &faulty().finding(rule, label)["locations"][0];
        assert!(place["file"] == file && place["line"] == line, "{label} is at {file}:{line}, not {place}");
    }
}

#[test]
fn a_logged_error_is_quoted_with_the_action_that_caused_it() {
    let finding = faulty().finding("server-log-error", "Rebuild the index");
    assert!(finding.to_string().contains("no such table: search_index"), "{finding:#}");
    let (controls, lines): (Vec<_>, Vec<_>) =
        list(&finding["locations"]).iter().partition(|place| !place["selector"].is_null());
    assert_eq!(controls.len(), 1, "innocent controls were blamed too: {finding:#}");
    assert_eq!(lines[0]["file"], "faulty_app.py");
}

#[test]
fn replay_tells_mended_faults_from_one_that_remains() {
    assert_none(FAULTY.1.clone());
}

fn audit_htmx(package: &str) {
    let modules = repository().join("node_modules");
    assert!(modules.join(package).exists(), "{package} is missing; run the README's test command, which installs it");
    let audit = Project::app("htmx").env("NODE_MODULES", modules).env("HTMX", package).audit(&["--only", "ux"]);
    let verbs = ["get", "post", "put", "patch", "delete"].map(|verb| (verb.to_uppercase(), verb));
    let triggers = ["load", "keyup", "change", "hover", "double", "revealed"].map(|name| ("GET".to_owned(), name));
    let unused = verbs
        .iter()
        .chain(&triggers)
        .filter(|(method, name)| audit.received(method, &format!("/partials/echo/{name}")) == 0)
        .map(|(method, name)| format!("NEVER SENT {method} /partials/echo/{name}"));
    assert_none(audit.differences(&Expected::of_app("htmx")).into_iter().chain(unused));
}

#[test]
fn htmx_2_faults_are_told_from_their_working_twins() {
    audit_htmx("htmx.org");
}

#[test]
fn htmx_4_faults_are_told_from_their_working_twins() {
    audit_htmx("htmx4");
}
