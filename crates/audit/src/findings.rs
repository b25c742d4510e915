//! Merges the claims of one cause into one finding.

use std::collections::{BTreeMap, HashSet};

use reflexion_core::rules::{self, *};
use reflexion_core::{Check, Evidence, Finding, Location, Screenshot, Severity, Verdict, finding_id};
use reflexion_project::SourceLine;

use crate::checks::{COVERED_CONTROL, Claim, DEAD_CONTROL, Place, STUCK_DIALOG, SourceHint};
use crate::discover::plan::Plan;
use crate::site::Site;

/// One broken route shows as a failed request, an error page or a broken link, by who asks for it.
/// The earliest of these names the finding.
const ONE_ROUTE: &[&Rule] =
    &[&FAILED_REQUEST, &ERROR_PAGE, &PAGE_HANGS, &BROKEN_LINK, &BROKEN_ASSET, &SOFT_404, &EMPTY_BODY];
pub const MAX_LOCATIONS: usize = 200;
pub const MAX_TESTS: usize = 12;
/// Looking a place up in the source takes time, and a reader needs only the first ones.
const LOCATED: usize = 25;

/// The claims of one cause. The first speaks for them all.
pub struct Case {
    pub claims: Vec<Claim>,
}

/// What verification adds to a case.
pub struct Ruling {
    pub verdict: Verdict,
    pub evidence: Vec<Evidence>,
    pub screenshot: Option<Screenshot>,
    /// Places that it brought to light, such as the line of a logged error.
    pub places: Vec<Place>,
}

/// Among the rules that one route can break, the lowest names the finding.
pub fn rank_of(id: &str) -> Option<usize> {
    ONE_ROUTE.iter().position(|rule| rule.id == id)
}

fn rank(claim: &Claim) -> Option<usize> {
    rank_of(&claim.fault.rule)
}

/// Equal for claims with one cause.
pub fn cause_of(claim: &Claim) -> (String, String) {
    (if rank(claim).is_some() { String::new() } else { claim.fault.rule.clone() }, claim.fault.cause.clone())
}

pub fn id_of(claim: &Claim) -> String {
    let (family, cause) = cause_of(claim);
    finding_id(&family, &cause)
}

pub fn gather(claims: Vec<Claim>, plan: &Plan) -> Vec<Case> {
    let places_of = |rule: &Rule| -> HashSet<_> {
        let places =
            claims.iter().filter(|claim| claim.fault.rule == rule.id).flat_map(|claim| claim.places.iter().take(2));
        places.map(|place| (place.url.clone(), place.locator.selector.clone())).collect()
    };
    let stuck = places_of(&STUCK_DIALOG);
    let mut cases = BTreeMap::<_, Vec<Claim>>::new();
    for mut claim in claims {
        let closes_a_stuck_dialog = claim.fault.rule == DEAD_CONTROL.id
            && claim.places.iter().any(|place| stuck.contains(&(place.url.clone(), place.locator.selector.clone())));
        let was_only_covered_for_now =
            claim.fault.rule == COVERED_CONTROL.id && claim.slot.as_ref().is_some_and(|slot| plan.was_reached(slot));
        if closes_a_stuck_dialog || was_only_covered_for_now {
            continue;
        }
        if let (Some(slot), Some(first)) =
            (claim.slot.as_ref().filter(|_| claim.fault.rule != COVERED_CONTROL.id), claim.places.first().cloned())
        {
            claim.places.extend(plan.pages_of(slot).map(|page| Place { url: page.clone(), ..first.clone() }));
        }
        cases.entry(cause_of(&claim)).or_default().push(claim);
    }
    let steps = |claim: &Claim| if let Check::Browser(steps) = &claim.test { steps.len() } else { 0 };
    cases
        .into_values()
        .map(|mut claims| {
            claims.sort_by_key(|claim| {
                (claim.severity < Severity::Medium, rank(claim), std::cmp::Reverse(claim.severity), steps(claim))
            });
            Case { claims }
        })
        .collect()
}

fn source_line(site: &Site, place: &Place) -> Option<(String, Option<u32>)> {
    let page = url::Url::parse(&place.url).ok()?;
    let found: Option<SourceLine> = match &place.source {
        SourceHint::Known { file, line } => return Some((file.clone(), *line)),
        SourceHint::Control(hint) => site
            .source()?
            .control(hint)
            .or_else(|| site.source()?.route("GET", page.path()).filter(|_| place.locator.selector == "html")),
        SourceHint::Route { method, path } => site.source()?.route(method, path),
        SourceHint::Text(text) => site.source()?.text(text, page.path()),
    };
    found.map(|found| (found.file, Some(found.line)))
}

impl Case {
    pub fn lead(&self) -> &Claim {
        &self.claims[0]
    }

    pub fn id(&self) -> String {
        id_of(self.lead())
    }

    /// The claims whose tests differ.
    pub fn distinct(&self) -> Vec<&Claim> {
        let mut distinct: Vec<&Claim> = Vec::new();
        for claim in self.claims.iter().filter(|claim| claim.severity >= self.lead().severity.min(Severity::Medium)) {
            if distinct.len() < MAX_TESTS && distinct.iter().all(|earlier| earlier.test != claim.test) {
                distinct.push(claim);
            }
        }
        distinct
    }

    pub fn into_finding(self, site: &Site, ruling: Ruling) -> Finding {
        let lead = self.lead();
        let mut known = HashSet::new();
        let places = self.claims.iter().flat_map(|claim| &claim.places).chain(&ruling.places);
        let places = places.filter(|place| known.insert((&place.url, &place.locator))).take(MAX_LOCATIONS);
        let text = |text: &String| (!text.is_empty()).then(|| text.clone());
        let locations = places.enumerate().map(|(index, place)| {
            let (file, line) = (index < LOCATED).then(|| source_line(site, place)).flatten().unzip();
            Location {
                url: Some(place.url.clone()),
                label: text(&place.locator.label),
                selector: text(&place.locator.selector),
                file,
                line: line.flatten(),
            }
        });
        let is_other_answer = |claim: &&Claim| claim.fault.rule == BROKEN_LINK.id && lead.fault.rule == ERROR_PAGE.id;
        let mut first = lead.evidence.clone();
        if let Some(other) = self.claims.iter().find(is_other_answer) {
            first.summary += &format!(" Links on the same route are broken too: {}", other.evidence.summary);
        }
        Finding {
            id: self.id(),
            rule: lead.fault.rule.clone(),
            stream: lead.stream,
            severity: self.claims.iter().map(|claim| claim.severity).max().unwrap_or(lead.severity),
            verdict: ruling.verdict,
            title: lead.title.clone(),
            remedy: rules::find(&lead.fault.rule).map(|rule| rule.remedy.to_owned()).unwrap_or_default(),
            locations: locations.collect(),
            evidence: [first].into_iter().chain(ruling.evidence).collect(),
            test: self.distinct().into_iter().map(|claim| claim.test.clone()).collect(),
            accepted: None,
            history: None,
            carried_from: None,
            submitted: None,
            owasp: Vec::new(),
            screenshot: ruling.screenshot,
        }
    }
}

/// Most serious first, and among equals in the catalogue's order.
pub fn sort(findings: &mut [Finding]) {
    let place = |finding: &Finding| rules::all().position(|rule| rules::find(&finding.rule) == Some(rule));
    findings.sort_by_cached_key(|finding| {
        (
            std::cmp::Reverse(finding.severity),
            place(finding),
            std::cmp::Reverse(finding.locations.len()),
            finding.id.clone(),
        )
    });
}
