//! A request that fails, judged by what the user is told about it.

use reflexion_core::Severity;
use reflexion_core::rules::FAILED_REQUEST;
use url::Url;

use crate::checks::{Claim, Judgement, Subject};
use crate::observation::{Exchange, Observation, Outcome, is_telemetry};
use crate::page::stays_open;
use crate::site::policy::is_safe;
use crate::site::{Site, shape};

register!(on_page: check);

#[derive(Debug, PartialEq, Eq)]
enum Told<'a> {
    Success(&'a str),
    Failure,
    /// Words that the audit cannot place, as those of another language.
    Something,
    Nothing,
}

fn told<'a>(outcome: &'a Outcome, reply: &str) -> Told<'a> {
    let failure = pattern!(
        r"(?i)error|fail|invalid|wrong|sorry|unable|cannot|n[’']t|\bnot?\b|denied|problem|required|already|try again|must|too |unavailable|⚠|❌"
    );
    let success = pattern!(
        r"(?i)\b(saved|success\w*|done|sent|created|added|deleted|removed|updated|completed?|submitted|thanks?|published|subscribed|archived|applied|ok|gespeichert|gesendet|enregistré|envoyé|guardado|enviado)\b|[✓✔✅]"
    );
    let waiting = pattern!(
        r"(?i)^\W*\w+ing\b[^.]{0,30}(…|\.\.\.)\W*$|^\W*(loading|please wait)\W*$|^[\d\W]*$|\bundefined\b|\bNaN\b"
    );
    let mut texts = outcome.said.iter().chain(&outcome.flashed);
    if texts.clone().any(|text| failure.is_match(text) || (text.len() > 8 && reply.contains(text.as_str()))) {
        Told::Failure
    } else if let Some(text) = texts.find(|text| text.split_whitespace().count() <= 8 && success.is_match(text)) {
        Told::Success(text)
    } else if outcome.navigated
        || outcome.effect("invalid").is_some()
        || outcome.said.iter().any(|text| !waiting.is_match(text))
    {
        Told::Something
    } else {
        Told::Nothing
    }
}

/// Completes "POST /path …", if the request failed.
fn failure(exchange: &Exchange) -> Option<String> {
    let request = &exchange.request;
    let denies = |reply: &String| pattern!(r#"^\s*\{[^{\[]*"(ok|success)"\s*:\s*false"#).is_match(reply);
    match (request.status, request.failure.as_deref()) {
        _ if exchange.misrouted => Some("has no route, and was redirected as every unknown address is".to_owned()),
        (Some(status @ 400..), _) => Some(format!("answered {status}")),
        (Some(status), _) if !is_safe(&request.method) && exchange.reply.as_ref().is_some_and(denies) => {
            Some(format!("answered {status} with a reply that says it failed"))
        }
        (None, Some(error)) if !error.contains("ABORTED") && !error.contains("BLOCKED") && !stays_open(request) => {
            Some(format!("failed with {error}"))
        }
        _ => None,
    }
}

fn check(site: &Site, seen: &Observation, out: &mut Judgement) {
    let exchanges = &seen.traffic.exchanges;
    for (index, exchange) in exchanges.iter().enumerate() {
        let request = &exchange.request;
        let in_frame = request.kind == "Document" && !request.main_frame;
        let concerns_us = if seen.action.is_some() { exchange.caused || in_frame } else { !request.main_frame };
        if !concerns_us
            || request.withheld.is_some()
            || !(exchange.is_call() || matches!(request.kind.as_str(), "Document" | "Ping"))
        {
            continue;
        }
        let Some(answer) = failure(exchange) else { continue };
        let (method, address) = if exchange.misrouted {
            (&request.method, &request.url)
        } else {
            (&request.final_method, &request.final_url)
        };
        let Some(url) = site.own(address) else {
            out.gap(
                format!("{} {}", request.method, request.url.split('?').next().unwrap_or_default()),
                "it is on another site, and failed from here",
            );
            continue;
        };
        let retried_well = exchanges[index + 1..].iter().any(|later| {
            later.request.url == request.url
                && later.request.method == request.method
                && later.request.status.is_some()
                && failure(later).is_none()
        });
        let sent_by_control = seen.used().is_some_and(|(_, outcome)| {
            outcome.effects.iter().any(|effect| !effect.global && effect.detail.ends_with(url.path()))
        });
        if retried_well || (is_telemetry(url.path()) && (!sent_by_control || request.kind == "Ping")) {
            continue;
        }
        let Some((severity, consequence)) = weigh(site, seen, exchange, &url) else { continue };
        let asked = format!("{method} {}", url.path());
        let title = match &seen.action {
            Some(action) if !action.control.is_pressed() => {
                format!("Using {} fails{consequence}", action.control.name())
            }
            Some(action) => format!("{} fails{consequence}", action.control.name()),
            None => format!("{} loads {asked}, which fails", seen.page()),
        };
        let cause = shape::endpoint(method, &url);
        let claim = Claim::of(&FAILED_REQUEST, severity, &cause, title, format!("{asked} {answer}{consequence}."))
            .at_action(seen);
        out.claims.push(claim.with_route(method, &url).about(Subject::Request(Box::new(request.clone()))));
    }
}

/// How bad the failure is and what the user sees of it, or `None` for a refusal that is in order.
fn weigh(site: &Site, seen: &Observation, exchange: &Exchange, url: &Url) -> Option<(Severity, String)> {
    let status = exchange.request.status.unwrap_or(500);
    if exchange.misrouted {
        return Some((Severity::High, ", so what it sends is lost".to_owned()));
    }
    let no_route = status == 405
        || (status == 404 && exchange.reply.as_ref().is_none_or(|reply| site.is_routeless(status, reply, url)));
    let Some((_, outcome)) = seen.used() else {
        let optional =
            pattern!(r"(?i)manifest|favicon|locale|i18n|translation|theme|\.map$|avatar|logo|/config|version")
                .is_match(url.path());
        let explained = seen.view.as_ref().is_some_and(|view| {
            pattern!(r"(?i)unavailable|not (configured|available|connected)|could ?n.t|offline").is_match(&view.text)
        });
        return match status {
            401 | 403 | 429 => None,
            501..=504 if explained => Some((Severity::Low, String::new())),
            500.. => Some((Severity::Medium, String::new())),
            _ if (no_route || exchange.is_partial()) && !optional => Some((Severity::Medium, String::new())),
            _ => Some((Severity::Low, String::new())),
        };
    };
    if exchange.request.main_frame {
        let forgery = status == 403 && exchange.reply.as_ref().is_some_and(|reply| reply.contains("CSRF"));
        let dead_end = (no_route && (!outcome.typed || status == 405 || exchange.request.method != "GET"))
            || (status == 404 && !outcome.typed);
        return (matches!(status, 500 | 502) || dead_end || forgery)
            .then(|| (Severity::High, ", and leaves the user on an error page".to_owned()));
    }
    let another_write_worked = seen.traffic.exchanges.iter().any(|other| {
        other.caused
            && !is_safe(&other.request.method)
            && other.request.status.is_some()
            && failure(other).is_none()
            && !is_telemetry(&other.request.url)
    });
    match (told(outcome, exchange.reply.as_deref().unwrap_or_default()), status) {
        (Told::Success(text), _) if !another_write_worked => {
            Some((Severity::High, format!(", yet the page says “{text}”")))
        }
        (_, ..400) => None,
        (Told::Nothing, 500..) => Some((Severity::High, ", and the page says nothing".to_owned())),
        (Told::Nothing, _) => {
            Some((if no_route { Severity::High } else { Severity::Medium }, ", and the page says nothing".to_owned()))
        }
        // The server declines on purpose, and the page passes that on.
        (Told::Failure, 501..=504) => None,
        (_, 500..) => Some((Severity::Medium, String::new())),
        _ => (status == 405 || (no_route && !outcome.typed)).then(|| (Severity::Medium, String::new())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_user_is_told() {
        let saying = |text: &str| Outcome { said: vec![text.to_owned()], ..Outcome::default() };
        assert_eq!(told(&saying("Settings saved"), ""), Told::Success("Settings saved"));
        assert_eq!(told(&saying("Your settings were not saved"), ""), Told::Failure);
        assert_eq!(told(&saying("Dieser Name ist vergeben"), ""), Told::Something);
        assert_eq!(told(&saying("Bitte später"), r#"{"detail": "Bitte später"}"#), Told::Failure);
        assert_eq!(told(&saying("Saving…"), ""), Told::Nothing);
        assert_eq!(told(&saying("12:30:05"), ""), Told::Nothing);
    }
}
