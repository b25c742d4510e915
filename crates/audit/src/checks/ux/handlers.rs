//! Handlers that do not compile, call what is not there, or throw.

use reflexion_core::{Angle, Severity, page_rule};
use serde_json::json;
use url::Url;

use super::depends_on;
use crate::checks::second_angle::use_by_keyboard;
use crate::checks::{Again, Claim, Judgement, Opinion, Subject};
use crate::observation::{Observation, ScriptError};
use crate::site::Site;
use crate::site::view::Control;

page_rule! {
    HANDLER_SYNTAX {
        id: "handler-syntax",
        stream: Ux,
        summary: "An inline handler does not compile.",
        one: "handler does not compile",
        many: "handlers do not compile",
        severity: "high",
        fault: "An attribute such as `onclick` holds code with a syntax error. Every inline handler is compiled, used \
            or not.",
        not_a_fault: "A handler that compiles and then fails, which is `handler-undefined` or `handler-throws`.",
        confirmation: "It repeats from fresh state, and the browser's own compiler refuses the handler too.",
        remedy: "Look for a quote that cuts the attribute short; pass values in data attributes.",
    }
    HANDLER_UNDEFINED {
        id: "handler-undefined",
        stream: Ux,
        summary: "A handler calls something that is not defined.",
        one: "handler calls something that does not exist",
        many: "handlers call something that does not exist",
        severity: "high; low if the control could not be used",
        fault: "Using a control throws a `ReferenceError`, or its inline handler calls a name that no script of the \
            page defines.",
        not_a_fault: "A name whose script is on a site that could not be reached.",
        confirmation: "It repeats from fresh state, and the inline handler names what is missing, or Enter throws the \
            same error.",
        remedy: "Correct the name, or load the script that defines it on this page.",
    }
    HANDLER_THROWS {
        id: "handler-throws",
        stream: Ux,
        summary: "Using a control throws an uncaught error.",
        one: "control throws an error",
        many: "controls throw errors",
        severity: "high",
        fault: "A click or an entry sets off an error that nothing catches.",
        not_a_fault: "An error that follows from a failed or withheld request, or only says that the browser or the \
            user declined something.",
        confirmation: "It repeats from fresh state, and Enter on the control throws the same error.",
        remedy: "Fix the error at the place that the evidence names.",
        needs: [Use],
    }
    SCRIPT_ERROR {
        id: "script-error",
        stream: Ux,
        summary: "A script throws while the page loads.",
        one: "script throws on load",
        many: "scripts throw on load",
        severity: "low",
        fault: "One of the app's own scripts throws an uncaught error with no control used.",
        not_a_fault: "An error of another site's script, or one that follows from a failed request. One on a page that \
            lacks a script or data from elsewhere is a gap.",
        confirmation: "It is seen once, and stays `unverified`.",
        remedy: "Fix the error; the rest of that script does not run.",
    }
}

register!(on_page: check);
register!(second_angle: compiles, of: HANDLER_SYNTAX);
register!(second_angle: throws_by_keyboard, of: HANDLER_UNDEFINED, HANDLER_THROWS);

fn check(site: &Site, seen: &Observation, out: &mut Judgement) {
    for control in seen.view.iter().flat_map(|view| &view.controls) {
        inline_fault(seen, control, out);
    }
    // Messages that only say that the browser or the user declined something.
    let harmless = pattern!(
        r"ResizeObserver loop|^Script error|AbortError|NotAllowedError|NotSupportedError|NotFoundError: Requested device|[Cc]ancell?ed"
    );
    let errors = seen.traffic.errors.iter().filter(|error| !harmless.is_match(&error.message));
    for error in errors.filter(|error| seen.trail.uses.is_empty() || (error.caused && seen.action.is_some())) {
        thrown(site, seen, error, out);
    }
}

fn inline_fault(seen: &Observation, control: &Control, out: &mut Judgement) {
    let Some(fault) = &control.fault else { return };
    let draft = if fault.kind == "syntax" {
        // Rows of one template share the fault, whatever their labels say.
        let place = control.identity.split('|').next().unwrap_or_default();
        let cause = format!("{place} {} {}", fault.event, fault.code.split(['(', ' ', '=']).next().unwrap_or_default());
        let title = format!("The handler of {} does not compile", control.name());
        Claim::of(
            &HANDLER_SYNTAX,
            Severity::High,
            &cause,
            title,
            format!("Its on{} attribute is “{}”: {}.", fault.event, fault.code, fault.detail),
        )
    } else if seen.missing.script.is_none() {
        // Until it is used, a script that is loaded on demand may still define the name.
        let title = format!("{} calls `{}`, which is not defined", control.name(), fault.detail);
        Claim::of(
            &HANDLER_UNDEFINED,
            Severity::Low,
            &fault.detail,
            title,
            format!("Its on{} attribute is “{}”.", fault.event, fault.code),
        )
    } else {
        return;
    };
    out.claims.push(draft.at_element(seen, &control.locator).by(Angle::Static));
}

fn thrown(site: &Site, seen: &Observation, error: &ScriptError, out: &mut Judgement) {
    let control = seen.used().map(|(control, _)| control);
    if control.and_then(|control| control.fault.as_ref()).is_some_and(|fault| fault.kind == "syntax") {
        return;
    }
    let failed = |exchange: &&crate::observation::Exchange| {
        exchange.request.status.is_none_or(|status| status >= 400) && exchange.request.finished.is_some()
    };
    let upstream = seen
        .traffic
        .exchanges
        .iter()
        .filter(|exchange| exchange.is_call() && exchange.caused == error.caused)
        .find(failed);
    // An error that follows from a failed or withheld request is that request's story.
    if upstream.is_some() || !seen.traffic.held_frames.is_empty() {
        return;
    }
    let what = control.map_or_else(
        || format!("An error while {} loads", seen.page()),
        |control| format!("Whether {} on {} works", control.name(), seen.page()),
    );
    if let Some(address) = seen.missing.for_scripts() {
        return out.gap(what, depends_on(address));
    }
    let script = Url::parse(&error.source).ok();
    if script.as_ref().is_some_and(|script| script.origin() != site.start.origin()) && control.is_none() {
        return;
    }
    let summary = match &script {
        Some(script) => format!("{} ({}:{})", error.message, script.path(), error.line),
        None => error.message.clone(),
    };
    let cause = pattern!(r"\d+").replace_all(&error.message, "0");
    let undefined = pattern!(r"ReferenceError: (\S+) is not defined").captures(&error.message);
    let draft = match (control, undefined) {
        (Some(control), Some(name)) => Claim::of(
            &HANDLER_UNDEFINED,
            Severity::High,
            &name[1],
            format!("{} calls `{}`, which is not defined", control.name(), &name[1]),
            summary,
        ),
        // Unrelated handlers fail with the same words. Their lines would tell them apart, but move with every edit.
        (Some(control), None) => {
            let cause = format!("{cause} {}", control.identity.split('|').next().unwrap_or_default());
            Claim::of(&HANDLER_THROWS, Severity::High, &cause, format!("{} throws an error", control.name()), summary)
        }
        (None, _) => Claim::of(
            &SCRIPT_ERROR,
            Severity::Low,
            &cause,
            format!("A script throws while {} loads", seen.page()),
            summary,
        ),
    };
    out.claims.push(draft.at_action(seen).about(Subject::Text(error.message.clone())));
}

async fn compiles(Again { page, claim, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let locator = &claim.places.first()?.locator;
    let fault = seen.view.as_ref()?.controls.iter().find(|control| control.locator == *locator)?.fault.as_ref()?;
    page.tell("choose", json!([locator])).await.ok()?;
    match page.ask::<Option<bool>>("handlerCompiles", json!([fault.event])).await.ok()?? {
        true => Some(Opinion::disagrees(Angle::Browser, "The browser compiles the handler.")),
        false => Some(Opinion::agrees(
            Angle::Browser,
            "The browser refuses the handler too, and leaves the control without one.",
        )),
    }
}

async fn throws_by_keyboard(Again { page, claim, seen, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let control = &seen.action.as_ref()?.control;
    if let Some(fault) = control.fault.as_ref().filter(|_| claim.fault.rule == HANDLER_UNDEFINED.id) {
        let (event, code, name) = (&fault.event, &fault.code, &fault.detail);
        let summary = format!("Its on{event} attribute is “{code}”, and no script of the page defines `{name}`.");
        return Some(Opinion::agrees(Angle::Static, summary));
    }
    let Subject::Text(message) = &claim.subject else { return None };
    use_by_keyboard(page, seen).await?;
    let again = page.traffic(true).await.ok()?.errors.iter().any(|error| error.message == *message);
    again.then(|| Opinion::agrees(Angle::Keyboard, "Pressing Enter on it throws the same error."))
}
