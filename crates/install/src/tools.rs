//! What is known of the programs that install steps call.

use crate::shell::Command;
use crate::text::{among, file_name};

/// A step that calls one of these names its prerequisite plainly enough.
pub const TOOLCHAINS: &str = "git gh make cmake ninja meson just task python pip pipx uv uvx poetry pipenv pdm hatch \
    virtualenv conda mamba micromamba node npm npx yarn pnpm pnpx bun bunx deno cargo rustc rustup go ruby gem bundle \
    php composer java mvn gradle dotnet mix perl swift zig flutter dart docker docker-compose podman curl wget gcc g++ \
    cc clang unzip tar openssl sqlite3 hugo nix zsh";
const EVERYDAY: &str = "cd cp mv rm mkdir touch ln chmod cat echo export source . sh bash sed ls open xdg-open sudo \
    flask django-admin uvicorn gunicorn streamlit fastapi rails rake alembic createdb psql mysql nvm pyenv corepack";
pub const SYSTEM_PACKAGES: &str = "apt apt-get aptitude add-apt-repository apt-key dpkg dnf yum rpm zypper pacman yay \
    paru apk emerge brew port snap flatpak pkg pkg_add nix-env choco winget scoop xbps-install xcode-select";
pub const CONTAINERS: &str = "docker docker-compose podman podman-compose nerdctl kubectl helm minikube vagrant";
pub const NODE_MANAGERS: &str = "npm yarn pnpm bun";
pub const SHELLS: &str = "sh bash zsh dash ksh fish";
pub const INTERPRETERS: &str = "python node ruby perl php tsx ts-node";

pub fn is_known(command: &Command) -> bool {
    let first = command.words.first().map_or("", String::as_str);
    let is_local = re!(r"^(\./[\w.-]|\.?v?env/bin/|bin/\w|scripts?/\w+)").is_match(first);
    is_local || [TOOLCHAINS, EVERYDAY, SYSTEM_PACKAGES, CONTAINERS].iter().any(|list| among(command.program(), list))
}

/// The packages that it installs by name; none if it installs what the project declares.
pub fn installs(command: &Command) -> Option<Vec<String>> {
    let command = command.inner();
    let (program, verb) = (command.program(), command.verb());
    let installing = match program {
        "yarn" => among(verb, "install add global") || command.words.len() == 1,
        "npm" | "pnpm" | "bun" | "deno" => among(verb, "install i ci add"),
        "bundle" => matches!(verb, "" | "install"),
        "uv" => among(verb, "sync add") || verb == "tool" && command.has(&["install"]),
        "go" => among(verb, "install get mod"),
        _ if among(program, "pip pipx poetry pipenv pdm conda mamba cargo gem composer brew") => {
            among(verb, "install add sync require binstall")
        }
        _ => false,
    };
    let valued = command.values(&["-r", "--requirement", "-c", "-e", "--path", "--prefix", "--with", "--extra", "-i"]);
    let named = command.operands().into_iter().skip(1);
    let named = named.filter(|word| !valued.contains(word) && !word.starts_with('.') && !among(word, "install add"));
    installing.then(|| named.map(|word| re!(r"(.)[\[=<>~@].*").replace(word, "$1").to_lowercase()).collect())
}

pub fn builds(command: &Command) -> bool {
    installs(command).is_some()
        || command.operands().iter().take(2).any(|word| among(word, "build test compile package"))
}

pub fn uses_network(command: &Command) -> bool {
    let remote = |word: &String| word.contains("://") && crate::guide::loopback(word).next().is_none();
    installs(command).is_some()
        || match command.program() {
            "curl" | "wget" => command.words.iter().any(remote),
            "git" | "gh" => command.has(&["clone", "fetch", "submodule", "lfs"]),
            "npm" | "yarn" | "pnpm" | "bun" => among(command.verb(), "create dlx update"),
            program => among(program, "npx pnpx bunx uvx mvn mvnw gradle gradlew"),
        }
}

/// The script of `package.json` that it may run.
pub fn node_script(command: &Command) -> Option<&str> {
    let folders = command.values(&["--prefix", "--cwd", "-C", "--dir"]);
    let mut operands = command.operands().into_iter().filter(|word| !folders.contains(word));
    operands.find(|word| !among(word, "run run-script")).filter(|_| among(command.program(), NODE_MANAGERS))
}

/// The file that it runs, by itself or through an interpreter.
pub fn script_file(command: &Command) -> Option<&str> {
    let (first, program) = (command.words.first()?, command.program());
    if among(program, SHELLS) || among(program, INTERPRETERS) || among(program, "source .") {
        let mut arguments = command.words.iter().skip(1).skip_while(|word| among(word, "-u -x -eu -ex -O -B --"));
        return arguments.next().filter(|word| !word.starts_with('-')).map(String::as_str);
    }
    match (program, command.operands().as_slice()) {
        ("streamlit" | "go" | "deno" | "fastapi", ["run" | "dev", file, ..]) if file_name(file).contains('.') => {
            Some(*file).filter(|file| !file.ends_with('.') && !file.contains(':'))
        }
        _ => (first.contains('/') || first.ends_with(".py")).then_some(first),
    }
}

/// The address and the folder of a `git clone`.
pub fn clones(command: &Command) -> Option<(String, Option<String>)> {
    let valued = command.values(&["-b", "--branch", "--depth", "-o", "--origin", "-c", "--filter", "-j"]);
    let operands: Vec<_> = command.operands().into_iter().filter(|word| !valued.contains(word)).collect();
    match (command.program(), operands.as_slice()) {
        ("git", ["clone", address, rest @ ..]) | ("gh", ["repo", "clone", address, rest @ ..]) => {
            Some(((*address).to_owned(), rest.first().map(|folder| (*folder).to_owned())))
        }
        _ => None,
    }
}

pub fn repository_name(address: &str) -> &str {
    file_name(address).rsplit(':').next().unwrap_or(address).trim_end_matches(".git")
}
