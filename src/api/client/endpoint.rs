//! Where a vendor's API is, and the headers that open it.

use optotype_base::error::{Result, reject};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};

use super::dialect::Api;
use super::home::Home;
use super::keys::Credentials;
use crate::api::header::Header;
use crate::model::spec::{OpenAiApi, Vendor};
use crate::model::transport::Transport;
use crate::secrets::{SentSecrets, remember_addresses_in};

const CHAT: &str = "/chat/completions";
const RESPONSES: &str = "/responses";
const MESSAGES: &str = "/messages";

pub struct Endpoint {
    /// It ends where the routes begin.
    pub base: Url,
    gemini_route: String,
    /// The API whose route the base URL ended with.
    pub named_api: Option<OpenAiApi>,
    pub is_openais_own: bool,
    pub headers: HeaderMap,
    /// What to tell the user if the server denies us.
    pub advice_if_denied: String,
    /// The key, the headers' values, and whatever in the URL may be a key.
    pub secrets: SentSecrets,
}

impl Endpoint {
    pub fn new(vendor: Vendor, model: &str, transport: &Transport) -> Result<Self> {
        let home = Home::of(vendor);
        let moved_to = transport.base_url.clone().or_else(|| home.in_environment());
        remember_addresses_in(moved_to.as_deref().unwrap_or_default());
        let Some(address) = moved_to.as_deref().or(home.address) else {
            reject!("AZURE_OPENAI_ENDPOINT is not set; export it, or give --base-url");
        };
        let mut base = parse_address(address)?;
        let model = model.trim_start_matches("models/");
        let gemini_route = format!("/models/{model}:generateContent");
        let route = take_route(&mut base, &[CHAT, RESPONSES, MESSAGES, &gemini_route]);
        let is_a_prefix = transport.base_url.is_none() && home.variable_lacks_version;
        home.add_version(&mut base, is_a_prefix && route.is_none());

        let credentials = Credentials::for_server(&base, vendor, &transport.headers)?;
        if credentials.source.is_none() && moved_to.is_none() {
            reject!(
                "{} is not set; export your key, or give --base-url for a server that needs none",
                credentials.usual_variable()
            );
        }
        let secrets = secrets_in(&base, &credentials.headers);
        Ok(Self {
            named_api: match route {
                Some(CHAT) => Some(OpenAiApi::Chat),
                Some(RESPONSES) => Some(OpenAiApi::Responses),
                _ => None,
            },
            is_openais_own: vendor == Vendor::Azure || base.host_str() == Some("api.openai.com"),
            base,
            gemini_route,
            advice_if_denied: credentials.advice_if_denied(),
            headers: header_map(vendor, credentials.headers),
            secrets,
        })
    }

    pub fn url_of(&self, api: Api) -> Url {
        let route = match api {
            Api::Chat(_) => CHAT,
            Api::Responses => RESPONSES,
            Api::Messages(_) => MESSAGES,
            Api::GenerateContent => &self.gemini_route,
        };
        let mut url = self.base.clone();
        url.set_path(&format!("{}{route}", self.base.path()));
        url
    }
}

fn parse_address(address: &str) -> Result<Url> {
    match Url::parse(address) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => reject!(
            "the base URL is not an http(s) address; \
             write it as in --base-url http://127.0.0.1:8000/v1"
        ),
    }
}

/// A base URL may end at its host, at the API's version, or with a whole route, which is taken off.
fn take_route<'a>(base: &mut Url, routes: &[&'a str]) -> Option<&'a str> {
    let path = base.path().trim_end_matches('/').to_owned();
    let route = routes.iter().copied().find(|route| path.ends_with(route));
    base.set_path(&path[..path.len() - route.map_or(0, str::len)]);
    route
}

/// A later header replaces an earlier one of the same name.
fn header_map(vendor: Vendor, given: Vec<Header>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert("content-type", HeaderValue::from_static("application/json"));
    if vendor == Vendor::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    for header in given {
        headers.insert(header.name, header.value);
    }
    headers
}

fn secrets_in(url: &Url, headers: &[Header]) -> SentSecrets {
    let mut secrets = SentSecrets::default();
    for header in headers {
        for part in header.secrets() {
            if header.is_key() {
                secrets.add_key(&part);
            } else {
                secrets.add_possible_key(&part);
            }
        }
    }
    for (_, value) in url.query_pairs() {
        secrets.add_possible_key(&value);
    }
    // With no password, the name is a token.
    let login = url.password().unwrap_or(url.username());
    secrets.add_key(&percent_decode_str(login).decode_utf8_lossy());
    secrets
}
