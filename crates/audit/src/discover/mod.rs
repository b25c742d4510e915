//! Finds what there is to test, and decides how much of what repeats is enough.

pub mod endpoints;
pub mod frontier;
pub mod openapi;
pub mod piece;
pub mod plan;
pub mod sitemap;
