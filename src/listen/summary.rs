//! One verdict on all that an agent sent and did.

use std::process::ExitStatus;

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_chart::observer::findings::{BlankFrame, NoChart};
use optotype_chart::screen::Screen;
use optotype_image::ImageInfo;
use serde::Serialize;
use serde_json::Value;

use super::event::{ClickEvent, Event, RequestEvent};
use super::findings::{self, NoImage};
use super::forms::{Form, LOOKED_FOR};
use super::images::ImageNotFetched;
use super::named_model::StoodFor;
use super::trends::HistoryGrows;
use super::unanswered;
use crate::api::endpoint::Incoming;
use crate::device::command_line::CommandLine;
use crate::stack::clicks::findings::ClickMissed;
use crate::stack::clicks::{Backdrop, RoundTrip};
use crate::stack::image_faults::{self, ProviderResizes};

const MOST_MODELS: usize = 10;

finding! {
    /// The agent never clicked the page, so `listen` could not judge its clicks. The message says
    /// how far it got. For an agent that clicks only by element, `--clicks 0` checks delivery alone.
    ClicksNotMeasured<'a>(how_far: String, remedy: &'a str) = "clicks_not_measured", Inconclusive at Analysis;
    message("No click was measured: {how_far}");
    fix("{remedy}");

    NotMeasured<'a>(what: &'a str, how_far: String, remedy: &'a str) = "incomplete", Inconclusive at Analysis;
    message("{what}: {how_far}");
    fix("{remedy}");

    /// The agent exited with an error, after `listen` had measured what it reports. It may not have
    /// understood a later answer, so read its output.
    AgentFailed(status: ExitStatus) = "agent_failed", Note at Analysis;
    message("The agent failed ({status}), after what is reported here.");
    fix("Read its output; it may not have understood a later answer.");
}

#[derive(Serialize)]
#[serde(tag = "event", rename = "summary")]
pub struct Summary {
    pub command: Option<CommandLine>,
    /// Every one that a request named, in their order.
    pub models: Vec<String>,
    pub requests: u64,
    pub page: Option<Screen>,
    pub delivered: Option<Size>,
    /// `None` if a real model answered, or no image came.
    pub stood_for: Option<StoodFor>,
    /// The examinee, if there was one.
    pub answered_by: Option<String>,
    pub round_trip: Option<[f64; 2]>,
    /// How many of a real model's clicks the round trip is fitted to.
    pub agreeing_clicks: Option<usize>,
    pub offset_pt: Option<[f64; 2]>,
    pub screenshots: Vec<Delivery>,
    pub clicks: Vec<ClickEvent>,
    /// `None` unless the requests were forwarded.
    pub forwarded: Option<Spending>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub backdrop: Option<Backdrop>,
    /// The request to show the user, if no answer to it led to a click.
    #[serde(skip)]
    pub unanswered: Option<Value>,
    /// The chart in which each click was aimed.
    #[serde(skip)]
    pub clicked_on: Vec<Option<Backdrop>>,
    /// How many images a history held, if it was still growing and too short to judge.
    #[serde(skip)]
    pub short_history: Option<usize>,
}

impl Summary {
    /// Saves the request that led to no click, if there is one, and has its finding say where.
    pub fn save_unanswered(&mut self) {
        let mut findings = self.findings.iter_mut();
        if let Some(finding) = findings.find(|it| it.code == ClicksNotMeasured::CODE)
            && let Some(body) = self.unanswered.take()
        {
            finding.fix += &format!(" {}", unanswered::save(body));
        }
    }
}

/// One size and encoding in which requests' latest images came.
#[derive(Serialize)]
pub struct Delivery {
    /// The first such image.
    pub image: ImageInfo,
    pub requests: u64,
    pub shows_chart: bool,
}

/// Totals of the requests that the real model answered. Each is `None` unless all of them told it.
#[derive(Serialize)]
pub struct Spending {
    pub answered: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub usd: Option<f64>,
}

/// Why `listen` stopped.
pub enum Ending {
    AgentExited(ExitStatus),
    Silence {
        seconds: f64,
    },
    /// The examinee's time ran out.
    NoAnswer {
        seconds: f64,
    },
    /// It had what it came for, or as many requests as it allows.
    Enough,
}

/// What has happened so far.
#[derive(Default)]
pub struct Record {
    pub requests: u64,
    /// How many of them the stand-in refused, as the real API would.
    pub refused: u64,
    models: Vec<String>,
    clicked_on: Vec<Option<Backdrop>>,
    deliveries: Vec<Delivery>,
    page: Option<Screen>,
    clicks: Vec<ClickEvent>,
    spending: Option<Spending>,
    /// The gravest of each kind that any event raised.
    pub findings: Vec<Finding>,
    /// How many clicks were asked for, and in what form the latest.
    pub aimed: Option<(usize, Form)>,
    pub stood_for: Option<StoodFor>,
    pub examinee: Option<String>,
    pub clicks_by_element: bool,
    /// The first request that the stand-in got with the chart in it.
    pub first_with_chart: Option<Incoming>,
    pub is_browser_use: bool,
    /// Where our chart was in the latest image that was pointed in.
    pub backdrop: Option<Backdrop>,
}

/// What the record is judged with.
pub struct Close {
    pub ending: Ending,
    pub round_trip: Option<RoundTrip>,
    pub agreeing_clicks: Option<usize>,
    pub click_faults: Vec<Finding>,
    pub was_page_opened: bool,
    pub wants_clicks: bool,
    /// A history that grew and was then pruned has none.
    pub growth: Option<Finding>,
    pub short_history: Option<usize>,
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
        let all = self.findings.iter().chain(event.findings());
        self.findings = image_faults::distinct(all.cloned());
        match event {
            Event::Request(request) => self.add_request(request),
            Event::Click(click) => {
                self.clicks.push(click.clone());
                self.clicked_on.push(self.backdrop.clone());
            }
            Event::Route(_) => {}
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
            && let Some(image) = &latest.image
        {
            self.page = latest
                .chart
                .as_ref()
                .map(|chart| chart.screen)
                .or(self.page);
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

    pub fn summary(mut self, close: &Close) -> Summary {
        let findings = self.judge(close);
        let unanswered = self
            .first_with_chart
            .filter(|_| self.clicks.is_empty() && close.was_page_opened);
        // The first is what a baseline holds later runs to.
        self.deliveries.sort_by_key(|each| !each.shows_chart);
        Summary {
            command: None,
            unanswered: unanswered.and_then(|incoming| incoming.json().ok()),
            models: self.models,
            clicked_on: self.clicked_on,
            short_history: close.short_history,
            requests: self.requests,
            page: self.page,
            delivered: self.deliveries.first().map(|first| first.image.size),
            round_trip: close.round_trip.map(RoundTrip::rounded_gain),
            offset_pt: close.round_trip.map(RoundTrip::rounded_offset_pt),
            stood_for: self.stood_for,
            answered_by: self.examinee,
            agreeing_clicks: close.agreeing_clicks,
            screenshots: self.deliveries,
            clicks: self.clicks,
            forwarded: self.spending,
            backdrop: self.backdrop,
            findings,
        }
    }

    fn judge(&self, close: &Close) -> Vec<Finding> {
        let mut causes = close.click_faults.clone();
        if let Some(trip) = &close.round_trip {
            for cause in &mut causes {
                if self.is_browser_use {
                    findings::add_browser_use_fix(cause, trip);
                }
                if let Some(model) = &self.stood_for {
                    findings::doubt_unknown_model(cause, trip, model);
                }
            }
        }
        let mut findings = self.findings.clone();
        findings.retain(|finding| match finding.code {
            NoChart::CODE | BlankFrame::CODE => !self.has_a_chart(),
            // These were early word, and the whole run has now been judged.
            ClickMissed::CODE | HistoryGrows::CODE => false,
            // The clicks have shown whether the agent allows for it.
            ProviderResizes::CODE => close.round_trip.is_none() || self.examinee.is_some(),
            _ => true,
        });
        findings.splice(0..0, causes);
        findings.extend(close.growth.clone());
        if self.requests > 0 && !self.has_an_image() && !self.has(ImageNotFetched::CODE) {
            findings.push(NoImage.raise());
        }
        match self.shortfall(close) {
            // The fault that was refused is the verdict, and explains whatever followed.
            _ if self.refused > 0 => {}
            Some(shortfall) => findings.push(shortfall),
            None => findings.extend(crash(&close.ending)),
        }
        image_faults::distinct(findings)
    }

    fn has(&self, code: &str) -> bool {
        self.findings.iter().any(|finding| finding.code == code)
    }

    /// What was to be measured and was not.
    fn shortfall(&self, close: &Close) -> Option<Finding> {
        if let Ending::NoAnswer { seconds } = close.ending {
            let how_far = format!("the examinee gave no answer within {seconds} s.");
            let fix =
                "Give an agent the paragraph that this command prints; --timeout waits longer.";
            return Some(NotMeasured("The run was cut short", how_far, fix).raise());
        }
        let (how_far, fix) = self.progress(close);
        let how_far = match close.ending {
            Ending::AgentExited(status) => format!("{how_far}. Then it ended ({status})."),
            Ending::Silence { seconds } => {
                format!("{how_far}. Then it was silent for {seconds} s.")
            }
            Ending::Enough | Ending::NoAnswer { .. } => format!("{how_far}."),
        };
        // A forwarded agent may be about its own work.
        let wants_clicks = close.wants_clicks && (close.was_page_opened || !self.is_forwarded());
        let what = match &self.spending {
            Some(total) if total.answered == 0 => "No request was answered",
            _ if wants_clicks && self.clicks.is_empty() => {
                return Some(ClicksNotMeasured(how_far, fix).raise());
            }
            _ if !self.has_an_image() => "No image was measured",
            None if !self.has_a_chart() => "No chart was measured",
            _ => return None,
        };
        Some(NotMeasured(what, how_far, fix).raise())
    }

    /// How far the agent got, and what would take it further.
    fn progress(&self, close: &Close) -> (String, &'static str) {
        let opened = if close.was_page_opened {
            "opened the page"
        } else {
            "never opened the page"
        };
        let requests = self.requests;
        if requests == 0 {
            let fix = match crash(&close.ending) {
                Some(_) => {
                    "Read the error that it printed. If its client called another address, pass it {base_url}."
                }
                None => {
                    "Have its client read its vendor's base-URL variable, or pass it {base_url}."
                }
            };
            return (format!("the agent {opened}, and made no request"), fix);
        }
        if self
            .spending
            .as_ref()
            .is_some_and(|total| total.answered == 0)
        {
            let fix = "Check the address that --forward names, and the agent's key.";
            return (format!("the API refused or missed all {requests}"), fix);
        }
        if !self.has_an_image() {
            let how_far = format!("the agent {opened}, and sent no image that could be read");
            return (how_far, "Turn its vision on, and have it send base64.");
        }
        if !self.has_a_chart() || !close.was_page_opened {
            let how_far = format!("the agent {opened}, and no screenshot showed its chart");
            return (
                how_far,
                "Have it open {url}, in a window that nothing covers.",
            );
        }
        match self.aimed {
            _ if self.is_forwarded() || self.examinee.is_some() => (
                "the model was shown the page, and no click reached it".into(),
                "Give the agent the task \"Do what the page says, until it says to stop\", \
                 and read its output. --clicks 0 checks delivery alone.",
            ),
            Some((count, form)) if form != Form::List => (
                format!("it was given {count} clicks, as {form}, and none reached the page"),
                "Read its output for what it made of them. --reply-template gives another form, \
                 and --convention other units.",
            ),
            _ if self.clicks_by_element => (
                "the agent clicks only by element, so only delivery could be checked".into(),
                "Pass --clicks 0 to check delivery alone, or turn on its clicks by coordinate.",
            ),
            _ => (
                format!(
                    "the agent sent the chart, and its requests show no way to click a point. {LOOKED_FOR}"
                ),
                "Give its form with --reply-template, or pass --clicks 0 to check delivery alone.",
            ),
        }
    }
}

fn crash(ending: &Ending) -> Option<Finding> {
    match ending {
        Ending::AgentExited(status) if !status.success() => Some(AgentFailed(*status).raise()),
        _ => None,
    }
}
