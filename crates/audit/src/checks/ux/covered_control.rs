//! A control whose clicks land on something else.

use reflexion_core::{Angle, Severity, page_rule};

use super::depends_on;
use crate::checks::second_angle::use_by_keyboard;
use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::{Action, Observation, Use};
use crate::site::Site;
use crate::site::view::{Kind, Promise};

page_rule! {
    COVERED_CONTROL {
        id: "covered-control",
        stream: Ux,
        summary: "Something else takes the clicks meant for a control.",
        one: "control is covered by something else",
        many: "controls are covered by something else",
        severity: "high",
        fault: "At every point of the control, however the page is scrolled, another element takes the click.",
        not_a_fault: "An overlay or banner that can be dismissed, and a control that could be used in another state. \
            It is a gap if a style sheet or script did not load.",
        confirmation: "It repeats from fresh state, and the control works by keyboard, so it is meant to be used.",
        remedy: "Move the covering element, or give it `pointer-events: none`.",
        needs: [Use, Patience],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: COVERED_CONTROL);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(Action { control, result: Use::Covered(cover) }) = &seen.action else { return };
    let what = format!("{} on {}", control.name(), seen.page());
    if let Some(address) = seen.missing.style.as_ref().or(seen.missing.for_scripts()) {
        return out.gap(what, depends_on(address));
    }
    if !matches!(control.kind, Kind::Field | Kind::Select | Kind::Toggle)
        && !matches!(control.promise, Promise::Declared | Promise::Styled)
    {
        return out.gap(what, "something else takes its clicks, and it does not present itself as a control");
    }
    let title = format!("{} is covered and cannot be clicked", control.name());
    let summary = format!("At every point of it, and however the page is scrolled, a click is taken by {}.", cover.by);
    out.claims.push(Claim::of(&COVERED_CONTROL, Severity::High, &cover.identity, title, summary).at_action(seen));
}

async fn second_angle(Again { page, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let works = use_by_keyboard(page, seen).await?.noticeable().is_some();
    works.then(|| {
        Opinion::agrees(Angle::Keyboard, "It takes the focus and works by keyboard, so it is meant to be used.")
    })
}
