//! Answers requests one at a time, and tells what each held and what came of its answer.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::finding::Finding;

use crate::analysis::delivery;
use crate::listen::answer::{Answer, Purpose};
use crate::listen::endpoint::{self, Incoming, Refusal};
use crate::listen::event::{Arrived, Event, RequestEvent, Update};
use crate::listen::images::{ImageInspector, MeasuredImage, latest_seen};
use crate::listen::page::ChartPage;
use crate::listen::pointer::{self, Pointer};
use crate::listen::request::Request;
use crate::listen::{findings, wire};
use crate::schema::model::{ModelSpec, Vendor};
use crate::schema::provider::{ProviderRules, Rule, rough_tokens};

const POLL: Duration = Duration::from_millis(25);
/// How long the last answer has to reach its client, and how long its click has to reach the page.
const WAIT_FOR_LAST_ANSWER: Duration = Duration::from_millis(300);
const WAIT_FOR_LAST_CLICK: Duration = Duration::from_secs(3);
const BYTES_A_TOKEN: u64 = 4;

pub struct Options {
    pub address: SocketAddr,
    pub pointer: Pointer,
    pub rules: ProviderRules,
    /// `None` listens until the process ends.
    pub most_requests: Option<u64>,
}

pub struct Outcome {
    /// The gravest of each kind that any request or click raised.
    pub findings: Vec<Finding>,
}

/// It ends early if `tell` breaks.
pub fn listen(
    options: Options,
    mut tell: impl FnMut(&Update) -> ControlFlow<()>,
) -> Result<Outcome> {
    let (routes, requests) = endpoint::routes();
    let page = ChartPage::serve_beside(routes, options.address)?;
    let mut listener = Listener {
        pointer: options.pointer,
        rules: options.rules,
        page,
        inspector: ImageInspector::default(),
        tell: &mut tell,
        findings: Vec::new(),
        requests: 0,
        aimed_answers: 0,
        is_told_to_stop: false,
    };
    listener.report(Update::Listening(listener.page.address()));
    while listener.goes_on(options.most_requests) {
        let incoming = requests.recv_timeout(POLL);
        listener.hear_page(Duration::ZERO);
        if let Ok(incoming) = incoming {
            listener.serve(&incoming);
        }
    }
    listener.wait_for_last_answer();
    Ok(Outcome {
        findings: listener.findings,
    })
}

struct Listener<'a> {
    pointer: Pointer,
    rules: ProviderRules,
    page: ChartPage,
    inspector: ImageInspector,
    tell: &'a mut dyn FnMut(&Update) -> ControlFlow<()>,
    findings: Vec<Finding>,
    requests: u64,
    aimed_answers: usize,
    is_told_to_stop: bool,
}

impl Listener<'_> {
    fn goes_on(&self, most_requests: Option<u64>) -> bool {
        !self.is_told_to_stop && most_requests.is_none_or(|most| self.requests < most)
    }

    fn report(&mut self, update: Update) {
        if let Update::Measured(event) = &update {
            let all = self.findings.iter().chain(event.findings());
            self.findings = delivery::distinct(all.cloned());
        }
        self.is_told_to_stop |= (self.tell)(&update).is_break();
    }

    fn hear_page(&mut self, wait: Duration) {
        while let Some(update) = self.page.next_update(wait) {
            self.report(update);
        }
    }

    /// The last answer has still to be sent, and perhaps acted on.
    fn wait_for_last_answer(&mut self) {
        let answered = Instant::now();
        loop {
            let patience = if self.page.awaits_a_click() {
                WAIT_FOR_LAST_CLICK
            } else {
                WAIT_FOR_LAST_ANSWER
            };
            if answered.elapsed() >= patience {
                break;
            }
            self.hear_page(POLL);
        }
    }

    /// The report goes out before the answer, so that a client which has its answer can read it.
    fn serve(&mut self, incoming: &Incoming) {
        self.requests += 1;
        match incoming.read() {
            Ok(request) => self.answer(incoming, request),
            Err(refusal) => self.refuse(incoming, refusal),
        }
    }

    fn refuse(&mut self, incoming: &Incoming, refusal: Refusal) {
        let event = RequestEvent {
            number: self.requests,
            api: incoming.api,
            model: None,
            stream: false,
            images: Vec::new(),
            answer: refusal.status().to_string(),
            findings: vec![findings::bad_request(refusal.message(), refusal.fix())],
        };
        self.report(Update::Measured(Event::Request(event)));
        incoming.refuse(refusal);
    }

    fn answer(&mut self, incoming: &Incoming, request: Request) {
        let images: Vec<MeasuredImage> = request
            .pictures
            .iter()
            .map(|picture| self.inspector.measure(picture, self.page.is_open()))
            .collect();
        let look = pointer::ask_to_look(&request);

        let rule = self.rule_for(&request);
        let mut found = findings::about_request(incoming.api, &request, look.is_some());
        found.extend(findings::about_images(&request, &images, rule.as_ref()));
        if look.is_none()
            && let Some(seen) = latest_seen(&images)
        {
            found.extend(self.page.staleness_of(seen));
        }
        if let Some(marker) = self.page.abandon_click()
            && request.last_call_was(Purpose::Click)
        {
            found.push(findings::click_lost(&marker));
        }

        let answer = look.unwrap_or_else(|| self.point(&request, &images));
        let exchange = wire::Exchange {
            number: self.requests,
            input_tokens: rough_input_tokens(&request, &images),
        };
        let event = RequestEvent {
            number: self.requests,
            api: incoming.api,
            model: request.model,
            stream: request.stream,
            images: images.into_iter().map(Arrived::from).collect(),
            answer: answer.to_string(),
            findings: delivery::distinct(found),
        };
        self.report(Update::Measured(Event::Request(event)));
        incoming.answer(&answer, exchange, request.stream);
    }

    /// Points at a marker of the latest image, and has the page expect the click.
    fn point(&mut self, request: &Request, images: &[MeasuredImage]) -> Answer {
        let seen = latest_seen(images);
        let pointed = self.pointer.point(request, seen, self.aimed_answers);
        if let Some(seen) = seen
            && let Some(target) = pointed.target
        {
            self.aimed_answers += 1;
            self.page.await_click(seen, target);
        }
        pointed.answer
    }

    /// A request names its model without a vendor, so each is tried.
    fn rule_for(&self, request: &Request) -> Option<Rule> {
        let model = request.model.as_ref()?;
        for vendor in [
            Vendor::Anthropic,
            Vendor::OpenAi,
            Vendor::Gemini,
            Vendor::OpenRouter,
        ] {
            if let Ok(name) = format!("{vendor}/{model}").parse()
                && let Ok(Some(rule)) = self.rules.for_model(&ModelSpec::named(name))
            {
                return Some(rule);
            }
        }
        None
    }
}

fn rough_input_tokens(request: &Request, images: &[MeasuredImage]) -> u64 {
    let infos = images.iter().filter_map(MeasuredImage::info);
    let in_images: u64 = infos.map(|info| rough_tokens(info.size)).sum();
    let lengths = request.texts.iter().map(|text| text.len() as u64);
    let in_texts: u64 = lengths.map(|bytes| bytes / BYTES_A_TOKEN).sum();
    in_images + in_texts
}
