//! A finding's acceptance test, as a person would repeat it.

use reflexion_core::{Check, Entry, Finding, Step};

use super::capitalised;

/// "Open /notes, then use “Save”".
pub(crate) fn steps(finding: &Finding) -> Option<String> {
    let mut steps = Vec::new();
    for check in &finding.test {
        steps.extend(of_check(check));
        // A promise's checks build on each other. Those that look for a fault each show it alone, so one will do.
        if looks_for_fault(check) {
            break;
        }
    }
    (!steps.is_empty()).then(|| capitalised(&steps.join(", then ")))
}

/// The steps in pieces, of which a promise's `${variables}` are code and would otherwise read as a template's leak.
pub(crate) fn with_variables(steps: &str) -> Vec<(bool, &str)> {
    let (mut pieces, mut rest) = (Vec::new(), steps);
    while let Some((start, length)) = rest.find("${").and_then(|start| Some((start, rest[start..].find('}')? + 1))) {
        pieces.extend([(false, &rest[..start]), (true, &rest[start..start + length])]);
        rest = &rest[start + length..];
    }
    pieces.push((false, rest));
    pieces
}

fn looks_for_fault(check: &Check) -> bool {
    match check {
        Check::Http(http) => http.expect_no.is_some(),
        Check::Browser(steps) => steps.iter().any(|step| matches!(step, Step::ExpectNo(_))),
        _ => false,
    }
}

fn of_check(check: &Check) -> Vec<String> {
    vec![match check {
        Check::Browser(steps) => return steps.iter().filter_map(of_step).collect(),
        // Its evidence says what was looked at; there is nothing to do by hand.
        Check::Inspect(_) => return Vec::new(),
        Check::Http(http) => format!("request {} {}", http.method, http.path),
        Check::Command(command) => format!("run “{}”", command.run),
        Check::Sql(sql) => format!("query {} with “{}”", sql.database, sql.query),
        Check::Mcp(mcp) => format!("call the tool {} of {}", mcp.tool, mcp.server),
        Check::File(file) if file.absent => format!("check that there is no {}", file.path),
        Check::File(file) => format!("read {}", file.path),
    }]
}

fn of_step(step: &Step) -> Option<String> {
    Some(match step {
        Step::Goto(path) => format!("open {path}"),
        Step::Click(label) => format!("click “{label}”"),
        Step::Hover(label) => format!("point at “{label}”"),
        Step::Fill(Entry { label, value }) => format!("fill “{label}” with “{value}”"),
        Step::Check(label) => format!("tick “{label}”"),
        Step::Uncheck(label) => format!("untick “{label}”"),
        Step::Upload(Entry { label, value }) => format!("give “{label}” the file {value}"),
        Step::Press(keys) => format!("press {keys}"),
        Step::Type(text) => format!("type “{text}”"),
        Step::See(text) => format!("look for “{text}”"),
        Step::NotSee(text) => format!("check that “{text}” is not shown"),
        Step::Url(text) => format!("check that the address holds “{text}”"),
        Step::Reload => "reload".to_owned(),
        Step::Use(control) if control.label.is_empty() => format!("use {}", control.selector),
        Step::Use(control) => format!("use “{}”", control.label),
        Step::Capture(_) | Step::Within(_) | Step::ExpectNo(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_variables_are_code() {
        let pieces = super::with_variables("Request GET /é/${id}, then type “${”");
        assert_eq!(pieces, [(false, "Request GET /é/"), (true, "${id}"), (false, ", then type “${”")]);
    }
}
