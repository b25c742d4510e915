//! Walks a page with the Tab key.

use reflexion_browser::Result;
use serde::Deserialize;
use serde_json::json;

use super::{Page, Seen};
use crate::observation::{Stop, Walk};

const MAX_STOPS: usize = 250;
const MAX_STYLE_CHECKS: usize = 60;
/// A date field or a media player takes this many presses to cross, at most.
const MAX_INNER_STOPS: usize = 12;
/// After so many in a row that got nowhere, the page is taken to listen to every stop.
const VAIN_STRIDES: usize = 8;

#[derive(Deserialize)]
struct Stride {
    stops: Vec<Stop>,
    done: bool,
}

fn is_help(stop: &Stop) -> bool {
    pattern!(r"(?i)\b(help|how to|keyboard|shortcuts?)\b").is_match(&stop.locator.label)
}

impl Page {
    /// `None` when the focus has left the page.
    async fn press_and_look(&self, chord: &str) -> Result<Option<Stop>> {
        // One after the other: input and scripts reach the page by different queues.
        self.tab.press(chord).await?;
        self.ask("focusStop", json!([])).await
    }

    /// With `seen`, a header or menu that has been walked on another page is stepped over, and the focus is moved
    /// without keys where no script listens.
    pub async fn walk(&mut self, seen: Option<&Seen>) -> Result<Walk> {
        self.at = None;
        let mut walk: Walk = self.ask("beginWalk", json!([])).await?;
        if walk.expected == 0 {
            return Ok(walk);
        }
        if let (Some(seen), Some(lead_in)) = (seen, walk.lead_in.take())
            && !seen.is_new(lead_in)
        {
            self.tell("skipLeadIn", json!([])).await?;
        }
        // Where in `stops` the focus last came round from the browser's own controls.
        let mut left_at = None;
        let mut inner_presses = 0;
        walk.cut_short = true;
        let mut strides_left = if seen.is_some() { VAIN_STRIDES } else { 0 };
        for _ in 0..MAX_STOPS {
            if strides_left > 0 {
                let Stride { stops, done } =
                    self.ask("stride", json!([MAX_STOPS.saturating_sub(walk.stops.len())])).await?;
                strides_left = if stops.is_empty() { strides_left - 1 } else { VAIN_STRIDES };
                walk.stops.extend(stops);
                walk.cut_short = !done;
                if done || walk.stops.len() >= MAX_STOPS {
                    break;
                }
            }
            let Some(stop) = self.press_and_look("Tab").await? else {
                if left_at.replace(walk.stops.len()).is_some()
                    || self.ask::<usize>("missedStops", json!([])).await? == 0
                {
                    walk.cut_short = false;
                    break;
                }
                continue;
            };
            match walk.stops.iter().position(|earlier| earlier.index == stop.index) {
                None => {
                    inner_presses = 0;
                    walk.stops.push(stop);
                }
                Some(_) if stop.inner_stops && inner_presses < MAX_INNER_STOPS => inner_presses += 1,
                Some(first) => {
                    let circle = &walk.stops[first..];
                    let caught = left_at.is_none_or(|left| left < first) && !walk.in_modal && !stop.inner_stops;
                    if caught && !self.escapes(circle).await? {
                        walk.trap = circle.to_vec();
                    }
                    walk.cut_short = false;
                    break;
                }
            }
        }
        if walk.trap.is_empty() {
            for stop in walk.stops.iter().filter(|stop| !stop.plainly_shown).take(MAX_STYLE_CHECKS) {
                let known = walk.unmarked.iter().any(|unmarked| unmarked.look == stop.look);
                if !known && !self.ask::<bool>("stylesShowFocus", json!([stop.index])).await? {
                    walk.unmarked.push(stop.clone());
                }
            }
        }
        Ok(walk)
    }

    /// Whether any usual key, or one that the page names, gets the focus out of these stops.
    async fn escapes(&self, circle: &[Stop]) -> Result<bool> {
        // The way out may be told by a help link inside the trap.
        if circle.iter().any(is_help) {
            for _ in circle {
                if self.press_and_look("Tab").await?.is_some_and(|stop| is_help(&stop)) {
                    self.press_and_look("Enter").await?;
                    break;
                }
            }
        }
        let named_keys: Vec<String> = self.ask("namedKeys", json!([])).await?;
        let ways = [(None, "Shift+Tab"), (Some("Escape"), "Tab")]
            .into_iter()
            .chain(named_keys.iter().map(|key| (Some(key.as_str()), "Tab")));
        for (first, then) in ways {
            for _ in 0..=circle.len() {
                for chord in first.into_iter().chain([then]) {
                    let stop = self.press_and_look(chord).await?;
                    if stop.map_or(chord == then, |stop| circle.iter().all(|caught| caught.index != stop.index)) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}
