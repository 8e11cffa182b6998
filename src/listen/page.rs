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

use crate::analysis::delivery;
use crate::device::Site;
use crate::device::pages::{Charts, Report, Server};
use crate::editions::Edition;
use crate::listen::event::{ClickEvent, Event, Update};
use crate::listen::findings;

/// Far from the seeds that people give `render`, so that a file's chart is never taken for a stale
/// one of the page's.
const FIRST_SEED: u64 = 1000;

pub struct ChartPage {
    server: Server,
    /// The seed of the chart that it shows, if anyone has opened it.
    showing: Option<u64>,
    awaited: Option<AwaitedClick>,
}

/// The marker that the last answer pointed at.
struct AwaitedClick {
    marker: String,
    at: Point<OnScreen>,
    /// What rounding the answer and the click can account for.
    slack_pt: f64,
}

impl ChartPage {
    /// Serves the page, and the API's routes at the same address.
    pub fn serve_beside(routes: Router, address: SocketAddr) -> Result<Self> {
        let server = Server::beside(routes, address, false)?;
        let charts = Charts {
            edition: Edition::newest(),
            layout: Edition::newest().chart_layout,
            specs: vec![Spec::load("digits")?],
            seed: FIRST_SEED,
            need_pt: DEFAULT_NEED_PT,
            advancing: true,
        };
        server.serve(Site::Charts(Arc::new(charts)));
        Ok(Self {
            server,
            showing: None,
            awaited: None,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub fn is_open(&self) -> bool {
        self.showing.is_some()
    }

    pub fn awaits_a_click(&self) -> bool {
        self.awaited.is_some()
    }

    /// The next thing that the page has to tell, unless it stays quiet for `wait`.
    pub fn next_update(&mut self, wait: Duration) -> Option<Update> {
        loop {
            match self.server.next_report(wait)? {
                Report::Drawn { chart } => self.showing = Some(FIRST_SEED.wrapping_add(chart)),
                Report::Failed { screen } => return Some(Update::NoChartFits { screen }),
                Report::Click { at } => {
                    if let Some(awaited) = self.awaited.take() {
                        return Some(Update::Measured(Event::Click(awaited.landed(at))));
                    }
                }
            }
        }
    }

    /// A fault if the image is of this page, but not of the chart that it shows.
    pub fn staleness_of(&self, seen: &Inspection) -> Option<Finding> {
        if !is_of_page(seen) {
            return None;
        }
        delivery::stale(seen, self.showing?).map(|stale| stale.finding())
    }

    /// Expects a click on `target`, if the image that it was found in is of this page.
    pub fn await_click(&mut self, seen: &Inspection, target: Marker<Delivered>) {
        if self.is_open() && is_of_page(seen) {
            self.awaited = AwaitedClick::on(target, seen);
        }
    }

    /// Stops waiting, and names the marker whose click never came.
    pub fn abandon_click(&mut self) -> Option<String> {
        self.awaited.take().map(|awaited| awaited.marker)
    }
}

fn is_of_page(seen: &Inspection) -> bool {
    let chart = seen.chart.as_ref();
    chart.is_some_and(|chart| chart.seed >= FIRST_SEED)
}

impl AwaitedClick {
    fn on(target: Marker<Delivered>, seen: &Inspection) -> Option<Self> {
        let screen = seen.chart.as_ref()?.screen;
        let to_page = screen.to_pixels().then(&seen.matrix?).inverse();
        let one_pixel_pt = to_page.gains()[0];
        let [width_pt, height_pt] = screen.points();
        let one_thousandth_pt = width_pt.max(height_pt) / 1000.0;
        Some(Self {
            marker: target.label,
            at: to_page.apply(target.at),
            slack_pt: 2.0 + one_pixel_pt + one_thousandth_pt,
        })
    }

    fn landed(self, landed: Point<OnScreen>) -> ClickEvent {
        let miss_pt = self.at.distance(landed);
        let mut findings = Vec::new();
        if miss_pt > self.slack_pt {
            findings.push(findings::click_missed(self.at, landed));
        }
        ClickEvent {
            marker: self.marker,
            intended: self.at,
            landed,
            miss_pt,
            findings,
        }
    }
}
