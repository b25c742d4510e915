use std::path::{Path, PathBuf};

use clap::Args;
use reflexion_gate::Settings;
use reflexion_hosts::{Coverage, Declared, Edit, Host};
use serde_json::json;

use super::Remote;
use crate::exit::{Exit, Problem};
use crate::output::{self, Answer};
use crate::target;

/// Seconds that a host waits beyond the hook's own deadline, so that the hook's block comes first.
const MARGIN: u64 = 20;

#[derive(Args)]
pub struct Arguments {
    /// Change your own settings, which hold in every project, instead of this project's
    #[arg(long)]
    user: bool,
    /// Call `reflexion` from the PATH and not by its path here, so that the settings can be committed
    #[arg(long)]
    shared: bool,
    /// Print the settings as they would be, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    answer: Answer,
}

impl Arguments {
    pub fn install(&self, named: Option<Host>, store: Option<String>, remote: &Remote) -> Result<Exit, Problem> {
        let settings = Settings::load(&target::here()?)?;
        let mut files = self.files(named, &settings.root)?;
        if named.is_none() {
            let is_used = |file: &Path| file.parent().is_some_and(Path::is_dir);
            let any_is_used = files.iter().any(|(_, file)| is_used(file));
            files.retain(|(host, file)| if any_is_used { is_used(file) } else { *host == Host::Claude });
        }
        if remote.needs_variable() {
            output::note("Give the host an agent's token as REFLEXION_TOKEN in its environment, or use --token-file.");
        }
        let extra = match (remote.arguments().map_err(Problem::usage)?, store) {
            (Some(arguments), _) => arguments,
            (None, Some(store)) if store.contains("://") => {
                output::note(
                    "A store's address may hold a password; give the host REFLEXION_STORE in its environment.",
                );
                Vec::new()
            }
            (None, Some(store)) => vec!["--store".to_owned(), text_of(std::path::absolute(store))?],
            (None, None) => Vec::new(),
        };
        let program = if self.shared { "reflexion".to_owned() } else { text_of(program())? };
        let timeout = settings.hook_deadline.as_secs().saturating_add(MARGIN);
        let edits =
            files.iter().map(|(host, file)| Ok((*host, Edit::install(*host, file, &program, &extra, timeout)?)));
        let edits = edits.collect::<Result<Vec<_>, _>>().map_err(unchanged)?;
        self.apply(&edits, ["added to", "already in"])?;
        for (host, edit) in edits.iter().filter(|_| !self.dry_run) {
            let gate = match self.user {
                true => Coverage::of(*host, std::slice::from_ref(&edit.file)),
                false => Declared::read(*host, &settings.root).map(|declared| declared.gate),
            };
            match gate {
                Ok(Coverage::Broken(why)) => output::note(&format!("warning: {host} will not run it, since {why}")),
                _ => output::note(host.activation()),
            }
        }
        if !self.user && !self.shared && !self.dry_run {
            output::note("The hook names this machine's path. Before you commit it, install it again with --shared.");
        }
        Ok(Exit::Clean)
    }

    pub fn uninstall(&self, named: Option<Host>) -> Result<Exit, Problem> {
        // Broken settings block every call, which is just when someone wants the hook out.
        let here = target::here()?;
        let has_hooks = |folder: &&Path| Host::ALL.iter().any(|host| host.is_used_in(folder));
        let is_root = |folder: &Path| folder.join("reflexion.toml").exists() || folder.join(".git").exists();
        let root = here.ancestors().find(|folder| is_root(folder)).filter(|_| !has_hooks(&here.as_path()));
        let files = self.files(named, root.unwrap_or(&here))?;
        let edits = files.iter().map(|(host, file)| Ok((*host, Edit::uninstall(*host, file)?)));
        self.apply(&edits.collect::<Result<Vec<_>, _>>().map_err(unchanged)?, ["taken out of", "not in"])?;
        Ok(Exit::Clean)
    }

    fn files(&self, named: Option<Host>, project: &Path) -> Result<Vec<(Host, PathBuf)>, Problem> {
        let hosts = Host::ALL.into_iter().filter(|host| named.is_none_or(|named| named == *host));
        let file = |host: Host| if self.user { host.user_file() } else { Some(host.project_file(project)) };
        let files: Option<Vec<_>> = hosts.map(|host| Some((host, file(host)?))).collect();
        files.ok_or_else(|| Problem::usage("there is no home folder; set HOME"))
    }

    fn apply(&self, edits: &[(Host, Edit)], [changed, same]: [&str; 2]) -> Result<(), Problem> {
        let (mut text, mut json) = (String::new(), Vec::new());
        for (host, edit) in edits {
            let file = edit.file.display().to_string();
            text += &match (edit.changes, self.dry_run) {
                (true, true) => format!("{host}: the hook would be {changed} {file}:\n{}\n", edit.text.trim_end()),
                (true, false) => format!("{host}: the hook was {changed} {file}\n"),
                (false, _) => format!("{host}: the hook is {same} {file}\n"),
            };
            json.push(json!({"host": host, "file": file, "changed": edit.changes, "text": self.dry_run.then_some(&edit.text)}));
            if !self.dry_run {
                edit.write().map_err(Problem::tool)?;
            }
        }
        // A project's settings, or the user's, may hold keys.
        let masker = reflexion_detect::Masker::default();
        let mut json = json!({"dry_run": self.dry_run, "hosts": json});
        if self.dry_run {
            masker.mask_json(&mut json);
            text = masker.mask(&text);
        }
        self.answer.print(&text, &json)
    }
}

fn unchanged(error: reflexion_hosts::SettingsError) -> Problem {
    Problem::usage(format!("{error}; nothing was changed"))
}

/// As the PATH has it, if it does: a package manager's link outlives the version that it leads to.
fn program() -> std::io::Result<PathBuf> {
    let real = std::env::current_exe()?.canonicalize()?;
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut links =
        std::env::split_paths(&path).filter(|folder| folder.is_absolute()).map(|folder| folder.join("reflexion"));
    Ok(links.find(|link| link.canonicalize().is_ok_and(|found| found == real)).unwrap_or(real))
}

fn text_of(path: std::io::Result<PathBuf>) -> Result<String, Problem> {
    let path = path.map_err(Problem::tool)?.into_os_string();
    path.into_string().map_err(|path| Problem::usage(format!("{} is not UTF-8, as JSON must be", path.display())))
}
