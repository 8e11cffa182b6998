//! One file a vendor: its hosts, variables and keys, and any format of its own, as a client
//! speaks it and as the stand-in does.

mod interactions;
#[cfg(test)]
mod tests;

use super::table::table_of_files;
use super::vendor::{Client, Vendor};
use super::wire::Api;

table_of_files! {
    pub VENDORS: Vendor = VENDOR in
    openai,
    anthropic,
    gemini,
    openrouter,
    azure,
    vertex,
    bedrock,
    ollama,
    groq,
    midscene,
}

pub fn apis() -> impl Iterator<Item = Api> {
    VENDORS.iter().flat_map(|vendor| vendor.apis).copied()
}

/// Those that `--model` can name.
pub fn hosted() -> impl Iterator<Item = (&'static Vendor, &'static Client)> {
    VENDORS
        .iter()
        .filter_map(|it| Some((it, it.client.as_ref()?)))
}

pub fn named(name: &str) -> Option<&'static Vendor> {
    let mut vendors = hosted().map(|(vendor, _)| vendor);
    vendors.find(|vendor| vendor.name.eq_ignore_ascii_case(name.trim()))
}

/// As in "openai/NAME or azure/DEPLOYMENT".
pub fn spellings() -> String {
    let each = hosted().map(|(vendor, client)| format!("{vendor}/{}", client.placeholder));
    listed(each, "or")
}

/// As in "openai/ and azure/".
pub fn taking(setting: &str) -> String {
    let vendors = VENDORS.iter().filter(|vendor| vendor.takes(setting));
    listed(vendors.map(|vendor| format!("{vendor}/")), "and")
}

fn listed(words: impl Iterator<Item = String>, conjunction: &str) -> String {
    let all = Vec::from_iter(words).join(", ");
    match all.rsplit_once(", ") {
        Some((others, last)) => format!("{others} {conjunction} {last}"),
        None => all,
    }
}
