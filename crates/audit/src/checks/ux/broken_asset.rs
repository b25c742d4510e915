//! An image, script or style sheet of the app's own that does not load.

use reflexion_core::Severity;
use reflexion_core::rules::BROKEN_ASSET;
use url::Url;

use crate::checks::claim::Draft;
use crate::checks::{Claim, Followed, Judgement, SourceHint, Subject};
use crate::observation::Observation;
use crate::site::http::Ask;
use crate::site::view::Role;
use crate::site::{Site, shape};

register!(on_page: check_page);
register!(on_address: check_address);

fn draft(noun: &str, url: &Url, severity: Severity, summary: String) -> Draft {
    Claim::of(
        &BROKEN_ASSET,
        severity,
        &shape::endpoint("GET", url),
        format!("The {noun} {} does not load", url.path()),
        summary,
    )
}

fn check_page(site: &Site, seen: &Observation, out: &mut Judgement) {
    let requests = || seen.traffic.exchanges.iter().map(|exchange| &exchange.request);
    let about = |url: &Url| Subject::Address(Box::new(Ask::get(url.clone())), None);
    for image in seen.view.iter().flat_map(|view| &view.images).filter(|image| image.broken) {
        let leaves_site = requests().any(|request| request.url == image.url && site.own(&request.final_url).is_none());
        match site.own(&image.url).filter(|_| !leaves_site) {
            Some(url) => {
                let summary = "The browser could not show it.".to_owned();
                let mut claim =
                    draft("image", &url, Severity::Medium, summary).at_element(seen, &image.locator).about(about(&url));
                claim.places[0].source = SourceHint::Text(url.path().rsplit('/').next().unwrap_or_default().to_owned());
                out.claims.push(claim);
            }
            None if image.url.starts_with("http") => {
                out.gap(format!("The image {}", image.url), "it is on another site, and failed from here")
            }
            None => {}
        }
    }
    let is_on_show =
        |address: &String| seen.view.iter().flat_map(|view| &view.images).any(|image| image.url == *address);
    for request in requests().filter(|request| request.withheld.is_none() && !is_on_show(&request.url)) {
        let (noun, severity) = match request.kind.as_str() {
            "Script" => ("script", Severity::Medium),
            "Stylesheet" => ("style sheet", Severity::Medium),
            "Media" => ("recording", Severity::Medium),
            // One that is on show is claimed above; this is a background, or has a fallback.
            "Image" if !request.url.contains("favicon") => ("image", Severity::Low),
            "Font" => ("font", Severity::Low),
            _ => continue,
        };
        let answer = match request.status {
            Some(status @ 400..) => format!("answered {status}"),
            Some(200) if request.mime == "text/html" => "answered with a page".to_owned(),
            _ => continue,
        };
        if let Some(url) = site.own(&request.final_url) {
            let mut claim =
                draft(noun, &url, severity, format!("GET {} {answer}.", url.path())).at_action(seen).about(about(&url));
            claim.places[0].source = SourceHint::Text(url.path().rsplit('/').next().unwrap_or_default().to_owned());
            out.claims.push(claim);
        }
    }
}

/// Images that the browser puts off loading, and all of them where there is no browser.
fn check_address(_: &Site, &Followed { fetched, from, .. }: &Followed, out: &mut Judgement) {
    let Some(from) = from.filter(|from| from.role == Role::Image) else { return };
    if matches!(fetched.status, Some(404 | 410 | 500..)) || (fetched.is_ok() && fetched.is_html()) {
        let url = &fetched.ask.url;
        let summary = format!("GET {} {}, and no image.", url.path(), fetched.answer());
        out.claims.push(
            draft("image", url, Severity::Medium, summary)
                .at_link(from, url)
                .about(Subject::Address(Box::new(fetched.ask.clone()), None)),
        );
    }
}
