//! The rules by which a host decides on a call without any hook.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;
use reflexion_core::Place;
use serde_json::Value;

use super::call::absolute;
use crate::settings::Source;
use crate::{Call, Decision, Host, Tool};

/// Claude Code holds these to its `Read` rules.
const READERS: [&str; 4] = ["cat", "head", "tail", "sed"];

#[derive(Debug, Clone)]
pub struct Permissions {
    host: Host,
    root: PathBuf,
    rules: Vec<(Decision, String, Place)>,
    /// The host's setting for when to prompt.
    mode: String,
}

impl Permissions {
    pub(crate) fn read(host: Host, root: &Path, sources: &[Source]) -> Self {
        let (deny, ask, allow) = (Decision::Deny, Decision::Ask, Decision::Allow);
        let lists: &[_] = match host {
            Host::Claude | Host::Cursor => {
                &[(deny, "/permissions/deny"), (ask, "/permissions/ask"), (allow, "/permissions/allow")]
            }
            Host::Gemini => &[(deny, "/tools/exclude"), (deny, "/excludeTools"), (allow, "/tools/allowed")],
            Host::Codex => &[],
        };
        let mut rules = Vec::new();
        for (source, (decision, list)) in sources.iter().flat_map(|it| lists.iter().map(move |list| (it, list))) {
            rules.extend(source.texts(list).map(|(rule, place)| (*decision, rule.to_owned(), place)));
        }
        if matches!(host, Host::Gemini | Host::Cursor) {
            let file = format!(".{}ignore", host.name());
            let text = crate::settings::file::read(&root.join(&file)).ok().flatten().unwrap_or_default();
            let text = text.trim_start_matches('\u{feff}');
            let patterns = (1..).zip(text.lines()).filter(|(_, it)| !it.is_empty() && !it.starts_with(['#', '!']));
            rules.extend(patterns.map(|(line, pattern)| {
                (deny, format!("{}({pattern})", host.tool(Tool::Read)), Place { file: file.clone(), line: Some(line) })
            }));
        }
        let modes = ["/permissions/defaultMode", "/general/defaultApprovalMode", "/approval_policy", "/sandbox_mode"];
        let last = |pointer| sources.iter().rev().find_map(|source| source.value.pointer(pointer)?.as_str());
        let mode = modes.into_iter().filter_map(last).collect::<Vec<_>>().join(" ");
        Self { host, root: root.to_owned(), rules, mode }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.mode.is_empty()
    }

    /// The strictest rule that covers the call, as it is written and where.
    pub fn rule_for(&self, call: &Call) -> Option<&(Decision, String, Place)> {
        let mut calls = vec![call.clone()];
        if let (Host::Claude, Call::Run(line)) = (self.host, call) {
            for words in commands(line).filter_map(shlex::split) {
                if words.first().is_some_and(|program| READERS.contains(&program.as_str())) {
                    calls.extend(words.into_iter().skip(1).map(Call::Read));
                }
            }
        }
        let covers = |(decision, rule, _): &&(Decision, String, Place)| {
            let calls = if *decision == Decision::Allow { &calls[..1] } else { &calls[..] };
            calls.iter().any(|call| rule_covers(self.host, rule, call, &self.root))
        };
        self.rules.iter().filter(covers).max_by_key(|(decision, ..)| *decision)
    }

    /// Whether the host, in the mode that the project sets, asks its user when no rule or hook speaks.
    pub fn prompts_for(&self, call: &Call) -> bool {
        let has = |modes: &[&str]| self.mode.split(' ').any(|mode| modes.contains(&mode));
        let writes = matches!(call, Call::Write(_) | Call::Edit(_));
        match call {
            _ if has(&["bypassPermissions", "auto", "yolo", "never"]) => false,
            Call::Read(path) => self.host == Host::Claude && !absolute(path, &self.root).starts_with(&self.root),
            Call::Fetch(_) if self.host == Host::Codex => !has(&["danger-full-access"]),
            _ if self.host == Host::Codex => has(&["untrusted"]) || (writes && has(&["read-only"])),
            _ if writes => self.host != Host::Cursor && !has(&["acceptEdits", "auto_edit"]),
            _ => true,
        }
    }
}

fn commands(line: &str) -> impl Iterator<Item = &str> {
    line.split(['&', '|', ';', '\n']).map(str::trim).filter(|command| !command.is_empty())
}

/// `rule` is `Tool` or `Tool(what)`, as in a list of permissions and in a hook's `if`.
pub(crate) fn rule_covers(host: Host, rule: &str, call: &Call, root: &Path) -> bool {
    let (name, what) = rule.trim().strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
    let (tool, input) = call.on(host, root);
    let is_named = wildcard_matches(name, &tool)
        || (name == "Edit" && tool == "Write")
        || (name == "ShellTool" && tool == "run_shell_command")
        || (name.starts_with("mcp__") && tool.starts_with(&format!("{name}__")));
    let text = |field| input.get(field).and_then(Value::as_str);
    if !is_named || what == "*" {
        is_named
    } else if let Some(line) = text("command") {
        let start = what.strip_suffix(":*").or(what.strip_suffix(" *")).or((host != Host::Claude).then_some(what));
        let starts = |command| start.is_some_and(|it| it == command || wildcard_matches(&format!("{it} *"), command));
        commands(line).chain([line]).any(|command| wildcard_matches(what, command) || starts(command))
    } else if let Some(path) = text("file_path") {
        path_matches(what, Path::new(path), root)
    } else {
        let url = text("url").and_then(|url| url::Url::parse(url).ok());
        url.is_some_and(|url| wildcard_matches(what.trim_start_matches("domain:"), url.host_str().unwrap_or_default()))
    }
}

pub(crate) fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let parts: Vec<_> = pattern.split('*').map(regex::escape).collect();
    regex::Regex::new(&format!("(?s)^{}$", parts.join(".*"))).is_ok_and(|pattern| pattern.is_match(text))
}

/// As in `.gitignore`, from the project, or with `//` from the top and with `~/` from the home folder.
fn path_matches(pattern: &str, path: &Path, root: &Path) -> bool {
    let (base, pattern) = match pattern {
        _ if pattern.starts_with("//") => (PathBuf::from("/"), &pattern[1..]),
        _ if pattern.starts_with("~/") => (std::env::home_dir().unwrap_or_default(), &pattern[1..]),
        _ if pattern.starts_with("**/") => (PathBuf::from("/"), pattern),
        _ => (root.to_owned(), pattern.trim_start_matches("./")),
    };
    let Ok(within) = path.strip_prefix(&base) else { return false };
    let rules = GitignoreBuilder::new(".").add_line(None, pattern).and_then(|builder| builder.build());
    rules.is_ok_and(|rules| rules.matched_path_or_any_parents(within, false).is_ignore())
}
