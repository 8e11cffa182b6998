//! What a tool answered.

#[cfg(test)]
mod simulated;

use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;
use optotype_base::json::items;
use optotype_chart::screen::Screen;
use optotype_image::Encoded;
use serde_json::Value;

use crate::device::mapping::Pattern;
use crate::device::screenshot::Screenshot;
use crate::device::spoiled::{Mishap, Spoiled};
use crate::model::provider::rough_tokens;
use crate::secrets::without_secrets;
use crate::stack::payload::copies::{AlsoAsText, AsText, OnlyAsText, SentTwice};
use crate::stack::payload::files::from_base64;

const TEXT: &str = "the text of the tool's result";
/// Clients that pass it on do so as text, and some in place of the content.
const STRUCTURED: &str = "the result's `structuredContent`";

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// Its first image.
    pub image: Option<Image>,
    pub failed: bool,
    /// How many of its images are the first.
    copies: usize,
    /// An image's base64 outside any image, and where it is.
    as_text: Option<(AsText, &'static str)>,
}

#[derive(PartialEq)]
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
        let in_text = AsText::within(&text).map(|copy| (copy, TEXT));
        let in_structured = || Some((AsText::within(&structured.to_string())?, STRUCTURED));
        let as_text = in_text.or_else(in_structured);
        if text.is_empty() && !structured.is_null() {
            text = structured.to_string();
        }
        let wants_input = result["resultType"] == "input_required";
        if wants_input {
            text = "it asks for a person's input, which optotype cannot give".into();
        }
        let images = Vec::from_iter(blocks.iter().filter_map(image_in));
        Self {
            text,
            copies: images.iter().filter(|it| **it == images[0]).count(),
            image: images.into_iter().next(),
            as_text,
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
            failed: true,
            ..Self::default()
        }
    }

    /// With an empty file, if it has no image.
    pub fn screenshot(&self, screen: Screen, seconds: f64) -> Screenshot {
        let Some(image) = &self.image else {
            return Screenshot::new(Vec::new(), screen, seconds);
        };
        let mut shot = Screenshot::new(image.bytes.clone(), screen, seconds);
        shot.declared_type = Some(image.declared_type.clone());
        shot.copies = self.copies_of(&shot.file);
        shot
    }

    fn copies_of(&self, file: &[u8]) -> Vec<Finding> {
        let Ok(Encoded { size, .. }) = Encoded::sniff(file.to_vec()) else {
            return Vec::new();
        };
        let tokens = rough_tokens(size);
        let twice = (self.copies > 1).then(|| SentTwice(self.copies, file.len(), tokens).raise());
        let as_text = self.as_text.as_ref().map(|(copy, place)| match *place {
            TEXT => copy.beside(place, size, tokens),
            _ => AlsoAsText(copy, place, tokens).raise_as(Severity::Note),
        });
        twice.into_iter().chain(as_text).collect()
    }

    /// What is said of it if it has no image.
    pub fn image_lost(&self, tool: &str) -> Spoiled {
        let code = Mishap::ImageLost;
        if let Some((copy, place)) = &self.as_text {
            let Finding { message, fix, .. } = OnlyAsText(copy, place).raise();
            return Spoiled { code, message, fix };
        }
        Spoiled {
            code,
            message: format!(
                "`{tool}` returned no image and no error, so a model would see nothing. It said: {}",
                self.brief()
            ),
            fix: "Have the server send images inline; \
                  if it drops large ones, ask it for JPEG or a smaller size."
                .into(),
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
    Some(Image {
        declared_type: holder["mimeType"].as_str().unwrap_or_default().to_owned(),
        bytes: from_base64(holder[field].as_str()?),
    })
}
