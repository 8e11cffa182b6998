//! Asks a model again from recorded stuck states, under each policy, and acts on nothing.

use optotype_base::error::{Result, reject};

use crate::agent::action_in;
use crate::agent::replay::{first_stuck_step, request_at};
use crate::model::{CallError, Caller, Model, Request};
use crate::run::{Progress, remaining_budget};
use crate::schema::arm::Arm;
use crate::schema::cost::{Limits, Prices};
use crate::schema::episodes::{Design, TrialRow};
use crate::schema::model::ModelSpec;
use crate::schema::policy::PolicySpec;
use crate::schema::replay::{Event, Sample, Setup, State};
use crate::schema::reply::Attempt;
use crate::store::{ATTEMPTS, EVENTS, RunFolder, TRIALS, load_design, load_episodes};

pub struct Source {
    folder: RunFolder,
    design: Design,
    rows: Vec<TrialRow>,
}

impl Source {
    pub fn read(folder: RunFolder) -> Result<Self> {
        Ok(Self {
            design: load_design(&folder)?,
            rows: load_episodes(&folder)?.rows,
            folder,
        })
    }

    pub fn edition(&self) -> crate::editions::Edition {
        self.design.edition
    }

    pub fn created(&self) -> &str {
        self.folder.created()
    }

    fn arm(&self, row: usize) -> Result<&Arm> {
        match self
            .design
            .arms
            .iter()
            .find(|arm| arm.name == self.rows[row].arm)
        {
            Some(arm) => Ok(arm),
            None => reject!(
                "{} has a trial of an unknown arm; restore it from a copy",
                self.folder.path.display()
            ),
        }
    }

    /// A state needs the step after it, which holds the screen that the agent was then shown.
    pub fn states(&self) -> Result<Vec<State>> {
        let mut states = Vec::new();
        for (row, TrialRow { task, trial, .. }) in self.rows.iter().enumerate() {
            if let Some((steps, action)) = first_stuck_step(&trial.steps)
                .and_then(|now| Some((now, trial.steps[now - 1].action.clone()?)))
            {
                states.push(State {
                    row,
                    task: task.clone(),
                    steps,
                    action,
                    model: self.arm(row)?.model.clone(),
                });
            }
        }
        Ok(states)
    }

    /// What `policy` would have had sent, given the whole recorded history.
    fn request(&self, state: &State, arm: &Arm, policy: Option<&PolicySpec>) -> Result<Request> {
        let (rules, recorded) = (
            &self.design.rules,
            &self.rows[state.row].trial.steps[..=state.steps],
        );
        let task = self
            .design
            .tasks
            .iter()
            .find(|task| task.id == state.task)
            .cloned()
            .unwrap_or_default();
        let mut images = Vec::new();
        for step in recorded {
            let image = step.image.as_ref();
            images.push(
                image
                    .map(|image| self.folder.image(&image.file))
                    .transpose()?,
            );
        }
        Ok(request_at(
            self.edition(),
            arm,
            rules,
            &task,
            recorded,
            images,
            policy,
        ))
    }
}

pub struct Terms {
    pub attempts: u32,
    pub limits: Limits,
    pub prices: Option<Prices>,
}

/// Takes the samples that the run does not have yet. A reason for stopping early is recorded, not returned.
pub fn sample(
    folder: &RunFolder,
    source: &Source,
    models: &[(ModelSpec, Box<dyn Model>)],
    terms: &Terms,
) -> Result<()> {
    let (setup, done): (Setup, Vec<Sample>) = (folder.setup()?, folder.rows(TRIALS)?);
    let (samples, attempts) = (folder.journal(TRIALS)?, folder.journal(ATTEMPTS)?);
    let (budget, log) = (
        remaining_budget(folder, terms.limits)?,
        |attempt: &Attempt| attempts.append(attempt),
    );
    let progress = Progress::new("Model calls", setup.calls() - done.len());
    for (spec, model) in models {
        let caller = Caller::new(
            &**model,
            None,
            Caller::prices_for(spec, terms.prices),
            terms.attempts,
            &budget,
            &log,
        );
        for (index, state) in setup
            .states
            .iter()
            .enumerate()
            .filter(|(_, state)| state.model == *spec)
        {
            let arm = source.arm(state.row)?;
            for (policy, sample) in setup
                .variants()
                .flat_map(|policy| (0..setup.samples).map(move |sample| (policy, sample)))
            {
                if done.iter().any(|row| {
                    (row.state, row.policy.as_ref(), row.sample) == (index, policy, sample)
                }) {
                    continue;
                }
                let reply = match caller.call(
                    &format!("state {index}, sample {sample}"),
                    &source.request(state, arm, policy)?,
                ) {
                    Ok(reply) => reply,
                    Err(CallError::Transport(reason) | CallError::Halted(reason)) => {
                        return folder.journal(EVENTS)?.append(&Event::Halt { reason });
                    }
                };
                let action = action_in(source.edition(), arm, &reply, &source.design.rules).ok();
                samples.append(&Sample {
                    state: index,
                    policy: policy.cloned(),
                    sample,
                    reply,
                    action,
                })?;
                progress.advance();
            }
        }
    }
    Ok(())
}
