//! The ways in which a model's points differ from pixels of the image that was sent.

use optotype_base::finding::{Finding, finding};
use optotype_base::geom::Size;

use crate::calibrate::analysis::provider_rule::ProviderRule;
use crate::calibrate::analysis::setting::Setting;
use crate::stack::pointing::{Convention, Order};
use crate::stack::pointing_fit::{MixedUnits, Pointing};

/// How near a measured gain must come to a predicted one for the prediction to explain it.
const PREDICTION_SLACK: f64 = 0.03;
/// How near the middle a fixed point is called the centre, as a share of each side.
const CENTRE_SLACK: f64 = 0.03;
/// A server that shrinks an image keeps its shape to within this, in rounding each side.
const SHAPE_SLACK: f64 = 0.08;
/// The sides of the patches that servers round to, and the path that rounds likewise.
const PATCHES: [(f64, &str); 2] = [(28.0, "qwen2"), (32.0, "qwen3")];
const PATCH_SLACK_PX: f64 = 3.0;

finding! {
    /// The model's points are scaled, usually because the provider shrank the image. Send the size
    /// that the model answers in, or map replies with the [formula](calibrate.md#pointing) shown.
    CoordinateGain<'a>(pointing: &'a Pointing, sent: Size, explanation: Option<(Size, String)>)
        = "coordinate_gain", Fault at Provider;
    let [x, y] = pointing.correction;
    let [width, height] = sent.sides();
    let (prediction, remedy) = match explanation {
        Some((size, advice)) => (format!(" The provider's rule predicts {size}."), advice),
        None => match flags_within_cap(pointing, sent) {
            Some(flags) => (
                format!(
                    " A server that caps images at about {:.2} megapixels would do that.",
                    width / x * height / y / 1e6
                ),
                format!("Send no more than that with {flags}, raise the cap"),
            ),
            None => (String::new(), "Try sending that size".into()),
        },
    };
    message(
        "clicks land at {:.3} of their target across and {:.3} down; \
         the model answers as if the image were {:.0}x{:.0}, not {sent}.{prediction}",
        1.0 / x, 1.0 / y, width / x, height / y
    );
    fix("{remedy}, or map replies with {}.", pointing.formula);

    ZoomAbout<'a>(pointing: &'a Pointing, place: String) = "coordinate_gain", Fault at Provider;
    let [across, down] = pointing.correction.map(f64::recip);
    message("clicks are scaled about {place}: they land at {across:.3} of their target's distance \
             from it across, and {down:.3} down.");
    fix("Find what zooms, crops or pads the image about it, or map replies with {}.",
        pointing.formula);

    /// The model's points are shifted, as when the image was cropped or padded. Find what does
    /// that, or map replies with the [formula](calibrate.md#pointing) shown.
    CoordinateOffset<'a>(pointing: &'a Pointing) = "coordinate_offset", Fault at Provider;
    let [x, y] = pointing.offset;
    message("replies need an offset of ({x:.1}, {y:.1}) sent pixels, \
             as after cropping or padding.");
    fix("Find what crops or pads the image, or map replies with {}.", pointing.formula);

    /// Some replies, or one axis, are in other units than the rest. No one formula corrects them.
    /// Ask in the model's own units, name one server behind a gateway, or tap by element id.
    pub UnitsChange(evidence: String) = "units_change", Fault at Model;
    message("The model does not keep to one kind of unit: {evidence}.");
    fix("Ask for points in the units that the model was trained on. If a gateway spreads \
         its calls over several servers, name one. Or have it tap by element id.");

    /// Pixels and thousandths cannot be told apart in an image of about 1000x1000. The correction
    /// treats replies as pixels. Measure at another size.
    AmbiguousConvention = "ambiguous_convention", Note at Analysis;
    message("pixels and 0-1000 both fit an image of this size, so the convention is \
             ambiguous; the correction treats replies as pixels.");
    fix("Measure at a size that is far from 1000x1000.");

    /// The model answers in thousandths or shares of the image, not in pixels. Convert replies with
    /// the formula shown. Such replies hide a provider's shrinking, which only reading can show.
    NormalisedReplies(scale: Convention) = "normalised_replies", Note at Model;
    message("the model answers in {scale}, not in pixels. Normalised replies hide any shrinking by \
             the provider, so only reading can show it.");
    fix("Convert replies with the formula shown for the setting.");

    /// The model gives y before x. The formula shown swaps them.
    AxisOrder = "axis_order", Note at Model;
    message("the model gives y before x.");
    fix("Swap them, as the formula does.");
}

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
            findings.push(CoordinateOffset(pointing).raise());
        }
    }
    match pointing.convention {
        Convention::Pixels => {}
        Convention::Ambiguous => findings.push(AmbiguousConvention.raise()),
        scale => findings.push(NormalisedReplies(scale).raise()),
    }
    if pointing.order == Order::Yx {
        findings.push(AxisOrder.raise());
    }
    findings
}

pub fn in_mixed_units(mixed: &MixedUnits) -> Finding {
    let groups = mixed.0.iter();
    let groups = groups.map(|(units, points)| format!("{points} points are in {units}"));
    UnitsChange(Vec::from_iter(groups).join(", and ")).raise()
}

fn gain(pointing: &Pointing, setting: &Setting, rule: Option<&ProviderRule>) -> Finding {
    let predicted = setting.provider_resize().map(|resize| resize.delivered);
    let predicted = predicted.filter(|&size| explains(pointing, setting.sent, size));
    let explanation = predicted.zip(rule.and_then(ProviderRule::advice));
    CoordinateGain(pointing, setting.sent, explanation).raise()
}

/// Those that send an image which the server leaves alone. `None` if the gains are no shrinking.
fn flags_within_cap(pointing: &Pointing, sent: Size) -> Option<String> {
    let [across, down] = pointing.correction.map(f64::recip);
    if across.max(down) >= 1.0 || (across / down - 1.0).abs() > SHAPE_SLACK {
        return None;
    }
    let [width, height] = sent.sides();
    let implied = [width * across, height * down];
    let on_grid = PATCHES.map(|(patch, path)| {
        let sides = implied.map(|side| (side / patch).round() * patch);
        let error = (sides[0] - implied[0]).hypot(sides[1] - implied[1]);
        (error, path, sides[0] * sides[1])
    });
    let nearest = on_grid.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    Some(match nearest.filter(|it| it.0 <= PATCH_SLACK_PX) {
        Some((_, path, area)) => format!("--path {path} --max-area {area}"),
        None => {
            let edge = across.min(down) * f64::from(sent.long_edge());
            format!("--max-edge {}", edge.floor())
        }
    })
}

fn zoom_about([x, y]: [f64; 2], pointing: &Pointing, sent: Size) -> Finding {
    let [width, height] = sent.sides();
    let off_centre = (x / width - 0.5).abs().max((y / height - 0.5).abs());
    let place = if off_centre <= CENTRE_SLACK {
        "the centre of the image".to_owned()
    } else {
        format!("the point ({x:.0}, {y:.0})")
    };
    ZoomAbout(pointing, place).raise()
}

/// Whether the correction is the one that a resize from `sent` to `delivered` would call for.
fn explains(pointing: &Pointing, sent: Size, delivered: Size) -> bool {
    let [across, down] = [0, 1].map(|axis| {
        let corrected_side = pointing.correction[axis] * delivered.sides()[axis];
        (corrected_side / sent.sides()[axis] - 1.0).abs()
    });
    across.max(down) < PREDICTION_SLACK
}
