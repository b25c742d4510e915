//! Takes a project's install steps as a first-time user would.

#[macro_use(re)]
extern crate reflexion_core;

mod text;

mod files;
mod guard;
mod guide;
mod repository;
mod shell;
mod tools;
mod trial;

use std::sync::Arc;

use reflexion_core::Inspection;
use reflexion_core::rules::{self, Rule};
use reflexion_project::Project;

use crate::guide::Guide;
use crate::repository::Repository;

const RUN_RULES: [&Rule; 3] = [&rules::INSTALL_STEP_FAILS, &rules::INSTALL_SCREEN_BROKEN, &rules::INSTALL_WRONG_PORT];

#[derive(Clone)]
pub struct Options {
    /// Steps that need the network are listed and not run.
    pub offline: bool,
    /// Told of each step before it runs.
    pub announce: Arc<dyn Fn(String) + Send + Sync>,
}

/// Checks the files that the steps name. It runs none of the steps.
pub fn inspect(project: &Project) -> Inspection {
    let (mut inspection, repository) = (Inspection::default(), Repository::open(&project.root));
    match Guide::read(project, &repository) {
        Ok(guide) => {
            let lacks = files::check(&guide, &repository);
            (0..lacks.tested).for_each(|_| inspection.tried(&rules::INSTALL_FILE_MISSING));
            if repository.git.is_ok() && lacks.tested > 0 {
                inspection.probed.insert(rules::INSTALL_FILE_UNCOMMITTED.id);
            }
            lacks.found.into_iter().for_each(|(.., finding)| inspection.raise(finding));
            if let (Err(why), 1..) = (repository.git, lacks.tested) {
                inspection.cannot_tell(
                    &rules::INSTALL_FILE_UNCOMMITTED,
                    "Whether the install steps' files are committed",
                    why,
                );
            }
        }
        Err(why) => {
            inspection.cannot_tell(&rules::INSTALL_FILE_MISSING, "The files that the install steps name", why);
            inspection.undecided.insert(rules::INSTALL_FILE_UNCOMMITTED.id.to_owned());
        }
    }
    inspection
}

/// Runs the steps in a fresh clone with an empty home folder. A step that fails on a file which [`inspect`] reports
/// gives that same finding with more evidence, so absorb this result first.
pub async fn run(project: &Project, options: &Options) -> Inspection {
    let repository = Repository::open(&project.root);
    match Guide::read(project, &repository) {
        Ok(guide) => {
            let timeout = project.config.install.timeout;
            trial::Trial { guide: &guide, repository: &repository, options, timeout }.run().await
        }
        Err(why) => {
            let mut inspection = Inspection::default();
            trial::undecided(&mut inspection, "Running the install steps", why);
            inspection
        }
    }
}

/// The steps that [`run`] would take, each as its file, line and text. The error says why there are none.
pub fn steps(project: &Project) -> Result<Vec<(String, u32, String)>, String> {
    let guide = Guide::read(project, &Repository::open(&project.root))?;
    Ok(guide.steps.into_iter().map(|step| (step.file, step.line, step.text)).collect())
}

/// Whether only [`run`] can raise the rule. The others come from [`inspect`].
pub fn needs_run(rule: &str) -> bool {
    RUN_RULES.iter().any(|own| own.id == rule)
}
