//! The first-time user's shell: its folders, its state from step to step, and its processes.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use reflexion_project::process::{Tree, ending};
use reflexion_project::shell_word;
use tempfile::TempDir;

use super::environment;
use crate::guard::{Scene, stand_ins};

/// How long a port that the instructions do not name must stay open to count as a server's.
const SETTLING: Duration = Duration::from_millis(1500);
/// How long a process in the background, a worker or a second server gets to open its port.
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_OUTPUT: u64 = 1 << 28;

pub struct Terminal {
    /// Before `_folder`, so that the processes end before their files go.
    pub jobs: Vec<Job>,
    pub scene: Scene,
    /// When the last step opened its port, if it did. The wait after that is no part of the time measured.
    pub ready_at: Option<Instant>,
    count: usize,
    _folder: TempDir,
}

pub struct Job {
    tree: Tree,
    stem: PathBuf,
    pub step: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum End {
    Done,
    /// It runs on, with or without a port.
    Running,
    /// Completes "It …".
    Failed(String),
    TimedOut,
    /// It printed without end.
    Flooded,
}

pub struct Expected<'a> {
    pub timeout: Duration,
    /// The documented ports that are still free.
    pub ports: &'a [u16],
    /// It installs or builds, so a port that it opens is only a helper's.
    pub ends: bool,
    /// It is a worker or a watcher, which neither ends nor listens.
    pub lingers: bool,
}

impl Job {
    pub async fn ports(&self) -> Vec<u16> {
        let census = self.tree.census();
        tokio::task::spawn_blocking(move || census.listening_ports()).await.unwrap_or_default()
    }

    async fn is_over(&self) -> bool {
        let census = self.tree.census();
        tokio::task::spawn_blocking(move || census.is_empty()).await.unwrap_or(true)
    }

    pub fn failure(&self) -> Option<String> {
        self.tree.status().filter(|status| !status.success()).map(ending)
    }

    /// The end of what it printed, without colours.
    pub fn output(&self) -> String {
        let mut bytes = Vec::new();
        if let Ok(mut log) = File::open(self.stem.with_extension("log")) {
            let _ = log.seek(SeekFrom::End(-(1 << 15)));
            let _ = log.take(1 << 15).read_to_end(&mut bytes);
        }
        re!(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")
            .replace_all(&String::from_utf8_lossy(&bytes), "")
            .into_owned()
    }

    async fn wait(&self, expected: &Expected<'_>, listening: &mut Option<Instant>) -> End {
        let (started, patience) = (Instant::now(), PATIENCE.min(expected.timeout / 2));
        let mut pause = Duration::from_millis(5);
        loop {
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min((started.elapsed() / 20).clamp(Duration::from_millis(100), Duration::from_secs(1)));
            if let Some(status) = self.tree.status() {
                if !status.success() {
                    return End::Failed(ending(status));
                } else if expected.ends || self.is_over().await {
                    return End::Done;
                }
            } else if pause < Duration::from_millis(100) {
                continue;
            }
            let ports = if expected.ends { Vec::new() } else { self.ports().await };
            *listening = (!ports.is_empty()).then(|| listening.unwrap_or_else(Instant::now));
            let enough = if expected.ports.is_empty() { SETTLING.min(patience) } else { patience };
            let has_returned = self.tree.status().is_some() || self.stem.with_extension("status").exists();
            if ports.iter().any(|port| expected.ports.contains(port))
                || listening.is_some_and(|since| since.elapsed() >= enough)
                || listening.is_none() && (has_returned || expected.lingers) && started.elapsed() >= patience
            {
                return End::Running;
            }
            let floods = self.stem.with_extension("log").metadata().is_ok_and(|log| log.len() > MOST_OUTPUT);
            if started.elapsed() >= expected.timeout || floods {
                let stopped = if floods { End::Flooded } else { End::TimedOut };
                return if listening.is_some() { End::Running } else { stopped };
            }
        }
    }
}

impl Terminal {
    pub fn open(project: &Path, offline: bool) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("reflexion-install-").tempdir()?;
        let bounds = folder.path().canonicalize()?;
        for name in ["home", "work", "tmp", "own/bin"] {
            fs::create_dir_all(bounds.join(name))?;
        }
        fs::write(bounds.join("own/step.bash"), include_str!("step.bash"))?;
        let variables = environment::clean(&bounds, project, offline)?;
        let state = variables.iter().map(|(name, value)| format!("export {name}={}\n", shell_word(value)));
        fs::write(bounds.join("own/state"), state.collect::<String>())?;
        let scene = Scene { folder: bounds.join("work"), bounds, variables, offline, ports: Vec::new() };
        Ok(Self { jobs: Vec::new(), scene, ready_at: None, count: 0, _folder: folder })
    }

    pub fn own(&self, name: &str) -> PathBuf {
        self.scene.bounds.join("own").join(name)
    }

    /// Gives how it ended and what it printed. A step that runs on joins `jobs`.
    pub async fn enter(&mut self, step: usize, text: &str, expected: &Expected<'_>) -> io::Result<(End, String)> {
        self.count += 1;
        let stem = self.own(&self.count.to_string());
        let path = self.scene.variables.get("PATH").map_or("", String::as_str);
        stand_ins::place(&self.own("bin"), &self.own("refused"), path)?;
        let bash = which::which("bash").map_err(|_| io::Error::other("bash is not installed"))?;
        fs::write(stem.with_extension("sh"), text)?;
        let log = File::options().create(true).append(true).open(stem.with_extension("log"))?;
        let errors = log.try_clone()?;
        let line = [&bash, &self.own("step.bash"), &self.own(""), &stem, &self.scene.folder];
        let line = line.map(|path| shell_word(path.to_string_lossy().trim_end_matches('/'))).join(" ");
        let tree = Tree::spawn(&format!("exec {line}"), |command| {
            command.env_clear().current_dir(&self.scene.bounds).stdin(Stdio::null()).stdout(log).stderr(errors);
        })?;
        let job = Job { tree, stem, step };
        let mut listening = None;
        let end = job.wait(expected, &mut listening).await;
        self.ready_at = listening.filter(|_| end == End::Running);
        if job.stem.with_extension("status").exists() {
            fs::copy(job.stem.with_extension("state"), self.own("state"))?;
            let listed = String::from_utf8_lossy(&fs::read(job.stem.with_extension("variables"))?).into_owned();
            let pairs = listed.split('\0').filter_map(|pair| pair.split_once('='));
            self.scene.variables = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            self.scene.folder =
                self.scene.variables.get("PWD").map_or_else(|| self.scene.folder.clone(), PathBuf::from);
        }
        let output = job.output();
        if end == End::Running {
            self.jobs.push(job);
        } else {
            let _ = tokio::task::spawn_blocking(move || drop(job)).await;
        }
        self.scene.ports.clear();
        for job in &self.jobs {
            self.scene.ports.extend(job.ports().await);
        }
        Ok((end, output))
    }

    /// The first program that a stand-in refused to be since the last call.
    pub fn refused(&self) -> Option<String> {
        let names = fs::read_to_string(self.own("refused")).ok()?;
        let _ = fs::remove_file(self.own("refused"));
        names.lines().next().map(str::to_owned)
    }

    /// Output without the temporary folders' names.
    pub fn plain(&self, output: &str) -> String {
        let bounds = self.scene.bounds.display();
        let output = output.replace(&format!("{bounds}/home"), "~").replace(&format!("{bounds}/work/"), "");
        let output = output.replace(&format!("{bounds}/own/"), "").replace(&bounds.to_string(), "");
        re!(r"step\.bash: (eval: )?line \d+").replace_all(&output, "bash").into_owned()
    }
}
