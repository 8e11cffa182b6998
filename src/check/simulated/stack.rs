//! A stack of screenshot and click tools, with another resizer and encoder than ours.

use std::sync::Arc;

use image::imageops::FilterType;
use image::{DynamicImage, RgbImage};
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, OnScreen, Point, Rect, Size, Transform};
use optotype_base::seeded::Draws;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::encode_png_quickly;

use super::faults::Fault;
use crate::device::pages::{Charts, LOOPBACK, Report, Server};
use crate::device::{Abilities, Attempted, Device, Screenshot, Site, View};

#[derive(Clone, Debug)]
pub struct Stack {
    pub page: Screen,
    /// What is captured round the page, in its pixels: left, top, right and bottom.
    pub surround: [u32; 4],
    /// The image's pixels to each captured one.
    pub shrink: [f64; 2],
    filter: FilterType,
    /// `None` for a PNG.
    quality: Option<u8>,
    states_its_size: bool,
    pub faults: Vec<Fault>,
    /// What its user does to each click, before the tool gets it: a factor, and then a shift.
    pub correction: ([f64; 2], [f64; 2]),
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
            faults: Vec::new(),
            correction: ([1.0; 2], [0.0; 2]),
        }
    }

    /// What is captured, in the page's pixels.
    fn captured(&self) -> Rect<()> {
        let [width, height] = self.page.pixels().sides();
        let [left, top, right, bottom] = self.surround.map(f64::from);
        let crop = self.faults.iter().find_map(|fault| match *fault {
            Fault::Crop([x, y, across, down]) => Some(Rect::new(x, y, x + across, y + down)),
            _ => None,
        });
        crop.unwrap_or(Rect::new(-left, -top, width + right, height + bottom))
    }

    fn delivered(&self) -> Size {
        let captured = self.captured();
        let sides = [captured.width(), captured.height()];
        [0, 1]
            .map(|axis| (sides[axis] * self.shrink[axis]).round() as u32)
            .into()
    }

    fn landing(&self, sent: Point<OnScreen>) -> Point<OnScreen> {
        let (factor, shift) = self.correction;
        let mut at: Point<Delivered> = Transform::per_axis(factor, shift).apply(sent);
        let mut offset = [0.0; 2];
        for fault in &self.faults {
            match *fault {
                Fault::ClickScale(gain) => at = Point::new(at.x * gain, at.y * gain),
                Fault::ClickOffset(points) => offset = points,
                _ => {}
            }
        }
        let captured = self.captured();
        let [width, height] = self.delivered().sides();
        let x = captured.left + at.x * captured.width() / width;
        let y = captured.top + at.y * captured.height() / height;
        let scale = self.page.scale();
        Point::new(
            (x / scale + offset[0]).round(),
            (y / scale + offset[1]).round(),
        )
    }

    fn has(&self, is_it: fn(&Fault) -> bool) -> bool {
        self.faults.iter().any(is_it)
    }

    fn screenshot_of(&self, mut page: RgbImage) -> Vec<u8> {
        for fault in &self.faults {
            fault.spoil_page(&mut page);
        }
        let mut captured = self.capture(&page);
        for fault in &self.faults {
            fault.spoil_capture(&mut captured);
        }
        let Size { width, height } = self.delivered();
        let resized = DynamicImage::from(captured).resize_exact(width, height, self.filter);
        let mut pixels = resized.into_rgb8();
        for fault in &self.faults {
            fault.spoil_colours(&mut pixels);
        }
        let Some(quality) = self.quality else {
            return encode_png_quickly(&pixels).bytes.to_vec();
        };
        let [width, height] = [width, height].map(|side| side as usize);
        libjpeg_turbo_rs::compress(
            &pixels,
            width,
            height,
            PixelFormat::Rgb,
            quality,
            Subsampling::S420,
        )
        .unwrap()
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

    fn words(&self) -> String {
        let Size { width, height } = self.delivered();
        let lie = self.faults.iter().find_map(|fault| match *fault {
            Fault::FalseSize(ratio) => Some(format!(
                "Screenshot size: {:.0}x{:.0}",
                f64::from(width) * ratio,
                f64::from(height) * ratio
            )),
            Fault::FalseFactor(factor) => Some(format!("Multiply coordinates by {factor:.2}.")),
            _ => None,
        });
        let truth = self
            .states_its_size
            .then(|| format!("The image is {width}x{height}."));
        lie.or(truth).unwrap_or_default()
    }
}

/// The stack, with the page that it shows.
pub struct Running<'a> {
    stack: &'a Stack,
    server: Server,
    charts: Option<Arc<Charts>>,
    is_live: bool,
    chart: u64,
    /// The chart that was there before the last click.
    held: Option<u64>,
    scrolled_px: usize,
    /// Clicks that did not reach the page.
    pub strays: usize,
}

impl<'a> Running<'a> {
    pub fn of(stack: &'a Stack) -> Self {
        Self {
            stack,
            server: Server::start(LOOPBACK, false).unwrap(),
            charts: None,
            is_live: false,
            chart: 0,
            held: None,
            scrolled_px: 0,
            strays: 0,
        }
    }

    fn draw(&mut self, chart: u64) {
        self.chart = chart;
        self.server.report(Report::Drawn {
            chart,
            screen: Some(self.stack.page),
            document: None,
            window: None,
            corner: None,
            is_late: false,
        });
    }
}

impl Device for Running<'_> {
    fn name(&self) -> String {
        "a simulated stack".into()
    }

    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn screen(&self) -> Screen {
        self.stack.page
    }

    fn pages(&self) -> &Server {
        &self.server
    }

    fn reset(&mut self, site: Site) -> Result<()> {
        if let Site::Charts(charts) = site {
            self.charts = Some(charts);
        }
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        let (kind, number) = url.rsplit_once('/').unwrap();
        self.is_live = kind.ends_with("live");
        self.held = None;
        self.draw(number.parse().unwrap());
        Ok(Ok(()))
    }

    fn click(&mut self, sent: Point<OnScreen>) -> Attempted {
        let at = self.stack.landing(sent);
        if !self.stack.page.bounds().contains(at) {
            self.strays += 1;
            return Ok(Ok(()));
        }
        self.server.report(Report::Click { at });
        let lags = self
            .stack
            .has(|fault| matches!(fault, Fault::StaleAfterClick));
        self.held = lags.then_some(self.chart);
        if self.is_live {
            self.draw(self.chart + 2);
        }
        Ok(Ok(()))
    }

    fn scroll(&mut self, [_, by]: [f64; 2]) -> Attempted {
        self.scrolled_px = (by * self.stack.page.scale()) as usize;
        self.server.report(Report::Scrolled { by });
        self.draw(self.chart + 2);
        Ok(Ok(()))
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let shown = self.held.take().unwrap_or(self.chart);
        let chart = self
            .charts
            .as_ref()
            .unwrap()
            .chart(shown, self.stack.page)?;
        let mut page = chart.pixels();
        if self
            .stack
            .has(|fault| matches!(fault, Fault::ScrollIgnored))
        {
            let above = 3 * page.width() as usize * self.scrolled_px;
            page.rotate_right(above);
            page.as_mut()[..above].fill(255);
        }
        let mut shot = Screenshot::new(self.stack.screenshot_of(page), self.stack.page, 0.0);
        shot.said = self.stack.words();
        Ok(shot)
    }

    fn back(&mut self) -> Attempted {
        unreachable!("a check never goes back")
    }

    fn fill(&mut self, _: &str) -> Attempted<Option<String>> {
        unreachable!("a check never types")
    }

    fn press_enter(&mut self) -> Attempted {
        unreachable!("a check never types")
    }

    fn evaluate(&mut self, _: &str) -> Result<Result<serde_json::Value, String>> {
        unreachable!("a check runs no script")
    }

    fn view(&mut self) -> Result<View> {
        unreachable!("a check reads no elements")
    }
}
