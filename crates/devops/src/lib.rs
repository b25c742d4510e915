//! A project's dependencies, releases and own checks.

#[macro_use(pattern)]
extern crate reflexion_core;

mod behind;
mod checks;
mod document;
mod files;
mod net;
mod osv;
mod pins;
mod ranges;
mod repository;
mod version;
mod words;

use std::sync::Arc;

use reflexion_core::rules::{self, Rule};
use reflexion_core::{Inspection, Stream};
use reflexion_project::Project;

use crate::pins::Pins;

#[derive(Clone)]
pub struct Options {
    /// Nothing is sent to OSV or to a registry.
    pub offline: bool,
    /// Check scripts that the settings do not name may run too.
    pub writes: bool,
    /// Without this, no check script runs.
    pub exec: bool,
    /// For replaying one finding: only what this rule needs is run.
    pub only_rule: Option<String>,
    /// Told what goes where, before it goes.
    pub announce: Arc<dyn Fn(String) + Send + Sync>,
}

impl Options {
    fn wants(&self, rules: &[&Rule]) -> bool {
        self.only_rule.as_ref().is_none_or(|only| rules.iter().any(|rule| rule.id == only))
    }

    fn disclose(&self, inspection: &mut Inspection, what: &str, to: &str) {
        (self.announce)(format!("Sending {what} to {to}; --offline skips this."));
        inspection.fact(Stream::Devops, format!("sent to {to}"), what);
    }
}

/// Everything in the `devops` stream that needs no running app.
pub async fn inspect(project: &Project, options: &Options) -> Inspection {
    let (root, asked) = (project.root.clone(), options.clone());
    // The work tree is looked at before any script can change it.
    let (mut inspection, pins) = blocking(move || {
        let needs_pins = asked.wants(&osv::RULES) || asked.wants(&[&rules::PIN_FAR_BEHIND]);
        (repository::inspect(&root, &asked), if needs_pins { Pins::read(&root) } else { Pins::default() })
    })
    .await;
    if !pins.passed_over.is_empty() {
        inspection.fact(Stream::Devops, "lock files passed over as test data", words::some(&pins.passed_over));
    }
    let (known, behind) = tokio::join!(osv::inspect(project, &pins, options), behind::inspect(project, &pins, options));
    inspection.absorb(known);
    inspection.absorb(behind);
    if options.wants(&[&rules::CHECK_FAILS]) {
        inspection.absorb(checks::inspect(project, options).await);
    }
    inspection
}

/// Manifests whose version ranges disagree with the pins. It only reads files.
pub fn pins_against_ranges(project: &Project) -> Inspection {
    ranges::inspect(&Pins::read(&project.root))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
