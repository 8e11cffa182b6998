//! The server as clients meet it: messages, transports and the queue.

use std::io::{BufRead, BufReader};
use std::process::Child;

use reqwest::blocking::Response;
use serde_json::{Value, json};

use super::examinee::{Client, Examinee};
use crate::support::{Ran, Scratch, assert_lacks, assert_mentions, list};
use crate::tools::{command, python};

struct HttpServer {
    process: Child,
    url: String,
}

impl HttpServer {
    fn start(scratch: &Scratch) -> Self {
        let mut process = scratch.start("exam mcp --http 0 --seed 1");
        let mut line = String::new();
        let mut stderr = BufReader::new(process.stderr.as_mut().unwrap());
        stderr.read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().unwrap().into();
        Self { process, url }
    }

    fn post(&self, header: (&str, &str), method: &str, params: Value) -> Response {
        let client = reqwest::blocking::Client::builder().no_proxy().build();
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let post = client.unwrap().post(&self.url).header(header.0, header.1);
        post.body(request.to_string()).send().unwrap()
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn a_bad_message_gets_an_error_and_the_exam_goes_on() {
    let scratch = Scratch::new();
    let mut client = Client::seeded(&scratch);
    let early = client.answer("12345");
    assert!(early.is_error);
    assert_mentions(early.text, "call `start_exam`");

    client.start();
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let after_it = client.exchange(&format!("{notification}\n{{ not JSON"));
    assert_eq!(after_it["error"]["code"], -32700);
    assert_eq!(
        client.request("resources/list", json!({}))["error"]["code"],
        -32601
    );
    assert_mentions(client.call("answer", json!({})).text, "needs `text`");
    assert_mentions(client.answer("NO IMAGE").text, "Question 2.");
}

#[test]
fn the_rules_do_not_rest_on_results_or_forbid_calling_tools_from_code() {
    let scratch = Scratch::new();
    let mut client = Client::seeded(&scratch);
    let greeting = client.request("initialize", json!({}));
    let instructions = &greeting["result"]["instructions"];
    assert_mentions(instructions, "NO IMAGE");
    assert_mentions(instructions, "its image as an image");
    assert_lacks(instructions, "no other tool");
    assert_lacks(client.start().text, "no other tool");
}

#[test]
fn over_http_each_session_has_its_own_exam_and_web_pages_are_refused() {
    let scratch = Scratch::new();
    let server = HttpServer::start(&scratch);
    assert_mentions(&server.url, "http://127.0.0.1:");
    let initialize = |origin| server.post(("origin", origin), "initialize", json!({}));
    assert_eq!(initialize("https://localhost.example").status(), 403);

    let [one, other] = [(); 2].map(|()| {
        let greeting = initialize("http://localhost:6274");
        greeting.headers()["mcp-session-id"]
            .to_str()
            .unwrap()
            .to_owned()
    });
    let call = |session: &str, name: &str| {
        let params = json!({ "name": name, "arguments": { "text": "NO IMAGE" } });
        server.post(("mcp-session-id", session), "tools/call", params)
    };
    assert_mentions(call(&one, "start_exam").text().unwrap(), "Question 1.");
    assert_mentions(call(&other, "answer").text().unwrap(), "no exam has begun");
    assert_mentions(call(&one, "answer").text().unwrap(), "Question 2.");
    assert_eq!(call("unknown", "answer").status(), 404);
}

#[test]
fn a_calibrations_queue_is_served_to_its_end() {
    let scratch = Scratch::new();
    let run = scratch.start("calibrate --model exam:queue --max-edge 768 --charts 2 --seed 1");
    let text = Client::connect(&scratch, "queue")
        .finish(|question, image| Examinee::PLAIN.reply(question, image));
    assert_mentions(text, "The exam has ended");
    let ran = Ran::of(run);
    let setting = &list(&ran.json["settings"])[0];
    assert_eq!(
        setting["pointing"]["points"], 36,
        "{}\n{setting:#}",
        ran.stderr
    );
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_official_python_sdk_finishes_the_exam_over_both_transports() {
    let scratch = Scratch::new();
    let server = HttpServer::start(&scratch);
    // In `auto` it asks for the newest revision, and falls back to the handshake.
    for (address, transport, mode) in [
        ("stdio", "stdio", "auto"),
        ("stdio", "stdio", "2026-07-28"),
        (&server.url, "http", "auto"),
    ] {
        let output = command(&python("clients/exam.py"))
            .args([env!("CARGO_BIN_EXE_optotype"), address, mode])
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let text = String::from_utf8_lossy(&output.stdout);
        assert_mentions(&text, &format!("Client: sdk-examinee 1, over {transport}"));
        assert_mentions(&text, "Use max edge 1024 for a 1920x1080 screenshot");
        assert_mentions(&text, "as if a 1920x1080 image were 1024x576");
    }
}
