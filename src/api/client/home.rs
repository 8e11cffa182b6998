//! Where each vendor's API is, and so where its keys may go.

use reqwest::Url;

use crate::model::spec::Vendor;

/// What a vendor's documentation and SDK say about finding it.
pub struct Home {
    /// `None` where each customer has their own.
    pub address: Option<&'static str>,
    /// The vendor's own API is at these hosts, and at those below them, such as a region's.
    domains: &'static [&'static str],
    /// Added to a base URL that has no path.
    version: &'static str,
    /// Moves the vendor's own SDK.
    pub variable: Option<&'static str>,
    /// That SDK adds the version to whatever path the variable has.
    pub variable_lacks_version: bool,
}

impl Home {
    pub fn of(vendor: Vendor) -> Self {
        match vendor {
            Vendor::OpenAi => Self {
                address: Some("https://api.openai.com"),
                domains: &["api.openai.com"],
                version: "/v1",
                variable: Some("OPENAI_BASE_URL"),
                variable_lacks_version: false,
            },
            Vendor::Azure => Self {
                address: None,
                domains: &[
                    "openai.azure.com",
                    "cognitiveservices.azure.com",
                    "services.ai.azure.com",
                ],
                version: "/openai/v1",
                variable: Some("AZURE_OPENAI_ENDPOINT"),
                variable_lacks_version: true,
            },
            Vendor::OpenRouter => Self {
                address: Some("https://openrouter.ai"),
                domains: &["openrouter.ai"],
                version: "/api/v1",
                variable: None,
                variable_lacks_version: false,
            },
            Vendor::Anthropic => Self {
                address: Some("https://api.anthropic.com"),
                domains: &["api.anthropic.com"],
                version: "/v1",
                variable: Some("ANTHROPIC_BASE_URL"),
                variable_lacks_version: true,
            },
            Vendor::Gemini => Self {
                address: Some("https://generativelanguage.googleapis.com"),
                domains: &["generativelanguage.googleapis.com"],
                version: "/v1beta",
                variable: Some("GOOGLE_GEMINI_BASE_URL"),
                variable_lacks_version: true,
            },
        }
    }

    pub fn in_environment(&self) -> Option<String> {
        variable(self.variable?)
    }

    /// Whether the vendor's keys were set up for this server. Another scheme or port is another
    /// server.
    pub fn includes(&self, server: &Url) -> bool {
        let named = self.in_environment().and_then(|url| Url::parse(&url).ok());
        self.is_vendors_own(server) || named.is_some_and(|url| url.origin() == server.origin())
    }

    fn is_vendors_own(&self, server: &Url) -> bool {
        let host = format!(".{}", server.host_str().unwrap_or_default());
        let is_within = |domain: &&str| host.ends_with(&format!(".{domain}"));
        server.scheme() == "https" && server.port().is_none() && self.domains.iter().any(is_within)
    }

    pub fn add_version(&self, base: &mut Url, is_a_prefix: bool) {
        let path = base.path().trim_end_matches('/').to_owned();
        if path.is_empty() || (is_a_prefix && !path.ends_with(self.version)) {
            base.set_path(&format!("{path}{}", self.version));
        }
    }
}

/// `None` if it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    (!value.is_empty()).then(|| value.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_vendors_own_hosts_over_https_are_its_own() {
        for (vendor, server, is_own) in [
            (Vendor::OpenAi, "https://api.openai.com:443/v1", true),
            (Vendor::OpenAi, "https://eu.api.openai.com/v1", true),
            (Vendor::Azure, "https://ours.openai.azure.com", true),
            (Vendor::OpenAi, "http://api.openai.com/v1", false),
            (Vendor::OpenAi, "https://api.openai.com:8443", false),
            (Vendor::OpenAi, "https://api.openai.com.example", false),
            (Vendor::OpenAi, "https://api.openai.com@example", false),
            (Vendor::OpenAi, "https://openrouter.ai/api/v1", false),
            (Vendor::OpenRouter, "https://myopenrouter.ai", false),
        ] {
            let url = server.parse().unwrap();
            assert_eq!(Home::of(vendor).is_vendors_own(&url), is_own, "{server}");
        }
    }
}
