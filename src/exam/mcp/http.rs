//! The Streamable HTTP transport, on loopback. Each session has an exam of its own.

use std::collections::VecDeque;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use optotype_base::error::{Result, reject};
use optotype_base::pattern;
use optotype_base::seeded::unguessable;
use serde_json::Value;

use super::protocol::{Connection, Source};
use super::rows::Transport;
use crate::render::terminal::print_to_stderr;

const SESSION: &str = "mcp-session-id";
/// Clients seldom end their sessions, so the one longest unused makes room.
const MOST_SESSIONS: usize = 64;

type Session = (String, Arc<Mutex<Connection>>);

struct Sessions {
    source: Source,
    /// The last to be used is at the back.
    open: Mutex<VecDeque<Session>>,
}

/// Runs until the process is interrupted.
pub fn serve(source: Source, port: u16) -> Result<()> {
    listen(source, port).or_else(|cause| {
        reject!("nothing can be served on port {port} ({cause}); give --http a free port")
    })
}

fn listen(source: Source, port: u16) -> std::io::Result<()> {
    let sessions = Arc::new(Sessions {
        source,
        open: Mutex::default(),
    });
    let routes = Router::new()
        .route("/mcp", post(handle).delete(handle))
        .with_state(sessions);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let address = listener.local_addr()?;
        print_to_stderr(&format!("The exam is at http://{address}/mcp"));
        axum::serve(listener, routes).await
    })
}

async fn handle(
    State(sessions): State<Arc<Sessions>>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if !is_from_this_machine(&headers) {
        let reason = "only loopback hosts and origins are served; use http://127.0.0.1:PORT/mcp";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    tokio::task::spawn_blocking(move || sessions.respond(&method, &headers, &body))
        .await
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// A web page can reach loopback too, under its own origin or a name that it has rebound.
fn is_from_this_machine(headers: &HeaderMap) -> bool {
    let loopback = pattern!(r"(?i)^(https?://)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$");
    [header::HOST, header::ORIGIN]
        .iter()
        .filter_map(|name| headers.get(name))
        .all(|value| value.to_str().is_ok_and(|text| loopback.is_match(text)))
}

impl Sessions {
    fn respond(&self, method: &Method, headers: &HeaderMap, body: &[u8]) -> Response {
        let Some(id) = headers.get(SESSION) else {
            return self.begin(body);
        };
        let mut open = locked(&self.open);
        let place = open.iter().position(|(known, _)| id == known);
        let Some((id, connection)) = place.and_then(|place| open.remove(place)) else {
            let reason = "there is no such session; initialize again";
            return (StatusCode::NOT_FOUND, reason).into_response();
        };
        if method == Method::DELETE {
            return StatusCode::OK.into_response();
        }
        open.push_back((id, Arc::clone(&connection)));
        drop(open);
        let response = locked(&connection).respond(body);
        as_http(response)
    }

    fn begin(&self, body: &[u8]) -> Response {
        let mut connection = Connection::new(self.source.clone(), Transport::Http);
        let response = as_http(connection.respond(body));
        if !connection.is_initialized() {
            return (StatusCode::BAD_REQUEST, response).into_response();
        }
        let id = format!("{:016x}{:016x}", unguessable(), unguessable());
        let mut open = locked(&self.open);
        if open.len() == MOST_SESSIONS {
            open.pop_front();
        }
        open.push_back((id.clone(), Arc::new(Mutex::new(connection))));
        ([(SESSION, id)], response).into_response()
    }
}

fn as_http(response: Option<Value>) -> Response {
    let as_json = [(header::CONTENT_TYPE, "application/json")];
    match response {
        Some(response) => (as_json, response.to_string()).into_response(),
        None => StatusCode::ACCEPTED.into_response(),
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
