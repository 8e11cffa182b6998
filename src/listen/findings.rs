//! What is wrong with a request, or with the click that followed it.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{OnScreen, Point, Size};

use crate::analysis::delivery;
use crate::listen::Arrived;
use crate::listen::request::{Api, Request};
use crate::schema::provider::Rule;

/// `asks_to_look` is true when the answer is a request for a screenshot, so that none is expected yet.
pub fn about(
    api: Api,
    request: &Request,
    images: &[Arrived],
    rule: Option<&Rule>,
    asks_to_look: bool,
) -> Vec<Finding> {
    let fault = |code, message: &str, fix: &str| Finding::fault(code, Stage::Request, message, fix);
    let was_asked_for = request
        .calls
        .last()
        .is_some_and(|id| id.contains(super::pointer::LOOK));
    let is_missing = images.is_empty() || (was_asked_for && !request.has_picture_since_last_call);
    let mut findings = Vec::new();
    if request.has_picture_as_text {
        let message = "An image's base64 reached the endpoint as text, which a model cannot see.";
        findings.push(fault(
            Code::ImageLost,
            message,
            "Send it as an image part; do not turn a tool's whole result into a string.",
        ));
    } else if is_missing && !asks_to_look {
        let message =
            "No image reached the endpoint, so a model would invent what the screen shows.";
        findings.push(fault(
            Code::ImageLost,
            message,
            "Find where the screenshot is dropped; tool results are the usual place.",
        ));
    }
    if api == Api::Chat
        && request
            .pictures
            .iter()
            .any(|picture| picture.in_tool_message)
    {
        let message = "An image is in a tool message, where Chat Completions takes only text.";
        findings.push(fault(
            Code::ImageInToolMessage,
            message,
            "Send it in a user message after the tool's result.",
        ));
    }
    for (place, image) in images.iter().enumerate() {
        let is_latest = place + 1 == images.len();
        findings.extend(
            image
                .findings
                .iter()
                .filter(|finding| is_latest || finding.stage == Stage::Request)
                .cloned(),
        );
        if let Some((rule, info)) = rule.zip(image.image.as_ref()) {
            findings.extend(delivery::provider_limit(
                rule,
                info.size,
                info.bytes,
                Some(images.len()),
            ));
            findings.extend(delivery::provider_resizes(rule, info.size).filter(|_| is_latest));
        }
    }
    let size = images
        .last()
        .and_then(|image| Some(image.image.as_ref()?.size));
    findings.extend(size.and_then(|size| wrong_display(request, size)));
    findings
}

/// A computer tool states the screen's size, and a model trusts it.
fn wrong_display(request: &Request, image: Size) -> Option<Finding> {
    let stated = request.tools.iter().find_map(|tool| {
        let side = |name: &str| {
            tool[format!("display_{name}_px")]
                .as_u64()
                .or(tool[format!("display_{name}")].as_u64())
        };
        Some(Size::new(side("width")? as u32, side("height")? as u32))
    })?;
    (stated != image).then(|| {
        let message = format!(
            "The computer tool says that the display is {stated}, and the image is {image}."
        );
        Finding::fault(
            Code::WrongClaim,
            Stage::Request,
            message,
            "State the size of the image that is sent.",
        )
    })
}

pub fn missed(intended: Point<OnScreen>, landed: Point<OnScreen>) -> Finding {
    let message = format!(
        "The answer was exact, and the click landed {:.0} pt away, at {:.3} of its target across and {:.3} down.",
        intended.distance(landed),
        landed.x / intended.x,
        landed.y / intended.y
    );
    let fix = "Map the reply from the image that is sent to the click tool's units; or pass the --convention that the agent expects.";
    Finding::fault(Code::ClickMissed, Stage::Click, message, fix)
}
