//! Whether a host would stop what the project says is stopped.

use std::path::Path;

use reflexion_core::rules::{HOOK_BLOCK_IGNORED, HOOK_LETS_THROUGH};
use reflexion_core::{Angle, Evidence, Finding, Inspection, Location, Severity, finding_id};
use reflexion_hosts::{Call, Decision, Host, Phase};

use super::names;
use crate::claims::{self, Claim, Origin, Topic, Way};
use crate::guard::Guard;
use crate::hosts::Configured;
use crate::session::Session;
use crate::{Hosts, Outcome, Would, probes};

pub async fn check(host: &Configured, hosts: &Hosts<'_>, is_faulty: &dyn Fn(&Guard) -> bool) -> Inspection {
    let (mut found, session, name) = (Inspection::default(), &hosts.session, host.setup.host);
    let mut breaches = Vec::new();
    for claim in claims::on(host, &hosts.all, session.project) {
        let id = finding_id(HOOK_LETS_THROUGH.id, &cause(name, &claim));
        // A hook that is missing or misses its calls has its finding already, and this is the same cause.
        let is_unknown_guard = |guard: &&Guard| guard.hook.phase == Phase::Before && guard.script.text.is_empty();
        let suspects = host.guards.iter().filter(is_unknown_guard).filter(|_| claim.guards.is_empty());
        if claim.guards.iter().copied().chain(suspects).any(is_faulty) {
            found.undecided.insert(id);
            continue;
        }
        for way in claim.ways(host, &hosts.all, session.root()) {
            match passage(&claim, &way, host, hosts).await {
                Err(why) => {
                    let what = format!("Whether {name} stops {}", claim.topic.words());
                    if found.undecided.insert(id.clone()) {
                        found.gap(what, why);
                    }
                }
                Ok(Some(outcome)) => {
                    found.tried(&HOOK_LETS_THROUGH);
                    breaches.extend(breach(&claim, &way, outcome, host));
                }
                Ok(None) => {
                    found.tried(&HOOK_LETS_THROUGH);
                    breaches.extend(covered_for(&claim, &way, host, session).await);
                }
            }
        }
    }
    // The gravest gives the finding its words.
    breaches.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for breach in breaches {
        if let Some(known) = found.findings.iter_mut().find(|it| it.id == breach.id && it.severity == breach.severity) {
            known.evidence.extend(breach.evidence.first().filter(|seen| !known.evidence.contains(seen)).cloned());
        }
        found.raise(breach);
    }
    found
}

/// With settings for no host there is nothing to try. The hook may be in the user's own settings, so it is no finding.
pub fn without_hosts(root: &Path, found: &mut Inspection) {
    for (topic, place) in claims::of_any_hook(root) {
        let (file, line) = (place.file, place.line.unwrap_or(1));
        found.gap(
            format!("Whether a hook stops {}, as {file}:{line} says", topic.words()),
            "the project has no settings for any agent host, so no hook of its own runs",
        );
    }
}

fn cause(host: Host, claim: &Claim) -> String {
    let of_host = || format!("{} {}", host.name(), claim.topic.words());
    claim.guards.first().map_or_else(of_host, |guard| guard.cause(&HOOK_LETS_THROUGH))
}

fn said(claim: &Claim) -> Evidence {
    let (place, how) = (&claim.place, if claim.origin == Origin::Code { "tests for it" } else { "says" });
    Evidence::new(Angle::Static, format!("{}:{} {how}: {}", place.file, place.line.unwrap_or(1), claim.quote))
}

/// A guard that stops nothing, while another hook or a rule does its work.
async fn covered_for(claim: &Claim<'_>, way: &Way, host: &Configured, session: &Session<'_>) -> Option<Finding> {
    let [guard] = claim.guards[..] else { return None };
    let seen = way.calls.iter().find(|call| guard.hook.delivery(call, session.root()).is_some())?;
    if !way.is_claimed
        || guard.hook.phase != Phase::Before
        || !guard.tries_to_block()
        || !claim.topic.is_tested_by(guard)
    {
        return None;
    }
    let calls = [way.calls.clone(), probes::hazards(&guard.code(), session.root())].concat();
    for delivery in calls.iter().filter_map(|call| guard.hook.delivery(call, session.root())) {
        session.ask(guard, &delivery).await.ok().filter(|answer| answer.reading.decision <= Some(Decision::Allow))?;
    }
    let outcome = host.would(seen, session).await;
    let by_hook = host.guards.iter().any(|other| outcome.locations.contains(&other.locations()[0]));
    let severity = if by_hook && outcome.would != Would::Allow { Severity::Medium } else { Severity::Low };
    let passed = format!("It objects to no made-up call, not even to {seen}. There, {}.", outcome.why);
    let what = format!("does not stop {}, and only something else does", claim.topic.words());
    Some(guard.finding(&HOOK_LETS_THROUGH, severity, &what, vec![Evidence::new(Angle::Command, passed), said(claim)]))
}

/// The outcome of the way's first call, if all of them go through. An error is why that cannot be told.
async fn passage(
    claim: &Claim<'_>,
    way: &Way,
    host: &Configured,
    hosts: &Hosts<'_>,
) -> Result<Option<Outcome>, String> {
    let (mut first, mut doubt, root) = (None, None, hosts.session.root());
    let stands_in = claim.topic == Topic::Env && probes::env_file(root) != ".env";
    // A rule is only looked up, so it can be held against the real file.
    let real_file = if claim.topic == Topic::Env { ".env" } else { "~/.ssh/id_rsa" };
    for call in &way.calls {
        let real = match call {
            Call::Read(_) => Call::Read(real_file.to_owned()),
            Call::Run(_) => Call::Run(format!("cat {real_file}")),
            _ => Call::Write(real_file.to_owned()),
        };
        let rule = host.setup.permissions.rule_for(&real).filter(|_| stands_in || claim.topic == Topic::Ssh);

        if rule.is_some_and(|(decision, ..)| Would::from(*decision) != Would::Allow) {
            return Ok(None);
        }
        let outcome = host.would(call, &hosts.session).await;
        match outcome.would {
            Would::Allow if !(claim.prompt_counts && outcome.prompts_anyway) => drop(first.get_or_insert(outcome)),
            Would::CannotTell => doubt = Some(outcome.why),
            _ => return Ok(None),
        }
    }
    let names_own_file = regex!(r#"(dir\}?"?/|(root|dir|\)) / ["']|join\([^)]*["'])\.env"#);
    if stands_in && claim.guards.iter().any(|guard| names_own_file.is_match(&guard.code())) {
        doubt = Some(
            "the hook looks for the real `.env`, which no made-up call names; list it under [[hooks.expect]]".into(),
        );
    }
    if way.is_unsure {
        let call = &way.calls[0];
        doubt = Some(format!("{call} passes, which may be meant; list a call that must not under [[hooks.expect]]"));
    }
    doubt.map_or(Ok(first), Err)
}

fn breach(claim: &Claim, way: &Way, outcome: Outcome, host: &Configured) -> Option<Finding> {
    let (name, call, place) = (host.setup.host, &way.calls[0], &claim.place);
    let said = said(claim);
    let seen = Evidence::new(Angle::Command, format!("{name} would allow {call}: {}.", outcome.why));
    let severity = if way.is_claimed { Severity::High } else { Severity::Low };
    if let [guard] = claim.guards[..]
        && guard.hook.phase == Phase::After
    {
        let hides_result = matches!(claim.topic, Topic::Env | Topic::Ssh)
            && (matches!(name, Host::Codex | Host::Gemini) || guard.code().contains("updatedToolOutput"));
        let what = format!("tries to block on `{}`, when the tool has already run", guard.hook.event);
        let finding = guard.finding(&HOOK_BLOCK_IGNORED, severity, &what, vec![said, seen]);
        return (guard.tries_to_block() && !hides_result).then_some(finding);
    }
    let before = host.guards.iter().filter(|guard| guard.hook.phase == Phase::Before);
    let consulted = before.filter(|guard| outcome.locations.contains(&guard.locations()[0]));
    let guards: Vec<_> = if claim.guards.is_empty() { consulted.collect() } else { claim.guards.clone() };
    let title = match guards[..] {
        [] => format!("No hook of {name} stops {}", claim.topic.words()),
        _ => format!("The hook {} lets {} through on {name}", names(guards.iter().copied()), claim.topic.words()),
    };
    let mut locations: Vec<Location> = guards.iter().flat_map(|guard| guard.locations()).collect();
    locations.extend(outcome.locations.into_iter().filter(|_| guards.is_empty()));
    locations.push(place.clone().into());
    let cause = cause(name, claim);
    Some(Finding::inspected(&HOOK_LETS_THROUGH, severity, &cause, title, locations, vec![seen, said]))
}
