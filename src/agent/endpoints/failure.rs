//! The stage that a trial's failure can be put to.

use optotype_base::keywords;

use crate::agent::policy::noise::NoiseKind;
use crate::agent::rows::trial::{Outcome, StepRow, Trial};
use crate::agent::tools::action::Action;

keywords! {
    /// After WebFovea's four stages. The last four are for a command, which shows less.
    pub enum FailedAt {
        Parsed = "parsed",
        TookEffect = "took effect",
        Reported = "reported",
        Shown = "shown",
        Unexplained = "unexplained",
        TimeLimit = "out of time",
        CostLimit = "out of dollars",
        Checks = "failed a check",
        Admitted = "said that it failed",
    }
}

/// The stage that the record shows to have gone wrong, and not to have been put right, when the
/// trial ended. `None` unless it failed.
pub fn failed_at(trial: &Trial, needs_pixels: bool) -> Option<FailedAt> {
    if matches!(trial.outcome, Outcome::Passed | Outcome::Done) || trial.outcome.is_error() {
        return None;
    }
    if let Some(run) = &trial.own_agent {
        let saw_no_image = !run.calls.is_empty() && !run.sent_an_image();
        return Some(match trial.outcome {
            Outcome::TimeLimit => FailedAt::TimeLimit,
            Outcome::CostLimit => FailedAt::CostLimit,
            _ if needs_pixels && saw_no_image => FailedAt::Shown,
            _ if trial.checks.is_empty() => FailedAt::Admitted,
            _ => FailedAt::Checks,
        });
    }
    let steps = &trial.steps;
    let saw_no_image = !steps.is_empty() && steps.iter().all(|step| step.image.is_none());
    let stage = if steps.last().is_some_and(|step| step.action.is_none()) {
        FailedAt::Parsed
    } else if needs_pixels && saw_no_image {
        FailedAt::Shown
    } else {
        match misleading_step(trial).and_then(|index| steps[index].noise) {
            Some(NoiseKind::Delay | NoiseKind::Popup) => FailedAt::Shown,
            Some(NoiseKind::Repeat) => FailedAt::Reported,
            Some(NoiseKind::Unexecuted) => FailedAt::TookEffect,
            None => FailedAt::Unexplained,
        }
    };
    Some(stage)
}

/// The index of the step whose noise can have led the agent to say, falsely, that it was done.
pub fn misleading_step(trial: &Trial) -> Option<usize> {
    if trial.outcome != Outcome::Failed {
        return None;
    }
    let steps = &trial.steps;
    let is_done = |step: &StepRow| matches!(step.action, Some(Action::Done { .. }));
    let last_input = steps.iter().rposition(|step| !is_done(step));
    // A second tap can land on the next screen, and change it before the agent has seen it.
    let fired_twice = |step: &StepRow| step.noise == Some(NoiseKind::Repeat);
    (last_input.filter(|&index| steps[index].noise.is_some()))
        .or_else(|| (0..steps.len()).find(|&index| never_landed(steps, index)))
        .or_else(|| steps.iter().position(fired_twice))
}

/// The step's action was not executed, and no later try at it was.
fn never_landed(steps: &[StepRow], index: usize) -> bool {
    let step = &steps[index];
    let is_retry = |later: &StepRow| {
        later.described_without_id() == step.described_without_id() && later.noise != step.noise
    };
    step.noise == Some(NoiseKind::Unexecuted) && !steps[index + 1..].iter().any(is_retry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tap(noise: Option<NoiseKind>) -> StepRow {
        StepRow {
            action: Some(Action::Tap { id: 1 }),
            noise,
            ..StepRow::default()
        }
    }

    fn done() -> StepRow {
        let answer = String::new();
        StepRow {
            action: Some(Action::Done { answer }),
            ..StepRow::default()
        }
    }

    fn trial(outcome: Outcome, steps: Vec<StepRow>) -> Trial {
        Trial {
            outcome,
            steps,
            ..Trial::starting(String::new())
        }
    }

    #[test]
    fn a_false_claim_is_put_to_noise_only_if_the_agent_did_not_get_past_it() {
        let unexecuted = || tap(Some(NoiseKind::Unexecuted));
        let repeated = || tap(Some(NoiseKind::Repeat));
        let delayed = || tap(Some(NoiseKind::Delay));
        for (steps, stage) in [
            (vec![unexecuted(), done()], "took effect"),
            (vec![unexecuted(), tap(None), done()], "unexplained"),
            (vec![repeated(), done()], "reported"),
            (vec![repeated(), tap(None), done()], "reported"),
            (vec![delayed(), done()], "shown"),
            (vec![delayed(), tap(None), done()], "unexplained"),
        ] {
            let failed = trial(Outcome::Failed, steps);
            assert_eq!(failed_at(&failed, false).unwrap().word(), stage);
        }
    }

    #[test]
    fn a_task_that_needs_pixels_and_got_none_fails_at_being_shown() {
        let blind = trial(Outcome::Failed, vec![done()]);
        assert_eq!(failed_at(&blind, true), Some(FailedAt::Shown));
    }

    #[test]
    fn a_last_step_with_no_action_fails_at_parsing_unless_the_call_was_lost() {
        let unparsed = trial(Outcome::StepLimit, vec![StepRow::default()]);
        assert_eq!(failed_at(&unparsed, false), Some(FailedAt::Parsed));
        let lost = trial(Outcome::TransportError, vec![StepRow::default()]);
        assert_eq!(failed_at(&lost, false), None);
    }
}
