//! `listen` with a real model's part played by scripts that see only the pixels.

use std::time::Duration;

use serde_json::{Value, json};

use crate::listening::{Ended, KEY, Listening, asking, picture};
use crate::mock::{Answer, Mock, Seen};
use crate::support::{
    Scratch, assert_finds, assert_lacks, assert_mentions, assert_near, codes, list, string,
};
use crate::tools::python;

const EXAM: &str = "--model exam:queue";

/// The middle of the red ring, in a copy of the image that has this width.
fn ring_in(file: &[u8], width: u32) -> Option<[f64; 2]> {
    let image = image::load_from_memory(file).unwrap();
    let pixels = image.thumbnail(width, u32::MAX).into_rgb8();
    let red = pixels
        .enumerate_pixels()
        .filter(|(_, _, it)| it[0] > 180 && it[1] < 90);
    let (xs, ys): (Vec<u32>, Vec<u32>) = red.map(|(x, y, _)| (x, y)).unzip();
    let middle = |all: Vec<u32>| Some(f64::from(all.iter().min()? + all.iter().max()? + 1) / 2.0);
    Some([middle(xs)?, middle(ys)?])
}

/// It sees the image at this width, points a few pixels off, and once at another marker.
fn model_that_sees(width: u32) -> Mock {
    Mock::start(move |seen: &Seen| {
        let Some([x, y]) = ring_in(&seen.images()[0], width) else {
            return Answer::Text("Done.".into());
        };
        let off = [2.0, -3.0, 1.0, 3.0, -2.0, 0.0, -1.0][seen.number % 7];
        Answer::Text(match seen.number {
            5 => json!([450, 50]).to_string(),
            _ => json!([x + off, y - off]).to_string(),
        })
    })
}

/// Plays the page, and an agent that clicks what it is told and never ends.
fn clicked_through(upstream: &Mock, model: &str, screen: &str) -> Ended {
    let (scratch, origin) = (Scratch::new(), upstream.origin());
    let flags = format!("--forward {origin} --price-in 3 --price-out 15 -- sleep 600");
    let listening = Listening::start(&scratch, &flags);
    let mut shown = listening.get(&format!("/picture/0/{screen}"));
    for chart in 0.. {
        let next = listening.get(&format!("/picture/{}/{screen}", chart + 1));
        let mut request = asking("Do what the page says.", vec![picture(&shown)]);
        request["model"] = model.into();
        let said = listening.chat(request);
        let Ok([x, y]) = serde_json::from_str::<[f64; 2]>(string(&said["content"])) else {
            break;
        };
        let click = json!({"chart": chart, "screen": screen, "at": {"x": x, "y": y}});
        listening.post("/.optotype/click", click);
        shown = next;
    }
    listening.end()
}

#[test]
fn a_real_models_scatter_and_wrong_marker_pass_and_the_run_ends_with_its_cost() {
    let ended = clicked_through(&model_that_sees(800), "m", "800x600@1");
    let summary = ended.summary(0);
    assert!(codes(summary).is_empty(), "{summary}");
    assert_eq!(list(&summary["clicks"]).len(), 8);
    assert_eq!(summary["agreeing_clicks"], 7);
    assert_near(&summary["round_trip"][0], 1.0, 0.01);
    let a_step = (800.0 * 3.0 + 40.0 * 15.0) / 1e6;
    assert_near(&summary["forwarded"]["usd"], 9.0 * a_step, 1e-9);
}

#[test]
fn a_provider_that_shrinks_the_screenshot_shows_in_a_real_models_clicks() {
    let ended = clicked_through(&model_that_sees(1456), "claude-sonnet-4-6", "1920x1080@1");
    let summary = ended.summary(1);
    assert_eq!(codes(summary), ["click_scale"]);
    assert_near(&summary["round_trip"][0], 0.758, 0.005);
    assert_mentions(&summary["findings"], "the 1456x819 that it sees");
}

#[test]
fn an_agent_that_never_clicks_the_page_is_not_paid_for_without_end() {
    let upstream = Mock::start(|_| Answer::Text("Hm.".into()));
    let scratch = Scratch::new();
    let flags = format!("--forward {} -- sleep 600", upstream.origin());
    let listening = Listening::start(&scratch, &flags);
    let request = asking("", vec![picture(&listening.get("/picture/0/800x600@1"))]);
    let ask = || {
        listening
            .posting("/v1/chat/completions")
            .body(request.to_string())
    };
    while ask().send().is_ok() {
        std::thread::sleep(Duration::from_millis(200));
    }
    assert_finds(listening.end().summary(3), "clicks_not_measured");
    assert!(upstream.seen().len() < 30);
}

/// Gives the question that it answered, and its images.
fn answer(
    scratch: &Scratch,
    with: impl Fn(&[Vec<u8>]) -> String,
) -> Option<(String, Vec<Vec<u8>>)> {
    let question = scratch.expect(0, "exam next queue --as tester");
    let id = question["id"].as_str()?;
    let paths = list(&question["images"]).iter();
    let images = Vec::from_iter(paths.map(|path| std::fs::read(string(path)).unwrap()));
    scratch.expect(0, &format!("exam answer queue {id} '{}'", with(&images)));
    Some((string(&question["text"]).to_owned(), images))
}

/// Its text and its images.
type Question = (String, Vec<Vec<u8>>);

/// The request's reply, and the questions that got these answers.
fn examined(
    (scratch, listening): (&Scratch, &Listening),
    path: &str,
    body: &Value,
    answers: &[&str],
) -> (Value, Vec<Question>) {
    std::thread::scope(|scope| {
        let asking = scope.spawn(|| listening.post(path, body).1);
        let each = |text: &&str| answer(scratch, |_| (*text).into()).unwrap();
        let questions = answers.iter().map(each).collect();
        (asking.join().unwrap(), questions)
    })
}

#[test]
fn an_examinee_is_shown_the_setup_once_and_then_what_is_new() {
    let scratch = Scratch::new();
    let listening = Listening::start(&scratch, &format!("{EXAM} --requests 2"));
    let both = (&scratch, &listening);
    let shots = [0, 1].map(|chart| listening.get(&format!("/picture/{chart}/800x600@1")));
    let task = json!({"type": "text", "text": "The task."});
    let mut body = asking("Be brief.", vec![task, picture(&shots[0])]);
    body["tools"] = json!([{"type": "function", "function": {"name": "tap"}}]);

    let tries = ["CALL tap {x: 1}", "CALL poke {}", r#"CALL tap {"x": 1}"#];
    let (reply, questions) = examined(both, "/v1/chat/completions", &body, &tries);
    let message = &reply["choices"][0]["message"];
    assert_eq!(
        message["tool_calls"][0]["function"]["arguments"],
        r#"{"x":1}"#
    );
    for words in ["Be brief.", r#"{"name":"tap"}"#, "The task.", "CALL"] {
        assert_mentions(&questions[0].0, words);
    }
    assert_eq!(questions[0].1, shots[..1]);
    assert_mentions(&questions[2].0, "That answer was not sent.");

    body["messages"].as_array_mut().unwrap().extend([
        message.clone(),
        json!({"role": "tool", "content": "Tapped."}),
        json!({"role": "user", "content": [picture(&shots[1])]}),
    ]);
    let (reply, questions) = examined(both, "/v1/chat/completions", &body, &["All done."]);
    assert_eq!(reply["choices"][0]["message"]["content"], "All done.");
    assert_mentions(&questions[0].0, "[tool]\nTapped.");
    assert_lacks(&questions[0].0, "Be brief.");
    assert_lacks(&questions[0].0, "The task.");
    assert_eq!(questions[0].1, shots[1..]);
    assert_eq!(
        listening.end().summary(3)["answered_by"],
        "tester (self-reported)"
    );
}

#[test]
fn an_examinees_call_goes_back_in_each_apis_shape() {
    let scratch = Scratch::new();
    let listening = Listening::start(&scratch, &format!("{EXAM} --requests 4"));
    let with_tool = |messages: &str, tool: Value| json!({messages: "Go.", "tools": [tool]});
    for (path, body, place, expected) in [
        (
            "/v1/messages",
            with_tool("messages", json!({"type": "computer_toolset_20260801"})),
            "/content/0/toolset_name",
            json!("computer"),
        ),
        (
            "/v1/responses",
            with_tool("input", json!({"type": "computer"})),
            "/output/0/action",
            json!({"x": 1}),
        ),
        (
            "/v1beta/models/g:generateContent",
            with_tool("contents", json!({"computerUse": {}})),
            "/candidates/0/content/parts/0/functionCall/name",
            json!("click"),
        ),
        (
            "/v1beta/interactions",
            with_tool("input", json!({"type": "computer_use"})),
            "/steps/0/arguments",
            json!({"x": 1}),
        ),
    ] {
        let answers = [r#"CALL click {"x": 1}"#];
        let (reply, questions) = examined((&scratch, &listening), path, &body, &answers);
        assert_eq!(reply.pointer(place), Some(&expected), "{reply}");
        assert_mentions(&questions[0].0, "As in CALL");
    }
    listening.end();
}

#[test]
fn a_slow_examinees_answer_goes_to_the_retry_and_none_at_all_ends_the_run() {
    let scratch = Scratch::new();
    let listening = Listening::start(&scratch, &format!("{EXAM} --timeout 8"));
    let body = json!({"messages": "Well?"});
    let impatient = listening.posting("/v1/messages").body(body.to_string());
    let reply = impatient.timeout(Duration::from_secs(1)).send().unwrap();
    assert!(reply.text().is_err());
    std::thread::sleep(Duration::from_secs(1));
    answer(&scratch, |_| "At last.".into());
    let (_, reply) = listening.post("/v1/messages", &body);
    assert_eq!(reply["content"][0]["text"], "At last.");

    let unanswered = listening.posting("/v1/messages").body(body.to_string());
    let _waiting = unanswered.send().unwrap();
    let ended = listening.end();
    assert_eq!(codes(&ended.reports[0]), ["answer_too_late"]);
    assert_mentions(ended.reports.last().unwrap(), "gave no answer within 8 s");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn an_examinee_clicks_through_the_page_in_a_browser() {
    for (fault, status, gain) in [("", 0, 1.0), ("unconverted", 1, 0.75)] {
        let scratch = Scratch::new();
        let agent = python("clients/agent.py");
        let flags = format!("{EXAM} --clicks 5 -- {agent} {{url}} {fault}");
        let listening = Listening::start(&scratch, &flags);
        let act = |images: &[Vec<u8>]| match images.last().map(|it| ring_in(it, 960)) {
            None => r#"CALL computer {"action": "screenshot"}"#.into(),
            Some(None) => "Done.".into(),
            Some(Some(at)) => {
                format!(
                    "CALL computer {}",
                    json!({"action": "left_click", "coordinate": at})
                )
            }
        };
        while answer(&scratch, act).is_some() {}
        assert_near(
            &listening.end().summary(status)["round_trip"][0],
            gain,
            0.005,
        );
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_vendors_clients_outwait_their_time_outs_for_an_examinee() {
    let scratch = Scratch::new();
    let clients = python("clients/impatient.py");
    let listening = Listening::start(&scratch, &format!("{EXAM} -- {clients} {{url}}"));
    scratch.expect(0, "exam next queue");
    std::thread::sleep(Duration::from_secs(6));
    while answer(&scratch, |_| "Yes.".into()).is_some() {}
    assert_mentions(listening.end().stderr, &["Yes."; 8].join(" "));
}

/// The codes of a run in which each request adds a 1280x800 screenshot, about 1334 tokens to Claude.
fn codes_with(model: &str, usage: fn(step: u64) -> Value) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.expect(0, "render --screen wxga --out chart.png");
    let reply = move |step| json!({"usage": usage(step)}).to_string();
    let upstream = Mock::start(move |seen| Answer::Raw(200, reply(seen.number as u64 + 1)));
    let flags = format!("--requests 4 --forward {}", upstream.origin());
    let listening = Listening::start(&scratch, &flags);
    for step in 1..=4 {
        let mut request = asking("", vec![picture(&scratch.bytes("chart.png")); step]);
        request["model"] = model.into();
        listening.chat(request);
    }
    let ended = listening.end();
    let found = codes(ended.reports.last().unwrap());
    found.into_iter().map(str::to_owned).collect()
}

#[test]
fn too_few_tokens_show_an_image_that_was_shrunk_or_dropped() {
    let shrunk = |step| json!({"prompt_tokens": 300 * step});
    let behind_a_long_prompt = |step| json!({"prompt_tokens": 9000 + 50 * step});
    for usage in [shrunk, behind_a_long_prompt] {
        assert_eq!(
            codes_with("claude-sonnet-4-6", usage),
            ["image_not_received"]
        );
    }
    assert!(codes_with("unheard-of", shrunk).is_empty());
}

#[test]
fn cached_or_uncounted_input_is_no_lost_image() {
    let whole = |step| json!({"prompt_tokens": 1400 * step});
    let uncounted = |_| json!({"prompt_tokens": 0});
    let cached =
        |step| json!({"prompt_tokens": 4, "prompt_tokens_details": {"cached_tokens": 1400 * step}});
    for usage in [whole, uncounted, cached] {
        assert!(codes_with("claude-sonnet-4-6", usage).is_empty());
    }
}

#[test]
fn a_refusal_is_given_in_the_servers_words_with_its_likely_cause() {
    const REFUSALS: [(u16, &str, &str, &str); 5] = [
        (
            400,
            "image exceeds 5 MB maximum",
            "bad_request",
            "too many bytes",
        ),
        (
            500,
            "image input is not supported",
            "bad_request",
            "takes no images",
        ),
        (
            400,
            "Your credit balance is too low",
            "forward_failed",
            "used up",
        ),
        (404, "no such model", "forward_failed", "model's name"),
        (
            429,
            "Slow down,\n\u{1b}sk-secret-key",
            "forward_failed",
            "rate limit",
        ),
    ];
    let upstream = Mock::start(|seen| {
        let (status, words, ..) = REFUSALS[seen.number];
        Answer::error(status, words)
    });
    let scratch = Scratch::new();
    let flags = format!("--requests 5 --forward {}", upstream.origin());
    let listening = Listening::start(&scratch, &flags);
    for _ in REFUSALS {
        listening.chat(asking("", vec![]));
    }
    for (report, (_, words, code, cause)) in listening.end().reports.iter().zip(REFUSALS) {
        let finding = &report["findings"][0];
        assert_eq!(finding["code"], code);
        assert_mentions(&finding["message"], words.lines().next().unwrap());
        assert_mentions(&finding["fix"], cause);
    }
    scratch.assert_stored_nowhere("", KEY);
}
