//! The catalogue of rules is whole and true, and `explain` prints it.

use std::collections::BTreeSet;

use reflexion_core::{Severity, rules};
use reflexion_references::Pack;
use serde_json::Value;

use crate::support::{Project, assert_none, files_in, list, read, text};

fn explained(project: &Project, what: &[&str]) -> Value {
    let outcome = project.run(&[&["explain", "--format", "json"], what].concat());
    serde_json::from_str(&outcome.exits(0).stdout).unwrap()
}

#[test]
fn the_reference_is_the_catalogue() {
    let printed = Project::empty().run(&["explain", "--format", "markdown"]);
    assert!(
        printed.exits(0).stdout == read("docs/rules.md"),
        "docs/rules.md is out of date; run `cargo run -- explain --format markdown > docs/rules.md`"
    );
}

#[test]
fn every_entry_has_every_field() {
    let entries = explained(&Project::empty(), &[]);
    assert!(list(&entries).len() > 100);
    let flaws = |entry: &Value| {
        let sentences = ["summary", "fault", "not_a_fault", "confirmation", "remedy"];
        let unfinished = sentences.into_iter().filter(|field| !text(&entry[field]).ends_with('.'));
        let is_graded = Severity::ALL.iter().any(|severity| text(&entry["severity"]).contains(severity.as_str()));
        let fields = unfinished.chain((!is_graded).then_some("severity"));
        fields.map(|field| format!("{}: `{field}` is not filled in", entry["id"])).collect::<Vec<_>>()
    };
    assert_none(list(&entries).iter().flat_map(flaws));
}

#[test]
fn the_program_has_each_rule_of_the_source_once_and_some_check_names_it() {
    let files = files_in("crates", "rs").into_iter().filter(|file| file.contains("/src/"));
    let sources: Vec<_> = files.map(|file| (read(&file), file)).collect();
    let mut written = Vec::new();
    for (source, _) in sources.iter().filter(|(it, _)| it.contains("\ncatalogue! {") || it.contains("\npage_rule! {")) {
        for (line, next) in source.lines().zip(source.lines().skip(1)) {
            let id = next.trim().strip_prefix("id: \"").and_then(|id| id.strip_suffix("\","));
            written.extend(id.zip(line.trim().strip_suffix(" {")));
        }
    }
    written.sort_unstable();
    let entries = explained(&Project::empty(), &[]);
    let printed: BTreeSet<_> = list(&entries).iter().map(|entry| text(&entry["id"])).collect();
    assert_eq!(Vec::from_iter(written.iter().map(|(id, _)| *id)), Vec::from_iter(printed));

    let is_used = |name: &str| {
        let mut checks = sources.iter().filter(|(_, file)| !file.starts_with("crates/core/"));
        let forms = [format!("&{name}"), format!("&rules::{name}")];
        checks.any(|(source, _)| forms.iter().any(|form| source.contains(form)))
    };
    assert_none(written.iter().filter(|(_, name)| !is_used(name)).map(|(id, _)| format!("no check names {id}")));
}

#[test]
fn the_packs_and_the_cures_name_only_rules_that_exist() {
    let entries = Pack::shipped().into_iter().flat_map(|pack| pack.entries);
    assert_none(entries.flat_map(|entry| entry.rules).filter(|rule| rules::find(rule).is_none()));

    let cures = read("crates/architect/data/cures.toml");
    let lists = cures.lines().filter_map(|line| line.strip_prefix("rules = "));
    let starts: Vec<String> = lists.flat_map(|list| serde_json::from_str::<Vec<String>>(list).unwrap()).collect();
    assert!(!starts.is_empty());
    let is_known = |start: &String| rules::find(start).is_some() || rules::all().any(|rule| rule.id.starts_with(start));
    assert_none(starts.into_iter().filter(|start| !is_known(start)));
}

#[test]
fn explain_takes_a_rule_one_of_axes_or_a_finding() {
    let project = Project::empty().file("README.md", "# Notes\n\nSee [the guide](docs/guide.md).\n");
    project.run(&["explain", "Dead_Control"]).exits(0).says("not a fault   A control that is selected already");
    project.run(&["explain"]).exits(0).says("\n  hook-timeout ");

    let axe = explained(&project, &["axe-color-contrast"]);
    assert_eq!((text(&axe["id"]), text(&axe["stream"])), ("axe-color-contrast", "accessibility"));
    assert_eq!(explained(&project, &["sql-injection"])["owasp"][0], "A05:2025 Injection");

    let audit = project.audit(&["--only", "qa", "--no-exec"]);
    assert_eq!(explained(&project, &[text(&audit.findings()[0]["id"])])["id"], "broken-doc-link");
    project.run(&["explain", "f0123456789a"]).exits(2).says("the ledger has no finding");
}

#[test]
fn an_unknown_rule_gets_the_nearest_names() {
    let project = Project::empty();
    project.run(&["explain", "dead-contorl"]).exits(2).says("the nearest are dead-control,");
    project.run(&["explain", "xss"]).exits(2).says("stored-xss, reflected-xss");
    for odd in ["", "axe-", "axe-\u{1b}[31m"] {
        let outcome = project.run(&["explain", odd]);
        assert!(!outcome.exits(2).says("there is no rule").said().contains('\u{1b}'));
    }
}
