use optotype_image::encode_png;
use serde_json::json;

use super::*;
use crate::schema::model::MediaResolution;
use crate::schema::reply::Stop;

fn next(status: u16, headers: &[(&'static str, &str)], body: Value) -> Option<Next> {
    let headers = headers
        .iter()
        .map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
        .collect();
    failure::diagnose(status, &headers, &body, &body.to_string(), "KEY").map(|failure| failure.next)
}

fn after(seconds: f64) -> Option<Next> {
    Some(Next::Retry(Some(Duration::from_secs_f64(seconds))))
}

#[test]
fn each_vendors_retry_delay_is_honoured() {
    assert_eq!(
        next(
            429,
            &[("retry-after-ms", "250"), ("retry-after", "9")],
            json!({})
        ),
        after(0.25)
    );
    assert_eq!(next(529, &[("retry-after", "9")], json!({})), after(9.0));
    assert_eq!(
        next(
            503,
            &[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")],
            json!({})
        ),
        after(0.0)
    );
    assert_eq!(
        next(
            429,
            &[],
            json!([{"error": {"details": [{}, {"retryDelay": "34.5s"}]}}])
        ),
        after(34.5)
    );
    assert_eq!(
        next(429, &[("retry-after", "-1")], json!({})),
        Some(Next::Retry(None))
    );
    assert_eq!(
        next(500, &[("x-should-retry", "false")], json!({})),
        Some(Next::Skip)
    );
    assert_eq!(
        next(400, &[("x-should-retry", "true")], json!({})),
        Some(Next::Retry(None))
    );
}

#[test]
fn spent_quotas_and_bad_keys_halt_the_run() {
    for (status, error) in [
        (429, json!({"code": "insufficient_quota"})),
        (
            429,
            json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
        ),
        (
            429,
            json!({"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}, {"retryDelay": "3s"}]}),
        ),
        (400, json!({"details": [{"reason": "API_KEY_INVALID"}]})),
        (200, json!({"code": 402})),
        (404, json!("model not found")),
    ] {
        assert_eq!(
            next(status, &[], json!({"error": error})),
            Some(Next::Halt),
            "{error}"
        );
    }
    assert_eq!(
        next(
            403,
            &[],
            json!({"error": {"metadata": {"reasons": ["flagged"]}}})
        ),
        Some(Next::Skip)
    );
}

#[test]
fn an_error_inside_a_200_is_no_answer_even_with_partial_text() {
    assert_eq!(
        next(
            200,
            &[],
            json!({"choices": [{"message": {"content": "234"}, "finish_reason": "error"}]})
        ),
        Some(Next::Retry(None))
    );
    assert_eq!(
        next(200, &[], json!({"error": "out of memory"})),
        Some(Next::Retry(None))
    );
    assert_eq!(
        next(
            200,
            &[],
            json!({"error": null, "choices": [{"message": {"content": "insufficient_quota"}}]})
        ),
        None
    );
}

#[test]
fn refusals_and_empty_or_cut_replies_are_results() {
    let stop = |reply: Option<Reply>| reply.map(|reply| (reply.stop, reply.text.is_empty()));
    let chat = |message: Value, finish: &str| {
        stop(openai::parse(
            &json!({"choices": [{"message": message, "finish_reason": finish}]}),
        ))
    };
    assert_eq!(
        chat(json!({"content": null, "refusal": "No."}), "stop"),
        Some((Stop::Refused, false))
    );
    assert_eq!(
        chat(json!({"content": null}), "content_filter"),
        Some((Stop::Refused, true))
    );
    assert_eq!(
        chat(json!({"content": null, "reasoning": "hm"}), "length"),
        Some((Stop::Truncated, true))
    );
    assert_eq!(
        chat(json!({"content": [{"type": "text", "text": "2"}]}), "stop"),
        Some((Stop::Complete, false))
    );
    for (reason, expected) in [
        ("refusal", Stop::Refused),
        ("end_turn", Stop::Complete),
        ("max_tokens", Stop::Truncated),
    ] {
        assert_eq!(
            stop(anthropic::parse(
                &json!({"content": [], "stop_reason": reason})
            )),
            Some((expected, true))
        );
    }
    for (reason, expected) in [
        ("IMAGE_SAFETY", Stop::Refused),
        ("STOP", Stop::Complete),
        ("MAX_TOKENS", Stop::Truncated),
    ] {
        assert_eq!(
            stop(gemini::parse(
                &json!({"candidates": [{"finishReason": reason}]})
            )),
            Some((expected, true))
        );
    }
    assert_eq!(
        stop(gemini::parse(
            &json!({"promptFeedback": {"blockReason": "SAFETY"}})
        )),
        Some((Stop::Refused, true))
    );
    assert!(
        [openai::parse, anthropic::parse, gemini::parse]
            .iter()
            .all(|parse| parse(&json!({"ok": true})).is_none())
    );
}

#[test]
fn cached_and_thinking_tokens_are_counted() {
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300});
    assert_eq!(
        anthropic::parse(&json!({"content": [], "usage": usage}))
            .unwrap()
            .usage
            .input_tokens,
        Some(321)
    );
    let usage = json!({"promptTokenCount": 9, "candidatesTokenCount": 1, "thoughtsTokenCount": 20});
    assert_eq!(
        gemini::parse(&json!({"candidates": [{}], "usageMetadata": usage}))
            .unwrap()
            .usage
            .output_tokens,
        Some(21)
    );
}

#[test]
fn geminis_highest_resolution_goes_on_the_part_and_the_others_on_the_request() {
    let request = Request::about(encode_png(&image::RgbImage::new(2, 2)), "?".into(), 9);
    let body = |level| {
        gemini::build(
            &ModelSpec {
                media_resolution: Some(level),
                ..ModelSpec::default()
            },
            &request,
        )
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
