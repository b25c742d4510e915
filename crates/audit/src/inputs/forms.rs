//! The endpoints that markup declares: forms, and elements with htmx attributes.

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::endpoint::{Body, Endpoint};
use super::field::{Field, Kind, Slot};
use super::reply::Reply;
use crate::site::path_of;
use crate::site::risk::{self, Risk};

const MAX_FORMS: usize = 300;

fn htmx<'a>(element: ElementRef<'a>, name: &str) -> Option<&'a str> {
    element.attr(&format!("hx-{name}")).or_else(|| element.attr(&format!("data-hx-{name}")))
}

fn is_named(element: &ElementRef, name: &str) -> bool {
    element.value().name() == name
}

fn type_of(element: ElementRef) -> String {
    let usual = if is_named(&element, "button") { "submit" } else { element.value().name() };
    element.attr("type").unwrap_or(usual).to_ascii_lowercase()
}

fn is_harmless(control: ElementRef) -> bool {
    let text = control.text().collect::<String>();
    let asks_first = |(key, value): (&str, &str)| key.ends_with("-confirm") || value.contains("confirm(");
    let words = [Some(text.as_str()).filter(|_| !is_named(&control, "form")), control.attr("value")];
    !control.value().attrs().any(asks_first) && words.into_iter().flatten().all(|it| risk::of_label(it) == Risk::None)
}

/// The chosen options, or else the first that has a value and destroys nothing.
fn chosen_options(select: ElementRef) -> Vec<String> {
    let options = || select.descendent_elements().filter(|it| is_named(it, "option") && is_harmless(*it));
    let value = |option: ElementRef| option.attr("value").map_or_else(|| option.text().collect(), str::to_owned);
    let chosen: Vec<_> = options().filter(|option| option.attr("selected").is_some()).map(value).collect();
    if select.attr("multiple").is_some() || chosen.iter().any(|value| !value.is_empty()) {
        return chosen;
    }
    vec![options().map(value).find(|value| !value.is_empty()).unwrap_or_default()]
}

fn fields_of(control: ElementRef, slot: &Slot) -> Vec<Field> {
    let Some(name) = control.attr("name").filter(|name| !name.is_empty() && !name.contains("__prefix__")) else {
        return Vec::new();
    };
    let value = control.attr("value").unwrap_or_default();
    let field = |value: &str, kind| Field::declared(name, slot.clone(), value, kind);
    let or = |usual: &'static str| if value.is_empty() { usual } else { value };
    let is_ticked = control.attr("checked").or(control.attr("required")).is_some();
    vec![match type_of(control).as_str() {
        _ if control.attr("disabled").is_some() => return Vec::new(),
        "select" => return chosen_options(control).iter().map(|value| field(value, Some(Kind::Choice))).collect(),
        "textarea" => field(control.text().collect::<String>().trim(), Some(Kind::LongText)),
        "checkbox" if is_ticked => field(or("on"), Some(Kind::Flag)),
        "radio" if is_harmless(control) => field(or("on"), Some(Kind::Choice)),
        "checkbox" | "radio" | "submit" | "image" | "button" | "reset" => return Vec::new(),
        "hidden" => field(value, Some(Kind::Hidden)),
        "password" => field("", Some(Kind::Password)),
        "file" => field("", Some(Kind::File)),
        "email" => field(value, Some(Kind::Email)),
        "tel" => field(value, Some(Kind::Phone)),
        "url" => field(value, Some(Kind::Url)),
        "number" | "range" => {
            field(control.attr("min").filter(|it| value.is_empty() && *it != "0").unwrap_or(value), Some(Kind::Number))
        }
        "date" => field(value, Some(Kind::Date)),
        "time" => field(or("09:30"), Some(Kind::Date)),
        "datetime-local" => field(or("2030-01-15T09:30"), Some(Kind::Date)),
        "color" => field(or("#336699"), Some(Kind::Choice)),
        _ => field(value, None),
    }]
}

/// The inputs whose values the element sends.
fn inputs_of<'a>(element: ElementRef<'a>, document: &'a Html) -> Vec<ElementRef<'a>> {
    let form = element.ancestors().filter_map(ElementRef::wrap).find(|outer| is_named(outer, "form"));
    let own = form.filter(|_| htmx(element, "get").is_none()).unwrap_or(element);
    let selector = htmx(element, "include").and_then(|selector| scraper::Selector::parse(selector).ok());
    let included: Vec<_> = selector.iter().flat_map(|selector| document.select(selector)).collect();
    let apart = element.attr("id").into_iter().flat_map(|id| {
        document.root_element().descendent_elements().filter(move |input| input.attr("form") == Some(id))
    });
    let all = [own].into_iter().chain(included).chain(apart).flat_map(|outer| outer.descendent_elements());
    all.filter(|input| matches!(input.value().name(), "input" | "select" | "textarea" | "button")).collect()
}

fn endpoint_of(element: ElementRef, document: &Html, base: &Url, page: &Url) -> Option<Endpoint> {
    let verb =
        ["get", "post", "put", "patch", "delete"].into_iter().find_map(|verb| Some((verb, htmx(element, verb)?)));
    let (method, action) = verb.or_else(|| {
        let posts = element.attr("method").is_some_and(|method| method.eq_ignore_ascii_case("post"));
        is_named(&element, "form").then(|| (if posts { "post" } else { "get" }, element.attr("action").unwrap_or("")))
    })?;
    let mut url = if action.is_empty() { page.clone() } else { base.join(action).ok()? };
    if url.origin() != page.origin() || action.contains("{{") {
        return None;
    }
    if method == "get" && verb.is_none() {
        url.set_query(None);
    }
    let mut endpoint = Endpoint::at(method, &url, path_of(page));
    let slot = if method == "get" { Slot::Query } else { Slot::Body };
    let inputs = inputs_of(element, document);
    let (radios, others): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| type_of(**input) == "radio");
    endpoint.fields.extend(others.into_iter().flat_map(|input| fields_of(input, &slot)));
    let ticked = radios.iter().filter(|radio: &&ElementRef| radio.attr("checked").is_some());
    for radio in ticked.chain(&radios).flat_map(|radio| fields_of(*radio, &slot)) {
        if endpoint.fields.iter().all(|field| !field.is(&radio)) {
            endpoint.fields.push(radio);
        }
    }
    let buttons: Vec<_> = inputs.iter().filter(|input| type_of(**input) == "submit").collect();
    let pressed = buttons.iter().find(|button| is_harmless(***button) && button.attr("formaction").is_none());
    if let Some((name, button)) = pressed.and_then(|button| Some((button.attr("name")?, button))) {
        let value = button.attr("value").unwrap_or("on");
        endpoint.fields.push(Field::declared(name, slot.clone(), value, Some(Kind::Flag)));
    }
    let confirms = pressed.is_some_and(|button| {
        pattern!(r"(?i)^\W*(yes|confirm)\b").is_match(&button.text().chain(button.attr("value")).collect::<String>())
            && endpoint.fields.iter().all(|field| !field.is_free_text())
    });
    endpoint.looks_destructive = !is_harmless(element) || confirms || (pressed.is_none() && !buttons.is_empty());
    let stated = |name| {
        let outward = [element].into_iter().chain(element.ancestors().filter_map(ElementRef::wrap));
        let members = outward.filter_map(|it| serde_json::from_str::<serde_json::Map<_, _>>(htmx(it, name)?).ok());
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        members.flatten().map(|(name, value)| (name, text(value))).collect::<Vec<_>>()
    };
    if verb.is_some() {
        endpoint.fields.extend(stated("vals").iter().map(|(name, value)| Field::seen(name, slot.clone(), value)));
        endpoint.headers.extend(stated("headers").into_iter().map(|(name, value)| (name.to_lowercase(), value)));
        endpoint.headers.push(("hx-request".to_owned(), "true".to_owned()));
    }
    let encoding = element.attr("enctype").or(htmx(element, "encoding")).unwrap_or_default();
    endpoint.body = match method {
        "get" => Body::None,
        _ if encoding.contains("multipart") => Body::Multipart,
        _ => Body::Form,
    };
    Some(endpoint)
}

pub fn read(document: &Html, page: &Url) -> Vec<Endpoint> {
    let elements = || document.root_element().descendent_elements();
    let base = elements().filter(|it| is_named(it, "base")).find_map(|base| page.join(base.attr("href")?).ok());
    let base = base.as_ref().unwrap_or(page);
    let declares = |it: &ElementRef| is_named(it, "form") || it.value().attrs().any(|(key, _)| key.contains("hx-"));
    elements().filter(declares).filter_map(|it| endpoint_of(it, document, base, page)).take(MAX_FORMS).collect()
}

/// The addresses that the page links to, apart from those that look destructive.
pub fn links_in(reply: &Reply) -> Vec<Url> {
    let Some(page) = reply.url.as_ref().filter(|_| reply.is_html) else { return Vec::new() };
    let document = crate::site::html::parse(&reply.body);
    let is_plain = |link: &ElementRef| link.value().attrs().all(|(key, _)| !key.ends_with("-method"));
    let links = document
        .root_element()
        .descendent_elements()
        .filter(|it| is_named(it, "a") && is_plain(it) && is_harmless(*it));
    links.filter_map(|link| page.join(link.attr("href")?).ok()).collect()
}
