//! Whether the project gives any reason to expect what a failing test expects.
//!
//! A test that looks for a made-up text, page or button fails on a sound app too, and so shows nothing.

mod case;

use reflexion_core::{Check, Place, Step};
use reflexion_project::Written;

use self::case::Case;
use super::corpus::Corpus;
use super::demand::{Demand, Subject};
use super::impossible;
use super::input::{self, Input};
use super::passages::{Passage, as_phrase};
use super::verifier::Held;
use crate::promises::excerpt;

const ADVICE: &str = "expect what the docs say of it, or what the test itself put in";
const APP_FAILED: Grounds = Grounds::Evident("The app itself failed, whatever the test expected.");

pub enum Grounds {
    /// The docs say that it should be so, in these words.
    Documented(Place, String),
    /// Why it is a fault whatever anyone thinks.
    Evident(&'static str),
    /// It could pass, and whether it should is the submitter's opinion.
    Judgement,
}

type Found = Result<Grounds, String>;

/// The error says why the test would fail on a sound app too.
pub fn find(corpus: &Corpus, written: &Written, held: &Held, quote: Option<&str>) -> Found {
    let (breach, checks) = (&held.breach, &written.checks);
    (breach.check..checks.len()).find_map(|last| impossible::why(&checks[..=last])).map_or(Ok(()), Err)?;
    let check = &checks[breach.check];
    let steps = if let (Check::Browser(steps), Some(at)) = (check, breach.step) { &steps[..=at] } else { &[] };
    let demand = Demand::of(check, steps.last(), &breach.mismatch)?;
    could_pass_later(corpus, checks, breach.check)?;
    let subject = Subject::of(check, steps);
    let case = Case {
        corpus,
        check,
        subject,
        input: Input::of(&checks[..breach.check], steps),
        passages: corpus.docs.about(subject.namer()),
        quoted: quote.and_then(|quote| corpus.docs.quoted(quote)),
        is_logged_in: corpus.has_login && !written.logged_out,
        app_complained: held.evidence.iter().any(|seen| seen.angle != held.evidence[0].angle),
    };
    match demand {
        Demand::NoCrash => Ok(APP_FAILED),
        Demand::Usable => Ok(Grounds::Judgement),
        Demand::Presence => case.presence().or_else(|why| {
            let opener = Subject::of(check, &steps[..steps.len().saturating_sub(1)]);
            unfolding(corpus, opener, subject.name()).ok_or(why)
        }),
        Demand::Status(wanted, got) => case.status(wanted, got),
        Demand::Text(text) => case.text(&text),
        Demand::Pattern(pattern) => case.pattern(pattern),
        Demand::NoText(text) => case.no_text(&text),
        Demand::Header(name, value) => case.header(name, value),
        Demand::AtLeast(amount) => case.amount(amount, pattern!(r"(?i)at least|min|or more")),
        Demand::AtMost(amount) => {
            case.ceiling(amount, pattern!(r"(?i)at most|up to|max|limit|more than|(per|a) page|at a time|last|first"))
        }
        Demand::Exactly(amount) => case.exactly(amount),
    }
}

/// A control or key was used, and something that the markup keeps folded away did not come to show.
fn unfolding(corpus: &Corpus, opener: Subject, text: &str) -> Option<Grounds> {
    (matches!(opener, Subject::Control(..)) && corpus.hides(text)).then(|| {
        let speaks_of_it =
            |it: &Passage| as_phrase(&text.to_lowercase()).is_some_and(|text| text.is_match(&it.words.to_lowercase()));
        let said = corpus.docs.about(opener.namer()).into_iter().find(speaks_of_it);
        said.map_or(Grounds::Judgement, |it| Grounds::Documented(it.place, excerpt(&it.words)))
    })
}

fn without_variables(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"\$\{[^}]*\}").split(text).map(str::trim).filter(|piece| !piece.is_empty())
}

/// A true fault with a made-up text after it would be a finding that no fix can close.
fn could_pass_later(corpus: &Corpus, checks: &[Check], failed: usize) -> Result<(), String> {
    let all_input = Input::of(checks, &[]);
    let wanted = checks[failed..].iter().flat_map(|check| match check {
        Check::Browser(steps) => {
            steps.iter().filter_map(|step| if let Step::See(text) = step { Some(text) } else { None }).collect()
        }
        check => Vec::from_iter(check.expect().iter().flat_map(|expect| &expect.contains)),
    });
    let is_sent =
        |word: &str| all_input.has(word) || checks.iter().flat_map(input::sent_by).any(|it| it.contains(word));
    let is_known = |piece: &str| {
        corpus.has(piece)
            || pattern!(r"\p{L}{3,}").find_iter(piece).all(|it| is_sent(it.as_str()) || corpus.has(it.as_str()))
    };
    match wanted.into_iter().find(|text| !without_variables(text).all(is_known)) {
        Some(text) => Err(format!(
            "neither the project nor the app has the text “{text}” anywhere; {ADVICE}, or name the wrong words with `not_see` or `not_contains`"
        )),
        None => Ok(()),
    }
}
