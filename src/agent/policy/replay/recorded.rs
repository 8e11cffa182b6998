//! Recorded steps, turned back into the request that followed them.

use std::path::Path;

use optotype_base::error::{Result, reject};
use optotype_image::Encoded;

use super::rows::State;
use crate::agent::action_in;
use crate::agent::arm::{Arm, LoopRules};
use crate::agent::history::{History, Sight};
use crate::agent::policy;
use crate::agent::policy::settings::PolicySpec;
use crate::agent::policy::{Order, Past, StuckDetector};
use crate::agent::rows::episodes::{Design, TrialRow};
use crate::agent::rows::loading::{load_design, load_episodes};
use crate::agent::rows::trial::StepRow;
use crate::agent::task::definition::Definition;
use crate::agent::tools::action::Action;
use crate::editions::Edition;
use crate::model::Request;
use crate::model::reply::Reply;
use crate::store::RunFolder;

/// Only an unchanged repeat has one action to propose again.
const REPEATED: StuckDetector = StuckDetector {
    after: 2,
    cycles: usize::MAX / 2,
};

/// How a screen begins within the sent text of a row that has no screen text of its own. All such
/// rows are of edition 1, so this never follows a later edition's wording.
const START_OF_SCREEN: &str = "\n\nURL: ";

/// The run whose stuck states are replayed.
pub(super) struct RecordedRun {
    pub folder: RunFolder,
    pub design: Design,
    rows: Vec<TrialRow>,
}

impl RecordedRun {
    pub fn read(path: &Path) -> Result<Self> {
        let folder = RunFolder::read(path)?;
        Ok(Self {
            design: load_design(&folder)?,
            rows: load_episodes(&folder)?.rows,
            folder,
        })
    }

    fn arm_of(&self, row: &TrialRow) -> Result<&Arm> {
        match self.design.arms.iter().find(|arm| arm.name == row.arm) {
            Some(arm) => Ok(arm),
            None => reject!(
                "{} has a trial of an unknown arm; restore it from a copy",
                self.folder.path.display()
            ),
        }
    }

    /// A state needs the step after it, which holds the screen that the agent was then shown.
    pub fn stuck_states(&self) -> Result<Vec<State>> {
        let mut states = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(steps) = first_stuck_step(&row.trial.steps)
                && let Some(action) = &row.trial.steps[steps - 1].action
            {
                states.push(State {
                    row: index,
                    task: row.task.clone(),
                    steps,
                    action: action.clone(),
                    model: self.arm_of(row)?.model.clone(),
                });
            }
        }
        Ok(states)
    }

    /// What `policy` would have had sent, given the whole recorded history.
    pub fn request(&self, state: &State, policy: Option<&PolicySpec>) -> Result<Request> {
        let design = &self.design;
        let row = &self.rows[state.row];
        let recorded = &row.trial.steps[..=state.steps];
        let task = design.tasks.iter().find(|task| task.id == state.task);
        let images = recorded.iter().map(|step| {
            let sent = step.image.as_ref();
            sent.map(|sent| self.folder.image(&sent.file)).transpose()
        });
        Ok(request_at(
            design.edition,
            self.arm_of(row)?,
            &design.rules,
            &task.cloned().unwrap_or_default(),
            recorded,
            images.collect::<Result<_>>()?,
            policy,
        ))
    }

    /// `None` if the reply's call is malformed.
    pub fn proposed_action(&self, state: &State, reply: &Reply) -> Result<Option<Action>> {
        let arm = self.arm_of(&self.rows[state.row])?;
        Ok(action_in(self.design.edition, arm, reply, &self.design.rules).ok())
    }
}

/// The index of the first step that began with the agent stuck, repeating the step before it.
pub fn first_stuck_step(steps: &[StepRow]) -> Option<usize> {
    (1..steps.len()).find(|&now| {
        let past = Past {
            steps: &steps[..now],
            signature: &steps[now].signature,
        };
        REPEATED.find(&past, 0).is_some()
    })
}

/// What `policy` would have had sent at the last of the `recorded` steps, given all before it.
/// `images` holds each step's screenshot.
pub fn request_at(
    edition: Edition,
    arm: &Arm,
    rules: &LoopRules,
    task: &Definition,
    recorded: &[StepRow],
    images: Vec<Option<Encoded>>,
    policy: Option<&PolicySpec>,
) -> Request {
    let wording = &edition.contents().wording;
    let mut history = History::new(arm, rules, task, wording);
    for (step, image) in recorded.iter().zip(images) {
        let text = screen_text(step, &history.task_prompt).into();
        history.sights.push(Sight {
            text,
            image,
            offer: step.offered.clone(),
        });
    }
    let (now, steps) = recorded.split_last().expect("a step was recorded");
    let past = Past {
        steps,
        signature: &now.signature,
    };
    let mut hidden = Vec::new();
    let mut notes = Vec::new();
    if let Some(spec) = policy {
        for order in policy::build(spec, wording).before_request(&past) {
            match order {
                Order::Hide(steps) => hidden = steps,
                Order::Note(note) => notes.push(note),
                _ => {}
            }
        }
    }
    let screen = &history.sights[steps.len()];
    history.prompt(steps, &hidden, &notes, screen).request
}

pub fn screen_text<'a>(step: &'a StepRow, task_prompt: &str) -> &'a str {
    if let Some(text) = &step.screen_text {
        return text;
    }
    let sent = step.sent_text.as_str();
    let before_task = sent.strip_suffix(task_prompt).unwrap_or(sent).trim_end();
    match before_task.rfind(START_OF_SCREEN) {
        Some(start) => before_task[start..].trim_start(),
        None => before_task,
    }
}
