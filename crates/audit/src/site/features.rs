//! What tells a page from others of its template, as far as markup can: its wiring, and what bears on accessibility.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use scraper::ElementRef;
use url::Url;

use super::html::squeeze;
use super::shape;

const REFERENCES: &[&str] = &["for", "headers", "aria-labelledby", "aria-describedby", "aria-controls"];
const NAMES: &[&str] = &["alt", "title", "aria-label", "placeholder"];
const NAMED_BY_TEXT: &[&str] = &["a", "label", "th", "title", "legend"];
/// The styles whose values can make text hard to read.
const LEGIBILITY: &[&str] = &["color", "background", "background-color", "opacity", "font-size", "outline"];

pub fn feature(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Code or a label without the numbers and tokens that differ from one record to the next.
pub fn without_data(text: &str) -> String {
    pattern!(r"(?-u)[\w+/=-]{24,}|\b[0-9a-f]{8}[0-9a-f-]*\b|\d+").replace_all(text, "0").into_owned()
}

/// A bar's width or a record's picture is data; a colour is not.
fn style_without_data(style: &str) -> String {
    let declarations = style.split(';').filter_map(|declaration| declaration.split_once(':'));
    let kept = declarations.map(|(name, value)| match name.trim() {
        name if LEGIBILITY.contains(&name) && !value.contains("url(") => format!("{name}:{};", value.trim()),
        name => format!("{name}:{};", value.contains("!important")),
    });
    kept.collect()
}

/// `ids` are those of the whole page.
pub fn of_element(element: ElementRef, base: &Url, ids: &HashSet<&str>) -> u64 {
    let name = element.value().name();
    let mut attributes: Vec<_> = element.value().attrs().collect();
    attributes.sort_unstable();
    let meaning = |key: &str, value: &str| match key {
        "src" if name == "script" => value.split('?').next().unwrap_or_default().to_owned(),
        "href" | "action" | "src" if name != "img" => {
            // Only the start of a path tells one kind of link from another; the rest may be a record's name.
            let path = base.join(value).map(|url| shape::path_shape(&url)).unwrap_or_default();
            if name == "a" {
                path.rsplit_once('/').map(|(folder, _)| folder.to_owned()).unwrap_or_default()
            } else {
                path
            }
        }
        "class" | "type" | "role" | "name" | "lang" | "tabindex" | "aria-hidden" => without_data(value),
        "id" if matches!(name, "button" | "input" | "select" | "form") => without_data(value),
        "style" => style_without_data(value),
        // An odd number of quotes is how a value breaks out of a handler.
        _ if key.starts_with("on") => without_data(&pattern!(r"'[^'/]*'").replace_all(value, "''")),
        _ if key.contains("hx-") || key == "data-action" => without_data(value),
        _ if REFERENCES.contains(&key) => value.split_whitespace().all(|id| ids.contains(id)).to_string(),
        _ if NAMES.contains(&key) => value.trim().is_empty().to_string(),
        _ => String::new(),
    };
    let wiring: Vec<_> = attributes.into_iter().map(|(key, value)| (key, meaning(key, value))).collect();
    let content = match name {
        "button" | "summary" => without_data(&squeeze(element.text(), 40)),
        "script" if !element.attr("type").is_some_and(|kind| kind.contains("json")) => {
            without_data(&squeeze(element.text(), 50_000))
        }
        _ if NAMED_BY_TEXT.contains(&name) => squeeze(element.text(), 1).is_empty().to_string(),
        _ => String::new(),
    };
    feature((name, wiring, content))
}
