//! Submitted findings that are still open. Every audit runs their tests again.

use reflexion_core::{Finding, Gap, Report};
use reflexion_project::Written;

use super::verifier::{self, Outcome};
use super::{guard, in_world};
use crate::promises::World;
use crate::{Options, Progress};

const MASKED: &str = "its test held personal data or a secret, which the ledger masked; submit it again to test it";

fn due(options: &Options) -> impl Iterator<Item = &Finding> {
    options.submitted.iter().filter(|finding| options.streams.contains(&finding.stream) && options.only_rule.is_none())
}

/// Whether they need the app, and the browser.
pub fn needs(options: &Options) -> (bool, bool) {
    let mut checks = due(options).flat_map(|finding| &finding.test);
    (due(options).next().is_some(), checks.any(|check| matches!(check, reflexion_core::Check::Browser(_))))
}

/// The project may since have stopped declaring a command.
fn test_of(options: &Options, finding: &Finding) -> Result<Written, String> {
    if pattern!(r"\[(secret|email|card|phone)\]").is_match(&format!("{:?}", finding.test)) {
        return Err(MASKED.to_owned());
    }
    let logged_out = finding.submitted.as_ref().is_some_and(|submitted| submitted.logged_out);
    guard::admit(options, Written { logged_out, ..Written::new(&finding.id, &finding.title, finding.test.clone()) })
}

async fn run(world: &World<'_>, finding: &Finding) -> Outcome {
    match test_of(world.options, finding) {
        Ok(written) => verifier::run(world, &[&written], false).await.remove(0),
        Err(why) => Outcome::Unable(why),
    }
}

pub async fn retest(world: &World<'_>, deadline: std::time::Instant, report: &mut Report) {
    for (number, finding) in due(world.options).enumerate() {
        if number == 0 {
            (world.options.progress)(Progress::Stage("Testing the submitted findings again"));
        }
        let outcome = tokio::time::timeout_at(deadline.into(), run(world, finding)).await;
        let why = match outcome.unwrap_or_else(|_| Outcome::Unable(crate::options::OUT_OF_TIME.to_owned())) {
            Outcome::Passes => continue,
            Outcome::Fails(held) => {
                let mut finding = Finding { history: None, screenshot: held.breach.screenshot, ..finding.clone() };
                finding.evidence.splice(..finding.evidence.len().min(1), held.evidence.into_iter().take(1));
                finding.locations.iter_mut().for_each(|at| at.url = held.breach.address.clone());
                report.findings.push(finding);
                continue;
            }
            Outcome::Flaky => "its test failed once, and then passed".to_owned(),
            Outcome::Unable(why) => why,
        };
        report.undecided.push(finding.id.clone());
        report.gaps.push(Gap { what: format!("The submitted finding {}: {}", finding.id, finding.title), why });
    }
}

/// What was seen, if its test still fails. The error says why that cannot be told.
pub async fn replay(options: &Options, finding: &Finding) -> Result<Option<String>, String> {
    let written = test_of(options, finding);
    match in_world(options, &Vec::from_iter(&written), async |world| run(world, finding).await).await {
        Outcome::Passes => Ok(None),
        Outcome::Fails(mut held) => Ok(Some(held.evidence.remove(0).summary)),
        Outcome::Flaky => Err("Its test failed once, and then passed.".to_owned()),
        Outcome::Unable(why) => Err(why),
    }
}
