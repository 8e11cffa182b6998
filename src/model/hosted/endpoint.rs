//! Where a vendor's API is, and the key that opens it.

use optotype_base::error::{Result, reject};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};

use crate::schema::model::Vendor;
use crate::schema::secrets::{SHORTEST_KEY, remember, remember_addresses_in};

pub struct Endpoint {
    pub url: Url,
    pub headers: HeaderMap,
    /// The environment variable that the key is in, or should be.
    pub key_variable: &'static str,
    /// The key, and whatever in the URL may be one.
    pub secrets: Vec<String>,
}

impl Endpoint {
    pub fn new(vendor: Vendor, model: &str, base_url: Option<&str>) -> Result<Self> {
        let api = VendorApi::of(vendor, model);
        let mut base_url = base_url.map(str::to_owned);
        if base_url.is_none() && vendor == Vendor::OpenAi {
            base_url = variable("OPENAI_BASE_URL");
        }
        remember_addresses_in(base_url.as_deref().unwrap_or_default());
        let url = api.url_under(base_url.as_deref().unwrap_or(api.home))?;

        let mut headers = HeaderMap::new();
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        if vendor == Vendor::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        let mut secrets = possible_secrets_in(&url);
        let key_variable = api.key_variable();
        if let Some(key) = variable(key_variable) {
            let Some(value) = api.key_header_value(&key) else {
                reject!("{key_variable} holds characters that no key has; set it again");
            };
            headers.insert(api.key_header, value);
            remember(&key);
            secrets.push(key);
        } else if base_url.is_none() {
            reject!(
                "{key_variable} is not set; export your key, \
                 or give --base-url for a server that needs none"
            );
        }
        // Anything shorter is a placeholder such as `EMPTY`.
        secrets.retain(|secret| secret.len() >= SHORTEST_KEY);
        Ok(Self {
            url,
            headers,
            key_variable,
            secrets,
        })
    }
}

/// What a vendor's documentation says about reaching it.
struct VendorApi {
    home: &'static str,
    /// Added to a base URL that has no path.
    version: &'static str,
    route: String,
    key_header: &'static str,
    usual_key_variable: &'static str,
    /// Wins over the usual one if it is set.
    other_key_variable: Option<&'static str>,
}

impl VendorApi {
    fn of(vendor: Vendor, model: &str) -> Self {
        match vendor {
            Vendor::OpenAi => Self {
                home: "https://api.openai.com",
                version: "/v1",
                route: "chat/completions".into(),
                key_header: "authorization",
                usual_key_variable: "OPENAI_API_KEY",
                other_key_variable: None,
            },
            Vendor::OpenRouter => Self {
                home: "https://openrouter.ai",
                version: "/api/v1",
                usual_key_variable: "OPENROUTER_API_KEY",
                ..Self::of(Vendor::OpenAi, model)
            },
            Vendor::Anthropic => Self {
                home: "https://api.anthropic.com",
                version: "/v1",
                route: "messages".into(),
                key_header: "x-api-key",
                usual_key_variable: "ANTHROPIC_API_KEY",
                other_key_variable: None,
            },
            Vendor::Gemini => Self {
                home: "https://generativelanguage.googleapis.com",
                version: "/v1beta",
                route: format!(
                    "models/{}:generateContent",
                    model.trim_start_matches("models/")
                ),
                key_header: "x-goog-api-key",
                usual_key_variable: "GEMINI_API_KEY",
                other_key_variable: Some("GOOGLE_API_KEY"),
            },
        }
    }

    /// A base URL may end at its host, at the API's version, or with the whole route.
    fn url_under(&self, base_url: &str) -> Result<Url> {
        let mut url = match Url::parse(base_url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => reject!(
                "the base URL is not an http(s) address; \
                 write it as in --base-url http://127.0.0.1:8000/v1"
            ),
        };
        let route = format!("/{}", self.route);
        let given = url.path().trim_end_matches('/').trim_end_matches(&route);
        let prefix = if given.is_empty() {
            self.version
        } else {
            given
        };
        url.set_path(&format!("{prefix}{route}"));
        Ok(url)
    }

    fn key_variable(&self) -> &'static str {
        match self.other_key_variable {
            Some(other) if variable(other).is_some() => other,
            _ => self.usual_key_variable,
        }
    }

    /// `None` if no header can hold this key.
    fn key_header_value(&self, key: &str) -> Option<HeaderValue> {
        let scheme = if self.key_header == "authorization" {
            "Bearer "
        } else {
            ""
        };
        let mut value = HeaderValue::from_str(&format!("{scheme}{key}")).ok()?;
        value.set_sensitive(true);
        Some(value)
    }
}

/// `None` if it is unset or blank.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    (!value.is_empty()).then(|| value.to_owned())
}

fn possible_secrets_in(url: &Url) -> Vec<String> {
    let in_query = url.query_pairs().map(|(_, value)| value.into_owned());
    let decoded = |password| {
        percent_decode_str(password)
            .decode_utf8_lossy()
            .into_owned()
    };
    let password = url.password().map(decoded);
    in_query.chain(password).collect()
}
