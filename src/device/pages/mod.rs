//! Serves pages to a device, and hears what they report.

mod address;
mod beacon;
mod charset;
mod charts;
mod content;
mod cookies;
mod server;
mod site;
mod witness;

pub use address::{LOOPBACK, SITE, SITE_HOST};
pub use charts::{Charts, Report};
pub use server::Server;
pub use site::Site;
pub use witness::{Results, Scripts, Witness};
