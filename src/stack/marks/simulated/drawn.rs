//! Agents that draw a set of marks on their screenshots.

use image::RgbImage;
use image::imageops::FilterType;
use optotype_base::finding::Finding;
use optotype_base::geom::{Point, Rect};
use optotype_base::seeded::Draws;
use optotype_chart::observer::inspect;
use optotype_chart::screen::Screen;
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::raster::{Mark, paint};
use optotype_chart::target::{Chart, DEFAULT_NEED_PT, Spec};
use rayon::prelude::*;

use super::{Map, any_page, elements_of};
use crate::editions::Edition;
use crate::simulation::{assert_nineteen_in_twenty, many_seeds};
use crate::stack::clicks::Sight;
use crate::stack::marks::{DrawnMarks, Naming};
use crate::stack::simulated_file::saved;

const KINDS: u64 = 7;
const COLOURS: [[u8; 3]; 4] = [[255, 0, 0], [74, 144, 226], [0, 128, 0], [128, 0, 128]];

/// Its lengths are in points.
#[derive(Clone, Copy, Debug)]
struct Marker {
    seed: u64,
    page: Screen,
    /// The image's pixels to a point.
    per_point: f64,
    quality: Option<u8>,
    colour: [u8; 3],
    /// Zero for no outlines.
    line: f64,
    is_dashed: bool,
    padding: f64,
    /// The height of a badge; zero for none.
    badge: f64,
    /// Where a badge's middle is: in shares of its element, and then in its own heights.
    anchor: ([f64; 2], [f64; 2]),
    /// A pointer, a grid or a clock, or nothing.
    extra: usize,
    /// In the image's pixels.
    error: Map,
    error_of_badges: Map,
    forgets_frames: bool,
}

impl Marker {
    fn sound(seed: u64) -> Self {
        let mut draws = Draws::new(seed, "marks");
        let page = any_page(&mut draws);
        let anchors = [
            ([0.0, 0.0], [0.7, 0.5]),
            ([0.0, 0.0], [0.7, -0.5]),
            ([1.0, 0.0], [-0.7, 0.5]),
            ([0.5, 0.0], [0.0, -0.8]),
            ([0.5, 0.5], [0.0, 0.0]),
            ([0.0, 1.0], [-0.7, 0.5]),
        ];
        Self {
            seed,
            page,
            per_point: draws.between(0.75, 1.4).min(page.scale()),
            quality: (draws.below(2) == 0).then_some(60 + draws.below(36) as u8),
            colour: COLOURS[draws.below(COLOURS.len())],
            line: 1.0 + draws.below(3) as f64,
            is_dashed: draws.below(3) == 0,
            padding: [0.0, 0.0, 2.0][draws.below(3)],
            badge: draws.between(14.0, 24.0),
            anchor: anchors[draws.below(anchors.len())],
            extra: 3,
            error: Map::SAME,
            error_of_badges: Map::SAME,
            forgets_frames: false,
        }
    }

    /// Some draw in black, or only outlines, only badges or neither, and other things besides.
    fn awkward(seed: u64) -> Self {
        let mut draws = Draws::new(seed, "awkward marks");
        let sound = Self::sound(seed);
        Self {
            line: [0.0, sound.line, sound.line][draws.below(3)],
            badge: [0.0, sound.badge, sound.badge][draws.below(3)],
            extra: draws.below(5),
            colour: [sound.colour, sound.colour, [0; 3]][draws.below(3)],
            ..sound
        }
    }

    fn fill(&self, canvas: &mut RgbImage, [left, top, right, bottom]: [f64; 4], colour: [u8; 3]) {
        let scale = self.page.scale();
        let [left, top, right, bottom] = [left, top, right, bottom].map(|it| (it * scale).round());
        let rect = Rect::new(left, top, right, bottom);
        if let Some(rect) = rect.intersection(&Rect::of(self.page.pixels())) {
            paint(canvas, &[Mark::Box { rect, colour }]);
        }
    }

    fn outline(&self, canvas: &mut RgbImage, [left, top]: [f64; 2], [right, bottom]: [f64; 2]) {
        let period = if self.is_dashed { 10 } else { 6 };
        let dashes = |from: f64, to: f64| {
            let starts = (0..(to - from) as usize)
                .step_by(period)
                .map(move |by| from + by as f64);
            starts.map(move |start| (start, (start + 6.0).min(to)))
        };
        for (start, end) in dashes(left, right) {
            for y in [top, bottom - self.line] {
                self.fill(canvas, [start, y, end, y + self.line], self.colour);
            }
        }
        for (start, end) in dashes(top, bottom) {
            for x in [left, right - self.line] {
                self.fill(canvas, [x, start, x + self.line, end], self.colour);
            }
        }
    }

    fn label(
        &self,
        canvas: &mut RgbImage,
        [x, y]: [f64; 2],
        high: f64,
        text: &str,
        colour: [u8; 3],
    ) {
        let font = Font::inter(Weight::Regular);
        let em = 0.7 * high;
        let [half, half_text] = [0.7 * high, font.width(text, em) / 2.0];
        self.fill(
            canvas,
            [x - half, y - high / 2.0, x + half, y + high / 2.0],
            colour,
        );
        let scale = self.page.scale();
        let origin = Point::new((x - half_text) * scale, (y + 0.36 * em) * scale);
        let digits = Mark::Text {
            text,
            font: &font,
            em: em * scale,
            origin,
            colour: [255; 3],
        };
        paint(canvas, &[digits]);
    }

    fn draw_marks(&self, canvas: &mut RgbImage) {
        let [width, height] = self.page.points();
        let mut boxes = vec![Rect::<()>::new(0.0, 0.0, width, height)];
        for element in elements_of(self.page) {
            let Rect {
                left,
                top,
                right,
                bottom,
                ..
            } = element.bounds;
            let lost = element.frame.filter(|_| self.forgets_frames);
            let [x, y] = lost.map_or([0.0; 2], |corner| [corner.x, corner.y]);
            boxes.push(Rect::new(left - x, top - y, right - x, bottom - y).grown(self.padding));
        }
        let moved = |by: Map, at: [f64; 2]| {
            by.of(at.map(|it| it * self.per_point))
                .map(|it| it / self.per_point)
        };
        for (number, own) in boxes.iter().enumerate() {
            let corners = [[own.left, own.top], [own.right, own.bottom]];
            let [first, last] = corners.map(|at| moved(self.error, at));
            if self.line > 0.0 {
                self.outline(canvas, first, last);
            }
            let (shares, heights) = self.anchor;
            let anchor = [0, 1].map(|axis| first[axis] + shares[axis] * (last[axis] - first[axis]));
            let [x, y] = moved(self.error_of_badges, anchor);
            let middle = [x + heights[0] * self.badge, y + heights[1] * self.badge];
            if self.badge > 0.0 {
                self.label(
                    canvas,
                    middle,
                    self.badge,
                    &(8 + number).to_string(),
                    self.colour,
                );
            }
        }
    }

    fn draw_extra(&self, canvas: &mut RgbImage) {
        let mut draws = Draws::new(self.seed, "extra");
        let [width, height] = self.page.points();
        let [x, y] = [width, height].map(|side| side * draws.between(0.2, 0.65));
        match self.extra {
            0 => {
                for row in (0..20).map(f64::from) {
                    self.fill(
                        canvas,
                        [x, y + row, x + 1.0 + 0.7 * row, y + row + 1.0],
                        self.colour,
                    );
                }
            }
            1 => {
                let pitch = draws.between(40.0, 120.0);
                for at in (1..40).map(|count| pitch * f64::from(count)) {
                    self.fill(canvas, [at, 0.0, at + 1.0, height], [255, 0, 0]);
                    self.fill(canvas, [0.0, at, width, at + 1.0], [255, 0, 0]);
                }
            }
            2 => self.label(canvas, [x, y], 20.0, "12", [255, 160, 0]),
            _ => {}
        }
    }

    fn screenshot(&self) -> Vec<u8> {
        let spec = Spec::load("digits").unwrap();
        let layout = Edition::newest().chart_layout;
        let chart = Chart::in_layout(layout, &spec, self.page, self.seed, DEFAULT_NEED_PT);
        let mut canvas = chart.unwrap().pixels();
        self.draw_marks(&mut canvas);
        self.draw_extra(&mut canvas);
        let [width, height] = self
            .page
            .points()
            .map(|side| (side * self.per_point).round() as u32);
        let resized =
            image::DynamicImage::from(canvas).resize_exact(width, height, FilterType::CatmullRom);
        let pixels = resized.into_rgb8();
        saved(&pixels, self.quality)
    }

    fn found(&self) -> Option<DrawnMarks> {
        let file = self.screenshot();
        let seen = inspect(&file, None).unwrap();
        DrawnMarks::find(&file, &seen, Sight::default(), &elements_of(self.page))
    }

    fn judged(&self) -> Option<Finding> {
        // With no badges, it must name its elements some other way.
        let naming = if self.badge > 0.0 {
            Naming::BadgesAlone
        } else {
            Naming::NotNeeded
        };
        self.found()?.finding(naming)
    }
}

/// The fault is named, and once its fix is followed the badges are found at their elements.
fn is_diagnosed(seed: u64) -> bool {
    let sound = Marker::sound(seed);
    let mut draws = Draws::new(seed, "faulty marks");
    let scale = Map::any_scale(&mut draws);
    let near = Map::any_shift(&mut draws, [20.0, 60.0]);
    let far = Map(
        [1.0; 2],
        [0.0, draws.between(90.0, 130.0) * sound.per_point],
    );
    let pile = Map([0.0; 2], [0, 1].map(|_| draws.between(20.0, 45.0)));
    let (faulty, words) = match seed % KINDS {
        0 => (
            Marker {
                error: scale,
                ..sound
            },
            "times their true place",
        ),
        1 => (
            Marker {
                error: near,
                ..sound
            },
            "outlines that are drawn on the screenshot are off by",
        ),
        2 => (
            Marker {
                forgets_frames: true,
                ..sound
            },
            "in a frame",
        ),
        3 => (
            Marker {
                error_of_badges: far,
                ..sound
            },
            "badges that are drawn on the screenshot are off by",
        ),
        4 => (
            Marker {
                error: scale,
                line: 0.0,
                ..sound
            },
            "times their true place",
        ),
        5 => (
            Marker {
                error_of_badges: pile,
                ..sound
            },
            "pile up",
        ),
        _ => (
            Marker {
                badge: draws.between(4.5, 6.5) / sound.per_point,
                line: 1.0,
                ..sound
            },
            "too small",
        ),
    };
    let finding = faulty.judged();
    let is_right = finding.as_ref().is_some_and(|finding| {
        let fix = Map::of_fix(finding);
        let mended = match seed % KINDS {
            0 | 1 | 4 => Marker {
                error: faulty.error.then(fix),
                ..faulty
            },
            3 => Marker {
                error_of_badges: far.then(fix),
                ..faulty
            },
            6 => Marker {
                badge: 14.0 / sound.per_point,
                ..faulty
            },
            _ => sound,
        };
        let is_sound = |marks: DrawnMarks| {
            matches!(marks, DrawnMarks::Badges { .. })
                && marks.finding(Naming::BadgesAlone).is_none()
        };
        finding.message.contains(words) && mended.found().is_some_and(is_sound)
    });
    if !is_right {
        println!(
            "{seed}: kind {}: {faulty:.2?}\n  {:?}",
            seed % KINDS,
            finding.map(|it| it.message)
        );
    }
    is_right
}

fn is_left_alone(seed: u64) -> bool {
    let marker = Marker::awkward(seed);
    let finding = marker.judged();
    if let Some(finding) = &finding {
        println!("{seed}: {marker:.2?}\n  {}", finding.message);
    }
    finding.is_none()
}

#[test]
fn each_way_of_drawing_marks_wrongly_is_named_and_mended_by_its_fix() {
    assert!((0..KINDS).into_par_iter().all(is_diagnosed));
}

#[test]
fn a_few_sound_sets_of_marks_get_no_finding() {
    assert!((0..6).into_par_iter().all(is_left_alone));
}

#[test]
fn a_pointer_that_touches_an_outline_in_a_frame_is_no_pile_of_badges() {
    assert!(is_left_alone(1_270_055));
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_five_hundred_sound_sets_of_marks_get_no_finding() {
    let seeds = many_seeds(500).into_par_iter();
    assert_eq!(seeds.filter(|&seed| !is_left_alone(seed)).count(), 0);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_nineteen_in_twenty_faulty_sets_of_marks_are_diagnosed() {
    let seeds = many_seeds(200).into_par_iter();
    let named = seeds.filter(|&seed| is_diagnosed(seed)).count();
    assert_nineteen_in_twenty(named, many_seeds(200), "faulty sets of marks");
}
