//! Tells the commands in a block or a sentence from prompts, comments and printed output.

use super::labels;
use crate::shell::{self, Command};
use crate::text::among;
use crate::tools;

const SHELL: &str = "sh bash shell zsh console shell-session sh-session shellsession shell-script shellscript terminal \
    commandline cli";
const WINDOWS: &str = "powershell pwsh ps ps1 bat batch cmd doscon";
/// No command of a README is longer.
const MOST_LINES: usize = 300;
/// Of commands in one block that never end. Each has the lines below it read again and again.
const MOST_UNFINISHED: usize = 3;

pub struct Written {
    pub line: u32,
    pub text: String,
    /// The comment above it, or the words before it in its sentence.
    pub label: String,
    /// The comment after it.
    pub remark: String,
}

fn after_prompt(line: &str) -> Option<&str> {
    let prompt = re!(r"^\s*(?:\([\w.-]+\)\s*)?(?:[\w.-]+@[\w.-]+[^\s$#]*\s?[$#]|[~\w/.-]*\s?\$|[%❯➜>]|\$>)\s+");
    prompt.find(line).map(|prompt| &line[prompt.end()..])
}

fn first_command(text: &str) -> Option<Command> {
    shell::parse(text).commands.into_iter().find(|command| !command.words.is_empty())
}

pub fn is_known(text: &str) -> bool {
    first_command(text).is_some_and(|command| tools::is_known(&command)) && !is_printed(text)
}

/// Whether a program is one that the project itself provides.
pub type IsOwn<'a> = &'a dyn Fn(&str) -> bool;

fn calls_own(text: &str, is_own: IsOwn) -> bool {
    looks_like_command(text)
        && !text.contains(['(', '='])
        && text.split(' ').next().is_some_and(|first| !first.contains('/') && is_own(first))
}

fn is_printed(text: &str) -> bool {
    re!(r"^(\S+:(\s|//|$)|\S+ +([<>]?=|v?\d+\.\d\S*$)|npm (WARN|ERR|warn|notice|error)|\S+@\d|[\w.-]+/\s*(#|$))")
        .is_match(text)
}

fn looks_like_command(text: &str) -> bool {
    let sentence = re!(r"^[a-z]+ (\d+ [a-z]+|([a-z]+ )*(on|at|in|is|to|the|and|with) )|^(or|and|then)\b|\w\.{1,3}$");
    let shaped = re!(r"^[(\[]? ?([A-Z_][A-Z0-9_]*=|[a-z.~/$][\w./~$+\\-]*(\s|$))");
    is_known(text)
        || text.starts_with("[sudo]")
        || shaped.is_match(text) && !is_printed(text) && !sentence.is_match(text) && text != "..."
}

pub fn in_code(first_line: u32, language: &str, code: &str, is_own: IsOwn) -> Vec<Written> {
    let is_windows = among(language, WINDOWS);
    let is_shell = among(language, SHELL) || is_windows;
    let lines: Vec<&str> = code.lines().collect();
    // npm prints its scripts after a `>`, so that is a prompt only where it comes first.
    let opening = lines.iter().map(|line| line.trim()).find(|line| !line.is_empty() && !line.starts_with('#'));
    let opening = opening.unwrap_or_default();
    let angled = opening.strip_prefix("> ").is_some_and(is_known);
    let typed = |line| after_prompt(line).filter(|_| angled || !str::trim_start(line).starts_with('>'));
    let prompted = typed(opening).is_some() || !is_known(opening) && lines.iter().any(|line| typed(line).is_some());
    let is_plain = language.is_empty() || among(language, "text txt plain plaintext none");
    // Authors label commands with the language of their project.
    let mislabelled = among(language, "js javascript python py") && prompted;
    if !(is_shell
        || mislabelled
        || is_plain && (prompted || is_known(opening) || calls_own(opening, is_own) && code.lines().count() < 4))
    {
        return Vec::new();
    }
    let (mut written, mut label, mut at, mut labelled) = (Vec::new(), String::new(), 0, 0);
    let mut unfinished = 0;
    while let Some(line) = lines.get(at) {
        let start = at;
        at += 1;
        if let Some(comment) = re!(r"^\s*(?:#+|//)\s*(.*)|^\s*((?i:or))\s*$").captures(line) {
            label = comment.get(1).or(comment.get(2)).map_or("", |text| text.as_str()).to_owned();
            labelled = written.len();
            continue;
        }
        if line.trim().is_empty() {
            label.clear();
        }
        let bare = Some(line.trim()).filter(|line| !prompted && (looks_like_command(line) || is_windows_only(line)));
        let Some(mut text) = typed(line).or(bare).map(|text| text.trim().to_owned()) else { continue };
        while unfinished < MOST_UNFINISHED && at < lines.len().min(start + MOST_LINES) && shell::parse(&text).unfinished
        {
            text = text + "\n" + lines[at].strip_prefix("> ").filter(|_| prompted).unwrap_or(lines[at]);
            at += 1;
        }
        if shell::parse(&text).unfinished {
            (text, at) = (text.lines().next().unwrap_or_default().to_owned(), start + 1);
            unfinished += 1;
        }
        if written.len() > labelled && is_spent(&label, &written, &text) {
            label.clear();
        }
        let remark = if is_windows && !is_known(&text) { "Windows".to_owned() } else { shell::parse(&text).comment };
        let label = if is_windows { "Windows".to_owned() } else { label.clone() };
        if !shell::parse(&text).commands.is_empty() {
            written.push(Written { line: first_line + start as u32, text, label, remark });
        }
    }
    // Assignments alone are what a settings file holds.
    if written.iter().all(|step| first_command(&step.text).is_none()) { Vec::new() } else { written }
}

/// Whether a comment such as "or" has had its commands, so that the next one is for everybody again.
fn is_spent(label: &str, written: &[Written], next: &str) -> bool {
    let Some(last) = written.last().filter(|last| last.label == label) else { return false };
    let program = |text: &str| first_command(text).map(|command| command.program().to_owned());
    let before = written.iter().rfind(|other| other.label != label).and_then(|other| program(&other.text));
    let goes_on = program(next) == program(&last.text) && program(next) != before;
    labels::is_alternative(label) && !goes_on && !last.text.starts_with("cd ")
        || labels::is_optional(label)
        || is_windows_only(&last.text) && !is_windows_only(next)
}

pub fn is_windows_only(text: &str) -> bool {
    re!(r"(?i)^(py |copy |set \w+=|setx |\$env:|choco |winget |scoop |iwr |irm |powershell|\.\\)|[\\/]Scripts[\\/](activ|pip|python)|^\S+\.(bat|ps1|exe|cmd)\b|\s[A-Z]:\\").is_match(text.split(" #").next().unwrap_or(text))
}

/// Commands in backticks, where a list or an order such as "Run" says that they are to be typed.
pub fn in_prose(first_line: u32, prose: &str, listed: bool, is_own: IsOwn) -> Vec<Written> {
    let (mut written, mut end) = (Vec::new(), 0);
    for span in re!("`([^`]+)`").find_iter(prose).take(MOST_LINES) {
        let text = span.as_str().trim_matches('`').trim().trim_start_matches("$ ").replace('\n', " ");
        let before = &prose[end..span.start()];
        let before = before.rsplit(". ").next().unwrap_or(before).trim();
        let after = prose[span.end()..].split(['`', '\n']).next().unwrap_or_default();
        let after = after.split(". ").next().unwrap_or(after);
        let ordered =
            re!(r"(?i)^\W*((then|now|next|first|finally|just|simply|and)\W+)*(run|execute|type|start|install)\b");
        let introduced = re!(r"(?i)(^\W*|:|\b(run|running|with|using|via|execute|type|then|and|or))$").is_match(before);
        let describes = before.is_empty() && re!(r"^\s*([:–—-]|\w+s\b|will\b|is\b)").is_match(after);
        let continues = !written.is_empty() && re!(r"^\W*(and|then|and then|or)$").is_match(before);
        let is_whole = text.contains(' ')
            || text.starts_with("./")
            || (among(&text, "make yarn") || is_own(&text)) && re!(r"(?i)(^|\b(run|type|execute):?)$").is_match(before);
        let closes = after.trim_matches(['.', ' ']).is_empty();
        let introduced =
            introduced || listed && closes && !re!(r"(?i)\b(see|like|than|not|of|by|as|to|for)$").is_match(before);
        let stands_alone = prose.trim() == span.as_str();
        let asked = listed || stands_alone || ordered.is_match(before) || continues;
        if asked && introduced && !describes && is_whole && (is_known(&text) || calls_own(&text, is_own)) {
            let line = first_line + prose[..span.start()].matches('\n').count() as u32;
            let remark = re!(r"(?i)^\s*\(?(on|for) \w+").find(after).map_or("", |found| found.as_str()).to_owned();
            written.push(Written { line, text, label: before.to_owned(), remark });
            end = span.end();
        }
    }
    written
}

/// The part that the reader is meant to replace.
pub fn placeholder(text: &str) -> Option<String> {
    let line = if text.contains("<<") { text.lines().next().unwrap_or(text) } else { text };
    let line = re!(r"(?m)\s#.*$").replace_all(line, "");
    // A program or a page that is given in quotes has brackets and dots of its own.
    let line = re!(r#"\s-[ced] +("[^"]*"|'[^']*')|<\w+>[^<]*</\w+>"#).replace_all(&line, "");
    let marks = re!(
        r"<[A-Za-z][^<>\n]*[^<>\s]>|(?i:\byour[-_ ]?[\w-]+|path[/_-]to[/_-]?\S*|\bx{3,}\b|\b(change|replace)[-_]?me\b)|",
        r#"\s\[[\w-][^\]]*\]|\s\{\{?[\w -]+\}\}?|(\s|-|=|")(\.\.\.|…)(\s|$|")|\bX\.Y(\.Z)?\b|_HERE\b|"#,
        r"^\[sudo\]|/(home|Users)/\w+|\s(FILE|PATH|DIR|URL|NAME|PORT|VERSION|USERNAME|OPTIONS|ARGS|COMMAND)(\s|$)",
    );
    marks.find(&line).map(|found| found.as_str().trim().to_owned())
}
