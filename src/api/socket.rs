//! OpenAI's Responses over a WebSocket, for the stand-in and on its way to a real server.

use std::collections::{HashMap, VecDeque};
use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Mutex, PoisonError};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use optotype_base::json::items;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, split};
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::recording::Recording;
use super::wire::{MODEL, unix_time, with};

const CREATE: &str = "response.create";
const PIECE_BYTES: usize = 64 << 10;
const MOST_MESSAGE_BYTES: usize = 64 << 20;

pub fn is_asked_for(headers: &HeaderMap) -> bool {
    let upgrade = headers.get(header::UPGRADE);
    upgrade.is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

/// tungstenite reads and writes these, so that it never blocks.
#[derive(Default)]
struct Buffers {
    incoming: VecDeque<u8>,
    outgoing: Vec<u8>,
}

impl Read for Buffers {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.incoming.is_empty() {
            true => Err(ErrorKind::WouldBlock.into()),
            false => self.incoming.read(into),
        }
    }
}

impl Write for Buffers {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Write::write(&mut self.outgoing, bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Codec {
    socket: WebSocket<Buffers>,
    is_closed: bool,
}

impl Codec {
    fn new(role: Role) -> Self {
        let config = WebSocketConfig::default().max_frame_size(Some(MOST_MESSAGE_BYTES));
        Self {
            socket: WebSocket::from_raw_socket(Buffers::default(), role, Some(config)),
            is_closed: false,
        }
    }

    /// The messages that these bytes complete. One that is not JSON is null.
    fn events_in(&mut self, bytes: &[u8]) -> Vec<Value> {
        let mut events = Vec::new();
        if !self.is_closed {
            self.socket.get_mut().incoming.extend(bytes);
        }
        while !self.is_closed {
            match self.socket.read() {
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                    events.push(serde_json::from_slice(&message.into_data()).unwrap_or_default());
                }
                Ok(_) => {}
                Err(tungstenite::Error::Io(cause)) if cause.kind() == ErrorKind::WouldBlock => {
                    break;
                }
                Err(_) => self.is_closed = true,
            }
        }
        events
    }

    fn send(&mut self, event: &Value) {
        self.is_closed |= self.socket.send(event.to_string().into()).is_err();
    }

    /// What was sent, and the replies to pings.
    fn take_outgoing(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.socket.get_mut().outgoing)
    }
}

// The stand-in's side.

/// Accepts the socket. `ask` takes the body of a POST, and gives its streamed reply.
pub fn accept<F: Future<Output = Response> + Send + 'static>(
    headers: &HeaderMap,
    client: OnUpgrade,
    ask: impl Fn(Body) -> F + Send + 'static,
) -> Response {
    let Some(key) = headers.get(header::SEC_WEBSOCKET_KEY) else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    tokio::spawn(answer_on(client, ask));
    let headers = [
        (header::CONNECTION, "upgrade".to_owned()),
        (header::UPGRADE, "websocket".to_owned()),
        (
            header::SEC_WEBSOCKET_ACCEPT,
            derive_accept_key(key.as_bytes()),
        ),
    ];
    (StatusCode::SWITCHING_PROTOCOLS, headers).into_response()
}

async fn answer_on<F: Future<Output = Response> + Send + 'static>(
    client: OnUpgrade,
    ask: impl Fn(Body) -> F,
) -> Option<()> {
    let mut client = TokioIo::new(client.await.ok()?);
    let mut codec = Codec::new(Role::Server);
    let mut warm_ups = WarmUps::default();
    let mut replies = tokio::task::JoinSet::new();
    let mut piece = vec![0; PIECE_BYTES];
    while !codec.is_closed {
        // Pings are answered meanwhile, or a client would not wait for an examinee.
        tokio::select! {
            read = client.read(&mut piece) => {
                let length = read.ok().filter(|&length| length > 0)?;
                for event in codec.events_in(&piece[..length]) {
                    let lane = event["stream_id"].clone();
                    if event["generate"] == false {
                        replies.spawn(std::future::ready((lane, warm_ups.add(event))));
                    } else {
                        let body = with(&warm_ups.before(event), json!({"stream": true}));
                        let reply = ask(body.to_string().into());
                        replies.spawn(async move { (lane, events_of(reply.await).await) });
                    }
                }
            }
            Some(Ok((lane, events))) = replies.join_next() => {
                for mut event in events {
                    if !lane.is_null() {
                        event["stream_id"] = lane.clone();
                    }
                    codec.send(&event);
                }
            }
        }
        client.write_all(&codec.take_outgoing()).await.ok()?;
    }
    Some(())
}

async fn events_of(reply: Response) -> Vec<Value> {
    let status = reply.status();
    let body = reply.into_body().collect().await.unwrap_or_default();
    let bytes = body.to_bytes();
    if !status.is_success() {
        let error = serde_json::from_slice(&bytes).unwrap_or_default();
        return vec![with(
            &error,
            json!({"type": "error", "status": status.as_u16()}),
        )];
    }
    let text = String::from_utf8_lossy(&bytes);
    let data = text.lines().filter_map(|line| line.strip_prefix("data: "));
    data.filter_map(|it| serde_json::from_str(it).ok())
        .collect()
}

/// Requests that want no answer. A later one goes on from their input.
#[derive(Default)]
struct WarmUps(HashMap<String, Value>);

impl WarmUps {
    fn add(&mut self, event: Value) -> Vec<Value> {
        let id = format!("resp_warm_{}", self.0.len());
        self.0.insert(id.clone(), self.before(event));
        let event = |kind: &str, status: &str, number: u32| {
            json!({"type": kind, "sequence_number": number, "response": {
                "id": id, "object": "response", "created_at": unix_time(), "model": MODEL,
                "status": status, "output": [],
                "parallel_tool_calls": false, "tool_choice": "auto", "tools": [],
            }})
        };
        vec![
            event("response.created", "in_progress", 0),
            event("response.completed", "completed", 1),
        ]
    }

    fn before(&self, event: Value) -> Value {
        let previous = event["previous_response_id"].as_str();
        let Some(warm_up) = previous.and_then(|id| self.0.get(id)) else {
            return event;
        };
        let listed = |request: &Value| match &request["input"] {
            Value::String(text) => vec![json!({"role": "user", "content": text})],
            input => items(input).to_vec(),
        };
        let input = [listed(warm_up), listed(&event)].concat();
        let previous = &warm_up["previous_response_id"];
        with(
            &event,
            json!({"input": input, "previous_response_id": previous}),
        )
    }
}

// The forwarder's side.

/// Passes every byte on as it is, and reads along. `record` is given each request's body.
/// If it forbids one, the socket is closed before the server has all of it.
pub async fn relay(
    client: OnUpgrade,
    server: reqwest::Response,
    record: impl Fn(Bytes) -> Result<Recording, String>,
) -> Option<()> {
    let (from_client, to_client) = split(TokioIo::new(client.await.ok()?));
    let (from_server, to_server) = split(server.upgrade().await.ok()?);
    // A lane answers its requests in order.
    let open = Mutex::new(Vec::<(Value, Recording)>::new());
    let open = || open.lock().unwrap_or_else(PoisonError::into_inner);
    let up = copy(from_client, to_server, Role::Server, |event| {
        if event["type"] == CREATE {
            let recording = record(event.to_string().into()).ok()?;
            open().push((event["stream_id"].clone(), recording));
        }
        Some(())
    });
    let down = copy(from_server, to_client, Role::Client, |event| {
        let mut open = open();
        if let Some(status) = status_at_end(&event)
            && let Some(place) = open
                .iter()
                .position(|(lane, _)| *lane == event["stream_id"])
        {
            let (_, mut recording) = open.remove(place);
            recording.returned.status = Some(status);
            recording.add(event.to_string().as_bytes());
        }
        Some(())
    });
    tokio::select! {
        ended = up => ended,
        ended = down => ended,
    }
}

/// `reader` is the role of whoever these bytes go to.
async fn copy(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    reader: Role,
    hear: impl Fn(Value) -> Option<()>,
) -> Option<()> {
    let mut codec = Codec::new(reader);
    let mut piece = vec![0; PIECE_BYTES];
    loop {
        let length = from.read(&mut piece).await.ok().filter(|&it| it > 0)?;
        codec
            .events_in(&piece[..length])
            .into_iter()
            .try_for_each(&hear)?;
        codec.take_outgoing();
        to.write_all(&piece[..length]).await.ok()?;
        to.flush().await.ok()?;
    }
}

/// The HTTP status that an event amounts to, if it ends a response.
fn status_at_end(event: &Value) -> Option<u16> {
    match event["type"].as_str()? {
        "response.completed" | "response.incomplete" => Some(200),
        "response.failed" => Some(500),
        "error" => Some(event["status"].as_u64().map_or(400, |status| status as u16)),
        _ => None,
    }
}
