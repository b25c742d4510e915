//! The vocabulary and the stored formats. No I/O.

mod check;
mod drift;
mod finding;
pub mod gate;
mod inspection;
mod inventory;
pub mod owasp;
pub mod paths;
pub mod pattern;
mod promise;
mod report;
mod review;
pub mod rules;
mod text;
mod vocabulary;
mod words;

pub use check::{Check, CommandCheck, Entry, Expect, Fault, FileCheck, HttpCheck, Locator, McpCheck, SqlCheck, Step};
pub use drift::*;
pub use finding::{Evidence, Finding, Location, Screenshot, finding_id};
pub use inspection::{Fact, Inspection};
pub use inventory::{Inventory, Surface};
pub use promise::{Mismatch, Place, Promise, Tokens};
pub use report::{
    Carried, Count, Coverage, Failure, Gap, REPORT_SCHEMA, Report, Run, Shard, StreamResult, StreamStatus, Timing,
    TimingKind,
};
pub use review::*;
pub use text::{line_at, without_lone_surrogates};
pub use vocabulary::{Angle, Grade, History, Impact, PlantKind, PromiseStatus, Severity, Stream, SurfaceKind, Verdict};
pub use words::{counted, first_few};
