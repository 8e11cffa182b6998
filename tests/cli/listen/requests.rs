//! What `listen` makes of single requests, and of a run of them.

use serde_json::{Value, json};

use crate::listening::{Listening, asking, picture};
use crate::support::{Scratch, assert_mentions, codes, list, number};

/// A chart of 1280x800, and its marker K.
fn chart(scratch: &Scratch) -> (Value, [f64; 2]) {
    let chart = scratch.expect(0, "render --screen wxga --out chart.png");
    let markers = list(&chart["markers"]);
    let marker = markers.iter().find(|each| each["label"] == "K").unwrap();
    let place = [number(&marker["x"]), number(&marker["y"])];
    (picture(&scratch.bytes("chart.png")), place)
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

/// A history in which each step brought this screenshot.
fn after_steps(shot: &Value, steps: usize) -> Value {
    let step = [
        json!({"role": "assistant", "content": "Next."}),
        json!({"role": "user", "content": [shot]}),
    ];
    json!({"model": "m", "messages": vec![step; steps].concat()})
}

#[test]
fn a_chain_of_responses_is_one_conversation() {
    let scratch = Scratch::new();
    let (shot, [x, y]) = chart(&scratch);
    let listening = Listening::start(&scratch, "--requests 3");
    let mut request = json!({"tools": [{"type": "computer"}], "input": "Click marker K."});
    let mut items = Vec::new();
    for _ in 0..3 {
        let (_, reply) = listening.post("/v1/responses", &request);
        items.push(reply["output"][0].clone());
        let output = json!({"type": "computer_screenshot", "image_url": shot["image_url"]["url"]});
        request["previous_response_id"] = reply["id"].clone();
        request["input"] = json!([{"type": "computer_call_output", "output": output}]);
    }
    assert_eq!(items[0]["actions"], json!([{"type": "screenshot"}]));
    let click = json!({"type": "click", "button": "left", "x": x as i64, "y": y as i64});
    assert_eq!([&items[1]["action"], &items[1]["actions"][0]], [&click; 2]);
    assert_eq!(items[2]["type"], "message");
    assert_eq!(listening.end().status, 0);
}

#[test]
fn a_template_is_filled_in_the_units_that_the_prompt_states() {
    let scratch = Scratch::new();
    let (shot, [x, y]) = chart(&scratch);
    let flags = "--requests 1 --reply-template '{\"at\": \"{label} {y} {x}\"}'";
    let listening = Listening::start(&scratch, flags);
    let prompt = "Coordinates are normalized to 0-1000.";
    let said = listening.chat(asking(prompt, vec![text("Click marker K."), shot]));
    let [x, y] = [x / 1.28, y / 0.8].map(f64::round);
    assert_eq!(said["content"], format!(r#"{{"at": "K {y} {x}"}}"#));
    listening.end();
    scratch.refuses("listen --reply-template CLICK", "needs {x} and {y}");
}

#[test]
fn a_planners_request_needs_no_image_but_some_request_must_have_one() {
    let scratch = Scratch::new();
    let (shot, _) = chart(&scratch);
    let planning = asking("Make a plan.", vec![text("Click marker K.")]);
    for (second, status) in [(asking("", vec![shot]), 0), (planning.clone(), 1)] {
        let listening = Listening::start(&scratch, "--requests 2");
        listening.chat(planning.clone());
        listening.chat(second);
        let ended = listening.end();
        assert!(codes(&ended.reports[0]).is_empty());
        assert_eq!(ended.status, status);
    }
}

#[test]
fn each_image_is_held_to_the_rule_for_its_own_detail() {
    let scratch = Scratch::new();
    let (original, _) = chart(&scratch);
    let mut low = original.clone();
    low["image_url"]["detail"] = "low".into();
    let listening = Listening::start(&scratch, "--requests 1");
    let mut request = asking("", vec![original, low]);
    request["model"] = "gpt-6-sol".into();
    listening.chat(request);

    let report = &listening.end().reports[0];
    assert_eq!(
        report["images"][0]["predicted"]["delivered"],
        json!([1280, 800])
    );
    assert_eq!(
        report["images"][1]["predicted"]["delivered"],
        json!([512, 320])
    );
    assert_eq!(codes(report), ["provider_resizes", "image_sent_twice"]);
}

#[test]
fn a_history_is_named_while_it_grows_with_the_request_that_will_pass_the_limit() {
    let scratch = Scratch::new();
    let (shot, _) = chart(&scratch);
    let listening = Listening::start(&scratch, "--requests 5");
    for images in [6, 8, 10, 12, 3] {
        let mut request = after_steps(&shot, images);
        request["model"] = "claude-haiku-4-5".into();
        listening.chat(request);
    }
    let reports = listening.end().reports;
    let named = reports
        .iter()
        .map(|each| codes(each).contains(&"history_grows"));
    assert_eq!(Vec::from_iter(named), [false, false, false, true, false]);
    // Request 48 would hold 100 images.
    assert_mentions(
        &reports[3]["findings"],
        "request 49 passes the provider's limit of 100",
    );
}

#[test]
fn a_history_that_stops_growing_is_not_named() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 800x600@1 --out chart.png");
    let shot = picture(&scratch.bytes("chart.png"));
    let capped = [7, 8, 9, 9];
    let cut_back = [14, 10, 11, 12];
    let stands_still = [10, 11, 12, 12, 12, 12, 12, 12];
    for counts in [&capped[..], &cut_back, &stands_still] {
        let listening = Listening::start(&scratch, &format!("--requests {}", counts.len()));
        for &images in counts {
            listening.chat(after_steps(&shot, images));
        }
        let last = listening.end().reports.pop().unwrap();
        assert!(codes(&last).is_empty(), "{counts:?}");
    }
}

#[test]
fn a_model_answers_in_its_own_units_and_order_unless_the_prompt_asks_for_others() {
    let scratch = Scratch::new();
    let (shot, [x, y]) = chart(&scratch);
    let [across, down] = [x / 1.28, y / 0.8];
    let cases = [
        ("qwen3-vl-8b-instruct", "", [across, down]),
        ("ui-tars-7b-dpo", "", [across, down]),
        (
            "ui-tars-1.5-7b",
            "",
            [x * 1288.0 / 1280.0, y * 812.0 / 800.0],
        ),
        ("gemini-3-flash", "", [down, across]),
        ("gemini-3-flash", "Give [x, y].", [across, down]),
        (
            "gemini-3-flash",
            "Give [x, y] as pixel coordinates.",
            [x, y],
        ),
        ("gpt-4o", "", [x * 1228.0 / 1280.0, y * 768.0 / 800.0]),
        (
            "gpt-4o",
            "Coordinates are normalized to 0-1000.",
            [across, down],
        ),
    ];
    let listening = Listening::start(&scratch, &format!("--requests {}", cases.len()));
    for (model, prompt, expected) in cases {
        let mut request = asking(prompt, vec![text("Click marker K."), shot.clone()]);
        request["model"] = model.into();
        let said = listening.chat(request)["content"].to_string();
        let numbers = said.split(|letter: char| !letter.is_ascii_digit());
        let numbers = Vec::from_iter(numbers.filter_map(|word| word.parse::<f64>().ok()));
        let is_near = (0..2).all(|axis| (numbers[axis] - expected[axis]).abs() <= 1.0);
        assert!(is_near, "{model}, {prompt}: {said}");
    }
    listening.end();
}

#[test]
fn a_users_file_may_say_how_a_model_points() {
    let scratch = Scratch::new();
    let (shot, [x, y]) = chart(&scratch);
    let entry = "[[pointing]]\nconvention = '0-1000'\norder = 'yx'\ndate = ''\nsource = ''\n";
    scratch.write("own.toml", entry);
    scratch.refuses("listen --providers own.toml", "`models` or `rules`");

    scratch.write("own.toml", format!("{entry}models = '^m$'"));
    let listening = Listening::start(&scratch, "--requests 1 --providers own.toml");
    let said = listening.chat(asking("", vec![text("Click marker K."), shot]));
    let [across, down] = [x / 1.28, y / 0.8].map(f64::round);
    assert_mentions(&said["content"], &format!("[{down},{across}]"));
    listening.end();
}

#[test]
fn each_api_refuses_in_its_own_shape_unless_the_fault_is_allowed() {
    let scratch = Scratch::new();
    let damaged = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let chat = asking("", vec![damaged]);
    let part = json!({"inlineData": {"mimeType": "image/png", "data": "AAAA"}});
    let gemini = json!({"contents": [{"role": "user", "parts": [part]}]});
    let listening = Listening::start(&scratch, "--requests 4");
    let refused = |path: &str, body: &Value| {
        let (status, reply) = listening.post(path, body);
        assert_eq!(status, 400, "{path}");
        reply
    };
    let openais = refused("/v1/chat/completions", &chat);
    assert_eq!(openais["error"]["type"], "invalid_request_error");
    assert_eq!(openais["type"], Value::Null);
    assert_eq!(refused("/v1/messages", &chat)["type"], "error");
    let googles = refused("/v1beta/models/m:generateContent", &gemini);
    assert_eq!(googles["error"]["status"], "INVALID_ARGUMENT");
    assert!(refused("/api/chat", &chat)["error"].is_string());
    assert_eq!(listening.end().status, 1);

    let listening = Listening::start(&scratch, "--requests 1 --allow image_unreadable");
    assert_eq!(listening.post("/v1/messages", &chat).0, 200);
    listening.end();
}

#[test]
fn a_tool_may_state_the_size_that_the_model_sees() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 1440x900@1 --out chart.png");
    let mut request = asking("", vec![picture(&scratch.bytes("chart.png"))]);
    request["model"] = "claude-sonnet-4-6".into();
    let listening = Listening::start(&scratch, "--requests 2");
    for [width, height] in [[1389, 868], [1280, 800]] {
        request["tools"] = json!([{"type": "computer_20251124", "name": "computer",
            "display_width_px": width, "display_height_px": height}]);
        listening.post("/v1/messages", &request);
    }
    let reports = listening.end().reports;
    let is_wrong = reports.iter().map(|it| codes(it).contains(&"wrong_claim"));
    assert_eq!(Vec::from_iter(is_wrong), [false, true]);
}

#[test]
fn another_route_is_reported_without_its_query() {
    let listening = Listening::start(&Scratch::new(), "--requests 1");
    let (status, _) = listening.post("/v1/embeddings?key=sk-secret-key", "{}");
    assert_eq!(status, 404);
    listening.post("/v1/messages", "");
    let report = &listening.end().reports[0];
    assert_eq!(report["path"], "/v1/embeddings");
    assert_eq!(codes(report), ["unknown_route"]);
}

#[test]
fn a_request_that_comes_too_late_does_not_keep_it_from_ending() {
    let listening = Listening::start(&Scratch::new(), "--requests 1");
    listening.post("/v1/messages", "");
    let late = listening.posting("/v1/messages").send();
    assert!(!late.is_ok_and(|reply| reply.status().is_success()));
    assert_eq!(listening.end().reports.len(), 1);
}
