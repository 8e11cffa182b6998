//! The keys and other headers that each vendor's SDK takes from the environment.

use optotype_base::error::{Result, reject};
use reqwest::Url;

use super::home::{Home, variable};
use crate::api::header::Header;
use crate::model::spec::Vendor;

/// The variable, the header that it fills, and what goes before its value.
type Source = (&'static str, &'static str, &'static str);

const BEARER: &str = "Bearer ";
const LISTED_HEADERS: &str = "ANTHROPIC_CUSTOM_HEADERS";

pub struct Credentials {
    /// The user's own come last.
    pub headers: Vec<Header>,
    /// Where the key came from. `None` if none is sent.
    pub source: Option<&'static str>,
    vendor: Vendor,
    /// The server is one that the vendor's variables were set up for.
    is_home: bool,
}

/// The first that is set is used. The last is the usual one.
fn keys_of(vendor: Vendor) -> &'static [Source] {
    match vendor {
        Vendor::OpenAi => &[("OPENAI_API_KEY", "authorization", BEARER)],
        Vendor::OpenRouter => &[("OPENROUTER_API_KEY", "authorization", BEARER)],
        Vendor::Azure => &[
            ("AZURE_OPENAI_AD_TOKEN", "authorization", BEARER),
            ("AZURE_OPENAI_API_KEY", "api-key", ""),
        ],
        Vendor::Anthropic => &[
            ("ANTHROPIC_AUTH_TOKEN", "authorization", BEARER),
            ("ANTHROPIC_API_KEY", "x-api-key", ""),
        ],
        Vendor::Gemini => &[
            ("GOOGLE_API_KEY", "x-goog-api-key", ""),
            ("GEMINI_API_KEY", "x-goog-api-key", ""),
        ],
    }
}

impl Credentials {
    /// A server that the vendor's variables were not set up for gets only `from_flags`.
    pub fn for_server(server: &Url, vendor: Vendor, from_flags: &[Header]) -> Result<Self> {
        let is_home = Home::of(vendor).includes(server);
        let mut headers = Vec::new();
        let mut source = None;
        if is_home {
            let mut keys = keys_of(vendor).iter();
            if let Some(&key) = keys.find(|(name, ..)| variable(name).is_some()) {
                headers.extend(header_from(key)?);
                source = Some(key.0);
            }
            headers.extend(other_headers(vendor)?);
        }
        if source.is_none() && headers.iter().any(Header::is_key) {
            source = Some(LISTED_HEADERS);
        }
        if from_flags.iter().any(Header::is_key) {
            source = Some("--header");
        }
        headers.extend_from_slice(from_flags);
        Ok(Self {
            headers,
            source,
            vendor,
            is_home,
        })
    }

    pub fn usual_variable(&self) -> &'static str {
        self.usual_key().0
    }

    fn usual_key(&self) -> Source {
        let keys = keys_of(self.vendor);
        keys[keys.len() - 1]
    }

    pub fn advice_if_denied(&self) -> String {
        const NONE_SENT: &str = "the server wants a key, and was sent none";
        let (key, header, scheme) = self.usual_key();
        if let Some(source) = self.source {
            return format!("the key was rejected; check {source}");
        }
        if self.is_home {
            return format!("{NONE_SENT}; set {key}");
        }
        let or_named = match Home::of(self.vendor).variable {
            Some(variable) => format!(", or to the server that {variable} names"),
            None => String::new(),
        };
        format!(
            "{NONE_SENT}; give it one with --header \"{header}: {scheme}$KEY\". \
             {key} goes only to its vendor{or_named}"
        )
    }
}

fn other_headers(vendor: Vendor) -> Result<Vec<Header>> {
    let mut headers = Vec::new();
    if vendor == Vendor::OpenAi {
        headers.extend(header_from(("OPENAI_ORG_ID", "openai-organization", ""))?);
        headers.extend(header_from(("OPENAI_PROJECT_ID", "openai-project", ""))?);
    } else if vendor == Vendor::Anthropic {
        let listed = variable(LISTED_HEADERS).unwrap_or_default();
        for line in listed.lines().filter(|line| !line.trim().is_empty()) {
            headers.push(Header::parse(line, &format!("a line of {LISTED_HEADERS}"))?);
        }
    }
    Ok(headers)
}

fn header_from((name, header, scheme): Source) -> Result<Option<Header>> {
    let Some(value) = variable(name) else {
        return Ok(None);
    };
    match Header::new(header, &format!("{scheme}{value}")) {
        Some(header) => Ok(Some(header)),
        None => reject!("{name} holds characters that no key has; set it again"),
    }
}
