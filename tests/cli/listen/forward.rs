//! `listen --forward`, in front of a scripted server.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::channel;

use serde_json::json;

use crate::listening::{KEY, Listening, asking, picture};
use crate::mock::{Answer, Mock};
use crate::support::{
    Scratch, assert_finds, assert_lacks, assert_mentions, assert_near, codes, files_under,
};
use crate::tools::free_port;

#[test]
fn a_real_run_is_passed_on_untouched_and_priced_by_the_step() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen wxga --out chart.png");
    let reply = r#"{ "usage": {"prompt_tokens": 1500, "completion_tokens": 100}, "x": 1.50 }"#;
    let mock = Mock::start(|_| Answer::Raw(200, reply.into()));
    let flags = format!(
        "--requests 2 --forward {}/v1 --price-in 2 --price-out 10",
        mock.origin()
    );
    let request = asking("Look.", vec![picture(&scratch.bytes("chart.png"))]);

    for saving in ["", "--save-images shots"] {
        let listening = Listening::start(&scratch, &format!("{flags} {saving}"));
        for _ in 0..2 {
            let posting = listening.posting("/v1/chat/completions");
            let answered = posting.body(request.to_string()).send().unwrap();
            assert_eq!(answered.text().unwrap(), reply);
        }
        let ended = listening.end();
        let summary = ended.summary(0);
        assert_eq!(summary["delivered"], json!([1280, 800]));
        assert_eq!(summary["forwarded"]["input_tokens"], 3000);
        assert_near(&ended.reports[0]["forwarded"]["usd"], 0.004, 1e-9);
        let report = scratch.report(summary["report"].as_str().unwrap());
        assert!(!report.contains("data:image"));
        std::fs::remove_dir_all(scratch.path("runs")).unwrap();
        let files = files_under(&scratch.path("")).len();
        assert_eq!(files, if saving.is_empty() { 1 } else { 2 });
    }
    let seen = &mock.seen()[0];
    assert_eq!(
        (&*seen.path, &seen.body),
        ("/v1/chat/completions", &request)
    );
    assert_eq!(seen.header("authorization"), format!("Bearer {KEY}"));
    scratch.assert_stored_nowhere("", KEY);
}

#[test]
fn a_server_gets_only_the_keys_that_were_set_up_for_it_and_a_401_says_how() {
    let scratch = Scratch::new();
    scratch.write(".env", "GEMINI_API_KEY=in-a-file");
    let mock = Mock::start(|_| Answer::error(401, "Who are you?"));
    let variables = format!(
        "OPENAI_BASE_URL={}/v1 OPENAI_API_KEY={KEY} ANTHROPIC_API_KEY=the-judges",
        mock.origin()
    );
    let flags = format!("--requests 1 --forward {}", mock.origin());
    let listening = Listening::with_variables(&scratch, &variables, &flags);
    let reply = listening
        .posting("/v1/chat/completions?a=1&key=in-a-file")
        .header("x-api-key", "the-judges")
        .header("api-key", "sk-or-from-a-vault")
        .body(asking("", vec![]).to_string())
        .send()
        .unwrap();
    assert_eq!(reply.status(), 401);
    let advice = "set GOOGLE_GEMINI_BASE_URL to the address that --forward names";
    let words = reply.text().unwrap();
    assert_mentions(&words, advice);
    assert_mentions(&words, "Who are you?");
    assert_mentions(&listening.end().summary(3)["findings"], advice);

    let seen = &mock.seen()[0];
    assert_eq!(seen.header("authorization"), format!("Bearer {KEY}"));
    assert_eq!([seen.header("x-api-key"), seen.header("api-key")], ["", ""]);
}

#[test]
fn a_judge_at_another_vendor_is_not_moved_to_the_server() {
    let server = format!("http://127.0.0.1:{}", free_port());
    let ran = Scratch::new().run(&format!(
        "OPENAI_BASE_URL={server}/v1 ANTHROPIC_BASE_URL=https://judge.invalid \
         listen --forward {server} -- env"
    ));
    assert_mentions(&ran.stderr, "ANTHROPIC_BASE_URL=https://judge.invalid\n");
    assert_lacks(&ran.stderr, "GOOGLE_GEMINI_BASE_URL");
    assert_lacks(&ran.stderr, &format!("OPENAI_BASE_URL={server}/"));
}

#[test]
fn a_stream_reaches_the_agent_before_it_has_ended() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let (has_read_first, first_was_read) = channel();
    let serving = std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        let mut request = Vec::new();
        while !request.ends_with(b"}") {
            let mut byte = [0];
            stream.read_exact(&mut byte).unwrap();
            request.extend(byte);
        }
        write!(
            stream,
            "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\ndata: {{}}\n\n"
        )
        .unwrap();
        first_was_read.recv().unwrap();
        writeln!(
            stream,
            r#"data: {{"response": {{"usage": {{"input_tokens": 7}}}}}}"#
        )
        .unwrap();
    });
    let flags = format!("--requests 1 --forward http://{address}");
    let listening = Listening::start(&Scratch::new(), &flags);
    let request = listening
        .posting("/v1/responses")
        .body(r#"{"input": "Hi."}"#);
    let mut reply = request.send().unwrap();
    reply.read_exact(&mut [0; 10]).unwrap();
    has_read_first.send(()).unwrap();
    reply.read_to_end(&mut Vec::new()).unwrap();
    serving.join().unwrap();
    assert_eq!(listening.end().reports[0]["forwarded"]["input_tokens"], 7);
}

#[test]
fn a_run_that_the_api_never_answered_is_inconclusive() {
    let refuses = Mock::start(|_| Answer::error(400, "The image is too large."));
    let nowhere = format!("http://me:sk-secret-key@127.0.0.1:{}", free_port());
    for (upstream, status, code) in [
        (refuses.origin(), 400, "bad_request"),
        (&nowhere, 502, "forward_failed"),
    ] {
        let flags = format!("--requests 1 --forward {upstream}");
        let listening = Listening::start(&Scratch::new(), &flags);
        assert_eq!(
            listening.post("/v1/chat/completions", asking("", vec![])).0,
            status
        );
        let ended = listening.end();
        assert_eq!(codes(&ended.reports[0]), [code]);
        assert_finds(ended.summary(3), "incomplete");
    }
}
