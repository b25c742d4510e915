//! One pass through the steps, from a fresh clone to the first screen. It records and does not judge.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reflexion_project::shell_word;

use super::cause::{Cause, Failure};
use super::python::Python;
use super::screen::{self, Screen};
use super::terminal::{End, Expected, Terminal};
use super::{Trial, fresh};
use crate::guard;

use crate::text::among;
use crate::tools;

pub struct Attempt {
    pub ran: usize,
    /// Steps that were only listed, each with the reason.
    pub listed: Vec<(usize, String)>,
    pub stop: Option<Stop>,
    pub screen: Screen,
    /// Until the first screen was asked for and came, or else until the last step ended.
    pub elapsed: Duration,
}

pub struct Stop {
    pub step: usize,
    /// Completes "It …".
    pub ending: String,
    pub output: String,
    pub cause: Cause,
}

pub async fn make(trial: &Trial<'_>) -> Result<Attempt, String> {
    let open = Terminal::open(&trial.repository.top, trial.options.offline);
    let mut terminal = open.map_err(|error| format!("no temporary folder could be prepared: {error}"))?;
    let attempt = walk(trial, &mut terminal).await;
    let _ = tokio::task::spawn_blocking(move || drop(terminal)).await;
    attempt
}

async fn walk(trial: &Trial<'_>, terminal: &mut Terminal) -> Result<Attempt, String> {
    let Trial { guide, repository, timeout, .. } = *trial;
    let name = repository.top.file_name().unwrap_or("project".as_ref());
    let staged = if guide.clone.is_some() { terminal.own("clone") } else { terminal.scene.folder.join(name) };
    let (source, target) = (repository.clone(), staged.clone());
    tokio::task::spawn_blocking(move || fresh::make(&source, &target)).await.map_err(|error| error.to_string())??;
    let whole = guide.clone.as_ref().is_some_and(|clone| clone.whole);
    let staged = if whole { staged } else { staged.join(&repository.prefix) };
    let mut root = guide.clone.is_none().then(|| staged.clone());
    terminal.scene.folder = root.clone().unwrap_or_else(|| terminal.scene.folder.clone());

    let documented = guide.addresses.iter().map(|address| (address.port(), address.promised));
    let taken: Vec<u16> = documented.clone().map(|(port, _)| port).filter(|port| screen::is_taken(*port)).collect();
    let mut attempt = Attempt { ran: 0, listed: Vec::new(), stop: None, screen: Screen::None, elapsed: Duration::ZERO };
    let mut python = Python::Machine;
    for (index, step) in guide.steps.iter().enumerate() {
        if let Some(placeholder) = &step.placeholder {
            attempt.listed.push((index, format!("has the placeholder {placeholder}")));
            continue;
        }
        if step.installs_published(repository) && step.commands.iter().any(|c| among(c.verb(), "add get require")) {
            attempt.listed.push((index, "adds the published library to a project of the reader's".to_owned()));
            continue;
        }
        let mut text = step.text.clone();
        if let Some(clone) = guide.clone.as_ref().filter(|clone| clone.step == index) {
            let folder = terminal.scene.locate(&terminal.scene.expand(&clone.folder));
            if terminal.scene.is_outside(&folder.to_string_lossy()) {
                return Err(format!("{} clones to a folder outside the trial's own", step.named()));
            }
            let placed = folder
                .parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .and_then(|()| std::fs::rename(&staged, &folder));
            placed.map_err(|error| format!("the clone cannot be put where {} says: {error}", step.named()))?;
            let word = shell_word(&folder.to_string_lossy());
            let mut served = if clone.implies_cd { format!("cd {word} ") } else { "true ".to_owned() };
            if clone.submodules && folder.join(".gitmodules").exists() {
                served += &format!("&& git -C {word} submodule update --init --recursive ");
            }
            text.replace_range(clone.span.clone(), if clone.span.is_empty() { "" } else { &served });
            root = Some(if whole { folder.join(&repository.prefix) } else { folder });
        } else if let Some(folder) =
            root.as_ref().and_then(|root| meant_folder(trial, index, &terminal.scene.folder, root))
        {
            terminal.scene.folder = folder;
        }
        let reading = guard::read(&text, &terminal.scene);
        let objection = match reading.objection {
            None => python.confine(terminal, reading.uses_python, reading.uses_pip, timeout).await.err(),
            objection => objection,
        };
        if let Some(why) = objection {
            attempt.listed.push((index, why));
            continue;
        }
        (trial.options.announce)(format!("Install step {} of {}: {}", index + 1, guide.steps.len(), step.quoted()));
        let is_free = |port: &u16| !taken.contains(port) && !terminal.scene.ports.contains(port);
        let ports: Vec<u16> =
            documented.clone().filter(|(_, promised)| *promised).map(|(port, _)| port).filter(is_free).collect();
        let ends = step.commands.iter().rfind(|command| command.depth == 0).is_some_and(tools::builds);
        let lingers = re!(r"\b(watch|worker|celery|sidekiq|beat)\b").is_match(&step.text) && !ends;
        let started = Instant::now();
        let entered = terminal.enter(index, &text, &Expected { timeout, ports: &ports, ends, lingers }).await;
        let (end, output) = entered.map_err(|error| format!("{} could not be started: {error}", step.named()))?;
        attempt.elapsed += terminal.ready_at.unwrap_or_else(Instant::now).duration_since(started);
        let output = terminal.plain(&output);
        let refused =
            terminal.refused().filter(|name| end != End::Done && end != End::Running || !among(name, guard::DESKTOP));
        let (ending, cause) = match (end, refused) {
            (_, Some(name)) => {
                attempt.listed.push((index, format!("calls `{name}`, which was refused")));
                continue;
            }
            (End::Done | End::Running, _) => {
                attempt.ran += 1;
                continue;
            }
            (End::Flooded, _) => ("was stopped".to_owned(), Cause::Excused("printed over 256 MiB".to_owned())),
            (End::TimedOut, _) => {
                let why = format!(
                    "timed out: it neither ended nor opened a port within {} s (`[install] timeout`)",
                    timeout.as_secs_f64()
                );
                ("timed out".to_owned(), Cause::Excused(why))
            }
            (End::Failed(ending), _) => (ending, Failure { output: &output, step, guide, repository }.cause()),
        };
        if let Cause::Passable(why) = cause {
            attempt.listed.push((index, why.to_owned()));
            continue;
        }
        attempt.stop = Some(Stop { step: index, ending, output, cause });
        break;
    }
    if attempt.stop.is_none() {
        let started = Instant::now();
        attempt.screen = screen::look(terminal, guide, &taken, timeout).await;
        attempt.elapsed += started.elapsed();
    }
    // A server may open its port and then die, which is the cause of whatever failed after it.
    let died = terminal.jobs.iter().find_map(|job| Some((job, job.failure()?)));
    if let Some((job, ending)) = died.filter(|_| !matches!(attempt.screen, Screen::Works { .. })) {
        let output = terminal.plain(&job.output());
        let cause = Failure { output: &output, step: &guide.steps[job.step], guide, repository }.cause();
        attempt.stop = Some(Stop { step: job.step, ending, output, cause });
    }
    Ok(attempt)
}

/// Where a step must start if what it names is not here: in the folder that the prose names, or, as in a new
/// terminal, in the project's.
fn meant_folder(trial: &Trial<'_>, index: usize, here: &Path, root: &Path) -> Option<PathBuf> {
    let (step, before) = (&trial.guide.steps[index], &trial.guide.steps[..index]);
    let first = step.commands.first()?;
    let is_cd = first.program() == "cd";
    let named = if is_cd { vec![first.verb().to_owned()] } else { crate::files::first_need(first)? };
    let is_new_block = before.iter().rfind(|step| step.uses("cd")).is_none_or(|cd| cd.block != step.block);
    let afresh = [Some(root).filter(|_| is_cd || is_new_block), root.parent().filter(|_| is_cd)];
    let told = step.folders.iter().filter(|folder| !is_cd && !folder.contains("..")).map(|folder| root.join(folder));
    let has = |folder: &Path| named.iter().any(|path| folder.join(path).exists());
    let mut folders = afresh.into_iter().flatten().map(PathBuf::from).chain(told);
    folders.find(|folder| has(folder)).filter(|_| !has(here) && here.starts_with(root))
}
