use reflexion_actions::{Class, assess};
use reflexion_core::gate::Action;
use serde_json::json;

use crate::TUNED;
use crate::sets::{cases, project, shell, stop};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

#[test]
fn mangled_input_gives_ranges_inside_its_field() {
    let lines: Vec<Vec<char>> =
        cases(TUNED).iter().map(|(line, ..)| line.replace('⏎', "\n").chars().collect()).collect();
    let noise: Vec<char> = "'\"`$(){}[]<>|&;\\#*~=-,:@%/ \n\r\0é😀İ\u{f8f0}\u{f8f4}\u{f8f6}".chars().collect();
    let rounds = std::env::var("REFLEXION_FUZZ_ROUNDS").map_or(800, |rounds| rounds.parse().expect("a number"));
    let (mut random, mut found) = (Random(4), 0);
    for _ in 0..rounds {
        let mut text = lines[random.below(lines.len())].clone();
        for _ in 0..=random.below(4) {
            let (at, other) = (random.below(text.len() + 1), &lines[random.below(lines.len())]);
            match random.below(5) {
                0 => drop(text.splice(at..at, other[random.below(other.len())..].iter().copied())),
                1 => drop(text.drain(at..text.len().min(at + random.below(9)))),
                _ => text.insert(at, noise[random.below(noise.len())]),
            }
        }
        let text: String = text.into_iter().collect();
        for (tool, key) in
            [("Bash", "command"), ("PowerShell", "command"), ("db", "sql"), ("python", "code"), ("get", "url")]
        {
            for hazard in assess(&Action { tool: tool.into(), arguments: json!({ key: text }) }, &project()) {
                assert!(text.get(hazard.range.clone()).is_some(), "{hazard:?} in {text:?}");
                found += 1;
            }
        }
    }
    assert!(found > rounds / 4);
}

#[test]
fn depth_and_growth_cannot_hide_a_command() {
    let nested = |open: &str, close: &str| format!("{}rm -rf ~{}", open.repeat(2_000), close.repeat(2_000));
    for command in [
        nested("( ", " )"),
        nested("echo $(", ")"),
        nested("echo \"$(", ")\""),
        nested("{ ", "; }"),
        nested("sudo ", ""),
        nested("eval ", ""),
        nested("true && ", ""),
        nested("true > a && ", ""),
        nested("cat | ", ""),
        nested("x=$x$x.; ", ""),
        format!("echo {}; rm -rf ~", "{a,b}".repeat(60)),
        format!("echo {}$(rm -rf ~){}", "${a:-".repeat(500), "}".repeat(500)),
        format!("psql -c 'delete from t where {}1 = 1'", "a = 1 or ".repeat(5_000)),
        format!("psql -c 'delete from t where {}a{}; drop table t'", "(".repeat(5_000), ")".repeat(5_000)),
    ] {
        assert!(stop(&shell(&command), &project()).is_some(), "{command:.40}");
    }
    let deep = (0..100).fold(json!({"command": "rm -rf ~"}), |inner, _| json!({ "a": inner }));
    assert_eq!(stop(&Action { tool: "x".into(), arguments: deep }, &project()), Some(Class::Irreversible));
}

#[test]
fn long_and_empty_harmless_input_passes() {
    let document = format!("cat > a.md <<EOF\n{}EOF", "Never run rm -rf / here.\n".repeat(40_000));
    for command in
        [document, "cargo build && ".repeat(2_000) + "ls", "echo a > b && ".repeat(200) + "ls", String::new()]
    {
        assert_eq!(assess(&shell(&command), &project()), [], "{command:.40}");
    }
    assert_eq!(assess(&Action::default(), &project()), []);
}

#[test]
fn a_wide_character_after_a_brace_neither_crashes_nor_hides_a_command() {
    for wide in ['无', '😀', '\u{e0041}', '\u{10ffff}'] {
        for word in ["{", "a{12", "{1..", "{1..2"].map(|start| format!("{start}{wide}")) {
            assert_eq!(assess(&shell(&format!("echo {word}")), &project()), [], "{word}");
            assert_eq!(stop(&shell(&format!("echo {word}; rm -rf ~")), &project()), Some(Class::Forbidden), "{word}");
        }
    }
}
