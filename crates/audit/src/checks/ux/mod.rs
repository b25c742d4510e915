//! Stream `ux`: what does not work.

mod broken_anchor;
mod broken_asset;
mod broken_link;
mod covered_control;
mod dead_control;
mod error_page;
mod failed_request;
mod handlers;
mod leaked_text;
mod missing_target;
mod soft_404;
mod stuck_dialog;

pub use self::broken_anchor::{BROKEN_ANCHOR, cause as anchor_cause, missing as missing_anchor};
pub use self::covered_control::COVERED_CONTROL;
pub use self::dead_control::DEAD_CONTROL;
pub use self::error_page::shows_error;
pub use self::handlers::HANDLER_SYNTAX;
pub use self::soft_404::{disguised_not_found, shows_not_found};
pub use self::stuck_dialog::STUCK_DIALOG;

/// The reason for a gap where a fault may be the doing of something that the page could not get.
fn depends_on(address: &str) -> String {
    format!(
        "the page needs {}, which could not be loaded or was withheld",
        address.split('?').next().unwrap_or(address)
    )
}
