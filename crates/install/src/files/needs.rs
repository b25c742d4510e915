//! The files that a command needs, and what it leaves behind.

use crate::shell::Command;
use crate::text::{among, file_name};
use crate::tools;

pub struct Need {
    /// Any one of them will do. The first is the one to report.
    pub paths: Vec<String>,
    /// The program also looks in the folders above.
    pub upwards: bool,
}

pub fn needs(command: &Command) -> Vec<Need> {
    let command = command.inner();
    let (program, verb, operands) = (command.program(), command.verb(), command.operands());
    let mut named: Vec<&str> = command.reads.iter().map(String::as_str).collect();
    named.extend(tools::script_file(&command));
    named.extend(command.words.first().map(String::as_str).filter(|first| first.contains('/')));
    let redirected = command.has(&["--prefix", "--cwd", "-C", "--dir", "--manifest-path", "--project", "--directory"])
        || command.words.iter().any(|word| re!("^--(prefix|cwd|dir|manifest-path|project|directory)").is_match(word));
    let (file, declared) =
        (command.values(&["-f", "--file"]), tools::installs(&command).is_some_and(|named| named.is_empty()));
    let mut usual = ("", true);
    match program {
        "pip" if verb == "install" => {
            named.extend(command.values(&["-r", "--requirement", "-c", "--constraint"]));
            if operands.iter().any(|word| *word == "." || word.starts_with(".[")) {
                usual = ("pyproject.toml setup.py", false);
            }
        }
        "cp" | "mv" if !command.has(&["-t"]) => named.extend(operands.iter().rev().skip(1)),
        "chmod" => named.extend(operands.iter().skip(1)),
        "conda" | "mamba" | "micromamba" => named.extend(file),
        "docker" | "podman" if verb == "build" => {
            usual =
                (if file.is_empty() && operands.last() == Some(&".") { "Dockerfile Containerfile" } else { "" }, false);
            named.extend(file);
        }
        _ if program.ends_with("-compose") || among(program, "docker podman") && verb == "compose" => {
            // After the verb, `-f` means "follow" or "force".
            let files: Vec<_> = file.into_iter().filter(|file| file.ends_with("ml")).collect();
            if files.is_empty() && command.has(&["up", "build", "run"]) {
                usual.0 = "compose.yaml compose.yml docker-compose.yml docker-compose.yaml";
            }
            named.extend(files.into_iter().chain(command.values(&["--env-file"])));
        }
        _ if redirected || command.has(&["-g", "--global", "--version", "-v"]) => {}
        "make" if file.is_empty() => usual = ("Makefile makefile GNUmakefile", false),
        "make" => named.extend(file),
        "npm" if verb == "ci" => usual.0 = "package-lock.json npm-shrinkwrap.json",
        _ if among(program, tools::NODE_MANAGERS) && program != "bun" && (declared || among(verb, "start run dev")) => {
            usual.0 = "package.json";
        }
        "cargo" if among(verb, "build run") => usual.0 = "Cargo.toml",
        "poetry" | "uv" | "pdm" if declared => usual.0 = "pyproject.toml",
        "bundle" if declared => usual.0 = "Gemfile gems.rb",
        "composer" if declared => usual.0 = "composer.json",
        _ => {}
    }
    let spellings = |path: &str| match program {
        "node" => ["", ".js", ".mjs", ".cjs"].map(|ending| format!("{path}{ending}")).to_vec(),
        _ => vec![path.to_owned()],
    };
    let mut needs: Vec<_> = named.into_iter().map(|path| Need { paths: spellings(path), upwards: false }).collect();
    if !usual.0.is_empty() {
        needs.push(Need { paths: usual.0.split(' ').map(str::to_owned).collect(), upwards: usual.1 });
    }
    needs
}

/// What a command may make besides the files that it names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Reach {
    #[default]
    Nothing,
    /// The project's own code ran, or a build.
    Products,
    /// An archive was unpacked, or a generator ran.
    Anything,
}

pub fn makes(command: &Command) -> (Vec<String>, Reach) {
    let mut made = command.writes.clone();
    if among(command.program(), "uv poetry pipenv pdm") {
        made.push(".venv".to_owned());
    }
    let command = command.inner();
    let (program, operands) = (command.program(), command.operands());
    made.extend(command.values(&["-o", "--output", "-O", "-out", "-keyout", "-B"]).into_iter().map(str::to_owned));
    let generates =
        |word: &&str| re!(r"^(init|new|create|create-.*|generate|startproject|scaffold|degit)$").is_match(word);
    let mut reach = Reach::Nothing;
    match program {
        "mkdir" | "touch" | "venv" | "virtualenv" | "tee" => {
            made.extend(operands.iter().map(|path| (*path).to_owned()))
        }
        "uv" if command.verb() == "venv" => made.extend(operands.iter().skip(1).map(|path| (*path).to_owned())),
        "cp" | "mv" | "ln" => {
            if let [sources @ .., target] = operands.as_slice() {
                made.extend(sources.iter().map(|source| format!("{target}/{}", file_name(source))));
                made.push((*target).to_owned());
                reach = if sources.iter().any(|source| source.ends_with(['*', '.'])) { Reach::Anything } else { reach };
            }
        }
        "curl" | "wget" => made.extend(operands.iter().map(|address| file_name(address).to_owned())),
        "git" | "gh" => match tools::clones(&command) {
            Some((address, folder)) => made.push(folder.unwrap_or_else(|| tools::repository_name(&address).to_owned())),
            None if among(command.verb(), "checkout switch") => reach = Reach::Anything,
            None => {}
        },
        _ if tools::installs(&command).is_some() => {
            made.extend(
                among(program, tools::NODE_MANAGERS)
                    .then(|| ["node_modules", "package-lock.json"].map(String::from))
                    .into_iter()
                    .flatten(),
            );
            made.extend(among(program, "composer bundle").then(|| "vendor".to_owned()));
            if tools::installs(&command).is_some_and(|named| !named.is_empty()) && among(program, tools::NODE_MANAGERS)
            {
                made.push("package.json".to_owned());
            }
        }
        _ if among(program, "cd export echo cat chmod ls source . rm sed open nvm pyenv sudo conda")
            || program.is_empty() => {}
        _ if among(program, tools::SYSTEM_PACKAGES) => {}
        _ if among(program, "tar unzip gunzip 7z cookiecutter npx") => reach = Reach::Anything,
        _ if tools::script_file(&command).is_none()
            && (operands.iter().take(2).any(generates) || !tools::is_known(&command)) =>
        {
            reach = Reach::Anything;
        }
        _ => reach = Reach::Products,
    }
    (made, reach)
}
