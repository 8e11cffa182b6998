//! Finds a frame, or a band along one side of a chart, that is one flat colour.

use image::RgbImage;
use optotype_base::finding::{Finding, finding};
use optotype_base::geom::{Delivered, Rect};

use super::comparison::Placed;

/// In levels. A line whose pixels differ from its colour by less, on average, is flat.
const MOST_NOISE: f64 = 4.0;
/// The same where no line is flat by design, and JPEG's ringing can be allowed for.
const MOST_NOISE_ON_A_BACKDROP: f64 = 11.0;
/// A pointer or a border may spoil this share of a blank frame.
const MOST_SPOILED: f64 = 0.01;
/// Resizing blends the pixels on either side of an edge.
const BLEND_PX: f64 = 2.0;
/// A band must be this share of the chart's side, and this many pixels.
const THINNEST: (f64, f64) = (0.015, 6.0);
/// A scrollbar is no thicker.
pub const THINNEST_PT: f64 = 20.0;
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

pub fn hex([red, green, blue]: Colour) -> String {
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

/// A strip along one side of a chart that is one flat colour.
pub struct Band {
    side: Side,
    pub bounds: Rect<Delivered>,
    pub colour: Colour,
}

/// A chart has no margin if its backdrop reaches every edge, and is nowhere flat.
pub fn bands(placed: &Placed<'_>, has_no_margin: bool) -> Vec<Band> {
    let most_noise = if has_no_margin {
        MOST_NOISE_ON_A_BACKDROP
    } else {
        MOST_NOISE
    };
    let sides = [Side::Left, Side::Top, Side::Right, Side::Bottom];
    Vec::from_iter(
        sides
            .into_iter()
            .filter_map(|side| Band::along(side, placed, most_noise)),
    )
}

pub fn finding(bands: &[Band], placed: &Placed<'_>) -> Option<Finding> {
    let described = Vec::from_iter(bands.iter().map(|band| band.described(placed)));
    (!bands.is_empty()).then(|| PartlyBlank(described).raise())
}

impl Band {
    fn along(side: Side, placed: &Placed<'_>, most_noise: f64) -> Option<Self> {
        let colour = median_colour(&line(placed, side, BLEND_PX));
        let is_flat = |depth: f64| {
            let gaps = line(placed, side, depth)
                .into_iter()
                .map(|pixel| difference(pixel, colour));
            gaps.sum::<f64>() < most_noise * SAMPLES as f64
        };
        let mut depth = BLEND_PX;
        while depth < side.extent_of(&placed.in_view) && is_flat(depth) {
            depth += 1.0;
        }
        let (share, pixels) = THINNEST;
        let scrollbar = match side {
            Side::Right | Side::Bottom => THINNEST_PT * side.px_per_pt(placed),
            Side::Left | Side::Top => 0.0,
        };
        let thinnest = pixels.max(share * side.extent_of(&placed.whole));
        (depth >= thinnest.max(scrollbar)).then(|| Self {
            side,
            bounds: side.strip_of(placed.in_view, depth),
            colour,
        })
    }

    fn described(&self, placed: &Placed<'_>) -> String {
        let name = match self.side {
            Side::Left => "left",
            Side::Top => "top",
            Side::Right => "right",
            Side::Bottom => "bottom",
        };
        let depth = self.side.extent_of(&self.bounds);
        let percent = 100.0 * depth / self.side.extent_of(&placed.whole);
        let points = depth / self.side.px_per_pt(placed);
        let colour = hex(self.colour);
        format!("the {name} {percent:.0}% ({points:.0} pt) is {colour}")
    }
}

/// Pixels along one side, this far in.
fn line(placed: &Placed<'_>, side: Side, depth: f64) -> Vec<Colour> {
    let view = &placed.in_view;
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
        pixel_at(placed.pixels, x, y)
    };
    shares().map(pixel).collect()
}

impl Side {
    /// From this side to the opposite one.
    fn extent_of(self, rect: &Rect<Delivered>) -> f64 {
        match self {
            Self::Left | Self::Right => rect.width(),
            Self::Top | Self::Bottom => rect.height(),
        }
    }

    fn px_per_pt(self, placed: &Placed<'_>) -> f64 {
        placed.px_per_pt[usize::from(matches!(self, Self::Top | Self::Bottom))]
    }

    fn strip_of(self, mut rect: Rect<Delivered>, depth: f64) -> Rect<Delivered> {
        match self {
            Self::Left => rect.right = rect.left + depth,
            Self::Top => rect.bottom = rect.top + depth,
            Self::Right => rect.left = rect.right - depth,
            Self::Bottom => rect.top = rect.bottom - depth,
        }
        rect
    }
}
