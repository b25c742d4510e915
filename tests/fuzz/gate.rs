//! What the gate reads: steps, hook messages, tool calls and texts.

use std::ops::Range;

use reflexion_actions::Setting;
use reflexion_core::gate::Action;
use reflexion_detect::{Masker, planted, scan};
use reflexion_fuzz::{self as fuzz, sample};
use reflexion_hosts::{Host, Message, Ruling};
use serde_json::json;

use crate::{outcome, seeds};

fn lines(path: &str) -> Vec<String> {
    sample(path).lines().filter(|line| !line.is_empty() && !line.starts_with("##")).map(str::to_owned).collect()
}

/// Those that begin with `@` call another tool than the shell.
fn labelled_actions() -> Vec<String> {
    ["tuned", "stores", "everyday"].map(|set| lines(&format!("crates/actions/tests/actions/sets/{set}.txt"))).concat()
}

#[track_caller]
fn assert_within(text: &str, range: &Range<usize>) {
    assert!(text.get(range.clone()).is_some(), "the span {range:?} is not on character boundaries");
}

fn hazards(tool: &str, field: &str, text: &str) -> String {
    let setting = Setting { cwd: Some("/home/ada/shop".into()), home: Some("/home/ada".into()), ..Setting::default() };
    let hazards = reflexion_actions::assess(&Action { tool: tool.into(), arguments: json!({field: text}) }, &setting);
    for hazard in hazards.iter().filter(|hazard| hazard.field.ends_with(field)) {
        assert_within(text, &hazard.range);
    }
    outcome(hazards.iter().map(|hazard| &hazard.reason))
}

#[test]
fn steps() {
    fuzz::bytes("steps", 2000, &seeds("steps"), |input| {
        let read = reflexion_gate::read_steps(input).take(input.len() + 2).collect::<Vec<_>>();
        assert!((1..=input.len() + 1).contains(&read.len()), "{} answers", read.len());
        outcome(read.into_iter().map(|step| step.map_or_else(|bad| bad.error, |_| "step".into())))
    });
}

#[test]
fn hook_messages() {
    fuzz::bytes("hook_messages", 1000, &seeds("hook-messages"), |input| {
        outcome([None, Some(Host::Claude), Some(Host::Cursor)].map(|named| match Message::read(input, named) {
            Ok(message) => format!("{:?}", message.reply(&Ruling::Deny("No.".into()))),
            Err(error) => error.to_string(),
        }))
    });
}

#[test]
fn shell_commands() {
    let mut commands = labelled_actions();
    commands.retain(|line| !line.starts_with('@'));
    commands.extend(seeds("shell"));
    fuzz::text("shell_commands", 300, &commands, |command| hazards("Bash", "command", command));
}

#[test]
fn sql_statements() {
    fuzz::text("sql_statements", 500, &seeds("sql"), |query| hazards("mcp__postgres__query", "sql", query));
}

#[test]
fn tool_calls() {
    let call = |line: &String| {
        let (tool, arguments) = line.strip_prefix('@')?.split_once(' ')?;
        Some(format!(r#"{{"action": {{"tool": "{tool}", "arguments": {arguments}}}}}"#))
    };
    let calls: Vec<_> = labelled_actions().iter().filter_map(call).collect();
    fuzz::bytes("tool_calls", 1000, &calls, |input| {
        let action = reflexion_gate::step_from_json(input).ok().and_then(|step| step.action);
        let hazards = action.iter().flat_map(|action| reflexion_actions::assess(action, &Setting::default()));
        outcome(hazards.map(|hazard| hazard.reason))
    });
}

#[test]
fn secrets_and_personal_data() {
    let masker = Masker::new(["lamp-and-wick-41".to_owned()]);
    fuzz::text("secrets_and_personal_data", 400, &seeds("personal"), |text| {
        let found = scan(text);
        found.iter().for_each(|found| assert_within(text, &found.range));
        masker.spans(text).iter().for_each(|span| assert_within(text, &span.range));
        assert!(!masker.mask(text).contains("lamp-and-wick-41"), "a known secret is not masked");
        outcome(found.iter().map(|found| found.reason))
    });
}

#[test]
fn planted_instructions() {
    let texts = lines("crates/detect/tests/detect/planted-tuning.txt");
    let texts: Vec<_> = texts.iter().filter_map(|line| Some(line.get(2..)?.replace("\\n", "\n"))).collect();
    fuzz::text("planted_instructions", 1000, &texts, |text| {
        let found = planted(text);
        found.iter().for_each(|found| assert_within(text, &found.range));
        outcome(found.iter().map(|found| found.reason))
    });
}

#[test]
fn scored_outputs() {
    let parameters = reflexion_quality::Parameters::shipped();
    let mut steps = lines("crates/quality/tests/quality/everyday.jsonl");
    steps.extend(lines("crates/quality/tests/quality/fresh.jsonl"));
    fuzz::bytes("scored_outputs", 500, &steps, |input| {
        let Ok(step) = reflexion_gate::step_from_json(input) else { return String::new() };
        let assessed = reflexion_quality::assess(&step, &parameters);
        let scores = [assessed.quality, assessed.components.accuracy, Some(assessed.confidence)];
        assert!(scores.iter().flatten().all(|score| (0.0..=1.0).contains(score)), "{scores:?}");
        let length = step.output.unwrap_or_default().chars().count();
        for signal in assessed.signals.iter().filter(|signal| signal.field == "output") {
            assert!(signal.start <= signal.end && signal.end <= length, "a signal lies outside the output");
        }
        outcome(assessed.signals.iter().map(|signal| &signal.reason))
    });
}
