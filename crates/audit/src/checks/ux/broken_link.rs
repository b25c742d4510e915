//! A link, or an address in a handler, that leads nowhere.

use reflexion_core::Severity;
use reflexion_core::rules::{BROKEN_LINK, FAILED_REQUEST};

use crate::checks::{Claim, Followed, Judgement, Subject};
use crate::site::http::Trouble;
use crate::site::view::Role;
use crate::site::{Site, path_of, shape};

register!(on_address: check);

fn check(site: &Site, &Followed { fetched, from, .. }: &Followed, out: &mut Judgement) {
    let (url, method) = (&fetched.ask.url, &fetched.ask.method);
    let cause = shape::endpoint(method, url);
    let summary = format!("{method} {} {}.", path_of(url), fetched.answer());
    let is_call = !fetched.ask.headers.is_empty();
    if is_call {
        // An endpoint may rightly have no such record; it must have the route.
        let has_ids = cause.contains("{id}") && from.is_none();
        if !has_ids
            && fetched
                .status
                .is_some_and(|status| status == 405 || (status == 404 && site.is_routeless(status, &fetched.body, url)))
        {
            let title = format!("The app refers to {method} {}, which does not exist", url.path());
            out.claims
                .push(Claim::of(&FAILED_REQUEST, Severity::Medium, &cause, title, summary).at_address(fetched, from));
        }
        return;
    }
    let severity = match (fetched.status, &fetched.trouble, from.map(|from| from.role)) {
        (_, _, Some(Role::Image))
        | (Some(405), _, Some(Role::ScriptedLink))
        | (Some(404 | 405), _, Some(Role::GuardedLink)) => return,
        (Some(404 | 405 | 410), ..) | (_, Some(Trouble::RedirectLoop), _) => Severity::Medium,
        (Some(400 | 422), ..) => Severity::Low,
        _ => return,
    };
    out.claims.push(match from {
        Some(from) => {
            let title = format!("The link “{}” leads to {}, which is broken", from.locator.label, url.path());
            let subject = Subject::Address(Box::new(fetched.ask.clone()), Some(from.clone()));
            Claim::of(&BROKEN_LINK, severity, &cause, title, summary).at_link(from, url).about(subject)
        }
        // An app that is only an API has no front page.
        None if url.path() == site.start.path() => return,
        None => Claim::of(
            &BROKEN_LINK,
            severity,
            &cause,
            format!("{} is listed as a page, and is broken", url.path()),
            summary,
        )
        .at_address(fetched, None),
    });
}
