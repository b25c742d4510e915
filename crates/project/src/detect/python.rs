//! Django, FastAPI, Flask and scripts that serve by themselves.

use std::path::{Path, PathBuf};

use super::{Detection, Stack};
use crate::text::{pattern, shell_word};

const MAX_FILES: usize = 400;
const MAX_FILE_BYTES: u64 = 1 << 20;
const LIKELY_NAMES: [&str; 7] = ["manage.py", "main.py", "app.py", "server.py", "wsgi.py", "asgi.py", "run.py"];
const NOT_THE_APP: [&str; 11] = [
    "node_modules",
    "site-packages",
    "tests",
    "test",
    "docs",
    "examples",
    "benches",
    "benchmarks",
    "migrations",
    "target",
    "build",
];
const MANIFESTS: [&str; 4] = ["pyproject.toml", "requirements.txt", "Pipfile", "manage.py"];

/// The project's Python files, the likeliest entry point first.
pub(super) struct Sources<'a> {
    root: &'a Path,
    files: Vec<(PathBuf, String)>,
}

impl<'a> Sources<'a> {
    pub fn read(root: &'a Path) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.max_depth(Some(4)).parents(false).git_global(false).require_git(false).filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            !NOT_THE_APP.contains(&&*name) && !name.starts_with("test_") && !entry.path().join("pyvenv.cfg").exists()
        });
        let mut paths: Vec<_> = (walk.build().flatten().take(20_000).map(ignore::DirEntry::into_path))
            .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
            .filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() < MAX_FILE_BYTES))
            .collect();
        paths.sort_by_cached_key(|path| {
            let likely = LIKELY_NAMES.iter().position(|name| path.ends_with(name)).unwrap_or(usize::MAX);
            (path.components().count(), likely, path.clone())
        });
        let read = |path: PathBuf| {
            let text = crate::read_leniently(&path).ok()?;
            Some((path, text))
        };
        Self { root, files: paths.into_iter().take(MAX_FILES).filter_map(read).collect() }
    }

    pub fn at_root(&self) -> bool {
        MANIFESTS.iter().chain(&LIKELY_NAMES).any(|name| self.root.join(name).exists())
    }

    pub fn framework(&self) -> Option<Detection> {
        let instance = pattern(r"(?m)^(\w+)[ \t]*(?::[^=\n]+)?=[ \t]*(?:\w+\.)?(FastAPI|Flask)\(");
        let inside_factory = pattern(r"(?m)^[ \t]+\w+[ \t]*(?::[^=\n]+)?=[ \t]*(?:\w+\.)?(FastAPI|Flask)\(");
        let factory = pattern(r"(?m)^def ((?:create|make|build|get)_app\w*)\(");
        let made = pattern(r"(?m)^(\w+)[ \t]*(?::[^=\n]+)?=[ \t]*(?:create|make|build|get)_app\w*\(");
        self.files.iter().find_map(|(path, text)| {
            if path.ends_with("manage.py") && text.to_lowercase().contains("django") {
                return Some(self.run(Stack::Django, path, "runserver 127.0.0.1:{port} --noreload"));
            }
            let (name, framework, is_factory) = if let Some(found) = instance.captures(text) {
                (found.get(1)?, found.get(2)?, false)
            } else {
                let framework = inside_factory.captures(text)?.get(1)?;
                match made.captures(text) {
                    Some(found) => (found.get(1)?, framework, false),
                    None => (factory.captures(text)?.get(1)?, framework, true),
                }
            };
            let stack = if framework.as_str() == "Flask" { Stack::Flask } else { Stack::FastApi };
            if sets_up_in_main(text) {
                return Some(self.run(stack, path, port_argument(text)));
            }
            let (name, dir) = (name.as_str(), self.working_dir(path));
            let arguments = match stack {
                Stack::Flask => format!("flask --app {} run", shell_word(&format!("{}:{name}", relative(path, dir)))),
                _ => uvicorn(dir, path, text, name) + if is_factory { " --factory" } else { "" },
            };
            Some(Detection::new(stack, self.python(dir, &format!("-m {arguments} --host 127.0.0.1 --port {{port}}"))))
        })
    }

    pub fn script(&self) -> Option<Detection> {
        let serves =
            pattern(r"serve_forever\(|\brun_app\(|uvicorn\.run\(|\b(app|bottle|ui)\.run\(|\.launch\(|app\.listen\(");
        let near_root = |path: &Path| path.components().count() <= self.root.components().count() + 2;
        self.files.iter().filter(|(path, _)| near_root(path)).find_map(|(path, text)| {
            let dir = self.working_dir(path);
            let file = shell_word(&relative(path, dir));
            let arguments = if text.contains("import streamlit") {
                format!(
                    "-m streamlit run {file} --server.address 127.0.0.1 --server.port {{port}} --server.headless true"
                )
            } else if text.contains("import chainlit") {
                format!("-m chainlit run {file} -h --host 127.0.0.1 --port {{port}}")
            } else {
                // Playwright scripts call `.launch(` too.
                let is_server = serves.is_match(text) && !text.contains("playwright");
                return is_server.then(|| self.run(Stack::PythonScript, path, port_argument(text)));
            };
            Some(Detection::new(Stack::PythonScript, self.python(dir, &arguments)))
        })
    }

    fn run(&self, stack: Stack, script: &Path, arguments: &str) -> Detection {
        let dir = self.working_dir(script);
        let arguments = format!("{} {arguments}", shell_word(&relative(script, dir)));
        Detection::new(stack, self.python(dir, arguments.trim_end()))
    }

    /// The folder that the app's relative paths assume: the nearest with a manifest.
    fn working_dir<'p>(&'p self, file: &'p Path) -> &'p Path {
        let mut folders = file.ancestors().skip(1).take_while(|dir| dir.starts_with(self.root));
        folders.find(|dir| MANIFESTS.iter().any(|name| dir.join(name).exists())).unwrap_or(self.root)
    }

    /// A command that runs the project's own Python in `dir`. Its paths are relative, so it can be committed.
    fn python(&self, dir: &Path, arguments: &str) -> String {
        let folders = || dir.ancestors().take_while(|dir| dir.starts_with(self.root));
        let venv = folders().enumerate().find_map(|(up, dir)| {
            let name = [".venv", "venv", "env"].into_iter().find(|name| dir.join(name).join("bin/python").exists())?;
            Some(format!("{}{name}/bin/python", "../".repeat(up)))
        });
        let python = venv.unwrap_or_else(|| {
            let managers = [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("Pipfile.lock", "pipenv")];
            let in_use = |(lock, tool): &(&str, &str)| {
                folders().any(|dir| dir.join(lock).exists()) && which::which(tool).is_ok()
            };
            managers.into_iter().find(in_use).map_or("python3".to_owned(), |(_, tool)| format!("{tool} run python"))
        });
        match relative(dir, self.root).as_str() {
            "" => format!("{python} {arguments}"),
            dir => format!("cd {} && {python} {arguments}", shell_word(dir)),
        }
    }
}

fn relative(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy().into_owned()
}

fn uvicorn(dir: &Path, file: &Path, text: &str, name: &str) -> String {
    let mut outside_package = file.ancestors().skip(1).filter(|up| *up == dir || !up.join("__init__.py").exists());
    let import_root = match outside_package.next() {
        // A relative import in a folder with no `__init__.py` needs that folder to be the package.
        Some(up) if Some(up) == file.parent() && up != dir && text.contains("from .") => up.parent().unwrap_or(dir),
        up => up.unwrap_or(dir),
    };
    let module = relative(&file.with_extension(""), import_root).replace('/', ".");
    let target = shell_word(&format!("{}:{name}", module.trim_end_matches(".__init__")));
    match relative(import_root, dir).as_str() {
        "" => format!("uvicorn {target}"),
        app_dir => format!("uvicorn {target} --app-dir {}", shell_word(app_dir)),
    }
}

/// Whether the `__main__` block does more than serve, such as create tables. Importing the app would skip that.
fn sets_up_in_main(text: &str) -> bool {
    let Some((_, block)) = text.split_once("\nif __name__") else { return false };
    let call = pattern(r"^\s+([\w.]+)\(");
    let mut calls = block.lines().filter_map(|line| Some(call.captures(line)?.get(1)?.as_str()));
    block.contains(".run(") && calls.any(|name| !name.ends_with(".run") && name != "print" && !name.starts_with("log"))
}

fn port_argument(text: &str) -> &'static str {
    if text.contains("\"--port\"") || text.contains("'--port'") {
        "--port {port}"
    } else if pattern(r#"int\((sys\.)?argv\[-?1\]|(?i:port).*argv\[1\]|add_argument\(\s*["']port["']"#).is_match(text) {
        "{port}"
    } else {
        ""
    }
}
