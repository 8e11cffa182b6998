//! What each arm has cost, over all its tries.

use std::collections::BTreeSet;

use optotype_base::finding::{Finding, finding};
use optotype_stats::mean;
use serde::Serialize;

use crate::agent::rows::own_agent::ForwardedCall;
use crate::agent::rows::trial::Trial;
use crate::experiment::stored::StoredExperiment;
use crate::model::reply::Attempt;

finding! {
    /// An arm's command called several models, and one pair of prices cannot be right for all. Its
    /// dollars are an upper bound if the prices are the dearest model's. `trials.jsonl` has each
    /// call's model and tokens.
    SeveralModels<'a>(arm: &'a ArmSpending) = "several_models", Note at Analysis;
    let models = Vec::from_iter(arm.models.iter().map(String::as_str)).join(", ");
    message("Arm {} called {models}. Unless the API stated their cost, all were counted at the \
             arm's one pair of prices.", arm.arm);
    fix("Give the dearest model's prices, and take the dollars as an upper bound.");
}

#[derive(Serialize)]
pub struct ArmSpending {
    pub arm: String,
    /// Those that ended in an error or were run again are included.
    pub trials: usize,
    /// `None` unless all of it is known.
    pub usd: Option<f64>,
    /// The part that is known. `None` if no part is.
    pub usd_at_least: Option<f64>,
    /// Of the trials that have a result.
    pub mean_usd: Option<f64>,
    /// Why `usd` is not known.
    pub unknown: BTreeSet<String>,
    /// Those that answered a command at a cost.
    pub models: BTreeSet<String>,
    #[serde(skip)]
    pub is_command: bool,
}

pub fn spending(run: &StoredExperiment) -> Vec<ArmSpending> {
    let arms = run.setup.frozen.arms.iter().map(|arm| &arm.settings);
    arms.map(|arm| ArmSpending::of(&arm.name, arm.command.is_some(), run))
        .collect()
}

pub fn several_models(arms: &[ArmSpending]) -> Option<Finding> {
    let arm = arms.iter().find(|arm| arm.models.len() > 1)?;
    Some(SeveralModels(arm).raise())
}

impl ArmSpending {
    fn of(arm: &str, is_command: bool, run: &StoredExperiment) -> Self {
        let rows = run.episodes.rows.iter().filter(|row| row.arm == arm);
        let trials = Vec::from_iter(rows.map(|row| &row.trial));
        let mut unknown = BTreeSet::from_iter(trials.iter().filter_map(|it| why_unknown(it)));
        let begun = run.episodes.begun.iter().filter(|it| it.arm == arm);
        if begun.count() > trials.len() {
            unknown.insert("a trial was interrupted".into());
        }
        let of_arm = format!(", arm {arm}");
        let may_be_billed = |call: &Attempt| call.error.is_some() && call.charged_usd > 0.0;
        if (run.calls.iter()).any(|call| call.trial.ends_with(&of_arm) && may_be_billed(call)) {
            unknown.insert("a call was cut off".into());
        }

        let calls = trials.iter().flat_map(|trial| calls_of(trial));
        let replies = trials.iter().flat_map(|trial| trial.replies());
        let usages = (calls.clone().map(|call| call.usage)).chain(replies.map(|reply| reply.usage));
        let known = usages.filter_map(|usage| usage.usd).reduce(|a, b| a + b);
        let with_results = trials.iter().filter(|trial| !trial.outcome.is_error());
        let costs: Option<Vec<f64>> = with_results.map(|trial| trial.usd()).collect();
        let paid = calls.filter(|call| call.usage.usd > Some(0.0));
        let of_trials = trials.iter().filter_map(|trial| trial.usd());
        Self {
            arm: arm.to_owned(),
            trials: trials.len(),
            usd: unknown
                .is_empty()
                .then(|| of_trials.fold(0.0, |a, b| a + b)),
            usd_at_least: known,
            mean_usd: costs.and_then(mean),
            unknown,
            models: paid.filter_map(|call| call.model.clone()).collect(),
            is_command,
        }
    }
}

fn calls_of(trial: &Trial) -> &[ForwardedCall] {
    trial.own_agent.as_ref().map_or(&[], |run| &run.calls)
}

fn why_unknown(trial: &Trial) -> Option<String> {
    if trial.usd().is_some() {
        return None;
    }
    let calls = calls_of(trial);
    let answered = calls.iter().filter(|call| call.was_answered());
    let usages = (answered.map(|call| call.usage)).chain(trial.replies().map(|reply| reply.usage));
    let mut unpriced = usages.filter(|usage| usage.usd.is_none()).peekable();
    let why = match &trial.own_agent {
        Some(run) if !run.unreadable_routes.is_empty() => {
            let route = run.unreadable_routes.first()?;
            return Some(format!("the cost of calls to {route} cannot be read"));
        }
        Some(_) if calls.is_empty() => "a trial made no call through --forward",
        _ if unpriced.peek().is_none() => "a call was cut off",
        _ if unpriced.any(|usage| usage.input_tokens.and(usage.output_tokens).is_some()) => {
            "no prices were given (--price-in and --price-out)"
        }
        _ => "a reply did not count its tokens",
    };
    Some(why.into())
}
