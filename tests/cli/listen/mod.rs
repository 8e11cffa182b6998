//! `listen`, with our own client, the vendors' clients and a small agent.

mod agents;
mod by_element;
mod command;
mod forward;
mod payload;
mod real;
mod requests;
mod routes;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::listening::{Ended, Listening};
use crate::support::{Scratch, assert_near, codes, list, number};
use crate::tools::{command, python};

#[test]
fn calibrate_recovers_the_convention_that_listen_is_given() {
    let scratch = Scratch::new();
    let calibrate = "calibrate --screen desktop-1080p --max-edge 1440 \
        --charts 1 --measure pointing";
    for (vendor, convention, order) in [("openai", "0-1000", "yx"), ("anthropic", "0-1", "xy")] {
        let flags = format!("--requests 1 --convention {convention} --order {order}");
        let listening = Listening::start(&scratch, &flags);
        let model = format!("--model {vendor}/m --base-url {}/v1", listening.origin);
        let result = scratch.expect(0, &format!("{calibrate} {model}"));
        let pointing = &result["settings"][0]["pointing"];
        assert_eq!(pointing["convention"], convention);
        assert_eq!(pointing["order"], order);
        assert_near(&pointing["correction"][0], 1.0, 0.002);

        let ended = listening.end();
        assert_eq!(ended.status, 0);
        let image = &ended.reports[0]["images"][0]["image"];
        assert_eq!(image["size"], json!([1440, 810]));
    }
}

struct Request {
    route: &'static str,
    body: String,
    status: u16,
    codes: &'static [&'static str],
}

fn from_the_user(model: &str, blocks: Vec<Value>, codes: &'static [&str]) -> Request {
    let body = json!({"model": model, "messages": [{"role": "user", "content": blocks}]});
    let is_refused = |code: &&str| ["image_unreadable", "provider_limit"].contains(code);
    Request {
        route: "messages",
        body: body.to_string(),
        status: if codes.iter().any(is_refused) {
            400
        } else {
            200
        },
        codes,
    }
}

fn from_a_tool(content: Value, codes: &'static [&str]) -> Request {
    let body = json!({"model": "m", "messages": [{"role": "tool", "content": content}]});
    Request {
        route: "chat/completions",
        body: body.to_string(),
        status: 200,
        codes,
    }
}

fn rejected(route: &'static str, body: String, status: u16) -> Request {
    Request {
        route,
        body,
        status,
        codes: &["bad_request"],
    }
}

fn image_block(media_type: &str, data: &str) -> Value {
    let source = json!({"type": "base64", "media_type": media_type, "data": data});
    json!({"type": "image", "source": source})
}

/// A sound request, and then one for each fault. `data` is a PNG in Base64.
fn requests_with(data: &str) -> [Request; 9] {
    let sound = image_block("image/png", data);
    let mislabelled = image_block("image/jpeg", data);
    let cut_short = image_block("image/png", &data[..400]);
    let no_image = json!({"type": "tool_result", "content": "saved"});
    let url = format!("data:image/png;base64,{data}");
    let in_url = json!([{"type": "image_url", "image_url": {"url": url}}]);
    [
        from_the_user("m", vec![sound.clone()], &[]),
        from_the_user("m", vec![mislabelled], &["wrong_media_type"]),
        from_the_user("m", vec![cut_short], &["image_unreadable"]),
        from_the_user("m", vec![no_image], &["image_lost"]),
        from_the_user(
            "claude-opus-4-6",
            vec![sound; 21],
            &["provider_limit", "provider_resizes"],
        ),
        from_a_tool(in_url.to_string().into(), &["image_lost"]),
        from_a_tool(in_url, &["image_in_tool_message"]),
        rejected("chat/completions", "[".repeat(100_000), 400),
        rejected("responses", " ".repeat((64 << 20) + 1), 413),
    ]
}

#[test]
fn each_fault_of_a_request_gets_its_finding() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 2100x700@1 --out chart.png");
    let requests = requests_with(&BASE64_STANDARD.encode(scratch.bytes("chart.png")));
    let expected = requests.each_ref().map(|request| request.codes);

    let listening = Listening::start(&scratch, &format!("--requests {}", requests.len()));
    for request in requests {
        let path = format!("/v1/{}", request.route);
        assert_eq!(listening.post(&path, request.body).0, request.status);
    }
    let ended = listening.end();
    let found: Vec<Vec<&str>> = ended.reports.iter().map(codes).collect();
    assert_eq!(found, expected);
    assert_eq!(ended.status, 1);
    assert_eq!(ended.reports[4]["findings"][0]["severity"], "fault");
}

/// A marker of a 1280x800 chart, as a model that sees this frame would give it.
fn point_in(marker: &Value, [width, height]: [f64; 2]) -> String {
    let x = number(&marker["x"]) * width / 1280.0;
    let y = number(&marker["y"]) * height / 800.0;
    format!("[{x:.0}, {y:.0}]")
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_official_clients_work_streamed_or_not() {
    let scratch = Scratch::new();
    let chart = scratch.expect(0, "render --screen wxga --out chart.png");
    let markers = list(&chart["markers"]);
    let marker = markers.iter().find(|each| each["label"] == "K").unwrap();
    let point_in = |frame| format!("{}\n", point_in(marker, frame));
    // gpt-4o sees a short side of 768, and Claude sees this chart whole.
    let points = point_in([1228.0, 768.0]).repeat(8) + &point_in([1280.0, 800.0]).repeat(4);

    let listening = Listening::start(&scratch, "--requests 12");
    let script = python("clients/official.py");
    let mut clients = command(&format!("{script} {} chart.png", listening.origin));
    let output = clients.current_dir(scratch.path("")).output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(stdout, points, "{stderr}");

    let Ended {
        status, reports, ..
    } = listening.end();
    assert_eq!(status, 0);
    let streamed = reports.iter().filter(|report| report["stream"] == true);
    assert_eq!(streamed.count(), 6);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_agents_own_faults_show_on_the_page() {
    let scratch = Scratch::new();
    let script = python("clients/agent.py");
    for (fault, requests, expected) in [
        ("", 4, None),
        ("unconverted", 4, Some("click_missed")),
        ("stale", 4, Some("stale_frame")),
        ("drops", 2, Some("image_lost")),
    ] {
        let listening = Listening::start(&scratch, &format!("--clicks 2 --requests {requests}"));
        let mut agent = command(&format!("{script} {} {fault}", listening.origin));
        assert!(agent.status().unwrap().success());

        let Ended {
            status, reports, ..
        } = listening.end();
        let mut found: Vec<&str> = reports.iter().flat_map(codes).collect();
        found.dedup();
        assert_eq!(found, expected.as_slice(), "{reports:#?}");
        assert_eq!(status, i32::from(expected.is_some()));
        let clicks = reports.iter().filter(|report| report["event"] == "click");
        assert_eq!(clicks.count(), requests - 2);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_clients_of_gemini_ollama_azure_and_openrouter_find_it_by_their_variables() {
    let scratch = Scratch::new();
    let chart = scratch.expect(0, "render --screen wxga --out chart.png");
    let markers = list(&chart["markers"]);
    let marker = markers.iter().find(|each| each["label"] == "K").unwrap();
    // Gemini answers in thousandths, with y first where the axes are not named.
    let named = point_in(marker, [1000.0; 2]);
    let [x, y] = [number(&marker["x"]) / 1.28, number(&marker["y"]) / 0.8];
    let y_first = format!("[{y:.0}, {x:.0}]");
    let mut points = vec![named.clone(), y_first, named];
    points.extend(vec![point_in(marker, [1280.0, 800.0]); 5]);

    let clients = python("clients/other_apis.py");
    let ran = scratch.run(&format!("listen --timeout 300 -- {clients} {{base_url}}"));
    let said = Vec::from_iter(ran.stderr.lines().filter(|line| line.starts_with('[')));
    assert_eq!(said, points, "{}", ran.stderr);
    assert!(ran.stderr.contains("counted"), "{}", ran.stderr);
}
