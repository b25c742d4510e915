//! All that a run works with: the app, its log, the browser and a pool of tabs.

mod login;
mod not_found;
mod server;

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use reflexion_browser::Browser;
use reflexion_core::{Angle, Failure, Stream};

pub use self::server::NO_APP;
use self::server::Server;
use crate::observation::{Breakdown, Observation, Trail};
use crate::page::{Lens, Page};
use crate::site::Site;
use crate::site::http::{Ask, Fetched, Trouble};
use crate::site::policy::Stance;
use crate::{Options, axe};

/// A server often logs just after it has answered.
pub const LOG_LAG: Duration = Duration::from_millis(150);

pub struct Lab {
    pub site: Arc<Site>,
    pub server: Server,
    /// Or why there is none.
    pub browser: Result<Browser, String>,
    /// Its source, or why there is none.
    pub axe: Result<String, String>,
    jobs: usize,
    idle: Mutex<Vec<Page>>,
    logging_in: tokio::sync::Mutex<()>,
}

pub fn failure(reason: impl Into<String>) -> Failure {
    Failure { reason: reason.into(), output: Vec::new() }
}

async fn launch(site: &Site, options: &Options) -> reflexion_browser::Result<Browser> {
    let only_host = site.start.host_str().filter(|_| options.offline && options.allow_hosts.is_empty());
    let gate = site.policy.gate(Stance::Exploring);
    Browser::launch(&reflexion_browser::find()?, gate, only_host).await
}

impl Lab {
    /// Starts the app, and the browser if it or a login form needs one, and logs in.
    pub async fn set_up(options: &Options, needs_browser: bool) -> Result<Self, Failure> {
        options.check_host().map_err(failure)?;
        let (start, server) = Server::start(options).await?;
        let site = Arc::new(Site::new(start, options).map_err(failure)?);
        let has_form = site.config.app.login.as_ref().is_some_and(|login| !login.fields.is_empty());
        let launching = async {
            if !needs_browser && !has_form {
                return Err(reflexion_browser::Error::NotFound("no browser was started".to_owned()));
            }
            launch(&site, options).await
        };
        let (browser, first) = tokio::join!(launching, site.fetch(Ask::get(site.start.clone())));
        let lab = Self {
            browser: browser.map_err(|error| error.to_string()),
            axe: if options.streams.contains(&Stream::Accessibility) {
                axe::source()
            } else {
                Err("it was not asked for".to_owned())
            },
            site,
            server,
            jobs: options.jobs.max(1),
            idle: Mutex::default(),
            logging_in: tokio::sync::Mutex::default(),
        };
        if let Some(Trouble::Refused(cause)) = &first.trouble {
            return Err(lab.failure(format!("nothing answers at {}: {cause}", lab.site.start)));
        }
        lab.log_in().await.map_err(|why| lab.failure(format!("the login failed: {why}")))?;
        Ok(lab)
    }

    /// For a run that began without one.
    pub async fn start_browser(&mut self, options: &Options) {
        if self.browser.is_err() {
            self.browser = launch(&self.site, options).await.map_err(|error| error.to_string());
        }
    }

    /// A failure that shows the app's last output.
    pub fn failure(&self, reason: String) -> Failure {
        Failure { reason, output: self.server.last_output() }
    }

    /// Why the run cannot go on, if the app or the browser has died.
    pub fn casualty(&self) -> Option<String> {
        let app = self
            .server
            .gone_for_good()
            .map(|how| format!("the app stopped during the audit, and did not stay up when started again ({how})"));
        app.or_else(|| {
            self.browser.as_ref().is_ok_and(Browser::is_gone).then(|| "the browser stopped during the audit".to_owned())
        })
    }

    /// Works on as many items at a time as there are jobs, and keeps their order.
    pub async fn each<I, T>(&self, items: impl IntoIterator<Item = I>, work: impl AsyncFn(I) -> T) -> Vec<T> {
        let work = &work;
        let numbered = stream::iter(items).enumerate().map(|(index, item)| async move { (index, work(item).await) });
        let mut results: Vec<_> = numbered.buffer_unordered(self.jobs).collect().await;
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    pub async fn take_page(&self) -> Result<Page, String> {
        let idle = self.idle.lock().pop();
        match idle {
            Some(page) => Ok(page),
            None => self.new_page().await,
        }
    }

    async fn new_page(&self) -> Result<Page, String> {
        Page::open(self.browser.as_ref().map_err(Clone::clone)?, self.site.clone())
            .await
            .map_err(|error| error.to_string())
    }

    /// Opens tabs for later, for as long as `work` waits for the app.
    pub async fn opening_tabs_during<T>(&self, work: impl Future<Output = T>) -> T {
        let is_done = Cell::new(false);
        let opening = async {
            for _ in 0..self.jobs {
                self.return_page(self.new_page().await.ok());
                if is_done.get() {
                    break;
                }
            }
        };
        let working = async {
            let result = work.await;
            is_done.set(true);
            result
        };
        tokio::join!(working, opening).0
    }

    pub fn return_page(&self, page: Option<Page>) {
        self.idle.lock().extend(page.filter(|page| !page.broken));
    }

    /// Closes the idle tabs that would go on polling or painting while something is measured alone.
    pub async fn close_restless_pages(&self) {
        let pages = std::mem::take(&mut *self.idle.lock());
        let still = self.each(pages, async |page| page.is_still().await.then_some(page)).await;
        for mut page in still.into_iter().flatten() {
            page.forget_state();
            self.return_page(Some(page));
        }
    }

    pub fn close_idle_pages(&self) {
        self.idle.lock().clear();
    }

    pub async fn observe(&self, trail: &Trail, lens: Lens<'_>) -> Observation {
        let mut page = None;
        let seen = self.observe_in(&mut page, trail, lens).await;
        self.return_page(page);
        seen
    }

    /// Observes in the tab in `slot`, taking one if it is empty, and logs in again if the session was lost.
    pub async fn observe_in(&self, slot: &mut Option<Page>, trail: &Trail, lens: Lens<'_>) -> Observation {
        let mut logins = 0;
        loop {
            self.server.revive().await;
            let started = Instant::now();
            let page = match slot.take().filter(|page| !page.broken) {
                Some(page) => Ok(page),
                None => self.take_page().await,
            };
            let generation = self.site.session.lock().generation;
            let mut seen = match page {
                Ok(page) => slot.insert(page).observe(trail, lens).await,
                Err(why) => Observation {
                    breakdown: Some(Breakdown::Unreached(why)),
                    ..Observation::new(trail.clone(), self.site.url(&trail.path), Angle::Browser)
                },
            };
            // Another tab's click may have killed the app before this one got to its control.
            let lost_the_app = seen.breakdown.is_some() && self.server.died_since(started).is_some();
            if !lost_the_app && (!self.was_turned_away(&seen) || !self.renew_login(generation).await) {
                self.mark_misrouted(&mut seen).await;
                return seen;
            }
            logins += 1;
            if logins > login::MAX_RETRIES {
                seen = Observation::new(seen.trail, seen.url, seen.angle);
                return Observation { breakdown: Some(Breakdown::Unreached(login::KEEPS_ENDING.to_owned())), ..seen };
            }
            slot.iter_mut().for_each(Page::forget_state);
        }
    }

    /// Like [`Site::fetch`], but logs in again if the session was lost.
    pub async fn fetch(&self, ask: Ask) -> Fetched {
        for _ in 0..login::MAX_RETRIES {
            self.server.revive().await;
            let generation = self.site.session.lock().generation;
            let fetched = self.site.fetch(ask.clone()).await;
            if matches!(fetched.trouble, Some(Trouble::Refused(_))) {
                // Its end may take a moment to be noticed.
                tokio::time::sleep(LOG_LAG).await;
                if self.server.died_since(fetched.started).is_some() {
                    continue;
                }
            }
            if !self.turns_away(&fetched.ask.url, &fetched.final_url, fetched.status)
                || !self.renew_login(generation).await
            {
                return fetched;
            }
        }
        self.site.fetch(ask).await
    }
}
