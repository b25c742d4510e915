//! One audit on several runners gives what it gives on one.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Audit, Outcome, Project, list, text};

/// Each finding with its places, apart from the port.
fn essence(audit: &Audit) -> BTreeSet<String> {
    let place =
        |place: &Value| format!("/{} {}", text(&place["url"]).splitn(4, '/').last().unwrap(), place["selector"]);
    let finding = |it: &Value| {
        let places: BTreeSet<_> = list(&it["locations"]).iter().map(place).collect();
        format!("{} {} {} {} {places:?}", it["id"], it["rule"], it["severity"], it["verdict"])
    };
    audit.findings().iter().map(finding).collect()
}

fn shop() -> Project {
    let names = ["apples", "pears", "plums", "figs", "limes", "dates"];
    let links: String = names.map(|name| format!("<a href=/{name}>{name}</a>")).concat();
    let project = Project::app("tiny").env("EXTRA_HTML", links);
    for name in names {
        let page = format!(
            "<h1>{name}</h1><button>Weigh {name}</button><p style='color: #aaa'>Faint</p>\
             <button onclick=\"$('more').hidden = false\">More on {name}</button>\
             <p id=more hidden><a href=/behind>Behind</a><button onclick='null.{name}'>Count {name}</button></p>"
        );
        project.write(&format!("pages/{name}.html"), &page);
    }
    project.file("pages/behind.html", "<h1>Behind</h1><button>Dead behind a click</button>")
}

fn shard(project: &Project, shard: &str, streams: &str) -> Audit {
    let audit = project.audit(&["--shard", shard, "--only", streams]);
    project.write(&format!("{}.json", &shard[..1]), &audit.outcome.stdout);
    audit
}

fn merge(project: &Project, arguments: &[&str]) -> Outcome {
    project.run(&[&["merge"], arguments].concat())
}

#[test]
fn merged_shards_give_the_findings_and_the_coverage_of_one_run() {
    const STREAMS: &str = "ux,accessibility,security";
    let (whole, project) = (shop().audit(&["--only", STREAMS]), shop());
    whole.finding("dead-control", "Dead behind a click");
    for each in ["1/3", "2/3", "3/3"] {
        let part = shard(&project, each, STREAMS);
        assert!(part.tested("controls") < whole.tested("controls"), "shard {each} did all the work");
    }
    project.run(&["replay", text(&whole.findings()[0]["id"])]).exits(2).says("no finding");

    let merged = Audit::new(merge(&project, &["3.json", "1.json", "2.json", "--format", "json"]), Vec::new());
    merged.outcome.exits(1);
    assert_eq!(essence(&merged), essence(&whole));
    for kind in ["pages", "controls", "forms", "endpoints", "owasp_web"] {
        assert_eq!(merged.report["coverage"][kind], whole.report["coverage"][kind], "{kind}");
    }
    let gaps = |audit: &Audit| list(&audit.report["gaps"]).iter().map(Value::to_string).collect::<BTreeSet<_>>();
    assert_eq!(gaps(&merged), gaps(&whole));
    assert!(merged.report["run"]["partial"].is_null() && merged.report["handover"].is_null());
    project.run(&["replay", text(&merged.finding("dead-control", "Weigh figs")["id"])]).exits(1);
    assert!(merge(&project, &["1.json", "2.json", "3.json", "--format", "html"]).stdout.contains("image/jpeg"));

    merge(&project, &["1.json", "3.json"]).exits(2).says("shard 2/3 is missing");
    merge(&project, &["1.json", "2.json", "2.json", "3.json"]).exits(2).says("both shard 2/3");
    project.write("whole.json", &whole.outcome.stdout);
    merge(&project, &["1.json", "whole.json"]).exits(2).says("whole audit");
    merge(&project, &["whole.json", "--format", "sarif"]).exits(1).says("dead-control");
    merge(&project, &["whole.json", "--fail-on", "critical"]).exits(0);
    merge(&project, &["reflexion.toml"]).exits(2).says("is not a report");
}

#[test]
fn what_no_shard_tested_is_said_and_a_failed_shard_fails_the_whole() {
    let project = shop();
    shard(&project, "2/2", "ux");
    let project = project.env("EXTRA_HTML", "");
    shard(&project, "1/2", "ux");
    let merged = Audit::new(merge(&project, &["1.json", "2.json", "--format", "json"]), Vec::new());
    assert!(text(&merged.report["run"]["partial"]).contains("tested by no shard"), "{}", merged.report["run"]);
    assert!(merged.has_gap("did not test it"), "{}", merged.report["gaps"]);

    project.write("tiny_app.py", "raise SystemExit('no database')");
    shard(&project, "2/2", "ux").outcome.exits(3);
    merge(&project, &["1.json", "2.json"]).exits(3).says("(shard 2/2)");
    shard(&project, "2/2", "accessibility");
    merge(&project, &["1.json", "2.json"]).exits(2).says("not of one audit");
    project.write("2.json", &project.audit(&["--shard", "2/2", "--only", "ux", "--depth", "1"]).report.to_string());
    merge(&project, &["1.json", "2.json"]).exits(2).says("the depth is");
}

#[test]
fn a_shard_is_numbered_from_one() {
    for (shard, says) in [("0/2", "from 1 to N"), ("3/2", "from 1 to N"), ("2", "such as 2/4")] {
        Project::empty().run(&["audit", "--shard", shard]).exits(2).says(says);
    }
}
