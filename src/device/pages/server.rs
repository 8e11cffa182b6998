//! The HTTP server that holds a site, and what its pages have said.

use std::net::SocketAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use optotype_base::error::{Result, reject};
use serde_json::Value;

use super::beacon::Beacon;
use super::content::Content;
use super::report::{PageElements, Report};
use super::site::Site;

/// Pages send their messages to paths that begin with this.
const MESSAGES: &str = "/.optotype/";
const BLANK: &str = "/.optotype-blank";
const MOST_REPORTS: usize = 1000;

#[derive(Default)]
struct State {
    site: Site,
    /// `None` for our own browser, which runs scripts without help.
    beacon: Option<Beacon>,
    /// Charts get the beacon too, so that they can be sent on to the next page.
    is_steered: bool,
    /// One trial after another is served from it.
    is_reused: bool,
    reports: Vec<Report>,
    elements: Option<PageElements>,
}

impl State {
    fn add(&mut self, report: Report) {
        match report {
            Report::Elements(elements) => self.elements = Some(elements),
            report => self.reports.push(report),
        }
    }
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

    fn respond(&self, path: &str, headers: &HeaderMap, body: &[u8]) -> Option<Content> {
        match path.strip_prefix(MESSAGES) {
            Some(message) => self.hear(message, headers, body),
            None => self.file(path),
        }
    }

    fn hear(&self, message: &str, headers: &HeaderMap, body: &[u8]) -> Option<Content> {
        let mut state = self.lock();
        self.changed.notify_all();
        if message != "report" {
            return Some(state.beacon.as_mut()?.respond(message, headers, body));
        }
        if state.reports.len() >= MOST_REPORTS {
            return None;
        }
        state.add(serde_json::from_slice(body).ok()?);
        Some(Content::new("text/plain", ""))
    }

    fn file(&self, path: &str) -> Option<Content> {
        // Drawing a chart takes a while, so the lock is not held for it.
        let site = self.lock().site.clone();
        let mut content = match path {
            BLANK => Content::html("<!doctype html><title></title>"),
            _ => site.file(path)?,
        };
        let state = self.lock();
        if content.is_html()
            && (state.is_steered || !matches!(site, Site::Charts(_)))
            && let Some(beacon) = &state.beacon
        {
            content.bytes = beacon.added_to(&content.bytes);
            content.clears_storage =
                beacon.fresh && state.is_reused && !matches!(site, Site::Charts(_));
        }
        Some(content)
    }
}

impl Server {
    pub fn start(address: SocketAddr, with_beacon: bool) -> Result<Self> {
        let server = Self::within(|pages| pages, address, with_beacon)?;
        server.shared.lock().is_reused = true;
        Ok(server)
    }

    /// `surround` may add routes and layers to those of the pages.
    pub fn within(
        surround: impl FnOnce(Router) -> Router,
        address: SocketAddr,
        with_beacon: bool,
    ) -> Result<Self> {
        let shared = Arc::new(Shared::default());
        shared.lock().beacon = with_beacon.then(Beacon::default);
        let for_pages = Arc::clone(&shared);
        let pages = move |uri, headers, body| answer(Arc::clone(&for_pages), uri, headers, body);
        let routes = surround(Router::new().fallback(pages));
        Self::listen(routes, address, shared).or_else(|cause| {
            reject!(
                "nothing can be served on {address} ({cause}); \
                 give a free port, on an address of this machine"
            )
        })
    }

    fn listen(routes: Router, address: SocketAddr, shared: Arc<Shared>) -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind(address))?;
        let address = listener.local_addr()?;
        runtime.spawn(axum::serve(listener, routes).into_future());
        Ok(Self {
            address,
            shared,
            _runtime: runtime,
        })
    }

    /// For a browser that is sent from page to page by the pages themselves.
    pub fn steered(self) -> Self {
        self.shared.lock().is_steered = true;
        self
    }

    pub fn blank_url(&self) -> String {
        format!("http://{}{BLANK}", self.address)
    }

    pub fn serve(&self, site: Site) {
        let mut state = self.shared.lock();
        state.site = site;
        state.reports.clear();
        state.elements = None;
        let is_steered = state.is_steered;
        if let Some(beacon) = &mut state.beacon {
            beacon.start_afresh();
            // The page that is open must still answer, to be sent on.
            beacon.latest_page -= u64::from(is_steered);
        }
    }

    /// Tries `find` each time that a page says something, until it finds or the time is up.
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
        let state = self.shared.lock();
        drop(
            self.shared
                .changed
                .wait_timeout_while(state, timeout, waiting),
        );
        found
    }

    /// The oldest report from a chart page that has not been taken.
    pub fn next_report(&self, timeout: Duration) -> Option<Report> {
        self.take_report(timeout, |_| true)
    }

    /// The oldest that is wanted. Others stay.
    pub fn take_report(
        &self,
        timeout: Duration,
        is_wanted: impl Fn(&Report) -> bool,
    ) -> Option<Report> {
        self.wait_for(timeout, |state| {
            let place = state.reports.iter().position(&is_wanted)?;
            Some(state.reports.remove(place))
        })
    }

    /// As the page last told them.
    pub fn elements(&self) -> Option<PageElements> {
        self.shared.lock().elements.clone()
    }

    /// As if a page had sent it.
    #[cfg(test)]
    pub fn report(&self, report: Report) {
        self.shared.lock().add(report);
    }

    /// Whether the browser is not ours, and so runs scripts only in the pages served here.
    pub fn has_beacon(&self) -> bool {
        self.shared.lock().beacon.is_some()
    }

    pub fn latest_page(&self) -> u64 {
        let state = self.shared.lock();
        state.beacon.as_ref().map_or(0, |beacon| beacon.latest_page)
    }

    /// Whether a later page has loaded. Charts have their own way to say so.
    pub fn wait_for_page_after(&self, page: u64, timeout: Duration) -> bool {
        self.shows_charts() || self.wait_for_hello_after(page, timeout)
    }

    pub fn shows_charts(&self) -> bool {
        matches!(self.shared.lock().site, Site::Charts(_))
    }

    /// Whether a later page with the beacon has loaded.
    pub fn wait_for_hello_after(&self, page: u64, timeout: Duration) -> bool {
        let later_page = self.wait_for(timeout, |state| {
            let latest = state.beacon.as_ref()?.latest_page;
            (latest > page).then_some(latest)
        });
        later_page.is_some()
    }

    /// Runs a script in the page that loaded last; `None` if it does not answer.
    pub fn evaluate(&self, script: &str, timeout: Duration) -> Option<Result<Value, String>> {
        self.shared.lock().beacon.as_mut()?.ask(script);
        let answer = self.wait_for(timeout, |state| state.beacon.as_mut()?.answer.take());
        // The next page must not be given it.
        self.shared.lock().beacon.as_mut()?.withdraw();
        answer
    }

    pub fn unreached(&self) -> String {
        format!(
            "the device did not load http://{}; if it is a phone or runs elsewhere, \
             give --serve-on an address of this machine that it can reach",
            self.address
        )
    }
}

async fn answer(shared: Arc<Shared>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let responding =
        tokio::task::spawn_blocking(move || shared.respond(uri.path(), &headers, &body));
    let Ok(Some(content)) = responding.await else {
        return (StatusCode::NOT_FOUND, "Not found").into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, content.media_type),
        (header::CACHE_CONTROL, "no-store".into()),
    ];
    // Not "cookies", which would take the user's own logins on this host's other ports.
    let clearing = content
        .clears_storage
        .then_some([("clear-site-data", "\"storage\"")]);
    (headers, clearing, content.bytes).into_response()
}
