//! The Model Context Protocol over Streamable HTTP, through the official SDK.

use std::time::Duration;

use optotype_base::error::{Error, Result};
use rmcp::model::{
    CallToolRequestParams, ClientConfig, Implementation, PaginatedRequestParams, ProtocolVersion,
    ReadResourceRequestParams,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::client::{Answer, Link, MOST_MESSAGE_BYTES, Question};
use crate::device::command_line::ServerAddress;
use crate::secrets::without_secrets;

/// For the server to hear that its session has ended.
const GRACE: Duration = Duration::from_secs(2);

type Session = RunningService<RoleClient, ClientConfig>;

pub struct Http {
    address: ServerAddress,
    timeout: Duration,
    session: Option<Session>,
    runtime: Runtime,
}

impl Http {
    pub fn new(address: ServerAddress, timeout: Duration) -> Result<Self> {
        // A thread of its own answers the server's pings while a model is thinking.
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build();
        Ok(Self {
            address,
            timeout,
            session: None,
            runtime: runtime.map_err(|cause| Error::Unavailable(cause.to_string()))?,
        })
    }

    async fn open_session(&self) -> Result<Session, String> {
        let ServerAddress { url, headers } = &self.address;
        let headers = headers.iter().cloned();
        let mut builder = reqwest::Client::builder()
            .default_headers(headers.map(|header| (header.name, header.value)).collect())
            // A redirect would carry the headers to another host.
            .redirect(reqwest::redirect::Policy::none());
        if let Some("localhost" | "127.0.0.1" | "[::1]") = url.host_str() {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|cause| cause.to_string())?;
        let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
            .max_sse_event_size(MOST_MESSAGE_BYTES)
            .max_json_response_size(MOST_MESSAGE_BYTES)
            // A new session is a new browser, and the trial would go on in it unawares.
            .reinit_on_expired_session(false);
        let transport = StreamableHttpClientTransport::with_client(client, config);

        let mut us = ClientConfig::default();
        us.client_info = Implementation::new("optotype", env!("CARGO_PKG_VERSION"));
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_06_18),
        };
        let session = us.serve_with_lifecycle(transport, either_era).await;
        session.map_err(|cause| cause.to_string())
    }

    /// `None` if the time ran out.
    fn in_time<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let timed = async { tokio::time::timeout(limit, work).await };
        self.runtime.block_on(timed).ok()
    }

    fn hang(&mut self, what: &str) -> Error {
        let seconds = self.timeout.as_secs_f64();
        self.failure(format!(
            "hung: it did not answer {what} in {seconds} s (--tool-timeout)"
        ))
    }
}

impl Link for Http {
    fn greet(&mut self) -> Result<Value> {
        let session = match self.in_time(self.timeout, self.open_session()) {
            Some(Ok(session)) => session,
            Some(Err(cause)) => {
                let cause = without_secrets(&cause);
                return Err(self.failure(format!(
                    "could not be reached ({cause:.400}); check that it is running, that the \
                     address is its Streamable HTTP route, which is often /mcp, and any --header"
                )));
            }
            None => return Err(self.hang("a greeting")),
        };
        let hello = json!(session.peer_info().as_deref());
        self.session = Some(session);
        Ok(hello["serverInfo"].clone())
    }

    fn ask(&mut self, question: Question<'_>) -> Result<Answer> {
        let what = match question {
            Question::Tools { .. } => "tools/list",
            Question::Call { tool, .. } => tool,
            Question::Resource { .. } => "resources/read",
        };
        let session = self.session.as_ref().expect("the server has been greeted");
        match self.in_time(self.timeout, answer_to(session, question)) {
            Some(Ok(result)) => Ok(Ok(result)),
            Some(Err(ServiceError::McpError(refusal))) => Ok(Err(refusal.message.into_owned())),
            Some(Err(cause)) => {
                let cause = without_secrets(&cause.to_string());
                Err(self.failure(format!("did not answer {what}: {cause:.400}")))
            }
            None => Err(self.hang(what)),
        }
    }

    fn failure(&mut self, problem: String) -> Error {
        let origin = self.address.url.origin().ascii_serialization();
        let problem = without_secrets(&problem);
        Error::Unavailable(format!("the MCP server at {origin} {problem}"))
    }
}

async fn answer_to(session: &Session, question: Question<'_>) -> Result<Value, ServiceError> {
    Ok(match question {
        Question::Tools { cursor } => {
            let page = PaginatedRequestParams::default().with_cursor(cursor.map(str::to_owned));
            json!(session.list_tools(Some(page)).await?)
        }
        Question::Call { tool, arguments } => {
            let mut call = CallToolRequestParams::new(tool.to_owned());
            call.arguments = arguments.as_object().cloned();
            json!(session.call_tool(call).await?)
        }
        Question::Resource { uri } => {
            let resource = ReadResourceRequestParams::new(uri);
            json!(session.read_resource(resource).await?)
        }
    })
}

impl Drop for Http {
    fn drop(&mut self) {
        if let Some(session) = self.session.take() {
            self.in_time(GRACE, session.cancel());
        }
    }
}
