//! A link to a page that does not exist, which the app answers as if it did.

use reflexion_core::rules::SOFT_404;
use reflexion_core::{Angle, Severity};

use crate::checks::{Claim, Followed, Judgement, Subject};
use crate::site::http::Fetched;
use crate::site::view::{Role, View};
use crate::site::{NONSENSE_PATH, Site, shape};

register!(on_address: check);

fn says_not_found(view: &View) -> Option<&str> {
    let phrase = pattern!(
        r"(?i)^\W*((oops|sorry|error|detail|message)\W*)*(404\W*)?(((this|that|the) )?(\w+ )?(page )?(was |is )?(not found|(does ?n.t|does not) exist|could(n.t| not) be found)|(we )?(can.?t|couldn.t|could not|cannot) find (that|this|the) page|no such page|nicht gefunden|introuvable|no encontrada|404)(\W*404)?\W*$"
    );
    let title = view.title.split(['|', '·', '–', '—']).next().unwrap_or_default();
    [view.heading.as_str(), title, &view.text]
        .into_iter()
        .find(|text| phrase.is_match(text))
        .filter(|_| view.text.len() < 500)
}

/// Whether a rendered page is the app's "not found", by its words or by its looks.
pub fn shows_not_found(site: &Site, view: &View) -> bool {
    let unknown = site.not_found.get().and_then(|unknown| unknown.rendered.as_ref());
    says_not_found(view).is_some() || unknown.is_some_and(|unknown| unknown.signature == view.signature)
}

/// What gives a successful answer away as the app's "not found". `view` is the page as rendered.
pub fn disguised_not_found(site: &Site, fetched: &Fetched, view: Option<&View>) -> Option<String> {
    let url = &fetched.ask.url;
    if !fetched.is_ok() {
        return None;
    }
    if let Some(words) = view.and_then(says_not_found) {
        return Some(format!("it says “{words}”"));
    }
    let unknown = site.not_found.get().filter(|unknown| unknown.fetched.is_ok())?;
    // These may rightly end on the front page: its other names, and links that do something and go back.
    let may_lead_home = pattern!(
        r"(?i)^/?$|\b(home|index|start|main|dashboard|app|log.?(in|out)|sign.?(in|out)|lang\w*|locale|theme|toggle|set|switch|go|new|refresh|mark|done|run|old|legacy|redirect)\b"
    );
    let routed = || {
        site.source().is_some_and(|source| {
            source.route("GET", url.path()).is_some_and(|route| Some(route) != source.route("GET", NONSENSE_PATH))
        })
    };
    if may_lead_home.is_match(url.path())
        || url.path() == site.start.path()
        || url.query().is_some()
        || url.fragment().is_some()
    {
        return None;
    }
    if fetched.redirected() {
        let same_way = fetched.final_url.path() == unknown.fetched.final_url.path()
            && fetched.redirect == unknown.fetched.redirect
            && fetched.set_cookie <= unknown.fetched.set_cookie;
        let only_adds_a_slash = fetched.final_url.path().trim_end_matches('/') == url.path().trim_end_matches('/');
        return (same_way && !only_adds_a_slash && !site.is_login_page(&fetched.final_url) && !routed())
            .then(|| format!("it redirects to {}, as an address that does not exist does", fetched.final_url.path()));
    }
    let same_page =
        view?.signature == unknown.rendered.as_ref()?.signature && url.path() != unknown.fetched.final_url.path();
    let is_where_unknown_ends = site
        .own(&unknown.rendered.as_ref()?.url)
        .is_some_and(|end| end.path() == url.path() || site.is_login_page(&end));
    (same_page && !is_where_unknown_ends).then(|| "it shows just what an address that does not exist shows".to_owned())
}

fn check(_: &Site, &Followed { fetched, from, disguise, .. }: &Followed, out: &mut Judgement) {
    let Some(disguise) =
        disguise.filter(|_| from.is_none_or(|from| matches!(from.role, Role::Link | Role::ScriptedLink)))
    else {
        return;
    };
    let url = &fetched.ask.url;
    let path = crate::site::path_of(url);
    // A server never sees a hash route, so only the browser can have told.
    let (angle, summary) = match shape::hash_route(url) {
        Some(_) => (Angle::Browser, format!("When {path} is opened, {disguise}.")),
        None => (Angle::Http, format!("GET {path} {}, but {disguise}.", fetched.answer())),
    };
    let draft = |title| Claim::of(&SOFT_404, Severity::Medium, &shape::endpoint("GET", url), title, summary.clone());
    let claim = match from {
        Some(from) => {
            draft(format!("The link “{}” leads to {path}, which does not exist", from.locator.label)).at_link(from, url)
        }
        None => draft(format!("{path} is listed as a page, and does not exist")).at_address(fetched, None),
    };
    out.claims.push(claim.by(angle).about(Subject::Address(Box::new(fetched.ask.clone()), from.cloned())));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_about_missing_pages_is_not_one() {
        let says = |heading: &str| says_not_found(&View { heading: heading.to_owned(), ..View::default() }).is_some();
        assert!(says("404 – Page not found") && says("Sorry, we can't find that page") && says("Report not found"));
        assert!(!says("How to design a 404 page") && !says("No results"));
    }
}
