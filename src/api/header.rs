//! An HTTP header of the user's own. Its value is a secret, whatever its name.

use optotype_base::error::{Result, reject};
use optotype_base::pattern;
use reqwest::header::{HeaderName, HeaderValue};

use crate::secrets::remember;

/// The HTTP client works these out, and a wrong one would garble every request.
const NOT_OURS_TO_SET: [&str; 2] = ["content-length", "transfer-encoding"];

#[derive(Clone, Debug)]
pub struct Header {
    pub name: HeaderName,
    pub value: HeaderValue,
}

impl Header {
    /// `None` if HTTP cannot carry it.
    pub fn new(name: &str, value: &str) -> Option<Self> {
        let mut header = Self {
            name: name.parse().ok()?,
            value: value.parse().ok()?,
        };
        header.value.set_sensitive(true);
        header.secrets().for_each(|secret| remember(&secret));
        Some(header)
    }

    /// Reads `Name: value`. An error names the `source`, and never quotes the text.
    pub fn parse(text: &str, source: &str) -> Result<Self> {
        let parts = text.split_once(':');
        let Some(header) = parts.and_then(|(name, value)| Self::new(name.trim(), value.trim()))
        else {
            reject!("{source} is not a header; write it on one line, as in 'X-Team: agents'");
        };
        if header.value.is_empty() {
            reject!(
                "{source} gives `{}` no value; if that came from a variable, set it",
                header.name
            );
        }
        if NOT_OURS_TO_SET.contains(&header.name.as_str()) {
            reject!("{source} cannot set `{}`; remove it", header.name);
        }
        Ok(header)
    }

    /// Whether its name says that it carries a credential.
    pub fn is_key(&self) -> bool {
        let name = pattern!("(?:auth|authorization|cookie|key|password|secret|token)$");
        name.is_match(self.name.as_str())
    }

    /// The value, and each part that a server might quote alone, as the token of `Bearer token`.
    pub fn secrets(&self) -> impl Iterator<Item = String> + use<> {
        let value = String::from_utf8_lossy(self.value.as_bytes());
        let parts = value.split([' ', ';', ',']);
        let parts = parts.flat_map(|part| [part, part.split_once('=').map_or("", |pair| pair.1)]);
        let mut secrets = vec![value.to_string()];
        secrets.extend(parts.map(str::to_owned));
        secrets.into_iter()
    }
}
