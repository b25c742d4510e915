//! The install instructions, read into steps.

mod address;
mod blocks;
mod commands;
mod entry;
mod labels;
mod outline;
mod route;
mod variants;

use std::path::{Path, PathBuf};

use reflexion_core::{Location, Place};
use reflexion_project::{Project, read_leniently};

pub use self::address::{Address, loopback};
use self::blocks::Block;
pub use self::entry::OwnClone;
use crate::repository::Repository;
use crate::shell::Command;
use crate::text::{among, mentions, shorten, tidy};

#[derive(Debug, Clone)]
pub struct Step {
    pub file: String,
    pub line: u32,
    pub text: String,
    pub commands: Vec<Command>,
    /// Steps of one block of code share it.
    pub block: usize,
    /// The heading above it.
    pub part: String,
    /// The folders in which the text around it may say to run it.
    pub folders: Vec<String>,
    /// Why it is not on the route taken.
    pub aside: Option<&'static str>,
    pub placeholder: Option<String>,
}

impl Step {
    pub fn uses(&self, programs: &str) -> bool {
        self.commands.iter().any(|command| among(command.program(), programs))
    }

    pub fn installs_published(&self, repository: &Repository) -> bool {
        self.commands
            .iter()
            .filter_map(crate::tools::installs)
            .flatten()
            .any(|name| !name.contains(':') && repository.is_published_as(&name))
    }

    pub fn quoted(&self) -> String {
        let text = re!(r"\s*\\\n\s*").replace_all(&self.text, " ");
        let first = re!(r"\s+# .*").replace(text.lines().next().unwrap_or_default(), "");
        format!("`{}`", shorten(&first, 120))
    }

    pub fn named(&self) -> String {
        format!("{} ({}:{})", self.quoted(), self.file, self.line)
    }

    pub fn location(&self) -> Location {
        Place { file: self.file.clone(), line: Some(self.line) }.into()
    }
}

#[derive(Debug, Default)]
pub struct Guide {
    pub steps: Vec<Step>,
    pub asides: Vec<Step>,
    pub addresses: Vec<Address>,
    pub clone: Option<OwnClone>,
    /// The documents in full, and without their blocks of code.
    pub text: String,
    pub prose: String,
}

impl Guide {
    /// The error says why there are no steps.
    pub fn read(project: &Project, repository: &Repository) -> Result<Self, String> {
        let root = &project.root;
        let named = project.config.install.readme.as_ref().map(|path| root.join(path));
        let path = named.clone().or_else(|| readme(root)).ok_or("the project has no README")?;
        let mut guide = Self::default();
        let mut steps = guide.add(repository, &path, false)?;
        if steps.is_empty() && named.is_some() {
            guide = Self::default();
            steps = guide.add(repository, &path, true)?;
        }
        // A README that has the whole of it links to the longer guide for other routes.
        let is_enough = steps.iter().filter(|step| step.aside.is_none()).count() > 1;
        if let Some(linked) = linked(root, &path, &guide.text).filter(|_| !is_enough) {
            let own = std::mem::take(&mut steps);
            steps = guide.add(repository, &linked, true)?;
            let is_new = |step: &Step| steps.iter().all(|known| known.text != step.text);
            let rest: Vec<_> = own.into_iter().filter(is_new).collect();
            steps.extend(rest);
        }
        let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];
        let preferred = locks.into_iter().find(|(lock, _)| root.join(lock).exists()).map_or("npm", |(_, tool)| tool);
        variants::drop_variants(&mut steps, preferred);
        variants::prefer_source(&mut steps, repository);
        (guide.steps, guide.asides) = steps.into_iter().partition(|step| step.aside.is_none());
        guide.clone = entry::find(&mut guide.steps, repository, &guide.prose);
        guide.steps.retain(|step| step.aside.is_none());
        if guide.steps.is_empty() {
            let name = relative(root, &path);
            return Err(match guide.asides.first() {
                Some(step) => {
                    format!("{name} has no step to take here; of {}, {}", step.named(), step.aside.unwrap_or_default())
                }
                None => format!("{name} has no commands under a heading such as Install or Quick start"),
            });
        }
        Ok(guide)
    }

    fn add(&mut self, repository: &Repository, path: &Path, whole: bool) -> Result<Vec<Step>, String> {
        let file = relative(&repository.root, path);
        let text = read_leniently(path)
            .map_err(|error| format!("{}: {}", Place { file: file.clone(), line: error.line }, error.problem))?;
        let is_restructured =
            file.to_lowercase().ends_with(".rst") || !file.to_lowercase().ends_with(".md") && text.contains("::\n\n");
        let blocks = if is_restructured { blocks::restructured(&text) } else { blocks::markdown(&text) };
        for block in &blocks {
            if let Block::Prose { text, .. } | Block::Heading { text, .. } = block {
                self.prose += &(text.replace('\n', " ") + "\n");
            }
        }
        self.text += &text;
        let (steps, addresses) = route::read(&file, &blocks, whole, &|name| repository.is_published_as(name));
        self.addresses.extend(addresses);
        Ok(steps)
    }

    /// Whether the reader is told to make or fetch the file by hand.
    pub fn asks_for(&self, name: &str) -> bool {
        let asks = re!(
            r"(?i)\b(creat\w+|sav(e|ing)|write|download\w*|place|put|add|generat\w+|your own|called|named|rename|copy|paste|",
            r"suppose|assum\w+|given|example|following (code|content))\b"
        );
        let outside_code = |sentence: &str| re!("`[^`]* [^`]*`").replace_all(sentence, "").into_owned();
        let sentences = self.prose.lines().flat_map(|paragraph| paragraph.split(". "));
        let mut told = sentences.filter(|sentence| sentence.contains(name)).map(outside_code);
        let captions = re!(
            r#"(?m)^\s*(?:#|//|```\w+ title=)\W*(?:(?i:file|save this as):? )?([\w./-]+)"?\s*$|^`?([\w./-]+)`?:?$"#
        );
        let mut captioned = captions.captures_iter(&self.text).filter_map(|found| found.get(1).or(found.get(2)));
        told.any(|sentence| mentions(&sentence, name) && asks.is_match(&sentence.replace(name, "")))
            || name.contains('.') && captioned.any(|caption| caption.as_str() == name)
    }
}

fn relative(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned()
}

fn readme(root: &Path) -> Option<PathBuf> {
    let names = ["readme.md", "readme.rst", "readme.markdown", "readme.txt", "readme", "install.md", "install.rst"];
    let rank =
        |path: &Path| names.iter().position(|name| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
    ["", ".github", "docs"].into_iter().find_map(|folder| {
        let files =
            root.join(folder).read_dir().ok()?.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
        files.filter_map(|path| Some((rank(&path)?, path))).min().map(|(_, path)| path)
    })
}

fn linked(root: &Path, from: &Path, text: &str) -> Option<PathBuf> {
    let link = re!(r"(?i)[\w./-]*\b(install(ation|ing)?|setup|getting[-_]started|quick[-_]?start)\.(md|rst|txt)\b");
    let mut paths = link.find_iter(text).filter_map(|link| tidy(&from.parent()?.join(link.as_str())));
    paths.find(|path| path.starts_with(root) && path != from && path.is_file())
}
