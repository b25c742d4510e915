//! The audit judges a template once, and uses many controls on one load. Neither may hide a fault.

use crate::support::{Audit, Project, assert_none, list, text};

const STYLE: &str =
    "<style>body { color: #111; background: #fff } a, button { display: inline-block; padding: 8px }</style>";

fn page(title: &str, body: &str) -> String {
    format!("<!doctype html><html lang=en><title>{title}</title>{STYLE}<main><h1>{title}</h1>{body}</main>")
}

fn pages_of(audit: &Audit, rule: &str) -> Vec<String> {
    let places = audit.of_rule(rule).into_iter().flat_map(|finding| list(&finding["locations"]));
    let mut pages: Vec<_> = places.map(|place| text(&place["url"]).rsplit('/').next().unwrap().to_owned()).collect();
    pages.sort();
    pages.dedup();
    pages
}

#[test]
fn a_page_that_differs_from_its_template_in_one_thing_is_judged_for_it() {
    let template = r##"<p id="note">Shipped on Monday.</p><label for="who">Name</label><input id="who">
        <div id="box"><span>Inside a box</span></div><a href="#note"><b>Details</b></a>
        <p id="row"><a href="#who">One</a><a href="#box">Two</a></p><p style="color: #aaa">Faint on every page</p>
        <div><a href="#row" aria-label="More pears">More</a></div>"##;
    let twins = [
        ("plain", "", "", ""),
        ("same", "Monday", "Tuesday", ""),
        ("sheet", "<p id=\"note\">", "<style>#note { color: #bbb }</style><p id=\"note\">", "axe-color-contrast"),
        (
            "ground",
            "<div id=\"box\">",
            "<style>#box { background: #222 }</style><div id=\"box\">",
            "axe-color-contrast",
        ),
        ("unlabelled", "for=\"who\"", "for=\"whom\"", "axe-label"),
        ("nameless", "<b>Details</b>", "<b></b>", "axe-link-name"),
        (
            "crowded",
            "<p id=\"row\">",
            "<style>#row a { padding: 0; width: 9px; overflow: hidden }</style><p id=\"row\">",
            "axe-target-size",
        ),
        ("misnamed", "More pears", "Other pears", "axe-label-content-name-mismatch"),
        ("ringless", "<p id=\"row\">", "<style>#row a { outline: none }</style><p id=\"row\">", "focus-invisible"),
        ("trap", "<input id=\"who\">", "<input id=\"who\" onkeydown=\"return false\">", "keyboard-trap"),
    ];
    let links: String = twins.iter().map(|(name, ..)| format!("<p><a href={name}.html>{name}</a>")).collect();
    let project = Project::empty().file("index.html", &page("Index", &links));
    for (name, from, to, _) in twins {
        project.write(&format!("{name}.html"), &page(name, &template.replacen(from, to, 1)));
    }
    project.write("a.html", &page("First", template));
    project.edit("index.html", "<p>", "<p><a href=a.html>First</a><p>");

    let audit = project.audit(&["--only", "accessibility", "--jobs", "1"]);
    for rule in twins.iter().map(|twin| twin.3).filter(|rule| !["", "axe-color-contrast"].contains(rule)) {
        let planted = twins.iter().filter(|twin| twin.3 == rule).map(|(name, ..)| format!("{name}.html"));
        assert_eq!(pages_of(&audit, rule), planted.collect::<Vec<_>>(), "{rule}");
    }
    assert_eq!(audit.of_rule("axe-color-contrast").len(), 3, "one for each pair of colours");
    let everywhere = audit.finding("axe-color-contrast", "Faint on every page");
    assert_eq!(list(&everywhere["locations"]).len(), twins.len() + 1);
}

#[test]
fn what_one_control_leaves_behind_does_not_mend_the_next() {
    // On each page the second button throws unless the first has been used.
    let pages = [
        (
            "variable",
            "let picked = null;",
            "picked = 'a'; out.textContent = 'Picked'",
            "out.textContent = picked.trim()",
        ),
        (
            "object",
            "const cart = {};",
            "cart.value = 'a'; out.textContent = 'Put'",
            "out.textContent = cart.value.trim()",
        ),
        ("callee", "let n; const set = () => (n = 1);", "out.textContent = set()", "out.textContent = n.toFixed()"),
        ("expando", "", "out.kept = 'a'; out.textContent = 'Kept'", "out.textContent = out.kept.trim()"),
        ("storage", "", "localStorage.a = 'a'; out.textContent = 'Stored'", "out.textContent = localStorage.a.trim()"),
        ("document", "", "out.innerHTML = '<i>Row</i>'", "out.querySelector('i').remove()"),
        (
            "instance",
            "const own = new (class { put = () => (this.value = 'a') })(); document.querySelector('button').addEventListener('click', own.put);",
            "out.textContent = 'Held'",
            "out.textContent = own.value.trim()",
        ),
        (
            "namesake",
            "(out => { const both = document.querySelectorAll('button'); both[0].addEventListener('click', () => { out.value = 'a' }); both[1].addEventListener('click', () => out.value.trim()) })({});",
            "out.textContent = 'Shadowed'",
            "out.textContent = 'Read'",
        ),
        (
            "observer",
            "let seen; new MutationObserver(() => (seen = 'a')).observe(out, {childList: true});",
            "out.textContent = 'Drawn'",
            "out.textContent = seen.trim()",
        ),
    ];
    let links: String = pages.iter().map(|(name, ..)| format!("<p><a href={name}.html>{name}</a>")).collect();
    let project = Project::empty().file("index.html", &page("Index", &links));
    for (name, script, first, second) in pages {
        let buttons =
            format!("<button onclick=\"{first}\">Prepare</button><button onclick=\"{second}\">Show {name}</button>");
        let body = format!("{buttons}<p id=out></p><script>{script}</script>");
        project.write(&format!("{name}.html"), &page(name, &body));
    }
    let audit = project.audit(&["--only", "ux"]);
    let found = pages_of(&audit, "handler-throws");
    assert_none(
        pages.iter().filter(|(name, ..)| !found.contains(&format!("{name}.html"))).map(|it| format!("missed {it:?}")),
    );
    assert_none(audit.with_label("Prepare").iter().map(|finding| format!("false alarm: {}", finding["title"])));
}

#[test]
fn controls_that_keep_no_state_share_one_load() {
    let buttons: String = ["Apples", "Pears", "Plums", "Figs", "Limes", "Dates"]
        .map(|fruit| format!("<button onclick=\"say('{fruit} are ripe.')\">{fruit}</button>"))
        .concat();
    let project = Project::app("tiny").file("pages/fruit.html", &format!("<h1>Fruit</h1>{buttons}"));
    let audit = project.env("FIXED", "1").env("EXTRA_HTML", "<a href=/fruit>Fruit</a>").audit(&["--only", "ux"]);
    audit.outcome.exits(0);
    assert!(audit.tested("controls") >= 8, "{}", audit.report["coverage"]);
    // Read by HTTP before and after, and visited once.
    assert_eq!(audit.received("GET", "/fruit"), 3);
}

#[test]
fn one_record_whose_markup_shows_a_fault_is_visited_and_all_are_if_that_is_asked_for() {
    let record = r#"<p style="width: 90%">In stock</p><label for=n>Count</label><input id=n><a href=/>Back</a>"#;
    let links: String = (1..=9).map(|id| format!("<p><a href=items/{id}.html>Item {id}</a>")).collect();
    let project = Project::empty().file("index.html", &page("Index", &links));
    let change = |id| match id {
        5 => ("width: 90%", "color: #ccc"),
        6 => ("for=n", "for=m"),
        7 => (">Back<", "><"),
        _ => ("90%", "80%"),
    };
    for id in 1..=9 {
        let (from, to) = change(id);
        project.write(&format!("items/{id}.html"), &page("Item", &record.replace(from, to)));
    }
    let audit = |flags: &[&str]| project.audit(&[&["--only", "accessibility", "--depth", "0"], flags].concat());
    let sampled = audit(&[]);
    for (rule, page) in [("axe-color-contrast", "5.html"), ("axe-label", "6.html"), ("axe-link-name", "7.html")] {
        assert_eq!(pages_of(&sampled, rule), [page]);
    }
    assert!(sampled.tested("pages") < 10);
    assert_eq!(audit(&["--exhaustive"]).tested("pages"), 10);
}
