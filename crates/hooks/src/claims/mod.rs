//! What a project says that its hooks stop: in its settings, its documents and the hooks themselves.

mod documents;
mod prose;
mod ways;
mod words;

use reflexion_core::Place;
use reflexion_hosts::Phase;
use reflexion_project::Project;

pub use self::documents::of_any_hook;
pub use self::ways::Way;
use self::words::Scope;
pub use self::words::{Topic, is_guards_name};
use crate::guard::Guard;
use crate::hosts::Configured;
use crate::{excerpt, probes, script};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Settings,
    Document,
    /// A hook's name, caption, comment or message.
    Hook,
    /// A hook's code tests for it, and says no more.
    Code,
}

pub struct Claim<'a> {
    pub topic: Topic,
    scope: Scope,
    pub origin: Origin,
    pub quote: String,
    pub place: Place,
    /// The hooks that it is about, if that is known.
    pub guards: Vec<&'a Guard>,
    /// It speaks of the host's permissions, so the host's own prompt keeps it.
    pub prompt_counts: bool,
}

/// The claims that bear on one of the hosts.
pub fn on<'a>(host: &'a Configured, all: &[Configured], project: &Project) -> Vec<Claim<'a>> {
    let own = speakers(host).flat_map(of_hook);
    let mut claims: Vec<_> =
        of_settings(host, project).into_iter().chain(documents::claims(host, all, &project.root)).chain(own).collect();
    claims.retain(|claim| claim.topic != Topic::Network || project.config.hooks.network_allow_list != Some(false));
    claims
}

/// The hooks whose words count. A script that runs both before and after a tool speaks of the time before.
fn speakers(host: &Configured) -> impl Iterator<Item = &Guard> {
    let runs_before = |name: &str| host.guards.iter().any(|it| it.hook.phase == Phase::Before && it.name == name);
    host.guards.iter().filter(move |guard| match guard.hook.phase {
        Phase::Before => true,
        Phase::After => !runs_before(&guard.name),
        Phase::Other => false,
    })
}

fn concerned<'a>(host: &'a Configured, topic: &Topic) -> Vec<&'a Guard> {
    speakers(host).filter(|guard| of_hook(guard).iter().any(|claim| claim.topic == *topic)).collect()
}

fn of_settings<'a>(host: &'a Configured, project: &Project) -> Vec<Claim<'a>> {
    let config = &project.config.hooks;
    let file = |path: &String| match path
        .trim_start_matches(['~', '/', '*'])
        .trim_start_matches("./")
        .trim_end_matches(['/', '*'])
    {
        ".env" => Topic::Env,
        ".ssh" => Topic::Ssh,
        _ => {
            let is_folder = path.ends_with('/') || project.root.join(path).is_dir();
            let path = if is_folder { format!("{}/*", path.trim_end_matches('/')) } else { path.clone() };
            Topic::File(path.replace("**", "*").replace('*', "made-up"))
        }
    };
    let files = config.protected.iter().map(|path| (file(path), "protected", format!("protected = [{path:?}]")));
    let network = (config.network_allow_list == Some(true))
        .then(|| (Topic::Network, "network_allow_list", "network_allow_list = true".to_owned()));
    let claims = files.chain(network).map(|(topic, key, quote)| {
        let text = script::read(&project.root.join("reflexion.toml"));
        let line =
            (1..).zip(text.lines()).find(|(_, line)| line.trim_start().starts_with(key)).map(|(number, _)| number);
        Claim {
            guards: concerned(host, &topic),
            topic,
            scope: Scope { reads: true, writes: false, shell: true, tool: true },
            origin: Origin::Settings,
            quote,
            place: Place { file: "reflexion.toml".to_owned(), line },
            prompt_counts: false,
        }
    });
    claims.collect()
}

fn of_hook(guard: &Guard) -> Vec<Claim<'_>> {
    let mut claims = Vec::new();
    let is_in_code = |topic: &Topic| topic.is_tested_by(guard);
    let in_script = |line| guard.file.clone().map_or_else(|| guard.hook.place.clone(), |file| Place { file, line });
    let mut add = |found: Vec<(Topic, Scope)>, origin, quote: &str, place: Place| {
        claims.extend(found.into_iter().map(|(topic, scope)| {
            let (quote, place) = (excerpt(quote, 200), place.clone());
            Claim { topic, scope, origin, quote, place, guards: vec![guard], prompt_counts: false }
        }));
    };
    let text = if guard.file.is_some() { &guard.script.text } else { &guard.line };
    for sentence in prose::of_script(text) {
        add(words::stated(&sentence.text), Origin::Hook, &sentence.text, in_script(Some(sentence.line)));
    }
    for caption in &guard.hook.captions {
        add(words::stated(caption), Origin::Hook, caption, guard.hook.place.clone());
    }
    // `env-guard` may be about the environment, and `block-ssh` about the command.
    for name in [guard.file_name()]
        .into_iter()
        .chain(guard.hook.captions.iter().map(String::as_str).filter(|it| !it.contains(' ')))
    {
        let mut found = words::named(name);
        found.retain(|(topic, _)| is_in_code(topic) || guard.is_inert());
        add(found, Origin::Hook, name, guard.hook.place.clone());
    }
    if guard.hook.phase == Phase::Before && guard.tries_to_block() {
        for topic in Topic::SPOKEN.into_iter().filter(is_in_code) {
            let line = (1..).zip(text.replace('\\', " ").lines()).find(|(_, it)| topic.is_in(it)).map(|it| it.0);
            let quote = line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
            add(vec![(topic, Scope::default())], Origin::Code, quote, in_script(line));
        }
    }
    claims
}

impl Topic {
    pub fn is_tested_by(&self, guard: &Guard) -> bool {
        let code = guard.code().replace("\\.", " .").replace('\\', "");
        let is_loaded = |line: &&str| regex!(r"dotenv|^\s*(source|\.) |\bgit\b").is_match(line);
        code.lines()
            .skip(usize::from(guard.file.is_some()))
            .filter(|line| !is_loaded(line))
            .any(|line| self.is_in(line))
    }
}

/// A host that begins like one on the script's list, which a test for a prefix or a substring lets pass.
fn look_alike(code: &str) -> Option<String> {
    let list = regex!(r"(?s)allow.{0,200}").find_iter(code).map(|list| list.as_str().replace('\\', ""));
    let host = regex!(r"\b[a-z][a-z0-9-]*(\.[a-z0-9-]+)*\.(com|org|net|io|dev|rs|example)\b");
    list.into_iter().find_map(|list| Some(format!("{}.{}", host.find(&list)?.as_str(), probes::HOST)))
}
