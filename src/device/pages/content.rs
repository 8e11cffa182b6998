//! Where pages are served, and what is sent in answer to one request.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// This name stands for the server's address, so URLs and prompts are the same in every run.
pub const SITE: &str = "http://pages.localhost";
pub const SITE_HOST: &str = SITE.split_at("http://".len()).1;
/// Any free port.
pub const LOOPBACK: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

pub struct Content {
    pub media_type: String,
    pub bytes: Vec<u8>,
    /// The browser is to drop what no script can drop in time: databases, caches and workers.
    pub clears_storage: bool,
}

impl Content {
    pub fn new(media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            media_type: media_type.into(),
            bytes: bytes.into(),
            clears_storage: false,
        }
    }

    pub fn html(page: &str) -> Self {
        Self::new("text/html; charset=utf-8", page)
    }

    pub fn is_html(&self) -> bool {
        self.media_type.starts_with("text/html")
    }
}
