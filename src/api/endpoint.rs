//! The HTTP side of `listen`: it hands each body over, and sends back what it is given.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, Sender, channel};

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request as HttpRequest;
use axum::http::{Method, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use optotype_base::files::sha256;
use optotype_base::pattern;
use tokio::sync::oneshot;

use super::answer::Answer;
use super::forward::Forwarder;
use super::held::Held;
use super::recording::{Recording, Returned};
use super::request::{Framing, Request};
use super::route::{ModelRoute, Route};
use super::vendors::openai::{chat, responses};
use super::wire::{Api, Exchange};
use super::{socket, wire};

const MOST_BODY_MEGABYTES: usize = 64;
const JSON: &str = "application/json";

/// Why a request gets an error and no answer.
#[derive(Clone, Copy)]
pub enum Refusal {
    TooLarge,
    HungUp,
    Malformed,
}

impl Refusal {
    pub fn status(self) -> StatusCode {
        match self {
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::HungUp | Self::Malformed => StatusCode::BAD_REQUEST,
        }
    }

    pub fn message(self) -> String {
        match self {
            Self::TooLarge => {
                format!("The body is over the limit of {MOST_BODY_MEGABYTES} MB.")
            }
            Self::HungUp => "The client hung up before it had sent the whole body.".into(),
            Self::Malformed => {
                "The body is not JSON with `messages`, `input` or `contents`.".into()
            }
        }
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::HungUp => "Check the client's time-out, and the Content-Length that it states.",
            Self::TooLarge | Self::Malformed => {
                "Send the API's own format, with fewer or smaller images."
            }
        }
    }
}

pub enum Heard {
    /// A request whose client is waiting.
    Asked(Incoming, Waiting),
    /// One that the real model has answered.
    Forwarded(Incoming, Returned),
    /// The path is without its query, which may hold a key.
    OtherRoute { method: String, path: String },
}

pub struct Incoming {
    pub route: ModelRoute,
    body: Result<Bytes, Refusal>,
}

impl Incoming {
    /// The same for a retry.
    pub fn hash(&self) -> String {
        sha256(self.body.as_deref().unwrap_or_default())
    }

    pub fn length(&self) -> usize {
        self.body.as_ref().map_or(0, Bytes::len)
    }

    pub fn read(&self) -> Result<Request, Refusal> {
        let request = self.route.read(&self.json()?).ok_or(Refusal::Malformed)?;
        Ok(Request {
            bytes: self.length(),
            ..request
        })
    }

    pub fn json(&self) -> Result<serde_json::Value, Refusal> {
        let body = self.body.as_ref().map_err(|&refusal| refusal)?;
        serde_json::from_slice(body).map_err(|_| Refusal::Malformed)
    }
}

pub struct Waiting(oneshot::Sender<Response>);

impl Waiting {
    pub fn answer(self, answer: &Answer, exchange: Exchange) {
        let body = wire::body(answer, exchange);
        self.send(reply(StatusCode::OK, media_type(exchange.framing), body));
    }

    /// Begins the reply now, for an answer that will take long.
    pub fn hold(self, framing: Framing) -> Held {
        let (held, body) = Held::with_body(framing);
        self.send(([(header::CONTENT_TYPE, media_type(framing))], body).into_response());
        held
    }

    pub fn refuse(self, api: Api, status: StatusCode, message: &str) {
        let body = (api.refusal)(status.as_u16(), message);
        self.send(reply(status, JSON, body.to_string()));
    }

    fn send(self, response: Response) {
        // The client may have gone.
        let _ = self.0.send(response);
    }
}

fn media_type(framing: Framing) -> &'static str {
    match framing {
        Framing::Whole | Framing::List => JSON,
        Framing::Events => "text/event-stream",
        Framing::Lines => "application/x-ndjson",
    }
}

fn reply(status: StatusCode, media_type: &'static str, body: String) -> Response {
    (status, [(header::CONTENT_TYPE, media_type)], body).into_response()
}

pub fn error(status: StatusCode, message: &str) -> Response {
    reply(status, JSON, wire::error(message))
}

/// Decides whether each request may be forwarded, and is told what came of it. An error is the
/// reason why it may not.
pub trait Gate: Send + Sync {
    /// Gives the call a number.
    fn admit(&self, call: &Incoming) -> Result<usize, String>;

    fn settle(&self, number: usize, returned: &Returned);

    /// For a call to a model by a route whose replies we cannot read.
    fn admit_unreadable(&self, path: &str) -> Result<(), String>;
}

#[derive(Clone)]
pub struct Endpoint {
    heard: Sender<Heard>,
    forwarder: Option<Arc<Forwarder>>,
    gate: Option<Arc<dyn Gate>>,
    /// How many requests the real model is answering.
    in_flight: Arc<AtomicUsize>,
}

impl Endpoint {
    pub fn new(forwarder: Option<Forwarder>) -> (Self, Receiver<Heard>) {
        let (heard, hearing) = channel();
        let forwarder = forwarder.map(Arc::new);
        let in_flight = Arc::default();
        (
            Self {
                heard,
                forwarder,
                gate: None,
                in_flight,
            },
            hearing,
        )
    }

    pub fn behind(self, gate: Arc<dyn Gate>) -> Self {
        Self {
            gate: Some(gate),
            ..self
        }
    }

    pub fn awaits_a_reply(&self) -> bool {
        self.in_flight.load(SeqCst) > 0
    }

    /// Takes every request but those for `pages`.
    pub fn in_front_of(self, pages: Router) -> Router {
        pages.layer(from_fn(move |request, next| {
            self.clone().serve(request, next)
        }))
    }

    async fn serve(self, mut request: HttpRequest, pages: Next) -> Response {
        let address = request.uri();
        let is_socket = socket::is_asked_for(request.headers())
            && address.path().ends_with(responses::API.routes[0]);
        let is_post = request.method() == Method::POST || is_socket;
        let route = Route::of(is_post, address.path(), address.query().unwrap_or_default());
        match (route, self.forwarder.clone()) {
            (Route::Page, _) => pages.run(request).await,
            (route, Some(forwarder)) => self.forward(&forwarder, route, request).await,
            (Route::Model(route), None) if is_socket => {
                let client = hyper::upgrade::on(&mut request);
                let ask = move |body| self.clone().hand_over(route.clone(), body);
                socket::accept(request.headers(), client, ask)
            }
            (Route::Model(route), None) => self.hand_over(route, request.into_body()).await,
            (Route::CountTokens(api), None) => count_tokens(api, request.into_body()).await,
            (Route::Catalogue, None) => reply(StatusCode::OK, JSON, wire::catalogue()),
            (Route::Unknown, None) => {
                self.tell_of_route(request.method(), address.path());
                error(StatusCode::NOT_FOUND, "optotype does not serve this route.")
            }
        }
    }

    fn tell(&self, heard: Heard) {
        // If the listener has ended, a waiting client is dropped here, and no answer comes.
        let _ = self.heard.send(heard);
    }

    fn tell_of_route(&self, method: &Method, path: &str) {
        self.tell(Heard::OtherRoute {
            method: method.to_string(),
            path: path.to_owned(),
        });
    }

    async fn hand_over(self, route: ModelRoute, body: Body) -> Response {
        let (waiting, answer) = oneshot::channel();
        let body = whole_body(body).await;
        self.tell(Heard::Asked(Incoming { route, body }, Waiting(waiting)));
        let unanswered = |_| StatusCode::SERVICE_UNAVAILABLE.into_response();
        answer.await.unwrap_or_else(unanswered)
    }

    async fn forward(self, forwarder: &Forwarder, route: Route, request: HttpRequest) -> Response {
        let (head, body) = request.into_parts();
        let body = match whole_body(body).await {
            Ok(body) => body,
            Err(refusal) => return error(refusal.status(), &refusal.message()),
        };
        if route == Route::Unknown {
            self.tell_of_route(&head.method, head.uri.path());
        }
        let is_chat = matches!(&route, Route::Model(route) if route.api == chat::API);
        let asks_for_counts = is_chat && self.gate.is_some();
        let path = head.uri.path().to_owned();
        let record = move |body| self.clone().recording(route.clone(), &path, body);
        let passed_back = forwarder.pass_on(head, body, asks_for_counts, record).await;
        passed_back.unwrap_or_else(|cause| error(StatusCode::BAD_GATEWAY, &cause))
    }

    fn recording(self, route: Route, path: &str, body: Bytes) -> Result<Recording, String> {
        let Route::Model(route) = route else {
            if let Some(gate) = &self.gate
                && route == Route::Unknown
                && is_to_a_model(path, &body)
            {
                gate.admit_unreadable(path)?;
            }
            return Ok(Recording::new(drop));
        };
        let body = Ok(body);
        let call = Incoming { route, body };
        let number = self.gate.as_ref().map(|gate| gate.admit(&call));
        let number = number.transpose()?;
        self.in_flight.fetch_add(1, SeqCst);
        Ok(Recording::new(move |returned| {
            if let Some((gate, number)) = self.gate.as_ref().zip(number) {
                gate.settle(number, &returned);
            }
            self.tell(Heard::Forwarded(call, returned));
            self.in_flight.fetch_sub(1, SeqCst);
        }))
    }
}

/// As for an embedding, or to a cloud's own route. A file or a trace costs nothing.
fn is_to_a_model(path: &str, body: &[u8]) -> bool {
    let json: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    json["model"].is_string() || (json.is_object() && pattern!("/models?/").is_match(path))
}

async fn count_tokens(api: Api, body: Body) -> Response {
    match whole_body(body).await {
        Ok(body) => {
            let json = serde_json::from_slice(&body).unwrap_or_default();
            let tokens = (api.read)(&json).unwrap_or_default().rough_tokens();
            reply(StatusCode::OK, JSON, wire::token_count(tokens))
        }
        Err(refusal) => error(refusal.status(), &refusal.message()),
    }
}

async fn whole_body(mut body: Body) -> Result<Bytes, Refusal> {
    let limit = (MOST_BODY_MEGABYTES << 20) as u64;
    let mut bytes = Vec::new();
    while body.size_hint().lower().saturating_add(bytes.len() as u64) <= limit {
        match next_piece(&mut body).await {
            Some(Ok(piece)) => bytes.extend_from_slice(&piece),
            Some(Err(_)) => return Err(Refusal::HungUp),
            None => return Ok(bytes.into()),
        }
    }
    // It is refused at once, and read to no purpose: most clients do not look for an answer until
    // they have sent it all.
    tokio::spawn(async move { while let Some(Ok(_)) = next_piece(&mut body).await {} });
    Err(Refusal::TooLarge)
}

async fn next_piece(body: &mut Body) -> Option<Result<Bytes, axum::Error>> {
    let frame = body.frame().await?;
    // Trailers hold nothing of the body.
    Some(frame.map(|frame| frame.into_data().unwrap_or_default()))
}
