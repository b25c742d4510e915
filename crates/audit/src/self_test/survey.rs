//! A short walk through the app. It takes nothing from the audit, which could otherwise miss only what it had found.

use std::collections::HashSet;

use url::Url;

use crate::lab::Lab;
use crate::look;
use crate::site::http::Ask;
use crate::site::policy::Stance;
use crate::site::risk::{self, Risk};
use crate::site::view::{Link, View};
use crate::site::{path_of, shape};

/// Addresses that are read in search of each page.
const TRIES_PER_PAGE: usize = 8;

pub struct Stop {
    /// Its path, with its hash route.
    pub name: String,
    /// The page whose link led here.
    pub from: Option<String>,
    pub view: View,
    /// What its scripts fetch as it loads.
    pub calls: Vec<Url>,
}

/// Whether the audit may ask for it, and reports it if it fails.
pub fn is_fair(lab: &Lab, url: &Url) -> bool {
    lab.site.policy.refusal("GET", url, Stance::Exploring).is_none()
        && risk::of_address(url) == Risk::None
        && !lab.site.is_login_page(url)
        && !lab.site.config.crawl.in_progress.matches(url.path())
}

impl Stop {
    /// Those that are safe to follow, and lead to another page of the app.
    pub fn links<'a>(&'a self, lab: &'a Lab) -> impl Iterator<Item = (&'a Link, Url)> {
        let safe = self.view.links.iter().filter(|it| !it.guarded && risk::of_label(&it.locator.label) == Risk::None);
        let own = safe.filter_map(|link| Some((link, lab.site.own(&link.url)?)));
        own.filter(|(_, url)| is_fair(lab, url) && shape::page_name(url) != self.name)
    }
}

async fn stop_at(lab: &Lab, url: &Url, from: Option<String>) -> Option<Stop> {
    let fetched = lab.fetch(Ask::get(url.clone())).await;
    (fetched.is_ok() && fetched.is_html()).then_some(())?;
    let (page, view) = look::open(lab, path_of(url)).await.ok()?;
    let calls = page.tab.activity(|activity| {
        let calls = activity.requests.iter().filter(|it| matches!(it.kind.as_str(), "XHR" | "Fetch"));
        let answered = calls.filter(|it| it.method == "GET" && it.status == Some(200));
        answered.filter_map(|it| lab.site.own(&it.url)).collect()
    });
    lab.return_page(Some(page));
    let reached = lab.site.own(&view.url).filter(|url| is_fair(lab, url))?;
    // A plant on a redirect's first address would cut the way here.
    let name = Some(shape::page_name(&reached)).filter(|name| from.is_none() || *name == shape::page_name(url))?;
    Some(Stop { name, from, view, calls })
}

/// Up to `most` pages, each of another shape, nearest the front first.
pub async fn walk(lab: &Lab, most: usize) -> Vec<Stop> {
    let site = &lab.site;
    let landing = site.session.lock().landing.clone();
    let included = site.config.crawl.include.iter().map(|path| site.url(path));
    let entrances = [site.start.clone()].into_iter().chain(landing).chain(included);
    let mut waiting: Vec<_> = entrances.map(|url| (url, None)).collect();
    let (mut stops, mut shapes) = (Vec::<Stop>::new(), HashSet::new());
    while stops.len() < most && shapes.len() < most * TRIES_PER_PAGE && !waiting.is_empty() {
        let mut next: Vec<_> = waiting.drain(..waiting.len().min(most - stops.len())).collect();
        next.retain(|(url, _)| shapes.insert(shape::path_shape(url)));
        for stop in lab.each(next, async |(url, from)| stop_at(lab, &url, from).await).await.into_iter().flatten() {
            if stops.iter().all(|known| known.name != stop.name) {
                waiting.extend(stop.links(lab).map(|(_, url)| (url, Some(stop.name.clone()))));
                stops.push(stop);
            }
        }
    }
    stops
}
