//! The project's commands, run so that none of their processes is left behind.

mod shell;
mod tree;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

pub use shell::{Ran, Shell};
pub use tree::{Census, Tree};

use crate::text::shell_word;

/// A command line that begins with `reflexion` means this very program, which need not be on the `PATH`.
pub fn with_own_binary(line: &str) -> io::Result<String> {
    Ok(match line.trim_start().strip_prefix("reflexion") {
        Some(rest) if rest.is_empty() || rest.starts_with(char::is_whitespace) => {
            // Linux marks the path so once an upgrade has replaced the file.
            let own = std::env::current_exe()?.to_string_lossy().into_owned();
            shell_word(own.strip_suffix(" (deleted)").unwrap_or(&own)) + rest
        }
        _ => line.to_owned(),
    })
}

/// Completes "It …".
pub fn ending(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        // The shell reports its child's signal as 128 plus the number.
        (Some(code @ 129..=159), _) => format!("was killed by signal {}", code - 128),
        (Some(code), _) => format!("exited with status {code}"),
        (None, signal) => format!("was killed by signal {}", signal.unwrap_or_default()),
    }
}
