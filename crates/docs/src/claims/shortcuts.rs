//! Keys that the docs say do something in the app.

use super::{Claim, ClaimKind};
use crate::read::{Block, Document, Kind};
use crate::text::{says_gone, says_planned, sentences, tidy};

const MODIFIER: &str = r"(?:\b(?:ctrl|control|cmd|command|meta|mod|alt|option|opt|shift)\b|[⌘⌃⌥⇧])";
const NAMED: &str = r"esc(?:ape)?|enter|return|tab|space(?:bar)?|backspace|del(?:ete)?|home|end|page ?(?:up|down)|(?:arrow ?)?(?:up|down|left|right)|f1[0-2]|f[1-9]";

/// "Ctrl-K", "⌘⇧P" and "Ctrl/Cmd + K" in the browser's own words.
pub fn chord(text: &str) -> Option<String> {
    let text = text.replace('`', "").to_lowercase();
    let text = re!(r"(?:cmd|command|⌘) ?(?:/|or) ?(?:ctrl|control)|(?:ctrl|control) ?(?:/|or) ?(?:cmd|command|⌘)")
        .replace(&text, "ctrl");
    let (mut rest, mut held) = (text.trim(), [false; 4]);
    while let Some(found) = re!(format!(r"^({MODIFIER})\s*[+-]?\s*(\S)")).captures(rest) {
        held[match &found[1] {
            "ctrl" | "control" | "mod" | "⌃" => 0,
            "alt" | "option" | "opt" | "⌥" => 1,
            "shift" | "⇧" => 3,
            _ => 2,
        }] = true;
        rest = &rest[found.get(2)?.start()..];
    }
    let key = match rest.replace(' ', "").trim_start_matches("arrow") {
        "esc" => "Escape".to_owned(),
        "return" | "↵" | "⏎" => "Enter".to_owned(),
        "spacebar" => "Space".to_owned(),
        "del" => "Delete".to_owned(),
        "pageup" => "PageUp".to_owned(),
        "pagedown" => "PageDown".to_owned(),
        "up" | "↑" => "ArrowUp".to_owned(),
        "down" | "↓" => "ArrowDown".to_owned(),
        "left" | "←" => "ArrowLeft".to_owned(),
        "right" | "→" => "ArrowRight".to_owned(),
        key if key.len() == 1 => key.to_owned(),
        key if re!(format!("^(?:{NAMED})$")).is_match(key) => key[..1].to_uppercase() + &key[1..],
        _ => return None,
    };
    held[3] |= key == "?";
    let modifiers = ["Control+", "Alt+", "Meta+", "Shift+"].into_iter().zip(held).filter(|(_, held)| *held);
    Some(modifiers.map(|(name, _)| name).collect::<String>() + &key)
}

pub fn all(documents: &[Document]) -> Vec<Claim> {
    let mut claims = Vec::new();
    let hints = re!(format!(r"(?i){MODIFIER}`?\s*[+`-]|[⌘⌃⌥⇧]|\b(press(es|ing)?|hit)\b"));
    let lists = re!(r"(?i)short ?cuts?|hot ?keys?|key ?(bindings?|board)|^\W*keys?\W*$");
    for document in documents.iter().filter(|document| document.is_current()) {
        for block in document.blocks.iter().filter(|block| !block.is_code() && block.kind != Kind::Heading) {
            let is_listed = block.kind != Kind::Paragraph
                && (document.is_under(block, lists)
                    || lists.is_match(document.lead(block))
                    || matches!(&block.kind, Kind::Row { header } if lists.is_match(header)));
            if (is_listed || block.has_kbd || hints.is_match(&block.text))
                && !document.is_planned(block)
                && !document.is_past(block)
            {
                read(document, block, is_listed, &mut claims);
            }
        }
    }
    claims
}

fn read(document: &Document, block: &Block, is_listed: bool, claims: &mut Vec<Claim>) {
    let elsewhere = re!(
        r"(?i)\b(terminal|console|shell|prompt|repl|tui|cli|command[- ]line|curses|tmux|vim|emacs|nano|vs ?code|visual studio|pycharm|intellij|xcode|ide|your (editor|browser)|browser's|dev ?tools|developer tools|hard[- ](refresh|reload)|(refresh|reload) (the|your) (page|browser)|view source|bash|zsh|debugger|finder|spotlight|system-wide|sigint|interrupt)\b"
    );
    let lead = document.lead(block);
    if document.is_under(block, elsewhere)
        || (is_listed && elsewhere.is_match(lead))
        || elsewhere.is_match(&document.path)
    {
        return;
    }
    let keys = re!(format!(
        r"(?i)(?P<chord>(?:{MODIFIER}(?:`? ?(?:/|or) ?`?{MODIFIER})?(?:`?\s*\+\s*`?|`?-`?|` ?`)|[⌘⌃⌥⇧] ?)+{KEY})|`(?P<code>{KEY})`|\b(?:press(?:es|ing)?|hit) (?:the )?(?P<pressed>(?:esc|escape|enter|f[1-9])\b|(?-i:[A-Z]\b)|[/?] )|^(?P<first>{KEY}) ?(?:\||:| [–—-] )",
        KEY = format!(r"(?:(?:{NAMED}|[a-z0-9])\b|[/?,.;=\[\]\\↑↓←→↵⏎])")
    ));
    let parts = if is_listed { vec![(0, block.text.as_str())] } else { sentences(&block.text) };
    for (at, text) in parts.into_iter().filter(|(_, t)| !elsewhere.is_match(t) && !says_gone(t) && !says_planned(t)) {
        let mut found: Vec<String> = Vec::new();
        for keys in keys.captures_iter(text) {
            let (before, after) = (&text[..keys.get_match().start()], &text[keys.get_match().end()..]);
            let is_pressed = re!(r"(?i)\b(press(es|ing)?|hit)( the)?\s+$").is_match(before);
            let opens_entry = is_listed && re!(r"(?i)^((`[^`]*`|or|[\s/,])*|[^|`]*[|:] *)$").is_match(before);
            let is_key = keys.name("chord").is_some()
                || keys.name("pressed").is_some()
                || opens_entry
                || (keys.name("code").is_some() && (block.has_kbd || is_pressed));
            // One key of a sequence, such as "g then i", does nothing alone.
            let in_sequence = re!(r"^`?,? ?(then |followed by |\+ ?)?`[^`]{1,6}`").is_match(after)
                && !after.starts_with(", `")
                || re!(r"`,? ?(then |followed by |\+ ?)?$").is_match(before.trim_end_matches('`'))
                    && !before.ends_with(", ");
            // As in `press("Control+k")` or `key-control-k`.
            let in_code = before.matches('`').count() % 2 == 1 && re!(r#"`[^`]+[-_.:=(\[{"'] ?$"#).is_match(before);
            let written = ["chord", "code", "pressed", "first"].iter().find_map(|name| keys.name(name));
            found.extend(written.and_then(|key| chord(key.as_str())).filter(|_| is_key && !in_sequence && !in_code));
        }
        let stops = re!(r"(?i)\b(stop|quit|exit|kill|abort|terminat|shut|cancel|server|process|eof)").is_match(text);
        // A Mac's twin of a chord is the same shortcut.
        let is_twin = |chord: &str| chord.contains("Meta+") && found.contains(&chord.replace("Meta+", "Control+"));
        let is_foreign = |chord: &str| match chord {
            "Control+c" => stops || !is_listed,
            "Control+z" if re!("(?i)undo").is_match(text) => false,
            "Control+d" | "Control+z" | "Control+\\" => {
                stops || !(is_listed || block.has_kbd || block.kind == Kind::Item)
            }
            // The browser moves the focus, so these would always be seen to work.
            "Tab" | "Shift+Tab" => true,
            "Enter" => !is_listed && document.is_under(block, re!(r"(?i)install|set ?up|deploy|tutorial")),
            _ => re!(r"^(F5|F12|Control\+F5|(Control|Meta)\+Shift\+[rij])$").is_match(chord) && !is_listed,
        };
        for chord in found.iter().filter(|chord| !is_twin(chord) && !is_foreign(chord)) {
            let kind = ClaimKind::Shortcut { chord: chord.clone(), context: context(document, block, text, chord) };
            claims.push(Claim::new(tidy(text), document.place(block.line_of(at)), kind));
        }
    }
}

fn context(document: &Document, block: &Block, text: &str, chord: &str) -> Option<String> {
    if re!(r"(?i)\b(anywhere|everywhere|(any|every) (page|screen|view)|global(ly)?)\b").is_match(text) {
        return None;
    }
    let limits = re!(
        r"(?i)\b(?:(?:in|inside|within|on|from) (?:the|a|an|any) (?:[\w-]+ ){0,2}(?:editor|dialog|modal|field|box|input|list|view|page|panel|palette|menu|form|table|screen|tab|sidebar|player|canvas)|in [\w-]+ mode|(?:while|when|after|during|once) [^.,;|)]{3,40}|(?:selected|focused|current|highlighted) [\w-]+|on mac(?:os)?)\b"
    );
    let line = tidy(text);
    let said = [line.as_str(), document.lead(block)].into_iter().find_map(|text| limits.find(text));
    let general = re!(r"(?i)short ?cut|key|global|general|feature|usage|use|navigation|start|tips");
    let heading = document.headings(block).next().filter(|h| h.section.is_some() && !general.is_match(&h.text));
    // These keys act on what is open or has the focus, whether the docs say so or not.
    let needs_state = re!(
        r"^(Shift\+)?(Escape|Tab|Arrow|Delete|Backspace|Space|Home|End|Page)|Enter$|^(Control|Meta)\+(Shift\+)?[zy]$"
    );
    (said.map(|found| tidy(found.as_str())))
        .or_else(|| heading.map(|heading| format!("under “{}”", tidy(&heading.text))))
        .or_else(|| needs_state.is_match(chord).then(|| "with something open, focused or changed".to_owned()))
}
