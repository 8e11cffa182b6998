//! The Model Context Protocol over a child's stdin and stdout: as much of it as calling tools takes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, Command};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::error::{Error, Result};
use serde_json::{Value, json};

use crate::device::process::{Process, wait_if_interrupted};
use crate::schema::secrets::without_secrets;

const MOST_LINE_BYTES: u64 = 128 << 20;
const MOST_PAGES_OF_TOOLS: usize = 50;
/// For a server to close its browser once its stdin has ended.
const GRACE: Duration = Duration::from_secs(2);

pub struct Client {
    pub name: String,
    /// Each tool's input schema.
    pub tools: BTreeMap<String, Value>,
    input: Option<ChildStdin>,
    lines: Receiver<Vec<u8>>,
    process: Process,
    timeout: Duration,
    last_id: u64,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    /// The declared type and the bytes of its first image.
    pub image: Option<(String, Vec<u8>)>,
    pub failed: bool,
}

impl Client {
    pub fn start(command: Command, timeout: Duration) -> Result<Self> {
        let (process, input, output) = Process::start(command, None)?;
        let (sender, lines) = sync_channel(4);
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while matches!(
                output
                    .by_ref()
                    .take(MOST_LINE_BYTES)
                    .read_until(b'\n', &mut line),
                Ok(1..)
            ) && sender.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        let mut client = Self {
            name: String::new(),
            tools: BTreeMap::new(),
            input: Some(input),
            lines,
            process,
            timeout,
            last_id: 0,
        };
        let us = json!({"name": "optotype", "version": env!("CARGO_PKG_VERSION")});
        let hello = client.demand(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": us}),
        )?;
        let [name, version] = ["name", "version"]
            .map(|field| hello["serverInfo"][field].as_str().unwrap_or("unnamed"));
        client.name = format!("MCP server {name:.60} {version:.60}");
        client.send(json!({"method": "notifications/initialized"}));
        let mut asking = json!({});
        for _ in 0..MOST_PAGES_OF_TOOLS {
            let page = client.demand("tools/list", asking)?;
            let tools = page["tools"].as_array().into_iter().flatten();
            client.tools.extend(tools.filter_map(|tool| {
                Some((tool["name"].as_str()?.into(), tool["inputSchema"].clone()))
            }));
            let Some(cursor) = page["nextCursor"].as_str() else {
                break;
            };
            asking = json!({"cursor": cursor});
        }
        Ok(client)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let result = match self.request(
            "tools/call",
            json!({"name": tool, "arguments": arguments}),
            tool,
        )? {
            Ok(result) => result,
            Err(text) => {
                return Ok(Reply {
                    text,
                    image: None,
                    failed: true,
                });
            }
        };
        let blocks = || result["content"].as_array().into_iter().flatten();
        let image = blocks().find_map(|block| {
            let (holder, data) = if block["type"] == "image" {
                (block, "data")
            } else {
                (&block["resource"], "blob")
            };
            let bytes = BASE64_STANDARD
                .decode(holder[data].as_str()?.replace(['\r', '\n'], ""))
                .ok()?;
            Some((
                holder["mimeType"].as_str().unwrap_or_default().to_owned(),
                bytes,
            ))
        });
        let text = blocks()
            .filter_map(|block| block["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n");
        Ok(Reply {
            text,
            image,
            failed: result["isError"] == true,
        })
    }

    fn demand(&mut self, method: &str, params: Value) -> Result<Value> {
        self.request(method, params, method)?
            .map_err(|refusal| self.failure(format!("refused {method}: {refusal:.300}")))
    }

    /// A server that has gone is noticed when its answer is read.
    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        if let Some(input) = &mut self.input {
            let _ = input.write_all(format!("{message}\n").as_bytes());
        }
    }

    /// The inner error is the server's refusal.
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
            let mut message = self.receive(deadline, what)?;
            match (message["method"].as_str(), message.get("id")) {
                (Some("ping"), Some(id)) => self.send(json!({"id": id, "result": {}})),
                (Some(_), Some(id)) => self
                    .send(json!({"id": id, "error": {"code": -32601, "message": "not offered"}})),
                (None, Some(id)) if *id == self.last_id && message["error"].is_null() => {
                    return Ok(Ok(message["result"].take()));
                }
                (None, Some(id)) if *id == self.last_id => {
                    return Ok(Err(message["error"]["message"]
                        .as_str()
                        .unwrap_or("no reason was given")
                        .into()));
                }
                _ => {}
            }
        }
    }

    fn receive(&mut self, deadline: Instant, what: &str) -> Result<Value> {
        let problem = loop {
            let left = deadline.saturating_duration_since(Instant::now());
            // A helper that outlives the server keeps its stdout open, so the server itself is watched too.
            match self
                .lines
                .recv_timeout(left.min(Duration::from_millis(500)))
            {
                _ if left.is_zero() => {
                    break format!(
                        "hung: it did not answer {what} in {} s (--tool-timeout)",
                        self.timeout.as_secs_f64()
                    );
                }
                Ok(line) if line.trim_ascii().is_empty() => {}
                Ok(line) => match serde_json::from_slice::<Value>(&line) {
                    Ok(message) if message["jsonrpc"] == "2.0" => return Ok(message),
                    _ if line.len() as u64 == MOST_LINE_BYTES => {
                        break "sent a message over the limit of 128 MB".into();
                    }
                    _ => {
                        let junk = without_secrets(
                            String::from_utf8_lossy(&line[..line.len().min(2000)]).trim(),
                        );
                        break format!(
                            "printed `{junk:.200}` on stdout, which is not JSON-RPC; have it log to stderr"
                        );
                    }
                },
                Err(RecvTimeoutError::Timeout) if self.process.wait(Duration::ZERO).is_none() => {}
                Err(_) => {
                    let status = self
                        .process
                        .wait(GRACE)
                        .map_or("it closed its stdout".into(), |status| status.to_string());
                    break format!("exited before it answered {what} ({status})");
                }
            }
        };
        Err(self.failure(problem))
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
