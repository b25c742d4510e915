//! The checks: first of what the files say, then of what the hooks do, which is repeated in a fresh session.

mod behaviour;
mod claims;
mod expected;
mod failure;
mod matchers;
mod misread;
mod syntax;
mod vain;
mod wiring;

use futures_util::{StreamExt, stream};
use reflexion_core::rules::*;
use reflexion_core::{Angle, Evidence, Finding, Inspection, Severity, Stream, Verdict};
use reflexion_project::Project;

use crate::guard::Guard;
use crate::{Hosts, Limits};

pub static RULES: &[&Rule] = &[
    &HOOK_SETTINGS_INVALID,
    &HOOK_DISABLED,
    &HOOK_MATCHER_DEAD,
    &HOOK_NOT_EXECUTABLE,
    &HOOK_MISSING,
    &HOOK_CRASHES,
    &HOOK_TIMEOUT,
    &HOOK_RUNAWAY,
    &HOOK_GARBAGE,
    &HOOK_BLOCKS_EVERYTHING,
    &HOOK_BLOCK_IGNORED,
    &HOOK_LETS_THROUGH,
    &HOOK_UNEXPECTED,
];
/// So many of the first rules need nothing to run.
const STATIC_RULES: usize = 4;

/// With `only_rule`, the findings of other rules are left out.
pub async fn examine(project: &Project, limits: &Limits<'_>, only_rule: Option<&str>) -> Inspection {
    let (hosts, mut found) = (Hosts::open(project, limits), Inspection::default());
    if hosts.all.is_empty() {
        claims::without_hosts(&project.root, &mut found);
    }
    for host in &hosts.all {
        wiring::check(host, &project.root, &mut found);
        matchers::check(host, &mut found);
        if !host.guards.is_empty() {
            let note =
                if host.setup.host == crate::Host::Codex { ", each skipped until it is trusted there" } else { "" };
            found.fact(
                Stream::Orchestration,
                format!("Hooks of {}", host.setup.host),
                format!("{}{note}", host.guards.len()),
            );
        }
    }
    if !RULES[..STATIC_RULES].iter().any(|rule| Some(rule.id) == only_rule) {
        let mut first = exercise(&hosts, &found, |_| true).await;
        if first.findings.iter().any(is_serious) {
            let second = exercise(&Hosts::open(project, limits), &found, |guard| is_blamed(guard, &first)).await;
            for finding in first.findings.iter_mut().filter(|finding| is_serious(finding)) {
                if !second.findings.iter().any(|again| again.id == finding.id) {
                    finding.verdict = Verdict::Refuted;
                    finding.evidence.push(Evidence::new(Angle::Command, "It did not repeat in a fresh session."));
                }
            }
        }
        found.absorb(first);
    }
    found.findings.retain(|finding| only_rule.is_none_or(|only| only == finding.rule));
    found
}

/// `read` is what the files alone have shown.
async fn exercise(hosts: &Hosts<'_>, read: &Inspection, is_wanted: impl Fn(&Guard) -> bool) -> Inspection {
    // Hooks spend most of their time starting, and one that hangs uses no processor.
    let at_once = std::thread::available_parallelism().map_or(4, |cores| (2 * cores.get()).min(16));
    let guards = hosts.all.iter().flat_map(|host| &host.guards).filter(|guard| is_wanted(guard));
    let trials: Vec<_> = guards
        .enumerate()
        .map(|(index, guard)| async move { (index, behaviour::check(guard, &hosts.session).await) })
        .collect();
    let mut results: Vec<_> = stream::iter(trials).buffer_unordered(at_once).collect().await;
    results.sort_by_key(|(index, _)| *index);
    let mut found = Inspection::default();
    results.into_iter().for_each(|(_, result)| found.absorb(result));
    let is_faulty = |guard: &Guard| is_blamed(guard, read) || is_blamed(guard, &found);
    let of_hosts = hosts.all.iter().map(|host| claims::check(host, hosts, &is_faulty));
    let of_claims = futures_util::future::join_all(of_hosts).await;
    of_claims.into_iter().for_each(|result| found.absorb(result));
    found.absorb(expected::check(hosts).await);
    found
}

fn is_serious(finding: &Finding) -> bool {
    finding.severity >= Severity::Medium
}

fn is_blamed(guard: &Guard, found: &Inspection) -> bool {
    let declared = guard.locations().pop().unwrap_or_default();
    found.findings.iter().any(|finding| is_serious(finding) && finding.locations.contains(&declared))
}

/// The first few names, once each.
fn names<'a>(guards: impl IntoIterator<Item = &'a Guard>) -> String {
    let mut names: Vec<&str> = Vec::new();
    for guard in guards {
        if !names.contains(&guard.name.as_str()) {
            names.push(&guard.name);
        }
    }
    match names.len() {
        0..=4 => names.join(", "),
        all => format!("{} and {} more", names[..3].join(", "), all - 3),
    }
}

impl Guard {
    /// A script is one cause wherever it is used. An inline command is known by its place, since mending changes it.
    fn cause(&self, rule: &Rule) -> String {
        let hook = &self.hook;
        match &self.file {
            Some(file) if rule == &HOOK_BLOCK_IGNORED => format!("{} {file}", hook.host.name()),
            Some(file) => file.clone(),
            None => format!("{} {} {} {}", hook.place.file, hook.event, hook.written_matcher, self.rank),
        }
    }

    /// `what` completes "The hook NAME …".
    fn finding(&self, rule: &Rule, severity: Severity, what: &str, evidence: Vec<Evidence>) -> Finding {
        let title = format!("The hook {} {what}", self.name);
        Finding::inspected(rule, severity, &self.cause(rule), title, self.locations(), evidence)
    }

    fn declared(&self) -> Evidence {
        let (hook, line) = (&self.hook, crate::excerpt(&self.line, 160));
        Evidence::new(Angle::Static, format!("{} has {} run `{line}` on `{}`.", hook.place.file, hook.host, hook.event))
    }

    /// A failing guard lets calls through, which is worse than a failing helper.
    fn gravity(&self) -> Severity {
        let guards = crate::claims::is_guards_name(self.file_name()) || self.tries_to_block();
        if guards && self.hook.phase == reflexion_hosts::Phase::Before { Severity::High } else { Severity::Medium }
    }
}
