//! What all probes share: the endpoints with their usual replies, the main user, the deadline.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use reflexion_core::Inspection;
use reflexion_core::rules::Rule;

use super::listener::Listener;
use crate::inputs::{Endpoint, Field, Kind, Reply, Sender, Slot, usual_value};
use crate::lab::Lab;
use crate::options::OUT_OF_TIME;
use crate::scene::Scene;
use crate::site::path_of;
use crate::site::policy::host_is_allowed;

/// Some twenty requests a field would take minutes.
const TOO_SLOW: Duration = Duration::from_secs(5);
const MAX_FIELDS: usize = 60;
const MAX_FAILURES: usize = 200;

pub struct Target<'a> {
    pub endpoint: &'a Endpoint,
    /// Its reply to valid values.
    pub usual: Reply,
    /// It stopped answering, or asked the audit to slow down.
    is_lost: std::cell::Cell<bool>,
}

impl Target<'_> {
    /// The path and query that gave the usual reply.
    pub fn address(&self) -> &str {
        self.usual.url.as_ref().map_or("", path_of)
    }
}

pub struct Prober<'a> {
    pub scene: &'a Scene<'a>,
    pub lab: Option<&'a Lab>,
    pub owner: Sender<'a>,
    /// Or why the app cannot be given its address.
    pub listener: Result<&'a Listener, &'a str>,
    pub targets: Vec<Target<'a>>,
    /// The app's own script files, by path.
    pub scripts: Vec<(&'a str, Reply)>,
    /// By endpoint, a server error that a probe brought about, and the field and value that did it.
    pub failures: RefCell<BTreeMap<String, (Field, String, Reply)>>,
    pub found: RefCell<Inspection>,
}

/// Letters that no page holds by chance and no encoding changes. They also make a name in a script, and a host's.
pub fn marker() -> String {
    let random = RandomState::new().hash_one(());
    "rx".chars().chain(random.to_le_bytes().map(|byte| char::from(b'a' + byte % 26))).collect()
}

pub const SERVES_FOLDER: &str = "the audit served the folder itself; audit the deployed site by its URL";

/// Whether a refusal may be of what was sent, and not of who sent it: a made-up login, address or id.
fn may_refuse_values(endpoint: &Endpoint, reply: &Reply) -> bool {
    let is_the_audits =
        |field: &Field| matches!(field.kind, Kind::Url | Kind::Host) || (field.is_made_up && !endpoint.writes());
    endpoint.is_entrance() || (reply.status == 403 && endpoint.fields.iter().any(is_the_audits))
}

impl<'a> Prober<'a> {
    pub fn new(scene: &'a Scene<'a>, listener: &'a Result<Listener, String>, found: Inspection) -> Self {
        let lab = scene.world.lab.ok();
        let listener = match lab.is_none_or(|lab| host_is_allowed(&lab.site.start, &[])) {
            true => listener.as_ref().map_err(String::as_str),
            false => Err("the app is on another machine, and the audit listens only on its own loopback"),
        };
        let mut owner = Sender::new(lab, &scene.journal.inputs);
        if let Ok(listener) = listener {
            owner.address = format!("http://{}/", listener.host);
        }
        Self {
            scene,
            lab,
            owner,
            listener,
            targets: Vec::new(),
            scripts: Vec::new(),
            failures: RefCell::default(),
            found: found.into(),
        }
    }

    pub fn wants(&self, rule: &Rule) -> bool {
        self.scene.world.options.wants(&[rule])
    }

    /// The server that the audit chose for a folder of static files is not the one that its owner deploys.
    pub fn serves_folder(&self) -> bool {
        let options = self.scene.world.options;
        options.has_source() && options.project.detected == Some(reflexion_project::Stack::StaticFiles)
    }

    /// The lab, if there is one and the rule is asked for.
    pub fn lab_for(&self, rule: &Rule) -> Option<&'a Lab> {
        self.lab.filter(|_| self.wants(rule))
    }

    /// Works on several items at a time, in their order, until the deadline.
    pub async fn each<I, T>(&self, items: impl IntoIterator<Item = I>, work: impl AsyncFn(I) -> T) -> Vec<T> {
        let (work, deadline) = (&work, self.scene.deadline);
        let timed = stream::iter(items).enumerate().map(|(index, item)| async move {
            (Instant::now() < deadline).then_some(())?;
            Some((index, tokio::time::timeout_at(deadline.into(), work(item)).await.ok()?))
        });
        let mut done: Vec<_> = timed.buffer_unordered(self.scene.world.options.jobs.max(1)).collect().await;
        if done.iter().any(Option::is_none) {
            super::all_rules().iter().for_each(|rule| self.cannot_tell(rule, "Some security probes", OUT_OF_TIME));
        }
        done.sort_by_key(|done| done.as_ref().map(|(index, _)| *index));
        done.into_iter().flatten().map(|(_, result)| result).collect()
    }

    /// Learns the usual reply of each endpoint that may be probed, and lists the others as gaps.
    pub async fn take_up(&mut self, endpoints: impl Iterator<Item = &'a Endpoint>) {
        let taken = self.each(endpoints, async |endpoint| {
            let has_fields = self.fields(endpoint).next().is_some();
            if endpoint.tool.is_some() && !has_fields && (endpoint.writes() || !endpoint.fields.is_empty()) {
                return None;
            }
            let why = match self.owner.refusal(endpoint) {
                Some(why) => why.to_owned(),
                None => {
                    let usual = self.owner.send(endpoint, &[]).await;
                    match &usual.trouble {
                        Some(trouble) => format!("it {trouble}"),
                        None if usual.elapsed > TOO_SLOW => "it takes over 5 s to answer".to_owned(),
                        None if self.owner.is_turned_away(&usual) && !may_refuse_values(endpoint, &usual) => {
                            "it refused the audit's login, or there was none".to_owned()
                        }
                        None => return Some(Target { endpoint, usual, is_lost: false.into() }),
                    }
                }
            };
            if has_fields || endpoint.writes() {
                self.leave(endpoint, &why);
            }
            None
        });
        let taken: Vec<_> = taken.await.into_iter().flatten().collect();
        for Target { endpoint, usual, .. } in taken.iter().filter(|target| !target.endpoint.is_guess) {
            if self.fields(endpoint).nth(MAX_FIELDS).is_some() {
                self.gap(format!("More inputs of {}", endpoint.name()), "its first 60 were probed");
            }
            if endpoint.writes() && !endpoint.is_entrance() && (400..500).contains(&usual.status) {
                let why = format!("it answered {} to the audit's values, so probes may not get far", usual.status);
                self.gap(format!("What lies behind the validation of {}", endpoint.name()), why);
            }
        }
        self.targets.extend(taken);
    }

    pub async fn read_scripts(&mut self) {
        let paths = &self.scene.journal.inputs.scripts;
        self.scripts = self.each(paths, async |path| (path.as_str(), self.owner.get(path).await)).await;
    }

    pub fn fields<'e>(&self, endpoint: &'e Endpoint) -> impl Iterator<Item = &'e Field> + use<'e, 'a>
    where
        'a: 'e,
    {
        // A tool's numbers are checked against its schema, and may say how long it is to work.
        let is_amount =
            |field: &Field| endpoint.tool.is_some() && field.kind == Kind::Number && !field.name.ends_with("id");
        endpoint.open_fields(self.lab.map(|lab| &*lab.site)).filter(move |field| !is_amount(field))
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&Target<'a>, &'a Field)> {
        let of = |target: &Target<'a>| self.fields(target.endpoint).take(MAX_FIELDS);
        self.targets.iter().flat_map(move |target| of(target).map(move |field| (target, field)))
    }

    /// The app's own addresses that answer a GET.
    pub fn reads(&self) -> impl Iterator<Item = &Target<'a>> {
        self.targets.iter().filter(|target| target.endpoint.method == "GET" && !target.endpoint.is_guess)
    }

    pub fn usual_value(&self, field: &Field) -> String {
        usual_value(field, &self.owner.address) + if field.kind == Kind::Host { "/" } else { "" }
    }

    pub async fn send(&self, target: &Target<'_>, field: &Field, value: &str) -> Reply {
        if target.is_lost.get() {
            return Reply::default();
        }
        let reply = self.owner.send(target.endpoint, &[(field, value)]).await;
        if reply.status == 429 || (reply.status == 0 && reply.elapsed > TOO_SLOW) {
            target.is_lost.set(true);
            let slow_down = "asked the audit to slow down; try --jobs 1";
            self.leave(target.endpoint, &format!("it {}", reply.trouble.as_deref().unwrap_or(slow_down)));
        }
        // What was read from outside the app's folder is kept nowhere.
        let failed = reply.status >= 500 || (reply.status >= 400 && super::debug::has_trace(&reply.body));
        if failed && !value.contains("passwd") && self.failures.borrow().len() < MAX_FAILURES {
            let failure = || (field.clone(), value.to_owned(), reply.clone());
            self.failures.borrow_mut().entry(target.endpoint.key()).or_insert_with(failure);
        }
        reply
    }

    /// Gives the records that edit forms showed their own values back.
    pub async fn restore(&self) {
        let is_own =
            |field: &&Field| !field.is_made_up && !matches!(field.slot, Slot::Path(_)) && field.kind != Kind::Token;
        for endpoint in self.targets.iter().map(|target| target.endpoint).filter(|endpoint| endpoint.writes()) {
            let own: Vec<_> =
                endpoint.fields.iter().filter(is_own).map(|field| (field, field.value.as_str())).collect();
            if own.iter().any(|(field, _)| field.is_free_text()) {
                self.owner.send(endpoint, &own).await;
            }
        }
    }
}
