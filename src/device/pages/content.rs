//! What the server sends in answer to one request.

pub struct Content {
    pub media_type: String,
    pub bytes: Vec<u8>,
    /// The browser is to drop what no script can drop in time: databases, caches and workers.
    pub clears_storage: bool,
}

impl Content {
    pub fn new(media_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            media_type: media_type.into(),
            bytes: bytes.into(),
            clears_storage: false,
        }
    }

    pub fn html(page: &str) -> Self {
        Self::new("text/html; charset=utf-8", page)
    }

    pub fn is_html(&self) -> bool {
        self.media_type.starts_with("text/html")
    }
}
