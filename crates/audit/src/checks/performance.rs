//! Stream `performance`: pages, partials and endpoints that keep the user waiting.

use std::time::Duration;

use reflexion_core::Severity;
use reflexion_core::rules::SLOW_RESPONSE;
use url::Url;

use super::claim::Draft;
use super::{Claim, Followed, Judgement, Subject};
use crate::observation::Observation;
use crate::page::stays_open;
use crate::site::{Site, shape};

register!(on_page: check_page);
register!(on_address: check_address);

fn slow(site: &Site, method: &str, url: &Url, took: Duration, how: &str) -> Option<Draft> {
    let limit = site.config.performance.slow;
    (took > limit).then(|| {
        let summary = format!(
            "{method} {} took {:.1} s {how}; the limit is {:.1} s.",
            url.path(),
            took.as_secs_f64(),
            limit.as_secs_f64()
        );
        let name = shape::endpoint(method, url);
        Claim::of(&SLOW_RESPONSE, Severity::Medium, &name, format!("{name} is slow"), summary)
    })
}

fn check_page(site: &Site, seen: &Observation, out: &mut Judgement) {
    let before = out.claims.len();
    for exchange in seen.traffic.exchanges.iter().filter(|exchange| exchange.caused == seen.action.is_some()) {
        let request = &exchange.request;
        let Some(url) = site
            .own(&request.url)
            .filter(|_| request.withheld.is_none() && request.failure.is_none() && !stays_open(request))
        else {
            continue;
        };
        if !exchange.caused && site.long_lived.lock().contains(&shape::endpoint(&request.method, &url)) {
            out.gap(
                format!("The time of {}", shape::endpoint(&request.method, &url)),
                "it stays open, as a long poll does",
            );
            continue;
        }
        // To the first byte, since a streamed answer is on show from then on.
        let (took, how) = request
            .first_byte
            .map_or((seen.ended.saturating_duration_since(request.started), "and had still not answered"), |took| {
                (took, "to answer")
            });
        if let Some(draft) = slow(site, &request.method, &url, took, how) {
            let claim = draft.at_action(seen).about(Subject::Request(Box::new(request.clone())));
            out.claims.push(if request.main_frame && seen.action.is_none() {
                claim
            } else {
                claim.with_route(&request.method, &url)
            });
        }
    }
    let all_own = seen
        .traffic
        .exchanges
        .iter()
        .all(|exchange| site.own(&exchange.request.url).is_some() || exchange.request.kind == "Image");
    if let Some(view) = seen.view.as_ref().filter(|_| seen.action.is_none() && out.claims.len() == before && all_own) {
        let draft = slow(site, "GET", &seen.url, Duration::from_millis(view.parsed_ms), "to load and run its scripts");
        out.claims.extend(draft.map(|draft| draft.at_action(seen)));
    }
}

fn check_address(site: &Site, &Followed { fetched, from, .. }: &Followed, out: &mut Judgement) {
    let may_wait = pattern!(r"(?i)poll|/wait\b|stream|subscribe").is_match(fetched.ask.url.path())
        || site.long_lived.lock().contains(&shape::endpoint("GET", &fetched.ask.url));
    if fetched.is_ok() && !may_wait && !fetched.download {
        out.claims.extend(
            slow(site, &fetched.ask.method, &fetched.ask.url, fetched.elapsed, "to answer")
                .map(|draft| draft.at_address(fetched, from)),
        );
    }
}
