//! The one stuck detector: an action repeated to no effect, or two screens in turn.

use std::ops::Range;

use super::seam::Past;
use crate::agent::rows::trial::StepRow;

#[derive(Clone, Copy)]
pub struct StuckDetector {
    /// Identical actions in a row that left the screen unchanged.
    pub after: usize,
    /// Times round A-B.
    pub cycles: usize,
}

/// The way in which an agent is stuck.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rut {
    Repeat,
    Cycle,
}

pub struct Stuck<'a> {
    pub rut: Rut,
    /// The steps spent in the rut.
    pub steps: Range<usize>,
    pub last: &'a StepRow,
}

impl Stuck<'_> {
    /// All but the first time round.
    pub fn duplicates(&self) -> Range<usize> {
        let one_round = match self.rut {
            Rut::Repeat => 1,
            Rut::Cycle => 2,
        };
        self.steps.start + one_round..self.steps.end
    }

    /// For the record.
    pub fn detail(&self) -> String {
        let count = self.steps.len();
        match self.rut {
            Rut::Repeat => format!("{} x{count} with no effect", self.last.described()),
            Rut::Cycle => format!("two screens in turn for {count} steps"),
        }
    }
}

impl StuckDetector {
    /// Only steps from `since` on count, so that a rut is dealt with once.
    pub fn find<'a>(&self, past: &Past<'a>, since: usize) -> Option<Stuck<'a>> {
        let recent = past.steps.get(since..)?;
        let (rut, length) = match self.repeats(recent, past.signature) {
            Some(length) => (Rut::Repeat, length),
            None => (Rut::Cycle, self.steps_in_turn(recent, past.signature)?),
        };
        let end = past.steps.len();
        Some(Stuck {
            rut,
            steps: end - length..end,
            last: recent.last()?,
        })
    }

    /// How often the last action was made on the screen that still shows, if that is too often.
    fn repeats(&self, steps: &[StepRow], screen_now: &str) -> Option<usize> {
        let action = steps.last()?.action.as_ref()?;
        let is_repeat =
            |step: &&StepRow| step.action.as_ref() == Some(action) && step.signature == screen_now;
        let times = steps.iter().rev().take_while(is_repeat).count();
        // Looking once is not meant to change anything.
        let least = if action.is_input() {
            self.after
        } else {
            self.after.max(2)
        };
        (times >= least).then_some(times)
    }

    /// For how many steps two screens have taken turns, if that is too many.
    fn steps_in_turn(&self, steps: &[StepRow], screen_now: &str) -> Option<usize> {
        let screen_before = steps.last()?.signature.as_str();
        if screen_before == screen_now {
            return None;
        }
        let expected = [screen_before, screen_now].into_iter().cycle();
        let backwards = steps.iter().rev().zip(expected);
        let count = backwards
            .take_while(|(step, screen)| step.signature == *screen)
            .count();
        let screens_seen = count + 1;
        (screens_seen >= 2 * self.cycles).then_some(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::tools::action::Action;

    /// Screens are letters, the last being the screen now, and the digits between them are taps.
    fn found(story: &str, after: usize) -> Option<(Rut, usize)> {
        let step = |two: &[u8]| StepRow {
            signature: char::from(two[0]).into(),
            action: Some(Action::Tap { id: two[1].into() }),
            ..StepRow::default()
        };
        let steps: Vec<StepRow> = story.as_bytes().chunks_exact(2).map(step).collect();
        let past = Past {
            steps: &steps,
            signature: &story[story.len() - 1..],
        };
        let stuck = StuckDetector { after, cycles: 3 }.find(&past, 0)?;
        Some((stuck.rut, stuck.steps.len()))
    }

    #[test]
    fn a_repeat_is_found_at_its_threshold_and_not_before() {
        assert_eq!(found("A", 1), None);
        assert_eq!(found("A1B", 1), None);
        assert_eq!(found("A1A", 1), Some((Rut::Repeat, 1)));
        assert_eq!(found("B1A1A1A", 1), Some((Rut::Repeat, 2)));
        assert_eq!(found("A1A", 2), None);
        assert_eq!(found("A1A2A", 2), None);
        assert_eq!(found("A1B1B", 2), None);
        assert_eq!(found("A1A1A", 2), Some((Rut::Repeat, 2)));
        assert_eq!(found("A1A1A1B", 2), None);
    }

    #[test]
    fn a_cycle_is_found_at_its_threshold_and_not_before() {
        assert_eq!(found("A1B2A1B2A", 2), None);
        assert_eq!(found("A1B2A1B2A3B", 2), Some((Rut::Cycle, 5)));
        assert_eq!(found("C1B2A1B2A1B", 2), None);
    }
}
