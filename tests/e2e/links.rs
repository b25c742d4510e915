//! `--links-only` reads every address by plain HTTP.

use crate::support::{Project, text};

#[test]
fn sound_links_need_no_browser() {
    let audit = Project::app("tiny").env("FIXED", "1").without_browser().audit(&["--links-only"]);
    audit.outcome.exits(0);
    assert_eq!(audit.received("GET", "/handbook"), 1);
    assert!(audit.has_gap("--links-only") && audit.tested("pages") >= 2, "{}", audit.report["gaps"]);
}

#[test]
fn no_record_is_sampled_away_and_a_fault_is_confirmed_in_the_browser() {
    let links: String = (1..=300).map(|id| format!("<a href=/items/{id}.html>Item {id}</a> ")).collect();
    let rest = "<a href=/items/1.html#gone>Part</a><img src=/gone.png alt=Pear><a href=/delete?all>Delete all</a>";
    let project = Project::empty().file("index.html", &format!("<!doctype html><title>Items</title>{links}{rest}"));
    (1..300).for_each(|id| project.write(&format!("items/{id}.html"), "<!doctype html><title>Item</title><p>An item."));
    project.edit("items/1.html", "<p>", "<script>document.write('<p id=dra' + 'wn>')</script><p>");
    project.edit("index.html", "<img", "<a href=/items/1.html#drawn>Drawn</a><img");
    let audit = project.audit(&["--links-only"]);
    audit.outcome.exits(1);
    assert_eq!(audit.finding("broken-link", "Item 300")["verdict"], "confirmed");
    audit.finding("broken-anchor", "Part");
    audit.finding("broken-asset", "Pear");
    assert!(audit.findings().len() == 3 && audit.has_gap("/delete"), "{}", audit.outcome.stdout);
}

#[test]
fn it_closes_no_finding_of_an_earlier_audit() {
    let project = Project::app("tiny");
    let first = project.audit(&["--only", "ux"]);
    let links = project.audit(&["--links-only"]);
    let id = text(&first.finding("broken-link", "Handbook")["id"]);
    assert_eq!(links.finding("broken-link", "Handbook")["id"], id);
    let last = project.audit(&["--only", "ux"]);
    assert_eq!(last.finding("dead-control", "Save")["history"], last.finding("broken-link", "Handbook")["history"]);
}
