//! Why a step failed, as far as its output tells: the instructions' fault, or this machine's.

use regex::Regex;

use super::environment::real_home;
use crate::guide::{Guide, Step};
use crate::repository::{Presence, Repository};
use crate::text::{among, file_name, mentions};
use crate::tools;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// No fault of the instructions. Completes "It …".
    Excused(String),
    /// The trial cannot take the step, and the later ones may do without it. Completes "It …".
    Passable(&'static str),
    /// Completes "It assumes …". With `own`, no package or service of the machine would supply it.
    Assumes {
        what: String,
        own: bool,
    },
    /// It names a script or target that the project lacks, or the project's code does not parse.
    Broken,
    Unknown,
}

pub struct Failure<'a> {
    /// Without the temporary folders' names.
    pub output: &'a str,
    pub step: &'a Step,
    pub guide: &'a Guide,
    pub repository: &'a Repository,
}

fn last(pattern: &Regex, output: &str) -> Option<String> {
    Some(pattern.captures_iter(output).last()?.iter().skip(1).flatten().next()?.as_str().to_owned())
}

impl Failure<'_> {
    pub fn cause(&self) -> Cause {
        let tests = [
            Self::machine,
            Self::readers_file,
            Self::service,
            Self::program,
            Self::module,
            Self::variable,
            Self::file,
            Self::readers_settings,
        ];
        let broken = re!(r"(?i)missing script|no rule to make target|SyntaxError|can't open file");
        let rest = if broken.is_match(self.output) { Cause::Broken } else { Cause::Unknown };
        tests.into_iter().find_map(|test| test(self)).unwrap_or(rest)
    }

    fn machine(&self) -> Option<Cause> {
        let network = re!(
            r"(?i)could(n't| not) resolve (host|proxy)|failure in name resolution|name or service not known|nodename nor servname|",
            r"\bENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRESET|ENETUNREACH|ENOTCACHED|network is unreachable|no such host|dns error|",
            r"certificate.verify.failed|ProxyError|tunnel connection failed|Retrying \(Retry|read timed out|spurious network|",
            r"npm (error|ERR!) (network|code E(40[13]|429|5\d\d))|HTTP error (40[13]|429|5\d\d)|could not read Username|",
            r"--offline|network connectivity is disabled|ssh: not run",
        );
        let version = re!(
            r"(?i)requires a different python|requires python ?[>=<]|EBADENGINE[\s\S]*npm (error|ERR!)|engine .node. is incompatible|",
            r"requires rustc|Node\.js version .* required|requires Node\.js|is not installed for the toolchain|toolchain .* is not installed|",
            r"pyenv: version .* is not installed|ensurepip is not|No module named '?(ensurepip|_?tkinter|_ssl|_sqlite3|pip)\b",
        );
        let excuses = [
            (network, "could not reach the network"),
            (
                re!(r"(?i)EADDRINUSE|address already in use|port \d+ is (already )?in use|port is already"),
                "needs a port that is in use",
            ),
            (version, "needs another version or build of a toolchain than this machine has"),
            (re!(r"(?i)no space left on device|cannot allocate memory|out of memory"), "ran out of disk or memory"),
            (re!(r"(?i)(open|connect to|no) \$?display"), "needs a screen"),
            (
                re!(r"activated virtualenv \(required\)|Can not perform a '--user'|externally-managed"),
                "uses pip outside a virtual environment",
            ),
        ];
        let asks = re!(
            r"(?i)EOFError|EOF when reading|not a (tty|terminal)|in a TTY|/dev/tty|inappropriate ioctl|[:?\]] Aborted"
        );
        let excuse = excuses.into_iter().find(|(pattern, _)| pattern.is_match(self.output));
        excuse
            .map(|(_, why)| Cause::Excused(why.to_owned()))
            .or_else(|| asks.is_match(self.output).then_some(Cause::Passable("asks for input")))
    }

    /// The step takes a file that the reader is to write, or, with the published package, to bring along.
    fn readers_file(&self) -> Option<Cause> {
        let published = self.guide.steps.iter().any(|step| step.installs_published(self.repository));
        let operands = self.step.commands.iter().flat_map(|command| command.operands());
        let mut names = operands
            .map(|word| word.split_once(':').map_or_else(|| word.to_owned(), |(module, _)| format!("{module}.py")));
        let name = names.find(|name| {
            re!(r"^[\w./-]*\w\.[a-z]\w*$").is_match(name)
                && !re!(r"^requirements|\.(example|sample|template|dist)\b").is_match(name)
                && self.output.contains(name.trim_end_matches(".py"))
                && self.repository.presence(&self.repository.prefix.join(name)) == Presence::Missing
                && (published && !self.repository.is_named(name) || self.guide.asks_for(file_name(name)))
        })?;
        Some(Cause::Excused(format!("needs {name}, which the reader is to supply")))
    }

    fn leaves_settings_to_reader(&self) -> bool {
        re!(r"(?i)\b(edit|fill|set|add|update|put|configure|create)\b.*(\.env\b|\b(api key|credentials)\b)")
            .is_match(&re!("`[^`]* [^`]*`").replace_all(&self.guide.prose, ""))
    }

    fn readers_settings(&self) -> Option<Cause> {
        let about_settings =
            re!(r"(?i)\b(api.?key|secret|credential|password|unauthori|validation error|ImproperlyConfigured)|\.env\b");
        let why = "needs settings that the reader is to fill in by hand";
        (about_settings.is_match(self.output) && self.leaves_settings_to_reader())
            .then(|| Cause::Excused(why.to_owned()))
    }

    fn unless_stated(stated: bool, what: String, own: bool) -> Option<Cause> {
        Some(match stated {
            true => Cause::Excused(format!("needs {what}, which the instructions ask for and the trial does not have")),
            false => Cause::Assumes { what, own },
        })
    }

    fn service(&self) -> Option<Cause> {
        re!(r"(?i)connection refused|ECONNREFUSED|(could not|can't|failed to) connect to|is the server running")
            .find(self.output)?;
        let services = [
            ("PostgreSQL", "postgres postgresql psycopg psycopg2 5432"),
            ("MySQL", "mysql mariadb 3306"),
            ("Redis", "redis valkey 6379"),
            ("MongoDB", "mongo mongodb 27017"),
            ("RabbitMQ", "rabbitmq amqp 5672"),
            ("Elasticsearch", "elasticsearch opensearch 9200"),
            ("Ollama", "ollama 11434"),
        ];
        let named = |text: &str, signs: &str| signs.split(' ').any(|sign| mentions(text, sign));
        match services.into_iter().find(|(_, signs)| named(self.output, signs)) {
            Some((name, signs)) => {
                Self::unless_stated(named(&self.guide.text, signs), format!("a running {name} server"), false)
            }
            None if tools::installs(self.step.commands.last()?).is_some() => {
                Some(Cause::Excused("could not reach the network".to_owned()))
            }
            None => {
                let stated = services.iter().any(|(_, signs)| named(&self.guide.prose, signs))
                    || re!(r"(?i)\b(needs?|requires?|make sure|ensure)\b.*\b(running|server|service)\b")
                        .is_match(&self.guide.prose);
                Self::unless_stated(stated, "a running service, whose port refused the connection".to_owned(), false)
            }
        }
    }

    fn program(&self) -> Option<Cause> {
        let missing = re!(
            r"(?m)([\w.+-]+): (?:command )?not found$|env: .?([\w.+-]+).?: No such file|make(?:\[\d+\])?: ([\w.+-]+): No such file|",
            r"spawn(?:Sync)? ([\w.+-]+) ENOENT|_execute_child\n(?:.*\n){1,3}FileNotFoundError.*: '([\w.+-]+)'|linker `(\w+)` not found|",
            r"(pg_config|mysql_config) executable not found|command '([\w+]+)' failed: No such file",
        );
        let name = last(missing, self.output)?;
        let families = [
            "node nodejs npm npx",
            "python python3 pip pip3",
            "rust cargo rustc",
            "cc gcc clang compiler",
            "go golang",
        ];
        let family = families.into_iter().find(|family| among(&name, family)).unwrap_or(&name);
        // "Start it with `flask run`" does not say that flask must be there already.
        let prose = re!("`[^`]* [^`]*`").replace_all(&self.guide.prose, "");
        let is_toolchain = among(&name, tools::TOOLCHAINS) || name.starts_with("python") || name.starts_with("pip");
        let is_typed = self.guide.steps.iter().flat_map(|step| &step.commands).any(|c| c.words.first() == Some(&name));
        let asked_for = |line: &&str| {
            !is_typed
                || re!(r"(?i)\b(requir|need|prereq|depend|must|install(ed|\b.*\b(first|from)))|<http|^.{0,30}$")
                    .is_match(line)
        };
        let stated = prose.lines().filter(asked_for).any(|line| family.split(' ').any(|word| mentions(line, word)));
        let is_own = self.repository.is_named(&name) && is_typed;
        Self::unless_stated(stated && !is_own || is_toolchain && is_typed, format!("the program `{name}`"), false)
    }

    fn module(&self) -> Option<Cause> {
        let python = last(re!(r"No module named '?(\w+)"), self.output).map(|name| ("Python", name));
        let node =
            || last(re!(r"Cannot find (?:module|package) '(@[\w.-]+/[\w.-]+|\w[\w.-]*)(?:'|/[^.']*')"), self.output);
        let (language, name) = python.or_else(|| Some(("Node", node()?)))?;
        // Where the steps install the dependencies, naming a library in the prose does not excuse its absence.
        let installs = self.guide.steps.iter().flat_map(|step| &step.commands).any(|c| tools::installs(c).is_some());
        let mut asking = self
            .guide
            .prose
            .lines()
            .filter(|line| re!(r"(?i)\b(requir|need|prereq|depend|install)|^.{0,30}$").is_match(line));
        let stated = !installs && !self.repository.is_named(&name) && asking.any(|line| mentions(line, &name));
        Self::unless_stated(stated, format!("the {language} module `{name}`, which no step installs"), false)
    }

    fn variable(&self) -> Option<Cause> {
        let unset = re!(
            r"(?m)KeyError: '([A-Z][A-Z0-9_]+)'|\b([A-Z][A-Z0-9_]+): (?:unbound variable|parameter (?:null or )?not set)|",
            r#"\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b['"`]?:? (?i:(?:env\w* )?(?:var\w* )?(?:is |was |must be |has not been )?(?:not set|not defined|not found|unset|required|missing|undefined|empty|set\b))|"#,
            r#"(?i:missing|set|environment variable|env var)[^\n]{0,40}?\b([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b"#,
        );
        let name = last(unset, self.output).filter(|name| !name.starts_with("ERR_") && name != "MODULE_NOT_FOUND")?;
        let stated = self.guide.text.contains(&name) || self.leaves_settings_to_reader();
        Self::unless_stated(stated, format!("the environment variable `{name}`"), true)
    }

    fn file(&self) -> Option<Cause> {
        let after = re!(r#"(?i)(?:no such file or directory(?:, \w+|:)|cannot find module) ['"]([^'"\n]+)['"]"#);
        let before = re!(r#"(?i)([^\s:'"‘’]+)['"’]?: (?:\[Errno 2\] )?no such file|cannot open ([^\s:]+)"#);
        let path = last(after, self.output).or_else(|| last(before, self.output))?;
        let name = file_name(&path);
        if re!(r"^~/\.(\w+rc|\w*profile|cargo/env|nvm/nvm\.sh)$").is_match(&path) && self.step.uses("source .") {
            return Some(Cause::Passable("reads the start-up file of the reader's own shell"));
        }
        if let Some(rest) = path.strip_prefix("~/") {
            let is_here = real_home().is_some_and(|home| home.join(rest).exists());
            let what =
                format!("the file {path} in the home folder{}", if is_here { ", which this machine has" } else { "" });
            return Self::unless_stated(self.guide.prose.contains(rest) || self.guide.asks_for(name), what, true);
        }
        // The path may begin with the clone's own folder.
        let within =
            [Some(path.trim_start_matches("./")), path.split_once('/').map(|(_, rest)| rest)].into_iter().flatten();
        let is_uncommitted = |path: &&str| {
            !path.starts_with('/')
                && self.repository.presence(&self.repository.prefix.join(path)) == Presence::Uncommitted
        };
        let what = match within.into_iter().find(is_uncommitted) {
            Some(path) => format!("the file {path}, which is in this folder but not committed"),
            None => format!("the file {path}"),
        };
        Self::unless_stated(self.guide.asks_for(name), what, !path.starts_with('/'))
    }
}
