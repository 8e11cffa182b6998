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
    assert_eq!(codes(report), ["provider_resizes"]);
}

#[test]
fn a_history_is_named_while_it_grows_with_the_request_that_will_pass_the_limit() {
    let scratch = Scratch::new();
    let (shot, _) = chart(&scratch);
    let listening = Listening::start(&scratch, "--requests 4");
    for images in [2, 4, 6, 3] {
        let mut request = asking("", vec![shot.clone(); images]);
        request["model"] = "claude-haiku-4-5".into();
        listening.chat(request);
    }
    let reports = listening.end().reports;
    let named = reports
        .iter()
        .map(|each| codes(each).contains(&"history_grows"));
    assert_eq!(Vec::from_iter(named), [false, false, true, false]);
    // Request 50 would hold 100 images.
    assert_mentions(
        &reports[2]["findings"],
        "request 51 passes the provider's limit of 100",
    );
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
