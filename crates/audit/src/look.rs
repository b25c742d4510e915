//! A page as a tester would see it, for those who judge what no check can.

use reflexion_browser::VIEWPORT;
use reflexion_core::Screenshot;
use serde::Serialize;

use crate::Options;
use crate::lab::Lab;
use crate::page::Page;
use crate::site::path_of;
use crate::site::policy::Stance;
use crate::site::view::View;

#[derive(Debug, Serialize)]
pub struct Sight {
    pub path: String,
    pub status: Option<u16>,
    pub title: String,
    pub text: String,
    /// Such as `link “Runs” to /runs`.
    pub controls: Vec<String>,
    #[serde(skip)]
    pub screenshot: Option<Screenshot>,
}

pub(crate) async fn open(lab: &Lab, path: &str) -> Result<(Page, View), String> {
    let url = lab.site.url(path);
    if let Some(why) = lab.site.policy.refusal("GET", &url, Stance::Exploring) {
        return Err(format!("{path} was not opened: {why}"));
    }
    let mut page = lab.take_page().await?;
    let loading = async {
        page.load(path_of(&url), false).await?;
        page.scan().await
    };
    let view = loading.await.map_err(|error| format!("{path} could not be opened: {error}"))?;
    Ok((page, view))
}

async fn sight(lab: &Lab, path: &str, pictures: bool) -> Result<Sight, String> {
    let (page, view) = open(lab, path).await?;
    let shown = page.shown_texts().await.unwrap_or_default().into_iter().next().unwrap_or(view.text);
    let controls = view.controls.iter().filter(|control| control.visible).map(|control| {
        let to =
            control.href.as_deref().and_then(|href| lab.site.own(href)).map(|url| format!(" to {}", path_of(&url)));
        let (kind, state) =
            (format!("{:?}", control.kind).to_lowercase(), if control.disabled { ", disabled" } else { "" });
        format!("{kind} {}{}{state}", control.name(), to.unwrap_or_default())
    });
    let jpeg = if pictures { page.tab.screenshot(None).await.ok() } else { None };
    let sight = Sight {
        path: lab.site.own(&view.url).map_or_else(|| path.to_owned(), |url| path_of(&url).to_owned()),
        status: page.tab.activity(|activity| activity.requests.iter().rfind(|it| it.main_frame)?.status),
        title: view.title,
        text: shown,
        controls: controls.collect(),
        screenshot: jpeg.map(|jpeg| Screenshot { jpeg, width: VIEWPORT.0, height: VIEWPORT.1, marks: Vec::new() }),
    };
    lab.return_page(Some(page));
    Ok(sight)
}

/// Opens each path, and uses no control. Nothing is masked yet.
pub async fn look(options: &Options, paths: &[String], pictures: bool) -> Result<Vec<Result<Sight, String>>, String> {
    if !options.has_app() {
        return Err(options.why_no_app().to_owned());
    }
    let lab = Lab::set_up(options, true).await.map_err(|failure| failure.reason)?;
    let sights = lab.each(paths, async |path| sight(&lab, path, pictures).await).await;
    lab.server.stop().await;
    Ok(sights)
}
