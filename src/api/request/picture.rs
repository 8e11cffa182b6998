//! An image in a request, in each API's way of writing one.

use base64::prelude::{BASE64_URL_SAFE, Engine};
use optotype_base::geom::Size;
use optotype_image::Encoded;
use serde_json::Value;

use super::start_of;
use crate::api::settings::{Detail, MediaResolution};
use crate::stack::payload::files::from_base64;

const LONGEST_MEDIA_TYPE: usize = 60;

#[derive(Default)]
pub struct Picture {
    pub declared_type: Option<String>,
    /// `None` for a link or a file id, which is never fetched.
    pub bytes: Option<Vec<u8>>,
    pub in_tool_message: bool,
    /// It is the result of a call to one of Claude's toolsets.
    pub is_from_toolset: bool,
    /// It asks Claude for an error in place of a resize.
    pub forbids_scaling: bool,
    /// It shows a region that was zoomed into, and so is no screenshot.
    pub is_zoom: bool,
    pub detail: Option<Detail>,
    pub media_resolution: Option<MediaResolution>,
}

impl Picture {
    /// `None` if the part is not an image.
    pub(super) fn in_part(part: &Value, in_tool_message: bool) -> Option<Self> {
        let kinds = ["image", "image_url", "input_image", "computer_screenshot"];
        kinds.contains(&part["type"].as_str()?).then(|| Self {
            in_tool_message,
            forbids_scaling: part["transformations"]["oversized_image"] == "error",
            ..Self::typed(part)
        })
    }

    pub(super) fn bare(base64: &str) -> Self {
        Self {
            bytes: Some(from_base64(base64)),
            ..Self::default()
        }
    }

    fn typed(part: &Value) -> Self {
        let detail = part["image_url"]["detail"].as_str();
        let detail = detail.or(part["detail"].as_str());
        let picture = match inline_image(part) {
            Some((media_type, base64)) => Self::declared(media_type, from_base64(base64)),
            None if is_elsewhere(part) => Self::default(),
            None => Self::bare(""),
        };
        Self {
            detail: detail.and_then(|word| word.parse().ok()),
            ..picture
        }
    }

    pub fn declared(media_type: &str, bytes: Vec<u8>) -> Self {
        Self {
            declared_type: Some(start_of(media_type, LONGEST_MEDIA_TYPE)),
            bytes: Some(bytes),
            ..Self::default()
        }
    }

    pub fn encoded(&self) -> Option<Encoded> {
        Encoded::sniff(self.bytes.clone()?).ok()
    }

    pub(super) fn size(&self) -> Option<Size> {
        Some(self.encoded()?.size)
    }
}

/// Google's own SDK writes another alphabet, and its servers take both.
pub fn decoded_for_google(base64: &str) -> Vec<u8> {
    let bytes = BASE64_URL_SAFE.decode(base64);
    bytes.unwrap_or_else(|_| from_base64(base64))
}

/// The media type and base64 in a data URL, or in Anthropic's `source`.
fn inline_image(part: &Value) -> Option<(&str, &str)> {
    if let Some(url) = image_url(part)
        && let Some(data) = url.strip_prefix("data:")
        && let Some(found) = data.split_once(";base64,")
    {
        return Some(found);
    }
    let source = &part["source"];
    let media_type = source["media_type"].as_str().unwrap_or_default();
    Some((media_type, source["data"].as_str()?))
}

fn is_elsewhere(part: &Value) -> bool {
    let is_link = image_url(part).is_some_and(|url| url.starts_with("http"));
    is_link || !part["file_id"].is_null() || part["source"].is_object()
}

fn image_url(part: &Value) -> Option<&str> {
    let given = &part["image_url"];
    given["url"].as_str().or(given.as_str())
}
