//! Runs the steps as a first-time user, and once more if they fail.

mod attempt;
mod cause;
mod environment;
mod fresh;
mod judging;
mod python;
mod screen;
mod terminal;

use std::time::Duration;

use reflexion_core::rules::INSTALL_STEP_FAILS;
use reflexion_core::{Angle, Evidence, Inspection, Verdict};

use self::attempt::Attempt;
use crate::guide::Guide;
use crate::repository::Repository;
use crate::{Options, RUN_RULES};

/// A failure that took no longer than this to reach is repeated from a fresh clone.
const CHEAP: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub guide: &'a Guide,
    pub repository: &'a Repository,
    pub options: &'a Options,
    pub timeout: Duration,
}

pub fn undecided(inspection: &mut Inspection, what: impl Into<String>, why: impl Into<String>) {
    inspection.undecided.extend(RUN_RULES.map(|rule| rule.id.to_owned()));
    inspection.gap(what, why);
}

impl Trial<'_> {
    pub async fn run(&self) -> Inspection {
        let mut inspection = Inspection::default();
        let first = match attempt::make(self).await {
            Ok(attempt) => attempt,
            Err(why) => {
                undecided(&mut inspection, "Running the install steps", why);
                return inspection;
            }
        };
        self.list(&first, &mut inspection);
        let Some(mut finding) = self.judge(&first, &mut inspection) else { return inspection };
        if first.elapsed <= CHEAP {
            (self.options.announce)("Repeating the install steps in another fresh clone".to_owned());
            let second = attempt::make(self).await.map(|again| self.judge(&again, &mut Inspection::default()));
            match second {
                Ok(Some(again)) if again.id == finding.id => {
                    finding.evidence.push(Evidence::new(Angle::Command, "The same happened in a second fresh clone."));
                }
                Ok(_) => {
                    finding.verdict = Verdict::Refuted;
                    undecided(
                        &mut inspection,
                        finding.title.clone(),
                        "it did not happen again in a second fresh clone",
                    );
                }
                Err(_) => finding.verdict = Verdict::Partial,
            }
        } else {
            finding.verdict = Verdict::Partial;
        }
        inspection.raise(finding);
        inspection
    }

    fn list(&self, attempt: &Attempt, inspection: &mut Inspection) {
        (0..attempt.ran).for_each(|_| inspection.tried(&INSTALL_STEP_FAILS));
        match &self.repository.git {
            Err(why) => {
                inspection.gap("A fresh clone", format!("{why}, so the steps ran in a copy without ignored files"))
            }
            Ok(git) if git.is_dirty() => {
                inspection.gap("Uncommitted changes", "the steps ran in a clone of the last commit, which lacks them")
            }
            Ok(_) => {}
        }
        for (step, why) in &attempt.listed {
            undecided(
                inspection,
                format!("Install step {}", self.guide.steps[*step].named()),
                format!("not run: it {why}"),
            );
        }
        for steps in self.guide.asides.chunk_by(|one, next| one.aside == next.aside && one.part == next.part) {
            let named: Vec<_> = steps.iter().map(|step| step.named()).collect();
            inspection.gap(
                format!("Install step {}", named.join(", ")),
                format!("not tested: {}", steps[0].aside.unwrap_or_default()),
            );
        }
    }
}
