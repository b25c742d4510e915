//! One audit, from starting the app to the report.

use std::time::Instant;

use reflexion_core::rules::{DATA_LOST, HIDDEN_DATA, RESTART_FAILS};
use reflexion_core::{Gap, Report};
use reflexion_docs::Docs;

use crate::account::{describe_run, sum_up};
use crate::coverage::{self, Streams};
use crate::crawl::Crawled;
use crate::delta::Delta;
use crate::lab::{Lab, failure};
use crate::promises::{Fixtures, World};
use crate::scene::Scene;
use crate::{Options, Progress, agent_layer, crawl, findings, inspections, inventory, probing, qa, recovery};
use crate::{links, shard, submitted};

/// Audits the target. Dropping the future stops the app and the browser.
pub async fn audit(options: &Options) -> Report {
    if options.links_only {
        return links::check(options).await;
    }
    let started = Instant::now();
    let mut report = Report::new(describe_run(options));
    let (docs, delta) = (Docs::read(&options.project), Delta::new(options));
    let mut streams = Streams::new(options);
    report.findings = inspections::work_tree(options).await;
    for (file, meant) in reflexion_project::misnamed_files(&options.project.root) {
        (options.progress)(Progress::Notice(format!("warning: {file} is not read; rename it to {meant}")));
        report.gaps.push(Gap { what: format!("What {file} says"), why: format!("it is read only as {meant}") });
    }

    let restarts = options.wants(&[&RESTART_FAILS, &DATA_LOST])
        && options.starts_app()
        && delta.is_due(&[&RESTART_FAILS, &DATA_LOST]);
    let crawls = options.uses_pages()
        || probing::needs_pages(options)
        || options.wants(&[&HIDDEN_DATA])
        || (restarts && recovery::puts_data_in(options));
    let needs = qa::Needs::of(options, &docs);
    let (retests, retests_in_browser) = submitted::needs(options);
    let needs_app = crawls || restarts || retests || needs.app || agent_layer::needs_app(options);
    let lab = match options.has_app() {
        true if needs_app => Lab::set_up(options, crawls || needs.browser || retests_in_browser).await,
        true => Err(failure("nothing that was asked for needs it")),
        false => Err(failure(options.why_no_app())),
    };
    let app = lab.as_ref().map_err(|failure| failure.reason.as_str());
    let deadline = Instant::now() + options.project.config.crawl.time_budget;
    let fixtures = Fixtures::of(&options.project);
    let world = World::new(options, &fixtures, app);

    // Promises come first: they speak of the app as it starts, before the audit has put anything in.
    qa::examine(&world, &docs, &delta, deadline, &mut streams, &mut report).await;
    submitted::retest(&world, deadline, &mut report).await;
    let mut crawled = Crawled::default();
    streams.of_pages(app);
    if let Some(lab) = app.ok().filter(|_| crawls) {
        crawled = crawl::examine(lab, options, &delta, deadline, &mut report).await;
    }
    let Crawled { journal, lists, handover } = crawled;
    coverage::absorb(&mut report, lists);
    if let Ok(lab) = app {
        report.run.url = Some(lab.site.start.to_string());
        report.run.browser = lab.browser.as_ref().ok().map(|browser| browser.version().to_owned());
        report.run.failure = lab.casualty().map(|reason| lab.failure(reason));
    }
    let scene = Scene { world: &world, journal: &journal, deadline };
    probing::examine(&scene, &mut streams, &mut report).await;
    // Only now, since an app that forgets its data would leave the probes no records to try.
    if let Some(lab) = app.ok().filter(|lab| restarts && lab.casualty().is_none()) {
        let recovered = recovery::check(&world, lab, &docs, &journal).await;
        coverage::absorb(&mut report, recovered);
    }
    probing::trace_personal_data(&scene, &mut streams, &mut report).await;
    let tools = inventory::tools(&world, &mut report).await;
    world.close_servers().await;
    let (set_up, last_output) = (app.is_ok(), app.map(|lab| lab.server.last_output()).unwrap_or_default());
    drop(world);
    match lab {
        // The install steps and the project's own checks may need its port.
        Ok(lab) => lab.server.stop().await,
        Err(failure) if options.has_app() && needs_app => {
            report.gaps.push(Gap { what: "The whole app".to_owned(), why: failure.reason.clone() });
            report.run.failure = Some(failure);
        }
        Err(_) if options.uses_pages() => {
            report.gaps.push(Gap { what: "The whole app".to_owned(), why: options.why_no_app().to_owned() })
        }
        Err(_) => {}
    }
    if !set_up {
        report.undecided.extend(
            [&HIDDEN_DATA, &RESTART_FAILS, &DATA_LOST]
                .iter()
                .filter(|_| options.has_app())
                .map(|rule| rule.id.to_owned()),
        );
    }
    if options.leads() {
        inspections::examine(options, &docs, &delta, &mut streams, &mut report).await;
    }

    findings::sort(&mut report.findings);
    findings::sort(&mut report.refuted);
    report.carried.extend(journal.carried());
    if options.shard.is_some() {
        shard::explain_streams(options, &mut streams);
    }
    report.streams = streams.results();
    report.inventory = inventory::take(options, &journal, tools, &delta, &report);
    report.run.needs_no_browser = !options.has_app() || !(options.uses_pages() || needs.written_browser);
    match options.shard {
        Some(_) => handover.attach(options, &mut report),
        None => sum_up(options, &mut report, last_output),
    }
    report.run.duration_ms = started.elapsed().as_millis() as u64;
    report
}
