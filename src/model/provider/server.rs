//! What a server takes, whichever of its models is asked.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    /// As a sentence names it.
    pub name: String,
    /// Regular expressions, for a model's name, its rule's name and the API that is called.
    pub(super) models: Option<String>,
    pub(super) rules: Option<String>,
    pub(super) apis: Option<String>,
    /// Those only suggest that this is the server.
    #[serde(default)]
    pub guessed: bool,
    /// Empty if they are not known.
    #[serde(default)]
    pub formats: Vec<String>,
    pub max_request_bytes: Option<usize>,
    #[serde(rename = "date")]
    _date: String,
    #[serde(rename = "source")]
    _source: String,
}

impl Server {
    pub fn takes(&self, format: &str) -> bool {
        let mut listed = self.formats.iter();
        self.formats.is_empty() || listed.any(|listed| listed.eq_ignore_ascii_case(format))
    }
}
