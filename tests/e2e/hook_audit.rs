//! The audit of a project's hooks. The kinds of fault are tried one by one in `crates/hooks/tests`.

use serde_json::json;

use crate::support::{Project, eventually, list, text};

const ONLY: [&str; 3] = ["--only", "orchestration", "--offline"];

fn guarded(script: &str) -> Project {
    let entry = |command: &str| json!([{"matcher": "Read", "hooks": [{"type": "command", "command": command}]}]);
    let hooks =
        json!({"PreToolUse": entry("sh \"$CLAUDE_PROJECT_DIR\"/guard.sh"), "PostToolUse": entry("touch after")});
    Project::empty().file(".claude/settings.json", &format!("{:#}", json!({"hooks": hooks}))).file("guard.sh", script)
}

#[test]
fn a_finding_names_its_script_and_replays() {
    let project = guarded("touch before\nif grep -q '[.]env'; then echo 'Blocked: a secret' >&2; exit 1; fi\n");
    assert!(project.audit(&[&ONLY[..], &["--no-exec"]].concat()).has_gap("--no-exec"));
    assert!(!project.dir.join("before").exists());

    let audit = project.audit(&ONLY);
    audit.outcome.exits(1);
    assert_eq!(audit.findings().len(), 1, "{:#}", audit.report["findings"]);
    let finding = audit.finding("hook-block-ignored", "guard.sh");
    assert!(text(&finding["title"]).contains("guard.sh") && finding["verdict"] == "confirmed", "{finding:#}");
    let [script, settings] = list(&finding["locations"]) else { panic!("{finding:#}") };
    assert_eq!(script["file"], "guard.sh");
    let line = usize::try_from(settings["line"].as_u64().unwrap()).unwrap();
    assert!(project.read(text(&settings["file"])).lines().nth(line - 1).unwrap().contains("guard.sh"));
    assert!(audit.has_gap("--allow-writes") && !project.dir.join("after").exists());

    let replay = || project.run(&["replay", text(&finding["id"])]);
    replay().exits(1);
    project.edit("guard.sh", "exit 1", "exit 2");
    replay().exits(0);
    project.audit(&[&ONLY[..], &["--allow-writes"]].concat()).outcome.exits(0);
    assert!(project.dir.join("after").exists());
}

#[test]
fn a_hook_that_forks_and_hangs_leaves_nothing() {
    // macOS has no `setsid` command.
    let daemon = "perl -MPOSIX -e 'setsid; exec qw(sleep 600)' &\necho $! >> pids";
    let project = guarded(&format!("{daemon}\necho $$ >> pids\nexec sleep 600\n"))
        .file("reflexion.toml", "[hooks]\ntimeout = 1\n");
    project.audit(&ONLY).finding("hook-timeout", "guard.sh");
    for pid in project.read("pids").lines() {
        let state = || project.command("ps", &["-o", "state=", "-p", pid]).output().unwrap().stdout;
        let is_gone = || matches!(state().first(), None | Some(b'Z'));
        assert!(eventually(is_gone), "{pid} is still there");
    }
}

#[test]
fn the_gate_audits_clean_and_its_ledger_gets_no_made_up_call() {
    let project = Project::empty().file("reflexion.toml", "[hooks]\nprotected = [\".ssh\"]\n");
    for host in ["claude", "codex", "gemini"] {
        project.run(&["hook", "install", "--host", host]).exits(0);
    }
    project.run(&["hook", "install", "--host", "cursor", "--store", "gate store.db"]).exits(0);
    let audit = project.audit(&ONLY);
    assert!(audit.findings().is_empty(), "{:#}", audit.report["findings"]);
    assert!(audit.tested("project_checks") > 50, "{:#}", audit.report["gaps"]);
    assert!(!project.dir.join("gate store.db").exists());
    let ledger = project.run(&["ledger", "export"]).stdout;
    assert!(!ledger.contains("GIL_escalation") && !ledger.contains("\"agent_"), "{ledger}");
}

#[test]
fn a_mistake_in_an_expected_decision_is_named() {
    let project = guarded("").file("reflexion.toml", "[[hooks.expect]]\nread = \".env\"\ndecision = \"block\"\n");
    let outcome = project.run(&["audit"]);
    assert!(outcome.exits(2).stderr.contains("deny, ask, allow"), "{}", outcome.stderr);
}

#[test]
fn a_shared_hook_names_no_path_and_the_doctor_misses_a_program_that_is_gone() {
    let project = Project::empty();
    project.run(&["hook", "install"]).exits(0).says("--shared");
    project.run(&["hook", "install", "--shared"]).exits(0);
    let settings = project.read(".claude/settings.json");
    assert!(settings.contains("\"reflexion hook") && !settings.contains("/reflexion"), "{settings}");
    project.write(".claude/settings.json", &settings.replace("\"reflexion hook", "\"/gone/reflexion hook"));
    project.run(&["doctor"]).exits(3).says("/gone/reflexion, which is not there");
}
