//! Who links to what, so that a broken address can be reported on every page that leads to it.

use std::collections::{BTreeMap, HashMap, HashSet};

use url::Url;

use super::Explorer;
use crate::checks::{self, Followed, Judgement};
use crate::discover::frontier::page_address;
use crate::observation::{Observation, Referrer};
use crate::site::features::feature;
use crate::site::http::Fetched;
use crate::site::policy::{DEFERRED, Stance};
use crate::site::view::{Role, View};
use crate::site::{path_of, risk};

const MAX_REFERRERS: usize = 100;
const MAX_OTHER_SITES: usize = 500;
/// Each takes two loads to verify, and a script may draw every anchor of a site.
const MAX_DOUBTFUL_ANCHORS: usize = 10;

#[derive(Default)]
pub struct Addresses {
    by_url: HashMap<Url, Address>,
    /// Those whose answer may be a fault, with what gives away a disguised "not found".
    suspect: BTreeMap<Url, (Fetched, Option<String>)>,
    /// Links into a part of another page, by their whole address.
    fragments: BTreeMap<Url, Referrer>,
    /// Links that look destructive, which are followed last.
    pub risky: Vec<Url>,
    /// Addresses that a script put in the address bar, and that no link leads to.
    pub client_side: HashSet<Url>,
    other_sites: usize,
}

#[derive(Default)]
struct Address {
    referrers: Vec<Referrer>,
    /// How many of the referrers have been judged; `None` while none has.
    judged: Option<usize>,
    /// It answered well, so one referrer is enough to keep.
    sound: bool,
    anchors: Option<HashSet<u64>>,
    /// Only its markup was read, and its scripts may add anchors.
    may_draw_more: bool,
}

impl Addresses {
    pub fn first_referrer(&self, url: &Url) -> Option<&Referrer> {
        self.by_url.get(url)?.referrers.first()
    }

    pub fn is_known(&self, url: &Url) -> bool {
        self.by_url.contains_key(url)
    }

    pub fn answered(&mut self, mut fetched: Fetched, disguise: Option<String>, is_suspect: bool) {
        let url = fetched.ask.url.clone();
        let address = self.by_url.entry(url.clone()).or_default();
        if is_suspect {
            fetched.body.truncate(fetched.body.floor_char_boundary(4096));
            self.suspect.insert(url, (fetched, disguise));
        } else {
            address.sound = true;
            address.referrers.truncate(1);
        }
    }

    pub fn note_anchors(&mut self, url: &Url, view: &View) {
        if !view.reads_fragment {
            self.note_anchors_in_markup(url, view);
        }
    }

    pub fn note_anchors_in_markup(&mut self, url: &Url, view: &View) {
        let address = self.by_url.entry(url.clone()).or_default();
        address.anchors = Some(view.anchors.iter().map(|anchor| feature(anchor.as_str())).collect());
        address.may_draw_more = view.reads_fragment;
    }
}

impl Explorer<'_> {
    pub(super) fn add_address(&mut self, url: Url, from: Option<Referrer>) {
        let policy = &self.lab.site.policy;
        let page = page_address(url.clone());
        let known = self.addresses.by_url.contains_key(&page);
        let by_label = || {
            from.as_ref().map_or(risk::Risk::None, |from| match from.role {
                Role::Image => risk::Risk::None,
                Role::GuardedLink => risk::of_label(&from.locator.label).max(risk::Risk::Destroys),
                _ => risk::of_label(&from.locator.label),
            })
        };
        let by_address = || policy.refusal("GET", &page, Stance::Exploring);
        let refusal =
            if known { None } else { by_address().or_else(|| policy.risk_refusal(by_label(), Stance::Exploring)) };
        if let Some(from) =
            from.as_ref().filter(|from| url != page && page.as_str() != from.page.split('#').next().unwrap_or_default())
        {
            self.addresses.fragments.entry(url).or_insert_with(|| from.clone());
        }
        if !known && refusal.is_none() {
            self.journal.note_lead(&page, from.as_ref());
        }
        let address = self.addresses.by_url.entry(page.clone()).or_default();
        if let Some(from) = from
            && !address.sound
            && address.referrers.len() < MAX_REFERRERS
            && address.referrers.iter().all(|earlier| earlier.page != from.page)
        {
            address.referrers.push(from);
        }
        match refusal {
            _ if known => {}
            None => self.frontier.add(page),
            Some(DEFERRED) => self.addresses.risky.push(page),
            Some(why) => self.leave_page(&page, why),
        }
    }

    /// Lists a page as not tested. Records of one shape are listed once.
    pub(super) fn leave_page(&mut self, url: &Url, why: &str) {
        let shape = crate::site::shape::path_shape(url);
        let listed = self
            .record
            .gaps
            .iter()
            .filter(|gap| gap.why == why && crate::site::shape::path_shape(&self.lab.site.url(&gap.what)) == shape)
            .count();
        self.record.gap(if listed < 3 { path_of(url).to_owned() } else { format!("More like {shape}") }, why);
        self.pages_failed += 1;
    }

    /// Takes in the links and images of a page or of a state of it.
    pub(super) fn add_links(&mut self, seen: &Observation, view: &View) {
        for (address, locator, role) in view.references() {
            match self.lab.site.own(address) {
                // The page may be the answer to a POST, whose address a GET cannot open.
                Some(url)
                    if Url::parse(&view.url).is_ok_and(|here| page_address(here) == page_address(url.clone())) => {}
                Some(url) => {
                    let from = seen.referrer(view, locator, role);
                    self.add_address(url, Some(from));
                }
                None if role != Role::Image => self.list_other_site(address),
                None => {}
            }
        }
        for frame in &view.foreign_frames {
            self.record.gap(format!("The frame {frame}"), "it is of another origin, so the audit cannot look inside");
        }
    }

    pub(super) fn list_other_site(&mut self, address: &str) {
        if address.starts_with("http") && self.addresses.other_sites < MAX_OTHER_SITES {
            let before = self.record.gaps.len();
            self.record.gap(address, "it is on another site; such links are listed, not followed");
            self.addresses.other_sites += self.record.gaps.len() - before;
        }
    }

    /// Judges each suspect address once for every page that leads to it.
    pub(super) fn judge_links(&mut self) {
        let site = &self.lab.site;
        for (url, (fetched, disguise)) in &self.addresses.suspect {
            let Some(address) = self.addresses.by_url.get_mut(url) else { continue };
            let unjudged = address.referrers[address.judged.unwrap_or_default()..].iter().map(Some);
            for from in unjudged.chain(
                (address.judged.is_none() && address.referrers.is_empty() && !self.addresses.client_side.contains(url))
                    .then_some(None),
            ) {
                self.record.add(
                    checks::judge_address(
                        site,
                        &Followed { fetched, from, disguise: disguise.as_deref(), undressed: None },
                    ),
                    None,
                );
            }
            address.judged = Some(address.referrers.len());
        }
        self.judge_fragments();
    }

    fn judge_fragments(&mut self) {
        let mut doubtful = 0;
        for (url, from) in std::mem::take(&mut self.addresses.fragments) {
            let Some(address) = self.addresses.by_url.get(&page_address(url.clone())) else { continue };
            let Some(anchors) = &address.anchors else { continue };
            let claim = checks::missing_anchor(&url, &from, |anchor| anchors.contains(&feature(anchor)));
            let is_doubtful = claim.is_some() && address.may_draw_more;
            doubtful += usize::from(is_doubtful);
            if is_doubtful && doubtful > MAX_DOUBTFUL_ANCHORS {
                let why = "the page's markup lacks it, and the page was not run to see whether a script draws it";
                self.record.gap(format!("The anchor {}", path_of(&url)), why);
            } else {
                self.record.add(Judgement { claims: claim.into_iter().collect(), gaps: Vec::new() }, None);
            }
        }
    }
}
