//! What the user may set of a hosted model.

use optotype_base::keywords;

keywords! {
    pub enum OpenAiApi {
        Chat = "chat" | "chat-completions" | "chat_completions",
        Responses = "responses",
    }
}

keywords! {
    pub enum Detail {
        Auto = "auto",
        Low = "low",
        High = "high",
        Original = "original",
    }
}

keywords! {
    pub enum MediaResolution {
        Low = "low",
        Medium = "medium",
        High = "high",
        UltraHigh = "ultra_high" | "ultra-high",
    }
}

#[derive(Default)]
pub struct Settings {
    /// Without its vendor's name.
    pub model: String,
    pub api: Option<OpenAiApi>,
    pub detail: Option<Detail>,
    pub media_resolution: Option<MediaResolution>,
    pub reasoning_effort: Option<String>,
    pub temperature: Option<f64>,
}
