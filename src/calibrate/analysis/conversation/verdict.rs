//! What came of asking with a history, or with adjacent images.

use crate::calibrate::rows::conversation::Layout;

/// Of two images in a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    First,
    Second,
}

/// The input tokens of a request, and of a like one that lacks what is in doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tokens {
    /// They show that the image in doubt arrived.
    HoldIt([u64; 2]),
    LackIt([u64; 2]),
    /// The server gives none, or they show nothing.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// The model read every image.
    Seen,
    /// The server gives an error whenever it is asked so, and answers a simpler request.
    Fails {
        layout: Layout,
        error: String,
    },
    /// The server keeps an image from the model.
    Unseen(Unread),
    /// Adjacent images reach the model as one, and both do with text between them.
    Fused(Tokens),
    /// An image went unread, and nothing shows that the server is the cause.
    Ambiguous(Unread),
    NotMeasured(&'static str),
}

/// An image that was not read even when it was the only one with anything on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unread {
    pub layout: Layout,
    pub place: Place,
    pub tries: usize,
    pub tokens: Tokens,
}

impl Verdict {
    /// As it is spelled in JSON.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::Fails { .. } => "fails",
            Self::Unseen(_) | Self::Fused(_) => "unseen",
            Self::Ambiguous(_) => "ambiguous",
            Self::NotMeasured(_) => "not_measured",
        }
    }
}
