//! The `Policy` seam: changes to the loop that an experiment can switch on. A policy does no I/O.

use crate::keyword::keywords;
use crate::record::trial::StepRow;

pub trait Policy {
    /// A line for the next request, given the steps so far.
    fn note(&self, steps: &[StepRow]) -> Option<String>;
}

keywords! {
    pub enum PolicyName {
        /// Says how often the last action has been repeated to no effect, after the Inertia paper (arXiv 2609.37176).
        Notice = "notice",
    }
}

impl PolicyName {
    pub fn build(self) -> Box<dyn Policy> {
        match self {
            Self::Notice => Box::new(Notice),
        }
    }
}

struct Notice;

impl Policy for Notice {
    fn note(&self, steps: &[StepRow]) -> Option<String> {
        let action = steps.last()?.action.as_ref()?;
        let times = steps
            .iter()
            .rev()
            .take_while(|step| step.action.as_ref() == Some(action) && step.changed == Some(false))
            .count();
        // The first try and two repeats.
        (times >= 3).then(|| super::prompts::REPEATED.replace("{times}", &times.to_string()))
    }
}
