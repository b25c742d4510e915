//! Template syntax and broken values in visible text, as opposed to text that is about them.

use reflexion_core::{Angle, Locator, Severity, page_rule};
use serde_json::{Value, json};

use super::depends_on;
use crate::checks::second_angle::accessibility_nodes;
use crate::checks::{Again, Claim, Judgement, Opinion, SourceHint, Subject};
use crate::observation::Observation;
use crate::site::view::Suspect;
use crate::site::{Site, shape};

page_rule! {
    LEAKED_TEMPLATE {
        id: "leaked-template",
        stream: Ux,
        summary: "Template syntax shows in visible text.",
        one: "text shows raw template syntax",
        many: "texts show raw template syntax",
        severity: "medium",
        fault: "A page shows `{{ … }}`, `{% … %}`, `<%= … %>` or `${…}`.",
        not_a_fault: "Code samples, quoted or editable text, and text about templates.",
        confirmation: "It repeats from fresh state, and the accessibility tree gives a screen reader the same text.",
        remedy: "Render the text through its template engine, with this value supplied.",
    }
    LEAKED_VALUE {
        id: "leaked-value",
        stream: Ux,
        summary: "`undefined`, `NaN` or `[object Object]` shows in visible text.",
        one: "text shows a broken value",
        many: "texts show broken values",
        severity: "medium",
        fault: "A page shows one of these words in the place of a value.",
        not_a_fault: "Code samples, the word in quotes or in a sentence, and a value whose request answered 5xx, which \
            is that request's finding.",
        confirmation: "It repeats from fresh state, and the accessibility tree gives a screen reader the same text.",
        remedy: "Check the name and type of the value that is printed here.",
    }
}

register!(on_page: check);
register!(second_angle: second_angle, of: LEAKED_TEMPLATE, LEAKED_VALUE);

fn is_quoted(before: &str, after: &str) -> bool {
    before.ends_with(['"', '\'', '`', '“', '‘', '«']) && after.starts_with(['"', '\'', '`', '”', '’', '»'])
}

fn leaked_template(suspect: &Suspect) -> Option<&str> {
    let syntax = pattern!(
        r"\{\{[-\s]*[\w$.#/][^{}]{0,80}\}\}|\{%[-\s]*\w[^%]{0,80}%\}|<%[=-]?\s*\w[^%]{0,80}%>|\$\{[a-z_][\w.\[\]()]{0,60}\}"
    );
    let about_templates = pattern!(
        r"(?i)templat|placeholder|variable|syntax|prompt|snippet|merge (tag|field)|jinja|mustache|handlebars|interpolat|braces|\b(use|using|write|type|insert|example|e\.g|such as|replaced?|becomes|stands for)\b"
    );
    let found = syntax.find(&suspect.own)?;
    let prose = syntax.replace_all(&suspect.around, " ");
    let meant = suspect.editable || about_templates.is_match(&prose) || about_templates.is_match(&suspect.topic);
    (!meant && !is_quoted(&suspect.own[..found.start()], &suspect.own[found.end()..])).then_some(found.as_str())
}

/// As in "dead-control, handler-undefined, stuck-dialog". The entries that one template gives begin alike.
fn is_in_list_of_names(before: &str, around: &str) -> bool {
    let names = around.split(", ").filter_map(|entry| pattern!(r"^([a-z]+)(-[a-z]+)+$").captures(entry));
    let beginnings: std::collections::BTreeSet<_> = names.map(|name| name[1].to_owned()).collect();
    pattern!(r"[a-z]-$").is_match(before) && beginnings.len() > 2
}

fn leaked_value(suspect: &Suspect) -> Option<&str> {
    let word = pattern!(r"\[object [A-Z]\w+\]|\bundefined\b|\bNaN(?:\b|[a-z]{1,2}\b)").find(&suspect.own)?.as_str();
    let (before, after) = suspect.around.split_once(word)?;
    let about_code = pattern!(
        r"(?i)javascript|typescript|python|pandas|numpy|ieee|\bnull\b|\btypeof\b|floating|glossary|behaviou?r|\b(bug|fix(ed|es)?|no longer|instead of)\b"
    );
    // As a word of a sentence: "is undefined", "an undefined term", "NaN values".
    let in_a_sentence = pattern!(r"(?i)\b(is|are|was|were|be|been|being|(such|treated|counts?|reads?|shown|known) as|or|nor|an?|the|not|left|remains?|stays?|returns?|yields?|gives?|becomes?|called|means|shows?|showed|prints?|says?|see|why|about|words?|values?)\s+$").is_match(before)
        || pattern!(r"(?i)^\s+(is|are|was|means?|values?|variables?|terms?|symbols?|references?|names?|functions?|words?|and|or|when|if|because|stands)\b").is_match(after);
    let in_prose = suspect.around.split_whitespace().count() > 16
        && before.ends_with(' ')
        && !before.ends_with(": ")
        && !before.ends_with(", ");
    let meant = is_quoted(before, after)
        || in_a_sentence
        || is_in_list_of_names(before, &suspect.around)
        || about_code.is_match(&suspect.around)
        || about_code.is_match(&suspect.topic)
        || (in_prose && !word.starts_with('['));
    (!meant && !pattern!("^(dt|dfn|th|abbr|q|cite)").is_match(&suspect.outline)).then_some(word)
}

fn check(_: &Site, seen: &Observation, out: &mut Judgement) {
    let Some(view) =
        seen.view.as_ref().filter(|_| seen.status.is_none_or(|status| status < 400) && seen.withheld().is_none())
    else {
        return;
    };
    // A value that is missing because its request failed is that request's story.
    if seen
        .traffic
        .exchanges
        .iter()
        .any(|exchange| exchange.is_call() && exchange.request.status.is_some_and(|status| status >= 500))
    {
        return;
    }
    // Without a browser, braces may belong to a framework that has not run.
    let unrendered = seen.angle == Angle::Http && view.reads_fragment;
    for suspect in &view.suspects {
        let template = leaked_template(suspect).filter(|_| !unrendered).map(|text| (&LEAKED_TEMPLATE, text));
        let Some((rule, text)) = template.or_else(|| leaked_value(suspect).map(|text| (&LEAKED_VALUE, text))) else {
            continue;
        };
        if let Some(address) = seen.missing.for_scripts() {
            out.gap(format!("“{text}” on {}", seen.page()), depends_on(address));
            continue;
        }
        // The word before it tells two leaks apart, and is the same in every row of one.
        let before = suspect.own.split(text).next().unwrap_or_default();
        let lead_in = before.split(|c: char| !c.is_alphabetic()).rfind(|word| !word.is_empty()).unwrap_or_default();
        let line: String = suspect.around.chars().take(120).collect();
        let path = url::Url::parse(&view.url).map_or_else(|_| seen.page(), |url| shape::page_name(&url));
        let draft = Claim::of(
            rule,
            Severity::Medium,
            &format!("{text} {} {lead_in}", suspect.outline),
            format!("{path} shows “{text}”"),
            format!("The visible text reads “{line}”."),
        );
        let mut claim = draft
            .at_element(seen, &Locator { selector: suspect.selector.clone(), label: line })
            .about(Subject::Text(text.to_owned()));
        if template.is_some() {
            claim.places[0].source = SourceHint::Text(text.to_owned());
        }
        out.claims.push(claim);
    }
}

async fn second_angle(Again { page, claim, .. }: Again<'_>) -> Option<Opinion> {
    let page = page?;
    let Subject::Text(text) = &claim.subject else { return None };
    let nodes =
        accessibility_nodes(page, &claim.places.first()?.locator.selector, "Accessibility.queryAXTree", json!({}))
            .await?;
    let says = |node: &Value| {
        ["name", "value"].iter().any(|part| node[part]["value"].as_str().is_some_and(|said| said.contains(text)))
    };
    nodes
        .iter()
        .any(says)
        .then(|| Opinion::agrees(Angle::AccessibilityTree, format!("A screen reader is given “{text}” too.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leaks(text: &str) -> bool {
        let suspect = Suspect { own: text.to_owned(), around: text.to_owned(), ..Suspect::default() };
        leaked_template(&suspect).or(leaked_value(&suspect)).is_some()
    }

    #[test]
    fn a_leak_is_told_from_a_mention() {
        for leak in [
            "undefined",
            "Hello, undefined!",
            "Total: $NaN",
            "NaN%",
            "Owner: [object Object]",
            "Welcome, {{ user.name }}",
            "undefined items",
            "Saved as report-undefined",
            "tag-red, tag-undefined, tag-blue, tag-green",
        ] {
            assert!(leaks(leak), "{leak}");
        }
        for mention in [
            "The result is undefined.",
            "NaN values are dropped",
            "Use {{name}} for the recipient",
            "It printed \"undefined\"",
            "Costs ${5}",
            "Nancy",
            "Checked: dead-control, handler-undefined, covered-control, stuck-dialog",
        ] {
            assert!(!leaks(mention), "{mention}");
        }
    }
}
