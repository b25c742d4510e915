//! Python's requirements and markers. The library panics on some malformed ones, which are refused before it sees them.

use pep508_rs::{MarkerTree, Requirement};

const DEEPEST: i32 = 32;

pub fn requirement(text: &str) -> Option<Requirement> {
    let names = pattern!(r"^[^;<>=!~(]*").find(text)?.as_str();
    let has_unfinished_name = pattern!(r"[-_.]([^A-Za-z0-9._-]|$)").is_match(names);
    (is_safe(text) && !has_unfinished_name).then(|| text.parse().ok())?
}

/// One that cannot be read always holds.
pub fn marker(text: &str) -> MarkerTree {
    is_safe(text).then(|| text.parse().ok()).flatten().unwrap_or_default()
}

/// Its errors cut characters, it adds to a version's numbers unchecked, and it follows brackets to any depth.
fn is_safe(text: &str) -> bool {
    let mut depths = text.bytes().scan(0, |depth, byte| {
        *depth = (*depth + i32::from(byte == b'(') - i32::from(byte == b')')).max(0);
        Some(*depth)
    });
    text.is_ascii() && !pattern!("[0-9]{19}").is_match(text) && depths.all(|depth| depth <= DEEPEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_crash_the_library_is_unreadable() {
        let deep = format!("a; {}os_name == 'nt'", "(".repeat(50_000));
        let huge = "a; python_version <= '3.18446744073709551615'";
        for text in ["a ; os_name == 'nt' é", "flask-", "flask_ ==1", "a[b-]", huge, &deep] {
            assert!(requirement(text).is_none(), "{text:.40}");
        }
        assert!(requirement("zope.a-b[c_d, e] (==1.*) ; (os_name == 'nt')").is_some());
        assert!(marker("os_name == 'nt' é").is_true() && !marker("os_name == 'nt'").is_true());
    }
}
