//! The hosts' settings files.

mod command;
mod declared;
pub(crate) mod file;
mod hook;
mod install;
mod setup;
mod shape;
mod source;

use std::path::{Path, PathBuf};

pub use declared::{Agent, Coverage, Declared, gate_programs};
pub use hook::{Handler, Hook};
pub use install::Edit;
pub use setup::{Flaw, FlawKind, Setup};
pub(crate) use source::Source;

use crate::Host;

#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", file.display())]
pub struct SettingsError {
    pub file: PathBuf,
    pub reason: String,
}

impl SettingsError {
    fn new(file: &Path, reason: impl ToString) -> Self {
        Self { file: file.to_owned(), reason: reason.to_string() }
    }
}

impl Host {
    /// The file that holds a project's hooks.
    pub fn project_file(self, project: &Path) -> PathBuf {
        project.join(self.folder()).join(self.hooks_file())
    }

    /// Every file of a project that may hold hooks. A later one overrides an earlier one.
    fn project_files(self, project: &Path) -> Vec<PathBuf> {
        let second = match self {
            Self::Claude => Some("settings.local.json"),
            Self::Codex => Some("config.toml"),
            Self::Gemini | Self::Cursor => None,
        };
        [self.hooks_file()].into_iter().chain(second).map(|name| project.join(self.folder()).join(name)).collect()
    }

    /// The settings that turn every hook off, each with the value that does.
    fn switches(self) -> &'static [(&'static str, bool)] {
        match self {
            Self::Claude => &[("/disableAllHooks", true)],
            Self::Codex => &[("/features/hooks", false), ("/features/codex_hooks", false)],
            Self::Gemini => &[("/hooksConfig/enabled", false)],
            Self::Cursor => &[],
        }
    }

    /// The file that holds the user's hooks for every project, if there is a home folder.
    pub fn user_file(self) -> Option<PathBuf> {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let moved = match self {
            Self::Claude => set("CLAUDE_CONFIG_DIR"),
            Self::Codex => set("CODEX_HOME"),
            Self::Gemini => set("GEMINI_CLI_HOME").map(|home| home.join(self.folder())),
            Self::Cursor => None,
        };
        Some(moved.or_else(|| Some(std::env::home_dir()?.join(self.folder())))?.join(self.hooks_file()))
    }

    /// Whether the project has a folder of this host's.
    pub fn is_used_in(self, project: &Path) -> bool {
        project.join(self.folder()).is_dir()
    }
}
