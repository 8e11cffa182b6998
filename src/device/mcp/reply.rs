//! What a tool answered.

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::geom::Size;
use optotype_base::json::items;
use serde_json::Value;

use crate::schema::mapping::Pattern;
use crate::schema::secrets::without_secrets;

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
        Self {
            text: texts.collect::<Vec<_>>().join("\n"),
            image: blocks.iter().find_map(image_in),
            failed: result["isError"] == true,
        }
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
    let (holder, field) = if block["type"] == "image" {
        (block, "data")
    } else {
        (&block["resource"], "blob")
    };
    let encoded = holder[field].as_str()?.replace(['\r', '\n'], "");
    Some(Image {
        declared_type: holder["mimeType"].as_str().unwrap_or_default().to_owned(),
        bytes: BASE64_STANDARD.decode(encoded).ok()?,
    })
}
