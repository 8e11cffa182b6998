//! What is wrong with a request, or with the click that followed it.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{OnScreen, Point, Size};
use optotype_chart::screen::Screen;
use serde_json::Value;

use super::images::{MeasuredImage, latest_seen};
use crate::api::answer::Purpose;
use crate::api::forward::Returned;
use crate::api::request::Request;
use crate::api::route::Api;
use crate::api::routing::how_to_give_a_key;
use crate::model::provider::Rule;
use crate::stack::image_faults;

/// Whether its images are where a model can see them.
pub fn about_transport(api: Api, request: &Request) -> Vec<Finding> {
    let mut findings = Vec::new();
    if request.has_picture_as_text {
        findings.push(Finding::fault(
            Code::ImageLost,
            Stage::Request,
            "An image's base64 reached the endpoint as text, which a model cannot see.",
            "Send it as an image part; do not turn a tool's whole result into a string.",
        ));
    }
    let mut pictures = request.pictures.iter();
    if api == Api::Chat && pictures.any(|picture| picture.in_tool_message) {
        findings.push(Finding::fault(
            Code::ImageInToolMessage,
            Stage::Request,
            "An image is in a tool message, where Chat Completions takes only text.",
            "Send it in a user message after the tool's result.",
        ));
    }
    findings
}

/// A planner's or a summary's request needs no image. One that asks for a point does, and so does
/// one that brings a tool's result.
pub fn missing_image(request: &Request, needs_image: bool) -> Option<Finding> {
    let is_after_tool = request.ends_with_tool_result;
    let is_look_unanswered = request.last_call() == Some(Purpose::Look)
        && !request.has_picture_since_last_call
        && (needs_image || is_after_tool);
    let lacks_any = request.pictures.is_empty() && (needs_image || is_after_tool);
    (is_look_unanswered || lacks_any).then(no_image)
}

pub fn no_image() -> Finding {
    Finding::fault(
        Code::ImageLost,
        Stage::Request,
        "No image reached the endpoint, so a model would invent what the screen shows.",
        "Find where the screenshot is dropped; tool results are the usual place.",
    )
}

/// All that is wrong with the latest image. Of the earlier ones, only how they are sent matters.
pub fn about_images(request: &Request, images: &[MeasuredImage]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let count = images.len();
    for (place, image) in images.iter().enumerate() {
        let is_latest = place + 1 == count;
        for finding in &image.findings {
            if is_latest || finding.stage == Stage::Request {
                findings.push(finding.clone());
            }
        }
        if let Some(rule) = &image.rule
            && let Some(info) = image.info()
        {
            let over_limit = image_faults::provider_limit(rule, info.size, info.bytes, Some(count));
            findings.extend(over_limit);
            if request.pictures[place].is_from_toolset {
                findings.extend(too_large_for_toolset(rule, info.size));
            } else if is_latest {
                findings.extend(image_faults::provider_resizes(rule, info.size));
            }
        }
    }
    if let Some(seen) = latest_seen(images) {
        findings.extend(wrong_display(request, seen.image.size));
    }
    findings
}

/// Claude scales down any other image.
fn too_large_for_toolset(rule: &Rule, size: Size) -> Option<Finding> {
    let fitting = image_faults::ProviderResize::of(size, rule.predict(size))?.delivered;
    let message = format!(
        "The API would refuse this screenshot: {size} is over the limits of the published rule \
         `{}`, and a toolset's results are not scaled down.",
        rule.name
    );
    let fix = format!("Send {fitting} or less, and scale the model's clicks back up.");
    Some(Finding::fault(
        Code::ProviderLimit,
        Stage::Provider,
        message,
        fix,
    ))
}

/// A computer tool states the screen's size, and a model trusts it.
fn wrong_display(request: &Request, image: Size) -> Option<Finding> {
    let stated = request.tools.iter().find_map(stated_display)?;
    if stated == image {
        return None;
    }
    Some(Finding::fault(
        Code::WrongClaim,
        Stage::Request,
        format!("The computer tool says that the display is {stated}, and the image is {image}."),
        "State the size of the image that is sent.",
    ))
}

fn stated_display(tool: &Value) -> Option<Size> {
    let side = |name: &str| {
        let anthropics = tool[format!("display_{name}_px")].as_u64();
        let openais = tool[format!("display_{name}")].as_u64();
        anthropics.or(openais)
    };
    Some(Size::new(side("width")? as u32, side("height")? as u32))
}

pub fn bad_request(message: String, fix: &str) -> Finding {
    Finding::fault(Code::BadRequest, Stage::Request, message, fix)
}

pub fn click_lost(marker: &str) -> Finding {
    Finding::fault(
        Code::ClicksLost,
        Stage::Click,
        format!("The click on marker {marker} had not reached the page by the next request."),
        "Check that the agent scales clicks, and carries them out.",
    )
}

pub fn click_missed(intended: Point<OnScreen>, landed: Point<OnScreen>) -> Finding {
    let message = format!(
        "The answer was exact, and the click landed {:.0} pt away, \
         at {:.3} of its target across and {:.3} down.",
        intended.distance(landed),
        landed.x / intended.x,
        landed.y / intended.y
    );
    let fix = "Map the reply from the image that is sent to the click tool's units; \
               or pass the --convention that the agent expects.";
    Finding::fault(Code::ClickMissed, Stage::Click, message, fix)
}

pub fn unknown_route(method: &str, path: &str) -> Finding {
    Finding::note(
        Code::UnknownRoute,
        Stage::Request,
        format!("The agent called {method:.10} {path:.200}, which optotype does not read."),
        "If screenshots go that way, have the agent use one of the APIs that the manual lists.",
    )
}

pub fn not_answered(returned: &Returned) -> Finding {
    let Some(status) = returned.status else {
        let message = "The API that --forward names gave no reply.";
        let fix = "Check its address, and the agent's own time-out.";
        return Finding::note(Code::ForwardFailed, Stage::Provider, message, fix);
    };
    let message = format!("The API answered a request with HTTP {status}.");
    if returned.wants_a_key() {
        let fix = how_to_give_a_key(returned.withheld);
        return Finding::note(Code::ForwardFailed, Stage::Provider, message, fix);
    }
    let fix = "Read the agent's output, since it was given the API's own words.";
    if matches!(status, 400 | 413 | 422) {
        return Finding::fault(Code::BadRequest, Stage::Request, message, fix);
    }
    Finding::note(Code::ForwardFailed, Stage::Provider, message, fix)
}

/// This only chooses the words of a fix.
pub fn is_from_browser_use(request: &Request) -> bool {
    request.instructions.contains("<browser_state>")
}

/// browser-use maps clicks back only when it has been told to resize.
pub fn add_browser_use_fix(finding: &mut Finding, page: Screen) {
    if finding.kind == Code::PixelsAsPoints {
        let [width, height] = page.points().map(f64::round);
        finding.fix +=
            &format!(" In browser-use: Agent(..., llm_screenshot_size=({width}, {height})).");
    }
}
