//! Follows a trail and records all that the checks need, in one pass.

use std::time::Instant;

use reflexion_browser::{Error, Result};
use reflexion_core::{Angle, Locator};
use serde_json::json;
use url::Url;

use super::exercise::Manner;
use super::load::unless_navigated;
use super::{Page, Seen};
use crate::observation::{Action, Breakdown, Observation, Trail, Use};
use crate::site::policy::Stance;
use crate::site::view::{KeyboardAccess, Kind, View};

pub const NOT_FOUND_AGAIN: &str = "it was not there when the page was loaded again";

/// What to record besides the page, its traffic and the action's effects.
#[derive(Clone, Copy)]
pub struct Lens<'a> {
    /// axe-core's source.
    pub axe: Option<&'a str>,
    pub axe_rule: Option<&'a str>,
    pub keys: bool,
    pub dialogs: bool,
    /// Try a silent control in other states.
    pub second_look: bool,
    pub patient: bool,
    /// Wait for the first tick of repeating timers, even of those that have been seen before.
    pub awaits_pollers: bool,
    pub stance: Stance,
    pub seen: Option<&'a Seen>,
}

impl Lens<'_> {
    pub const BARE: Self = Self {
        axe: None,
        axe_rule: None,
        keys: false,
        dialogs: false,
        second_look: false,
        patient: false,
        awaits_pollers: false,
        stance: Stance::Exploring,
        seen: None,
    };

    fn is_new(&self, state: String) -> bool {
        self.seen.is_none_or(|seen| seen.is_new(state))
    }
}

impl Page {
    /// Brings the tab into a state from a fresh load. False if a control on the way could not be used.
    pub async fn reach(&mut self, trail: &Trail, thorough: bool) -> Result<bool> {
        self.load(&trail.path, thorough).await?;
        self.follow(trail).await
    }

    /// Like [`Self::reach`], on a page that is as it was loaded.
    async fn follow(&mut self, trail: &Trail) -> Result<bool> {
        for locator in &trail.uses {
            if !matches!(self.use_control(locator, Manner::PLAIN).await?, Some(Action { result: Use::Done(_), .. })) {
                return Ok(false);
            }
        }
        self.at = Some(trail.clone());
        Ok(true)
    }

    pub async fn observe(&mut self, trail: &Trail, lens: Lens<'_>) -> Observation {
        let mut seen = Observation::new(trail.clone(), self.site.url(&trail.path), Angle::Browser);
        self.set_stance(lens.stance);
        self.awaits_pollers = lens.awaits_pollers;
        self.explores = lens.seen.is_some();
        let recorded = match trail.split_last() {
            None => self.survey(&mut seen, lens).await,
            Some((before, locator)) => self.exercise(&before, locator, &mut seen, lens).await,
        };
        // The record is whole, whatever becomes of the page now.
        if recorded.is_ok() && self.at.is_none() && self.undo(&seen).await.is_err() {
            self.broken = true;
        }
        if let Err(error) = recorded {
            self.at = None;
            self.broken = matches!(error, Error::Crashed | Error::Unresponsive | Error::Gone);
            seen.ended = Instant::now();
            seen.breakdown = Some(self.breakdown(&error));
        }
        seen
    }

    fn breakdown(&self, error: &Error) -> Breakdown {
        let (dialogs, unanswered, withheld) = self.tab.activity(|activity| {
            let document = activity.requests.iter().rfind(|request| request.main_frame);
            (
                activity.dialogs.len(),
                document.is_some_and(|document| document.status.is_none()),
                document.and_then(|document| document.withheld),
            )
        });
        match error {
            Error::Crashed => Breakdown::Hung("crashes its tab".to_owned()),
            Error::Unresponsive if dialogs > 10 => Breakdown::Hung("opens dialogs without end".to_owned()),
            Error::Unresponsive if unanswered => Breakdown::Hung("never answers".to_owned()),
            Error::Unresponsive => Breakdown::Hung("freezes".to_owned()),
            other => Breakdown::Unreached(withheld.map_or_else(|| other.to_string(), str::to_owned)),
        }
    }

    pub async fn scan(&mut self) -> Result<View> {
        for _ in 0..3 {
            match unless_navigated(self.ask("scan", json!([self.explores])).await)? {
                Some(view) => return Ok(view),
                None => self.await_ready(false).await?,
            }
        }
        Err(Error::Navigation("it keeps loading itself again".to_owned()))
    }

    async fn record(&mut self, seen: &mut Observation, acted: bool) -> Result<()> {
        seen.traffic = self.traffic(acted).await?;
        seen.ended = Instant::now();
        seen.status = seen
            .traffic
            .exchanges
            .iter()
            .rfind(|exchange| exchange.request.main_frame)
            .and_then(|exchange| exchange.request.status);
        seen.missing = self.missing.clone();
        seen.view = Some(self.scan().await?);
        Ok(())
    }

    async fn survey(&mut self, seen: &mut Observation, lens: Lens<'_>) -> Result<()> {
        self.load(&seen.trail.path, true).await?;
        self.record(seen, false).await?;
        let view = seen.view.as_ref().filter(|view| !view.blank && seen.status.is_some_and(|status| status < 400));
        let Some(view) = view else { return Ok(()) };
        // A welcome overlay hides the page from axe and from the keyboard.
        let behind =
            view.controls.iter().find(|control| control.covered && view.dialogs.iter().any(|dialog| dialog.modal));
        if lens.axe.is_some() || lens.keys {
            self.tell("prune", json!([])).await?;
        }
        if let Some(source) = lens.axe {
            seen.axe = Some(match lens.seen {
                Some(known) => self.run_axe_on_new(source, known).await?,
                None => self.run_axe(source, false, lens.axe_rule).await?,
            });
        }
        if let Some(control) = behind.filter(|_| lens.axe.is_some() || lens.keys) {
            self.choose(&control.locator).await?;
            self.clear_the_way().await?;
            if let (Some(source), Some(axe)) = (lens.axe, &mut seen.axe) {
                axe.violations.extend(self.run_axe(source, false, lens.axe_rule).await?.violations);
            }
        }
        if lens.keys {
            seen.walk = unless_navigated(self.walk(lens.seen).await)?;
        }
        Ok(())
    }

    async fn exercise(
        &mut self,
        before: &Trail,
        locator: &Locator,
        seen: &mut Observation,
        lens: Lens<'_>,
    ) -> Result<()> {
        let as_loaded = self.explores && self.is_at(&Trail::to(&before.path));
        let undisturbed = !lens.patient && (self.is_at(before) || (as_loaded && self.follow(before).await?));
        let mut action = None;
        // Some controls only come with a timer, which a quick load does not wait for.
        for (attempt, thorough) in [lens.patient, true].into_iter().enumerate() {
            if (undisturbed && attempt == 0) || self.reach(before, thorough).await? {
                seen.started = Instant::now();
                seen.url = Url::parse(&self.tab.address()).unwrap_or(seen.url.clone());
                seen.reached = true;
                action = self.use_control(locator, Manner { patient: lens.patient, ..Manner::PLAIN }).await?;
            }
            if thorough || action.as_ref().is_some_and(|action| !matches!(action.result, Use::Unusable(super::HIDDEN)))
            {
                break;
            }
        }
        let Some(mut action) = action else {
            seen.traffic = self.traffic(false).await?;
            seen.breakdown = Some(Breakdown::Unreached(NOT_FOUND_AGAIN.to_owned()));
            return Ok(());
        };
        let examined = self.examine(before, &mut action, seen, lens).await;
        seen.action = Some(action);
        examined
    }

    async fn examine(
        &mut self,
        before: &Trail,
        action: &mut Action,
        seen: &mut Observation,
        lens: Lens<'_>,
    ) -> Result<()> {
        let control = &action.control;
        let Use::Done(outcome) = &mut action.result else {
            seen.missing = self.missing.clone();
            return Ok(());
        };
        let only = |kinds: &[&str]| outcome.effects.iter().all(|effect| kinds.contains(&effect.kind.as_str()));
        let held_link = outcome.effect("link").is_some() && only(&["link", "idle"]);
        let plain_field = matches!(control.kind, Kind::Field | Kind::Select)
            && control.handler.is_empty()
            && only(&["field", "idle", "focus", "scroll"]);
        if held_link || (plain_field && self.ask("restoreChosen", json!([])).await?) {
            seen.traffic = self.traffic(true).await?;
            seen.ended = Instant::now();
            self.at = (!self.dismissed).then(|| before.clone());
            return Ok(());
        }
        self.record(seen, true).await?;
        let Some(view) = &seen.view else { return Ok(()) };
        // A choice that only changed some text is undone by choosing as before, so the next option needs no load.
        let only_text = view.revealed.is_none() && seen.traffic.errors.is_empty() && only(&["field", "idle", "page"]);
        if control.kind == Kind::Select && only_text && self.ask("restoreChosen", json!([])).await? {
            self.at = (!self.dismissed).then(|| before.clone());
            return Ok(());
        }
        if outcome.is_silent() {
            let explained =
                control.selected || control.fault.is_some() || seen.traffic.errors.iter().any(|error| error.caused);
            if lens.second_look
                && control.must_act()
                && !explained
                && control.promise != crate::site::view::Promise::None
            {
                self.look_again(before, control, view, outcome, lens.patient).await?;
            }
            return Ok(());
        }
        // A page reached by GET is visited in its own right.
        let posted = seen
            .traffic
            .exchanges
            .iter()
            .any(|exchange| exchange.request.main_frame && exchange.request.final_method != "GET");
        let revealed = if outcome.navigated { posted.then(|| view.signature.clone()) } else { view.revealed.clone() };
        if seen.status.is_none_or(|status| status < 400) && revealed.is_some_and(|state| lens.is_new(state)) {
            if let Some(source) = lens.axe {
                self.tell("prune", json!([])).await?;
                seen.axe = Some(self.run_axe(source, !outcome.navigated, lens.axe_rule).await?);
            }
            let opened = view.dialogs.iter().rfind(|dialog| dialog.revealed);
            if let Some(dialog) = opened.filter(|_| lens.dialogs) {
                seen.dialog = Some(self.probe_dialog(dialog, lens.keys).await?);
            } else if lens.keys && view.revealed_stops > 0 {
                seen.walk = unless_navigated(self.walk(lens.seen).await)?;
            }
        }
        if lens.keys
            && control.keyboard == KeyboardAccess::Custom
            && control.kind == Kind::Click
            && outcome.noticeable().is_some()
        {
            outcome.answers_keys = self.answers_keys(before, control, false).await?;
        }
        Ok(())
    }
}
