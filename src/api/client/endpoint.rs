//! Where a vendor's API is, and the headers that open it.

use optotype_base::error::{Result, reject};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};

use super::keys::Credentials;
use crate::api::header::Header;
use crate::api::variables::{self, value_in};
use crate::api::vendor::{Client, Vendor};
use crate::api::vendors;
use crate::api::wire::Api;
use crate::model::transport::Transport;
use crate::secrets::{SentSecrets, remember_addresses_in};

pub struct Endpoint {
    /// It ends where the routes begin.
    pub base: Url,
    /// The API whose route the base URL ended with.
    pub named_api: Option<Api>,
    pub headers: HeaderMap,
    /// What to tell the user if the server denies us.
    pub advice_if_denied: String,
    /// The key, the headers' values, and whatever in the URL may be a key.
    pub secrets: SentSecrets,
}

impl Endpoint {
    pub fn new(
        vendor: &Vendor,
        client: &Client,
        model: &str,
        transport: &Transport,
    ) -> Result<Self> {
        let variables = variables::inherited();
        let (variable, expected_path) = vendor.addresses[0];
        let in_environment = value_in(&variables, variable).filter(|_| client.follows_variable);
        let moved_to = transport.base_url.as_deref().or(in_environment);
        remember_addresses_in(moved_to.unwrap_or_default());
        let Some(address) = moved_to.or(client.address) else {
            reject!("{variable} is not set; export it, or give --base-url");
        };
        let mut base = parse_address(address)?;
        let named_api = take_route(&mut base, model);
        // An SDK that expects no version in its variable adds one to whatever path that has.
        let is_a_prefix =
            transport.base_url.is_none() && expected_path.is_empty() && named_api.is_none();
        let path = base.path().trim_end_matches('/').to_owned();
        if path.is_empty() || (is_a_prefix && !path.ends_with(client.version)) {
            base.set_path(&format!("{path}{}", client.version));
        }

        let credentials =
            Credentials::for_server(&base, vendor, client, &variables, &transport.headers)?;
        if credentials.source.is_none() && moved_to.is_none() {
            reject!(
                "{} is not set; export your key, or give --base-url for a server that needs none",
                vendor.keys[0]
            );
        }
        Ok(Self {
            secrets: secrets_in(&base, &credentials.headers),
            base,
            named_api,
            advice_if_denied: credentials.advice_if_denied,
            headers: header_map(client, credentials.headers),
        })
    }

    pub fn url_of(&self, route: &str) -> Url {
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
fn take_route(base: &mut Url, model: &str) -> Option<Api> {
    let path = base.path().trim_end_matches('/').to_owned();
    let mut apis = vendors::hosted().flat_map(|(vendor, _)| vendor.apis);
    let found = apis.find_map(|&api| Some((api, path.strip_suffix(&api.route_for(model))?)));
    base.set_path(found.map_or(&path, |(_, start)| start));
    found.map(|(api, _)| api)
}

/// A later header replaces an earlier one of the same name.
fn header_map(client: &Client, given: Vec<Header>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert("content-type", HeaderValue::from_static("application/json"));
    for &(name, value) in client.headers {
        headers.insert(name, HeaderValue::from_static(value));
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
