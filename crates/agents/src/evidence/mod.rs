//! Whether each definition loads, and whether what it names exists and is current.

mod files;
mod mentions;
mod models;
mod peers;
mod second_reading;
mod spec;
mod tools;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use reflexion_core::rules::{self, Rule};
use reflexion_core::{Angle, Evidence, Finding, Inspection, Severity, Stream, counted};
use reflexion_project::Project;
use reflexion_references::models::Table;

use crate::definition::passages::{self, Passage};
use crate::text::quoted;
use crate::{Definition, Definitions};

/// The rules that [`inspect`] can raise.
pub const RULES: &[&Rule] = &[
    &rules::DEFINITION_UNLOADABLE,
    &rules::DEFINITION_OFF_SPEC,
    &rules::DEFINITION_DUPLICATE,
    &rules::DEFINITION_MISSING_FILE,
    &rules::DEFINITION_NOT_EXECUTABLE,
    &rules::DEFINITION_MISSING_TOOL,
    &rules::DEFINITION_MISSING_AGENT,
    &rules::MODEL_OUTDATED,
];

/// Each declared MCP server's tools, or why they are not known.
pub type ServerTools = BTreeMap<String, Result<BTreeSet<String>, String>>;

/// One definition, as it is being checked.
struct Reading<'a> {
    all: &'a Definitions,
    own: &'a Definition,
    passages: Vec<Passage<'a>>,
    /// By a file's name, since a definition may name one many times.
    made: RefCell<BTreeMap<String, bool>>,
}

/// Something that a definition names and that is not as it should be.
struct Fault {
    rule: &'static Rule,
    severity: Severity,
    cause: String,
    /// Completes "The skill NAME …".
    title: String,
    /// Where the definition names it.
    offset: usize,
    seen: Vec<Evidence>,
}

impl Reading<'_> {
    fn raise(&self, fault: Fault, out: &mut Inspection) {
        let (own, line) = (self.own, self.own.line_of(fault.offset));
        let written = own.text.lines().nth(line as usize - 1).unwrap_or_default();
        let said = Evidence::new(Angle::Static, format!("{}:{line} says {}", own.file, quoted(written)));
        let title = format!("The {} {} {}", own.noun(), own.name, fault.title);
        out.raise(Finding::inspected(
            fault.rule,
            fault.severity,
            &fault.cause,
            title,
            vec![own.at(line)],
            [fault.seen, vec![said]].concat(),
        ));
    }

    /// It is for work on this project. A plugin, or a skill inside a package, is for other people's, which cannot be seen.
    fn is_local(&self) -> bool {
        let own = self.own;
        own.plugin.is_none() && (own.host_folder().is_some() || own.is_agent() || !own.collection.contains('/'))
    }
}

fn sure_if(is_sure: bool) -> Severity {
    if is_sure { Severity::Medium } else { Severity::Low }
}

/// Whether the server's tools must be listed to check the definitions.
pub fn needs_server(definitions: &Definitions, server: &str) -> bool {
    definitions.iter().any(|definition| tools::may_use(definition, server))
}

/// With `docs_checked`, the links of a definition that is also one of the project's documents are left to that check.
pub fn inspect(definitions: &Definitions, project: &Project, servers: &ServerTools, docs_checked: bool) -> Inspection {
    let mut out = Inspection { gaps: definitions.gaps.clone(), ..Inspection::default() };
    out.undecided.extend(RULES.iter().filter(|_| !out.gaps.is_empty()).map(|rule| rule.id.to_owned()));
    let checked: Vec<_> = definitions.iter().filter(|own| !definitions.is_ignored(&own.file)).collect();
    if checked.is_empty() {
        return out;
    }
    let agents = checked.iter().filter(|own| own.is_agent()).count();
    out.fact(
        Stream::Evidence,
        "Definitions",
        format!("{}, {}", counted(checked.len() - agents, "skill"), counted(agents, "agent")),
    );
    let table = Table::load(project, &mut out);
    for own in &checked {
        let reading = Reading {
            all: definitions,
            own,
            passages: passages::read(&own.text, own.front.body),
            made: RefCell::default(),
        };
        reading.spec(&mut out);
        reading.files(docs_checked && !own.file.contains('/'), &mut out);
        reading.tools(servers, &mut out);
        reading.peers(&mut out);
        table.iter().for_each(|table| reading.models(table, &mut out));
    }
    spec::duplicates(&checked, &mut out);
    out
}
