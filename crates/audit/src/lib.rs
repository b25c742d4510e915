//! The audit: discover, exercise, observe, judge, verify.

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is a valid literal"));
        &*PATTERN
    }};
}

mod account;
mod agent_layer;
pub mod axe;
mod bisect;
mod chat;
mod checks;
mod coverage;
mod crawl;
mod database;
mod delta;
mod digest;
mod discover;
mod documented;
mod entry;
mod explore;
mod findings;
mod forward;
mod hidden_data;
mod inputs;
mod inspections;
mod inventory;
mod lab;
mod links;
mod look;
mod observation;
mod options;
mod page;
mod privacy;
mod probing;
mod promises;
mod qa;
mod recovery;
mod reimagine;
mod replay;
mod run;
mod scene;
mod security;
mod self_test;
mod shard;
mod site;
mod soak;
mod submitted;
mod verify;

pub use account::describe_run;
pub use bisect::{Bisected, Commit, Failed};
pub use entry::{audit, bisect, forward, judge, look, replay, self_test, try_drafts};
pub use look::Sight;
pub use options::{Options, Progress, Target};
pub use promises::validate;
pub use replay::{Replayed, Sought};
pub use shard::{Shards, attach_pictures};
pub use submitted::{Drafted, Drafting, Ruling, Submission};
