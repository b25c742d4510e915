//! What the streams that follow the crawl have to work with.

use std::time::Instant;

use crate::journal::Journal;
use crate::promises::World;

pub struct Scene<'a> {
    /// The options, the app or why there is none, commands, and the MCP servers that are open.
    pub world: &'a World<'a>,
    /// What exploring found. It is empty if there is no app.
    pub journal: &'a Journal,
    pub deadline: Instant,
}
