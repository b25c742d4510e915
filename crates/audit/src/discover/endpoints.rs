//! The endpoints that the app declares or calls, and which of them have been tested.

use std::collections::{BTreeMap, BTreeSet};

use reflexion_core::Locator;
use url::Url;

use super::openapi::Operation;
use super::piece::{Piece, Sort};
use crate::observation::{Observation, Referrer};
use crate::site::http::{Ask, Fetched, Trouble};
use crate::site::policy::{Stance, is_safe};
use crate::site::risk::{self, Risk};
use crate::site::view::Role;
use crate::site::{Site, shape};

const NOT_SENT: &str = "no control that the audit used sent it, and its values are not known";
pub const OWN_ACCOUNT: &str = "it could remove or lock the account that the audit is logged in with";

#[derive(Default)]
pub struct Endpoints {
    known: BTreeMap<String, Endpoint>,
    /// Those that were called by pages which a delta run carries over.
    pub carried: BTreeSet<String>,
    /// Those that pages have called, as opposed to probes.
    pub called: BTreeSet<String>,
}

struct Endpoint {
    /// `None` once tested.
    untested: Option<&'static str>,
    /// How to test it if no control does.
    probe: Option<Probe>,
}

pub struct Probe {
    pub name: String,
    pub ask: Ask,
    pub from: Option<Referrer>,
    /// It names something that the audit made up, so its failing proves little.
    pub guessed: bool,
}

/// Requests whose whole address stands in a handler's source.
fn calls_in(handler: &str, page: &Url) -> Vec<(String, Url)> {
    let call = pattern!(
        r#"(?:\bfetch\(|(?:axios|\$|jQuery)\.(get|post|put|patch|delete)(?:JSON)?\(|\.(?:open|ajax)\(\s*['"](\w+)['"]\s*,)\s*['"`](/[^'"`$\s]*)['"`]\s*(\)|,[^;]{0,200})"#
    );
    call.captures_iter(handler)
        .filter_map(|found| {
            let option =
                pattern!(r#"method['"]?\s*:\s*['"](\w+)"#).captures(&found[4]).and_then(|method| method.get(1));
            let method = found
                .get(1)
                .or(found.get(2))
                .or(option)
                .map(|method| method.as_str())
                .or((&found[4] == ")").then_some("GET"))?;
            Some((method.to_uppercase(), page.join(&found[3]).ok()?))
        })
        .collect()
}

impl Endpoints {
    fn declare(&mut self, name: String, ask: Result<Ask, &'static str>, from: Option<Referrer>, guessed: bool) {
        let endpoint = self
            .known
            .entry(name.clone())
            .or_insert(Endpoint { untested: Some(*ask.as_ref().err().unwrap_or(&NOT_SENT)), probe: None });
        if let (Ok(ask), None, Some(NOT_SENT)) = (ask, &endpoint.probe, endpoint.untested) {
            endpoint.probe = Some(Probe { name, ask, from, guessed });
        }
    }

    pub fn add_operations(&mut self, operations: Vec<Operation>) {
        operations
            .into_iter()
            .for_each(|operation| self.declare(operation.name, operation.ask, None, operation.guessed));
    }

    /// Notes what a page declares and what it called.
    pub fn absorb(&mut self, site: &Site, seen: &Observation) {
        let from = |locator: &Locator| Referrer {
            trail: seen.trail.clone(),
            page: seen.url.to_string(),
            locator: locator.clone(),
            role: Role::Call,
            angle: seen.angle,
        };
        for view in seen.view.iter() {
            for partial in &view.partials {
                let Some(url) = site.own(&partial.htmx.url) else { continue };
                let harmless = !partial.htmx.confirms && risk::of_label(&partial.locator.label) == Risk::None;
                let bare = partial.htmx.method == "GET" && !partial.htmx.has_inputs && harmless;
                let ask =
                    if bare { Ok(Ask::get(url.clone()).with_header("hx-request", "true")) } else { Err(NOT_SENT) };
                self.declare(shape::endpoint(&partial.htmx.method, &url), ask, Some(from(&partial.locator)), false);
            }
            for control in view.controls.iter().filter(|control| !control.handler.is_empty()) {
                for (method, url) in calls_in(&control.handler, &seen.url)
                    .into_iter()
                    .filter(|(_, url)| url.origin() == site.start.origin())
                {
                    let ask = if method == "GET" && control.risk() == Risk::None {
                        Ok(Ask::get(url.clone()).with_header("accept", "*/*"))
                    } else {
                        Err(NOT_SENT)
                    };
                    self.declare(shape::endpoint(&method, &url), ask, Some(from(&control.locator)), false);
                }
            }
        }
        for exchange in
            seen.traffic.exchanges.iter().filter(|exchange| exchange.is_call() || !is_safe(&exchange.request.method))
        {
            let request = &exchange.request;
            if let Some(url) = site.own(&request.url).filter(|_| request.status.is_some() || request.finished.is_some())
            {
                let name = shape::endpoint(&request.method, &url);
                self.called.insert(name.clone());
                self.settle(name, request.withheld);
            }
        }
    }

    pub fn settle(&mut self, name: String, withheld: Option<&'static str>) {
        let endpoint = self.known.entry(name).or_insert(Endpoint { untested: withheld, probe: None });
        endpoint.untested = endpoint.untested.and(withheld);
        // What was withheld from a control must not be sent by a probe instead.
        endpoint.probe = None;
    }

    /// The requests still to be made. Those that write wait for the final stance.
    pub fn take_probes(&mut self, site: &Site, stance: Stance) -> Vec<Probe> {
        let mut probes = Vec::new();
        for (_, endpoint) in self.known.iter_mut().filter(|(name, _)| !self.carried.contains(*name)) {
            let harmless = |probe: &Probe| is_safe(&probe.ask.method) && risk::of_address(&probe.ask.url) == Risk::None;
            let Some(mut probe) = endpoint.probe.take_if(|probe| stance == Stance::Final || harmless(probe)) else {
                continue;
            };
            if !harmless(&probe)
                && probe.ask.method != "POST"
                && site.config.app.login.is_some()
                && risk::concerns_accounts(probe.ask.url.path())
            {
                endpoint.untested = Some(OWN_ACCOUNT);
            } else {
                probe.ask.stance = stance;
                probes.push(probe);
            }
        }
        probes.sort_by_key(|probe| (risk::of_address(&probe.ask.url), probe.ask.method == "DELETE"));
        probes
    }

    pub fn probed(&mut self, name: String, fetched: &Fetched) {
        let untested = match (&fetched.trouble, fetched.status) {
            (Some(Trouble::Withheld(why)), _) => Some(*why),
            (_, Some(401 | 403)) => Some("it refused the audit's login, or there was none"),
            _ => None,
        };
        self.settle(name, untested);
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.known.iter().map(|(name, endpoint)| Piece::new(Sort::Endpoint, name, name.clone(), endpoint.untested))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_addresses_with_a_known_method_are_taken() {
        let handler = "fetch('/a'); fetch('/b/' + id); fetch(`/c/${id}`); fetch('/d', options); fetch('/e', {method: 'put'}); $.post('/f', x);";
        let calls = calls_in(handler, &Url::parse("http://localhost/").unwrap());
        let names: Vec<_> = calls.iter().map(|(method, url)| shape::endpoint(method, url)).collect();
        assert_eq!(names, ["GET /a", "PUT /e", "POST /f"]);
    }
}
