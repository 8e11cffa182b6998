//! What holds whatever goes wrong: no key is stored, no limit is passed and no row is torn.

use std::time::Duration;

use serde_json::json;

use crate::experiment::{PLAN, with_plan};
use crate::mock::{Answer, Mock, Seen};
use crate::support::{
    Ran, Scratch, assert_lacks, assert_mentions, assert_near, number, wait_until,
};

const TINY: &str = "calibrate --screen 400x600@1 --max-edge 400 --charts 2 --out run";
const KEY: &str = "made/up+Kq83Zr71";
/// No encoding changes this part of the key.
const KEY_END: &str = "Kq83Zr71";

fn says_nothing(_: &Seen) -> Answer {
    Answer::Text("?".into())
}

#[track_caller]
fn assert_key_is_nowhere(scratch: &Scratch, ran: &Ran) {
    scratch.assert_stored_nowhere("run", KEY_END);
    assert_lacks(&ran.stderr, KEY_END);
    assert_lacks(&ran.json, KEY_END);
}

/// In a reply, then in a page that is not JSON, and then in a rejection.
fn echoes_the_key_encoded(request: &Seen) -> Answer {
    let echo = format!(r"made\/up+{KEY_END} made\u002fup+{KEY_END} made%2Fup%2B{KEY_END}");
    let reply = json!({"choices": [{"message": {"content": "ECHO"}, "finish_reason": "stop"}]});
    let error = json!({"error": {"message": "ECHO"}});
    match request.number {
        0 => Answer::Raw(200, reply.to_string().replace("ECHO", &echo)),
        1 => Answer::Raw(500, echo),
        _ => Answer::Raw(401, error.to_string().replace("ECHO", &echo)),
    }
}

#[test]
fn a_key_that_a_server_echoes_encoded_is_stored_nowhere() {
    let mock = Mock::start(echoes_the_key_encoded);
    let scratch = Scratch::new();
    let model = mock.flags("openai/m");
    let key = mock.with_key("openai", KEY);
    let ran = scratch.run(&format!("{key} {TINY} {model}"));
    assert_eq!(ran.status, 3, "{}", ran.stderr);
    assert_key_is_nowhere(&scratch, &ran);
    let reply = &scratch.rows("run/trials.jsonl")[0]["reply"];
    assert_eq!(reply["text"], "[redacted] [redacted] [redacted]");
}

#[test]
fn a_password_in_the_base_url_is_stored_nowhere() {
    let mock = Mock::start(echoes_the_key_encoded);
    let scratch = Scratch::new();
    let login = format!("://ann:made%2Fup%2B{KEY_END}@");
    let model = mock.flags("openai/m").replace("://", &login);
    let ran = scratch.run(&format!("{TINY} {model}"));
    assert_eq!(ran.status, 3, "{}", ran.stderr);
    assert_key_is_nowhere(&scratch, &ran);
}

#[test]
fn a_dummy_key_eats_no_reply() {
    let text = "The placeholder says password: 4711.";
    let mock = Mock::start(|_| Answer::Text(text.into()));
    let scratch = Scratch::new();
    let model = mock.flags("openai/m");
    let key = mock.with_key("openai", "placeholder");
    scratch.run(&format!("{key} {TINY} {model} --max-calls 1"));
    assert_eq!(scratch.rows("run/trials.jsonl")[0]["reply"]["text"], text);
}

#[test]
fn a_short_key_is_hidden_in_an_error_and_the_error_is_still_understood() {
    for key in ["x", "EMPTY", "sk-1234", "482915730264", "error", "message"] {
        let mock = Mock::start(move |_| {
            Answer::error(
                400,
                &format!("Got {key}, as k%3D{key}; max x-ray credit balance"),
            )
        });
        let scratch = Scratch::new();
        let variables = mock.with_key("openai", key);
        scratch.expect(3, &format!("{variables} {TINY} {}", mock.flags("openai/m")));
        assert_eq!(
            scratch.rows("run/attempts.jsonl")[0]["error"],
            "the account's quota or credit is used up. HTTP 400: \
             Got [redacted], as k%3D[redacted]; max x-ray credit balance"
        );
    }
}

#[test]
fn a_short_key_is_hidden_in_a_reply_only_where_it_is_plainly_the_key() {
    for (key, stored) in [
        ("x", r#"{"key": "x", "x": 5} API key: [redacted]"#),
        ("EMPTY", r#"{"key": "EMPTY", "x": 5} API key: [redacted]"#),
        (
            "sk-1234",
            r#"{"key": "[redacted]", "x": 5} API key: [redacted]"#,
        ),
    ] {
        let text = format!(r#"{{"key": "{key}", "x": 5}} API key: {key}"#);
        let mock = Mock::start(move |_| Answer::Text(text.clone()));
        let scratch = Scratch::new();
        let model = mock.flags("openai/m");
        scratch.run(&format!(
            "{TINY} {model} --header 'Authorization: Bearer {key}' --max-calls 1"
        ));
        assert_eq!(scratch.rows("run/trials.jsonl")[0]["reply"]["text"], stored);
    }
}

#[cfg(unix)]
#[test]
fn a_short_key_that_a_command_quotes_is_hidden() {
    let scratch = Scratch::new();
    scratch.write(
        "shrink.sh",
        r#"echo "refused $4 and $SHOP_API_KEY" >&2; exit 1"#,
    );
    let through = "--through 'sh shrink.sh {in} {out} --token abc'";
    let ran = scratch.run(&format!(
        "SHOP_API_KEY=hunter2 {TINY} --model none {through}"
    ));
    assert_mentions(ran.json, "refused [redacted] and [redacted]");
}

#[test]
fn a_registration_that_holds_a_session_still_covers_its_plan() {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/session-in-address");
    let register = "experiment register plan.toml";
    let stored = scratch.json("plan.registration.json");
    assert_mentions(&stored, "session=made-up-4f3a9c1e");
    assert_eq!(scratch.expect(0, register)["hash"], stored["hash"]);
    scratch.edit("tasks.toml", "made-up-4f3a9c1e", "made-up-77d2086a");
    assert_eq!(scratch.expect(0, register)["hash"], stored["hash"]);

    scratch.edit("tasks.toml", "code=404", "code=500");
    let refusal = scratch.expect(2, register);
    assert_mentions(&refusal, "code=500");
    assert_lacks(&refusal, "made-up");
}

/// Every reply has these counts of input, and no output.
fn using_a_cache(read: u64, written: u64) -> Mock {
    Mock::start(move |_| {
        let details = json!({"cached_tokens": read, "cache_write_tokens": written});
        let usage = json!({"prompt_tokens": 10_000, "completion_tokens": 0, "prompt_tokens_details": details});
        let reply = json!({"choices": [{"message": {"content": "?"}}], "usage": usage});
        Answer::Raw(200, reply.to_string())
    })
}

/// 10,000 tokens at $100 a million are $1.
const CACHED: &str = "--api chat --price-in 100 --price-out 0";

#[test]
fn max_usd_holds_when_input_is_written_to_a_cache() {
    let mock = using_a_cache(0, 10_000);
    let scratch = Scratch::new();
    let model = mock.flags("openai/an-alias");
    scratch.expect(3, &format!("{TINY} {model} {CACHED} --max-usd 2.4"));
    // A second call would bring the bill to $2.50.
    assert_eq!(mock.seen().len(), 1);
    assert_near(
        &scratch.rows("run/attempts.jsonl")[0]["charged_usd"],
        1.25,
        1e-9,
    );
}

#[test]
fn a_read_from_a_cache_is_charged_at_the_models_own_rate() {
    for (model, usd) in [
        ("gpt-5.6-sol", 0.28),
        ("gpt-4o", 0.6),
        ("claude-opus-5-5", 0.24),
        ("unknown", 1.0),
    ] {
        let mock = using_a_cache(8_000, 0);
        let scratch = Scratch::new();
        let model = mock.flags(&format!("openai/{model}"));
        scratch.run(&format!("{TINY} {model} {CACHED} --max-calls 1"));
        assert_near(
            &scratch.rows("run/attempts.jsonl")[0]["charged_usd"],
            usd,
            1e-9,
        );
    }
}

#[test]
fn a_dry_run_counts_the_cache_that_a_model_writes_unasked() {
    for (model, rate) in [("gpt-5.5", 1.0), ("gpt-5.6", 1.25)] {
        let line = format!("calibrate --dry-run --model openai/{model} {CACHED}");
        let estimate = Scratch::new().expect(0, &line);
        assert_near(
            &estimate["usd"],
            number(&estimate["input_tokens"]) / 10_000.0 * rate,
            1e-9,
        );
    }
}

#[test]
fn a_spend_limit_stops_the_run_and_credit_held_for_other_calls_does_not() {
    let limited = Mock::start(|_| {
        Answer::error(
            400,
            "You have reached your specified workspace API usage limits.",
        )
    });
    Scratch::new().expect(3, &format!("{TINY} {}", limited.flags("anthropic/m")));
    assert_eq!(limited.seen().len(), 1);

    let held =
        json!({"error": {"code": 402, "metadata": {"reason": "in_flight_budget_exhausted"}}});
    let busy = Mock::start(move |request| match request.number {
        0 => Answer::Raw(402, held.to_string()),
        _ => says_nothing(request),
    });
    Scratch::new().run(&format!("{TINY} {}", busy.flags("openrouter/m")));
    assert_eq!(busy.seen().len(), 1 + 4);
}

#[test]
fn a_refusal_that_comes_as_an_error_is_a_result_and_is_not_sent_again() {
    let mock = Mock::start(|request| {
        let failed =
            |code| json!({"object": "response", "status": "failed", "error": {"code": code}});
        let (status, body) = match request.number {
            0 => (200, failed("bio_policy")),
            1 => (200, failed("image_content_policy_violation")),
            2 => (400, json!({"error": {"code": "content_filter"}})),
            _ => (
                403,
                json!({"error": {"metadata": {"reasons": ["flagged"]}}}),
            ),
        };
        Answer::Raw(status, body.to_string())
    });
    let scratch = Scratch::new();
    let line = format!("{TINY} {}", mock.flags("openai/gpt-6-sol"));
    scratch.run(&line);
    assert_eq!(
        scratch.run(&line).json["settings"][0]["calls"]["refused"],
        4
    );
    assert_eq!(mock.seen().len(), 4);
}

#[cfg(unix)]
#[test]
fn a_commands_headers_and_login_are_stored_nowhere_and_its_run_resumes() {
    let scratch = Scratch::new();
    let through = format!(
        "sh shrink.sh {{in}} {{out}} -u ann:a{KEY_END} \
         -H 'Authorization: Basic b{KEY_END}' -H 'Cookie: theme=dark; id=c{KEY_END}'"
    );
    let line = format!("{TINY} --model none --format png --through \"{through}\"");
    scratch.write(
        "shrink.sh",
        r#"echo "refused ${4#*:} ${8##*=}" >&2; exit 1"#,
    );
    let ran = scratch.run(&line);
    assert_eq!(ran.status, 3, "{}", ran.stderr);
    assert_key_is_nowhere(&scratch, &ran);

    scratch.write("shrink.sh", r#"cp "$1" "$2""#);
    let ran = scratch.run(&line);
    assert_eq!(scratch.rows("run/images.jsonl").len(), 2, "{}", ran.stderr);
    assert_key_is_nowhere(&scratch, &ran);

    // As a release that did not hide it stored it.
    scratch.edit("run/run.json", "ann:***", &format!("ann:a{KEY_END}"));
    assert_eq!(scratch.run(&line).status, ran.status);
}

#[test]
fn a_tasks_address_is_registered_without_its_secrets() {
    let scratch = with_plan(PLAN, 6);
    let url = format!("url = 'http://ann:pw@127.0.0.1:9/?token={KEY_END}&page=1'");
    scratch.edit("tasks.toml", "html = '<p>Page'", &url);
    let register = "experiment register plan.toml";
    let first = scratch.expect(0, register);
    let stored = scratch.read("plan.registration.json");
    assert_lacks(&stored, KEY_END);
    assert_lacks(&stored, "ann:pw");
    assert_eq!(scratch.expect(0, register)["hash"], first["hash"]);

    scratch.edit("tasks.toml", "page=1", "page=2");
    let refusal = scratch.expect(2, register);
    assert_mentions(&refusal, "page=2");
    assert_lacks(&refusal, KEY_END);
}

fn never_answers(request: &Seen) -> Answer {
    std::thread::sleep(Duration::from_secs(60));
    says_nothing(request)
}

fn kill_at_request(count: usize, mock: &Mock, scratch: &Scratch, flags: &str) {
    let mut run = scratch.start(&format!("{TINY} {} {flags}", mock.flags("openai/m")));
    wait_until(|| mock.seen().len() == count);
    run.kill().unwrap();
    run.wait().unwrap();
}

#[test]
fn calls_that_a_kill_cut_off_count_against_max_calls() {
    let scratch = Scratch::new();
    let silent = Mock::start(never_answers);
    kill_at_request(2, &silent, &scratch, "--max-calls 5 --concurrency 2");
    kill_at_request(4, &silent, &scratch, "--max-calls 5 --concurrency 2");

    let mock = Mock::start(says_nothing);
    let line = format!("{TINY} {}", mock.flags("openai/m"));
    scratch.run(&format!("{line} --max-calls 5"));
    assert_eq!(mock.seen().len(), 1);
    assert_eq!(scratch.rows("run/attempts.jsonl").len(), 1);

    // A call that ended is counted once.
    scratch.expect(3, &format!("{line} --max-calls 6"));
    assert_eq!(mock.seen().len(), 2);

    // An earlier release's folder has only the calls that ended.
    std::fs::remove_file(scratch.path("run/sent.jsonl")).unwrap();
    scratch.expect(3, &format!("{line} --max-calls 3"));
    assert_eq!(mock.seen().len(), 3);
}

#[test]
fn a_call_that_a_kill_cut_off_is_charged_its_worst_case() {
    let scratch = Scratch::new();
    // 1,000 tokens at $1,000 a million are $1.
    let flags = "--price-in 0 --price-out 1000 --max-tokens 1000 --max-usd 1.5";
    kill_at_request(1, &Mock::start(never_answers), &scratch, flags);

    let mock = Mock::start(says_nothing);
    let ran = scratch.run(&format!("{TINY} {} {flags}", mock.flags("openai/m")));
    assert_eq!(mock.seen().len(), 0);
    assert_mentions(ran.stderr, "$1.0000 is spent");
    assert_eq!(number(&scratch.rows("run/sent.jsonl")[0]["worst_usd"]), 1.0);
}

#[cfg(unix)]
#[test]
fn a_short_write_is_taken_back_and_the_run_resumes() {
    let mock = Mock::start(|request| match request.number {
        1 => Answer::Text("?".repeat(300_000)),
        _ => says_nothing(request),
    });
    let scratch = Scratch::new();
    let line = format!("{TINY} {}", mock.flags("openai/m"));
    scratch.expect(3, &format!("{line} --max-calls 1"));
    let before = scratch.read("run/trials.jsonl");

    // No file may grow past 200 blocks, of 512 bytes or 1,024.
    let limited = format!("trap '' XFSZ; ulimit -f 200; exec \"$0\" {line}");
    let full = crate::environment::clean_command("sh")
        .args(["-c", &limited, env!("CARGO_BIN_EXE_optotype")])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert!(scratch.read("run/trials.jsonl") == before);
    assert_eq!(full.status.code(), Some(2));
    assert_mentions(String::from_utf8_lossy(&full.stderr), "make room");

    scratch.run(&line);
    assert_eq!(scratch.rows("run/trials.jsonl").len(), 4);
}

#[test]
fn a_folder_with_a_torn_row_opens_and_other_damage_is_refused() {
    let mock = Mock::start(says_nothing);
    let scratch = Scratch::new();
    let whole = scratch.run(&format!("{TINY} {}", mock.flags("openai/m")));
    let trials = scratch.read("run/trials.jsonl");
    let (first, rest) = trials.split_once('\n').unwrap();

    let torn = format!("{first}\n{}{rest}", &first[..first.len() / 2]);
    scratch.write("run/trials.jsonl", torn);
    let reopened = scratch.run("report run");
    assert_eq!(reopened.json["settings"], whole.json["settings"]);
    assert_mentions(reopened.stderr, "torn at line 2");

    scratch.write("run/trials.jsonl", format!("{first}\njunk{rest}"));
    scratch.refuses("report run", "damaged at line 2");
}
