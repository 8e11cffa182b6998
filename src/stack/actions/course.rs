//! What has been asked of a tool so far, and what the page and the screenshots have shown.

use std::sync::Arc;
use std::time::Duration;

use optotype_base::geom::{Delivered, Point, Size};
use optotype_chart::observer::Inspection;
use optotype_chart::target::Marker;

use super::action::{Action, Part, Step};
use super::attempt::{Attempt, in_whole_points};
use super::zoom::Zoomed;
use crate::device::pages::{Charts, Report};
use crate::stack::clicks::{Frame, Sight};

/// How long a page may take to tell of an action.
const LANDING: Duration = Duration::from_millis(1500);
/// How long it may take to come to rest, or to draw a chart.
const SETTLING: Duration = Duration::from_secs(6);
/// A screenshot that is still behind the page after so many is left at that.
const MOST_LOOKS: usize = 2;

pub struct Course {
    charts: Arc<Charts>,
    pub(super) attempts: Vec<Attempt>,
    pub(super) page: Page,
    /// The latest screenshot that shows a chart.
    pub(super) view: Option<View>,
    /// How many have come since the last action, and whether the latest was of the page as it is.
    looks: (usize, bool),
    /// The latest was taken before the page had come to rest.
    is_mid_scroll: bool,
    /// How far the page had scrolled, if the latest screenshot since then stayed behind.
    pub(super) unfollowed_pt: Option<f64>,
}

/// The page, by its own account.
#[derive(Default)]
pub(super) struct Page {
    chart: Option<u64>,
    oldest_fresh: Option<u64>,
    size: Option<Size>,
    pub scroll: [f64; 2],
    pub window: Option<[f64; 2]>,
    pub corner: Option<[f64; 2]>,
    is_moving: bool,
    is_drawing: bool,
}

pub(super) struct View {
    pub frame: Frame,
    pub markers: Vec<Marker<Delivered>>,
    chart: u64,
}

impl Course {
    pub fn new(charts: Arc<Charts>) -> Self {
        Self {
            charts,
            attempts: Vec::new(),
            page: Page::default(),
            view: None,
            looks: (0, false),
            is_mid_scroll: false,
            unfollowed_pt: None,
        }
    }

    pub fn hear(&mut self, report: &Report) {
        let page = &mut self.page;
        match *report {
            Report::Drawn {
                chart,
                screen,
                window,
                corner,
                is_late,
                ..
            } => {
                // A page that is loaded again starts over.
                if page.chart.is_some_and(|before| chart < before) {
                    page.scroll = [0.0; 2];
                }
                if !is_late {
                    page.oldest_fresh = Some(chart);
                }
                page.size = screen.map(|screen| in_whole_points(screen.points()));
                (page.chart, page.window, page.corner) = (Some(chart), window, corner);
                page.is_drawing = false;
            }
            Report::Failed { .. } => page.is_drawing = false,
            Report::Click { .. } => page.is_drawing = true,
            Report::Scrolling => page.is_moving = true,
            Report::Rested { at, .. } => {
                (page.scroll, page.is_moving, page.is_drawing) = (at, false, true)
            }
            Report::Resized { points } => {
                (page.size, page.is_drawing) = (Some(in_whole_points(points)), true);
            }
            _ => {}
        }
        if let Some(latest) = self.attempts.last_mut() {
            latest.heard.push(report.clone());
        }
    }

    /// Takes in a screenshot. `sight` is what a provider would do to it.
    pub fn see(&mut self, seen: &Inspection, sight: Sight) {
        let frame = Frame::of(seen).map(|frame| Frame { sight, ..frame });
        self.is_mid_scroll = self.looks.0 == 0 && self.is_before_last_scroll(frame);
        let is_current = frame.is_some() && !self.is_of_another_size(seen) && !self.is_mid_scroll;
        self.looks = (self.looks.0 + 1, is_current);
        let furthest = |now: f64| now.max(self.unfollowed_pt.unwrap_or(0.0));
        self.unfollowed_pt = self.scroll_left_behind(frame).map(furthest);
        if let (Some(frame), Some(code)) = (frame, &seen.chart)
            && !self.is_behind_a_scroll()
        {
            self.view = Some(View {
                frame,
                markers: seen.markers.clone(),
                chart: code.seed.wrapping_sub(self.charts.seed_of(0)),
            });
        }
    }

    /// Whether what is wrong with the screenshot just seen is the course's to judge, or no fault.
    pub fn accounts_for(&self, seen: &Inspection) -> bool {
        // Until its new chart is drawn, a resized page shows the old one.
        let has_just_resized = self.attempts.last().and_then(Attempt::resized).is_some();
        let is_between = has_just_resized && self.looks.0 < MOST_LOOKS;
        let is_behind = seen.chart.is_none() || self.is_of_another_size(seen);
        self.is_behind_a_scroll() || (is_between && is_behind)
    }

    fn is_behind_a_scroll(&self) -> bool {
        self.is_mid_scroll || self.unfollowed_pt.is_some()
    }

    fn is_of_another_size(&self, seen: &Inspection) -> bool {
        let drawn_for = seen.chart.as_ref().map(|code| code.screen.points());
        let sizes = drawn_for.zip(self.page.size);
        sizes.is_some_and(|(drawn, size)| in_whole_points(drawn) != size)
    }

    /// A tool that does not wait for its scroll may cut the picture where the view was before.
    fn is_before_last_scroll(&self, frame: Option<Frame>) -> bool {
        let latest = self.attempts.last().and_then(Attempt::scrolled);
        latest.is_some_and(|by| self.has_stayed_behind(frame, by))
    }

    fn scroll_left_behind(&self, frame: Option<Frame>) -> Option<f64> {
        let [across, down] = self.page.scroll;
        let is_first_since = self.attempts.last()?.step.part == Part::Scroll;
        let is_in_doubt = is_first_since || self.unfollowed_pt.is_some();
        (is_in_doubt && self.has_stayed_behind(frame, self.page.scroll)).then(|| across.hypot(down))
    }

    /// The chart fills the view wherever the page is scrolled to, so it must be where it was.
    fn has_stayed_behind(&self, frame: Option<Frame>, [across, down]: [f64; 2]) -> bool {
        let scrolled_pt = across.hypot(down);
        let Some(first) = self.of(Part::Scroll).next().filter(|_| scrolled_pt > 0.0) else {
            return false;
        };
        frame.is_none_or(|frame| {
            let moved = first
                .frame
                .on_page(frame.to_image.apply(Point::new(0.0, 0.0)));
            // A phone's own bars slide away as it scrolls, which moves the page the other way.
            (moved.x * across + moved.y * down) / scrolled_pt >= scrolled_pt / 2.0
        })
    }

    /// The number of the latest chart that the page has drawn.
    pub fn chart(&self) -> Option<u64> {
        self.page.chart
    }

    /// A screenshot of an earlier chart is stale, however soon after the last action it was taken.
    pub fn oldest_fresh_chart(&self) -> Option<u64> {
        self.page.oldest_fresh
    }

    /// Whether a screenshot should come before the next step.
    pub fn wants_a_look(&self) -> bool {
        let Some(latest) = self.attempts.last() else {
            return false;
        };
        let has_changed = match latest.step.part {
            // It shows whether frames are fresh after a click.
            Part::Opening => {
                latest.landed().is_some()
                    && self.of(Part::Opening).flat_map(Attempt::landed).count() == 1
            }
            // One that stays behind has shown all that another would.
            Part::Scroll if self.unfollowed_pt.is_some() && self.looks.0 == 0 => false,
            Part::Scroll => latest.scrolled().is_some() && self.of(Part::AfterScroll).count() == 0,
            Part::Resize => latest.resized().is_some(),
            _ => false,
        };
        let (looks, is_current) = self.looks;
        has_changed && !is_current && looks < MOST_LOOKS
    }

    pub fn begin(&mut self, step: Step) {
        self.end();
        let Some(view) = &self.view else {
            return;
        };
        self.page.oldest_fresh = self.page.chart;
        self.looks = (0, false);
        self.attempts.push(Attempt {
            step,
            frame: view.frame,
            refusal: None,
            scroll_before: self.page.scroll,
            size_before: self.page.size.unwrap_or(view.frame.page_size()),
            heard: Vec::new(),
            zoomed: None,
            is_over: false,
        });
    }

    /// The tool said that it did not carry the last step out.
    pub fn refused(&mut self, why: String) {
        if let Some(latest) = self.attempts.last_mut() {
            latest.refusal = Some(why);
        }
    }

    /// The last step never got to the tool, and is to be given again.
    pub fn take_back(&mut self) {
        self.attempts.pop_if(|latest| !latest.is_over);
    }

    /// Takes in the image that a zoom gave.
    pub fn zoomed(&mut self, file: &[u8]) {
        let (Some(latest), Some(view)) = (self.attempts.last_mut(), &self.view) else {
            return;
        };
        let Action::Zoom(region) = latest.step.action else {
            return;
        };
        // A tool may cut it from its last screenshot, or take a new one.
        let mut numbers = vec![self.page.chart.unwrap_or(view.chart), view.chart];
        numbers.dedup();
        let draw = |number| Some(self.charts.chart(number, view.frame.page).ok()?.pixels());
        let drawn = numbers.into_iter().filter_map(draw);
        latest.zoomed = Zoomed::measure(file, drawn, &view.frame, region);
    }

    /// The page has had its time to tell of the last step.
    pub fn end(&mut self) {
        if let Some(latest) = self.attempts.last_mut() {
            latest.is_over = true;
        }
    }

    /// How long to wait for the page's next report.
    pub fn patience(&self) -> Duration {
        let is_answered = match self.attempts.last() {
            Some(latest) => latest.is_answered() || latest.is_over,
            None if self.page.chart.is_none() => return SETTLING,
            None => true,
        };
        match (self.page.is_moving || self.page.is_drawing, is_answered) {
            (true, _) => SETTLING,
            (false, true) => Duration::ZERO,
            (false, false) => LANDING,
        }
    }

    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    pub(super) fn of(&self, part: Part) -> impl Iterator<Item = &Attempt> {
        let attempts = self.attempts.iter();
        attempts.filter(move |attempt| attempt.step.part == part)
    }

    /// Those whose outcome is known, and that the tool did not refuse.
    pub(super) fn carried_out(&self, part: Part) -> impl Iterator<Item = &Attempt> {
        let is_known = |one: &&Attempt| one.is_over || one.is_answered();
        self.of(part)
            .filter(is_known)
            .filter(|one| one.refusal.is_none())
    }
}
