//! Cookies as browsers and tools save them.

use std::path::Path;

use serde::Deserialize;

use super::ConfigError;
use crate::read_text;

const FORMATS: &str = "save a Netscape cookies.txt, a Playwright storage state, a JSON array of cookies \
                       or a `name=value; name=value` line";

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct SavedCookie {
    pub name: String,
    pub value: String,
    /// As saved, a leading dot included.
    #[serde(default)]
    pub domain: Option<String>,
    #[serde(default)]
    pub path: String,
    #[serde(default, alias = "httpOnly")]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
}

pub(super) fn read(file: &Path) -> Result<Vec<SavedCookie>, ConfigError> {
    let text = read_text(file)?;
    let parsed = if text.trim_start().starts_with(['[', '{']) { from_json(&text) } else { from_lines(&text) };
    let mut cookies = parsed.map_err(|(line, problem)| ConfigError::new(file, line, problem, FORMATS))?;
    if cookies.is_empty() {
        return Err(ConfigError::new(file, None, "it holds no cookies", "log in, then save the cookies again"));
    }
    for cookie in &mut cookies {
        cookie.domain.take_if(|domain| domain.is_empty());
        if cookie.path.is_empty() {
            cookie.path.push('/');
        }
    }
    Ok(cookies)
}

type Parsed = Result<Vec<SavedCookie>, (Option<u32>, String)>;

fn from_json(text: &str) -> Parsed {
    let json: serde_json::Value = serde_json::from_str(text)
        .map_err(|error| (u32::try_from(error.line()).ok(), format!("this is not valid JSON: {error}")))?;
    let list = json.get("cookies").unwrap_or(&json).as_array().ok_or((None, "it has no list of cookies".to_owned()))?;
    // Serde's own message would quote the value.
    let malformed = |number| (None, format!("cookie {number} needs a name and a value as text, and flags as booleans"));
    list.iter().zip(1..).map(|(item, number)| SavedCookie::deserialize(item).map_err(|_| malformed(number))).collect()
}

fn from_lines(text: &str) -> Parsed {
    let mut cookies = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let (line, http_only) = line.strip_prefix("#HttpOnly_").map_or((line, false), |rest| (rest, true));
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        let found = netscape(line, http_only).map(|cookie| vec![cookie]).or_else(|| header(line));
        cookies.extend(found.ok_or((Some(number), "this line is not a cookie".to_owned()))?);
    }
    Ok(cookies)
}

fn netscape(line: &str, http_only: bool) -> Option<SavedCookie> {
    // Pasting turns the tabs into spaces.
    let fields: Vec<_> =
        if line.contains('\t') { line.split('\t').collect() } else { line.split_whitespace().collect() };
    let [domain, _subdomains, path, secure, _expires, name, ref value @ ..] = fields[..] else { return None };
    let secure = secure.to_lowercase().parse().ok()?;
    let value = value.join(" ").trim().to_owned();
    Some(SavedCookie { name: name.into(), value, domain: Some(domain.into()), path: path.into(), http_only, secure })
}

fn header(line: &str) -> Option<Vec<SavedCookie>> {
    let line =
        line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("cookie")).map_or(line, |(_, rest)| rest);
    let pairs = line.split(';').map(str::trim).filter(|pair| !pair.is_empty());
    pairs
        .map(|pair| {
            let (name, value) = pair.split_once('=')?;
            let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
            let named = !name.is_empty() && !name.contains(char::is_whitespace);
            named.then(|| SavedCookie { name, value, domain: None, path: "/".into(), http_only: false, secure: false })
        })
        .collect()
}
