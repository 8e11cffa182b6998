//! An endpoint that stands where a model's API would, and reports what an agent really sends to it.

mod audit;
mod chained;
mod conversation;
mod display;
mod event;
mod findings;
pub mod flags;
mod forms;
mod images;
mod keyless;
mod listener;
mod named_markers;
mod named_model;
mod next_step;
mod page;
mod patience;
mod pointer;
mod progress;
mod real;
mod real_run;
mod record;
mod refusal;
mod report;
mod results;
mod stand_in;
mod summary;
mod trends;
mod unanswered;
mod verdict;
mod watch;
mod workflow;

pub use self::event::{Arrived, ClickEvent, Event, RequestEvent, Update};
pub use self::forms::Template;
pub use self::pointer::Pointer;
pub use self::summary::{Spending, Summary};
pub use self::workflow::{Options, listen};
