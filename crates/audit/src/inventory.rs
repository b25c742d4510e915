//! Lists the pages, controls, endpoints and tools that exist, so that a later run can tell what has vanished.

use std::collections::BTreeSet;

use reflexion_core::{Check, Finding, Gap, Inventory, PromiseStatus, Report, Stream, Surface, SurfaceKind};

use crate::Options;
use crate::agent_layer::TOLD_BY_ORCHESTRATION;
use crate::delta::Delta;
use crate::digest::digest;
use crate::journal::Journal;
use crate::promises::World;
use crate::site::shape;

const PAGES: &str = "pages";
/// Controls that every page has, or that only a click brings.
const APP_WIDE: &str = "controls";
const ENDPOINTS: &str = "endpoints";

fn surface(kind: SurfaceKind, within: &str, text: &str, name: String) -> Surface {
    let key = digest(&format!("{kind} {within} {text}"));
    Surface { kind, key, name, text: text.to_owned(), within: within.to_owned(), worked: false, in_progress: false }
}

fn page(name: &str) -> Surface {
    surface(SurfaceKind::Page, PAGES, name, name.to_owned())
}

/// The tools of the project's own MCP servers. A server that is some package is started only if a promise names it.
pub async fn tools(world: &World<'_>, report: &mut Report) -> Inventory {
    let (options, mut inventory) = (world.options, Inventory::default());
    if !options.has_source() || !options.streams.contains(&Stream::Qa) || options.only_rule.is_some() {
        return inventory;
    }
    let declared = match reflexion_mcp::declared(&world.dir) {
        Ok(declared) => declared,
        Err(error) => {
            report.gaps.push(Gap { what: "The tools of the MCP servers".to_owned(), why: error.to_string() });
            return inventory;
        }
    };
    let kept =
        |id: &String| {
            report.promises.iter().chain(&report.workflows).any(|promise| {
                promise.id == *id && promise.status == PromiseStatus::Kept && promise.carried_from.is_none()
            })
        };
    let all = options.promises.promises.iter().chain(&options.promises.workflows);
    let calls: Vec<_> = all
        .flat_map(|written| {
            written
                .checks
                .iter()
                .filter_map(|check| if let Check::Mcp(call) = check { Some((call, kept(&written.id))) } else { None })
        })
        .collect();
    // One place for all, so that the tools of a server that is no longer declared are gone too.
    let mut is_whole = true;
    let is_listed = |server: &&reflexion_mcp::Server| {
        let is_skipped = reflexion_servers::fetches(server) || options.project.config.mcp.skip.contains(&server.name);
        !is_skipped || calls.iter().any(|(call, _)| call.server == server.name)
    };
    let lists =
        declared.iter().filter(is_listed).map(async |server| (&server.name, world.tools_of(&server.name).await));
    for (name, listed) in futures_util::future::join_all(lists).await {
        match listed {
            Ok(tools) => inventory.surfaces.extend(tools.iter().map(|tool| Surface {
                worked: calls.iter().any(|(call, kept)| *kept && call.server == *name && call.tool == tool.name),
                key: digest(&format!("tool {name} {}", tool.name)),
                ..surface(SurfaceKind::Tool, "mcp", &tool.name, format!("{} of {name}", tool.name))
            })),
            Err(why) if why == TOLD_BY_ORCHESTRATION => is_whole = false,
            Err(why) => {
                is_whole = false;
                report.gaps.push(Gap { what: format!("The tools of the MCP server {name}"), why });
            }
        }
    }
    inventory.searched.extend(is_whole.then(|| "mcp".to_owned()));
    inventory
}

pub fn take(options: &Options, journal: &Journal, tools: Inventory, delta: &Delta, report: &Report) -> Inventory {
    let Inventory { mut surfaces, mut searched, .. } = tools;
    let (app, crawl) = (&options.project.config.app, &options.project.config.crawl);
    let judged = options.streams.contains(&Stream::Ux);
    // A record's page comes and goes with the data.
    let is_fixed = |name: &&String| {
        !journal.records.contains(*name)
            && !name.split(['/', '.']).any(shape::is_id)
            && !pattern!("(?i)zo(e|%C3%AB)").is_match(name)
    };
    let present = journal.present.iter().filter(|_| options.uses_pages()).filter(is_fixed);

    for name in present {
        let (state, in_progress) = (journal.pages.get(name), crawl.in_progress.matches(name));
        let visited = state.is_some_and(|state| !state.is_carried);
        let own = Surface { worked: judged && visited, in_progress, ..page(name) };
        if let Some(labels) = journal.controls.get(name).filter(|_| visited) {
            searched.extend(state.filter(|state| !state.is_unsettled).map(|_| own.key.clone()));
            surfaces.extend(labels.iter().map(|(label, keys)| Surface {
                worked: judged && !keys.is_disjoint(&journal.used),
                in_progress,
                ..surface(SurfaceKind::Control, &own.key, label, format!("“{label}” on {name}"))
            }));
        }
        surfaces.push(own);
    }
    for (label, keys) in journal.controls.get("").into_iter().flatten().filter(|_| options.uses_pages()) {
        let worked = judged && !keys.is_disjoint(&journal.used);
        surfaces.push(Surface { worked, ..surface(SurfaceKind::Control, APP_WIDE, label, format!("“{label}”")) });
    }
    for name in journal.operations.iter().filter(|_| options.uses_pages()) {
        let path = name.split_once(' ').map_or("", |(_, path)| path);
        let worked = judged && journal.gaps.iter().all(|gap| gap.what != *name) && !journal.carries_any();
        let in_progress = crawl.in_progress.matches(path);
        surfaces.push(Surface {
            worked,
            in_progress,
            text: path.to_owned(),
            ..surface(SurfaceKind::Endpoint, ENDPOINTS, name, name.clone())
        });
        searched.insert(ENDPOINTS.to_owned());
    }
    discredit_faulty(&mut surfaces, &report.findings);
    if journal.is_whole && report.run.failure.is_none() {
        searched.insert(PAGES.to_owned());
        let settled = journal.pages.values().all(|page| page.is_closed && !page.is_carried);
        searched.extend(settled.then(|| APP_WIDE.to_owned()));
    }
    let conditions = (
        options.writes(),
        app.login.is_some(),
        crawl.depth,
        &crawl.include,
        crawl.exclude.globs(),
        crawl.in_progress.globs(),
    );
    let mut checkpoint = delta.checkpoint(options, journal, report);
    checkpoint[reflexion_servers::PINS_KEY] = reflexion_servers::pins(&report.facts, options.last.as_deref());
    Inventory { surfaces, searched, conditions: digest(&format!("{conditions:?}")), checkpoint }
}

/// What a finding of `ux` names has not been seen to work.
pub fn discredit_faulty(surfaces: &mut [Surface], findings: &[Finding]) {
    let places = findings.iter().filter(|finding| finding.stream == Stream::Ux).flat_map(|finding| &finding.locations);
    let faulty: BTreeSet<_> = places.filter_map(|place| place.label.as_deref()).collect();
    for surface in surfaces {
        surface.worked &= match surface.kind {
            SurfaceKind::Page => !faulty.contains(&*format!("GET {}", surface.name)),
            SurfaceKind::Control => !faulty.contains(surface.text.as_str()),
            SurfaceKind::Endpoint => !faulty.contains(surface.name.as_str()),
            _ => true,
        };
    }
}
