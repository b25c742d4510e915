//! Tokens that a request must carry: against cross-site requests, and a login that scripts keep.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::field::{Slot, is_token, leaves};
use super::reply::Reply;
use crate::site::session::Session;

/// The token that a page gives for a field or header of this name: in its markup, its cookies or its scripts.
pub fn against_forgery(page: &Reply, name: &str) -> Option<String> {
    let document = crate::site::html::parse(&page.body);
    let stated = |fits: &dyn Fn(&str) -> bool| {
        let named = document.root_element().descendent_elements().filter(|it| it.attr("name").is_some_and(fits));
        named.filter_map(|it| it.attr("value").or(it.attr("content"))).find(|it| !it.is_empty()).map(str::to_owned)
    };
    let in_cookie = || {
        let cookie = page.cookies.iter().find(|cookie| is_token(&cookie.name) && !cookie.http_only)?;
        Some(percent_decode_str(&cookie.value).decode_utf8_lossy().into_owned())
    };
    let in_script = || {
        let assigned = pattern!(r#"(?i)[cx]srf[\w-]*(?:["']|&quot;)?\s*[:=]\s*(?:["']|&quot;)([\w+/=.:-]{8,})"#);
        Some(assigned.captures(&page.body)?[1].to_owned())
    };
    if !is_token(name) {
        return stated(&|it| it == name);
    }
    stated(&|it| it == name)
        .or_else(|| in_cookie().filter(|_| name.contains("xsrf")))
        .or_else(|| stated(&|it| is_token(it) && !it.contains("param") && !it.contains("header")))
        .or_else(in_script)
        .or_else(in_cookie)
}

pub fn is_credential(header: &str) -> bool {
    pattern!("auth|token|api-?key|session").is_match(header) && !is_token(header)
}

/// A header by which the app's scripts say who is logged in.
#[derive(Clone)]
pub struct Credential {
    header: String,
    seen: String,
    /// The entry of the browser's storage that it came from, and what stood there.
    stored: Option<(String, String)>,
}

/// Each stored text with a name for its place. An entry may be JSON with texts inside.
fn stored_texts(session: &Session) -> Vec<(String, String)> {
    let entries = session.storage.iter().flatten().flat_map(|(key, text)| {
        let mut inner = Vec::new();
        leaves(&serde_json::from_str(text).unwrap_or(Value::from(text.as_str())), &[], &mut inner);
        inner.into_iter().map(move |field| match field.slot {
            Slot::Json(keys) => (format!("{key}/{}", keys.join("/")), field.value),
            _ => (key.clone(), field.value),
        })
    });
    entries.collect()
}

impl Credential {
    pub fn new(header: &str, seen: &str, session: &Session) -> Self {
        let stored = stored_texts(session).into_iter().filter(|(_, text)| text.len() > 3 && seen.ends_with(text));
        Self { header: header.to_owned(), seen: seen.to_owned(), stored: stored.max_by_key(|(_, text)| text.len()) }
    }

    /// The header for this session. One whose source is unknown serves only the user for whom it was seen.
    pub fn header(&self, session: &Session, is_owner: bool) -> Option<(String, String)> {
        let value = match &self.stored {
            Some((place, then)) => {
                let (_, now) = stored_texts(session).into_iter().find(|(it, _)| it == place)?;
                self.seen.replace(then, &now)
            }
            None => is_owner.then(|| self.seen.clone())?,
        };
        Some((self.header.clone(), value))
    }
}
