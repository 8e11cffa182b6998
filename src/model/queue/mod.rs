//! A folder in which each question waits for an examinee: an agent with a shell and an image viewer.
//!
//! The run's side is the [`Queue`], which is a model, and the agent's side is the [`Examinee`].

mod asking;
mod examinee;
mod folder;
mod identity;
mod invitation;
mod place;

pub use self::asking::Queue;
pub use self::examinee::{Examinee, Question, Waited};
pub use self::identity::Identity;
pub use self::place::QueuePlace;
