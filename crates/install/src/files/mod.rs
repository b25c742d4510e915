//! Follows the steps on paper, and finds the files that a fresh clone would lack.

mod needs;

use std::path::{Path, PathBuf};

use reflexion_core::{Angle, Evidence, Finding, Severity, rules};

use self::needs::{Need, Reach};
use crate::guide::{Guide, Step};
use crate::repository::{Presence, Repository};
use crate::shell::{self, Command};
use crate::text::{file_name, tidy};
use crate::tools;

#[derive(Default)]
pub struct Lacks {
    /// Each with the number of its step, and the name of its file.
    pub found: Vec<(usize, String, Finding)>,
    pub tested: usize,
}

#[derive(Clone)]
enum Folder {
    /// From the repository's top.
    Inside(PathBuf),
    /// Where the clone was made.
    Beside,
    Unknown,
}

struct Walk<'a> {
    guide: &'a Guide,
    repository: &'a Repository,
    folder: Folder,
    /// Where the clone's own folder leads.
    clone: PathBuf,
    made: Vec<PathBuf>,
    reach: Reach,
    /// The steps installed the published package, so they go on in a folder of the reader's.
    published: bool,
    step: usize,
    lacks: Lacks,
}

pub fn check(guide: &Guide, repository: &Repository) -> Lacks {
    let whole = guide.clone.as_ref().is_some_and(|clone| clone.whole);
    let clone = if whole { PathBuf::new() } else { repository.prefix.clone() };
    let folder = if guide.clone.is_some() { Folder::Unknown } else { Folder::Inside(clone.clone()) };
    let (made, reach, lacks) = Default::default();
    let mut walk = Walk { guide, repository, folder, clone, made, reach, published: false, step: 0, lacks };
    // A step that was set aside may still be the one that makes a file.
    let aside = guide.asides.iter().flat_map(|step| &step.commands).flat_map(|command| needs::makes(command).0);
    let aside = aside.filter_map(|path| tidy(&repository.prefix.join(path)));
    walk.made.extend(aside.filter(|path| repository.presence(path) != Presence::Cloned));
    for (index, step) in guide.steps.iter().enumerate() {
        walk.step = index;
        match guide.clone.as_ref().filter(|clone| clone.step == index) {
            Some(clone) => {
                let is_in = clone.implies_cd || clone.folder == ".";
                walk.folder = if is_in { Folder::Inside(walk.clone.clone()) } else { Folder::Beside };
                (walk.reach, walk.published) = (Reach::Nothing, false);
                walk.commands(&shell::parse(&step.text[clone.span.end..]).commands);
            }
            None if step.placeholder.is_some() && step.uses("cd") => walk.folder = Folder::Unknown,
            None if step.placeholder.is_some() => step.commands.iter().for_each(|command| walk.record(command)),
            None => walk.commands(&step.commands),
        }
    }
    walk.lacks
}

/// The first file that the command needs, in each of its spellings.
pub fn first_need(command: &Command) -> Option<Vec<String>> {
    needs::needs(command).into_iter().next().map(|need| need.paths)
}

fn is_literal(path: &str) -> bool {
    !path.is_empty()
        && !path.starts_with(['/', '~', '-'])
        && !path.contains(['$', '*', '?', '{', '[', ':', '\\', '%', '@'])
}

impl Walk<'_> {
    fn commands(&mut self, commands: &[Command]) {
        let mut outer: Option<Folder> = None;
        for command in commands {
            if command.depth > 0 {
                outer.get_or_insert_with(|| self.folder.clone());
            } else if let Some(folder) = outer.take() {
                self.folder = folder;
            }
            let mut command = command.clone();
            if command.program() == "sudo" && command.words.get(1).is_some_and(|word| !word.starts_with('-')) {
                command.words.remove(0);
            }
            if matches!(command.program(), "cd" | "pushd" | "popd") {
                self.enter(&command);
            } else if !command.conditional {
                needs::needs(&command).iter().for_each(|need| self.require(need));
            }
            self.record(&command);
        }
        self.folder = outer.unwrap_or_else(|| self.folder.clone());
    }

    fn record(&mut self, command: &Command) {
        let (made, reach) = needs::makes(command);
        let made: Vec<_> =
            made.iter().filter_map(|path| self.resolve(path).or_else(|| tidy(Path::new(path)))).collect();
        // Copying into a folder that is there does not make all that it might hold.
        self.made.extend(made.into_iter().filter(|path| self.repository.presence(path) != Presence::Cloned));
        self.reach = self.reach.max(reach);
        let named = tools::installs(command).unwrap_or_default();
        self.published |= self.guide.clone.is_none() && named.iter().any(|name| self.repository.is_published_as(name));
    }

    fn resolve(&self, path: &str) -> Option<PathBuf> {
        let path = Path::new(Some(path).filter(|path| is_literal(path))?);
        match &self.folder {
            Folder::Inside(folder) => tidy(&folder.join(path)),
            Folder::Beside => {
                let (path, own) = (tidy(path)?, tidy(Path::new(&self.guide.clone.as_ref()?.folder))?);
                Some(self.clone.join(path.strip_prefix(own).ok()?))
            }
            Folder::Unknown => None,
        }
    }

    fn is_there(&self, path: &Path) -> bool {
        let is_made = |made: &PathBuf| path.starts_with(made) || made.starts_with(path);
        self.repository.presence(path) == Presence::Cloned || self.made.iter().any(is_made)
    }

    fn enter(&mut self, command: &Command) {
        let target = command.verb();
        let own = self.guide.clone.as_ref().map(|clone| clone.folder.trim_end_matches('/'));
        if own == Some(target.trim_end_matches('/')) && matches!(self.folder, Folder::Beside) {
            return self.folder = Folder::Inside(self.clone.clone());
        }
        let here = self.resolve(target);
        // A new block is often typed into a new terminal, which starts at the project's folder or above it.
        let above = own.and_then(|own| Path::new(target).strip_prefix(own).ok()).map(|rest| self.clone.join(rest));
        let afresh = [tidy(&self.repository.prefix.join(target)), above].into_iter().flatten();
        let afresh = afresh.filter(|_| is_literal(target) && matches!(self.folder, Folder::Inside(_)));
        let found = here.clone().into_iter().chain(afresh).find(|path| self.is_there(path));
        let misnames_clone = matches!(self.folder, Folder::Beside)
            && is_literal(target)
            && !target.starts_with('.')
            && own.is_some_and(is_literal)
            && !self.is_there(Path::new(target));
        match (&found, here) {
            (Some(_), _) => self.lacks.tested += 1,
            _ if command.conditional => {}
            (None, Some(path)) => self.lack(&path, target, "folder"),
            (None, None) if misnames_clone => self.lack(&self.clone.join(target), target, "folder"),
            _ => {}
        }
        self.folder = found.map_or(Folder::Unknown, Folder::Inside);
    }

    fn require(&mut self, need: &Need) {
        let paths: Vec<_> = need.paths.iter().filter_map(|path| self.resolve(path)).collect();
        let Some(first) = paths.first() else { return };
        let above = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default();
            need.upwards && path.ancestors().skip(1).any(|folder| self.is_there(&folder.join(name)))
        };
        let steps = &self.guide.steps;
        let in_new_block = steps[..self.step]
            .iter()
            .rfind(|step| step.uses("cd"))
            .is_some_and(|cd| cd.block != steps[self.step].block);
        let at_root = |path: &String| in_new_block && self.is_there(&self.repository.prefix.join(path));
        if paths.iter().any(|path| self.is_there(path) || above(path)) || need.paths.iter().any(at_root) {
            return self.lacks.tested += 1;
        }
        let told = steps[self.step].folders.iter().filter_map(|folder| tidy(&self.repository.prefix.join(folder)));
        let has_it = |folder: &PathBuf| need.paths.iter().any(|path| self.is_there(&folder.join(path)));
        if let Some(folder) = told.into_iter().find(has_it) {
            self.folder = Folder::Inside(folder);
            return self.lacks.tested += 1;
        }
        let here =
            paths.iter().zip(&need.paths).find(|(path, _)| self.repository.presence(path) == Presence::Uncommitted);
        let (path, written) = here.unwrap_or((first, &need.paths[0]));
        self.lack(path, written, "file");
    }

    /// `None` if the reader, or a step before, may well have made it.
    fn severity(&self, path: &Path, step: &Step) -> Option<Severity> {
        let text = path.to_string_lossy();
        let name = file_name(&text);
        let is_template = re!(r"requirements.*\.txt$|\.(example|sample|template|dist)\b").is_match(name);
        let is_source = is_template || re!(r"\.(sh|py|rb|ya?ml|toml|ts|sql)$|^package\.json$").is_match(name);
        let is_product = re!(r"(^|/)(dist|build|out|target|bin|lib|\.?v?env|node_modules|vendor)(/|$)").is_match(&text);
        let by_hand = text.ends_with("/activate")
            && re!(r"(?i)creat\w+ [\w ]*(virtual ?env|venv)").is_match(&self.guide.prose)
            && !self.guide.steps.iter().any(|step| step.text.contains(" venv ") || step.uses("virtualenv"));
        let is_example = re!(r"(?i)^(my|foo|some|example\b|hello|script\.|file\b)").is_match(name);
        if self.published
            || by_hand
            || self.reach == Reach::Anything && !is_template
            || !is_template && self.guide.asks_for(name)
        {
            return None;
        }
        let is_sure = match self.reach {
            Reach::Nothing => true,
            Reach::Products if is_template => true,
            Reach::Products if is_product || !name.contains('.') || self.repository.ignores(path) => return None,
            Reach::Products => (is_source || name.ends_with(".js")) && !self.repository.code_names(name),
            Reach::Anything => self.guide.clone.is_some(),
        };
        // Instructions that are not committed either may be on their way in, together with the file.
        let is_on_its_way = self.repository.presence(path) == Presence::Uncommitted
            && self.repository.is_edited(&step.file)
            && !self.repository.ignores(path);
        Some(if is_sure && !is_on_its_way && !is_example { Severity::Medium } else { Severity::Low })
    }

    fn lack(&mut self, path: &Path, written: &str, kind: &str) {
        let step = &self.guide.steps[self.step];
        let Some(severity) = self.severity(path, step) else { return };
        let shown = path.strip_prefix(&self.repository.prefix).unwrap_or(path).to_string_lossy();
        let (rule, state, seen) = match (self.repository.presence(path), self.repository.namesake(path)) {
            (Presence::Uncommitted, _) => {
                let why = if self.repository.ignores(path) { "git ignores it" } else { "it was never committed" };
                (&rules::INSTALL_FILE_UNCOMMITTED, "is not committed", format!("{shown} is in this folder, but {why}."))
            }
            _ if matches!(self.folder, Folder::Beside) => {
                let own = self.guide.clone.as_ref().map_or("", |clone| &clone.folder);
                (&rules::INSTALL_FILE_MISSING, "does not exist", format!("The clone's folder is called {own}."))
            }
            (_, other) => {
                let hint = other.map(|other| format!(" There is {}.", other.display())).unwrap_or_default();
                (&rules::INSTALL_FILE_MISSING, "does not exist", format!("The project has no {shown}.{hint}"))
            }
        };
        let evidence = vec![
            Evidence::new(
                Angle::Static,
                format!("{} needs {written}, and no step before it makes that.", step.named()),
            ),
            Evidence::new(if self.repository.git.is_ok() { Angle::Git } else { Angle::File }, seen),
        ];
        let evidence = if severity < Severity::Medium {
            evidence.into_iter().map(|evidence| Evidence { angle: Angle::Static, ..evidence }).collect()
        } else {
            evidence
        };
        let title = format!("The install step {} needs the {kind} {shown}, which {state}", step.quoted());
        let finding = Finding::inspected(rule, severity, &shown, title, vec![step.location()], evidence);
        self.lacks.found.push((self.step, file_name(written).to_owned(), finding));
        self.lacks.tested += 1;
    }
}
