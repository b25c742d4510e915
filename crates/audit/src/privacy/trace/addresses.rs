//! Tracers in addresses: of redirects, links and the page's own requests, and in all that goes to another host.

use reflexion_core::rules::{PERSONAL_DATA_IN_URL, PERSONAL_DATA_TO_THIRD_PARTY};
use reflexion_core::{Angle, Evidence, Location, Severity};
use url::Url;

use super::leak::{Leak, written_in};
use super::marks::{Mark, Marks};
use crate::inputs::{self, Kind as Type, Reply};
use crate::privacy::doors::Doors;
use crate::privacy::hosts::is_listed;
use crate::privacy::tracer::{Finder, Kind};
use crate::site::policy::host_is_allowed;

pub fn to_third_party<'a>(doors: &Doors<'_>, mark: &Mark<'a>, host: &str, seen: Evidence) -> Option<Leak<'a>> {
    let leak = Leak::new(&PERSONAL_DATA_TO_THIRD_PARTY, mark, format!("is sent to {host}"), seen);
    let mut leak = (!is_listed(host, &doors.scene.world.options.project.config.privacy.recipients)).then_some(leak)?;
    host.clone_into(&mut leak.cause);
    leak.place = Some(Location { label: Some(host.to_owned()), ..Location::default() });
    Some(leak)
}

/// A search or a title may stand in an address, and so may a name.
pub fn in_own_address<'a>(mark: &Mark<'a>, seen: Evidence) -> Option<Leak<'a>> {
    let was_posted = !mark.came_by_address() && mark.door.takes_own_words();
    let is_private = was_posted || (mark.is_asked_for() && mark.tracer.kind != Kind::Name);
    is_private.then(|| Leak::new(&PERSONAL_DATA_IN_URL, mark, "is put in an address".to_owned(), seen))
}

/// The host, unless it is the app's own, this machine, or one that its owner named.
pub fn third_party<'u>(doors: &Doors<'_>, url: &'u Url) -> Option<&'u str> {
    let own = doors.site()?.start.host_str()?.trim_start_matches("www.");
    let is_own = |host: &&str| *host == own || host.ends_with(&format!(".{own}"));
    url.host_str().filter(|host| !is_own(host) && !host_is_allowed(url, &doors.scene.world.options.allow_hosts))
}

/// `how` completes "… an address that holds it".
pub fn judge<'a>(
    doors: &Doors<'_>,
    marks: &Marks<'a>,
    finder: &Finder,
    url: &Url,
    angle: Angle,
    how: &str,
) -> Vec<Leak<'a>> {
    let leak = |(index, encoding): (usize, &str)| {
        let mark: &Mark<'a> = &marks.all[index];
        let seen = |whose: &str| {
            Evidence::new(angle, format!("{how} an address{whose} that holds it{}.", written_in(encoding)))
        };
        // The app's own form is to blame for an address if the value was typed into it.
        let is_the_audits = mark.came_by_address() && mark.angle != Angle::Browser;
        match third_party(doors, url) {
            Some(host) => {
                let leak = to_third_party(doors, mark, host, seen(&format!(" on {host}")))?;
                let was_public = is_the_audits || (mark.came_by_address() && !mark.is_asked_for());
                Some(if was_public { leak.at_most(Severity::Low) } else { leak })
            }
            None => in_own_address(mark, seen("")).filter(|_| !is_the_audits),
        }
    };
    finder.find(url.as_str()).into_iter().filter(|_| url.scheme().starts_with("http")).filter_map(leak).collect()
}

/// The addresses that a page's markup names, with the attribute's name.
pub fn named_by(page: &Reply) -> Vec<(&'static str, Url)> {
    let Some(base) = page.url.as_ref().filter(|_| page.is_html) else { return Vec::new() };
    let document = crate::site::html::parse(&page.body);
    let named = document.root_element().descendent_elements().flat_map(|element| {
        let attributes = ["href", "src", "action", "hx-get", "hx-post", "ping", "poster"].into_iter();
        attributes.filter_map(move |name| {
            Some((name, base.join(element.attr(name).filter(|it| !it.starts_with('#') && !it.is_empty())?).ok()?))
        })
    });
    named.collect()
}

pub fn in_replies<'a>(doors: &Doors<'_>, marks: &Marks<'a>, pages: &[Reply]) -> Vec<Leak<'a>> {
    let (finder, mut leaks) = (marks.finder(), Vec::new());
    for reply in marks.replies.iter().chain(pages) {
        let Some(path) = reply.url.as_ref().map(crate::site::shape::path_shape) else { continue };
        if let Some(next) = reply.location() {
            leaks.extend(judge(doors, marks, &finder, &next, Angle::Http, &format!("{path} redirects to")));
        }
        let found = if reply.is_html { finder.find(&reply.body) } else { Vec::new() };
        // A search's page links to itself in many ways, and only another host is of interest there.
        let is_echo = found.iter().all(|(index, _)| marks.all[*index].came_by_address());
        if found.is_empty() || (is_echo && !reply.body.contains("//")) {
            continue;
        }
        for (_, url) in named_by(reply).iter().filter(|(_, url)| !is_echo || third_party(doors, url).is_some()) {
            leaks.extend(judge(doors, marks, &finder, url, Angle::Static, &format!("The markup of {path} names")));
        }
    }
    leaks
}

/// Forms that send a personal field by GET, on pages with no script that could send it in another way.
pub async fn in_plain_forms<'a>(doors: &Doors<'_>, marks: &Marks<'a>) -> Vec<Leak<'a>> {
    let mut leaks = Vec::new();
    for mark in marks.all.iter().filter(|mark| !mark.door.endpoint.writes() && mark.angle == Angle::Http) {
        let (endpoint, name) = (mark.door.endpoint, &mark.door.field.name);
        let seen =
            Evidence::new(Angle::Static, format!("A form on {} sends its field `{name}` by GET.", endpoint.page));
        let Some(leak) = in_own_address(mark, seen).filter(|_| !endpoint.page.is_empty()) else { continue };
        let page = doors.sender.get(&endpoint.page).await;
        let forms = inputs::declared_in(&page).into_iter().filter(|form| form.name() == endpoint.name());
        let has_field =
            forms.flat_map(|form| form.fields).any(|field| field.name == *name && field.kind != Type::Hidden);
        leaks.extend((has_field && !has_scripts(&page)).then_some(leak));
    }
    leaks
}

pub fn has_scripts(page: &Reply) -> bool {
    pattern!(r"(?i)<script\b|\son(submit|click|load|input|change)\s*=").is_match(&page.body)
}
