//! Makes a search's calls, and keeps them in legs.

use super::course::{Call, Course, Leg, Pick, Standing};
use crate::tally::Tally;

pub struct Log<'a> {
    answer: &'a mut dyn FnMut(Call) -> Option<Tally>,
    legs: Vec<Leg>,
    unanswered: Option<Call>,
}

impl<'a> Log<'a> {
    pub fn new(answer: &'a mut dyn FnMut(Call) -> Option<Tally>) -> Self {
        Self {
            answer,
            legs: Vec::new(),
            unanswered: None,
        }
    }

    pub fn begin(&mut self, call: Call, standing: Standing) {
        self.legs.push(Leg {
            call,
            answers: Vec::new(),
            standing,
        });
    }

    pub fn leg(&mut self) -> &mut Leg {
        self.legs.last_mut().expect("a leg has begun")
    }

    /// One more call of the leg in hand. `None` if it has no answer yet, which ends the replay.
    pub fn ask(&mut self) -> Option<Tally> {
        let call = self.leg().call;
        let Some(answer) = (self.answer)(call) else {
            self.unanswered = Some(call);
            return None;
        };
        self.leg().answers.push(answer);
        Some(answer)
    }

    pub fn relabel_last_of(&mut self, call: Call, standing: Standing) {
        let is_of_call = |leg: &&mut Leg| leg.call == call && !leg.answers.is_empty();
        if let Some(leg) = self.legs.iter_mut().rfind(is_of_call) {
            leg.standing = standing;
        }
    }

    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }

    pub fn into_course(mut self, pick: Option<Pick>) -> Course {
        self.legs.retain(|leg| !leg.answers.is_empty());
        Course {
            legs: self.legs,
            next: self.unanswered,
            pick,
        }
    }
}
