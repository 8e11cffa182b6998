//! One client's conversation with the server: the handshake, two tools and a prompt.

use std::path::PathBuf;

use optotype_base::error::{Result, reject};
use serde_json::{Value, json};

use super::queued::Queued;
use super::rows::{Client, Setup, Transport};
use super::sitting::Sitting;
use super::turn::Turn;
use crate::editions::Edition;
use crate::model::queue::Identity;

/// Those with a handshake, newest first.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// It has no handshake, and so no session. On stdio the process is one, and over HTTP a client must fall back.
const STATELESS_VERSION: &str = "2026-07-28";
const PROMPT: &str = "eye_exam";
const LONGEST_NAME: usize = 100;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

/// Where the questions come from.
#[derive(Clone)]
pub enum Source {
    BuiltIn {
        runs: Option<PathBuf>,
        seed: Option<u64>,
    },
    Queue(PathBuf),
}

enum Exam {
    BuiltIn(Box<Sitting>),
    Queued(Queued),
}

pub struct Connection {
    source: Source,
    transport: Transport,
    client: Option<Client>,
    exam: Option<Exam>,
}

impl Connection {
    pub fn new(source: Source, transport: Transport) -> Self {
        Self {
            source,
            transport,
            client: None,
            exam: None,
        }
    }

    pub fn is_initialized(&self) -> bool {
        self.client.is_some()
    }

    /// `None` if the message asks for no response.
    pub fn respond(&mut self, message: &[u8]) -> Option<Value> {
        match serde_json::from_slice(message) {
            Ok(Value::Array(batch)) => {
                let responses = Vec::from_iter(batch.iter().filter_map(|one| self.respond_to(one)));
                (!responses.is_empty()).then(|| responses.into())
            }
            Ok(one) => self.respond_to(&one),
            Err(cause) => {
                let reason = format!("this is not JSON: {cause}");
                Some(failure(&Value::Null, PARSE_ERROR, &reason))
            }
        }
    }

    fn respond_to(&mut self, message: &Value) -> Option<Value> {
        let Some(method) = message["method"].as_str() else {
            let is_response = message.get("result").or(message.get("error")).is_some();
            let reason = "a request needs a `method`";
            return (!is_response).then(|| failure(&message["id"], INVALID_REQUEST, reason));
        };
        let id = message.get("id")?;
        let params = &message["params"];
        let version = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
        let result = match version == STATELESS_VERSION && self.transport == Transport::Stdio {
            true => self.stateless_result_of(method, params),
            false => self.result_of(method, params),
        };
        Some(match result {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err((code, reason)) => failure(id, code, &reason),
        })
    }

    fn stateless_result_of(
        &mut self,
        method: &str,
        params: &Value,
    ) -> Result<Value, (i32, String)> {
        let meta = &params["_meta"];
        self.client = Some(client(&meta["io.modelcontextprotocol/clientInfo"]));
        let mut result = match method {
            "server/discover" => json!({
                "supportedVersions": [STATELESS_VERSION],
                "capabilities": capabilities(),
                "instructions": Edition::newest().exam.instructions,
            }),
            _ => self.result_of(method, params)?,
        };
        result["resultType"] = "complete".into();
        result["_meta"] = json!({ "io.modelcontextprotocol/serverInfo": server_info() });
        if matches!(method, "server/discover" | "tools/list" | "prompts/list") {
            result["ttlMs"] = 0.into();
            result["cacheScope"] = "private".into();
        }
        Ok(result)
    }

    fn result_of(&mut self, method: &str, params: &Value) -> Result<Value, (i32, String)> {
        let name = params["name"].as_str().unwrap_or_default();
        let arguments = &params["arguments"];
        let refusal = |code, reason: &str| Err((code, reason.to_owned()));
        match (method, name) {
            ("initialize", _) => Ok(self.initialize(params)),
            ("ping", _) => Ok(json!({})),
            ("tools/list", _) => Ok(tools()),
            ("prompts/list", _) => Ok(prompts()),
            ("prompts/get", PROMPT) => Ok(prompt()),
            ("prompts/get", _) => refusal(INVALID_PARAMS, "the only prompt is `eye_exam`"),
            ("tools/call", _) if !self.is_initialized() => refusal(
                INVALID_REQUEST,
                "there is no session; send `initialize` first",
            ),
            ("tools/call", "start_exam") => Ok(tool_result(self.start(arguments))),
            ("tools/call", "answer") => Ok(tool_result(self.answer(arguments))),
            ("tools/call", _) => refusal(INVALID_PARAMS, "the tools are `start_exam` and `answer`"),
            _ => refusal(METHOD_NOT_FOUND, &format!("`{method}` is not served")),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.client = Some(client(&params["clientInfo"]));
        let shared = VERSIONS.iter().find(|&&it| params["protocolVersion"] == it);
        json!({
            "protocolVersion": shared.unwrap_or(&VERSIONS[0]),
            "capabilities": capabilities(),
            "serverInfo": server_info(),
            "instructions": Edition::newest().exam.instructions,
        })
    }

    fn start(&mut self, arguments: &Value) -> Result<Turn> {
        match &self.source {
            Source::BuiltIn { runs, seed } => {
                let client = self.client.clone().unwrap_or_default();
                let setup = Setup::new(client, self.transport, short_name(&arguments["model"]));
                let mut sitting = Sitting::begin(&setup, runs.as_deref(), *seed)?;
                let first = sitting.go_on();
                self.exam = Some(Exam::BuiltIn(Box::new(sitting)));
                first
            }
            Source::Queue(dir) => {
                let client = self.client.as_ref().map(|client| client.name.as_str());
                let identity = Identity::new(arguments["model"].as_str(), client);
                let mut queued = Queued::at(dir, identity);
                let first = queued.go_on();
                self.exam = Some(Exam::Queued(queued));
                first
            }
        }
    }

    fn answer(&mut self, arguments: &Value) -> Result<Turn> {
        let text = match &arguments["text"] {
            Value::String(text) => text.clone(),
            Value::Null => reject!("`answer` needs `text`; call it again with your answer there"),
            // Some clients parse an answer that looks like JSON.
            parsed => parsed.to_string(),
        };
        match &mut self.exam {
            Some(Exam::BuiltIn(sitting)) => sitting.answer(text),
            Some(Exam::Queued(queued)) => queued.answer(&text),
            None => reject!("no exam has begun in this session; call `start_exam`"),
        }
    }
}

fn capabilities() -> Value {
    json!({ "tools": {}, "prompts": {} })
}

fn server_info() -> Value {
    json!({ "name": "optotype", "version": env!("CARGO_PKG_VERSION") })
}

fn client(info: &Value) -> Client {
    Client {
        name: short_name(&info["name"]).unwrap_or_else(|| "an unnamed client".into()),
        version: short_name(&info["version"]),
    }
}

fn short_name(value: &Value) -> Option<String> {
    let name = value.as_str().filter(|name| !name.trim().is_empty())?;
    Some(name.chars().take(LONGEST_NAME).collect())
}

fn failure(id: &Value, code: i32, reason: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": reason } })
}

/// An error is a result too, so that the model reads it.
fn tool_result(turn: Result<Turn>) -> Value {
    match turn {
        Ok(turn) => turn.result(false),
        Err(error) => Turn::words(error.to_string()).result(true),
    }
}

fn tools() -> Value {
    let words = Edition::newest().exam;
    // They touch nothing of the user's. Without the hint, some clients ask before every answer.
    let annotations = json!({ "readOnlyHint": true, "openWorldHint": false });
    let model = json!({ "type": "string", "description": "Your model's name, if you know it" });
    let text = json!({ "type": "string", "description": "Your answer to the last question" });
    json!({ "tools": [
        {
            "name": "start_exam",
            "description": words.start_tool,
            "inputSchema": { "type": "object", "properties": { "model": model } },
            "annotations": annotations,
        },
        {
            "name": "answer",
            "description": words.answer_tool,
            "inputSchema": { "type": "object", "properties": { "text": text }, "required": ["text"] },
            "annotations": annotations,
        },
    ] })
}

fn prompts() -> Value {
    let description = "Take the eye exam: does the model get your images, and at what size?";
    json!({ "prompts": [{ "name": PROMPT, "description": description }] })
}

fn prompt() -> Value {
    let words = Edition::newest().exam;
    let text = words.prompt.fill(&[("instructions", words.instructions)]);
    json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] })
}
