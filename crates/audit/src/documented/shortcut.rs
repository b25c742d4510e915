//! Whether a keyboard shortcut that the docs describe does something, on any page near the start.

use std::collections::HashSet;

use reflexion_browser::Result;
use reflexion_core::{Angle, Evidence, counted};

use super::Answer;
use crate::lab::Lab;
use crate::observation::Trail;
use crate::page::{Lens, Page, Pressed};
use crate::site::policy::Stance;
use crate::site::risk::{self, Risk};
use crate::site::view::Role;
use crate::site::{path_of, shape};

const MAX_PAGES: usize = 10;
/// No app binds it, so what follows from it follows from any key.
const IDLE_KEY: &str = "F19";

/// The start page and those that it links to, one of each shape.
pub async fn pages(lab: &Lab) -> Vec<String> {
    let site = &lab.site;
    let start = site.session.lock().landing.clone().unwrap_or_else(|| site.start.clone());
    let view = lab.observe(&Trail::to(path_of(&start)), Lens::BARE).await.view.unwrap_or_default();
    let harmless = view.references().filter(|(_, link, role)| {
        matches!(role, Role::Link | Role::ScriptedLink) && risk::of_label(&link.label) == Risk::None
    });
    let included = site.config.crawl.include.iter().map(|path| site.url(path));
    let mut shapes = HashSet::new();
    let all = [start].into_iter().chain(included).chain(harmless.filter_map(|(address, ..)| site.own(address)));
    all.filter(|url| {
        site.policy.refusal("GET", url, Stance::Exploring).is_none() && shapes.insert(shape::path_shape(url))
    })
    .map(|url| path_of(&url).to_owned())
    .collect()
}

/// What the chord does that an idle key does not, outside a text field and then in one.
async fn press_on(page: &mut Page, path: &str, chord: &str) -> Result<Pressed> {
    page.set_stance(Stance::Exploring);
    page.load(path, false).await?;
    page.dismiss_overlay().await?;
    let is_command = pattern!(r"(Control|Meta|Alt)\+|^(Escape|F\d+)$").is_match(chord);
    let mut all = Pressed::default();
    for in_field in [false, true].into_iter().filter(|in_field| is_command || !in_field) {
        let Some(idle) = page.try_keys(IDLE_KEY, in_field).await? else { break };
        let Some(mut pressed) = page.try_keys(chord, in_field).await? else { break };
        pressed.effects.retain(|(key, _)| idle.effects.iter().all(|(same, _)| same != key));
        all.taken |= pressed.taken;
        all.errors.extend(pressed.errors);
        all.lookups.extend(pressed.lookups);
        (all.effects, all.listeners) = (pressed.effects, pressed.listeners);
        if !all.effects.is_empty() {
            break;
        }
    }
    Ok(all)
}

/// Whether a listener's source speaks of the chord's key.
fn names_key(listener: &str, chord: &str) -> bool {
    let last = chord.split_whitespace().next_back().unwrap_or(chord);
    let key = last.rsplit_once('+').map_or(last, |(_, key)| if key.is_empty() { "+" } else { key });
    let number = key
        .parse::<char>()
        .ok()
        .filter(char::is_ascii_alphanumeric)
        .map(|key| format!(r"|[=\s]{}\b", u32::from(key.to_ascii_uppercase())));
    let key = if key == "Space" { "(Space| )".to_owned() } else { regex::escape(key) };
    let named = format!(r#"(?i)['"`+](Key|Digit)?{key}['"`]{}"#, number.unwrap_or_default());
    regex::Regex::new(&named).is_ok_and(|named| named.is_match(listener))
}

pub async fn check(lab: &Lab, chord: &str, context: Option<&str>, pages: &[String]) -> Answer {
    // Docs written on a Mac say Cmd, and the app may take Control everywhere else.
    let forms: Vec<_> = [chord.to_owned()]
        .into_iter()
        .chain(chord.contains("Meta").then(|| chord.replace("Meta", "Control")))
        .collect();
    let try_on = async |path: &String| {
        let mut page = lab.take_page().await?;
        let mut all = Vec::new();
        for form in &forms {
            all.push(press_on(&mut page, path, form).await.map_err(|error| error.to_string())?);
        }
        lab.return_page(Some(page));
        Ok::<_, String>(all)
    };
    let (first, others) = pages[..pages.len().min(MAX_PAGES)].split_at(pages.len().min(1));
    let works = |pressed: &Pressed| !pressed.effects.is_empty() && pressed.errors.is_empty();
    let mut tried = Vec::new();
    // The first page again at the end, so that a fault has been seen twice.
    for batch in [first, others, first] {
        tried.extend(lab.each(batch, &try_on).await);
        if tried.iter().flatten().flatten().any(works) {
            return Answer::Works;
        }
    }
    let pressed: Vec<_> = tried.iter().flatten().flatten().collect();
    if let Some(Err(why)) = tried.first().filter(|first| first.is_err()) {
        return Answer::Unsure(why.clone());
    }
    let places = format!("on {}", counted(first.len() + others.len(), "page"));
    let url = lab.site.url(first.first().map_or("/", |path| path)).to_string();
    let fails =
        |actual: String, second: Evidence| Answer::Fails { expected: "some effect", actual, url, second: vec![second] };
    if let Some(error) = pressed.iter().flat_map(|pressed| &pressed.errors).next() {
        return fails(
            format!("an error, and no effect {places}"),
            Evidence::new(Angle::Log, format!("Its handler throws {error}")),
        );
    }
    let is_heard =
        pressed.iter().any(|pressed| pressed.taken || pressed.listeners.iter().any(|source| names_key(source, chord)));
    let needs_state = pattern!(r"(^|\+)(Escape|Enter|Tab|Space|Arrow\w+|Delete|Backspace|Home|End|Page\w+)$|^(Control|Meta)\+(Shift\+)?[zyZcvxa]$").is_match(chord);
    let unsure = |why: &str| Answer::Unsure(format!("it did nothing {places}, but {why}"));
    match (context, pressed.iter().flat_map(|pressed| &pressed.lookups).next()) {
        (Some(context), _) => unsure(&format!("the docs say that it works {context}")),
        _ if needs_state => unsure("such a key acts on something that is open or selected"),
        (_, Some(selector)) if is_heard => fails(
            format!("none {places}"),
            Evidence::new(Angle::Static, format!("Its handler looks for `{selector}`, which no page has.")),
        ),
        _ if is_heard => unsure("a script listens for it, and may be waiting for some state"),
        _ if pages.len() > MAX_PAGES || tried.iter().any(std::result::Result::is_err) => {
            unsure("not every page was tried")
        }
        _ => fails(
            format!("none {places}"),
            Evidence::new(Angle::Static, "No key listener of those pages names the key, or takes it."),
        ),
    }
}
