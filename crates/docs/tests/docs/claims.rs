use reflexion_docs::{ClaimKind, Docs, draft};
use reflexion_project::Promises;

use crate::{project, promise};

const README: &str = r#"# Pears

Pears keeps your ideas in one place.

## Features

- Export ideas as "CSV": #1 & {more}
- Ideas are saved in SQLite and survive a restart
- Press <kbd>Ctrl</kbd>+<kbd>K</kbd> to capture from any page
- In the editor, Ctrl+B makes text bold

## Running

Press Ctrl+C to stop the server. `GET /api/old` was removed.
It calls `GET /repos/x` on start.

| Method | Path |
|---|---|
| GET | `/api/ideas` |
| DELETE | `/api/ideas/{id}` |

```sh
curl localhost:8000/api/ideas \
  -d '{"text": "pears"}'
curl http://localhost:11434/api/tags
```

## Shortcuts

| Key | Does |
|---|---|
| `?` | Shows help |

## Roadmap

- Sync with `GET /api/sync`
"#;

fn ids(readme: &str) -> Vec<String> {
    Docs::read(&project(&[("README.md", readme)]).1).claims().iter().map(|claim| claim.id.clone()).collect()
}

#[test]
fn claims_are_read_and_the_rest_is_not() {
    let docs = Docs::read(&project(&[("README.md", README)]).1);
    let expected = "pears-keeps-ideas-one export-ideas-csv-1 ideas-saved-sqlite-survive sync-get-api-sync get-api-ideas \
                    delete-api-ideas-id post-api-ideas key-control-k key-control-b key-shift-question";
    assert_eq!(ids(README).join(" "), expected);
    let claims = docs.claims();
    assert!(claims[3].in_progress && !claims[2].in_progress);
    assert!(matches!(&claims[6].kind, ClaimKind::Endpoint { json: Some(json), .. } if json["text"] == "pears"));
    assert_eq!(claims[7].kind, ClaimKind::Shortcut { chord: "Control+k".into(), context: None });
    assert_eq!(
        claims[8].kind,
        ClaimKind::Shortcut { chord: "Control+b".into(), context: Some("In the editor".into()) }
    );
    assert_eq!(docs.promises_persistence().unwrap().line, Some(8));
    let paraphrase = promise("p", "Ideas can be exported as CSV", None);
    assert_eq!(docs.locate(&paraphrase).unwrap().line, Some(7));
    assert!(docs.covers(&paraphrase, &claims[1]) && !docs.covers(&paraphrase, &claims[2]));
}

#[test]
fn keys_in_code_and_the_browsers_own_are_no_shortcuts() {
    let readme = "Write `press: Control+k` or `page.press('Alt+j')`; its id is `key-control-k`.\n\n\
                  Shift+Tab leaves it. Press `Ctrl+M` for the menu.\n";
    let keys: Vec<_> = ids(readme).into_iter().filter(|id| id.starts_with("key-")).collect();
    assert_eq!(keys, ["key-control-m"]);
}

#[test]
fn ids_outlast_moved_lines_crlf_and_a_bom() {
    assert_eq!(ids(&format!("\u{feff}\n\n{README}").replace('\n', "\r\n")), ids(README));
}

#[test]
fn the_draft_loads_with_its_text_intact() {
    let (dir, project) = project(&[("README.md", README)]);
    let docs = Docs::read(&project);
    std::fs::write(dir.path().join("promises.yaml"), draft(&docs)).unwrap();
    let loaded = Promises::load(dir.path()).unwrap().promises;
    assert!(loaded.iter().map(|promise| &promise.says).eq(docs.claims().iter().map(|claim| &claim.says)));
    std::fs::write(dir.path().join("promises.yaml"), draft(&docs).replace("    # ", "    ")).unwrap();
    assert!(Promises::load(dir.path()).unwrap().promises.iter().all(|suggested| suggested.checks.len() == 1));
    assert!(
        loaded.iter().zip(docs.claims()).all(|(promise, claim)| docs.locate(promise).as_ref() == Some(&claim.place))
    );
}

#[test]
fn the_draft_loads_however_long_an_address_is() {
    let readme = format!("# Pears\n\n## API\n\n- `GET /api{}` lists them.\n", "/pears".repeat(40));
    let (dir, project) = project(&[("README.md", &readme)]);
    std::fs::write(dir.path().join("promises.yaml"), draft(&Docs::read(&project))).unwrap();
    assert!(Promises::load(dir.path()).unwrap().promises[0].id.starts_with("get-api-pears-pears"));
}

#[test]
fn a_paragraph_without_end_keeps_its_claims_and_their_lines() {
    let lines: String = (0..300).map(|number| format!("Call `GET /api/pears{number}` for a list.\n")).collect();
    let (_dir, project) = project(&[("README.md", &format!("# Pears\n\n## API\n\n{lines}"))]);
    let docs = Docs::read(&project);
    let endpoints = docs.claims().iter().filter(|claim| matches!(claim.kind, ClaimKind::Endpoint { .. }));
    assert!(endpoints.map(|claim| claim.place.line.unwrap()).eq(5..305));
}
