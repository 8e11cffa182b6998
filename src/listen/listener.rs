//! Takes requests one at a time, and tells what each held and what came of its answer.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use optotype_base::error::Result;
use optotype_base::finding::Finding;

use super::audit::{Audit, Auditor};
use super::conversation::{Script, Step};
use super::event::{Arrived, Event, Forwarded, RequestEvent, RouteEvent, Update};
use super::findings::{self, AnswerTooLate, BadRequest, ClickLost, UnknownRoute};
use super::forms::Form;
use super::images::{is_of_missing_chart, latest_seen};
use super::page::ChartPage;
use super::patience::Patience;
use super::real::{self, CuedPage, Examination, Progress, TokenWatch};
use super::refusal;
use super::summary::{Close, Ending, Record, Summary};
use super::watch::Standing;
use crate::api::answer::Purpose;
use crate::api::endpoint::{Heard, Incoming, Refusal, Waiting};
use crate::api::recording::Returned;
use crate::api::request::{Framing, Request};
use crate::api::wire::{self, Api};
use crate::model::cost::Prices;
use crate::stack::clicks::{Backdrop, RoundTrip, Sight};
use crate::stack::image_faults::{self, ProviderResizes};
use crate::stack::pointing::Convention;

pub const POLL: Duration = Duration::from_millis(25);
/// How long the last answer has to reach its client, and how long its click has to reach the page.
const WAIT_FOR_LAST_ANSWER: Duration = Duration::from_millis(300);
const WAIT_FOR_LAST_CLICK: Duration = Duration::from_secs(3);
/// A click's report may be overtaken by the agent's next request.
const WAIT_FOR_CLICK: Duration = Duration::from_secs(1);

pub struct Outcome {
    /// The gravest of each kind that any request or click raised.
    pub findings: Vec<Finding>,
    pub summary: Summary,
}

/// A request's number and API, and what it held.
type Audited = (u64, Api, Audit);

pub struct Listener<'a> {
    pub script: Script,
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

    fn is_page_open(&self) -> bool {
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

    fn wait_for_click(&mut self, patience: Duration) {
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

    fn event(&self, api: Api, request: &Request, audit: Audit, answer: String) -> RequestEvent {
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

    fn audit_real(&mut self, api: Api, request: &Request) -> Result<Audit> {
        let (number, is_open) = (self.record.requests, self.is_page_open());
        let mut audit = self.auditor.audit(number, api, request, is_open)?;
        // A real run may be of real pages.
        audit.findings.retain(|found| !is_of_missing_chart(found));
        if let Some(page) = self.cued.as_ref().filter(|_| is_open)
            && let Some(latest) = audit.images.last()
            && let Some(seen) = &latest.seen
        {
            // An examinee sees what its own viewer shows it.
            let rule = latest.rule.as_ref().filter(|_| self.examination.is_none());
            page.was_sent_as(seen, Sight(rule.map(|rule| rule.resize)));
            self.record.backdrop = Backdrop::page_alone(seen).or(self.record.backdrop.take());
        }
        Ok(audit)
    }

    fn put_to_examinee(
        &mut self,
        incoming: &Incoming,
        mut request: Request,
        client: Waiting,
    ) -> Result<()> {
        let client = client.hold(request.stream.unwrap_or(Framing::Whole));
        let api = incoming.route.api;
        self.script.restore_history(&mut request);
        let audited = (self.record.requests, api, self.audit_real(api, &request)?);
        if let Some(examination) = &mut self.examination {
            examination.add(request, incoming.hash(), client, audited);
        }
        Ok(())
    }

    /// Passes on the examinee's answer, if one has come.
    pub fn hear_examinee(&mut self) -> Result<()> {
        let Some(examination) = &mut self.examination else {
            return Ok(());
        };
        let Some(Progress {
            request,
            client,
            kept,
            answer,
        }) = examination.poll()?
        else {
            return Ok(());
        };
        self.record.examinee = examination.examinee.clone().or(self.record.examinee.take());
        let (number, api, mut audit) = kept;
        audit
            .findings
            .extend(answer.is_none().then(|| AnswerTooLate.raise()));
        let said = answer
            .as_ref()
            .map_or("nothing".into(), ToString::to_string);
        let event = RequestEvent {
            number,
            ..self.event(api, &request, audit, said)
        };
        self.report(Update::Measured(Event::Request(event.into())));
        if let Some(answer) = answer {
            let exchange = exchange(api, number, &request);
            client.answer(&answer, exchange);
            self.script.remember(request, &answer, exchange);
        }
        Ok(())
    }

    fn audit_forwarded(&mut self, api: Api, request: &Request, returned: &Returned) -> Result<()> {
        let mut audit = self.audit_real(api, request)?;
        let mut usage = returned.usage(api);
        if !returned.is_success() {
            audit.findings.push(real::not_answered(returned));
        } else if api.counts_cached_input {
            self.tokens.add(request, &audit.images, usage);
        }
        usage.usd = usage
            .usd
            .or_else(|| self.prices?.of_call(&usage, request.model.as_deref()));
        let answer = returned
            .status
            .map_or("nothing".into(), |status| status.to_string());
        let event = RequestEvent {
            forwarded: Some(Forwarded {
                status: returned.status,
                seconds: returned.seconds,
                usage,
            }),
            ..self.event(api, request, audit, answer)
        };
        self.report(Update::Measured(Event::Request(event.into())));
        Ok(())
    }

    /// The report goes out before the answer, so that a client which has its answer can read it.
    fn answer(&mut self, api: Api, mut request: Request, client: Waiting) -> Result<()> {
        let number = self.record.requests;
        self.script.restore_history(&mut request);
        let forms = self.script.forms(&request);
        let form = forms.of_click();
        self.record.clicks_by_element |=
            form.is_none_or(|form| form == Form::Description) && forms.clicks_by_element();
        self.record.is_browser_use |= findings::is_from_browser_use(&request);

        let mut audit = self
            .auditor
            .audit(number, api, &request, self.page.is_open())?;
        if let Some(cause) = refusal::cause(&audit, &self.allowed) {
            let message = cause.message.clone();
            self.refuse(api, &request, audit, &message, client);
            return Ok(());
        }
        let lost_click = self.lost_click(&request, form);
        self.hear_page(Duration::ZERO);
        let seen = latest_seen(&audit.images);
        let turn = self.script.turn(&request, seen, &self.page);
        if !matches!(turn.step, Step::Prepare | Step::Press) {
            let is_last_hope = !self.goes_on() && !self.record.has_an_image();
            let needs_image = form.is_some_and(|form| form != Form::Description) || is_last_hope;
            let missing = findings::missing_image(&request, needs_image);
            audit.findings.extend(missing);
            // A judge is rightly shown earlier screens.
            if let Some(seen) = seen
                && (form.is_some() || !request.is_structured())
            {
                audit.findings.extend(self.page.staleness_of(seen));
            }
        }
        audit.findings.extend(lost_click);
        // A planner or a judge may be another model than the one that points.
        if let Some(seen) = seen
            && (matches!(turn.step, Step::Aim(_)) || self.record.aimed.is_none())
        {
            let model = self.script.pointer().units_for(&request, seen.image.size);
            if model.convention != Convention::Pixels {
                audit.findings.retain(|it| it.code != ProviderResizes::CODE);
            }
            self.record.stood_for = Some(model);
            self.record.backdrop = Backdrop::page_alone(seen).or(self.record.backdrop.take());
        }
        match (turn.step, seen) {
            (Step::Aim(aim), Some(seen)) => {
                let earlier = self.record.aimed.map_or(0, |(count, _)| count);
                self.record.aimed = Some((earlier + 1, aim.form));
                self.patience.has_aimed(&request);
                self.page.await_click(seen, aim);
            }
            (Step::Finish, _) => self.has_finished = true,
            _ => {}
        }

        let event = self.event(api, &request, audit, turn.answer.to_string());
        self.report(Update::Measured(Event::Request(event.into())));
        let exchange = exchange(api, number, &request);
        client.answer(&turn.answer, exchange);
        self.script.remember(request, &turn.answer, exchange);
        Ok(())
    }

    fn refuse(&mut self, api: Api, request: &Request, audit: Audit, why: &str, client: Waiting) {
        let status = StatusCode::BAD_REQUEST;
        self.record.refused += 1;
        if let Some(seen) = latest_seen(&audit.images)
            && self.record.aimed.is_none()
        {
            self.record.stood_for = Some(self.script.pointer().units_for(request, seen.image.size));
        }
        let event = self.event(api, request, audit, status.to_string());
        self.report(Update::Measured(Event::Request(event.into())));
        client.refuse(api, status, why);
    }

    /// A fault if the agent has come back for its next step, and its click has not landed. A request
    /// in another form may be part of carrying that click out.
    fn lost_click(&mut self, request: &Request, form: Option<Form>) -> Option<Finding> {
        let awaited = self.page.awaited()?.form;
        // An agent may ask where something is more than once before it clicks.
        let asks_again = form == Some(awaited) && awaited != Form::Location;
        let is_next_step = request.last_call() == Some(Purpose::Click)
            || form == Some(Form::Description)
            || (asks_again && !request.pictures.is_empty());
        if !is_next_step || self.script.is_mid_click(request) {
            return None;
        }
        self.wait_for_click(WAIT_FOR_CLICK);
        let lost = self.page.abandon_click()?;
        if self.patience.bears(request) {
            self.script.take_back_click();
            self.record.aimed = (self.record.aimed).map(|(count, form)| (count - 1, form));
            return None;
        }
        Some(ClickLost(&lost.target.label).raise())
    }
}

fn exchange(api: Api, number: u64, request: &Request) -> wire::Exchange {
    wire::Exchange {
        api,
        framing: request.stream.unwrap_or(Framing::Whole),
        number,
        input_tokens: request.rough_tokens(),
    }
}
