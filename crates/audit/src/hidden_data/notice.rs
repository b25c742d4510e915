//! What a notice such as "No ideas yet" is about.

use crate::page::EmptyList;

fn stem(word: &str) -> String {
    let word = word.to_lowercase();
    let singular = pattern!(r"ies$").replace(&word, "y");
    pattern!(r"(ch|sh|x|ss)es$|([^s])s$").replace(&singular, "$1$2").into_owned()
}

/// What a list is of, if its notice or heading says so and names no condition.
pub fn noun_of(list: &EmptyList, path: &str) -> Option<String> {
    let named = pattern!(concat!(
        r"(?i)^\W*(?:(?:there (?:are|is) |you have )?(?:no|0|you don.t have any|you haven.t \w+ any)|(?:add|create|write|upload) your first) (\w+)",
        r"(?: (?:have been |were )?(?:saved|added|captured|created|recorded))?(?: (?:found|here|available(?: in table)?|to show|to display))?",
        r"(?: yet| so far)?\s*([.!,:;—–…-].*)?$"
    ));
    let itself = pattern!(r"(?i)^\W*(?:the|this|your) (\w+)(?: list)? is empty\s*([.!,:;—–…-].*)?$");
    let unnamed = pattern!(concat!(
        r"(?i)^\W*(?:nothing(?: \w+ed)?(?: here| to show| to see(?: here)?| to display)?|it.s empty(?: here)?|you haven.t \w+ anything)",
        r"(?: yet| so far)?\s*([.!,:;—–…-].*)?$"
    ));
    let heading = pattern!(r"(?i)^\W*(?:(?:all|your|my|saved|recent|latest) )?(\w+)(?: list)?[\W\d]*$");
    let topic = heading.captures(&list.topic).map(|found| found[1].to_owned());
    // Under "Archived" or "Overdue tasks", the notice is about a part of the table.
    let narrowed = pattern!(
        r"(?i)\b(\w{3,}ed|done|due|overdue|today|tomorrow|week|trash|archive|drafts?|pending|active|open|unread|new|upcoming|favou?rites?|search|results?|in progress|to ?do|doing)\b"
    );
    let is_narrowed =
        |text: &str| narrowed.find_iter(text).any(|word| !pattern!("(?i)^(saved|captured)$").is_match(word.as_str()));
    if list.in_tab || is_narrowed(path) {
        return None;
    }
    let by_place = || {
        let ids = list
            .names
            .iter()
            .filter_map(|name| Some(pattern!(r"(?i)^([a-z]+)([-_]?(list|table))?$").captures(name)?[1].to_owned()));
        let ids = ids.filter(|id| !pattern!("(?i)^(app|root|main|content|empty|list|table)$").is_match(id));
        topic
            .clone()
            .into_iter()
            .chain(ids)
            .chain(path.rsplit('/').find(|part| !part.is_empty()).map(str::to_owned))
            .map(|word| stem(&word))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let noun = match named.captures(&list.text).or_else(|| itself.captures(&list.text)).map(|found| stem(&found[1])) {
        Some(noun)
            if matches!(noun.as_str(), "item" | "entry" | "record" | "row" | "data" | "list" | "table" | "inbox") =>
        {
            format!("{noun} {}", by_place())
        }
        Some(noun) if matches!(noun.as_str(), "result" | "match") => return None,
        Some(noun) => noun,
        None => unnamed.is_match(&list.text).then(by_place)?,
    };
    // A heading such as "New idea" belongs to the form above the list.
    let of_a_form = pattern!(r"(?i)^(new|add|create) (an? )?\w+[^s]$").is_match(&list.topic);
    (of_a_form
        || !is_narrowed(&list.topic)
        || topic.is_some_and(|topic| named.is_match(&list.text) && stem(&topic) == noun))
    .then_some(noun)
}

/// Whether the page holds what a user has picked out of a table, and not the table.
pub fn is_a_selection(path: &str, topic: &str) -> bool {
    let picked =
        pattern!(r"(?i)\b(cart|basket|bag|checkout|wish.?list|watch.?list|compare|selection|queue|playlist|my)\b");
    picked.is_match(path) || picked.is_match(&topic.replacen("My ", "", 1))
}

pub fn is_named_for(nouns: &str, name: &str) -> bool {
    // Django and others put a module's name in front.
    let last = stem(name.rsplit(['_', '/']).next().unwrap_or(name).trim_end_matches(".json"));
    nouns.split(' ').any(|noun| noun == last)
        && !pattern!("(?i)archiv|delet|trash|old|backup|tmp|draft|history").is_match(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noun(text: &str, topic: &str, path: &str) -> Option<String> {
        noun_of(
            &EmptyList {
                text: text.into(),
                selector: String::new(),
                topic: topic.into(),
                names: Vec::new(),
                in_tab: false,
            },
            path,
        )
    }

    #[test]
    fn only_a_notice_without_a_condition_names_a_table() {
        assert_eq!(noun("No stories yet. Add one!", "New story", "/").as_deref(), Some("story"));
        assert!(is_named_for(&noun("Nothing here yet", "Your ideas", "/inbox").unwrap(), "notes_idea"));
        assert_eq!(noun("No ideas on this topic yet.", "Ideas", "/"), None);
        assert_eq!(noun("Your cart is empty.", "Products", "/cart").as_deref(), Some("cart"));
        for text in [
            "Your order list is empty.",
            "0 orders",
            "No data available in table",
            "It's empty here",
            "Add your first order…",
        ] {
            assert!(is_named_for(&noun(text, "Orders", "/").unwrap(), "orders"), "{text}");
        }
        assert_eq!(noun("No archived ideas", "", "/"), None);
        assert_eq!(noun("No tasks", "Overdue", "/"), None);
        assert_eq!(noun("No ideas yet", "", "/ideas/archive"), None);
    }
}
