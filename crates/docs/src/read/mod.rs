//! Which documents a project has, and one model of them whatever their markup.

mod markdown;
mod rst;

use std::collections::HashSet;

use reflexion_core::{Gap, Place};

use crate::text::{extension_of, line_at, name_of};
use crate::tree::{self, Tree};

const MAX_DOCUMENTS: usize = 3000;
const MAX_TOTAL_BYTES: usize = 32 << 20;
/// Each mention has its whole block read again, so longer prose is cut into several.
const LONGEST_BLOCK: usize = 4 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Readme,
    Changelog,
    #[default]
    Page,
    /// Plans, decisions and posts, which do not describe today's product.
    Record,
}

#[derive(Debug, Default)]
pub struct Document {
    pub path: String,
    pub role: Role,
    pub is_rst: bool,
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
    /// In lower case.
    pub anchors: HashSet<String>,
    /// It includes or generates text, and so has headings that cannot be seen here.
    pub is_open: bool,
    /// The headings above the next block, each with its level.
    open_headings: Vec<(usize, usize)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Heading,
    Paragraph,
    Item,
    /// Cells are joined by ` | `.
    Row {
        header: String,
    },
    /// `info` is the language and whatever follows it.
    Code {
        info: String,
    },
}

#[derive(Debug)]
pub struct Block {
    pub kind: Kind,
    /// Without markup, but with its line breaks, and with backticks around code and keys.
    pub text: String,
    pub line: u32,
    pub has_kbd: bool,
    /// The heading above it; for a heading, the one that it is part of.
    pub section: Option<usize>,
    /// The paragraph that leads into this list, table or code.
    pub lead: Option<usize>,
}

#[derive(Debug)]
pub struct Link {
    pub target: String,
    pub line: u32,
    pub kind: LinkKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkKind {
    Address,
    /// An image or an included file.
    Embed,
    SphinxDoc,
    SphinxLabel,
}

impl Block {
    pub fn is_code(&self) -> bool {
        matches!(self.kind, Kind::Code { .. })
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.line + line_at(&self.text, offset) - 1
    }
}

impl Document {
    pub fn parse(path: &str, text: &str) -> Self {
        let is_rst = match extension_of(path) {
            "md" | "mdx" | "markdown" => false,
            "rst" => true,
            _ => re!(r"(?m)^\.\. |::$|^(===|~~~|---)+.?.?$").is_match(text) && !text.contains("```"),
        };
        let mut document = Self { path: path.to_owned(), role: role(path), is_rst, ..Self::default() };
        if is_rst {
            rst::read(text, &mut document)
        } else {
            markdown::read(text, &mut document)
        }
        document
    }

    pub fn place(&self, line: u32) -> Place {
        Place { file: self.path.clone(), line: Some(line) }
    }

    pub fn is_current(&self) -> bool {
        matches!(self.role, Role::Readme | Role::Page)
    }

    /// The headings above the block, nearest first.
    pub fn headings<'a>(&'a self, block: &Block) -> impl Iterator<Item = &'a Block> + use<'a> {
        let above = |block: &Block| block.section.map(|index| &self.blocks[index]);
        std::iter::successors(above(block), move |heading| above(heading))
    }

    /// Without the title, which is the product's name and may be any word.
    pub fn is_under(&self, block: &Block, pattern: &regex::Regex) -> bool {
        let is_title = |heading: &Block| self.role == Role::Readme && std::ptr::eq(heading, &self.blocks[0]);
        self.headings(block).any(|heading| !is_title(heading) && pattern.is_match(&heading.text))
    }

    pub fn lead(&self, block: &Block) -> &str {
        block.lead.map_or("", |index| &self.blocks[index].text)
    }

    /// The sentence that ends in a colon before the block.
    pub fn introduction(&self, block: &Block) -> &str {
        self.lead(block).strip_suffix(':').map_or("", |lead| crate::text::sentence_at(lead, usize::MAX))
    }

    pub fn is_planned(&self, block: &Block) -> bool {
        let plans = re!(
            r"(?i)\b(road ?map|planned|future|upcoming|coming (soon|next)|wish ?list|backlog|next steps|in progress|wip|not yet|proposals?)\b|^\W*(to[- ]?dos?( list)?|ideas for.*|plans)\W*$"
        );
        let lead = self.lead(block);
        // "Todos" is also what many apps keep, and then heads their API.
        let is_resource = || self.is_under(block, re!(r"(?i)\b(api|endpoints?|routes)\b"));
        block.text.starts_with("[ ]")
            || (self.is_under(block, plans) && !(is_resource() && self.is_under(block, re!(r"(?i)^(to-?dos?|plans)$"))))
            || (lead.len() < 60 && plans.is_match(lead))
    }

    pub fn is_past(&self, block: &Block) -> bool {
        let past = re!(
            r"(?i)\b(change ?log|release notes|what's new|(version|release) history|breaking changes|migrating|migration (guide|from)|upgrading (from|to)|deprecated|removed|legacy)\b|^(changes|news)$|^\W*(v|version )?\d+\.\d+\.(\d+|x)"
        );
        self.is_under(block, past) || crate::text::says_gone(self.introduction(block))
    }

    fn push(&mut self, kind: Kind, mut text: &str, mut line: u32, has_kbd: bool) {
        while text.len() > LONGEST_BLOCK && !matches!(kind, Kind::Heading | Kind::Code { .. }) {
            let most = &text[..text.floor_char_boundary(LONGEST_BLOCK)];
            let end = ["\n", ". ", " "].iter().find_map(|mark| Some(most.rfind(mark)? + mark.len()));
            let (part, rest) = text.split_at(end.unwrap_or(most.len()));
            self.push(kind.clone(), part, line, has_kbd);
            (text, line) = (rest, line + line_at(part, part.len()) - 1);
        }
        if text.trim().is_empty() {
            return;
        }
        let section = self.open_headings.last().map(|(_, index)| *index);
        let lead = match self.blocks.last() {
            _ if matches!(kind, Kind::Heading | Kind::Paragraph) => None,
            Some(last) if last.kind == Kind::Paragraph => Some(self.blocks.len() - 1),
            Some(last) if last.kind == Kind::Item && matches!(kind, Kind::Code { .. }) => Some(self.blocks.len() - 1),
            last => last.and_then(|last| last.lead),
        };
        let line = line + line_at(text, text.len() - text.trim_start().len()) - 1;
        self.blocks.push(Block { kind, text: text.trim().to_owned(), line, has_kbd, section, lead });
    }

    fn push_heading(&mut self, level: usize, text: &str, line: u32) {
        if !text.trim().is_empty() {
            self.open_headings.retain(|(open, _)| *open < level);
            self.push(Kind::Heading, text, line, false);
            self.open_headings.push((level, self.blocks.len() - 1));
        }
        let slug = github_slug(text);
        let repeats = (1..).map(|count| format!("{slug}-{count}"));
        let free = std::iter::once(slug.clone()).chain(repeats).take(500).find(|slug| !self.anchors.contains(slug));
        self.anchors.extend(free);
    }
}

pub fn github_slug(heading: &str) -> String {
    re!(r"[^\p{L}\p{M}\p{N}_ -]").replace_all(&heading.to_lowercase(), "").replace(' ', "-")
}

fn role(path: &str) -> Role {
    if re!(r"(?i)^(\.github/)?readme(\.[a-z]+)?$").is_match(path) {
        Role::Readme
    } else if re!(r"(?i)^(change_?-?log|changes|history|news|release[-_]?notes|releases)(\.[a-z]+)?$").is_match(name_of(path)) {
        Role::Changelog
    } else if re!(r"(?i)(^|[/_.-])(change_?logs?|releases|release[-_]notes|whats-?new|news|adrs?|rfcs?|decisions|proposals?|plans?|roadmap|todo|blog|posts|archived?|migrat(ion|ing)|upgrad(e|ing)|deprecat[a-z]+|versioned)([/_.-]|$)").is_match(path) {
        Role::Record
    } else {
        Role::Page
    }
}

fn is_usual(path: &str, tree: &Tree) -> bool {
    let in_docs = re!(r"(?i)(^|/)(docs?|documentation|guides?|manual|wiki)/").is_match(path);
    // One that lies deeper most often came with someone else's code.
    let is_readme = name_of(path).to_lowercase().starts_with("readme") && path.matches('/').count() <= 2;
    let is_markup = match extension_of(path).to_lowercase().as_str() {
        "md" | "mdx" | "markdown" | "rst" => true,
        "txt" if in_docs => path.split('/').next().is_some_and(|top| tree.files.contains(&format!("{top}/conf.py"))),
        "txt" | "" => !path.contains('/') && role(path) <= Role::Changelog,
        _ => false,
    };
    is_markup
        && (!path.contains('/') || in_docs || is_readme || path.eq_ignore_ascii_case(".github/contributing.md"))
        && !re!(r"(?i)^(licen[cs]e|copying|notice|code.of.conduct|authors|third.party)|template")
            .is_match(name_of(path))
        && !tree::is_aside(path)
        && (!path.starts_with('.') || path.starts_with(".github/"))
}

/// `chosen` are the globs of `[qa] docs`.
pub fn all(tree: &Tree, chosen: &[String]) -> (Vec<Document>, Vec<Gap>) {
    let globs = tree::globs(chosen);
    let wanted = |path: &&String| if chosen.is_empty() { is_usual(path, tree) } else { globs.is_match(path) };
    let mut paths: Vec<_> = tree.files.iter().filter(wanted).collect();
    paths.sort_by_cached_key(|path| (role(path) != Role::Readme, path.matches('/').count(), role(path)));
    let (mut documents, mut gaps, mut bytes) = (Vec::new(), Vec::new(), 0);
    for glob in chosen {
        let alone = tree::globs(std::slice::from_ref(glob));
        if !paths.iter().any(|path| alone.is_match(path)) {
            gaps.push(Gap { what: format!("the docs `{glob}`"), why: "this glob of [qa] docs matches no file".into() });
        }
    }
    for (index, path) in paths.iter().enumerate() {
        if index == MAX_DOCUMENTS || bytes > MAX_TOTAL_BYTES {
            let why = format!("at most {MAX_DOCUMENTS} documents and {} MiB are read", MAX_TOTAL_BYTES >> 20);
            let what = format!("{} documents, from {path} on", paths.len() - index);
            gaps.push(Gap { what, why: format!("{why}; choose them with [qa] docs") });
            break;
        }
        // Its links are written for the place of the real file.
        let is_copy = |real: std::path::PathBuf| paths.iter().any(|other| tree.root.join(other) == real);
        if tree.root.join(path).is_symlink() && tree.root.join(path).canonicalize().is_ok_and(is_copy) {
            continue;
        }
        match tree.read(path) {
            Ok(text) => {
                bytes += text.len();
                documents.push(Document::parse(path, &text));
            }
            Err(why) => gaps.push(Gap { what: format!("the document {path}"), why: format!("it {why}") }),
        }
    }
    (documents, gaps)
}
