//! The end of what a stream has carried.

use std::io::Read;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const WAIT_FOR_END: Duration = Duration::from_millis(300);

pub struct Tail {
    bytes: Arc<Mutex<Vec<u8>>>,
    ended: Receiver<()>,
}

impl Tail {
    /// Reads in the background, and keeps at least the last `kept` bytes.
    pub fn of(mut stream: impl Read + Send + 'static, kept: usize) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let (ending, ended) = channel();
        std::thread::spawn(move || {
            let mut piece = vec![0; 1 << 16];
            while let Ok(length @ 1..) = stream.read(&mut piece) {
                let mut bytes = shared.lock().unwrap_or_else(PoisonError::into_inner);
                if bytes.len() > 2 * kept {
                    *bytes = bytes[bytes.len() - kept..].to_vec();
                }
                bytes.extend(&piece[..length]);
            }
            drop(ending);
        });
        Self { bytes, ended }
    }

    /// Waits only a moment for the stream to end, since a daemon may have inherited it.
    pub fn bytes(&self) -> Vec<u8> {
        let _ = self.ended.recv_timeout(WAIT_FOR_END);
        let bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.clone()
    }
}
