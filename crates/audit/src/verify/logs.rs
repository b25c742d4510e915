//! Ties each error in the server's log to the action that caused it.
//!
//! Tabs work side by side, so a time alone only gives suspects. Each is done again alone, until one makes the
//! server log the same error.

use std::time::{Duration, Instant};

use reflexion_core::rules::SERVER_LOG_ERROR;
use reflexion_core::{Angle, Check, Evidence, Fault, Gap, Locator, Step};
use reflexion_project::LogError;

use super::Verifier;
use super::runner::{self, LOG_DELAY, Trial};
use crate::checks::{Claim, Place, SourceHint};
use crate::digest::digest;
use crate::explore::Trace;
use crate::findings::{Case, Ruling};
use crate::lab::LOG_LAG;
use crate::site::policy::Stance;

const MAX_SUSPECTS: usize = 10;
const MAX_DISTINCT_ERRORS: usize = 40;

fn place_of(error: &LogError, page: &str) -> Option<Place> {
    let source = SourceHint::Known { file: error.file.clone()?, line: error.line };
    Some(Place {
        url: page.to_owned(),
        locator: Locator { selector: String::new(), label: error.summary.clone() },
        source,
    })
}

/// The trace's claim, now about this error.
fn accuse(trace: &Trace, error: &LogError) -> Claim {
    let mut claim = trace.claim.clone();
    claim.fault = Fault { rule: SERVER_LOG_ERROR.id.to_owned(), cause: digest(&error.signature) };
    match &mut claim.test {
        Check::Http(http) => http.expect_no = Some(claim.fault.clone()),
        Check::Browser(steps) => {
            steps.last_mut().into_iter().for_each(|last| *last = Step::ExpectNo(claim.fault.clone()))
        }
        _ => {}
    }
    let culprit = claim.places.first().map(|place| place.locator.label.clone()).unwrap_or_default();
    claim.title = format!("“{culprit}” makes the server log an error");
    claim.evidence = Evidence { angle: Angle::Log, summary: format!("The server logged: {}", error.summary) };
    claim
}

impl Verifier<'_> {
    /// Adds what the server logged while a finding was verified alone, and marks it as accounted for.
    pub(super) async fn add_log_evidence(&self, since: Instant, claim: &Claim, ruling: &mut Ruling) {
        if !self.lab.server.has_log() {
            return;
        }
        tokio::time::sleep(LOG_LAG).await;
        if let Some(how) = self.lab.server.died_since(since) {
            ruling
                .evidence
                .push(Evidence { angle: Angle::Log, summary: format!("The app's process ended with it ({how}).") });
            ruling.verdict = reflexion_core::Verdict::Confirmed;
        }
        let is_logged_error = claim.fault.rule == SERVER_LOG_ERROR.id;
        let mut told = Vec::new();
        for error in self.lab.server.errors_since(since) {
            let own = if is_logged_error {
                digest(&error.signature) == claim.fault.cause
            } else {
                claim.stream == reflexion_core::Stream::Ux
            };
            if own && !told.contains(&error.signature) && told.len() < 3 {
                if !is_logged_error {
                    ruling
                        .evidence
                        .push(Evidence { angle: Angle::Log, summary: format!("The server logged: {}", error.summary) });
                    ruling.verdict = reflexion_core::Verdict::Confirmed;
                }
                ruling.places.extend(claim.places.first().and_then(|place| place_of(&error, &place.url)));
                self.explained.lock().insert(error.signature.clone());
                told.push(error.signature);
            }
        }
    }

    pub(super) async fn explain_log(&self, logged: &[LogError], traces: &[Trace], stance: Stance) {
        let mut untraced = 0;
        for error in logged {
            if !self.explained.lock().insert(error.signature.clone()) {
                continue;
            }
            if self.explained.lock().len() > MAX_DISTINCT_ERRORS {
                untraced += 1;
                continue;
            }
            let times: Vec<_> =
                logged.iter().filter(|other| other.signature == error.signature).map(|other| other.at).collect();
            match self.find_culprit(error, &times, traces, stance).await {
                Some(claim) => self.decide(Case { claims: vec![claim] }, stance).await,
                None => {
                    let what = format!("The cause of this line in the server's log: {}", error.summary);
                    self.result.lock().gaps.push(Gap {
                        what,
                        why: "no action of the audit brought it about when done again alone".to_owned(),
                    });
                }
            }
        }
        self.result.lock().gaps.extend((untraced > 0).then(|| Gap {
            what: format!("The causes of {} in the server's log", reflexion_core::counted(untraced, "more error")),
            why: format!("only {MAX_DISTINCT_ERRORS} different errors are traced"),
        }));
    }

    async fn find_culprit(
        &self,
        error: &LogError,
        times: &[Instant],
        traces: &[Trace],
        stance: Stance,
    ) -> Option<Claim> {
        let delay = |trace: &Trace| {
            times.iter().filter(|at| **at >= trace.started).map(|at| at.saturating_duration_since(trace.ended)).min()
        };
        let mut suspects: Vec<_> =
            traces.iter().filter_map(|trace| Some((delay(trace).filter(|delay| *delay < LOG_DELAY)?, trace))).collect();
        suspects.sort_by_key(|(delay, trace)| (delay.as_millis() / 60, !trace.wrote, trace.ended - trace.started));
        let mut page = None;
        let mut culprit = None;
        for (_, trace) in suspects.into_iter().take(MAX_SUSPECTS) {
            let claim = accuse(trace, error);
            if let Trial::Present(_, seen) = runner::run(self.lab, &mut page, &claim.test, stance).await {
                // Some servers log a refusal that they have explained to the user.
                let refused = seen.traffic.exchanges.iter().any(|exchange| {
                    exchange.caused && exchange.request.status.is_some_and(|status| status >= 400 && status != 500)
                });
                let declined = seen.status.is_some_and(|status| status >= 400 && status != 500);
                culprit = (!refused && !declined).then_some(claim);
                break;
            }
        }
        // With no tab open and nothing sent, an error that still comes is the server's own.
        drop(page);
        tokio::time::sleep(Duration::from_millis(200)).await;
        let claim = culprit?;
        runner::await_logged(self.lab, Instant::now(), &claim.fault, LOG_DELAY * 2).await.is_none().then_some(claim)
    }
}
