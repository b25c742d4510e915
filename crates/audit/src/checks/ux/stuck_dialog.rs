//! A dialog that nothing closes.

use reflexion_core::{Angle, Severity, page_rule};
use serde_json::{Value, json};

use super::depends_on;
use crate::checks::second_angle::KEYBOARD;
use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::{Observation, Use};
use crate::site::Site;

page_rule! {
    STUCK_DIALOG {
        id: "stuck-dialog",
        stream: Ux,
        summary: "A dialog cannot be closed.",
        one: "dialog does not close",
        many: "dialogs do not close",
        severity: "high",
        fault: "Escape, its close button and a click beside it all leave the dialog open.",
        not_a_fault: "A panel that blocks nothing and has no close button. A dialog that waits for an answer is a gap.",
        confirmation: "It repeats from fresh state, and Enter and Space on its close button leave it open too, or it \
            has no such button.",
        remedy: "Give it a close button that works, and close it on Escape.",
        needs: [Use, Dialogs],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: STUCK_DIALOG);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(probe) = &seen.dialog else { return };
    let dialog = &probe.dialog;
    let closer = dialog.buttons.iter().find(|button| button.closes);
    // A panel that blocks nothing and offers no way to close it may be meant to stay.
    if probe.closes == Some(true) || (!dialog.modal && closer.is_none()) {
        return;
    }
    let what = format!("Whether the dialog “{}” on {} closes", dialog.locator.label, seen.page());
    match (probe.closes, seen.missing.for_scripts()) {
        (None, _) => out.gap(what, "a button that may close it could not be used"),
        (_, Some(address)) => out.gap(what, depends_on(address)),
        _ => {
            let tried =
                closer.map_or_else(|| "each of its buttons".to_owned(), |button| format!("“{}”", button.locator.label));
            let summary = format!("It stayed open after Escape, {tried} and a click beside it.");
            let draft = || {
                Claim::of(
                    &STUCK_DIALOG,
                    Severity::High,
                    &dialog.identity,
                    format!("The dialog “{}” does not close", dialog.locator.label),
                    summary.clone(),
                )
            };
            let mut claim = draft().at_element(seen, &dialog.locator);
            claim.places.extend(closer.into_iter().flat_map(|button| draft().at_element(seen, &button.locator).places));
            claim.places.extend(draft().at_action(seen).places);
            out.claims.push(claim);
        }
    }
}

async fn second_angle(Again { page, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let dialog = &seen.dialog.as_ref()?.dialog;
    let Some(closer) = dialog.buttons.iter().find(|button| button.closes) else {
        return Some(Opinion::agrees(Angle::Static, "It has no button whose label says that it closes."));
    };
    let Use::Done(_) = page.use_control(&closer.locator, KEYBOARD).await.ok()??.result else { return None };
    Some(match page.ask::<Value>("dialogStatus", json!([dialog.locator.selector])).await.ok()?["open"].as_bool()? {
        true => Opinion::agrees(
            Angle::Keyboard,
            format!("Enter and Space on “{}” leave it open too.", closer.locator.label),
        ),
        false => Opinion::unsure(
            Angle::Keyboard,
            format!("Enter on “{}” does close it, so only the mouse is ignored.", closer.locator.label),
        ),
    })
}
