//! The runs and registrations that 0.1.0 wrote are the oracle for edition 1's bytes.

use std::path::{Path, PathBuf};

use optotype_base::pattern;
use serde_json::{Value, json};

use super::harness::Scenario;
use crate::agent::policy::replay::recorded::screen_text;
use crate::agent::prompts;
use crate::agent::rows::episodes::{Design, TrialRow};
use crate::agent::rows::loading::{load_design, load_episodes};
use crate::agent::rows::trial::{InterventionKind, StepRow, Trial};
use crate::agent::task::definition::Definition;
use crate::device::scripted::{Scene, ScriptedDevice};
use crate::editions::Edition;
use crate::model::reply::Reply;
use crate::store::RunFolder;

const RUNS: [&str; 7] = [
    "tests/fixtures/format-1/agent",
    "tests/fixtures/format-1/experiment",
    "tests/fixtures/format-1/rollback",
    "calibration/results/512-vs-1536",
    "calibration/results/512-vs-1536-small-text",
    "calibration/results/pilot-full-loop",
    "calibration/results/r3-vs-notice-small",
];

const REGISTRATIONS: [&str; 5] = [
    "tests/fixtures/format-1/plan.registration.json",
    "tests/fixtures/format-1/loop-plan.registration.json",
    "calibration/512-vs-1536.registration.json",
    "calibration/512-vs-1536-small-text.registration.json",
    "calibration/r3-vs-notice-small.registration.json",
];

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The screen that a step began on, read back from its table. Its signature gives its colour.
fn scene_of(step: &StepRow, task_prompt: &str) -> Scene {
    let mut lines = screen_text(step, task_prompt).lines();
    let url = lines.next().unwrap().strip_prefix("URL: ").unwrap();
    let colour = u32::from_str_radix(&step.signature[..6], 16).unwrap();
    let [_, red, green, blue] = colour.to_be_bytes();
    let mut scene = Scene::at(url).coloured([red, green, blue]);
    let row = pattern!(r#"^\[\d+\] (?<role>\S+)(?: (?<name>"(?:[^"\\]|\\.)*"))? ?(?<state>.*)$"#);
    for found in lines.filter_map(|line| row.captures(line)) {
        let quoted = found.name("name").map_or("\"\"", |name| name.as_str());
        let name: String = serde_json::from_str(quoted).unwrap();
        scene = scene.with(&found["role"], &name, &found["state"]);
    }
    scene
}

/// Every screen that the loop looked at, in order.
fn scenes_of(trial: &Trial, task_prompt: &str) -> Vec<Scene> {
    // Where no step began on the screen that an action left, only `changed` tells of it.
    let left_by = |step: &StepRow| match step.changed {
        Some(true) => Scene::at("unrecorded"),
        _ => scene_of(step, task_prompt),
    };
    let mut scenes = Vec::new();
    for (index, step) in trial.steps.iter().enumerate() {
        let mut made = trial.interventions.iter();
        if made.any(|made| made.kind == InterventionKind::Rollback && made.step == index + 1) {
            scenes.push(left_by(&trial.steps[index - 1]));
        }
        scenes.push(scene_of(step, task_prompt));
    }
    scenes.extend(trial.steps.last().map(left_by));
    scenes
}

/// The agent's and the policies', in the order in which they were given.
fn replies_of(trial: &Trial) -> Vec<Reply> {
    let mut replies = Vec::new();
    for (number, step) in (1..).zip(&trial.steps) {
        let consults = trial
            .consults
            .iter()
            .filter(|consult| consult.step == number);
        let (after, before): (Vec<_>, Vec<_>) =
            consults.partition(|consult| consult.policy.word() == "verify-stop");
        replies.extend(before.iter().map(|consult| consult.reply.clone()));
        replies.push(step.reply.clone());
        replies.extend(after.iter().map(|consult| consult.reply.clone()));
    }
    replies
}

fn played_again(design: &Design, row: &TrialRow) -> Trial {
    let task = design
        .tasks
        .iter()
        .find(|task| task.id == row.task)
        .unwrap();
    let arm = design.arms.iter().find(|arm| arm.name == row.arm).unwrap();
    let task_prompt = prompts::task(task, &design.rules, &design.edition.wording);
    let mut scenario = Scenario {
        edition: design.edition,
        arm: arm.clone(),
        rules: design.rules.clone(),
        device: ScriptedDevice::slide_show(scenes_of(&row.trial, &task_prompt)),
        ..Scenario::shop()
    };
    // The screens are given, so nothing is left for noise or for the task's scripts to do.
    scenario.arm.noise = None;
    scenario.task.definition = Definition {
        setup: Vec::new(),
        ready: Vec::new(),
        ..task.clone()
    };
    scenario.play_replies(replies_of(&row.trial)).trial
}

fn words_of(trial: &Trial) -> Value {
    let of_step = |step: &StepRow| json!([step.sent_text, step.action, step.effect]);
    json!({
        "system": trial.system,
        "steps": Vec::from_iter(trial.steps.iter().map(of_step)),
        "questions": Vec::from_iter(trial.consults.iter().map(|consult| &consult.sent_text)),
        "interventions": trial.interventions,
    })
}

#[test]
fn given_a_recorded_trials_screens_and_replies_the_loop_says_what_was_recorded() {
    for run in RUNS {
        let folder = RunFolder::read(&in_checkout(run)).unwrap();
        let design = load_design(&folder).unwrap();
        let rows = load_episodes(&folder).unwrap().rows;
        assert!(!rows.is_empty(), "{run}");
        for row in rows.iter().filter(|row| !row.trial.steps.is_empty()) {
            let again = played_again(&design, row);
            assert_eq!(
                words_of(&again),
                words_of(&row.trial),
                "{run}: {}",
                row.task
            );
        }
    }
}

#[test]
fn the_first_edition_freezes_the_prompts_that_registrations_hold() {
    for registration in REGISTRATIONS {
        let text = std::fs::read_to_string(in_checkout(registration)).unwrap();
        let frozen = &serde_json::from_str::<Value>(&text).unwrap()["frozen"];
        let rules = serde_json::from_value(frozen["plan"]["loop"].clone()).unwrap();
        for registered in frozen["arms"].as_array().unwrap() {
            let arm = serde_json::from_value(registered["settings"].clone()).unwrap();
            // As text, since the order of the keys goes into a registration's hash.
            assert_eq!(
                prompts::frozen(&arm, &rules, Edition::FIRST).to_string(),
                registered["prompts"].to_string(),
            );
        }
    }
}
