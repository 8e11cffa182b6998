//! OpenRouter.

use super::openai;
use crate::api::vendor::{Client, Kind, Vendor};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"(.+\.)?openrouter\.ai"),
    addresses: &[
        ("OPENROUTER_BASE_URL", "/api/v1"),
        ("OPENROUTER_API_BASE", "/api/v1"),
    ],
    keys: &["OPENROUTER_API_KEY"],
    key_prefixes: &["sk-or-"],
    kind: Kind::LikeOpenAi,
    client: Some(Client {
        address: Some("https://openrouter.ai"),
        version: "/api/v1",
        follows_variable: false,
        // It translates for the models that need Responses.
        first_dialect: |opening| openai::dialect(opening, openai::usual_cap(opening), false),
        ..openai::COMPATIBLE
    }),
    ..Vendor::named("openrouter")
};
