//! A stack as a device, with a page that reports as the real one does.

use std::sync::Arc;

use image::RgbImage;
use image::imageops::replace;
use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::{Screen, ScreenInternals};

use super::stack::{Act, Now, Stack};
use crate::device::pages::{Charts, LOOPBACK, Report, Server};
use crate::device::{Abilities, Attempted, Device, Gesture, Refusal, Screenshot, Site, View};

/// The document's size, in views.
const DOCUMENT: [f64; 2] = [2.0, 4.0];

pub struct Running {
    /// Its page is of the size that it has now.
    pub stack: Stack,
    first_page: Screen,
    server: Server,
    charts: Option<Arc<Charts>>,
    chart: u64,
    /// The chart that was there before the last click.
    held: Option<u64>,
    pictured: Option<u64>,
    scroll: [f64; 2],
    loads: usize,
    acts: u64,
    /// Presses that did not reach the page.
    pub strays: usize,
}

impl Running {
    pub fn of(stack: &Stack) -> Self {
        Self {
            stack: stack.clone(),
            first_page: stack.page,
            server: Server::start(LOOPBACK, false).unwrap(),
            charts: None,
            chart: 0,
            held: None,
            pictured: None,
            scroll: [0.0; 2],
            loads: 0,
            acts: 0,
            strays: 0,
        }
    }

    fn now(&self) -> Now {
        Now {
            first_page: self.first_page,
            page: self.stack.page,
            image: self.stack.delivered(),
            scroll: self.scroll,
            acts: self.acts,
        }
    }

    fn draw(&mut self, chart: u64, is_late: bool) {
        self.chart = chart;
        let Stack { page, origin, .. } = self.stack;
        let captured = self.stack.captured();
        let within = [-captured.left, -captured.top].map(|px| px.max(0.0) / page.scale());
        let corner = Some([0, 1].map(|axis| origin[axis] + within[axis]));
        self.server.report(Report::Drawn {
            chart,
            screen: Some(page),
            document: Some([0, 1].map(|axis| DOCUMENT[axis] * page.points()[axis])),
            window: corner,
            corner,
            is_late,
        });
    }

    fn pixels(&self, chart: u64) -> Result<RgbImage> {
        let charts = self.charts.as_ref().unwrap();
        Ok(charts.chart(chart, self.stack.page)?.pixels())
    }

    /// `None` if it is off the page.
    fn landing(&mut self, act: Act, sent: Point<OnScreen>) -> Option<Point<OnScreen>> {
        let at = self.stack.landing(act, sent, &self.now());
        let is_on_page = self.stack.page.bounds().contains(at);
        self.acts += 1;
        self.strays += usize::from(!is_on_page && !matches!(act, Act::Move | Act::Scroll));
        is_on_page.then_some(at)
    }

    fn feel(&mut self, act: Act, mut events: Vec<Report>) {
        for quirk in &self.stack.quirks {
            quirk.spoil_events(act, &mut events);
        }
        let is_pressed = events.iter().any(|it| matches!(it, Report::Click { .. }));
        events.into_iter().for_each(|it| self.server.report(it));
        if is_pressed {
            let lags = self.stack.quirks.iter().any(|it| it.lags_after_a_click());
            self.held = lags.then_some(self.chart);
            self.draw(self.chart + 1, false);
        }
    }

    fn wheel(&mut self, at: Point<OnScreen>, by: [f64; 2]) {
        self.feel(Act::Scroll, vec![Report::Wheeled { at }]);
        let (now, quirks) = (self.now(), self.stack.quirks.iter().rev());
        let by = quirks.fold(by, |by, quirk| quirk.scroll(by, &now));
        let room = [0, 1].map(|axis| (DOCUMENT[axis] - 1.0) * now.page.points()[axis]);
        let at = [0, 1].map(|axis| (now.scroll[axis] + by[axis]).round().clamp(0.0, room[axis]));
        if at != now.scroll {
            (self.scroll, self.held) = (at, None);
            self.server.report(Report::Scrolling);
            self.server.report(Report::Rested { at, room });
            self.draw(self.chart + 1, true);
        }
    }

    fn resize(&mut self, asked: [f64; 2]) -> Result<()> {
        let (now, quirks) = (self.now(), self.stack.quirks.iter());
        let points = quirks.fold(asked, |size, quirk| quirk.resize(size, &now));
        let pixels = points.map(|side| (side * now.page.scale()).round() as u32);
        self.stack.page = Screen::new(pixels.into(), now.page.milli_scale())?;
        if self.stack.page != now.page {
            self.held = None;
            let points = self.stack.page.points();
            self.server.report(Report::Resized { points });
            self.draw(self.chart, true);
        }
        Ok(())
    }
}

fn press_and_release(at: Point<OnScreen>) -> Vec<Report> {
    vec![Report::Click { at }, Report::Released { at }]
}

impl Device for Running {
    fn name(&self) -> String {
        "a simulated stack".into()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            offered: self.stack.offered,
            ..Abilities::default()
        }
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
        for quirk in &self.stack.quirks {
            self.stack.page = quirk.page_at_load(self.loads, self.stack.page);
            for report in quirk.reports_at_load(self.stack.page) {
                self.server.report(report);
            }
        }
        self.loads += 1;
        (self.held, self.scroll) = (None, [0.0; 2]);
        self.draw(url.rsplit_once('/').unwrap().1.parse().unwrap(), false);
        Ok(Ok(()))
    }

    fn click(&mut self, sent: Point<OnScreen>) -> Attempted {
        if let Some(at) = self.landing(Act::Click, sent) {
            self.feel(Act::Click, press_and_release(at));
        }
        Ok(Ok(()))
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        let act = match gesture {
            Gesture::DoubleClick(_) => Act::DoubleClick,
            Gesture::Move(_) => Act::Move,
            Gesture::Drag { .. } => Act::Drag,
            Gesture::Scroll { .. } => Act::Scroll,
            Gesture::Resize(_) | Gesture::Turn { .. } => Act::Resize,
        };
        if self.stack.quirks.iter().any(|quirk| quirk.refuses(act)) {
            return Ok(Err(Refusal::NoSuchTool));
        }
        let start = gesture.start().and_then(|sent| self.landing(act, sent));
        match (gesture, start) {
            (Gesture::DoubleClick(_), Some(at)) => {
                let twice = [press_and_release(at), press_and_release(at)].concat();
                self.feel(act, [twice, vec![Report::Doubled { at }]].concat());
            }
            (Gesture::Move(_), Some(at)) => {
                self.feel(act, vec![Report::Moved { at, is_held: false }])
            }
            (Gesture::Drag { to, .. }, Some(from)) => {
                let at = self.stack.landing(act, to, &self.now());
                let moved = Report::Moved { at, is_held: true };
                self.feel(
                    act,
                    vec![Report::Click { at: from }, moved, Report::Released { at }],
                );
            }
            (Gesture::Scroll { by, .. }, Some(at)) => self.wheel(at, by),
            (Gesture::Resize(screen), _) => self.resize(screen.points())?,
            (Gesture::Turn { .. }, _) => {
                let [width, height] = self.stack.page.points();
                self.resize([height, width])?;
            }
            (_, None) => {}
        }
        Ok(Ok(()))
    }

    fn put_back(&mut self, page: Screen) -> Attempted {
        self.stack.page = page;
        Ok(Ok(()))
    }

    fn zoom(&mut self, region: Rect<OnScreen>) -> Attempted<Screenshot> {
        let (stack, now) = (&self.stack, self.now());
        if stack.quirks.iter().any(|quirk| quirk.refuses(Act::Zoom)) {
            return Ok(Err(Refusal::NoSuchTool));
        }
        let corners = [[region.left, region.top], [region.right, region.bottom]];
        let [[left, top], [right, bottom]] = corners.map(|[x, y]| {
            let at = stack.landing(Act::Zoom, Point::new(x, y), &now);
            [at.x, at.y].map(|side| (side * now.page.scale()).round() as i64)
        });
        let mut cut = RgbImage::new((right - left).max(1) as u32, (bottom - top).max(1) as u32);
        replace(&mut cut, &self.pixels(self.chart)?, -left, -top);
        for quirk in &stack.quirks {
            quirk.spoil_zoom(&mut cut, stack);
        }
        Ok(Ok(Screenshot::new(stack.encode(cut), stack.page, 0.0)))
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let shown = self.held.take().unwrap_or(self.chart);
        let is_unchanged = self.pictured.replace(shown) == Some(shown);
        let stack = &self.stack;
        let mut page = self.pixels(shown)?;
        for quirk in &stack.quirks {
            quirk.spoil_scrolled(&mut page, self.scroll.map(|by| by * stack.page.scale()));
        }
        let mut shot = Screenshot::new(stack.screenshot_of(page), stack.page, 0.0);
        shot.said = stack.words();
        for quirk in &stack.quirks {
            quirk.spoil_shot(&mut shot, is_unchanged);
        }
        Ok(shot)
    }

    fn view(&mut self) -> Result<View> {
        // A remedy was added last.
        let mut quirks = self.stack.quirks.iter().rev();
        Ok(View {
            url: String::new(),
            elements: quirks
                .find_map(|it| it.view(&self.stack))
                .unwrap_or_default(),
        })
    }

    fn scroll(&mut self, _: [f64; 2]) -> Attempted {
        unreachable!("a check scrolls by a gesture")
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
}
