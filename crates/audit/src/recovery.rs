//! Launcher recovery: put data in, stop the app, start it again, and look for the data.

use std::time::Instant;

use reflexion_core::rules::{DATA_LOST, RESTART_FAILS};
use reflexion_core::{Angle, Check, Evidence, Finding, Inspection, Location, Severity, Stream, counted};
use reflexion_docs::Docs;
use reflexion_project::{App, StartError};

use crate::delta::sources;
use crate::journal::{Journal, mark_in};
use crate::lab::Lab;
use crate::observation::Trail;
use crate::page::Lens;
use crate::promises::{Attempt, Halt, World, is_runnable, only_reads};
use crate::site::path_of;
use crate::site::policy::NO_CONSENT;
use crate::{Options, Progress, probing};

const WITNESSES: usize = 3;
const WHAT: &str = "Whether data outlives a restart";

/// Something that was put in and seen, with the way to look for it again.
struct Witness<'a> {
    /// Completes "What was put in …".
    name: String,
    url: Option<String>,
    /// Text by which it can be found on disk.
    mark: Option<String>,
    look: Look<'a>,
}

enum Look<'a> {
    Page(String),
    /// The promise's checks from this one on only read.
    Promise(Box<Attempt<'a>>, usize),
}

pub fn puts_data_in(options: &Options) -> bool {
    options.writes() && options.project.config.devops.keeps_data != Some(false)
}

/// `None` if the page did not load.
async fn shows(lab: &Lab, path: &str, mark: &str) -> Option<bool> {
    let mut page = None;
    let seen = lab.observe_in(&mut page, &Trail::to(path), Lens::BARE).await;
    let loaded =
        page.as_ref().filter(|_| seen.breakdown.is_none() && !matches!(seen.status, Some(401 | 403 | 500..)))?;
    let shown = loaded.shown_texts().await.ok()?.concat().contains(mark);
    lab.return_page(page);
    Some(shown)
}

async fn by_form(lab: &Lab, trail: &Trail) -> Option<Witness<'static>> {
    let seen = lab.observe(trail, Lens::BARE).await;
    let mark = mark_in(&seen)?;
    let landed = seen.view.as_ref().and_then(|view| lab.site.own(&view.url));
    let mut paths = vec![trail.path.clone()];
    paths.extend(landed.iter().chain([&lab.site.start]).map(|url| path_of(url).to_owned()));
    paths.dedup();
    for path in paths {
        if shows(lab, &path, &mark).await == Some(true) {
            let name = format!("with “{}” on {}", trail.uses.last()?.label, trail.path);
            return Some(Witness {
                name,
                url: Some(lab.site.url(&path).into()),
                mark: Some(mark),
                look: Look::Page(path),
            });
        }
    }
    None
}

async fn by_forms(lab: &Lab, writers: &[Trail], wanted: usize) -> Vec<Witness<'static>> {
    let mut witnesses = Vec::new();
    for trails in writers.chunks(WITNESSES).take(2) {
        if witnesses.len() < wanted {
            witnesses.extend(lab.each(trails, async |trail| by_form(lab, trail).await).await.into_iter().flatten());
        }
    }
    witnesses.truncate(wanted);
    // Two forms may write to one record, and what the second has replaced is no loss.
    let standing =
        lab.each(witnesses, async |mut witness| matches!(witness.loss(lab).await, Ok(None)).then_some(witness));
    standing.await.into_iter().flatten().collect()
}

async fn by_promises<'a>(world: &'a World<'a>) -> Vec<Witness<'a>> {
    let all = world.options.promises.promises.iter().chain(&world.options.promises.workflows);
    let writers = all.filter(|written| is_runnable(written) && !written.in_progress && written.each.is_none()).filter_map(|written| {
        let last = written.checks.iter().rposition(|check| !only_reads(check))?;
        let through_app = |check: &Check| matches!(check, Check::Http(_) | Check::Browser(_));
        let reads = &written.checks[last + 1..];
        let by_own_load = reads.iter().all(|check| !matches!(check, Check::Browser(steps) if !matches!(steps.first(), Some(reflexion_core::Step::Goto(_)))));
        (through_app(&written.checks[last]) && !reads.is_empty() && by_own_load).then_some((written, last + 1))
    });
    let mut witnesses = Vec::new();
    for (written, reads) in writers.take(WITNESSES) {
        let mut attempt = Attempt::new(world, written, &Default::default());
        if attempt.run(0..written.checks.len()).await.is_ok() {
            let sought = written.checks[reads..].iter().find_map(|check| check.expect()?.contains.first());
            let mark = sought.and_then(|text| attempt.variables.text(text).ok()).filter(|mark| mark.len() > 3);
            let (name, url) = (format!("by the promise {}", written.id), attempt.address.clone());
            witnesses.push(Witness { name, url, mark, look: Look::Promise(Box::new(attempt), reads) });
        }
    }
    witnesses
}

impl Witness<'_> {
    /// `Ok(None)` if it is still there, and otherwise what was seen. The error is why that cannot be told.
    async fn loss(&mut self, lab: &Lab) -> Result<Option<Evidence>, ()> {
        let told = |angle, seen: String| {
            Evidence::new(
                angle,
                format!(
                    "What was put in {} was there before the app was stopped with SIGTERM. Afterwards, {seen}.",
                    self.name
                ),
            )
        };
        match &mut self.look {
            Look::Page(path) => {
                let shown = shows(lab, path, self.mark.as_deref().unwrap_or_default()).await.ok_or(())?;
                Ok((!shown).then(|| told(Angle::Browser, format!("{path} does not show it"))))
            }
            Look::Promise(attempt, reads) => {
                if lab.site.config.app.login.is_some() {
                    attempt.cookies = lab.site.session.lock().cookies.clone();
                }
                let checks = &attempt.written.checks;
                (attempt.page, attempt.acted) = (None, false);
                match attempt.run(*reads..checks.len()).await {
                    Ok(()) => Ok(None),
                    // A lost session is no lost data.
                    Err((index, Halt::Failed { expected, actual }))
                        if !pattern!("(?i)^status 40[13]|log.?in|sign.?in").is_match(&actual) =>
                    {
                        Ok(Some(told(
                            checks[index].angle(),
                            format!("check {} expected {expected}, and found {actual}", index + 1),
                        )))
                    }
                    Err(_) => Err(()),
                }
            }
        }
    }
}

async fn restart_failed(options: &Options, error: StartError, inspection: &mut Inspection) {
    match App::start(&options.project).await {
        Err(again) if !again.port_is_held() => {
            let last_words = again.output.iter().rfind(|line| !line.trim().is_empty());
            let mut evidence = vec![Evidence::new(
                Angle::Command,
                format!("It started once and was stopped. On two more starts, {}.", again.reason),
            )];
            evidence.extend(last_words.map(|line| Evidence::new(Angle::Log, format!("It printed: {line}"))));
            let place = Location { label: options.project.config.app.start.clone(), ..Location::default() };
            let title = "The app does not start a second time".to_owned();
            inspection.raise(Finding::inspected(&RESTART_FAILS, Severity::High, "", title, vec![place], evidence));
        }
        Err(_) => inspection.cannot_tell(
            &RESTART_FAILS,
            "Whether the app starts again",
            "its port was still held by closed connections",
        ),
        Ok(app) => app.stop().await,
    }
    inspection.cannot_tell(&DATA_LOST, WHAT, format!("the app did not come back at its address: {}", error.reason));
}

pub async fn check<'a>(world: &'a World<'a>, lab: &Lab, docs: &Docs, journal: &Journal) -> Inspection {
    let options = world.options;
    (options.progress)(Progress::Stage("Restarting the app"));
    let mut inspection = Inspection::default();
    inspection.tried(&RESTART_FAILS);
    let mut witnesses = Vec::new();
    if puts_data_in(options) {
        witnesses = by_promises(world).await;
        witnesses.extend(by_forms(lab, &journal.writers, WITNESSES - witnesses.len()).await);
    }
    let marks: Vec<_> = witnesses.iter().filter_map(|witness| witness.mark.clone()).collect();
    let on_disk = sources::data_files_with(options, &marks, world.began);
    lab.close_restless_pages().await;
    world.close_servers().await;
    let (generation, stopped) = (lab.site.session.lock().generation, Instant::now());
    if let Err(error) = lab.server.restart().await {
        let may_come_back = error.port_is_held();
        restart_failed(options, error, &mut inspection).await;
        // The streams that follow need the app.
        if may_come_back && probing::needs_pages(options) && lab.server.restart_with(Vec::new()).await.is_ok() {
            lab.renew_login(generation).await;
        }
        return inspection;
    }
    inspection.fact(
        Stream::Devops,
        "Time to stop and start again",
        format!("{:.1} s", stopped.elapsed().as_secs_f64()),
    );
    lab.renew_login(generation).await;

    let (mut lost, mut kept) = (Vec::new(), 0);
    for witness in &mut witnesses {
        match witness.loss(lab).await {
            Ok(Some(evidence)) => lost.push((evidence, Location { url: witness.url.clone(), ..Location::default() })),
            Ok(None) => kept += 1,
            Err(()) => {}
        }
    }
    inspection.probed.extend((kept + lost.len() > 0).then_some(DATA_LOST.id));
    let config = &options.project.config;
    match (lost.is_empty(), kept) {
        (true, 0) if config.devops.keeps_data == Some(false) => {}
        (true, 0) if !options.writes() => inspection.cannot_tell(&DATA_LOST, WHAT, NO_CONSENT),
        (true, 0) => {
            inspection.cannot_tell(&DATA_LOST, WHAT, "no form or promise put in anything that could be seen again")
        }
        (true, _) => inspection.fact(
            Stream::Devops,
            "Data after a restart",
            format!("still there ({} seen before and after)", counted(kept, "record")),
        ),
        (false, _) => {
            let (mut evidence, mut places): (Vec<_>, Vec<_>) = lost.into_iter().unzip();
            let still_on_disk = sources::data_files_with(options, &marks, world.began);
            let wiped = on_disk.iter().find(|file| !still_on_disk.contains(file));
            evidence.extend(wiped.map(|file| {
                Evidence::new(Angle::File, format!("{file} held it before the restart, and does not now."))
            }));
            let promised = docs.promises_persistence();
            evidence.extend(
                promised.iter().map(|place| Evidence::new(Angle::Static, format!("{place} says that data is kept."))),
            );
            places.extend(promised.clone().map(Location::from));
            places.dedup();
            let reseeds = pattern!(r"(?i)\brm\b|seed|reset|fresh|fixture|loaddata|mktemp|:memory:")
                .is_match(config.app.start.as_deref().unwrap_or_default());
            let severity = match config.devops.keeps_data {
                // What is lost beside data that is kept is most likely meant to be passing.
                _ if kept > 0 => Severity::Low,
                Some(true) => Severity::High,
                _ if reseeds => Severity::Low,
                _ if promised.is_some() || !on_disk.is_empty() => Severity::Medium,
                _ => Severity::Low,
            };
            let title = "Data that was put in is gone after a restart".to_owned();
            inspection.raise(Finding::inspected(&DATA_LOST, severity, "", title, places, evidence));
        }
    }
    inspection
}
