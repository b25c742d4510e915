//! The shell text behind a make target or a script of `package.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use reflexion_project::read_leniently;

use crate::shell::{self, Command};
use crate::tools;

pub fn of_package(command: &Command, folder: &Path) -> Vec<String> {
    let manifest = folder.ancestors().find_map(|folder| read_leniently(&folder.join("package.json")).ok());
    let manifest: serde_json::Value = manifest.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let installing = tools::installs(command).map(|_| ["install", "prepare", "prepublish"]);
    let names = tools::node_script(command).into_iter().chain(installing.into_iter().flatten());
    let hooks = names.flat_map(|name| ["pre", "", "post"].map(|when| format!("{when}{name}")));
    hooks.filter_map(|name| Some(manifest["scripts"][name].as_str()?.to_owned())).collect()
}

/// `None` if the makefile cannot be read, or lacks a target.
pub fn of_make(command: &Command, folder: &Path) -> Option<Vec<String>> {
    let files = command.values(&["-f", "--file"]).into_iter().chain(["GNUmakefile", "makefile", "Makefile"]);
    let mut text = files.filter_map(|file| read_leniently(&folder.join(file)).ok()).next()?;
    let included = re!(r"(?m)^-?include +(\S+)").captures_iter(&text).map(|found| folder.join(&found[1]));
    let included: Vec<_> = included.filter_map(|path| read_leniently(&path).ok()).collect();
    text = format!("{text}\n{}", included.join("\n")).replace("\\\n", " ");
    let mut variables = BTreeMap::from([("MAKE", "make"), ("RM", "rm -f"), ("INSTALL", "install"), ("CURDIR", ".")]);
    let mut rules: Vec<(Vec<&str>, &str, Vec<&str>)> = Vec::new();
    for line in text.lines() {
        if let Some(recipe) = line.strip_prefix('\t') {
            if let Some((.., recipes)) = rules.last_mut() {
                recipes.push(recipe.trim_start_matches(['@', '-', '+', ' ', '\t']));
            }
        } else if let Some(found) = re!(r"^(?:export +)?([\w.]+)\s*[:?!]*=\s*([^#]*)").captures(line) {
            let (_, [name, value]) = found.extract();
            variables.insert(name, value.trim());
        } else if let Some(found) = re!(r"^([^#:=]+)::?([^;#]*);?([^#]*)").captures(line) {
            let (_, [targets, needs, recipe]) = found.extract();
            rules.push((targets.split_whitespace().collect(), needs, vec![recipe]));
        }
    }
    let valued = command.values(&["-f", "--file", "-C", "-j"]);
    let operands = command.operands().into_iter().filter(|word| !valued.contains(word));
    let (given, goals): (Vec<_>, Vec<_>) = operands.partition(|word| word.contains('='));
    variables.extend(given.into_iter().filter_map(shell::assignment));
    let expand = |text: &str| {
        let mut text = text.replace("$$", "\0");
        for _ in 0..6 {
            let value = |found: &regex::Captures| match variables.get(&found[1]) {
                Some(value) => crate::text::shorten(value, 1000),
                None => format!("\0{{{}}}", &found[1]),
            };
            if text.len() < 1 << 16 {
                text = re!(r"\$[({]([\w.]+)[)}]").replace_all(&text, value).into_owned();
            }
        }
        text.replace("$(shell ", "$(").replace('\0', "$")
    };
    let first =
        rules.iter().filter_map(|(targets, ..)| targets.first().copied()).find(|target| !target.starts_with('.'));
    let default = variables.get(".DEFAULT_GOAL").copied().or(first);
    let goals = if goals.is_empty() { default.into_iter().collect() } else { goals };
    goals.iter().all(|goal| rules.iter().any(|(targets, ..)| targets.contains(goal))).then_some(())?;
    let mut wanted: Vec<String> = goals.into_iter().map(&expand).collect();
    let rules: Vec<_> =
        rules.iter().map(|(targets, needs, lines)| (expand(&targets.join(" ")), needs, lines)).collect();
    let (mut seen, mut recipes) = (BTreeSet::new(), Vec::new());
    while let Some(goal) = wanted.pop() {
        if seen.insert(goal.clone()) {
            for (_, needs, lines) in rules.iter().filter(|(targets, ..)| crate::text::among(&goal, targets)) {
                wanted.extend(expand(needs).split_whitespace().map(str::to_owned));
                recipes.extend(lines.iter().map(|line| expand(line)));
            }
        }
    }
    Some(recipes)
}
