//! What the tabs of one run have examined, so that none examines it again.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use serde_json::Value;

/// Beyond it, new kinds of element are judged on every page.
const MAX_LIKENESSES: usize = 100_000;

#[derive(Default)]
pub struct Seen {
    states: Mutex<HashSet<String>>,
    /// axe's verdicts by likeness: see `js/likeness.js`. Null where alike elements have got different ones.
    verdicts: Mutex<HashMap<String, Value>>,
}

impl Seen {
    /// True the first time that it is given a digest.
    pub fn is_new(&self, state: String) -> bool {
        self.states.lock().insert(state)
    }

    pub(super) fn recall<'a>(&self, likenesses: impl Iterator<Item = &'a String>) -> HashMap<&'a String, Value> {
        let verdicts = self.verdicts.lock();
        likenesses.filter_map(|it| Some((it, verdicts.get(it).filter(|known| !known.is_null())?.clone()))).collect()
    }

    pub(super) fn learn(&self, lessons: HashMap<String, Value>) {
        let mut verdicts = self.verdicts.lock();
        for (likeness, lesson) in lessons {
            let has_room = verdicts.len() < MAX_LIKENESSES;
            match verdicts.get_mut(&likeness) {
                Some(known) if *known != lesson => *known = Value::Null,
                None if has_room => drop(verdicts.insert(likeness, lesson)),
                _ => {}
            }
        }
    }
}
