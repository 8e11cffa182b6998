//! The key and the other headers that a vendor's SDK takes from the environment.

use optotype_base::error::{Result, reject};
use reqwest::Url;

use crate::api::header::Header;
use crate::api::variables::{Variable, value_in};
use crate::api::vendor::{Client, KeyHeader, Vendor};

pub struct Credentials {
    /// The user's own come last.
    pub headers: Vec<Header>,
    /// Where the key came from. `None` if none is sent.
    pub source: Option<&'static str>,
    pub advice_if_denied: String,
}

impl Credentials {
    /// A server that the vendor's variables were not set up for gets only `from_flags`.
    pub fn for_server(
        server: &Url,
        vendor: &Vendor,
        client: &Client,
        variables: &[Variable],
        from_flags: &[Header],
    ) -> Result<Self> {
        let is_home = vendor.is_at_home(server, variables);
        let variables = if is_home { variables } else { &[] };
        let usual = (vendor.keys[0], client.key_header);
        let mut keys = client.preferred_key.into_iter().chain([usual]);
        let key = keys.find(|(name, _)| value_in(variables, name).is_some());
        let companions = client
            .key_companions
            .iter()
            .map(|&(name, header)| (name, (header, "")));

        let mut headers = Vec::new();
        for (name, header) in key.into_iter().chain(companions) {
            headers.extend(header_from(variables, name, header)?);
        }
        if let Some(name) = client.listed_headers {
            let listed = value_in(variables, name).unwrap_or_default();
            for line in listed.lines().filter(|line| !line.trim().is_empty()) {
                headers.push(Header::parse(line, &format!("a line of {name}"))?);
            }
        }
        let source = match key {
            _ if from_flags.iter().any(Header::is_key) => Some("--header"),
            Some((name, _)) => Some(name),
            None => client
                .listed_headers
                .filter(|_| headers.iter().any(Header::is_key)),
        };
        headers.extend_from_slice(from_flags);
        let advice_if_denied = match source {
            Some(source) => format!("the key was rejected; check {source}"),
            None => how_to_send_a_key(vendor, client, is_home),
        };
        Ok(Self {
            headers,
            source,
            advice_if_denied,
        })
    }
}

fn how_to_send_a_key(vendor: &Vendor, client: &Client, is_home: bool) -> String {
    const NONE_SENT: &str = "the server wants a key, and was sent none";
    let key = vendor.keys[0];
    if is_home {
        return format!("{NONE_SENT}; set {key}");
    }
    let (header, scheme) = client.key_header;
    let (variable, _) = vendor.addresses[0];
    format!(
        "{NONE_SENT}; give it one with --header \"{header}: {scheme}$KEY\". \
         {key} goes only to its vendor, or to the server that {variable} names"
    )
}

fn header_from(
    variables: &[Variable],
    name: &str,
    (header, scheme): KeyHeader,
) -> Result<Option<Header>> {
    let Some(value) = value_in(variables, name) else {
        return Ok(None);
    };
    match Header::new(header, &format!("{scheme}{value}")) {
        Some(header) => Ok(Some(header)),
        None => reject!("{name} holds characters that no key has; set it again"),
    }
}
