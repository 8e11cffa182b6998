//! A scripted examinee, and the client through which it talks to the server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype::{Format, ImagePath, Inspection, Size, inspect};
use serde_json::{Value, json};

use crate::environment::clean_command;
use crate::support::{Scratch, list, string};

pub struct Client {
    server: Child,
    responses: BufReader<ChildStdout>,
}

pub struct Turn {
    pub text: String,
    pub image: Option<Vec<u8>>,
    pub is_error: bool,
}

impl Client {
    /// To the built-in exam, with the same charts every time.
    pub fn seeded(scratch: &Scratch) -> Self {
        Self::connect(scratch, "--seed 1")
    }

    pub fn connect(scratch: &Scratch, arguments: &str) -> Self {
        let mut server = clean_command(env!("CARGO_BIN_EXE_optotype"))
            .args(["exam", "mcp"])
            .args(arguments.split_whitespace())
            .current_dir(scratch.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let responses = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, responses };
        let info = json!({ "name": "scripted", "version": "1.2" });
        let hello = json!({ "protocolVersion": "2025-06-18", "clientInfo": info });
        let greeting = client.request("initialize", hello);
        assert_eq!(greeting["result"]["protocolVersion"], "2025-06-18");
        client
    }

    pub fn exchange(&mut self, lines: &str) -> Value {
        writeln!(self.server.stdin.as_ref().unwrap(), "{lines}").unwrap();
        let mut response = String::new();
        self.responses.read_line(&mut response).unwrap();
        serde_json::from_str(&response).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.exchange(&request.to_string())
    }

    /// Holds each result to the form that every client passes on.
    pub fn call(&mut self, name: &str, arguments: Value) -> Turn {
        let response = self.request(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        );
        let result = &response["result"];
        let content = list(&result["content"]);
        assert!(content.len() <= 2 && result.get("structuredContent").is_none());
        let decoded = |block: &Value| BASE64_STANDARD.decode(string(&block["data"])).unwrap();
        let image = content.get(1).map(decoded);
        assert!(image.as_ref().is_none_or(|bytes| bytes.len() < 700_000));
        Turn {
            text: string(&content[0]["text"]).into(),
            image,
            is_error: result["isError"] == true,
        }
    }

    pub fn start(&mut self) -> Turn {
        self.call("start_exam", json!({}))
    }

    pub fn answer(&mut self, text: &str) -> Turn {
        self.call("answer", json!({ "text": text }))
    }

    /// Answers until a result has no image, and gives that result's text.
    pub fn finish(&mut self, mut reply: impl FnMut(&str, &[u8]) -> String) -> String {
        let mut turn = self.start();
        while let Some(image) = &turn.image {
            turn = self.answer(&reply(&turn.text, image));
        }
        assert!(!turn.is_error, "{}", turn.text);
        turn.text
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        self.server.wait().unwrap();
    }
}

#[derive(Clone, Copy)]
pub struct Examinee {
    /// The factor by which its client scales an image of this long and short side.
    pub scale: fn(f64, f64) -> f64,
    /// It reads all text of this size and larger.
    pub least_px: f64,
    /// What it says for a point that it sees in an image of this size.
    pub say: fn([f64; 2], Size) -> [f64; 2],
}

impl Examinee {
    pub const PLAIN: Self = Self {
        scale: |_, _| 1.0,
        least_px: 5.5,
        // It is up to a pixel and a half out.
        say: |[x, y], _| [x + (7.0 * y).sin(), y + (7.0 * x).sin()].map(f64::round),
    };

    pub fn reply(&self, question: &str, image: &[u8]) -> String {
        let seen = self.look_at(image);
        let size = seen.image.size;
        let lines: Vec<String> = if question.contains("coordinates") {
            let said = seen.markers.iter().map(|marker| {
                let [x, y] = (self.say)([marker.at.x, marker.at.y], size);
                format!("{}: ({x}, {y})", marker.label)
            });
            said.collect()
        } else {
            let [width, _] = seen.chart.unwrap().screen.points();
            let px_per_pt = f64::from(size.width) / width;
            let read = seen.lines.into_iter().map(|line| {
                let is_legible = line.pt * px_per_pt >= self.least_px;
                if is_legible { line.text } else { "?".into() }
            });
            read.collect()
        };
        lines.join("\n")
    }

    fn look_at(&self, png: &[u8]) -> Inspection {
        let side = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
        let size = Size::new(side(16), side(20));
        let long = f64::from(size.long_edge());
        let scale = (self.scale)(long, size.short_edge().into());
        if scale >= 1.0 {
            return inspect(png, None).unwrap();
        }
        let mut path = ImagePath::default();
        path.max_edge = Some((long * scale).round() as u32);
        path.format = Format::Png;
        inspect(path.shrink(png).unwrap().bytes(), None).unwrap()
    }
}
