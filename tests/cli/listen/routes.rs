//! Gemini's Interactions, Responses over a WebSocket, and clients that add no version.

use std::net::TcpListener;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};

use crate::listening::{KEY, Listening, asking, picture};
use crate::mock::{Answer, Mock};
use crate::support::{Scratch, assert_lacks, assert_mentions, codes, list, number};
use crate::tools::{command, python};

#[test]
fn a_client_that_adds_no_version_reaches_the_real_route() {
    let upstream = Mock::start(|_| Answer::Text("Hello.".into()));
    let flags = format!("--requests 1 --forward {}", upstream.origin());
    let listening = Listening::start(&Scratch::new(), &flags);
    listening.post("/messages", json!({"messages": []}));
    listening.end();
    assert_eq!(upstream.seen()[0].path, "/v1/messages");
}

struct KeepsHeaders<'a>(&'a mut String);

impl Callback for KeepsHeaders<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        *self.0 = format!("{:?}", request.headers());
        Ok(response)
    }
}

#[test]
fn a_forwarded_socket_is_audited_and_carries_only_the_servers_own_key() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", server.local_addr().unwrap());
    let replies = [
        json!({"type": "response.completed", "response": {"usage": {"input_tokens": 7}}}),
        json!({"type": "error", "status": 400, "error": {"message": "Invalid image."}}),
    ];
    let to_send = replies.clone();
    let serving = std::thread::spawn(move || {
        let mut headers = String::new();
        let (stream, _) = server.accept().unwrap();
        let mut socket = tungstenite::accept_hdr(stream, KeepsHeaders(&mut headers))
            .ok()
            .unwrap();
        for reply in to_send {
            socket.read().unwrap();
            socket.send(reply.to_string().into()).unwrap();
        }
        headers
    });
    let variables =
        format!("OPENAI_BASE_URL={origin}/v1 OPENAI_API_KEY={KEY} ANTHROPIC_API_KEY=the-judges");
    let flags = format!("--requests 2 --forward {origin}");
    let listening = Listening::with_variables(&Scratch::new(), &variables, &flags);

    let address = format!("{}/v1/responses", listening.origin.replace("http", "ws"));
    let mut request = address.into_client_request().unwrap();
    for (name, value) in [
        ("authorization", format!("Bearer {KEY}")),
        ("x-api-key", "the-judges".into()),
        ("x-listed", "a, openai-insecure-api-key.the-judges".into()),
    ] {
        request.headers_mut().insert(name, value.parse().unwrap());
    }
    let (mut socket, _) = tungstenite::connect(request).unwrap();
    for expected in replies {
        let create = json!({"type": "response.create", "input": "Hi."});
        socket.send(create.to_string().into()).unwrap();
        let reply: Value = serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap();
        assert_eq!(reply, expected);
    }
    let headers = serving.join().unwrap();
    assert_mentions(&headers, KEY);
    assert_lacks(&headers, "the-judges");
    let reports = listening.end().reports;
    assert_eq!(reports[0]["forwarded"]["input_tokens"], 7);
    assert_mentions(&reports[1]["findings"], "HTTP 400: Invalid image.");
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_vendors_clients_reach_the_stand_in_by_their_newer_routes_directly_or_forwarded() {
    let scratch = Scratch::new();
    let chart = scratch.expect(0, "render --screen wxga --out chart.png");
    let markers = list(&chart["markers"]);
    let marker = markers.iter().find(|each| each["label"] == "K").unwrap();
    let point = format!("[{}, {}]\n", number(&marker["x"]), number(&marker["y"]));

    let stand_in = Listening::start(&scratch, "--requests 14");
    let flags = format!("--requests 8 --forward {}", stand_in.origin);
    let forwarder = Listening::start(&scratch, &flags);
    for origin in [&stand_in.origin, &forwarder.origin] {
        let mut clients = command(&format!("{} {origin}", python("clients/newer_routes.py")));
        let output = clients.current_dir(scratch.path("")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{stderr}");
        assert_eq!(String::from_utf8_lossy(&output.stdout), point.repeat(6));
    }
    let ended = forwarder.end();
    assert_eq!(ended.summary(0)["forwarded"]["answered"], 8);
    for report in &ended.reports[..6] {
        assert!(number(&report["forwarded"]["input_tokens"]) > 1000.0);
    }
    assert_eq!(stand_in.end().status, 0);
}

#[test]
fn a_clouds_name_for_claude_brings_its_lower_limit() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen wxga --out chart.png");
    let mut heavy = scratch.bytes("chart.png");
    heavy.resize(4_000_000, 0);
    let listening = Listening::start(&scratch, "--requests 3");
    for model in [
        "claude-sonnet-4-5",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-5@20250929",
    ] {
        let mut request = asking("", vec![picture(&heavy)]);
        request["model"] = model.into();
        listening.chat(request);
    }
    let reports = listening.end().reports;
    let is_over = |report| codes(report).contains(&"provider_limit");
    assert_eq!(
        Vec::from_iter(reports.iter().map(is_over)),
        [false, true, true]
    );
}
