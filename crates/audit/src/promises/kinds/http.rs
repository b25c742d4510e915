use std::time::Duration;

use reflexion_core::HttpCheck;

use crate::promises::Halt;
use crate::promises::attempt::Attempt;
use crate::promises::expect::{Found, excerpt};
use crate::site::NONSENSE_PATH;
use crate::site::http::{Ask, Trouble, Verbatim};
use crate::site::policy::{OTHER_SITE, Stance};
use crate::site::shape::is_api;

fn ask(attempt: &Attempt, check: &HttpCheck, patience: Duration) -> Result<Ask, Halt> {
    let variables = &attempt.variables;
    let pairs = |pairs: &std::collections::BTreeMap<String, String>| {
        pairs.iter().map(|(name, value)| Ok((name.clone(), variables.text(value)?))).collect::<Result<Vec<_>, Halt>>()
    };
    let (body, mime) = if let Some(json) = &check.json {
        (Some(variables.json(json)?.to_string()), Some("application/json"))
    } else if !check.form.is_empty() {
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs(&check.form)?).finish();
        (Some(form), Some("application/x-www-form-urlencoded"))
    } else {
        let body = check.body.as_ref().map(|body| variables.text(body)).transpose()?;
        // Some servers refuse a write that does not give its length.
        (body.or_else(|| matches!(check.method.as_str(), "POST" | "PUT" | "PATCH").then(String::new)), None)
    };
    let mut headers = pairs(&check.headers)?;
    if let Some((name, _)) = headers.iter().find(|(_, value)| value.contains(['\r', '\n', '\0'])) {
        return Err(Halt::Unable(format!("the header {name} would hold a line break")));
    }
    let is_set = |wanted: &str| headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
    let mime = mime.filter(|_| !is_set("content-type")).map(|mime| ("content-type".to_owned(), mime.to_owned()));
    let length =
        (body.as_deref() == Some("") && !is_set("content-length")).then(|| ("content-length".into(), "0".into()));
    headers.extend(mime.into_iter().chain(length));
    let verbatim = Verbatim {
        patience,
        stop_at: check.status.clone(),
        logged_out: attempt.written.logged_out,
        awaited: check.expect.contains.iter().map(|text| variables.text(text)).collect::<Result<_, _>>()?,
    };
    Ok(Ask {
        method: check.method.clone(),
        url: attempt.world.url(&variables.address(&check.path)?)?,
        headers,
        body,
        stance: Stance::Final,
        cookies: Some(attempt.cookies.clone()),
        verbatim: Some(verbatim),
    })
}

/// The words of a page, without its markup.
pub fn words_of(html: &str) -> String {
    let document = crate::site::html::parse(html);
    let texts = document.tree.nodes().filter_map(|node| {
        let parent = node.parent()?.value().as_element()?.name();
        node.value().as_text().filter(|_| !matches!(parent, "script" | "style")).map(|text| &**text)
    });
    texts.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn expected_status(statuses: &[u16]) -> String {
    match statuses {
        [] => "a status below 400".to_owned(),
        [first, .., last] if statuses.len() > 6 => format!("a status from {first} to {last}"),
        _ => format!("status {}", statuses.iter().map(u16::to_string).collect::<Vec<_>>().join(" or ")),
    }
}

pub async fn run(attempt: &mut Attempt<'_>, check: &HttpCheck, timeout: Duration) -> Result<Found, Halt> {
    let site = attempt.world.site()?;
    let fetched = site.fetch(ask(attempt, check, timeout)?).await;
    attempt.address = Some(fetched.ask.url.to_string());
    let expected = || expected_status(&check.status);
    match &fetched.trouble {
        Some(Trouble::Withheld(OTHER_SITE)) => {
            let site = fetched.final_url.origin().ascii_serialization();
            return Err(Halt::Unable(format!("it redirects to another site, {site}; expect the redirect's status")));
        }
        Some(Trouble::Withheld(why)) => return Err(Halt::Unable((*why).to_owned())),
        Some(Trouble::NoAnswer) => return Err(Halt::timed_out(expected(), timeout)),
        Some(_) => return Err(Halt::failed(expected(), format!("the request {}", fetched.answer()))),
        None => {}
    }
    let status = fetched.status.unwrap_or_default();
    let decoded = fetched.is_html().then(|| words_of(&fetched.body));
    let turned_away =
        fetched.redirected() && site.is_login_page(&fetched.final_url) && !site.is_login_page(&fetched.ask.url);
    let is_fallback =
        fetched.is_ok() && fetched.is_html() && is_api(fetched.ask.url.path()) && !attempt.world.is_control() && {
            let unknown =
                site.fetch(Ask { cookies: fetched.ask.cookies.clone(), ..Ask::get(site.url(NONSENSE_PATH)) }).await;
            unknown.status == fetched.status && unknown.body == fetched.body
        };
    let found = Found { decoded, headers: fetched.headers, ..Found::of_text(fetched.body) };
    attempt.cookies = fetched.cookies;
    attempt.usage.read(&found.text);
    if !(check.status.contains(&status) || (check.status.is_empty() && status < 400)) {
        let by_way = fetched.redirect.map(|first| format!(" after a {first} to {}", fetched.final_url.path()));
        let actual = format!("status {status}{}, with {}", by_way.unwrap_or_default(), found.shown());
        return Err(Halt::failed(expected(), actual));
    }
    // The login page answers 200 too, and says nothing of the page that was asked for.
    let judges_content = crate::promises::expect::asks_anything(&check.expect);
    if turned_away && check.method == "GET" && !judges_content {
        return Err(Halt::failed(expected(), format!("a redirect to the login page, {}", fetched.final_url.path())));
    }
    if is_fallback && !judges_content {
        return Err(Halt::failed(expected(), "the page that the app gives for any unknown address"));
    }
    for (name, wanted) in &check.response_headers {
        let wanted = attempt.variables.text(wanted)?;
        let values = found.headers.iter().filter(|(given, _)| given.eq_ignore_ascii_case(name));
        let values: Vec<_> = values.map(|(_, value)| value.as_str()).collect();
        if !values.iter().any(|value| value.to_lowercase().contains(&wanted.to_lowercase())) {
            let actual = if values.is_empty() { "no such header".to_owned() } else { excerpt(&values.join(", ")) };
            return Err(Halt::failed(format!("the header {name} with “{wanted}”"), actual));
        }
    }
    Ok(found)
}
