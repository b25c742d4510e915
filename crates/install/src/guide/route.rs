//! Picks one way through a document: the sections that install and start, and one of each set of alternatives.

use super::blocks::Block;
use super::commands::IsOwn;
use super::labels::{self, Topic};
use super::outline::{ANOTHER_ROUTE, CONTAINER, MOST_STEPS, OTHER_SYSTEM, Section, outline};
use super::{Address, Step};
use crate::shell::Command;
use crate::text::among;
use crate::tools;

/// With `whole`, the document is about installing from its first line.
pub fn read(file: &str, blocks: &[Block], whole: bool, is_own: IsOwn) -> (Vec<Step>, Vec<Address>) {
    let mut sections = outline(file, blocks, whole, is_own);
    set_routes_aside(&mut sections);
    let begins = |step: &Step| step.commands.iter().any(|c| tools::clones(c).is_some() || tools::installs(c).is_some());
    let offered =
        |topic| sections.iter().filter(move |s| s.topic == Some(topic) && s.aside.is_none()).flat_map(|s| &s.steps);
    let main = if offered(Topic::Install).any(|step| step.aside.is_none()) {
        Some(Topic::Install)
    } else {
        offered(Topic::Development).any(|step| from_source(step) || starts(step)).then_some(Topic::Development)
    };
    let (mut steps, mut addresses) = (Vec::<Step>::new(), Vec::new());
    for (index, section) in sections.into_iter().enumerate() {
        if steps.len() >= MOST_STEPS {
            break;
        }
        let so_far = |test: fn(&Step) -> bool| steps.iter().any(|step| step.aside.is_none() && test(step));
        let (started, under_way) = (so_far(starts), so_far(from_source));
        let here = |test: fn(&Step) -> bool| section.steps.iter().any(test);
        // A short README has its steps under the title, or under headings of its own wording or language.
        let unnamed = match section.topic {
            None | Some(Topic::Usage) if main.is_none() && steps.is_empty() => {
                here(begins) || index < 2 && here(starts)
            }
            None => !started && here(from_source) && (under_way || steps.is_empty()),
            _ => false,
        };
        let goes_on = section.topic.is_some() || under_way;
        let taken: Vec<Step> = match section.topic {
            Some(Topic::Unrelated) => continue,
            topic if topic == main && main.is_some() || unnamed => section.steps,
            _ if started || !goes_on => Vec::new(),
            Some(Topic::Settings) | None if !here(starts) => section.steps.into_iter().filter(prepares).collect(),
            _ => {
                let last = section.steps.iter().position(|step| step.aside.is_none() && starts(step));
                let leading = section.steps.into_iter().take(last.map_or(0, |last| last + 1));
                leading.filter(|step| starts(step) || prepares(step) || begins(step)).collect()
            }
        };
        if section.aside.is_none() && (!taken.is_empty() || section.topic.is_some_and(|t| t != Topic::Development)) {
            addresses.extend(section.addresses);
        }
        steps.extend(taken.into_iter().map(|step| Step { aside: section.aside.or(step.aside), ..step }));
    }
    steps.truncate(MOST_STEPS);
    (steps, addresses)
}

/// It fetches the source, or installs what the source declares.
fn from_source(step: &Step) -> bool {
    let declared = |command| tools::installs(command).is_some_and(|named| named.is_empty());
    step.commands
        .iter()
        .any(|c| tools::clones(c).is_some() || declared(c) || among(c.inner().program(), "venv virtualenv"))
}

fn starts(step: &Step) -> bool {
    step.commands.iter().map(Command::inner).any(|command| {
        let serves = |word: &&str| among(word, "start dev serve server runserver run");
        let script = tools::script_file(&command).filter(|_| !among(command.program(), "source ."));
        among(command.program(), "uvicorn gunicorn")
            || tools::node_script(&command).map_or(command.operands().iter().take(2).any(serves), |name| serves(&name))
            || script.is_some_and(|file| command.operands().len() < 2 || re!(r"\b(app|server)\.").is_match(file))
    })
}

fn prepares(step: &Step) -> bool {
    let prepares = |c: &Command| among(c.program(), "cp export cd source .") || c.has(&["migrate", "venv"]);
    step.commands.iter().all(prepares)
}

fn set_routes_aside(sections: &mut [Section]) {
    let by_container = |section: &Section| labels::is_container(&section.heading);
    let installs = |section: &Section| matches!(section.topic, Some(Topic::Install | Topic::Development));
    let works = |step: &Step| !step.uses(tools::CONTAINERS) && !step.uses("git cd cp");
    let has_plain_route = sections.iter().any(|s| installs(s) && !by_container(s) && s.steps.iter().any(works));
    let mut filled: Vec<bool> = sections.iter().map(|section| !section.steps.is_empty()).collect();
    for (index, section) in sections.iter().enumerate().rev() {
        filled[section.parent.unwrap_or_default()] |= filled[index];
    }
    let is_route =
        |at: &usize| filled[*at] && labels::is_route(&sections[*at].heading) && !by_container(&sections[*at]);
    let routes: Vec<usize> = (0..sections.len()).filter(is_route).collect();
    for index in 1..sections.len() {
        let section = &sections[index];
        // "Install with pip" and "Run with Flask" are no rivals.
        let runs = |section: &Section| section.heading.to_lowercase().starts_with("run");
        let rivals = routes
            .iter()
            .filter(|at| sections[**at].parent == section.parent && runs(&sections[**at]) == runs(section));
        let chosen = rivals.min_by_key(|at| {
            let Section { heading, steps, .. } = &sections[**at];
            (
                labels::is_other_system(heading),
                !labels::is_from_source(heading),
                steps.iter().any(|s| s.uses(tools::SYSTEM_PACKAGES)),
            )
        });
        let reasons = [
            (labels::is_other_system(&section.heading) && section.level > 1, OTHER_SYSTEM),
            (by_container(section) && has_plain_route && section.level > 1, CONTAINER),
            (routes.contains(&index) && chosen != Some(&index), ANOTHER_ROUTE),
        ];
        let own = reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
        sections[index].aside = sections[section.parent.unwrap_or_default()].aside.or(own);
    }
}
