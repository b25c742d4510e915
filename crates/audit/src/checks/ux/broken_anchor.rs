//! A link to a part of a page that is not there.

use percent_encoding::percent_decode_str;
use reflexion_core::{Angle, Severity, page_rule};
use url::Url;

use crate::checks::claim::Draft;
use crate::checks::{Again, Claim, Judgement, Opinion, Subject};
use crate::observation::{Observation, Referrer};
use crate::site::http::Ask;
use crate::site::{Site, markup, shape};

page_rule! {
    BROKEN_ANCHOR {
        id: "broken-anchor",
        stream: Ux,
        summary: "A link points at a part of a page that does not exist.",
        one: "link points at a missing section",
        many: "links point at missing sections",
        severity: "medium",
        fault: "No element of the page has the link's fragment as its id or name.",
        not_a_fault: "A fragment that a script reads, `#top`, and one that names a route, a state or some text.",
        confirmation: "It repeats from fresh state, and the markup that the server sends lacks the name too.",
        remedy: "Correct the fragment, or give the section that id.",
        needs: [Patience, Links],
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: BROKEN_ANCHOR);

pub fn cause(url: &Url) -> String {
    format!("{}#{}", shape::path_shape(url), url.fragment().unwrap_or_default())
}

fn draft(label: &str, url: &Url, cause: &str) -> Draft {
    let fragment = percent_decode_str(url.fragment().unwrap_or_default()).decode_utf8_lossy();
    let title = format!("The link “{label}” points at #{fragment}, which is not there");
    Claim::of(
        &BROKEN_ANCHOR,
        Severity::Medium,
        cause,
        title,
        format!("No element of {} has the id or name `{fragment}`.", url.path()),
    )
}

/// The claim, if a link's fragment is not among the anchors of the page that it leads to.
pub fn missing(url: &Url, from: &Referrer, has_anchor: impl Fn(&str) -> bool) -> Option<Claim> {
    let fragment = url.fragment()?;
    // These name a route, a state or some text, and never an element.
    let not_a_name = pattern!(r"(?i)^(top)?$|^[/!]|^:~:|=").is_match(fragment);
    let found = not_a_name || has_anchor(fragment) || has_anchor(&percent_decode_str(fragment).decode_utf8_lossy());
    let subject = Subject::Address(Box::new(Ask::get(url.clone())), Some(from.clone()));
    (!found).then(|| draft(&from.locator.label, url, &cause(url)).at_link(from, url).by(from.angle).about(subject))
}

/// Links within the page are judged by what a click on them does, since scripts often take these over.
fn check(site: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(view) = &seen.view else { return };
    let clicked = seen
        .used()
        .filter(|(_, outcome)| outcome.is_silent() && seen.missing.script.is_none())
        .map(|(control, _)| (control, true));
    let skip_links = view
        .controls
        .iter()
        .filter(|link| !link.visible && !link.is_heard() && !view.reads_fragment)
        .map(|link| (link, false));
    for (link, was_clicked) in
        clicked.into_iter().chain(skip_links).filter(|(link, _)| link.anchor_missing && !link.selected)
    {
        let Some(url) = link.href.as_ref().and_then(|href| site.own(href)) else { continue };
        let draft = draft(&link.locator.label, &url, url.fragment().unwrap_or_default());
        let claim = if was_clicked { draft.at_action(seen) } else { draft.at_element(seen, &link.locator) };
        out.claims.push(claim.about(Subject::Text(format!("#{}", url.fragment().unwrap_or_default()))));
    }
}

async fn second_angle(Again { lab, claim, seen, .. }: Again<'_>) -> Option<Opinion> {
    let url = match &claim.subject {
        Subject::Address(ask, _) => ask.url.clone(),
        Subject::Text(fragment) => seen.url.join(fragment).ok()?,
        _ => return None,
    };
    let fetched = lab.fetch(Ask::get(url.clone())).await;
    let fragment = url.fragment()?;
    let absent = fetched.is_ok() && !markup::read(&fetched).view.anchors.iter().any(|anchor| anchor == fragment);
    absent.then(|| {
        Opinion::agrees(Angle::Static, format!("The markup that the server sends has no `{fragment}` either."))
    })
}
