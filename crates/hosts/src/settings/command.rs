//! The shell command that starts the gate.

use serde_json::Value;

use crate::Host;

/// A program that is missing or killed gives another code than 2, and the host would run the tool.
pub(super) fn line(program: &str, host: Host, extra: &[String]) -> Result<String, shlex::QuoteError> {
    let words = [program, "hook", "--host", host.name()].into_iter().chain(extra.iter().map(String::as_str));
    Ok(format!("{} || exit 2", shlex::try_join(words)?))
}

/// The words of a handler's command, with those of Claude Code's `args`.
pub(super) fn words(handler: &Value) -> Vec<String> {
    let command = handler["command"].as_str().unwrap_or_default();
    match handler["args"].as_array() {
        Some(args) => [command].into_iter().chain(args.iter().filter_map(Value::as_str)).map(str::to_owned).collect(),
        None => shlex::split(command).unwrap_or_default(),
    }
}

/// The program and what follows `hook`, if the words run `reflexion hook`.
pub(super) fn gate_call(words: &[String]) -> Option<(&String, &[String])> {
    let is_prefix = |word: &&String| {
        matches!(word.as_str(), "env" | "exec" | "command" | "nice")
            || word.split_once('=').is_some_and(|(name, _)| !name.contains('/'))
    };
    let [program, hook, rest @ ..] = &words[words.iter().take_while(is_prefix).count()..] else { return None };
    let is_ours = program.rsplit('/').next().is_some_and(|name| name.starts_with("reflexion"));
    (is_ours && hook == "hook").then_some((program, rest))
}

pub(super) fn is_gate(handler: &Value) -> bool {
    gate_call(&words(handler)).is_some()
}
