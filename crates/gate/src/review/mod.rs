//! Looking back: at what a tool returned, at how well the gate scores, and at whether its rules were kept.

mod calibration;
mod checkpoint;
mod result;

pub use calibration::{Labels, Report, calibrate};
pub use checkpoint::{Checkpoint, Condition, Kind, checkpoint};
use reflexion_core::gate::{Assessment, Step};
pub use reflexion_quality::statistics::Bin;
pub use result::{Inspection, inspect};

use crate::policy::{Matched, Ruling};
use crate::{Gate, risk};

/// What the policy makes of a step's action alone. No ticket is opened, and no approval used.
fn rule_on_action(gate: &Gate, step: &Step) -> Ruling {
    let step =
        Step { agent: step.agent.clone(), action: step.action.clone(), cwd: step.cwd.clone(), ..Step::default() };
    let rules = Matched::new(&gate.settings.policy, &step);
    let setting = gate.setting_of(&step, &rules);
    rules.rule(&Assessment::default(), &risk::concerns(&step, &setting, Vec::new()))
}

/// The first few, and how many more there are.
fn some_of<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    reflexion_core::first_few(items.into_iter().map(|item| item.to_string()), 5)
}
