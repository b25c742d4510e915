//! A finding's life after the audit: its id, its replay, its acceptance, and what keeps it from being raised.

use std::collections::BTreeSet;

use crate::support::{Audit, Project, text};

const UX: &[&str] = &["--only", "ux"];

fn ids(audit: &Audit) -> BTreeSet<&str> {
    audit.serious().map(|finding| text(&finding["id"])).collect()
}

#[test]
fn ids_are_the_same_on_another_port_and_replay_remembers_a_url() {
    let (app, folder) = (Project::app("tiny"), Project::empty());
    let (_first_server, first_port) = app.serve("tiny");
    let (second_server, second_port) = app.serve("tiny");
    let first = Project::empty().audit(&[&format!("http://127.0.0.1:{first_port}"), "--only", "ux"]);
    let second = folder.audit(&[&format!("http://127.0.0.1:{second_port}"), "--only", "ux"]);
    assert_eq!(ids(&first).len(), 2, "{:#?}", first.findings());
    assert_eq!(ids(&first), ids(&second));

    let id = text(&second.finding("dead-control", "Save")["id"]);
    folder.run(&["replay", id]).exits(1);
    drop(second_server);
    folder.run(&["replay", id]).exits(2);
}

#[test]
fn replay_exits_1_while_broken_0_once_fixed_and_2_when_it_cannot_tell() {
    let project = Project::app("tiny");
    let audit = project.audit(UX);
    let button = text(&audit.finding("dead-control", "Save")["id"]);
    let link = text(&audit.finding("broken-link", "Handbook")["id"]);
    project.run(&["replay", button]).exits(1);
    project.run(&["replay", link]).exits(1);
    project.run(&["replay", "f00000000000"]).exits(2).says("f00000000000");

    let project = project.env("FIXED", "1");
    project.run(&["replay", button]).exits(0);
    project.run(&["replay", link]).exits(0);

    // A page that is gone shows no dead button, yet nothing was fixed.
    let page = project.dir.join("pages/index.html");
    std::fs::rename(&page, page.with_extension("moved")).unwrap();
    project.run(&["replay", button]).exits(2);
    std::fs::rename(page.with_extension("moved"), &page).unwrap();
    project.without_browser().run(&["replay", button]).exits(2);
}

#[test]
fn an_accepted_finding_is_still_shown_but_only_a_new_one_fails() {
    const REASON: &str = "Waiting for the \"drafts\" API";
    let project = Project::app("tiny");
    let first = project.audit(UX);
    first.outcome.exits(1);
    project.run(&["accept", text(&first.finding("dead-control", "Save")["id"])]).exits(2).says("--reason");
    project.run(&["accept", "f00000000000", "--reason", REASON]).exits(2);
    for id in ids(&first) {
        project.run(&["accept", id, "--reason", REASON]).exits(0);
        assert!(project.read("reflexion-baseline.toml").contains(id));
    }

    let second = project.audit(UX);
    second.outcome.exits(0);
    assert_eq!(second.finding("dead-control", "Save")["accepted"], REASON);

    let project = project.env("EXTRA_HTML", "<button>Newly dead</button>");
    let third = project.audit(UX);
    third.outcome.exits(1);
    assert!(third.finding("dead-control", "Newly dead")["accepted"].is_null());
    assert_eq!(third.finding("dead-control", "Save")["accepted"], REASON);
    project.run(&["accept", "--all", "--reason", "From before the audit"]).exits(0).says("Newly dead");
    assert_eq!(project.read("reflexion-baseline.toml").matches("From before the audit").count(), 1);
}

#[test]
fn strict_fails_a_run_that_left_out_a_written_promise() {
    let promises = "promises: [{id: runs, says: It runs, checks: [{command: 'test -f README.md'}]},
                               {id: there, says: It is there, checks: [{file: README.md}]}]";
    let project = Project::empty().file("README.md", "# Notes\n").file("promises.yaml", promises);
    let audit = |flags: &[&str]| project.audit(&[&["--only", "qa", "--offline"], flags].concat()).outcome;
    audit(&["--strict"]).exits(0);
    audit(&["--no-exec"]).exits(0);
    audit(&["--no-exec", "--strict"]).exits(3).says("`runs` was skipped");
}

#[test]
fn fail_on_moves_the_exit_code_and_hides_nothing() {
    let audit = Project::app("tiny").audit(&["--skip", "accessibility,performance", "--fail-on", "critical"]);
    audit.outcome.exits(0);
    audit.finding("dead-control", "Save");
    assert_eq!(audit.stream("accessibility")["status"], "skipped");
    assert_ne!(text(&audit.stream("accessibility")["reason"]), "");
}

#[test]
fn excluded_pages_are_not_requested_and_unfinished_ones_are_not_broken() {
    let links =
        r#"<a href="/beta/editor">Editor</a> <a href="/beta/missing">Soon</a> <a href="/billing/cards">Cards</a>"#;
    let audit = Project::app("tiny")
        .env("FIXED", "1")
        .env("EXTRA_HTML", links)
        .configured("[crawl]\nexclude = [\"/billing/**\"]\nin_progress = [\"/beta/**\"]")
        .audit(UX);
    audit.outcome.exits(0);
    assert!(audit.received("GET", "/") > 0);
    assert!(audit.requests.iter().all(|request| request["path"] != "/billing/cards"));
    assert!(audit.has_gap("/billing/cards"), "{}", audit.report["gaps"]);
    audit.outcome.says("in progress").says("/beta/");
}
