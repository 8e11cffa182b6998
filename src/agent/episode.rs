//! What one trial is run with.

use super::addresses::{given_addresses, web_address};
use super::arm::{Arm, LoopRules};
use super::task::Task;
use super::tools::action::ToolName;
use super::tools::offered::Offer;
use crate::device::{Element, Responses};
use crate::editions::{Edition, Wording};
use crate::model::Caller;
use crate::store::RunFolder;

pub struct Episode<'a> {
    pub edition: Edition,
    pub task: &'a Task,
    pub repeat: usize,
    /// Of the noise.
    pub seed: u64,
    pub arm: &'a Arm,
    pub rules: &'a LoopRules,
    pub caller: &'a Caller<'a>,
    pub folder: &'a RunFolder,
}

impl Episode<'_> {
    pub(super) fn wording(&self) -> &'static Wording {
        &self.edition.contents().wording
    }

    /// The tools that can take effect on a screen.
    /// It follows from the page and never from the image, so it is the same in every arm.
    pub(super) fn usable_offer(
        &self,
        url: &str,
        elements: &[Element],
        responses: Responses,
    ) -> Offer {
        let mut offer = self.arm.offer(self.rules);
        if !self.rules.url_shortcuts {
            let current = web_address(url);
            let mut given = given_addresses(&self.task.definition);
            given.retain(|url| Some(url) != current.as_ref());
            offer.addresses = given.into_iter().map(String::from).collect();
        }
        let can_open = self.rules.url_shortcuts || !offer.addresses.is_empty();
        offer.tools.retain(|tool| match tool {
            ToolName::Observe => responses.changes_by_itself,
            ToolName::Tap => responses.to_clicks && !elements.is_empty(),
            ToolName::Click => responses.to_clicks,
            ToolName::Type => elements.iter().any(|element| element.editable),
            ToolName::Swipe => responses.to_scrolling,
            ToolName::Back => responses.to_going_back,
            ToolName::OpenUrl => can_open,
            ToolName::Done | ToolName::Rollback | ToolName::Advance => true,
            ToolName::AnswerDialog => false,
        });
        offer
    }
}
