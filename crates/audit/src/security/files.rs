//! Dotfiles, backups, databases and source code that the app serves. Each is known by its content, which is kept nowhere.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use reflexion_core::rules::EXPOSED_FILE;
use reflexion_core::{Angle, Evidence, Severity};
use regex::Regex;

use super::prober::{Prober, marker};
use super::report::Seen;
use crate::inputs::Reply;

const MAX_FOLDERS: usize = 4;
const MAX_OWN_FILES: usize = 25;

/// The usual names of one kind of file, what it is, and how it begins.
type Sort = (&'static str, &'static str, &'static Regex, Severity);

fn sorts() -> [Sort; 10] {
    use Severity::{High, Low, Medium};
    [
        (
            ".env .env.local .env.production .env.bak",
            "a file of environment variables",
            pattern!(r"(?m)^(export )?[A-Z][A-Z0-9_]+ ?= ?\S"),
            High,
        ),
        (
            ".git/HEAD .git/config",
            "part of a Git repository",
            pattern!(r"^(ref: refs/|[0-9a-f]{40}\s*$)|(?m)^\[(core\]|remote )"),
            High,
        ),
        (".htpasswd", "a list of passwords", pattern!(r"(?m)^[\w.-]+:(\$|\{SHA)"), High),
        (
            ".npmrc .netrc .aws/credentials",
            "a file of credentials",
            pattern!(r"_authToken|(?m)^machine \S+|aws_secret_access_key"),
            High,
        ),
        (".ssh/id_rsa id_rsa server.key", "a private key", pattern!("^-----BEGIN [A-Z ]*PRIVATE KEY"), High),
        (
            "backup.sql dump.sql db.sql database.sql",
            "a database dump",
            pattern!(r"(?im)^(CREATE TABLE|INSERT INTO) "),
            High,
        ),
        ("db.sqlite3 app.db data.db database.db backup.db", "a database", pattern!("^SQLite format 3"), High),
        ("backup.zip backup.tar.gz", "an archive", pattern!(r"^(PK\x03\x04|\x1f\u{fffd}\x08)"), Medium),
        (
            "config.php.bak config.py.bak settings.py.bak app.py.bak",
            "a copy of source code",
            pattern!(r"(?m)^(<\?php|import \w|from \S+ import |[A-Z_]+ = )"),
            Medium,
        ),
        (".DS_Store", "a list of a folder's files", pattern!(r"^\x00\x00\x00\x01Bud1"), Low),
    ]
}

/// The project's own files that no one should get, each with its beginning.
fn own_files(root: &Path) -> Vec<(String, String)> {
    let is_private =
        pattern!(r"^\.env|^reflexion\.toml$|\.(py|rb|go|php|db|sqlite3?|sql|bak|old|orig|swp|pem|key)$|~$");
    let names: BTreeSet<_> = std::fs::read_dir(root)
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .collect();
    let private =
        names.into_iter().filter(|name| is_private.is_match(name) && !pattern!("example|sample").is_match(name));
    let read = private.filter(|name| root.join(name).is_file()).filter_map(|name| {
        let mut start = Vec::new();
        std::fs::File::open(root.join(&name)).ok()?.take(64).read_to_end(&mut start).ok()?;
        let text = start.utf8_chunks().next()?.valid().to_owned();
        (text.len() >= 15).then_some((name, text))
    });
    read.take(MAX_OWN_FILES).collect()
}

async fn ask(prober: &Prober<'_>, path: &str, (what, severity): (&str, Severity), is_it: impl Fn(&str) -> bool) {
    let shows = |reply: Reply| {
        reply.status == 200 && !pattern!(r"(?i)^\s*<(!doctype|html)").is_match(&reply.body) && is_it(&reply.body)
    };
    prober.tried(&EXPOSED_FILE);
    if !shows(prober.owner.get(path).await) {
        return;
    }
    let (folder, _) = path.rsplit_once('/').unwrap_or_default();
    let repeated =
        shows(prober.owner.get(path).await) && !shows(prober.owner.get(&format!("{folder}/{}", marker())).await);
    let evidence = vec![
        Evidence::new(Angle::Http, format!("GET {path} answered with {what}, whose content was not kept.")),
        Evidence::new(Angle::Control, "A made-up name in the same folder did not."),
    ];
    let cause = path.split_inclusive(".git/").next().unwrap_or(path);
    prober.raise(
        &EXPOSED_FILE,
        cause,
        vec![prober.page(path)],
        Seen { severity, title: format!("{cause} is served, and is {what}"), evidence, repeated },
    );
}

pub async fn examine(prober: &Prober<'_>) {
    let (Some(_), options) = (prober.lab_for(&EXPOSED_FILE), prober.scene.world.options) else { return };
    let served = prober
        .reads()
        .filter(|it| it.endpoint.shape.ends_with("{file}"))
        .filter_map(|it| it.endpoint.path[1..].rsplit_once('/'))
        .flat_map(|(folder, _)| [folder.split('/').next().unwrap_or(folder), folder]);
    let folders: BTreeSet<_> = served.map(|folder| format!("/{folder}/")).chain(["/".to_owned()]).collect();
    let mut folders = Vec::from_iter(folders);
    folders.sort_by_key(|folder| folder.matches('/').count());
    folders.truncate(MAX_FOLDERS);
    let sorts = sorts();
    let usual = sorts.iter().flat_map(|sort| sort.0.split(' ').map(move |name| (name, sort)));
    let paths = usual.flat_map(|(name, sort)| folders.iter().map(move |folder| (format!("{folder}{name}"), sort)));
    if prober.serves_folder() {
        return prober.gap("Dotfiles and backups", super::prober::SERVES_FOLDER);
    }
    prober
        .each(paths, async |(path, (_, what, start, severity))| {
            ask(prober, &path, (what, *severity), |body| start.is_match(body)).await
        })
        .await;
    let own = if options.has_source() { own_files(&options.project.root) } else { Vec::new() };
    let paths =
        own.iter().flat_map(|(name, start)| folders.iter().map(move |folder| (format!("{folder}{name}"), start)));
    let unlinked = paths.filter(|(path, _)| !prober.reads().any(|it| it.endpoint.samples.contains(path)));
    let what = ("the project's own file of that name", Severity::Medium);
    prober.each(unlinked, async |(path, start)| ask(prober, &path, what, |body| body.starts_with(start)).await).await;
}
