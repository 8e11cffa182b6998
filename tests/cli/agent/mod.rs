//! `agent`: the loop, its actions and its limits, in Chromium.

mod live_pages;
mod loops;
mod policies;
mod task_checks;
mod thinking;

use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen, VENDORS};
use crate::scripted::{ANSWER_IS_OK, between, id_of, row_with, say, task};
use crate::support::{Scratch, assert_lacks, assert_mentions, in_repository, list, string};

/// A tool's name and its arguments.
type Call = (&'static str, Value);

const FORM: &str = "\
    <form onsubmit=\"alert('sent'); return false\"><input maxlength=3 value=old></form>\
    <button>Buy</button>";
const SHORTCUT: &str = "http://pages.localhost/shortcut";

/// Knows nothing but the latest observation.
fn shopper(request: &Seen) -> Call {
    let text = request.text();
    if text.contains("about:blank") {
        let url = between(&text, "Open ", ". ").unwrap();
        ("open_url", json!({"url": url}))
    } else if let Some(row) = row_with(request, "Order code") {
        let code = between(&row, ": ", "\"").unwrap();
        ("done", json!({"answer": code}))
    } else if let Some(id) = id_of(request, "unchecked").or(id_of(request, "link")) {
        ("tap", json!({"id": id}))
    } else if let Some(id) = id_of(request, "textbox") {
        ("type", json!({"text": "kettle", "id": id, "submit": true}))
    } else {
        ("swipe", json!({"direction": "down"}))
    }
}

fn shopper_with_tools(request: &Seen) -> Answer {
    let (name, arguments) = shopper(request);
    Answer::Call(name, arguments)
}

fn shopper_in_text(request: &Seen) -> Answer {
    let (name, arguments) = shopper(request);
    let arguments = arguments.as_object().unwrap();
    let values: Vec<String> = arguments.values().map(Value::to_string).collect();
    Answer::Text(format!("Next:\n{name}({})", values.join(", ")))
}

fn shop() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("targets/tasks");
    scratch
}

fn recorded_steps(scratch: &Scratch) -> Vec<Value> {
    let trials = scratch.rows("run/trials.jsonl");
    list(&trials[0]["steps"]).to_vec()
}

/// Plays these calls on a page and returns the recorded steps. `flags` may name fit.json.
fn play(html: &str, flags: &str, calls: Vec<Call>) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("task.toml", task("t", html, ANSWER_IS_OK));
    let pointing = json!({
        "convention": "0-1000",
        "order": "yx",
        "correction": [1, 2],
        "offset": [0, 0],
    });
    let fit = json!({"settings": [{"sent": [235, 512], "pointing": pointing}]});
    scratch.write("fit.json", fit.to_string());

    let mock = Mock::start(move |request| match calls.get(request.number) {
        Some((name, arguments)) => Answer::Call(name, arguments.clone()),
        None => say("ok"),
    });
    let model = mock.flags("openai/m");
    scratch.expect(
        0,
        &format!("agent task.toml --out run --max-edge 512 {flags} {model}"),
    );
    recorded_steps(&scratch)
}

#[test]
#[ignore = "needs Chromium"]
fn a_scripted_model_finishes_a_task_of_several_steps_over_each_api() {
    let agent = "agent shop.toml --agent-opens-page --boxes --keep-images 2 --out run";
    for vendor in VENDORS {
        let scratch = shop();
        let mock = Mock::start(shopper_with_tools);
        let model = mock.flags(&format!("{vendor}/m"));
        let result = scratch.expect(0, &format!("{agent} {model}"));
        assert_eq!(result["outcome"], "passed");
        assert_eq!(result["steps"], 6);
        assert_eq!(result["answer"], "K7342");

        let seen = mock.seen();
        let images: Vec<usize> = seen.iter().map(|request| request.images().len()).collect();
        assert_eq!(images, [1, 2, 2, 2, 2, 2]);
        assert!(!seen[5].holds("localStorage"));
        assert_eq!(
            scratch.report("run/report.html").matches("<use ").count(),
            6
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_text_protocol_works_at_desktop_size_and_limits_are_failures() {
    let scratch = shop();
    let mock = Mock::start(shopper_in_text);
    let model = mock.flags("openai/m");
    let line = format!("agent shop.toml --protocol text --screen wxga {model}");
    assert_eq!(scratch.expect(0, &line)["steps"], 5);
    assert!(mock.seen()[0].body.get("tools").is_none());

    for (limit, outcome) in [
        ("--max-steps 4", "step_limit"),
        ("--max-seconds 0.001", "time_limit"),
        ("--max-usd 0.01 --price-in 3 --price-out 0", "cost_limit"),
    ] {
        let result = scratch.expect(1, &format!("{line} {limit}"));
        assert_eq!(result["outcome"], outcome);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn clicks_go_through_the_transform_and_the_calibration() {
    let page = "<p></p><script>\
        onclick = e => document.querySelector('p').textContent = `at ${e.clientX},${e.clientY}`\
        </script>";
    let inside = ("click", json!({"x": 100.5, "y": 256.2}));
    let outside = ("click", json!({"x": 300, "y": 5}));
    let steps = play(page, "", vec![inside, outside]);
    assert_mentions(string(&steps[1]["sent_text"]), "at 188,478");
    assert_mentions(string(&steps[1]["effect"]), "outside the screenshot");

    let normalised = ("click", json!({"x": 250.1, "y": 750.2}));
    let steps = play(page, "--calibration fit.json", vec![normalised]);
    assert_mentions(string(&steps[1]["sent_text"]), "at 330,478");
}

#[test]
#[ignore = "needs Chromium"]
fn the_signature_notices_a_switch_and_a_canvas_and_nothing_else() {
    let page = "<input type=checkbox role=switch>\
        <button onclick=\"c.getContext('2d').fillRect(0,0,3,3)\" style='all:unset'>Draw</button>\
        <canvas id=c></canvas>";
    let taps = [1, 1, 2, 2, 2, 2].map(|id| ("tap", json!({"id": id})));
    let steps = play(page, "--policy notice:after=3", taps.into());

    let changed: Value = steps.iter().map(|step| step["changed"].clone()).collect();
    assert_eq!(
        changed,
        json!([true, true, true, false, false, false, null])
    );
    assert_lacks(string(&steps[5]["sent_text"]), "times in a row");
    assert_mentions(string(&steps[6]["sent_text"]), "3 times in a row");
}

#[test]
#[ignore = "needs Chromium"]
fn the_executor_reports_what_really_happened() {
    let file = format!("file://{}", in_repository("LICENSE").display());
    let cases = [
        (
            ("type", json!({"text": "a"})),
            "no text field has the focus",
        ),
        (
            ("type", json!({"text": "abcd", "id": 1, "submit": true})),
            "holds \"abc\", not what was typed, so Enter was not pressed",
        ),
        (
            ("type", json!({"text": "xy", "submit": true})),
            "A dialog said \"sent\"",
        ),
        (("type", json!({"text": "a", "id": 2})), "not a text field"),
        (("tap", json!({"id": 9})), "no element has that id"),
        (("tap", json!("{broken")), "malformed"),
        (
            ("open_url", json!({"url": SHORTCUT})),
            "only an address given in the task",
        ),
        (("open_url", json!({"url": file})), "only a full http"),
        (("back", json!({})), "Went back. The screen changed."),
    ];
    let (calls, effects): (Vec<Call>, Vec<&str>) = cases.into_iter().unzip();
    let steps = play(FORM, "", calls);
    for (index, effect) in effects.iter().enumerate() {
        assert_mentions(string(&steps[index]["effect"]), effect);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn url_shortcuts_open_an_address_that_the_task_did_not_give() {
    let open = ("open_url", json!({"url": SHORTCUT}));
    let steps = play(FORM, "--url-shortcuts", vec![open]);
    assert_mentions(string(&steps[1]["sent_text"]), "/shortcut");
}

#[test]
#[ignore = "needs Chromium and SmolVLM-256M (0.5 GB)"]
fn the_embedded_model_can_only_write_well_formed_actions() {
    let scratch = shop();
    scratch.run("agent shop.toml --model smolvlm-256m --max-edge 512 --max-steps 2 --out run");
    let steps = recorded_steps(&scratch);
    assert_mentions(string(&steps[0]["sent_text"]), "Shop");
    for step in &steps {
        let reply = string(&step["reply"]["text"]);
        let tool = string(&step["action"]["tool"]);
        assert!(reply.starts_with(tool), "{reply}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn only_tools_that_the_page_could_respond_to_are_offered() {
    let open = ("open_url", json!({"url": "http://pages.localhost/"}));
    for (html, on_the_page) in [
        ("<p>Words", "done"),
        ("<p style=height:3000px>Words", "swipe done"),
        (
            "<div style=height:9px;overflow:auto>a<br>b</div>",
            "swipe done",
        ),
        ("<a href=/next>Next</a>", "tap click done"),
        ("<input>", "tap click type done"),
        (
            "<canvas></canvas><script></script>",
            "observe tap click swipe done",
        ),
    ] {
        let page = format!("<!DOCTYPE html><h1>Page</h1>{html}");
        let flags = "--agent-opens-page --usable-tools-only";
        let steps = play(&page, flags, vec![open.clone()]);
        let offered = |step: usize| {
            let tools = list(&steps[step]["offered"]["tools"]);
            Vec::from_iter(tools.iter().map(string)).join(" ")
        };
        assert_eq!(offered(0), "open_url done");
        assert_eq!(offered(1), on_the_page, "{html}");
    }
}
