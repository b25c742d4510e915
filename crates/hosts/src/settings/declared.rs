//! The agents and hooks that a project declares.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{SettingsError, command, file};
use crate::Host;

/// Folders of agents are shallow, and a link may lead in a circle.
const DEEPEST: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    pub name: String,
    pub file: PathBuf,
}

/// Whether a host's tool calls come to the gate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Coverage {
    /// This file sends every call to it.
    Whole(PathBuf),
    /// It is there, but some or all calls pass it by, for this reason.
    Broken(String),
    Absent,
}

/// What one host is told by a project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declared {
    pub host: Host,
    pub agents: Vec<Agent>,
    pub gate: Coverage,
}

impl Declared {
    pub fn read(host: Host, project: &Path) -> Result<Self, SettingsError> {
        let folder = project.join(host.folder());
        let mut agents = Vec::new();
        find_agents(&folder.join("agents"), 0, &mut agents)?;
        Ok(Self { host, agents, gate: Coverage::of(host, &host.project_files(project))? })
    }
}

impl Coverage {
    pub fn of(host: Host, files: &[PathBuf]) -> Result<Self, SettingsError> {
        let mut settings = Vec::new();
        for file in files {
            settings.extend(read(host, file)?.map(|value| (file, value)));
        }
        let is_set = |pointer: &str, to: bool| {
            let last = settings.iter().rev().find_map(|(file, value)| Some((file, value.pointer(pointer)?.as_bool()?)));
            let (file, _) = last.filter(|(_, value)| *value == to)?;
            Some(format!("`{}` is {to} in {}", pointer[1..].replace('/', "."), file.display()))
        };
        let switched_off = host.switches().iter().find_map(|(pointer, to)| is_set(pointer, *to));
        let mut coverage = Self::Absent;
        for (file, value) in &settings {
            for (event, entry, handler) in handlers(value).filter(|(_, _, handler)| command::is_gate(handler)) {
                let is_before = event == host.events()[0];
                let flaw = match flaw(value, entry, handler) {
                    _ if !is_before && coverage != Self::Absent => continue,
                    _ if !is_before => format!("is not on `{}`", host.events()[0]),
                    Some(flaw) => flaw,
                    None => return Ok(switched_off.map_or_else(|| Self::Whole((*file).clone()), Self::Broken)),
                };
                coverage = Self::Broken(format!("the gate's hook in {} {flaw}", file.display()));
            }
        }
        Ok(coverage)
    }
}

/// The programs by which a file's hooks call the gate, as they are written.
pub fn gate_programs(host: Host, file: &Path) -> Vec<String> {
    let settings = read(host, file).ok().flatten().unwrap_or_default();
    let program = |handler| Some(command::gate_call(&command::words(handler))?.0.clone());
    handlers(&settings).filter_map(|(_, _, handler)| program(handler)).collect()
}

fn read(host: Host, file: &Path) -> Result<Option<Value>, SettingsError> {
    let Some(text) = file::read(file)? else { return Ok(None) };
    if file.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(&text).map(Some).map_err(|error| SettingsError::new(file, error.message()));
    }
    Ok(file::parse(file, &text, host)?.to_serde_value())
}

/// Each handler, with its event and the entry that holds its matcher.
fn handlers(settings: &Value) -> impl Iterator<Item = (&str, &Value, &Value)> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    let entries =
        events.flat_map(|(event, list)| list.as_array().into_iter().flatten().map(move |entry| (event, entry)));
    entries.flat_map(|(event, entry)| {
        let handlers = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
        handlers.iter().map(move |handler| (event.as_str(), entry, handler))
    })
}

pub(super) fn covers_all(entry: &Value) -> bool {
    matches!(entry["matcher"].as_str(), None | Some("" | "*" | ".*" | ".+" | "^.*$"))
}

fn flaw(settings: &Value, entry: &Value, handler: &Value) -> Option<String> {
    let is_named = |name: &Value| name == &handler["name"] || name == &handler["command"];
    let is_disabled = settings["hooksConfig"]["disabled"].as_array().is_some_and(|names| names.iter().any(is_named));
    let words = command::words(handler);
    let (_, rest) = command::gate_call(&words)?;
    let rest = rest.strip_suffix(&["||", "exit", "2"].map(String::from)).unwrap_or(rest);
    Some(match () {
        () if !covers_all(entry) => format!("sees only the tools that match {}", entry["matcher"]),
        () if !handler["if"].is_null() => format!("runs only if {}", handler["if"]),
        () if handler["async"] == true || handler["asyncRewake"] == true => "is not waited for".to_owned(),
        () if is_disabled => "is listed under `hooksConfig.disabled`".to_owned(),
        () if rest.iter().any(|word| word.starts_with(['|', '>', '&', ';']) || word.ends_with(';')) => {
            "has its answer redirected or overruled by the shell".to_owned()
        }
        () => return None,
    })
}

fn find_agents(folder: &Path, depth: usize, agents: &mut Vec<Agent>) -> Result<(), SettingsError> {
    if !folder.is_dir() || depth > DEEPEST {
        return Ok(());
    }
    let listed = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| SettingsError::new(folder, error))?;
    paths.sort();
    for path in paths {
        let extension = path.extension().and_then(|extension| extension.to_str());
        if path.is_dir() {
            find_agents(&path, depth + 1, agents)?;
        } else if let Some(extension @ ("md" | "toml")) = extension {
            let text = file::read(&path)?.unwrap_or_default();
            let name = name_in(text.trim_start_matches('\u{feff}'), extension);
            let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            agents.extend(name.map(|name| Agent { name: name.unwrap_or_else(stem), file: path.clone() }));
        }
    }
    Ok(())
}

/// `None` for a file that declares no agent, such as a README; then the name, if it gives one.
fn name_in(text: &str, extension: &str) -> Option<Option<String>> {
    if extension == "toml" {
        let table = toml::from_str::<Value>(text).unwrap_or_default();
        return Some(table["name"].as_str().map(str::to_owned));
    }
    let mut lines = text.trim_start().lines().map(str::trim_end);
    lines.next().filter(|line| *line == "---")?;
    let name = lines.take_while(|line| *line != "---").find_map(|line| line.strip_prefix("name:"));
    let name = name.and_then(|name| name.split(" #").next()).map(|name| name.trim().trim_matches(['"', '\'']));
    Some(name.filter(|name| !name.is_empty()).map(str::to_owned))
}
