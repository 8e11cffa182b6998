//! Finds the cheapest candidate at which a model reads and points well enough, a call at a time.
//!
//! A search is a pure function of the answers so far, so a run resumes by giving them again. For
//! that reason its constants are part of an edition.

mod course;
mod curves;
mod finder;
mod for_aim;
mod log;
mod track;
mod trial;
mod verdict;

pub use self::course::{Call, Ceiling, Course, Goal, Leg, Pick, Plan, Skill, Standing};
pub use self::finder::{calls_to_expect, search};
pub use self::for_aim::search_for_aim;
