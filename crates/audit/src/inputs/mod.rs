//! Every input that exploring came across, and the one way to send values through them.

mod draft;
mod endpoint;
mod field;
mod forms;
#[cfg(test)]
mod fuzzed;
mod reply;
mod requests;
mod schema;
mod sender;
mod tokens;
mod tools;

use std::collections::{BTreeMap, BTreeSet};

use reflexion_core::Gap;
use serde_json::Value;
use url::Url;

pub use self::draft::{Draft, usual_value};
pub use self::endpoint::{Body, Endpoint};
pub use self::field::{Field, Kind, Slot, is_token, is_unguessable};
pub use self::forms::links_in;
pub use self::reply::Reply;
pub use self::sender::Sender;
use self::tokens::Credential;
pub use self::tools::tools;
use crate::discover::openapi::Operation;
use crate::observation::{Observation, is_telemetry};
use crate::page::stays_open;
use crate::site::http::{Fetched, Trouble};
use crate::site::policy::is_safe;
use crate::site::risk::{self, Risk};
use crate::site::view::View;
use crate::site::{Site, path_of};

const MAX_ENDPOINTS: usize = 3000;
const MAX_SCRIPTS: usize = 200;
/// A folder with more named children that take the same fields holds records.
const MAX_ALIKE: usize = 120;

#[derive(Default)]
pub struct Inputs {
    endpoints: BTreeMap<String, Endpoint>,
    alike: BTreeMap<String, usize>,
    credential: Option<Credential>,
    /// Paths of the app's own script files.
    pub scripts: BTreeSet<String>,
    /// Where there may be inputs that are not listed.
    pub gaps: BTreeSet<Gap>,
    /// A whole run would have listed more.
    pub is_partial: bool,
    /// Addresses that hung or broke off when they were read.
    unanswered: BTreeSet<String>,
    /// For each endpoint that scripts read, whether only destructive controls made them. It may then be the GET that
    /// deletes, and not the list that is loaded again afterwards.
    only_to_destroy: BTreeMap<String, bool>,
}

/// The forms and htmx elements that a reply declares.
pub fn declared_in(reply: &Reply) -> Vec<Endpoint> {
    let page = reply.url.as_ref().filter(|_| reply.is_html);
    page.map(|page| forms::read(&crate::site::html::parse(&reply.body), page)).unwrap_or_default()
}

impl Inputs {
    /// In a steady order. Pages and other addresses without any field are among them.
    pub fn endpoints(&self) -> impl Iterator<Item = &Endpoint> {
        let is_covered = |guess: &Endpoint| self.endpoints.contains_key(&guess.key().replace("{name}", "{id}"));
        let hangs = |it: &Endpoint| !it.writes() && it.samples.first().is_some_and(|it| self.unanswered.contains(it));
        let destroys = |it: &Endpoint| self.only_to_destroy.get(&it.key()) == Some(&true);
        self.endpoints.values().filter(move |it| !(hangs(it) || destroys(it) || (it.is_guess && is_covered(it))))
    }

    pub fn answers(&self, url: &Url) -> bool {
        !self.unanswered.contains(path_of(url))
    }

    pub fn gap(&mut self, what: impl Into<String>, why: impl Into<String>) {
        self.gaps.insert(Gap { what: what.into(), why: why.into() });
    }

    fn add(&mut self, endpoint: Endpoint) {
        let key = endpoint.key();
        if let Some(known) = self.endpoints.get_mut(&key) {
            return known.merge(endpoint);
        }
        let folder = endpoint.shape.trim_end_matches('/').rsplit_once('/').unwrap_or_default().0;
        let names: Vec<_> = endpoint.fields.iter().map(|field| &field.name).collect();
        let alike = self.alike.entry(format!("{} {folder} {names:?}", endpoint.method)).or_default();
        *alike += 1;
        if *alike > MAX_ALIKE || self.endpoints.len() >= MAX_ENDPOINTS {
            return self.gap(format!("More inputs under {folder}/"), "many of the same shape were listed already");
        }
        self.endpoints.insert(key, endpoint);
    }

    /// An address that the app refers to.
    pub fn note_address(&mut self, url: &Url, page: &str) {
        let endpoint = Endpoint::at("GET", url, page);
        let (folder, last) = endpoint.shape.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        if !folder.is_empty() && !last.starts_with('{') && url.query().is_none() {
            self.add(Endpoint::named_part(url, page));
        }
        self.add(endpoint);
    }

    fn note_links(&mut self, site: &Site, view: &View, page: &str) {
        let harmless = view.links.iter().filter(|it| !it.guarded && risk::of_label(&it.locator.label) == Risk::None);
        let addresses = harmless.map(|link| &link.url).chain(view.images.iter().map(|image| &image.url));
        addresses.filter_map(|address| site.own(address)).for_each(|url| self.note_address(&url, page));
    }

    /// Takes in what plain HTTP read: the address itself, its links and forms, and the calls in its inline scripts.
    pub fn note_reply(&mut self, site: &Site, fetched: &Fetched, view: &View, declared: Vec<Endpoint>) {
        let (url, page) = (&fetched.final_url, path_of(&fetched.final_url));
        if matches!(fetched.trouble, Some(Trouble::NoAnswer | Trouble::Dropped(_) | Trouble::RedirectLoop)) {
            self.unanswered.insert(path_of(&fetched.ask.url).to_owned());
            self.gap(format!("The inputs of {}", fetched.ask.url.path()), format!("it {}", fetched.answer()));
        }
        if fetched.trouble.is_some() || !fetched.is_ok() {
            return;
        }
        self.note_address(url, page);
        self.note_links(site, view, page);
        let loaded = pattern!(r#"(?i)<script\b[^>]*\bsrc=["']?([^"'\s>]+)"#).captures_iter(&fetched.body);
        let own = loaded.filter_map(|script| site.own(url.join(&script[1]).ok()?.as_str()));
        self.scripts.extend(own.take(MAX_SCRIPTS.saturating_sub(self.scripts.len())).map(|it| path_of(&it).to_owned()));
        declared.into_iter().for_each(|endpoint| self.add(endpoint));
    }

    /// Takes in a visit, or a use of a control.
    pub fn note_observation(&mut self, site: &Site, seen: &Observation) {
        if let Some((view, url)) = seen.view.as_ref().and_then(|view| Some((view, site.own(&view.url)?))) {
            let posted =
                seen.traffic.exchanges.iter().any(|it| it.request.main_frame && it.request.final_method != "GET");
            self.note_links(site, view, if posted { &seen.trail.path } else { path_of(&url) });
            forms::read(&crate::site::html::parse(&view.form_markup), &url).into_iter().for_each(|it| self.add(it));
        }
        let destroys = seen.action.as_ref().is_some_and(|action| action.control.risk() != Risk::None);
        for exchange in &seen.traffic.exchanges {
            let request = &exchange.request;
            let Some(url) = site.own(&request.url).filter(|_| !is_telemetry(&request.url) || request.main_frame) else {
                continue;
            };
            let reads = is_safe(&request.method);
            if request.kind == "Script" && self.scripts.len() < MAX_SCRIPTS {
                self.scripts.insert(path_of(&url).to_owned());
            }
            if reads && stays_open(request) && request.finished.is_none() {
                continue;
            }
            let mut endpoint = requests::sent(request, &url, path_of(&seen.url));
            endpoint.looks_destructive |= destroys && exchange.caused && !(reads && exchange.is_call());
            if reads && exchange.is_call() {
                *self.only_to_destroy.entry(endpoint.key()).or_insert(true) &= destroys && exchange.caused;
            }
            for (header, value) in endpoint.headers.extract_if(.., |(name, _)| tokens::is_credential(name)) {
                self.credential = Some(Credential::new(&header, &value, &site.session.lock()));
            }
            if exchange.is_call() && exchange.caused {
                let typed =
                    seen.used().is_some_and(|(it, outcome)| outcome.typed || it.kind == crate::site::view::Kind::Field);
                endpoint.typed_at = typed.then(|| seen.trail.clone());
                endpoint.trails.extend((reads && !typed && !destroys).then(|| seen.trail.clone()));
            }
            if exchange.is_call() || !reads {
                self.add(endpoint);
            } else if !endpoint.looks_destructive && request.kind != "Other" {
                self.note_address(&url, path_of(&seen.url));
            }
        }
        for socket in &seen.traffic.held_frames {
            let path = Url::parse(socket).map_or_else(|_| socket.clone(), |url| url.path().to_owned());
            self.gap(format!("The messages of the websocket {path}"), "no probe is sent through a websocket");
        }
    }

    pub fn note_operations(&mut self, site: &Site, document: &Value, operations: &[Operation]) {
        operations.iter().for_each(|operation| self.add(schema::of_operation(site, document, operation)));
    }

    /// What a whole page declares: its forms, and the calls that its scripts spell out.
    pub fn declared_by(fetched: &Fetched) -> Vec<Endpoint> {
        let (url, page) = (&fetched.final_url, path_of(&fetched.final_url));
        if !fetched.is_html() {
            return Vec::new();
        }
        let has_forms = pattern!("(?i)<form|hx-").is_match(&fetched.body);
        let mut declared =
            if has_forms { forms::read(&crate::site::html::parse(&fetched.body), url) } else { Vec::new() };
        for script in pattern!(r"(?is)<script\b[^>]*>(.*?)</script").captures_iter(&fetched.body) {
            let calls = requests::written_in(&script[1], url).into_iter().filter(|call| call.origin() == url.origin());
            declared.extend(
                calls.map(|call| Endpoint { callers: [page.to_owned()].into(), ..Endpoint::at("GET", &call, page) }),
            );
        }
        declared
    }
}
