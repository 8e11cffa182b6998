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

pub use self::event::{Arrived, ClickEvent, Event, RequestEvent, Update};
pub use self::forms::Template;
pub use self::forward::Upstream;
pub use self::pointer::Pointer;
pub use self::relay::Relay;
pub use self::summary::{Spending, Summary};
pub use self::workflow::{Options, listen};
