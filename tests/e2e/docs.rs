//! The manual names every command and flag, shows only those that exist, and quotes the source as it is.

use std::collections::BTreeSet;

use crate::support::{Project, assert_none, files_in, read};

/// It is shown as a project's start command, and not in the help.
const UNLISTED: &str = "serve-static";
/// What a signed head of the ledger begins with.
const NO_COMMAND: &str = "reflexion head 1";

fn pages() -> Vec<String> {
    let top = ["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md"].map(str::to_owned);
    [top.to_vec(), files_in("docs", "md"), files_in("crates/skill", "md")].concat()
}

fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    words.filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic)))
}

/// Each command and subcommand, such as `ledger verify`, with its help. The program itself has no words.
fn commands(project: &Project, words: Vec<String>) -> Vec<(Vec<String>, String)> {
    let arguments: Vec<_> = words.iter().map(String::as_str).chain(["-h"]).collect();
    let help = project.run(&arguments).exits(0).stdout.clone();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: Vec<_> = names.flat_map(|name| commands(project, [words.clone(), vec![name.into()]].concat())).collect();
    [vec![(words, help)], below].concat()
}

#[test]
fn every_command_and_flag_is_described() {
    let (overview, manual) = (read("docs/commands.md"), String::from_iter(files_in("docs", "md").iter().map(read)));
    let all = commands(&Project::empty(), Vec::new());
    assert!(all.len() > 20, "{all:?}");
    let mut missing = Vec::new();
    for (words, help) in all.iter().filter(|(words, _)| !words.is_empty()) {
        let name = format!("reflexion {}", words.join(" "));
        missing.extend((words.len() == 1 && !overview.contains(&name)).then(|| name.clone()));
        let described: BTreeSet<_> = flags_in(if *words == ["audit"] { &overview } else { &manual }).collect();
        let undescribed = flags_in(help).filter(|flag| *flag != "--help" && !described.contains(flag));
        missing.extend(undescribed.map(|flag| format!("{name} {flag}")));
    }
    assert_none(missing);
}

/// The lines of a page's blocks of code, and its spans of code. A synopsis counts as a span.
fn code_in(page: &str) -> (Vec<String>, Vec<String>) {
    let (mut lines, mut prose, mut is_fenced) = (Vec::new(), String::new(), false);
    for line in page.replace("\\\n", " ").lines() {
        match line.trim_start().starts_with("```") {
            true => is_fenced = !is_fenced,
            false if line.trim().starts_with("reflexion ") && line.contains(" [") => {
                prose += &format!("`{}`", line.trim())
            }
            false if is_fenced || line.starts_with("    ") => lines.push(line.to_owned()),
            false => prose += &format!("{line} "),
        }
    }
    (lines, prose.split('`').skip(1).step_by(2).map(str::to_owned).collect())
}

/// The arguments of each call of `reflexion` in a line of shell.
fn calls_in(line: &str) -> Vec<Vec<String>> {
    let ends_call = |word: &String| word == "--" || word.starts_with(['|', '&', ';', '<', '>']) || word == "2>&1";
    let words = shlex::split(&line.replace("$(", " ; ").replace(')', " ; ")).unwrap_or_default();
    let leads_in = |word: &String| word.ends_with(['$', '|', '&', ';', ':']) || word.contains('=');
    let is_program = |word: &String| word == "reflexion" || word.ends_with("/reflexion");
    let starts = (0..words.len()).filter(|at| is_program(&words[*at]) && words[..*at].last().is_none_or(leads_in));
    let calls = starts.map(|at| Vec::from_iter(words[at + 1..].iter().take_while(|word| !ends_call(word)).cloned()));
    calls.filter(|call| !call.is_empty()).collect()
}

#[test]
fn every_command_that_is_shown_is_one_that_the_program_takes() {
    let project = Project::empty();
    let known = [commands(&project, Vec::new()), commands(&project, vec![UNLISTED.into()])].concat();
    let (mut calls, mut wrong) = (BTreeSet::new(), Vec::new());
    for page in pages() {
        let (lines, spans) = code_in(&read(&page));
        calls.extend(lines.iter().flat_map(|line| calls_in(line)).map(|call| (call, page.clone())));
        // These have placeholders and brackets, so only their command and flags are held to the help.
        for span in spans.iter().filter(|span| *span != NO_COMMAND).filter_map(|span| span.strip_prefix("reflexion ")) {
            let words: Vec<_> = span.split_whitespace().map(str::to_owned).collect();
            let (name, help) = known.iter().rfind(|(name, _)| words.starts_with(name)).unwrap();
            let is_plain = |word: &String| word.starts_with(char::is_lowercase);
            let is_unknown = help.contains("Commands:") && words.get(name.len()).is_some_and(is_plain);
            if is_unknown || flags_in(span).any(|flag| flags_in(help).all(|known| known != flag)) {
                wrong.push(format!("{page}: reflexion {span}"));
            }
        }
    }
    assert!(calls.len() > 30, "{calls:?}");
    for (call, page) in calls {
        // The parser stops at the first word that it does not take, and so gets to `-h` only if there is none.
        let outcome = project.run(&Vec::from_iter(call.iter().map(String::as_str).chain(["-h"])));
        if outcome.code != Some(0) {
            wrong.push(format!("{page}: reflexion {}\n{}", call.join(" "), outcome.said()));
        }
    }
    assert_none(wrong);
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = read("README.md");
    assert_none(files_in("docs", "md").into_iter().filter(|page| !readme.contains(&format!("]({page})"))));
}

#[test]
fn the_worked_example_is_a_real_check() {
    let (guide, check) = (read("CONTRIBUTING.md"), read("crates/audit/src/checks/accessibility/tab_order.rs"));
    assert!(guide.contains(&format!("```rust\n{check}```")), "CONTRIBUTING.md no longer quotes tab_order.rs whole");
    assert!(read("crates/audit/src/checks/accessibility/mod.rs").contains("\nmod tab_order;\n"));
}
