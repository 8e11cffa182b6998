//! What is wrong with a request, or with the click that followed it.

use optotype_base::finding;
use optotype_base::finding::{Finding, Stage};
use optotype_base::geom::Size;

use super::display::wrong_display;
use super::images::MeasuredImage;
use super::named_model::StoodFor;
use crate::api::answer::Purpose;
use crate::api::request::{Picture, Request};
use crate::model::provider::Rule;
use crate::stack::clicks::RoundTrip;
use crate::stack::clicks::findings::{ClickScale, PixelsAsPoints};
use crate::stack::image_faults;

finding! {
    pub NoImage = "image_lost", Fault at Request;
    message("No image reached the endpoint, so a model would invent what the screen shows.");
    fix("Find where the screenshot is dropped; tool results are the usual place.");

    /// An image is in a tool message of Chat Completions, which takes only text there, so the real
    /// API would refuse it. Send it in a user message after the tool's result.
    pub ImageInToolMessage = "image_in_tool_message", Fault at Request;
    message("An image is in a tool message, where Chat Completions takes only text.");
    fix("Send it in a user message after the tool's result.");

    TooLargeUnscaled<'a>(rule: &'a Rule, size: Size, fitting: Size, why: &'a str) = "provider_limit", Fault at Provider;
    message(
        "The API would refuse this screenshot: {size} is over the limits of the published rule \
         `{}`, and {why}.",
        rule.name
    );
    fix("Send {fitting} or less, and scale the model's clicks back up.");

    /// A request cannot be read, or is over the 64 MB that `listen` takes. With
    /// `--forward`, the real API did refuse it: the message has its words, and the fix their
    /// likely cause.
    pub BadRequest<'a>(what: String, remedy: &'a str) = "bad_request", Fault at Request;
    message("{what}");
    fix("{remedy}");

    /// The API that `--forward` names gave no reply, or an error that is not about the request's
    /// contents. If it wanted a key, the fix says [how to give one](listen.md#a-real-run).
    pub ForwardFailed<'a>(what: String, remedy: &'a str) = "forward_failed", Note at Provider;
    message("{what}");
    fix("{remedy}");

    /// The agent stopped waiting before the examinee had answered. The reply begins at once and is
    /// kept alive, so only a limit on the whole call does this. A retry of the same request gets
    /// the answer.
    pub AnswerTooLate = "answer_too_late", Note at Request;
    message("The agent gave up on a request before the examinee had answered it.");
    fix("Raise the agent's own limit on the time of a model's call.");

    /// The agent called a route that `listen` does not read, so any screenshot that went that way
    /// was not measured. The manual lists [the APIs that it serves](listen.md#how-it-answers).
    pub UnknownRoute<'a>(method: &'a str, path: &'a str) = "unknown_route", Note at Request;
    message("The agent called {method:.10} {path:.200}, which optotype does not read.");
    fix("If screenshots go that way, have the agent use one of the APIs that the manual lists.");
}

/// A planner's or a summary's request needs no image. One that asks for a point does, and so does
/// one that brings a tool's result.
pub fn missing_image(request: &Request, needs_image: bool) -> Option<Finding> {
    let is_after_tool = request.ends_with_tool_result;
    let is_look_unanswered = request.last_call() == Some(Purpose::Look)
        && !request.has_picture_since_last_call
        && (needs_image || is_after_tool);
    let lacks_any = request.pictures.is_empty() && (needs_image || is_after_tool);
    (is_look_unanswered || lacks_any).then(|| NoImage.raise())
}

/// All that is wrong with the latest image. Of the earlier ones, only how they are sent matters.
pub fn about_images(request: &Request, images: &[MeasuredImage]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let count = images.len();
    for (place, image) in images.iter().enumerate() {
        let is_latest = place + 1 == count && !request.pictures[place].is_zoom;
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
            if let Some(why) = why_unscaled(&request.pictures[place]) {
                findings.extend(too_large_unscaled(rule, info.size, why));
            } else if is_latest {
                findings.extend(image_faults::provider_resizes(rule, info.size));
            }
        }
    }
    let screenshot = images.last().filter(|_| !request.ends_with_a_zoom());
    findings.extend(screenshot.and_then(|latest| wrong_display(request, latest)));
    findings
}

/// Claude scales down any other image.
fn why_unscaled(picture: &Picture) -> Option<&'static str> {
    if picture.is_from_toolset {
        return Some("a toolset's results are not scaled down");
    }
    (picture.forbids_scaling).then_some("the image sets `oversized_image` to `error`")
}

fn too_large_unscaled(rule: &Rule, size: Size, why: &str) -> Option<Finding> {
    let fitting = image_faults::ProviderResize::of(size, rule.predict(size))?.delivered;
    Some(TooLargeUnscaled(rule, size, fitting, why).raise())
}

/// This only chooses the words of a fix.
pub fn is_from_browser_use(request: &Request) -> bool {
    request.instructions.contains("<browser_state>")
}

/// browser-use maps clicks back only when it has been told to resize.
pub fn add_browser_use_fix(finding: &mut Finding, trip: &RoundTrip) {
    if is_of_scale(finding) && trip.is_unconverted() {
        let Size { width, height } = trip.size_to_send();
        finding.fix +=
            &format!(" In browser-use: Agent(..., llm_screenshot_size=({width}, {height})).");
    }
}

/// An agent that rightly undoes its model's resize seems to miss, if the name does not tell the
/// model. A factor would then break it.
pub fn doubt_unknown_model(finding: &mut Finding, trip: &RoundTrip, model: &StoodFor) {
    if !is_of_scale(finding) || trip.is_unconverted() {
        return;
    }
    if let Some((rule, size)) = model.likely_rule(trip.gain) {
        finding.fix = format!(
            "The agent seems to expect a model that sees {size}. If yours does, pass \
             --provider-rule {rule}. If not: {}",
            finding.fix
        );
    }
}

fn is_of_scale(finding: &Finding) -> bool {
    matches!(finding.code, PixelsAsPoints::CODE | ClickScale::CODE)
}
