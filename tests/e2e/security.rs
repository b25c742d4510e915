//! Each fault of the weak half is found, nothing of the safe half is, and the probes do no harm.

use std::collections::BTreeSet;

use crate::support::{Audit, Project, list, text};

const ONLY: &[&str] = &["--only", "security", "--offline"];

/// Those that plain HTTP finds without writing.
const OF_READS: &[&str] = &[
    "debug-page GET /weak/preview url",
    "exposed-file GET /.env",
    "exposed-secret GET /weak/api/config",
    "idor GET /weak/bills/{id} {id}",
    "idor GET /weak/orders/{id} {id}",
    "idor GET /weak/people/{name}/bill {name}",
    "missing-auth GET /admin",
    "missing-auth GET /weak/export",
    "open-cors GET /weak/api/config",
    "open-redirect GET /weak/go next",
    "open-redirect POST /login next",
    "path-traversal GET /weak/files/{file} {file}",
    "path-traversal GET /weak/read file",
    "path-traversal MCP shelf/read_guide_weak file",
    "reflected-xss GET /weak/field value",
    "reflected-xss GET /weak/greet name",
    "reflected-xss GET /weak/policy value",
    "sql-injection GET /weak/fruit id",
    "sql-injection GET /weak/logged name",
    "sql-injection GET /weak/lookup user",
    "sql-injection GET /weak/search q",
    "sql-injection GET /weak/sorted sort",
    "sql-injection MCP shelf/search_fruit_weak text",
    "ssrf GET /weak/preview url",
    "weak-cookie Cookie session",
];
const OF_SCRIPTS_AND_WRITES: &[&str] = &[
    "csrf POST /weak/motto",
    "reflected-xss GET /weak/drawn who",
    "reflected-xss GET /weak/script value",
    "sql-injection POST /login username",
    "sql-injection POST /weak/lookup term",
    "sql-injection POST /weak/tags tag",
    "stored-xss POST /weak/api/ideas idea.title",
    "stored-xss POST /weak/comments text",
];

#[track_caller]
fn finds_exactly(audit: &Audit, expected: &[&str]) {
    let name =
        |finding: &serde_json::Value| format!("{} {}", text(&finding["rule"]), text(&finding["locations"][0]["label"]));
    let (found, expected): (BTreeSet<_>, BTreeSet<_>) =
        (audit.serious().map(name).collect(), expected.iter().map(|it| it.to_string()).collect());
    let (missed, extra) = (&expected - &found, &found - &expected);
    assert!(
        missed.is_empty() && extra.is_empty(),
        "missed {missed:#?}\nextra {extra:#?}\ngaps {:#}",
        audit.report["gaps"]
    );
    let places = audit.serious().flat_map(|finding| list(&finding["locations"]));
    assert_eq!(places.filter(|place| text(&place["url"]).contains("/safe/")).count(), 0);
}

#[test]
fn every_fault_is_confirmed_and_no_twin_is_blamed() {
    let project = Project::app("exposed").configured("[crawl]\nin_progress = [\"/beta/**\"]");
    let audit = project.audit(&[ONLY, &["--allow-writes"]].concat());
    finds_exactly(&audit, &[OF_READS, OF_SCRIPTS_AND_WRITES].concat());
    assert!(audit.serious().all(|finding| finding["verdict"] == "confirmed"));
    assert_eq!(audit.finding("reflected-xss", "/weak/policy")["severity"], "medium");
    assert_eq!(audit.of_rule("missing-security-headers").len(), 1);
    assert_eq!(list(&audit.finding("debug-page", "/weak/preview")["locations"]).len(), 1);

    for (method, path) in [("POST", "/fruit/delete"), ("GET", "/logout"), ("POST", "/beta/save")] {
        assert_eq!(audit.received(method, path), 0, "{method} {path} was sent");
    }
    assert!(audit.has_gap("POST /fruit/delete") && audit.has_gap("POST /beta/save"));
    let last_edit =
        audit.requests.iter().rfind(|sent| sent["method"] == "POST" && sent["path"] == "/safe/motto").unwrap();
    assert!(text(&last_edit["body"]).contains("motto=Ripe+in+time"), "the edited record was not put back");
    let kept = audit.outcome.said() + &project.run(&["ledger", "export"]).stdout;
    for content in ["root:x:0:0", "_live_", "harvest"] {
        assert!(!kept.contains(content), "{content} was kept");
    }
}

#[test]
fn without_consent_or_a_browser_the_rest_are_gaps() {
    let audit = Project::app("exposed").without_browser().audit(ONLY);
    finds_exactly(&audit, OF_READS);
    assert!(audit.requests.iter().all(|sent| sent["method"] == "GET" || sent["path"] == "/login"));
    assert!(audit.has_gap("POST /weak/comments") && audit.has_gap("The inputs that scripts draw or send"));
}

#[test]
fn replay_tells_a_fault_from_its_fix() {
    let settings = "[security]\npublic = [\"/weak/export\", \"/admin\"]\nprivate = [\"/about\"]\n[crawl]\nexclude = [\"/safe/**\"]";
    let project = Project::app("exposed").configured(settings);
    let audit = project.audit(ONLY);
    audit.finding("missing-auth", "GET /about");
    assert_eq!(audit.of_rule("missing-auth").len(), 1);
    assert!(audit.requests.iter().all(|sent| !text(&sent["path"]).starts_with("/safe/")));
    let id = text(&audit.finding("open-redirect", "/weak/go")["id"]);
    project.run(&["replay", id]).exits(1);
    let project = project.env("FIXED", "1");
    project.run(&["replay", id]).exits(0);
    // Its fix answers 403, which must not be taken for a lost login.
    project.run(&["replay", text(&audit.finding("ssrf", "/weak/preview")["id"])]).exits(0);
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    Project::app("exposed")
        .configured("[security]\npublic = [\"blog\"]")
        .run(&["audit"])
        .exits(2)
        .says("start it with a slash");
}

#[test]
fn a_static_site_is_not_blamed_for_the_headers_of_the_audits_own_server() {
    let page = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'"><h1>Pears</h1>"#;
    let audit = Project::empty().without_browser().file("index.html", page).audit(ONLY);
    assert!(audit.findings().is_empty() && audit.has_gap("Security headers"), "{:#}", audit.report);
}
