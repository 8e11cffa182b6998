//! A reply that has begun, and whose answer is slow to come.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::Frame;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::answer::Answer;
use super::request::Framing;
use super::wire::{self, Exchange};

/// Most clients time the silence between bytes, and not the whole reply.
const LONGEST_SILENCE: Duration = Duration::from_millis(500);

pub struct Held {
    pieces: UnboundedSender<Bytes>,
    /// What the client skips.
    filler: &'static str,
    last_sent: Instant,
}

impl Held {
    pub fn with_body(framing: Framing) -> (Self, Body) {
        let (pieces, to_send) = unbounded_channel();
        let held = Self {
            pieces,
            filler: match framing {
                Framing::Events => "\n",
                Framing::Whole | Framing::Lines | Framing::List => " ",
            },
            last_sent: Instant::now(),
        };
        (held, Body::new(Pieces(to_send)))
    }

    pub fn keep_alive(&mut self) {
        if self.last_sent.elapsed() > LONGEST_SILENCE {
            self.send(self.filler.into());
        }
    }

    pub fn has_gone(&self) -> bool {
        self.pieces.is_closed()
    }

    pub fn answer(mut self, answer: &Answer, exchange: Exchange) {
        self.send(wire::body(answer, exchange).into());
    }

    fn send(&mut self, piece: Bytes) {
        // The client may have gone.
        let _ = self.pieces.send(piece);
        self.last_sent = Instant::now();
    }
}

struct Pieces(UnboundedReceiver<Bytes>);

impl HttpBody for Pieces {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let next = self.0.poll_recv(context);
        next.map(|piece| piece.map(|bytes| Ok(Frame::data(bytes))))
    }
}
