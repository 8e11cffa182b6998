//! The stdio transport: one message a line.

use std::io::{BufRead, IsTerminal, stdin};

use optotype_base::error::{Error, Result};

use super::protocol::{Connection, Source};
use super::rows::Transport;
use crate::render::terminal::{print_bytes, print_to_stderr};

/// Returns when the client closes its end.
pub fn serve(source: Source) -> Result<()> {
    if stdin().is_terminal() {
        print_to_stderr(
            "This is an MCP server, for a client to start. Add `optotype exam mcp` to your \
             client as docs/exam.md shows, and tell it to take the eye exam.",
        );
    }
    let mut connection = Connection::new(source, Transport::Stdio);
    for line in stdin().lock().split(b'\n') {
        let line = line.map_err(|cause| {
            Error::Unavailable(format!(
                "stdin could not be read ({cause}); restart the client"
            ))
        })?;
        if !line.trim_ascii().is_empty()
            && let Some(response) = connection.respond(&line)
        {
            print_bytes(format!("{response}\n").as_bytes());
        }
    }
    Ok(())
}
