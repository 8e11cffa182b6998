//! The HTTP side of `listen`: it hands each body over, and sends back what it is given.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::mpsc::{Receiver, Sender, channel};

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;

use crate::listen::answer::Answer;
use crate::listen::request::{Api, Request};
use crate::listen::wire::{self, Exchange};

const MOST_BODY_MEGABYTES: usize = 64;
const JSON: &str = "application/json";
const EVENT_STREAM: &str = "text/event-stream";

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
            Self::TooLarge => format!("The body is over the limit of {MOST_BODY_MEGABYTES} MB."),
            Self::HungUp => "The client hung up before it had sent the whole body.".into(),
            Self::Malformed => "The body is not JSON with `messages` or `input`.".into(),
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

/// A request whose client is waiting.
pub struct Incoming {
    pub api: Api,
    body: Result<Vec<u8>, Refusal>,
    reply: Sender<Response>,
}

impl Incoming {
    pub fn read(&self) -> Result<Request, Refusal> {
        let body = self.body.as_ref().map_err(|&refusal| refusal)?;
        let json = serde_json::from_slice(body).map_err(|_| Refusal::Malformed)?;
        Request::read(&json).ok_or(Refusal::Malformed)
    }

    pub fn answer(&self, answer: &Answer, exchange: Exchange, stream: bool) {
        let media_type = if stream { EVENT_STREAM } else { JSON };
        let body = wire::body(self.api, answer, exchange, stream);
        self.send(StatusCode::OK, media_type, body);
    }

    pub fn refuse(&self, refusal: Refusal) {
        self.send(refusal.status(), JSON, wire::error(&refusal.message()));
    }

    fn send(&self, status: StatusCode, media_type: &'static str, body: String) {
        let response = (status, [(header::CONTENT_TYPE, media_type)], body).into_response();
        // The client may have gone.
        let _ = self.reply.send(response);
    }
}

pub fn routes() -> (Router, Receiver<Incoming>) {
    let (sender, incoming) = channel();
    let models = json!({
        "object": "list",
        "has_more": false,
        "data": [{"id": wire::MODEL, "object": "model", "type": "model"}],
    });
    let mut routes = Router::new();
    // Clients differ in whether they add /v1 themselves.
    for prefix in ["", "/v1", "/v1/v1"] {
        for api in [Api::Chat, Api::Responses, Api::Messages] {
            let sender = sender.clone();
            let handler = post(move |body: Body| hand_over(api, body, sender.clone()));
            routes = routes.route(&format!("{prefix}/{api}"), handler);
        }
        let listed = ([(header::CONTENT_TYPE, JSON)], models.to_string());
        routes = routes.route(&format!("{prefix}/models"), get(listed));
    }
    (routes, incoming)
}

async fn whole_body(mut body: Body) -> Result<Vec<u8>, Refusal> {
    let limit = (MOST_BODY_MEGABYTES << 20) as u64;
    let mut bytes = Vec::new();
    while body.size_hint().lower().saturating_add(bytes.len() as u64) <= limit {
        match next_piece(&mut body).await {
            Some(Ok(piece)) => bytes.extend_from_slice(&piece),
            Some(Err(_)) => return Err(Refusal::HungUp),
            None => return Ok(bytes),
        }
    }
    // It is refused at once, and read to no purpose: most clients do not look for an answer until
    // they have sent it all.
    tokio::spawn(async move { while let Some(Ok(_)) = next_piece(&mut body).await {} });
    Err(Refusal::TooLarge)
}

async fn next_piece(body: &mut Body) -> Option<Result<Bytes, axum::Error>> {
    let frame = poll_fn(|waker| Pin::new(&mut *body).poll_frame(waker)).await?;
    // Trailers hold nothing of the body.
    Some(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

async fn hand_over(api: Api, body: Body, sender: Sender<Incoming>) -> Response {
    let (reply, answer) = channel();
    let body = whole_body(body).await;
    // If the listener has ended, `reply` is dropped here, and no answer comes.
    let _ = sender.send(Incoming { api, body, reply });
    match tokio::task::spawn_blocking(move || answer.recv().ok()).await {
        Ok(Some(response)) => response,
        _ => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    }
}
