//! Visits pages in the browser, and uses their controls while each is still loaded.

use std::cell::RefCell;
use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use super::Explorer;
use crate::checks;
use crate::discover::plan::{Job, Plan, Slot, Turn};
use crate::observation::{Observation, Trail};
use crate::page::{Lens, Page};
use crate::site::http::Fetched;
use crate::site::path_of;
use crate::site::policy::Stance;
use crate::site::risk::Risk;

/// More would keep one tab at work while the others wait for the batch to end.
const USED_AT_ONCE: usize = 24;
/// For an earlier page of the same group, which has the first right to the controls that they share.
const PATIENCE: Duration = Duration::from_millis(1500);

/// For each page of a batch: its scope, and its controls once it has been seen.
type Claimed = RefCell<Vec<(String, Option<HashSet<Slot>>)>>;

impl Explorer<'_> {
    /// `None` for a page whose turn the deadline cut off. The uses are kept until the plan asks for them.
    pub(super) async fn visit(&self, pages: &[Fetched], stance: Stance) -> Vec<Option<Observation>> {
        let (lab, lens) = (self.lab, self.lens(stance));
        let claimed = Claimed::new(pages.iter().map(|it| (self.scope_of(it.ask.url.as_str()), None)).collect());
        let visits = lab.each(pages.iter().enumerate(), async |(place, fetched)| {
            let _turn = self.ahead.turn().await;
            let is_own = !self.share.is_elsewhere(&fetched.ask.url);
            let (mut page, trail) = (None, Trail::to(path_of(&fetched.ask.url)));
            let looking = if is_own { lens } else { Lens { axe: None, keys: false, ..lens } };
            let seen = self.in_time(lab.observe_in(&mut page, &trail, looking)).await;
            let mut plan = Plan::default();
            let is_page =
                |seen: &&Observation| checks::disguised_not_found(&lab.site, fetched, seen.view.as_ref()).is_none();
            let jobs = seen.as_ref().filter(is_page).map(|seen| self.jobs_on(seen, &mut plan)).unwrap_or_default();
            claimed.borrow_mut()[place].1 = Some(jobs.iter().map(|job| job.slot.clone()).collect());
            if is_own && stance == Stance::Exploring && page.as_ref().is_some_and(|page| page.is_at(&trail)) {
                self.use_at_once(&mut page, unclaimed(jobs, &claimed, place).await, plan).await;
            }
            lab.return_page(page.filter(|_| seen.is_some()));
            seen
        });
        visits.await
    }

    /// Goes on, also to the controls that these reveal, for as long as the page needs no other load.
    async fn use_at_once(&self, page: &mut Option<Page>, jobs: Vec<Job>, mut plan: Plan) {
        let (lab, lens) = (self.lab, self.lens(Stance::Exploring));
        let (mut jobs, mut uses) = (VecDeque::from(jobs), 0);
        while let Some(job) = jobs.pop_front().filter(|_| uses < USED_AT_ONCE) {
            // A write would change the pages that are still to be visited, by the luck of timing.
            if job.risk != Risk::None || (job.may_write && lab.site.policy.writes) {
                continue;
            }
            if !page.as_ref().is_some_and(|page| page.is_at(&Trail::to(&job.trail.path))) {
                break;
            }
            let Some(used) = self.in_time(lab.observe_in(page, &job.trail, lens)).await else {
                *page = None;
                break;
            };
            if used.withheld().is_none() && used.used().is_some_and(|(_, outcome)| !outcome.navigated) {
                self.jobs_on(&used, &mut plan).into_iter().rev().for_each(|revealed| jobs.push_front(revealed));
            }
            self.ahead.keep(used);
            uses += 1;
        }
    }

    /// The jobs that the real plan will make of a state's own controls, unless an earlier page has them too.
    fn jobs_on(&self, seen: &Observation, plan: &mut Plan) -> Vec<Job> {
        let site = &self.lab.site;
        let is_plain = self.options.uses_pages() && seen.breakdown.is_none();
        let Some(view) = seen.view.as_ref().filter(|view| is_plain && view.url == site.url(&seen.trail.path).as_str())
        else {
            return Vec::new();
        };
        plan.absorb(site, &seen.trail, view, &self.scope_of(&view.url), Turn::Plain);
        let mut jobs = plan.take(Stance::Exploring, usize::MAX);
        jobs.retain(|job| !job.slot.0.is_empty() && !self.plan.knows(&job.slot));
        jobs.sort_by_key(|job| job.disturbs);
        jobs
    }

    /// A use that the plan never asked for may have been the one to examine a state, which no other then did.
    pub(super) fn judge_unasked_uses(&mut self) {
        for seen in self.ahead.leftovers().iter().filter(|seen| seen.used().is_some()) {
            let mut judgement = checks::judge_page(&self.lab.site, seen);
            judgement.claims.retain(|claim| !claim.is_about_action || seen.dialog.is_some());
            self.record.add(judgement, None);
        }
    }
}

/// None at all, if that cannot be told soon.
async fn unclaimed(mut jobs: Vec<Job>, claimed: &Claimed, place: usize) -> Vec<Job> {
    let start = Instant::now();
    while !jobs.is_empty() && start.elapsed() < PATIENCE {
        let earlier: Option<Vec<HashSet<Slot>>> = {
            let pages = claimed.borrow();
            pages[..place]
                .iter()
                .filter(|(scope, _)| *scope == pages[place].0)
                .map(|(_, slots)| slots.clone())
                .collect()
        };
        if let Some(earlier) = earlier {
            jobs.retain(|job| earlier.iter().all(|slots| !slots.contains(&job.slot)));
            return jobs;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    Vec::new()
}
