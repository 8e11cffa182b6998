//! One contract, on every device. The phones and their servers are fakes over real Chromium.

use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen};
use crate::support::{Scratch, codes};
use crate::tools::{Phone, devtools, fake_server, playwright, python};

const TYPED: &str = "it's 5%s & more";
const FIRST_PAGE: &str =
    "<!doctype html><meta name=viewport content='width=device-width'><h1>First</h1>
<input type=checkbox role=switch aria-label=Wrap onchange='localStorage.wrap = this.checked'>
<form onsubmit='localStorage.sent = this[0].value; return false'><input aria-label=Note></form>
<a href=second.html>Next</a><div style='height: 3000px'></div>
<script>onscroll = () => localStorage.scrolled = scrollY > 100</script>";
const TASK: &str = r#"[[task]]
id = "contract"
instruction = "Go."
site = "site"
setup = [{ script = "localStorage.visits = Number(localStorage.visits ?? 0) + 1" }]
checks = [
    { script = "localStorage.visits == 1 && localStorage.wrap == 'true' && localStorage.scrolled == 'true'" },
    { script = "localStorage.sent == \"it's 5%s & more\" && document.compatMode == 'CSS1Compat'" },
    { page_contains = "First" },
]"#;

fn id_of(request: &Seen, words: &str) -> Value {
    let text = request.text();
    let row = text
        .lines()
        .find(|line| line.starts_with('[') && line.contains(words));
    row.map_or(json!(text), |row| row[1..row.find(']').unwrap()].into())
}

/// `before` goes ahead of the command. A tool that can only append is not asked to replace text.
fn keeps_the_contract(before: &str, device: &str, replaces: bool) {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("site")).unwrap();
    scratch.write("site/index.html", FIRST_PAGE);
    scratch.write("site/second.html", "<!doctype html><h1>Second</h1>");
    scratch.write("task.toml", TASK);
    playwright(&scratch, 86);
    let mock = Mock::start(move |request| match request.number {
        0 => Answer::Call(
            "tap",
            json!({"id": id_of(request, "switch \"Wrap\" unchecked")}),
        ),
        1 => Answer::Call(
            "type",
            json!({"id": id_of(request, "textbox"), "text": if replaces { "old" } else { "" }}),
        ),
        2 => Answer::Call(
            "type",
            json!({"id": id_of(request, "textbox"), "text": TYPED, "submit": true}),
        ),
        3 => Answer::Call("tap", json!({"id": id_of(request, "\"Next\"")})),
        4 => Answer::Call("back", json!({})),
        5 => Answer::Call("swipe", json!({"direction": "down"})),
        _ => Answer::Text("ok".into()),
    });
    let ran = scratch.run(&format!(
        "{before} agent task.toml --out run {} {device}",
        mock.flags("openai/m")
    ));
    let texts: Vec<String> = mock.seen().iter().map(Seen::text).collect();
    assert_eq!(
        ran.json["outcome"],
        "passed",
        "{device}\n{}\n{}\n{texts:#?}\n{}",
        ran.stderr,
        ran.json,
        scratch.read("run/trials.jsonl").matches("Not done").count()
    );
    assert!(
        !texts[1].contains("unchecked")
            && texts[4].contains("Second")
            && !texts[4].contains("Wrap"),
        "{texts:#?}"
    );
    assert!(
        !texts.concat().contains("127.0.0.1")
            && mock
                .seen()
                .iter()
                .all(|request| !request.images().is_empty())
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn browsers_keep_the_contract() {
    keeps_the_contract("", "", true);
    keeps_the_contract(
        "",
        &format!("--mcp playwright -- {}", playwright(&Scratch::new(), 86)),
        true,
    );
    keeps_the_contract(
        "",
        &format!("--screen wxga --mcp chrome-devtools -- {}", devtools(13)),
        true,
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn phones_keep_the_contract() {
    for phone in ["wda", "adb"].into_iter().map(Phone::start) {
        keeps_the_contract(&phone.path, &phone.capture, true);
    }
    keeps_the_contract("", &fake_server("phoneshell"), true);
    keeps_the_contract("", &fake_server("mobile"), false);
}

#[test]
fn a_device_says_before_the_run_what_it_cannot_do() {
    let scratch = Scratch::new();
    scratch.write(
        "task.toml",
        "[[task]]\nid = 't'\ninstruction = 'Go.'\nurl = 'http://127.0.0.1:9/'\nchecks = [{ page_contains = 'x' }]",
    );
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

/// The shipped plan, with a fake for the phone and the first two pages served here in place of the web's.
#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_phoneshell_plan_sets_each_arms_edge_and_stops_at_a_spoiler() {
    let scratch = Scratch::new();
    let shipped = |name: &str| {
        std::fs::read_to_string(crate::support::in_repository(&format!(
            "calibration/{name}"
        )))
        .unwrap()
    };
    for folder in ["bin", "runtime"] {
        std::fs::create_dir(scratch.path(folder)).unwrap();
    }
    scratch.write(
        "runtime/config.yaml",
        "device:\r\n  passcode: '918273'\r\nbrain:\r\n  screenshot_max_edge: 7 # px\r\n",
    );
    scratch.write("phoneshell-edge.py", shipped("phoneshell-edge.py"));
    let edge = "$(tr -d '\\r' < runtime/config.yaml | sed -n 's/.*edge: \\([0-9]*\\).*/\\1/p')";
    scratch.write(
        "bin/phoneshell",
        format!(
            "#!/bin/sh\nexec {} phoneshell $FAULT edge={edge}",
            python("fakes/server.py")
        ),
    );
    std::fs::set_permissions(
        scratch.path("bin/phoneshell"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let task = |stratum: &str| {
        format!(
            "[[task]]\nid = '{stratum}'\nstratum = '{stratum}'\ninstruction = 'Read.'\nhtml = '<p>PEAR'\nchecks = [{{ answer_word = 'pear' }}]\n"
        )
    };
    scratch.write("two.toml", task("pixels") + &task("text"));
    scratch.write(
        "plan.toml",
        shipped("phoneshell.toml").replace("\"phoneshell-probes\"", "\"two.toml\""),
    );
    let mock = Mock::start(|request| match request.text() {
        text if text.contains("PEAR") => Answer::Text("pear".into()),
        _ => Answer::Call("open_url", json!({"url": "http://pages.localhost/"})),
    });
    let line = format!(
        "PHONESHELL_REPO={} experiment run plan.toml {}",
        scratch.path("").display(),
        mock.flags("openai/m")
    );
    // This reader needs no picture, so the gate on the no-image arm must fail.
    assert_eq!(
        codes(&scratch.expect(1, &format!("{line} --out run"))),
        ["gate_failed"]
    );
    for row in scratch.rows("run/trials.jsonl") {
        let height = row["arm"]
            .as_str()
            .unwrap()
            .parse::<u32>()
            .ok()
            .map(|edge| if edge == 512 { 512 } else { 1535 });
        assert_eq!(
            (&row["outcome"], &row["steps"][1]["image"]["size"][1]),
            (&json!("passed"), &json!(height))
        );
    }
    assert!(
        scratch
            .read("runtime/config.yaml")
            .starts_with("device:\r\n  passcode: '918273'\r\n")
    );
    assert!(
        crate::support::files_under(&scratch.path("run"))
            .iter()
            .all(
                |file| !String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("'918273'")
            )
    );

    let spoiled = scratch.expect(1, &format!("FAULT=blind {line} --out blind"));
    assert!(
        spoiled["status"] == "no verdict"
            && spoiled["findings"]
                .to_string()
                .contains("blind.enabled: false")
    );
    // With one server for two trials in a row, the second gets no picture.
    scratch.write(
        "plan.toml",
        scratch
            .read("plan.toml")
            .replace("fresh_server = true", "")
            .replace("{edge}", "512")
            .replace("max_edge = 1536", "max_edge = 512"),
    );
    assert!(
        scratch.expect(1, &format!("{line} --out shared"))["findings"]
            .to_string()
            .contains("fresh_server = true")
    );
}
