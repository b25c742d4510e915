//! A project on disk, for the parsers that read files.

use std::path::{Path, PathBuf};

use reflexion_core::Inspection;
use reflexion_fuzz::sample;
use reflexion_project::{ConfigError, Project};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With these files of the demo's project.
    pub fn of_demo(names: &[&str]) -> Self {
        let folder = Self::new();
        for name in names {
            folder.write(name, demo(name));
        }
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.root().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, content).unwrap();
        file
    }

    pub fn project(&self) -> Project {
        Project::without_app(self.root())
    }
}

pub fn demo(name: &str) -> String {
    sample(&format!("examples/demo/project/{name}"))
}

/// A refusal must say what is wrong and what to do.
pub fn verdict<T>(result: Result<T, ConfigError>) -> String {
    let Err(error) = result else { return "read".to_owned() };
    assert!(!error.problem.is_empty() && !error.fix.is_empty() && error.line != Some(0), "{error:?}");
    error.problem
}

pub fn found(inspection: &Inspection) -> String {
    let rules = crate::outcome(inspection.findings.iter().map(|finding| &finding.rule));
    format!("{rules} {}", crate::outcome(inspection.gaps.iter().map(|gap| &gap.why)))
}
