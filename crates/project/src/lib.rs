//! A project on disk: its settings, its running app, its logs and its source.

mod app;
mod baseline;
mod config;
mod detect;
mod git;
mod init;
mod log;
mod misnamed;
pub mod process;
mod project;
mod promises;
mod read;
mod source;
mod static_files;
mod text;
mod texts;

pub use app::{App, StartError};
pub use baseline::Baseline;
pub use config::{
    Account, AppConfig, BisectConfig, Config, ConfigError, CrawlConfig, DevopsConfig, InstallConfig, Login,
    PathPatterns, PerformanceConfig, QaConfig, ReportConfig, RequestPatterns, SavedCookie, WorkflowConfig,
};
pub use config::{CheckpointConfig, GateConfig, GatePolicy, GateRule};
pub use config::{agents::*, hooks::*, privacy::*, review::*, security::*, servers::*};
pub use detect::Stack;
pub use git::Git;
pub use init::{Initialised, init};
pub use log::{AppLog, LogError};
pub use misnamed::misnamed_files;
pub use project::Project;
pub use promises::{Promises, Written};
pub use read::{decode, read_leniently, read_text, utf8_or_windows};
pub use source::{ControlHint, SourceIndex, SourceLine};
pub use static_files::serve_static;
pub use text::shell_word;
pub use texts::Text;

/// The JSON Schema of `promises.yaml`, for editors.
pub const PROMISES_SCHEMA: &str = include_str!("../../../schemas/promises.schema.json");
/// The JSON Schema of `reflexion.toml`, for editors.
pub const CONFIG_SCHEMA: &str = include_str!("../../../schemas/reflexion.schema.json");
