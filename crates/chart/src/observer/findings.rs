//! Names what a path did to a chart, from the fitted transform.

use super::markers::Found;
use crate::target::layout::Frame;
use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{Captured, Delivered, Rect, Size, Transform};
use optotype_image::ImageInfo;

/// Truncating a side moves its edge by up to a pixel, and the fit adds a little.
const ROUNDING_PX: f64 = 1.5;

pub fn no_chart() -> Finding {
    Finding::fault(
        Code::NoChart,
        Stage::Capture,
        "No optotype chart was found in this image.",
        "Show a chart from `optotype render` and capture it whole, with a long edge of at least 384 pixels.",
    )
}

pub fn unknown_spec() -> Finding {
    Finding::note(
        Code::UnknownSpec,
        Stage::Analysis,
        "The ladder was not read: this chart's spec is neither built in nor the one given.",
        "Pass the spec it was drawn from with --spec.",
    )
}

pub fn about(image: &ImageInfo, chart: Size, frame: &Frame, found: &Found) -> Vec<Finding> {
    let Some(map) = &found.transform else {
        return vec![Finding::fault(
            Code::MarkersLost,
            Stage::Resize,
            format!(
                "Only {} of {} markers were found, too few to fit a transform.",
                found.markers.len(),
                frame.markers.len()
            ),
            "Capture the whole chart, uncovered, with a long edge of at least 384 pixels.",
        )];
    };
    let mut findings = geometry(map, chart, image.size);
    // In a very enlarged image, one of the chart's own pixels is the finest that can be measured.
    if found.worst_residual > ROUNDING_PX * map.gains()[0].max(1.0) {
        findings.push(Finding::fault(
            Code::Distorted,
            Stage::Resize,
            format!("A marker lies {:.1} px from where any scale and offset would put it.", found.worst_residual),
            "Look for stitching, perspective or a slight rotation; no per-axis correction can undo those.",
        ));
    }
    if image.quality_exact == Some(false) {
        findings.push(Finding::note(
            Code::CustomJpegTables,
            Stage::Encode,
            "The JPEG's tables are not libjpeg's, so the quality shown is only the nearest match.",
            "Compare encoders by what can be read, not by their quality numbers.",
        ));
    }
    findings
}

/// Turning, stretching, bars and crops.
pub fn geometry(map: &Transform<Captured, Delivered>, chart: Size, image: Size) -> Vec<Finding> {
    [orientation(map), stretch(map, chart)]
        .into_iter()
        .flatten()
        .chain(framing(map, chart, image))
        .collect()
}

fn orientation(map: &Transform<Captured, Delivered>) -> Option<Finding> {
    let [[a, b, _], [d, e, _]] = map.matrix();
    let (code, what) = match () {
        () if a * e - b * d < 0.0 => (Code::Mirrored, "mirrored"),
        () if a > 0.0 => return None,
        () if a < 0.0 => (Code::Rotated, "rotated 180 degrees"),
        () if d > 0.0 => (Code::Rotated, "rotated 90 degrees clockwise"),
        () => (Code::Rotated, "rotated 90 degrees anticlockwise"),
    };
    Some(Finding::fault(
        code,
        Stage::Capture,
        format!("The chart is {what}."),
        "Turn the screenshot upright before sending it.",
    ))
}

fn stretch(map: &Transform<Captured, Delivered>, chart: Size) -> Option<Finding> {
    let [x, y] = map.gains();
    ((x - y).abs() * f64::from(chart.short_edge()) > ROUNDING_PX).then(|| {
        Finding::fault(
            Code::Stretched,
            Stage::Resize,
            format!(
                "The chart is stretched: its x axis is scaled by {x:.4} and its y axis by {y:.4}."
            ),
            "Keep the aspect ratio, or map clicks back with a separate factor for each axis.",
        )
    })
}

fn framing(map: &Transform<Captured, Delivered>, chart: Size, image: Size) -> Vec<Finding> {
    let content = map.apply_rect(&Rect::of(chart));
    let [width, height] = image.sides();
    let gaps = [
        ("left", content.left),
        ("top", content.top),
        ("right", width - content.right),
        ("bottom", height - content.bottom),
    ];
    let sides = |sign: f64| {
        let wide = gaps.iter().filter(|(_, gap)| sign * gap > ROUNDING_PX);
        wide.map(|(side, gap)| format!("{:.0} px at the {side}", gap.abs()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (bars, cuts) = (sides(1.0), sides(-1.0));
    let mut findings = Vec::new();
    if !bars.is_empty() {
        findings.push(Finding::fault(
            Code::Bars,
            Stage::Resize,
            format!(
                "The chart fills {:.0}x{:.0} of the image, with bars of {bars}.",
                content.width(),
                content.height()
            ),
            format!(
                "Send it unpadded, or subtract ({:.0}, {:.0}) from clicks before scaling them.",
                content.left.max(0.0),
                content.top.max(0.0)
            ),
        ));
    }
    if !cuts.is_empty() {
        let seen = map.inverse().apply_rect(&Rect::of(image));
        findings.push(Finding::fault(
            Code::Cropped,
            Stage::Capture,
            format!("The chart is cropped by {cuts}, in this image's pixels."),
            format!(
                "Capture the whole screen, or add ({:.0}, {:.0}) chart pixels to clicks after scaling them.",
                seen.left.max(0.0),
                seen.top.max(0.0)
            ),
        ));
    }
    findings
}
