//! A positive `tabindex` that sends Tab back against the reading order.

use reflexion_core::{Angle, Severity, page_rule};

use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::Observation;
use crate::site::{Site, shape};

page_rule! {
    TAB_ORDER {
        id: "tab-order",
        stream: Accessibility,
        summary: "A positive `tabindex` makes Tab jump against the reading order (WCAG 2.4.3).",
        one: "page has a confusing tab order",
        many: "pages have a confusing tab order",
        severity: "medium",
        fault: "A control with a positive `tabindex` comes before one that stands before it on the page.",
        not_a_fault: "A positive `tabindex` that keeps the reading order.",
        confirmation: "It repeats from fresh state, and the Tab key really goes from the one to the other.",
        remedy: "Remove positive `tabindex` values and order the markup instead.",
        needs: [Keys],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: TAB_ORDER);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(jump) = seen.walk.as_ref().and_then(|walk| walk.jumps.first()) else { return };
    let title = format!("Tab jumps against the reading order on {}", shape::path_shape(&seen.url));
    let summary = format!(
        "With tabindex=\"{}\", “{}” comes before “{}”, which stands before it on the page.",
        jump.tabindex, jump.from.label, jump.to
    );
    let draft = Claim::of(&TAB_ORDER, Severity::Medium, &jump.from.selector, title, summary);
    out.claims.push(draft.at_element(seen, &jump.from).by(Angle::Static));
}

async fn second_angle(Again { seen, .. }: Again<'_>) -> Option<Opinion> {
    let walk = seen.walk.as_ref()?;
    let jump = walk.jumps.first()?;
    let follows = walk.stops.windows(2).any(|pair| pair[0].locator == jump.from && pair[1].locator.label == jump.to);
    follows.then(|| {
        Opinion::agrees(Angle::Keyboard, format!("Tab went from “{}” back to “{}”.", jump.from.label, jump.to))
    })
}
