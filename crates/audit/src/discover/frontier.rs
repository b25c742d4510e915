//! The addresses found so far, and which of them are worth a request and a visit.
//!
//! Addresses of one shape form a group. Every address is first read by plain HTTP, which is cheap; it gets a
//! visit in the browser if its markup has a control, handler or kind of element that its group has not shown.
//! A group ends only after a long run of addresses with nothing new.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use reflexion_core::{Count, Gap};
use url::Url;

use crate::site::features::feature;
use crate::site::markup::Markup;
use crate::site::shape;
use crate::site::view::{Kind, View};

/// Addresses read with nothing new before a group ends: records, and variants of one page's query.
const STALE_RECORDS: usize = 150;
const STALE_QUERIES: usize = 20;
const STALE_FILES: usize = 8;
/// Visits with nothing new before a group is only read. Markup cannot vouch for a page that scripts draw.
const STALE_VISITS: usize = 2;
const STALE_SHELL_VISITS: usize = 8;
const MAX_VISITS_PER_GROUP: usize = 60;
/// A folder with more named children than this holds records.
const MAX_NAMED_CHILDREN: usize = 30;
const BATCH: usize = 32;
const BATCH_PER_GROUP: usize = 8;
const MAX_ADDRESSES: usize = 100_000;

#[derive(Default)]
struct Group {
    waiting: VecDeque<Url>,
    features: HashSet<u64>,
    query_keys: HashSet<String>,
    read: usize,
    stale_reads: usize,
    visited: usize,
    stale_visits: usize,
    /// Pages that were read and showed nothing new.
    alike: usize,
    /// Pages that showed something new when the group had had all its visits.
    over_limit: usize,
    unread: usize,
    /// Pages whose links were not followed.
    unfollowed: usize,
    has_pages: bool,
}

#[derive(Default)]
pub struct Frontier {
    groups: BTreeMap<String, Group>,
    known: HashMap<Url, String>,
    children: HashMap<String, HashSet<String>>,
    /// Groups and paths that the last run did not reach, each with its turn.
    first: HashMap<String, usize>,
    /// No address that was found is left unread.
    reads_all: bool,
    /// No page is passed over for being like others, unless only its query differs.
    visits_all: bool,
}

/// The address without a fragment that only names a part of the page.
pub fn page_address(mut url: Url) -> Url {
    if shape::hash_route(&url).is_none() {
        url.set_fragment(None);
    }
    url
}

/// Whether a group's addresses differ only in their query.
fn holds_variants(group: &str) -> bool {
    group.ends_with('…')
}

impl Frontier {
    /// It takes first whatever these gaps name.
    pub fn after(gaps: &[Gap]) -> Self {
        let paths = gaps.iter().flat_map(|gap| gap.what.split_whitespace()).filter(|word| word.starts_with('/'));
        let mut first = HashMap::new();
        for (turn, path) in paths.enumerate() {
            first.entry(path.to_owned()).or_insert(turn);
        }
        Self { first, ..Self::default() }
    }

    pub fn of_every_link() -> Self {
        Self { reads_all: true, ..Self::default() }
    }

    pub fn of_every_page() -> Self {
        Self { visits_all: true, ..Self::default() }
    }

    fn group_name(&mut self, url: &Url) -> String {
        let mut name = String::new();
        for segment in shape::path_shape(url).split('/').skip(1) {
            let named = self.children.entry(name.clone()).or_default();
            if named.len() < MAX_NAMED_CHILDREN {
                named.insert(segment.to_owned());
            }
            name = format!("{name}/{}", if named.contains(segment) { segment } else { "*" });
        }
        let pairs: Vec<_> = url.query_pairs().collect();
        match pairs.as_slice() {
            [] => name,
            [(key, value)] if shape::is_id(value) => format!("{name}?{key}={{id}}"),
            _ => format!("{name}?…"),
        }
    }

    /// The group of an address that has been added.
    pub fn group_of(&self, url: &Url) -> Option<&str> {
        self.known.get(url).map(String::as_str)
    }

    /// Puts an address in its group without queueing it.
    pub fn know(&mut self, url: Url) {
        let name = self.group_name(&url);
        self.known.insert(url, name);
    }

    pub fn add(&mut self, url: Url) {
        if !self.known.contains_key(&url) && self.known.len() < MAX_ADDRESSES {
            self.know(url.clone());
            self.group(&url).waiting.push_back(url.clone());
        }
    }

    pub fn has_waiting(&self) -> bool {
        self.groups.values().any(|group| !group.waiting.is_empty())
    }

    /// The next addresses to read. A few from each group, so that what they show can end it early.
    pub fn next_batch(&mut self, most: usize) -> Vec<Url> {
        let mut batch = Vec::new();
        let turn = |name: &String, group: &Group| {
            let next = crate::site::path_of(group.waiting.front()?);
            self.first.get(next).or_else(|| self.first.get(name)).copied()
        };
        let mut groups: Vec<_> = self.groups.iter_mut().map(|(name, group)| (turn(name, group), name, group)).collect();
        if groups.iter().any(|(turn, ..)| turn.is_some()) {
            groups.retain(|(turn, ..)| turn.is_some());
            groups.sort_by_key(|(turn, ..)| *turn);
        }
        for (_, name, group) in groups {
            let full =
                if self.reads_all { most.min(BATCH * 4) } else { (batch.len() + BATCH_PER_GROUP).min(BATCH).min(most) };
            while batch.len() < full
                && let Some(url) = group.waiting.pop_front()
            {
                let limit = match group.has_pages {
                    true if holds_variants(name) => STALE_QUERIES,
                    false if holds_variants(name) || name.contains('.') => STALE_FILES,
                    _ => STALE_RECORDS,
                };
                let new_keys = url
                    .query_pairs()
                    .filter(|(key, _)| group.query_keys.len() < 40 && group.query_keys.insert(key.to_string()))
                    .count();
                let is_due = self.reads_all || (self.visits_all && !holds_variants(name));
                if is_due || group.stale_reads < limit || new_keys > 0 {
                    group.read += 1;
                    group.stale_reads += 1;
                    batch.push(url);
                } else {
                    group.unread += 1;
                }
            }
        }
        batch
    }

    fn group(&mut self, url: &Url) -> &mut Group {
        self.groups.entry(self.known.get(url).cloned().unwrap_or_default()).or_default()
    }

    fn is_variant(&self, url: &Url) -> bool {
        self.group_of(url).is_some_and(holds_variants)
    }

    /// Takes note of a page's markup, and says whether the page is worth a visit.
    pub fn wants_visit(&mut self, url: &Url, markup: &Markup) -> bool {
        // Variants of one page's query can lead on without end.
        let is_due = self.visits_all && !self.is_variant(url);
        let group = self.group(url);
        group.has_pages = true;
        let is_new = markup.features.iter().filter(|feature| group.features.insert(**feature)).count() > 0;
        let unsettled = group.stale_visits < if markup.is_shell { STALE_SHELL_VISITS } else { STALE_VISITS };
        if !is_new && !unsettled && !is_due {
            group.alike += 1;
            return false;
        }
        if group.visited >= MAX_VISITS_PER_GROUP && !is_due {
            group.over_limit += 1;
            return false;
        }
        if is_new {
            (group.stale_reads, group.stale_visits) = (0, 0);
        } else {
            group.stale_visits += 1;
        }
        group.visited += 1;
        true
    }

    /// Whether a page's links are followed where all are read. Variants of one page's query can lead on without end.
    pub fn wants_links(&mut self, url: &Url, markup: &Markup) -> bool {
        let is_variant = self.is_variant(url);
        let group = self.group(url);
        group.has_pages = true;
        let is_new = markup.features.iter().filter(|feature| group.features.insert(**feature)).count() > 0;
        group.stale_visits += usize::from(!is_new);
        let is_spent = is_variant && !is_new && group.stale_visits > STALE_VISITS;
        group.unfollowed += usize::from(is_spent);
        !is_spent
    }

    /// Counts a page that an earlier run visited as that visit did, so that no other is visited in its place.
    pub fn carried(&mut self, url: &Url, markup: &Markup) {
        if !self.wants_visit(url, markup) {
            let group = self.group(url);
            let counted = if group.alike > 0 { &mut group.alike } else { &mut group.over_limit };
            *counted -= 1;
        }
    }

    /// Takes note of the controls and handlers that a visit showed. New ones keep the group open.
    pub fn visited(&mut self, url: &Url, view: &View) {
        let group = self.group(url);
        let first = !group.features.contains(&feature("visited"));
        let controls = view
            .controls
            .iter()
            .filter(|control| control.kind != Kind::Link)
            .map(|control| feature((&control.family, &control.wiring)));
        let is_new = controls.chain([feature("visited")]).filter(|feature| group.features.insert(*feature)).count() > 0;
        if is_new && !first {
            (group.stale_reads, group.stale_visits) = (0, 0);
        }
    }

    /// How many pages were found and not visited, with the reasons. `stopped` is why work ended early.
    pub fn left_out(&self, stopped: &str) -> (Count, Vec<Gap>) {
        let mut gaps = Vec::new();
        let mut count = Count::default();
        for (name, group) in &self.groups {
            gaps.extend((group.unfollowed > 0).then(|| Gap {
                what: format!("The links on {} more like {name}", group.unfollowed),
                why: "they are variants of one page's query, and their markup showed nothing new".to_owned(),
            }));
            let reasons = [
                (
                    group.alike,
                    "they were read by HTTP and have the same controls and handlers as pages that were visited",
                ),
                (group.over_limit, "their group had had the most visits that one group gets"),
                (group.unread, "a long run of addresses of the same shape had shown nothing new"),
                (group.waiting.len(), stopped),
            ];
            for (number, why) in reasons.into_iter().filter(|(number, _)| *number > 0) {
                count.total += if group.has_pages || group.read == 0 { number } else { 0 };
                let what = match group.waiting.front() {
                    Some(url) if number == 1 && why == stopped => crate::site::path_of(url).to_owned(),
                    _ => format!("{number} more like {name}"),
                };
                gaps.push(Gap { what, why: why.to_owned() });
            }
        }
        (count, gaps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crawl(frontier: &mut Frontier, features_of: impl Fn(&Url) -> Vec<u64>) -> Vec<String> {
        let mut visits = Vec::new();
        while let batch @ [_, ..] = frontier.next_batch(BATCH).as_slice() {
            for url in batch {
                if frontier
                    .wants_visit(url, &Markup { features: features_of(url).into_iter().collect(), ..Markup::default() })
                {
                    visits.push(url.path().to_owned());
                }
            }
        }
        visits
    }

    #[test]
    fn a_page_that_differs_from_its_siblings_is_visited() {
        let mut frontier = Frontier::default();
        (1..=10_000).for_each(|id| frontier.add(Url::parse(&format!("http://localhost/item/{id}")).unwrap()));
        let visits = crawl(&mut frontier, |url| if url.path() == "/item/90" { vec![1, 2] } else { vec![1] });
        assert!(visits.contains(&"/item/90".to_owned()) && visits.len() < 10, "{visits:?}");
        assert_eq!(frontier.left_out("").0.total + visits.len(), 10_000);
    }
}
