//! What came of running axe-core, of a walk with the Tab key, and of trying a dialog.

use std::collections::HashMap;

use reflexion_core::Locator;
use serde::Deserialize;
use serde_json::Value;

use crate::site::view::Dialog;

#[derive(Debug, Default, Deserialize)]
pub struct AxeResult {
    pub violations: Vec<AxeNode>,
    /// What axe could not decide.
    pub unsure: Vec<AxeNode>,
    #[serde(default)]
    pub lessons: HashMap<String, Value>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct AxeNode {
    pub rule: String,
    pub impact: String,
    pub help: String,
    /// WCAG success criteria, such as `1.4.3`.
    pub criteria: Vec<String>,
    pub locator: Locator,
    pub cause: String,
    /// The element or the colours, in a few words.
    pub name: String,
    pub html: String,
    pub message: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Walk {
    pub expected: usize,
    pub in_modal: bool,
    /// A digest of the stops in the header and menus with which the page begins.
    pub lead_in: Option<String>,
    pub jumps: Vec<Jump>,
    #[serde(skip)]
    pub stops: Vec<Stop>,
    /// The stops among which the focus is caught.
    #[serde(skip)]
    pub trap: Vec<Stop>,
    /// Stops whose styles are the same with and without the focus, one for each look.
    #[serde(skip)]
    pub unmarked: Vec<Stop>,
    pub cut_short: bool,
}

#[derive(Debug, Deserialize)]
pub struct Jump {
    pub from: Locator,
    pub to: String,
    pub tabindex: i32,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stop {
    pub index: usize,
    pub locator: Locator,
    pub look: String,
    pub inner_stops: bool,
    pub plainly_shown: bool,
}

#[derive(Debug)]
pub struct DialogProbe {
    pub dialog: Dialog,
    /// It has the focus once open, or after one Tab.
    pub takes_focus: bool,
    /// The control behind it that Tab reached.
    pub leaks_to: Option<String>,
    /// Whether the focus was on the page again after it closed.
    pub returns_focus: bool,
    /// `None` if a way of closing it could not be tried.
    pub closes: Option<bool>,
}
