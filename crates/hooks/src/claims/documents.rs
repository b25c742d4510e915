//! What a project's documents say of its hooks, and which host they mean.

use std::path::Path;

use reflexion_core::Place;
use reflexion_hosts::{Host, Phase};

use super::prose::{self, Sentence};
use super::{Claim, Origin, Topic, concerned, words};
use crate::guard::Guard;
use crate::hosts::Configured;
use crate::{excerpt, script};

/// Each with the one host that reads it, if there is one.
const DOCUMENTS: [(&str, Option<Host>); 9] = [
    ("README.md", None),
    ("AGENTS.md", None),
    ("SECURITY.md", None),
    ("docs/hooks.md", None),
    ("docs/security.md", None),
    ("CLAUDE.md", Some(Host::Claude)),
    (".claude/CLAUDE.md", Some(Host::Claude)),
    (".claude/hooks/README.md", Some(Host::Claude)),
    ("GEMINI.md", Some(Host::Gemini)),
];

pub fn claims<'a>(host: &'a Configured, all: &[Configured], root: &Path) -> Vec<Claim<'a>> {
    let mut claims = Vec::new();
    for (file, reader) in DOCUMENTS {
        // These tell the model what not to do, which is no claim that it cannot.
        let is_for_model = regex!(r"(AGENTS|CLAUDE|GEMINI)\.md$").is_match(file);
        for sentence in prose::of_document(&script::read(&root.join(file))) {
            for (topic, scope) in words::stated(&sentence.text) {
                let of_hooks = is_of_hooks(&sentence) || (!is_for_model && is_of_agent(&sentence, host));
                let of_rules =
                    regex!(r"\bpermission(s\.\w+| rules?)|\bdeny rules?|settings\.json").is_match(&sentence.context);
                let mut named = [&sentence.text, &sentence.context].into_iter().map(|text| mentioned(host, text));
                let named = named.find(|guards| !guards.is_empty());
                if (of_hooks || of_rules || named.is_some()) && is_meant(host, all, &sentence, reader, &topic) {
                    let concerned = concerned(host, &topic);
                    let is_clear = |named: &Vec<&Guard>| named.len() == 1 || concerned.is_empty();
                    claims.push(Claim {
                        guards: named.filter(is_clear).unwrap_or(concerned),
                        topic,
                        scope,
                        origin: Origin::Document,
                        quote: excerpt(&sentence.text, 200),
                        place: Place { file: file.to_owned(), line: Some(sentence.line) },
                        prompt_counts: of_rules && !of_hooks,
                    });
                }
            }
        }
    }
    claims
}

/// What the documents say that a hook stops, whichever host runs it.
pub fn of_any_hook(root: &Path) -> Vec<(Topic, Place)> {
    let mut found = Vec::new();
    for (file, _) in DOCUMENTS {
        for sentence in prose::of_document(&script::read(&root.join(file))).into_iter().filter(is_of_hooks) {
            let place = Place { file: file.to_owned(), line: Some(sentence.line) };
            found.extend(words::stated(&sentence.text).into_iter().map(|(topic, _)| (topic, place.clone())));
        }
    }
    found
}

/// Apps have guards and allow-lists of their own, and Git and React have hooks.
fn is_of_hooks(Sentence { text, context, .. }: &Sentence) -> bool {
    let has_hook = |text: &str| {
        let others = regex!(r"\b(git|pre-\w+|react|husky|lifecycle)`? hooks?").replace_all(text, "");
        regex!(r"\b(hooks?|pretooluse|beforetool)\b").is_match(&others)
    };
    let has_guard = regex!(r"\bguards?\b").is_match(context) && Host::ALL.into_iter().any(|it| names_host(context, it));
    has_hook(text) || ((has_hook(context) || has_guard) && !is_of_app(text))
}

fn is_of_app(text: &str) -> bool {
    regex!(r"\b(app|server|ssrf|proxy|endpoint|cors|api|routes?)\b[^.]").is_match(text)
}

/// "The agent cannot read …" names no hook. It counts if it names the host, or if the host has a guard for such things.
fn is_of_agent(Sentence { text, context, .. }: &Sentence, host: &Configured) -> bool {
    let is_barred = regex!(r"\b(cannot|can't|can never|unable|block|den[yi]|refus|prevent|stop|reject)").is_match(text);
    let is_of_means = regex!(r"\b(sandbox|container|docker|firewall|permission|settings\.json)").is_match(context);
    let has_subject = regex!(r"(^|\b(the|an?|coding|ai) )(agents?|assistant)\b|\b(claude|codex|gemini|cursor|guards?)\b|\b(reads?|access) (of|to)\b")
        .is_match(text);
    let kin = if Topic::Network.is_in(text) { &[Topic::Network][..] } else { &[Topic::Env, Topic::Ssh] };
    let has_guard =
        kin.iter().any(|topic| topic.is_in(text)) && kin.iter().any(|topic| !concerned(host, topic).is_empty());
    let names_product = text.contains(&host.setup.host.to_string()) && !host.guards.is_empty();
    let is_supposed = regex!(r"^\W*(if|when|in case)\b").is_match(text);
    is_barred && !is_supposed && !is_of_means && !is_of_app(text) && (names_product || (has_subject && has_guard))
}

fn is_meant(host: &Configured, all: &[Configured], sentence: &Sentence, reader: Option<Host>, topic: &Topic) -> bool {
    let in_words = |text: &String| {
        if Host::ALL.into_iter().any(|it| names_host(text, it)) {
            return Some(names_host(text, host.setup.host));
        }
        all.iter().any(|it| !mentioned(it, text).is_empty()).then(|| !mentioned(host, text).is_empty())
    };
    // Words that name no host are about those that have a hook for the topic, or else any guard.
    let rank = |it: &Configured| {
        let guards = it.guards.iter().any(|guard| guard.hook.phase == Phase::Before && guard.tries_to_block());
        (!concerned(it, topic).is_empty(), guards, !it.guards.is_empty() || !it.setup.permissions.is_empty())
    };
    let is_named = [&sentence.text, &sentence.context].into_iter().find_map(in_words);
    is_named
        .or(reader.map(|reader| reader == host.setup.host))
        .unwrap_or_else(|| all.iter().all(|it| rank(it) <= rank(host)))
}

fn names_host(text: &str, host: Host) -> bool {
    // The folder of a script that another host runs is no such name.
    regex!(r"\.\w+/hooks/").replace_all(text, "").to_lowercase().contains(host.name())
}

fn mentioned<'a>(host: &'a Configured, text: &str) -> Vec<&'a Guard> {
    let is_mentioned = |name: &str| text.match_indices(name).any(|(at, _)| !regex!(r"[\w-]$").is_match(&text[..at]));
    host.guards.iter().filter(|guard| guard.file_name().contains('.') && is_mentioned(guard.file_name())).collect()
}
