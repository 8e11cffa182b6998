//! What one call of a tool gives back.

use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::secrets::redact;

pub struct Turn {
    pub text: String,
    pub images: Vec<Encoded>,
}

impl Turn {
    pub fn words(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            images: Vec::new(),
        }
    }

    /// There is no `structuredContent`, since beside it some clients drop the text or the images.
    pub fn result(&self, is_error: bool) -> Value {
        let mut content = vec![json!({ "type": "text", "text": redact(&self.text) })];
        for image in &self.images {
            let data = image.base64();
            content.push(json!({ "type": "image", "data": data, "mimeType": image.media_type }));
        }
        json!({ "content": content, "isError": is_error })
    }
}
