//! How the steps get into the project: by cloning it, by a `cd` after a download, or by starting there.

use std::ops::Range;

use super::Step;
use crate::repository::Repository;
use crate::shell;
use crate::text::file_name;
use crate::tools;

/// The command that fetches the project itself.
#[derive(Debug, Clone)]
pub struct OwnClone {
    pub step: usize,
    /// Empty where the prose says to clone or download, and the step is only the `cd`.
    pub span: Range<usize>,
    pub folder: String,
    /// The later steps take for granted that the reader goes into the folder.
    pub implies_cd: bool,
    /// The folder is the whole repository, of which the project is a part.
    pub whole: bool,
    pub submodules: bool,
}

fn target(command: &shell::Command) -> Option<&str> {
    (command.program() == "cd").then(|| command.verb().trim_start_matches("./").trim_end_matches('/'))
}

pub fn find(steps: &mut [Step], repository: &Repository, prose: &str) -> Option<OwnClone> {
    let at = steps.iter().position(|step| own_clone(step, steps, repository).is_some());
    let Some(at) = at else { return downloaded(steps, repository, prose) };
    let (span, mut folder) = own_clone(&steps[at], steps, repository)?;
    // Any address will do, so a placeholder in it does not hold the step back.
    steps[at].placeholder = None;
    let rest = shell::parse(&steps[at].text[span.end..]).commands;
    if steps[at].text[span.end..].contains('<') {
        let end = steps[at].text.len();
        return Some(OwnClone {
            step: at,
            span: span.start..end,
            folder: "project".into(),
            implies_cd: true,
            whole: false,
            submodules: false,
        });
    }
    if let Some(next) = steps.get_mut(at + 1).filter(|next| next.placeholder.is_some() && next.text.starts_with("cd "))
    {
        next.aside = Some("it only enters the clone, whose name it leaves open");
    }
    let later: Vec<_> =
        rest.iter().chain(steps[at + 1..].iter().filter(|s| s.aside.is_none()).flat_map(|s| &s.commands)).collect();
    let is_inside = |path: &str| repository.root.join(path).exists();
    let entered = later.first().and_then(|command| target(command)).filter(|path| !is_inside(path));
    if folder.is_empty() {
        folder = entered.and_then(|path| path.split('/').next()).unwrap_or("project").to_owned();
    }
    let names_folder = |command: &&shell::Command| {
        let below = |word: &str| {
            word.trim_start_matches("./")
                .strip_prefix(&folder)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        target(command).is_some_and(below)
            || command.operands().into_iter().any(|word| word.contains('/') && below(word) && !is_inside(word))
    };
    let part = repository.prefix.file_name().map(|name| name.to_string_lossy());
    let whole = part.is_some_and(|part| {
        later.iter().filter_map(|c| target(c)).any(|path| file_name(path) == part && path != folder)
    });
    let implies_cd = entered.is_none() && !later.iter().any(names_folder) && folder != ".";
    Some(OwnClone { step: at, span, folder, implies_cd, whole, submodules: steps[at].text.contains("--recurs") })
}

/// The folder is empty if the step leaves it open.
fn own_clone(step: &Step, steps: &[Step], repository: &Repository) -> Option<(Range<usize>, String)> {
    let span = re!(r"\b(git|gh repo) clone\b(\\\n|[^&;|#\n])*").find(&step.text)?.range();
    let text = re!(r"<[^<>]*>|\[[^\]]*\]").replace_all(&step.text[span.clone()], "%");
    let (address, folder) = tools::clones(shell::parse(&text).commands.first()?)?;
    let name = tools::repository_name(&address);
    let is_open = name.contains(['%', '$', '{'])
        || name.ends_with('.')
        || super::commands::placeholder(name).is_some()
        || name.ends_with("URL");
    // With no remote to compare, the clone that the steps begin with is taken for the project's own.
    let mut before = steps.iter().take_while(|other| !std::ptr::eq(*other, step)).flat_map(|step| &step.commands);
    let leads = before.all(|c| {
        tools::clones(c).is_none()
            && tools::script_file(c).is_none()
            && tools::installs(c).is_none_or(|named| !named.is_empty())
    });
    let mut all = steps.iter().flat_map(|step| &step.commands).filter_map(tools::clones);
    let named_elsewhere = all.any(|(address, _)| repository.is_named(tools::repository_name(&address)));
    let guessed = leads
        && !named_elsewhere
        && !repository.has_remote
        && folder.as_ref().is_none_or(|folder| !folder.contains('/'));
    let folder = folder.unwrap_or_else(|| if is_open { String::new() } else { name.to_owned() });
    let folder = if folder.contains('%') { String::new() } else { folder };
    (repository.is_named(name) || is_open && leads || guessed).then_some((span, folder))
}

fn downloaded(steps: &[Step], repository: &Repository, prose: &str) -> Option<OwnClone> {
    let step = steps.iter().position(|step| step.uses("cd"))?;
    let path = steps[step].commands.iter().find_map(target)?;
    let folder = path.split('/').next()?;
    let is_told = step == 0 && re!(r"(?i)\b(clone|download|unzip|extract|unpack)").is_match(prose);
    let is_made = steps[..=step]
        .iter()
        .flat_map(|s| &s.commands)
        .any(|c| c.program() != "cd" && tools::installs(c).is_none() && c.has(&[folder]));
    let is_project = repository.is_named(folder)
        || is_told && !re!(r"^(\W|$|(back|front)end|server|client|src|app|api|web)").is_match(folder);
    let clone =
        OwnClone { step, span: 0..0, folder: folder.to_owned(), implies_cd: false, whole: false, submodules: false };
    (is_project && !is_made && !repository.root.join(folder).exists() && steps[step].placeholder.is_none())
        .then_some(clone)
}
