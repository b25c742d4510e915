//! What exploring has turned up so far.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use reflexion_core::rules::SERVER_LOG_ERROR;
use reflexion_core::{Fault, Gap, Severity, Timing, TimingKind};

use crate::checks::{Claim, Judgement};
use crate::digest::digest;
use crate::discover::plan::Slot;
use crate::findings::id_of;
use crate::observation::{Observation, Referrer};
use crate::page::stays_open;
use crate::site::http::Fetched;
use crate::site::{Site, shape};

/// One cause may show on every page; past this many places, more add nothing.
const MAX_CLAIMS_PER_CAUSE: usize = 300;

/// Something that the audit did to the server, kept so that a logged error can be tied to it.
pub struct Trace {
    pub started: Instant,
    pub ended: Instant,
    pub wrote: bool,
    /// The claim to raise if it was the cause, still without the error's own words.
    pub claim: Claim,
}

#[derive(Default)]
pub struct Record {
    pub claims: Vec<Claim>,
    pub gaps: BTreeSet<Gap>,
    pub traces: Vec<Trace>,
    /// Times at which the server was fed made-up ids, and may have logged what it thought of them.
    pub excused: Vec<std::ops::Range<Instant>>,
    /// By finding, the endpoint whose probe raised it; `None` if anything else raised it too.
    origins: BTreeMap<String, Option<String>>,
    times: BTreeMap<(TimingKind, String), Vec<Duration>>,
    per_cause: HashMap<Fault, usize>,
    claimed: HashSet<String>,
}

impl Record {
    pub fn add(&mut self, judgement: Judgement, slot: Option<&Slot>) {
        self.origins.extend(judgement.claims.iter().map(|claim| (id_of(claim), None)));
        self.keep(judgement, slot);
    }

    pub fn add_probed(&mut self, judgement: Judgement, endpoint: &str) {
        for claim in &judgement.claims {
            self.origins.entry(id_of(claim)).or_insert_with(|| Some(endpoint.to_owned()));
        }
        self.keep(judgement, None);
    }

    /// The findings that only a probe raised, each with its endpoint.
    pub fn by_probe(&self) -> Vec<(String, String)> {
        self.origins.iter().filter_map(|(id, endpoint)| Some((id.clone(), endpoint.clone()?))).collect()
    }

    fn keep(&mut self, judgement: Judgement, slot: Option<&Slot>) {
        self.gaps.extend(judgement.gaps);
        for mut claim in judgement.claims {
            // The same fault is in sight after every click on its page.
            let places: Vec<_> = claim.places.iter().map(|place| (&place.url, &place.locator.selector)).collect();
            if !self.claimed.insert(digest(&format!("{:?} {} {places:?}", claim.fault, claim.severity))) {
                continue;
            }
            let count = self.per_cause.entry(claim.fault.clone()).or_default();
            *count += 1;
            if *count <= MAX_CLAIMS_PER_CAUSE {
                claim.slot = slot.filter(|_| claim.is_about_action).cloned();
                self.claims.push(claim);
            }
        }
    }

    pub fn gap(&mut self, what: impl Into<String>, why: impl Into<String>) {
        self.gaps.insert(Gap { what: what.into(), why: why.into() });
    }

    fn log_claim() -> crate::checks::Draft {
        Claim::of(&SERVER_LOG_ERROR, Severity::Medium, "", String::new(), String::new())
    }

    pub fn trace_observation(&mut self, site: &Site, seen: &Observation) {
        let own = || {
            seen.traffic
                .exchanges
                .iter()
                .filter(|exchange| site.own(&exchange.request.url).is_some() && exchange.request.withheld.is_none())
        };
        for exchange in own().filter(|exchange| !stays_open(&exchange.request)) {
            let request = &exchange.request;
            let kind = match () {
                () if exchange.is_partial() => TimingKind::Partial,
                () if exchange.is_call() || request.method != "GET" => TimingKind::Endpoint,
                () if request.main_frame => TimingKind::Page,
                () => continue,
            };
            if let (Some(took), Some(url)) = (request.first_byte, site.own(&request.url)) {
                self.times.entry((kind, shape::endpoint(&request.method, &url))).or_default().push(took);
            }
        }
        let spoke = seen.used().is_some_and(|(_, outcome)| outcome.effect("message").is_some());
        if spoke || own().any(|exchange| exchange.caused || seen.action.is_none()) {
            let wrote = spoke || own().any(|exchange| exchange.request.method != "GET");
            self.traces.push(Trace {
                started: seen.started,
                ended: seen.ended,
                wrote,
                claim: Self::log_claim().at_action(seen),
            });
        }
    }

    pub fn trace_fetch(&mut self, fetched: &Fetched, from: Option<&Referrer>) {
        if fetched.is_ok() {
            let kind = if fetched.is_html() && fetched.ask.headers.is_empty() {
                TimingKind::Page
            } else if fetched.is_html() {
                TimingKind::Partial
            } else {
                TimingKind::Endpoint
            };
            self.times
                .entry((kind, shape::endpoint(&fetched.ask.method, &fetched.ask.url)))
                .or_default()
                .push(fetched.elapsed);
        }
        let (started, wrote) = (fetched.started, fetched.ask.method != "GET");
        self.traces.push(Trace {
            started,
            ended: started + fetched.elapsed,
            wrote,
            claim: Self::log_claim().at_address(fetched, from),
        });
    }

    pub fn timings(&self) -> Vec<Timing> {
        let timing = |((kind, what), times): (&(TimingKind, String), &Vec<Duration>)| {
            let mut times = times.clone();
            times.sort();
            Timing {
                kind: *kind,
                what: what.clone(),
                median_ms: times[times.len() / 2].as_millis() as u64,
                samples: times.len(),
            }
        };
        let mut timings: Vec<_> = self.times.iter().map(timing).collect();
        timings.sort_by_key(|timing| std::cmp::Reverse(timing.median_ms));
        timings
    }
}
