//! Wording that findings and gaps share.

const LISTED: usize = 8;

pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The first few, and how many more there are.
pub fn some(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    reflexion_core::first_few(names, LISTED)
}

/// One short line of text that someone else wrote, without the credentials that an address can hold.
pub fn quoted(text: &str) -> String {
    let line = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    without_credentials(&line.collect::<Vec<_>>().join(" ")).chars().take(200).collect()
}

pub fn without_credentials(text: &str) -> String {
    pattern!(r"://[^/\s]*@").replace_all(text, "://").into_owned()
}
