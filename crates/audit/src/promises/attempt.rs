//! One run through a promise's checks, in order.

use std::time::{Duration, Instant};

use reflexion_browser::Cookie;
use reflexion_core::{Check, Evidence, Screenshot, Step};
use reflexion_project::Written;

use super::expect::judge;
use super::kinds;
use super::tokens::Usage;
use super::variables::Variables;
use super::world::World;
use super::{Halt, fixtures};
use crate::page::Page;
use crate::site::policy::is_safe;

const FIRST_PAUSE: Duration = Duration::from_millis(40);
const LONGEST_PAUSE: Duration = Duration::from_millis(700);
const LONGEST_WAIT: f64 = 24.0 * 3600.0;

pub struct Attempt<'a> {
    pub world: &'a World<'a>,
    pub written: &'a Written,
    pub variables: Variables,
    pub cookies: Vec<Cookie>,
    pub page: Option<Page>,
    pub usage: Usage,
    /// The app's page or address that was last asked for.
    pub address: Option<String>,
    /// What other angles made of a failure.
    pub clues: Vec<Evidence>,
    pub screenshot: Option<Screenshot>,
    /// Which step of a browser check it has come to: its index, and its name.
    pub step: Option<(usize, String)>,
    /// A check has set something off, for which later ones may have to wait.
    pub acted: bool,
    /// A digest of what each check found, apart from those in the browser.
    pub results: Vec<String>,
}

pub fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT))
}

/// Whether it is safe to try the check again and again.
pub fn only_reads(check: &Check) -> bool {
    let reading = pattern!(
        r"(?i)(^|[\s_/.-])(list|ls|get|show|cat|status|search|find|count|read|grep|query|info|recall|head|tail|wc)($|[\s_.-])"
    );
    match check {
        Check::Http(http) => is_safe(&http.method),
        Check::Command(command) => {
            let unquoted = pattern!(r#"'[^']*'|"[^"]*""#).replace_all(&command.run, "");
            reading.is_match(&unquoted)
                && !pattern!(r"[>;&]|\b(add|create|new|set|rm|delete|remove)\b").is_match(&unquoted)
        }
        Check::Mcp(mcp) => reading.is_match(&mcp.tool),
        Check::Browser(steps) => steps.iter().all(|step| {
            use Step::*;
            matches!(step, Goto(_) | See(_) | NotSee(_) | Url(_) | Capture(_) | Within(_) | Reload | Hover(_))
        }),
        Check::Sql(_) | Check::File(_) | Check::Inspect(_) => true,
    }
}

/// Such as "GET /api/ideas".
pub fn describe(check: &Check) -> String {
    let start = |text: &str| super::expect::excerpt(&text[..text.floor_char_boundary(100)]);
    match check {
        Check::Http(http) => format!("{} {}", http.method, http.path),
        Check::Command(command) => format!("the command {}", start(&command.run)),
        Check::Sql(sql) => format!("the query {}", start(&sql.query)),
        Check::Mcp(mcp) => format!("the tool {} of {}", mcp.tool, mcp.server),
        Check::File(file) => format!("the file {}", file.path),
        Check::Browser(_) | Check::Inspect(_) => "in the browser".to_owned(),
    }
}

/// Paces the tries of something that may take a moment.
pub struct Patience {
    ends: Instant,
    pause: Duration,
}

impl Patience {
    pub fn of(limit: Duration) -> Self {
        Self { ends: Instant::now() + limit, pause: FIRST_PAUSE }
    }

    /// False once the time is up.
    pub async fn wait(&mut self) -> bool {
        let left = self.ends.saturating_duration_since(Instant::now());
        if !left.is_zero() {
            tokio::time::sleep(self.pause.min(left)).await;
            self.pause = self.pause.mul_f64(1.5).min(LONGEST_PAUSE);
        }
        !left.is_zero()
    }
}

impl<'a> Attempt<'a> {
    pub fn new(world: &'a World<'a>, written: &'a Written, record: &fixtures::Record) -> Self {
        let mut variables = world.variables();
        world.fixtures.supply(written, record, &mut variables);
        let session = world.lab.ok().filter(|_| !written.logged_out).map(|lab| lab.site.session.lock().clone());
        let cookies = session.map(|session| session.cookies.clone()).unwrap_or_default();
        let (page, usage, address, clues, screenshot, step, acted, results) = Default::default();
        Self { world, written, variables, cookies, page, usage, address, clues, screenshot, step, acted, results }
    }

    /// The error is the first check that did not pass, by its index.
    pub async fn run(&mut self, checks: std::ops::Range<usize>) -> Result<(), (usize, Halt)> {
        for index in checks {
            self.check(&self.written.checks[index]).await.map_err(|halt| (index, halt))?;
        }
        Ok(())
    }

    /// How long something that is not so yet is waited for. A negative control will not get any better.
    pub fn waiting_time(&self, written: Option<f64>, by_default: bool) -> Duration {
        let default = by_default.then_some(self.world.options.project.config.qa.within);
        written.map(seconds).or(default).filter(|_| !self.world.is_control()).unwrap_or_default()
    }

    pub async fn check(&mut self, check: &Check) -> Result<(), Halt> {
        self.step = None;
        let written = check.expect().and_then(|expect| expect.within);
        let mut patience = Patience::of(self.waiting_time(written, self.acted && only_reads(check)));
        let earlier = self.usage.clone();
        let result = loop {
            let result = self.once(check).await;
            if !matches!(result, Err(Halt::Failed { .. })) || !patience.wait().await {
                break result;
            }
            self.usage = earlier.clone();
            self.clues.clear();
        };
        self.acted |= !only_reads(check);
        result
    }

    pub async fn once(&mut self, check: &Check) -> Result<(), Halt> {
        let written = check.expect().and_then(|expect| expect.timeout);
        let timeout = written.map_or(self.world.options.project.config.qa.timeout, seconds);
        let (found, expect) = match check {
            Check::Browser(steps) => return kinds::browser::run(self, steps).await,
            Check::Http(http) => (kinds::http::run(self, http, timeout).await?, &http.expect),
            Check::Command(command) => (kinds::command::run(self, command, timeout).await?, &command.expect),
            Check::Sql(sql) => (kinds::sql::run(self, sql, timeout).await?, &sql.expect),
            Check::Mcp(mcp) => (kinds::mcp::run(self, mcp, timeout).await?, &mcp.expect),
            Check::File(file) => (kinds::file::run(self, file)?, &file.expect),
            Check::Inspect(_) => return Err(Halt::Unable("an inspection is no check of a promise".to_owned())),
        };
        judge(expect, &found, &mut self.variables)?;
        self.results.push(crate::digest::digest(&found.text));
        Ok(())
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if let (Ok(lab), Some(mut page), false) = (self.world.lab, self.page.take(), self.world.is_control()) {
            page.use_session(None);
            lab.return_page(Some(page));
        }
    }
}
