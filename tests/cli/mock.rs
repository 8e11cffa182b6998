//! A loopback server that speaks the three APIs, and refuses requests that the real ones are documented to refuse.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode, Uri};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const VENDORS: [&str; 3] = ["openai", "anthropic", "gemini"];

#[derive(Clone)]
pub struct Seen {
    /// Counting from 0.
    pub number: usize,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub enum Answer {
    Text(String),
    Call(&'static str, Value),
    Raw(u16, String),
}

pub struct Mock {
    url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
    runtime: Option<tokio::runtime::Runtime>,
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Seen {
    fn messages(&self) -> &[Value] {
        list(self.body.get("messages").unwrap_or(&self.body["contents"]))
    }

    fn parts(message: &Value) -> &[Value] {
        list(message.get("content").unwrap_or(&message["parts"]))
    }

    /// The text of the latest message.
    pub fn text(&self) -> String {
        Self::parts(self.messages().last().unwrap())
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect()
    }

    /// Every image, once its declared type has been checked against its bytes.
    pub fn images(&self) -> Vec<Vec<u8>> {
        let image = |part: &Value| {
            let in_url = part["image_url"]["url"]
                .as_str()
                .and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
            let in_source = || {
                part["source"]["media_type"]
                    .as_str()
                    .zip(part["source"]["data"].as_str())
            };
            let inline = || {
                part["inlineData"]["mimeType"]
                    .as_str()
                    .zip(part["inlineData"]["data"].as_str())
            };
            let (declared, data) = in_url.or_else(in_source).or_else(inline)?;
            let bytes = BASE64_STANDARD.decode(data).unwrap();
            assert_eq!(
                image::guess_format(&bytes).unwrap().to_mime_type(),
                declared
            );
            Some(bytes)
        };
        self.messages()
            .iter()
            .flat_map(Self::parts)
            .filter_map(image)
            .collect()
    }

    pub fn earlier_calls(&self) -> usize {
        self.messages()
            .iter()
            .filter(|message| message.to_string().contains("signed-thought"))
            .count()
    }

    /// No result may lack its call. Each earlier call must come back with its signature, and be answered by the very next thing.
    fn is_well_formed(&self) -> bool {
        let count = |signs: [&str; 3]| {
            signs
                .iter()
                .map(|sign| {
                    self.body
                        .to_string()
                        .matches(&format!("\"{sign}\""))
                        .count()
                })
                .sum::<usize>()
        };
        count(["tool_calls", "tool_use", "functionCall"])
            == count(["tool_call_id", "tool_use_id", "functionResponse"])
            && self.messages().windows(2).all(|pair| {
                let (turn, next) = (
                    pair[0].to_string(),
                    Self::parts(&pair[1]).first().unwrap_or(&pair[1]),
                );
                let called = ["\"tool_calls\"", "\"tool_use\"", "\"functionCall\""]
                    .iter()
                    .any(|sign| turn.contains(sign));
                let answered = next["tool_call_id"] == "c1"
                    || next["tool_use_id"] == "c1"
                    || next["functionResponse"].is_object();
                let mixed = next["functionResponse"].is_object() && Self::parts(&pair[1]).len() > 1;
                !called || (turn.contains("signed-thought") && answered && !mixed)
            })
    }

    fn reply(&self, text: Option<String>, call: Option<(&str, Value)>) -> Value {
        let pixels = |bytes: &Vec<u8>| {
            image::ImageReader::new(std::io::Cursor::new(bytes))
                .with_guessed_format()
                .unwrap()
                .into_dimensions()
                .unwrap()
        };
        let tokens = 60
            + self
                .images()
                .iter()
                .map(pixels)
                .map(|(width, height)| 100 + width * height / 750)
                .sum::<u32>();
        if self.path.ends_with("/chat/completions") {
            let mut message = json!({"role": "assistant", "content": text, "reasoning_details": ["signed-thought"]});
            if let Some((name, arguments)) = call {
                message["tool_calls"] = json!([{"id": "c1", "type": "function", "function": {"name": name, "arguments": arguments.to_string()}}]);
            }
            json!({"model": "scripted", "choices": [{"message": message, "finish_reason": "stop"}], "usage": {"prompt_tokens": tokens, "completion_tokens": 40}})
        } else if self.path.ends_with("/messages") {
            let block = call.map_or(
                json!({"type": "text", "text": text}),
                |(name, input)| json!({"type": "tool_use", "id": "c1", "name": name, "input": input}),
            );
            let content = json!([{"type": "thinking", "thinking": "B is at (1, 2)", "signature": "signed-thought"}, block]);
            json!({"model": "scripted", "content": content, "stop_reason": "end_turn", "usage": {"input_tokens": tokens, "output_tokens": 40}})
        } else {
            let part = call.map_or(json!({"text": text}), |(name, args)| json!({"functionCall": {"name": name, "args": args}, "thoughtSignature": "signed-thought"}));
            let candidate = json!({"content": {"role": "model", "parts": [{"text": "B is at (1, 2)", "thought": true}, part]}, "finishReason": "STOP"});
            json!({"modelVersion": "scripted", "candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 40}})
        }
    }
}

impl Mock {
    pub fn start(script: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let (url, seen) = (
            format!("http://{}/v1", listener.local_addr().unwrap()),
            Arc::new(Mutex::new(Vec::new())),
        );
        let (script, log) = (Arc::new(script), Arc::clone(&seen));
        let handle = move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let mut log = log.lock().unwrap();
            let request = Seen {
                number: log.len(),
                path: uri.path().into(),
                headers,
                body: serde_json::from_slice(&body).unwrap(),
            };
            log.push(request.clone());
            let script = Arc::clone(&script);
            let respond = move || match script(&request) {
                _ if !request.is_well_formed() => {
                    (400, "a tool call lost its signature or its result".into())
                }
                Answer::Text(text) => (200, request.reply(Some(text), None).to_string()),
                Answer::Call(name, arguments) => (
                    200,
                    request.reply(None, Some((name, arguments))).to_string(),
                ),
                Answer::Raw(status, body) => (status, body),
            };
            async move {
                let (status, body) = tokio::task::spawn_blocking(respond).await.unwrap();
                (
                    StatusCode::from_u16(status).unwrap(),
                    [("retry-after-ms", "5")],
                    body,
                )
            }
        };
        runtime.spawn(
            axum::serve(
                listener,
                axum::Router::new()
                    .fallback(handle)
                    .layer(DefaultBodyLimit::disable()),
            )
            .into_future(),
        );
        Self {
            url,
            seen,
            runtime: Some(runtime),
        }
    }

    pub fn base_url(&self) -> String {
        format!("--base-url {}", self.url)
    }

    pub fn flags(&self, model: &str) -> String {
        format!("--model {model} {}", self.base_url())
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        // A scripted hang need not be waited out.
        self.runtime.take().unwrap().shutdown_background();
    }
}

/// Answers a `calibrate` question from these pixels. `say` writes a marker's place, given as (x, y, width, height).
pub fn answer_from(
    image: &[u8],
    request: &Seen,
    say: impl Fn(f64, f64, f64, f64) -> [f64; 2],
) -> Answer {
    let seen = optotype::inspect(image, None).unwrap();
    let (width, height) = (
        f64::from(seen.image.size.width),
        f64::from(seen.image.size.height),
    );
    if request.text().contains("discs") {
        let points = seen
            .markers
            .iter()
            .map(|marker| json!({"point": say(marker.at.x, marker.at.y, width, height), "label": marker.label}));
        return Answer::Text(format!(
            "Here they are:\n```json\n{}\n```",
            points.collect::<Value>()
        ));
    }
    // This reader needs an em of 8 pixels.
    let px_per_pt = seen.matrix.unwrap().matrix()[1][1] * seen.chart.unwrap().screen.scale();
    Answer::Text(
        seen.lines
            .into_iter()
            .filter(|line| line.pt * px_per_pt >= 8.0)
            .filter_map(|line| line.read)
            .collect::<Vec<_>>()
            .join("\n")
            + "\n?",
    )
}

pub fn answer_in_pixels(request: &Seen) -> Answer {
    answer_from(&request.images()[0], request, |x, y, _, _| {
        [x.round(), y.round()]
    })
}
