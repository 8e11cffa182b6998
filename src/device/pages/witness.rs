//! Serves a task to a browser that we cannot reach, and that is gone when the task is graded. A
//! script in each page runs the checks whenever the page changes, and the last results stand.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, header};
use axum::routing::{get, post};
use optotype_base::error::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::beacon::SCRIPT_PATH;
use super::cookies::cookie_script;
use super::server::Server;
use super::site::Site;

/// A page's whole text may be among the results.
const MOST_STATE_BYTES: usize = 32 << 20;

#[derive(Clone, Serialize)]
pub struct Scripts {
    /// These and `ready` run once, in the first page that is opened.
    pub setup: Vec<String>,
    pub ready: Vec<String>,
    pub checks: Vec<String>,
}

/// Each script's value, or what it threw.
pub type Results = Vec<Result<Value, String>>;

/// `None` for what no page has told.
#[derive(Clone, Default, Deserialize)]
pub struct Testimony {
    pub setup: Option<Results>,
    pub ready: Option<Results>,
    pub checks: Option<Results>,
}

pub struct Witness {
    server: Server,
    heard: Heard,
}

#[derive(Clone, Default)]
struct Heard(Arc<Mutex<Testimony>>);

impl Heard {
    fn lock(&self) -> MutexGuard<'_, Testimony> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, message: &[u8]) {
        let told: Testimony = serde_json::from_slice(message).unwrap_or_default();
        let mut known = self.lock();
        *known = Testimony {
            setup: known.setup.take().or(told.setup),
            ready: known.ready.take().or(told.ready),
            checks: told.checks.or(known.checks.take()),
        };
    }

    fn script_for_next_page(&self, mut scripts: Scripts, headers: &HeaderMap) -> String {
        let is_first = self.lock().setup.is_none();
        if !is_first {
            scripts.setup.clear();
            scripts.ready.clear();
        }
        let cookies = cookie_script(headers, is_first);
        let witness = include_str!("witness.js");
        format!("{cookies}({witness})({})", json!(scripts))
    }
}

impl Witness {
    /// With no `scripts`, the pages are served as they are.
    pub fn serve(site: Site, scripts: Option<Scripts>, address: SocketAddr) -> Result<Self> {
        let heard = Heard::default();
        let has_scripts = scripts.is_some();
        let surround = |pages| match scripts {
            Some(scripts) => with_routes(pages, &heard, scripts),
            None => pages,
        };
        let server = Server::within(surround, address, has_scripts)?;
        server.serve(site);
        Ok(Self { server, heard })
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub fn testimony(&self) -> Testimony {
        self.heard.lock().clone()
    }
}

/// The pages ask for the beacon's script, and get the witness's in its place.
fn with_routes(pages: Router, heard: &Heard, scripts: Scripts) -> Router {
    let for_script = heard.clone();
    let script = move |request: HeaderMap| {
        let headers = [
            (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        std::future::ready((
            headers,
            for_script.script_for_next_page(scripts.clone(), &request),
        ))
    };
    let for_state = heard.clone();
    let state = move |message: Bytes| async move { for_state.add(&message) };
    pages
        .route(SCRIPT_PATH, get(script))
        .route("/.optotype/state", post(state))
        .layer(DefaultBodyLimit::max(MOST_STATE_BYTES))
}
