//! What one trial contributes to each endpoint, and the stage that its failure can be put to.

use optotype_base::keywords;

use crate::schema::action::Action;
use crate::schema::condition::Endpoint;
use crate::schema::noise::NoiseKind;
use crate::schema::trial::{Outcome, StepRow, Trial};

/// Unchanged repeats, and the taps and types that they are counted among, from each step's action and whether the
/// screen then changed.
pub fn repeats<'a>(steps: impl Iterator<Item = (Option<&'a Action>, Option<bool>)>) -> [usize; 2] {
    let (mut counts, mut before) = ([0; 2], None);
    for step in steps {
        if matches!(
            step.0,
            Some(Action::Tap { .. } | Action::Click { .. } | Action::Type { .. })
        ) {
            counts = [
                counts[0] + usize::from(before == Some(step) && step.1 == Some(false)),
                counts[1] + 1,
            ];
        }
        before = Some(step);
    }
    counts
}

/// An amount, and how many things it is out of. `None` if the record lacks it.
pub fn measure(trial: &Trial, endpoint: Endpoint) -> Option<[f64; 2]> {
    let depths = || {
        trial
            .interventions
            .iter()
            .filter_map(|intervention| intervention.depth)
    };
    let ended = |outcome: Outcome| [(trial.outcome == outcome).into(), 1.0];
    Some(match endpoint {
        Endpoint::Passed => ended(Outcome::Passed),
        Endpoint::FalseClaims => ended(Outcome::Failed),
        Endpoint::EarlyStops => ended(Outcome::EndedEarly),
        Endpoint::StepLimit => ended(Outcome::StepLimit),
        Endpoint::Steps => [trial.steps.len() as f64, 1.0],
        Endpoint::Tokens => [trial.tokens()?, 1.0],
        Endpoint::Seconds => [trial.seconds(), 1.0],
        Endpoint::Rollbacks => [depths().count() as f64, 1.0],
        Endpoint::RollbackDepth => [depths().sum::<usize>() as f64, depths().count() as f64],
        Endpoint::Repeats => repeats(
            trial
                .steps
                .iter()
                .map(|step| (step.action.as_ref(), step.changed)),
        )
        .map(|count| count as f64),
        Endpoint::Converted => {
            let claimed_falsely = trial
                .steps
                .iter()
                .any(|step| step.claim_held == Some(false));
            [
                (claimed_falsely && trial.passed()).into(),
                claimed_falsely.into(),
            ]
        }
    })
}

keywords! {
    /// After WebFovea's four stages.
    pub enum FailedAt {
        Parsed = "parsed",
        TookEffect = "took effect",
        Reported = "reported",
        Shown = "shown",
        Unexplained = "unexplained",
    }
}

/// The stage that the record shows to have gone wrong, and not to have been put right, when the trial ended.
/// `None` unless it failed.
pub fn failed_at(trial: &Trial, needs_pixels: bool) -> Option<FailedAt> {
    if matches!(trial.outcome, Outcome::Passed | Outcome::Done) || trial.outcome.is_error() {
        return None;
    }
    let steps = &trial.steps;
    let never_landed = |(index, step): (usize, &StepRow)| {
        let is_retry = |later: &StepRow| {
            later.described_without_id() == step.described_without_id() && later.noise != step.noise
        };
        step.noise == Some(NoiseKind::Unexecuted) && !steps[index + 1..].iter().any(is_retry)
    };
    let last_input = steps
        .iter()
        .rfind(|step| !matches!(step.action, Some(Action::Done { .. })));
    let at_the_end = last_input
        .filter(|_| trial.outcome == Outcome::Failed)
        .and_then(|step| step.noise);
    Some(match at_the_end {
        _ if steps.last().is_some_and(|step| step.action.is_none()) => FailedAt::Parsed,
        _ if needs_pixels && !steps.is_empty() && steps.iter().all(|step| step.image.is_none()) => {
            FailedAt::Shown
        }
        Some(NoiseKind::Delay | NoiseKind::Popup) => FailedAt::Shown,
        Some(NoiseKind::Repeat) => FailedAt::Reported,
        _ if trial.outcome == Outcome::Failed && steps.iter().enumerate().any(never_landed) => {
            FailedAt::TookEffect
        }
        _ => FailedAt::Unexplained,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_gets_a_stage_only_where_the_record_shows_one() {
        let tap = |noise| StepRow {
            action: Some(Action::Tap { id: 1 }),
            noise,
            ..StepRow::default()
        };
        let done = || StepRow {
            action: Some(Action::Done {
                answer: String::new(),
            }),
            ..StepRow::default()
        };
        let stage = |outcome, steps, needs_pixels| {
            failed_at(
                &Trial {
                    outcome,
                    steps,
                    ..Trial::starting(String::new())
                },
                needs_pixels,
            )
        };
        let failed = |steps| stage(Outcome::Failed, steps, false).unwrap().word();
        assert_eq!(
            failed(vec![tap(Some(NoiseKind::Unexecuted)), done()]),
            "took effect"
        );
        assert_eq!(
            failed(vec![tap(Some(NoiseKind::Unexecuted)), tap(None), done()]),
            "unexplained"
        );
        assert_eq!(
            failed(vec![tap(Some(NoiseKind::Repeat)), done()]),
            "reported"
        );
        assert_eq!(failed(vec![tap(Some(NoiseKind::Delay)), done()]), "shown");
        assert_eq!(
            failed(vec![tap(Some(NoiseKind::Delay)), tap(None), done()]),
            "unexplained"
        );
        assert_eq!(
            stage(Outcome::Failed, vec![done()], true),
            Some(FailedAt::Shown)
        );
        assert_eq!(
            stage(Outcome::StepLimit, vec![StepRow::default()], false),
            Some(FailedAt::Parsed)
        );
        assert_eq!(
            stage(Outcome::TransportError, vec![StepRow::default()], false),
            None
        );
    }
}
