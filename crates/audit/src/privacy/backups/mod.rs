//! Whether the backups that are said to be encrypted are.

mod content;

use std::path::PathBuf;

use reflexion_core::rules::BACKUP_NOT_ENCRYPTED;
use reflexion_core::{Angle, Evidence, Finding, Inspection, Location, Place, Severity};

use self::content::{Content, SAMPLE, judge};
use super::files::{self, Snapshot};
use crate::promises::World;
use crate::site::policy::NO_CONSENT;

const MAX_FILES: usize = 200;
const COMMAND: &str = "What the backup command writes";

/// Notes, keys, checksums and programs that lie among backups.
fn is_no_backup(name: &str) -> bool {
    pattern!(
        r"(?i)(^|/)(\.\w+|(readme|manifest|index|meta|metadata|config|\w*sums?)\b[^/]*)$|\.(md|rst|log|sha\d*|md5|sig|key|pub|pem|salt|iv|lock|py|[cm]?[jt]sx?|sh|rb|go|rs|php|html|css|toml|ya?ml|service|timer)$"
    )
    .is_match(name)
}

/// The sentence of the docs that says so.
fn documented(all: &[(String, PathBuf)]) -> Option<Place> {
    let documents = all.iter().filter(|(name, _)| pattern!(r"(?i)^(docs?/.*|[^/]*)\.(md|rst)$|^readme").is_match(name));
    documents.take(MAX_FILES).find_map(|(name, path)| {
        let text = String::from_utf8_lossy(&files::read(path, 0, SAMPLE).ok()?).into_owned();
        let claim = pattern!(r"(?i)\bencrypt(ed|s)\b[^.]{0,40}\bbackups?\b|\bbackups?\b[^.]{0,80}\bencrypted\b");
        let doubt = pattern!(r"(?i)\b(not|never|no|should|could|can|will|if|todo|planned|optional\w*)\b|n't|\[ \]");
        let says = |line: &str| line.split(". ").any(|sentence| claim.is_match(sentence) && !doubt.is_match(sentence));
        Some(Place { file: name.clone(), line: Some(text.lines().position(says)? as u32 + 1) })
    })
}

/// The files that it wrote, or why it did not run.
async fn run_command(world: &World<'_>, line: &str) -> Result<Vec<String>, String> {
    let options = world.options;
    if !options.exec || !options.writes() {
        return Err(if options.exec { NO_CONSENT } else { "the audit ran with --no-exec" }.to_owned());
    }
    let before = Snapshot::take(options);
    let shell = world.shell(line, &world.variables(), options.project.config.devops.timeout);
    let ran = shell.run().await.map_err(|error| format!("it could not be run: {error}"))?;
    if !ran.succeeded() {
        return Err(format!("it {}: {}", ran.ending(), ran.tail(3)));
    }
    // The app and its database may be written to at the same time.
    let written = before.written_since(options).into_iter();
    let is_backup = |file: &files::Written| file.is_new() || pattern!("(?i)backup|dump|snapshot").is_match(&file.name);
    Ok(written
        .filter(|file| !file.is_log && is_backup(file) && !pattern!("-(wal|shm|journal)$").is_match(&file.name))
        .map(|file| file.name)
        .collect())
}

pub async fn examine(world: &World<'_>) -> Inspection {
    let (options, mut inspection) = (world.options, Inspection::default());
    let config = &options.project.config.privacy;
    if !options.has_source() || !options.wants(&[&BACKUP_NOT_ENCRYPTED]) {
        return inspection;
    }
    let mut made = Vec::new();
    if let Some(line) = &config.backup_command {
        match run_command(world, line).await {
            Ok(written) if written.is_empty() && config.backups.is_empty() => inspection.cannot_tell(
                &BACKUP_NOT_ENCRYPTED,
                COMMAND,
                "it wrote no file in the project; name its files under `backups`",
            ),
            Ok(written) => made = written,
            Err(why) => inspection.cannot_tell(&BACKUP_NOT_ENCRYPTED, COMMAND, why),
        }
    }
    let all = files::all(options);
    let mut claimed = Vec::new();
    for glob in &config.backups {
        let found = files::matching(options, glob);
        if found.is_empty() {
            let why = "no file matches; make a backup, or set `backup_command` under [privacy]";
            inspection.cannot_tell(&BACKUP_NOT_ENCRYPTED, format!("The backups {glob}"), why);
        }
        claimed.extend(
            found.into_iter().map(|file| (file, "reflexion.toml lists it as an encrypted backup.".to_owned(), None)),
        );
    }
    let promise = documented(&all);
    for (name, path) in all.into_iter().filter(|_| config.backups.is_empty()) {
        let is_sample =
            pattern!(r"(?i)(^|/)(tests?|fixtures?|testdata|examples?|templates?|static|src|docs?)/").is_match(&name);
        let is_backup =
            pattern!(r"(?i)(^|[/._-])(backups?|bak|dumps?|snapshots?)([/._\d-]|$)").is_match(&name) && !is_sample;
        let is_data = pattern!(r"(?i)\.(db|sqlite3?|sql|tar|tgz|gz|zip|json|csv)\.").is_match(&name) && !is_sample;
        let is_named =
            pattern!(r"(?i)\.(enc|gpg|pgp|age|aes|crypt|fernet)$|(^|[/._-])encrypted([/._-]|$)").is_match(&name);
        let claim = match &promise {
            _ if made.contains(&name) => ("The backup command in reflexion.toml wrote it.".to_owned(), None),
            _ if is_named && (is_backup || is_data) => ("Its name says that it is encrypted.".to_owned(), None),
            Some(place) if is_backup => (format!("{place} says that backups are encrypted."), Some(place.clone())),
            _ => continue,
        };
        claimed.push(((name, path), claim.0, claim.1));
    }
    claimed.retain(|((name, _), ..)| !is_no_backup(name) || config.backups.contains(name));
    if let Some(place) = promise.filter(|_| claimed.is_empty() && config.backups.is_empty()) {
        let why = "the project holds none; name them under `backups`, or set `backup_command`, in [privacy]";
        inspection.cannot_tell(&BACKUP_NOT_ENCRYPTED, format!("Whether backups are encrypted, as {place} says"), why);
    }
    if claimed.len() > MAX_FILES {
        inspection.gap(
            format!("{} more backups", claimed.len() - MAX_FILES),
            format!("the last {MAX_FILES} by name were read"),
        );
    }
    for ((name, path), claim, place) in claimed.into_iter().rev().take(MAX_FILES) {
        let what = format!("Whether {name} is encrypted");
        match files::read(&path, 0, SAMPLE).map(|bytes| judge(&bytes)) {
            Err(error) => inspection.cannot_tell(&BACKUP_NOT_ENCRYPTED, what, format!("it cannot be read: {error}")),
            Ok(Content::TooShort) => inspection.cannot_tell(&BACKUP_NOT_ENCRYPTED, what, "it holds next to nothing"),
            Ok(Content::TooDeep) => {
                inspection.cannot_tell(&BACKUP_NOT_ENCRYPTED, what, "it is packed too many times over")
            }
            Ok(Content::Encrypted) => inspection.tried(&BACKUP_NOT_ENCRYPTED),
            Ok(Content::Readable(content)) => {
                inspection.tried(&BACKUP_NOT_ENCRYPTED);
                // Backups of one series differ in their dates.
                let series = pattern!(r"\d[\dT:_.-]*").replace_all(&name, "*");
                let evidence = vec![
                    Evidence::new(Angle::File, format!("{name} is {content}.")),
                    Evidence::new(Angle::Static, claim),
                ];
                let file = Location { file: Some(name.clone()), label: Some(name.clone()), ..Location::default() };
                let places = [file].into_iter().chain(place.map(Location::from)).collect();
                let title = format!("The backup {name} is not encrypted");
                inspection.raise(Finding::inspected(
                    &BACKUP_NOT_ENCRYPTED,
                    Severity::High,
                    &series,
                    title,
                    places,
                    evidence,
                ));
            }
        }
    }
    inspection
}
