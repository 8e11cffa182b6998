use std::time::Duration;

use optotype_image::encode_png;
use serde_json::{Value, json};

use super::failure;
use super::http::Response;
use crate::api::dialect::Dialect;
use crate::api::settings::{MediaResolution, Settings};
use crate::api::vendors::anthropic;
use crate::api::vendors::gemini::{self, ScreenPlace};
use crate::api::vendors::openai::{chat, responses};
use crate::model::cost::Prices;
use crate::model::reply::{Reply, Stop};
use crate::model::request::Request;
use crate::model::seam::Next;

const BACK_OFF: Option<Next> = Some(Next::Retry(None));
const SKIP: Option<Next> = Some(Next::Skip);

/// What follows a response, or `None` if it is no failure.
fn next(status: u16, headers: &[(&'static str, &str)], body: Value) -> Option<Next> {
    let headers = headers
        .iter()
        .map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
        .collect();
    let response = Response {
        status,
        headers,
        text: body.to_string(),
        json: body,
    };
    failure::diagnose(&response, "KEY").map(|failure| failure.next)
}

fn after(seconds: f64) -> Option<Next> {
    Some(Next::Retry(Some(Duration::from_secs_f64(seconds))))
}

#[test]
fn each_vendors_retry_delay_is_honoured() {
    let both = [("retry-after-ms", "250"), ("retry-after", "9")];
    assert_eq!(next(429, &both, json!({})), after(0.25));
    assert_eq!(next(529, &[("retry-after", "9")], json!({})), after(9.0));
    assert_eq!(next(429, &[("retry-after", "-1")], json!({})), BACK_OFF);

    let past_date = [("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")];
    assert_eq!(next(503, &past_date, json!({})), after(0.0));

    let in_body = json!([{"error": {"details": [{}, {"retryDelay": "34.5s"}]}}]);
    assert_eq!(next(429, &[], in_body), after(34.5));
}

#[test]
fn a_server_that_says_whether_to_retry_is_obeyed() {
    let told = |word| [("x-should-retry", word)];
    assert_eq!(next(500, &told("false"), json!({})), SKIP);
    assert_eq!(next(400, &told("true"), json!({})), BACK_OFF);
}

#[test]
fn spent_quotas_and_bad_keys_halt_the_run() {
    let spend_limit = json!({"error_code": "enforced_spend_limit_reached"});
    let daily_quota = json!({"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]});
    for (status, error) in [
        (429, json!({"code": "insufficient_quota"})),
        (429, json!({"details": spend_limit})),
        (429, json!({"code": "project_spend_limit_exceeded"})),
        (429, json!({"details": [daily_quota, {"retryDelay": "3s"}]})),
        (400, json!({"details": [{"reason": "API_KEY_INVALID"}]})),
        (200, json!({"code": 402})),
        (404, json!("model not found")),
    ] {
        let body = json!({"error": error});
        assert_eq!(next(status, &[], body), Some(Next::Halt), "{error}");
    }
}

#[test]
fn an_error_inside_a_200_is_no_answer_even_with_partial_text() {
    let partial = json!({"choices": [{"message": {"content": "234"}, "finish_reason": "error"}]});
    assert_eq!(next(200, &[], partial), BACK_OFF);
    assert_eq!(next(200, &[], json!({"error": "out of memory"})), BACK_OFF);

    let answer = json!({"message": {"content": "insufficient_quota"}});
    let only_quotes_one = json!({"error": null, "choices": [answer]});
    assert_eq!(next(200, &[], only_quotes_one), None);
}

#[track_caller]
fn assert_result(reply: Option<Reply>, stop: Stop, text: &str) {
    let reply = reply.expect("it is a reply");
    assert_eq!(reply.stop, stop);
    assert_eq!(reply.text, text);
}

#[test]
fn refusals_and_empty_or_cut_replies_are_results() {
    let chat = |message: Value, finish: &str| {
        chat::parse(&json!({"choices": [{"message": message, "finish_reason": finish}]}))
    };
    let refusal = json!({"content": null, "refusal": "No."});
    assert_result(chat(refusal, "stop"), Stop::Refused, "No.");
    let nothing = json!({"content": null});
    assert_result(chat(nothing, "content_filter"), Stop::Refused, "");
    let only_thought = json!({"content": null, "reasoning": "hm"});
    assert_result(chat(only_thought, "length"), Stop::Truncated, "");
    let in_parts = json!({"content": [{"type": "text", "text": "2"}]});
    assert_result(chat(in_parts, "stop"), Stop::Complete, "2");

    for (reason, expected) in [
        ("refusal", Stop::Refused),
        ("end_turn", Stop::Complete),
        ("max_tokens", Stop::Truncated),
    ] {
        let body = json!({"content": [], "stop_reason": reason});
        assert_result(anthropic::parse(&body), expected, "");
    }

    for (reason, expected) in [
        ("IMAGE_SAFETY", Stop::Refused),
        ("STOP", Stop::Complete),
        ("MAX_TOKENS", Stop::Truncated),
    ] {
        let body = json!({"candidates": [{"finishReason": reason}]});
        assert_result(gemini::parse(&body), expected, "");
    }
    let blocked = json!({"promptFeedback": {"blockReason": "SAFETY"}});
    assert_result(gemini::parse(&blocked), Stop::Refused, "");
}

#[test]
fn a_response_that_was_refused_cut_or_failed_is_told_from_a_whole_one() {
    let response = |content: Value, status: &str, reason: Option<&str>| {
        responses::parse(&json!({
            "output": [{"type": "message", "content": [content]}],
            "status": status,
            "incomplete_details": {"reason": reason},
        }))
    };
    let text = || json!({"type": "output_text", "text": "2"});
    assert_result(response(text(), "completed", None), Stop::Complete, "2");
    let cut = response(text(), "incomplete", Some("max_output_tokens"));
    assert_result(cut, Stop::Truncated, "2");
    let refusal = json!({"type": "refusal", "refusal": "No."});
    assert_result(response(refusal, "completed", None), Stop::Refused, "No.");
    assert_eq!(response(text(), "in_progress", None), None);

    let failed = |code| json!({"object": "response", "status": "failed", "error": {"code": code}});
    assert_eq!(next(200, &[], failed("server_error")), BACK_OFF);
    assert_eq!(next(200, &[], failed("image_too_large")), SKIP);
}

#[test]
fn an_ending_in_which_gemini_had_no_say_is_no_answer() {
    let ended = |reason| json!({"candidates": [{"finishReason": reason}]});
    let next = |body| ScreenPlace::OwnTurn.failure_in(&body).map(|it| it.next);
    let halt = Some(Next::Halt);
    assert_eq!(next(ended("PUP_LIMITED_DISABLED")), halt);
    assert_eq!(next(ended("MISSING_THOUGHT_SIGNATURE")), SKIP);
}

#[test]
fn openrouters_fee_alone_is_never_taken_for_the_cost() {
    let usd = |usage: Value| {
        let body = json!({"choices": [{"message": {}}], "usage": usage});
        chat::parse(&body).unwrap().usage.usd
    };
    let upstream = json!({"upstream_inference_cost": 2.0});
    let own_key = json!({"cost": 0.5, "is_byok": true, "cost_details": upstream});
    assert_eq!(usd(own_key), Some(2.5));
    let credits = json!({"cost": 2.0, "is_byok": false, "cost_details": upstream});
    assert_eq!(usd(credits), Some(2.0));
    assert_eq!(usd(json!({"cost": 0.5, "is_byok": true})), None);
}

#[test]
fn json_of_another_shape_is_no_reply() {
    for parse in [
        chat::parse,
        responses::parse,
        anthropic::parse,
        gemini::parse,
    ] {
        assert_eq!(parse(&json!({"ok": true})), None);
    }
}

#[test]
fn cached_and_thinking_tokens_are_counted() {
    let usage = json!({
        "input_tokens": 1,
        "cache_creation_input_tokens": 20,
        "cache_read_input_tokens": 300,
    });
    let reply = anthropic::parse(&json!({"content": [], "usage": usage})).unwrap();
    assert_eq!(reply.usage.input_tokens, Some(321));

    let usage = json!({"promptTokenCount": 9, "candidatesTokenCount": 1, "thoughtsTokenCount": 20});
    let reply = gemini::parse(&json!({"candidates": [{}], "usageMetadata": usage})).unwrap();
    assert_eq!(reply.usage.output_tokens, Some(21));
}

#[test]
fn claudes_cache_is_priced_by_how_long_it_is_kept() {
    let usage = anthropic::usage(&json!({
        "input_tokens": 1,
        "output_tokens": 0,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": 1400,
        "cache_creation": {"ephemeral_5m_input_tokens": 400, "ephemeral_1h_input_tokens": 1000},
    }));
    let prices = Prices {
        input: 1e6,
        output: 0.0,
    };
    let usd = prices.of_call(&usage, ["an-alias", "claude-opus-4-6"]);
    assert_eq!(usd, Some(1.0 + 10.0 + 500.0 + 2000.0));
}

#[test]
fn geminis_highest_resolution_goes_on_the_part_and_the_others_on_the_request() {
    let request = Request::about(encode_png(&image::RgbImage::new(2, 2)), "?".into(), 9);
    let body = |level| {
        let settings = Settings {
            media_resolution: Some(level),
            ..Settings::default()
        };
        gemini::build(&settings, &request, ScreenPlace::OwnTurn)
    };
    assert_eq!(
        body(MediaResolution::Low)["generationConfig"],
        json!({"maxOutputTokens": 9, "mediaResolution": "MEDIA_RESOLUTION_LOW"})
    );
    assert_eq!(
        body(MediaResolution::UltraHigh)["contents"][0]["parts"][0]["mediaResolution"]["level"],
        "MEDIA_RESOLUTION_ULTRA_HIGH"
    );
}
