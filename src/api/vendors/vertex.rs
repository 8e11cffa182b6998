//! Google's Vertex AI.

use crate::api::vendor::{Hidden, Kind, Vendor};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"([\w-]+-)?aiplatform\.([\w.]+\.)?googleapis\.com"),
    addresses: &[
        ("GOOGLE_VERTEX_BASE_URL", ""),
        ("ANTHROPIC_VERTEX_BASE_URL", "/v1"),
        ("ANTHROPIC_GOOGLE_CLOUD_BASE_URL", ""),
    ],
    keys: &["GOOGLE_API_KEY"],
    key_prefixes: &["AIza", "ya29."],
    kind: Kind::Cloud,
    login: &[
        ("GOOGLE_APPLICATION_CREDENTIALS", Hidden::Nowhere),
        ("CLOUDSDK_CONFIG", Hidden::Nowhere),
    ],
    ..Vendor::named("vertex")
};
