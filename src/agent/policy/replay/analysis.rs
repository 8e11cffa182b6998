//! How often each policy proposed a stuck action again.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::finding::{Finding, finding};
use optotype_stats::Rate;
use serde::Serialize;

use super::rows::{Sample, Setup};
use crate::agent::policy::settings::PolicySpec;

finding! {
    ReplayStopped<'a>(answered: usize, calls: usize, halt: Option<&'a str>)
        = "incomplete", Inconclusive at Model;
    let cause = halt.unwrap_or("the run was interrupted");
    message("{answered} of {calls} calls have an answer: {cause}");
    fix("Run the same command again to resume.");
}

#[derive(Serialize)]
pub struct ReplayScores {
    pub states: usize,
    pub answered_by: BTreeSet<String>,
    /// The unmodified agent first.
    pub policies: Vec<PolicyScore>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct PolicyScore {
    pub policy: String,
    pub same_action: Rate,
    pub malformed: usize,
}

impl ReplayScores {
    /// `halt` is why the run last stopped early.
    pub fn of(setup: &Setup, samples: &[Sample], halt: Option<&str>) -> Self {
        let mut findings = Vec::new();
        if samples.len() < setup.calls() {
            findings.push(ReplayStopped(samples.len(), setup.calls(), halt).raise());
        }
        let models = samples
            .iter()
            .filter_map(|sample| sample.reply.model.clone());
        let policies = setup
            .variants()
            .map(|policy| PolicyScore::of(policy, setup, samples));
        Self {
            states: setup.states.len(),
            answered_by: models.collect(),
            policies: policies.collect(),
            findings,
        }
    }
}

impl PolicyScore {
    fn of(policy: Option<&PolicySpec>, setup: &Setup, samples: &[Sample]) -> Self {
        let mut by_task = BTreeMap::<&str, (usize, usize)>::new();
        let mut malformed = 0;
        for sample in samples {
            if sample.policy.as_ref() == policy
                && let Some(state) = setup.states.get(sample.state)
            {
                let (same, all) = by_task.entry(&state.task).or_default();
                *all += 1;
                match &sample.action {
                    Some(action) if *action == state.action => *same += 1,
                    Some(_) => {}
                    None => malformed += 1,
                }
            }
        }
        Self {
            policy: policy.map_or("none".into(), ToString::to_string),
            same_action: Rate::clustered(by_task.into_values()),
            malformed,
        }
    }
}
