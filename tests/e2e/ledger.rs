//! The ledger keeps what was verified, masks what is personal, and notices tampering.

use serde_json::Value;

use crate::support::{Project, text};

#[test]
fn findings_are_kept_masked_and_tampering_is_noticed() {
    const PERSONAL: [&str; 2] = ["buyer@example.com", "4111 1111 1111 1111"];
    let buttons = format!("<button>Mail {}</button><button>Charge {}</button>", PERSONAL[0], PERSONAL[1]);
    let project = Project::app("tiny").env("EXTRA_HTML", buttons);
    let audit = project.audit(&["--only", "ux"]);
    project.run(&["ledger", "verify"]).exits(0);

    let export = project.run(&["ledger", "export"]);
    let records: Vec<Value> = export.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for record in &records {
        assert!(
            ["seq", "recorded_at", "event", "payload", "hash"].iter().all(|key| !record[key].is_null()),
            "{record}"
        );
    }
    for finding in audit.serious() {
        assert!(export.stdout.contains(text(&finding["id"])), "not in the ledger: {finding}");
    }
    for value in PERSONAL {
        assert!(!export.stdout.contains(value), "{value} is in the ledger");
    }
    // Masking a label must not cost its finding the acceptance test.
    project.run(&["replay", text(&audit.finding("dead-control", "Mail")["id"])]).exits(1);

    const TAMPER: &str = r#"
import sqlite3
ledger = sqlite3.connect(".reflexion/ledger.db", isolation_level=None)
for (trigger,) in ledger.execute("select name from sqlite_master where type = 'trigger'").fetchall():
    ledger.execute(f'drop trigger "{trigger}"')
assert ledger.execute("update evidence set payload = replace(payload, 'Save', 'Sale') where payload like '%Save%'").rowcount
"#;
    project.python(TAMPER).exits(0);
    project.run(&["ledger", "verify"]).exits(1);
}

#[test]
fn a_second_run_only_appends_to_the_chosen_store() {
    let project = Project::app("tiny").without_browser().env("REFLEXION_STORE", "elsewhere.db");
    let export = || project.run(&["ledger", "export", "--store", "elsewhere.db"]).exits(0).stdout.clone();
    project.audit(&[]);
    let first = export();
    project.audit(&[]);
    let second = export();
    assert!(!first.is_empty() && second.len() > first.len() && second.starts_with(&first));
    assert!(!project.dir.join(".reflexion/ledger.db").exists());
}

#[test]
fn a_file_that_is_no_ledger_does_not_verify() {
    let project = Project::empty().file("notes.db", &"not a database\n".repeat(100));
    let outcome = project.run(&["ledger", "verify", "--store", "notes.db"]);
    assert!(matches!(outcome.code, Some(1..=3)), "{}", outcome.said());
    outcome.says("notes.db");
}

#[test]
fn an_import_leaves_the_sums_that_the_next_hook_needs() {
    let project = Project::empty().file("step.json", r#"{"output": "The pears are ripe."}"#);
    project.run(&["gate", "step.json"]).exits(0);
    project.write("export.jsonl", &project.run(&["ledger", "export"]).exits(0).stdout);
    project.run(&["ledger", "import", "export.jsonl", "--store", "copy.db"]).exits(0);
    let sums = |store: &str| {
        let select = "select value from derived where name like 'standing%'";
        let script = format!("import sqlite3; print(sqlite3.connect('{store}').execute(\"{select}\").fetchone()[0])");
        project.python(&script).exits(0).stdout.clone()
    };
    assert_eq!(sums("copy.db"), sums(".reflexion/ledger.db"));
}
