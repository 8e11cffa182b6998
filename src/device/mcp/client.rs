//! A server's tools: which it has, and what a call of one gives.

use std::collections::BTreeMap;

use optotype_base::error::{Error, Result};
use optotype_base::json::items;
use serde_json::Value;

use super::reply::Reply;

const MOST_PAGES_OF_TOOLS: usize = 50;
pub const NEWEST_REVISION: &str = "2026-07-28";
pub const MOST_MESSAGE_BYTES: usize = 128 << 20;

pub enum Question<'a> {
    Tools { cursor: Option<&'a str> },
    Call { tool: &'a str, arguments: Value },
    Resource { uri: &'a str },
}

/// The result, or the server's reason for refusing.
pub type Answer = Result<Value, String>;

/// What a client needs of a connection to a server, whichever way that is carried.
pub trait Link {
    /// Settles on a revision, and gives the server's name and version.
    fn greet(&mut self) -> Result<Value>;

    fn ask(&mut self, question: Question<'_>) -> Result<Answer>;

    /// An error that says what the server did, with all that is known of it.
    fn failure(&mut self, problem: String) -> Error;
}

pub struct Client {
    pub name: String,
    /// Each tool's input schema.
    pub tools: BTreeMap<String, Value>,
    link: Box<dyn Link>,
}

impl Client {
    pub fn over(mut link: impl Link + 'static) -> Result<Self> {
        let server = link.greet()?;
        let name = server["name"].as_str().unwrap_or("unnamed");
        let version = server["version"].as_str().unwrap_or("unnamed");
        Ok(Self {
            name: format!("MCP server {name:.60} {version:.60}"),
            tools: list_tools(&mut link)?,
            link: Box::new(link),
        })
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Reply> {
        let result = match self.link.ask(Question::Call { tool, arguments })? {
            Ok(result) => result,
            Err(refusal) => return Ok(Reply::refusal(refusal)),
        };
        let mut reply = Reply::from_result(&result);
        // A link that cannot be read leaves the reply with no image, which is then reported.
        if reply.image.is_none()
            && let Some(uri) = Reply::linked_image(&result)
            && let Ok(resource) = self.link.ask(Question::Resource { uri })?
        {
            reply.take_image_from(&resource);
        }
        Ok(reply)
    }
}

fn list_tools(link: &mut dyn Link) -> Result<BTreeMap<String, Value>> {
    let mut tools = BTreeMap::new();
    let mut page = Value::Null;
    for _ in 0..MOST_PAGES_OF_TOOLS {
        let cursor = page["nextCursor"].as_str();
        let answer = link.ask(Question::Tools { cursor })?;
        page = answer.map_err(|why| link.failure(format!("refused tools/list: {why:.300}")))?;
        for tool in items(&page["tools"]) {
            if let Some(name) = tool["name"].as_str() {
                tools.insert(name.into(), tool["inputSchema"].clone());
            }
        }
        if !page["nextCursor"].is_string() {
            break;
        }
    }
    Ok(tools)
}
