//! Which tools can take effect on a screen.
//!
//! It follows from the page and never from the image, so it is the same in every arm.

use super::addresses::{given_addresses, web_address};
use super::episode::Episode;
use super::tools::action::ToolName;
use super::tools::offered::Offer;
use crate::device::{Element, Responses};

pub struct Page<'a> {
    pub url: &'a str,
    pub elements: &'a [Element],
    pub responses: Responses,
}

pub fn usable_offer(episode: &Episode<'_>, page: &Page<'_>) -> Offer {
    let mut offer = episode.arm.offer(episode.rules);
    if !episode.rules.url_shortcuts {
        offer.addresses = other_given_addresses(episode, page.url);
    }
    let can_open = episode.rules.url_shortcuts || !offer.addresses.is_empty();
    let responses = page.responses;
    offer.tools.retain(|tool| match tool {
        ToolName::Observe => responses.changes_by_itself,
        ToolName::Tap => responses.to_clicks && !page.elements.is_empty(),
        ToolName::Click => responses.to_clicks,
        ToolName::Type => page.elements.iter().any(|element| element.editable),
        ToolName::Swipe => responses.to_scrolling,
        ToolName::Back => responses.to_going_back,
        ToolName::OpenUrl => can_open,
        ToolName::Done | ToolName::Rollback | ToolName::Advance => true,
        ToolName::AnswerDialog => false,
    });
    offer
}

fn other_given_addresses(episode: &Episode<'_>, current: &str) -> Vec<String> {
    let current = web_address(current);
    let mut given = given_addresses(&episode.task.definition);
    given.retain(|url| Some(url) != current.as_ref());
    given.into_iter().map(String::from).collect()
}
