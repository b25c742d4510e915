//! axe-core's violations are claims; what it cannot decide is a gap.

use std::time::Duration;

use reflexion_core::{Angle, Severity, page_rule};
use serde_json::{Value, json};

use crate::checks::second_angle::accessibility_node;
use crate::checks::{Again, Claim, Judgement, Opinion, Subject};
use crate::observation::Observation;
use crate::site::{Site, shape};

page_rule! {
    AXE {
        id: "axe",
        stream: Accessibility,
        summary: "A WCAG 2.2 A or AA rule of axe-core is broken.",
        one: "WCAG rule is broken",
        many: "WCAG rules are broken",
        severity: "high for axe-core's critical, medium for its serious, low for the rest",
        fault: "axe-core finds a violation on a page, or in what a control revealed. The finding's rule is `axe-` and \
            axe-core's name for it, such as `axe-color-contrast`.",
        not_a_fault: "What axe-core cannot tell is a gap, as is a rule about looks where a style sheet did not load. \
            No finding does not mean that a page meets WCAG: many criteria need a person's judgement.",
        confirmation: "It repeats from fresh state. Contrast and target size are measured again, a missing name is \
            read from the accessibility tree, and a missing language from the document. Other rules stay `partial`.",
        remedy: "Follow axe-core's advice in the evidence.",
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: AXE);

/// Rules whose answer depends on the page's style sheets.
const VISUAL: &[&str] = &["color-contrast", "target-size", "link-in-text-block", "scrollable-region-focusable"];

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(axe) = &seen.axe else { return };
    let page = shape::path_shape(&seen.url);
    for node in &axe.unsure {
        out.gap(format!("{} ({}) on {page}", node.help, node.rule), "axe-core could not tell; it needs a person's eye");
    }
    for node in &axe.violations {
        if seen.missing.style.is_some() && VISUAL.contains(&node.rule.as_str()) {
            out.gap(
                format!("{} ({}) on {page}", node.help, node.rule),
                "a style sheet from another site could not be loaded",
            );
            continue;
        }
        let severity = match node.impact.as_str() {
            "critical" => Severity::High,
            "serious" => Severity::Medium,
            _ => Severity::Low,
        };
        let title = if node.name.is_empty() { node.help.clone() } else { format!("{}: {}", node.help, node.name) };
        let summary = format!(
            "axe-core, WCAG {}: {}. The element is {}",
            node.criteria.join(" and "),
            node.message.trim_end_matches('.'),
            node.html
        );
        let draft = Claim::of(&AXE, severity, &node.cause, title, summary).named(format!("axe-{}", node.rule));
        out.claims.push(draft.at_element(seen, &node.locator).about(Subject::Axe(Box::new(node.clone()))));
    }
}

async fn second_angle(Again { page, claim, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let Subject::Axe(node) = &claim.subject else { return None };
    let selector = &node.locator.selector;
    let measured: Value = page.ask("measure", json!([selector])).await.ok()?;
    match node.rule.as_str() {
        "color-contrast" => {
            let (ratio, needed) = (measured["contrast"]["ratio"].as_f64()?, measured["contrast"]["needed"].as_f64()?);
            (ratio < needed).then(|| {
                Opinion::agrees(
                    Angle::Static,
                    format!("Its computed colours give {ratio:.2} to 1, where {needed} is needed."),
                )
            })
        }
        "target-size" => {
            let (width, height) = (measured["size"][0].as_f64()?, measured["size"][1].as_f64()?);
            (width.min(height) < 24.0)
                .then(|| Opinion::agrees(Angle::Screen, format!("On screen it is {width:.0} by {height:.0} pixels.")))
        }
        rule if pattern!("-name$|-alt$|^label$|title$").is_match(rule) => {
            let named = accessibility_node(page, selector).await?;
            let name = named["name"]["value"].as_str().unwrap_or_default().trim();
            (name.is_empty() && named["ignored"] != true)
                .then(|| Opinion::agrees(Angle::AccessibilityTree, "The browser gives a screen reader no name for it."))
        }
        "html-has-lang" => {
            let language: String =
                page.tab.evaluate("document.documentElement.lang.trim()", Duration::ZERO).await.ok()?;
            language.is_empty().then(|| Opinion::agrees(Angle::Static, "`<html>` has no `lang`."))
        }
        _ => None,
    }
}
