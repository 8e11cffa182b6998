//! Midscene, which has variables of its own for whichever vendor it calls.

use crate::api::vendor::{Kind, Vendor};

pub const VENDOR: Vendor = Vendor {
    addresses: &[("MIDSCENE_MODEL_BASE_URL", "/v1")],
    keys: &["MIDSCENE_MODEL_API_KEY"],
    kind: Kind::Framework,
    ..Vendor::named("midscene")
};
