//! One file a check: its rule, a function over what was recorded, and its second angle. The function loads nothing,
//! and what it raises is only a claim.

#[macro_use]
mod registry;

mod accessibility;
mod claim;
mod performance;
mod second_angle;
mod ux;

use reflexion_core::Gap;

pub use self::claim::{Claim, Draft, Place, SourceHint, Subject};
pub use self::registry::{judge_address, judge_page, take_second_angle};
pub use self::second_angle::{Again, Opinion};
pub use self::ux::{BROKEN_ANCHOR, COVERED_CONTROL, DEAD_CONTROL, HANDLER_SYNTAX, STUCK_DIALOG};
pub use self::ux::{anchor_cause, disguised_not_found, missing_anchor, shows_error, shows_not_found};
use crate::observation::Referrer;
use crate::site::http::Fetched;

/// An address, what it answered, and where it was come across.
pub struct Followed<'a> {
    pub fetched: &'a Fetched,
    pub from: Option<&'a Referrer>,
    /// What gives it away, if it is a "not found" served as a success.
    pub disguise: Option<&'a str>,
    /// For an htmx partial, the answer when the request does not say that it is one.
    pub undressed: Option<&'a Fetched>,
}

#[derive(Default)]
pub struct Judgement {
    pub claims: Vec<Claim>,
    pub gaps: Vec<Gap>,
}

impl Judgement {
    pub fn gap(&mut self, what: impl Into<String>, why: impl Into<String>) {
        self.gaps.push(Gap { what: what.into(), why: why.into() });
    }
}
