//! Text that is not UTF-8 is refused by line, whether its file is held whole or streamed.

use crate::support::Scratch;

/// "合计" in GBK.
const GBK: &[u8] = b"\xba\xcf\xbc\xc6";
const REFUSAL: &str = "line 2 is not UTF-8 text; save it as UTF-8";

/// Puts the word in place of the `@`.
fn with_word(text: &str, word: &[u8]) -> Vec<u8> {
    let (before, after) = text.split_once('@').unwrap();
    [before.as_bytes(), word, after.as_bytes()].concat()
}

#[test]
fn a_file_in_another_encoding_is_refused_by_line() {
    let osworld = r#"[{"application": "os", "task_id": "a", "status": "success", "score": 1,
        "note": "@"}]"#;
    let audit = "{\"event\": \"tap\"}\n{\"event\": \"type\", \"text\": \"@\"}\n";
    let scratch = Scratch::new();
    for (line, text) in [
        ("compare file file", "task_id,passed\n@,1\n"),
        ("compare file file", osworld),
        ("loops file", audit),
    ] {
        scratch.write("file", with_word(text, "合计".as_bytes()));
        scratch.expect(0, line);
        scratch.write("file", with_word(text, GBK));
        scratch.refuses(line, REFUSAL);
    }
    scratch.write("plan.toml", with_word("\nhypothesis = \"@\"\n", GBK));
    scratch.refuses("experiment run plan.toml", REFUSAL);
}

#[test]
fn a_log_that_was_torn_inside_a_letter_is_still_read() {
    let torn = with_word("{\"event\": \"type\", \"text\": \"@", &"合".as_bytes()[..2]);
    let scratch = Scratch::new();
    let log = [&torn[..], b"\n{\"event\": \"tap\"}\n", &torn];
    scratch.write("audit.jsonl", log.concat());
    let result = scratch.expect(0, "loops audit.jsonl");
    assert_eq!(result["actions"], 1);
    assert_eq!(result["torn_lines"], serde_json::json!([1, 3]));
}
