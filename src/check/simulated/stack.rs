//! A stack of tools, with another resizer and encoder than ours, and the ways to make it differ.

use std::fmt::Debug;
use std::sync::Arc;

use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use optotype_base::finding::Finding;
use optotype_base::geom::{Delivered, OnScreen, Point, Rect, Size};
use optotype_base::seeded::Draws;
use optotype_chart::screen::{Screen, ScreenInternals};
use regex::Regex;

use crate::check::analysis::Check;
use crate::device::pages::Report;
use crate::device::{Distance, Element, Offered, Screenshot};
use crate::stack::simulated_file::saved;

/// Gives a stack one kind of quirk, with random figures.
pub type Draw = fn(&mut Stack, &mut Draws);

/// A fault, or something odd that is none. It overrides only the hooks that it needs.
#[allow(unused_variables)]
pub trait Quirk: Debug + Send + Sync {
    /// That of the fault which must be found. `None` if it is sound.
    fn code(&self) -> Option<&'static str> {
        None
    }
    /// Whether its finding gives the figures that it was made with.
    fn is_told_by(&self, finding: &Finding, check: &Check, stack: &Stack) -> bool {
        true
    }
    /// Whether a second fault with this code could not be seen beside it.
    fn hides(&self, code: &str) -> bool {
        false
    }
    /// What a user adds who applies the fix's figures. With none, the fix is to remove the cause.
    fn remedy(&self, finding: &Finding) -> Option<Arc<dyn Quirk>> {
        None
    }

    /// The page's size from this load on, counting from 0.
    fn page_at_load(&self, nth: usize, page: Screen) -> Screen {
        page
    }
    /// What the page says before its chart is drawn.
    fn reports_at_load(&self, page: Screen) -> Vec<Report> {
        Vec::new()
    }
    fn view(&self, stack: &Stack) -> Option<Vec<Element>> {
        None
    }

    /// In the page's pixels.
    fn captured(&self) -> Option<Rect<()>> {
        None
    }
    fn lags_after_a_click(&self) -> bool {
        false
    }
    fn spoil_scrolled(&self, page: &mut RgbImage, scroll_px: [f64; 2]) {}
    fn spoil_page(&self, page: &mut RgbImage) {}
    /// It may change the size.
    fn spoil_capture(&self, captured: &mut RgbImage) {}
    fn spoil_colours(&self, delivered: &mut RgbImage) {}
    fn words(&self, image: Size) -> Option<String> {
        None
    }
    /// `is_unchanged` if the last screenshot was of the same chart.
    fn spoil_shot(&self, shot: &mut Screenshot, is_unchanged: bool) {}

    fn refuses(&self, act: Act) -> bool {
        false
    }
    /// Changes a point before the tool maps it to the page.
    fn aim(&self, act: Act, at: Point<Delivered>, now: &Now) -> Point<Delivered> {
        at
    }
    /// Changes it afterwards.
    fn land(&self, act: Act, at: Point<OnScreen>, now: &Now) -> Point<OnScreen> {
        at
    }
    /// Changes what the page feels.
    fn spoil_events(&self, act: Act, events: &mut Vec<Report>) {}
    /// In points.
    fn scroll(&self, by: [f64; 2], now: &Now) -> [f64; 2] {
        by
    }
    fn resize(&self, asked: [f64; 2], now: &Now) -> [f64; 2] {
        asked
    }
    fn spoil_zoom(&self, cut: &mut RgbImage, stack: &Stack) {}
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Click,
    DoubleClick,
    Move,
    Drag,
    Scroll,
    Zoom,
    Resize,
}

/// How things stand when the tool acts.
pub struct Now {
    pub first_page: Screen,
    pub page: Screen,
    pub image: Size,
    pub scroll: [f64; 2],
    /// How many actions came before.
    pub acts: u64,
}

#[derive(Clone, Debug)]
pub struct Stack {
    pub page: Screen,
    /// What is captured round the page, in its pixels: left, top, right and bottom.
    pub surround: [u32; 4],
    /// The image's pixels to each captured one.
    pub shrink: [f64; 2],
    pub filter: FilterType,
    /// `None` for a PNG.
    quality: Option<u8>,
    states_its_size: bool,
    pub offered: Offered,
    /// Where the corner of what is captured lies among the monitors, in points.
    pub origin: [f64; 2],
    pub agent_converts: bool,
    pub quirks: Vec<Arc<dyn Quirk>>,
}

impl Stack {
    pub fn sound(draws: &mut Draws) -> Self {
        let milli_scale = [1000, 1000, 1250, 1500, 2000, 3000][draws.below(6)];
        let long = draws.between(800.0, 1440.0);
        let short = long / draws.between(1.2, 2.2);
        let sides = [[long, short], [short, long]][draws.below(2)];
        let mut margin = |most: f64| draws.between(0.0, most) as u32;
        let window = [0, 1, 0, 1].map(|axis| margin(0.25 * sides[axis]));
        let toolbar = [0, 30 + margin(120.0), 0, 0];
        let surround = [[0; 4], [0; 4], toolbar, window][draws.below(4)];
        let shrink = (draws.between(450.0, 1800.0) / long).min(1.0);
        let stretch = [1.0, 1.0, 1.0, draws.between(0.85, 1.2)][draws.below(4)];
        let filters = [
            FilterType::Triangle,
            FilterType::CatmullRom,
            FilterType::Lanczos3,
        ];
        let quality = 60 + draws.below(36) as u8;
        Self {
            page: Screen::new(sides.map(|side| side as u32).into(), milli_scale).unwrap(),
            surround,
            shrink: [shrink, shrink * stretch],
            filter: filters[draws.below(3)],
            quality: (draws.below(3) > 0).then_some(quality),
            states_its_size: draws.below(2) == 0,
            offered: some_actions(draws),
            origin: [0.0; 2],
            agent_converts: false,
            quirks: Vec::new(),
        }
    }

    pub fn add(&mut self, quirk: impl Quirk + 'static) {
        self.quirks.push(Arc::new(quirk));
    }

    /// What is captured, in the page's pixels.
    pub fn captured(&self) -> Rect<()> {
        let [width, height] = self.page.pixels().sides();
        let [left, top, right, bottom] = self.surround.map(f64::from);
        let crop = self.quirks.iter().find_map(|quirk| quirk.captured());
        crop.unwrap_or(Rect::new(-left, -top, width + right, height + bottom))
    }

    pub fn delivered(&self) -> Size {
        let captured = self.captured();
        self.shrunk([captured.width(), captured.height()])
    }

    pub fn shrunk(&self, sides: [f64; 2]) -> Size {
        Size::from([0, 1].map(|axis| (sides[axis] * self.shrink[axis]).round() as u32))
    }

    /// A user's remedy was added last, and acts before the tool does.
    pub fn landing(&self, act: Act, sent: Point<OnScreen>, now: &Now) -> Point<OnScreen> {
        let quirks = || self.quirks.iter().rev();
        let at = quirks().fold(Point::new(sent.x, sent.y), |at, it| it.aim(act, at, now));
        let captured = self.captured();
        let [width, height] = self.delivered().sides();
        let x = captured.left + at.x * captured.width() / width;
        let y = captured.top + at.y * captured.height() / height;
        let scale = self.page.scale();
        let at = quirks().fold(Point::new(x / scale, y / scale), |at, it| {
            it.land(act, at, now)
        });
        Point::new(at.x.round(), at.y.round())
    }

    pub fn screenshot_of(&self, mut page: RgbImage) -> Vec<u8> {
        for quirk in &self.quirks {
            quirk.spoil_page(&mut page);
        }
        let mut captured = self.capture(&page);
        for quirk in &self.quirks {
            quirk.spoil_capture(&mut captured);
        }
        let size = self.shrunk([captured.width(), captured.height()].map(f64::from));
        self.encode(self.resized(captured, size))
    }

    pub fn resized(&self, pixels: RgbImage, size: Size) -> RgbImage {
        let resized = DynamicImage::from(pixels).resize_exact(size.width, size.height, self.filter);
        resized.into_rgb8()
    }

    pub fn encode(&self, mut pixels: RgbImage) -> Vec<u8> {
        for quirk in &self.quirks {
            quirk.spoil_colours(&mut pixels);
        }
        saved(&pixels, self.quality)
    }

    fn capture(&self, page: &RgbImage) -> RgbImage {
        let area = self.captured();
        let [width, height] = [area.width(), area.height()].map(|side| side as usize);
        let mut all = [222, 225, 230].repeat(width * height);
        let on_page = area.intersection(&Rect::of(self.page.pixels())).unwrap();
        let length = 3 * on_page.width() as usize;
        for y in on_page.top as usize..on_page.bottom as usize {
            let from = 3 * (y * page.width() as usize + on_page.left as usize);
            let to =
                3 * ((y as f64 - area.top) as usize * width + (on_page.left - area.left) as usize);
            all[to..to + length].copy_from_slice(&page.as_raw()[from..from + length]);
        }
        RgbImage::from_raw(width as u32, height as u32, all).unwrap()
    }

    pub fn words(&self) -> String {
        let image = self.delivered();
        let lie = self.quirks.iter().find_map(|quirk| quirk.words(image));
        let truth = self
            .states_its_size
            .then(|| format!("The image is {image}."));
        lie.or(truth).unwrap_or_default()
    }
}

fn some_actions(draws: &mut Draws) -> Offered {
    let mut is_offered = || draws.below(3) > 0;
    Offered {
        double_click: is_offered(),
        moves: is_offered(),
        drag: is_offered(),
        scroll_down: true,
        scroll_across: is_offered(),
        scroll_at_a_point: is_offered(),
        distance: Distance::Exact,
        zoom: is_offered(),
        resize: is_offered(),
        turn: is_offered(),
    }
}

/// A factor in this range, or its inverse.
pub fn ratio(draws: &mut Draws, least: f64, most: f64) -> f64 {
    draws.between(least, most).powi([-1, 1][draws.below(2)])
}

/// The numbers that a pattern's groups match.
pub fn figures(pattern: &str, text: &str) -> Vec<f64> {
    let found = Regex::new(pattern).unwrap().captures(text);
    let groups = found
        .iter()
        .flat_map(|found| found.iter().skip(1).flatten());
    groups
        .map(|group| group.as_str().parse().unwrap())
        .collect()
}

/// Whether those of its message are near these.
pub fn gives(finding: &Finding, pattern: &str, expected: &[f64], slack: f64) -> bool {
    let figures = figures(pattern, &finding.message);
    let is_near = |(given, truth): (&f64, &f64)| (given - truth).abs() <= slack;
    figures.len() == expected.len() && figures.iter().zip(expected).all(is_near)
}
