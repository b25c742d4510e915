//! What the tests share: throw-away projects, runs of the binary, and ways to hold a report to account.

mod audit;
mod expected;
mod process;
mod project;
mod tree;

pub use audit::{Audit, list, text};
pub use expected::Expected;
pub use process::{Outcome, Running, eventually};
pub use project::{Project, repository, venv};
pub use tree::{files_in, read};

/// Fails once with every problem, because each rerun costs a whole audit.
#[track_caller]
pub fn assert_none(problems: impl IntoIterator<Item = String>) {
    let problems: Vec<String> = problems.into_iter().collect();
    assert!(problems.is_empty(), "{} problem(s):\n{}", problems.len(), problems.join("\n"));
}
