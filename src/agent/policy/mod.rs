//! The `Policy` seam: changes to the loop that an experiment can switch on.
//!
//! A policy does no I/O; it gives orders.

mod budget;
mod build;
pub mod loops;
pub mod noise;
mod notice;
mod r3;
pub mod replay;
mod reset;
mod rollback;
mod seam;
mod selective_reset;
pub mod settings;
mod stuck;
mod subgoal;
mod text;
mod verify_stop;

pub use self::build::{ActivePolicy, build, registered_words};
pub use self::seam::{Heard, Order, Past, Question};
pub use self::stuck::StuckDetector;
