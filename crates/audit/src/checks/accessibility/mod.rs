//! Stream `accessibility`: WCAG 2.2 AA by axe-core, and what only pressing keys can show.

mod axe;
mod dialog_focus;
mod focus_invisible;
mod keyboard_trap;
mod mouse_only;
mod tab_order;

use crate::observation::Stop;

fn name(stop: &Stop) -> String {
    if stop.locator.label.is_empty() {
        format!("an unlabelled <{}>", stop.look.split('.').next().unwrap_or_default())
    } else {
        format!("“{}”", stop.locator.label)
    }
}
