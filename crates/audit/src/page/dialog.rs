//! Tries an open dialog: where the focus goes, and whether anything closes it.

use std::time::Duration;

use reflexion_browser::{Result, VIEWPORT};
use serde::Deserialize;
use serde_json::json;

use super::Page;
use super::exercise::Manner;
use super::load::unless_navigated;
use crate::observation::{Action, DialogProbe, Use};
use crate::site::risk::{self, Risk};
use crate::site::view::Dialog;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    open: bool,
    /// `inside`, `outside` or `nowhere`.
    focus: String,
    focus_label: String,
}

impl Page {
    async fn status_of(&self, dialog: &Dialog) -> Result<Status> {
        Ok(unless_navigated(self.ask("dialogStatus", json!([dialog.locator.selector])).await)?.unwrap_or_default())
    }

    pub(super) async fn probe_dialog(&mut self, dialog: &Dialog, keys: bool) -> Result<DialogProbe> {
        self.at = None;
        let mut probe = DialogProbe {
            dialog: dialog.clone(),
            takes_focus: true,
            leaks_to: None,
            returns_focus: true,
            closes: Some(true),
        };
        if keys && dialog.modal && dialog.tab_stops > 0 {
            self.arm(false).await?;
            probe.takes_focus = self.status_of(dialog).await?.focus == "inside";
            for press in 0..(dialog.tab_stops + 3).min(40) {
                self.tab.press("Tab").await?;
                self.tell("focusStop", json!([])).await?;
                let status = self.status_of(dialog).await?;
                probe.takes_focus |= press == 0 && status.focus == "inside";
                if status.focus == "outside" && status.open {
                    probe.leaks_to = Some(status.focus_label);
                    break;
                }
            }
        }
        probe.closes = self.close(dialog).await?;
        if probe.closes == Some(true) && self.tab.activity(|activity| activity.commits == 0) {
            probe.returns_focus = self.status_of(dialog).await?.focus == "outside";
        }
        Ok(probe)
    }

    async fn close(&mut self, dialog: &Dialog) -> Result<Option<bool>> {
        self.arm(false).await?;
        self.tab.press("Escape").await?;
        self.await_effects(Duration::ZERO).await?;
        let mut buttons: Vec<_> = dialog.buttons.iter().collect();
        buttons.sort_by_key(|button| !button.closes);
        let mut all_tried = !dialog.awaits_answer
            || dialog.buttons.iter().any(|button| pattern!("(?i)close|cancel|×").is_match(&button.locator.label));
        for button in buttons.into_iter().take(8) {
            if !self.status_of(dialog).await?.open {
                return Ok(Some(true));
            }
            // With a close button that fails, it is no comfort that Save or Delete would end the dialog.
            if !button.closes && dialog.buttons.iter().any(|other| other.closes) {
                break;
            }
            if button.leaves || risk::of_label(&button.locator.label) != Risk::None {
                all_tried = false;
                continue;
            }
            let action = self.use_control(&button.locator, Manner::PLAIN).await?;
            let withheld = self
                .traffic(true)
                .await?
                .exchanges
                .iter()
                .any(|exchange| exchange.caused && exchange.request.withheld.is_some());
            all_tried &= !withheld && matches!(action, Some(Action { result: Use::Done(_) | Use::Covered(_), .. }));
        }
        if self.status_of(dialog).await?.open && dialog.modal {
            self.arm(false).await?;
            self.tab.click((3.0, f64::from(VIEWPORT.1) - 3.0), "left", 1).await?;
            // A progress dialog has no buttons, and leaves when its work is done.
            self.await_effects(if dialog.buttons.is_empty() { Duration::from_secs(3) } else { Duration::ZERO }).await?;
        }
        let open = self.status_of(dialog).await?.open;
        Ok((!open || all_tried).then_some(!open))
    }
}
