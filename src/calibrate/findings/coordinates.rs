//! The ways in which a model's points differ from pixels of the image that was sent.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::Size;

use crate::calibrate::analysis::pointing::{MixedUnits, Pointing};
use crate::calibrate::analysis::provider_rule::ProviderRule;
use crate::calibrate::analysis::setting::Setting;
use crate::stack::pointing::{Convention, Order};

/// How near a measured gain must come to a predicted one for the prediction to explain it.
const PREDICTION_SLACK: f64 = 0.03;
/// How near the middle a fixed point is called the centre, as a share of each side.
const CENTRE_SLACK: f64 = 0.03;

pub fn about(pointing: &Pointing, setting: &Setting, rule: Option<&ProviderRule>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if pointing.gain_is_off
        && let Some(point) = pointing.fixed_point
    {
        findings.push(zoom_about(point, pointing, setting.sent));
    } else {
        if pointing.gain_is_off {
            findings.push(gain(pointing, setting, rule));
        }
        if pointing.offset_is_off {
            findings.push(offset(pointing));
        }
    }
    match pointing.convention {
        Convention::Pixels => {}
        Convention::Ambiguous => findings.push(ambiguous()),
        scale => findings.push(normalised(scale)),
    }
    if pointing.order == Order::Yx {
        findings.push(y_before_x());
    }
    findings
}

pub fn in_mixed_units(mixed: &MixedUnits) -> Finding {
    let groups = mixed.0.iter();
    let groups = groups.map(|(units, points)| format!("{points} points are in {units}"));
    units_change(&Vec::from_iter(groups).join(", and "))
}

pub fn units_change(evidence: &str) -> Finding {
    let message = format!("The model does not keep to one kind of unit: {evidence}.");
    let fix = "Ask for points in the units that the model was trained on. If a gateway spreads \
               its calls over several servers, name one. Or have it tap by element id.";
    Finding::fault(Code::UnitsChange, Stage::Model, message, fix)
}

fn gain(pointing: &Pointing, setting: &Setting, rule: Option<&ProviderRule>) -> Finding {
    let [x, y] = pointing.correction;
    let [width, height] = setting.sent.sides();
    let mut message = format!(
        "clicks land at {:.3} of their target across and {:.3} down; \
         the model answers as if the image were {:.0}x{:.0}, not {}.",
        1.0 / x,
        1.0 / y,
        width / x,
        height / y,
        setting.sent
    );
    let mut remedy = "Try sending that size".to_owned();
    if let Some(resize) = setting.provider_resize()
        && explains(pointing, setting.sent, resize.delivered)
        && let Some(advice) = rule.and_then(ProviderRule::advice)
    {
        message += &format!(" The provider's rule predicts {}.", resize.delivered);
        remedy = advice;
    }
    let fix = or_map_replies(&remedy, pointing);
    Finding::fault(Code::CoordinateGain, Stage::Provider, message, fix)
}

fn zoom_about([x, y]: [f64; 2], pointing: &Pointing, sent: Size) -> Finding {
    let [width, height] = sent.sides();
    let off_centre = (x / width - 0.5).abs().max((y / height - 0.5).abs());
    let place = if off_centre <= CENTRE_SLACK {
        "the centre of the image".to_owned()
    } else {
        format!("the point ({x:.0}, {y:.0})")
    };
    let [across, down] = pointing.correction.map(f64::recip);
    let message = format!(
        "clicks are scaled about {place}: they land at {across:.3} of their target's distance from \
         it across, and {down:.3} down."
    );
    let fix = or_map_replies(
        "Find what zooms, crops or pads the image about it",
        pointing,
    );
    Finding::fault(Code::CoordinateGain, Stage::Provider, message, fix)
}

/// Whether the correction is the one that a resize from `sent` to `delivered` would call for.
fn explains(pointing: &Pointing, sent: Size, delivered: Size) -> bool {
    let [across, down] = [0, 1].map(|axis| {
        let corrected_side = pointing.correction[axis] * delivered.sides()[axis];
        (corrected_side / sent.sides()[axis] - 1.0).abs()
    });
    across.max(down) < PREDICTION_SLACK
}

fn offset(pointing: &Pointing) -> Finding {
    let [x, y] = pointing.offset;
    let message = format!(
        "replies need an offset of ({x:.1}, {y:.1}) sent pixels, as after cropping or padding."
    );
    let fix = or_map_replies("Find what crops or pads the image", pointing);
    Finding::fault(Code::CoordinateOffset, Stage::Provider, message, fix)
}

fn or_map_replies(remedy: &str, pointing: &Pointing) -> String {
    format!("{remedy}, or map replies with {}.", pointing.formula)
}

fn ambiguous() -> Finding {
    let message = "pixels and 0-1000 both fit an image of this size, so the convention is \
                   ambiguous; the correction treats replies as pixels.";
    let fix = "Measure at a size that is far from 1000x1000.";
    Finding::note(Code::AmbiguousConvention, Stage::Analysis, message, fix)
}

fn normalised(scale: Convention) -> Finding {
    let message = format!(
        "the model answers in {scale}, not in pixels. Normalised replies hide any shrinking by \
         the provider, so only reading can show it."
    );
    let fix = "Convert replies with the formula shown for the setting.";
    Finding::note(Code::NormalisedReplies, Stage::Model, message, fix)
}

fn y_before_x() -> Finding {
    let message = "the model gives y before x.";
    let fix = "Swap them, as the formula does.";
    Finding::note(Code::AxisOrder, Stage::Model, message, fix)
}
