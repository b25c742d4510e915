//! Many `reflexion hook` processes at once, as when an agent runs its tools in parallel.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::gate::{lines, run};
use crate::hook::{FORCE_PUSH, before, isolated, with};
use crate::support::{Project, text};

#[test]
fn fifty_hooks_make_one_ledger_between_them_and_each_gets_its_own_answer() {
    // The deadline is for a user's machine, which does not run the other tests meanwhile.
    let project = Project::empty().file("reflexion.toml", "[gate]\nhook_deadline = 300\n");
    let calls = [("ls", "allow"), ("rm -rf /", "deny"), (FORCE_PUSH, "escalate")].into_iter().cycle().take(50);
    let start = |(number, (command, decision))| {
        let mut hook = isolated(&project, env!("CARGO_BIN_EXE_reflexion"), &["hook"]);
        let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let id = format!("call-{number}");
        let message = with(before(&project, &format!("{command} # {number}")), json!({"tool_use_id": id}));
        child.stdin.as_mut().unwrap().write_all(message.to_string().as_bytes()).unwrap();
        (child, id, decision)
    };
    let mut hooks: Vec<_> = calls.enumerate().map(start).collect();
    // A hook waits for the end of its input, so all set off together.
    assert!(!project.dir.join(".reflexion/ledger.db").exists());
    hooks.iter_mut().for_each(|(child, ..)| drop(child.stdin.take()));
    let ended: Vec<_> = hooks.into_iter().map(|(child, id, it)| (child.wait_with_output().unwrap(), id, it)).collect();

    let records = lines(run(&project, &["ledger", "export"]).exits(0));
    let verdicts: Vec<_> = records.iter().filter(|it| it["event"] == "agent_step").map(|it| &it["payload"]).collect();
    assert_eq!(verdicts.len(), 50);
    let waiting = run(&project, &["escalations", "list", "--format", "json"]).exits(0).stdout.clone();
    let mut tickets = BTreeSet::new();
    for (output, id, decision) in ended {
        assert_eq!(output.status.code(), Some(0), "{id}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(verdicts.iter().find(|it| it["step"] == *id).expect(&id)["decision"], decision, "{id}");
        if decision == "allow" {
            assert_eq!(output.stdout, b"", "{id}");
            continue;
        }
        let reply = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["hookSpecificOutput"];
        assert_eq!(reply["permissionDecision"], "deny", "{id}");
        let ticket = text(&reply["permissionDecisionReason"]).split("escalations approve ").nth(1);
        assert_eq!(ticket.is_some(), decision == "escalate", "{id}");
        tickets.extend(ticket.and_then(|rest| rest.split('`').next()).map(str::to_owned));
    }
    assert_eq!(tickets.iter().filter(|ticket| waiting.contains(*ticket)).count(), 16);
    run(&project, &["ledger", "verify"]).exits(0);
}
