//! The files and scripts that a definition relies on. Outputs, examples and the files that it works on are none of them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use reflexion_core::rules::{DEFINITION_MISSING_FILE, DEFINITION_NOT_EXECUTABLE};
use reflexion_core::{Angle, Evidence, Inspection, Severity};

use super::mentions::{Mention, Use, is_placeholder, mentions};
use super::{Fault, Reading, sure_if};
use crate::definition::passages::{Form, Passage, prose_of};
use crate::text::{folder_of, has_word, join, name_of};

/// The folders in which a skill keeps its own files.
const BUNDLED: &str = "scripts references reference assets templates resources";

/// Keys of the front matter under which a project's own loader finds files.
const FIELDS: &str = "script scripts files references resources entry entrypoint";

impl Reading<'_> {
    pub(super) fn files(&self, skip_links: bool, out: &mut Inspection) {
        for (field, path) in
            FIELDS.split(' ').flat_map(|field| self.own.front.list(field).into_iter().map(move |path| (field, path)))
        {
            let offset = self.own.offset_of(field, path);
            let passage =
                Passage { text: path, offset, form: Form::Row, is_example: false, is_tentative: false, heading: "" };
            let mention = Mention { path, is_anchored: true, how: Use::Named, at: 0 };
            if re!(r"^[\w.-]+(/[\w.-]+)+$").is_match(path)
                && !self.all.is_ignored(path)
                && self.find(&mention).is_none()
            {
                self.missing(&passage, &mention).into_iter().for_each(|fault| self.raise(fault, out));
            }
        }
        let mut has_moved = false;
        for passage in self.passages.iter().filter(|passage| passage.form != Form::Code) {
            // After a `cd`, a command's paths start somewhere else.
            has_moved = passage.form == Form::Shell && has_moved || re!(r"(^|[\s`])cd \S").is_match(passage.text);
            for mention in mentions(passage) {
                if self.all.is_ignored(mention.path) || skip_links && mention.how == Use::Linked {
                    continue;
                }
                let fault = match self.find(&mention) {
                    Some(file) => {
                        out.tried(&DEFINITION_MISSING_FILE);
                        self.not_executable(&file, passage, &mention, out)
                    }
                    None if has_moved => None,
                    None => self.missing(passage, &mention),
                };
                fault.into_iter().for_each(|fault| self.raise(fault, out));
            }
        }
    }

    /// From its own folder or any above it; failing that, from any folder that is not another skill's.
    fn find(&self, mention: &Mention) -> Option<String> {
        let (tree, own) = (&self.all.tree, self.own);
        let starts = Path::new(own.folder()).ancestors().filter_map(Path::to_str);
        let direct = starts.filter_map(|start| join(start, mention.path)).find(|path| tree.has(path));
        // A skill that is installed elsewhere may still name itself by the usual place.
        let inner = re!(r"^(\./)?(\.\w+/(skills|agents)/)?").replace(mention.path, "");
        let ending = format!("/{inner}");
        let is_foreign = |file: &str| {
            let holds = |other: &&crate::Definition| {
                other.has_folder && file.strip_prefix(other.folder()).is_some_and(|rest| rest.starts_with('/'))
            };
            let holder = self.all.iter().filter(holds).last();
            holder.is_some_and(|other| other.file != own.file && !own.text.contains(other.file_name()))
        };
        let loose =
            || tree.named(mention.path).find(|file| file.ends_with(&ending) && !is_foreign(file)).map(str::to_owned);
        direct.or_else(|| if mention.how == Use::Linked { None } else { loose() })
    }

    fn not_executable(&self, file: &str, passage: &Passage, mention: &Mention, out: &mut Inspection) -> Option<Fault> {
        let is_script = re!(r"(\.(sh|bash|py|[mc]?js|ts|rb|pl)|/[\w-]+)$").is_match(file);
        // A bare name is short for a command that is spelled out elsewhere.
        let is_path = mention.is_anchored || mention.path.contains('/');
        if mention.how != Use::Executed || !is_path || !is_script || self.own.text.contains("chmod ") {
            return None;
        }
        let mode = self.all.tree.root.join(file).metadata().ok().filter(|it| it.is_file())?.permissions().mode();
        out.tried(&DEFINITION_NOT_EXECUTABLE);
        (mode & 0o111 == 0).then(|| Fault {
            rule: &DEFINITION_NOT_EXECUTABLE,
            severity: Severity::Medium,
            cause: file.to_owned(),
            title: format!("runs {}, which is not executable", mention.path),
            offset: passage.offset + mention.at,
            seen: vec![Evidence::new(
                Angle::File,
                format!("{file} has mode {:o}, so a shell refuses to run it.", mode & 0o777),
            )],
        })
    }

    /// Whether the definition says anywhere that the file is written, or may be absent.
    fn is_made(&self, path: &str) -> bool {
        *self.made.borrow_mut().entry(name_of(path).to_owned()).or_insert_with(|| self.tells_of_making(path))
    }

    fn tells_of_making(&self, path: &str) -> bool {
        let makes = re!(
            r"(?i)\b(creat(e|es|ing)|sav(e|es|ing)|generat(e|es|ing)|writ(e|es|ing)|produces?|outputs?|emits?|downloads?|append|stores?|(lands?|ends? up|goes|go) (in|to|into)|scaffold|exports?|record|add|put|(written|saved|stored|recorded|logged) (to|in|as|at))\b"
        );
        let made = re!(
            r"(?i)\b(is|are|be|gets?) (\w+ )?(created|generated|written|saved|built)|^\W*\((generated|created|output)"
        );
        let writes = re!(r#"(>|\b(touch|tee|-o|(cp|mv) +\S+)|--out\S*|\s-o)[ =]*["']?[\w./${}-]*$"#);
        self.passages.iter().any(|passage| {
            passage.text.match_indices(name_of(path)).any(|(at, name)| {
                let (before, after) = (&passage.text[..at], &passage.text[at + name.len()..]);
                // "To create the tables, run x.py" does not create x.py.
                let clause =
                    re!(r"(?i)^.*\b(run|with|using|use|from|see|read|follow(ing)?|per|by|python3?|bash|node)\b|^.*\[")
                        .replace(before, "");
                let is_prose = matches!(passage.form, Form::Prose | Form::Row);
                writes.is_match(before) && !before.trim_start().starts_with('>')
                    || is_prose
                        && (makes.is_match(&prose_of(&clause))
                            || made.is_match(after) && clause == before
                            || passage.doubts())
                    || !is_prose && re!(r"^\s*(#|//)\s*[\w./-]*$|\[ -[efx] |test -[efx] ").is_match(before)
            })
        })
    }

    fn missing(&self, passage: &Passage, mention: &Mention) -> Option<Fault> {
        let (own, tree, how) = (self.own, &self.all.tree, mention.how);
        let path = mention.path.trim_start_matches("./");
        let top = path.split_once('/').map_or("", |(top, _)| top);
        let (is_run, is_read) = (matches!(how, Use::Executed | Use::Run), how == Use::Read);
        let is_script = re!(r"\.(sh|bash|py|[mc]?js|ts|rb|pl|ps1)$").is_match(path);
        let has_extension = re!(r"\.[a-zA-Z][a-zA-Z\d]{0,4}$").is_match(path);
        let has_own =
            |folder: &str| own.has_folder && join(own.folder(), folder).is_some_and(|folder| tree.has(&folder));
        let is_bundled = has_word(BUNDLED, top) || !top.is_empty() && top != ".." && has_own(top);
        let is_listed = re!(r"(?i)\b(resources?|references?|scripts|bundled|files)\b").is_match(passage.heading)
            || is_script && re!(r"^[|\s*`]*$").is_match(&passage.text[..mention.at]);
        // A command that runs the skill's own script is real even under "Examples".
        let is_real = is_run && passage.form == Form::Shell && (mention.is_anchored || is_bundled && has_own(top));
        let is_sure = match () {
            () if !(has_extension || is_run && is_bundled) || is_placeholder(path) => return None,
            () if passage.is_example
                && !is_real
                && is_run
                && is_bundled
                && own.has_folder
                && passage.form == Form::Shell =>
            {
                false
            }
            () if passage.illustrates(mention.at) && !is_real || passage.is_tentative && !is_run => return None,
            () if how == Use::Linked || mention.is_anchored => true,
            () if is_bundled && own.has_folder && (has_own(top) || top.starts_with("ref")) => true,
            () if is_bundled && (is_run || is_read || is_listed && own.has_folder) => {
                self.is_local() || own.has_folder && how != Use::Named
            }
            () if is_read
                && own.has_folder
                && re!(r"(?i)^(references?|examples|forms|checklist|template)\.md$").is_match(path) =>
            {
                true
            }
            () if !self.is_local() => return None,
            () if is_run && is_script && !top.is_empty() => true,
            // A hidden folder holds some tool's state, and one that is not there may be made by another step.
            () if top.starts_with('.') && top != ".." => return None,
            () if is_read && !top.is_empty() && path.ends_with(".md") => tree.has(top) || top.starts_with("doc"),
            () if is_read && !top.is_empty() && tree.has(folder_of(path)) => false,
            () if own.has_folder && (is_run && is_script || is_read && path.ends_with(".md")) => false,
            () => return None,
        };
        let is_usual = re!(r"(?i)^(readme|claude|agents|gemini|skill|changelog|contributing)\.md$|^(manage|setup|main|app|server|index|test)\.\w+$|(^|/)(node_modules|\.?venv|dist|build|target|out(puts?)?|te?mp)/").is_match(path);
        let expected = join(if own.has_folder && is_bundled || how == Use::Linked { own.folder() } else { "" }, path)?;
        if is_usual && how != Use::Linked
            || tree.is_git_ignored(&expected) && !tree.is_git_ignored(&own.file)
            || self.is_made(path)
        {
            return None;
        }
        let elsewhere =
            tree.named(path).filter(|_| !path.ends_with("SKILL.md")).min_by_key(|file| !file.starts_with(own.folder()));
        let hint = elsewhere.map(|file| format!(" There is a {file}.")).unwrap_or_default();
        Some(Fault {
            rule: &DEFINITION_MISSING_FILE,
            severity: sure_if(is_sure),
            title: format!("{} {path}, which is not there", if is_run { "runs" } else { "names" }),
            offset: passage.offset + mention.at,
            seen: vec![Evidence::new(
                Angle::File,
                format!("There is no {expected}, nor {path} in a folder above the {}.{hint}", own.noun()),
            )],
            cause: expected,
        })
    }
}
