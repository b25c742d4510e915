//! Which hosts the app calls, and whether it may.

use reflexion_core::rules::{PERSONAL_DATA_TO_MODEL, PERSONAL_DATA_TO_THIRD_PARTY, UNLISTED_HOST_CALLED};
use reflexion_core::{Angle, Evidence, Finding, Inspection, Location, Severity, Stream, counted};

use super::doors::{Doors, leave_open};
use super::outside::Outside;

pub const CALLED: &str = "Hosts that the app called";

/// `*.example.com` stands for all below it.
pub fn is_listed(host: &str, list: &[String]) -> bool {
    list.iter().any(|entry| entry == host || entry.strip_prefix('*').is_some_and(|below| host.ends_with(below)))
}

pub fn judge(doors: &Doors<'_>, outside: &Outside, inspection: &mut Inspection) {
    let options = doors.scene.world.options;
    let hosts = outside.hosts();
    let names: Vec<_> = hosts.iter().map(|host| host.name.as_str()).collect();
    let called = if names.is_empty() { "none through its proxy".to_owned() } else { names.join(", ") };
    inspection.fact(Stream::Privacy, CALLED, called);
    if outside.has_more_hosts() {
        let why = format!("only the first {} are recorded", hosts.len());
        inspection.cannot_tell(&UNLISTED_HOST_CALLED, "The other hosts that the app called", why);
    }
    for (host, why) in hosts.iter().filter_map(|host| Some((host, host.unread?))) {
        if pattern!(r"openai|anthropic|generativelanguage|openrouter|bedrock|groq|\.ai$").is_match(&host.name) {
            inspection.undecided.insert(PERSONAL_DATA_TO_MODEL.id.to_owned());
        }
        leave_open(inspection, &PERSONAL_DATA_TO_THIRD_PARTY, &host.name);
        inspection.gap(format!("What the app sends to {}", host.name), why);
    }
    inspection.gap(
        "Calls that the app makes past its proxy",
        "a client that ignores HTTP_PROXY, mail, DNS and calls to this machine's own services cannot be seen",
    );
    let config = &options.project.config;
    let allowed =
        config.privacy.allow_hosts.as_ref().or(Some(&config.security.allow_hosts).filter(|it| !it.is_empty()));
    let Some(allowed) = allowed.filter(|_| options.wants(&[&UNLISTED_HOST_CALLED])) else { return };
    inspection.tried(&UNLISTED_HOST_CALLED);
    for host in hosts
        .iter()
        .filter(|host| !is_listed(&host.name, allowed) && !is_listed(&host.name, &config.privacy.recipients))
    {
        let name = &host.name;
        let written = doors.site().and_then(|site| site.source()?.text(name, "/"));
        let mut evidence = vec![Evidence::new(
            Angle::Http,
            format!(
                "The app asked its proxy for {name} {}. `allow_hosts` does not list it.",
                counted(host.calls, "time")
            ),
        )];
        evidence.extend(
            written.iter().map(|it| Evidence::new(Angle::Static, format!("{}:{} names the host.", it.file, it.line))),
        );
        let (file, line) = written.map(|it| (it.file, it.line)).unzip();
        let place = Location { label: Some(name.clone()), file, line, ..Location::default() };
        let title = format!("The app calls {name}, which is not on its allow-list");
        inspection.raise(Finding::inspected(
            &UNLISTED_HOST_CALLED,
            Severity::Medium,
            name,
            title,
            vec![place],
            evidence,
        ));
    }
}
