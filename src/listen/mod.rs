//! An endpoint that stands where a model's API would, and reports what an agent really sends to it.

mod answer;
mod endpoint;
mod event;
mod findings;
mod images;
mod page;
mod pointer;
mod request;
mod tools;
mod wire;
mod workflow;

pub use event::{Arrived, ClickEvent, Event, RequestEvent, Update};
pub use pointer::Pointer;
pub use workflow::{Options, listen};
