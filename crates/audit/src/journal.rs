//! What exploring learns of each page that is of use afterwards: to drift, to the next delta run, and to the checks
//! on lists and restarts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use reflexion_core::{Carried, Gap, Locator, counted};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::inputs::Inputs;
use crate::observation::{Observation, Referrer, Trail};
use crate::site::http::Fetched;
use crate::site::policy::is_safe;
use crate::site::view::{Control, Kind, Role, View};
use crate::site::{Site, path_of, shape};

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
    pub current: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PageState {
    /// Digests of its markup without the data, as it was before and after the run's writes.
    pub loose: Vec<String>,
    /// The same with the data.
    pub exact: Vec<String>,
    /// Its scripts, styles, images and frames, each with a digest.
    #[serde(with = "as_pairs")]
    pub needs: BTreeMap<String, String>,
    /// It relies on the server for more than these.
    pub talks: bool,
    /// A list on it may be empty. Data changes unseen, so that is looked at in every run.
    pub says_empty: bool,
    pub calls: BTreeSet<String>,
    pub leads: Vec<Lead>,
    /// How many controls were used on it.
    pub used: usize,
    pub tested_at: Timestamp,
    #[serde(skip)]
    pub is_carried: bool,
    #[serde(skip)]
    pub is_unsettled: bool,
    /// Nothing on it is left to try.
    #[serde(skip)]
    pub is_closed: bool,
}

/// The ledger masks a value whose key sounds like a secret's name, as `/static/token.js` does.
mod as_pairs {
    use super::*;

    pub fn serialize<S: serde::Serializer>(map: &BTreeMap<String, String>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(map)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<BTreeMap<String, String>, D::Error> {
        Vec::deserialize(from).map(BTreeMap::from_iter)
    }
}

/// An address that was first found on a page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lead {
    pub to: String,
    /// The controls that reveal its link, and the link.
    pub by: Option<(Vec<Locator>, Locator)>,
}

/// A quick look at a page's text, to choose the pages that are worth a proper one.
fn may_say_empty(text: &str) -> bool {
    pattern!(r"(?i)\b(no|0) \w+|\bnothing\b|\bempty\b|\bhave any\b|\banything yet\b|\byour first\b").is_match(text)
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
    pub fn begin_page(&mut self, fetched: &Fetched, prints: [String; 2]) {
        let [loose, exact] = prints.map(|print| vec![print]);
        let state = PageState { loose, exact, tested_at: Timestamp::now(), ..PageState::default() };
        self.pages.insert(path_of(&fetched.ask.url).to_owned(), state);
    }

    pub fn note_lead(&mut self, url: &Url, from: Option<&Referrer>) {
        let page = self.current.as_ref().and_then(|current| self.pages.get_mut(current));
        if let Some(page) = page.filter(|page| page.leads.len() < MAX_LEADS && !page.is_carried) {
            let by = from.map(|from| (from.trail.uses.clone(), from.locator.clone()));
            let is_plain = from.is_none_or(|from| matches!(from.role, Role::Link | Role::ScriptedLink));
            page.leads.extend(is_plain.then(|| Lead { to: path_of(url).to_owned(), by }));
        }
    }

    /// Takes in a visit, or a use of a control.
    pub fn note(&mut self, site: &Site, seen: &Observation) {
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
