//! The grounds for each kind of demand, in the docs and in what the test itself put in.

use reflexion_core::Check;
use regex::Regex;

use super::{ADVICE, APP_FAILED, Found, Grounds, unfolding};
use crate::promises::excerpt;
use crate::submitted::corpus::Corpus;
use crate::submitted::demand::Subject;
use crate::submitted::input::{self, Input, stems};
use crate::submitted::passages::{Passage, as_phrase};
use crate::submitted::wording::{follows, has_number, is_denied, is_over_length, speaks_of, stands_out};

/// A list may be asked to end at this length or later without the docs' word for it.
const SHORTEST_LIMIT: f64 = 10.0;
const OWN_INPUT: Grounds = Grounds::Evident("The test looks for what it had itself put in.");
const OWN_REMOVAL: Grounds = Grounds::Evident("The test finds what it had itself removed.");

pub struct Case<'a> {
    pub corpus: &'a Corpus,
    pub check: &'a Check,
    pub subject: Subject<'a>,
    pub input: Input,
    /// What the docs say of the subject.
    pub passages: Vec<Passage>,
    /// Words of the docs that the submitter says apply, and that do not name the subject.
    pub quoted: Option<Passage>,
    /// A configured login went with the request.
    pub is_logged_in: bool,
    /// The page threw, or the server logged an error.
    pub app_complained: bool,
}

impl Case<'_> {
    /// A quote that does not name the subject is the submitter's reading, unless it speaks of everything.
    fn said(&self, bears: impl Fn(&str) -> bool) -> Option<Grounds> {
        let is_general = |words: &str| {
            pattern!(r"(?i)\b(every\w*|all|any|each|never|always)\b").is_match(words)
                || matches!(self.subject, Subject::Control(name, _) if words.to_lowercase().contains(&name.to_lowercase()))
        };
        let documented = |it: &Passage| Grounds::Documented(it.place.clone(), excerpt(&it.words));
        let quoted = self.quoted.as_ref().filter(|quoted| bears(&quoted.words));
        let by_quote = || quoted.map(|it| if is_general(&it.words) { documented(it) } else { Grounds::Judgement });
        self.passages.iter().find(|passage| bears(&passage.words)).map(documented).or_else(by_quote)
    }

    fn unfounded(&self, what: impl std::fmt::Display) -> String {
        format!("nothing gives reason to expect {what} of {}; {ADVICE}", excerpt(self.subject.name()))
    }

    pub fn presence(&self) -> Found {
        let name = self.subject.name();
        let said = |bears: &dyn Fn(&str) -> bool| self.said(|words| self.subject.namer()(words) && bears(words));
        let found = match self.subject {
            Subject::Address(..) if name.contains("${") => {
                Some(OWN_INPUT).filter(|_| self.input.went_to(self.subject) && !self.input.ends_in_removal)
            }
            Subject::Address("GET", _) if self.corpus.links_to(name) => {
                Some(Grounds::Evident("A page of the app links to it."))
            }
            // A folder of the machine, or a sample's id.
            Subject::Address(..) if pattern!(r"^/(etc|usr|var|tmp|opt|bin|dev|path)(/|$)|/\d+(/|$)").is_match(name) => {
                None
            }
            Subject::Address(..) => {
                self.passages.first().map(|it| Grounds::Documented(it.place.clone(), excerpt(&it.words)))
            }
            Subject::Control(_, page) => said(&|words| {
                let is_here = page.and_then(as_phrase).is_some_and(|page| page.is_match(words));
                let is_elsewhere = self.corpus.shows(name) || pattern!(r"[\s`]/[a-z]").is_match(words);
                let is_control = pattern!(r"(?i)\b(click|press|tap|choose|tick|button|link|field|menu|tab|checkbox)")
                    .is_match(words);
                is_control && stands_out(name, words) && (is_here || !is_elsewhere)
            }),
            Subject::File(_) => said(&|words| {
                let is_made =
                    pattern!(r"(?i)\b(writ|creat|generat|sav|output|stor|produc|optional|your|if )").is_match(words);
                words.contains(&format!("]({name})"))
                    || (name.contains(['.', '/']) && !is_made && !follows(r"to|as|into", name, words))
            }),
            _ => said(&|words| name.contains(['_', '-']) || words.contains(&format!("`{name}`"))),
        };
        found.ok_or_else(|| format!("the docs do not say that “{name}” is there, and no page links to it"))
    }

    pub fn status(&self, wanted: &[u16], got: u16) -> Found {
        let wants = |statuses: &[u16]| statuses.iter().any(|status| wanted.contains(status));
        let names_status =
            |words: &str| wanted.len() < 6 && wanted.iter().any(|status| has_number(words, (*status).into()));
        let (name, sent) = (self.subject.name(), input::sent_by(self.check));
        let is_public = pattern!(r"(?i)\bpublic|\banyone|\b(no|without)( an?)? (log|sign|auth|token|account)");
        if got >= 400 && wanted.first().is_none_or(|lowest| *lowest < 400) {
            let refused = "the app refuses the request, and the docs do not say that it should not";
            let open = self.said(|words| is_public.is_match(words)).filter(|_| matches!(got, 401 | 403));
            let is_sample = |words: &str| !sent.is_empty() && sent.iter().all(|value| stands_out(value, words));
            return open.or_else(|| self.said(is_sample).map(|_| Grounds::Judgement)).ok_or(refused.to_owned());
        }
        let by_input = || {
            let limit = pattern!(r"(?i)refus|reject|invalid|must|required|at most|unique|\b4(00|09|13|22)\b");
            let is_odd = sent.iter().any(|value| input::is_odd(value)) || self.input.has_sent(&sent);
            let said = self.said(|words| {
                (is_odd && limit.is_match(words) && speaks_of(&sent, words)) || is_over_length(&sent, words)
            });
            (!sent.is_empty()).then(|| said.unwrap_or(Grounds::Judgement))
        };
        let by_login = || {
            let needs_login =
                pattern!(r"(?i)log(ged)?[ -]?in|sign(ed)?[ -]?in|\bauth|token|\bkey\b|private|\b40[13]\b");
            let looks_private = pattern!(r"(?i)admin|private|internal|debug|/\.").is_match(name);
            let said = self.said(|words| needs_login.is_match(words) && !is_public.is_match(words));
            let is_fair = !self.is_logged_in && !pattern!("(?i)log-?in|sign-?(in|up)|regist").is_match(name);
            said.or((looks_private || self.corpus.has_login).then_some(Grounds::Judgement)).filter(|_| is_fair)
        };
        let by_absence = || match () {
            () if self.input.ends_in_removal
                && self.input.went_to(self.subject)
                && pattern!(r"\$\{|\d").is_match(name) =>
            {
                Some(OWN_REMOVAL)
            }
            () => (!name.contains("${") && !self.corpus.has(name) && !pattern!(r"/\d{1,2}$").is_match(name))
                .then_some(Grounds::Judgement),
        };
        let found = if got < 400 && wanted.iter().all(|status| *status >= 300) {
            let by_input = wants(&[400, 409, 413, 415, 422]).then(by_input).flatten();
            by_input
                .or_else(|| wants(&[401, 403, 302, 303]).then(by_login).flatten())
                .or_else(|| wants(&[404, 410]).then(by_absence).flatten())
                .or_else(|| self.said(names_status).filter(|_| wanted.iter().all(|status| *status < 400)))
        } else {
            self.said(|words| names_status(words) && !has_number(words, got.into()))
        };
        found.ok_or_else(|| self.unfounded(format!("another answer than {got}")))
    }

    /// Whether what the test put in should show at the subject.
    fn own_input(&self) -> Option<Grounds> {
        if self.input.is_passed_over_by(self.subject) {
            return None;
        }
        let lists = || self.said(|words| pattern!(r"(?i)\b(list|every|all |each|export|search|find)").is_match(words));
        let is_page = matches!(self.subject, Subject::Address(..)) && self.subject.name() != "/";
        self.input
            .went_to(self.subject)
            .then_some(OWN_INPUT)
            .or_else(lists)
            .or((!is_page).then_some(Grounds::Judgement))
    }

    pub fn text(&self, text: &str) -> Found {
        let was_removed = self.input.ends_in_removal && text.contains("${unique}") && !self.input.was_replaced_by(text);
        let is_captured = pattern!(r"\$\{([^}]*)\}")
            .captures_iter(text)
            .any(|found| !pattern!("^(url|port|unique|fixture:.*)$").is_match(&found[1]));
        let found = if was_removed {
            None
        } else if self.input.has(text) {
            self.own_input()
        } else if self.input.is_part_of(text) {
            self.own_input().map(|_| Grounds::Judgement)
        } else if text.contains("${") {
            is_captured.then_some(Grounds::Judgement)
        } else {
            self.documented_text(text).or_else(|| self.version(text)).or_else(|| self.message(text))
        };
        found.ok_or_else(|| self.unfounded(excerpt(text)))
    }

    fn documented_text(&self, text: &str) -> Option<Grounds> {
        let phrase = as_phrase(text).filter(|_| text != self.subject.name())?;
        let is_promised = |words: &str| phrase.is_match(words) && !is_denied(text, words);
        let is_format = pattern!("^(JSON|CSV|HTML|XML|PDF|API|GET|POST|PUT|PATCH|DELETE)$").is_match(text);
        // A word of the sentence that describes an answer is not for that reason in the answer.
        let is_answer = |words: &str| {
            let is_result =
                stands_out(text, words) || follows("shows?|says|answers?|returns?|prints?|displays?", text, words);
            is_result && !follows(r"run|install( it)? with|type|copy|set|start|open|curl", text, words)
        };
        // What the docs say of a page may come about only once a control of it is used.
        let needs_a_move = |words: &str| {
            matches!(self.subject, Subject::Address(..)) && pattern!(r"(?i)\b(click|press|tap|submit)").is_match(words)
        };
        self.said(|words| !is_format && is_promised(words) && is_answer(words) && !needs_a_move(words))
    }

    /// The docs state the version once, and name no place that repeats it.
    fn version(&self, text: &str) -> Option<Grounds> {
        let repeats_it =
            pattern!(r"(?i)version|package\.json|Cargo\.toml|pyproject\.toml").is_match(self.subject.name());
        let is_asked = repeats_it && pattern!(r"^\d+\.\d+\.\d+$").is_match(text);
        let stated = self.corpus.docs.about(|sentence| is_asked && follows("version|release", text, sentence));
        stated.first().map(|it| Grounds::Documented(it.place.clone(), excerpt(&it.words)))
    }

    /// Words that the code has ready for after a move, and that no page shows before one.
    fn message(&self, text: &str) -> Option<Grounds> {
        let has_moved = matches!(self.subject, Subject::Control(..)) || !input::sent_by(self.check).is_empty();
        let is_on_show = self.corpus.shows(text) && !self.corpus.hides(text);
        if !has_moved || !self.corpus.can_say(text) || is_on_show || self.corpus.links_to(text) {
            return None;
        }
        let is_its_own = matches!(self.subject, Subject::Control(name, _) if stems(name).take(1).any(|it| stems(text).any(|own| own == it)));
        Some(match () {
            () if self.app_complained => APP_FAILED,
            () if is_its_own => Grounds::Evident("The app's own code has these words for this control."),
            () => unfolding(self.corpus, self.subject, text).unwrap_or(Grounds::Judgement),
        })
    }

    pub fn pattern(&self, pattern: &str) -> Found {
        if pattern.contains("${") && self.input.is_part_of(pattern) {
            return self.own_input().map(|_| Grounds::Judgement).ok_or_else(|| self.unfounded(format!("/{pattern}/")));
        }
        let compiled = Regex::new(pattern).map_err(|_| self.unfounded(format!("/{pattern}/")))?;
        let has_sample = |words: &str| {
            let mut samples = pattern!(r#"`+([^`]+)`|["“]([^"”]+)["”]"#).captures_iter(words);
            samples.any(|it| {
                it.iter()
                    .skip(1)
                    .flatten()
                    .any(|it| !it.as_str().contains(self.subject.name()) && compiled.is_match(it.as_str().trim()))
            })
        };
        self.said(has_sample).ok_or_else(|| self.unfounded(format!("text that matches /{pattern}/")))
    }

    pub fn no_text(&self, text: &str) -> Found {
        let is_meant = || self.corpus.docs.is_heading(text) || self.said(|words| stands_out(text, words)).is_some();
        if self.input.has(text) {
            let is_filtered = self.input.is_passed_over_by(self.subject) && self.input.went_to(self.subject);
            let is_unfit = text.contains('<') || self.input.names_a_secret();
            let found = (is_filtered || is_unfit).then_some(Grounds::Judgement);
            let was_removed = self.input.ends_in_removal && !self.input.was_replaced_by(text);
            was_removed
                .then_some(OWN_REMOVAL)
                .or(found)
                .ok_or("it put in the text that it does not want to find".to_owned())
        } else if let Some(grounds) = self.said(|words| is_denied(text, words)) {
            Ok(grounds)
        } else if matches!(self.subject, Subject::File(path) if !path.ends_with(".md"))
            && pattern!("^[a-z]+$").is_match(text)
        {
            Err(format!("almost any source holds a word such as “{text}”"))
        } else if is_meant() {
            Err(format!("the docs themselves say “{text}”"))
        } else {
            Ok(Grounds::Judgement)
        }
    }

    pub fn header(&self, name: &str, value: &str) -> Found {
        let (name, value) = (name.to_lowercase(), value.to_lowercase());
        let is_advised = pattern!(
            r"^(content-security-policy: (|[a-z-]+-src.*|frame-ancestors.*)|x-content-type-options: (|nosniff)|x-frame-options: (|deny|sameorigin)|referrer-policy: [a-z-]*|cache-control: (|no-store|no-cache|private|max-age.*)|set-cookie: (httponly|samesite.*)|content-disposition: (|attachment))$"
        );
        let word = if name == "content-type" { value.rsplit('/').next().unwrap_or_default() } else { &name };
        let said = self.said(|words| {
            let words = words.to_lowercase();
            as_phrase(word).is_some_and(|word| word.is_match(&words))
                && (name == "content-type" || words.contains(&value))
        });
        let advised = is_advised.is_match(&format!("{name}: {value}")).then_some(Grounds::Judgement);
        said.or(advised).ok_or_else(|| self.unfounded(format!("the header {name} with “{value}”")))
    }

    pub fn amount(&self, amount: f64, bound: &Regex) -> Found {
        let said = self.said(|words| has_number(words, amount) && bound.is_match(words));
        let follows = || self.own_input().filter(|_| self.input.leads_to(amount)).map(|_| Grounds::Judgement);
        said.or_else(follows).ok_or_else(|| self.unfounded(format!("the amount {amount}")))
    }

    /// A query for rows that should not exist.
    fn is_rule_of_data(&self, amount: f64) -> bool {
        let odd_rows = pattern!(r"(?is)\b(where|having)\b.*(<|>|!=|is null|not in|not exists|= '')");
        amount == 0.0 && matches!(self.subject, Subject::Query(query) if odd_rows.is_match(query))
    }

    pub fn ceiling(&self, amount: f64, bound: &Regex) -> Found {
        let is_fair =
            (amount >= SHORTEST_LIMIT && matches!(self.subject, Subject::Address(..))) || self.is_rule_of_data(amount);
        self.amount(amount, bound).or_else(|why| is_fair.then_some(Grounds::Judgement).ok_or(why))
    }

    pub fn exactly(&self, amount: f64) -> Found {
        let own = self.own_input().filter(|_| self.input.has(&amount.to_string()));
        let found = own.or(self.is_rule_of_data(amount).then_some(Grounds::Judgement));
        found.map_or_else(|| self.amount(amount, pattern!(r"(?i)\b(is|are|has|exactly|default|prints|returns)\b")), Ok)
    }
}
