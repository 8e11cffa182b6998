//! What a vendor's file says of it, and the one rule for where its keys may go.

use std::fmt;
use std::sync::Arc;

use optotype_base::pattern;
use regex::Regex;
use reqwest::Url;

use super::dialect::{Dialect, Opening};
use super::variables::{Variable, address_in};
use super::wire::Api;

/// A key is not left unset, since a client would then not start, or would look for one elsewhere.
pub const DUMMY_KEY: &str = "optotype-dummy-key";
pub const BEARER: KeyHeader = ("authorization", "Bearer ");

/// A header's name, and what goes before the key in it.
pub type KeyHeader = (&'static str, &'static str);

#[derive(Debug)]
pub struct Vendor {
    /// As in `--model NAME/...`, in lower case.
    pub name: &'static str,
    /// A pattern for the names of its own hosts.
    pub hosts: Option<&'static str>,
    /// The variables that move its clients, its own SDK's first, each with the path that they
    /// expect a base URL to have.
    pub addresses: &'static [(&'static str, &'static str)],
    /// Its clients do not start without one of these. The first is the usual one.
    pub keys: &'static [&'static str],
    /// Its clients send these too, if they are set.
    pub other_secrets: &'static [&'static str],
    /// How its keys begin, and no other vendor's.
    pub key_prefixes: &'static [&'static str],
    pub kind: Kind,
    /// What stops its clients from finding a login in a file or on the machine.
    pub login: &'static [(&'static str, Hidden)],
    /// The formats of its own. The stand-in serves each.
    pub apis: &'static [Api],
    /// `None` if `--model` cannot name it.
    pub client: Option<Client>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    OpenAi,
    /// OpenAI's clients call it too.
    LikeOpenAi,
    /// Its clients may sign in with a token that is in no variable.
    Cloud,
    /// A framework, which speaks to any of the others.
    Framework,
    Other,
}

/// What a variable is set to, to hide a login.
#[derive(Debug)]
pub enum Hidden {
    Is(&'static str),
    /// A path at which there is nothing.
    Nowhere,
    /// The same, for a client that would warn of the variable: only if there is a login to hide.
    NowhereIf(fn() -> bool),
    Unset,
}

/// How our own client calls a vendor.
#[derive(Debug)]
pub struct Client {
    /// `None` where each customer has their own.
    pub address: Option<&'static str>,
    /// Added to a base URL that has no path.
    pub version: &'static str,
    /// Whether the first of the vendor's `addresses` moves us too.
    pub follows_variable: bool,
    /// What stands for a model's name in help and errors.
    pub placeholder: &'static str,
    /// Those that it takes of `api`, `detail` and `media-resolution`.
    pub settings: &'static [&'static str],
    /// Carries the vendor's usual key.
    pub key_header: KeyHeader,
    /// A variable that is used in that key's place, if it is set.
    pub preferred_key: Option<(&'static str, KeyHeader)>,
    /// Variables that go where the key goes, each with its header.
    pub key_companions: &'static [(&'static str, &'static str)],
    /// A variable with more of those headers, one a line.
    pub listed_headers: Option<&'static str>,
    /// Sent to any server.
    pub headers: &'static [(&'static str, &'static str)],
    pub first_dialect: fn(&Opening) -> Arc<dyn Dialect>,
}

impl Client {
    pub const fn new(first_dialect: fn(&Opening) -> Arc<dyn Dialect>) -> Self {
        Self {
            address: None,
            version: "/v1",
            follows_variable: true,
            placeholder: "NAME",
            settings: &[],
            key_header: BEARER,
            preferred_key: None,
            key_companions: &[],
            listed_headers: None,
            headers: &[],
            first_dialect,
        }
    }
}

impl Vendor {
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            hosts: None,
            addresses: &[],
            keys: &[],
            other_secrets: &[],
            key_prefixes: &[],
            kind: Kind::Other,
            login: &[],
            apis: &[],
            client: None,
        }
    }

    /// Whether its keys may go to this server: its own host, or one that its base-URL variables
    /// name. `variables` are those among which the keys were found.
    pub fn is_at_home(&self, server: &Url, variables: &[Variable]) -> bool {
        let mut named = self.addresses_in(variables);
        self.owns(server) || named.any(|address| is_same_server(&address, server))
    }

    pub fn addresses_in(&self, variables: &[Variable]) -> impl Iterator<Item = Url> {
        let addresses = self.addresses.iter();
        addresses.filter_map(|(name, _)| address_in(variables, name))
    }

    fn owns(&self, server: &Url) -> bool {
        let host = server.host_str().unwrap_or_default();
        self.hosts.is_some_and(|hosts| {
            let whole = Regex::new(&format!("^(?:{hosts})$")).expect("the pattern is valid");
            server.scheme() == "https" && server.port().is_none() && whole.is_match(host)
        })
    }

    pub fn secrets(&self) -> impl Iterator<Item = &'static str> {
        let client = self.client.as_ref();
        let preferred = client.and_then(|it| it.preferred_key).map(|(name, _)| name);
        let listed = client.and_then(|it| it.listed_headers);
        let others = self.keys.iter().chain(self.other_secrets).copied();
        others.chain(preferred).chain(listed)
    }

    pub fn takes(&self, setting: &str) -> bool {
        let client = self.client.as_ref();
        client.is_some_and(|it| it.settings.contains(&setting))
    }
}

/// Another scheme or port is another server.
pub fn is_same_server(one: &Url, other: &Url) -> bool {
    let place = |url: &Url| {
        let origin = url.origin().ascii_serialization();
        pattern!(r"//localhost(:|$)")
            .replace(&origin, "//127.0.0.1$1")
            .into_owned()
    };
    place(one) == place(other)
}

impl PartialEq for Vendor {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
