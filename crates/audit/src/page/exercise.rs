//! Uses one control as a person would, and waits for what comes of it.

use std::time::{Duration, Instant};

use reflexion_browser::{Activity, Result};
use reflexion_core::Locator;
use serde::Deserialize;
use serde_json::json;

use super::Page;
use super::load::unless_navigated;
use crate::observation::{Action, Cover, Effect, Outcome, Use};
use crate::site::policy::{STOPS_APP, Stance};
use crate::site::risk::Risk;
use crate::site::view::{Control, Kind};

pub const HIDDEN: &str = "it was never on show in a state that the audit reached";
pub const DISABLED: &str = "it was disabled in every state that the audit reached";
pub const BEHIND_OVERLAY: &str = "it is behind an overlay that the audit could not dismiss";

/// How long a control that is not there yet is waited for.
const APPEAR_WAIT: Duration = Duration::from_secs(3);
/// How long a patient use watches the page, before and after.
const WATCH: Duration = Duration::from_millis(1600);
/// The same where no script listens and none is waiting for anything.
const BRIEF_WATCH: Duration = Duration::from_millis(200);
/// A tour may have several steps to click through.
const MAX_DISMISSALS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Mouse,
    /// Enter, and Space if Enter did nothing.
    Keyboard,
}

#[derive(Debug, Clone, Copy)]
pub struct Manner {
    pub input: Input,
    /// Watch in real time before and after, instead of trusting that every cause was followed.
    pub patient: bool,
    /// Give every field of the page a new value first, not only the empty ones that feed the control.
    pub fill_page: bool,
    /// Follow a link, instead of noting where it leads.
    pub follow: bool,
}

impl Manner {
    pub const PLAIN: Self = Self { input: Input::Mouse, patient: false, fill_page: false, follow: false };
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Aim {
    pub point: Option<(f64, f64)>,
    pub problem: Option<String>,
    pub cover: String,
    cover_id: String,
    /// The cover is a layer meant to block the page.
    overlay: bool,
    clickable: bool,
    dismiss_at: Option<(f64, f64)>,
}

fn is_leaving(activity: &Activity) -> bool {
    activity.loading && !activity.departures.is_empty()
}

impl Page {
    /// Finds a control and makes it the one that the agent's next calls are about.
    pub async fn choose(&self, locator: &Locator) -> Result<Option<Control>> {
        let start = Instant::now();
        loop {
            let control: Option<Control> = self.ask("choose", json!([locator])).await?;
            if control.as_ref().is_some_and(|control| control.visible) || !self.lively || start.elapsed() > APPEAR_WAIT
            {
                return Ok(control);
            }
            tokio::time::sleep(Duration::from_millis(80)).await;
        }
    }

    /// `None` if the control is not on the page.
    pub async fn use_control(&mut self, locator: &Locator, manner: Manner) -> Result<Option<Action>> {
        self.at = None;
        let Some(mut control) = self.choose(locator).await? else { return Ok(None) };
        let stance = self.stance;
        let risk = control.risk();
        if risk == Risk::StopsApp {
            return Ok(Some(Action { control, result: Use::Unusable(STOPS_APP) }));
        }
        if !self.site.policy.writes {
            self.tab.evaluate_in_workers("globalThis.reflexionTouched = true").await;
            if risk != Risk::None {
                self.set_stance(Stance::Holding);
            }
        }
        // Without consent the gate stops what a yes would send, and the report can name it.
        self.tab.set_confirms(stance == Stance::Final || !self.site.policy.writes);
        let result = self.operate(&mut control, manner).await;
        self.set_stance(stance);
        Ok(Some(Action { control, result: result? }))
    }

    async fn operate(&mut self, control: &mut Control, manner: Manner) -> Result<Use> {
        let by_mouse = manner.input == Input::Mouse && !matches!(control.kind, Kind::Scroll | Kind::Event);
        let mut aim = if by_mouse { self.clear_the_way().await? } else { Aim::default() };
        let fills = manner.fill_page || matches!(control.kind, Kind::Click | Kind::Submit);
        let typed = fills && self.fill_fields(manner.fill_page).await?;
        if typed {
            // Typing may have drawn the control anew.
            let Some(again) = self.choose(&control.locator).await? else {
                return Ok(Use::Unusable("it went away when the fields near it were filled"));
            };
            (control.keyboard, control.disabled) = (again.keyboard, again.disabled);
        }
        if manner.patient && self.lively {
            tokio::time::sleep(WATCH).await;
        }
        if by_mouse && (typed || manner.patient) {
            aim = self.clear_the_way().await?;
        }
        match aim.problem.as_deref() {
            Some("covered") if aim.overlay => return Ok(Use::Unusable(BEHIND_OVERLAY)),
            Some("covered") => return Ok(Use::Covered(Cover { by: aim.cover, identity: aim.cover_id })),
            Some("disabled") => return Ok(Use::Unusable(DISABLED)),
            Some(_) => return Ok(Use::Unusable(HIDDEN)),
            None => {}
        }
        let point = aim.point.unwrap_or_default();
        if manner.input == Input::Keyboard && !self.ask::<bool>("focus", json!([""])).await? {
            return Ok(Use::Unusable("it takes no keyboard focus"));
        }
        // What hovering does is not what clicking does.
        if by_mouse && !matches!(control.kind, Kind::Hover | Kind::Field | Kind::Select) {
            if manner.patient {
                self.arm(false).await?;
            }
            self.tab.hover(point).await?;
            if manner.patient {
                // A tooltip comes after a delay, and anywhere in the document.
                self.await_effects(Duration::ZERO).await?;
                self.tell("noteTooltip", json!([])).await?;
            }
        }
        let watch = match manner.patient {
            true if !control.is_heard() && control.htmx.is_none() && self.is_still().await => BRIEF_WATCH,
            true => WATCH,
            false => Duration::ZERO,
        };
        self.arm(control.kind == Kind::Link && !manner.follow).await?;
        unless_navigated(self.send_input(control, manner.input, point).await)?;
        let mut outcome = self.await_outcome(watch).await?;
        if manner.input == Input::Keyboard && outcome.is_silent() {
            self.tab.press("Space").await?;
            outcome = self.await_outcome(Duration::ZERO).await?;
            outcome.effects.retain(|effect| effect.kind != "scroll");
        }
        outcome.typed = typed || matches!(control.kind, Kind::Field | Kind::Select);
        Ok(Use::Done(outcome))
    }

    /// Begins an action: from here on, what happens is recorded as its doing.
    pub(super) async fn arm(&self, hold_link: bool) -> Result<()> {
        self.tell("arm", json!([hold_link])).await?;
        self.tab.clear_activity();
        Ok(())
    }

    async fn send_input(&self, control: &Control, input: Input, point: (f64, f64)) -> Result<()> {
        match control.kind {
            Kind::Scroll | Kind::Event => self.tell("trigger", json!([])).await,
            Kind::Select => {
                if self.ask::<bool>("beginChoice", json!([])).await? {
                    self.tab.press("ArrowDown").await?;
                    self.tell("finishChoice", json!([])).await?;
                }
                Ok(())
            }
            Kind::Field => {
                let Some(text) = self.ask::<Option<String>>("fillChosen", json!([self.password()])).await? else {
                    return Ok(());
                };
                self.tab.type_text(&text).await?;
                if self.ask::<bool>("sendsOnEnter", json!([])).await? {
                    self.tab.press("Enter").await
                } else {
                    self.tell("leave", json!([])).await
                }
            }
            _ if input == Input::Keyboard => {
                self.tab.press(if control.kind == Kind::Toggle { "Space" } else { "Enter" }).await
            }
            Kind::Hover => self.tab.hover(point).await,
            Kind::DoubleClick => self.tab.click(point, "left", 2).await,
            Kind::RightClick => self.tab.click(point, "right", 1).await,
            Kind::Click | Kind::Link | Kind::Submit | Kind::Toggle => self.tab.click(point, "left", 1).await,
        }
    }

    fn password(&self) -> Option<&str> {
        let fields = &self.site.config.app.login.as_ref()?.fields;
        fields.iter().find(|(name, _)| pattern!("(?i)pass|pwd").is_match(name)).map(|(_, value)| value.as_str())
    }

    /// Aims at the chosen control, dismissing welcome overlays and banners that are in the way.
    pub(super) async fn clear_the_way(&mut self) -> Result<Aim> {
        let mut aim: Aim = self.ask("aim", json!([])).await?;
        for attempt in 0..MAX_DISMISSALS {
            if aim.problem.as_deref() != Some("covered") {
                break;
            }
            self.dismissed = true;
            self.arm(false).await?;
            match (aim.dismiss_at, aim.point, attempt) {
                (Some(button), _, 0 | 2..) => self.tab.click(button, "left", 1).await?,
                (_, _, 0 | 1) if aim.overlay || attempt == 1 => self.tab.press("Escape").await?,
                (_, Some(backdrop), 2) if aim.overlay && aim.clickable => self.tab.click(backdrop, "left", 1).await?,
                // A splash screen or a toast leaves by itself.
                _ if self.lively && attempt < 4 => self.tell("ready", json!([3000, self.known_pollers()])).await?,
                _ if attempt >= 2 => break,
                _ => {}
            }
            self.await_effects(Duration::ZERO).await?;
            aim = self.ask("aim", json!([])).await?;
        }
        Ok(aim)
    }

    /// Returns whether there was a field to fill.
    async fn fill_fields(&mut self, whole_page: bool) -> Result<bool> {
        let count: usize = self.ask("countFields", json!([whole_page])).await?;
        if count == 0 {
            return Ok(false);
        }
        self.arm(false).await?;
        for index in 0..count {
            if let Some(text) =
                self.ask::<Option<String>>("fillField", json!([index, self.password(), whole_page])).await?
            {
                self.tab.type_text(&text).await?;
            }
        }
        // A `change` that fired on the coming click would pass for the click's effect.
        self.tell("leave", json!([])).await?;
        self.await_effects(Duration::ZERO).await?;
        Ok(true)
    }

    /// Waits for the timers, requests and navigation that the armed action started.
    pub(super) async fn await_effects(&mut self, at_least: Duration) -> Result<()> {
        let start = Instant::now();
        unless_navigated(self.tell("settle", json!([at_least.as_millis()])).await)?;
        let mut seen = 0;
        while start.elapsed() < self.site.patience() {
            let (requests, leaving) =
                self.tab.activity(|activity| (activity.requests.len(), activity.commits > 0 || is_leaving(activity)));
            if requests == seen && !leaving {
                break;
            }
            seen = requests;
            let ambient = self.ambient_requests().await?;
            let idle = |activity: &Activity| {
                let open =
                    activity.requests.iter().any(|request| self.is_awaited(request) && !ambient.contains(&request.url));
                activity.commits > 0 || !(open || is_leaving(activity))
            };
            self.wait_for(self.site.patience().saturating_sub(start.elapsed()), idle).await;
            if self.tab.activity(|activity| activity.commits > 0) {
                return self.await_ready(false).await;
            }
            unless_navigated(self.tell("settle", json!([0])).await)?;
            if self.tab.activity(|activity| {
                activity.requests[seen.min(activity.requests.len())..]
                    .iter()
                    .all(|request| ambient.contains(&request.url))
            }) {
                break;
            }
        }
        Ok(())
    }

    async fn await_outcome(&mut self, watch: Duration) -> Result<Outcome> {
        self.await_effects(watch).await?;
        let mut outcome: Outcome =
            unless_navigated(self.ask::<Option<Outcome>>("outcome", json!([])).await)?.flatten().unwrap_or_default();
        outcome.shift = outcome.shift.filter(|_| !watch.is_zero());
        self.tab.activity(|activity| {
            outcome.navigated = activity.commits > 0;
            outcome.declined = activity.dialogs.iter().any(|dialog| dialog.declined);
            outcome.said.extend(activity.dialogs.iter().map(|dialog| dialog.message.clone()));
            // A followed link that was held back, or that only jumps within the page, is accounted for by the agent.
            let departs = outcome.effect("link").is_none()
                && activity
                    .departures
                    .iter()
                    .any(|address| !address.starts_with("javascript:") && !address.contains('#'));
            let outside = [
                (outcome.navigated, "opened another page"),
                (departs, "asked the browser to open an address"),
                (!activity.popups.is_empty(), "opened a window"),
                (activity.file_choosers > 0, "opened the file chooser"),
            ];
            let effects = outside.into_iter().filter(|(happened, _)| *happened);
            outcome.effects.extend(effects.map(|(_, detail)| Effect {
                kind: "browser".to_owned(),
                detail: detail.to_owned(),
                global: false,
            }));
        });
        Ok(outcome)
    }
}
