//! Which programs, with which arguments, reach beyond the clone and its home folder.

use crate::shell::Command;
use crate::text::among;
use crate::tools;

pub const ROOT: &str = "sudo doas su pkexec";
pub const SYSTEM: &str = "systemctl service launchctl rc-service update-rc.d update-alternatives ldconfig sysctl mount \
    umount modprobe useradd usermod adduser groupadd chsh passwd crontab ufw iptables firewall-cmd reboot shutdown mkfs \
    setcap nginx apachectl a2enmod certbot mkcert pkill killall";
pub const SERVICES: &str = "psql createdb dropdb createuser dropuser pg_restore pg_ctlcluster mysql mysqladmin mariadb \
    mongo mongosh mongorestore redis-cli ollama";
pub const REMOTE: &str = "ssh scp sftp terraform ansible-playbook aws gcloud az heroku vercel netlify fly flyctl twine";
pub const DESKTOP: &str = "open xdg-open code vi vim nvim nano emacs";

/// Completes "It …".
pub fn objection(command: &Command) -> Option<&'static str> {
    let (program, verb) = (command.program(), command.verb());
    let only_asks = command.words.len() == 2 && command.has(&["--version"]);
    let is_global = command.has(&["-g", "--global", "--location=global", "global"]);
    let changes_toolchain = match program {
        "rustup" => !among(verb, "show which run"),
        "pyenv" | "rbenv" | "nodenv" | "asdf" | "mise" => !among(verb, "local shell versions version which exec init"),
        "nvm" | "fnm" | "volta" | "rvm" | "sdk" | "conda" | "mamba" | "micromamba" | "nix" | "nix-shell" => true,
        "corepack" => among(verb, "enable disable"),
        _ => false,
    };
    let objections = [
        (among(program, ROOT), "needs root"),
        (among(program, tools::SYSTEM_PACKAGES), "installs packages on the machine"),
        (among(program, tools::CONTAINERS), "uses the machine's containers"),
        (among(program, SYSTEM) || program == "kill" && !command.has(&["$!"]), "changes the machine"),
        (command.has(&["--with-deps", "install-deps"]), "installs packages on the machine"),
        (among(program, SERVICES), "uses a service of the machine"),
        (among(program, REMOTE) || program == "git" && among(verb, "push pull"), "works on another machine"),
        (among(program, "npm yarn pnpm cargo poetry uv") && among(verb, "publish login"), "works on another machine"),
        (
            program == "git" && among(verb, "checkout switch") && !command.has(&["-b", "-c"]),
            "leaves the commit that is being tested",
        ),
        (
            command.words.first().is_some_and(|first| re!("^/(usr|opt|bin)/").is_match(first))
                && command.has(&["setup.py"]),
            "installs for the whole machine",
        ),
        (among(program, DESKTOP), "opens an editor or a browser"),
        (changes_toolchain, "changes the machine's toolchains"),
        (among(program, tools::NODE_MANAGERS) && (is_global || verb == "link"), "installs for the whole machine"),
        (program == "pip" && command.has(&["--system", "--break-system-packages"]), "installs for the whole machine"),
        (program == "git" && command.has(&["--system"]), "changes the machine"),
        (program == "cmake" && command.has(&["--install"]), "installs for the whole machine"),
        (
            among(program, "ninja meson cpan cpanm") && (command.has(&["install"]) || program.starts_with("cpan")),
            "installs for the whole machine",
        ),
    ];
    objections.into_iter().find_map(|(holds, why)| (holds && !only_asks).then_some(why))
}

/// The paths that it writes to, changes or deletes.
pub fn written(command: &Command) -> Vec<&str> {
    let operands = command.operands();
    let mut paths: Vec<&str> = command.writes.iter().map(String::as_str).collect();
    let destinations =
        ["--prefix", "--root", "--target", "--target-directory", "--install-dir", "--output", "--out-dir"];
    paths.extend(command.values(&destinations));
    match command.program() {
        "rm" | "rmdir" | "mkdir" | "touch" | "tee" | "mv" | "chmod" | "chown" | "chgrp" | "truncate" | "shred"
        | "unlink" | "venv" | "virtualenv" | "rimraf" => paths.extend(operands),
        "cp" | "ln" | "install" | "rsync" => {
            paths.extend(operands.last().copied().into_iter().chain(command.values(&["-t"])))
        }
        "sed" | "perl" if command.words.iter().any(|word| re!("^(-[a-zA-Z]*i|--in-place)").is_match(word)) => {
            paths.extend(operands.into_iter().filter(|word| !word.is_empty()).skip(1));
        }
        "find" if command.has(&["-delete", "-exec", "-execdir"]) => paths.extend(operands.first()),
        "dd" => paths.extend(command.values(&["of"])),
        "tar" | "unzip" | "git" => paths.extend(command.values(&["-C", "-d", "--directory"])),
        "uv" if command.verb() == "venv" => paths.extend(operands),
        "sqlite3" => paths.extend(operands.first()),
        "curl" | "wget" | "go" | "gcc" | "cc" | "openssl" => {
            let flags = command.words.iter().filter(|word| re!("^-([a-zA-Z]*[oO]|P|out|keyout)$").is_match(word));
            paths.extend(command.values(&flags.map(String::as_str).collect::<Vec<_>>()));
        }
        _ => {}
    }
    if tools::clones(command).is_some() {
        paths.extend(command.operands().last());
    }
    paths
}
