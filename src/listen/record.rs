//! Gathers the events of a run.

use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_image::ImageInfo;

use super::event::{ClickEvent, Event, RequestEvent};
use super::forms::Form;
use super::named_model::StoodFor;
use super::summary::{Delivery, Spending};
use crate::api::endpoint::Incoming;
use crate::stack::clicks::Backdrop;
use crate::stack::image_faults;

const MOST_MODELS: usize = 10;

/// What has happened so far.
#[derive(Default)]
pub struct Record {
    pub requests: u64,
    /// How many of them the stand-in refused, as the real API would.
    pub refused: u64,
    pub models: Vec<String>,
    pub clicked_on: Vec<Option<Backdrop>>,
    pub deliveries: Vec<Delivery>,
    pub page: Option<Screen>,
    pub clicks: Vec<ClickEvent>,
    pub spending: Option<Spending>,
    /// The gravest of each kind that any request or click raised.
    pub findings: Vec<Finding>,
    /// The same of the later steps. The verdict judges those afresh.
    pub of_actions: Vec<Finding>,
    /// The codes that had been found by the end of the first clicks, if more steps followed.
    pub early_codes: Option<Vec<&'static str>>,
    /// How many clicks were asked for, and in what form the latest.
    pub aimed: Option<(usize, Form)>,
    pub stood_for: Option<StoodFor>,
    /// The display's size, as the tool of that request states it.
    pub stated_display: Option<Size>,
    pub examinee: Option<String>,
    pub clicks_by_element: bool,
    /// The first request that the stand-in got with the chart in it.
    pub first_with_chart: Option<Incoming>,
    pub is_browser_use: bool,
    /// Where our chart was in the latest image that was pointed in.
    pub backdrop: Option<Backdrop>,
}

impl Record {
    pub fn of_forwarding() -> Self {
        let spending = Spending {
            answered: 0,
            input_tokens: Some(0),
            output_tokens: Some(0),
            usd: Some(0.0),
        };
        Self {
            spending: Some(spending),
            ..Self::default()
        }
    }

    pub fn of_an_examinee() -> Self {
        Self {
            examinee: Some("an examinee".into()),
            ..Self::default()
        }
    }

    pub fn is_forwarded(&self) -> bool {
        self.spending.is_some()
    }

    pub fn has_an_image(&self) -> bool {
        !self.deliveries.is_empty()
    }

    pub fn has_a_chart(&self) -> bool {
        self.page.is_some()
    }

    pub fn add(&mut self, event: &Event) {
        let so_far = match event {
            Event::Action(_) => &mut self.of_actions,
            _ => &mut self.findings,
        };
        *so_far = image_faults::distinct(so_far.iter().chain(event.findings()).cloned());
        match event {
            Event::Request(request) => self.add_request(request),
            Event::Click(click) => {
                self.clicks.push(click.clone());
                self.clicked_on.push(self.backdrop.clone());
            }
            Event::Action(_) | Event::Route(_) => {}
        }
    }

    fn add_request(&mut self, request: &RequestEvent) {
        if let Some(model) = &request.model
            && !self.models.contains(model)
            && self.models.len() < MOST_MODELS
        {
            self.models.push(model.clone());
        }
        if let Some(latest) = request.images.last()
            && let Some(image) = latest.image.as_ref().filter(|_| !latest.is_zoom)
        {
            // A later step may resize it.
            if let (Some(chart), None) = (&latest.chart, &self.early_codes) {
                self.page = Some(chart.screen);
            }
            self.add_image(image, latest.chart.is_some());
        }
        if let Some(total) = &mut self.spending
            && let Some(forwarded) = &request.forwarded
            && matches!(forwarded.status, Some(200..300))
        {
            let usage = forwarded.usage;
            let add = |sum: Option<u64>, more: Option<u64>| Some(sum?.saturating_add(more?));
            total.answered += 1;
            total.input_tokens = add(total.input_tokens, usage.input_tokens);
            total.output_tokens = add(total.output_tokens, usage.output_tokens);
            total.usd = total.usd.zip(usage.usd).map(|(sum, more)| sum + more);
        }
    }

    fn add_image(&mut self, image: &ImageInfo, shows_chart: bool) {
        let is_alike = |known: &&mut Delivery| {
            known.image.size == image.size && known.image.encoding() == image.encoding()
        };
        match self.deliveries.iter_mut().find(is_alike) {
            Some(known) => {
                known.requests += 1;
                known.shows_chart |= shows_chart;
            }
            None => self.deliveries.push(Delivery {
                image: image.clone(),
                requests: 1,
                shows_chart,
            }),
        }
    }
}
