//! Whether the instructions are to blame for what came of an attempt.

use reflexion_core::rules::{INSTALL_SCREEN_BROKEN, INSTALL_STEP_FAILS, INSTALL_WRONG_PORT};
use reflexion_core::{Angle, Evidence, Finding, Inspection, Location, Place, Severity, Stream, Verdict, counted};

use super::attempt::{Attempt, Stop};
use super::cause::{Cause, Failure};
use super::screen::Screen;
use super::{Trial, undecided};
use crate::guide::{Address, Step};
use crate::text::{among, shorten};
use crate::{files, tools};

fn tail(output: &str) -> String {
    let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).map(|line| shorten(line, 300)).collect();
    match lines.len() {
        0 => "It printed nothing.".to_owned(),
        count => format!("Its output ends:\n{}", lines[count.saturating_sub(15)..].join("\n")),
    }
}

fn place(address: &Address) -> Location {
    Place { file: address.file.clone(), line: Some(address.line) }.into()
}

impl Trial<'_> {
    /// Why the instructions are not to blame for what went wrong at the step, if they are not.
    fn excuse(&self, attempt: &Attempt, step: usize, cause: &Cause) -> Option<String> {
        let before =
            attempt.listed.iter().filter(|(listed, _)| *listed < step).map(|(listed, _)| &self.guide.steps[*listed]);
        // Packages and services of the machine put no file into the clone, and set no variable.
        let only_equips = |listed: &Step| {
            let equips = re!(
                r"^(sudo )?(apt|apt-get|dnf|yum|pacman|apk|brew|systemctl|service) |^npm (i|install) (-g|--global) "
            );
            listed.commands.iter().all(|command| equips.is_match(&(command.words.join(" ") + " ")))
        };
        // Had the only step that installs been taken for optional by mistake, what it installs would be missing.
        let installs =
            |step: &&Step| step.commands.iter().any(|c| tools::installs(c).is_some_and(|named| named.is_empty()));
        if let (Cause::Assumes { own: false, what }, Some(aside)) = (cause, self.guide.asides.iter().find(installs))
            && !self.guide.steps.iter().any(|step| installs(&step))
        {
            return Some(format!("it needs {what}, and {} was set aside", aside.named()));
        }
        let only_looks = |listed: &Step| listed.commands.iter().all(|c| among(c.program(), "open xdg-open"));
        let is_own = matches!(cause, Cause::Broken | Cause::Assumes { own: true, .. });
        match (cause, before.into_iter().find(|listed| !(is_own && only_equips(listed) || only_looks(listed)))) {
            (Cause::Passable(why), _) => Some(format!("it {why}")),
            (Cause::Excused(why), _) => Some(format!("it {why}")),
            (_, Some(listed)) => Some(format!("it failed, and may depend on {}, which was not run", listed.named())),
            _ => None,
        }
    }

    pub(super) fn judge(&self, attempt: &Attempt, inspection: &mut Inspection) -> Option<Finding> {
        if let Some(stop) = &attempt.stop {
            let finding = self.judge_stop(attempt, stop, inspection);
            if let [next, rest @ ..] = &self.guide.steps[stop.step + 1..] {
                let what = format!("{} from {} on", counted(rest.len() + 1, "install step"), next.named());
                undecided(inspection, what, "not run, as a step before did not succeed");
            }
            inspection.undecided.extend([&INSTALL_SCREEN_BROKEN, &INSTALL_WRONG_PORT].map(|rule| rule.id.to_owned()));
            return finding;
        }
        let mut time = format!("{:.1} s", attempt.elapsed.as_secs_f64());
        if !attempt.listed.is_empty() {
            time += &format!(", with {} not run", counted(attempt.listed.len(), "step"));
        }
        let (steps, last) = (&self.guide.steps, self.guide.steps.len());
        let unseen = match &attempt.screen {
            Screen::None if attempt.ran == 0 => return None,
            Screen::None => {
                inspection.fact(Stream::Install, "Time to the last install step", time);
                return None;
            }
            Screen::Works { url } => {
                inspection.tried(&INSTALL_SCREEN_BROKEN);
                inspection.probed.insert(INSTALL_WRONG_PORT.id);
                inspection.fact(Stream::Install, "Time to the first working screen", format!("{time} ({url})"));
                return None;
            }
            Screen::Unseen(why) => why.clone(),
            Screen::Broken { step, url, status, address, output } => {
                let cause =
                    Failure { output, step: &steps[*step], guide: self.guide, repository: self.repository }.cause();
                let Some(why) = self.excuse(attempt, last, &cause) else {
                    let title = format!("After the install steps, {} answers {status}{}", url.path(), assumed(&cause));
                    let evidence = vec![
                        Evidence::new(Angle::Http, format!("GET {url} answered {status}.")),
                        Evidence::new(
                            Angle::Log,
                            format!("{} started the server. {}", steps[*step].named(), tail(output)),
                        ),
                    ];
                    let places = [steps[*step].location()].into_iter().chain(address.iter().map(place)).collect();
                    let severity = if *status >= 500 { Severity::High } else { Severity::Medium };
                    inspection.tried(&INSTALL_SCREEN_BROKEN);
                    return Some(Finding::inspected(
                        &INSTALL_SCREEN_BROKEN,
                        severity,
                        url.path(),
                        title,
                        places,
                        evidence,
                    ));
                };
                format!("{url} answered {status}: {why}")
            }
            Screen::Elsewhere { step, port, address } => {
                let cause = Cause::Assumes { what: String::new(), own: true };
                if self.excuse(attempt, last, &cause).is_none() {
                    let title = format!("The instructions say {}, but the server listens on port {port}", address.url);
                    let evidence = vec![
                        Evidence::new(
                            Angle::Command,
                            format!("No process of the steps listens on port {}.", address.port()),
                        ),
                        Evidence::new(
                            Angle::Http,
                            format!("The server of {} answers on port {port}.", steps[*step].named()),
                        ),
                    ];
                    let places = vec![place(address), steps[*step].location()];
                    inspection.tried(&INSTALL_WRONG_PORT);
                    return Some(Finding::inspected(
                        &INSTALL_WRONG_PORT,
                        Severity::Medium,
                        &address.file,
                        title,
                        places,
                        evidence,
                    ));
                }
                format!("a server listens on port {port}, and {} may need a step that was not run", address.url)
            }
        };
        undecided(inspection, "The first working screen", unseen);
        None
    }

    fn judge_stop(&self, attempt: &Attempt, stop: &Stop, inspection: &mut Inspection) -> Option<Finding> {
        let step = &self.guide.steps[stop.step];
        let failed = format!(
            "In a fresh clone with an empty home folder, {} {}. {}",
            step.named(),
            stop.ending,
            tail(&stop.output)
        );
        let mut evidence = vec![Evidence::new(Angle::Command, failed)];
        if let Some(why) = self.excuse(attempt, stop.step, &stop.cause) {
            let last = stop.output.lines().rfind(|line| !line.trim().is_empty());
            let last = last.map(|line| format!(" (last output: {})", shorten(line.trim(), 200))).unwrap_or_default();
            undecided(inspection, format!("Install step {}", step.named()), why + &last);
            return None;
        }
        inspection.tried(&INSTALL_STEP_FAILS);
        // One cause is one finding: a file that reading found missing keeps its id when running fails on it.
        let mut lacks = files::check(self.guide, self.repository).found.into_iter();
        if let Some((.., mut finding)) = lacks.find(|(at, name, _)| *at == stop.step && stop.output.contains(name)) {
            evidence.append(&mut finding.evidence);
            inspection.undecided.insert(INSTALL_STEP_FAILS.id.to_owned());
            return Some(Finding { severity: Severity::High, verdict: Verdict::Confirmed, evidence, ..finding });
        }
        if let Cause::Assumes { what, .. } = &stop.cause {
            evidence.push(Evidence::new(Angle::Static, format!("{} does not ask for {what}.", step.file)));
        }
        let title = format!("The install step {} fails in a fresh clone{}", step.quoted(), assumed(&stop.cause));
        let cause = re!(r"\b\d{4,5}\b").replace_all(&step.quoted(), "").into_owned();
        Some(Finding::inspected(&INSTALL_STEP_FAILS, Severity::High, &cause, title, vec![step.location()], evidence))
    }
}

fn assumed(cause: &Cause) -> String {
    match cause {
        Cause::Assumes { what, .. } => format!(": it assumes {what}"),
        _ => String::new(),
    }
}
