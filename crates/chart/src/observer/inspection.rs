//! Measures one image: its code, then its markers, then its ladder.

use image::GrayImage;
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_image::{ImageInfo, decode_as_stored};
use serde::{Deserialize, Serialize};

use super::ink::InkedImage;
use super::{code, findings, ladder, markers};
use crate::screen::Screen;
use crate::target::code::Identity;
use crate::target::layout::Frame;
use crate::target::{Chart, Line, Marker, Spec};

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

impl ChartCode {
    fn new(identity: &Identity, spec: Option<Spec>) -> Self {
        Self {
            version: identity.layout.version(),
            seed: identity.seed,
            size: identity.screen.pixels(),
            screen: identity.screen,
            need_pt: identity.need_pt,
            spec_id: format!("{:06x}", identity.spec_id),
            spec: spec.map(|spec| spec.name),
        }
    }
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

/// Measures a PNG, JPEG or WebP file.
/// `spec` is needed only to read the ladder of a chart whose spec is not built in.
pub fn inspect(file: &[u8], spec: Option<&Spec>) -> Result<Inspection> {
    let decoded = decode_as_stored(file)?;
    let image = decoded.info;
    // It comes first, since it may be the cause of the others.
    let mut findings = Vec::from_iter(decoded.transparency);
    let grey: GrayImage = image::imageops::grayscale(&decoded.pixels);
    let Some(code) = code::find(&grey)? else {
        findings.push(findings::no_chart());
        return Ok(Inspection {
            image,
            chart: None,
            matrix: None,
            markers: Vec::new(),
            lines: Vec::new(),
            findings,
        });
    };
    let identity = code.identity;
    let frame = Frame::new(&identity);
    let from_code = frame.code.inverse().then(&code.placement);
    let found = markers::locate(&grey, &frame, from_code, code.levels);
    let drawn = identity.screen.pixels();
    findings.extend(findings::about(&image, drawn, &frame, &found));

    let spec = match spec {
        Some(given) if given.id == identity.spec_id => Some(given.clone()),
        _ => Spec::built_in_with_id(identity.spec_id),
    };
    if spec.is_none() {
        findings.push(findings::unknown_spec());
    }
    let inked = InkedImage {
        pixels: &decoded.pixels,
        grey: &grey,
        levels: code.levels,
    };
    let lines = match (&spec, &found.transform) {
        (Some(spec), Some(map)) => read_lines(&inked, map, spec, identity)?,
        _ => Vec::new(),
    };
    Ok(Inspection {
        image,
        chart: Some(ChartCode::new(&identity, spec)),
        matrix: found.transform,
        markers: found.markers,
        lines,
        findings,
    })
}

/// Each row as it was read, beside what was drawn there.
fn read_lines(
    inked: &InkedImage<'_>,
    map: &Transform<Captured, Delivered>,
    spec: &Spec,
    identity: Identity,
) -> Result<Vec<LineReading>> {
    let Identity {
        layout,
        screen,
        seed,
        need_pt,
        ..
    } = identity;
    let chart = Chart::in_layout(layout, spec, screen, seed, need_pt)?;
    let mut readings = Vec::new();
    for (line, slot) in chart.lines.iter().zip(&chart.slots) {
        let read = ladder::read_row(inked, map, spec, slot);
        readings.push(LineReading::new(line, read));
    }
    Ok(readings)
}
