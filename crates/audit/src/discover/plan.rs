//! Which controls are still to be used, and what became of each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use reflexion_core::Gap;
use url::Url;

use super::endpoints::OWN_ACCOUNT;
use super::piece::{ELSEWHERE, Piece, Sort};
use crate::observation::{Observation, Trail, Use};
use crate::page::{HIDDEN, NOT_FOUND_AGAIN};
use crate::site::policy::{DEFERRED, LOOKS_DESTRUCTIVE, OPENED_APART, OTHER_SITE, Stance};
use crate::site::risk::{self, Risk};
use crate::site::view::{Control, Kind, Promise, View};
use crate::site::{Site, path_of, shape};

/// A link's address is tested anyway. Clicking it finds only a cover, or a script that swallows the click.
const LINK_CLICKS_PER_GROUP: usize = 2;
const HEARD_LINK_CLICKS_PER_GROUP: usize = 16;
/// Bounds a control that makes more of its own kind each time that it is used.
const REVEALED_PER_GROUP: usize = 40;
const BACKLOG: usize = 300;
const MAX_PLACES: usize = 200;
const TOO_DEEP: &str = "it is more clicks deep than --depth, or `depth` in reflexion.toml, allows";
const TOO_MANY: &str = "many controls of the same shape were used already";

/// One control: the part of the app that it belongs to, and its key.
pub type Slot = (String, String);

struct Entry {
    name: String,
    identity: String,
    page: String,
    pages: BTreeSet<String>,
    /// The conditions in which it has been queued: the page's wiring, and whether it was disabled or covered.
    tried: HashSet<(String, bool, bool)>,
    /// `None` once it has been used.
    untested: Option<&'static str>,
    reachable: bool,
}

#[derive(Clone)]
pub struct Job {
    pub trail: Trail,
    pub slot: Slot,
    pub risk: Risk,
    /// The way to it leads through a destructive control.
    pub after_risk: bool,
    /// Using it is likely to leave the page in another state.
    pub disturbs: bool,
    pub may_write: bool,
    family: String,
}

impl Job {
    pub fn name(&self) -> String {
        format!("“{}” on {}", self.trail.uses.last().map_or("", |control| &control.label), self.trail.path)
    }
}

#[derive(Default)]
pub struct Plan {
    /// Controls that the last run did not reach.
    first: HashSet<String>,
    entries: BTreeMap<Slot, Entry>,
    per_group: HashMap<(String, String), usize>,
    waiting: Vec<Job>,
    deferred: Vec<Job>,
    forms: BTreeMap<String, (String, Option<&'static str>)>,
    pub sampled: BTreeSet<Gap>,
}

/// How a state came to be seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Plain,
    /// The way to it leads through a destructive control.
    AfterRisk,
    /// Another shard uses its controls. They are noted all the same, so that no later page queues them here.
    Elsewhere,
}

impl Turn {
    pub fn after_risk(risky: bool) -> Self {
        if risky { Self::AfterRisk } else { Self::Plain }
    }
}

pub const NOT_REACHED: &str = "the audit ended before its turn";

impl Plan {
    /// Queues the controls of a state that have not been queued in the same condition before.
    pub fn absorb(&mut self, site: &Site, trail: &Trail, view: &View, scope: &str, turn: Turn) {
        let Some(url) = site.own(&view.url) else { return };
        let page = path_of(&url);
        for form in &view.forms {
            let name = format!(
                "The form {} on {}",
                if form.label.is_empty() { "without a name" } else { &form.label },
                shape::path_shape(&url)
            );
            let why = if turn == Turn::Elsewhere { ELSEWHERE } else { "nothing that the audit could use sends it" };
            self.forms.entry(form.key.clone()).or_insert((name, Some(why)));
        }
        for repeat in view.repeats.iter().filter(|_| trail.uses.is_empty()) {
            let what =
                format!("{} more controls like “{}” on {}", repeat.skipped, repeat.label, shape::path_shape(&url));
            self.sampled.insert(Gap {
                what,
                why: "they repeat a control of which the first, the last and an odd one were used".to_owned(),
            });
        }
        for control in &view.controls {
            let is_link = control.kind == Kind::Link;
            let slot = (if control.shared || is_link { "" } else { scope }.to_owned(), control.key.clone());
            let mut untested = if control.visible { NOT_REACHED } else { HIDDEN };
            if !self.entries.contains_key(&slot) {
                let inert = !control.visible && control.kind == Kind::Click && control.promise == Promise::None;
                let behind_layer = is_link && control.covered && !trail.uses.is_empty();
                if inert || behind_layer || (is_link && !self.link_is_worth_a_click(site, control)) {
                    continue;
                }
                let alike = self.per_group.entry((slot.0.clone(), control.group.clone())).or_default();
                *alike += usize::from(!is_link && !trail.uses.is_empty());
                if *alike > REVEALED_PER_GROUP {
                    untested = TOO_MANY;
                }
            }
            let entry = self.entries.entry(slot.clone()).or_insert_with(|| Entry {
                name: control.name(),
                identity: control.identity.clone(),
                page: page.to_owned(),
                pages: BTreeSet::new(),
                tried: HashSet::new(),
                untested: Some(untested),
                reachable: false,
            });
            if !control.visible || entry.untested == Some(TOO_MANY) {
                continue;
            }
            if entry.pages.len() < MAX_PLACES && !control.covered {
                entry.pages.insert(view.url.clone());
            }
            let condition = (
                if trail.uses.is_empty() { control.wiring.clone() } else { String::new() },
                control.disabled,
                control.covered,
            );
            // Once a page is in use, a control is only worth another try if it has become usable.
            let became_usable = || {
                !control.covered
                    && entry.tried.iter().all(|(_, disabled, covered)| *covered || (*disabled && !control.disabled))
            };
            let due = if trail.uses.is_empty() {
                !entry.tried.contains(&condition)
            } else {
                entry.tried.is_empty() || (became_usable() && !entry.reachable)
            };
            if !due {
                continue;
            }
            if trail.uses.len() >= site.config.crawl.depth {
                entry.untested = entry.untested.and(Some(TOO_DEEP));
                continue;
            }
            entry.tried.insert(condition);
            if turn == Turn::Elsewhere {
                entry.untested = entry.untested.and(Some(ELSEWHERE));
                continue;
            }
            entry.untested = entry.untested.and(Some(NOT_REACHED));
            let may_submit = control.form.as_ref().is_some_and(|form| !form.is_local);
            let is_undone = control.pure && !view.watched && !(may_submit && control.kind == Kind::Submit);
            let disturbs = !is_undone
                && control.kind != Kind::Select
                && (!matches!(control.kind, Kind::Link | Kind::Field) || !control.handler.is_empty());
            let job = Job {
                trail: trail.then(&control.locator),
                slot,
                risk: control.risk(),
                after_risk: turn == Turn::AfterRisk,
                disturbs,
                may_write: !is_undone || may_submit || control.handler.contains("method"),
                family: control.family.clone(),
            };
            self.queue(site, job, control, &url);
        }
    }

    /// Queues a control such as "Continue" once more, since each use of it may lead to another step.
    pub fn go_on(&mut self, site: &Site, job: &Job, used: &Control, view: &View) {
        let leads_on = pattern!(r"(?i)\b(continue|next|proceed|weiter|suivant|siguiente)\b");
        let is_it = |it: &&Control| it.key == used.key && it.visible && !it.covered && it.kind != Kind::Link;
        let again = view.controls.iter().find(is_it).filter(|it| leads_on.is_match(&it.locator.label));
        let (Some(control), Some(url)) = (again, site.own(&view.url)) else { return };
        if job.trail.uses.len() >= site.config.crawl.depth {
            let what = format!("What further uses of {} on {} lead to", control.name(), shape::path_shape(&url));
            self.sampled.insert(Gap { what, why: TOO_DEEP.to_owned() });
        } else {
            self.queue(site, Job { trail: job.trail.then(&control.locator), ..job.clone() }, control, &url);
        }
    }

    fn link_is_worth_a_click(&mut self, site: &Site, link: &Control) -> bool {
        let stays = link.href.as_ref().is_some_and(|href| site.own(href).is_some());
        if !link.visible || (link.handler.is_empty() && (!stays || link.risk() != Risk::None)) {
            return false;
        }
        let clicks = self.per_group.entry((format!("links {}", link.covered), link.group.clone())).or_default();
        *clicks += 1;
        *clicks
            <= if link.is_heard() || link.shared || link.anchor_missing {
                HEARD_LINK_CLICKS_PER_GROUP
            } else {
                LINK_CLICKS_PER_GROUP
            }
    }

    fn queue(&mut self, site: &Site, job: Job, control: &Control, page: &Url) {
        let about_accounts =
            || risk::concerns_accounts(&format!("{} {} {}", page.path(), control.locator.label, control.context));
        let refusal = match site.policy.risk_refusal(job.risk, Stance::Exploring) {
            Some(DEFERRED) if job.risk == Risk::Destroys && site.config.app.login.is_some() && about_accounts() => {
                OWN_ACCOUNT
            }
            Some(DEFERRED) => return self.deferred.push(job),
            // The gate holds back whatever it sends, so it can still be found dead, or broken.
            None | Some(LOOKS_DESTRUCTIVE) => {
                let ahead = self.waiting.iter().take_while(|other| self.is_first(other)).count();
                return self.waiting.insert(if self.is_first(&job) { ahead } else { self.waiting.len() }, job);
            }
            Some(why) => why,
        };
        self.leave(&job.slot, refusal);
    }

    /// It uses first whatever these gaps name.
    pub fn after(gaps: &[Gap]) -> Self {
        let first = gaps.iter().map(|gap| pattern!(r" \(\d+ of them\)$").replace(&gap.what, "").into_owned());
        Self { first: first.collect(), ..Self::default() }
    }

    fn is_first(&self, job: &Job) -> bool {
        self.entries
            .get(&job.slot)
            .is_some_and(|entry| self.first.contains(&format!("{} on {}", entry.name, entry.page)))
    }

    fn leave(&mut self, slot: &Slot, why: &'static str) {
        if let Some(entry) = self.entries.get_mut(slot) {
            entry.untested = entry.untested.and(Some(why));
        }
    }

    pub fn knows(&self, slot: &Slot) -> bool {
        self.entries.contains_key(slot)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Job> {
        self.waiting.iter()
    }

    pub fn has_backlog(&self) -> bool {
        self.waiting.len() >= BACKLOG
    }

    /// The next controls to use. In the final stance these are the destructive ones, one of each family.
    pub fn take(&mut self, stance: Stance, most: usize) -> Vec<Job> {
        if !self.waiting.is_empty() || stance != Stance::Final {
            return self.waiting.drain(..most.min(self.waiting.len())).collect();
        }
        // The newest record goes first: it is the likeliest to be one that the audit made itself.
        let Some(next) = (0..self.deferred.len()).rev().min_by_key(|index| self.deferred[*index].risk) else {
            return Vec::new();
        };
        let job = self.deferred.remove(next);
        for twin in self
            .deferred
            .extract_if(.., |other| other.family == job.family && other.slot.0 == job.slot.0)
            .collect::<Vec<_>>()
        {
            self.leave(&twin.slot, "it destroys something, and one control of the same shape was used");
        }
        vec![job]
    }

    /// Records what became of a job. False if it turned out destructive, and has been put off.
    pub fn settle(&mut self, site: &Site, job: &Job, seen: &Observation, stance: Stance) -> bool {
        let withheld = seen.withheld().filter(|why| ![OTHER_SITE, OPENED_APART].contains(why));
        if stance != Stance::Final
            && (withheld == Some(DEFERRED) || seen.used().is_some_and(|(_, outcome)| outcome.declined))
        {
            let by_address = seen
                .traffic
                .exchanges
                .iter()
                .filter_map(|exchange| site.own(&exchange.request.url))
                .map(|url| risk::of_address(&url))
                .max();
            let job = Job { risk: by_address.unwrap_or(Risk::None).max(Risk::Destroys), ..job.clone() };
            seen.action.iter().for_each(|action| self.queue(site, job.clone(), &action.control, &seen.url));
            return false;
        }
        let untested = match seen.action.as_ref().map(|action| &action.result) {
            Some(Use::Unusable(why)) => Some(*why),
            Some(_) => withheld,
            None if matches!(seen.breakdown, Some(crate::observation::Breakdown::Hung(_))) && seen.reached => None,
            None => Some(NOT_FOUND_AGAIN),
        };
        if let Some(entry) = self.entries.get_mut(&job.slot) {
            entry.untested = entry.untested.and(untested);
            entry.reachable |= seen.used().is_some();
        }
        if let Some((control, outcome)) = seen.used()
            && let Some((_, form)) = control.form.as_ref().and_then(|form| self.forms.get_mut(&form.key))
            && (control.kind == Kind::Submit
                || outcome.effect("request").or(outcome.effect("navigation")).is_some()
                || outcome.navigated)
        {
            let refused = outcome.effect("invalid").map(|_| "the audit could not make values that its fields accept");
            *form = form.and(untested.or(refused));
        }
        true
    }

    /// Whether the control took a click in any state.
    pub fn was_reached(&self, slot: &Slot) -> bool {
        self.entries.get(slot).is_some_and(|entry| entry.reachable)
    }

    /// Every page on which the control shows, if it is wired alike on all of them.
    pub fn pages_of(&self, slot: &Slot) -> impl Iterator<Item = &String> {
        self.entries.get(slot).filter(|entry| entry.tried.len() == 1).into_iter().flat_map(|entry| &entry.pages)
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let controls = self.entries.iter().map(|((scope, key), entry)| {
            let name = format!("{} on {}", entry.name, entry.page);
            let piece = Piece::new(Sort::Control, &format!("{scope} {key}"), name, entry.untested);
            Piece { identity: crate::digest::digest(&entry.identity), ..piece }
        });
        let forms =
            self.forms.iter().map(|(key, (name, untested))| Piece::new(Sort::Form, key, name.clone(), *untested));
        controls.chain(forms).collect()
    }
}
