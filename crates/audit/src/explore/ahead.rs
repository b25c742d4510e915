//! Uses of controls that are made before the plan asks for them: during a visit, or in a tab that a batch leaves idle.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use crate::lab::Lab;
use crate::observation::{Observation, Trail};
use crate::page::Lens;

const LOOK_FOR_WORK: Duration = Duration::from_millis(10);

/// It fails if the deadline cut the use off.
pub type Coming = oneshot::Receiver<Observation>;

pub struct Ahead {
    jobs: usize,
    /// One for each tab that may be at work.
    turns: Semaphore,
    /// In runs that share a load.
    offered: RefCell<VecDeque<Vec<Trail>>>,
    begun: RefCell<Vec<(Trail, Coming)>>,
}

impl Ahead {
    pub fn new(jobs: usize) -> Self {
        Self { jobs, turns: Semaphore::new(jobs), offered: RefCell::default(), begun: RefCell::default() }
    }

    /// For the batch at hand, which goes before any work ahead.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        self.turns.acquire().await.ok()
    }

    /// Replaces what was on offer.
    pub fn offer(&self, runs: impl Iterator<Item = Vec<Trail>>) {
        *self.offered.borrow_mut() = runs.collect();
    }

    pub fn has_begun(&self, trail: &Trail) -> bool {
        self.begun.borrow().iter().any(|(other, _)| other == trail)
    }

    pub fn keep(&self, seen: Observation) {
        let _ = self.begin(seen.trail.clone()).send(seen);
    }

    fn begin(&self, trail: Trail) -> oneshot::Sender<Observation> {
        let (sender, coming) = oneshot::channel();
        self.begun.borrow_mut().push((trail, coming));
        sender
    }

    pub fn claim(&self, trail: &Trail) -> Option<Coming> {
        let mut begun = self.begun.borrow_mut();
        let place = begun.iter().position(|(other, _)| other == trail)?;
        Some(begun.swap_remove(place).1)
    }

    /// The finished uses that nobody has claimed.
    pub fn leftovers(&self) -> Vec<Observation> {
        self.offered.borrow_mut().clear();
        self.begun.take().into_iter().filter_map(|(_, mut coming)| coming.try_recv().ok()).collect()
    }

    /// Works on what is offered until `main` is done. One turn is always left to `main`.
    pub async fn beside(&self, lab: &Lab, lens: Lens<'_>, deadline: Instant, main: impl Future<Output = ()>) {
        let workers = futures_util::future::join_all((1..self.jobs).map(|_| self.work(lab, lens)));
        let work = async {
            let _ = tokio::time::timeout_at(deadline.into(), workers).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = main => {}
            () = work => {}
        }
    }

    async fn work(&self, lab: &Lab, lens: Lens<'_>) {
        loop {
            let take = |turn| Some((turn, self.offered.borrow_mut().pop_front()?));
            let Some((_turn, run)) = self.turns.try_acquire().ok().and_then(take) else {
                tokio::time::sleep(LOOK_FOR_WORK).await;
                continue;
            };
            let senders: Vec<_> = run.iter().map(|trail| self.begin(trail.clone())).collect();
            let mut page = None;
            for (trail, sender) in run.iter().zip(senders) {
                let _ = sender.send(lab.observe_in(&mut page, trail, lens).await);
            }
            lab.return_page(page);
        }
    }
}
