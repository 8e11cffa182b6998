//! Azure OpenAI.

use super::openai::{self, CapField};
use crate::api::vendor::{BEARER, Client, Hidden, Kind, Vendor};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r".+\.(openai|cognitiveservices|services\.ai)\.azure\.com"),
    addresses: &[("AZURE_OPENAI_ENDPOINT", ""), ("AZURE_API_BASE", "")],
    keys: &["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
    other_secrets: &["AZURE_OPENAI_KEY"],
    kind: Kind::Cloud,
    login: &[
        ("AZURE_CONFIG_DIR", Hidden::Nowhere),
        // It leaves out the machine's managed identity.
        ("AZURE_TOKEN_CREDENTIALS", Hidden::Is("dev")),
    ],
    client: Some(Client {
        version: "/openai/v1",
        placeholder: "DEPLOYMENT",
        key_header: ("api-key", ""),
        preferred_key: Some(("AZURE_OPENAI_AD_TOKEN", BEARER)),
        first_dialect: |opening| openai::dialect(opening, CapField::New, true),
        ..openai::COMPATIBLE
    }),
    ..Vendor::named("azure")
};
