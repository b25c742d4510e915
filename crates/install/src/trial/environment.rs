//! The little that a first-time user's shell shares with the auditor's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use reflexion_project::read_text;

const OFFLINE: [(&str, &str); 5] = [
    ("PIP_NO_INDEX", "1"),
    ("UV_OFFLINE", "1"),
    ("npm_config_offline", "true"),
    ("CARGO_NET_OFFLINE", "true"),
    ("GOPROXY", "off"),
];
/// Toolchains whose shims look for their files in the real home folder.
const SHIMS: [(&str, &str); 7] = [
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("RBENV_ROOT", ".rbenv"),
    ("NVM_DIR", ".nvm"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
];

fn is_kept(name: &str) -> bool {
    re!(
        r"(?i)^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|(https?|all|no)_proxy|\w*SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO|",
        r"NODE_EXTRA_CA_CERTS|PIP_(\w*INDEX\w*|CERT|TRUSTED_HOST|FIND_LINKS|PROXY|DEFAULT_TIMEOUT)|UV_(\w*INDEX\w*|NATIVE_TLS)|",
        r"(NPM_CONFIG|YARN|COREPACK)_(\w*REGISTRY\w*|CAFILE|INTEGRITY_KEYS)|CARGO_HTTP_\w+|CARGO_REGISTRIES_\w+_INDEX|",
        r"GO(PROXY|SUMDB|ROOT)|JAVA_HOME|SDKROOT|RUSTUP_TOOLCHAIN|PYENV_VERSION|ASDF_DIR)$",
    )
    .is_match(name)
}

pub fn real_home() -> Option<PathBuf> {
    env::var_os("HOME").map(PathBuf::from)
}

/// `bounds` holds the folders `home`, `tmp` and `own`; `project` is the user's repository.
pub fn clean(bounds: &Path, project: &Path, offline: bool) -> io::Result<BTreeMap<String, String>> {
    let all = env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut variables: BTreeMap<_, _> = all.filter(|(name, _)| is_kept(name)).collect();
    let mut set = |name: &str, value: &Path| variables.insert(name.to_owned(), value.to_string_lossy().into_owned());
    let (home, real) = (bounds.join("home"), real_home().unwrap_or_default());
    for (name, usual) in SHIMS {
        let folder = env::var_os(name).map_or_else(|| real.join(usual), PathBuf::from);
        if folder.is_dir() {
            set(name, &folder);
        }
    }
    let active = env::var_os("VIRTUAL_ENV").map(PathBuf::from);
    let is_the_projects = |folder: &PathBuf| {
        folder.is_relative()
            || folder.ends_with("node_modules/.bin")
            || folder.starts_with(project) && !real.starts_with(project)
            || active.as_ref().is_some_and(|active| folder.starts_with(active))
    };
    let inherited = env::var_os("PATH").unwrap_or_default();
    let own = [".local/bin", ".cargo/bin", "go/bin", ".gem/bin"].map(|folder| home.join(folder));
    let path = own.into_iter().chain(env::split_paths(&inherited).filter(|folder| !is_the_projects(folder)));
    set("PATH", Path::new(&env::join_paths(path).map_err(io::Error::other)?));
    set("HOME", &home);
    set("TMPDIR", &bounds.join("tmp"));
    set("GEM_HOME", &home.join(".gem"));
    set("npm_config_prefix", &home.join(".local"));

    // Of the package managers' own files, only where the packages come from is kept: no token, and no other setting.
    let npm = env::var_os("NPM_CONFIG_USERCONFIG").map_or_else(|| real.join(".npmrc"), PathBuf::from);
    let kept = re!(r"^\s*((@[\w-]+:)?registry|cafile|(https-)?proxy|noproxy|strict-ssl|replace-registry-host)\s*=");
    if copy_lines(&npm, &bounds.join("own/npmrc"), |line| kept.is_match(line))? {
        set("NPM_CONFIG_USERCONFIG", &bounds.join("own/npmrc"));
    }
    let pip = env::var_os("PIP_CONFIG_FILE").map(PathBuf::from).into_iter();
    let pip =
        pip.chain([".config/pip/pip.conf", ".pip/pip.conf"].map(|file| real.join(file))).find(|file| file.is_file());
    let kept = re!(r"^(\[|((extra[-_])?index[-_]url|cert|trusted[-_]host|proxy|find[-_]links)\s*=)");
    if copy_lines(&pip.unwrap_or_default(), &bounds.join("own/pip.conf"), |line| kept.is_match(line))? {
        set("PIP_CONFIG_FILE", &bounds.join("own/pip.conf"));
    }
    let cargo = env::var_os("CARGO_HOME").map_or_else(|| real.join(".cargo"), PathBuf::from).join("config.toml");
    let mut is_wanted = false;
    fs::create_dir(bounds.join(".cargo"))?;
    copy_lines(&cargo, &bounds.join(".cargo/config.toml"), |line| {
        if line.starts_with('[') {
            is_wanted = re!(r"^\[(source|http|net|registries)\b").is_match(line);
        }
        is_wanted && !line.trim_start().starts_with("token")
    })?;

    let fixed = [("TERM", "dumb"), ("BROWSER", "true"), ("GIT_TERMINAL_PROMPT", "0"), ("PYTHONUNBUFFERED", "1")];
    let confining = [("PIP_REQUIRE_VIRTUALENV", "1"), ("RUSTUP_AUTO_INSTALL", "0")];
    let fixed = fixed.into_iter().chain(confining).chain(OFFLINE.into_iter().filter(|_| offline));
    variables.extend(fixed.map(|(name, value)| (name.to_owned(), value.to_owned())));
    Ok(variables)
}

fn copy_lines(from: &Path, to: &Path, mut keep: impl FnMut(&str) -> bool) -> io::Result<bool> {
    let Ok(text) = read_text(from) else { return Ok(false) };
    fs::write(to, text.lines().filter(|line| keep(line)).flat_map(|line| [line, "\n"]).collect::<String>())?;
    Ok(true)
}
