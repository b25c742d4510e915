//! A control that does not show that it has the focus.

use std::time::Duration;

use reflexion_browser::VIEWPORT;
use reflexion_core::{Angle, Severity, page_rule};
use serde_json::json;

use super::name;
use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::Observation;
use crate::page::Page;
use crate::site::Site;

page_rule! {
    FOCUS_INVISIBLE {
        id: "focus-invisible",
        stream: Accessibility,
        summary: "Nothing shows which control has keyboard focus (WCAG 2.4.7).",
        one: "control hides its focus",
        many: "controls hide their focus",
        severity: "medium",
        fault: "When Tab reaches a control, no outline is drawn and none of its styles change.",
        not_a_fault: "A marker that a script draws, near the control or elsewhere, and a page whose style sheet did \
            not load.",
        confirmation: "Not one pixel differs with and without the focus. If the screen cannot be compared, it is \
            refuted.",
        remedy: "Keep the outline, or give `:focus-visible` a style of its own.",
        needs: [Keys],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: FOCUS_INVISIBLE);

/// How far around a control a focus ring is looked for, where the page as a whole will not hold still.
const RING_MARGIN: f64 = 24.0;
/// A script may draw the ring a moment after the focus has come.
const RING_DELAY_MS: u64 = 600;

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(walk) = &seen.walk else { return };
    for stop in walk.unmarked.iter().filter(|_| seen.missing.style.is_none()) {
        let summary = "When Tab reaches it, no outline is drawn and none of its styles change.".to_owned();
        let draft = Claim::of(
            &FOCUS_INVISIBLE,
            Severity::Medium,
            &stop.look,
            format!("Nothing shows when {} has the focus", name(stop)),
            summary,
        );
        out.claims.push(draft.at_element(seen, &stop.locator).by(Angle::Keyboard));
    }
}

/// Styles alone are weak evidence, so whatever keeps the pixels from being compared refutes the claim.
async fn second_angle(Again { page, claim, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    Some(match focus_changes_pixels(page, &claim.places.first()?.locator.selector).await {
        Some(false) => Opinion::agrees(Angle::Screen, "Not one pixel differs with and without the focus."),
        Some(true) => Opinion::disagrees(Angle::Screen, "The screen does change when it has the focus."),
        None => Opinion::disagrees(Angle::Screen, "The screen could not be compared with and without the focus."),
    })
}

/// Pictures of the whole viewport and of the area near the element, once the page has had time to draw.
async fn pictures(page: &Page, near: [f64; 4]) -> Option<[Vec<u8>; 2]> {
    page.tell("settle", json!([RING_DELAY_MS])).await.ok()?;
    page.tell("marks", json!([[]])).await.ok()?;
    let [left, top]: [f64; 2] = page.tab.evaluate("[scrollX, scrollY]", Duration::ZERO).await.ok()?;
    let [x, y, width, height] = near;
    let whole = [left, top, VIEWPORT.0.into(), VIEWPORT.1.into()];
    let near = [left + x - RING_MARGIN, top + y - RING_MARGIN, width + 2.0 * RING_MARGIN, height + 2.0 * RING_MARGIN];
    Some([page.tab.screenshot(Some(whole)).await.ok()?, page.tab.screenshot(Some(near)).await.ok()?])
}

/// The pictures with the focus, and then without it.
async fn with_and_without(page: &Page, selector: &str) -> Option<[[Vec<u8>; 2]; 2]> {
    // By the Tab key, since scripts and browsers draw a ring only for the keyboard.
    page.ask::<bool>("focus", json!([selector])).await.ok()?.then_some(())?;
    page.tab.press("Shift+Tab").await.ok()?;
    page.tab.press("Tab").await.ok()?;
    page.ask::<bool>("focus", json!([selector])).await.ok()?.then_some(())?;
    let marks: Vec<[f64; 4]> = page.ask("marks", json!([[selector]])).await.ok()?;
    let near = *marks.first()?;
    let with = pictures(page, near).await?;
    page.ask::<bool>("leave", json!([])).await.ok()?.then_some(())?;
    Some([with, pictures(page, near).await?])
}

async fn focus_changes_pixels(page: &Page, selector: &str) -> Option<bool> {
    let [with, without] = with_and_without(page, selector).await?;
    if with[0] == without[0] {
        return Some(false);
    }
    // A marker of the focus comes and goes with it, unlike what a page changes by itself.
    let [with_again, without_again] = with_and_without(page, selector).await?;
    let far_marker = with[0] == with_again[0] && without[0] == without_again[0];
    Some(far_marker || (with[1] != without[1] && with_again[1] != without_again[1]))
}
