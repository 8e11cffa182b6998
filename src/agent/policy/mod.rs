//! The `Policy` seam: changes to the loop that an experiment can switch on.
//!
//! A policy does no I/O; it gives orders.

mod budget;
mod build;
mod inertia;
pub mod loops;
pub mod noise;
mod r3;
pub mod replay;
mod rollback;
mod seam;
pub mod settings;
mod stuck;
mod subgoal;
mod text;
mod verify_stop;

pub use self::build::{ActivePolicy, build, registered_words};
pub use self::seam::{Heard, Order, Past, Question};
pub use self::stuck::StuckDetector;
