//! Real mouse and keyboard input: the page sees trusted events and the browser's default actions.

use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use crate::keys::Chord;
use crate::{Error, Result, Tab};

impl Tab {
    /// Moves the mouse off the page at once. `None` if it is not on it.
    pub fn lift_mouse(&self) -> Option<impl Future<Output = Result<serde_json::Value>> + use<>> {
        let away = json!({"type": "mouseMoved", "x": -1, "y": -1});
        self.has_mouse.swap(false, Relaxed).then(|| self.call("Input.dispatchMouseEvent", away))
    }

    pub async fn hover(&self, (x, y): (f64, f64)) -> Result<()> {
        self.has_mouse.store(true, Relaxed);
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y})).await.map(drop)
    }

    /// Presses and releases `button` (`left` or `right`), `times` times in a row.
    pub async fn click(&self, (x, y): (f64, f64), button: &str, times: u32) -> Result<()> {
        self.has_mouse.store(true, Relaxed);
        for count in 1..=times {
            for kind in ["mousePressed", "mouseReleased"] {
                let event = json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": count});
                self.call("Input.dispatchMouseEvent", event).await?;
            }
        }
        Ok(())
    }

    /// Presses a key such as `Enter`, `Shift+Tab` or `Control+k`.
    pub async fn press(&self, chord: &str) -> Result<()> {
        let Chord { key, code, key_code, modifiers, typed } =
            Chord::parse(chord).ok_or_else(|| Error::UnknownKey(chord.to_owned()))?;
        let event = |kind: &str, text: &str| json!({"type": kind, "key": key, "code": code, "windowsVirtualKeyCode": key_code, "modifiers": modifiers, "text": text});
        let down =
            self.call("Input.dispatchKeyEvent", event(if typed.is_empty() { "rawKeyDown" } else { "keyDown" }, &typed));
        let up = self.call("Input.dispatchKeyEvent", event("keyUp", ""));
        down.await?;
        up.await.map(drop)
    }

    /// Types into the focused field. The last character is a real key press, for handlers that wait for one.
    pub async fn type_text(&self, text: &str) -> Result<()> {
        let pressed = text.char_indices().last().filter(|(_, last)| !last.is_control());
        let (inserted, pressed) = text.split_at(pressed.map_or(text.len(), |(at, _)| at));
        if !inserted.is_empty() {
            self.call("Input.insertText", json!({"text": inserted})).await?;
        }
        if pressed.is_empty() { Ok(()) } else { self.press(pressed).await }
    }

    /// Gives a file to the file field that the expression evaluates to.
    pub async fn set_file(&self, field: &str, file: &std::path::Path) -> Result<()> {
        let field = self.call("Runtime.evaluate", json!({"expression": field})).await?;
        let params = json!({"objectId": field["result"]["objectId"], "files": [file.to_string_lossy()]});
        self.call("DOM.setFileInputFiles", params).await.map(drop)
    }
}
