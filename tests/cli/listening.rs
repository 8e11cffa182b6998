//! A running `listen`, and a client for it.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::thread::JoinHandle;

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{Scratch, assert_lacks};

pub const KEY: &str = "sk-secret-key";

pub struct Listening {
    child: Child,
    pub origin: String,
    client: Client,
    /// Read as they come, since a full pipe would hold the answers back.
    stdout: JoinHandle<String>,
    stderr: JoinHandle<String>,
}

pub struct Ended {
    pub status: i32,
    pub reports: Vec<Value>,
    pub stderr: String,
}

impl Listening {
    pub fn start(scratch: &Scratch, flags: &str) -> Self {
        Self::with_variables(scratch, "", flags)
    }

    pub fn with_variables(scratch: &Scratch, variables: &str, flags: &str) -> Self {
        let mut child = scratch.start(&format!("{variables} listen --port 0 {flags}"));
        let mut greeting = String::new();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        stderr.read_line(&mut greeting).unwrap();
        let mut words = greeting.split([' ', ',', '\n']);
        let origin = words.find(|word| word.starts_with("http://"));

        let stdout = child.stdout.take().unwrap();
        Self {
            child,
            origin: origin.expect(&greeting).into(),
            client: Client::builder().no_proxy().build().unwrap(),
            stdout: std::thread::spawn(|| std::io::read_to_string(stdout).unwrap()),
            stderr: std::thread::spawn(|| std::io::read_to_string(stderr).unwrap()),
        }
    }

    pub fn get(&self, path: &str) -> Vec<u8> {
        let reply = self.client.get(format!("{}{path}", self.origin)).send();
        reply.unwrap().bytes().unwrap().into()
    }

    pub fn posting(&self, path: &str) -> RequestBuilder {
        let request = self.client.post(format!("{}{path}", self.origin));
        request.bearer_auth(KEY)
    }

    /// Gives the reply's status and its JSON.
    pub fn post(&self, path: &str, body: impl ToString) -> (u16, Value) {
        let reply = self.posting(path).body(body.to_string()).send().unwrap();
        let status = reply.status().as_u16();
        let json = serde_json::from_slice(&reply.bytes().unwrap());
        (status, json.unwrap_or_default())
    }

    /// Gives the reply's message.
    pub fn chat(&self, body: Value) -> Value {
        let (_, reply) = self.post("/v1/chat/completions", body);
        reply["choices"][0]["message"].clone()
    }

    pub fn end(mut self) -> Ended {
        let status = self.child.wait().unwrap();
        let stdout = self.stdout.join().unwrap();
        let stderr = self.stderr.join().unwrap();
        assert_lacks(format!("{stdout}{stderr}"), KEY);
        let reports = stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap());
        Ended {
            status: status.code().unwrap(),
            reports: reports.collect(),
            stderr,
        }
    }
}

impl Ended {
    /// Of `listen` with a command.
    #[track_caller]
    pub fn summary(&self, status: i32) -> &Value {
        let last = self.reports.last().expect(&self.stderr);
        assert_eq!(last["event"], "summary");
        assert_eq!(self.status, status, "{last:#}\n{}", self.stderr);
        last
    }
}

pub fn picture(file: &[u8]) -> Value {
    let url = optotype_image::Encoded::sniff(file.to_vec())
        .unwrap()
        .data_url();
    json!({"type": "image_url", "image_url": {"url": url}})
}

/// A request with a system prompt, and one user message of these parts.
pub fn asking(system: &str, parts: Vec<Value>) -> Value {
    json!({"model": "m", "messages": [
        {"role": "system", "content": system},
        {"role": "user", "content": parts},
    ]})
}
