//! What exploring learns of each page that is of use afterwards: to drift, to the next delta run, and to the checks
//! on lists and restarts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use reflexion_core::{Carried, Gap, counted};
use url::Url;

use super::{Explorer, OUT_OF_TIME};
use crate::delta::{Lead, PageState, fingerprint};
use crate::discover::piece;
use crate::discover::plan::NOT_REACHED;
use crate::hidden_data::may_say_empty;
use crate::inputs::Inputs;
use crate::observation::{Observation, Referrer, Role, Trail};
use crate::page::{Control, Kind, NOT_FOUND_AGAIN, View};
use crate::site::http::{Ask, Fetched};
use crate::site::policy::is_safe;
use crate::site::{NONSENSE_PATH, Site, path_of, shape};

const MAX_LEADS: usize = 300;
const MAX_NEEDS: usize = 200;

#[derive(Default)]
pub struct Journal {
    /// Those that were visited or carried over, by address.
    pub pages: BTreeMap<String, PageState>,
    /// Names of the pages that are there, visited or not.
    pub present: BTreeSet<String>,
    /// Those of them that come and go with the data.
    pub records: BTreeSet<String>,
    /// By the page that has them from the start, or by "" if they are on every page or come with a click:
    /// each label, with the keys of its controls.
    pub controls: BTreeMap<String, BTreeMap<String, HashSet<String>>>,
    pub used: HashSet<String>,
    /// Operations that the app's own API description has.
    pub operations: Vec<String>,
    pub saying_empty: BTreeSet<String>,
    /// Ways to put in something that can be recognised.
    pub writers: Vec<Trail>,
    /// Listed only for the streams `security` and `privacy`.
    pub inputs: Inputs,
    pub gaps: BTreeSet<Gap>,
    /// Every page that could be found was seen in a browser.
    pub is_whole: bool,
    /// The page whose links are being taken in.
    pub(super) current: Option<String>,
}

/// The number that makes a synthetic value unique, if the action sent one to the server.
pub fn mark_in(seen: &Observation) -> Option<String> {
    let writes = seen.traffic.exchanges.iter().filter(|exchange| exchange.caused && !is_safe(&exchange.request.method));
    let accepted = writes.filter(|exchange| exchange.request.status.is_some_and(|status| status < 400));
    let mut bodies = accepted.filter_map(|exchange| exchange.request.body.as_deref());
    bodies.find_map(|body| Some(pattern!(r"(?:(?:note|Neill)(?: |\+|%20)|zoe)(\d{5})").captures(body)?[1].to_owned()))
}

/// Controls of a record come and go with the data, which is no drift.
fn is_fixture(control: &Control) -> bool {
    let in_record = pattern!(r"(^| )(tr|li|article|option)\b|#\S*\d").is_match(&control.locator.selector);
    let label = &control.locator.label;
    control.kind != Kind::Link
        && (control.shared || !in_record)
        && label.contains(char::is_alphabetic)
        && !pattern!("(?i)zo[eë]").is_match(label)
}

impl Journal {
    pub(super) fn begin_page(&mut self, fetched: &Fetched, prints: [String; 2]) {
        let [loose, exact] = prints.map(|print| vec![print]);
        let state = PageState { loose, exact, tested_at: jiff::Timestamp::now(), ..PageState::default() };
        self.pages.insert(path_of(&fetched.ask.url).to_owned(), state);
    }

    pub(super) fn note_lead(&mut self, url: &Url, from: Option<&Referrer>) {
        let page = self.current.as_ref().and_then(|current| self.pages.get_mut(current));
        if let Some(page) = page.filter(|page| page.leads.len() < MAX_LEADS && !page.is_carried) {
            let by = from.map(|from| (from.trail.uses.clone(), from.locator.clone()));
            let is_plain = from.is_none_or(|from| matches!(from.role, Role::Link | Role::ScriptedLink));
            page.leads.extend(is_plain.then(|| Lead { to: path_of(url).to_owned(), by }));
        }
    }

    /// Takes in a visit, or a use of a control.
    pub(super) fn note(&mut self, site: &Site, seen: &Observation) {
        self.current = Some(seen.trail.path.clone());
        if let Some((control, _)) = seen.used().filter(|_| seen.withheld().is_none()) {
            self.used.insert(control.key.clone());
        }
        if mark_in(seen).is_some() && self.writers.len() < 20 {
            self.writers.push(seen.trail.clone());
        }
        let Some(page) = self.pages.get_mut(&seen.trail.path) else { return };
        page.used += usize::from(seen.used().is_some());
        page.is_unsettled |= seen.breakdown.is_some() && seen.trail.uses.is_empty();
        page.talks |= seen.used().is_some_and(|(_, outcome)| outcome.navigated || outcome.effect("message").is_some());
        let mut wrote = false;
        for exchange in seen.traffic.exchanges.iter().filter(|exchange| exchange.request.withheld.is_none()) {
            let (request, Some(url)) = (&exchange.request, site.own(&exchange.request.url)) else { continue };
            let is_asset = matches!(request.kind.as_str(), "Script" | "Stylesheet" | "Image" | "Font")
                || (request.kind == "Document" && !request.main_frame);
            if is_asset && page.needs.len() < MAX_NEEDS {
                page.needs.entry(path_of(&url).to_owned()).or_default();
            } else if exchange.is_call() || request.kind == "EventSource" || !is_safe(&request.method) {
                wrote |= !is_safe(&request.method);
                page.talks = true;
                page.calls.insert(shape::endpoint(&request.method, &url));
            }
        }
        if let Some(view) =
            seen.view.as_ref().filter(|_| !wrote && seen.used().is_none_or(|(_, outcome)| !outcome.navigated))
        {
            self.note_view(seen, view);
        }
    }

    fn note_view(&mut self, seen: &Observation, view: &View) {
        let (page, at_start) = (seen.page(), seen.trail.uses.is_empty());
        if at_start && seen.url.query().is_some() {
            return;
        }
        if at_start && may_say_empty(&view.text) && !shape::path_shape(&seen.url).contains("{id}") {
            self.saying_empty.insert(page.clone());
            self.pages.entry(page.clone()).and_modify(|page| page.says_empty = true);
        }
        self.controls.entry(page.clone()).or_default();
        for control in view.controls.iter().filter(|control| is_fixture(control)) {
            let label = pattern!(r"\d+").replace_all(&control.locator.label, "0").into_owned();
            let is_own = !control.shared && (at_start || self.controls[&page].contains_key(&label));
            let labels = self.controls.entry(if is_own { page.clone() } else { String::new() }).or_default();
            labels.entry(label).or_default().insert(control.key.clone());
        }
    }

    pub fn carried(&self) -> impl Iterator<Item = Carried> {
        self.pages.iter().filter(|(_, page)| page.is_carried).map(|(path, page)| Carried {
            what: if page.used == 0 {
                path.clone()
            } else {
                format!("{path} and its {}", counted(page.used, "control"))
            },
            tested_at: page.tested_at,
        })
    }

    pub fn carries_any(&self) -> bool {
        self.pages.values().any(|page| page.is_carried)
    }
}

/// Whether a page such as `/items/milk` is a record's: the source does not name it, and it has a twin or a route for any name.
fn is_record(site: &Site, name: &str, pages: &BTreeMap<String, PageState>) -> bool {
    let Some((parent, last)) = name.trim_end_matches('/').rsplit_once('/').filter(|(parent, _)| !parent.is_empty())
    else {
        return false;
    };
    let print = |name: &str| pages.get(name).and_then(|page| page.loose.first());
    let mut siblings = pages.keys().filter(|other| {
        *other != name && other.trim_end_matches('/').rsplit_once('/').is_some_and(|(it, _)| it == parent)
    });
    // One that was read and not visited is like those that were.
    let has_twin = siblings.any(|other| print(name).is_none_or(|own| Some(own) == print(other)));
    let Some(source) = site.source() else { return has_twin };
    let (own, any) = (source.route("GET", name), source.route("GET", &format!("{parent}{NONSENSE_PATH}")));
    let is_file = source.has_file_named(last);
    !is_file && (own.is_some() && own == any || has_twin && own.is_none() && source.text(name, name).is_none())
}

impl Explorer<'_> {
    /// Takes a page from the last run, and goes on to where it led then.
    pub(super) fn carry(&mut self, url: &Url, state: &PageState) {
        let (site, path) = (&self.lab.site, path_of(url));
        self.journal.pages.insert(path.to_owned(), PageState { is_carried: true, ..state.clone() });
        self.journal.saying_empty.extend(state.says_empty.then(|| path.to_owned()));
        self.endpoints.carried.extend(state.calls.iter().cloned());
        // The ledger masks personal data, also in an address.
        for lead in state.leads.iter().filter(|lead| !pattern!(r"\[[a-z-]+\]").is_match(&lead.to)) {
            let from = lead.by.clone().map(|(uses, locator)| Referrer {
                trail: Trail { path: path.to_owned(), uses },
                page: url.to_string(),
                locator,
                role: Role::ScriptedLink,
                angle: reflexion_core::Angle::Browser,
            });
            self.add_address(site.url(&lead.to), from);
        }
    }

    /// Records how the pages and their files stand at the end, and which pages were not done with.
    pub async fn close_journal(&mut self, unverified: &[Gap]) {
        let lab = self.lab;
        self.journal.is_whole = self.stopped.is_none() && !self.page_limit_reached && lab.browser.is_ok();
        let Journal { present, pages, records, .. } = &mut self.journal;
        *records = present.iter().filter(|name| is_record(&lab.site, name, pages)).cloned().collect();
        let passing = [NOT_REACHED, NOT_FOUND_AGAIN, OUT_OF_TIME];
        let open: Vec<_> = piece::gaps(&self.plan.pieces())
            .into_iter()
            .filter(|gap| passing.contains(&gap.why.as_str()))
            .chain(unverified.iter().cloned())
            .collect();
        // A shard cannot tell whether the others are done with a page.
        let unplaced =
            !unverified.is_empty() || self.stopped.is_some() || lab.browser.is_err() || self.options.shard.is_some();
        let fresh: Vec<_> = self
            .journal
            .pages
            .iter()
            .filter(|(_, page)| !page.is_carried && !unplaced)
            .map(|(path, page)| (path.clone(), page.needs.clone()))
            .collect();
        let closing = lab.each(fresh, async |(path, mut needs)| {
            // The audit's own writes may have changed the page, and the next run will find it so.
            let again = if lab.site.policy.writes {
                Some(self.in_time(lab.fetch(Ask::get(lab.site.url(&path)))).await?)
            } else {
                None
            };
            for (need, digest) in &mut needs {
                *digest = self.in_time(self.delta.digest_of(lab, need)).await?;
            }
            Some((path, needs, again.map(|again| fingerprint(&again, &crate::discover::markup::read(&again)))))
        });
        let closed: Vec<_> = closing.await.into_iter().flatten().collect();
        self.journal.pages.values_mut().for_each(|page| page.is_closed = page.is_carried);
        for (path, needs, prints) in closed {
            let Some(page) = self.journal.pages.get_mut(&path) else { continue };
            let is_open = open
                .iter()
                .any(|gap| gap.what.split(" (").next().is_some_and(|what| what.ends_with(&format!(" on {path}"))));
            (page.needs, page.is_closed) = (needs, !is_open && !page.is_unsettled);
            for (known, print) in [&mut page.loose, &mut page.exact].into_iter().zip(prints.into_iter().flatten()) {
                known.extend((!known.contains(&print)).then_some(print));
            }
        }
    }
}
