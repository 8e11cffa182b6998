//! What a device has to tell the model. The words are the edition's, so a device gives only the facts.

use std::fmt;

use crate::editions::{DeviceWording, Edition, Wording};

/// Why a device, which still works, did not do something.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    DialogIsOpen,
    NoEarlierPage,
    NoFocus,
    OnlyAscii,
    NoSuchTool,
    ToolFailed {
        tool: String,
        message: String,
    },
    WebDriverFailed(String),
    /// In the browser's or the phone's own words.
    Said(String),
}

/// Something that happened beside an action.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    NewTab,
    Alert { message: String },
}

impl Refusal {
    pub fn worded(&self, wording: &Wording) -> String {
        let words = &wording.device;
        match self {
            Self::DialogIsOpen => wording.dialog.is_in_the_way.into(),
            Self::NoEarlierPage => words.no_earlier_page.into(),
            Self::NoFocus => words.no_focus.into(),
            Self::OnlyAscii => words.only_ascii.into(),
            Self::NoSuchTool => words.no_such_tool.into(),
            Self::ToolFailed { tool, message } => words
                .tool_failed
                .fill(&[("tool", tool), ("message", message)]),
            Self::WebDriverFailed(message) => words.web_driver_failed.fill(&[("message", message)]),
            Self::Said(text) => text.clone(),
        }
    }
}

/// For the user. A model is told [`Refusal::worded`] in its run's edition.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.worded(&Edition::newest().wording))
    }
}

impl Notice {
    pub fn worded(&self, words: &DeviceWording) -> String {
        match self {
            Self::NewTab => words.new_tab.into(),
            Self::Alert { message } => words.dialog.fill(&[("message", &format!("{message:?}"))]),
        }
    }
}
