//! An endpoint that stands where a model's API would, and reports what an agent really sends to it.

mod agent;
mod answer;
mod audit;
mod conversation;
mod endpoint;
mod event;
mod findings;
mod forms;
mod forward;
mod images;
mod keyless;
mod listener;
mod page;
mod pointer;
mod relay;
mod request;
mod route;
mod routing;
mod summary;
mod trends;
mod variables;
mod vendors;
mod watch;
mod wire;
mod workflow;

pub use event::{Arrived, ClickEvent, Event, RequestEvent, Update};
pub use forms::Template;
pub use forward::Upstream;
pub use pointer::Pointer;
pub use relay::Relay;
pub use summary::{Spending, Summary};
pub use workflow::{Options, listen};
