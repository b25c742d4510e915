//! Apps that a `package.json` script or `node` starts.

use std::path::Path;

use super::{Detection, Stack};
use crate::read_text;
use crate::text::pattern;

const HOST_AND_PORT: &str = "--host 127.0.0.1 --port {port}";

/// Development servers, and how each takes its address. Those with no flags read `PORT`.
const SERVERS: &[(&str, &str)] = &[
    (r"vite( dev| serve| preview| -.*|$)", "--host 127.0.0.1 --port {port} --strictPort"),
    (r"next( dev| start| -.*|$)", "--hostname 127.0.0.1 --port {port}"),
    (r"(nux[ti]|astro|react-router) dev|remix vite:dev|gatsby develop|docusaurus start", HOST_AND_PORT),
    (r"(ng|webpack|vue-cli-service) serve|webpack-dev-server|parcel( serve| \S+\.html|$)", HOST_AND_PORT),
    (r"http-server", "-a 127.0.0.1 -p {port}"),
    (r"live-server", "--host=127.0.0.1 --port={port} --no-browser"),
    (r"eleventy .*--serve", "--port={port}"),
    (r"react-scripts start|serve( |$)", ""),
];

pub(super) fn detect(root: &Path) -> Option<Detection> {
    let start = script(root).or_else(|| {
        let serves = |name: &&str| read_text(&root.join(name)).is_ok_and(|text| text.contains(".listen("));
        let file = ["server.js", "server.mjs", "server.cjs", "app.js", "index.js"].into_iter().find(serves)?;
        Some(format!("node {file}"))
    })?;
    Some(Detection::new(Stack::Node, start))
}

fn script(root: &Path) -> Option<String> {
    let package: serde_json::Value = serde_json::from_str(&read_text(&root.join("package.json")).ok()?).ok()?;
    let script = |name: &'static str| Some((name, package["scripts"][name].as_str()?));
    let known = ["dev", "start", "serve"].into_iter().filter_map(script).find_map(|(name, command)| {
        // Arguments go to a script's last command.
        let last = command.rsplit(['&', ';']).next()?.trim();
        let runs = |server: &str| pattern(&format!(r"^(\S+=\S+ |cross-env |npx )*({server})")).is_match(last);
        Some((name, SERVERS.iter().find(|(server, _)| runs(server))?.1))
    });
    let (name, flags) = known.or_else(|| {
        let only_builds =
            pattern(r"^(npx )?(tailwindcss|postcss|sass|tsc|tsup|rollup|webpack|vite build|electron)\b[^&]*$");
        let mut scripts = ["start", "dev", "serve"].into_iter().filter_map(script);
        scripts.find(|(_, command)| !only_builds.is_match(command)).map(|(name, _)| (name, ""))
    })?;
    let managers = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    let manager = managers.into_iter().find(|(lock, tool)| root.join(lock).exists() && which::which(tool).is_ok());
    Some(match (manager, flags) {
        (None, "") => format!("npm run {name}"),
        (None, _) => format!("npm run {name} -- {flags}"),
        (Some((_, tool)), _) => format!("{tool} run {name} {flags}").trim_end().to_owned(),
    })
}
