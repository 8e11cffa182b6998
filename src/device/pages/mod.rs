//! Serves pages to a device, and hears what they report.

mod beacon;
mod charts;
mod site;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
pub use charts::{Charts, Report};
use optotype_base::error::{Result, reject};
use serde_json::Value;
pub use site::Site;

/// This name stands for the server's address, so URLs and prompts are the same in every run.
pub const SITE: &str = "http://pages.localhost";
pub const LOOPBACK: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const HTML: &str = "text/html; charset=utf-8";
const MOST_REPORTS: usize = 1000;

#[derive(Default)]
struct State {
    site: Site,
    /// `None` for our own browser, which runs scripts without help.
    beacon: Option<beacon::Beacon>,
    reports: Vec<Report>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct Server {
    pub address: SocketAddr,
    shared: Arc<Shared>,
    _runtime: tokio::runtime::Runtime,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn respond(&self, path: &str, body: &[u8]) -> Option<(&'static str, Vec<u8>)> {
        let mut state = self.lock();
        if let Some(message) = path.strip_prefix("/.optotype/") {
            self.changed.notify_all();
            if message != "report" {
                return state.beacon.as_mut()?.respond(message, body);
            }
            let report = serde_json::from_slice(body)
                .ok()
                .filter(|_| state.reports.len() < MOST_REPORTS)?;
            state.reports.push(report);
            return Some(("text/plain", Vec::new()));
        }
        let site = state.site.clone();
        drop(state);
        let (kind, file) = site.file(path)?;
        match &mut self.lock().beacon {
            Some(beacon) if kind.starts_with("text/html") && !matches!(site, Site::Charts(_)) => {
                Some((kind, beacon.added_to(&file)))
            }
            _ => Some((kind, file)),
        }
    }
}

impl Server {
    pub fn start(address: SocketAddr, with_beacon: bool) -> Result<Self> {
        Self::beside(Router::new(), address, with_beacon)
    }

    /// Pages are served at whatever paths `routes` leaves.
    pub fn beside(routes: Router, address: SocketAddr, with_beacon: bool) -> Result<Self> {
        let shared = Arc::new(Shared::default());
        shared.lock().beacon = with_beacon.then(Default::default);
        let for_pages = Arc::clone(&shared);
        let page = move |uri: Uri, body: Bytes| {
            let shared = Arc::clone(&for_pages);
            async move {
                response(
                    tokio::task::spawn_blocking(move || shared.respond(uri.path(), &body))
                        .await
                        .ok()
                        .flatten(),
                )
            }
        };
        let start = || -> std::io::Result<Self> {
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()?;
            let listener = runtime.block_on(tokio::net::TcpListener::bind(address))?;
            let address = listener.local_addr()?;
            runtime.spawn(axum::serve(listener, routes.fallback(page)).into_future());
            Ok(Self {
                address,
                shared,
                _runtime: runtime,
            })
        };
        start().or_else(|cause| {
            reject!("nothing can be served on {address} ({cause}); give a free port, on an address of this machine")
        })
    }

    pub fn serve(&self, site: Site) {
        let mut state = self.shared.lock();
        (state.site, state.reports) = (site, Vec::new());
        state
            .beacon
            .iter_mut()
            .for_each(beacon::Beacon::start_afresh);
    }

    fn wait_for<T>(
        &self,
        timeout: Duration,
        mut find: impl FnMut(&mut State) -> Option<T>,
    ) -> Option<T> {
        let mut found = None;
        let waiting = |state: &mut State| {
            found = find(state);
            found.is_none()
        };
        drop(
            self.shared
                .changed
                .wait_timeout_while(self.shared.lock(), timeout, waiting),
        );
        found
    }

    /// The oldest report from a chart page that has not been taken.
    pub fn next_report(&self, timeout: Duration) -> Option<Report> {
        self.wait_for(timeout, |state| {
            (!state.reports.is_empty()).then(|| state.reports.remove(0))
        })
    }

    pub fn latest_page(&self) -> u64 {
        self.shared
            .lock()
            .beacon
            .as_ref()
            .map_or(0, |beacon| beacon.latest_page)
    }

    /// Whether a later page has loaded. Charts have their own way to say so.
    pub fn wait_for_page_after(&self, page: u64, timeout: Duration) -> bool {
        let loaded = |state: &mut State| {
            (matches!(state.site, Site::Charts(_)) || state.beacon.as_ref()?.latest_page > page)
                .then_some(())
        };
        self.wait_for(timeout, loaded).is_some()
    }

    /// Runs a script in the page that loaded last; `None` if it does not answer.
    pub fn evaluate(&self, script: &str, timeout: Duration) -> Option<Result<Value, String>> {
        self.shared.lock().beacon.as_mut()?.ask(script);
        self.wait_for(timeout, |state| state.beacon.as_mut()?.answer.take())
    }

    pub fn unreached(&self) -> String {
        format!(
            "the device did not load http://{}; if it is a phone or runs elsewhere, give --serve-on an address of this \
             machine that it can reach",
            self.address
        )
    }
}

fn response(file: Option<(&'static str, Vec<u8>)>) -> Response {
    match file {
        Some((kind, body)) => (
            [
                (header::CONTENT_TYPE, kind),
                (header::CACHE_CONTROL, "no-store"),
            ],
            body,
        )
            .into_response(),
        None => (StatusCode::NOT_FOUND, "Not found").into_response(),
    }
}
