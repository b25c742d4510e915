//! Reads a page's markup without a browser.

use std::collections::HashSet;

use reflexion_core::Locator;
use scraper::ElementRef;
use url::Url;

use crate::site::features::{self, feature, without_data};
use crate::site::html::squeeze;
use crate::site::http::Fetched;
use crate::site::view::{Image, Link, Suspect, View};

const UNSHOWN: &[&str] = &["script", "style", "template", "noscript", "head"];
const LITERAL: &[&str] = &["code", "pre", "kbd", "samp", "tt", "var", "textarea"];
const MAX_LINKS: usize = 3000;

#[derive(Default)]
pub struct Markup {
    pub view: View,
    /// Digests of the page's controls, handlers and kinds of element, with the data left out.
    pub features: HashSet<u64>,
    /// Scripts draw the page, so its markup says little about it.
    pub is_shell: bool,
}

fn lineage(element: ElementRef<'_>) -> impl Iterator<Item = ElementRef<'_>> {
    [element].into_iter().chain(element.ancestors().filter_map(ElementRef::wrap))
}

fn is_shown(element: ElementRef) -> bool {
    lineage(element).all(|outer| {
        let hidden_by_style = outer.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"));
        !UNSHOWN.contains(&outer.value().name()) && outer.attr("hidden").is_none() && !hidden_by_style
    })
}

fn own_text(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    element.children().filter_map(|child| child.value().as_text()).map(|text| &**text)
}

fn locator(element: ElementRef, attribute: &str, label: String) -> Locator {
    let value = element.attr(attribute).unwrap_or_default().replace('\\', "\\\\").replace('"', "\\\"");
    Locator { selector: format!("{}[{attribute}=\"{value}\"]", element.value().name()), label }
}

pub fn read(fetched: &Fetched) -> Markup {
    read_with(fetched, true)
}

/// Its features take a third of the time, and only sampling needs them.
pub fn read_with(fetched: &Fetched, has_features: bool) -> Markup {
    let mut markup = Markup::default();
    markup.view.url = fetched.final_url.to_string();
    if !fetched.is_html() {
        markup.view.text = squeeze([fetched.body.as_str()].into_iter(), 3000);
        return markup;
    }
    let document = crate::site::html::parse(&fetched.body);
    let elements = || document.root_element().descendent_elements();
    let named = |name: &'static str| elements().filter(move |element| element.value().name() == name);
    let base = named("base")
        .find_map(|base| fetched.final_url.join(base.attr("href")?).ok())
        .unwrap_or_else(|| fetched.final_url.clone());
    let view = &mut markup.view;
    if has_features {
        let ids: HashSet<_> = elements().filter_map(|element| element.attr("id")).collect();
        markup.features.extend(elements().map(|element| features::of_element(element, &base, &ids)));
    }
    let mut linked = HashSet::new();
    for element in elements() {
        let name = element.value().name();
        view.anchors.extend(element.attr("id").or(element.attr("name").filter(|_| name == "a")).map(str::to_owned));
        let address = |attribute| {
            element
                .attr(attribute)
                .filter(|value| !value.contains("{{") && !value.is_empty())
                .and_then(|value| base.join(value).ok())
        };
        let live = || lineage(element).all(|outer| outer.value().name() != "template");
        match (name, address("href"), address("src")) {
            ("a" | "area", Some(url), _) if linked.len() < MAX_LINKS && live() && linked.insert(url.clone()) => {
                let scripted = element
                    .value()
                    .attrs()
                    .any(|(key, _)| key == "onclick" || key.contains("hx-") || key.ends_with("-method"));
                let guarded = element.value().attrs().any(|(key, value)| {
                    key.ends_with("-confirm")
                        || value.contains("confirm(")
                        || (key.ends_with("-method") && !value.eq_ignore_ascii_case("get"))
                });
                view.links.push(Link {
                    url: url.into(),
                    locator: locator(element, "href", squeeze(element.text(), 80)),
                    scripted,
                    guarded,
                });
            }
            ("img", _, Some(url))
                if view.images.len() < 300 && is_shown(element) && element.attr("onerror").is_none() =>
            {
                let label = element.attr("alt").unwrap_or_default().to_owned();
                view.images.push(Image { url: url.into(), locator: locator(element, "src", label), broken: false });
            }
            _ => {}
        }
        let suspicious =
            own_text(element).find_map(|text| pattern!(r"undefined|NaN|\[object |\{\{|\{%|<%|\$\{").find(text));
        if let Some(word) = suspicious.filter(|_| view.suspects.len() < 40 && is_shown(element))
            && lineage(element).all(|outer| !LITERAL.contains(&outer.value().name()))
        {
            markup.features.insert(feature((name, word.as_str())));
            let outline = lineage(element).take(3).map(|outer| outer.value().name()).collect::<Vec<_>>().join("<");
            let heading = element
                .prev_siblings()
                .filter_map(ElementRef::wrap)
                .find(|before| pattern!("^h[1-6]$").is_match(before.value().name()));
            let topic = heading.map(|heading| squeeze(heading.text(), 80)).unwrap_or_default();
            let (own, around) = (squeeze(own_text(element), 4000), squeeze(element.text(), 4000));
            view.suspects.push(Suspect { selector: name.to_owned(), outline, own, around, topic, editable: false });
        }
    }
    let main = named("main").next().unwrap_or(document.root_element());
    let shown = main.descendants().filter(|node| node.parent().and_then(ElementRef::wrap).is_some_and(is_shown));
    view.text = squeeze(shown.filter_map(|node| node.value().as_text()).map(|text| &**text), 3000);
    view.title = named("title").next().map(|title| squeeze(title.text(), 200)).unwrap_or_default();
    let heading =
        main.descendent_elements().find(|element| matches!(element.value().name(), "h1" | "h2") && is_shown(*element));
    view.heading = heading.map(|heading| squeeze(heading.text(), 80)).unwrap_or_default();
    view.sample_length = named("code").flat_map(|code| code.text()).map(str::len).sum();
    view.signature = feature(without_data(&view.text.replace(fetched.final_url.path(), ""))).to_string();
    let scripted = named("script").next().is_some();
    let shows_media = elements()
        .any(|element| pattern!("^(img|svg|canvas|video|iframe|input|button|a)$").is_match(element.value().name()));
    view.blank = view.text.is_empty() && !scripted && !shows_media;
    view.reads_fragment = scripted;
    markup.is_shell = scripted && view.text.len() < 100 && view.heading.is_empty();
    // An error or "not found" among pages that otherwise look alike is worth a visit.
    markup.features.insert(feature((
        view.blank,
        pattern!("(?i)error|not found|wrong").is_match(&format!("{} {}", view.title, view.heading)),
    )));
    markup
}

/// The action and hidden fields of the page's login form: one with a single password field.
pub fn login_form(fetched: &Fetched) -> Option<(Url, Vec<(String, String)>)> {
    let document = crate::site::html::parse(&fetched.body);
    let mut forms = document.root_element().descendent_elements().filter(|element| element.value().name() == "form");
    let of_type = |kind: &'static str| {
        move |field: &ElementRef| field.attr("type").is_some_and(|given| given.eq_ignore_ascii_case(kind))
    };
    let form = forms.find(|form| {
        form.descendent_elements().filter(of_type("password")).count() == 1
            && form.descendent_elements().filter(|field| field.value().name() == "input").count() < 7
    })?;
    let hidden = form.descendent_elements().filter(of_type("hidden"));
    let hidden = hidden
        .filter_map(|field| Some((field.attr("name")?.to_owned(), field.attr("value").unwrap_or_default().to_owned())));
    Some((fetched.final_url.join(form.attr("action").unwrap_or_default()).ok()?, hidden.collect()))
}
