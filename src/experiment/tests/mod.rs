//! Whole runs on the scripted device, which needs no browser.

mod editions;
mod runs;
mod study;

use std::path::Path;
use std::time::Duration;

use super::plan::loading::PlanChoice;
use super::register::{RegisterOptions, RegisterResult, register};
use super::run::ExperimentOptions;
use crate::device::DeviceAccess;
use crate::model::Transport;
use crate::model::cost::Limits;
use crate::model::provider::ProviderRules;
use crate::options::{CostOptions, ModelChoice};

fn choice_of(plan: &Path) -> PlanChoice {
    PlanChoice {
        file: plan.into(),
        model: ModelChoice::default(),
        transport: Transport {
            headers: Vec::new(),
            base_url: None,
            weights: None,
            timeout: Duration::ZERO,
            patience: Duration::ZERO,
            attempts: 1,
        },
    }
}

fn register_plan(plan: &Path) -> RegisterResult {
    let options = RegisterOptions {
        plan: choice_of(plan),
        amend: false,
    };
    register(&options).unwrap()
}

/// The run folder `out` is beside the plan.
fn options_for(plan: &Path, out: &str, max_calls: Option<u64>) -> ExperimentOptions {
    ExperimentOptions {
        plan: choice_of(plan),
        exploratory: false,
        forward: None,
        resume: false,
        out: Some(plan.with_file_name(out)),
        access: DeviceAccess {
            chromium: None,
            serve_on: None,
            timeout: Duration::ZERO,
            pages: Default::default(),
        },
        cost: CostOptions {
            limits: Limits {
                max_calls,
                max_usd: None,
            },
            prices: None,
            providers: ProviderRules::load(None).unwrap(),
        },
    }
}
