//! The HTTP side of `listen`: it hands each body over, and sends back what it is given.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::mpsc::{Receiver, Sender, channel};

use axum::Router;
use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;

use crate::listen::request::Api;
use crate::listen::wire;

pub const MOST_BODY_MEGABYTES: usize = 64;

pub struct Incoming {
    pub api: Api,
    /// `None` if it is over the limit.
    pub body: Option<Bytes>,
    reply: Sender<Response>,
}

impl Incoming {
    pub fn answer(&self, status: StatusCode, stream: bool, body: String) {
        let kind = if stream {
            "text/event-stream"
        } else {
            "application/json"
        };
        // The client may have gone.
        let _ = self
            .reply
            .send((status, [(header::CONTENT_TYPE, kind)], body).into_response());
    }
}

pub fn routes() -> (Router, Receiver<Incoming>) {
    let (sender, incoming) = channel();
    let models = json!({"object": "list", "has_more": false, "data": [{"id": wire::MODEL, "object": "model", "type": "model"}]});
    let mut routes = Router::new();
    // Clients differ in whether they add /v1 themselves.
    for prefix in ["", "/v1", "/v1/v1"] {
        for api in [Api::Chat, Api::Responses, Api::Messages] {
            let sender = sender.clone();
            routes = routes.route(
                &format!("{prefix}/{api}"),
                post(move |body: Body| hand_over(api, body, sender.clone())),
            );
        }
        let listed = (
            [(header::CONTENT_TYPE, "application/json")],
            models.to_string(),
        );
        routes = routes.route(&format!("{prefix}/models"), get(listed));
    }
    (routes, incoming)
}

async fn within_limit(mut body: Body) -> Option<Bytes> {
    let limit = MOST_BODY_MEGABYTES << 20;
    if body.size_hint().lower() <= limit as u64 {
        return to_bytes(body, limit).await.ok();
    }
    // It is refused at once, and read to no purpose: most clients do not look for an answer until they have sent it all.
    tokio::spawn(async move {
        while let Some(Ok(_)) = poll_fn(|waker| Pin::new(&mut body).poll_frame(waker)).await {}
    });
    None
}

async fn hand_over(api: Api, body: Body, sender: Sender<Incoming>) -> Response {
    let (reply, answer) = channel();
    let _ = sender.send(Incoming {
        api,
        body: within_limit(body).await,
        reply,
    });
    let answer = tokio::task::spawn_blocking(move || answer.recv().ok()).await;
    answer
        .ok()
        .flatten()
        .unwrap_or(StatusCode::SERVICE_UNAVAILABLE.into_response())
}
