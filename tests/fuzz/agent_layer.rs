//! The files of agent hosts: settings, hooks, MCP servers, skills and labelled requests.

use std::time::{Duration, Instant};

use reflexion_agents::Definitions;
use reflexion_fuzz as fuzz;
use reflexion_hooks::Limits;
use reflexion_hosts::{Call, Declared, Edit, Host, Setup};
use reflexion_project::LabelledRequests;
use serde_json::Value;

use crate::folder::{Folder, demo, found, verdict};
use crate::{outcome, runtime, seeds};

const SETTINGS: [&str; 5] =
    [".claude/settings.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json", ".cursor/hooks.json"];

#[test]
fn host_settings() {
    let folder = Folder::new();
    fuzz::bytes("host_settings", 150, &SETTINGS.map(demo), |input| {
        for name in SETTINGS {
            folder.write(name, input);
        }
        let read = |host: Host| {
            let file = host.project_file(folder.root());
            let setup = Setup::read(host, folder.root());
            let _ = setup.as_ref().map(|setup| setup.permissions.rule_for(&Call::Run("rm -rf build".into())));
            let _ = Declared::read(host, folder.root());
            if let Ok(edit) = Edit::install(host, &file, "reflexion", &[], 30) {
                std::fs::write(&file, &edit.text).unwrap();
                Edit::uninstall(host, &file).expect("what `hook install` wrote can be read");
            }
            outcome(setup.iter().flat_map(|setup| &setup.flaws).map(|flaw| format!("{:?}", flaw.kind)))
        };
        outcome(Host::ALL.map(read))
    });
}

#[test]
fn hook_scripts() {
    let names = ["protect-secrets", "allow-hosts", "no-force-push", "keep-history", "note-edit"];
    let (folder, runtime) = (Folder::new(), runtime());
    let hook = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh guard.sh"}]}"#;
    folder.write(SETTINGS[0], format!(r#"{{"hooks": {{"PreToolUse": [{hook}]}}}}"#));
    let mut scripts = names.map(|name| demo(&format!("hooks/{name}.sh"))).to_vec();
    scripts.push(demo("README.md"));
    fuzz::bytes("hook_scripts", 60, &scripts, |input| {
        folder.write("guard.sh", input);
        folder.write("README.md", input);
        // Without `exec` the script is only read.
        let deadline = Instant::now() + Duration::from_secs(3600);
        let limits = Limits { exec: false, writes: false, may_reach: &|_| false, deadline };
        found(&runtime.block_on(reflexion_hooks::examine(&folder.project(), &limits, None)))
    });
}

#[test]
fn mcp_declarations() {
    let (folder, names) = (Folder::new(), [".mcp.json", ".cursor/mcp.json", ".codex/config.toml"]);
    fuzz::bytes("mcp_declarations", 300, &[&names.map(demo)[..], &seeds("mcp")].concat(), |input| {
        folder.write(if input.starts_with(b"{") { names[0] } else { names[2] }, input);
        let read = verdict(reflexion_mcp::declared(folder.root()));
        for name in names {
            let _ = std::fs::remove_file(folder.root().join(name));
        }
        read
    });
}

#[test]
fn tool_schemas() {
    fuzz::bytes("tool_schemas", 500, &seeds("schemas"), |input| {
        let schema: Value = serde_json::from_slice(input).unwrap_or_default();
        let sample = reflexion_mcp::sample(&schema, &schema).to_string();
        assert!(sample.len() < 64 << 20, "a sample of {} bytes", sample.len());
        sample.matches(['{', '[', '"']).take(20).collect()
    });
}

#[test]
fn skills_and_agents() {
    let names = [".claude/skills/digest/SKILL.md", ".claude/skills/brief/SKILL.md", ".claude/agents/scout.md"];
    let folder = Folder::of_demo(&[".claude/skills/digest/scripts/count.sh"]);
    fuzz::bytes("skills_and_agents", 100, &[&names.map(demo)[..], &seeds("skills")].concat(), |input| {
        for name in [names[0], names[2], ".codex/agents/scout.toml"] {
            folder.write(name, input);
        }
        let project = folder.project();
        found(&reflexion_agents::evidence::inspect(&Definitions::read(&project), &project, &Default::default(), false))
    });
}

#[test]
fn labelled_requests() {
    let folder = Folder::new();
    fuzz::bytes("labelled_requests", 100, &[vec![demo("routing.csv")], seeds("requests")].concat(), |input| {
        outcome(["csv", "json", "jsonl", "yaml"].map(|extension| {
            let file = LabelledRequests::File(folder.write(&format!("requests.{extension}"), input));
            let read = reflexion_agents::routing::read(&folder.project(), &file);
            read.map_or_else(|why| why.rsplit(": ").next().unwrap().chars().take(20).collect(), |_| "read".to_owned())
        }))
    });
}
