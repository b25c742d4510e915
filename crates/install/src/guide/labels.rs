//! What a heading, a lead-in or a comment says of the commands under it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Install,
    /// Gives the step that starts the app, if the others lack it.
    Usage,
    Settings,
    /// Gives the steps, if there are no others.
    Development,
    Unrelated,
}

pub fn topic(heading: &str) -> Option<Topic> {
    let unrelated = re!(
        r"(?i)\b(test(s|ing)?|deploy\w*|production|uninstall\w*|upgrad\w+|updat\w+|releas(e|ing)|publish\w*|faq|",
        r"troubleshoot\w*|lint\w*|docs|documentation|benchmarks?|changelog|changes|history|licen[cs]e|completions?|",
        r"optional|advanced|migrating|backups?|systemd|daemon|as a service|supervisor|proxy|recipes|known issues|plugins?|reference|scripts|commands|fuzz\w*)\b",
    );
    let install = re!(
        r"(?i)\b(install\w*|set ?-?up|setting up|quick ?-?start|get(ting)? (started|it)|run(ning)?|start(ing)?|",
        r"launch\w*|build(ing)?|compil\w+|prerequisites|requirements|dependencies|first steps|try it|from source|tl;?dr)\b|安装",
    );
    let also_installs = re!(r"(?i)\b(install\w*|set ?up|quick ?start|run\w*|build\w*) ?(and|&|/|,)").is_match(heading);
    let topics = [
        (unrelated.is_match(heading) && !also_installs, Topic::Unrelated),
        (re!(r"(?i)\b(develop\w*|contribut\w+|hacking|dev)\b").is_match(heading), Topic::Development),
        (install.is_match(heading), Topic::Install),
        (re!(r"(?i)\b(usage|how to use|use it)\b").is_match(heading), Topic::Usage),
        (re!(r"(?i)\b(config\w*|environment|settings|database)\b").is_match(heading), Topic::Settings),
    ];
    topics.into_iter().find_map(|(holds, topic)| holds.then_some(topic))
}

/// A title is mostly the project's name, whatever words are in it.
pub fn title_topic(title: &str) -> Option<Topic> {
    let installs =
        re!(r"(?i)^\W*(install(ation|ing)?|set ?up|quick ?start|getting started|how to (run|install))(\s|:|$)");
    installs.is_match(title).then_some(Topic::Install)
}

pub fn is_other_system(label: &str) -> bool {
    let windows =
        re!(r"(?i)\b(windows|powershell|cmd\.exe|freebsd|openbsd|android|termux|fish|t?csh)\b").is_match(label);
    let mac = re!(r"(?i)\b(mac ?os|os ?x|mac)\b").is_match(label);
    let linux = re!(r"(?i)\b(linux|ubuntu|debian|fedora|wsl)\b").is_match(label);
    let (here, there) = if cfg!(target_os = "macos") { (mac, linux) } else { (linux, mac) };
    (windows || there) && !here && !re!(r"(?i)\b(unix|posix|bash|otherwise)\b").is_match(label)
}

/// A remark such as `# On Windows: venv\Scripts\activate` gives the other system's command, and leaves this one be.
pub fn remark_is_other_system(remark: &str) -> bool {
    is_other_system(remark) && !re!(r"(?i)[\\`]|:\s*\S|\b(or|use|run)\b").is_match(remark)
}

pub fn is_container(label: &str) -> bool {
    re!(r"(?i)\b(docker\w*|podman|containers?|kubernetes|helm|vagrant|codespaces|gitpod)\b").is_match(label)
        && !re!(r"(?i)\b(without|no|non)\b").is_match(label)
}

/// A heading that names one of several ways to the same end.
pub fn is_route(heading: &str) -> bool {
    re!(
        r"(?i)^\W*(\w[.)] )?((install\w*|set ?up|build\w*|run\w*) )?\(?(using|with|without|via|from|option|method|alternative\w*|or)\b|",
        r"^\W*(npm|yarn|pnpm|bun|deno|pip|pipx|uv|poetry|conda|cargo|homebrew|nix|pypi|source|manual(ly)?( \w+)?|binar\w+)\W*$",
    )
    .is_match(heading)
}

pub fn is_from_source(heading: &str) -> bool {
    re!(r"(?i)\b(sources?|git(hub)?|clone|local(ly)?|manual(ly)?|checkout|without)\b").is_match(heading)
}

pub fn is_alternative(label: &str) -> bool {
    re!(r"(?i)^\W*(or|alternative\w*|option [2-9b-d])\b|\b(instead|if you prefer|(can|may) also|also possible)\b|\bor\W*$")
        .is_match(label)
}

/// Commands that a first-time user may well leave out.
pub fn is_optional(label: &str) -> bool {
    !label.to_lowercase().contains("recommended") &&
    re!(
        r"(?i)\b(optional(ly)?|for example|e\.g\.|for production|in production|deprecated|do not|don't run|never)\b|",
        r"^\W*(if|when|in case) (you (want|need|get|see|are (using|on|behind|running)|plan|wish|have (a |any )?(problem|trouble|issue)|use|would|encounter|run into)|you'|your|th|it\b)|",
        r"\b(to|for) (uninstall|upgrade|update|remove|stop|reset|clean|deploy|publish|test|lint|format|change|use an?(other)?|enable|disable)\b|",
        r"^\W*(uninstall|upgrade|stop|clean|deploy|lint|tests?)\b|\brun(ning|s)? (the |all |unit )*(tests?|linter)",
    )
    .is_match(label)
}

/// What may be the folder to work in: "in the `web` folder", or "Frontend" as a heading.
pub fn folders(text: &str, is_heading: bool) -> Vec<String> {
    let named = re!(
        r"(?i)([\w./-]+)\W{0,2} (?:sub)?(?:folder|director|dir\b)|(?:folder|directory)(?: to)? \W?([\w./-]+)|\b(?:in|inside|into|from|under|to) (?:the )?(?:`([\w./-]+)`|([\w.-]+/))"
    );
    let named = named.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let parts = re!(r"(?i)\b(frontend|backend|client|server|api|web|ui)\b").find_iter(text).filter(|_| is_heading);
    named
        .map(|name| name.as_str().trim_matches('/').to_owned())
        .chain(parts.map(|part| part.as_str().to_lowercase()))
        .collect()
}
