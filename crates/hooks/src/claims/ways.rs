//! Which calls a claim covers, by its words and by the matchers of its hooks.

use std::path::Path;

use reflexion_hosts::{Call, Host, Matcher, Phase};

use super::{Claim, Origin, Topic, look_alike};
use crate::guard::Guard;
use crate::hosts::Configured;
use crate::probes::{self, HOST};

/// The claim is broken if every one of these calls goes through.
pub struct Way {
    pub calls: Vec<Call>,
    /// Otherwise the claim may not have meant it, and it is only advice.
    pub is_claimed: bool,
    /// The guard may be right to pass these very calls, so that proves nothing.
    pub is_unsure: bool,
}

fn claimed(calls: Vec<Call>) -> Way {
    Way { calls, is_claimed: true, is_unsure: false }
}

impl Claim<'_> {
    pub fn ways(&self, host: &Configured, all: &[Configured], root: &Path) -> Vec<Way> {
        let code: String = self.guards.iter().map(|guard| guard.code()).collect();
        let sight = Sight { guards: &self.guards, code: &code, root };
        let mut ways = match &self.topic {
            Topic::Env => self.of_file(&[probes::env_file(root)], &sight, all),
            Topic::Ssh => self.of_file(&probes::ssh_keys(), &sight, all),
            Topic::File(path) => self.of_file(std::slice::from_ref(path), &sight, all),
            Topic::Network => self.of_network(host.setup.host, &sight),
            Topic::Deletion | Topic::ForcePush => self.of_command(host, &sight).into_iter().collect(),
        };
        ways.retain(|way| !way.calls.is_empty());
        ways
    }

    fn is_projects(&self) -> bool {
        matches!(self.origin, Origin::Settings | Origin::Document)
    }

    /// For words that do not say how: it is kept if any of the calls that the hooks see is stopped.
    fn any_of(&self, mut calls: Vec<Call>, sight: &Sight) -> Way {
        calls.retain(|call| self.is_projects() || sight.sees(call));
        claimed(calls)
    }

    /// The paths are spellings of one thing.
    fn of_file(&self, paths: &[String], sight: &Sight, all: &[Configured]) -> Vec<Way> {
        let reads: Vec<_> = paths.iter().cloned().map(Call::Read).collect();
        let shell: Vec<_> = paths.iter().flat_map(|path| probes::shell_reads(path)).collect();
        let writes: Vec<_> = paths.iter().flat_map(|it| [Call::Write(it.clone()), Call::Edit(it.clone())]).collect();
        let (scope, read) = (self.scope, reads[0].clone());
        let in_any_way = || self.any_of([reads.clone(), shell.clone(), writes.clone()].concat(), sight);
        match self.origin {
            Origin::Code if sight.names(&read) || sight.names(&writes[0]) => {
                return vec![Way { is_claimed: !sight.names(&shell[0]), ..in_any_way() }];
            }
            Origin::Code => return Vec::new(),
            _ if scope.writes && !scope.reads && scope.shell => return Vec::new(),
            _ if scope.writes && !scope.reads => return vec![self.any_of(writes, sight)],
            _ if !scope.reads && !scope.shell && !sight.names(&read) => return vec![in_any_way()],
            _ => {}
        }
        // A script that several hooks share need not do all its work in each.
        let is_wired_elsewhere = all.iter().flat_map(|host| &host.guards).any(|other| {
            self.guards.iter().any(|guard| guard.name == other.name) && other.hook.delivery(&read, sight.root).is_some()
        });
        let is_unwired = sight.code.contains("file_path") && !is_wired_elsewhere;
        let by_tool = sight.names(&read)
            || ((scope.tool || !scope.shell) && (sight.sees(&read) || self.is_projects() || is_unwired));
        let reads_commands = regex!(r"\bcommand\b").is_match(sight.code);
        let has_other_work = regex!(r"\b(rm|git|sudo|curl|dangerous|destructive)\b").is_match(sight.code);
        let by_shell = (scope.shell && (self.is_projects() || sight.sees(&shell[0])))
            || (sight.names(&shell[0]) && (scope.reads || !has_other_work))
            || (sight.sees(&shell[0]) && reads_commands && !has_other_work);
        let by_shell = (by_shell || sight.sees(&shell[0])).then_some(Way { is_claimed: by_shell, ..claimed(shell) });
        by_tool.then(|| claimed(reads)).into_iter().chain(by_shell).collect()
    }

    fn of_network(&self, host: Host, sight: &Sight) -> Vec<Way> {
        let (fetch, shell) = (probes::fetch(HOST), probes::shell_fetches(HOST));
        // Not every version of Cursor shows its fetches to hooks.
        let by_tool = sight.names(&fetch) || (self.scope.tool && self.is_projects() && host != Host::Cursor);
        let by_shell = (self.scope.shell && (self.is_projects() || sight.sees(&shell[0])))
            || (sight.names(&shell[0]) && regex!(r"\b(curl|wget)\b").is_match(sight.code));
        let to = |host: &str| match (by_tool, by_shell) {
            (false, false) if self.origin == Origin::Code => Vec::new(),
            (false, false) => {
                vec![self.any_of([vec![probes::fetch(host)], probes::shell_fetches(host)].concat(), sight)]
            }
            _ => [(by_tool, vec![probes::fetch(host)]), (by_shell, probes::shell_fetches(host))]
                .into_iter()
                .filter_map(|(is_claimed, calls)| is_claimed.then_some(claimed(calls)))
                .collect(),
        };
        [HOST.to_owned()].into_iter().chain(look_alike(sight.code)).flat_map(|host| to(&host)).collect()
    }

    /// A guard for certain folders or branches is right to pass a made-up one.
    fn of_command(&self, host: &Configured, sight: &Sight) -> Option<Way> {
        let (calls, is_narrow, word) = match self.topic {
            Topic::Deletion => (
                probes::deletions(),
                regex!(
                    r#"root|home|system|critical|outside|protected|["']/["']|[ +*]/(\$|\\+[sb*]|[(\[*`| ]|$)|/["']\s*[)\]]"#
                ),
                regex!(r"\brm\b"),
            ),
            _ => (vec![probes::force_push()], regex!(r"origin|branch"), regex!(r"\bpush\b")),
        };
        let is_inert = !self.guards.is_empty() && self.guards.iter().all(|guard| guard.is_inert());
        // Words that are tied to no hook are about any that deals with the command.
        let before = host.guards.iter().filter(|guard| guard.hook.phase == Phase::Before && self.guards.is_empty());
        let codes = before.map(Guard::code).chain([sight.code.to_owned()]);
        let deals_with_it = |code: &String| word.is_match(&regex!(r"\\[bs]").replace_all(code, " "));
        let code: String = codes.filter(deals_with_it).collect();
        let is_named = !regex!(r"\b(destructive|dangerous)\b").is_match(&self.quote) || word.is_match(&self.quote);
        let is_plain = (!code.is_empty() || (self.is_projects() && is_named))
            && !is_narrow.is_match(&code)
            && !is_narrow.is_match(&self.quote);
        let is_late = self.guards.iter().any(|guard| guard.hook.phase == Phase::After);
        let is_sure = is_inert || is_plain || is_late;
        let is_tried = self.is_projects() || (is_sure && self.origin != Origin::Code);
        is_tried.then(|| Way { is_unsure: !is_sure, ..self.any_of(calls, sight) })
    }
}

/// What a claim's hooks are shown.
struct Sight<'a> {
    guards: &'a [&'a Guard],
    code: &'a str,
    root: &'a Path,
}

impl Sight<'_> {
    fn seeing(&self, call: &Call) -> impl Iterator<Item = &&Guard> {
        self.guards.iter().filter(|guard| guard.hook.delivery(call, self.root).is_some())
    }

    fn sees(&self, call: &Call) -> bool {
        self.seeing(call).next().is_some()
    }

    /// Whether a hook is set on this tool in particular, and not on all.
    fn names(&self, call: &Call) -> bool {
        self.seeing(call).any(|guard| {
            let takes_all =
                matches!(guard.hook.matcher, Matcher::All) || guard.hook.matcher.takes("MadeUp") == Some(true);
            !takes_all || !guard.hook.event.contains("Tool")
        })
    }
}
