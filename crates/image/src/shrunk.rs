//! What the hot path gives back.

use std::time::Duration;

use optotype_base::finding::Finding;
use optotype_base::geom::{Captured, Delivered, Size, Transform};

use crate::encoding::Encoded;

/// A screenshot after the path.
#[derive(Clone, Debug)]
pub struct Shrunk {
    pub(crate) image: Encoded,
    pub(crate) transparency: Option<Finding>,
    pub(crate) transform: Transform<Captured, Delivered>,
    pub(crate) times: StageTimes,
}

/// How long each stage took. In a sweep, decoding is shared by all paths, and a resize by those
/// that need the same one. When stages overlap, decoding has only the time that the others leave.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StageTimes {
    /// From the file to rows of pixels, with the search for flat areas.
    pub decode: Duration,
    /// Both passes of the filter.
    pub resize: Duration,
    /// From the resized pixels to the file.
    pub encode: Duration,
}

impl Shrunk {
    /// The encoded file.
    pub fn bytes(&self) -> &[u8] {
        &self.image.bytes
    }

    /// The file's media type, such as `image/jpeg`.
    pub fn media_type(&self) -> &'static str {
        self.image.media_type
    }

    /// Its size in pixels.
    pub fn size(&self) -> Size {
        self.image.size
    }

    /// The map from the screenshot's pixels, once upright, to its pixels.
    pub fn transform(&self) -> Transform<Captured, Delivered> {
        self.transform
    }

    /// Says what was lost, if the path [drops alpha](ImagePath::drops_alpha) and that lost anything.
    pub fn transparency(&self) -> Option<&Finding> {
        self.transparency.as_ref()
    }

    /// Where the time went.
    pub fn times(&self) -> StageTimes {
        self.times
    }
}

impl Encoded {
    pub fn of(sent: &Shrunk) -> Self {
        sent.image.clone()
    }
}
