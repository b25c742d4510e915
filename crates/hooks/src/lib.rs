//! Feeds tool calls to a project's hooks, and works out what each host would do.
//!
//! A call reaches a hook as text on its standard input. Nothing in it is ever carried out.

/// Case is ignored.
macro_rules! regex {
    ($($part:expr),+ $(,)?) => { reflexion_core::re!("(?i)", $($part),+) };
}

mod checks;
mod claims;
mod guard;
mod hosts;
mod http;
mod probes;
mod process;
mod script;
mod session;
mod source;
mod triggers;

pub use checks::{RULES, examine};
pub use hosts::{Hosts, Limits, Outcome, Would};
pub use reflexion_hosts::{Call, Host};

fn compile(source: &str) -> regex::Regex {
    reflexion_core::pattern::with_ascii_words(&format!("(?i){source}"))
}

/// One short line of what someone else wrote.
fn excerpt(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.take(most).collect::<Vec<_>>().join(" ");
    if line.len() > most { format!("{}…", &line[..line.floor_char_boundary(most)]) } else { line }
}
