//! A control that did nothing may have had nothing to do. This tries it where it should.

use std::time::Duration;

use reflexion_browser::Result;
use reflexion_core::Locator;
use serde_json::json;

use super::Page;
use super::exercise::{Input, Manner};
use crate::observation::{Action, Effect, Outcome, Trail, Use};
use crate::site::risk::Risk;
use crate::site::view::{Control, Kind, View};

/// How many neighbours are used to bring about another state.
const NEIGHBOURS: usize = 6;

fn did_something(action: Option<Action>) -> Option<bool> {
    match action?.result {
        Use::Done(outcome) => Some(!outcome.is_silent()),
        _ => None,
    }
}

/// Like [`did_something`], but leaves out what may be left over from the neighbour that was used before.
fn did_its_own(action: Option<Action>) -> Option<bool> {
    let Action { control, result: Use::Done(outcome) } = action? else { return None };
    let is_own = |effect: &Effect| {
        !matches!(effect.kind.as_str(), "focus" | "hover" | "timer")
            && (!effect.global || control.handler.is_empty())
            && !effect.detail.contains("tooltip")
    };
    Some(outcome.effects.iter().any(is_own))
}

/// The controls nearest to this one that can change the page's state and cannot end it.
fn neighbours<'a>(control: &Control, view: &'a View) -> Vec<&'a Control> {
    let place =
        view.controls.iter().position(|other| other.locator.selector == control.locator.selector).unwrap_or_default();
    let changes_state = |other: &Control| match other.kind {
        Kind::Click | Kind::Toggle | Kind::Select | Kind::Submit => true,
        Kind::Link => other.group == control.group,
        _ => false,
    };
    let usable = |other: &Control| {
        !other.opens_layer && other.visible && !other.covered && !other.disabled && other.in_dialog == control.in_dialog
    };
    let mut near: Vec<_> = (view.controls.iter().enumerate())
        .filter(|(index, other)| {
            *index != place && changes_state(other) && usable(other) && other.is_heard() && other.risk() == Risk::None
        })
        .collect();
    near.sort_by_key(|(index, other)| (other.parent != control.parent, index.abs_diff(place)));
    near.into_iter().take(NEIGHBOURS).map(|(_, other)| other).collect()
}

impl Page {
    /// Tries a silent control again: watched in real time, after each of its neighbours, and with
    /// the page filled in and scrolled. `watched` says that the first of these has been done.
    pub(super) async fn look_again(
        &mut self,
        before: &Trail,
        control: &Control,
        view: &View,
        outcome: &mut Outcome,
        watched: bool,
    ) -> Result<()> {
        let locator = &control.locator;
        if self.lively && !watched {
            self.reach(before, true).await?;
            if let Some(Action { result: Use::Done(patient), .. }) =
                self.use_control(locator, Manner { patient: true, ..Manner::PLAIN }).await?
            {
                (outcome.restless, outcome.paints, outcome.works_elsewhere) =
                    (patient.restless, patient.paints, !patient.is_silent());
            }
        }
        if outcome.works_elsewhere || !control.is_addressed() {
            return Ok(());
        }
        let mut result = Some(false);
        for neighbour in neighbours(control, view) {
            match result {
                Some(true) => break,
                Some(false) => {}
                // The last neighbour hid or covered it.
                None if self.reach(before, false).await? => {}
                None => break,
            }
            result = self.use_after(before, &neighbour.locator, locator).await?;
            outcome.retries += usize::from(result.is_some());
        }
        // Last, so that no neighbour saves a form whose values were all replaced.
        if result == Some(false) || (result.is_none() && self.reach(before, false).await?) {
            self.tell("scrollToEnd", json!([])).await?;
            result = did_its_own(self.use_control(locator, Manner { fill_page: true, ..Manner::PLAIN }).await?);
            outcome.retries += 1;
        }
        outcome.works_elsewhere = result == Some(true);
        Ok(())
    }

    /// Whether the control does something once its neighbour has been used. `None` if it is then out of reach.
    async fn use_after(&mut self, before: &Trail, neighbour: &Locator, locator: &Locator) -> Result<Option<bool>> {
        let moved = self.use_control(neighbour, Manner::PLAIN).await?;
        if matches!(moved, Some(Action { result: Use::Done(Outcome { navigated: true, .. }), .. })) {
            return Ok(None);
        }
        let was_in_reach = self.is_in_reach(locator).await?;
        // A menu that the neighbour opened would close on any click, a dead one too.
        if let Some(nowhere) = self.ask::<Option<(f64, f64)>>("blankSpot", json!([])).await? {
            self.arm(false).await?;
            self.tab.click(nowhere, "left", 1).await?;
            self.await_effects(Duration::ZERO).await?;
        }
        if !self.is_in_reach(locator).await? {
            // That click has closed the control's own panel, so it is done once more without.
            if !was_in_reach || !self.reach(before, false).await? {
                return Ok(None);
            }
            self.use_control(neighbour, Manner::PLAIN).await?;
        }
        Ok(did_its_own(self.use_control(locator, Manner::PLAIN).await?))
    }

    async fn is_in_reach(&self, locator: &Locator) -> Result<bool> {
        let now: Option<Control> = self.ask("choose", json!([locator])).await?;
        Ok(now.is_some_and(|now| now.visible && !now.covered))
    }

    /// Whether Enter or Space does anything on a control, from fresh state. `None` if that could not be tried.
    pub async fn answers_keys(&mut self, before: &Trail, control: &Control, patient: bool) -> Result<Option<bool>> {
        if !self.reach(before, false).await? {
            return Ok(None);
        }
        Ok(did_something(
            self.use_control(&control.locator, Manner { input: Input::Keyboard, patient, ..Manner::PLAIN }).await?,
        ))
    }
}
