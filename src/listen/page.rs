//! The page of charts that an agent may open, and the course of actions on it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_chart::observer::Inspection;
use optotype_chart::target::{DEFAULT_NEED_PT, Spec};

use super::event::{ActionEvent, ClickEvent, Event, Update};
use super::forms::Form;
use super::named_model::StoodFor;
use crate::api::endpoint::Endpoint;
use crate::device::Site;
use crate::device::pages::{Charts, PageElement, Report, Server};
use crate::editions::Edition;
use crate::stack::actions::{Action, Attempt, Course, Step};
use crate::stack::clicks::findings::ClickMissed;
use crate::stack::clicks::{Clicker, Landing};
use crate::stack::frames::Frames;
use crate::stack::image_faults;
use crate::stack::marks::Pick;
use crate::stack::pointing::Convention;

const SEED: u64 = 1000;
const CHARTS_TO_A_BUSY_ONE: usize = 16;
/// More than a page is ever clicked through. Any other chart, such as a file's, is not the page's.
const MOST_CHARTS: u64 = 1 << 20;

pub struct ChartPage {
    server: Server,
    charts: Arc<Charts>,
    pub course: Course,
    pub frames: Frames,
    /// The step that the last answer gave, until what came of it is known.
    awaited: Option<Awaited>,
    /// The units of the latest answer.
    convention: Convention,
    /// The oldest chart that the latest request's screenshot may show.
    oldest_fresh: Option<u64>,
    /// Where it last came to rest, and what it last drew, which a new course must be told.
    standing: [Option<Report>; 2],
    /// Those of the courses before this one.
    earlier_findings: Vec<Finding>,
    pub was_reloaded: bool,
    /// The clicks by element that have been asked for.
    pub picks: Vec<Pick>,
}

#[derive(Clone)]
pub struct Aim {
    pub step: Step,
    /// That of the request's clicks.
    pub form: Form,
    pub model: Box<StoodFor>,
}

#[derive(Clone, Copy)]
pub struct Awaited {
    pub form: Form,
    pub is_opening_click: bool,
}

impl ChartPage {
    /// Serves the page, and the API's routes at the same address.
    /// A real model's page is served `instead`, if there is one.
    pub fn serve_beside(
        endpoint: Endpoint,
        address: SocketAddr,
        instead: Option<Router>,
    ) -> Result<Self> {
        let routes = |pages| endpoint.in_front_of(instead.unwrap_or(pages));
        let server = Server::within(routes, address, false)?;
        // A busy page shows a limit in bytes. More of them would swell a history as no real screen does.
        let mut specs = vec![Spec::load("digits")?; CHARTS_TO_A_BUSY_ONE];
        specs[1] = Spec::load("busy")?;
        let charts = Charts {
            edition: Edition::newest(),
            layout: Edition::newest().check_layout,
            specs,
            seed: SEED,
            need_pt: DEFAULT_NEED_PT,
            advancing: true,
        };
        let charts = Arc::new(charts);
        server.serve(Site::Charts(Arc::clone(&charts)));
        Ok(Self {
            server,
            course: Course::new(Arc::clone(&charts)),
            frames: Frames::default(),
            charts,
            awaited: None,
            convention: Convention::Pixels,
            oldest_fresh: None,
            standing: [None, None],
            earlier_findings: Vec::new(),
            was_reloaded: false,
            picks: Vec::new(),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub fn is_open(&self) -> bool {
        self.course.chart().is_some()
    }

    pub fn is_shown_in(&self, seen: &Inspection) -> bool {
        let chart = seen.chart.as_ref();
        let first_seed = self.charts.seed_of(0);
        let own_seeds = first_seed..first_seed + MOST_CHARTS;
        self.is_open() && chart.is_some_and(|chart| own_seeds.contains(&chart.seed))
    }

    /// Whether the image is of the chart that the page shows now.
    pub fn is_still(&self, seen: &Inspection) -> bool {
        let showing = self.course.chart().map(|chart| self.charts.seed_of(chart));
        seen.chart
            .as_ref()
            .is_some_and(|it| Some(it.seed) == showing)
    }

    /// `None` unless the image shows the page as it is laid out now.
    pub fn elements_in(&self, seen: &Inspection) -> Option<Vec<PageElement>> {
        let elements = self.server.elements().filter(|_| self.is_shown_in(seen))?;
        (elements.screen == seen.chart.as_ref()?.screen).then_some(elements.all)
    }

    pub fn awaits_a_hit(&self) -> bool {
        self.picks.last().is_some_and(|it| it.landed.is_none())
    }

    pub fn has_begun(&self) -> bool {
        !self.course.attempts().is_empty()
    }

    pub fn awaited(&self) -> Option<Awaited> {
        self.awaited
    }

    /// Takes in the page's next report, unless it stays quiet for `wait`. Few are news to the user.
    pub fn hear(&mut self, wait: Duration) -> Option<Option<Update>> {
        let report = self.server.next_report(wait)?;
        self.frames.hear(&report);
        match report {
            Report::Failed { ref screen } => {
                let screen = screen.clone();
                self.course.hear(&report);
                return Some(Some(Update::NoChartFits { screen }));
            }
            Report::Hit { ref element, at } => {
                if let Some(pick) = self.picks.last_mut().filter(|it| it.landed.is_none()) {
                    (pick.landed, pick.hit) = (Some(at), element.clone());
                }
            }
            Report::Rested { .. } => self.standing[0] = Some(report.clone()),
            Report::Drawn { chart, .. } => {
                if self.course.chart().is_some_and(|before| chart < before) {
                    (self.was_reloaded, self.standing[0]) = (true, None);
                }
                self.standing[1] = Some(report.clone());
            }
            _ => {}
        }
        self.course.hear(&report);
        let click = self.landed_click();
        Some(click.map(|click| Update::Measured(Event::Click(click))))
    }

    fn landed_click(&mut self) -> Option<ClickEvent> {
        self.awaited.filter(|it| it.is_opening_click)?;
        let attempt = self.course.attempts().last()?;
        let landed = attempt.landed()?;
        let intended = attempt.frame.on_page(attempt.step.action.point()?);
        let landing = Landing { intended, landed };
        self.awaited = None;

        let has_missed = self.course.landings().is_some_and(|all| {
            all.is_off(&landing) && !all.findings(Clicker::Agent(self.convention)).is_empty()
        });
        // One that was aimed elsewhere so as to stay on the page was not meant for its marker.
        let click = self.course.clicks().pop().filter(|click| !click.converted);
        Some(ClickEvent {
            marker: click.and_then(|click| click.marker),
            intended,
            landed,
            miss_pt: landing.miss_pt(),
            findings: Vec::from_iter(has_missed.then(|| ClickMissed(landing).raise())),
        })
    }

    /// A request has come, so what the page draws from now on cannot be in its screenshot.
    pub fn note_request(&mut self) {
        self.oldest_fresh = self.course.oldest_fresh_chart();
    }

    /// A fault if the image is of this page, but of a chart that it no longer showed.
    pub fn staleness_of(&self, seen: &Inspection) -> Option<Finding> {
        let fresh = self.charts.seed_of(self.oldest_fresh?);
        // A later chart may be pictured before the page has said that it is drawn.
        if !self.is_shown_in(seen) || seen.chart.as_ref()?.seed > fresh {
            return None;
        }
        image_faults::stale(seen, fresh).map(|stale| stale.finding())
    }

    pub fn begin(&mut self, aim: Aim) -> Awaited {
        self.take_back();
        let clicks = self.course.clicks().len();
        if matches!(aim.step.action, Action::Resize(_)) {
            self.frames.expect_resize();
        }
        self.convention = aim.model.convention;
        self.course.begin(aim.step);
        *self.awaited.insert(Awaited {
            form: aim.form,
            is_opening_click: self.course.clicks().len() > clicks,
        })
    }

    /// Whether the page has shown any effect of the awaited step.
    pub fn has_felt_it(&self) -> bool {
        let latest = self.course.attempts().last();
        latest.is_some_and(|it| {
            it.landed().is_some() || it.scrolled().is_some() || it.resized().is_some()
        })
    }

    /// The agent has not tried the awaited step.
    pub fn take_back(&mut self) {
        if self.awaited.take().is_some() {
            self.course.take_back();
        }
    }

    /// The awaited step is over. Gives the findings that are new since `known`, and its event.
    pub fn end(&mut self, known: &[Finding]) -> (Vec<Finding>, Option<ActionEvent>) {
        let awaited = self.awaited.take();
        self.course.end();
        let mut findings = self.findings();
        findings.retain(|new| known.iter().all(|old| old.code != new.code));
        if awaited.is_none_or(|it| it.is_opening_click) {
            return (findings, None);
        }
        // Putting the window back is not listed.
        let is_restoring = self
            .course
            .attempts()
            .iter()
            .filter(|it| is_resize(it))
            .count()
            > 1;
        let done = self.course.actions().pop().filter(|_| !is_restoring);
        (Vec::new(), done.map(|done| ActionEvent { done, findings }))
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.course.findings(Clicker::Agent(self.convention));
        findings.extend(self.frames.of_page());
        findings.extend(self.earlier_findings.iter().cloned());
        findings
    }

    /// For another run of an agent that the user starts.
    pub fn start_over(&mut self) {
        self.earlier_findings = image_faults::distinct(self.findings());
        self.course = Course::new(Arc::clone(&self.charts));
        for report in self.standing.iter().flatten() {
            self.course.hear(report);
        }
        (self.awaited, self.was_reloaded) = (None, false);
    }
}

fn is_resize(attempt: &Attempt) -> bool {
    matches!(attempt.step.action, Action::Resize(_))
}
