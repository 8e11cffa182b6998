//! The Model Context Protocol over a child's stdin and stdout: as much of it as calling tools
//! takes.
//!
//! The official SDK is not used here. It passes over a line that is not JSON-RPC, which is a fault
//! that we must name, and it refuses the loose replies of many servers that people really run.

use std::io::{BufRead, BufReader, Read};
use std::process::{ChildStdout, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Answer, Link, MOST_MESSAGE_BYTES, NEWEST_REVISION, Question};
use super::outbox::Outbox;
use crate::device::process::{Process, wait_if_interrupted};
use crate::secrets::without_secrets;

const MOST_LINE_BYTES: u64 = MOST_MESSAGE_BYTES as u64;
/// For a server to close its browser once its stdin has ended.
const GRACE: Duration = Duration::from_secs(2);
/// A helper that outlives the server keeps its stdout open, so the server itself is watched too.
const WATCH_EVERY: Duration = Duration::from_millis(500);
const METHOD_NOT_FOUND: i32 = -32601;

/// What we read of a message. The `params` of a server's pings and logs are never built in memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    jsonrpc: String,
    id: Option<Value>,
    method: Option<String>,
    result: Value,
    error: Value,
}

pub struct Stdio {
    /// What each request says of us, in a revision that has no handshake.
    envelope: Option<Value>,
    input: Option<Outbox>,
    lines: Receiver<Vec<u8>>,
    process: Process,
    timeout: Duration,
    last_id: u64,
}

impl Link for Stdio {
    /// The handshake comes first, since an older server may not survive anything else.
    fn greet(&mut self) -> Result<Value> {
        let us = json!({"name": "optotype", "version": env!("CARGO_PKG_VERSION")});
        let greeting = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": us,
        });
        let refusal = match self.request("initialize", greeting, "initialize")? {
            Ok(mut hello) => {
                self.send(json!({"method": "notifications/initialized"}));
                return Ok(hello.get_mut("serverInfo").map(Value::take).into());
            }
            Err(refusal) => refusal,
        };
        self.envelope = Some(json!({
            "io.modelcontextprotocol/protocolVersion": NEWEST_REVISION,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": us,
        }));
        match self.request("server/discover", json!({}), "server/discover")? {
            Ok(found) => Ok(found["_meta"]["io.modelcontextprotocol/serverInfo"].clone()),
            Err(again) => Err(self.failure(format!(
                "refused initialize: {refusal:.300}; and revision {NEWEST_REVISION}: {again:.300}"
            ))),
        }
    }

    fn ask(&mut self, question: Question<'_>) -> Result<Answer> {
        match question {
            Question::Tools { cursor: None } => self.request("tools/list", json!({}), "tools/list"),
            Question::Tools { cursor } => {
                self.request("tools/list", json!({"cursor": cursor}), "tools/list")
            }
            Question::Call { tool, arguments } => {
                let params = json!({"name": tool, "arguments": arguments});
                self.request("tools/call", params, tool)
            }
            Question::Resource { uri } => {
                self.request("resources/read", json!({"uri": uri}), "resources/read")
            }
        }
    }

    fn failure(&mut self, problem: String) -> Error {
        wait_if_interrupted();
        self.input = None;
        Error::Unavailable(format!(
            "the MCP server {problem}; {}",
            self.process.last_words()
        ))
    }
}

impl Stdio {
    pub fn start(command: Command, timeout: Duration) -> Result<Self> {
        let (process, pipes) = Process::start(command, None)?;
        let (sender, lines) = sync_channel(1);
        std::thread::spawn(move || pass_on_lines(pipes.output, &sender));
        Ok(Self {
            envelope: None,
            input: Some(Outbox::new(pipes.input)),
            lines,
            process,
            timeout,
            last_id: 0,
        })
    }

    fn send(&self, message: Value) {
        if let Some(input) = &self.input {
            input.send(message);
        }
    }

    /// Answers a request of the server's own.
    fn answer(&self, id: &Value, method: &str) {
        if self.input.as_ref().is_some_and(Outbox::is_backed_up) {
            return;
        }
        if method == "ping" {
            self.send(json!({"id": id, "result": {}}));
        } else {
            let error = json!({"code": METHOD_NOT_FOUND, "message": "not offered"});
            self.send(json!({"id": id, "error": error}));
        }
    }

    /// `what` names the request in an error.
    fn request(&mut self, method: &str, mut params: Value, what: &str) -> Result<Answer> {
        if let Some(envelope) = &self.envelope {
            params["_meta"] = envelope.clone();
        }
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        let deadline = Instant::now() + self.timeout;
        loop {
            let received = self.receive(deadline, what);
            let message = received.map_err(|problem| self.failure(problem))?;
            let Some(id) = &message.id else {
                continue;
            };
            match &message.method {
                Some(method) => self.answer(id, method),
                None if *id == self.last_id => return Ok(outcome_of(message)),
                None => {}
            }
        }
    }

    /// The error says what the server did instead.
    fn receive(&self, deadline: Instant, what: &str) -> Result<Message, String> {
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                let seconds = self.timeout.as_secs_f64();
                return Err(format!(
                    "hung: it did not answer {what} in {seconds} s (--tool-timeout)"
                ));
            }
            match self.lines.recv_timeout(left.min(WATCH_EVERY)) {
                Ok(line) if line.trim_ascii().is_empty() => {}
                Ok(line) => return parse_message(&line),
                Err(RecvTimeoutError::Timeout) if self.process.wait(Duration::ZERO).is_none() => {}
                Err(_) => {
                    let how = match self.process.wait(GRACE) {
                        Some(status) => status.to_string(),
                        None => "it closed its stdout".into(),
                    };
                    return Err(format!("exited before it answered {what} ({how})"));
                }
            }
        }
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        if self.input.take().is_some() {
            self.process.wait(GRACE);
        }
    }
}

/// Until the server or the client has gone.
fn pass_on_lines(output: ChildStdout, sender: &SyncSender<Vec<u8>>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let mut limited = output.by_ref().take(MOST_LINE_BYTES);
        let length = limited.read_until(b'\n', &mut line).unwrap_or(0);
        if length == 0 || sender.send(line).is_err() {
            return;
        }
    }
}

fn parse_message(line: &[u8]) -> Result<Message, String> {
    if let Ok(message) = serde_json::from_slice::<Message>(line)
        && message.jsonrpc == "2.0"
    {
        return Ok(message);
    }
    if line.len() as u64 == MOST_LINE_BYTES {
        return Err("sent a message over the limit of 128 MB".into());
    }
    let start = String::from_utf8_lossy(&line[..line.len().min(2000)]);
    let junk = without_secrets(start.trim());
    Err(format!(
        "printed `{junk:.200}` on stdout, which is not JSON-RPC; have it log to stderr"
    ))
}

fn outcome_of(response: Message) -> Answer {
    if response.error.is_null() {
        return Ok(response.result);
    }
    let reason = response.error["message"].as_str();
    Err(reason.unwrap_or("no reason was given").into())
}
