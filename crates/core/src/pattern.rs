//! Regular expressions that are written in the source, each compiled on its first use.

pub use regex::Regex;

/// Word boundaries are ASCII, since Unicode ones would push any text with an accent off the fast engine.
pub fn with_ascii_words(source: &str) -> Regex {
    as_written(&source.replace(r"\b", r"(?-u:\b)"))
}

pub fn as_written(source: &str) -> Regex {
    Regex::new(source).expect("a built-in pattern is valid")
}

#[macro_export]
macro_rules! pattern {
    (@once $compile:expr) => {{
        static PATTERN: std::sync::LazyLock<$crate::pattern::Regex> = std::sync::LazyLock::new(|| $compile);
        &*PATTERN
    }};
    ($source:expr) => {
        $crate::pattern!(@once $crate::pattern::as_written($source))
    };
}

/// The parts as one pattern, [`with_ascii_words`].
#[macro_export]
macro_rules! re {
    ($($part:expr),+ $(,)?) => {
        $crate::pattern!(@once $crate::pattern::with_ascii_words(&[$(&*$part),+].concat()))
    };
}
