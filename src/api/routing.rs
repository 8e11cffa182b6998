//! Which clients `--forward` takes over, and which keys may go to its server.

use std::path::Path;

use axum::http::{HeaderMap, HeaderName};
use optotype_base::pattern;
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::variables::{self, Variable, address_in};
use super::vendor::{Kind, Vendor, is_same_server};
use super::vendors::VENDORS;

pub struct Routing {
    /// The variables to point at us, each with the path that follows our origin.
    pub addresses: Vec<(&'static str, String)>,
    keys: Vec<KnownKey>,
    /// How the keys begin of the vendors that are set up for the server.
    welcome_prefixes: Vec<&'static str>,
}

struct KnownKey {
    value: String,
    variable: &'static str,
    vendor: &'static Vendor,
    belongs_here: bool,
}

/// A key that was taken out of a request.
#[derive(Clone, Copy)]
pub struct Withheld {
    /// `None` if it was known only by its look.
    variable: Option<&'static str>,
    vendor: &'static Vendor,
}

/// The user's variables, as they bear on one server.
struct Setup<'a> {
    server: &'a Url,
    variables: &'a [Variable],
}

impl Routing {
    /// For an agent that runs in `folder`.
    pub fn to(server: &Url, folder: &Path) -> Self {
        let mut variables = variables::inherited();
        let files = variables::env_files(folder);
        variables.extend(files.into_iter().flat_map(|file| file.variables));
        Self::with(server, &variables)
    }

    fn with(server: &Url, variables: &[Variable]) -> Self {
        let setup = Setup { server, variables };
        let moved = VENDORS.iter().filter(|vendor| setup.moves(vendor));
        let addresses = moved.flat_map(|vendor| setup.addresses_of(vendor));
        let at_home = VENDORS.iter().filter(|vendor| setup.is_home_of(vendor));
        Self {
            addresses: addresses.collect(),
            keys: VENDORS.iter().flat_map(|it| setup.keys_of(it)).collect(),
            welcome_prefixes: at_home.flat_map(|it| it.key_prefixes).copied().collect(),
        }
    }

    /// Takes out of a request each key that belongs elsewhere, and gives the last of them.
    pub fn screen(&self, headers: &mut HeaderMap, query: &mut Vec<&str>) -> Option<Withheld> {
        let mut withheld = None;
        let mut is_foreign = |text: &str| {
            let found = self.foreign(text);
            withheld = found.or(withheld);
            found.is_some()
        };
        let foreign: Vec<HeaderName> = headers
            .iter()
            .filter(|(_, value)| {
                let value = String::from_utf8_lossy(value.as_bytes());
                // A WebSocket's key may be one of a list of protocols.
                is_foreign(&value) || value.split(',').any(&mut is_foreign)
            })
            .map(|(name, _)| name.clone())
            .collect();
        for name in foreign {
            headers.remove(name);
        }
        query.retain(|pair| {
            let (_, value) = pair.split_once('=').unwrap_or_default();
            !is_foreign(&percent_decode_str(value).decode_utf8_lossy())
        });
        withheld
    }

    fn foreign(&self, text: &str) -> Option<Withheld> {
        let text = without_scheme(text);
        let mut known = self.keys.iter().filter(|key| key.value == text);
        let begins = |prefix: &&str| text.starts_with(prefix);
        if known.clone().any(|key| key.belongs_here) || self.welcome_prefixes.iter().any(begins) {
            return None;
        }
        if let Some(key) = known.next() {
            return Some(Withheld {
                variable: Some(key.variable),
                vendor: key.vendor,
            });
        }
        let issued_it = |vendor: &&Vendor| vendor.key_prefixes.iter().any(begins);
        VENDORS.iter().find(issued_it).map(|vendor| Withheld {
            variable: None,
            vendor,
        })
    }
}

fn without_scheme(value: &str) -> &str {
    let value = value.trim();
    let scheme = pattern!(r"(?i)^(bearer\s+|openai-insecure-api-key\.)").find(value);
    &value[scheme.map_or(0, |scheme| scheme.end())..]
}

impl Setup<'_> {
    fn is_home_of(&self, vendor: &Vendor) -> bool {
        vendor.is_at_home(self.server, self.variables)
    }

    /// If the server is some vendors' home, the others' clients go on calling their own.
    fn moves(&self, vendor: &Vendor) -> bool {
        let residents = Vec::from_iter(VENDORS.iter().filter(|it| self.is_home_of(it)));
        let takes_openais_clients = self.server.path().contains("/openai")
            || residents.iter().any(|it| it.kind == Kind::LikeOpenAi);
        let is_unset = vendor.addresses_in(self.variables).next().is_none();
        match vendor.kind {
            _ if self.is_home_of(vendor) => true,
            Kind::Cloud => false,
            _ if residents.is_empty() => true,
            Kind::OpenAi => is_unset && takes_openais_clients,
            Kind::Framework => is_unset,
            Kind::LikeOpenAi | Kind::Other => false,
        }
    }

    fn addresses_of(&self, vendor: &Vendor) -> Vec<(&'static str, String)> {
        let addresses = vendor.addresses.iter().map(|&(name, usual_path)| {
            // `--forward` may give only the host, and the variable the way to the API on it.
            let path = match address_in(self.variables, name) {
                Some(set) if is_same_server(&set, self.server) && self.server.path() == "/" => {
                    set.path().trim_end_matches('/').to_owned()
                }
                _ => usual_path.to_owned(),
            };
            (name, path)
        });
        addresses.collect()
    }

    fn keys_of(&self, vendor: &'static Vendor) -> Vec<KnownKey> {
        let belongs_here = self.is_home_of(vendor);
        let mut keys = Vec::new();
        for variable in vendor.secrets() {
            let set = self.variables.iter().filter(|it| it.name == variable);
            for line in set.flat_map(|it| it.value.lines()) {
                let value = match line.split_once(':') {
                    Some((_, value)) if variable.ends_with("_HEADERS") => value,
                    _ => line,
                };
                keys.push(KnownKey {
                    value: without_scheme(value).to_owned(),
                    variable,
                    vendor,
                    belongs_here,
                });
            }
        }
        keys.retain(|key| !key.value.is_empty());
        keys
    }
}

/// What to tell the user once the server has asked for a key.
pub fn how_to_give_a_key(withheld: Option<Withheld>) -> String {
    let Some(Withheld { variable, vendor }) = withheld else {
        return "Set your client's base-URL variable, such as OPENAI_BASE_URL, to the address that \
                --forward names, and its key variable, such as OPENAI_API_KEY, to that server's key."
            .into();
    };
    let (address, _) = vendor.addresses[0];
    let usual = vendor.secrets().next().unwrap_or_default();
    format!(
        "{} was not passed on, since it is set up for another host. To give this server a key, \
         set {address} to the address that --forward names, and {} to that server's key.",
        variable.unwrap_or("The agent's key"),
        variable.unwrap_or(usual)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn routing(server: &str, set: &[(&str, &str)]) -> Routing {
        let variables = set.iter().map(|&(name, value)| Variable {
            name: name.into(),
            value: value.into(),
        });
        Routing::with(&server.parse().unwrap(), &Vec::from_iter(variables))
    }

    fn path_for<'a>(routing: &'a Routing, variable: &str) -> Option<&'a str> {
        let found = routing.addresses.iter().find(|(name, _)| *name == variable);
        found.map(|(_, path)| path.as_str())
    }

    #[test]
    fn openais_clients_are_moved_to_the_vendors_that_take_them() {
        for (server, is_moved) in [
            ("https://openrouter.ai/api/v1", true),
            (
                "https://generativelanguage.googleapis.com/v1beta/openai",
                true,
            ),
            ("https://mine.openai.azure.com/openai/v1", true),
            ("https://generativelanguage.googleapis.com", false),
            ("https://api.anthropic.com", false),
        ] {
            let path = is_moved.then_some("/v1");
            assert_eq!(path_for(&routing(server, &[]), "OPENAI_BASE_URL"), path);
        }
        let azure = "https://mine.openai.azure.com";
        let named = routing(
            azure,
            &[("OPENAI_BASE_URL", &format!("{azure}/openai/v1/"))],
        );
        assert_eq!(path_for(&named, "OPENAI_BASE_URL"), Some("/openai/v1"));
    }

    #[test]
    fn a_clouds_clients_are_moved_only_to_that_cloud() {
        let variable = "ANTHROPIC_VERTEX_BASE_URL";
        let vertex = routing("https://us-east5-aiplatform.googleapis.com", &[]);
        assert_eq!(path_for(&vertex, variable), Some("/v1"));
        assert_eq!(path_for(&routing("http://gateway", &[]), variable), None);
    }

    #[test]
    fn a_key_is_taken_out_of_an_address_too() {
        let routing = routing("http://gateway", &[("GEMINI_API_KEY", "a/b")]);
        let mut query = vec!["alt=sse", "key=a%2Fb"];
        routing.screen(&mut HeaderMap::new(), &mut query);
        assert_eq!(query, ["alt=sse"]);
    }

    #[test]
    fn a_key_goes_to_its_vendors_own_host_and_to_no_lookalike() {
        let set = [("OPENAI_API_KEY", "one"), ("OPENROUTER_API_KEY", "two")];
        for (server, key, is_withheld) in [
            ("https://api.openai.com", "one", false),
            ("http://api.openai.com", "one", true),
            ("https://api.openai.com:8443", "one", true),
            ("https://myapi.openai.com.example", "one", true),
            ("https://openrouter.ai", "one", true),
            ("https://openrouter.ai", "two", false),
            ("https://openrouter.ai", "sk-or-from-a-vault", false),
            ("https://notopenrouter.ai", "two", true),
        ] {
            let found = routing(server, &set).foreign(&format!("Bearer {key}"));
            assert_eq!(found.is_some(), is_withheld, "{key} to {server}");
        }
    }
}
