//! Posts JSON to one endpoint, and keeps its secrets out of the replies.

use std::io::Read;
use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_base::files::MEGABYTE;
use reqwest::blocking::Client;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;

use super::endpoint::Endpoint;
use crate::model::seam::{Failure, Next};
use crate::secrets::{change_strings, redact_error};

const MOST_REPLY_BYTES: u64 = 16 * MEGABYTE;
const LONGEST_CONNECT: Duration = Duration::from_secs(20);

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// It may quote a key.
    pub text: String,
    /// Null if the text is not JSON.
    pub json: Value,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }
}

pub struct Connection {
    pub endpoint: Endpoint,
    client: Client,
    timeout: Duration,
}

impl Connection {
    pub fn new(endpoint: Endpoint, timeout: Duration) -> Result<Self> {
        let mut builder = Client::builder()
            .default_headers(endpoint.headers.clone())
            .user_agent(concat!("optotype/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(timeout.min(LONGEST_CONNECT))
            // A redirect would carry the key to another host, and a hidden retry would go unlogged.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        if let Some("localhost" | "127.0.0.1" | "[::1]") = endpoint.base.host_str() {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|cause| {
            Error::Unavailable(format!("no HTTP client could be made: {}", causes(&cause)))
        })?;
        Ok(Self {
            endpoint,
            client,
            timeout,
        })
    }

    /// `feature` is one that the body uses, after the header that lists it.
    pub fn post(
        &self,
        route: &str,
        feature: Option<(&'static str, &str)>,
        body: &Value,
    ) -> Result<Response, Failure> {
        // Set on the request, the time-out also bounds a body that trickles in.
        let response = self
            .client
            .post(self.endpoint.url_of(route))
            .headers(self.feature_header(feature))
            .timeout(self.timeout)
            .body(body.to_string())
            .send()
            .map_err(reqwest::Error::without_url)
            .map_err(|cause| self.no_reply(&cause, !cause.is_connect()))?;
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        let mut bytes = Vec::new();
        response
            .take(MOST_REPLY_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|cause| self.no_reply(&cause, true))?;
        let text = String::from_utf8_lossy(&bytes);
        let body = text.trim_start_matches('\u{feff}');
        let mut json: Value = serde_json::from_str(body).unwrap_or_default();
        change_strings(&mut json, &|text| self.endpoint.secrets.redact_reply(text));
        Ok(Response {
            status,
            headers,
            text: text.into_owned(),
            json,
        })
    }

    /// The user's own features stay switched on.
    fn feature_header(&self, feature: Option<(&'static str, &str)>) -> HeaderMap {
        let mut headers = HeaderMap::new();
        if let Some((name, feature)) = feature {
            let own = self.endpoint.headers.get(name).map(HeaderValue::as_bytes);
            let features: Vec<&[u8]> = own.into_iter().chain([feature.as_bytes()]).collect();
            let value = HeaderValue::from_bytes(&features.join(&b','));
            headers.insert(name, value.expect("each part is a header's value"));
        }
        headers
    }

    fn no_reply(&self, cause: &dyn std::error::Error, maybe_billed: bool) -> Failure {
        let origin = self.endpoint.base.origin().ascii_serialization();
        Failure {
            message: format!("no reply from {origin}: {}", redact_error(&causes(cause))),
            next: Next::Retry(None),
            maybe_billed,
        }
    }
}

fn causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
