//! The vendors' APIs, as a client speaks them and as the stand-in does.

pub mod answer;
pub mod client;
pub mod dialect;
pub mod endpoint;
pub mod fields;
pub mod forward;
pub mod header;
pub mod held;
pub mod recording;
pub mod redirection;
pub mod relay;
pub mod request;
pub mod route;
pub mod routing;
pub mod settings;
mod socket;
mod stream_counts;
pub mod table;
pub mod variables;
pub mod vendor;
pub mod vendors;
pub mod wire;
