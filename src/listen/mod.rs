//! An endpoint that stands where a model's API would, and reports what an agent really sends to it.

mod endpoint;
mod findings;
mod pointer;
mod request;
mod wire;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use optotype_base::error::Result;
use optotype_base::files::sha256;
use optotype_base::finding::{Code, Finding, Severity, Stage};
use optotype_base::geom::{Captured, Delivered, OnScreen, Point, Transform};
use optotype_chart::observer::{ChartCode, Inspection, inspect};
use optotype_chart::target::{DEFAULT_NEED_PT, Marker, Spec};
use optotype_image::ImageInfo;
use serde::Serialize;

pub use self::pointer::Pointer;
use crate::analysis::delivery;
use crate::device::Site;
use crate::device::pages::{Charts, Report, Server};
use crate::listen::endpoint::{Incoming, MOST_BODY_MEGABYTES};
use crate::listen::pointer::Answer;
use crate::listen::request::{Api, Picture, Request};
use crate::schema::model::ModelSpec;
use crate::schema::provider::{ProviderRules, Rule, rough_tokens};

/// Far from the seeds that people give `render`, so that a file's chart is never taken for a stale one of the page's.
const PAGE_SEED: u64 = 1000;
const MOST_REMEMBERED: usize = 2000;
const LAST_CLICK: Duration = Duration::from_secs(3);

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Request {
        number: u64,
        api: Api,
        model: Option<String>,
        stream: bool,
        images: Vec<Arrived>,
        answer: String,
        findings: Vec<Finding>,
    },
    Click {
        marker: String,
        intended: Point<OnScreen>,
        landed: Point<OnScreen>,
        miss_pt: f64,
        findings: Vec<Finding>,
    },
}

impl Event {
    pub fn findings(&self) -> &[Finding] {
        let (Self::Request { findings, .. } | Self::Click { findings, .. }) = self;
        findings
    }
}

/// One image of a request, in the keys of `inspect`.
#[derive(Serialize)]
pub struct Arrived {
    pub declared_type: Option<String>,
    pub image: Option<ImageInfo>,
    pub chart: Option<ChartCode>,
    pub matrix: Option<Transform<Captured, Delivered>>,
    pub markers: Vec<Marker<Delivered>>,
    #[serde(skip)]
    findings: Vec<Finding>,
}

/// The marker that the last answer pointed at, on the page.
struct Aim {
    marker: String,
    at: Point<OnScreen>,
    /// What rounding the answer and the click can account for.
    slack_pt: f64,
}

pub struct Listener {
    server: Server,
    incoming: Receiver<Incoming>,
    pointer: Pointer,
    rules: ProviderRules,
    /// By hash, since a history brings each image again and again.
    inspected: HashMap<String, Result<Inspection, String>>,
    /// The seed of the chart that the page shows, if anyone has opened it.
    showing: Option<u64>,
    aim: Option<Aim>,
    requests: u64,
    answers: usize,
}

impl Listener {
    pub fn start(address: SocketAddr, pointer: Pointer, rules: ProviderRules) -> Result<Self> {
        let (routes, incoming) = endpoint::routes();
        let server = Server::beside(routes, address, false)?;
        let charts = Charts {
            edition: crate::editions::Edition::newest(),
            specs: vec![Spec::load("digits")?],
            seed: PAGE_SEED,
            need_pt: DEFAULT_NEED_PT,
            advancing: true,
        };
        server.serve(Site::Charts(Arc::new(charts)));
        Ok(Self {
            server,
            incoming,
            pointer,
            rules,
            inspected: HashMap::new(),
            showing: None,
            aim: None,
            requests: 0,
            answers: 0,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub fn run(&mut self, most_requests: Option<u64>, mut tell: impl FnMut(&Event)) {
        while most_requests.is_none_or(|most| self.requests < most) {
            let incoming = self.incoming.recv_timeout(Duration::from_millis(25));
            self.hear_page(Duration::ZERO, &mut tell);
            if let Ok(incoming) = incoming {
                self.serve(&incoming, &mut tell);
            }
        }
        // The last answer has still to be sent, and perhaps acted on.
        let ended = Instant::now();
        while ended.elapsed()
            < if self.aim.is_some() {
                LAST_CLICK
            } else {
                LAST_CLICK / 10
            }
        {
            self.hear_page(Duration::from_millis(25), &mut tell);
        }
    }

    fn hear_page(&mut self, wait: Duration, tell: &mut impl FnMut(&Event)) {
        while let Some(report) = self.server.next_report(wait) {
            match report {
                Report::Drawn { chart } => self.showing = Some(PAGE_SEED.wrapping_add(chart)),
                Report::Click { at: landed } => {
                    let Some(Aim {
                        marker,
                        at,
                        slack_pt,
                    }) = self.aim.take()
                    else {
                        continue;
                    };
                    let miss_pt = at.distance(landed);
                    let findings =
                        Vec::from_iter((miss_pt > slack_pt).then(|| findings::missed(at, landed)));
                    tell(&Event::Click {
                        marker,
                        intended: at,
                        landed,
                        miss_pt,
                        findings,
                    });
                }
                Report::Failed { screen } => {
                    eprintln!(
                        "No chart fits a page of {:.40}; use a larger window.",
                        screen.escape_debug()
                    )
                }
            }
        }
    }

    /// The report goes out before the answer, so that a client which has its answer can read it.
    fn serve(&mut self, incoming: &Incoming, tell: &mut impl FnMut(&Event)) {
        self.requests += 1;
        let (api, number) = (incoming.api, self.requests);
        let Some(request) = incoming
            .body
            .as_ref()
            .and_then(|body| Request::read(&serde_json::from_slice(body).ok()?))
        else {
            let (status, message) = match incoming.body {
                None => (
                    StatusCode::PAYLOAD_TOO_LARGE,
                    format!("The body is over the limit of {MOST_BODY_MEGABYTES} MB."),
                ),
                Some(_) => (
                    StatusCode::BAD_REQUEST,
                    "The body is not JSON with `messages` or `input`.".into(),
                ),
            };
            let findings = vec![Finding::fault(
                Code::BadRequest,
                Stage::Request,
                &message,
                "Send the API's own format, with fewer or smaller images.",
            )];
            tell(&Event::Request {
                number,
                api,
                model: None,
                stream: false,
                images: Vec::new(),
                answer: status.to_string(),
                findings,
            });
            return incoming.answer(status, false, wire::error(&message));
        };
        let (images, mut seen): (Vec<Arrived>, Vec<_>) = request
            .pictures
            .iter()
            .map(|picture| self.read(picture))
            .unzip();
        let (seen, look) = (seen.pop().flatten(), Pointer::look(&request));
        let mut findings = findings::about(
            api,
            &request,
            &images,
            self.rule_for(&request).as_ref(),
            look.is_some(),
        );
        let of_page = seen.as_ref().filter(|seen| {
            seen.chart
                .as_ref()
                .is_some_and(|chart| chart.seed >= PAGE_SEED)
                && look.is_none()
        });
        findings.extend(
            of_page
                .zip(self.showing)
                .and_then(|(seen, showing)| delivery::stale(seen, showing))
                .map(|stale| stale.finding()),
        );
        if let Some(Aim { marker, .. }) = self.aim.take().filter(|_| {
            request
                .calls
                .last()
                .is_some_and(|id| id.contains(pointer::CLICK))
        }) {
            let message = format!(
                "The click on marker {marker} had not reached the page by the next request."
            );
            findings.push(Finding::fault(
                Code::ClicksLost,
                Stage::Click,
                message,
                "Check that the agent scales clicks, and carries them out.",
            ));
        }
        let (answer, target) = look.map_or_else(
            || self.pointer.answer(&request, seen.as_ref(), self.answers),
            |look| (look, None),
        );
        self.answers += usize::from(target.is_some());
        self.aim = of_page
            .filter(|_| self.showing.is_some())
            .zip(target)
            .and_then(|(seen, target)| aim(seen, target));
        let sizes = images
            .iter()
            .filter_map(|image| Some(image.image.as_ref()?.size));
        let tokens = sizes.map(rough_tokens).sum::<u64>()
            + request
                .texts
                .iter()
                .map(|text| text.len() as u64 / 4)
                .sum::<u64>();
        let said = match &answer {
            Answer::Text(text) => text.clone(),
            Answer::Call {
                name, arguments, ..
            } => format!("{} {arguments}", name.as_deref().unwrap_or("computer")),
        };
        let (model, stream, findings) =
            (request.model, request.stream, delivery::distinct(findings));
        tell(&Event::Request {
            number,
            api,
            model,
            stream,
            images,
            answer: said,
            findings,
        });
        incoming.answer(
            StatusCode::OK,
            stream,
            wire::body(api, stream, &answer, tokens, number),
        );
    }

    fn rule_for(&self, request: &Request) -> Option<Rule> {
        let named = |vendor: &str| format!("{vendor}/{}", request.model.as_ref()?).parse().ok();
        let mut names = ["anthropic", "openai", "gemini", "openrouter"]
            .into_iter()
            .filter_map(named);
        names.find_map(|name| self.rules.for_model(&ModelSpec::named(name)).ok()?)
    }

    fn read(&mut self, picture: &Picture) -> (Arrived, Option<Inspection>) {
        let declared_type = picture.declared_type.clone();
        let mut arrived = Arrived {
            declared_type,
            image: None,
            chart: None,
            matrix: None,
            markers: Vec::new(),
            findings: Vec::new(),
        };
        if self.inspected.len() >= MOST_REMEMBERED {
            self.inspected.clear();
        }
        let inspected = picture.bytes.as_ref().map(|bytes| {
            self.inspected
                .entry(sha256(bytes))
                .or_insert_with(|| inspect(bytes, None).map_err(|error| error.to_string()))
                .clone()
        });
        let seen = match inspected {
            Some(Ok(seen)) => seen,
            Some(Err(cause)) => {
                let message = format!("An image cannot be read: {cause}.");
                arrived.findings.push(Finding::fault(
                    Code::ImageUnreadable,
                    Stage::Request,
                    message,
                    "Send whole base64, in the API's own image part.",
                ));
                return (arrived, None);
            }
            None => {
                let message = "An image was given by link or file id, and was not fetched.";
                arrived.findings.push(Finding::note(
                    Code::ImageNotFetched,
                    Stage::Request,
                    message,
                    "Send it as base64 to have it measured.",
                ));
                return (arrived, None);
            }
        };
        // An agent sees other screens on its way to the chart, and a browser's own bars around it.
        let is_usual = |finding: &Finding| {
            finding.kind == Code::NoChart || (finding.kind == Code::Bars && self.showing.is_some())
        };
        let eased = |finding: &Finding| {
            finding.clone().with_severity(if is_usual(finding) {
                Severity::Note
            } else {
                finding.severity
            })
        };
        arrived.findings.extend(seen.findings.iter().map(eased));
        arrived.findings.extend(
            arrived
                .declared_type
                .as_deref()
                .and_then(|declared| delivery::wrong_media_type(declared, &seen.image)),
        );
        let Inspection {
            image,
            chart,
            matrix,
            markers,
            ..
        } = seen.clone();
        (
            Arrived {
                image: Some(image),
                chart,
                matrix,
                markers,
                ..arrived
            },
            Some(seen),
        )
    }
}

fn aim(seen: &Inspection, target: Marker<Delivered>) -> Option<Aim> {
    let page = seen.chart.as_ref()?.screen;
    let to_page = page.to_pixels().then(&seen.matrix?).inverse();
    let slack_pt = 2.0 + to_page.gains()[0] + page.points()[0].max(page.points()[1]) / 1000.0;
    Some(Aim {
        marker: target.label,
        at: to_page.apply(target.at),
        slack_pt,
    })
}
