//! What a tool answered.

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::geom::Size;
use optotype_base::json::items;
use serde_json::Value;

use crate::device::mapping::Pattern;
use crate::secrets::without_secrets;

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// Its first image.
    pub image: Option<Image>,
    pub failed: bool,
}

pub struct Image {
    pub declared_type: String,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn from_result(result: &Value) -> Self {
        let blocks = items(&result["content"]);
        let texts = blocks.iter().filter_map(|block| block["text"].as_str());
        let mut text = texts.collect::<Vec<_>>().join("\n");
        let structured = &result["structuredContent"];
        if text.is_empty() && !structured.is_null() {
            text = structured.to_string();
        }
        let wants_input = result["resultType"] == "input_required";
        if wants_input {
            text = "it asks for a person's input, which optotype cannot give".into();
        }
        Self {
            text,
            image: blocks.iter().find_map(image_in),
            failed: result["isError"] == true || wants_input,
        }
    }

    /// The address of an image that a result points to and does not hold.
    pub fn linked_image(result: &Value) -> Option<&str> {
        let link = items(&result["content"]).iter().find(|block| {
            let media_type = block["mimeType"].as_str().unwrap_or_default();
            block["type"] == "resource_link" && media_type.starts_with("image/")
        })?;
        link["uri"].as_str()
    }

    /// Takes the result of reading a resource.
    pub fn take_image_from(&mut self, resource: &Value) {
        let mut contents = items(&resource["contents"]).iter();
        self.image = contents.find_map(|content| decoded(content, "blob"));
    }

    pub fn refusal(text: String) -> Self {
        Self {
            text,
            image: None,
            failed: true,
        }
    }

    /// The start of its text on one line, to be quoted in a message.
    pub fn brief(&self) -> String {
        let words: Vec<&str> = self.text.split_whitespace().take(200).collect();
        format!("{:.300}", without_secrets(&words.join(" ")))
    }

    /// The width and height that are a pattern's first two groups.
    pub fn size(&self, pattern: Option<&Pattern>) -> Option<Size> {
        let found = pattern?.0.captures(&self.text)?;
        let width = found.get(1)?.as_str().parse().ok()?;
        let height = found.get(2)?.as_str().parse().ok()?;
        Some(Size::new(width, height))
    }
}

fn image_in(block: &Value) -> Option<Image> {
    if block["type"] == "image" {
        decoded(block, "data")
    } else {
        decoded(&block["resource"], "blob")
    }
}

fn decoded(holder: &Value, field: &str) -> Option<Image> {
    let encoded = holder[field].as_str()?.replace(['\r', '\n'], "");
    Some(Image {
        declared_type: holder["mimeType"].as_str().unwrap_or_default().to_owned(),
        bytes: BASE64_STANDARD.decode(encoded).ok()?,
    })
}
