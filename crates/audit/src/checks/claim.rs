//! A suspected fault, before it is merged with others of its cause and verified.

use reflexion_browser::Request;
use reflexion_core::rules::Rule;
use reflexion_core::{Angle, Check, Evidence, Fault, HttpCheck, Locator, Severity, Stream};
use reflexion_project::ControlHint;
use url::Url;

use crate::digest::digest;
use crate::discover::plan::Slot;
use crate::observation::{AxeNode, Observation, Referrer, Trail};
use crate::site::http::{Ask, Fetched};
use crate::site::path_of;
use crate::site::view::Control;

#[derive(Debug, Clone)]
pub struct Claim {
    pub fault: Fault,
    pub stream: Stream,
    pub severity: Severity,
    pub title: String,
    pub evidence: Evidence,
    pub test: Check,
    pub places: Vec<Place>,
    pub subject: Subject,
    /// It is about the control that was used, not about something else on its page.
    pub is_about_action: bool,
    /// That control, which may show on other pages too.
    pub slot: Option<Slot>,
}

#[derive(Debug, Clone)]
pub struct Place {
    pub url: String,
    pub locator: Locator,
    pub source: SourceHint,
}

/// How to look for a place in the project's source.
#[derive(Debug, Clone)]
pub enum SourceHint {
    Control(ControlHint),
    Route { method: String, path: String },
    Text(String),
    Known { file: String, line: Option<u32> },
}

/// What a second angle needs to have, beyond the claim's places.
#[derive(Debug, Clone)]
pub enum Subject {
    None,
    Request(Box<Request>),
    Address(Box<Ask>, Option<Referrer>),
    Text(String),
    Axe(Box<AxeNode>),
}

/// A claim that does not know yet where it was seen.
pub struct Draft {
    fault: Fault,
    stream: Stream,
    severity: Severity,
    title: String,
    summary: String,
}

impl Claim {
    pub fn of(rule: &Rule, severity: Severity, cause: &str, title: String, summary: String) -> Draft {
        Draft {
            fault: Fault { rule: rule.id.to_owned(), cause: digest(cause) },
            stream: rule.stream,
            severity,
            title,
            summary,
        }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub fn by(mut self, angle: Angle) -> Self {
        self.evidence.angle = angle;
        self
    }

    /// Adds the route that is to blame, for the sake of its file and line.
    pub fn with_route(mut self, method: &str, url: &Url) -> Self {
        let page = self.places.first().map_or_else(|| url.to_string(), |place| place.url.clone());
        self.places.push(Place { url: page, ..Place::route(method, url) });
        self
    }
}

impl Place {
    fn element(url: &str, locator: &Locator, control: Option<&Control>, href: Option<&str>) -> Self {
        let last_step = locator.selector.rsplit(' ').next().unwrap_or_default();
        let hint = ControlHint {
            id: last_step.strip_prefix('#').map(str::to_owned),
            label: locator.label.clone(),
            handler: control.and_then(|control| control.fault.as_ref()).map(|fault| fault.code.clone()),
            href: href.map(str::to_owned),
            page_path: Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default(),
        };
        Self { url: url.to_owned(), locator: locator.clone(), source: SourceHint::Control(hint) }
    }

    fn route(method: &str, url: &Url) -> Self {
        let locator = Locator { selector: String::new(), label: format!("{method} {}", url.path()) };
        Self {
            url: url.to_string(),
            locator,
            source: SourceHint::Route { method: method.to_owned(), path: url.path().to_owned() },
        }
    }
}

fn test_of(trail: &Trail, angle: Angle, fault: Fault) -> Check {
    match angle {
        Angle::Http => Check::Http(HttpCheck {
            method: "GET".to_owned(),
            path: trail.path.clone(),
            expect_no: Some(fault),
            ..HttpCheck::default()
        }),
        _ => trail.test(fault),
    }
}

impl Draft {
    /// Names a rule that is one of a family, as each of axe's is.
    pub fn named(mut self, rule: String) -> Self {
        self.fault.rule = rule;
        self
    }

    fn finish(self, angle: Angle, test: Check, place: Place) -> Claim {
        let Self { fault, stream, severity, title, summary } = self;
        Claim {
            fault,
            stream,
            severity,
            title,
            evidence: Evidence { angle, summary },
            test,
            places: vec![place],
            subject: Subject::None,
            is_about_action: false,
            slot: None,
        }
    }

    fn seen(self, seen: &Observation, place: Place) -> Claim {
        let test = test_of(&seen.trail, seen.angle, self.fault.clone());
        self.finish(seen.angle, test, place)
    }

    /// On the control that was used, or on the page if none was.
    pub fn at_action(self, seen: &Observation) -> Claim {
        let place = match (&seen.action, seen.trail.uses.last()) {
            (Some(action), _) => {
                Place::element(seen.url.as_str(), &action.control.locator, Some(&action.control), None)
            }
            (None, Some(locator)) => Place::element(seen.url.as_str(), locator, None, None),
            (None, None) => Place::route("GET", &seen.url),
        };
        Claim { is_about_action: true, ..self.seen(seen, place) }
    }

    /// On an element of the page as it was afterwards.
    pub fn at_element(self, seen: &Observation, locator: &Locator) -> Claim {
        let view = seen.view.as_ref();
        let control = view.and_then(|view| view.controls.iter().find(|control| control.locator == *locator));
        self.seen(seen, Place::element(view.map_or(seen.url.as_str(), |view| &view.url), locator, control, None))
    }

    /// On the link that leads to `url`: the fault is gone when the link is corrected, too.
    pub fn at_link(self, from: &Referrer, url: &Url) -> Claim {
        let test = test_of(&from.trail, from.angle, self.fault.clone());
        self.finish(Angle::Http, test, Place::element(&from.page, &from.locator, None, Some(path_of(url))))
    }

    /// On an address itself, met by way of `from`.
    pub fn at_address(self, fetched: &Fetched, from: Option<&Referrer>) -> Claim {
        let ask = &fetched.ask;
        let test = Check::Http(HttpCheck {
            method: ask.method.clone(),
            path: path_of(&ask.url).to_owned(),
            json: ask.body.as_ref().and_then(|body| serde_json::from_str(body).ok()),
            headers: ask.headers.iter().filter(|(name, _)| name != "content-type").cloned().collect(),
            expect_no: Some(self.fault.clone()),
            ..HttpCheck::default()
        });
        let mut claim = self.finish(Angle::Http, test, Place::route(&ask.method, &ask.url));
        claim.places.extend(from.map(|from| Place::element(&from.page, &from.locator, None, Some(path_of(&ask.url)))));
        claim.about(Subject::Address(Box::new(ask.clone()), from.cloned()))
    }
}
