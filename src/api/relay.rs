//! Forwards the calls of an experiment's command, and keeps what each one carried.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use optotype_base::error::Result;
use optotype_image::decode;

use super::endpoint::{Endpoint, Heard};
use super::forward::{Forwarder, Upstream};
use super::redirection;
use super::request::Picture;
use super::routing::{Routing, how_to_give_a_key};
use crate::agent::rows::own_agent::{ForwardedCall, ForwardedImage};
use crate::device::pages::{LOOPBACK, Server};

/// A reply is reported a moment after its client has it.
const WAIT_FOR_LAST_REPORT: Duration = Duration::from_millis(100);

pub struct Relay {
    server: Server,
    heard: Receiver<Heard>,
    routing: Arc<Routing>,
}

impl Relay {
    pub fn start(upstream: &Upstream, folder: &Path) -> Result<Self> {
        let forwarder = Forwarder::new(upstream, folder)?;
        let routing = Arc::clone(&forwarder.routing);
        let (endpoint, heard) = Endpoint::new(Some(forwarder));
        Ok(Self {
            server: Server::within(|pages| endpoint.in_front_of(pages), LOOPBACK, false)?,
            heard,
            routing,
        })
    }

    pub fn base_url(&self) -> String {
        redirection::base_url(&redirection::origin(self.server.address))
    }

    pub fn redirect(&self, command: &mut Command) {
        let origin = redirection::origin(self.server.address);
        redirection::send_to_forwarder(command, &origin, &self.routing);
    }

    /// What to tell the user, if the server asked any of these calls for a key.
    pub fn advice_on(calls: &[ForwardedCall]) -> Option<String> {
        let wants_a_key = calls.iter().any(|call| call.status == Some(401));
        wants_a_key.then(|| format!("The API answered HTTP 401. {}", how_to_give_a_key(None)))
    }

    /// Those that have ended since it was last asked.
    pub fn take_calls(&self) -> Vec<ForwardedCall> {
        let mut calls = Vec::new();
        let mut roles = HashMap::new();
        while let Ok(heard) = self.heard.recv_timeout(WAIT_FOR_LAST_REPORT) {
            if let Heard::Forwarded(incoming, returned) = heard
                && let Ok(request) = incoming.read()
            {
                let next_role = roles.len();
                calls.push(ForwardedCall {
                    role: *roles.entry(request.role()).or_insert(next_role),
                    status: returned.status,
                    images_in_request: request.pictures.len(),
                    image: request.pictures.last().and_then(measured),
                    usage: returned.usage(incoming.route.api),
                    model: request.model,
                });
            }
        }
        calls
    }
}

fn measured(picture: &Picture) -> Option<ForwardedImage> {
    let (_, info) = decode(picture.bytes.as_ref()?).ok()?;
    Some(ForwardedImage {
        size: info.size,
        media_type: info.media_type,
        quality: info.quality,
    })
}
