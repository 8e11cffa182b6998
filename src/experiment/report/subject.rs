//! What an experiment ran, on what, and with which models.

use std::collections::BTreeSet;

use crate::experiment::ExperimentResult;
use crate::render::subject::{Subject, models};
use crate::render::words::count;

pub fn of(result: &ExperimentResult) -> Subject {
    let models = [loop_models(result), commands_models(result)];
    Subject {
        command: "experiment",
        given: vec![
            ("Plan", result.verdict.plan.clone()),
            ("Arms", arms(result)),
        ],
        on: tasks_and_device(result),
        model: Vec::from_iter(models.into_iter().flatten()).join("; "),
    }
}

fn arms(result: &ExperimentResult) -> String {
    let arms = result.setup.frozen.plan.arm.iter();
    let arms = arms.map(|arm| match &arm.command {
        Some(command) => format!("{} ({command})", arm.name),
        None => arm.name.clone(),
    });
    Vec::from_iter(arms).join(", ")
}

fn tasks_and_device(result: &ExperimentResult) -> String {
    let frozen = &result.setup.frozen;
    let plan = &frozen.plan;
    let tasks = count(frozen.tasks.len(), "task");
    let device = if plan.runs_our_loop() {
        format!("{} at {}", result.verdict.browser, plan.screen)
    } else {
        "the commands' own device".into()
    };
    format!("{tasks} of {}, on {device}", plan.tasks.join(", "))
}

/// `None` if every arm is a command.
fn loop_models(result: &ExperimentResult) -> Option<String> {
    let frozen = &result.setup.frozen;
    let arms = frozen.arms.iter().map(|arm| &arm.settings);
    let asked = arms
        .filter(|arm| arm.command.is_none())
        .map(|arm| &arm.model.name);
    let named = models(asked, &result.verdict.answered_by);
    frozen.plan.runs_our_loop().then_some(named)
}

/// `None` if no arm is a command.
fn commands_models(result: &ExperimentResult) -> Option<String> {
    if result.verdict.sent.is_empty() {
        return None;
    }
    let runs = result.trials.iter().flat_map(|row| &row.trial.own_agent);
    let calls = runs.flat_map(|run| &run.calls);
    let names = BTreeSet::from_iter(calls.filter_map(|call| call.model.as_deref()));
    if names.is_empty() {
        return Some(
            "the commands' own, if any: no call that named one went through --forward".into(),
        );
    }
    let names = Vec::from_iter(names).join(", ");
    Some(format!("{names}, called by the commands"))
}
