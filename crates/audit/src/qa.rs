//! The streams `qa` and `workflow`: what is written in `promises.yaml`, and what only the docs say.

use std::time::Instant;

use reflexion_core::rules::{DEAD_SHORTCUT, MISSING_ENDPOINT};
use reflexion_core::{Count, Inspection, Promise, PromiseStatus, Report, Stream};
use reflexion_docs::{Claim, ClaimKind, Docs};
use reflexion_project::Written;

use crate::coverage::{self, Streams};
use crate::delta::Delta;
use crate::options::OUT_OF_TIME;
use crate::promises::{self, World, is_runnable, needs_browser};
use crate::{Options, Progress, documented};

/// What these streams need to have running.
pub struct Needs {
    pub app: bool,
    pub browser: bool,
    /// A check that someone wrote cannot run without one.
    pub written_browser: bool,
}

fn written_for(options: &Options, stream: Stream) -> &[Written] {
    match stream {
        _ if !options.streams.contains(&stream) => &[],
        _ if options.only_rule.as_ref().is_some_and(|rule| !crate::replay::needs_promises(rule)) => &[],
        Stream::Workflow => &options.promises.workflows,
        _ => &options.promises.promises,
    }
}

/// The docs' claims that no checked promise is about, each with the promise that only names it, if there is one.
fn open_claims<'a>(options: &'a Options, docs: &'a Docs) -> Vec<(&'a Claim, Option<&'a Written>)> {
    let speaks_of_target = options.has_source() || !options.promises.promises.is_empty();
    if !speaks_of_target || !options.wants(&[&MISSING_ENDPOINT, &DEAD_SHORTCUT]) {
        return Vec::new();
    }
    let open = docs.claims().iter().filter_map(|claim| {
        let all = options.promises.promises.iter().chain(&options.promises.workflows);
        let about: Vec<_> = all.filter(|written| docs.covers(written, claim)).collect();
        let is_bare = |written: &&Written| written.checks.is_empty() && written.skip.is_none() && !written.in_progress;
        let stands = about.is_empty() || (claim.kind != ClaimKind::Feature && about.iter().all(is_bare));
        stands.then(|| (claim, about.first().copied()))
    });
    open.collect()
}

impl Needs {
    pub fn of(options: &Options, docs: &Docs) -> Self {
        let written = || {
            [Stream::Qa, Stream::Workflow]
                .into_iter()
                .flat_map(|stream| written_for(options, stream))
                .filter(|it| is_runnable(it))
        };
        let claims = open_claims(options, docs);
        let has_shortcuts = claims.iter().any(|(claim, _)| matches!(claim.kind, ClaimKind::Shortcut { .. }));
        let written_browser = written().any(needs_browser);
        Self {
            // Even a command or a query may rely on the running app.
            app: written().next().is_some() || claims.iter().any(|(claim, _)| claim.kind != ClaimKind::Feature),
            browser: written_browser || has_shortcuts,
            written_browser,
        }
    }
}

fn count(promises: &[Promise]) -> Count {
    let ran = |promise: &&Promise| match promise.status {
        PromiseStatus::Kept | PromiseStatus::Broken | PromiseStatus::Vacuous => promise.carried_from.is_none(),
        _ => promise.failure.is_some(),
    };
    Count { tested: promises.iter().filter(ran).count(), total: promises.len() }
}

async fn keep_written(
    world: &World<'_>,
    stream: Stream,
    docs: &Docs,
    delta: &Delta,
    deadline: Instant,
) -> (Vec<Promise>, Inspection) {
    let all = written_for(world.options, stream);
    let carried: Vec<_> = all.iter().map(|written| delta.kept(&written.id)).collect();
    let due: Vec<_> =
        all.iter().zip(&carried).filter(|(_, carried)| carried.is_none()).map(|(written, _)| written).collect();
    if due.iter().any(|written| is_runnable(written)) {
        let stage = if stream == Stream::Workflow { "Running the workflows" } else { "Checking the promises" };
        (world.options.progress)(Progress::Stage(stage));
    }
    let (ruled, inspection) = promises::keep(world, due, stream, docs, deadline).await;
    let mut ruled = ruled.into_iter();
    (carried.into_iter().filter_map(|carried| carried.or_else(|| ruled.next())).collect(), inspection)
}

pub async fn examine(
    world: &World<'_>,
    docs: &Docs,
    delta: &Delta,
    deadline: Instant,
    streams: &mut Streams,
    report: &mut Report,
) {
    let options = world.options;
    let (mut kept, mut inspection) = keep_written(world, Stream::Qa, docs, delta, deadline).await;
    let (workflows, of_workflows) = keep_written(world, Stream::Workflow, docs, delta, deadline).await;
    inspection.absorb(of_workflows);

    let claims = open_claims(options, docs);
    let mut documented = documented::Checker::new(world.lab, options, deadline);
    for (claim, written) in &claims {
        let mut id = written.map_or(&claim.id, |written| &written.id).clone();
        // A promise that has drifted from its sentence may still have the id that `init` gave it.
        while written.is_none() && kept.iter().chain(&workflows).any(|other| other.id == id) {
            id += "-docs";
        }
        let promise = match delta.kept(&id) {
            Some(carried) => carried,
            None => documented.check(claim, &id).await,
        };
        match kept.iter_mut().find(|bare| bare.id == id) {
            Some(bare) if bare.status == PromiseStatus::Broken => {}
            Some(bare) => {
                inspection.gaps.retain(|gap| gap.what != format!("The promise {id}"));
                *bare = Promise { says: bare.says.clone(), written: bare.written.clone(), ..promise }
            }
            None => kept.push(promise),
        }
    }
    inspection.absorb(documented.finish(&mut kept));

    let no_app =
        world.lab.err().filter(|_| options.has_app()).map(|why| format!("what needs the app was left out: {why}"));
    let nothing = kept.is_empty() && (docs.is_empty() || !options.has_source());
    let no_app_for_qa = no_app.filter(|_| kept.iter().any(|promise| promise.status == PromiseStatus::Skipped));
    streams.set(
        Stream::Qa,
        if nothing { Err("there is no promises.yaml, and there are no docs".to_owned()) } else { Ok(no_app_for_qa) },
    );
    let lists = world.lab.and_then(|lab| lab.browser.as_ref().map_err(String::as_str));
    streams.set(
        Stream::Workflow,
        match (workflows.is_empty(), lists) {
            (true, Err(why)) => Err(format!("promises.yaml has no workflows, and no list could be looked at: {why}")),
            (true, Ok(_)) => Ok(Some(
                "promises.yaml has no workflows, so only lists that say they are empty were checked".to_owned(),
            )),
            (false, _) => Ok(None),
        },
    );

    let all = || kept.iter().chain(&workflows);
    if all().any(|promise| promise.reason.as_deref() == Some(OUT_OF_TIME)) {
        report.run.partial = Some(OUT_OF_TIME.to_owned());
    }
    report.carried.extend(delta.summary_of(all()));
    (report.coverage.promises, report.coverage.workflows) = (count(&kept), count(&workflows));
    (report.promises, report.workflows) = (kept, workflows);
    // These are counted as promises already.
    report.gaps.append(&mut inspection.gaps);
    coverage::absorb(report, inspection);
}
