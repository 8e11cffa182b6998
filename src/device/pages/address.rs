//! Where pages are served.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// This name stands for the server's address, so URLs and prompts are the same in every run.
pub const SITE: &str = "http://pages.localhost";
pub const SITE_HOST: &str = SITE.split_at("http://".len()).1;
/// Any free port.
pub const LOOPBACK: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
