//! Each agent host's hook messages and settings. `docs/hooks.md` describes how the hosts differ.

mod dispatch;
mod host;
mod json;
mod message;
mod project;
mod reply;
mod result;
mod settings;

pub use dispatch::{Call, Decision, Delivery, Matcher, Permissions, Phase, Reading, Tool};
pub use host::Host;
pub use message::{Event, Message, MessageError};
pub use reply::{Reply, Ruling};
pub use result::windows;
pub use settings::{
    Agent, Coverage, Declared, Edit, Flaw, FlawKind, Handler, Hook, SettingsError, Setup, gate_programs,
};
