//! Writes to a server from another thread, so that one which does not read cannot hold us.

use std::io::Write;
use std::process::ChildStdin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};

use serde_json::Value;

const MOST_WAITING_BYTES: usize = 1 << 20;

/// Dropping it closes the server's stdin, once all that waits has been written.
pub struct Outbox {
    lines: Sender<String>,
    waiting_bytes: Arc<AtomicUsize>,
}

impl Outbox {
    pub fn new(mut input: ChildStdin) -> Self {
        let (lines, waiting) = channel::<String>();
        let waiting_bytes = Arc::new(AtomicUsize::new(0));
        let shared = Arc::clone(&waiting_bytes);
        std::thread::spawn(move || {
            for line in waiting {
                if input.write_all(line.as_bytes()).is_err() {
                    return;
                }
                shared.fetch_sub(line.len(), Relaxed);
            }
        });
        Self {
            lines,
            waiting_bytes,
        }
    }

    /// A server that has gone is noticed when its answer is read.
    pub fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let line = format!("{message}\n");
        self.waiting_bytes.fetch_add(line.len(), Relaxed);
        let _ = self.lines.send(line);
    }

    /// Whether the server has left so much unread that its own requests should go unanswered.
    pub fn is_backed_up(&self) -> bool {
        self.waiting_bytes.load(Relaxed) > MOST_WAITING_BYTES
    }
}
