//! The one entry that each rule has, and how it is written.

use serde::Serialize;

use crate::Stream;

/// All that is said of a rule: in reports, by `reflexion explain` and in `docs/rules.md`. Backticks mark code.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    pub id: &'static str,
    pub stream: Stream,
    pub summary: &'static str,
    /// Completes "One …".
    #[serde(skip)]
    pub one: &'static str,
    /// Completes "Three …".
    #[serde(skip)]
    pub many: &'static str,
    /// Names every severity that a finding can have, and when.
    pub severity: &'static str,
    pub fault: &'static str,
    pub not_a_fault: &'static str,
    /// How a finding is repeated, and its second angle.
    pub confirmation: &'static str,
    pub remedy: &'static str,
    #[serde(skip)]
    pub needs: &'static [Need],
}

/// What must be done on a page, beyond loading it, for a rule's fault to show. A finding's test does only that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// A control is used. Where none was, the rule counts as not checked.
    Use,
    /// Tab goes through the page, and Enter and Space are tried on the control.
    Keys,
    /// A dialog that opens is tried out.
    Dialogs,
    /// A control that does nothing is tried in other states.
    OtherStates,
    /// The page is watched for longer after the use.
    Patience,
    /// The page's links are followed.
    Links,
}

#[doc(hidden)]
#[macro_export]
macro_rules! rule_entry {
    ({
        id: $id:literal,
        stream: $stream:ident,
        summary: $summary:literal,
        one: $one:literal,
        many: $many:literal,
        severity: $severity:literal,
        fault: $fault:literal,
        not_a_fault: $not_a_fault:literal,
        confirmation: $confirmation:literal,
        remedy: $remedy:literal,
        $(needs: [$($need:ident),+],)?
    }) => {
        $crate::rules::Rule {
            id: $id,
            stream: $crate::Stream::$stream,
            summary: $summary,
            one: $one,
            many: $many,
            severity: $severity,
            fault: $fault,
            not_a_fault: $not_a_fault,
            confirmation: $confirmation,
            remedy: $remedy,
            needs: &[$($($crate::rules::Need::$need),+)?],
        }
    };
}

/// Defines rules beside the page check that raises them. They join the catalogue when the program starts, so that no
/// lower crate has to name them.
#[macro_export]
macro_rules! page_rule {
    ($($name:ident $fields:tt)+) => {$(
        pub static $name: $crate::rules::Rule = $crate::rule_entry!($fields);
        $crate::rules::enlist!($crate::rules::OfPages(&$name));
    )+};
}

#[doc(hidden)]
pub struct OfPages(pub &'static Rule);

inventory::collect!(OfPages);
