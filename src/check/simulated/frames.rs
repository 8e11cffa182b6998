//! Frames that are not what the page drew, and frames that only look so.

use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Point, Rect, Size};
use optotype_base::seeded::Draws;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_chart::target::raster::{Mark, paint};

use super::stack::{Draw, Quirk, Stack, gives};
use crate::check::analysis::Check;
use crate::device::Screenshot;
use crate::device::spoiled::{Mishap, Spoiled};

pub const FAULTS: &[Draw] = &[
    Cover::add,
    Cover::add_black,
    Tiled::add,
    WholeDocument::add,
    Shrinks::add_collapse,
];
pub const TWINS: &[Draw] = &[
    Drawn::add_pointer,
    Drawn::add_window_parts,
    Drawn::add_badges,
    Rough::add,
    SaysUnchanged::add,
    Shrinks::add_toolbar,
];

fn any_colour(draws: &mut Draws) -> [u8; 3] {
    let random = [0; 3].map(|_| draws.below(256) as u8);
    [[255; 3], [48, 52, 64], [255, 0, 0], random, random][draws.below(5)]
}

/// A box of so many points, anywhere on the page.
fn anywhere(page: Screen, points: [f64; 2], draws: &mut Draws) -> Rect<Captured> {
    let size = points.map(|side| side * page.scale());
    let [left, top] =
        [0, 1].map(|axis| draws.between(0.0, page.pixels().sides()[axis] - size[axis]));
    Rect::new(left, top, left + size[0], top + size[1])
}

fn fill(page: &mut RgbImage, rect: Rect<Captured>, colour: [u8; 3]) {
    paint(page, &[Mark::Box { rect, colour }]);
}

#[derive(Debug)]
struct Cover {
    area: Rect<Captured>,
    colour: [u8; 3],
    has_words: bool,
}

impl Cover {
    fn add(stack: &mut Stack, draws: &mut Draws) {
        let (colour, has_words) = (any_colour(draws), draws.below(2) == 0);
        let area = Self::area(stack, draws);
        stack.add(Self {
            area,
            colour,
            has_words,
        });
    }

    fn add_black(stack: &mut Stack, draws: &mut Draws) {
        let area = Self::area(stack, draws);
        stack.add(Self {
            area,
            colour: [0; 3],
            has_words: false,
        });
    }

    /// It is larger than any pointer, both on the page and in the image.
    fn area(stack: &Stack, draws: &mut Draws) -> Rect<Captured> {
        let page = stack.page.points();
        let least = (70.0 / (stack.page.scale() * stack.shrink[0])).max(95.0);
        let size = page.map(|side| draws.between(least, least.max(0.6 * side)).min(0.85 * side));
        anywhere(stack.page, size, draws)
    }
}

impl Quirk for Cover {
    fn code(&self) -> Option<&'static str> {
        Some("covered")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, stack: &Stack) -> bool {
        let area = self.area;
        let truth =
            [area.width(), area.height(), area.left, area.top].map(|px| px / stack.page.scale());
        gives(
            finding,
            r"(\d+)x(\d+) pt from \((\d+), (\d+)\)",
            &truth,
            24.0,
        ) && (self.colour != [0; 3] || finding.message.contains("is black"))
    }

    fn hides(&self, code: &str) -> bool {
        matches!(code, "cropped" | "partly_blank")
    }

    fn spoil_page(&self, page: &mut RgbImage) {
        fill(page, self.area, self.colour);
        for row in 1..4 * u8::from(self.has_words) {
            let mut line = self.area.grown(-20.0);
            line.top += f64::from(row) * line.height() / 4.0;
            line.bottom = line.top + 3.0;
            fill(page, line, self.colour.map(|level| level ^ 128));
        }
    }
}

#[derive(Debug)]
struct Tiled([u32; 2]);

impl Tiled {
    fn add(stack: &mut Stack, draws: &mut Draws) {
        let counts = [[2, 2], [2, 1], [1, 2], [3, 3], [1, 3], [3, 2]];
        stack.add(Self(counts[draws.below(counts.len())]));
    }
}

impl Quirk for Tiled {
    fn code(&self) -> Option<&'static str> {
        Some("repeated")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        gives(
            finding,
            r"(\d+) across and (\d+) down",
            &self.0.map(f64::from),
            0.0,
        )
    }

    fn hides(&self, _: &str) -> bool {
        true
    }

    /// The stack would state the size of one view.
    fn words(&self, _: Size) -> Option<String> {
        Some(String::new())
    }

    fn spoil_capture(&self, captured: &mut RgbImage) {
        let mut tiled = RgbImage::new(self.0[0] * captured.width(), self.0[1] * captured.height());
        imageops::tile(&mut tiled, captured);
        *captured = tiled;
    }
}

/// With how many views it shows across, and down.
#[derive(Debug)]
struct WholeDocument([f64; 2]);

impl WholeDocument {
    fn add(stack: &mut Stack, draws: &mut Draws) {
        stack.surround = [0; 4];
        let down = [4.0, draws.between(2.6, 3.9)][draws.below(2)];
        stack.add(Self([[1.0, 2.0][draws.below(2)], down]));
    }
}

impl Quirk for WholeDocument {
    fn code(&self) -> Option<&'static str> {
        Some("whole_document")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        gives(finding, r"([\d.]+) views tall", &self.0[1..], 0.1)
    }

    fn hides(&self, code: &str) -> bool {
        !matches!(code, "channels_swapped" | "tone_changed" | "covered")
    }

    /// The stack would state the size of one view.
    fn words(&self, _: Size) -> Option<String> {
        Some(String::new())
    }

    fn spoil_capture(&self, captured: &mut RgbImage) {
        let view = [captured.width(), captured.height()].map(f64::from);
        let [width, height] = [0, 1].map(|axis| (self.0[axis] * view[axis]) as u32);
        let mut document = RgbImage::from_pixel(width, height, Rgb([255; 3]));
        imageops::replace(&mut document, captured, 0, 0);
        *captured = document;
    }
}

/// The page becomes smaller at one of its loads.
#[derive(Debug)]
struct Shrinks {
    load: usize,
    to: Screen,
    is_collapse: bool,
}

impl Shrinks {
    fn add_collapse(stack: &mut Stack, draws: &mut Draws) {
        let kept = [draws.between(0.4, 0.85), draws.between(0.4, 1.0)];
        Self::add(stack, kept, true, draws);
    }

    fn add_toolbar(stack: &mut Stack, draws: &mut Draws) {
        Self::add(stack, [1.0, draws.between(0.85, 0.97)], false, draws);
    }

    fn add(stack: &mut Stack, kept: [f64; 2], is_collapse: bool, draws: &mut Draws) {
        let sides = stack.page.pixels().sides();
        let pixels = [0, 1].map(|axis| (kept[axis] * sides[axis]).max(200.0) as u32);
        let to = Screen::new(pixels.into(), stack.page.milli_scale()).unwrap();
        let load = [2, 1 + draws.below(2)][usize::from(is_collapse)];
        stack.add(Self {
            load,
            to,
            is_collapse,
        });
    }
}

impl Quirk for Shrinks {
    fn code(&self) -> Option<&'static str> {
        self.is_collapse.then_some("page_collapsed")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        gives(finding, r"to (\d+)x(\d+)@", &self.to.points(), 1.0)
    }

    fn hides(&self, code: &str) -> bool {
        !matches!(code, "channels_swapped" | "tone_changed" | "transparent")
    }

    fn page_at_load(&self, nth: usize, page: Screen) -> Screen {
        if nth == self.load { self.to } else { page }
    }
}

/// What a sound tool or a window draws over the page.
#[derive(Debug, Default)]
struct Drawn {
    boxes: Vec<(Rect<Captured>, [u8; 3])>,
    /// A translucent disc's middle and radius.
    ripple: Option<(Point<Captured>, f64)>,
    corner_radius: f64,
}

impl Drawn {
    /// An arrow's box, a crosshair from edge to edge, and a ripple.
    fn add_pointer(stack: &mut Stack, draws: &mut Draws) {
        let (page, colour) = (stack.page, any_colour(draws));
        let arrow = anywhere(page, [draws.between(12.0, 40.0); 2], draws);
        let [width, height] = page.pixels().sides();
        let line = draws.between(1.0, 3.0) * page.scale();
        let across = Rect::new(0.0, arrow.top, width, arrow.top + line);
        let down = Rect::new(arrow.left, 0.0, arrow.left + line, height);
        stack.add(Self {
            boxes: [arrow, across, down].map(|rect| (rect, colour)).into(),
            ripple: Some((arrow.centre(), draws.between(15.0, 60.0) * page.scale())),
            ..Self::default()
        });
    }

    /// Scrollbars and rounded corners.
    fn add_window_parts(stack: &mut Stack, draws: &mut Draws) {
        let [width, height] = stack.page.pixels().sides();
        let bar = draws.between(6.0, 17.0) * stack.page.scale();
        let track = [[241; 3], [44; 3]][draws.below(2)];
        let thumb = Rect::new(width - bar, 0.0, width, height / 4.0);
        stack.add(Self {
            boxes: vec![
                (Rect::new(width - bar, 0.0, width, height), track),
                (Rect::new(0.0, height - bar, width, height), track),
                (thumb, [140; 3]),
            ],
            corner_radius: draws.between(6.0, 26.0) * stack.page.scale(),
            ..Self::default()
        });
    }

    fn add_badges(stack: &mut Stack, draws: &mut Draws) {
        let mut boxes = Vec::new();
        for _ in 0..5 {
            let (outer, colour) = (anywhere(stack.page, [80.0, 44.0], draws), any_colour(draws));
            let Rect {
                left,
                top,
                right,
                bottom,
                ..
            } = outer;
            let inner = outer.grown(-draws.between(1.0, 4.0) * stack.page.scale());
            let [across, down] = [28.0, 18.0].map(|side| side * stack.page.scale());
            let parts = [
                Rect::new(left, top, right, inner.top),
                Rect::new(left, inner.bottom, right, bottom),
                Rect::new(left, top, inner.left, bottom),
                Rect::new(inner.right, top, right, bottom),
                Rect::new(right - across, top, right, top + down),
            ];
            boxes.extend(parts.map(|rect| (rect, colour)));
        }
        stack.add(Self {
            boxes,
            ..Self::default()
        });
    }
}

impl Quirk for Drawn {
    fn spoil_page(&self, page: &mut RgbImage) {
        for &(rect, colour) in &self.boxes {
            fill(page, rect, colour);
        }
        let (width, height) = page.dimensions();
        if let Some((centre, radius)) = self.ripple {
            let span = |middle: f64, side: u32| {
                (middle - radius) as u32..side.min((middle + radius) as u32)
            };
            for y in span(centre.y, height) {
                for x in span(centre.x, width) {
                    if centre.distance(Point::new(x.into(), y.into())) < radius {
                        let [red, green, blue] = page[(x, y)].0.map(|level| level / 3 * 2);
                        page[(x, y)] = Rgb([red + 80, green + 20, blue]);
                    }
                }
            }
        }
        let radius = self.corner_radius;
        for y in 0..radius as u32 {
            let inside = (radius.powi(2) - (radius - f64::from(y)).powi(2)).sqrt();
            for x in 0..(radius - inside) as u32 {
                for corner in [
                    (x, y),
                    (width - 1 - x, y),
                    (x, height - 1 - y),
                    (width - 1 - x, height - 1 - y),
                ] {
                    page[corner] = Rgb([0; 3]);
                }
            }
        }
    }
}

/// A crude resize, and then a JPEG of this low quality.
#[derive(Debug)]
struct Rough(u8);

impl Rough {
    fn add(stack: &mut Stack, draws: &mut Draws) {
        stack.filter = [FilterType::Nearest, FilterType::Gaussian][draws.below(2)];
        stack.shrink = [draws.between(0.8, 1.0); 2];
        stack.add(Self(20 + draws.below(25) as u8));
    }
}

impl Quirk for Rough {
    fn spoil_shot(&self, shot: &mut Screenshot, _: bool) {
        let pixels = image::load_from_memory(&shot.file).unwrap().into_rgb8();
        let [width, height] = [pixels.width(), pixels.height()].map(|side| side as usize);
        let file = libjpeg_turbo_rs::compress(
            &pixels,
            width,
            height,
            PixelFormat::Rgb,
            self.0,
            Subsampling::S420,
        );
        shot.file = file.unwrap();
    }
}

#[derive(Debug)]
struct SaysUnchanged;

impl SaysUnchanged {
    /// A resize leaves the same chart, which is no unchanged screen.
    fn add(stack: &mut Stack, _: &mut Draws) {
        (stack.offered.resize, stack.offered.turn) = (false, false);
        stack.add(Self);
    }
}

impl Quirk for SaysUnchanged {
    fn spoil_shot(&self, shot: &mut Screenshot, is_unchanged: bool) {
        if is_unchanged {
            shot.file.clear();
            shot.said = "The screen has not changed.".into();
            shot.spoiled.push(Spoiled {
                code: Mishap::ImageLost,
                message: "No image came.".into(),
                fix: "Send one.".into(),
            });
        }
    }
}
