//! Runs in which a real model answers: one behind `--forward`, or an examinee.

mod answers;
mod cues;
mod examination;
mod page;
mod questions;
mod refusals;
mod tokens;

pub use self::examination::{Examination, Progress};
pub use self::page::CuedPage;
pub use self::refusals::not_answered;
pub use self::tokens::TokenWatch;
