//! Tells another call for the same click from an agent's next step.

use crate::api::answer::Purpose;
use crate::api::request::Request;

/// An agent may check, retry or vote on an answer before it acts.
const MOST_CALLS_A_CLICK: usize = 5;

#[derive(Default)]
pub struct Patience {
    /// The last call's id and the number of images, in the request that was given the click.
    aimed_in: (Option<String>, usize),
    /// The calls that have come since the click was first given.
    repeats: usize,
    /// The most that came for a click that then landed.
    usual_repeats: usize,
    /// After one lost click, the agent gets no more benefit of the doubt.
    is_spent: bool,
}

impl Patience {
    pub fn has_aimed(&mut self, request: &Request) {
        self.aimed_in = (request.call_ids.last().cloned(), request.pictures.len());
    }

    pub fn has_landed(&mut self) {
        self.usual_repeats = self.usual_repeats.max(self.repeats);
        self.repeats = 0;
    }

    /// The same for a later step. That may rightly do nothing, so it gets as many calls as a click took.
    pub fn bears_later_step(&mut self, request: &Request) -> bool {
        let (last_call, images) = &self.aimed_in;
        let is_same =
            request.call_ids.last() == last_call.as_ref() && request.pictures.len() <= *images;
        self.repeats += 1;
        is_same && self.repeats <= self.usual_repeats
    }

    pub fn has_ended_later_step(&mut self) {
        self.repeats = 0;
    }

    /// Whether this request, which has come with no landing, may be for the same click.
    pub fn bears(&mut self, request: &Request) -> bool {
        let (last_call, images) = &self.aimed_in;
        let has_acted = request.last_call() == Some(Purpose::Click)
            && request.call_ids.last() != last_call.as_ref();
        let has_looked_again = request.pictures.len() > *images;
        self.repeats += 1;
        self.is_spent |= has_acted || has_looked_again || self.repeats >= MOST_CALLS_A_CLICK;
        !self.is_spent
    }
}
