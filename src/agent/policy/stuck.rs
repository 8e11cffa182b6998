//! The one stuck detector: an action repeated to no effect, or two screens in turn.

use crate::agent::policy::Past;

#[derive(Clone, Copy)]
pub struct Detector {
    /// Identical actions in a row that left the screen unchanged.
    pub after: usize,
    /// Times round A-B.
    pub cycles: usize,
}

pub struct Stuck {
    pub is_cycle: bool,
    /// The steps of the loop.
    pub steps: std::ops::Range<usize>,
    /// What the last of them did.
    pub action: String,
}

impl Stuck {
    /// All but the first time round.
    pub fn duplicates(&self) -> impl Iterator<Item = usize> + use<> {
        self.steps.clone().skip(1 + usize::from(self.is_cycle))
    }

    pub fn detail(&self) -> String {
        match self.is_cycle {
            true => format!("two screens in turn for {} steps", self.steps.len()),
            false => format!("{} x{} with no effect", self.action, self.steps.len()),
        }
    }
}

impl Detector {
    /// Only steps from `since` on count, so that a loop is dealt with once.
    pub fn find(&self, past: &Past<'_>, since: usize) -> Option<Stuck> {
        let (recent, end) = (past.steps.get(since..)?, past.steps.len());
        let last = recent.last()?;
        let stuck = |is_cycle: bool, steps: usize| Stuck {
            is_cycle,
            steps: end - steps..end,
            action: last.described(),
        };
        let backwards = || recent.iter().rev();
        let times = backwards()
            .take_while(|step| step.action == last.action && step.signature == past.signature)
            .count();
        // Looking once is not meant to change anything.
        let least = last.action.as_ref().map(|action| {
            if action.is_input() {
                self.after
            } else {
                self.after.max(2)
            }
        });
        if least.is_some_and(|least| times >= least) {
            return Some(stuck(false, times));
        }
        let two = [last.signature.as_str(), past.signature];
        let in_turn = backwards()
            .zip(two.iter().cycle())
            .take_while(|(step, screen)| step.signature == **screen)
            .count();
        (two[0] != two[1] && in_turn + 1 >= 2 * self.cycles).then(|| stuck(true, in_turn))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::action::Action;
    use crate::schema::trial::StepRow;

    /// Screens are letters, the last being the screen now, and the digits between them are taps.
    fn found(story: &str, after: usize) -> Option<(bool, usize)> {
        let step = |two: &[u8]| StepRow {
            signature: char::from(two[0]).into(),
            action: Some(Action::Tap { id: two[1].into() }),
            ..StepRow::default()
        };
        let steps: Vec<StepRow> = story.as_bytes().chunks_exact(2).map(step).collect();
        let stuck = Detector { after, cycles: 3 }.find(
            &Past {
                steps: &steps,
                signature: &story[story.len() - 1..],
            },
            0,
        )?;
        Some((stuck.is_cycle, stuck.steps.len()))
    }

    #[test]
    fn it_fires_at_its_threshold_and_not_before() {
        assert_eq!(
            ["A", "A1B", "A1A", "B1A1A1A"].map(|story| found(story, 1)),
            [None, None, Some((false, 1)), Some((false, 2))]
        );
        assert_eq!(
            ["A1A", "A1A2A", "A1B1B", "A1A1A", "A1A1A1B"].map(|story| found(story, 2)),
            [None, None, None, Some((false, 2)), None]
        );
        assert_eq!(
            ["A1B2A1B2A", "A1B2A1B2A3B", "C1B2A1B2A1B"].map(|story| found(story, 2)),
            [None, Some((true, 5)), None]
        );
    }
}
