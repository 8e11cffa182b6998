//! The page of charts that an agent may open, and the clicks that land on it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::{Delivered, OnScreen, Point, Transform};
use optotype_chart::observer::Inspection;
use optotype_chart::target::{DEFAULT_NEED_PT, Marker, Spec};

use super::conversation::Aim;
use super::event::{ClickEvent, Event, Update};
use super::findings;
use super::forms::Form;
use super::landings::{Landing, Landings, Setting};
use crate::api::endpoint::Endpoint;
use crate::device::Site;
use crate::device::pages::{Charts, Report, Server};
use crate::editions::Edition;
use crate::stack::image_faults;

/// Far from the seeds that people give `render`, so that a file's chart is never taken for a stale
/// one of the page's.
const FIRST_SEED: u64 = 1000;
/// A click is aimed only where it is expected to land this far inside the page, as a share of it.
const MARGIN: f64 = 0.02;

pub struct ChartPage {
    server: Server,
    /// The seed of the chart that it shows, if anyone has opened it.
    showing: Option<u64>,
    awaited: Option<AwaitedClick>,
    pub landings: Landings,
}

/// The marker that the last answer pointed at.
pub struct AwaitedClick {
    pub marker: String,
    pub form: Form,
    at: Point<OnScreen>,
    setting: Setting,
}

impl ChartPage {
    /// Serves the page, and the API's routes at the same address.
    pub fn serve_beside(endpoint: Endpoint, address: SocketAddr) -> Result<Self> {
        let server = Server::within(|pages| endpoint.in_front_of(pages), address, false)?;
        let charts = Charts {
            edition: Edition::newest(),
            layout: Edition::newest().chart_layout,
            // A busy page shows a limit in bytes.
            specs: vec![Spec::load("digits")?, Spec::load("busy")?],
            seed: FIRST_SEED,
            need_pt: DEFAULT_NEED_PT,
            advancing: true,
        };
        server.serve(Site::Charts(Arc::new(charts)));
        Ok(Self {
            server,
            showing: None,
            awaited: None,
            landings: Landings::default(),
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
        self.is_open() && chart.is_some_and(|chart| chart.seed >= FIRST_SEED)
    }

    pub fn awaited(&self) -> Option<&AwaitedClick> {
        self.awaited.as_ref()
    }

    /// The next thing that the page has to tell, unless it stays quiet for `wait`.
    pub fn next_update(&mut self, wait: Duration) -> Option<Update> {
        loop {
            match self.server.next_report(wait)? {
                Report::Scrolled { .. } => {}
                Report::Drawn { chart, .. } => self.showing = Some(FIRST_SEED.wrapping_add(chart)),
                Report::Failed { screen } => return Some(Update::NoChartFits { screen }),
                Report::Click { at } => {
                    if let Some(awaited) = self.awaited.take() {
                        return Some(Update::Measured(Event::Click(self.land(awaited, at))));
                    }
                }
            }
        }
    }

    fn land(&mut self, awaited: AwaitedClick, landed: Point<OnScreen>) -> ClickEvent {
        let intended = awaited.at;
        let miss_pt = intended.distance(landed);
        let mut findings = Vec::new();
        if miss_pt > awaited.setting.slack_pt {
            findings.push(findings::click_missed(intended, landed));
        }
        let landing = Landing { intended, landed };
        self.landings.add(landing, awaited.setting);
        ClickEvent {
            marker: awaited.marker,
            intended,
            landed,
            miss_pt,
            findings,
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

    /// The marker whose click would tell the most and still land on the page. The first is the
    /// nearest to the origin, where even a click at three times its target lands.
    pub fn best_target<'a>(&self, seen: &'a Inspection) -> Option<&'a Marker<Delivered>> {
        if !self.is_shown_in(seen) {
            return None;
        }
        let to_page = to_page(seen)?;
        let page = seen.chart.as_ref()?.screen.bounds();
        let inside = page.grown(-MARGIN * page.width().min(page.height()));
        let place = |marker: &Marker<Delivered>| to_page.apply(marker.at);
        let reach = |marker: &Marker<Delivered>| {
            (place(marker).x / page.width()).max(place(marker).y / page.height())
        };
        let novelty = |marker: &Marker<Delivered>| self.landings.distance_to_tried(place(marker));

        let would_land = |marker: &&Marker<Delivered>| {
            let expected = self.landings.expected(place(marker));
            expected.is_some_and(|at| inside.contains(at))
        };
        let markers = seen.markers.iter();
        let newest = markers.clone().filter(would_land);
        let newest = newest.max_by(|a, b| novelty(a).total_cmp(&novelty(b)));
        newest.or_else(|| markers.min_by(|a, b| reach(a).total_cmp(&reach(b))))
    }

    /// Expects the click, if the image that it was aimed in is of this page.
    pub fn await_click(&mut self, seen: &Inspection, aim: Aim) {
        if self.is_shown_in(seen) {
            self.awaited = AwaitedClick::of(aim, seen);
        }
    }

    /// Stops waiting, and gives the click that never came.
    pub fn abandon_click(&mut self) -> Option<AwaitedClick> {
        self.awaited.take()
    }
}

fn to_page(seen: &Inspection) -> Option<Transform<Delivered, OnScreen>> {
    let screen = seen.chart.as_ref()?.screen;
    Some(screen.to_pixels().then(&seen.matrix?).inverse())
}

impl AwaitedClick {
    fn of(aim: Aim, seen: &Inspection) -> Option<Self> {
        let page = seen.chart.as_ref()?.screen;
        let to_page = to_page(seen)?;
        let one_pixel_pt = to_page.gains()[0];
        let [width_pt, height_pt] = page.points();
        let one_thousandth_pt = width_pt.max(height_pt) / 1000.0;
        Some(Self {
            marker: aim.target.label,
            form: aim.form,
            at: to_page.apply(aim.target.at),
            setting: Setting {
                page,
                image: seen.image.size,
                convention: aim.convention,
                slack_pt: 2.0 + one_pixel_pt + one_thousandth_pt,
            },
        })
    }
}
