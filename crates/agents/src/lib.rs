//! A project's skills and agents: their definitions, routing and runs. It reads files and runs nothing.

#[macro_use(re)]
extern crate reflexion_core;

mod definition;
pub mod evidence;
pub mod liveness;
pub mod routing;
mod text;
mod tree;
mod yaml;

pub use definition::{Definition, Definitions};
pub use text::whole_words;
