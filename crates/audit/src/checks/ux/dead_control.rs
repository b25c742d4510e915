//! A control that does nothing, in any state that it was tried in.

use reflexion_core::{Angle, Severity, page_rule};

use super::depends_on;
use crate::checks::second_angle::{answers_enter, use_by_keyboard};
use crate::checks::{Again, Claim, Judgement, Opinion};
use crate::observation::{Observation, Outcome};
use crate::site::Site;
use crate::site::view::{Control, Kind, Promise};

page_rule! {
    DEAD_CONTROL {
        id: "dead-control",
        stream: Ux,
        summary: "A control does nothing that a user could notice.",
        one: "control does nothing",
        many: "controls do nothing",
        severity: "high; medium if it only looks like a button; low if only the cursor marks it",
        fault: "A click changes nothing on the page, sends nothing and asks nothing of the browser, in any state that \
            is tried.",
        not_a_fault: "A control that is selected already, works in another state, or links to its own page. One like \
            \"Undo\" that has a handler and never had work to do is a gap.",
        confirmation: "It repeats from fresh state, and Enter and Space do nothing either. For a control that is not \
            native, no handler is attached to it.",
        remedy: "Connect it to its handler, or remove or disable it.",
        needs: [Use, Patience, OtherStates],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: DEAD_CONTROL);

/// The handler's source without what has no effect by itself.
fn working_part(handler: &str) -> String {
    let idle = pattern!(
        r"(?s)/\*.*?\*/|//[^\n]*|console\.\w+\([^;]*\)|\w+\.(preventDefault|stopPropagation)\(\)|void\s*\(?0\)?|function\s*\w*\s*\([^)]*\)|(\([^()]*\)|\w+)\s*=>|\b(const|let|var)\s+\w+\s*="
    );
    idle.replace_all(handler, " ").into_owned()
}

/// Why the control may be right to do nothing, though no state was found in which it does something.
fn excuse(control: &Control, outcome: &Outcome) -> Option<&'static str> {
    let work = working_part(&control.handler);
    let assigns = pattern!(r"[^=!<>]=[^=>]|\+\+|--").is_match(&work);
    let does_work = assigns || work.contains('(');
    let wired = outcome.lookups.is_empty()
        && (does_work
            || control.delegated_by_name
            || (control.handler.is_empty() && control.delegated && control.tag.contains('-')));
    let depends_on_state = pattern!(
        r"(?i)\b(undo|redo|clear|empty|hold|drag|reset|stop|cancel|abort|pause|resume|prev(ious)?|next|back|forward|first|last|top|up|down|left|right|close|dismiss|collapse|expand|(de|un)?select|selected|discard|revert|restore|retry|home|today|new|zoom|fit|all|none|paste|apply|remove|delete|decrease|increase|less|more|sort(ed)?|order by|newest|oldest|ascending|descending|filter|start over)\b|^\W{0,3}$"
    );
    // In an open dialog, these always have something to do.
    let closes = pattern!(r"(?i)^\W*(close|cancel|dismiss)\W*$");
    if let Some(idle) = outcome.effect("idle") {
        Some(if idle.contains("tooltip") {
            "it only shows a tooltip, which may be all that it is for"
        } else {
            "it only set again what was there already, which may be all that it had to do"
        })
    } else if control.kind == Kind::Toggle && control.is_addressed() {
        Some("its script kept it as it was, which may be on purpose")
    } else if (outcome.paints || outcome.restless) && assigns {
        Some(
            "its handler changes a value, which a page that redraws itself may show in a way that the audit cannot tell apart",
        )
    } else if wired
        && depends_on_state.is_match(&control.locator.label)
        && !(control.in_dialog && closes.is_match(&control.locator.label))
    {
        Some("it has a handler and did nothing, but may rightly have had nothing to do")
    } else {
        None
    }
}

fn check(site: &Site, seen: &Observation, out: &mut Judgement) {
    let Some((control, outcome)) = seen
        .used()
        .filter(|(control, outcome)| control.must_act() && outcome.noticeable().is_none() && !outcome.works_elsewhere)
    else {
        return;
    };
    // Other checks name the cause of these.
    let explained =
        control.fault.is_some() || control.anchor_missing || seen.traffic.errors.iter().any(|error| error.caused);
    let leads_here = control.kind == Kind::Link
        && control.href.as_ref().and_then(|href| site.own(href)).is_some_and(|href| href == seen.url);
    // It has just worked, and may now be at its end, or wait for an answer.
    let is_repeat = matches!(seen.trail.uses.as_slice(), [.., before, now] if before == now);
    if explained
        || is_repeat
        || leads_here
        || control.selected
        || control.promise == Promise::None
        || !outcome.reached
        || seen.withheld().is_some()
    {
        return;
    }
    let what = format!("Whether {} on {} works", control.name(), seen.page());
    let unwired_or_waiting = |_: &&String| control.handler.is_empty() || working_part(&control.handler).contains('(');
    if let Some(address) = seen.missing.for_scripts().filter(unwired_or_waiting) {
        return out.gap(what, depends_on(address));
    }
    if let Some(why) = excuse(control, outcome) {
        return out.gap(what, why);
    }
    let mut summary = "A click changed nothing on the page, sent nothing, and asked nothing of the browser".to_owned();
    if outcome.retries > 0 {
        summary +=
            &format!(", here and in {} other state{}", outcome.retries, if outcome.retries == 1 { "" } else { "s" });
    }
    summary += &match outcome.lookups.first() {
        Some(selector) => format!(". Its handler looks for `{selector}`, which is not on the page."),
        None if control.handler.is_empty() => ". It has no handler of its own.".to_owned(),
        None => ".".to_owned(),
    };
    let severity = match control.promise {
        Promise::Declared => Severity::High,
        Promise::Styled => Severity::Medium,
        _ => Severity::Low,
    };
    out.claims.push(
        Claim::of(&DEAD_CONTROL, severity, &control.identity, format!("{} does nothing", control.name()), summary)
            .at_action(seen),
    );
}

async fn second_angle(Again { page, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let control = &seen.action.as_ref()?.control;
    if !answers_enter(control) {
        let unwired = match control.is_heard() {
            false => "No handler is attached to it or to anything around it.",
            true if !control.is_addressed() => "It has no handler, and none further up names it.",
            true => return None,
        };
        return Some(Opinion::agrees(Angle::Static, unwired));
    }
    Some(match use_by_keyboard(page, seen).await?.noticeable() {
        None => Opinion::agrees(Angle::Keyboard, "Enter and Space do nothing either."),
        Some(_) => Opinion::unsure(Angle::Keyboard, "It does answer the keyboard, so only the mouse is ignored."),
    })
}
