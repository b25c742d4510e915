use crate::sample::{Sample, assert_only_gap, readme};

fn read(files: &[(&str, &str)]) -> Vec<(String, u32, String)> {
    reflexion_install::steps(&Sample::without_git(files).project()).unwrap()
}

fn texts(readme: &str) -> Vec<String> {
    read(&[("README.md", readme)]).into_iter().map(|(.., text)| text).collect()
}

#[test]
fn prompts_output_comments_and_long_commands_are_told_apart() {
    let text = "## Quick start\n\n```console\n$ npm ci \\\n  --silent\nadded 3 packages\n# settings\n(env) $ cat > .env <<EOF\nA=1\nEOF\n\n> notes@1 start\n```\n\n\
        ```json\n{\"a\": 1}\n```\n\n```sh\nKEY=value\n```\n\n    node app.js\n    listening on port 3000\n\n## Tests\n\n    npm test\n";
    assert_eq!(texts(text), ["npm ci \\\n  --silent", "cat > .env <<EOF\nA=1\nEOF", "node app.js"]);
}

#[test]
fn lists_give_their_commands_and_not_their_mentions() {
    let text = "## Setup\n\n1. Install with `npm install`.\n2. Edit `config.js`.\n3. Start it:\n\n   ```\n   npm start\n   ```\n\n- `npm run lint` checks the style\n";
    let lines: Vec<_> = read(&[("README.md", text)]).into_iter().map(|(_, line, text)| (line, text)).collect();
    assert_eq!(lines, [(3, "npm install".to_owned()), (8, "npm start".to_owned())]);
}

#[test]
fn one_route_is_taken() {
    let text = "## Install\n\n### Docker\n\n    docker compose up\n\n### Windows\n\n    make windows\n\n### Anywhere else\n\n\
        ```sh\nnpm install\nyarn\nsource v/bin/activate  # On Windows: v\\Scripts\\activate\nv\\Scripts\\activate\nmake a\n# or\nmake b\n```\n\n\
        Alternatively:\n\n    make c\n\n<details><summary>Windows</summary>\n\n    make d\n\n</details>\n\nThen:\n\n    make e\n";
    let taken = texts(text);
    assert_eq!(
        taken.iter().map(|text| text.split("  #").next().unwrap()).collect::<Vec<_>>(),
        ["npm install", "source v/bin/activate", "make a", "make e"]
    );
    assert_eq!(
        texts(&readme("npm ci\n# or\nyarn\ncp a b\n# optional\nnpm run seed\nnpm start")),
        ["npm ci", "cp a b", "npm start"]
    );
    let by_lock = read(&[("README.md", &readme("npm install\nyarn install")), ("yarn.lock", "")]);
    assert_eq!(by_lock[0].2, "yarn install");
    assert_eq!(texts("## Run\n\n    docker compose up\n\nOr without it:\n\n    make run\n"), ["make run"]);
}

#[test]
fn restructured_text_and_linked_guides_are_read() {
    let text = "Notes\n=====\n\nInstalling\n----------\n\nType::\n\n    $ make\n\n.. code-block:: bash\n   :linenos:\n\n   make run\n\nTests\n-----\n\n::\n\n    make test\n";
    let found: Vec<_> = read(&[("README.rst", text)]).into_iter().map(|(_, line, text)| (line, text)).collect();
    assert_eq!(found, [(9, "make".to_owned()), (14, "make run".to_owned())]);
    let linked = read(&[("README.md", "See [this](docs/INSTALL.md)."), ("docs/INSTALL.md", "Do:\n\n    make\n")]);
    assert_eq!(linked, [("docs/INSTALL.md".to_owned(), 3, "make".to_owned())]);
    let named = read(&[
        ("reflexion.toml", "[install]\nreadme = \"GO.md\""),
        ("GO.md", "    make\n"),
        ("README.md", &readme("ls")),
    ]);
    assert_eq!(named[0].0, "GO.md");
}

#[test]
fn odd_files_give_the_same_steps_or_a_reason() {
    let text = format!("\u{feff}{}", readme("make\ta\nmake b").replace('\n', "\r\n"));
    assert_eq!(read(&[("README.md", &text)])[1], ("README.md".to_owned(), 7, "make b".to_owned()));
    let sample = Sample::without_git(&[("README.md", "")]);
    assert_only_gap(&sample.inspect(), "README.md has no commands");
    std::fs::write(sample.root.join("README.md"), b"# Notes\n\xe9\n").unwrap();
    assert_only_gap(&sample.inspect(), "README.md has no commands");
    let unclosed = format!("echo {}\necho \"é\nmake", "$(".repeat(5000));
    assert_eq!(texts(&readme(&unclosed)).last().unwrap(), "make");
}

#[test]
fn steps_are_found_under_headings_and_in_lists_of_the_authors_own_wording() {
    let text = "# Notes\n\n## Sources\n\n```git clone https://example.test/notes```\n\n## Isolation\n\nMake one (optional, but recommended):\n\n    virtualenv v\n\n## Django\n\n    python manage.py runserver\n\n## More\n\n    make extra\n";
    assert_eq!(texts(text), ["git clone https://example.test/notes", "virtualenv v", "python manage.py runserver"]);
    let text = "## Setup\n\n1. first the basics `make a`\n\n#### Windows\n\n```\nmake b\n```\n\n2. Then:\n\n```\nmake c\n```\n";
    assert_eq!(texts(text), ["make a", "make c"]);
    let text = "## Install\n\n    npm i -g notes\n\n## Building\n\n    git clone https://example.test/notes\n\nRun `notes serve`.";
    let found = read(&[("README.md", text), ("package.json", r#"{"name": "notes"}"#)]);
    assert_eq!(found.into_iter().map(|(_, line, _)| line).collect::<Vec<_>>(), [7, 9]);
}
