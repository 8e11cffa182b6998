//! Each mechanism, through the real loop and browser. The models are scripts that act only on what
//! they are sent, so nothing here is a finding about any model.

mod noise;
mod play;
mod refusals;
pub mod rollback;
mod stuck;
mod subgoal;
mod verify_stop;
