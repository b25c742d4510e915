//! Uses the controls that the plan has queued, and probes the endpoints that none of them reached.

use super::Explorer;
use crate::checks::{self, Followed};
use crate::discover::plan::{Job, Turn};
use crate::lab::{LOG_LAG, Lab};
use crate::observation::{Breakdown, Observation, Referrer};
use crate::page::{Lens, NOT_FOUND_AGAIN};
use crate::site::http::{Ask, Fetched};
use crate::site::policy::Stance;
use crate::site::risk::Risk;
use crate::site::view::{Kind, Role};
use crate::site::{path_of, shape};

/// Jobs taken at a time. Their results are taken in by order of queueing, which keeps runs repeatable.
const BATCH: usize = 96;
/// Links, plain fields and what can be undone leave the page as it was, so several can share one load.
const SHARING_A_LOAD: usize = 12;

/// The answer to an htmx partial when the request does not say that it is one.
pub async fn undressed(lab: &Lab, fetched: &Fetched) -> Option<Fetched> {
    let is_partial = fetched.ask.headers.iter().any(|(name, _)| name == "hx-request");
    if is_partial && fetched.is_ok() { Some(lab.fetch(Ask::get(fetched.ask.url.clone())).await) } else { None }
}

fn place_in_batch(job: &Job) -> (usize, String, bool) {
    (job.trail.uses.len(), job.trail.path.clone(), job.disturbs)
}

/// Neighbours that can share a load.
fn runs_of<'a>(jobs: &'a [&'a Job]) -> impl Iterator<Item = &'a [&'a Job]> {
    let state = |job: &Job| job.trail.split_last().map(|(state, _)| state);
    let runs = jobs.chunk_by(move |first, second| !first.disturbs && state(first) == state(second));
    runs.flat_map(|run| run.chunks(SHARING_A_LOAD))
}

impl Explorer<'_> {
    /// Works through one batch of controls. False if there was none.
    pub(super) async fn use_controls(&mut self, stance: Stance) -> bool {
        let mut jobs = self.plan.take(stance, BATCH);
        let (lab, lens) = (self.lab, self.lens(stance));
        jobs.sort_by_cached_key(place_in_batch);
        let early: Vec<_> = jobs.iter().map(|job| self.ahead.claim(&job.trail)).collect();
        self.offer_queued();
        let due: Vec<_> = jobs.iter().zip(&early).filter(|(_, early)| early.is_none()).map(|(job, _)| job).collect();
        self.uses.set(self.uses.get() + jobs.len() - due.len());
        let results = lab.each(runs_of(&due), async |run| {
            let _turn = self.ahead.turn().await;
            let mut page = None;
            let mut results = Vec::new();
            for job in run {
                let stance = if job.risk == Risk::None && !job.after_risk { Stance::Exploring } else { stance };
                let seen = self.in_time(lab.observe_in(&mut page, &job.trail, Lens { stance, ..lens })).await;
                page.take_if(|_| seen.is_none());
                self.uses.set(self.uses.get() + 1);
                self.report_progress(&job.name());
                results.push(seen);
            }
            lab.return_page(page);
            results
        });
        let mut results = results.await.into_iter().flatten();
        for (job, early) in jobs.iter().zip(early) {
            let seen = match early {
                Some(coming) => coming.await.ok(),
                None => results.next().flatten(),
            };
            seen.iter().for_each(|seen| self.take_in_use(job, seen, stance));
        }
        !jobs.is_empty()
    }

    /// Where writes are allowed, what a control meets would depend on when it is used.
    pub(super) fn offer_queued(&self) {
        let may_go_ahead = |job: &&Job| !self.lab.site.policy.writes && job.risk == Risk::None && !job.after_risk;
        let mut jobs: Vec<_> = self.plan.waiting().filter(may_go_ahead).collect();
        jobs.retain(|job| !self.ahead.has_begun(&job.trail));
        jobs.sort_by_cached_key(|job| place_in_batch(job));
        self.ahead.offer(runs_of(&jobs).map(|run| run.iter().map(|job| job.trail.clone()).collect()));
    }

    fn take_in_use(&mut self, job: &Job, seen: &Observation, stance: Stance) {
        let site = &self.lab.site;
        if self.lists_inputs {
            self.journal.inputs.note_observation(site, seen);
        }
        if !self.plan.settle(site, job, seen, stance) {
            return;
        }
        self.record.add(checks::judge_page(site, seen), Some(&job.slot));
        self.record.trace_observation(site, seen);
        self.endpoints.absorb(site, seen);
        self.journal.note(site, seen);
        for socket in &seen.traffic.held_frames {
            let path = url::Url::parse(socket).map_or_else(|_| socket.clone(), |url| url.path().to_owned());
            self.record.gap(format!("A websocket frame to {path}"), crate::site::policy::NO_CONSENT);
        }
        if let Some(Breakdown::Unreached(why)) = seen.breakdown.as_ref().filter(|_| seen.reached)
            && why != NOT_FOUND_AGAIN
        {
            self.record.gap(format!("What follows from {}", job.name()), why);
        }
        let Some((control, outcome)) = seen.used() else { return };
        for address in seen.traffic.popups.iter().map(String::as_str).chain(outcome.effect("link")) {
            let from = Referrer {
                trail: job.trail.clone(),
                page: seen.url.to_string(),
                locator: control.locator.clone(),
                role: Role::Link,
                angle: seen.angle,
            };
            match site.own(address) {
                Some(url) if control.kind == Kind::Click && control.form.is_none() => self.add_address(url, Some(from)),
                Some(_) => {}
                None => self.list_other_site(address),
            }
        }
        let Some(view) = seen.view.as_ref().filter(|_| seen.status.is_none_or(|status| status < 400)) else { return };
        let Some(arrived) = site.own(&view.url) else { return };
        let posted = seen
            .traffic
            .exchanges
            .iter()
            .any(|exchange| exchange.request.main_frame && exchange.request.final_method != "GET");
        let route = |url: &url::Url| (url.path().to_owned(), shape::hash_route(url).map(str::to_owned));
        if outcome.navigated && !posted {
            // It is a page like any other, which is reached more cheaply by its address.
            return self.add_address(arrived, None);
        }
        if !outcome.navigated && route(&arrived) != route(&seen.url) {
            self.routes.push((job.trail.clone(), view.clone()));
            self.add_links(seen, view);
            if !self.addresses.is_known(&arrived) {
                self.addresses.client_side.insert(arrived.clone());
            }
            return self.add_address(arrived, None);
        }
        self.add_links(seen, view);
        if seen.withheld().is_none() && job.risk != Risk::EndsSession {
            self.plan_controls(&job.trail, view, Turn::after_risk(job.after_risk || job.risk != Risk::None));
            if job.risk == Risk::None && (view.revealed.is_some() || !outcome.said.is_empty()) {
                self.plan.go_on(site, job, control, view);
            }
            if job.risk == Risk::None
                && outcome.noticeable().is_some()
                && !outcome.navigated
                && control.is_pressed()
                && path_of(&arrived) == job.trail.path
            {
                self.repeatable.push(job.trail.clone());
            }
        }
    }

    /// Takes in the client-side routes that clicks led to. This waits until their addresses have been
    /// tried, so that only a route that cannot be loaded directly is reached by its clicks.
    pub(super) fn take_in_routes(&mut self) {
        for (trail, view) in std::mem::take(&mut self.routes) {
            self.plan_controls(&trail, &view, Turn::Plain);
        }
    }

    /// False if there was nothing to probe.
    pub(super) async fn probe_endpoints(&mut self, stance: Stance) -> bool {
        let lab = self.lab;
        let probes = self.endpoints.take_probes(&lab.site, stance);
        // Writes go one at a time, in their order: the least destructive first.
        for batch in probes.chunks(if stance == Stance::Final { 1 } else { BATCH }) {
            let answers = lab.each(batch, async |probe| {
                let fetched = self.in_time(lab.fetch(probe.ask.clone())).await?;
                Some((undressed(lab, &fetched).await, fetched))
            });
            for (probe, answer) in batch.iter().zip(answers.await) {
                let Some((undressed, fetched)) = answer else {
                    self.endpoints.settle(probe.name.clone(), Some(crate::options::OUT_OF_TIME));
                    continue;
                };
                let from = probe.from.as_ref();
                self.report_progress(&probe.name);
                // A documented route that answers 404 has no such thing just now, which is no fault.
                let no_such_thing = from.is_none() && fetched.status == Some(404);
                if no_such_thing || (probe.guessed && fetched.status.is_some_and(|status| status >= 500)) {
                    self.record.excused.push(fetched.started..fetched.started + fetched.elapsed + LOG_LAG);
                    let why = if no_such_thing {
                        "it answered 404 to the values that the audit made up"
                    } else {
                        "it answered a server error to ids that the audit made up"
                    };
                    self.endpoints.settle(probe.name.clone(), Some(why));
                    continue;
                }
                let followed = Followed { fetched: &fetched, from, disguise: None, undressed: undressed.as_ref() };
                self.record.add_probed(checks::judge_address(&lab.site, &followed), &probe.name);
                self.record.trace_fetch(&fetched, from);
                self.endpoints.probed(probe.name.clone(), &fetched);
            }
        }
        !probes.is_empty()
    }
}
