//! Takes requests one at a time, and tells what each held and what came of its answer.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::finding::Finding;

use super::audit::{Audit, Auditor};
use super::chained::Chained;
use super::conversation::Script;
use super::event::{Arrived, Event, RequestEvent, RouteEvent, Update};
use super::findings::{BadRequest, UnknownRoute};
use super::page::ChartPage;
use super::patience::Patience;
use super::real::{CuedPage, Examination, TokenWatch};
use super::record::Record;
use super::summary::Summary;
use super::verdict::Close;
use super::watch::{Ending, Standing};
use crate::api::endpoint::{Heard, Incoming, Refusal};
use crate::api::request::{Framing, Request};
use crate::api::wire::{self, Api};
use crate::model::cost::Prices;
use crate::stack::clicks::RoundTrip;
use crate::stack::image_faults;

pub const POLL: Duration = Duration::from_millis(25);
/// How long the last answer has to reach its client, and how long its click has to reach the page.
const WAIT_FOR_LAST_ANSWER: Duration = Duration::from_millis(300);
const WAIT_FOR_LAST_CLICK: Duration = Duration::from_secs(3);

pub struct Outcome {
    /// The gravest of each kind that any request or click raised.
    pub findings: Vec<Finding>,
    pub summary: Summary,
}

/// A request's number and API, and what it held.
type Audited = (u64, Api, Audit);

pub struct Listener<'a> {
    pub script: Script,
    pub chained: Chained,
    pub auditor: Auditor,
    pub page: ChartPage,
    /// The page that is served in its place, if a real model answers and clicks are wanted.
    pub cued: Option<CuedPage>,
    pub examination: Option<Examination<Audited>>,
    pub tokens: TokenWatch,
    pub record: Record,
    pub patience: Patience,
    /// The codes that `--allow` names.
    pub allowed: Vec<&'static str>,
    pub prices: Option<Prices>,
    pub most_requests: Option<u64>,
    /// The script has said that it is done.
    pub has_finished: bool,
    pub is_told_to_stop: bool,
    pub tell: &'a mut dyn FnMut(&Update) -> ControlFlow<()>,
}

impl Listener<'_> {
    pub fn goes_on(&self) -> bool {
        let requests = self.record.requests;
        !self.is_told_to_stop && self.most_requests.is_none_or(|most| requests < most)
    }

    /// Whether more requests would tell no more.
    fn has_enough(&self) -> bool {
        if self.is_real() {
            return self.cued.as_ref().is_some_and(CuedPage::is_done);
        }
        let landed = self.page.landings.as_ref().map_or(0, |it| it.all.len());
        let has_its_clicks = landed >= self.script.wanted_clicks();
        self.record.has_a_chart() && (self.has_finished || has_its_clicks)
    }

    fn is_real(&self) -> bool {
        self.record.is_forwarded() || self.examination.is_some()
    }

    pub(super) fn is_page_open(&self) -> bool {
        self.page.is_open() || self.cued.as_ref().is_some_and(CuedPage::is_open)
    }

    pub fn awaits_examinee(&self) -> bool {
        self.examination.as_ref().is_some_and(Examination::is_busy)
    }

    pub fn standing(&self, awaits_a_reply: bool) -> Standing {
        let open = self.cued.as_ref().filter(|page| page.is_open());
        Standing {
            requests: self.record.requests,
            has_enough: self.has_enough(),
            is_waiting: awaits_a_reply || self.awaits_examinee(),
            cued_clicks: open.map(CuedPage::clicks),
        }
    }

    pub fn outcome(mut self, ending: Ending) -> Outcome {
        self.hear_cued_page();
        self.record.findings.extend(self.tokens.finding());
        let mut close = Close {
            agreeing_clicks: None,
            ending,
            round_trip: self.page.landings.as_ref().and_then(RoundTrip::of),
            click_faults: self.page.faults.clone(),
            was_page_opened: self.is_page_open(),
            wants_clicks: self.script.wanted_clicks() > 0,
            short_history: self.auditor.growth.too_short_to_judge(),
            growth: self.auditor.growth.finding(),
        };
        if let Some(judged) = self.cued.as_ref().and_then(CuedPage::judged) {
            close.round_trip = judged.round_trip;
            close.click_faults = judged.findings;
            close.agreeing_clicks = Some(judged.agreeing);
        }
        Outcome {
            findings: self.record.findings.clone(),
            summary: self.record.summary(&close),
        }
    }

    pub fn report(&mut self, update: Update) {
        if let Update::Measured(event) = &update {
            self.record.add(event);
            if let Event::Click(_) = event {
                self.patience.has_landed();
            }
        }
        self.is_told_to_stop |= (self.tell)(&update).is_break();
    }

    pub fn hear_page(&mut self, wait: Duration) {
        while let Some(update) = self.page.next_update(wait) {
            self.report(update);
        }
    }

    /// Call it when no request is waiting, so that a click is reported after the one that asked for it.
    pub fn hear_cued_page(&mut self) {
        for update in self
            .cued
            .as_ref()
            .map_or(Vec::new(), CuedPage::take_updates)
        {
            self.report(update);
        }
    }

    pub(super) fn wait_for_click(&mut self, patience: Duration) {
        let started = Instant::now();
        while self.page.awaited().is_some() && started.elapsed() < patience {
            self.hear_page(POLL);
        }
    }

    /// The last answer has still to be sent, and perhaps acted on.
    pub fn wait_for_last_answer(&mut self) {
        std::thread::sleep(WAIT_FOR_LAST_ANSWER);
        self.wait_for_click(WAIT_FOR_LAST_CLICK);
    }

    pub fn serve(&mut self, heard: Heard) -> Result<()> {
        match heard {
            Heard::Asked(incoming, client) => match self.read(&incoming) {
                Ok(request) if self.examination.is_some() => {
                    self.put_to_examinee(&incoming, request, client)?;
                }
                Ok(request) => {
                    self.answer(incoming.route.api, request, client)?;
                    if self.record.has_a_chart() && self.record.first_with_chart.is_none() {
                        self.record.first_with_chart = Some(incoming);
                    }
                }
                Err(refusal) => {
                    client.refuse(incoming.route.api, refusal.status(), &refusal.message())
                }
            },
            Heard::Forwarded(incoming, returned) => {
                if let Ok(request) = self.read(&incoming) {
                    self.audit_forwarded(incoming.route.api, &request, &returned)?;
                }
            }
            Heard::OtherRoute { method, path } => {
                let findings = vec![UnknownRoute(&method, &path).raise()];
                self.report(Update::Measured(Event::Route(RouteEvent {
                    method,
                    path,
                    findings,
                })));
            }
        }
        Ok(())
    }

    /// Counts the request, and reports it if it cannot be read.
    fn read(&mut self, incoming: &Incoming) -> Result<Request, Refusal> {
        self.record.requests += 1;
        incoming.read().inspect_err(|refusal| {
            let audit = Audit {
                images: Vec::new(),
                findings: vec![BadRequest(refusal.message(), refusal.fix()).raise()],
            };
            let answer = refusal.status().to_string();
            let event = self.event(incoming.route.api, &Request::default(), audit, answer);
            self.report(Update::Measured(Event::Request(event.into())));
        })
    }

    pub(super) fn event(
        &self,
        api: Api,
        request: &Request,
        audit: Audit,
        answer: String,
    ) -> RequestEvent {
        RequestEvent {
            number: self.record.requests,
            api,
            model: request.model.clone(),
            stream: request.stream.is_some(),
            images: audit.images.into_iter().map(Arrived::from).collect(),
            answer,
            forwarded: None,
            findings: image_faults::distinct(audit.findings),
        }
    }
}

pub fn exchange(api: Api, number: u64, request: &Request) -> wire::Exchange {
    wire::Exchange {
        api,
        framing: request.stream.unwrap_or(Framing::Whole),
        number,
        input_tokens: request.rough_tokens(),
    }
}
