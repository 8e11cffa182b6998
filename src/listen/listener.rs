//! Takes requests one at a time, and tells what each held and what came of its answer.

use std::ops::ControlFlow;
use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::finding::Finding;

use super::audit::{Audit, Auditor};
use super::chained::Chained;
use super::conversation::Script;
use super::event::{Arrived, Event, RequestEvent, RouteEvent, Update};
use super::findings::{BadRequest, UnknownRoute};
use super::marking::Marking;
use super::page::ChartPage;
use super::patience::Patience;
use super::progress::Progress;
use super::real::{CuedPage, Examination, TokenWatch};
use super::record::Record;
use super::results::Zooms;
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

pub struct Outcome {
    /// The gravest of each kind that any event raised.
    pub findings: Vec<Finding>,
    pub summary: Summary,
}

/// A request's number and API, and what it held.
type Audited = (u64, Api, Audit);

pub struct Listener<'a> {
    pub script: Script,
    pub marking: Marking,
    pub chained: Chained,
    pub auditor: Auditor,
    pub page: ChartPage,
    /// The page that is served in its place, if a real model answers and clicks are wanted.
    pub cued: Option<CuedPage>,
    pub examination: Option<Examination<Audited>>,
    pub tokens: TokenWatch,
    pub record: Record,
    pub patience: Patience,
    pub zooms: Zooms,
    /// What the first clicks showed, once later steps have begun.
    pub opening_findings: Vec<Finding>,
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
        self.record.has_a_chart() && (self.has_finished || self.script.is_through(&self.page))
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
            later_steps: self.page.course.actions().len(),
            has_enough: self.has_enough(),
            is_waiting: awaits_a_reply || self.awaits_examinee(),
            cued_clicks: open.map(CuedPage::clicks),
        }
    }

    pub fn outcome(mut self, ending: Ending) -> Outcome {
        self.hear_cued_page();
        self.record.findings.extend(self.tokens.finding());
        let picks = &self.page.picks;
        self.record.findings.extend(self.marking.findings(picks));
        let mut close = Close {
            element_clicks: picks.clone(),
            is_judged_by_element: self.marking.is_measured(picks),
            agreeing_clicks: None,
            ending,
            round_trip: self.page.course.landings().as_ref().and_then(RoundTrip::of),
            click_faults: self.page.findings(),
            progress: (self.script.offer).map_or_else(Progress::default, |offer| {
                Progress::of(&self.page.course, &offer)
            }),
            was_page_opened: self.is_page_open(),
            wants_clicks: self.script.wanted_clicks() > 0,
            short_history: self.auditor.growth.too_short_to_judge(),
            habits: self.auditor.habits(),
        };
        if let Some(judged) = self.cued.as_ref().and_then(CuedPage::judged) {
            close.round_trip = judged.round_trip;
            close.click_faults = judged.findings;
            close.agreeing_clicks = Some(judged.agreeing);
        }
        Outcome {
            findings: [&self.record.findings[..], &self.record.of_actions].concat(),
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

    /// Takes in what the page has said so far.
    pub fn hear_page(&mut self) {
        while self.hear_one(Duration::ZERO) {}
    }

    /// Whether the page said anything in this time.
    pub(super) fn hear_one(&mut self, wait: Duration) -> bool {
        let Some(news) = self.page.hear(wait) else {
            return false;
        };
        if let Some(update) = news {
            self.report(update);
        }
        true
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
        let images = audit.images.into_iter().zip(&request.pictures);
        let images = images.map(|(image, picture)| Arrived {
            is_zoom: picture.is_zoom,
            ..image.into()
        });
        RequestEvent {
            number: self.record.requests,
            api,
            model: request.model.clone(),
            stream: request.stream.is_some(),
            images: images.collect(),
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
