//! What `check` saw of a stack, and the stage at which each thing went wrong.

mod actions;
mod advice;
mod boxes;
mod claims;
mod diagnosis;
mod examination;
mod screenshots;

pub use self::claims::Compared;
pub use self::diagnosis::{Check, Shot};
pub use self::examination::{Examination, Expectations, Look, LookKind, clicked};
