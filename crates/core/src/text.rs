//! What several readers of files and messages need.

/// The first line is 1.
pub fn line_at(text: &str, offset: usize) -> u32 {
    let breaks = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    u32::try_from(breaks + 1).unwrap_or(u32::MAX)
}

/// Half an emoji is what a string that JavaScript cut short ends in. It becomes U+FFFD, which is as long.
pub fn without_lone_surrogates(text: &str) -> String {
    let unit = |rest: &str| u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut cleaned, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        cleaned.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match unit(rest) {
            Some(0xd800..0xdc00) if matches!(unit(&rest[6..]), Some(0xdc00..0xe000)) => (12, false),
            Some(0xd800..0xe000) => (6, true),
            _ => (rest.ceil_char_boundary(2.min(rest.len())), false),
        };
        cleaned.push_str(if is_lone { "\\ufffd" } else { &rest[..length] });
        rest = &rest[length..];
    }
    cleaned + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_is_replaced_and_the_rest_is_kept() {
        let parse = |json| serde_json::from_str::<String>(&without_lone_surrogates(json)).unwrap();
        assert_eq!(parse(r#""a\ud83d \ud83d\ude00 \ude00""#), "a\u{fffd} 😀 \u{fffd}");
        assert_eq!(parse(r#""\\ud83d\n""#), "\\ud83d\n");
    }
}
