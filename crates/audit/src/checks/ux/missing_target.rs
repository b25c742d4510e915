//! An htmx element whose answer has nowhere to go.

use reflexion_core::{Angle, Severity, page_rule};

use crate::checks::{Again, Claim, Judgement, Opinion, Subject};
use crate::observation::Observation;
use crate::site::Site;
use crate::site::http::Ask;

page_rule! {
    MISSING_TARGET {
        id: "missing-target",
        stream: Ux,
        summary: "An htmx control's target is not on the page.",
        one: "htmx control has no target",
        many: "htmx controls have no target",
        severity: "high",
        fault: "`hx-target` matches nothing when the control is used, or when a part loads by itself.",
        not_a_fault: "A target that the control's handler makes in time.",
        confirmation: "It repeats from fresh state, and nothing in the markup that the server sends matches either.",
        remedy: "Point `hx-target` at an element that is on this page.",
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: MISSING_TARGET);

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let draft = |name: &str, target: &str, summary: &str| {
        let title = format!("{name} aims at `{target}`, which is not on the page");
        Claim::of(&MISSING_TARGET, Severity::High, target, title, summary.to_owned())
    };
    if let Some((control, outcome)) = seen.used() {
        // The handler may make the target, so what counts is whether it is still missing afterwards.
        let after = seen
            .view
            .iter()
            .flat_map(|view| &view.controls)
            .find(|after| after.locator.selector == control.locator.selector);
        let never_there = control.htmx.as_ref().and_then(|htmx| htmx.missing_target.as_deref()).filter(|_| {
            outcome.effect("request").is_some()
                && after.is_none_or(|after| after.htmx.as_ref().is_some_and(|htmx| htmx.missing_target.is_some()))
        });
        if let Some(target) = outcome.effect("missing-target").or(never_there) {
            let claim = draft(&control.name(), target, "When it was used, htmx found nowhere to put the answer.")
                .at_action(seen);
            out.claims.push(claim.about(Subject::Text(target.to_owned())));
        }
    }
    // These fire by themselves, so there is no later state in which the target could be there in time.
    for partial in seen
        .view
        .iter()
        .flat_map(|view| &view.partials)
        .filter(|partial| pattern!(r"\b(load|every)\b").is_match(&partial.htmx.trigger))
    {
        if let Some(target) = &partial.htmx.missing_target {
            let claim = draft("A part that loads by itself", target, "Its `hx-target` matches nothing.")
                .at_element(seen, &partial.locator);
            out.claims.push(claim.about(Subject::Text(target.clone())));
        }
    }
}

async fn second_angle(Again { lab, claim, seen, .. }: Again<'_>) -> Option<Opinion> {
    let Subject::Text(target) = &claim.subject else { return None };
    let fetched = lab.fetch(Ask::get(seen.url.clone())).await;
    let selector = scraper::Selector::parse(target.trim_start_matches("closest ").trim_start_matches("find ")).ok()?;
    let absent = fetched.is_ok() && crate::site::html::parse(&fetched.body).select(&selector).next().is_none();
    absent.then(|| {
        Opinion::agrees(Angle::Static, format!("Nothing in the markup that the server sends matches `{target}`."))
    })
}
