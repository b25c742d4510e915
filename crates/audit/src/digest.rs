//! Short, stable names for long texts.

/// Stands for a cause in tests and ids.
pub fn digest(cause: &str) -> String {
    reflexion_core::finding_id("", cause)
}
