//! A modal dialog must take the focus, keep it, and give it back.

use reflexion_core::{Angle, Severity, page_rule};

use crate::checks::second_angle::accessibility_node;
use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::Observation;
use crate::site::Site;

page_rule! {
    DIALOG_FOCUS {
        id: "dialog-focus",
        stream: Accessibility,
        summary: "A modal dialog does not take, keep or give back keyboard focus (WCAG 2.4.3).",
        one: "dialog mishandles focus",
        many: "dialogs mishandle focus",
        severity: "medium; low if only the return fails",
        fault: "The focus stays behind the open dialog, Tab reaches the page behind it, or no control has the focus \
            once it has closed.",
        not_a_fault: "A dialog that is not modal.",
        confirmation: "It repeats from fresh state, and the accessibility tree still offers the page behind it as \
            focusable.",
        remedy: "Open a `<dialog>` with `showModal()`, or move, hold and restore focus yourself.",
        needs: [Use, Keys, Dialogs],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: DIALOG_FOCUS);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(probe) = seen.dialog.as_ref().filter(|probe| probe.dialog.modal) else { return };
    let (severity, fault, summary) = match &probe.leaks_to {
        _ if !probe.takes_focus => (
            Severity::Medium,
            "does not take the focus",
            "Once it is open, the focus and the next Tab are still on the page behind it.".to_owned(),
        ),
        Some(label) => (
            Severity::Medium,
            "lets the focus slip behind it",
            format!("While it is open, Tab reaches “{label}” on the page behind it."),
        ),
        None if !probe.returns_focus => {
            (Severity::Low, "does not give the focus back", "Once it has closed, no control has the focus.".to_owned())
        }
        None => return,
    };
    let dialog = &probe.dialog;
    let draft = || {
        Claim::of(
            &DIALOG_FOCUS,
            severity,
            &dialog.identity,
            format!("The dialog “{}” {fault}", dialog.locator.label),
            summary.clone(),
        )
    };
    let mut claim = draft().at_element(seen, &dialog.locator).by(Angle::Keyboard);
    claim.places.extend(draft().at_action(seen).places);
    out.claims.push(claim);
}

async fn second_angle(Again { page, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let opener = &seen.action.as_ref()?.control.locator;
    let node = accessibility_node(page, &opener.selector).await?;
    let focusable = node["properties"]
        .as_array()?
        .iter()
        .any(|property| property["name"] == "focusable" && property["value"]["value"] == true);
    focusable.then(|| {
        Opinion::agrees(
            Angle::AccessibilityTree,
            format!("While it is open, the browser still offers “{}” behind it as focusable.", opener.label),
        )
    })
}
