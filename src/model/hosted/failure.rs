//! Tells a failed exchange from an answer, and whether to try it again.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::model::hosted::items;
use crate::model::{Failure, Next};

pub fn excerpt(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .filter(|c| !c.is_control())
        .take(400)
        .collect()
}

/// Whether an error says that the server does not know this parameter, as opposed to disliking its value.
pub fn refuses_parameter(body: &str, parameter: &str) -> bool {
    let body = body.to_lowercase();
    let phrases = [
        "unsupported",
        "not supported",
        "unrecognized",
        "unknown",
        "unexpected",
        "not permitted",
        "instead",
        "deprecated",
    ];
    body.contains(parameter) && phrases.iter().any(|phrase| body.contains(phrase))
}

pub fn diagnose(
    status: u16,
    headers: &HeaderMap,
    json: &Value,
    text: &str,
    key_variable: &str,
) -> Option<Failure> {
    // Gemini's OpenAI-style endpoint wraps its errors in an array.
    let body = json.get(0).unwrap_or(json);
    let choice = &body["choices"][0];
    let error = [&body["error"], &choice["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .unwrap_or(&Value::Null);
    let succeeded = (200..300).contains(&status);
    if succeeded && error.is_null() && choice["finish_reason"] != "error" {
        return None;
    }
    // An error inside a 200 carries its own status, or is taken for a passing fault upstream.
    let code = if succeeded {
        error["code"]
            .as_u64()
            .filter(|code| (400..600).contains(code))
            .unwrap_or(502)
    } else {
        status.into()
    };
    let said = excerpt(error["message"].as_str().or(error.as_str()).unwrap_or(text));
    let header = |name: &str| {
        headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .map(str::trim)
    };
    let details = items(&error["details"]);
    let daily = details
        .iter()
        .flat_map(|detail| items(&detail["violations"]))
        .any(|quota| quota["quotaId"].to_string().contains("PerDay"));
    let exhausted = daily
        || code == 402
        || [
            "insufficient_quota",
            "enforced_spend_limit_reached",
            "credit balance",
        ]
        .iter()
        .any(|sign| text.contains(sign));
    // OpenRouter's moderation is a 403 too, but about one request.
    let moderated = error["metadata"]["reasons"].is_array();
    let bad_key = matches!(code, 401 | 403) && !moderated
        || text.contains("API_KEY_INVALID")
        || text.contains("API key not valid");

    let (next, advice) = match header("x-should-retry") {
        _ if bad_key => (
            Next::Halt,
            format!("the key was rejected; check {key_variable}. "),
        ),
        _ if exhausted => (
            Next::Halt,
            "the account's quota or credit is used up. ".into(),
        ),
        _ if matches!(code, 300..400 | 404 | 405) => {
            (Next::Halt, "check the model's name and --base-url. ".into())
        }
        Some("false") => (Next::Skip, String::new()),
        told if told == Some("true") || matches!(code, 408 | 409 | 429 | 500..) => {
            let seconds = |text: &str| text.parse::<f64>().ok();
            let until = |date: &str| {
                Some(
                    httpdate::parse_http_date(date)
                        .ok()?
                        .duration_since(SystemTime::now())
                        .unwrap_or_default()
                        .as_secs_f64(),
                )
            };
            let asked = (header("retry-after-ms")
                .and_then(seconds)
                .map(|milliseconds| milliseconds / 1000.0))
            .or_else(|| {
                header("retry-after").and_then(|value| seconds(value).or_else(|| until(value)))
            })
            .or_else(|| {
                details.iter().find_map(|detail| {
                    seconds(detail["retryDelay"].as_str()?.trim_end_matches('s'))
                })
            });
            (
                Next::Retry(asked.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())),
                String::new(),
            )
        }
        _ => (Next::Skip, String::new()),
    };
    Some(Failure {
        message: format!("{advice}HTTP {status}: {said}"),
        next,
        maybe_billed: succeeded,
    })
}
