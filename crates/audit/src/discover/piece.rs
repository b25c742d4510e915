//! A page, control, form or endpoint, and whether it was tested. Counts and gaps are made from lists of these.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use reflexion_core::{Count, Gap};
use serde::{Deserialize, Serialize};

use crate::page::{DISABLED, HIDDEN, NOT_FOUND_AGAIN};

pub const ELSEWHERE: &str = "it is another shard's share";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Page,
    Control,
    Form,
    Endpoint,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Piece {
    pub sort: Sort,
    /// The same in every shard.
    pub key: String,
    pub name: String,
    /// Equal for a control whose wiring has changed, and with it its key.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub identity: String,
    /// `None` once it has been tested.
    pub untested: Option<Cow<'static, str>>,
}

impl Piece {
    pub fn new(sort: Sort, key: &str, name: String, untested: Option<&'static str>) -> Self {
        Self { sort, key: crate::digest::digest(key), name, identity: String::new(), untested: untested.map(Cow::from) }
    }

    pub fn is_dormant(&self) -> bool {
        matches!(self.untested.as_deref(), Some(HIDDEN | DISABLED | NOT_FOUND_AGAIN))
    }

    pub fn is_elsewhere(&self) -> bool {
        self.untested.as_deref() == Some(ELSEWHERE)
    }
}

/// Leaves out a hidden or disabled control that was usable under another key.
fn counted(pieces: &[Piece]) -> impl Iterator<Item = &Piece> {
    let usable: HashSet<_> = pieces.iter().filter(|piece| !piece.is_dormant()).map(|piece| &piece.identity).collect();
    pieces.iter().filter(move |piece| !piece.is_dormant() || !usable.contains(&piece.identity))
}

pub fn count(pieces: &[Piece], sort: Sort) -> Count {
    let of_sort = || counted(pieces).filter(|piece| piece.sort == sort);
    Count { tested: of_sort().filter(|piece| piece.untested.is_none()).count(), total: of_sort().count() }
}

pub fn gaps(pieces: &[Piece]) -> Vec<Gap> {
    let mut alike = BTreeMap::<_, usize>::new();
    for piece in counted(pieces) {
        let Some(why) = piece.untested.as_deref() else { continue };
        let name = if piece.is_elsewhere() { "Pages, controls and forms" } else { &piece.name };
        *alike.entry((name, why)).or_default() += 1;
    }
    let gap = |((name, why), count): ((&str, &str), usize)| Gap {
        what: if count > 1 { format!("{name} ({count} of them)") } else { name.to_owned() },
        why: why.to_owned(),
    };
    alike.into_iter().map(gap).collect()
}
