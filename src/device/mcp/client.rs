//! The Model Context Protocol over a child's stdin and stdout: as much of it as calling tools
//! takes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::process::{ChildStdout, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_base::json::items;
use serde::Deserialize;
use serde_json::{Value, json};

use super::outbox::Outbox;
use super::reply::Reply;
use crate::device::process::{Process, wait_if_interrupted};
use crate::schema::secrets::without_secrets;

const MOST_LINE_BYTES: u64 = 128 << 20;
const MOST_PAGES_OF_TOOLS: usize = 50;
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

pub struct Client {
    pub name: String,
    /// Each tool's input schema.
    pub tools: BTreeMap<String, Value>,
    input: Option<Outbox>,
    lines: Receiver<Vec<u8>>,
    process: Process,
    timeout: Duration,
    last_id: u64,
}

impl Client {
    pub fn start(command: Command, timeout: Duration) -> Result<Self> {
        let (process, pipes) = Process::start(command, None)?;
        let (sender, lines) = sync_channel(1);
        std::thread::spawn(move || pass_on_lines(pipes.output, &sender));
        let mut client = Self {
            name: String::new(),
            tools: BTreeMap::new(),
            input: Some(Outbox::new(pipes.input)),
            lines,
            process,
            timeout,
            last_id: 0,
        };
        client.greet()?;
        client.list_tools()?;
        Ok(client)
    }

    fn greet(&mut self) -> Result<()> {
        let greeting = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "optotype", "version": env!("CARGO_PKG_VERSION")},
        });
        let hello = self.demand("initialize", greeting)?;
        let name = hello["serverInfo"]["name"].as_str().unwrap_or("unnamed");
        let version = hello["serverInfo"]["version"].as_str().unwrap_or("unnamed");
        self.name = format!("MCP server {name:.60} {version:.60}");
        self.send(json!({"method": "notifications/initialized"}));
        Ok(())
    }

    fn list_tools(&mut self) -> Result<()> {
        let mut params = json!({});
        for _ in 0..MOST_PAGES_OF_TOOLS {
            let page = self.demand("tools/list", params)?;
            for tool in items(&page["tools"]) {
                if let Some(name) = tool["name"].as_str() {
                    self.tools.insert(name.into(), tool["inputSchema"].clone());
                }
            }
            let Some(cursor) = page["nextCursor"].as_str() else {
                break;
            };
            params = json!({"cursor": cursor});
        }
        Ok(())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let params = json!({"name": tool, "arguments": arguments});
        Ok(match self.request("tools/call", params, tool)? {
            Ok(result) => Reply::from_result(&result),
            Err(refusal) => Reply::refusal(refusal),
        })
    }

    fn demand(&mut self, method: &str, params: Value) -> Result<Value> {
        self.request(method, params, method)?
            .map_err(|refusal| self.failure(format!("refused {method}: {refusal:.300}")))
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

    /// The inner error is the server's refusal. `what` names the request in an error.
    fn request(
        &mut self,
        method: &str,
        params: Value,
        what: &str,
    ) -> Result<Result<Value, String>> {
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

    fn failure(&mut self, problem: String) -> Error {
        wait_if_interrupted();
        self.input = None;
        Error::Unavailable(format!(
            "the MCP server {problem}; {}",
            self.process.last_words()
        ))
    }
}

impl Drop for Client {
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

fn outcome_of(response: Message) -> Result<Value, String> {
    if response.error.is_null() {
        return Ok(response.result);
    }
    let reason = response.error["message"].as_str();
    Err(reason.unwrap_or("no reason was given").into())
}
