//! The project's own check commands.

mod declared;
mod effects;

use std::path::Path;

use reflexion_core::rules::CHECK_FAILS;
use reflexion_core::{Angle, Evidence, Finding, Inspection, Severity, Verdict};
use reflexion_project::Project;
use reflexion_project::process::{Ran, Shell};

use self::declared::Script;
use crate::{Options, words};

/// Set for every check, so that an audit which a check starts does not start the checks again.
const INSIDE: &str = "REFLEXION_IN_CHECK";

pub async fn inspect(project: &Project, options: &Options) -> Inspection {
    let mut inspection = Inspection::default();
    let configured = project.config.devops.checks.as_deref();
    let scripts = match configured {
        Some(lines) => declared::configured(&project.root, lines),
        None => declared::discover(&project.root, &mut inspection),
    };
    for script in scripts {
        let withheld = match &script.withheld {
            _ if std::env::var_os(INSIDE).is_some() => Some("this audit was itself started by a check".to_owned()),
            _ if !options.exec => Some("--no-exec forbids running it".to_owned()),
            None if configured.is_none() && !options.writes => {
                Some("it runs only with --allow-writes, or if `checks` under [devops] names it".to_owned())
            }
            why => why.clone(),
        };
        let outcome = match withheld {
            Some(why) => Err(why),
            None => run(project, &script).await,
        };
        match outcome {
            Ok(finding) => {
                inspection.tried(&CHECK_FAILS);
                finding.into_iter().for_each(|finding| inspection.raise(finding));
            }
            Err(why) => {
                inspection.undecided.insert(reflexion_core::finding_id(CHECK_FAILS.id, &script.line));
                inspection.gap(format!("the check `{}`", words::quoted(&script.line)), why)
            }
        }
    }
    inspection
}

async fn run(project: &Project, script: &Script) -> Result<Option<Finding>, String> {
    let first = once(project, script).await?;
    if first.succeeded() {
        return Ok(None);
    }
    let second = once(project, script).await?;
    let line = words::quoted(&script.line);
    let repeated = if second.succeeded() { "It passed when run again" } else { "It failed again when repeated" };
    let evidence = vec![
        Evidence::new(Angle::Command, format!("It {}:\n{}", first.ending(), first.tail(15))),
        Evidence::new(Angle::Command, repeated),
    ];
    let (title, locations) = (format!("The project's check `{line}` fails"), vec![script.place.clone().into()]);
    let finding = Finding::inspected(&CHECK_FAILS, Severity::Medium, &script.line, title, locations, evidence);
    Ok(Some(if second.succeeded() { Finding { verdict: Verdict::Refuted, ..finding } } else { finding }))
}

/// The error says why the run settles nothing.
async fn once(project: &Project, script: &Script) -> Result<Ran, String> {
    let mut shell = Shell::new(&script.line, &project.root, project.config.devops.timeout);
    // `downloads` keeps a check from downloading the tool that it lacks.
    let env = [("CI", "1"), ("NO_COLOR", "1"), (INSIDE, "1"), ("npm_config_update_notifier", "false")];
    let downloads = [("npm_config_yes", "false"), ("COREPACK_ENABLE_NETWORK", "0"), ("RUSTUP_AUTO_INSTALL", "0")];
    shell.env = env.into_iter().chain(downloads).map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    let mut ran = shell.run().await.map_err(|error| format!("it could not be started: {error}"))?;
    for output in [&mut ran.stdout, &mut ran.stderr] {
        *output = words::without_credentials(&pattern!(r"\x1b\[[0-9;?]*[A-Za-z]").replace_all(output, ""));
    }
    match ran.status {
        None => Err(format!("it {}; `timeout` under [devops] sets the limit", ran.ending())),
        Some(status) if status.success() => Ok(ran),
        Some(_) => lacks(&project.root, &ran)
            .map_or(Ok(ran), |what| Err(format!("something that it needs is missing: {what}"))),
    }
}

/// The line that shows the machine to be at fault, and not the project.
fn lacks(root: &Path, ran: &Ran) -> Option<String> {
    let mut lines = ran.stderr.lines().chain(ran.stdout.lines());
    let no_tool = pattern!(
        r"(?x) sh:\ (line\ )?\d+:\ .*:\ (command\ )?not\ found$ | :\ command\ not\ found$ | ^(/usr/bin/)?env:\ .*No\ such\ file
        | ^make.*\ Error\ 127$ | python[\d.]*:\ No\ module\ named | ^error:\ no\ such\ command | is\ not\ installed\ for\ the\ toolchain
        | canceled\ due\ to\ missing\ packages | ^error:\ Failed\ to\ spawn | ^Command\ not\ found: | Could\ not\ resolve\ host
        | Network\ access\ disabled | ^error:\ toolchain\ .*\ is\ not\ installed"
    );
    let no_module =
        pattern!(r#"(?:^ModuleNotFoundError: No module named|Cannot find (?:module|package)) ['"]([\w@][^'"./]*)"#);
    let uninstalled = root.join("package.json").exists() && !root.join("node_modules").exists();
    let is_foreign = |line: &str| {
        no_module.captures(line).is_some_and(|found| {
            let is_own = ["", "src"]
                .iter()
                .map(|at| root.join(at).join(&found[1]))
                .any(|at| at.exists() || at.with_extension("py").exists());
            // Python names the first part that is missing, so the package of `a.b` is there.
            let is_installed =
                line.starts_with("ModuleNotFoundError") && line[found.get_match().end()..].starts_with('.');
            !is_own
                && !is_installed
                && (uninstalled || line.starts_with("ModuleNotFoundError") || line.starts_with("Error"))
        })
    };
    let shown = lines.find(|line| no_tool.is_match(line) || is_foreign(line)).map(words::quoted);
    let not_run = matches!(ran.status.and_then(|status| status.code()), Some(126 | 127));
    shown.or_else(|| not_run.then(|| words::quoted(&format!("it {} {}", ran.ending(), ran.tail(1)))))
}
