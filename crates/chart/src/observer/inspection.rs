//! Measures one image: its code, then its markers, then its ladder.

use image::{GrayImage, RgbImage};
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Size, Transform};
use optotype_image::{ImageInfo, decode_as_stored};
use serde::{Deserialize, Serialize};

use super::code::{self, FoundCode};
use super::comparison::Placed;
use super::ink::InkedImage;
use super::levels::grey_of;
use super::markers::{self, FoundMarkers};
use super::surface::{self, Surface};
use super::{blank, copies, findings, ladder, shear};
use crate::screen::Screen;
use crate::target::code::Identity;
use crate::target::{Chart, Marker, Spec};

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

pub fn line_reading(text: String, pt: f64, read: Option<String>) -> LineReading {
    LineReading { pt, text, read }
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

impl Inspection {
    fn unplaced(image: ImageInfo, chart: Option<ChartCode>, findings: Vec<Finding>) -> Self {
        Self {
            image,
            chart,
            matrix: None,
            markers: Vec::new(),
            lines: Vec::new(),
            findings,
        }
    }
}

/// Measures a PNG, JPEG or WebP file.
/// `spec` is needed only to read the ladder of a chart whose spec is not built in.
pub fn inspect(file: &[u8], spec: Option<&Spec>) -> Result<Inspection> {
    let decoded = decode_as_stored(file)?;
    let image = decoded.info;
    // It comes first, since it may be the cause of the others.
    let mut findings = Vec::from_iter(decoded.transparency.or(decoded.see_through));
    let grey = grey_of(&decoded.pixels);
    let Some(code) = code::find(&grey)? else {
        return without_upright_chart(image, decoded.pixels, grey, findings);
    };
    let identity = code.identity;
    let spec = match spec {
        Some(given) if given.id == identity.spec_id => Some(given.clone()),
        _ => Spec::built_in_with_id(identity.spec_id),
    };
    if let Some(repeated) = copies::repeated(&code.copies) {
        findings.push(repeated);
        return Ok(Inspection::unplaced(
            image,
            Some(ChartCode::new(&identity, spec)),
            findings,
        ));
    }
    let found = markers::locate(&grey, &code);
    findings.extend(findings::about(
        &image,
        identity.screen,
        &code.frame,
        &found,
    ));
    let chart = spec
        .as_ref()
        .map(|spec| Chart::of(spec, identity))
        .transpose()?;
    let mut of_face = face(&decoded.pixels, &code, &found, chart.as_ref());
    // What is out of place differs from what was drawn there.
    if findings
        .iter()
        .any(|it| it.code == findings::Distorted::CODE)
    {
        of_face.retain(|it| it.code != findings::Covered::CODE);
    }
    add_new_kinds(&mut findings, of_face);
    if spec.is_none() {
        findings.push(findings::UnknownSpec.raise());
    }
    let inked = InkedImage {
        pixels: &decoded.pixels,
        grey: &grey,
        levels: code.levels,
    };
    let lines = match (&chart, &found.transform) {
        (Some(chart), Some(map)) => read_lines(&inked, map, chart),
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

/// The `lines` that [`inspect`] gives for an image that holds this chart once, with no search for
/// faults. It is empty if the chart is not found.
pub fn read_ladder(file: &[u8], chart: &Chart) -> Result<Vec<LineReading>> {
    let pixels = decode_as_stored(file)?.pixels;
    let grey = grey_of(&pixels);
    let Some(code) = code::find(&grey)?.filter(|code| code.identity == chart.identity) else {
        return Ok(Vec::new());
    };
    let inked = InkedImage {
        pixels: &pixels,
        grey: &grey,
        levels: code.levels,
    };
    let map = markers::locate(&grey, &code).transform;
    Ok(map.map_or(Vec::new(), |map| read_lines(&inked, &map, chart)))
}

/// An image of the same size, which is white wherever a pixel of the chart is not as it was drawn.
/// `None` unless `seen` has placed a chart of a built-in spec in it.
pub fn foreign_pixels(file: &[u8], seen: &Inspection) -> Option<GrayImage> {
    let map = seen.matrix?;
    let pixels = decode_as_stored(file).ok()?.pixels;
    let FoundCode {
        identity, levels, ..
    } = code::find(&grey_of(&pixels)).ok()??;
    let chart = Chart::of(&Spec::built_in_with_id(identity.spec_id)?, identity).ok()?;
    let placed = Placed::new(&pixels, identity.screen, map, levels);
    Some(surface::foreign_pixels(&placed, &chart))
}

/// It owns the pixels, so that it can free each copy of a large image as soon as possible.
fn without_upright_chart(
    image: ImageInfo,
    pixels: RgbImage,
    grey: GrayImage,
    mut findings: Vec<Finding>,
) -> Result<Inspection> {
    let blank_frame = blank::blank_frame(&pixels);
    let slopes = match blank_frame {
        Some(_) => Vec::new(),
        None => shear::slopes(&grey),
    };
    let plain_slope = slopes.last().filter(|&&it| shear::is_plain(&grey, it));
    drop(grey);
    let chart = match sheared_chart(pixels, &slopes)? {
        Some((identity, of_chart)) => {
            add_new_kinds(&mut findings, of_chart);
            let spec = Spec::built_in_with_id(identity.spec_id);
            Some(ChartCode::new(&identity, spec))
        }
        None => {
            findings.push(findings::NoChart.raise());
            findings.extend(blank_frame.or(plain_slope.map(|&it| shear::Sheared(it).raise())));
            None
        }
    };
    Ok(Inspection::unplaced(image, chart, findings))
}

/// The chart that undoing one of these shears brings out, if any.
fn sheared_chart(pixels: RgbImage, slopes: &[f64]) -> Result<Option<(Identity, Vec<Finding>)>> {
    for &slope in slopes {
        let upright = shear::undone(&pixels, slope);
        let grey = grey_of(&upright);
        if let Some(code) = code::find(&grey)? {
            drop(pixels);
            let spec = Spec::built_in_with_id(code.identity.spec_id);
            let chart = spec.and_then(|spec| Chart::of(&spec, code.identity).ok());
            let found = markers::locate(&grey, &code);
            let mut findings = face(&upright, &code, &found, chart.as_ref());
            // Its edges are made up.
            findings.retain(|it| {
                !matches!(it.code, blank::PartlyBlank::CODE | findings::Covered::CODE)
            });
            findings.insert(0, shear::Sheared(slope).raise());
            return Ok(Some((code.identity, findings)));
        }
    }
    Ok(None)
}

fn face(
    pixels: &RgbImage,
    code: &FoundCode,
    found: &FoundMarkers,
    chart: Option<&Chart>,
) -> Vec<Finding> {
    let Some(map) = found.transform else {
        return Vec::new();
    };
    let is_lost =
        |drawn: &&Marker<Captured>| found.markers.iter().all(|seen| seen.label != drawn.label);
    let lost = code.frame.markers.iter().filter(is_lost);
    let surface = Surface {
        placed: Placed::new(pixels, code.identity.screen, map, code.levels),
        identity: code.identity,
        frame: &code.frame,
        chart,
        lost_markers: lost.map(|marker| map.apply(marker.at)).collect(),
    };
    surface.findings()
}

fn add_new_kinds(findings: &mut Vec<Finding>, mut more: Vec<Finding>) {
    more.retain(|new| findings.iter().all(|known| known.code != new.code));
    findings.extend(more);
}

/// Each row as it was read, beside what was drawn there.
fn read_lines(
    inked: &InkedImage<'_>,
    map: &Transform<Captured, Delivered>,
    chart: &Chart,
) -> Vec<LineReading> {
    let mut readings = Vec::new();
    for (line, slot) in chart.lines.iter().zip(&chart.slots) {
        let read = ladder::read_row(inked, map, &chart.spec, slot);
        readings.push(line_reading(line.text.clone(), line.pt, read));
    }
    readings
}
