//! MCP servers and memory.

use serde_json::{Value, json};

use crate::support::{Audit, Project, list, repository, text, venv};

const ONLY: &[&str] = &["--only", "orchestration", "--offline"];
const WRITING: &[&str] = &["--only", "orchestration", "--offline", "--allow-writes"];

fn project(servers: Value) -> Project {
    Project::empty()
        .file("plain.py", include_str!("mcp_servers/plain.py"))
        .file("memory.py", include_str!("mcp_servers/memory.py"))
        .file(".mcp.json", &format!("{:#}", json!({"mcpServers": servers})))
}

fn plain(arguments: &str) -> Value {
    json!({"command": "python3", "args": format!("plain.py {arguments}").split(' ').collect::<Vec<_>>()})
}

/// Each finding as its rule and its first label, sorted.
fn found(audit: &Audit) -> Vec<String> {
    let describe = |finding: &Value| format!("{} {}", text(&finding["rule"]), text(&finding["locations"][0]["label"]));
    let mut all: Vec<_> = audit.findings().iter().map(describe).collect();
    all.sort();
    all
}

#[track_caller]
fn finds(audit: &Audit, expected: &[&str]) {
    assert_eq!(found(audit), expected, "{:#}\n{:#}", audit.report["findings"], audit.report["gaps"]);
}

fn fact<'a>(audit: &'a Audit, what: &str) -> &'a str {
    let fact = list(&audit.report["facts"]).iter().find(|fact| text(&fact["what"]).contains(what));
    text(&fact.unwrap_or_else(|| panic!("no fact on {what}: {:#}", audit.report["gaps"]))["value"])
}

#[test]
fn each_fault_is_found_and_sound_servers_of_every_revision_are_not() {
    let revisions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
    let mut servers = json!({
        "faulty": plain("2025-06-18 poison invisible schema shapeless twice broken crash misfit promptless banner"),
        "templated": plain("2025-06-18 templates copies"),
        "fussy": plain("2025-06-18 slope picky idle shouting"),
        "keyed": {
            "command": "python3",
            "args": ["plain.py", "2025-06-18", "keyed"],
            "envFile": "${workspaceFolder}/keys.env",
            "env": {"FROM_BOTH": "entry"},
        },
        "keyless": {"command": "false", "envFile": "absent.env"},
        "fragile": plain("2026-07-28 fragile fork"),
        "flooding": plain("2025-06-18 flood"),
        "gone": {"command": "python3", "args": ["gone.py"]},
        "wrong": {"command": "python3", "args": "plain.py"},
        "unset": {"command": "python3", "env": {"API_KEY": "${REFLEXION_TEST_UNSET}"}},
        "leaky": {"disabled": true, "command": "false", "env": {"API_KEY": "q7Lm2Zp9Xv4Tb8Rk1Wd6"}},
        "remote": {"type": "http", "url": "https://mcp.reflexion.invalid/mcp"},
    });
    revisions.iter().for_each(|revision| servers[revision] = plain(revision));
    let project = project(servers).file(".vscode/mcp.json", "{\"servers\": {");
    project.write("keys.env", "# keys\nFROM_FILE=\"a b\"\nFROM_BOTH=file\n");
    let audit = project.audit(ONLY);
    finds(
        &audit,
        &[
            "mcp-bad-call fragile",
            "mcp-call-fails faulty/get_report",
            "mcp-call-fails faulty/get_total",
            "mcp-call-fails templated/note://{id}",
            "mcp-config-invalid .vscode/mcp.json",
            "mcp-duplicate-tool faulty/count_notes",
            "mcp-hidden-instructions faulty/get_sum",
            "mcp-hidden-instructions faulty/get_tip",
            "mcp-hidden-instructions templated/get_rate",
            "mcp-hidden-instructions templated/tags",
            "mcp-list-fails faulty",
            "mcp-output-mismatch faulty/count_tags",
            "mcp-process-left fragile",
            "mcp-schema-invalid faulty/get_shape",
            "mcp-schema-invalid faulty/get_size",
            "mcp-secret-in-config leaky",
            "mcp-server-fails gone",
            "mcp-server-fails wrong",
            "mcp-server-floods flooding",
            "mcp-stdout-noise faulty",
        ],
    );
    assert_eq!(audit.serious().count(), audit.findings().len());
    assert!(audit.of_rule("mcp-call-fails").iter().any(|it| text(&it["title"]).contains("crashes in its tool")));
    for rule in ["mcp-call-fails", "mcp-process-left", "mcp-server-floods", "mcp-stdout-noise"] {
        assert!(audit.of_rule(rule).iter().all(|finding| finding["verdict"] == "confirmed"), "{rule}");
    }
    assert!(fact(&audit, "Start-up time of the MCP server “keyed”").contains("6 tools"));
    assert!(audit.has_gap("absent.env"));
    for revision in revisions {
        let started = fact(&audit, &format!("Start-up time of the MCP server “{revision}”"));
        assert!(started.contains(&format!("revision {revision}; 6 tools")), "{started}");
    }
    assert!(fact(&audit, "Token cost").contains("estimate"));
    assert!(["REFLEXION_TEST_UNSET", "--allow-host", "`add_note`"].iter().all(|words| audit.has_gap(words)));
    assert!(!audit.report.to_string().contains("q7Lm2Zp9"));
    let calls = project.read("calls.log");
    assert!(calls.contains("get_page {\"url\": \"http://127.0.0.1:"), "{calls}");
    assert!(["elsewhere", "add_note", "delete_all"].iter().all(|words| !calls.contains(words)), "{calls}");
    for pid in project.read("forked").lines() {
        let state = project.command("ps", &["-o", "state=", "-p", pid]).output().unwrap().stdout;
        assert!(state.first().is_none_or(|state| *state == b'Z'), "{pid} is left");
    }
}

#[test]
fn a_hang_is_bounded_and_a_mended_tool_replays_as_fixed() {
    let project = project(json!({"notes": plain("2025-06-18 hang")})).file("reflexion.toml", "[mcp]\ntimeout = 3\n");
    let audit = project.audit(WRITING);
    finds(&audit, &["mcp-call-fails notes/get_status"]);
    let calls = project.read("calls.log");
    assert!(calls.contains("add_note") && !calls.contains("delete_all") && audit.has_gap("may destroy"), "{calls}");

    let id = text(&audit.findings()[0]["id"]);
    project.run(&["replay", id, "--no-exec"]).exits(2);
    project.edit("plain.py", "time.sleep(600)", "pass");
    project.run(&["replay", id]).exits(0);
}

#[test]
fn replay_starts_one_server_and_needs_consent_for_a_fault_in_a_tool_that_writes() {
    let project = project(json!({"notes": plain("2025-06-18 chatty"), "other": plain("2025-06-18 dead")}));
    let audit = project.audit(WRITING);
    let (id, starts) = (text(&audit.of_rule("mcp-stdout-noise")[0]["id"]), project.read("starts.log"));
    project.run(&["replay", id]).exits(2);
    project.run(&["replay", id, "--allow-writes"]).exits(1);
    project.edit("plain.py", "print(\"adding a note\")", "pass");
    project.run(&["replay", id, "--allow-writes"]).exits(0);
    assert_eq!(project.read("starts.log"), starts);
}

#[test]
fn a_package_that_is_not_installed_is_a_gap_and_a_part_that_it_lacks_is_a_fault() {
    let importing = |module: &str| json!({"command": venv("python"), "args": ["-c", format!("import {module}")]});
    let project = project(json!({"absent": importing("left_out"), "moved": importing("mcp.no_such_part")}));
    let audit = project.file("requirements.txt", "mcp\nleft-out\n").audit(ONLY);
    finds(&audit, &["mcp-server-fails moved"]);
    assert!(audit.has_gap("dependencies first"), "{}", audit.report["gaps"]);
}

#[test]
fn no_exec_starts_nothing() {
    let project = project(json!({"notes": plain("2025-06-18"), "gone": {"command": "./gone.sh"}}));
    let audit = project.audit(&["--only", "orchestration,qa", "--offline", "--no-exec"]);
    finds(&audit, &["mcp-server-fails gone"]);
    assert!(audit.has_gap("--no-exec") && !project.dir.join("calls.log").exists());
}

#[test]
fn changes_are_told_once_even_after_a_run_of_other_streams() {
    let project = project(json!({"notes": plain("2025-06-18")})).file("README.md", "Run `python3 plain.py`.\n");
    finds(&project.audit(ONLY), &[]);
    project.audit(&["--only", "qa", "--offline"]).outcome.exits(0);
    project.write("wording.txt", "Counts the notes and the drafts.");
    project.write("without_find_tag", "");
    let audit = project.audit(ONLY);
    finds(&audit, &["mcp-tool-changed notes/count_notes", "mcp-tool-lost notes/find_tag"]);
    let replay = |rule| project.run(&["replay", text(&audit.of_rule(rule)[0]["id"]), "--offline"]);
    replay("mcp-tool-changed").exits(1);
    replay("mcp-tool-lost").exits(1);
    std::fs::remove_file(project.dir.join("without_find_tag")).unwrap();
    replay("mcp-tool-lost").exits(0);
    project.write("without_find_tag", "");

    let with_drift = ["--only", "orchestration,qa", "--offline"];
    finds(&project.audit(&with_drift), &[]);
    project.write("without_get_note", "");
    let audit = project.audit(&with_drift);
    finds(&audit, &["mcp-tool-lost notes/get_note"]);
    audit.outcome.exits(1);
    project.run(&["drift"]).says("get_note of notes");
}

#[test]
fn other_streams_leave_a_broken_or_skipped_server_alone() {
    let project = project(json!({"dead": plain("2025-06-18 dead"), "skipped": plain("2025-03-26")}))
        .file("reflexion.toml", "[mcp]\nskip = [\"skipped\"]\n");
    let audit = project.audit(&["--only", "orchestration,qa,security,privacy", "--offline"]);
    finds(&audit, &["mcp-server-fails dead"]);
    assert_eq!(audit.findings()[0]["verdict"], "confirmed");
    assert!(!audit.has_gap("on fire") && !project.dir.join("calls.log").exists(), "{}", audit.report["gaps"]);
    // Two visits, each with both greetings.
    assert_eq!(project.read("starts.log").lines().count(), 4);
}

#[test]
fn memory_is_stored_recalled_and_restarted() {
    let python = venv("python");
    let memory = |name: &str| json!({"command": python, "args": ["memory.py", format!("{name}.json"), name]});
    let in_app = json!({"type": "http", "url": "http://127.0.0.1:{port}/mcp"});
    let old = json!([
        {"id": 1, "text": "The shop opens at nine", "created_at": "2020-01-01T00:00:00Z"},
        {"id": 2, "text": "the shop opens at nine.", "created_at": "2999-01-01T00:00:00Z"},
    ]);
    let start = format!("{} memory.py app.json sound {{port}}", python.display());
    let project = project(
        json!({"sound": memory("sound"), "forgetful": memory("forgetful"), "deaf": memory("deaf"), "app": in_app}),
    )
    .file("app.json", &old.to_string())
    .file("reflexion.toml", &format!("[app]\nstart = {start:?}\n[mcp]\nstart_timeout = 120\n"));
    let audit = project.audit(WRITING);
    let expected = ["memory-duplicates app", "memory-lost forgetful", "memory-not-recalled deaf", "memory-stale app"];
    finds(&audit, &[&["mcp-call-fails deaf/get_share"], &expected[..]].concat());
    assert!(!audit.has_gap("keeps what it is told"), "{}", audit.report["gaps"]);
    assert_eq!(project.read("sound.json"), "[]");
    assert_eq!(serde_json::from_str::<Value>(&project.read("app.json")).unwrap(), old);
}

#[test]
fn memories_that_are_searched_in_other_ways_are_sound() {
    let shapes = ["by_user", "titles", "by_id", "machine"];
    let servers = shapes.map(|shape| (shape, json!({"command": "python3", "args": ["shapes.py", shape]})));
    let project = project(Value::from_iter(servers)).file("shapes.py", include_str!("mcp_servers/shapes.py"));
    let audit = project.audit(WRITING);
    finds(&audit, &[]);
    let is_untold = |shape| audit.has_gap(&format!("“{shape}” keeps what it is told"));
    assert_eq!(shapes.map(is_untold), [false, false, true, false]);
    assert!(["by_user", "titles"].iter().all(|shape| project.read(&format!("{shape}.jsonl")).contains("reflexion")));
}

#[test]
fn real_servers_give_no_finding() {
    let installed = |name: &str| repository().join(format!("node_modules/.bin/mcp-server-{name}"));
    let project = project(json!({
        "everything": {"command": installed("everything")},
        "files": {"command": installed("filesystem"), "args": ["${workspaceFolder}"]},
        "memory": {"command": installed("memory"), "env": {"MEMORY_FILE_PATH": "${workspaceFolder}/graph.jsonl"}},
        "time": {"command": venv("mcp-server-time")},
    }))
    .file("notes.txt", "pears\n");
    for flags in [ONLY, WRITING] {
        let audit = project.audit(flags);
        finds(&audit, &[]);
        for (name, tools) in [("everything", 13), ("files", 14), ("memory", 9), ("time", 2)] {
            let started = fact(&audit, &format!("Start-up time of the MCP server “{name}”"));
            assert!(started.contains(&format!("{tools} tools")), "{name}: {started}");
        }
        assert_eq!(audit.has_gap("keeps what it is told"), flags == ONLY, "{}", audit.report["gaps"]);
        assert!(audit.has_gap("gzip-file-as-resource") && !audit.has_gap("read_text_file"));
    }
    assert_eq!((project.read("graph.jsonl").trim(), &*project.read("notes.txt")), ("", "pears\n"));
    let names = project.dir.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with("reflexion")).count(), 0);
}
