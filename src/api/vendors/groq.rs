//! Groq.

use crate::api::vendor::{Kind, Vendor};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"api\.groq\.com"),
    addresses: &[("GROQ_BASE_URL", "")],
    keys: &["GROQ_API_KEY"],
    key_prefixes: &["gsk_"],
    kind: Kind::LikeOpenAi,
    ..Vendor::named("groq")
};
