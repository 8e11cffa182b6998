//! What commands cost, and the limits on that.

use serde_json::{Value, json};

use super::{RUN, outcomes, study_of};
use crate::mock::{Answer, Mock, Seen};
use crate::support::{
    Scratch, assert_finds, assert_lacks, assert_mentions, assert_near, list, wait_until,
};
use crate::tools::python;

/// A call of 100,000 tokens in and 10,000 out then costs 25 cents.
const PRICES: &str = "--price-in 2 --price-out 5";
const CHAT: &str = r#"ask chat/completions '{"model": "m", "messages": [], "max_tokens": 9}'"#;
const PASS: &str = r#"echo '{"passed": true}'"#;

/// Arms with no path, whose agent may `ask ROUTE BODY`.
fn asking(tasks: usize, agent: &str) -> Scratch {
    let ask = r#"ask() { curl -sS "$OPENAI_BASE_URL/$1" -d "$2" >> replies.txt; }"#;
    let scratch = study_of(tasks, &format!("{ask}\n{agent}"));
    let mut plan = scratch
        .read("study/plan.toml")
        .replace("path =", "# path =");
    for placeholder in ["a", "b"] {
        plan = plan.replacen(r#"{edge}", "{quality}"#, placeholder, 1);
    }
    scratch.write("study/plan.toml", plan);
    scratch
}

fn a_quarter(_: &Seen) -> Answer {
    let usage = json!({"prompt_tokens": 100_000, "completion_tokens": 10_000});
    Answer::Raw(200, json!({"choices": [], "usage": usage}).to_string())
}

fn through(mock: &Mock, flags: &str) -> String {
    format!("{RUN} --forward {} {flags}", mock.origin())
}

#[test]
fn the_runs_budget_stops_a_command_in_mid_trial_and_the_run_resumes_with_what_it_spent() {
    let scratch = asking(2, &format!("{CHAT}; {CHAT}; {CHAT}; {PASS}"));
    scratch.edit(
        "study/plan.toml",
        "loop =",
        "budget = { max_usd = 1.3 }\nloop =",
    );
    let mock = Mock::start(a_quarter);
    for _ in 0..2 {
        let verdict = scratch.expect(3, &through(&mock, PRICES));
        assert_mentions(&verdict["findings"], "$1.2500 is spent");
        assert_eq!(mock.seen().len(), 5);
    }
    assert_eq!(outcomes(&scratch, "B"), ["halted", "halted"]);

    let verdict = scratch.expect(0, &through(&mock, &format!("{PRICES} --max-usd 3.5")));
    assert_eq!(verdict["arms"][1]["outcomes"], json!({"passed": 2}));
    assert_eq!(verdict["spending"][0]["usd"], 1.5);
    assert_eq!(verdict["spending"][1]["usd"], 2.0);
    assert_eq!(verdict["spending"][1]["mean_usd"], 0.75);
}

#[test]
fn a_command_that_loops_is_stopped_at_its_trials_limit_and_has_failed() {
    let scratch = asking(
        1,
        &format!("{CHAT}; while [ $2 = a ]; do {CHAT}; done; {PASS}"),
    );
    scratch.edit("study/plan.toml", "max_seconds = 60", "max_usd = 1.1");
    let own_prices = "name = 'B'\nprices = { input = 20, output = 0 }";
    scratch.edit("study/plan.toml", r#"name = "B""#, own_prices);
    let mock = Mock::start(a_quarter);
    let verdict = scratch.expect(0, &through(&mock, PRICES));
    assert_eq!(outcomes(&scratch, "A"), ["cost_limit"]);
    assert_eq!(
        verdict["arms"][0]["failed_at"],
        json!({"out of dollars": 1})
    );
    assert_eq!(verdict["spending"][0]["usd"], 1.0);
    assert_eq!(verdict["spending"][1]["usd"], 2.0);
    assert_eq!(mock.seen().len(), 5);
}

#[test]
fn what_a_killed_run_spent_in_its_last_trial_still_counts() {
    let scratch = asking(1, &format!("{CHAT}; {CHAT}; touch asked; sleep 20"));
    let mock = Mock::start(a_quarter);
    let line = through(&mock, &format!("{PRICES} --max-usd 0.6"));
    let mut run = scratch.start(&line);
    wait_until(|| {
        scratch.path("study/asked").exists() && scratch.rows("run/charges.jsonl").len() == 4
    });
    run.kill().unwrap();
    run.wait().unwrap();
    let verdict = scratch.expect(3, &line);
    assert_eq!(mock.seen().len(), 2);
    assert_eq!(verdict["spending"][0]["usd"], Value::Null);
}

#[test]
fn dollars_that_are_not_known_are_never_given_as_a_figure() {
    let embedding = r#"ask embeddings '{"model": "e", "input": "a"}'"#;
    let uncounted = r#"ask messages '{"model": "m", "messages": []}'"#;
    for (calls, flags, at_least, why) in [
        (CHAT.to_owned(), "", None, "no prices"),
        ("true".into(), PRICES, None, "no call"),
        (format!("{CHAT}; {uncounted}"), PRICES, Some(0.25), "count"),
        (format!("{CHAT}; {embedding}"), PRICES, Some(0.25), "embed"),
    ] {
        let scratch = asking(1, &format!("{calls}; {PASS}"));
        let verdict = scratch.expect(0, &through(&Mock::start(a_quarter), flags));
        let spent = &verdict["spending"][0];
        assert_eq!([&spent["usd"], &spent["mean_usd"]], [&Value::Null; 2]);
        assert_eq!(spent["usd_at_least"], json!(at_least));
        assert_mentions(&spent["unknown"], why);
    }
}

#[test]
fn a_limit_that_cannot_be_kept_stops_the_run_with_its_fix() {
    let mock = Mock::start(a_quarter);
    let scratch = asking(2, &format!("touch ran; {PASS}"));
    scratch.refuses(&format!("{RUN} --max-usd 1 {PRICES}"), "give --forward");
    for more in ["", "--dry-run"] {
        let line = through(&mock, &format!("--max-usd 1 {more}"));
        scratch.refuses(&line, "give --price-in");
    }
    assert!(!scratch.path("study/ran").exists());

    let limited = through(&mock, &format!("--max-usd 1 {PRICES}"));
    let verdict = scratch.expect(3, &limited);
    assert_mentions(&verdict["findings"], "no call of arm A came through");

    let scratch = asking(1, r#"ask embeddings '{"model": "e"}'"#);
    assert_mentions(&scratch.expect(3, &limited)["findings"], "/v1/embeddings");
    assert!(mock.seen().is_empty());
}

#[test]
fn calls_to_two_models_at_one_price_are_pointed_out() {
    let other = CHAT.replace(r#""m""#, r#""n""#);
    let scratch = asking(1, &format!("{CHAT}; {other}; {PASS}"));
    let verdict = scratch.expect(0, &through(&Mock::start(a_quarter), PRICES));
    assert_finds(&verdict, "several_models");
}

#[test]
fn a_server_that_refuses_to_be_asked_for_a_streams_counts_is_asked_as_the_command_did() {
    let streamed = CHAT.replace("9}", r#"9, "stream": true}"#);
    let scratch = asking(1, &format!("{streamed}; {PASS}"));
    let mock = Mock::start(|request| match request.body.get("stream_options") {
        Some(_) => Answer::error(422, "Extra inputs are not permitted"),
        None => Answer::Raw(200, "data: {\"choices\": [{}]}\n\n".into()),
    });
    let verdict = scratch.expect(0, &through(&mock, PRICES));
    assert_eq!(verdict["spending"][0]["usd"], Value::Null);
    assert_lacks(scratch.read("study/replies.txt"), "Extra");
}

/// Each calls `click` in two pieces, and counts 1,000 tokens in, of which 800 were cached, and 100 out.
fn streamed(request: &Seen) -> Answer {
    let mut events = Vec::new();
    if request.is_to("/messages") {
        let usage =
            json!({"input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 1});
        let message = json!({"id": "m", "role": "assistant", "content": [], "usage": usage});
        let block = json!({"type": "tool_use", "id": "t", "name": "click", "input": {}});
        events.push(json!({"type": "message_start", "message": message}));
        events.push(json!({"type": "content_block_start", "index": 0, "content_block": block}));
        for piece in [r#"{"x":"#, " 7}"] {
            let delta = json!({"type": "input_json_delta", "partial_json": piece});
            events.push(json!({"type": "content_block_delta", "index": 0, "delta": delta}));
        }
        events.push(json!({"type": "message_delta", "delta": {}, "usage": {"output_tokens": 100}}));
    } else {
        for function in [
            json!({"name": "click", "arguments": r#"{"x":"#}),
            json!({"arguments": " 7}"}),
        ] {
            let delta = json!({"tool_calls": [{"index": 0, "function": function}]});
            events.push(json!({"choices": [{"index": 0, "delta": delta}]}));
        }
        if request.body["stream_options"]["include_usage"] == true {
            let usage = json!({
                "prompt_tokens": 1000,
                "prompt_tokens_details": {"cached_tokens": 800},
                "completion_tokens": 100,
            });
            events.push(json!({"choices": [], "usage": usage}));
        }
    }
    let written = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    Answer::Raw(200, events.iter().map(written).collect())
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_vendors_own_clients_are_counted_and_recorded_when_they_stream() {
    let scratch = asking(1, &format!("{} $2", python("clients/streaming.py")));
    scratch.edit(
        "study/plan.toml",
        "loop =",
        "keep_screenshots = true\nloop =",
    );
    let (mock, key) = (Mock::start(streamed), "sk-the-users-own-key");
    let keys = ["openai", "anthropic"].map(|vendor| mock.with_key(vendor, key));
    let line = format!("{} {}", keys.join(" "), through(&mock, PRICES));
    let verdict = scratch.expect(0, &line);
    // A tenth of the price is charged for what was cached.
    for spent in list(&verdict["spending"]) {
        assert_near(&spent["usd"], (280.0 * 2.0 + 100.0 * 5.0) / 1e6, 1e-12);
    }
    for row in scratch.rows("run/trials.jsonl") {
        assert_eq!(row["outcome"], "passed");
        let call = &row["own_agent"]["calls"][0]["said"]["calls"][0];
        assert_eq!(call["name"], "click");
        assert_eq!(call["arguments"], json!({"x": 7}));
    }
    scratch.assert_stored_nowhere("run", key);
}
