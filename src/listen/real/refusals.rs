//! Says why the real API refused a request: its own words, and what they most likely mean.

use optotype_base::finding::Finding;
use optotype_base::pattern;
use regex::Regex;

use crate::api::recording::Returned;
use crate::api::routing::how_to_give_a_key;
use crate::listen::findings::{BadRequest, ForwardFailed};

pub fn not_answered(returned: &Returned) -> Finding {
    let words = returned.words();
    let Some(status) = returned.status else {
        let message = format!("The API that --forward names gave no reply. {words}");
        let fix = "Check its address, and the agent's own time-out.";
        return ForwardFailed(message.trim_end().into(), fix).raise();
    };
    let message = match words.as_str() {
        "" => format!("The API answered a request with HTTP {status}."),
        words => format!("The API answered a request with HTTP {status}: {words}"),
    };
    if returned.wants_a_key() {
        return ForwardFailed(message, &how_to_give_a_key(returned.withheld)).raise();
    }
    let words = words.to_lowercase();
    if let Some(fix) = of_the_account(status, &words) {
        return ForwardFailed(message, fix).raise();
    }
    // Local servers answer 500 to an image that their model cannot take.
    match (status, of_the_request(status, &words)) {
        (400 | 413 | 415 | 422 | 404 | 500, Some(fix)) => BadRequest(message, fix).raise(),
        (400 | 422, None) => BadRequest(message, "Mend what the API's words name.").raise(),
        _ => ForwardFailed(message, by_status(status)).raise(),
    }
}

/// Some vendors give these a 400, though the request is sound.
fn of_the_account(status: u16, words: &str) -> Option<&'static str> {
    let spent =
        pattern!(r"credit|billing|current quota|budget has been|your specified|spend limit");
    if status == 402 || spent.is_match(words) {
        return Some("The account's credit or spending limit is most likely used up. Raise it.");
    }
    let bad_key = pattern!(r"api.key (is )?(not valid|invalid|expired)|invalid api.key");
    let fix = "The key is most likely wrong. Check the agent's key variable.";
    bad_key.is_match(words).then_some(fix)
}

fn of_the_request(status: u16, words: &str) -> Option<&'static str> {
    const TOO_HEAVY: &str = "The images most likely have too many bytes. \
        Send smaller ones, or JPEG, and keep only the last few.";
    let causes: [(&Regex, &str); 8] = [
        (
            pattern!(r"image.*role '?(user|tool)|tool (message|role).*image"),
            "An image is most likely in a tool's message. Send it in a user message after that.",
        ),
        (
            pattern!(r"media.?type|mime.?type"),
            "The image's declared type most likely differs from its bytes. State the true one.",
        ),
        (
            pattern!(r"too many images|too much media|many-image|(at most|maximum of) \d+ image"),
            "The history most likely holds too many screenshots. Keep only the last few.",
        ),
        (
            pattern!(r"(image|request|payload).*(\d ?[km]i?b\b|bytes)|entity too large"),
            TOO_HEAVY,
        ),
        (
            pattern!(r"image.*(dimension|pixels|too large|resolution)"),
            "The screenshot most likely has too many pixels. \
             Resize it, and scale the model's clicks back up.",
        ),
        (
            pattern!(concat!(
                r"(not|n't|no endpoints found that) support.*(image|vision|multi-?modal)",
                r"|(image|vision).*(not|only) supported|not a multi-?modal|mmproj",
                r"|unknown variant .image"
            )),
            "This model most likely takes no images. Choose one that does.",
        ),
        (
            pattern!(r"base64|(invalid|unsupported|process|decode|load).{0,20}image"),
            "The image is most likely damaged. Send whole base64 of a PNG, JPEG or WebP file.",
        ),
        (
            pattern!(r"context (length|window|size)|prompt is too long|too many tokens"),
            "The history has most likely outgrown the model. Keep only the last few screenshots.",
        ),
    ];
    let found = causes.into_iter().find(|(sign, _)| sign.is_match(words));
    found
        .map(|(_, fix)| fix)
        .or((status == 413).then_some(TOO_HEAVY))
}

fn by_status(status: u16) -> &'static str {
    match status {
        300..400 | 404 | 405 => "Check the model's name, and the address that --forward names.",
        403 => "The key most likely has no access to this model, or not from this place.",
        429 => "That is most likely a rate limit. Wait, or send fewer and smaller images.",
        _ => "The trouble is most likely the server's own. Try again later.",
    }
}
