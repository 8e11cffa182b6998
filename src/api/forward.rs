//! Passes requests on to a real API.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use hyper::body::Frame;
use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use reqwest::{Client, Url};

use super::recording::Recording;
use super::routing::{Routing, how_to_give_a_key};
use super::stream_counts::{WithoutCounts, asking_for_counts};
use super::{socket, wire};
use crate::secrets::{remember, remember_addresses_in};

const NO_INPUT: &str = r#"{"input": []}"#;
const LONGEST_CONNECT: Duration = Duration::from_secs(20);
/// They describe one connection, and not the message.
const HOP_HEADERS: [&str; 5] = [
    "host",
    "connection",
    "keep-alive",
    "transfer-encoding",
    "expect",
];

/// The address of the real API.
#[derive(Clone)]
pub struct Upstream(Url);

impl FromStr for Upstream {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        remember_addresses_in(text);
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => reject!(
                "--forward is not an http(s) address; write it as in https://api.anthropic.com"
            ),
        }
    }
}

impl Upstream {
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// Whichever of the two addresses names the API's version, it is named once.
    fn url_for(&self, asked: &str, query: &[&str]) -> Url {
        let base = self.0.path().trim_end_matches('/');
        let versions = pattern!(r"^(?:/[a-z]+)?(?:/v1)*(/v\d+(?:alpha|beta)?\d*)(/.*)$");
        let base_has_version = pattern!(r"/v\d+(alpha|beta)?\d*(/|$)").is_match(base);
        let path = match versions.captures(asked) {
            Some(parts) if base_has_version => format!("{base}{}", &parts[2]),
            // A client that adds the version itself was given a base URL that has one.
            _ if asked.starts_with("/v1/v1") => format!("{base}{}", &asked[3..]),
            // Some clients take their base URL to hold the version, and add none.
            None if !base_has_version => format!("{base}{}{asked}", version_left_out(asked)),
            _ => format!("{base}{}", asked),
        };
        let queries = Vec::from_iter(self.0.query().into_iter().chain(query.iter().copied()));
        let mut url = self.0.clone();
        url.set_path(&path);
        url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
        url
    }
}

/// Servers of OpenAI's APIs often have no version in their paths. These two vendors' always do.
fn version_left_out(path: &str) -> &'static str {
    if pattern!(r"^/messages(/|$)").is_match(path) {
        "/v1"
    } else if pattern!(r"^/(interactions(/|$)|models/[^/]+:\w+(Content|Tokens)$)").is_match(path) {
        "/v1beta"
    } else {
        ""
    }
}

pub struct Forwarder {
    upstream: Upstream,
    client: Client,
    pub routing: Arc<Routing>,
}

impl Forwarder {
    /// For an agent that runs in `folder`.
    pub fn new(upstream: &Upstream, folder: &Path) -> Result<Self> {
        let mut builder = Client::builder()
            .connect_timeout(LONGEST_CONNECT)
            // A WebSocket needs it.
            .http1_only()
            // Following or repeating a request is the agent's own choice.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        if let "localhost" | "127.0.0.1" | "[::1]" = upstream.host() {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|cause| {
            Error::Unavailable(format!("no HTTP client could be made: {cause}"))
        })?;
        Ok(Self {
            upstream: upstream.clone(),
            client,
            routing: Arc::new(Routing::to(&upstream.0, folder)),
        })
    }

    /// The reply flows back as it comes. `record` is given the body of each request, of which a
    /// WebSocket carries many, and may forbid it. The error is in words.
    pub async fn pass_on(
        &self,
        mut head: Parts,
        body: Bytes,
        asks_for_counts: bool,
        record: impl Fn(Bytes) -> Result<Recording, String> + Send + Sync + 'static,
    ) -> Result<Response, String> {
        let is_socket = socket::is_asked_for(&head.headers);
        let mut headers = without_hop_headers(head.headers);
        // So that the reply's tokens can be read.
        headers.insert(
            header::ACCEPT_ENCODING,
            HeaderValue::from_static("identity"),
        );
        if is_socket {
            headers.remove(header::SEC_WEBSOCKET_EXTENSIONS);
            headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
        }
        let mut query = Vec::from_iter(head.uri.query().into_iter().flat_map(|it| it.split('&')));
        remember_keys(&headers, &query);
        let withheld = self.routing.screen(&mut headers, &mut query);
        let url = self.upstream.url_for(head.uri.path(), &query);
        let send = |headers, body: Bytes| {
            let request = self.client.request(head.method.clone(), url.clone());
            request.headers(headers).body(body).send()
        };

        // A socket's handshake counts as a request only if it fails.
        let recording = match (!is_socket).then(|| record(body.clone())).transpose() {
            Ok(recording) => recording,
            Err(reason) => return Ok(forbidden(&reason)),
        };
        let mut counted = None;
        if let Some(body) = asks_for_counts.then(|| asking_for_counts(&body)).flatten() {
            let mut headers = headers.clone();
            headers.remove(header::CONTENT_LENGTH);
            counted = Some(send(headers, body).await).filter(|sent| !is_objection(sent));
        }
        let has_our_counts = counted.is_some();
        let sent = match counted {
            Some(sent) => sent,
            None => send(headers, body).await,
        };
        let sent = match (sent, head.extensions.remove()) {
            (Ok(reply), Some(client)) if reply.status() == StatusCode::SWITCHING_PROTOCOLS => {
                let accepted = (reply.status(), reply.headers().clone()).into_response();
                tokio::spawn(socket::relay(client, reply, record));
                return Ok(accepted);
            }
            (sent, _) => sent,
        };
        let mut recording = match recording.map_or_else(|| record(NO_INPUT.into()), Ok) {
            Ok(recording) => recording,
            Err(reason) => return Ok(forbidden(&reason)),
        };
        recording.returned.withheld = withheld;
        let reply = sent.map_err(|cause| {
            recording.returned.was_never_sent = cause.is_connect();
            let cause = anyhow::Error::from(cause.without_url());
            let cause = cause.root_cause().to_string();
            recording.add(cause.as_bytes());
            format!(
                "optotype got no reply from {}: {cause}",
                self.upstream.host()
            )
        })?;

        recording.returned.status = Some(reply.status().as_u16());
        if withheld.is_some() && recording.returned.wants_a_key() {
            return Ok(with_advice(reply, recording).await);
        }
        let (mut head, body) = axum::http::Response::from(reply).into_parts();
        head.headers = without_hop_headers(head.headers);
        head.version = axum::http::Version::HTTP_11;
        let mut filter = (has_our_counts && is_stream(&head.headers)).then(WithoutCounts::default);
        if filter.is_some() {
            head.headers.remove(header::CONTENT_LENGTH);
        }
        let body = body.map_frame(move |frame| {
            recording.add(frame.data_ref().map_or(&[], |piece| piece));
            match (&mut filter, frame.data_ref()) {
                (Some(filter), Some(piece)) => Frame::data(filter.pass(piece)),
                _ => frame,
            }
        });
        Ok(Response::from_parts(head, Body::new(body)))
    }
}

/// With a status after which clients do not try again.
fn forbidden(reason: &str) -> Response {
    error_reply(StatusCode::PAYMENT_REQUIRED, reason)
}

fn error_reply(status: StatusCode, words: &str) -> Response {
    let json = [(header::CONTENT_TYPE, "application/json")];
    (status, json, wire::error(&format!("optotype: {words}"))).into_response()
}

/// The server may not know what we added to the request, or may have checked its signature.
fn is_objection(sent: &reqwest::Result<reqwest::Response>) -> bool {
    let status = sent.as_ref().map(|reply| reply.status().as_u16());
    matches!(status, Ok(400 | 403 | 422))
}

fn is_stream(headers: &HeaderMap) -> bool {
    let media_type = headers.get(header::CONTENT_TYPE);
    media_type.is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"))
}

/// A server's error may quote the agent's key, and that may have come from anywhere.
fn remember_keys(headers: &HeaderMap, query: &[&str]) {
    let in_headers = headers.iter();
    let in_headers = in_headers.filter_map(|(name, it)| Some((name.as_str(), it.to_str().ok()?)));
    let in_query = query.iter().filter_map(|pair| pair.split_once('='));
    for (name, value) in in_headers.chain(in_query) {
        if pattern!(r"(?i)(authorization|api[-_]?key|^key|token|secret)$").is_match(name) {
            remember(value.rsplit(' ').next().unwrap_or(value));
        }
    }
}

/// The server's own words would have the user check a key that it never saw.
async fn with_advice(reply: reqwest::Response, mut recording: Recording) -> Response {
    let status = reply.status();
    let said = reply.text().await.unwrap_or_default();
    recording.add(said.as_bytes());
    let advice = how_to_give_a_key(recording.returned.withheld);
    error_reply(status, &format!("{advice} The server said: {said:.500}"))
}

fn without_hop_headers(mut headers: HeaderMap) -> HeaderMap {
    for name in HOP_HEADERS {
        headers.remove(name);
    }
    headers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_named_once_wherever_it_was_given() {
        for (upstream, asked, expected) in [
            (
                "https://a",
                "/v1/messages?beta=true",
                "https://a/v1/messages?beta=true",
            ),
            ("https://a/", "/v1/v1/messages", "https://a/v1/messages"),
            ("https://a/v1", "/v1/responses", "https://a/v1/responses"),
            ("https://a", "/messages", "https://a/v1/messages"),
            ("https://a/v1", "/messages", "https://a/v1/messages"),
            (
                "https://a",
                "/interactions",
                "https://a/v1beta/interactions",
            ),
            ("https://a", "/responses", "https://a/responses"),
            ("https://a/v1", "/responses", "https://a/v1/responses"),
            (
                "https://a/api/v1",
                "/api/v1/models",
                "https://a/api/v1/models",
            ),
            (
                "https://a/v1beta/openai/",
                "/v1/models",
                "https://a/v1beta/openai/models",
            ),
            (
                "https://a/gate?t=1",
                "/api/chat?u=2",
                "https://a/gate/api/chat?t=1&u=2",
            ),
        ] {
            let upstream: Upstream = upstream.parse().unwrap();
            let parts = Vec::from_iter(asked.split('?'));
            assert_eq!(upstream.url_for(parts[0], &parts[1..]).as_str(), expected);
        }
    }
}
