//! Adds the gate to a host's settings, or takes it out. Every other byte stays.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::json;
use serde_json::Value;

use super::declared::covers_all;
use super::{SettingsError, command, file};
use crate::Host;

/// A change to one settings file, not yet written.
#[derive(Debug)]
pub struct Edit {
    pub file: PathBuf,
    /// The whole file as it would be.
    pub text: String,
    pub changes: bool,
}

impl Edit {
    /// `extra` is added to the hook's command line. `timeout` is in seconds.
    pub fn install(
        host: Host,
        file: &Path,
        program: &str,
        extra: &[String],
        timeout: u64,
    ) -> Result<Self, SettingsError> {
        let line = command::line(program, host, extra).map_err(|error| SettingsError::new(file, error))?;
        Self::of(host, file, |root| {
            let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
            if host == Host::Cursor && top.get("version").is_none() {
                top.insert(0, "version", json!(1));
            }
            once(&top, "hooks")?;
            let hooks = top.object_value_or_create("hooks").ok_or("`hooks` is not an object")?;
            for (index, event) in host.events().iter().enumerate() {
                once(&hooks, event)?;
                let entries = hooks.array_value_or_create(event).ok_or(format!("`hooks.{event}` is not a list"))?;
                add(host, &entries, handler(host, &line, timeout, index == 0));
            }
            Ok(())
        })
    }

    pub fn uninstall(host: Host, file: &Path) -> Result<Self, SettingsError> {
        Self::of(host, file, |root| {
            let Some(hooks) = root.object_value().and_then(|top| top.get("hooks")) else { return Ok(()) };
            let events = hooks.object_value().ok_or("`hooks` is not an object")?;
            let mut removed = false;
            for event in events.properties() {
                let Some(entries) = event.array_value() else { continue };
                let found = gates(&entries);
                if found.is_empty() {
                    continue;
                }
                found.into_iter().for_each(Found::remove);
                removed = true;
                if entries.elements().is_empty() {
                    event.remove();
                }
            }
            // Cursor requires the key.
            if removed && events.properties().is_empty() && host != Host::Cursor {
                hooks.remove();
            }
            Ok(())
        })
    }

    fn of(
        host: Host,
        file: &Path,
        change: impl FnOnce(&CstRootNode) -> Result<(), String>,
    ) -> Result<Self, SettingsError> {
        let old = file::read_exactly(file)?.unwrap_or_default();
        let root = file::parse(file, &old, host)?;
        change(&root).map_err(|reason| SettingsError::new(file, reason))?;
        let text = format!("{}{root}", &old[..old.len() - old.trim_start_matches('\u{feff}').len()]);
        Ok(Self { file: file.to_owned(), changes: text != old, text })
    }

    pub fn write(&self) -> Result<(), SettingsError> {
        if !self.changes {
            return Ok(());
        }
        file::replace(&self.file, &self.text).map_err(|error| SettingsError::new(&self.file, error))
    }
}

/// The host reads the last of a repeated key, and the edit would go to the first.
fn once(object: &CstObject, key: &str) -> Result<(), String> {
    let uses = object.properties().iter().filter(|field| field.decoded_name().as_deref() == Some(key)).count();
    if uses > 1 { Err(format!("`{key}` is there twice")) } else { Ok(()) }
}

fn handler(host: Host, line: &str, seconds: u64, is_before: bool) -> Vec<(&'static str, CstInputValue)> {
    let number = |number: u64| CstInputValue::Number(number.to_string());
    let timeout = number(if host == Host::Gemini { seconds.saturating_mul(1000) } else { seconds });
    let mut fields = vec![("command", line.into()), ("timeout", timeout)];
    if host != Host::Cursor {
        fields.insert(0, ("type", "command".into()));
    }
    fields.extend(match host {
        Host::Claude if is_before => Some(("onFailure", "block".into())),
        Host::Cursor if is_before => Some(("failClosed", true.into())),
        Host::Gemini => Some(("name", "reflexion".into())),
        _ => None,
    });
    fields
}

fn add(host: Host, entries: &CstArray, fields: Vec<(&str, CstInputValue)>) {
    // A second gate on the same call would find its approval used up by the first.
    let (mut whole, partial): (Vec<_>, Vec<_>) = gates(entries).into_iter().partition(Found::covers_all);
    let kept = whole.pop().and_then(|found| found.handler.as_object());
    whole.into_iter().chain(partial).for_each(Found::remove);
    let Some(kept) = kept else {
        let handler = CstInputValue::Object(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect());
        entries.append(if host == Host::Cursor { handler } else { json!({"matcher": "*", "hooks": [handler]}) });
        return;
    };
    ["args", "async", "asyncRewake", "if"].iter().filter_map(|key| kept.get(key)).for_each(|field| field.remove());
    for (key, wanted) in fields {
        match kept.get(key) {
            Some(field) => field.set_value(wanted),
            None => drop(kept.append(key, wanted)),
        }
    }
}

/// One of the gate's handlers, in the entry that holds its matcher. In Cursor's flat list they are the same.
struct Found {
    entry: CstNode,
    handler: CstNode,
    siblings: Option<CstArray>,
}

impl Found {
    fn covers_all(&self) -> bool {
        covers_all(&value(&self.entry))
    }

    fn remove(self) {
        self.handler.remove();
        if self.siblings.is_some_and(|handlers| handlers.elements().is_empty()) {
            self.entry.remove();
        }
    }
}

fn value(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

fn gates(entries: &CstArray) -> Vec<Found> {
    let mut found = Vec::new();
    for entry in entries.elements() {
        let siblings = entry.as_object().and_then(|group| group.array_value("hooks"));
        let handlers = siblings.as_ref().map_or_else(|| vec![entry.clone()], CstArray::elements);
        for handler in handlers.into_iter().filter(|handler| command::is_gate(&value(handler))) {
            found.push(Found { entry: entry.clone(), handler, siblings: siblings.clone() });
        }
    }
    found
}
