use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen, VENDORS};
use crate::support::{Scratch, in_repository};

/// Knows nothing but the latest observation.
fn shopper(request: &Seen) -> (&'static str, Value) {
    let text = request.text();
    let row = |holding: &str| {
        text.lines()
            .find(|line| line.starts_with('[') && line.contains(holding))
    };
    let id = |holding: &str| {
        row(holding).map(|line| line[1..line.find(']').unwrap()].parse::<u32>().unwrap())
    };
    if text.contains("about:blank") {
        (
            "open_url",
            json!({"url": text.split("Open ").nth(1).unwrap().split(". ").next()}),
        )
    } else if let Some(line) = row("Order code") {
        (
            "done",
            json!({"answer": line.split(": ").nth(1).unwrap().trim_end_matches('"')}),
        )
    } else if let Some(id) = id("unchecked").or(id("link")) {
        ("tap", json!({"id": id}))
    } else if let Some(id) = id("textbox") {
        ("type", json!({"text": "kettle", "id": id, "submit": true}))
    } else {
        ("swipe", json!({"direction": "down"}))
    }
}

fn shop() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("targets/tasks");
    scratch
}

/// Plays these calls on a page and returns the recorded steps.
fn play(html: &str, flags: &str, calls: Vec<(&'static str, Value)>) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write(
        "task.toml",
        format!("[[task]]\nid = 't'\ninstruction = 'Go.'\nchecks = [{{ answer_word = 'ok' }}]\nhtml = '''{html}'''"),
    );
    scratch.write("fit.json", json!({"settings": [{"sent": [235, 512], "pointing": {"convention": "0-1000", "order": "yx", "correction": [1, 2], "offset": [0, 0]}}]}).to_string());
    let mock = Mock::start(move |request| {
        calls
            .get(request.number)
            .map_or(Answer::Text("ok".into()), |(name, arguments)| {
                Answer::Call(name, arguments.clone())
            })
    });
    scratch.expect(
        0,
        &format!(
            "agent task.toml --out run --max-edge 512 {flags} {}",
            mock.flags("openai/m")
        ),
    );
    scratch.rows("run/trials.jsonl")[0]["steps"]
        .as_array()
        .unwrap()
        .clone()
}

fn says(step: &Value, field: &str, words: &str) -> bool {
    step[field].as_str().unwrap().contains(words)
}

#[test]
#[ignore = "needs Chromium"]
fn a_scripted_model_finishes_a_task_of_several_steps_over_each_api() {
    for vendor in VENDORS {
        let mock = Mock::start(|request| Answer::Call(shopper(request).0, shopper(request).1));
        let scratch = shop();
        let result = scratch.expect(
            0,
            &format!(
                "agent shop.toml --agent-opens-page --boxes --keep-images 2 --out run {}",
                mock.flags(&format!("{vendor}/m"))
            ),
        );
        assert_eq!(
            (&result["outcome"], &result["steps"], &result["answer"]),
            (&json!("passed"), &json!(6), &json!("K7342"))
        );
        assert_eq!(
            mock.seen()
                .iter()
                .map(|request| request.images().len())
                .collect::<Vec<_>>(),
            [1, 2, 2, 2, 2, 2]
        );
        assert!(!mock.seen()[5].body.to_string().contains("localStorage"));
        assert_eq!(scratch.read("run/report.html").matches("<use ").count(), 6);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_text_protocol_works_at_desktop_size_and_limits_are_failures() {
    let mock = Mock::start(|request| {
        let (name, arguments) = shopper(request);
        let arguments: Vec<String> = arguments
            .as_object()
            .unwrap()
            .values()
            .map(Value::to_string)
            .collect();
        Answer::Text(format!("Next:\n{name}({})", arguments.join(", ")))
    });
    let (scratch, line) = (
        shop(),
        format!(
            "agent shop.toml --protocol text --screen wxga {}",
            mock.flags("openai/m")
        ),
    );
    assert_eq!(scratch.expect(0, &line)["steps"], 5);
    assert!(mock.seen()[0].body.get("tools").is_none());
    for (limit, outcome) in [
        ("--max-steps 4", "step_limit"),
        ("--max-seconds 0.001", "time_limit"),
        ("--max-usd 0.01 --price-in 3 --price-out 0", "cost_limit"),
    ] {
        assert_eq!(
            scratch.expect(1, &format!("{line} {limit}"))["outcome"],
            outcome
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn clicks_go_through_the_transform_and_the_calibration() {
    let page = "<p></p><script>onclick = e => document.querySelector('p').textContent = `at ${e.clientX},${e.clientY}`</script>";
    let steps = play(
        page,
        "",
        vec![
            ("click", json!({"x": 100.5, "y": 256.2})),
            ("click", json!({"x": 300, "y": 5})),
        ],
    );
    assert!(
        says(&steps[1], "sent_text", "at 188,478")
            && says(&steps[1], "effect", "outside the screenshot"),
        "{steps:?}"
    );
    let steps = play(
        page,
        "--calibration fit.json",
        vec![("click", json!({"x": 250.1, "y": 750.2}))],
    );
    assert!(says(&steps[1], "sent_text", "at 330,478"), "{steps:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_signature_notices_a_switch_and_a_canvas_and_nothing_else() {
    let page = "<input type=checkbox role=switch><button onclick=\"c.getContext('2d').fillRect(0,0,3,3)\" style='all:unset'>Draw</button><canvas id=c></canvas>";
    let steps = play(
        page,
        "--policy notice:after=3",
        [1, 1, 2, 2, 2, 2]
            .map(|id| ("tap", json!({"id": id})))
            .into(),
    );
    assert_eq!(
        steps
            .iter()
            .map(|step| step["changed"].clone())
            .collect::<Value>(),
        json!([true, true, true, false, false, false, null])
    );
    assert!(
        !says(&steps[5], "sent_text", "times in a row")
            && says(&steps[6], "sent_text", "3 times in a row")
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_executor_reports_what_really_happened() {
    let page = "<form onsubmit=\"alert('sent'); return false\"><input maxlength=3 value=old></form><button>Buy</button>";
    let calls = [
        ("type", json!({"text": "a"}), "no text field has the focus"),
        (
            "type",
            json!({"text": "abcd", "id": 1, "submit": true}),
            "holds \"abc\", not what was typed, so Enter was not pressed",
        ),
        (
            "type",
            json!({"text": "xy", "submit": true}),
            "A dialog said \"sent\"",
        ),
        ("type", json!({"text": "a", "id": 2}), "not a text field"),
        ("tap", json!({"id": 9}), "no element has that id"),
        ("tap", json!("{broken"), "malformed"),
        (
            "open_url",
            json!({"url": "http://pages.localhost/shortcut"}),
            "only an address given in the task",
        ),
        (
            "open_url",
            json!({"url": format!("file://{}", in_repository("LICENSE").display())}),
            "only a full http",
        ),
        ("back", json!({}), "Went back. The screen changed."),
    ];
    let steps = play(
        page,
        "",
        calls
            .iter()
            .map(|(name, arguments, _)| (*name, arguments.clone()))
            .collect(),
    );
    for (step, (_, _, words)) in steps.iter().zip(calls) {
        assert!(says(step, "effect", words), "{words}: {}", step["effect"]);
    }
    assert!(says(
        &play(
            page,
            "--url-shortcuts",
            vec![(
                "open_url",
                json!({"url": "http://pages.localhost/shortcut"})
            )]
        )[1],
        "sent_text",
        "/shortcut"
    ));
}

#[test]
#[ignore = "needs Chromium and SmolVLM-256M (0.5 GB)"]
fn the_embedded_model_can_only_write_well_formed_actions() {
    let scratch = shop();
    scratch.run("agent shop.toml --model smolvlm-256m --max-edge 512 --max-steps 2 --out run");
    let steps = scratch.rows("run/trials.jsonl")[0]["steps"]
        .as_array()
        .unwrap()
        .clone();
    assert!(says(&steps[0], "sent_text", "Shop"));
    assert!(steps.iter().all(|step| {
        step["reply"]["text"]
            .as_str()
            .unwrap()
            .starts_with(step["action"]["tool"].as_str().unwrap())
    }));
}
