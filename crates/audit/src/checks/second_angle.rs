//! What a second angle is given and gives, and the means that several of them share.

use reflexion_core::{Angle, Evidence};
use serde_json::{Value, json};

use super::Claim;
use crate::lab::Lab;
use crate::observation::{Observation, Outcome, Use};
use crate::page::{Input, Manner, Page};
use crate::site::view::{Control, KeyboardAccess};

pub const KEYBOARD: Manner = Manner { input: Input::Keyboard, ..Manner::PLAIN };

/// A fault that has just repeated from fresh state.
pub struct Again<'a> {
    pub lab: &'a Lab,
    /// The tab in which it did, if there is one and it still works.
    pub page: Option<&'a mut Page>,
    pub claim: &'a Claim,
    pub seen: &'a Observation,
}

pub enum Opinion {
    Agrees(Evidence),
    Disagrees(Evidence),
    Unsure(Option<Evidence>),
}

impl Opinion {
    pub fn agrees(angle: Angle, summary: impl Into<String>) -> Self {
        Self::Agrees(Evidence { angle, summary: summary.into() })
    }

    pub fn disagrees(angle: Angle, summary: impl Into<String>) -> Self {
        Self::Disagrees(Evidence { angle, summary: summary.into() })
    }

    pub fn unsure(angle: Angle, summary: impl Into<String>) -> Self {
        Self::Unsure(Some(Evidence { angle, summary: summary.into() }))
    }

    pub fn evidence(self) -> Option<Evidence> {
        match self {
            Self::Agrees(evidence) | Self::Disagrees(evidence) => Some(evidence),
            Self::Unsure(evidence) => evidence,
        }
    }
}

/// Whether the browser itself takes Enter on it for a click.
pub fn answers_enter(control: &Control) -> bool {
    control.keyboard == KeyboardAccess::Native && control.must_act()
}

/// Goes back to the state before the click, and uses the same control by keyboard.
pub async fn use_by_keyboard(page: &mut Page, seen: &Observation) -> Option<Outcome> {
    let control = Some(&seen.action.as_ref()?.control).filter(|control| answers_enter(control))?;
    let (before, _) = seen.trail.split_last()?;
    page.reach(&before, true).await.ok()?.then_some(())?;
    let Use::Done(outcome) = page.use_control(&control.locator, KEYBOARD).await.ok()??.result else { return None };
    Some(outcome)
}

pub async fn accessibility_nodes(page: &Page, selector: &str, method: &str, mut params: Value) -> Option<Vec<Value>> {
    let mut found = page.tab.call("Runtime.evaluate", json!({"expression": Page::element(selector)})).await.ok()?;
    params["objectId"] = found["result"].get_mut("objectId")?.take();
    serde_json::from_value(page.tab.call(method, params).await.ok()?["nodes"].take()).ok()
}

pub async fn accessibility_node(page: &Page, selector: &str) -> Option<Value> {
    accessibility_nodes(page, selector, "Accessibility.getPartialAXTree", json!({"fetchRelatives": false}))
        .await?
        .into_iter()
        .next()
}
