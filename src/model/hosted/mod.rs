//! Hosted models: one transport, and a build and parse pair for each API.

mod anthropic;
mod failure;
mod gemini;
mod openai;

use std::io::Read;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use optotype_base::error::{Error, Result, reject};
use optotype_base::files::MEGABYTE;
use optotype_base::json::items;
use reqwest::Url;
use reqwest::blocking::Client;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;

use crate::model::{Failure, Model, Next, Request, Transport};
use crate::schema::model::{ModelSpec, Vendor};
use crate::schema::reply::Reply;

const MOST_REPLY_BYTES: u64 = 16 * MEGABYTE;
/// Anything shorter is a placeholder such as `EMPTY`, and hiding it would damage replies.
const SHORTEST_SECRET: usize = 8;

pub struct Hosted {
    vendor: Vendor,
    name: String,
    spec: ModelSpec,
    client: Client,
    url: Url,
    timeout: Duration,
    key_variable: &'static str,
    secrets: Vec<String>,
    /// No spelling of the token cap works on every Chat Completions server, so a refusal flips this.
    says_max_tokens: AtomicBool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

impl Hosted {
    pub fn new(
        vendor: Vendor,
        name: &str,
        spec: &ModelSpec,
        transport: &Transport,
    ) -> Result<Self> {
        let gemini_route = format!(
            "models/{}:generateContent",
            name.trim_start_matches("models/")
        );
        let (home, version, route, key_header, variables): (_, _, _, _, &[&str]) = match vendor {
            Vendor::OpenAi => (
                "https://api.openai.com",
                "/v1",
                "chat/completions",
                "authorization",
                &["OPENAI_API_KEY"],
            ),
            Vendor::OpenRouter => (
                "https://openrouter.ai",
                "/api/v1",
                "chat/completions",
                "authorization",
                &["OPENROUTER_API_KEY"],
            ),
            Vendor::Anthropic => (
                "https://api.anthropic.com",
                "/v1",
                "messages",
                "x-api-key",
                &["ANTHROPIC_API_KEY"],
            ),
            Vendor::Gemini => (
                "https://generativelanguage.googleapis.com",
                "/v1beta",
                &*gemini_route,
                "x-goog-api-key",
                &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            ),
        };
        let moved = transport
            .base_url
            .clone()
            .or_else(|| variable("OPENAI_BASE_URL").filter(|_| vendor == Vendor::OpenAi));
        let Some(mut url) = Url::parse(moved.as_deref().unwrap_or(home))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
        else {
            reject!(
                "the base URL is not an http(s) address; write it as in --base-url http://127.0.0.1:8000/v1"
            );
        };
        let base = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches(&format!("/{route}"))
            .to_owned();
        url.set_path(&format!(
            "{}/{route}",
            if base.is_empty() { version } else { &base }
        ));

        let key = variables
            .iter()
            .find_map(|name| Some((*name, variable(name)?)));
        let key_variable = key
            .as_ref()
            .map_or(variables[variables.len() - 1], |(name, _)| name);
        let mut headers = HeaderMap::new();
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        if vendor == Vendor::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        match &key {
            Some((_, key)) => {
                let value = HeaderValue::from_str(&if key_header == "authorization" {
                    format!("Bearer {key}")
                } else {
                    key.clone()
                });
                let Ok(mut value) = value else {
                    reject!("{key_variable} holds characters that no key has; set it again")
                };
                value.set_sensitive(true);
                headers.insert(key_header, value);
            }
            None if moved.is_none() => {
                reject!(
                    "{key_variable} is not set; export your key, or give --base-url for a server that needs none"
                )
            }
            None => {}
        }
        let in_url = url
            .query_pairs()
            .map(|(_, value)| value.into_owned())
            .chain(url.password().map(str::to_owned));
        let secrets = in_url
            .chain(key.map(|(_, key)| key))
            .filter(|secret| secret.len() >= SHORTEST_SECRET)
            .collect();

        let mut client = Client::builder()
            .default_headers(headers)
            .user_agent(concat!("optotype/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(transport.timeout.min(Duration::from_secs(20)))
            // A redirect would carry the key to another host, and a hidden retry would go unlogged.
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            client = client.no_proxy();
        }
        Ok(Self {
            client: client.build().map_err(|cause| {
                Error::Unavailable(format!("no HTTP client could be made: {}", causes(&cause)))
            })?,
            says_max_tokens: AtomicBool::new(url.host_str() != Some("api.openai.com")),
            timeout: transport.timeout,
            name: name.to_owned(),
            spec: spec.clone(),
            vendor,
            url,
            key_variable,
            secrets,
        })
    }

    /// Servers quote keys back in errors, so nothing they send is kept before it has been through this.
    fn redact(&self, text: String) -> String {
        self.secrets
            .iter()
            .fold(text, |text, secret| text.replace(secret, "[redacted]"))
    }

    fn post(&self, body: &Value) -> Result<(u16, HeaderMap, String), Failure> {
        let lost = |cause: &dyn std::error::Error, maybe_billed: bool| Failure {
            message: self.redact(format!(
                "no reply from {}: {}",
                self.url.origin().ascii_serialization(),
                causes(cause)
            )),
            next: Next::Retry(None),
            maybe_billed,
        };
        // Set on the request, the time-out also bounds a body that trickles in.
        let response = self
            .client
            .post(self.url.clone())
            .timeout(self.timeout)
            .body(body.to_string())
            .send();
        let response = response
            .map_err(reqwest::Error::without_url)
            .map_err(|cause| lost(&cause, !cause.is_connect()))?;
        let (status, headers, mut bytes) = (
            response.status().as_u16(),
            response.headers().clone(),
            Vec::new(),
        );
        response
            .take(MOST_REPLY_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|cause| lost(&cause, true))?;
        Ok((
            status,
            headers,
            self.redact(String::from_utf8_lossy(&bytes).into_owned()),
        ))
    }
}

fn causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}

impl Model for Hosted {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        let says_max_tokens = self.says_max_tokens.load(Relaxed);
        let cap = if says_max_tokens {
            "max_tokens"
        } else {
            "max_completion_tokens"
        };
        let (body, parse): (_, fn(&Value) -> Option<Reply>) = match self.vendor {
            Vendor::OpenAi | Vendor::OpenRouter => (
                openai::build(&self.name, &self.spec, request, cap),
                openai::parse,
            ),
            Vendor::Anthropic => (
                anthropic::build(&self.name, &self.spec, request),
                anthropic::parse,
            ),
            Vendor::Gemini => (gemini::build(&self.spec, request), gemini::parse),
        };
        let (status, headers, text) = self.post(&body)?;
        let json: Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        if let Some(mut failure) =
            failure::diagnose(status, &headers, &json, &text, self.key_variable)
        {
            let about_cap = matches!(self.vendor, Vendor::OpenAi | Vendor::OpenRouter)
                && failure::refuses_parameter(&text, cap);
            if about_cap && failure.next == Next::Skip {
                self.says_max_tokens.store(!says_max_tokens, Relaxed);
                failure.next = Next::Retry(Some(Duration::ZERO));
            }
            return Err(failure);
        }
        parse(&json).ok_or_else(|| Failure {
            message: format!(
                "HTTP {status} with a body that is not this API's reply: {}",
                failure::excerpt(&text)
            ),
            next: Next::Retry(None),
            maybe_billed: true,
        })
    }
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Sets a field only if there is a value, since APIs differ on what null means.
fn set_if(object: &mut Value, field: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        object[field] = value.into();
    }
}

#[cfg(test)]
mod tests;
