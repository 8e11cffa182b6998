//! The pixel observer: what an image alone says about the chart in it. It is a reference, not a model.

mod code;
mod findings;
mod ladder;
mod markers;

use image::GrayImage;
use serde::{Deserialize, Serialize};

pub use self::findings::{geometry, no_chart};
use crate::screen::Screen;
use crate::target::layout::Frame;
use crate::target::{Chart, Line, Marker, Spec};
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_image::{ImageInfo, decode};

/// What a chart's code says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChartCode {
    /// The chart format's version.
    pub version: u64,
    /// The seed it was drawn from.
    pub seed: u64,
    /// Its size as drawn, in pixels.
    pub size: Size,
    /// The screen it was drawn for.
    pub screen: Screen,
    /// The size that has several strings, in points.
    pub need_pt: f64,
    /// The hash of its spec.
    pub spec_id: String,
    /// The name of its spec, if that is built in or was given.
    pub spec: Option<String>,
}

/// One row of the ladder, as template matching read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineReading {
    /// Its em size, in points.
    pub pt: f64,
    /// What was drawn.
    pub text: String,
    /// What was read; `None` if the row is outside the image.
    pub read: Option<String>,
}

impl LineReading {
    #[doc(hidden)]
    pub fn new(drawn: &Line, read: Option<String>) -> Self {
        Self {
            pt: drawn.pt,
            text: drawn.text.clone(),
            read,
        }
    }
}

/// Everything measured from one image.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The file's own properties.
    pub image: ImageInfo,
    /// The chart in it, if any.
    pub chart: Option<ChartCode>,
    /// The map from the chart's pixels to this image's.
    pub matrix: Option<Transform<Captured, Delivered>>,
    /// The markers, where they were found.
    pub markers: Vec<Marker<Delivered>>,
    /// The ladder; empty if the chart's spec is unknown.
    pub lines: Vec<LineReading>,
    /// What the path did to the chart.
    pub findings: Vec<Finding>,
}

/// Measures a PNG, JPEG or WebP file. `spec` is needed only to read the ladder of a chart whose spec is not built in.
pub fn inspect(file: &[u8], spec: Option<&Spec>) -> Result<Inspection> {
    let (pixels, image) = decode(file)?;
    let grey: GrayImage = image::imageops::grayscale(&pixels);
    let mut inspection = Inspection {
        image,
        chart: None,
        matrix: None,
        markers: Vec::new(),
        lines: Vec::new(),
        findings: Vec::new(),
    };
    let Some(code) = code::find(&grey)? else {
        inspection.findings.push(findings::no_chart());
        return Ok(inspection);
    };
    let identity = code.identity;
    let frame = Frame::new(&identity);
    let found = markers::locate(
        &grey,
        &frame,
        frame.code.inverse().then(&code.placement),
        code.levels,
    );
    let spec = spec
        .filter(|spec| spec.id == identity.spec_id)
        .cloned()
        .or_else(|| Spec::built_in_with_id(identity.spec_id));

    inspection.findings =
        findings::about(&inspection.image, identity.screen.pixels(), &frame, &found);
    match (&spec, &found.transform) {
        (None, _) => inspection.findings.push(findings::unknown_spec()),
        (Some(spec), Some(transform)) => {
            let chart = Chart::in_layout(
                identity.layout,
                spec,
                identity.screen,
                identity.seed,
                identity.need_pt,
            )?;
            let read = ladder::read(&grey, transform, code.levels, spec, &chart.slots);
            inspection.lines = chart
                .lines
                .into_iter()
                .zip(read)
                .map(|(line, read)| LineReading {
                    pt: line.pt,
                    text: line.text,
                    read,
                })
                .collect();
        }
        (Some(_), None) => {}
    }
    inspection.chart = Some(ChartCode {
        version: identity.layout.version(),
        seed: identity.seed,
        size: identity.screen.pixels(),
        screen: identity.screen,
        need_pt: identity.need_pt,
        spec_id: format!("{:06x}", identity.spec_id),
        spec: spec.map(|spec| spec.name),
    });
    inspection.matrix = found.transform;
    inspection.markers = found.markers;
    Ok(inspection)
}

/// The grey levels that the chart's black and white arrived as.
#[derive(Clone, Copy, Debug)]
struct Levels {
    black: f64,
    white: f64,
}

impl Levels {
    /// 0 for the chart's white and 1 for its black.
    fn darkness(self, level: f64) -> f64 {
        (self.white - level) / (self.white - self.black)
    }
}

/// The level at a continuous position, interpolated; `None` outside the image.
fn sample(grey: &GrayImage, x: f64, y: f64) -> Option<f64> {
    let (width, height) = (f64::from(grey.width()), f64::from(grey.height()));
    if !(0.0..=width).contains(&x) || !(0.0..=height).contains(&y) {
        return None;
    }
    let (x, y) = ((x - 0.5).max(0.0), (y - 0.5).max(0.0));
    let at = |x: f64, y: f64| {
        f64::from(grey[(x.min(width - 1.0) as u32, y.min(height - 1.0) as u32)][0])
    };
    let along = |y: f64| at(x, y) + x.fract() * (at(x + 1.0, y) - at(x, y));
    Some(along(y) + y.fract() * (along(y + 1.0) - along(y)))
}

#[cfg(test)]
mod tests;
