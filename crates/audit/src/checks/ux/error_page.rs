//! Pages that fail as a whole: a server error, whatever its status says; a hang; nothing at all.

use reflexion_core::Severity;
use reflexion_core::rules::{EMPTY_BODY, ERROR_PAGE, PAGE_HANGS};

use crate::checks::{Claim, Followed, Judgement, Subject};
use crate::observation::{Breakdown, Observation};
use crate::site::http::Trouble;
use crate::site::view::{Role, View};
use crate::site::{Site, path_of, shape};

register!(on_page: check_page);
register!(on_address: check_address);

fn announces_error(text: &str) -> bool {
    pattern!(
        r"(?i)^\W*((oops|sorry|error|http)\W*)*((50\d\W*)?(internal server error|server error|application error|unexpected (application )?error|something went wrong|an (unexpected |internal )?error (has )?occurred|unhandled (runtime )?(error|exception))(\W*50\d)?|500)\W*$|^\w+(Error|Exception) at /"
    )
    .is_match(text)
}

fn trace_in(text: &str) -> Option<regex::Match<'_>> {
    pattern!(r#"Traceback \(most recent call last\)|\w*Error: [^\n]{1,200}? at [^\n]{1,200}?:\d+:\d+|Fatal error: Uncaught|(sqlite3|psycopg2?|sqlalchemy\.exc|jinja2\.exceptions)\.\w+"#).find(text)
}

/// The words by which a page shows that it is an error page. A page about errors has more to say.
pub fn shows_error(view: &View) -> Option<&str> {
    let title = view.title.split(['|', '·', '–', '—']).next().unwrap_or_default();
    let announced = [view.heading.as_str(), title, &view.text].into_iter().find(|text| announces_error(text));
    let trace = trace_in(&view.text);
    let bare_trace = trace.filter(|trace| {
        trace.start() < 60
            && view.sample_length == 0
            && (view.heading.is_empty() || pattern!("(?i)^(error|oops)").is_match(&view.heading))
    });
    announced
        .filter(|_| view.text.len() < 500 || (trace.is_some() && view.sample_length == 0))
        .or(bare_trace.map(|trace| trace.as_str()))
}

fn check_page(site: &Site, seen: &Observation, out: &mut Judgement) {
    let subject = match (seen.trail.uses.last(), seen.reached) {
        (Some(control), true) => format!("After “{}”, {}", control.label, seen.page()),
        _ => seen.page(),
    };
    match &seen.breakdown {
        Some(Breakdown::Hung(how)) => {
            let cause = seen
                .trail
                .uses
                .last()
                .filter(|_| seen.reached)
                .map_or_else(|| shape::endpoint("GET", &seen.url), |control| control.label.clone());
            let claim = Claim::of(
                &PAGE_HANGS,
                Severity::High,
                &cause,
                format!("{subject} {how}"),
                format!("In the browser, the page {how}."),
            );
            return out.claims.push(claim.at_action(seen));
        }
        Some(Breakdown::Unreached(why)) if seen.trail.uses.is_empty() => return out.gap(path_of(&seen.url), why),
        _ => {}
    }
    let Some(view) = seen.view.as_ref().filter(|_| seen.withheld().is_none()) else { return };
    if view.unfinished {
        out.gap(
            format!("The rest of {}", seen.page()),
            "its document did not end, so it was tested as far as it had come",
        );
    }
    let exchanges = &seen.traffic.exchanges;
    // A request that failed openly is another check's business.
    if exchanges.iter().any(|exchange| {
        exchange.request.status.is_some_and(|status| status >= 400)
            && (exchange.is_call() || (exchange.request.main_frame && seen.action.is_some()))
    }) {
        return;
    }
    let sent =
        exchanges.iter().rfind(|exchange| exchange.request.main_frame || (exchange.caused && exchange.is_call()));
    let words = match seen.used() {
        Some((_, outcome)) if !outcome.navigated => {
            // What a server sent in answer to the click; a hidden sample that the click unfolds is no error.
            let swapped = |text: &&String| {
                sent.and_then(|sent| sent.reply.as_ref()).is_some_and(|reply| {
                    reply.contains(text.split(['<', '&', '"', '\'']).next().unwrap_or_default())
                        && !reply.contains("<code")
                })
            };
            let mut said = outcome.said.iter().take(2).filter(swapped);
            said.find(|text| announces_error(text) || trace_in(text).is_some_and(|trace| trace.start() == 0))
                .map(String::as_str)
        }
        _ => shows_error(view),
    };
    let (method, url) = sent
        .and_then(|sent| Some((sent.request.final_method.as_str(), site.own(&sent.request.final_url)?)))
        .unwrap_or(("GET", seen.url.clone()));
    let cause = shape::endpoint(method, &url);
    if let Some(address) = seen.missing.for_scripts().filter(|_| words.is_some() || view.blank) {
        out.gap(format!("What {} shows", seen.page()), super::depends_on(address));
    } else if let Some(words) = words.or(seen.status.filter(|status| *status >= 500).map(|_| view.heading.as_str())) {
        let status = sent.and_then(|sent| sent.request.status).or(seen.status).unwrap_or(200);
        let claim = Claim::of(
            &ERROR_PAGE,
            Severity::High,
            &cause,
            format!("{subject} shows a server error"),
            format!("It says “{words}”, with status {status}."),
        );
        let about = sent.map_or(Subject::None, |sent| Subject::Request(Box::new(sent.request.clone())));
        let claim = claim.at_action(seen).about(about);
        out.claims.push(if seen.action.is_some() { claim.with_route(method, &url) } else { claim });
    } else if view.blank && seen.status.is_some_and(|status| status < 400) {
        out.claims.push(
            Claim::of(
                &EMPTY_BODY,
                Severity::Low,
                &cause,
                format!("{subject} is blank"),
                "It shows no text, picture or control.".to_owned(),
            )
            .at_action(seen),
        );
    }
}

fn check_address(_: &Site, &Followed { fetched, from, undressed, .. }: &Followed, out: &mut Judgement) {
    if from.is_some_and(|from| from.role == Role::Image) {
        return;
    }
    let (method, url) = (&fetched.ask.method, &fetched.ask.url);
    let name = if fetched.ask.headers.is_empty() { url.path().to_owned() } else { format!("{method} {}", url.path()) };
    let mut summary = format!("{method} {} {}.", path_of(url), fetched.answer());
    let sounds_wrong = || {
        fetched.body.trim().is_empty()
            || pattern!(r"(?i)error|wrong|fail|could ?n.t|unable|exception|sorry").is_match(&fetched.body)
    };
    let (rule, severity, title) = match (fetched.status, &fetched.trouble) {
        (Some(501 | 503), _) => return out.gap(name, "the server says that it is not available"),
        (Some(500..), _) | (_, Some(Trouble::Dropped(_))) => {
            (&ERROR_PAGE, Severity::High, format!("{name} answers with a server error"))
        }
        (_, Some(Trouble::NoAnswer)) if !fetched.ask.headers.is_empty() => {
            return out.gap(name, "it did not answer in time, and may be meant to stay open");
        }
        (_, Some(Trouble::NoAnswer)) => (&PAGE_HANGS, Severity::High, format!("{name} never answers")),
        (Some(200), _)
            if undressed.is_some_and(|plain| plain.status.is_some_and(|status| status >= 500)) && sounds_wrong() =>
        {
            summary = format!("{name} answers htmx with 200, and any other client with a server error.");
            (&ERROR_PAGE, Severity::High, format!("{name} hides a server error from htmx"))
        }
        (Some(200), _) if fetched.body.trim().is_empty() && fetched.is_html() && fetched.ask.headers.is_empty() => {
            (&EMPTY_BODY, Severity::Low, format!("{name} is blank"))
        }
        _ => return,
    };
    out.claims.push(Claim::of(rule, severity, &shape::endpoint(method, url), title, summary).at_address(fetched, from));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_about_errors_is_not_one() {
        let page =
            |heading: &str, text: &str| View { heading: heading.to_owned(), text: text.to_owned(), ..View::default() };
        assert!(shows_error(&page("500 Internal Server Error", "500 Internal Server Error")).is_some());
        assert!(shows_error(&page("", "Traceback (most recent call last): File \"app.py\"")).is_some());
        assert!(shows_error(&page("Debugging an internal server error", "Read the log.")).is_none());
        assert!(shows_error(&page("Reading logs", "Reading logs Traceback (most recent call last):")).is_none());
    }
}
