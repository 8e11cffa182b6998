//! One examination of every action that a tool offers. It does no input or output: `check` carries
//! each step out on a device, and `listen` writes it as a model's answer.

mod action;
mod aim;
mod attempt;
mod course;
mod detail;
mod done;
pub mod findings;
mod judge;
mod locate;
mod miss;
mod offer;
mod opening;
mod order;
#[cfg(test)]
mod page_tests;
mod places;
mod probes;
mod scrolls;
mod sizes;
mod zoom;

pub use self::action::{Action, Step, Way};
pub use self::attempt::Attempt;
pub use self::course::Course;
pub use self::done::Done;
pub use self::offer::{Offer, ScrollUnit, Scrolls};
