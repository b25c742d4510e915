//! Second angles over the network: plain HTTP for what the browser found, and the browser for what HTTP found.

use std::time::Instant;

use reflexion_browser::Request;
use reflexion_core::Angle;
use reflexion_core::rules::{BROKEN_ASSET, ERROR_PAGE, PAGE_HANGS, SLOW_RESPONSE, SOFT_404};
use serde_json::{Value, json};

use super::{Opinion, Taken};
use crate::checks::{self, Claim};
use crate::lab::Lab;
use crate::observation::{Breakdown, Observation, Referrer, Trail, Use};
use crate::page::{Lens, Manner, Page};
use crate::site::http::{Ask, Fetched, Trouble};
use crate::site::policy::Stance;
use crate::site::view::Role;
use crate::site::{markup, path_of};
use crate::verify::runner::{LOG_DELAY, await_logged};

/// Sends the browser's request again as it was, with the tab's cookies, since a form's token belongs to them.
async fn resend(lab: &Lab, page: Option<&Page>, request: &Request, stance: Stance) -> Option<Fetched> {
    let kept = |(name, _): &&(String, String)| {
        !name.starts_with("sec-")
            && !matches!(name.as_str(), "user-agent" | "content-length" | "cookie" | "accept-encoding")
    };
    let cookies = match page {
        Some(page) => page.tab.cookies().await.ok(),
        None => None,
    };
    let headers = request.headers.iter().filter(kept).cloned().collect();
    let ask = Ask {
        method: request.method.clone(),
        url: lab.site.own(&request.url).filter(|_| !request.opaque_body)?,
        headers,
        body: request.body.clone(),
        stance,
        cookies,
        verbatim: None,
    };
    Some(lab.site.fetch(ask).await)
        .filter(|fetched| !matches!(fetched.trouble, Some(Trouble::Withheld(_) | Trouble::Refused(_))))
}

pub async fn request_by_http(
    lab: &Lab,
    page: Option<&Page>,
    claim: &Claim,
    request: &Request,
    stance: Stance,
) -> Taken {
    let fetched = resend(lab, page, request, stance).await?;
    let name = format!("Sent by plain HTTP, {} {}", request.method, fetched.ask.url.path());
    if claim.fault.rule == SLOW_RESPONSE.id {
        let summary = format!("{name} took {:.1} s.", fetched.elapsed.as_secs_f64());
        return Some(if fetched.elapsed > lab.site.config.performance.slow {
            Opinion::agrees(Angle::Http, summary)
        } else {
            Opinion::unsure(Angle::Http, summary)
        });
    }
    let summary = format!("{name} {}.", fetched.answer());
    let seemed_fine = request.status.is_some_and(|status| status < 400);
    let says_so = claim.fault.rule == ERROR_PAGE.id && checks::shows_error(&markup::read(&fetched).view).is_some()
        || pattern!(r#""(ok|success)"\s*:\s*false"#).is_match(&fetched.body);
    Some(match fetched.is_ok() {
        false => Opinion::agrees(Angle::Http, summary),
        true if seemed_fine && says_so => Opinion::agrees(Angle::Http, format!("{name} gets the same answer.")),
        // The error may be drawn by a script, which plain HTTP does not run.
        true if seemed_fine => return None,
        true => Opinion::disagrees(Angle::Http, summary),
    })
}

pub async fn asset_by_http(lab: &Lab, ask: &Ask) -> Taken {
    let fetched = lab.fetch(ask.clone().with_header("accept", "*/*")).await;
    let summary = format!("By plain HTTP, {} {}", ask.url.path(), fetched.answer());
    Some(match fetched.is_ok() {
        false => Opinion::agrees(Angle::Http, format!("{summary}.")),
        true if fetched.is_html() => Opinion::agrees(Angle::Http, format!("{summary}, with a page.")),
        true => Opinion::unsure(Angle::Http, format!("{summary}, so the file is there and may be damaged.")),
    })
}

pub async fn served_despite_hang(lab: &Lab, seen: &Observation) -> Taken {
    let fetched = lab.fetch(Ask::get(seen.url.clone())).await;
    fetched
        .is_ok()
        .then(|| Opinion::unsure(Angle::Http, "The server sends the page at once, so the cause is in its scripts."))
}

pub async fn logs_again(
    lab: &Lab,
    slot: &mut Option<Page>,
    claim: &Claim,
    seen: &Observation,
    stance: Stance,
) -> Taken {
    let since = Instant::now();
    let (angle, how) = if seen.angle == Angle::Http {
        lab.browser
            .as_ref()
            .ok()
            .filter(|_| matches!(&claim.test, reflexion_core::Check::Http(http) if http.method == "GET"))?;
        lab.observe_in(slot, &seen.trail, Lens { stance, ..Lens::BARE }).await;
        (Angle::Browser, "Opening the address in the browser")
    } else {
        let sent = seen.traffic.exchanges.iter().filter(|exchange| {
            exchange.caused == seen.action.is_some() && (exchange.is_call() || exchange.request.main_frame)
        });
        for exchange in sent.take(5) {
            resend(lab, slot.as_ref(), &exchange.request, stance).await;
        }
        (Angle::Http, "Sending its requests by plain HTTP")
    };
    await_logged(lab, since, &claim.fault, LOG_DELAY)
        .await
        .map(|_| Opinion::agrees(angle, format!("{how} logs the same error.")))
}

/// Clicks the link, since a script may take the click and never ask the server.
async fn click_through(page: &mut Page, from: &Referrer, claim: &Claim) -> Taken {
    page.reach(&from.trail, true).await.ok()?.then_some(())?;
    let Use::Done(outcome) =
        page.use_control(&from.locator, Manner { follow: true, ..Manner::PLAIN }).await.ok()??.result
    else {
        return None;
    };
    let traffic = page.traffic(true).await.ok()?;
    let requests = || traffic.exchanges.iter().filter(|exchange| exchange.caused).map(|exchange| &exchange.request);
    if let Some(status) = requests()
        .filter(|request| request.main_frame || request.kind == "XHR" || request.kind == "Fetch")
        .find_map(|request| request.status.filter(|status| *status >= 400))
    {
        return Some(Opinion::agrees(Angle::Browser, format!("A click on the link ends in status {status}.")));
    }
    // Only a click that stays on the page can show more than opening the address does.
    if outcome.navigated
        || !traffic.popups.is_empty()
        || requests().any(|request| request.main_frame)
        || outcome.noticeable().is_none()
    {
        return None;
    }
    let view = page.scan().await.ok()?;
    let still_missing = claim.fault.rule == SOFT_404.id && checks::shows_not_found(page.site(), &view);
    Some(match still_missing {
        true => Opinion::agrees(Angle::Browser, "A click on the link shows the same."),
        false => Opinion::disagrees(Angle::Browser, "A script takes the click on the link, and it works."),
    })
}

pub async fn address_in_browser(
    lab: &Lab,
    slot: &mut Option<Page>,
    claim: &Claim,
    ask: &Ask,
    from: Option<&Referrer>,
    stance: Stance,
) -> Taken {
    if slot.is_none() {
        *slot = lab.take_page().await.ok();
    }
    let page = slot.as_mut()?;
    page.set_stance(stance);
    let rule = claim.fault.rule.as_str();
    if !ask.headers.is_empty() || rule == BROKEN_ASSET.id {
        return call_from_page(lab, page, claim, ask).await;
    }
    if let Some(from) = from.filter(|from| {
        matches!(from.role, Role::Link | Role::ScriptedLink) && ![SLOW_RESPONSE.id, PAGE_HANGS.id].contains(&rule)
    }) && let Some(opinion) = click_through(page, from, claim).await
    {
        return Some(opinion);
    }
    let seen = lab.observe_in(slot, &Trail::to(path_of(&ask.url)), Lens { stance, ..Lens::BARE }).await;
    let took = seen
        .traffic
        .exchanges
        .iter()
        .find(|exchange| exchange.request.main_frame)
        .and_then(|exchange| exchange.request.finished);
    Some(match (&seen.breakdown, seen.status) {
        _ if rule == SLOW_RESPONSE.id => {
            let summary = format!("In the browser it took {:.1} s.", took?.as_secs_f64());
            if took? > lab.site.config.performance.slow {
                Opinion::agrees(Angle::Browser, summary)
            } else {
                Opinion::disagrees(Angle::Browser, summary)
            }
        }
        (Some(Breakdown::Hung(how)), _) => Opinion::agrees(Angle::Browser, format!("In the browser, the page {how}.")),
        (Some(Breakdown::Unreached(why)), _)
            if pattern!("REDIRECTS|EMPTY_RESPONSE|CONNECTION_RESET|INVALID_RESPONSE").is_match(why) =>
        {
            Opinion::agrees(Angle::Browser, format!("In the browser, {why}."))
        }
        (_, Some(status @ 400..)) => Opinion::agrees(Angle::Browser, format!("The browser gets status {status} too.")),
        (None, _) if rule == SOFT_404.id => {
            let arrived = seen.view.as_ref()?;
            (checks::shows_not_found(&lab.site, arrived) || lab.site.own(&arrived.url)?.path() != ask.url.path())
                .then(|| Opinion::agrees(Angle::Browser, "The browser shows the same."))?
        }
        (None, Some(status)) => {
            Opinion::disagrees(Angle::Browser, format!("The browser gets the page, with status {status}."))
        }
        _ => return None,
    })
}

/// Has a page of the app make the request, as its own scripts would.
async fn call_from_page(lab: &Lab, page: &mut Page, claim: &Claim, ask: &Ask) -> Taken {
    page.load(path_of(&lab.site.start), false).await.ok()?;
    let options = json!({"method": ask.method, "headers": ask.headers, "body": ask.body, "cache": "no-store"});
    let call = format!(
        "fetch({}, {options}).then((reply) => [reply.status, reply.headers.get('content-type')], () => null)",
        Value::from(ask.url.as_str())
    );
    let started = Instant::now();
    let (status, mime): (u16, Option<String>) =
        page.tab.evaluate::<Option<_>>(&call, lab.site.patience()).await.ok()??;
    let summary = format!(
        "Asked for from a page in the browser, it answered {status} in {:.1} s.",
        started.elapsed().as_secs_f64()
    );
    let agrees = match claim.fault.rule.as_str() {
        rule if rule == SLOW_RESPONSE.id => started.elapsed() > lab.site.config.performance.slow,
        rule if rule == BROKEN_ASSET.id => status >= 400 || mime.is_some_and(|mime| mime.contains("html")),
        _ if status < 400 && ask.headers.iter().any(|(name, _)| name == "hx-request") => return None,
        _ => status >= 400,
    };
    Some(if agrees { Opinion::agrees(Angle::Browser, summary) } else { Opinion::disagrees(Angle::Browser, summary) })
}
