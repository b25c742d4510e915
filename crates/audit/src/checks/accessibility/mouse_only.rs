//! Controls that work by mouse, and that the keyboard cannot reach or use.

use reflexion_core::{Angle, Severity, page_rule};
use serde_json::{Value, json};

use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::Observation;
use crate::site::Site;
use crate::site::view::{KeyboardAccess, Promise};

page_rule! {
    KEYBOARD_UNREACHABLE {
        id: "keyboard-unreachable",
        stream: Accessibility,
        summary: "A control that works by mouse cannot be reached by keyboard (WCAG 2.1.1).",
        one: "control cannot be reached by keyboard",
        many: "controls cannot be reached by keyboard",
        severity: "medium; low for the cross of a dialog, whose work Escape may do",
        fault: "A click on it works, and neither Tab nor arrow keys reach it or a twin of it.",
        not_a_fault: "A surface that listens for clicks, as an editor does, and a click that only scrolls or moves the \
            focus.",
        confirmation: "It repeats from fresh state, and Tab goes through every stop of the page without reaching it.",
        remedy: "Use a `<button>` or a link, or add `tabindex=\"0\"`, a role and key handling.",
    }
    KEYBOARD_INOPERABLE {
        id: "keyboard-inoperable",
        stream: Accessibility,
        summary: "A control takes focus but ignores Enter and Space (WCAG 2.1.1).",
        one: "control ignores the keyboard",
        many: "controls ignore the keyboard",
        severity: "medium",
        fault: "A click on it works, but with the focus on it, Enter and Space do nothing.",
        not_a_fault: "An element that does not present itself as a control.",
        confirmation: "It repeats from fresh state, and nothing on or around it listens for keys.",
        remedy: "Use a `<button>`, or handle Enter and Space as the click is handled.",
        needs: [Use, Keys],
    }
}

register!(on_page: check);
register!(second_angle: reached_by_tab, of: KEYBOARD_UNREACHABLE);
register!(second_angle: hears_no_keys, of: KEYBOARD_INOPERABLE);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some((control, outcome)) = seen.used() else { return };
    // A control whose label has changed since it was used is still the same control.
    if seen.trail.uses.iter().rev().skip(1).any(|earlier| earlier.selector == control.locator.selector) {
        return;
    }
    // Moving the focus or scrolling is what the keyboard does by itself.
    let effect = outcome
        .effects
        .iter()
        .find(|effect| !matches!(effect.kind.as_str(), "idle" | "hover" | "focus" | "scroll" | "missing-target"));
    let Some(effect) = effect.filter(|_| outcome.noticeable().is_some()) else { return };
    if control.keyboard == KeyboardAccess::None {
        // A panel that listens for clicks, as an editor does to place its caret, is no control of its own.
        let is_surface =
            control.locator.label.is_empty() || control.locator.label.len() > 40 || outcome.effect("focus").is_some();
        if control.promise == Promise::None && is_surface {
            return;
        }
        // Escape may do what a dialog's cross does.
        let severity = if control.in_dialog && control.locator.label.chars().count() < 2 {
            Severity::Low
        } else {
            Severity::Medium
        };
        let summary = format!(
            "A click on this <{}> works (it {}), but it is no tab stop, and nothing in or around it is.",
            control.tag,
            if effect.detail.contains('/') { "sends a request" } else { &effect.detail }
        );
        out.claims.push(
            Claim::of(
                &KEYBOARD_UNREACHABLE,
                severity,
                &control.identity,
                format!("{} cannot be reached by keyboard", control.name()),
                summary,
            )
            .at_action(seen),
        );
    } else if outcome.answers_keys == Some(false) && control.promise != Promise::None {
        let summary = "A click works, but with the focus on it, Enter and Space do nothing.".to_owned();
        let draft = Claim::of(
            &KEYBOARD_INOPERABLE,
            Severity::Medium,
            &control.identity,
            format!("{} ignores the keyboard", control.name()),
            summary,
        );
        out.claims.push(draft.at_action(seen).by(Angle::Keyboard));
    }
}

async fn reached_by_tab(Again { page, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let (before, locator) = seen.trail.split_last()?;
    page.reach(&before, true).await.ok()?.then_some(())?;
    let walk = page.walk(None).await.ok()?;
    if walk.stops.iter().any(|stop| stop.locator.selector == locator.selector) {
        return Some(Opinion::disagrees(Angle::Keyboard, "The Tab key does reach it."));
    }
    (!walk.cut_short).then(|| {
        Opinion::agrees(
            Angle::Keyboard,
            format!("The Tab key went through all {} stops of the page and never reached it.", walk.stops.len()),
        )
    })
}

async fn hears_no_keys(Again { page, claim, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let measured: Value = page.ask("measure", json!([claim.places.first()?.locator.selector])).await.ok()?;
    (measured["hearsKeys"] == false).then(|| {
        Opinion::agrees(Angle::Static, "It is no native control, and nothing on or around it listens for keys.")
    })
}
