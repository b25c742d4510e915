//! Journeys on fixtures, their token budgets, and lists that hide their data.

use crate::support::{Project, assert_none, text};

const WORKFLOW: &[&str] = &["--only", "workflow"];
const RESET: &str = r#"[workflow]
reset = "python3 -c \"import sqlite3; sqlite3.connect('app.db', isolation_level=None).execute('delete from ideas')\""
token_budget = 100"#;
const JOURNEYS: &str = r#"
workflows:
  - id: shipped
    says: Ideas show in the inbox
    each: ideas.json
    steps:
      - http: {method: POST, path: /api/ideas, json: {title: "${item.title}"}}
      - http: {path: /, contains: "${item.title}"}
  - id: own
    says: The inbox starts afresh
    each: titles.txt
    steps:
      - http: {method: POST, path: /api/ideas, json: {title: "${item}"}}
      - sql: {database: app.db, query: "select title from ideas", equals: Own title}
  - id: summary
    says: Notes are summarised
    steps:
      - http: {method: POST, path: /api/summary, body: "${fixture:meeting-notes.md}", contains: Orchard census}
"#;

#[test]
fn workflows_run_on_fixtures_between_resets_and_count_their_tokens() {
    let project =
        Project::app("ideas").file("promises.yaml", JOURNEYS).file("tests/fixtures/titles.txt", "Own title\r\n");
    let audit = project.configured(RESET).audit(WORKFLOW);
    audit.has_statuses(&[("shipped", "kept"), ("own", "kept"), ("summary", "kept")]).outcome.exits(1);
    assert!(audit.requests.iter().any(|request| text(&request["body"]).contains("図書館")));
    assert!(
        audit.promise("summary")["tokens"]["used"].as_u64() > Some(500)
            && audit.promise("own")["tokens"]["used"].is_null()
    );
    assert_eq!(audit.findings(), [audit.finding("token-budget", "summary").clone()]);
}

#[test]
fn a_list_that_says_nothing_yet_beside_rows_is_a_fault() {
    let project = Project::app("ideas").file("promises.yaml", "").file("faults", "hidden");
    let audit = project.audit(WORKFLOW);
    // The notes have a row too, but it is archived.
    let finding = audit.finding("hidden-data", "No ideas yet");
    assert!(finding["verdict"] == "confirmed" && audit.findings().len() == 1, "{:#}", audit.report["findings"]);
    project.run(&["replay", text(&finding["id"])]).exits(1);
    project.write("faults", "");
    project.run(&["replay", text(&finding["id"])]).exits(0);
    assert_none(project.audit(WORKFLOW).findings().iter().map(ToString::to_string));
}

#[test]
fn tokens_come_from_the_ledger_where_no_reply_has_them() {
    let step = |workflow| format!(r#"{{"workflow": "{workflow}", "output": "The pears are ripe.", "tokens": 70}}"#);
    let journey =
        "workflows: [{id: w, says: W, steps: [{command: {run: reflexion gate steps.jsonl, contains: allow}}]}]";
    let steps = ["w", "other", "w"].repeat(60).into_iter().map(step).collect::<Vec<_>>();
    let project = Project::empty().file("promises.yaml", journey).file("steps.jsonl", &steps.join("\n"));
    // What the workflow cost before does not count.
    project.run(&["gate", "steps.jsonl"]).exits(0);
    assert_eq!(project.audit(WORKFLOW).promise("w")["tokens"]["used"], 120 * 70);
}
