//! Tells a failed exchange from an answer, and whether to try it again.

use std::time::{Duration, SystemTime};

use optotype_base::json::items;
use serde_json::Value;

use super::http::Response;
use crate::api::dialect::Dialect;
use crate::api::settings::Settings;
use crate::api::wire::Api;
use crate::model::reply::{Reply, Stop};
use crate::model::seam::{Failure, Next};
use crate::secrets::redact_error;

const LONGEST_EXCERPT: usize = 400;

const SIGNS_OF_A_SPENT_QUOTA: [&str; 9] = [
    // OpenAI's.
    "insufficient_quota",
    "billing_hard_limit_reached",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    // Anthropic's. The last is of a limit that the user set, and comes with a 400.
    "enforced_spend_limit_reached",
    "credit balance",
    "reached your specified",
    // LiteLLM's.
    "Budget has been exceeded",
];
const SIGNS_OF_HELD_CREDIT: [&str; 2] = ["in_flight_budget_exhausted", "in-flight requests"];
const CODES_OF_A_REFUSAL: [&str; 6] = [
    "bio_policy",
    "content_filter",
    "content_policy_violation",
    "cyber_policy",
    "image_content_policy_violation",
    "misalignment_policy_violation",
];
const SIGNS_OF_A_BAD_KEY: [&str; 2] = ["API_KEY_INVALID", "API key not valid"];

/// A refusal that comes as an error. It is a result like any other refusal, and is not sent again.
pub fn refusal(response: &Response, api: Api) -> Option<Reply> {
    let error = ServerError::of(response)?;
    Some(Reply {
        finish_reason: Some(error.policy()?.to_owned()),
        text: error.message(),
        stop: Stop::Refused,
        // Only a failed response has counts.
        usage: (api.usage)((api.counts_in)(&response.json)),
        ..Reply::default()
    })
}

/// `None` if the server reports no error.
pub fn diagnose(response: &Response, advice_if_denied: &str) -> Option<Failure> {
    let error = ServerError::of(response)?;
    let reason_to_halt = error.reason_to_halt(advice_if_denied);
    let next = if reason_to_halt.is_some() {
        Next::Halt
    } else if error.may_pass() {
        Next::Retry(error.asked_wait())
    } else {
        Next::Skip
    };
    let advice = reason_to_halt.unwrap_or_default();
    Some(Failure {
        message: format!("{advice}HTTP {}: {}", response.status, error.message()),
        next,
        maybe_billed: succeeded(response),
    })
}

/// What to change, if the server refused one of the user's settings. It would refuse every call.
pub fn refused_setting(
    response: &Response,
    settings: &Settings,
    dialect: &dyn Dialect,
) -> Option<String> {
    if settings.api.is_some() && dialect.is_wrong_route(response.status, &response.text) {
        return Some("the server refuses this API; change or remove --api. ".into());
    }
    if !matches!(response.status, 400 | 422) {
        return None;
    }
    let said = ServerError::of(response)?.words().to_lowercase();
    let effort = [
        "effort",
        "thinking_level",
        "thinking level",
        "thinkinglevel",
    ];
    let flag = if settings.temperature.is_some() && said.contains("temperature") {
        "--temperature"
    } else if settings.reasoning_effort.is_some() && shows_any(&said, &effort) {
        "--reasoning-effort"
    } else {
        return None;
    };
    Some(format!(
        "the model refuses this {flag}; change or remove it. "
    ))
}

/// For a response that holds neither an error nor a reply, such as a proxy's page.
pub fn not_a_reply(response: &Response) -> Failure {
    Failure {
        message: format!(
            "HTTP {} with a body that is not this API's reply: {}",
            response.status,
            excerpt(&response.text)
        ),
        next: Next::Retry(None),
        maybe_billed: true,
    }
}

struct ServerError<'a> {
    response: &'a Response,
    /// The body's `error`, or null.
    stated: &'a Value,
    /// The HTTP status that it has, or amounts to.
    code: u64,
}

impl<'a> ServerError<'a> {
    fn of(response: &'a Response) -> Option<Self> {
        // Google's OpenAI-style endpoint wraps its errors in an array.
        let body = response.json.get(0).unwrap_or(&response.json);
        let choice = &body["choices"][0];
        let stated = if body["error"].is_null() {
            &choice["error"]
        } else {
            &body["error"]
        };
        let code = if succeeded(response) {
            if stated.is_null() && choice["finish_reason"] != "error" {
                return None;
            }
            // An error inside a 200 has its own status, or is taken for a passing fault upstream.
            let own = stated["code"].as_u64();
            let usual = if is_rejected_input(body) { 400 } else { 502 };
            own.filter(|code| (400..600).contains(code))
                .unwrap_or(usual)
        } else {
            response.status.into()
        };
        Some(Self {
            response,
            stated,
            code,
        })
    }

    /// They may quote a key.
    fn words(&self) -> &str {
        let stated = self.stated["message"].as_str().or(self.stated.as_str());
        stated.unwrap_or(&self.response.text)
    }

    fn message(&self) -> String {
        excerpt(self.words())
    }

    /// The vendor's word for the safety rule that stopped this request, if one did.
    fn policy(&self) -> Option<&str> {
        let code = self.stated["code"].as_str().unwrap_or_default();
        let is_flagged = code == "invalid_prompt" && self.words().contains("usage polic");
        if is_flagged || CODES_OF_A_REFUSAL.contains(&code) {
            return Some(code);
        }
        let is_moderated_by_openrouter = self.stated["metadata"]["reasons"].is_array();
        let is_relayed_by_litellm = self.words().contains("ContentPolicyViolationError");
        (is_moderated_by_openrouter || is_relayed_by_litellm).then_some("content_filter")
    }

    /// What the user must mend before any request can work.
    fn reason_to_halt(&self, advice_if_denied: &str) -> Option<String> {
        if self.is_bad_key() {
            Some(format!("{advice_if_denied}. "))
        } else if self.is_spent_quota() {
            Some("the account's quota or credit is used up. ".into())
        } else if matches!(self.code, 300..400 | 404 | 405) {
            Some("check the model's name and --base-url. ".into())
        } else {
            None
        }
    }

    fn is_bad_key(&self) -> bool {
        let is_denied = matches!(self.code, 401 | 403);
        is_denied || shows_any(&self.response.text, &SIGNS_OF_A_BAD_KEY)
    }

    fn is_spent_quota(&self) -> bool {
        let is_daily = items(&self.stated["details"])
            .iter()
            .flat_map(|detail| items(&detail["violations"]))
            .any(|quota| quota["quotaId"].to_string().contains("PerDay"));
        let is_unpaid = self.code == 402 && !self.is_credit_held();
        is_daily || is_unpaid || shows_any(&self.response.text, &SIGNS_OF_A_SPENT_QUOTA)
    }

    /// OpenRouter holds credit for each call in flight, and frees it when that call ends.
    fn is_credit_held(&self) -> bool {
        shows_any(&self.response.text, &SIGNS_OF_HELD_CREDIT)
    }

    fn may_pass(&self) -> bool {
        match self.response.header("x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(self.code, 408 | 409 | 429 | 500..) || self.is_credit_held(),
        }
    }

    fn asked_wait(&self) -> Option<Duration> {
        let seconds = seconds_in_headers(self.response).or_else(|| self.seconds_in_details())?;
        Duration::try_from_secs_f64(seconds).ok()
    }

    /// Google names its delay in the body.
    fn seconds_in_details(&self) -> Option<f64> {
        items(&self.stated["details"])
            .iter()
            .filter_map(|detail| detail["retryDelay"].as_str())
            .find_map(|delay| delay.trim_end_matches('s').parse().ok())
    }
}

/// A failed response of OpenAI's names its cause, and all but two of those lie in the request.
fn is_rejected_input(body: &Value) -> bool {
    let code = body["error"]["code"].as_str();
    body["object"] == "response"
        && code.is_some_and(|code| !matches!(code, "server_error" | "rate_limit_exceeded"))
}

fn seconds_in_headers(response: &Response) -> Option<f64> {
    if let Some(value) = response.header("retry-after-ms")
        && let Ok(milliseconds) = value.parse::<f64>()
    {
        return Some(milliseconds / 1000.0);
    }
    let value = response.header("retry-after")?;
    if let Ok(seconds) = value.parse() {
        return Some(seconds);
    }
    let date = httpdate::parse_http_date(value).ok()?;
    let wait = date.duration_since(SystemTime::now()).unwrap_or_default();
    Some(wait.as_secs_f64())
}

fn succeeded(response: &Response) -> bool {
    (200..300).contains(&response.status)
}

fn shows_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}

/// The start of a server's text, on one line, without the keys that it may quote.
pub fn excerpt(text: &str) -> String {
    let text = redact_error(text);
    let one_line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let printable = one_line.chars().filter(|c| !c.is_control());
    printable.take(LONGEST_EXCERPT).collect()
}
