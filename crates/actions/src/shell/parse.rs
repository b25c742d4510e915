//! From tree-sitter's tree to ours.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{Node as Tree, ParseOptions, ParseState, Parser};

use super::loose;
use super::syntax::{Assignment, Command, Node};

const MAX_DEPTH: usize = 40;
const MAX_PIPES: usize = 1_000;
const CHUNK: usize = 128;

pub fn parse(text: &str) -> Node {
    let Some(tree) = tree_of(text) else { return Node::Block(vec![Node::TooDeep, loose::script(text)]) };
    let script = Lowering { text, depth: Cell::new(0) }.statement(tree.root_node());
    // The grammar rejects some valid scripts, and a shell runs the lines before a real error: read those too.
    if tree.root_node().has_error() {
        return Node::Block(vec![Node::Subshell(Box::new(script)), loose::script(text)]);
    }
    script
}

/// Gives up where error recovery would take more than linear time.
fn tree_of(text: &str) -> Option<tree_sitter::Tree> {
    if has_too_many_pipes(text) {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let (reads, mut rounds) = (Cell::new(2_000 + text.len() / 2), 200 + text.len() / 16);
    let shielded = shielded(text);
    let mut read = |offset: usize, _| {
        reads.set(reads.get().saturating_sub(1));
        let rest = shielded.get(offset..).filter(|_| reads.get() > 0).unwrap_or_default();
        &rest[..rest.len().min(CHUNK)]
    };
    let mut progress = |_: &ParseState| {
        rounds = rounds.saturating_sub(1);
        if rounds == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    tree.filter(|_| reads.get() > 0)
}

/// The grammar's scanner gives the character after `{`, `{1` or `{1..2` to C's `isdigit`, which reads outside its table
/// for one that is wider than a byte, and can crash. It sees underscores in that one's place.
fn shielded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices('{') {
        let rest = text[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        if let Some(wide) = rest.chars().next().filter(|next| *next > '\u{ff}') {
            bytes[text.len() - rest.len()..][..wide.len_utf8()].fill(b'_');
        }
    }
    bytes
}

/// The grammar takes quadratic time over a pipeline. Bars in documents and plain strings are not pipes.
fn has_too_many_pipes(text: &str) -> bool {
    let bars = |text: &str| text.matches('|').count();
    let inner = |text: &String| text.find("$(").or(text.find('`')).map_or(0, |start| bars(&text[start..]));
    let in_document =
        |text: &String| text.split("$(").skip(1).map(|rest| bars(rest.split(')').next().unwrap_or(""))).sum();
    let pipes = |piece: &loose::Piece| {
        usize::from(piece.is_piped)
            + piece.words.iter().map(inner).sum::<usize>()
            + piece.document.as_ref().map_or(0, in_document)
    };
    bars(text) > MAX_PIPES && loose::pieces(text, '\\').iter().map(pipes).sum::<usize>() > MAX_PIPES
}

pub fn children(tree: Tree<'_>) -> Vec<Tree<'_>> {
    tree.children(&mut tree.walk()).collect()
}

pub struct Lowering<'t> {
    pub text: &'t str,
    depth: Cell<usize>,
}

impl Lowering<'_> {
    pub fn source(&self, tree: Tree) -> &str {
        self.text.get(tree.byte_range()).unwrap_or("")
    }

    pub fn statement(&self, tree: Tree) -> Node {
        if self.depth.get() >= MAX_DEPTH {
            return Node::TooDeep;
        }
        self.depth.set(self.depth.get() + 1);
        let node = self.lower(tree);
        self.depth.set(self.depth.get() - 1);
        node
    }

    pub fn statements(&self, tree: Tree) -> Vec<Node> {
        let named = children(tree).into_iter().filter(|child| child.is_named() && child.child_count() > 0);
        named.map(|child| self.statement(child)).collect()
    }

    fn lower(&self, tree: Tree) -> Node {
        let field = |name: &str| tree.child_by_field_name(name);
        let body = || field("body").map_or(Node::Block(Vec::new()), |body| self.statement(body));
        let name = |name: &str| field(name).map_or("", |name| self.source(name)).to_owned();
        match tree.kind() {
            "command" | "declaration_command" | "unset_command" | "variable_assignments" => {
                self.commands(&children(tree))
            }
            "variable_assignment" | "file_redirect" => self.commands(&[tree]),
            "list" | "pipeline" | "redirected_statement" => self.chain(tree),
            "subshell" | "command_substitution" | "process_substitution" => {
                Node::Subshell(Box::new(Node::Block(self.statements(tree))))
            }
            "if_statement" | "elif_clause" | "else_clause" | "case_item" | "while_statement" => {
                Node::Maybe(Box::new(Node::Block(self.statements(tree))))
            }
            "for_statement" => {
                let values: Vec<Tree> = tree.children_by_field_name("value", &mut tree.walk()).collect();
                Node::For { name: name("variable"), values: self.words(&values), body: Box::new(body()) }
            }
            "function_definition" => {
                let (name, body) = (name("name"), body());
                let source = field("body").map_or("", |body| self.source(body));
                let pieces = loose::pieces(source, '\\');
                let own_calls = pieces.iter().filter(|piece| piece.words == [name.as_str()]);
                let is_bomb = own_calls.clone().count() >= 2 && own_calls.clone().any(|piece| piece.is_concurrent);
                Node::Function { name, body: Rc::new(body), is_bomb, range: tree.byte_range() }
            }
            _ => Node::Block(self.statements(tree)),
        }
    }

    /// Usually one command, but the grammar takes a line that starts with a backslash for more arguments.
    fn commands(&self, parts: &[Tree]) -> Node {
        let on_one_line = |a: &Tree, b: &Tree| {
            let gap = self.text.get(a.end_byte()..b.start_byte()).unwrap_or("");
            !self.source(*b).starts_with(['\n', '\r']) && gap.matches('\n').count() <= gap.matches('\\').count()
        };
        let mut commands = Vec::new();
        for line in parts.chunk_by(on_one_line) {
            let range = line[0].start_byte()..line[line.len() - 1].end_byte();
            let (mut command, mut words) = (Command { range, ..Command::default() }, Vec::new());
            for part in line {
                match part.kind() {
                    "variable_assignment" => command.assignments.push(self.assignment(*part)),
                    "file_redirect" | "herestring_redirect" => self.redirect(*part, &mut command.redirects, &mut words),
                    "subshell" => commands.push(self.statement(*part)),
                    "comment" => {}
                    _ => words.push(*part),
                }
            }
            command.words = self.words(&words);
            commands.push(Node::Command(command));
        }
        if commands.len() == 1 { commands.remove(0) } else { Node::List(commands) }
    }

    fn assignment(&self, tree: Tree) -> Assignment {
        let parts = children(tree);
        let name = parts.first().map_or("", |name| self.source(*name));
        let values = match tree.child_by_field_name("value") {
            Some(array) if array.kind() == "array" => {
                let is_item = |item: &Tree| item.is_named() && item.kind() != "comment";
                self.words(&children(array).into_iter().filter(is_item).collect::<Vec<_>>())
            }
            Some(value) => self.words(&[value]),
            None => vec![Vec::new()],
        };
        let appends = name.contains('[') || parts.iter().any(|part| part.kind() == "+=");
        Assignment { name: name.split('[').next().unwrap_or(name).to_owned(), values, appends }
    }
}
