//! Reads a step, and the scripts that it calls, for a reason not to run it.

mod programs;
mod recipes;
pub mod stand_ins;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use reflexion_project::read_leniently;

pub use self::programs::DESKTOP;
use crate::guide::loopback;
use crate::shell::{self, Command, PRINTED};
use crate::text::{among, shorten, tidy};
use crate::tools;

const DEEPEST: usize = 12;

/// The state of the shell in which the step would run.
#[derive(Clone)]
pub struct Scene {
    /// The folder that holds the clone and the home folder.
    pub bounds: PathBuf,
    pub folder: PathBuf,
    pub variables: BTreeMap<String, String>,
    pub offline: bool,
    /// The ports that the steps' own servers listen on.
    pub ports: Vec<u16>,
}

#[derive(Default)]
pub struct Reading {
    /// Completes "It …".
    pub objection: Option<String>,
    /// The step calls Python or pip, if only through a script.
    pub uses_python: bool,
    pub uses_pip: bool,
    followed: BTreeSet<(PathBuf, String)>,
}

pub fn read(text: &str, scene: &Scene) -> Reading {
    let mut reading = Reading::default();
    reading.objection = reading.script(text, &mut scene.clone(), 0).err();
    reading
}

impl Scene {
    /// What only running would tell is taken for a name in the current folder.
    pub fn expand(&self, word: &str) -> String {
        let word = re!("^~(/|$)").replace(word, "$${HOME}$1").replace(PRINTED, ".");
        let value = |found: &regex::Captures| {
            let name = found.get(1).or(found.get(4)).map_or("", |name| name.as_str());
            match (self.variables.get(name).filter(|value| !value.is_empty()), found.get(2), found.get(3)) {
                _ if name == "PWD" => self.folder.to_string_lossy().into_owned(),
                (Some(value), ..) => shorten(value, 4096),
                (None, Some(_), Some(default)) => self.expand(default.as_str()),
                _ if name.starts_with(|c: char| c.is_ascii_digit()) || name == "BASH_SOURCE" => ".".to_owned(),
                _ => String::new(),
            }
        };
        re!(r"\$\{(\w+)(:?[-=])?([^}]{0,200})\}|\$(\w+)").replace_all(&word, value).into_owned()
    }

    /// With links followed, as far as the path exists.
    pub fn locate(&self, path: &str) -> PathBuf {
        let path = self.folder.join(path);
        let real =
            path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
        real.and_then(|path| tidy(&path)).unwrap_or_else(|| "/".into())
    }

    pub fn is_outside(&self, path: &str) -> bool {
        let is_device = re!(r"^/dev/(null|stdout|stderr|tty|fd/\d+)$").is_match(path);
        // Its own home and work folders are the steps' to change, and the files that steer them are not.
        let within =
            |place: PathBuf| ["home", "work", "tmp"].iter().any(|own| place.starts_with(self.bounds.join(own)));
        !is_device && (path.starts_with('~') || !within(self.locate(path)))
    }
}

impl Reading {
    fn script(&mut self, text: &str, scene: &mut Scene, depth: usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err("calls scripts too deeply to be read".to_owned());
        }
        let (mut downloads, mut outer) = (false, None);
        for written in shell::parse(text).commands {
            if written.depth > 0 {
                outer.get_or_insert_with(|| scene.folder.clone());
            } else if let Some(folder) = outer.take() {
                scene.folder = folder;
            }
            let exported = written.words.iter().filter(|_| among(written.program(), "export local readonly declare"));
            let assigned = written.assignments.iter().map(|(name, value)| (name.as_str(), value.as_str()));
            for (name, value) in assigned.chain(exported.filter_map(|word| shell::assignment(word))) {
                scene.variables.insert(name.to_owned(), scene.expand(value));
            }
            if let [first, name, rest @ ..] = written.words.as_slice()
                && among(first, "for read")
            {
                scene
                    .variables
                    .insert(name.clone(), rest.get(1).map_or_else(|| ".".to_owned(), |item| scene.expand(item)));
            }
            let mut command = written.clone();
            command.words.iter_mut().chain(&mut command.writes).for_each(|word| *word = scene.expand(word));
            // A variable may hold a program with its arguments, or nothing, as `$SUDO` does.
            if written.words.first().is_some_and(|first| first.starts_with('$')) {
                let first = command.words.remove(0);
                command.words.splice(..0, first.split_whitespace().map(str::to_owned));
            }
            let interprets = among(command.program(), tools::SHELLS) || among(command.program(), tools::INTERPRETERS);
            let from_pipe = command.piped && (command.operands().is_empty() || command.has(&["-s", "-"]));
            let from_substitution = written.verb() == PRINTED;
            if downloads
                && (interprets || among(command.program(), "eval source ."))
                && (from_pipe || from_substitution)
            {
                return Err("runs a download as a script".to_owned());
            }
            downloads |= among(command.program(), "curl wget");
            self.uses_python |= command.program() == "python";
            self.command(&command.inner(), scene, depth)?;
        }
        Ok(())
    }

    fn command(&mut self, command: &Command, scene: &mut Scene, depth: usize) -> Result<(), String> {
        let program = command.program();
        let first = command.words.first().map_or("", String::as_str);
        if let Some(why) = programs::objection(command).filter(|_| !first.starts_with("./")) {
            return Err(format!("{why} (`{program}`)"));
        }
        if let Some(path) = programs::written(command).into_iter().find(|path| scene.is_outside(path)) {
            return Err(format!("writes outside the clone and its home folder ({path})"));
        }
        if scene.offline && tools::uses_network(command) {
            return Err("needs the network, and the audit is offline".to_owned());
        }
        let addresses =
            command.words.iter().filter(|_| among(program, "curl wget http https xh")).flat_map(|word| loopback(word));
        if let Some(port) =
            addresses.filter_map(|url| url.port_or_known_default()).find(|port| !scene.ports.contains(port))
        {
            return Err(format!("calls port {port}, on which none of the steps' servers listens"));
        }
        self.uses_pip |= program == "pip" || command.has(&["setup.py"]);
        if among(program, "cd pushd") {
            let target =
                Some(command.verb().to_owned()).filter(|path| !path.is_empty()).unwrap_or_else(|| scene.expand("~"));
            if scene.is_outside(&target) {
                return Err(format!("goes on outside the clone and its home folder ({target})"));
            }
            scene.folder = scene.locate(&target);
        }
        self.follow(command, scene, depth)
    }

    fn follow(&mut self, command: &Command, scene: &Scene, depth: usize) -> Result<(), String> {
        let (program, mut scene) = (command.program(), scene.clone());
        let mut texts = Vec::new();
        let mut by = program.to_owned();
        if program == "make" || among(program, tools::NODE_MANAGERS) {
            if let Some(folder) = command.values(&["-C", "--prefix", "--cwd", "--dir"]).first() {
                scene.folder = scene.locate(folder);
            }
            let recipes = match program {
                "make" => recipes::of_make(command, &scene.folder),
                _ => Some(recipes::of_package(command, &scene.folder)),
            };
            // What a generated makefile installs, and where, cannot be read.
            let is_generated = ["config.status", "CMakeCache.txt"].iter().any(|file| scene.folder.join(file).exists());
            if program == "make" && command.has(&["install", "uninstall"]) && (recipes.is_none() || is_generated) {
                return Err("installs for the whole machine (`make install`)".to_owned());
            }
            texts = recipes.unwrap_or_default();
            by = if program == "make" { "the makefile" } else { "package.json" }.to_owned();
        } else if among(program, "eval concurrently") {
            texts
                .extend(command.operands().iter().map(|text| (*text).to_owned()).chain([command.operands().join(" ")]));
        } else if let Some(file) = tools::script_file(command).filter(|file| !file.ends_with("bin/activate")) {
            let is_shell = among(program, tools::SHELLS) || among(program, "source .");
            texts.extend(shell_script(&scene.locate(file), &scene.bounds, is_shell));
            scene.variables.extend(
                command
                    .operands()
                    .iter()
                    .filter(|word| **word != file)
                    .zip(1..)
                    .map(|(word, at)| (at.to_string(), (*word).to_owned())),
            );
            file.clone_into(&mut by);
        } else if among(program, tools::SHELLS) {
            texts.extend(
                command
                    .values(&["-c", "-lc", "-ec"])
                    .into_iter()
                    .map(str::to_owned)
                    .chain(command.here_document.clone()),
            );
            texts
                .extend(command.reads.iter().filter_map(|file| shell_script(&scene.locate(file), &scene.bounds, true)));
        }
        for text in texts {
            if self.followed.insert((scene.folder.clone(), text.clone())) {
                let told = |why| if depth == 0 { format!("{why}, by way of {by}") } else { why };
                self.script(&text, &mut scene.clone(), depth + 1).map_err(told)?;
            }
        }
        Ok(())
    }
}

fn shell_script(path: &Path, bounds: &Path, is_shell: bool) -> Option<String> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() < 1 << 20 && path.starts_with(bounds))?;
    let text = read_leniently(path).ok()?;
    let by_itself = re!(r"\A#!.*\b(ba|z|da|k)?sh\b").is_match(&text) || !text.starts_with("#!") && !text.contains('\0');
    (is_shell || by_itself && path.extension().is_none_or(|ending| ending == "sh")).then_some(text)
}

#[cfg(test)]
mod tests;
