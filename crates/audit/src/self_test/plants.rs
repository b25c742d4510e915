//! Chooses where to plant faults: only where the app works now, and so that none hides another.

use std::collections::HashSet;

use reflexion_core::{PlantKind, Report};
use url::Url;

use super::seed::Seed;
use super::survey::{Stop, is_fair};
use crate::digest::digest;
use crate::lab::Lab;
use crate::site::http::Ask;
use crate::site::risk::Risk;
use crate::site::shape;
use crate::site::view::{Control, Kind};

/// Addresses that are read in search of each one that works.
const TRIES_PER_ADDRESS: usize = 4;

/// What no two seeds may share, with a seed that would claim it.
type Candidate = (String, Seed);

struct Chooser<'a> {
    lab: &'a Lab,
    stops: &'a [Stop],
    before: &'a Report,
    taken: HashSet<String>,
}

fn can_die(control: &Control) -> bool {
    matches!(control.kind, Kind::Click | Kind::Submit)
        && control.must_act()
        && !control.selected
        && control.risk() == Risk::None
}

/// A submit input is named by its value, or else by the browser.
fn can_lose_name(control: &Control) -> bool {
    matches!(control.kind, Kind::Field | Kind::Select)
        || control.tag == "button"
        || (control.tag == "a" && control.href.is_some())
}

/// Up to `most` of each kind.
pub async fn choose(lab: &Lab, stops: &[Stop], before: &Report, most: usize) -> Vec<Seed> {
    let mut chooser = Chooser { lab, stops, before, taken: HashSet::new() };
    let mut errors = chooser.spread(most * TRIES_PER_ADDRESS, Chooser::linked_addresses);
    errors.extend(chooser.spread(most, Chooser::calls));
    let mut seeds = Vec::new();
    for seed in errors {
        if seeds.len() < most && chooser.answers(&seed).await {
            seeds.push(seed);
        }
    }
    // A page whose data fails may draw nothing to plant in.
    let starved: Vec<_> = seeds.iter().filter(|seed| seed.label.is_empty()).map(|seed| seed.page.clone()).collect();
    let failing: Vec<_> = seeds.iter().map(|seed| seed.target.clone()).collect();
    let mut others = chooser.spread(most, |it, stop| it.controls(stop, PlantKind::HandlerRemoved, can_die));
    others.extend(chooser.spread(most, |it, stop| it.controls(stop, PlantKind::LabelLost, can_lose_name)));
    for seed in chooser.spread(most, |it, stop| it.spare_links(stop, &failing)) {
        others.extend(chooser.answers(&seed).await.then_some(seed));
    }
    seeds.extend(others.into_iter().filter(|seed| !starved.contains(&seed.page)));
    seeds
}

impl Chooser<'_> {
    /// Takes one from each page in turn. The order looks random, and is the same in every run.
    fn spread(&mut self, most: usize, candidates: impl Fn(&Self, &Stop) -> Vec<Candidate>) -> Vec<Seed> {
        let mut pages: Vec<_> = self.stops.iter().map(|stop| candidates(self, stop)).collect();
        for page in &mut pages {
            page.retain(|(_, seed)| !self.before.findings.iter().any(|finding| seed.is_told_by(finding)));
            page.sort_by_cached_key(|(key, seed)| digest(&format!("{} {key}", seed.kind)));
        }
        pages.sort_by_cached_key(|page| page.first().map(|(_, seed)| digest(&format!("{} {}", seed.kind, seed.page))));
        let mut seeds = Vec::new();
        while pages.iter().any(|page| !page.is_empty()) {
            for page in &mut pages {
                let free = std::iter::from_fn(|| page.pop()).find(|(key, _)| !self.taken.contains(key));
                if let Some((key, seed)) = free.filter(|_| seeds.len() < most) {
                    self.taken.insert(key);
                    seeds.push(seed);
                }
            }
        }
        seeds
    }

    async fn answers(&self, seed: &Seed) -> bool {
        self.lab.fetch(Ask::get(self.lab.site.url(&seed.target))).await.is_ok()
    }

    fn controls(&self, stop: &Stop, kind: PlantKind, fits: fn(&Control) -> bool) -> Vec<Candidate> {
        let is_in_doubt = |label: &str| {
            let quoted = format!("“{label}”");
            self.before.gaps.iter().any(|gap| gap.what.starts_with("Whether") && gap.what.contains(&quoted))
        };
        let usable = stop.view.controls.iter().filter(|control| {
            let (selector, label) = (&control.locator.selector, &control.locator.label);
            (control.visible && !control.covered && !control.disabled && fits(control))
                && !(label.is_empty() || selector.contains(">>>") || is_in_doubt(label))
        });
        let candidate = |control: &Control| {
            let (label, selector) = (control.locator.label.clone(), control.locator.selector.clone());
            (control.group.clone(), Seed { everywhere: control.shared, label, selector, ..Seed::new(kind, &stop.name) })
        };
        usable.map(candidate).collect()
    }

    /// One route's faults are one finding, so it gets one seed. The pages of the walk must go on working.
    fn failing(&self, stop: &Stop, url: &Url, label: &str) -> Option<Candidate> {
        let is_walked = self.stops.iter().any(|it| it.name.split('#').next() == Some(url.path()));
        let (target, label) = (url.path().to_owned(), label.to_owned());
        let seed = Seed { target, label, ..Seed::new(PlantKind::ServerError, &stop.name) };
        (!is_walked && url.path() != self.lab.site.start.path()).then(|| (shape::path_shape(url), seed))
    }

    fn linked_addresses(&self, stop: &Stop) -> Vec<Candidate> {
        let plain = stop.links(self.lab).filter(|(link, _)| !link.scripted && !link.locator.label.is_empty());
        plain.filter_map(|(link, url)| self.failing(stop, &url, &link.locator.label)).collect()
    }

    /// Only those of a page that leads to no other, and that no other page makes.
    fn calls(&self, stop: &Stop) -> Vec<Candidate> {
        let others = || self.stops.iter().filter(|other| other.name != stop.name);
        let is_leaf = stop.from.is_some() && others().all(|other| other.from.as_ref() != Some(&stop.name));
        let is_own = |url: &&Url| others().flat_map(|other| &other.calls).all(|call| call.path() != url.path());
        let own = stop.calls.iter().filter(|url| is_leaf && is_fair(self.lab, url)).filter(is_own);
        // The first to fail may keep the others from being made.
        own.filter_map(|url| self.failing(stop, url, "")).take(1).collect()
    }

    /// Links that are the way to no other seed.
    fn spare_links(&self, stop: &Stop, failing: &[String]) -> Vec<Candidate> {
        let leads_on = |url: &Url| {
            let mut next = self.stops.iter().filter(|other| other.from.as_ref() == Some(&stop.name));
            next.any(|other| other.name == url.path()) || failing.iter().any(|path| path == url.path())
        };
        let spare = stop.links(self.lab).filter(|(link, url)| {
            !(link.scripted || link.locator.label.is_empty() || link.locator.selector.contains(">>>"))
                && shape::hash_route(url).is_none()
                && !leads_on(url)
        });
        let candidate = |(link, url): (&crate::site::view::Link, Url)| {
            let (target, label) = (url.path().to_owned(), link.locator.label.clone());
            let moved = format!("/moved{target}");
            let key = format!("link to {}", shape::path_shape(&url));
            (key, Seed { target, moved, label, ..Seed::new(PlantKind::LinkBroken, &stop.name) })
        };
        spare.map(candidate).collect()
    }
}
