use std::io::{BufRead, BufReader};
use std::process::Child;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Scratch, codes, number};
use crate::tools::{command, python};

struct Listening {
    child: Child,
    origin: String,
}

impl Listening {
    fn start(scratch: &Scratch, flags: &str) -> Self {
        let mut child = scratch.start(&format!("listen --port 0 {flags}"));
        let first = BufReader::new(child.stderr.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            origin: first
                .split([' ', ','])
                .find(|word| word.starts_with("http"))
                .unwrap()
                .into(),
            child,
        }
    }

    fn post(&self, path: &str, body: String) -> u16 {
        let client = reqwest::blocking::Client::builder()
            .no_proxy()
            .build()
            .unwrap();
        client
            .post(format!("{}/v1/{path}", self.origin))
            .body(body)
            .send()
            .unwrap()
            .status()
            .as_u16()
    }

    /// Its exit status and its reports.
    fn end(self) -> (i32, Vec<Value>) {
        let output = self.child.wait_with_output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(!text.contains("sk-secret-key"));
        (
            output.status.code().unwrap(),
            text.lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect(),
        )
    }
}

#[test]
fn calibrate_recovers_the_convention_that_listen_is_given() {
    let scratch = Scratch::new();
    for (vendor, convention, order) in [("openai", "0-1000", "yx"), ("anthropic", "0-1", "xy")] {
        let listening = Listening::start(
            &scratch,
            &format!("--requests 1 --convention {convention} --order {order}"),
        );
        let flags = format!("--model {vendor}/m --base-url {}/v1", listening.origin);
        let result = scratch.expect(
            0,
            &format!("calibrate --screen desktop-1080p --max-edge 1440 --charts 1 --measure pointing {flags}"),
        );
        let pointing = &result["settings"][0]["pointing"];
        assert_eq!(
            (&pointing["convention"], &pointing["order"]),
            (&json!(convention), &json!(order))
        );
        assert!((number(&pointing["correction"][0]) - 1.0).abs() < 0.002);
        let (status, reports) = listening.end();
        assert_eq!(
            (status, &reports[0]["images"][0]["image"]["size"]),
            (0, &json!([1440, 810]))
        );
    }
}

#[test]
fn each_fault_of_a_request_gets_its_finding() {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen 2100x700@1 --out chart.png");
    let data = BASE64_STANDARD.encode(std::fs::read(scratch.path("chart.png")).unwrap());
    let source = |kind: &str, data: &str| json!({"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}});
    let in_url = json!([{"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{data}")}}]);
    let said = |model: &str, role: &str, content: Value| {
        json!({"model": model, "messages": [{"role": role, "content": content}]}).to_string()
    };
    let cases = [
        (
            "messages",
            said("m", "user", json!([source("image/png", &data)])),
            200,
            vec![],
        ),
        (
            "messages",
            said("m", "user", json!([source("image/jpeg", &data)])),
            200,
            vec!["wrong_media_type"],
        ),
        (
            "messages",
            said("m", "user", json!([source("image/png", &data[..400])])),
            200,
            vec!["image_unreadable"],
        ),
        (
            "messages",
            said(
                "m",
                "user",
                json!([{"type": "tool_result", "content": "saved"}]),
            ),
            200,
            vec!["image_lost"],
        ),
        (
            "messages",
            said(
                "claude-opus-4-6",
                "user",
                vec![source("image/png", &data); 21].into(),
            ),
            200,
            vec!["provider_limit", "provider_resizes"],
        ),
        (
            "chat/completions",
            said("m", "tool", in_url.to_string().into()),
            200,
            vec!["image_lost"],
        ),
        (
            "chat/completions",
            said("m", "tool", in_url),
            200,
            vec!["image_in_tool_message"],
        ),
        (
            "chat/completions",
            "[".repeat(100_000),
            400,
            vec!["bad_request"],
        ),
        (
            "responses",
            " ".repeat((64 << 20) + 1),
            413,
            vec!["bad_request"],
        ),
    ];
    let mut listening = Listening::start(&scratch, &format!("--requests {}", cases.len()));
    // Read as they come, since a full pipe would hold the answers back.
    let output = BufReader::new(listening.child.stdout.take().unwrap());
    let reports = std::thread::spawn(|| {
        output
            .lines()
            .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
            .collect::<Vec<Value>>()
    });
    for (path, body, status, _) in &cases {
        assert_eq!(listening.post(path, body.clone()), *status);
    }
    let reports = reports.join().unwrap();
    assert_eq!(
        reports.iter().map(codes).collect::<Vec<_>>(),
        cases.map(|case| case.3)
    );
    assert_eq!(
        (listening.end().0, &reports[4]["findings"][0]["severity"]),
        (1, &json!("fault"))
    );
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_official_clients_work_streamed_or_not() {
    let scratch = Scratch::new();
    let chart = scratch.expect(0, "render --screen wxga --out chart.png");
    let marker = chart["markers"]
        .as_array()
        .unwrap()
        .iter()
        .find(|marker| marker["label"] == "K")
        .unwrap();
    let listening = Listening::start(&scratch, "--requests 12");
    let line = format!(
        "{} {} chart.png",
        python("clients/official.py"),
        listening.origin
    );
    let output = command(&line)
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    let expected = format!("[{}, {}]\n", number(&marker["x"]), number(&marker["y"])).repeat(12);
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        expected,
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let (status, reports) = listening.end();
    assert_eq!(
        (
            status,
            reports
                .iter()
                .filter(|report| report["stream"] == true)
                .count()
        ),
        (0, 6)
    );
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_agents_own_faults_show_on_the_page() {
    let scratch = Scratch::new();
    for (fault, requests, expected) in [
        ("", 4, None),
        ("unconverted", 4, Some("click_missed")),
        ("stale", 4, Some("stale_frame")),
        ("drops", 2, Some("image_lost")),
    ] {
        let listening = Listening::start(&scratch, &format!("--clicks 2 --requests {requests}"));
        assert!(
            command(&format!(
                "{} {} {fault}",
                python("clients/agent.py"),
                listening.origin
            ))
            .status()
            .unwrap()
            .success()
        );
        let (status, reports) = listening.end();
        let mut found: Vec<&str> = reports.iter().flat_map(codes).collect();
        found.dedup();
        assert_eq!(
            (status, found),
            (expected.is_some().into(), Vec::from_iter(expected)),
            "{reports:#?}"
        );
        assert_eq!(
            reports
                .iter()
                .filter(|report| report["event"] == "click")
                .count(),
            requests - 2
        );
    }
}
