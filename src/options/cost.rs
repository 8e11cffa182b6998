//! What a run may spend, and how its cost is worked out.

use crate::model::cost::{Limits, Prices};
use crate::model::provider::ProviderRules;

pub struct CostOptions {
    pub limits: Limits,
    pub prices: Option<Prices>,
    pub providers: ProviderRules,
}
