//! Tracers in log files, in the app's output and in what MCP servers write beside their messages.

use std::collections::{BTreeMap, BTreeSet};

use reflexion_core::rules::PERSONAL_DATA_LOGGED;
use reflexion_core::{Angle, Evidence, Inspection, Location, Severity};

use super::addresses::in_own_address;
use super::leak::{Leak, written_in};
use super::marks::{Mark, Marks};
use crate::privacy::doors::Doors;
use crate::privacy::files::Snapshot;
use crate::privacy::tracer::Finder;
use crate::promises::World;

/// So many routes that log themselves in one place share one piece of code.
const ROUTES_OF_A_MIDDLEWARE: usize = 3;
/// The cause of their finding.
pub const EVERY_REQUEST: &str = "every request";

struct Log {
    name: String,
    is_file: bool,
    text: String,
}

/// Drops what was printed so far.
pub fn begin(world: &World<'_>) {
    world.lab.iter().for_each(|lab| drop(lab.server.take_output()));
}

fn all(world: &World<'_>, before: &Snapshot, inspection: &mut Inspection) -> Vec<Log> {
    let files = before.written_since(world.options).into_iter().filter(|file| file.is_log).inspect(|file| {
        if file.has_outgrown() {
            inspection.cannot_tell(
                &PERSONAL_DATA_LOGGED,
                format!("A part of {}", file.name),
                "it gained more than 16 MB",
            );
        }
    });
    let mut logs: Vec<_> = files.map(|file| Log { text: file.text(), name: file.name, is_file: true }).collect();
    if let Ok(lab) = world.lab {
        let (lines, is_whole) = lab.server.take_output();
        logs.push(Log { name: "the app's output".to_owned(), is_file: false, text: lines.join("\n") });
        if !is_whole {
            inspection.cannot_tell(&PERSONAL_DATA_LOGGED, "The end of the app's output", "it printed more than 16 MB");
        }
        if !lab.server.has_log() {
            let why = "the audit did not start the app, and `logs` under [app] names no file";
            inspection.cannot_tell(&PERSONAL_DATA_LOGGED, "Whether the app logs personal data", why);
        }
    }
    logs
}

/// Whether the line is only a server's note of a request whose address the audit itself put the tracer in.
fn notes_the_request(line: &str, mark: &Mark<'_>) -> bool {
    let endpoint = mark.door.endpoint;
    let route = endpoint.shape.split('{').next().unwrap_or_default();
    let request = pattern!(
        r#"\b(GET|HEAD|POST|PUT|PATCH)\b\W{1,12}(\w+\W{1,4})?(/|https?:)|(?i)\b(query_?string|referr?er|request_?uri)\b"#
    );
    let by_path = endpoint.shape.contains('{') && line.contains(route);
    request.is_match(line)
        || by_path
        || line.contains(&format!("{}?", endpoint.path))
        || (line.contains("GET") && line.contains(route))
}

/// Whether the tracer stands in the address of a request line.
fn is_in_target(line: &str, finder: &Finder, index: usize) -> bool {
    let targets = pattern!(r"\b(?:GET|HEAD|POST) (/[^\x22]*? HTTP/|/\S*)").captures_iter(line);
    targets.flat_map(|target| finder.find(&target[1])).any(|(found, _)| found == index)
}

pub fn leaks<'a>(
    doors: &Doors<'_>,
    marks: &Marks<'a>,
    before: &Snapshot,
    inspection: &mut Inspection,
) -> Vec<Leak<'a>> {
    let (finder, mut leaks) = (marks.finder(), Vec::new());
    for log in all(doors.scene.world, before, inspection) {
        let (mut routes, mut of_log) = (BTreeSet::new(), Vec::new());
        for (index, (lines, encoding)) in sightings(&log.text, &finder) {
            let mark = &marks.all[index];
            let seen = |how: &str| {
                Evidence::new(Angle::Log, format!("It stands{}{how} in {}.", written_in(encoding), log.name))
            };
            let (in_target, plain): (Vec<&str>, Vec<&str>) =
                lines.iter().partition(|line| match mark.came_by_address() {
                    true => notes_the_request(line, mark),
                    false => is_in_target(line, &finder, index),
                });
            if !in_target.is_empty() && !mark.came_by_address() {
                leaks.extend(in_own_address(mark, seen(" in a request's address")));
            }
            // An error about text that was never meant for the field is of the audit's making.
            let is_misfit = mark.status >= 400 && mark.came_by_address();
            if is_misfit || (plain.is_empty() && !lines.is_empty()) {
                continue;
            }
            let most = if mark.status >= 500 && !mark.is_asked_for() { Severity::Low } else { Severity::High };
            let mut leak =
                Leak::new(&PERSONAL_DATA_LOGGED, mark, format!("is written to {}", log.name), seen("")).at_most(most);
            leak.place = log.is_file.then(|| Location { file: Some(log.name.clone()), ..Location::default() });
            let endpoint = mark.door.endpoint;
            let names_route = plain.iter().any(|line| line.contains(&endpoint.path) && line.contains(&endpoint.method));
            routes.extend(names_route.then(|| endpoint.name()));
            of_log.push(leak);
        }
        for leak in
            of_log.iter_mut().filter(|leak| routes.len() >= ROUTES_OF_A_MIDDLEWARE && routes.contains(&leak.cause))
        {
            leak.cause = EVERY_REQUEST.to_owned();
        }
        leaks.extend(of_log);
    }
    leaks
}

/// The lines that hold each tracer. One that is wrapped over several lines has none.
fn sightings<'t>(text: &'t str, finder: &Finder) -> BTreeMap<usize, (Vec<&'t str>, &'static str)> {
    let mut found: BTreeMap<_, _> =
        finder.find(text).into_iter().map(|(index, encoding)| (index, (Vec::new(), encoding))).collect();
    let lines = if found.is_empty() { "" } else { text }.lines();
    for (line, (index, _)) in lines.flat_map(|line| finder.find(line).into_iter().map(move |hit| (line, hit))) {
        found.entry(index).or_default().0.push(line);
    }
    found
}
