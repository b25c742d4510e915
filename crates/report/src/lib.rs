//! Renders an audit's report, one file a format. Text from the app stays text in all of them.

mod archive;
mod drift;
mod entry;
mod escape;
mod format;
mod html;
mod json;
mod junit;
mod markdown;
mod outline;
mod picture;
mod promises;
mod review;
mod sarif;
mod summary;
mod text;
mod wording;

pub use archive::{Archived, archive};
pub use entry::{Entry, rule_list, rule_reference};
pub use escape::{terminal_safe, visible};
pub use format::{DriftFormat, Format};
pub use html::STYLE;
pub use summary::summary;

use reflexion_core::{Drift, Report};

/// The whole report, ending in a newline. Only [`Format::Text`] heeds `colour`.
pub fn render(report: &Report, format: Format, colour: bool) -> String {
    match format {
        Format::Text => text::render(report, colour),
        Format::Json => json::render(report),
        Format::Markdown => markdown::render(report),
        Format::Html => html::render(report),
        Format::Sarif => sarif::render(report),
        Format::Junit => junit::render(report),
    }
}

/// The drift table and heatmap alone, ending in a newline. Only [`DriftFormat::Text`] heeds `colour`.
pub fn render_drift(drift: &Drift, format: DriftFormat, colour: bool) -> String {
    match format {
        DriftFormat::Text => drift::text::render(drift, colour),
        DriftFormat::Json => json::render_drift(drift),
        DriftFormat::Markdown => drift::markdown::render(drift),
        DriftFormat::Html => drift::html::render(drift),
    }
}

/// The `<header>` and `<main>` of an HTML report or drift page, for a page that brings [`STYLE`] along.
pub fn body_of(page: &str) -> &str {
    // Whatever else could read as these tags has been escaped.
    page.split_once("<body>").and_then(|(_, rest)| rest.rsplit_once("</body>")).map_or("", |(body, _)| body)
}
