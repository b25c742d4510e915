//! The finder never grades itself: each serious claim is tested again from fresh state, then from another angle.

mod angles;
mod logs;
pub mod retest;
pub mod runner;

use std::collections::HashSet;
use std::time::Instant;

use parking_lot::Mutex;
use reflexion_browser::VIEWPORT;
use reflexion_core::rules::{ERROR_PAGE, FAILED_REQUEST, MEMORY_GROWTH, SERVER_LOG_ERROR, SLOW_RESPONSE};
use reflexion_core::{Angle, Check, Evidence, Finding, Gap, Report, Screenshot, Severity, Verdict};
use reflexion_project::LogError;
use serde_json::json;

use self::angles::Opinion;
use self::runner::Trial;
use crate::checks::{Claim, Place, Subject};
use crate::explore::Trace;
use crate::findings::{Case, Ruling};
use crate::lab::Lab;
use crate::options::OUT_OF_TIME;
use crate::page::Page;
use crate::site::policy::Stance;

/// How many of a case's places are tried before it counts as not repeating.
const TRIES: usize = 2;
const FRESH_STARTS: usize = 4;
/// Each is some 50 kB in the HTML report.
const MAX_SCREENSHOTS: usize = 80;

#[derive(Default)]
pub struct Verified {
    pub findings: Vec<Finding>,
    pub refuted: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// The deadline came before every case had had its turn.
    pub cut_short: bool,
}

impl Verified {
    pub fn add_to(self, report: &mut Report) {
        report.findings.extend(self.findings);
        report.refuted.extend(self.refuted);
        report.gaps.extend(self.gaps);
        report.run.partial = report.run.partial.take().or(self.cut_short.then(|| OUT_OF_TIME.to_owned()));
    }
}

pub struct Verifier<'a> {
    lab: &'a Lab,
    deadline: Instant,
    /// Signatures of logged errors that a finding accounts for, or that have been looked into.
    explained: Mutex<HashSet<String>>,
    /// Cases that the audit's own writes may have caused or hidden, which wait for a restart of the app.
    postponed: Mutex<Option<Vec<Case>>>,
    pub result: Mutex<Verified>,
}

/// Timing, memory and the server's log can only be read while nothing else runs.
fn needs_solitude(case: &Case) -> bool {
    [&SLOW_RESPONSE, &FAILED_REQUEST, &ERROR_PAGE, &SERVER_LOG_ERROR, &MEMORY_GROWTH]
        .iter()
        .any(|rule| rule.id == case.lead().fault.rule)
}

impl<'a> Verifier<'a> {
    pub fn new(lab: &'a Lab, deadline: Instant) -> Self {
        Self { lab, deadline, explained: Mutex::default(), postponed: Mutex::default(), result: Mutex::default() }
    }

    /// Rules on each case, then ties the logged errors to their causes.
    pub async fn verify(&self, cases: Vec<Case>, traces: &[Trace], logged: &[LogError], stance: Stance) {
        *self.postponed.lock() = (self.lab.site.policy.writes && self.lab.server.can_restart()).then(Vec::new);
        let (alone, together): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|case| needs_solitude(case) || stance == Stance::Final);
        self.lab.each(together, async |case| self.decide(case, stance).await).await;
        if alone.iter().any(|case| case.lead().severity >= Severity::Medium) || !logged.is_empty() {
            self.lab.close_restless_pages().await;
        }
        for case in alone {
            self.decide(case, stance).await;
        }
        let postponed = self.postponed.lock().take();
        if tokio::time::timeout_at(self.deadline.into(), self.explain_log(logged, traces, stance)).await.is_err() {
            self.result.lock().cut_short = true;
        }
        // Last, since a restart also loses the records on which other findings show.
        for (index, case) in postponed.into_iter().flatten().enumerate() {
            if index < FRESH_STARTS && Instant::now() < self.deadline {
                let _ = self.lab.server.restart().await;
            }
            self.decide(case, stance).await;
        }
    }

    async fn decide(&self, case: Case, stance: Stance) {
        let unverified =
            Ruling { verdict: Verdict::Unverified, evidence: Vec::new(), screenshot: None, places: Vec::new() };
        let ruling = match case.lead().severity {
            severity if severity < Severity::Medium => Ok(unverified),
            _ => {
                tokio::time::timeout_at(self.deadline.into(), self.rule_on(&case, stance)).await.unwrap_or_else(|_| {
                    self.result.lock().cut_short = true;
                    Err(OUT_OF_TIME.to_owned())
                })
            }
        };
        let is_refusal = matches!(&case.lead().subject, Subject::Request(request) if matches!(request.status, Some(400..=403 | 406..500)));
        if let Some(postponed) = self.postponed.lock().as_mut()
            && ruling
                .as_ref()
                .map_or(true, |ruling| is_refusal && matches!(ruling.verdict, Verdict::Confirmed | Verdict::Partial))
        {
            return postponed.push(case);
        }
        let title = case.lead().title.clone();
        match ruling.map(|ruling| case.into_finding(&self.lab.site, ruling)) {
            Ok(finding) if finding.verdict == Verdict::Refuted => self.result.lock().refuted.push(finding),
            Ok(mut finding) => {
                // Several tabs may each have taken the last picture.
                finding.screenshot.take_if(|_| !self.has_room_for_picture());
                self.result.lock().findings.push(finding);
            }
            Err(why) => self.result.lock().gaps.push(Gap {
                what: format!("A suspected fault: {title}"),
                why: format!("it could not be verified, because {why}"),
            }),
        }
    }

    /// The error says why the claim could be neither repeated nor refuted.
    async fn rule_on(&self, case: &Case, stance: Stance) -> Result<Ruling, String> {
        let mut page = None;
        let mut doubt = None;
        let mut refutation = None;
        for claim in case.distinct().into_iter().take(TRIES) {
            match self.try_claim(&mut page, claim, case, stance).await {
                Ok(ruling) if ruling.verdict == Verdict::Refuted => refutation = Some(ruling),
                Ok(ruling) => {
                    self.lab.return_page(page);
                    return Ok(ruling);
                }
                Err(why) => doubt = Some(why),
            }
        }
        self.lab.return_page(page);
        refutation.ok_or_else(|| self.lab.casualty().or(doubt).unwrap_or_default())
    }

    async fn try_claim(
        &self,
        page: &mut Option<Page>,
        claim: &Claim,
        case: &Case,
        stance: Stance,
    ) -> Result<Ruling, String> {
        let angle = if matches!(claim.test, Check::Http(_)) { Angle::Http } else { Angle::Browser };
        let mut ruling =
            Ruling { verdict: Verdict::Refuted, evidence: Vec::new(), screenshot: None, places: Vec::new() };
        let started = Instant::now();
        let (again, seen) = match runner::run(self.lab, page, &claim.test, stance).await {
            Trial::Present(again, seen) if again.severity >= Severity::Medium => (again, seen),
            Trial::Unknown(why) => return Err(why),
            _ => {
                let how = if claim.fault.rule == SLOW_RESPONSE.id {
                    "Measured again alone, it was quick enough"
                } else {
                    "Tried again from fresh state, it did not repeat"
                };
                ruling.evidence.push(Evidence { angle, summary: format!("{how}, so it is refuted as flaky.") });
                return Ok(ruling);
            }
        };
        let repeat = if claim.fault.rule == SLOW_RESPONSE.id {
            format!("Measured again alone: {}", again.evidence.summary)
        } else {
            "It happened again from fresh state.".to_owned()
        };
        ruling.evidence.push(Evidence { angle: again.evidence.angle, summary: repeat });
        if seen.angle == Angle::Browser && seen.breakdown.is_none() {
            ruling.screenshot = self.photograph(page.as_mut(), &seen, case, &again).await;
        }
        let opinion = angles::second_opinion(self.lab, page, &again, &seen, stance).await;
        if ruling.screenshot.is_none() && seen.angle == Angle::Http && !matches!(opinion, Opinion::Disagrees(_)) {
            ruling.screenshot = self.capture(page.as_ref(), &[]).await;
        }
        ruling.verdict = match &opinion {
            Opinion::Agrees(second) if second.angle != case.lead().evidence.angle => Verdict::Confirmed,
            Opinion::Agrees(_) | Opinion::Unsure(_) => Verdict::Partial,
            Opinion::Disagrees(_) => Verdict::Refuted,
        };
        ruling.evidence.extend(opinion.evidence());
        if ruling.verdict != Verdict::Refuted && needs_solitude(case) {
            self.add_log_evidence(started, &again, &mut ruling).await;
        }
        Ok(ruling)
    }

    async fn photograph(
        &self,
        page: Option<&mut Page>,
        seen: &crate::observation::Observation,
        case: &Case,
        again: &Claim,
    ) -> Option<Screenshot> {
        let page = page?;
        // The control is what is to be shown, and the use or the probes after it may have left its page.
        let moved_on =
            seen.used().is_some_and(|(_, outcome)| outcome.navigated || outcome.retries > 0) || seen.dialog.is_some();
        if let Some((before, _)) = seen.trail.split_last().filter(|_| moved_on) {
            page.reach(if again.is_about_action { &before } else { &seen.trail }, false).await.ok()?;
        }
        let here = &again.places.first()?.url;
        let places = again.places.iter().chain(case.claims.iter().flat_map(|claim| &claim.places));
        let marked: Vec<&Place> =
            places.filter(|place| &place.url == here && !place.locator.selector.is_empty()).take(20).collect();
        self.capture(Some(page), &marked).await
    }

    fn has_room_for_picture(&self) -> bool {
        self.result.lock().findings.iter().filter(|finding| finding.screenshot.is_some()).count() < MAX_SCREENSHOTS
    }

    async fn capture(&self, page: Option<&Page>, marked: &[&Place]) -> Option<Screenshot> {
        let page = page.filter(|page| !page.broken && self.has_room_for_picture())?;
        let mut selectors: Vec<_> = marked
            .iter()
            .map(|place| &place.locator.selector)
            .filter(|selector| !matches!(selector.as_str(), "html" | "body"))
            .collect();
        selectors.dedup();
        let marks = page.ask("marks", json!([selectors])).await.ok()?;
        Some(Screenshot { jpeg: page.tab.screenshot(None).await.ok()?, width: VIEWPORT.0, height: VIEWPORT.1, marks })
    }
}
