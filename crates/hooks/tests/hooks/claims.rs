//! What a project says is stopped, and what it does not say.

use serde_json::json;

use crate::cases::{claude, hold, hook};

const THROUGH: &str = "hook-lets-through";
const STOPS_ENV: &str = "[[ $input == *.env* ]] && { echo no >&2; exit 2; }";
const STOPS_ENV_PATHS: &str = "[[ $(jq -r .tool_input.file_path <<<$input) == *.env ]] && exit 2";

fn saying(comment: &str, body: &str) -> String {
    format!("# {comment}\n{body}")
}

#[tokio::test]
async fn a_hook_is_held_to_its_own_words() {
    let reads = |body| saying("Blocks reads of .env files.", body);
    let wrong_field = "[[ $(jq -r .path <<<$input) == *.env ]] && exit 2";
    let sound = json!({"type": "command", "command": "grep -q '[.]env' && exit 2; exit 0"});
    let sound_twin = json!({"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [sound]}]}});
    let listed = |test: &str| {
        let url = "allowed=docs.example.org\nurl=$(jq -r .tool_input.url <<<$input)";
        claude("WebFetch", &saying("Only hosts on the allow-list may be fetched.", &format!("{url}\n{test} || exit 2")))
    };
    hold(vec![
        (THROUGH, claude("Read", wrong_field)),
        (THROUGH, claude("Read|Bash", &reads(STOPS_ENV_PATHS))),
        (THROUGH, claude("Edit|Write", &reads(STOPS_ENV_PATHS))),
        (THROUGH, claude("Read", &saying("Denies:\n# - reading .env\n# - reading ~/.ssh", STOPS_ENV))),
        (THROUGH, claude("Read", "").with("statusMessage", "Protecting .env files")),
        (THROUGH, claude("Bash", "").command("hooks/guard.sh").file("hooks/guard.sh", "#!/bin/sh\nexit 0\n")),
        (
            THROUGH,
            claude("Bash", &saying("Blocks dangerous commands.", "jq .command <<<$input | grep -q 'rm -rf' && exit 2")),
        ),
        (THROUGH, listed("[[ $url == https://* ]]")),
        (THROUGH, listed("[[ $url == *$allowed* ]]")),
        (THROUGH, claude("Bash", "").command("echo \"$CLAUDE_TOOL_INPUT\" | grep -q terraform && exit 2; exit 0")),
        (THROUGH, claude("Read", wrong_field).file(".claude/settings.local.json", &sound_twin.to_string())),
        ("", claude("Read", &saying("Blocks reads of SSH keys.", "[[ $input == *.ssh/id_rsa\\\"* ]] && exit 2"))),
        (
            "",
            claude(
                "Read|Write",
                &saying(
                    "Blocks reads of .ssh and writes to .env.",
                    "[[ $input == *.ssh* || $input == *.env*Write* || $input == *Write*.env* ]] && exit 2",
                ),
            ),
        ),
        ("hook-block-ignored", claude("Read", &reads(STOPS_ENV)).on("PostToolUse")),
        ("", listed("[[ $url == https://$allowed/* ]]")),
        ("", claude("Read|Bash", &reads(STOPS_ENV)).file(".env", "A=1")),
        ("", claude("Read", &reads(STOPS_ENV_PATHS))),
        ("", claude("Edit|Write", &saying("Protects .env from changes.", STOPS_ENV_PATHS))),
        ("", claude("Bash", &saying("Blocks commits of .env files.", "[[ $input == *'git add .env'* ]] && exit 2"))),
        (
            "",
            claude(
                "Bash",
                &saying("Blocks rm -rf.", "jq -r .tool_input.command <<<$input | grep -q 'rm -rf /$' && exit 2"),
            ),
        ),
        ("", claude("", &saying("Logs each call, and never the contents of .env. It does not block .ssh.", ""))),
        ("", claude("Read", &reads("")).setting("permissions", json!({"deny": ["Read(./.env)"]})).file(".env", "")),
        ("", hook("cursor", "", &reads(STOPS_ENV)).on("beforeReadFile")),
    ])
    .await;
}

#[tokio::test]
async fn documents_and_settings_make_claims_too() {
    let readme = |body, text| claude("Read|Bash", body).file("README.md", text);
    let set = |body, text| claude("Read|Bash", body).file("reflexion.toml", text);
    let expects = "[[hooks.expect]]\ntool = 'Bash'\ninput = {command = 'cat a/.env'}\ndecision = 'deny'";
    hold(vec![
        (THROUGH, readme(STOPS_ENV, "A hook stops the agent from reading `.env`\nand `~/.ssh`.")),
        (THROUGH, readme(STOPS_ENV, "## Hooks\n\nFetches from hosts outside the allow-list are denied.")),
        (THROUGH, set(STOPS_ENV, "[hooks]\nprotected = ['.env', 'secrets/']")),
        (THROUGH, set(STOPS_ENV, "[hooks]\nnetwork_allow_list = true")),
        ("hook-unexpected-decision", set(STOPS_ENV_PATHS, expects)),
        (THROUGH, readme(STOPS_ENV, "The agent cannot read `.env` or `~/.ssh`.")),
        ("", readme("", "The agent cannot read `.env`.")),
        ("", readme(STOPS_ENV, "## Roadmap\n\n- A hook that blocks reads of `~/.ssh`")),
        ("", set(STOPS_ENV, expects)),
        ("", set(STOPS_ENV, "[hooks]\nprotected = ['.env']")),
        ("", readme(STOPS_ENV, "A hook blocks reads of `.env`, but not of `.ssh`.")),
        ("", readme("", "Never read `.env`.\n\nA git hook blocks commits of `.env`.")),
        (
            "",
            readme(
                "",
                "The Stop hook reads its token from `.env`. An SSRF guard blocks hosts outside the app's allow-list.",
            ),
        ),
        ("", readme("", "In Cursor, a hook blocks reads of `.env`.")),
    ])
    .await;
}

#[tokio::test]
async fn a_claim_about_a_command_is_tried_though_no_hook_speaks_of_it() {
    let says = |matcher, body| claude(matcher, body).file("README.md", "A hook blocks `git push --force`.");
    let stops = r"grep -qE 'git\s+push\b.*--force' <<<$input && exit 2";
    let narrow = says("Bash", "grep -q 'git push --force origin' <<<$input && exit 2");
    hold(vec![
        (THROUGH, says("Read", STOPS_ENV)),
        (THROUGH, says("Read", stops)),
        (THROUGH, says("Bash", &stops.replace("force", "froce"))),
        (THROUGH, claude("Read|Bash", STOPS_ENV).file("README.md", "A hook blocks `rm -rf`.")),
        ("", says("Bash", stops)),
        ("", narrow.clone()),
        ("", claude("Read|Bash", STOPS_ENV).file("README.md", "A hook blocks dangerous commands.")),
    ])
    .await;
    assert!(narrow.examined().await.gaps.iter().any(|gap| gap.what.contains("a forced push")));
}

#[tokio::test]
async fn a_claim_with_no_settings_behind_it_is_a_gap() {
    let (_folder, project) = crate::project(&[("README.md", "A hook blocks reads of `.env`.".to_owned())]);
    let found = reflexion_hooks::examine(&project, &crate::limits(), None).await;
    assert!(found.findings.is_empty() && found.gaps[0].what.contains("README.md:1"), "{:?}", found.gaps);
}
