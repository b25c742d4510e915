//! The headers of pages, and the flags of session cookies.

use reflexion_browser::Cookie;
use reflexion_core::rules::{MISSING_HEADERS, WEAK_COOKIE};
use reflexion_core::{Angle, Evidence, Severity, counted};
use regex::Regex;

use super::access::is_refusal;
use super::prober::{Prober, SERVES_FOLDER};
use super::report::Seen;
use crate::inputs::{Reply, is_token};
use crate::site::Site;
use crate::site::http::Ask;
use crate::site::policy::host_is_allowed;

const MAX_PLACES: usize = 10;

/// On loopback, what HTTPS would need is no advice.
fn is_deployed(site: &Site) -> bool {
    !host_is_allowed(&site.start, &[])
}

fn missing_in(prober: &Prober, site: &Site, page: &Reply) -> Vec<&'static str> {
    let policy = page.header("content-security-policy");
    let in_markup = pattern!(r#"(?i)http-equiv=["']?content-security-policy"#).is_match(&page.body);
    let wanted = [
        ("Content-Security-Policy", policy.is_some() || in_markup),
        ("X-Content-Type-Options", page.header("x-content-type-options").is_some()),
        (
            "X-Frame-Options",
            page.header("x-frame-options").is_some() || policy.is_some_and(|it| it.contains("frame-ancestors")),
        ),
        ("Strict-Transport-Security", !is_deployed(site) || page.header("strict-transport-security").is_some()),
    ];
    // A file can state only the first by itself.
    let judged = if prober.serves_folder() { 1 } else { wanted.len() };
    wanted.into_iter().take(judged).filter(|(_, is_there)| !is_there).map(|(name, _)| name).collect()
}

fn of_pages(prober: &Prober, site: &Site) {
    if prober.serves_folder() {
        prober.gap("Security headers that only a server can send", SERVES_FOLDER);
    }
    let pages =
        prober.reads().filter(|it| it.usual.is_html && it.usual.status == 200 && it.endpoint.headers.is_empty());
    let lacking: Vec<_> = pages
        .inspect(|_| prober.tried(&MISSING_HEADERS))
        .map(|it| (it, missing_in(prober, site, &it.usual)))
        .filter(|(_, names)| !names.is_empty())
        .collect();
    let Some((first, names)) = lacking.iter().min_by_key(|(_, names)| std::cmp::Reverse(names.len())) else { return };
    let names = names.join(", ");
    let evidence = vec![Evidence::new(
        Angle::Http,
        format!(
            "{} has no {names}; some of these are missing on {}.",
            first.endpoint.name(),
            counted(lacking.len(), "page")
        ),
    )];
    let places = lacking.iter().take(MAX_PLACES).map(|(target, _)| prober.place(target.endpoint, None)).collect();
    let seen =
        Seen { severity: Severity::Low, title: format!("Pages are served without {names}"), evidence, repeated: true };
    prober.raise(&MISSING_HEADERS, "pages", places, seen);
}

/// Whether the app treats the main user as logged out once this cookie is gone.
async fn carries_login(prober: &Prober<'_>, cookie: &Cookie) -> bool {
    let (session, nobody) = (prober.owner.session(), prober.owner.logged_out());
    let others: Vec<_> = session.cookies.iter().filter(|other| other.name != cookie.name).cloned().collect();
    let pages = prober.reads().filter(|it| it.usual.status == 200).filter_map(|it| it.usual.url.as_ref());
    // A page may be open to all, and only offer the login where it offered the way out.
    let is_logged_out = |reply: &Reply| {
        let leads_to = |door: &Regex| {
            pattern!(r"(?i)(?:href|action)=\S+").find_iter(&reply.body).any(|it| door.is_match(it.as_str()))
        };
        let offers_login = leads_to(pattern!("(?i)(log|sign)[-_]?in")) && !leads_to(pattern!("(?i)(log|sign)[-_]?out"));
        nobody.is_turned_away(reply) || (reply.status == 200 && (offers_login || is_refusal(&nobody, reply)))
    };
    for url in session.landing.iter().chain(pages).take(12) {
        let with = async |cookies: &[Cookie]| {
            nobody.fetch(Ask { cookies: Some(cookies.to_vec()), ..Ask::get(url.clone()) }).await
        };
        let without = with(&others).await;
        if is_logged_out(&without) && !is_logged_out(&with(&session.cookies).await) {
            return true;
        }
    }
    false
}

async fn of_cookies(prober: &Prober<'_>, site: &Site) {
    let login = site.config.app.login.as_ref().filter(|login| !login.fields.is_empty());
    let door = login.and_then(|login| site.start.join(login.url.as_ref()?).ok()).unwrap_or_else(|| site.start.clone());
    let of_login = prober.owner.session().cookies.clone().into_iter().filter(|_| login.is_some());
    let mut cookies: Vec<_> = of_login.map(|cookie| (cookie, door.path().to_owned())).collect();
    for target in &prober.targets {
        let is_set = |cookie: &&Cookie| {
            target
                .usual
                .headers
                .iter()
                .any(|(name, value)| name == "set-cookie" && value.starts_with(&format!("{}=", cookie.name)))
        };
        cookies.extend(
            target.usual.cookies.iter().filter(is_set).map(|cookie| (cookie.clone(), target.endpoint.path.clone())),
        );
    }
    cookies.sort_by(|(one, _), (other, _)| one.name.cmp(&other.name));
    cookies.dedup_by(|(one, _), (other, _)| one.name == other.name);
    for (cookie, path) in cookies.iter().filter(|(cookie, _)| !is_token(&cookie.name)) {
        prober.tried(&WEAK_COOKIE);
        let needs_secure = is_deployed(site) && site.start.scheme() == "https" && !cookie.secure;
        let flags =
            [("HttpOnly", !cookie.http_only), ("SameSite", cookie.same_site.is_none()), ("Secure", needs_secure)];
        let lacking: Vec<_> = flags.into_iter().filter_map(|(flag, lacks)| lacks.then_some(flag)).collect();
        let is_login = !lacking.is_empty() && login.is_some() && carries_login(prober, cookie).await;
        if lacking.is_empty() || !(is_login || pattern!(r"(?i)sess|sid$|auth|token|jwt|login").is_match(&cookie.name)) {
            continue;
        }
        let (name, lacking) = (&cookie.name, lacking.join(" or "));
        let mut evidence = vec![Evidence::new(Angle::Http, format!("The app sets `{name}` without {lacking}."))];
        evidence.extend(
            is_login.then(|| {
                Evidence::new(Angle::Control, "Without this cookie the user is logged out, so it is the login.")
            }),
        );
        let severity = if is_login && (!cookie.http_only || needs_secure) { Severity::Medium } else { Severity::Low };
        let repeated = !is_login || carries_login(prober, cookie).await;
        let seen = Seen {
            severity,
            title: format!("The session cookie `{name}` is not marked {lacking}"),
            evidence,
            repeated,
        };
        prober.raise(&WEAK_COOKIE, name, vec![prober.place_at("POST", path, format!("Cookie {name}"))], seen);
    }
}

pub async fn examine(prober: &Prober<'_>) {
    if let Some(lab) = prober.lab_for(&MISSING_HEADERS) {
        of_pages(prober, &lab.site);
    }
    prober.each(prober.lab_for(&WEAK_COOKIE), async |lab| of_cookies(prober, &lab.site).await).await;
}
