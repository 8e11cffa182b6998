//! Names what a path did to a chart, from the fitted transform.

use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Captured, Delivered, MapsRects, OnScreen, Rect, Size, Transform};
use optotype_image::ImageInfo;

pub use super::blank::{BlankFrame, PartlyBlank};
pub use super::colours::{ChannelsSwapped, ToneChanged};
pub use super::copies::Repeated;
pub use super::covers::Covered;
use super::markers::FoundMarkers;
pub use super::shear::Sheared;
use crate::screen::Screen;
use crate::target::layout::Frame;

/// Truncating a side moves its edge by up to a pixel, and the fit adds a little.
const ROUNDING_PX: f64 = 1.5;

finding! {
    /// The image shows no optotype chart. It is missing, covered or too small. Capture the whole
    /// chart, with a long edge of at least 384 pixels.
    pub NoChart = "no_chart", Fault at Capture;
    message("No optotype chart was found in this image.");
    fix("Show a chart from `optotype render` and capture it whole, \
         with a long edge of at least 384 pixels.");

    /// The chart was drawn from a spec that is not built in, so its strings were not read. Its
    /// geometry is still measured. Give the spec with `--spec`.
    pub UnknownSpec = "unknown_spec", Note at Analysis;
    message("The ladder was not read: this chart's spec is neither built in nor the one given.");
    fix("Pass the spec it was drawn from with --spec.");

    /// Too few of the chart's markers were found to measure its geometry. They are covered, cut off
    /// or too small. Capture the whole chart, with a long edge of at least 384 pixels.
    MarkersLost(found: usize, drawn: usize) = "markers_lost", Fault at Resize;
    message("Only {found} of {drawn} markers were found, too few to fit a transform.");
    fix("Capture the whole chart, uncovered, with a long edge of at least 384 pixels.");

    /// No scale and offset put every marker within 1.5 px of where it was found. Look for
    /// stitching, perspective or a slight rotation.
    pub Distorted(residual: f64) = "distorted", Fault at Resize;
    message("A marker lies {residual:.1} px from where any scale and offset would put it.");
    fix("Look for stitching, perspective or a slight rotation; \
         no per-axis correction can undo those.");

    /// The JPEG's quantisation tables are not libjpeg's. The quality shown is the nearest match, so
    /// compare encoders by what can be read.
    CustomJpegTables = "custom_jpeg_tables", Note at Encode;
    message("The JPEG's tables are not libjpeg's, so the quality shown is only the nearest match.");
    fix("Compare encoders by what can be read, not by their quality numbers.");

    /// The image is the page's mirror image. Flip it back before sending it.
    Mirrored = "mirrored", Fault at Capture;
    message("The chart is mirrored.");
    fix("Turn the screenshot upright before sending it.");

    /// The image is on its side or upside down. Turn it upright before sending it.
    Rotated(turn: &'static str) = "rotated", Fault at Capture;
    message("The chart is rotated {turn}.");
    fix("Turn the screenshot upright before sending it.");

    /// The two axes are scaled differently, by over 1.5 px. Keep the aspect ratio, or map clicks
    /// back on each axis. It is a note when the clicks allow for it.
    pub Stretched(x: f64, y: f64) = "stretched", Fault | Note at Resize;
    message("The chart is stretched: its x axis is scaled by {x:.4} and its y axis by {y:.4}.");
    fix("Keep the aspect ratio, or map clicks back with a separate factor for each axis.");

    /// The page is padded by over 1.5 px on some side. Send it unpadded, or subtract the padding
    /// from clicks. It is a note when the clicks allow for it.
    pub Bars(content: Rect<Delivered>, bars: String) = "bars", Fault | Note at Resize;
    let [width, height] = [content.width(), content.height()];
    let [left, top] = [content.left.max(0.0), content.top.max(0.0)];
    message("The chart fills {width:.0}x{height:.0} of the image, with bars of {bars}.");
    fix("Send it unpadded, or subtract ({left:.0}, {top:.0}) from clicks before scaling them.");

    /// Over 1.5 px of the page is cut off on some side. The usual causes are a clip region, a window
    /// that is partly off the screen, and a capturing program that is not DPI-aware.
    pub Cropped(cuts: String, points: [f64; 2], shown: Rect<OnScreen>, is_dpi_unaware: bool)
        = "cropped", Fault at Capture;
    let [width, height] = points;
    message(
        "The chart is cropped by {cuts}, in this image's pixels. \
         Of its {width:.0}x{height:.0} pt, the image shows {:.0}x{:.0} from ({:.0}, {:.0}).",
        shown.width(), shown.height(), shown.left.abs(), shown.top.abs()
    );
    fix("{}", if is_dpi_unaware {
        "Make the capturing program DPI-aware, so that it takes the screen's size in pixels."
    } else {
        "Capture the whole screen, with no clip or region, and keep the window wholly on it."
    });
}

pub fn about(
    image: &ImageInfo,
    chart: Screen,
    frame: &Frame,
    found: &FoundMarkers,
) -> Vec<Finding> {
    let Some(map) = &found.transform else {
        return vec![MarkersLost(found.markers.len(), frame.markers.len()).raise()];
    };
    let mut findings = geometry(map, chart, image.size);
    // In a very enlarged image, one of the chart's own pixels is the finest that can be measured.
    if found.worst_residual > ROUNDING_PX * map.gains()[0].max(1.0) {
        findings.push(Distorted(found.worst_residual).raise());
    }
    if image.quality_exact == Some(false) {
        findings.push(CustomJpegTables.raise());
    }
    findings
}

/// Turning, stretching, bars and crops.
pub fn geometry(map: &Transform<Captured, Delivered>, chart: Screen, image: Size) -> Vec<Finding> {
    let content = map.apply_rect(&Rect::of(chart.pixels()));
    // A crop shows too little to measure a stretch that only the whole chart would show.
    let in_view = content.intersection(&Rect::of(image)).unwrap_or(content);
    let seen = map.inverse().apply_rect(&in_view);
    let findings = [
        orientation(map),
        stretch(map, &seen),
        bars(&content, image),
        crop(chart, &seen, &content, image),
    ];
    findings.into_iter().flatten().collect()
}

fn orientation(map: &Transform<Captured, Delivered>) -> Option<Finding> {
    let [[x_from_x, x_from_y, _], [y_from_x, y_from_y, _]] = map.matrix();
    let determinant = x_from_x * y_from_y - x_from_y * y_from_x;
    let turn = if determinant < 0.0 {
        return Some(Mirrored.raise());
    } else if x_from_x > 0.0 {
        return None;
    } else if x_from_x < 0.0 {
        "180 degrees"
    } else if y_from_x > 0.0 {
        "90 degrees clockwise"
    } else {
        "90 degrees anticlockwise"
    };
    Some(Rotated(turn).raise())
}

fn stretch(map: &Transform<Captured, Delivered>, seen: &Rect<Captured>) -> Option<Finding> {
    let [x, y] = map.gains();
    let mismatch_px = (x - y).abs() * seen.width().min(seen.height());
    (mismatch_px > ROUNDING_PX).then(|| Stretched(x, y).raise())
}

fn bars(content: &Rect<Delivered>, image: Size) -> Option<Finding> {
    let bars = margins(content, &Rect::of(image))?;
    Some(Bars(*content, bars).raise())
}

fn crop(
    chart: Screen,
    seen: &Rect<Captured>,
    content: &Rect<Delivered>,
    image: Size,
) -> Option<Finding> {
    let cuts = margins(&Rect::of(image), content)?;
    let shown = chart.to_pixels().inverse().apply_rect(seen);
    let [width, height] = chart.points();
    // It asked for as many pixels as the screen has points.
    let is_unaware = chart.scale() > 1.0
        && (seen.width() - width).abs() < 0.01 * width
        && (seen.height() - height).abs() < 0.01 * height;
    Some(Cropped(cuts, chart.points(), shown, is_unaware).raise())
}

/// In words, each side on which `outer` passes `inner` by more than rounding; `None` if none does.
fn margins(inner: &Rect<Delivered>, outer: &Rect<Delivered>) -> Option<String> {
    let margins = [
        ("left", inner.left - outer.left),
        ("top", inner.top - outer.top),
        ("right", outer.right - inner.right),
        ("bottom", outer.bottom - inner.bottom),
    ];
    let wide: Vec<String> = margins
        .into_iter()
        .filter(|&(_, margin)| margin > ROUNDING_PX)
        .map(|(side, margin)| format!("{margin:.0} px at the {side}"))
        .collect();
    if wide.is_empty() {
        return None;
    }
    Some(wide.join(", "))
}
