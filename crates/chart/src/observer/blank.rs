//! Finds a frame, or a band along one side of a chart, that is one flat colour.

use image::RgbImage;
use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Delivered, Point, Rect};

/// In levels. A line whose pixels differ from its colour by less, on average, is flat.
const MOST_NOISE: f64 = 4.0;
/// The same where no line is flat by design, and JPEG's ringing can be allowed for.
const MOST_NOISE_ON_A_BACKDROP: f64 = 11.0;
/// Between a band and the paper beside it.
const LEAST_CONTRAST: f64 = 24.0;
/// A pointer or a border may spoil this share of a blank frame.
const MOST_SPOILED: f64 = 0.01;
/// Resizing blends the pixels on either side of an edge.
const BLEND_PX: f64 = 2.0;
/// A band must be this share of the chart's side, and this many pixels.
const THINNEST: (f64, f64) = (0.015, 6.0);
const SAMPLES: usize = 200;

type Colour = [u8; 3];

fn median_colour(pixels: &[Colour]) -> Colour {
    [0, 1, 2].map(|channel| {
        let mut levels = Vec::from_iter(pixels.iter().map(|pixel| pixel[channel]));
        *levels.select_nth_unstable(pixels.len() / 2).1
    })
}

fn difference(one: Colour, other: Colour) -> f64 {
    let gaps = [0, 1, 2].map(|channel| one[channel].abs_diff(other[channel]));
    f64::from(gaps[0].max(gaps[1]).max(gaps[2]))
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

fn pixel_at(pixels: &RgbImage, x: f64, y: f64) -> Colour {
    let x = (x as u32).min(pixels.width() - 1);
    let y = (y as u32).min(pixels.height() - 1);
    pixels[(x, y)].0
}

finding! {
    /// The whole frame is one colour. The window may be drawn by the GPU, protected or not yet
    /// painted. Capture the screen and not the window, with permission to record it.
    pub BlankFrame(colour: String) = "blank_frame", Fault at Capture;
    message("The whole frame is {colour}, as when a window is drawn by the GPU, is protected, \
             or is not yet painted.");
    fix("Capture the screen and not the window, with the system's permission to record it. \
         On Wayland, use its own tool.");

    /// A band along one side of the page is one colour. The page was not yet painted, the buffer
    /// was too small, or something covers that side.
    pub PartlyBlank(bands: Vec<String>) = "partly_blank", Fault at Capture;
    message("Part of the chart is blank: {}.", bands.join(", and "));
    fix("Capture after the page is painted, into a buffer of the screen's whole size, \
         and move whatever covers that side.");
}

fn shares() -> impl Iterator<Item = f64> {
    (0..SAMPLES).map(|step| (step as f64 + 0.5) / SAMPLES as f64)
}

pub fn blank_frame(pixels: &RgbImage) -> Option<Finding> {
    let [width, height] = [pixels.width(), pixels.height()].map(f64::from);
    let row =
        |down: f64| shares().map(move |across| pixel_at(pixels, across * width, down * height));
    let samples = Vec::from_iter(shares().flat_map(row));
    let colour = median_colour(&samples);
    let is_spoiled = |pixel: &&Colour| difference(**pixel, colour) > 2.0 * MOST_NOISE;
    let spoiled = samples.iter().filter(is_spoiled).count() as f64;
    if spoiled > MOST_SPOILED * samples.len() as f64 {
        return None;
    }
    Some(BlankFrame(hex(colour)).raise())
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Top,
    Right,
    Bottom,
}

/// The part of an image that a chart takes up.
pub struct ChartArea<'a> {
    pub pixels: &'a RgbImage,
    /// All of the chart, some of which may be outside the image.
    pub whole: Rect<Delivered>,
    pub in_view: Rect<Delivered>,
    pub px_per_pt: [f64; 2],
    /// Its backdrop reaches every edge, and is nowhere flat.
    pub has_no_margin: bool,
    /// Where markers should be, and were not found.
    pub lost_markers: Vec<Point<Delivered>>,
}

pub struct Blanks {
    pub finding: Option<Finding>,
    /// What is in view, less the bands.
    pub rest: Rect<Delivered>,
}

impl ChartArea<'_> {
    pub fn blanks(&self) -> Blanks {
        let mut rest = self.in_view;
        let mut bands = Vec::new();
        for side in [Side::Left, Side::Top, Side::Right, Side::Bottom] {
            if let Some((depth, colour)) = self.band(side) {
                rest = side.taken_from(rest, depth);
                bands.push(self.described(side, depth, colour));
            }
        }
        Blanks {
            finding: (!bands.is_empty()).then(|| PartlyBlank(bands).raise()),
            rest,
        }
    }

    /// How deep a blank band is, and its colour.
    fn band(&self, side: Side) -> Option<(f64, Colour)> {
        let room = side.extent_of(&self.in_view);
        let colour = median_colour(&self.line(side, BLEND_PX));
        let mut depth = BLEND_PX;
        while depth < room && self.is_flat(side, depth, colour) {
            depth += 1.0;
        }
        let (share, pixels) = THINNEST;
        if depth < pixels.max(share * side.extent_of(&self.whole)) {
            return None;
        }
        // An ordinary chart's margin is flat too.
        let rest = side.taken_from(self.in_view, depth);
        let is_covered = |&at: &Point<Delivered>| self.in_view.contains(at) && !rest.contains(at);
        let beyond = median_colour(&self.line(side, depth + 2.0 * BLEND_PX));
        let is_blank = self.has_no_margin
            || self.lost_markers.iter().any(is_covered)
            || difference(beyond, colour) > LEAST_CONTRAST && self.is_paper(side, depth, beyond);
        is_blank.then_some((depth, colour))
    }

    /// Whether the colour fills most of the lines well beyond a band, and not just a row of marks.
    fn is_paper(&self, side: Side, depth: f64, colour: Colour) -> bool {
        let room = side.extent_of(&self.in_view) - depth;
        let lines = shares()
            .step_by(10)
            .map(|share| self.line(side, depth + share * room));
        let usual = median_colour(&Vec::from_iter(lines.flatten()));
        difference(usual, colour) < LEAST_CONTRAST / 2.0
    }

    fn is_flat(&self, side: Side, depth: f64, colour: Colour) -> bool {
        let line = self.line(side, depth);
        let gaps: f64 = line.iter().map(|&pixel| difference(pixel, colour)).sum();
        let most = if self.has_no_margin {
            MOST_NOISE_ON_A_BACKDROP
        } else {
            MOST_NOISE
        };
        gaps / (line.len() as f64) < most
    }

    /// Pixels along one side, this far in.
    fn line(&self, side: Side, depth: f64) -> Vec<Colour> {
        let view = &self.in_view;
        let along = view.grown(-BLEND_PX);
        let depth = depth + 0.5;
        let pixel = |share: f64| {
            let across = along.left + share * along.width();
            let down = along.top + share * along.height();
            let (x, y) = match side {
                Side::Left => (view.left + depth, down),
                Side::Top => (across, view.top + depth),
                Side::Right => (view.right - depth, down),
                Side::Bottom => (across, view.bottom - depth),
            };
            pixel_at(self.pixels, x, y)
        };
        shares().map(pixel).collect()
    }

    fn described(&self, side: Side, depth: f64, colour: Colour) -> String {
        let (name, axis) = match side {
            Side::Left => ("left", 0),
            Side::Top => ("top", 1),
            Side::Right => ("right", 0),
            Side::Bottom => ("bottom", 1),
        };
        let percent = 100.0 * depth / side.extent_of(&self.whole);
        let points = depth / self.px_per_pt[axis];
        format!(
            "the {name} {percent:.0}% ({points:.0} pt) is {}",
            hex(colour)
        )
    }
}

impl Side {
    /// From this side to the opposite one.
    fn extent_of(self, rect: &Rect<Delivered>) -> f64 {
        match self {
            Self::Left | Self::Right => rect.width(),
            Self::Top | Self::Bottom => rect.height(),
        }
    }

    fn taken_from(self, mut rect: Rect<Delivered>, depth: f64) -> Rect<Delivered> {
        match self {
            Self::Left => rect.left += depth,
            Self::Top => rect.top += depth,
            Self::Right => rect.right -= depth,
            Self::Bottom => rect.bottom -= depth,
        }
        rect
    }
}
