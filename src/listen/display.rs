//! The size that a computer tool states for its display, against that of the image.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;
use serde_json::Value;

use super::images::MeasuredImage;
use super::named_model::StoodFor;
use crate::api::request::Request;
use crate::stack::clicks::RoundTrip;
use crate::stack::clicks::findings::{ClickScale, PixelsAsPoints};

/// A measured gain is this near to the one that the stated size explains.
const SAME_GAIN: f64 = 0.01;

finding! {
    WrongDisplay(stated: Size, image: Size) = "wrong_claim", Fault at Request;
    message("The computer tool says that the display is {stated}, and the image is {image}.");
    fix("State the size of the image that is sent.");

    ScaledFromDisplay(stated: Size, image: Size, gain: [f64; 2]) = "wrong_claim", Fault at Request;
    message(
        "The computer tool says that the display is {stated}, and the image is {image}. Clicks are \
         scaled from the stated size, so they land at {:.3} across and {:.3} down of their targets.",
        gain[0],
        gain[1]
    );
    fix("Resize the screenshot to {stated} before it is sent.");
}

/// A model trusts the stated size. The one at which it sees the image is as true as the one sent.
pub fn wrong_display(request: &Request, latest: &MeasuredImage) -> Option<Finding> {
    let image = latest.info()?.size;
    let seen = (latest.rule.as_ref()).and_then(|rule| rule.predict(image).delivered);
    let stated = stated_in(request)?;
    (stated != image && Some(stated) != seen).then(|| WrongDisplay(stated, image).raise())
}

pub fn stated_in(request: &Request) -> Option<Size> {
    let side = |tool: &Value, name: &str| {
        let anthropics = tool[format!("display_{name}_px")].as_u64();
        let openais = tool[format!("display_{name}")].as_u64();
        Some(anthropics.or(openais)? as u32)
    };
    let mut tools = request.tools.iter();
    tools.find_map(|tool| Some(Size::new(side(tool, "width")?, side(tool, "height")?)))
}

/// If the stand-in's clicks were scaled from the stated size, that is their one cause.
pub fn explain_clicks(
    findings: &mut Vec<Finding>,
    stated: Size,
    model: &StoodFor,
    trip: &RoundTrip,
) {
    let pointed_in = model.sight().of(model.sent).sides();
    let explained = |axis: usize| pointed_in[axis] / stated.sides()[axis];
    let fits = (0..2).all(|axis| (trip.gain[axis] / explained(axis) - 1.0).abs() < SAME_GAIN);
    let is_claim = |it: &Finding| it.code == WrongDisplay::CODE;
    let is_scale = |it: &Finding| matches!(it.code, ClickScale::CODE | PixelsAsPoints::CODE);
    if fits && findings.iter().any(is_claim) && findings.iter().any(is_scale) {
        findings.retain(|it| !is_claim(it) && !is_scale(it));
        findings.insert(0, ScaledFromDisplay(stated, model.sent, trip.gain).raise());
    }
}

/// For a real model whose clicks have landed. The stand-in's show nothing, since it never heeds the
/// stated size, and a real model may.
pub fn excuse(findings: &mut [Finding]) {
    for claim in findings
        .iter_mut()
        .filter(|it| it.code == WrongDisplay::CODE)
    {
        claim.severity = Severity::Note;
    }
}
