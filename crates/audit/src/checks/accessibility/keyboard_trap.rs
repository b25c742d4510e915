//! A part of a page that the keyboard cannot leave.

use reflexion_core::{Angle, Severity, page_rule};
use serde_json::{Value, json};

use super::name;
use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::Observation;
use crate::site::{Site, shape};

page_rule! {
    KEYBOARD_TRAP {
        id: "keyboard-trap",
        stream: Accessibility,
        summary: "Keyboard focus cannot leave a part of the page (WCAG 2.1.2).",
        one: "part of a page traps the keyboard",
        many: "parts of pages trap the keyboard",
        severity: "high",
        fault: "Tab, Shift+Tab and Escape all fail to move the focus out.",
        not_a_fault: "A part that is left by a chord which the page names.",
        confirmation: "It repeats from fresh state, and a script there takes the keys or the focus.",
        remedy: "Let Tab or Escape move on, or say on the page which key does.",
        needs: [Keys],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: KEYBOARD_TRAP);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(walk) = &seen.walk else { return };
    let page = shape::path_shape(&seen.url);
    if walk.cut_short {
        out.gap(
            format!("The tab stops of {page} after the first {}", walk.stops.len()),
            "the walk with the Tab key has a limit",
        );
    }
    if let Some(first) = walk.trap.iter().min_by_key(|stop| &stop.locator.selector) {
        let summary = format!(
            "Tab, Shift+Tab and Escape keep the focus on {}.",
            walk.trap.iter().take(4).map(name).collect::<Vec<_>>().join(", ")
        );
        let draft = Claim::of(
            &KEYBOARD_TRAP,
            Severity::High,
            &first.locator.selector,
            format!("The keyboard is trapped at {}", name(first)),
            summary,
        );
        out.claims.push(draft.at_element(seen, &first.locator).by(Angle::Keyboard));
    }
}

async fn second_angle(Again { page, claim, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let measured: Value = page.ask("measure", json!([claim.places.first()?.locator.selector])).await.ok()?;
    (measured["hearsKeys"] == true)
        .then(|| Opinion::agrees(Angle::Static, "A script there takes the keys or the focus."))
}
