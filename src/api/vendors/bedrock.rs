//! Amazon Bedrock.

use crate::api::vendor::{DUMMY_KEY, Hidden, Kind, Vendor};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"bedrock-(runtime|mantle)\.([a-z]+-)+\d+\.(amazonaws\.com|api\.aws)"),
    addresses: &[
        ("ANTHROPIC_BEDROCK_BASE_URL", ""),
        ("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", ""),
        ("AWS_BEDROCK_BASE_URL", "/v1"),
        ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ""),
    ],
    other_secrets: &["AWS_BEARER_TOKEN_BEDROCK", "AWS_SESSION_TOKEN"],
    kind: Kind::Cloud,
    login: &[
        ("AWS_ACCESS_KEY_ID", Hidden::Is(DUMMY_KEY)),
        ("AWS_SECRET_ACCESS_KEY", Hidden::Is(DUMMY_KEY)),
        ("AWS_SESSION_TOKEN", Hidden::Is(DUMMY_KEY)),
        ("AWS_SHARED_CREDENTIALS_FILE", Hidden::Nowhere),
        ("AWS_CONFIG_FILE", Hidden::Nowhere),
        ("AWS_PROFILE", Hidden::Unset),
        ("AWS_DEFAULT_PROFILE", Hidden::Unset),
        ("AWS_EC2_METADATA_DISABLED", Hidden::Is("true")),
    ],
    ..Vendor::named("bedrock")
};
