//! Serves a task's pages to the browser, on loopback.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::files::{MEGABYTE, read_limited};

/// The browser is told that this name means the server's port, so URLs and prompts are the same in every run.
pub const SITE: &str = "http://pages.localhost";

#[derive(Clone, Debug, Default)]
pub enum Site {
    #[default]
    Empty,
    /// One page, at every path.
    Page(String),
    Folder(PathBuf),
}

impl Site {
    /// Whether a file or folder of this name is served. Tasks are TOML, and one that lies among its pages holds answers.
    pub fn serves(name: &str) -> bool {
        !name.starts_with('.') && !name.to_lowercase().ends_with(".toml")
    }

    fn respond(&self, uri: &Uri) -> Option<Response> {
        let (kind, body) = match self {
            Self::Empty => return None,
            Self::Page(html) => ("text/html; charset=utf-8", html.clone().into_bytes()),
            Self::Folder(folder) => {
                let relative = percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8().ok()?;
                let plain = |part: Component<'_>| matches!(part, Component::Normal(name) if Self::serves(&name.to_string_lossy()));
                Path::new(&*relative).components().all(plain).then_some(())?;
                let path = folder.join(&*relative);
                let path = if path.is_dir() { path.join("index.html") } else { path };
                (
                    mime_guess::from_path(&path).first_raw().unwrap_or("application/octet-stream"),
                    read_limited(&path, 64 * MEGABYTE).ok()?,
                )
            }
        };
        Some(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-store")], body).into_response())
    }
}

pub struct Server {
    pub port: u16,
    site: Arc<Mutex<Site>>,
    _runtime: tokio::runtime::Runtime,
}

impl Server {
    pub fn start() -> Result<Self> {
        let start = || -> std::io::Result<Self> {
            let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
            let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
            let (port, site) = (listener.local_addr()?.port(), Arc::new(Mutex::new(Site::Empty)));
            let shared = Arc::clone(&site);
            let pages = axum::Router::new().fallback(move |uri: Uri| {
                let response = shared.lock().unwrap_or_else(PoisonError::into_inner).respond(&uri);
                std::future::ready(response.unwrap_or_else(|| (StatusCode::NOT_FOUND, "Not found").into_response()))
            });
            runtime.spawn(axum::serve(listener, pages).into_future());
            Ok(Self { port, site, _runtime: runtime })
        };
        start().map_err(|cause| Error::Unavailable(format!("pages cannot be served on loopback: {cause}")))
    }

    pub fn serve(&self, site: Site) {
        *self.site.lock().unwrap_or_else(PoisonError::into_inner) = site;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_serves_its_pages_but_not_its_task_or_its_neighbours() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("site")).unwrap();
        for file in ["site/index.html", "site/a b.css", "site/task.toml", "site/.env", "beside.txt"] {
            std::fs::write(root.path().join(file), "x").unwrap();
        }
        let served = |path: &str| Site::Folder(root.path().join("site")).respond(&path.parse().unwrap()).is_some();
        assert!(served("/") && served("/a%20b.css"));
        assert!(!["/task.toml", "/.env", "/../beside.txt", "/%2e%2e/beside.txt"].into_iter().any(served));
    }
}
