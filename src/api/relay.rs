//! A server of its own for one command, which forwards that command's calls.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use optotype_base::error::Result;

use super::endpoint::{Endpoint, Gate, Heard};
use super::forward::{Forwarder, Upstream};
use super::redirection;
use super::routing::Routing;
use crate::device::pages::{LOOPBACK, Server};

/// Dropping it cuts off the calls in flight, which are then reported.
pub struct Relay {
    server: Server,
    routing: Arc<Routing>,
}

impl Relay {
    pub fn start(
        upstream: &Upstream,
        folder: &Path,
        gate: Arc<dyn Gate>,
    ) -> Result<(Self, Receiver<Heard>)> {
        let forwarder = Forwarder::new(upstream, folder)?;
        let routing = Arc::clone(&forwarder.routing);
        let (endpoint, heard) = Endpoint::new(Some(forwarder));
        let endpoint = endpoint.behind(gate);
        let server = Server::within(|pages| endpoint.in_front_of(pages), LOOPBACK, false)?;
        Ok((Self { server, routing }, heard))
    }

    pub fn base_url(&self) -> String {
        redirection::base_url(&redirection::origin(self.server.address))
    }

    pub fn redirect(&self, command: &mut Command) {
        let origin = redirection::origin(self.server.address);
        redirection::send_to_forwarder(command, &origin, &self.routing);
    }
}
