use std::io::Read;

use reflexion_core::gate::Step;
use reflexion_gate::{LARGEST_STEP, read_steps};
use serde_json::json;

fn steps(input: impl AsRef<[u8]>) -> Vec<Step> {
    read_steps(input.as_ref()).map(|item| item.unwrap().1).collect()
}

/// Each step's output, or `!` and the line of an error.
fn outline(input: impl AsRef<[u8]>) -> String {
    let items = read_steps(input.as_ref());
    let items = items.map(|item| item.map_or_else(|bad| format!("!{}", bad.line), |(_, step)| step.output.unwrap()));
    items.collect::<Vec<_>>().join(" ")
}

fn error(input: impl AsRef<[u8]>) -> String {
    read_steps(input.as_ref()).find_map(Result::err).unwrap().error
}

#[test]
fn every_way_of_saving_gives_the_same_steps() {
    let action = json!({"tool": "Bash", "arguments": {"command": "ls"}});
    let values = [json!({"id": 1, "output": "Café, “ok”\n\"x\""}), json!({"id": "2", "action": action})];
    let lines = format!("{}\n{}\n", values[0], values[1]);
    let csv = "id,output,tool,arguments\n1,\"Café, “ok”\n\"\"x\"\"\",,\n2,,Bash,\"{\"\"command\"\": \"\"ls\"\"}\"\n";
    let expected = steps(&lines);
    assert_eq!((expected.len(), expected[0].id.as_deref()), (2, Some("1")));
    for text in [
        lines.clone(),
        lines.replace('\n', "\r\n\r\n"),
        lines.replace('\n', "\r"),
        lines.replace('\n', ""),
        lines.replace("\"output\"", "\"extra\":[1],\"Output\""),
        json!(values).to_string(),
        format!("{:#}", json!(values)),
        format!("{:#}", json!(values)).replace("  ", ""),
        format!("{:#}\n{:#}", values[0], values[1]),
        format!("{}\n{:#}", values[0], values[1]),
        csv.to_owned(),
        format!("Steps of May,,,\n\n{csv},,,\n\n"),
        "sep=;\r\nID; Output ;Action\r\n1;\"Café, “ok”\n\"\"x\"\"\";\r\n2;;{\"tool\":\"Bash\",\"arguments\":{\"command\":\"ls\"}}".into(),
        "\tid\toutput\taction.tool\taction.arguments.command\n0\t1\t\"Café, “ok”\n\"\"x\"\"\"\n1\t2\t\tBash\tls".into(),
    ] {
        let marked = format!("\u{feff}{text}");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let windows = encoding_rs::WINDOWS_1252.encode(&text).0.into_owned();
        for bytes in [little(&marked), little(&text), big, windows, marked.clone().into_bytes(), text.clone().into_bytes()] {
            assert_eq!(steps(bytes), expected, "{text}");
        }
    }
}

#[test]
fn a_bad_line_takes_only_its_own_place() {
    let (a, b) = (r#"{"output":"a"}"#, r#"{"output":"b"}"#);
    let deep = format!("{{\"output\":{}", "[".repeat(100_000));
    let large = format!("{{\"output\":\"{}\"}}", "x".repeat(LARGEST_STEP));
    let bad =
        [r#"{"output":"cut"#, r#"{"id":1,"#, r#"{"context":["#, "{", "{oops}", "oops", "[1, 2]", "42", "null", "{}"];
    for bad in bad.into_iter().chain([r#"{"output":"x","action":"ls"}"#, &deep, &large, &"[".repeat(5000)]) {
        assert_eq!(outline(format!("{a}\n{bad}\n{b}\n")), "a !2 b", "{bad:.30}");
        assert_eq!(outline(format!("{bad}\r\n{a}\r\n{b}")), "!1 a b", "{bad:.30}");
        assert_eq!(outline(format!("{a}\n\n{bad}")), "a !3", "{bad:.30}");
    }
    assert_eq!(outline(format!("[{a}, 7, \"x,]\", {{}}, {b}]")), "a !1 !1 !1 b");
    assert_eq!(outline(format!("[7, {a}]")), "!1 a");
    assert_eq!(outline(format!("[\n{a},\n{b}")), "a b !1");
    let broken = "  {\n    \"output\": \"one\ntwo\",\n    \"context\": [\n      {\"output\": \"inner\"}\n    ]\n  },";
    assert_eq!(outline(format!("[\n{broken}\n  {b}\n]")), "!2 b");
    assert_eq!(outline("id,output\n1,a\n2,\"open\n3,b\n4,\n5,c,d\n6,\"e\"\n"), "a !3 b !5 !6 e");
}

#[test]
fn errors_name_the_cause() {
    let nested = format!("{{\"output\":{}{}}}", "[".repeat(70), "]".repeat(70));
    for (input, cause) in [
        ("", "no step"),
        (" \n[]\n", "no step"),
        ("id,output\n", "no step"),
        ("id,answer\n1,a\n", "the columns are id, answer"),
        ("output,Output\na,b", "two columns"),
        ("PK\u{3}\u{4}", "workbook"),
        (r#"{"input":"a"}"#, "neither `output` nor `action`"),
        (r#"{"action":{"arguments":{}}}"#, "no `tool`"),
        (r#"{"tool":"Bash","arguments":"{'command': 'ls'}"}"#, "in `arguments`"),
        ("{\n\"output\": nope\n}", "on line 2"),
        (&nested, "nested"),
        (&format!("output\n{}", "x".repeat(LARGEST_STEP + 1)), "larger than 1 MB"),
    ] {
        assert!(error(input).contains(cause), "{input:.40}: {}", error(input));
    }
}

#[test]
fn loose_shapes_lose_nothing() {
    let beside = [
        r#"{"tool": "Bash", "command": "ls"}"#,
        r#"{"tool": "Bash", "args": {"command": "ls"}}"#,
        "tool,command\nBash,ls\n",
        "output,Tool Name,command\nDone,Bash,ls\n",
        r#"{"output": "Done", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#,
        r#"{"output": "Done", "tool_calls": [{"function": {"name": "Bash", "arguments": "{\"command\": \"ls\"}"}}]}"#,
        r#"{"output": "Done", "toolUse": {"type": "tool_use", "name": "Bash", "input": {"command": "ls"}}}"#,
    ];
    for input in beside {
        assert_eq!(steps(input)[0].action.as_ref().unwrap().arguments["command"], "ls", "{input}");
    }
    assert!(error(r#"{"output": "Done", "actions": [{"tool": "a"}, {"tool": "b"}]}"#).contains("several tool calls"));
    assert!(steps(r#"{"output": "Done", "tool_calls": 2, "actions": ["read"], "tool_name": ""}"#)[0].action.is_none());
    assert_eq!(steps(r#"{"contexts": ["Built in 1889."], "output": "Built in 1925."}"#)[0].context.len(), 1);
    let step =
        steps(r#"{"output":"a\ud83d \ud83d\ude00\\ud83d","context":{"n":1},"action":{"name":"sh","command":"ls"}}"#);
    assert_eq!(step[0].output.as_deref(), Some("a\u{fffd} 😀\\ud83d"));
    assert_eq!((&step[0].context[0][..], step[0].context_is_list), (r#"{"n":1}"#, false));
    assert_eq!(step[0].action.as_ref().unwrap().arguments, json!({"command": "ls"}));
    assert_eq!((outline("id, output\n1, a"), outline("id,output\n1, a")), ("a".into(), " a".into()));
    assert_eq!(steps("output,context\na,\"[\"\"x\"\", \"\"y\"\"]\"")[0].context, ["x", "y"]);
}

struct NeverMore;

impl Read for NeverMore {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
        panic!("it waited for more than the step");
    }
}

#[test]
fn a_step_is_given_without_waiting_for_the_next() {
    for (input, count) in
        [("{\"output\":\"a\"}", 1), ("{\"output\":\"a\"}\n{\"id\":\n", 2), ("{oops\n", 1), ("output\na\n", 1)]
    {
        assert_eq!(read_steps(input.as_bytes().chain(NeverMore)).take(count).count(), count);
    }
}

#[test]
fn damage_to_one_line_never_reaches_the_others() {
    let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % limit
    };
    let line = r#"{"id":7,"output":"x \"y\" é","context":["a",{"b":[1]}],"action":{"tool":"t","arguments":{}}}"#;
    let alphabet = b"{}[]\",:\\ ;u\xff\xef\0\n\r";
    for _ in 0..1500 {
        let mut damaged = line.as_bytes().to_vec();
        for _ in 0..=below(3) {
            let at = below(damaged.len());
            match below(3) {
                0 => damaged.truncate(at + 1),
                _ => damaged[at] = alphabet[below(alphabet.len())],
            }
        }
        let input = [b"{\"output\":\"first\"}\n", &damaged[..], b"\n{\"output\":\"last\"}\n"].concat();
        let outputs: Vec<_> = read_steps(&input[..]).filter_map(|item| item.ok()?.1.output).collect();
        let ends = (outputs[0].as_str(), outputs[outputs.len() - 1].as_str());
        assert_eq!(ends, ("first", "last"), "{}", damaged.escape_ascii());
        let noise: Vec<u8> = (0..below(40)).map(|_| alphabet[below(alphabet.len())]).collect();
        for start in ["", "[", "id,output\n"] {
            assert!((1..=noise.len() + 2).contains(&read_steps(&[start.as_bytes(), &noise].concat()[..]).count()));
        }
    }
}
