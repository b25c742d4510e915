//! Runs what `promises.yaml` says. The audit, `replay` and `bisect` all come here.

mod attempt;
mod control;
mod expect;
mod fixtures;
pub mod kinds;
mod lint;
mod ruling;
mod tokens;
mod trial;
mod variables;
mod world;

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use reflexion_core::{Check, Inspection, Promise, PromiseStatus, Stream};
use reflexion_docs::Docs;
use reflexion_project::Written;

pub use self::attempt::{Attempt, only_reads};
use self::control::Controls;
pub use self::expect::excerpt;
pub use self::fixtures::{Fixtures, PREFIX as FIXTURE};
pub use self::kinds::mcp::connect;
pub use self::lint::validate;
pub use self::ruling::told;
use self::ruling::{Case, unruled};
pub use self::trial::{Breach, Trial, Tried};
pub use self::variables::{plain, variable_names};
pub use self::world::World;
use crate::Progress;
use crate::options::{NO_EXEC, OUT_OF_TIME};

/// Why a check did not pass.
#[derive(Debug)]
pub enum Halt {
    Failed {
        expected: String,
        actual: String,
    },
    /// It could not be run, through no fault of the project.
    Unable(String),
}

impl Halt {
    fn failed(expected: impl Into<String>, actual: impl Into<String>) -> Self {
        Self::Failed { expected: expected.into(), actual: actual.into() }
    }

    fn timed_out(expected: impl Into<String>, after: Duration) -> Self {
        Self::failed(expected, format!("it timed out after {} s", after.as_secs_f64()))
    }
}

/// All the text of a promise's checks.
fn source_of(written: &Written) -> String {
    serde_json::to_string(&written.checks).unwrap_or_default()
}

pub fn needs_browser(written: &Written) -> bool {
    written.checks.iter().any(|check| matches!(check, Check::Browser(_)))
}

pub fn is_runnable(written: &Written) -> bool {
    !written.checks.is_empty() && written.skip.is_none()
}

impl<'a> Trial<'a> {
    fn new(world: &'a World<'a>, written: &'a Written, stream: Stream) -> Self {
        let shared = world.options.project.config.workflow.reset.as_deref().filter(|_| stream == Stream::Workflow);
        Self { world, written, reset: written.reset.as_deref().or(shared).filter(|reset| !reset.trim().is_empty()) }
    }

    fn runs_commands(&self) -> bool {
        self.reset.is_some()
            || self.written.checks.iter().any(|check| matches!(check, Check::Command(_) | Check::Mcp(_)))
    }

    /// Whether it can run beside others like it, and come to the same end as in the file's order.
    fn disturbs_nothing(&self) -> bool {
        let quiet =
            |check: &Check| matches!(check, Check::Http(_) | Check::Sql(_) | Check::File(_)) && only_reads(check);
        self.reset.is_none() && self.written.checks.iter().all(quiet)
    }
}

/// Rules on promises or workflows, as if one after another.
pub async fn keep<'a>(
    world: &'a World<'a>,
    written: impl IntoIterator<Item = &'a Written>,
    stream: Stream,
    docs: &Docs,
    deadline: Instant,
) -> (Vec<Promise>, Inspection) {
    let case = |written| Case {
        trial: Trial::new(world, written, stream),
        stream,
        promise: unruled(written, docs.locate(written)),
        findings: Vec::new(),
    };
    let mut cases: Vec<_> = written.into_iter().map(case).collect();
    let controls = Controls::start(world).await;
    for batch in cases.chunk_by_mut(|one, next| one.trial.disturbs_nothing() && next.trial.disturbs_nothing()) {
        let generation = world.lab.map_or(0, |lab| lab.site.session.lock().generation);
        // Only within a batch, since a promise may rely on what an earlier one wrote.
        let mut batch: Vec<_> = batch.iter_mut().collect();
        batch.sort_by_key(|case| !was_left_over(world, case.trial.written));
        let opened = stream::iter(batch.iter_mut().map(|case| &mut **case)).map(async |case| {
            let written = case.trial.written;
            (world.options.progress)(Progress::Item(written.id.clone()));
            match &written.skip {
                Some(why) => case.settle(PromiseStatus::Skipped, why),
                None if !world.options.exec && case.trial.runs_commands() => {
                    case.settle(PromiseStatus::Skipped, NO_EXEC)
                }
                None if written.checks.is_empty() && written.in_progress => {
                    case.settle(PromiseStatus::InProgress, "it has no checks yet")
                }
                None if written.checks.is_empty() => case.settle(PromiseStatus::Untested, "it has no checks"),
                None => return in_time(case, deadline, async |case| case.open(&controls).await).await.flatten(),
            }
            None
        });
        let breaches: Vec<_> = opened.buffered(world.options.jobs.max(1)).collect().await;
        for (case, breach) in batch.iter_mut().zip(breaches) {
            if let Some(breach) = breach {
                in_time(case, deadline, async |case| case.verify(breach, generation, &controls).await).await;
            }
        }
    }
    let mut inspection = Inspection::default();
    (cases.into_iter().map(|case| case.close(&mut inspection)).collect(), inspection)
}

fn was_left_over(world: &World, written: &Written) -> bool {
    let names = ["promise", "workflow"].map(|noun| format!("The {noun} {}", written.id));
    world.options.first.iter().any(|gap| names.contains(&gap.what))
}

async fn in_time<'a, T>(
    case: &mut Case<'a>,
    deadline: Instant,
    work: impl AsyncFnOnce(&mut Case<'a>) -> T,
) -> Option<T> {
    let done =
        if Instant::now() < deadline { tokio::time::timeout_at(deadline.into(), work(case)).await.ok() } else { None };
    if done.is_none() {
        case.settle(PromiseStatus::Skipped, OUT_OF_TIME);
    }
    done
}
