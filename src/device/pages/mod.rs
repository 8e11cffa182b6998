//! Serves pages to a device, and hears what they report.

mod beacon;
mod charset;
mod charts;
mod content;
mod cookies;
mod report;
mod server;
mod site;
mod witness;

pub use self::charts::Charts;
pub use self::content::{LOOPBACK, SITE, SITE_HOST};
pub use self::report::{PageElement, PageElements, Report};
pub use self::server::Server;
pub use self::site::Site;
pub use self::witness::{Results, Scripts, Witness};
