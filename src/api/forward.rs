//! Passes requests on to a real API, and reads what its replies say that they used.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use reqwest::{Client, Url};
use serde_json::{Map, Value};

use super::routing::{Routing, Withheld, how_to_give_a_key};
use super::wire::{self, Api};
use crate::model::reply::Usage;
use crate::secrets::remember_addresses_in;

/// The tokens of a longer reply are not read.
const MOST_REPLY_BYTES: usize = 16 << 20;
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
            _ => format!("{base}{}", asked),
        };
        let queries = Vec::from_iter(self.0.query().into_iter().chain(query.iter().copied()));
        let mut url = self.0.clone();
        url.set_path(&path);
        url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
        url
    }
}

pub struct Forwarder {
    upstream: Upstream,
    client: Client,
    pub routing: Arc<Routing>,
}

/// What came back.
#[derive(Default)]
pub struct Returned {
    /// `None` if nothing answered.
    pub status: Option<u16>,
    pub seconds: f64,
    /// The key that the request was sent without.
    pub withheld: Option<Withheld>,
    body: Vec<u8>,
}

impl Forwarder {
    /// For an agent that runs in `folder`.
    pub fn new(upstream: &Upstream, folder: &Path) -> Result<Self> {
        let mut builder = Client::builder()
            .connect_timeout(LONGEST_CONNECT)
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

    /// The reply flows back as it comes, and `ended` is called after it. The error is in words.
    pub async fn pass_on(
        &self,
        head: Parts,
        body: Bytes,
        ended: impl FnOnce(Returned) + Send + Sync + 'static,
    ) -> Result<Response, String> {
        let mut headers = without_hop_headers(head.headers);
        // So that the reply's tokens can be read.
        headers.insert(
            header::ACCEPT_ENCODING,
            HeaderValue::from_static("identity"),
        );
        let mut query = Vec::from_iter(head.uri.query().into_iter().flat_map(|it| it.split('&')));
        let withheld = self.routing.screen(&mut headers, &mut query);
        let mut recording = Recording {
            returned: Returned {
                withheld,
                ..Returned::default()
            },
            started: Instant::now(),
            ended: Some(Box::new(ended)),
        };
        let url = self.upstream.url_for(head.uri.path(), &query);
        let request = self.client.request(head.method, url);
        let sent = request.headers(headers).body(body).send().await;
        let reply = sent.map_err(|cause| {
            let host = self.upstream.host();
            format!("optotype got no reply from {host}: {}", cause.without_url())
        })?;

        recording.returned.status = Some(reply.status().as_u16());
        if withheld.is_some() && recording.returned.wants_a_key() {
            return Ok(with_advice(reply, withheld).await);
        }
        let (mut head, body) = axum::http::Response::from(reply).into_parts();
        head.headers = without_hop_headers(head.headers);
        head.version = axum::http::Version::HTTP_11;
        let body = body.map_frame(move |frame| {
            recording.add(frame.data_ref());
            frame
        });
        Ok(Response::from_parts(head, Body::new(body)))
    }
}

/// The server's own words would have the user check a key that it never saw.
async fn with_advice(reply: reqwest::Response, withheld: Option<Withheld>) -> Response {
    let status = reply.status();
    let said = reply.text().await.unwrap_or_default();
    let advice = how_to_give_a_key(withheld);
    let message = format!("optotype: {advice} The server said: {said:.500}");
    let json = [(header::CONTENT_TYPE, "application/json")];
    (status, json, wire::error(&message)).into_response()
}

fn without_hop_headers(mut headers: HeaderMap) -> HeaderMap {
    for name in HOP_HEADERS {
        headers.remove(name);
    }
    headers
}

/// It reports when it is dropped, so that a reply which is cut off is reported too.
struct Recording {
    returned: Returned,
    started: Instant,
    ended: Option<Box<dyn FnOnce(Returned) + Send + Sync>>,
}

impl Recording {
    fn add(&mut self, piece: Option<&Bytes>) {
        if let Some(piece) = piece
            && self.returned.body.len() < MOST_REPLY_BYTES
        {
            self.returned.body.extend_from_slice(piece);
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.returned.seconds = self.started.elapsed().as_secs_f64();
        if let Some(ended) = self.ended.take() {
            ended(std::mem::take(&mut self.returned));
        }
    }
}

impl Returned {
    pub fn is_success(&self) -> bool {
        matches!(self.status, Some(200..300))
    }

    /// Some servers answer 403 to a request that has no key.
    pub fn wants_a_key(&self) -> bool {
        self.status == Some(401) || (self.status == Some(403) && self.withheld.is_some())
    }

    pub fn usage(&self, api: Api) -> Usage {
        if self.body.len() >= MOST_REPLY_BYTES {
            return Usage::default();
        }
        // A stream gives the counts in several pieces, of which the later are the truer.
        let mut counts = Map::new();
        for piece in self.pieces() {
            let given = (api.counts_in)(&piece).as_object().into_iter().flatten();
            for (name, count) in given.filter(|(_, count)| !count.is_null()) {
                counts.insert(name.clone(), count.clone());
            }
        }
        (api.usage)(&counts.into())
    }

    fn pieces(&self) -> Vec<Value> {
        match serde_json::from_slice(&self.body) {
            Ok(Value::Array(pieces)) => pieces,
            Ok(whole) => vec![whole],
            Err(_) => String::from_utf8_lossy(&self.body)
                .lines()
                .filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok())
                .collect(),
        }
    }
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

    #[test]
    fn a_streams_counts_are_gathered_from_its_pieces() {
        let start = r#"{"message":{"usage":{"input_tokens":90,"output_tokens":1}}}"#;
        let end = r#"{"usage":{"input_tokens":null,"output_tokens":25}}"#;
        let returned = Returned {
            body: format!("event: a\ndata: {start}\n\nevent: b\r\ndata: {end}\r\n").into(),
            ..Returned::default()
        };
        let usage = returned.usage(crate::api::vendors::anthropic::API);
        assert_eq!(
            (usage.input_tokens, usage.output_tokens),
            (Some(90), Some(25))
        );
    }
}
