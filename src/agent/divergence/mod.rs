//! Where two trials of one task parted, and why. Steps are numbered from 1.
//!
//! They part where they first act differently. If their screens differed by then, they parted at
//! the action that last left from a screen which they shared.

mod likeness;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use serde::Serialize;

use self::likeness::{Likeness, Places};
use super::endpoints::misleading_step;
use super::moves::{Move, Source, moves};
use super::rows::trial::{StepRow, Trial};

/// The cause for commands whose steps were not kept.
pub const NOT_KEPT: &str =
    "unknown: a command's steps are kept only with keep_screenshots = true and --forward";

const BY_CHANCE: &str = "the model chose differently on the same screens and text";

#[derive(Serialize)]
pub struct Divergence {
    /// `None` if the record does not show one.
    pub step: Option<usize>,
    pub cause: String,
}

struct Pair<'a> {
    trials: [&'a Trial; 2],
    names: [&'a str; 2],
    likeness: Likeness<'a>,
}

/// How much of a step counts. Its noise comes with its action, after the model has decided.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    Decision,
    AfterAction,
}

impl Divergence {
    /// The cause calls the trials by these names.
    pub fn of(trials: [&Trial; 2], names: [&str; 2]) -> Self {
        let moves = trials.map(moves);
        let is_command = trials.map(|trial| trial.own_agent.is_some());
        if let Some(side) = (0..2).find(|&side| is_command[side] && moves[side].is_empty()) {
            return Self::nowhere(match moves[1 - side].is_empty() || !is_command[1 - side] {
                true => NOT_KEPT.into(),
                false => format!("no call of {} was answered through --forward", names[side]),
            });
        }
        if is_command[0] != is_command[1] {
            return Self::nowhere("unknown: a command's steps cannot be matched with our loop's");
        }
        let pair = Pair {
            trials,
            names,
            likeness: Likeness::of(&moves),
        };
        let parting = pair.divergence();
        // Trials can part harmlessly before the noise, or show its damage only later.
        match pair.misleading_noise() {
            Some((step, cause)) if parting.explains_nothing() => {
                Self::at(step.min(parting.step.unwrap_or(step)), cause)
            }
            _ => parting,
        }
    }

    fn explains_nothing(&self) -> bool {
        self.cause == BY_CHANCE || self.cause.starts_with("unknown")
    }

    fn at(step: usize, cause: impl Into<String>) -> Self {
        Self {
            step: Some(step),
            cause: cause.into(),
        }
    }

    fn nowhere(cause: impl Into<String>) -> Self {
        Self {
            step: None,
            cause: cause.into(),
        }
    }
}

impl Pair<'_> {
    fn divergence(&self) -> Divergence {
        let likeness = &self.likeness;
        let shared = likeness.shared_steps();
        let acted_apart = (1..=shared).find(|&step| likeness.act_differently(step));
        let so_far = (1..=acted_apart.unwrap_or(shared)).rev();
        let seen_apart = so_far.take_while(|&step| likeness.have_come_apart(step));
        match (seen_apart.last(), acted_apart) {
            (Some(step), _) => self.of_screens(step),
            (None, Some(step)) => self.of_actions(step),
            (None, None) => self.of_endings(),
        }
    }

    /// The step and the noise that one trial's failure is put to, unless the other met the same.
    fn misleading_noise(&self) -> Option<(usize, String)> {
        (0..2).find_map(|side| {
            let index = misleading_step(self.trials[side])?;
            let row = &self.trials[side].steps[index];
            let is_alike = |other: &StepRow| {
                other.noise == row.noise
                    && other.described_without_id() == row.described_without_id()
            };
            let (noise, name, step) = (row.noise?, self.names[side], index + 1);
            let is_shared = self.trials[1 - side].steps.iter().any(is_alike);
            (!is_shared).then(|| (step, format!("noise: {noise} in {name}, at step {step}")))
        })
    }

    /// The screens differ at the start of this step, so the step before it is to blame.
    fn of_screens(&self, step: usize) -> Divergence {
        if step == self.likeness.first_screen() {
            return Divergence::at(step, "the first screens differ");
        }
        let before = step - 1;
        let of_places = match self.likeness.places(before) {
            Places::Same => "unknown: the same action led to another screen",
            Places::Near => "they pointed at nearly the same place, and got different screens",
            Places::SameNumbers => {
                "the same coordinates, for images of different sizes, led to different screens"
            }
            Places::Apart => "they pointed at different places",
        };
        let of_places = match self.likeness.at(before).map(|it| it.gist.is_some()) {
            [false, false] if self.likeness.places(before) == Places::Same => {
                "unknown: their replies led to different screens"
            }
            _ => of_places,
        };
        let cause = (self.treated_apart(before..=before, Until::AfterAction))
            .or_else(|| self.treated_apart(step..=step, Until::Decision));
        Divergence::at(before, cause.unwrap_or(of_places.into()))
    }

    fn of_actions(&self, step: usize) -> Divergence {
        let cause = self.treated_apart(1..=step, Until::Decision);
        Divergence::at(
            step,
            cause.unwrap_or(self.why_chosen_differently(step).into()),
        )
    }

    /// The trials agree for as long as both went on.
    fn of_endings(&self) -> Divergence {
        let last = self.likeness.shared_steps().max(1);
        if let Some(cause) = self.treated_apart(last..=last + 1, Until::Decision) {
            return Divergence::at(last, cause);
        }
        let ([a, b], [name_a, name_b]) = (self.trials, self.names);
        if !self.likeness.are_as_long() {
            let cause = format!(
                "{name_a} ended as {}, and {name_b} as {}",
                a.outcome, b.outcome
            );
            return Divergence::at(last, cause);
        }
        if a.own_agent.is_some() && a.answer != b.answer {
            return Divergence::at(last, "they acted alike, and gave different answers");
        }
        let cause = self.treated_apart(1..=last, Until::AfterAction);
        Divergence::nowhere(cause.unwrap_or("unknown: every step was the same".into()))
    }

    fn why_chosen_differently(&self, step: usize) -> &'static str {
        let differ_in = |part: fn(&Move<'_>) -> Option<String>| {
            let mut so_far = (1..=step).map(|step| self.likeness.at(step));
            so_far.any(|[in_a, in_b]| part(in_a) != part(in_b))
        };
        let [a, b] = self.trials;
        let [in_a, in_b] = self.likeness.at(step);
        if in_a.model() != in_b.model() {
            "another model answered"
        } else if self.likeness.differ_at_all(step) {
            "the screens differ, as they did from the start"
        } else if differ_in(image_sent) {
            "the images sent differ"
        } else if a.own_agent.is_some() {
            "the model chose differently on screens that look alike"
        } else if a.system != b.system || differ_in(text_sent) {
            "the text sent differs"
        } else {
            BY_CHANCE
        }
    }

    /// What one trial had and the other did not, at the latest of these steps where there is any.
    /// `until` bears on the last step only; the earlier ones count whole.
    fn treated_apart(&self, steps: RangeInclusive<usize>, until: Until) -> Option<String> {
        let last = *steps.end();
        for step in steps.rev() {
            let until = if step == last {
                until
            } else {
                Until::AfterAction
            };
            let met = self.trials.map(|trial| treatments(trial, step, until));
            let mut differences = Vec::new();
            for (side, name) in self.names.iter().enumerate() {
                let only = met[side].iter().filter(|had| !met[1 - side].contains(had));
                differences.extend(only.map(|had| format!("{had} in {name}")));
            }
            if !differences.is_empty() {
                return Some(format!("{}, at step {step}", differences.join(" and ")));
            }
        }
        None
    }
}

/// A command's own screenshots of one screen need not have the same bytes.
fn image_sent(step: &Move<'_>) -> Option<String> {
    match step.source {
        Source::Loop(row) => Some(row.image.as_ref()?.file.clone()),
        Source::Command(call, _) => Some(call.image.as_ref()?.described()),
    }
}

fn text_sent(step: &Move<'_>) -> Option<String> {
    match step.source {
        Source::Loop(row) => Some(row.sent_text.clone()),
        Source::Command(..) => None,
    }
}

/// The interventions and the noise that a trial met at a step.
fn treatments(trial: &Trial, step: usize, until: Until) -> Vec<String> {
    let mut met: Vec<String> = trial
        .interventions
        .iter()
        .filter(|made| made.step == step)
        .map(|made| format!("{}: {}", made.policy, made.kind))
        .collect();
    if until == Until::AfterAction
        && let Some(row) = trial.steps.get(step - 1)
        && let Some(noise) = row.noise
    {
        met.push(format!("noise: {noise}"));
    }
    met
}
