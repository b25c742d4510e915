//! Secrets that a shell command holds as words of their own: after a setting's name or a program's flag, or piped in.

use std::ops::Range;

use super::{
    name, pair,
    value::{self, ASSIGNMENT},
};
use crate::{
    Found,
    text::{head, is_any, tail, until},
};

/// How far from a flag or a pipe the rest of its command is sought, in bytes.
const REACH: usize = 200;
const LOGINS: &str = "docker login,podman login,buildah login,skopeo login,nerdctl login,oras login,crane auth login,\
    registry login,az login,acr login,oc login,cf login";
const MYSQL: &str = "mysql,mysqldump,mysqladmin,mysqlimport,mysqlcheck,mysqlsh,mariadb,mariadb-dump,mariadb-admin";

/// A flag, and the commands in which the next word is a secret.
const FLAGS: &[(&str, &str)] = &[
    ("-p", LOGINS),
    ("-p", "sshpass,mongo,mongosh,mongodump,mongorestore,mongoexport,mongoimport,cqlsh,cypher-shell"),
    ("-a", "redis-cli,valkey-cli,keydb-cli,redis-benchmark"),
    ("-P", "sqlcmd,bcp,mosquitto_pub,mosquitto_sub,ipmitool,zip,unzip"),
    ("-w", "ldapsearch,ldapadd,ldapmodify,ldapdelete,ldapwhoami,add-generic-password"),
    ("-b", "gh secret set"),
    ("--body", "gh secret set"),
    ("--value", "secret set"),
    ("--secret-string", "aws"),
    ("--requirepass", "redis-server,valkey-server"),
    ("-storepass", "keytool,jarsigner"),
    ("-keypass", "keytool,jarsigner"),
];
/// The commands in which a password may touch its `-p`.
const ATTACHED: &[&str] = &[MYSQL, LOGINS, "sshpass,7z,7za,rar,unrar"];
const SETTERS: &[&str] = &["set", "setx", "setenv", "config", "env"];

/// `word` ends at `end`.
pub(super) fn at_word(text: &str, word: &str, end: usize) -> Option<Found> {
    let before = &text[..end - word.len()];
    if !word.starts_with('-') {
        return is_any(word, SETTERS).then(|| setting(text, before, end)).flatten();
    }
    if FLAGS.iter().any(|&(flag, commands)| flag == word && is_running(before, commands)) {
        return secret(text, argument(text, end)?);
    }
    let is_attached = word.len() > 2 && word.starts_with("-p") && ATTACHED.iter().any(|it| is_running(before, it));
    is_attached.then(|| secret(text, argument(text, before.len() + 2)?)).flatten()
}

/// `echo … | sudo -S`, with the pipe at `at`.
pub(super) fn piped(text: &str, at: usize) -> Option<Found> {
    let after = &text[at + 1..];
    reads_secret(head(after, REACH).split(['|', ';', '&', '\n']).next()?).then_some(())?;
    let before = tail(&text[..at], REACH);
    let printer = ["echo ", "printf "].iter().filter_map(|name| Some(before.rfind(name)? + name.len())).max()?;
    let printed = arguments(text, at - before.len() + printer).take(4).last()?;
    text.get(printed.end..at)?.trim_matches([' ', '"', '\'', '\\']).is_empty().then(|| secret(text, printed))?
}

/// `sudo -S ls <<< …`, with the first `<` at `at`.
pub(super) fn here_string(text: &str, at: usize) -> Option<Found> {
    // In a row of them only the last three count, or each would have the command read again.
    let is_operator = text[at..].strip_prefix("<<<").is_some_and(|rest| !rest.starts_with('<'));
    let is_fed = is_operator && reads_secret(last_command(&text[..at]));
    is_fed.then(|| secret(text, argument(text, at + 3)?))?
}

fn reads_secret(command: &str) -> bool {
    let mut words = command.split_ascii_whitespace().map(program);
    if words.clone().next() == Some("sudo") {
        // In `sudo ls -S`, the flag is not sudo's.
        let mut previous = "";
        let mut own = words.clone().skip(1).take_while(|&word| {
            let is_user = std::mem::replace(&mut previous, word) == "-u";
            is_user || word.starts_with(['-', '\'', '"'])
        });
        if own.any(|word| word == "--stdin" || word.starts_with('-') && word.len() <= 4 && word.contains('S')) {
            return true;
        }
    }
    let mut previous = "";
    words.any(|word| match (std::mem::replace(&mut previous, word), word) {
        ("secret", "set" | "put" | "create") | ("passwd", "--stdin") => true,
        _ => ["--password-stdin", "--with-token", "chpasswd"].contains(&word),
    })
}

/// `aws configure set NAME VALUE`, where the setter ends at `end`.
fn setting(text: &str, before: &str, end: usize) -> Option<Found> {
    let mut words = arguments(text, end).take(5).skip_while(|word| text[word.clone()].starts_with('-'));
    let name = &text[words.next()?];
    let is_password = name::is_password(name) || name == "requirepass";
    (is_password || name::is_name(name) || name.ends_with("_auth")).then_some(())?;
    let range = words.next()?;
    let value = &text[range.clone()];
    let is_chosen = is_password && value::is_chosen_password(value) && !value::is_something_else(value);
    let is_convincing = is_chosen || value::is_real_key(value);
    // "Set password rules" is a sentence.
    let is_command = before.ends_with("config ") || before.ends_with("configure ");
    ((is_convincing || is_command) && is_literal(text, &range)).then(|| ASSIGNMENT.at(text, range, is_convincing))?
}

fn secret(text: &str, range: Range<usize>) -> Option<Found> {
    let value = &text[range.clone()];
    let is_ports = value.contains(':') && value.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
    let is_convincing = value::is_chosen_password(value) || value::is_real_key(value);
    (value.len() >= 4 && !is_ports && is_literal(text, &range)).then(|| ASSIGNMENT.at(text, range, is_convincing))?
}

/// Neither another option nor a variable, which single quotes do not expand.
fn is_literal(text: &str, range: &Range<usize>) -> bool {
    let value = &text[range.clone()];
    let is_variable = value.starts_with(['$', '`']) || value.starts_with('%') && value.ends_with('%');
    text[..range.start].ends_with('\'') || !is_variable && !value.starts_with('-')
}

/// Whether the command that `before` ends in is one of `commands`.
fn is_running(before: &str, commands: &str) -> bool {
    let words: Vec<_> = last_command(before).split_ascii_whitespace().map(program).collect();
    commands.split(',').any(|command| {
        let is_at = |&at: &usize| command.split(' ').zip(at..).all(|(word, at)| words.get(at) == Some(&word));
        // What follows sshpass's own options is another program, with flags of its own.
        let is_own = |at: usize| command != "sshpass" || words[at + 1..].iter().all(|word| word.starts_with('-'));
        (0..words.len()).rfind(is_at).is_some_and(is_own)
    })
}

fn last_command(text: &str) -> &str {
    let text = tail(text, REACH);
    let is_continued = |at: usize| text[..at].trim_end_matches('\r').ends_with('\\');
    let end = text.rmatch_indices(['\n', ';', '|', '&']).find(|&(at, _)| !is_continued(at));
    &text[end.map_or(0, |(at, _)| at + 1)..]
}

/// The word without the quotes around a command, and without a program's folder.
fn program(word: &str) -> &str {
    let word = word.trim_end_matches(['"', '\'', '`', ')', '}', ',']);
    let word = word.rsplit(['"', '\'', '`', '(']).next().unwrap_or(word);
    let word = word.rsplit_once("bin/").map_or(word, |(_, name)| name);
    match word.strip_suffix(".exe").unwrap_or(word) {
        "" => "''",
        word => word,
    }
}

fn arguments(text: &str, at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(argument(text, at), move |last| {
        let rest = &text[last.end..];
        let rest = ["\\\"", "\"", "'"].iter().find_map(|quote| rest.strip_prefix(quote)).unwrap_or(rest);
        rest.starts_with([' ', '\t']).then(|| argument(text, text.len() - rest.len()))?
    })
}

/// The next word of the command, without its quotes.
fn argument(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text[at..].trim_start_matches([' ', '\t']);
    let (start, rest) = (text.len() - rest.len(), head(rest, 4096));
    let bare = || 0..until(rest, b";|&<>\"'`").trim_end_matches([')', '\\']).len();
    let range = pair::quoted(rest).unwrap_or_else(bare);
    (!range.is_empty()).then(|| start + range.start..start + range.end)
}
