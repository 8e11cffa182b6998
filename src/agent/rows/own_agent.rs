//! What a trial keeps of the user's own agent, of which it sees only the calls.

use std::collections::BTreeSet;

use optotype_base::geom::Size;
use serde::{Deserialize, Serialize};

use super::thumbnail::Thumbnail;
use crate::model::reply::{Said, Usage};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OwnAgentRun {
    /// The whole command's, its start included.
    pub seconds: f64,
    /// This and `tokens` are as the agent stated them.
    pub steps: Option<u64>,
    pub tokens: Option<u64>,
    /// Its last line had a `passed` or an `answer`, however it then ended.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub printed_result: bool,
    /// Those that went through `--forward`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ForwardedCall>,
    /// `None` unless calls were seen, and the cost of each is known.
    #[serde(default)]
    pub usd: Option<f64>,
    /// Paths at which it called a model, and whose replies we cannot read.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unreadable_routes: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForwardedCall {
    /// As the request named it.
    pub model: Option<String>,
    /// Calls whose system prompts begin alike share one. They are numbered from 0, as they come.
    pub role: usize,
    /// `None` if nothing answered.
    pub status: Option<u16>,
    pub images_in_request: usize,
    /// The newest of them, if it could be read.
    pub image: Option<ForwardedImage>,
    pub usage: Usage,
    /// Kept only if the plan asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub said: Option<Said>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForwardedImage {
    pub size: Size,
    pub media_type: String,
    pub quality: Option<u8>,
    /// Its name among the run's images. This and the next are kept only if the plan asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<Thumbnail>,
}

impl ForwardedCall {
    pub fn was_answered(&self) -> bool {
        matches!(self.status, Some(200..300))
    }
}

impl ForwardedImage {
    pub fn described(&self) -> String {
        let format = self.media_type.trim_start_matches("image/").to_uppercase();
        match self.quality {
            Some(quality) => format!("{} {format} {quality}", self.size),
            None => format!("{} {format}", self.size),
        }
    }
}

impl OwnAgentRun {
    /// It was seen to make calls, and the API answered none.
    pub fn was_only_turned_away(&self) -> bool {
        !self.calls.is_empty() && !self.calls.iter().any(ForwardedCall::was_answered)
    }

    /// By its calls if they were seen, and otherwise by its own word.
    pub fn was_answered(&self) -> bool {
        let has_worked = self.printed_result || self.steps.max(self.tokens) > Some(0);
        (has_worked || !self.calls.is_empty()) && !self.was_only_turned_away()
    }

    pub fn sent_an_image(&self) -> bool {
        self.calls.iter().any(|call| call.images_in_request > 0)
    }

    /// Those of the role that was sent the most images, or the first such. An agent's judge or
    /// planner takes no steps, and may be sent its screenshots in another size.
    pub fn acting_calls(&self) -> impl Iterator<Item = &ForwardedCall> {
        let has_images = self.calls.iter().any(|call| call.image.is_some());
        let counted = || (self.calls.iter()).filter(|call| call.image.is_some() == has_images);
        let count = |&role: &usize| counted().filter(|call| call.role == role).count();
        let acting = counted().rev().map(|call| call.role).max_by_key(count);
        (self.calls.iter()).filter(move |call| Some(call.role) == acting)
    }

    pub fn images(&self) -> impl Iterator<Item = &ForwardedImage> {
        self.acting_calls().filter_map(|call| call.image.as_ref())
    }

    /// As the API counted them if it did, and otherwise as the agent stated.
    pub fn all_tokens(&self) -> Option<f64> {
        let answered = self.calls.iter().filter(|call| call.was_answered());
        let of_call = |call: &ForwardedCall| {
            Some(call.usage.input_tokens? as f64 + call.usage.output_tokens? as f64)
        };
        let counted = answered.map(of_call).reduce(|sum, more| Some(sum? + more?));
        counted
            .flatten()
            .or(self.tokens.map(|tokens| tokens as f64))
    }
}
