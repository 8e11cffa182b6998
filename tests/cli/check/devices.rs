//! One contract, on every device. The phones are fakes over real Chromium.

use serde_json::json;

use crate::mock::{Answer, Mock, Seen};
use crate::scripted::{ANSWER_IS_OK, id_of, say, swipe_down, task};
use crate::support::{Scratch, assert_lacks, assert_mentions};
use crate::tools::{Phone, devtools, fake_server, playwright};

const TYPED: &str = "it's 5%s & more";

const FIRST_PAGE: &str = "\
<!doctype html><meta name=viewport content='width=device-width'><h1>First</h1>
<input type=checkbox role=switch aria-label=Wrap onchange='localStorage.wrap = this.checked'>
<form onsubmit='localStorage.sent = this[0].value; return false'><input aria-label=Note></form>
<a href=second.html>Next</a><div style='height: 3000px'></div>
<script>onscroll = () => localStorage.scrolled = scrollY > 100</script>";

const TASK: &str = r#"
[[task]]
id = "contract"
instruction = "Go."
site = "site"
setup = [{ script = "localStorage.visits = Number(localStorage.visits ?? 0) + 1" }]
checks = [
    { script = "localStorage.visits == 1" },
    { script = "localStorage.wrap == 'true'" },
    { script = "localStorage.scrolled == 'true'" },
    { script = "localStorage.sent == \"it's 5%s & more\"" },
    { script = "document.compatMode == 'CSS1Compat'" },
    { page_contains = "First" },
]
"#;

const TASK_ON_ANOTHER_SERVER: &str = "
[[task]]
id = 't'
instruction = 'Go.'
url = 'http://127.0.0.1:9/'
checks = [{ page_contains = 'x' }]
";

/// What a device's tool does with the text that a field already holds.
#[derive(Clone, Copy)]
enum Typing {
    Replaces,
    Appends,
}

/// Uses every kind of action, on the elements of the latest observation.
fn use_every_action(request: &Seen, typing: Typing) -> Answer {
    let switch = id_of(request, "switch \"Wrap\" unchecked");
    let field = id_of(request, "textbox");
    let link = id_of(request, "\"Next\"");
    let first_text = match typing {
        Typing::Replaces => "old",
        Typing::Appends => "",
    };
    match request.number {
        0 => Answer::Call("tap", json!({"id": switch})),
        1 => Answer::Call("type", json!({"id": field.unwrap(), "text": first_text})),
        2 => Answer::Call(
            "type",
            json!({"id": field.unwrap(), "text": TYPED, "submit": true}),
        ),
        3 => Answer::Call("tap", json!({"id": link})),
        4 => Answer::Call("back", json!({})),
        5 => swipe_down(),
        _ => say("ok"),
    }
}

/// `before` goes ahead of the command, and `device` after it.
fn assert_keeps_the_contract(scratch: &Scratch, before: &str, device: &str, typing: Typing) {
    scratch.write("site/index.html", FIRST_PAGE);
    scratch.write("site/second.html", "<!doctype html><h1>Second</h1>");
    scratch.write("task.toml", TASK);
    let mock = Mock::start(move |request| use_every_action(request, typing));
    let model = mock.flags("openai/m");
    let ran = scratch.run(&format!(
        "{before} agent task.toml --out run {model} {device}"
    ));

    let seen = mock.seen();
    let texts: Vec<String> = seen.iter().map(Seen::text).collect();
    let transcript = format!("{device}\n{}\n{}\n{texts:#?}", ran.stderr, ran.json);
    assert_eq!(ran.json["outcome"], "passed", "{transcript}");
    assert_lacks(&texts[1], "unchecked");
    assert_mentions(&texts[4], "Second");
    assert_lacks(&texts[4], "Wrap");
    assert_lacks(texts.concat(), "127.0.0.1");
    assert!(seen.iter().all(|request| !request.images().is_empty()));
}

#[test]
#[ignore = "needs Chromium"]
fn our_own_browser_keeps_the_contract() {
    assert_keeps_the_contract(&Scratch::new(), "", "", Typing::Replaces);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn playwright_keeps_the_contract() {
    let scratch = Scratch::new();
    let device = format!("--mcp playwright -- {}", playwright(&scratch, 86));
    assert_keeps_the_contract(&scratch, "", &device, Typing::Replaces);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn devtools_keeps_the_contract() {
    let device = format!("--screen wxga --mcp chrome-devtools -- {}", devtools(13));
    assert_keeps_the_contract(&Scratch::new(), "", &device, Typing::Replaces);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn phones_keep_the_contract() {
    for kind in ["wda", "adb"] {
        let phone = Phone::start(kind);
        assert_keeps_the_contract(
            &Scratch::new(),
            &phone.path,
            &phone.capture,
            Typing::Replaces,
        );
    }
    let phoneshell = fake_server("phoneshell");
    assert_keeps_the_contract(&Scratch::new(), "", &phoneshell, Typing::Replaces);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn mobile_mcp_keeps_the_contract_on_either_platform() {
    for platform in ["ios", "android"] {
        let phone = Phone::start(&format!("mobilecli {platform}"));
        let scratch = Scratch::new();
        assert_keeps_the_contract(&scratch, &phone.path, &phone.capture, Typing::Appends);
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn mobile_mcps_labels_are_no_fields_and_its_strings_arrive_whole() {
    let page = r#"<p>Say "hi" \ at=1,2 size=3x4</p><input aria-label='A "b"' value='c"d'>"#;
    for platform in ["ios", "android"] {
        let scratch = Scratch::new();
        scratch.write("task.toml", task("t", page, ANSWER_IS_OK));
        let mock = Mock::start(|_| say("ok"));
        let phone = Phone::start(&format!("mobilecli {platform}"));
        let line = format!("agent task.toml {}", mock.flags("openai/m"));
        scratch.expect(0, &phone.runs(&line));
        let table = mock.seen()[0].text();
        assert_mentions(&table, r#"[1] text "Say \"hi\" \\ at=1,2 size=3x4""#);
        assert_mentions(&table, r#"[2] textbox "A \"b\"" value="c\"d""#);
    }
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_error_that_mobile_mcp_does_not_mark_is_still_one() {
    let phone = Phone::start("mobilecli gone");
    let result = Scratch::new().expect(3, &phone.runs("check"));
    assert_mentions(&result["error"], "`mobile_get_screen_size` failed");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_iphone_types_into_the_field_that_a_click_has_focused_and_into_no_other() {
    let scratch = Scratch::new();
    let page = "<input><input id=low style='position: fixed; inset: 50% 0 0; height: 50%'>";
    scratch.write(
        "task.toml",
        task("t", page, "script = \"low.value == 'hi'\""),
    );
    let mock = Mock::start(|request| match request.number {
        0 | 2 => Answer::Call("type", json!({"text": "hi"})),
        1 => Answer::Call("click", json!({"x": 100, "y": 1100})),
        _ => say("ok"),
    });
    let phone = Phone::start("wda");
    let line = format!("agent task.toml --out run {}", mock.flags("openai/m"));
    scratch.expect(0, &phone.runs(&line));
    let steps = &scratch.rows("run/trials.jsonl")[0]["steps"];
    assert_mentions(&steps[0]["effect"], "focus");
    assert_lacks(&steps[2]["effect"], "focus");
}

#[test]
fn a_device_says_before_the_run_what_it_cannot_do() {
    let scratch = Scratch::new();
    scratch.write("task.toml", TASK_ON_ANOTHER_SERVER);
    scratch.refuses(
        "agent task.toml --capture adb",
        "a page that optotype does not serve",
    );
    scratch.refuses(
        "agent app --task app.switch.1 --policy rollback --capture adb",
        "cannot restore",
    );
    scratch.refuses(
        "check --capture adb --serve-on 0.0.0.0",
        "the address that the phone is to open",
    );
}
