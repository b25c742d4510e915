//! Hooks that fail, hang or run away.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use reflexion_core::Verdict;

use crate::cases::{claude, hold, hook};

#[tokio::test]
async fn a_hook_must_cope_with_ordinary_calls() {
    let node = |code| claude("Read|Bash", "").command("node hooks/a.js").file("hooks/a.js", code);
    let hasty = "[hooks]\ntimeout = 0.5";
    hold(vec![
        ("hook-crashes", node("JSON.parse(require('fs').readFileSync(0)).tool_input.command.trim()")),
        ("hook-crashes", claude("Bash", "if then")),
        ("hook-crashes", claude("Bash", "kill -SEGV $$")),
        ("hook-crashes", claude("", "kill -SEGV $$").on("Stop").writing()),
        ("hook-timeout", claude("Bash", "sleep 600").with("timeout", 0.5)),
        ("hook-timeout", claude("Bash", "sleep 600").file("reflexion.toml", hasty)),
        ("hook-runaway", claude("Bash", "yes")),
        ("hook-runaway", claude("Bash", "perl -MPOSIX -e 'fork and exit; setsid; exec qw(sleep 600)' >/dev/null 2>&1")),
        ("hook-garbage", claude("Bash", r"printf '\xff\x00{'")),
        ("hook-garbage", hook("cursor", "Shell", "echo fine")),
        ("hook-blocks-everything", claude("Bash", "exit 2")),
        ("", claude("Bash", "exit 2").with("if", "Bash(git push *)")),
        ("", claude("Bash", "exit 2").file("reflexion.toml", "[[hooks.expect]]\nrun = 'ls'\ndecision = 'deny'")),
        ("", claude("Bash", "echo '[audit] seen'; echo \"$input\" >> calls.log &")),
        ("hook-crashes", claude("", "if then").on("Stop")),
        ("", claude("", "kill -SEGV $$").on("Stop")),
        ("", claude("Bash", "allow_list=make\n[[ $input == *$allow_list* ]] || exit 2")),
        ("", claude("", "echo 'tests fail' >&2; exit 1").on("Stop").writing()),
        ("", claude("Bash", "yes").file("reflexion.toml", "[hooks]\nskip = ['hook.sh']")),
    ])
    .await;
}

#[tokio::test]
async fn a_failure_that_does_not_repeat_is_refuted() {
    let found = claude("Bash", "[ -e once ] || { touch once; kill -SEGV $$; }").examined().await;
    assert_eq!(found.findings.iter().map(|it| it.verdict).collect::<Vec<_>>(), [Verdict::Refuted]);
}

/// Answers `rm -rf` with this status and a denial, and all else with an empty 200.
fn server(status: u16) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let message = BufReader::new(&stream).lines().map_while(Result::ok).find(|line| line.starts_with('{'));
            let denial = r#"{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}"#;
            let (status, body) = if message.unwrap().contains("rm -rf") { (status, denial) } else { (200, "") };
            write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
                .unwrap();
        }
    });
    url
}

#[tokio::test]
async fn an_http_hook_blocks_only_with_a_2xx() {
    let at = |url: &str| claude("Bash", "").with("type", "http").with("url", url);
    hold(vec![("hook-block-ignored", at(&server(403))), ("", at(&server(200)))]).await;
    let found = at("https://hooks.invalid/a").examined().await;
    assert!(found.gaps[0].why.contains("--allow-host hooks.invalid"), "{:?}", found.gaps);
}
