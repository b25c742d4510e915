//! Reads every address, visits every distinct page and uses every distinct control, noting claims as it goes.

mod addresses;
mod ahead;
mod carrying;
mod controls;
mod links;
mod pages;
mod record;
mod share;
mod visits;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use reflexion_core::Stream;

use self::addresses::Addresses;
use self::ahead::Ahead;
pub use self::controls::undressed;
pub use self::pages::observation_of;
pub use self::record::{Record, Trace};
use self::share::Share;
use crate::delta::Delta;
use crate::discover::endpoints::Endpoints;
use crate::discover::frontier::Frontier;
use crate::discover::piece::Piece;
use crate::discover::plan::{Plan, Turn};
use crate::discover::{openapi, sitemap};
use crate::inputs::Inputs;
use crate::journal::Journal;
use crate::lab::Lab;
use crate::observation::Trail;
use crate::options::OUT_OF_TIME;
use crate::page::{Lens, Seen};
use crate::site::http::Ask;
use crate::site::policy::Stance;
use crate::site::risk::Risk;
use crate::site::view::{Control, Kind, View};
use crate::{Options, Progress};

pub const PAGE_LIMIT: &str = "`max_pages` in reflexion.toml was reached";

pub struct Explorer<'a> {
    lab: &'a Lab,
    options: &'a Options,
    delta: &'a Delta,
    deadline: Instant,
    /// A stream will send values through the inputs.
    lists_inputs: bool,
    addresses: Addresses,
    share: Share,
    ahead: Rc<Ahead>,
    states: &'a Seen,
    /// Client-side routes that clicks led to, with the way there.
    routes: Vec<(Trail, View)>,
    /// Counted as each ends, where the plan hears of them only batch by batch.
    uses: Cell<usize>,
    pub page_limit_reached: bool,
    pub frontier: Frontier,
    pub plan: Plan,
    pub endpoints: Endpoints,
    pub record: Record,
    pub journal: Journal,
    /// Pages that were tested, and pages that could not be.
    pub pages_tested: usize,
    pub pages_failed: usize,
    /// Pages and working controls, which a soak can repeat.
    pub repeatable: Vec<Trail>,
    /// Why the work ended before it was done.
    pub stopped: Option<String>,
}

impl<'a> Explorer<'a> {
    pub fn new(lab: &'a Lab, options: &'a Options, delta: &'a Delta, states: &'a Seen, deadline: Instant) -> Self {
        Self {
            lab,
            options,
            delta,
            deadline,
            lists_inputs: [Stream::Security, Stream::Privacy].iter().any(|stream| options.streams.contains(stream)),
            addresses: Addresses::default(),
            share: Share::new(options.shard),
            ahead: Rc::new(Ahead::new(options.jobs.max(1))),
            states,
            routes: Vec::new(),
            uses: Cell::new(0),
            page_limit_reached: false,
            frontier: match () {
                () if options.links_only => Frontier::of_every_link(),
                () if options.exhaustive => Frontier::of_every_page(),
                () => Frontier::after(&options.first),
            },
            plan: Plan::after(&options.first),
            endpoints: Endpoints::default(),
            record: Record::default(),
            journal: Journal::default(),
            pages_tested: 0,
            pages_failed: 0,
            repeatable: Vec::new(),
            stopped: None,
        }
    }

    /// Works until nothing that the stance allows is left, or the deadline comes.
    pub async fn explore(&mut self, stance: Stance) {
        if self.stopped.is_none() {
            let (ahead, lens) = (self.ahead.clone(), self.lens(Stance::Exploring));
            ahead.beside(self.lab, lens, self.deadline, self.work(stance)).await;
        }
        self.judge_unasked_uses();
        self.judge_links();
    }

    async fn work(&mut self, stance: Stance) {
        if stance == Stance::Exploring {
            let _ = tokio::time::timeout_at(self.deadline.into(), self.seed()).await;
        }
        loop {
            // Controls get their turn before a large site has used up the time on pages.
            let crawled = (self.share.is_dealing || !self.plan.has_backlog()) && self.crawl().await;
            self.share.is_dealing &= crawled;
            if !crawled && !self.frontier.has_waiting() {
                self.take_in_routes();
            }
            let busy = crawled
                || self.use_controls(stance).await
                || self.follow_risky_links(stance).await
                || (self.options.uses_pages() && self.probe_endpoints(stance).await);
            self.stopped =
                self.lab.casualty().or_else(|| (Instant::now() >= self.deadline).then(|| OUT_OF_TIME.to_owned()));
            if !busy || self.stopped.is_some() {
                return;
            }
        }
    }

    async fn seed(&mut self) {
        let site = &self.lab.site;
        let landing = site.session.lock().landing.clone();
        let included = site.config.crawl.include.iter().map(|path| site.url(path));
        [site.start.clone()].into_iter().chain(landing).chain(included).for_each(|url| self.add_address(url, None));
        let (lab, options) = (self.lab, self.options);
        let needs_operations = !options.links_only && options.streams != [Stream::Accessibility];
        let described = async { if needs_operations { openapi::operations(lab).await } else { Default::default() } };
        let asking = async { tokio::join!(lab.learn_not_found(), sitemap::pages(lab), described) };
        let will_need_tabs = options.uses_pages() && self.delta.last().is_none();
        let ((), listed, (operations, document)) =
            if will_need_tabs { lab.opening_tabs_during(asking).await } else { asking.await };
        listed.into_iter().for_each(|url| self.add_address(url, None));
        self.journal.operations = operations.iter().map(|operation| operation.name.clone()).collect();
        if self.lists_inputs {
            self.journal.inputs.note_operations(site, &document, &operations);
            self.note_login_form().await;
        }
        if self.options.leads() {
            self.endpoints.add_operations(operations);
        }
    }

    pub fn pieces(&self) -> Vec<Piece> {
        self.plan.pieces().into_iter().chain(self.endpoints.pieces()).chain(self.share.pages.iter().cloned()).collect()
    }

    /// A user who is logged in is often not shown it.
    async fn note_login_form(&mut self) {
        let site = &self.lab.site;
        let login = site.config.app.login.as_ref().and_then(|login| site.start.join(login.url.as_ref()?).ok());
        let Some(url) = login else { return };
        let page = site.fetch(Ask { cookies: Some(Vec::new()), ..Ask::get(url) }).await;
        self.journal.inputs.note_reply(site, &page, &View::default(), Inputs::declared_by(&page));
    }

    /// Why pages that were found have not been reached.
    pub fn unfinished(&self) -> Option<String> {
        let is_limited = self.page_limit_reached && self.frontier.has_waiting();
        self.stopped.clone().or_else(|| is_limited.then(|| PAGE_LIMIT.to_owned()))
    }

    /// Says where inputs may have been missed.
    pub fn close_inputs(&mut self) {
        let unfinished = self.unfinished();
        let inputs = &mut self.journal.inputs;
        let known = inputs.gaps.len();
        if let Some(why) = unfinished {
            inputs.gap("The inputs of the pages that were not reached", why);
        }
        if let Err(why) = &self.lab.browser {
            inputs.gap("The inputs that scripts draw or send", format!("there is no browser: {why}"));
        }
        for (path, _) in self.journal.pages.iter().filter(|(_, page)| page.is_carried && !page.calls.is_empty()) {
            let why = "the page is unchanged, so only its markup was read; run without --delta to probe them";
            inputs.gap(format!("The inputs that scripts send from {path}"), why);
        }
        inputs.is_partial = inputs.gaps.len() > known;
        for gap in self.record.gaps.iter().filter(|gap| gap.why.contains("login") && gap.what.starts_with('/')) {
            inputs.gap(format!("The inputs of {}", gap.what), &gap.why);
        }
    }

    /// `None` if the deadline came first. The deadline is kept piece by piece, so that finished work is never lost.
    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        (Instant::now() < self.deadline).then_some(())?;
        tokio::time::timeout_at(self.deadline.into(), work).await.ok()
    }

    fn lens(&self, stance: Stance) -> Lens<'a> {
        let wants = |stream| self.options.streams.contains(&stream);
        Lens {
            axe: self.lab.axe.as_deref().ok(),
            keys: wants(Stream::Accessibility),
            dialogs: wants(Stream::Ux) || wants(Stream::Accessibility),
            second_look: wants(Stream::Ux),
            stance,
            seen: (!self.options.exhaustive).then_some(self.states),
            ..Lens::BARE
        }
    }

    fn plan_controls(&mut self, trail: &Trail, view: &View, turn: Turn) {
        let (site, scope) = (&self.lab.site, self.scope_of(&view.url));
        if self.options.streams.contains(&Stream::Ux) {
            self.plan.absorb(site, trail, view, &scope, turn);
        } else if self.options.uses_pages() || trail.uses.len() < 2 {
            let controls = view.controls.iter().filter(|control| self.serves_other_streams(control)).cloned().collect();
            self.plan.absorb(site, trail, &View { controls, ..view.clone() }, &scope, turn);
        }
    }

    /// Without a stream that looks at pages, only those are used that may put data in, or show an input.
    fn serves_other_streams(&self, control: &Control) -> bool {
        if self.options.uses_pages() {
            // A click on a plain link can only show that it is covered or swallowed, which is for `ux` to say.
            return control.kind != Kind::Link || control.is_heard();
        }
        let adds = pattern!(r"(?i)^\W*(add|new|create|save|capture|post|submit|send)\b");
        let puts_in =
            control.kind == Kind::Submit || (control.kind == Kind::Click && adds.is_match(&control.locator.label));
        let runs_script = control.htmx.is_some()
            || match control.kind {
                Kind::Link => !control.handler.is_empty(),
                Kind::Click | Kind::Submit => control.is_heard(),
                Kind::Field => control.is_addressed() || (control.delegated && control.form.is_none()),
                _ => control.is_addressed(),
            };
        control.risk() == Risk::None && ((self.lab.site.policy.writes && puts_in) || (self.lists_inputs && runs_script))
    }

    fn report_progress(&self, what: &str) {
        (self.options.progress)(Progress::Step {
            what: what.to_owned(),
            pages: self.pages_tested,
            controls: self.uses.get(),
        });
    }
}
