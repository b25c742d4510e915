//! How to reach one server.

use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

use crate::Error;
use crate::variables::PROJECT_FOLDER;

#[derive(Clone)]
pub struct Server {
    pub name: String,
    /// Where it is declared.
    pub entries: Vec<Entry>,
    pub is_disabled: bool,
    pub(crate) transport: Transport,
    /// The environment variables that went into it, with their values.
    pub(crate) variables: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Entry {
    /// From the project's root.
    pub file: String,
    pub line: u32,
    /// Its variables, flags, headers and parts of addresses by name, as they are written.
    pub settings: Vec<(String, String)>,
}

#[derive(Clone)]
pub(crate) enum Transport {
    Stdio(Program),
    Http { url: String, headers: Vec<(String, String)> },
    Unusable(Error),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
}

impl Transport {
    pub fn settings(&self) -> Vec<(String, String)> {
        match self {
            Self::Stdio(Program { args, env, .. }) => {
                let before = std::iter::once("").chain(args.iter().map(String::as_str));
                let flags = before.zip(args).map(|(before, arg)| match arg.split_once('=') {
                    Some((name, value)) if !name.contains([':', ' ']) => (name.to_owned(), value.to_owned()),
                    _ if before.starts_with('-') && !before.contains('=') && !arg.starts_with('-') => {
                        (before.to_owned(), arg.clone())
                    }
                    _ => ("args".to_owned(), arg.clone()),
                });
                let addresses = args.iter().chain(env.iter().map(|(_, value)| value)).flat_map(|text| in_address(text));
                env.iter().cloned().chain(flags).chain(addresses).collect()
            }
            Self::Http { url, headers } => {
                headers.iter().cloned().chain([("url".to_owned(), url.clone())]).chain(in_address(url)).collect()
            }
            Self::Unusable(_) => Vec::new(),
        }
    }

    pub fn within(&self, dir: &Path) -> Self {
        self.map_text(|text| text.replace(PROJECT_FOLDER, &dir.to_string_lossy()))
    }

    pub fn map_text(&self, mut change: impl FnMut(&str) -> String) -> Self {
        let mut values = |pairs: &[(String, String)]| pairs.iter().map(|(k, v)| (k.clone(), change(v))).collect();
        match self {
            Self::Stdio(Program { command, args, env, cwd }) => Self::Stdio(Program {
                env: values(env),
                command: change(command),
                args: args.iter().map(|arg| change(arg)).collect(),
                cwd: cwd.as_deref().map(change),
            }),
            Self::Http { url, headers } => Self::Http { headers: values(headers), url: change(url) },
            Self::Unusable(_) => self.clone(),
        }
    }
}

impl Server {
    /// The folder that it runs in, and its command with the arguments. `None` unless it is a process.
    pub fn command(&self, dir: &Path) -> Option<(PathBuf, Vec<String>)> {
        let Transport::Stdio(Program { command, args, cwd, .. }) = self.transport.within(dir) else { return None };
        Some((cwd.map_or(dir.to_owned(), |cwd| dir.join(cwd)), [vec![command], args].concat()))
    }

    /// Why its entry cannot be used, as far as that shows without starting it.
    pub fn defect(&self) -> Option<Error> {
        if let Transport::Unusable(error) = &self.transport { Some(self.blame(error.clone())) } else { None }
    }

    /// With a variable in its environment, unless its entry sets that.
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        if let Transport::Stdio(program) = &mut self.transport {
            program.env.insert(0, (name.to_owned(), value.to_owned()));
        }
        self
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let plain = |server: &Self| {
            server.transport.within(Path::new(".")).map_text(|text| text.trim_start_matches("./").to_owned())
        };
        self.is_disabled == other.is_disabled
            && match (plain(self), plain(other)) {
                (Transport::Stdio(one), Transport::Stdio(other)) => one == other,
                (Transport::Http { url, headers }, Transport::Http { url: other, headers: others }) => {
                    (url, headers) == (other, others)
                }
                (Transport::Unusable(one), Transport::Unusable(two)) => self.name == other.name && one.kind == two.kind,
                _ => false,
            }
    }

    /// `None` unless it is reached over HTTP.
    pub fn url(&self) -> Option<&str> {
        match &self.transport {
            Transport::Http { url, .. } => Some(url),
            _ => None,
        }
    }

    /// Rewrites the command, its arguments and folder, the address, and the values of variables and headers.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        Self { transport: self.transport.map_text(change), ..self.clone() }
    }

    /// The values to mask, longest first so that masking one never leaves the rest of another.
    pub fn secrets(&self) -> Vec<String> {
        let named = [self.variables.clone(), self.transport.settings()].concat();
        let mut secrets = Vec::new();
        for (_, value) in named.iter().filter(|(name, _)| names_credential(name)) {
            // Logs show a token without its scheme.
            let token = ["Bearer ", "Basic ", "Token "].iter().find_map(|scheme| value.strip_prefix(scheme));
            secrets.extend(token.into_iter().chain([value.as_str()]).map(str::to_owned));
        }
        // Masking the likes of `1` or `true` would shred every report.
        secrets.retain(|secret| secret.len() >= 6);
        secrets.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        secrets.dedup();
        secrets
    }

    /// Makes a whole message of an error, with the secrets taken out.
    pub(crate) fn blame(&self, error: Error) -> Error {
        let message = format!("the MCP server `{}` {}", self.name, error.message);
        Error { message: self.mask(&message), ..error }
    }

    pub fn mask(&self, text: &str) -> String {
        self.secrets().iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

/// Leaves out all that may hold a secret.
impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("name", &self.name).finish_non_exhaustive()
    }
}

fn in_address(text: &str) -> Vec<(String, String)> {
    let Ok(url) = Url::parse(text) else { return Vec::new() };
    let password = url.password().map(|password| ("password".to_owned(), password.to_owned()));
    url.query_pairs().into_owned().chain(password).collect()
}

fn names_credential(name: &str) -> bool {
    let name = name.to_lowercase();
    ["pass", "secret", "token", "key", "credential", "authorization", "cookie"].iter().any(|part| name.contains(part))
        || name.split(|c: char| !c.is_alphabetic()).any(|word| ["auth", "pat"].contains(&word))
}
