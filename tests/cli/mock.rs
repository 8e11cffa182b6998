//! A loopback server that speaks the vendors' APIs, and refuses requests that the real ones are
//! documented to refuse.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub use crate::wire::Seen;
use crate::wire::Turn;

pub const VENDORS: [&str; 3] = ["openai", "anthropic", "gemini"];

/// The smallest em that the scripted reader can read.
const READABLE_PX: f64 = 8.0;

pub enum Answer {
    Text(String),
    Call(&'static str, Value),
    /// An HTTP status and a body.
    Raw(u16, String),
}

impl Answer {
    pub fn error(status: u16, message: &str) -> Self {
        Self::Raw(status, json!({"error": {"message": message}}).to_string())
    }
}

pub struct Mock {
    url: String,
    server: Arc<Server>,
    runtime: Option<Runtime>,
}

type Script = Box<dyn Fn(&Seen) -> Answer + Send + Sync>;

struct Server {
    script: Script,
    checks_history: bool,
    seen: Mutex<Vec<Seen>>,
}

impl Server {
    fn record(&self, uri: &Uri, headers: HeaderMap, body: &[u8]) -> Seen {
        let mut seen = self.seen.lock().unwrap();
        let request = Seen {
            number: seen.len(),
            path: uri.path().into(),
            headers,
            body: serde_json::from_slice(body).unwrap(),
        };
        seen.push(request.clone());
        request
    }

    fn respond(&self, request: &Seen) -> (u16, String) {
        if self.checks_history && !request.is_well_formed() {
            return (400, "a tool call lost its signature or its result".into());
        }
        let turn = match (self.script)(request) {
            Answer::Text(text) => Turn::Text(text),
            Answer::Call(name, arguments) => Turn::Call(name, arguments),
            Answer::Raw(status, body) => return (status, body),
        };
        (200, request.reply(turn).to_string())
    }
}

async fn handle(
    State(server): State<Arc<Server>>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> impl IntoResponse {
    let request = server.record(&uri, headers, &body);
    // A script may sleep, and must not hold up other requests.
    let response = tokio::task::spawn_blocking(move || server.respond(&request));
    let (status, body) = response.await.unwrap();
    let status = StatusCode::from_u16(status).unwrap();
    let media_type = match body.split_once(':') {
        Some(("data" | "event", _)) => "text/event-stream",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [("retry-after-ms", "5"), ("content-type", media_type)];
    (status, headers, body)
}

impl Mock {
    pub fn start(script: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self::serving(Box::new(script), true)
    }

    /// For a script with a rule of its own about earlier turns, or one behind a gateway.
    pub fn taking_any_history(script: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self::serving(Box::new(script), false)
    }

    fn serving(script: Script, checks_history: bool) -> Self {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server = Arc::new(Server {
            script,
            checks_history,
            seen: Mutex::default(),
        });
        let router = axum::Router::new()
            .fallback(handle)
            .layer(DefaultBodyLimit::disable())
            .with_state(Arc::clone(&server));
        runtime.spawn(axum::serve(listener, router).into_future());
        Self {
            url,
            server,
            runtime: Some(runtime),
        }
    }

    /// With no path.
    pub fn origin(&self) -> &str {
        self.url.trim_end_matches("/v1")
    }

    pub fn base_url(&self) -> String {
        format!("--base-url {}", self.url)
    }

    pub fn flags(&self, model: &str) -> String {
        format!("--model {model} {}", self.base_url())
    }

    /// Sets the variables that give this server a vendor's key.
    pub fn with_key(&self, vendor: &str, key: &str) -> String {
        let vendor = vendor.to_uppercase();
        let prefix = if vendor == "GEMINI" { "GOOGLE_" } else { "" };
        let origin = self.origin();
        format!("{prefix}{vendor}_BASE_URL={origin} {vendor}_API_KEY={key}")
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.server.seen.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        // A scripted hang need not be waited out.
        self.runtime.take().unwrap().shutdown_background();
    }
}

/// Answers a `calibrate` question from these pixels. `say` writes a marker's place, given as
/// (x, y, width, height).
pub fn answer_from(
    image: &[u8],
    request: &Seen,
    say: impl Fn(f64, f64, f64, f64) -> [f64; 2],
) -> Answer {
    let seen = optotype::inspect(image, None).unwrap();
    if !request.text().contains("discs") {
        return Answer::Text(read_aloud(seen));
    }
    let width = f64::from(seen.image.size.width);
    let height = f64::from(seen.image.size.height);
    let mut points = Vec::new();
    for marker in &seen.markers {
        let point = say(marker.at.x, marker.at.y, width, height);
        points.push(json!({"point": point, "label": marker.label}));
    }
    Answer::Text(format!("Here they are:\n```json\n{}\n```", json!(points)))
}

fn read_aloud(seen: optotype::Inspection) -> String {
    let Some(to_image) = seen.matrix else {
        return "?".into();
    };
    let shrunk_by = to_image.matrix()[1][1];
    let px_per_pt = shrunk_by * seen.chart.unwrap().screen.scale();
    let readable: Vec<String> = seen
        .lines
        .into_iter()
        .filter(|line| line.pt * px_per_pt >= READABLE_PX)
        .filter_map(|line| line.read)
        .collect();
    readable.join("\n") + "\n?"
}

pub fn answer_in_pixels(request: &Seen) -> Answer {
    of_each_image(request, |image| {
        answer_from(image, request, |x, y, _, _| [x.round(), y.round()])
    })
}

/// Joins the answers about each of a request's images.
pub fn of_each_image(request: &Seen, answer: impl Fn(&[u8]) -> Answer) -> Answer {
    let mut texts = Vec::new();
    for image in request.images() {
        match answer(&image) {
            Answer::Text(text) => texts.push(text),
            other => return other,
        }
    }
    Answer::Text(texts.join("\n"))
}
