//! Keys and passwords in pages, scripts, data and tools' results. No finding holds one, or any part of it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use reflexion_core::rules::EXPOSED_SECRET;
use reflexion_core::{Angle, Evidence, Location, Severity};
use serde_json::Value;

use super::prober::Prober;
use super::report::Seen;
use crate::inputs::Reply;

/// Where apps hand out their settings, whether or not a page leads there.
const SETTINGS: &str = "/config /config.json /config.js /env.js /api/config /api/settings";

/// What a secret is, in words that do not quote it.
type Leak = (String, Severity);

/// A token for the user who asks is how the app works. One for the whole service is not.
fn is_service_token(token: &str) -> bool {
    let claims = token.split('.').nth(1).and_then(|claims| BASE64_URL_SAFE_NO_PAD.decode(claims).ok());
    claims.is_some_and(|claims| String::from_utf8_lossy(&claims).contains("service_role"))
}

fn is_secret_name(name: &str) -> bool {
    pattern!(r"(?i)secret|passw(or)?d|pwd|private_?key|api_?key|admin_?(key|token)").is_match(name)
        && !pattern!(r"(?i)public|publish|csrf|site_?key|search|anon|example|placeholder|label|hint|message|error|url|path|field|help|min|max|last|has_|_at$|reset|forgot").is_match(name)
}

fn leaks_in_json(json: &Value, is_own: &impl Fn(&str) -> bool, leaks: &mut Vec<Leak>) {
    match json {
        Value::Array(items) => items.iter().take(50).for_each(|item| leaks_in_json(item, is_own, leaks)),
        Value::Object(fields) => {
            let is_account =
                fields.keys().any(|name| pattern!("(?i)^(id|user_?name|e?mail|login|user)$").is_match(name));
            for (name, value) in fields {
                let is_password = pattern!(r"(?i)^(hashed_?)?(password|passwd|pwd?)(_?(hash|digest))?$").is_match(name);
                let is_real = |text: &str| {
                    text.len() >= 6
                        && !pattern!(r"(?i)^[*•x.]+$|redacted|hidden|^string$|\s").is_match(text)
                        && !is_own(text)
                };
                if is_account && is_password && value.as_str().is_some_and(is_real) {
                    leaks.push((format!("accounts' passwords or their hashes, as `{name}`"), Severity::High));
                }
                leaks_in_json(value, is_own, leaks);
            }
        }
        _ => {}
    }
}

fn leaks_in(prober: &Prober, reply: &Reply) -> Vec<Leak> {
    let session = prober.owner.session();
    let login = prober.lab.map_or(&[][..], |lab| &lab.site.policy.headers);
    let held = session
        .cookies
        .iter()
        .map(|it| &it.value)
        .chain(session.storage.iter().flatten().chain(login).map(|(_, value)| value));
    let is_own = |text: &str| {
        pattern!("Quince-47|^zoe|rx[a-z]{8}").is_match(text) || held.clone().any(|value| value.contains(text))
    };
    let body = &reply.body[..reply.body.floor_char_boundary(4 << 20)];
    let mut leaks = Vec::new();
    let is_sample = |at: usize| {
        let before = &body[body.floor_char_boundary(at.saturating_sub(400))..at];
        reply.is_html
            && ["code", "pre"].iter().any(|tag| before.rfind(&format!("<{tag}")) > before.rfind(&format!("</{tag}")))
    };
    for found in reflexion_detect::scan(body).into_iter().filter(|found| found.kind.starts_with("secret.")) {
        let (text, before) = (
            &body[found.range.clone()],
            &body[body.floor_char_boundary(found.range.start.saturating_sub(80))..found.range.start],
        );
        let name = pattern!(r#"([A-Za-z_][\w-]*)(?:&#?\w+;|["'\\])*\s*[:=]\s*(?:&#?\w+;|["'\\])*$"#)
            .captures(before)
            .map(|name| name[1].to_owned());
        let is_publishable =
            pattern!(r"^(pk[_.]|AIza|sb_publishable|phc_|pub[_-])|(?i)example|x{6}|your[_-]").is_match(text);
        match found.kind {
            _ if is_publishable || is_own(text) => {}
            "secret.jwt" if !is_service_token(text) => {}
            "secret.header" => {}
            "secret.url" if is_sample(found.range.start) || !pattern!(r"://[^/\s:@]*:$").is_match(before) => {}
            "secret.assignment" => {
                // In code, what is not in quotes is an expression.
                let is_value = pattern!(r#"(["'`]|&#?\w+;)\\*$"#).is_match(before)
                    || (!reply.mime.contains("script") && !text.contains([',', '!', '[']));
                let looks_random = is_value
                    && text.len() >= 12
                    && text.contains(|c: char| c.is_ascii_digit())
                    && !text.contains([' ', '(', '{']);
                let name = name.filter(|name| is_secret_name(name) && looks_random && !is_sample(found.range.start));
                leaks.extend(name.map(|name| (format!("a secret named `{name}`"), Severity::Medium)));
            }
            _ => leaks.push((found.reason.to_owned(), Severity::High)),
        }
    }
    let mut of_accounts = Vec::new();
    leaks_in_json(
        &serde_json::from_str(body).unwrap_or_default(),
        &|text| pattern!("Quince-47").is_match(text),
        &mut of_accounts,
    );
    if !of_accounts.is_empty() {
        leaks.retain(|(what, _)| !pattern!("(?i)named `.*(pass|pw)").is_match(what));
    }
    leaks.extend(of_accounts);
    leaks.sort();
    leaks.dedup();
    leaks
}

async fn judge(prober: &Prober<'_>, reply: &Reply, place: impl Fn() -> Location, again: impl AsyncFn() -> Reply) {
    prober.tried(&EXPOSED_SECRET);
    let leaks = leaks_in(prober, reply);
    if leaks.is_empty() {
        return;
    }
    let (place, later) = (place(), leaks_in(prober, &again().await));
    for leak in &leaks {
        let (what, severity) = leak;
        let evidence = vec![
            Evidence::new(
                if reply.url.is_some() { Angle::Http } else { Angle::Mcp },
                format!("The reply of {} holds {what}. It was not kept.", place.label.as_deref().unwrap_or_default()),
            ),
            Evidence::new(
                Angle::Control,
                "It was there again in a second reply, and is not the audit's own login or input.",
            ),
        ];
        let seen = Seen {
            severity: *severity,
            title: format!("A reply holds {what}"),
            evidence,
            repeated: later.contains(leak),
        };
        prober.raise(&EXPOSED_SECRET, what, vec![place.clone()], seen);
    }
}

pub async fn examine(prober: &Prober<'_>) {
    if !prober.wants(&EXPOSED_SECRET) {
        return;
    }
    let is_text = |reply: &Reply| !pattern!("image|font|audio|video|wasm|octet|zip|pdf").is_match(&reply.mime);
    let is_script = |path: &str| prober.scripts.iter().any(|(script, _)| *script == path);
    // A tool that is there to list the environment shows the auditor's own.
    let replies = prober.targets.iter().filter(|it| {
        let is_there_to_show_them = it.endpoint.tool.is_some() && it.endpoint.path.to_lowercase().contains("env");
        is_text(&it.usual) && !it.endpoint.is_guess && !is_script(it.address()) && !is_there_to_show_them
    });
    let judging = prober.each(replies, async |target| {
        let again = async || prober.owner.send(target.endpoint, &[]).await;
        judge(prober, &target.usual, || prober.place(target.endpoint, None), again).await
    });
    judging.await;
    let is_unlisted =
        |path: &&str| !is_script(path) && prober.lab.is_some() && prober.reads().all(|it| it.address() != *path);
    let judging = prober.each(SETTINGS.split(' ').filter(is_unlisted), async |path| {
        let reply = prober.owner.get(path).await;
        if reply.status == 200 && !reply.is_html {
            judge(prober, &reply, || prober.page(path), async || prober.owner.get(path).await).await;
        }
    });
    judging.await;
    let judging = prober.each(&prober.scripts, async |(path, script)| {
        judge(prober, script, || prober.page(path), async || prober.owner.get(path).await).await
    });
    judging.await;
}
