//! The page of charts that an agent may open, and the clicks that land on it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Delivered, OnScreen, Point};
use optotype_chart::observer::Inspection;
use optotype_chart::target::{DEFAULT_NEED_PT, Marker, Spec};

use super::event::{ClickEvent, Event, Update};
use super::forms::Form;
use super::named_model::StoodFor;
use crate::api::endpoint::Endpoint;
use crate::device::Site;
use crate::device::pages::{Charts, Report, Server};
use crate::editions::Edition;
use crate::stack::clicks::findings::ClickMissed;
use crate::stack::clicks::{Clicker, Frame, Landing, Landings};
use crate::stack::image_faults;

const SEED: u64 = 1000;
/// More than a page is ever clicked through. Any other chart, such as a file's, is not the page's.
const MOST_CHARTS: u64 = 1 << 20;

pub struct ChartPage {
    server: Server,
    first_seed: u64,
    /// The seed of the chart that it shows, if anyone has opened it.
    showing: Option<u64>,
    /// The last answer, and the screenshot that it pointed in.
    awaited: Option<(Aim, Frame)>,
    /// `None` until a click has landed.
    pub landings: Option<Landings>,
    /// What is wrong with those.
    pub faults: Vec<Finding>,
}

#[derive(Clone)]
pub struct Aim {
    pub target: Marker<Delivered>,
    pub form: Form,
    pub model: Box<StoodFor>,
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
        let charts = Charts {
            edition: Edition::newest(),
            layout: Edition::newest().chart_layout,
            // A busy page shows a limit in bytes.
            specs: vec![Spec::load("digits")?, Spec::load("busy")?],
            seed: SEED,
            need_pt: DEFAULT_NEED_PT,
            advancing: true,
        };
        let first_seed = charts.seed_of(0);
        server.serve(Site::Charts(Arc::new(charts)));
        Ok(Self {
            server,
            first_seed,
            showing: None,
            awaited: None,
            landings: None,
            faults: Vec::new(),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub fn is_open(&self) -> bool {
        self.showing.is_some()
    }

    pub fn is_shown_in(&self, seen: &Inspection) -> bool {
        let chart = seen.chart.as_ref();
        let own_seeds = self.first_seed..self.first_seed + MOST_CHARTS;
        self.is_open() && chart.is_some_and(|chart| own_seeds.contains(&chart.seed))
    }

    pub fn awaited(&self) -> Option<&Aim> {
        self.awaited.as_ref().map(|(aim, _)| aim)
    }

    /// The next thing that the page has to tell, unless it stays quiet for `wait`.
    pub fn next_update(&mut self, wait: Duration) -> Option<Update> {
        loop {
            match self.server.next_report(wait)? {
                Report::Drawn { chart, .. } => {
                    self.showing = Some(self.first_seed.wrapping_add(chart))
                }
                Report::Failed { screen } => return Some(Update::NoChartFits { screen }),
                Report::Click { at } => {
                    if let Some((aim, frame)) = self.awaited.take() {
                        return Some(Update::Measured(Event::Click(self.land(aim, frame, at))));
                    }
                }
                _ => {}
            }
        }
    }

    fn land(&mut self, aim: Aim, frame: Frame, landed: Point<OnScreen>) -> ClickEvent {
        let intended = frame.on_page(aim.target.at);
        let landing = Landing { intended, landed };
        let mut all = self.landings.take().map_or(Vec::new(), |so_far| so_far.all);
        all.push(landing);
        let landings = self.landings.insert(Landings { frame, all });
        self.faults = landings.findings(Clicker::Agent(aim.model.convention));
        let has_missed = !self.faults.is_empty() && landings.is_off(&landing);
        ClickEvent {
            marker: aim.target.label,
            intended,
            landed,
            miss_pt: landing.miss_pt(),
            findings: Vec::from_iter(has_missed.then(|| ClickMissed(landing).raise())),
        }
    }

    /// A fault if the image is of this page, but of a chart that it no longer shows.
    pub fn staleness_of(&self, seen: &Inspection) -> Option<Finding> {
        let showing = self.showing?;
        // A later chart may be pictured before the page has said that it is drawn.
        if !self.is_shown_in(seen) || seen.chart.as_ref()?.seed > showing {
            return None;
        }
        image_faults::stale(seen, showing).map(|stale| stale.finding())
    }

    /// The marker whose click would tell the most and still land on the page.
    pub fn best_target<'a>(&self, seen: &'a Inspection) -> Option<&'a Marker<Delivered>> {
        let frame = Frame::of(seen).filter(|_| self.is_shown_in(seen))?;
        let telling = self.landings.as_ref().and_then(|so_far| {
            let would_land = |marker: &'a Marker<Delivered>| {
                // The earlier screenshots may have had another size.
                let at = so_far.frame.to_image.apply(frame.on_page(marker.at));
                Some((marker, so_far.expected(at)?))
            };
            so_far.most_telling(seen.markers.iter().filter_map(would_land))
        });
        telling.or_else(|| frame.safest(&seen.markers))
    }

    /// Expects the click, if the image that it was aimed in is of this page.
    pub fn await_click(&mut self, seen: &Inspection, aim: Aim) {
        if self.is_shown_in(seen) {
            let sight = aim.model.sight();
            self.awaited = Frame::of(seen).map(|frame| (aim, Frame { sight, ..frame }));
        }
    }

    /// Stops waiting, and gives the click that never came.
    pub fn abandon_click(&mut self) -> Option<Aim> {
        self.awaited.take().map(|(aim, _)| aim)
    }
}
