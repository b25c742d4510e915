//! From known inputs to a new one.

use std::ops::Range;

use fastrand::Rng;

pub const LARGEST: usize = 64 << 10;

/// Wider than a byte, or of another length in the other case, or invisible, or a line break to some.
const CHARACTERS: &str =
    "éß İ\u{212a}ẞȺ无😀’“…\u{a0}\u{3000}\u{200b}\u{301}\u{202e}\u{2028}\u{85}\u{feff}\u{e0041}٣²\0\t\r\n\x1b";
const MARKS: &str = "\"¦'¦`¦```\n¦\\¦\\u¦\\ud83d¦%¦%C3¦&#¦(¦)¦[¦]¦{¦}¦<¦>¦$(¦${¦{{¦<!--¦<<¦|¦&&¦;¦,¦.¦..¦/¦../¦:¦: ¦=¦-¦- ¦--¦\
    #¦# ¦*¦**¦&a ¦*a¦!¦?¦@¦~¦^¦_¦> ¦---\n¦\n\n¦\n    ¦\r\n";
const NUMBERS: &str = "0 -1 1 255 65536 2147483648 4294967296 9223372036854775807 18446744073709551615 \
    99999999999999999999999 1e308 1e-320 0.0 nan inf";

pub fn next(rng: &mut Rng, corpus: &[Vec<u8>]) -> Vec<u8> {
    let mut input = corpus[rng.usize(..corpus.len())].clone();
    for _ in 0..1 << rng.usize(..3) {
        let other = &corpus[rng.usize(..corpus.len())];
        // Text mutations mostly break JSON's syntax, and so never reach what reads its values.
        match rng.bool().then(|| crate::json::mutated(rng, &input, other)).flatten() {
            Some(changed) => input = changed,
            None => change(rng, &mut input, other),
        }
        input.truncate(LARGEST);
    }
    input
}

pub fn change(rng: &mut Rng, input: &mut Vec<u8>, other: &[u8]) {
    let part = piece(rng, input);
    let (start, end) = (part.start..part.start, part.end..part.end);
    let (range, new) = match rng.usize(..32) {
        0..4 => (part, Vec::new()),
        4..8 => (part, other[piece(rng, other)].to_vec()),
        8..12 => (start, other[piece(rng, other)].to_vec()),
        12..18 => ([start, end, part][rng.usize(..3)].clone(), character(rng)),
        18..24 => ([start, end, part][rng.usize(..3)].clone(), pick(rng, MARKS, '¦')),
        24..27 => (digits(input, part), pick(rng, NUMBERS, ' ')),
        27 => (part.start..input.len(), Vec::new()),
        28 => (part.clone(), input[part].to_ascii_uppercase()),
        29 => (start, vec![rng.u8(..)]),
        // Repetition finds deep recursion and quadratic time.
        30 => (start, repeated(rng, &input[part])),
        _ => {
            let mark = pick(rng, MARKS, '¦');
            (start, repeated(rng, &mark))
        }
    };
    input.splice(range, new);
}

/// A few bytes, a word or a line, between characters.
fn piece(rng: &mut Rng, input: &[u8]) -> Range<usize> {
    let at = rng.usize(..=input.len());
    let around = |from: usize, to: usize, stops: fn(u8) -> bool| {
        let start = input[..from].iter().rposition(|byte| stops(*byte)).map_or(0, |stop| stop + 1);
        start..input[to..].iter().position(|byte| stops(*byte)).map_or(input.len(), |length| to + length)
    };
    match rng.usize(..4) {
        0 => around(at, input.len().min(at + rng.usize(..8)), |byte| byte.is_ascii()),
        1 => around(at, at, |byte| byte.is_ascii_whitespace() || byte.is_ascii_punctuation()),
        2 => around(at, input.len().min(at + rng.usize(..16)), |byte| byte.is_ascii_whitespace()),
        _ => {
            let line = around(at, at, |byte| byte == b'\n');
            line.start..input.len().min(line.end + 1)
        }
    }
}

/// The next number, or else `part`.
fn digits(input: &[u8], part: Range<usize>) -> Range<usize> {
    let Some(offset) = input[part.start..].iter().position(u8::is_ascii_digit) else { return part };
    let start = part.start + offset;
    start..start + input[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn repeated(rng: &mut Rng, part: &[u8]) -> Vec<u8> {
    let times = [2, 3, 20, 70, 300, LARGEST][rng.usize(..6)];
    part.repeat(times.min(LARGEST / 2 / part.len().max(1)))
}

fn character(rng: &mut Rng) -> Vec<u8> {
    rng.choice(CHARACTERS.chars().collect::<Vec<_>>()).unwrap_or_default().to_string().into_bytes()
}

fn pick(rng: &mut Rng, list: &str, separator: char) -> Vec<u8> {
    rng.choice(list.split(separator).collect::<Vec<_>>()).unwrap_or_default().into()
}
