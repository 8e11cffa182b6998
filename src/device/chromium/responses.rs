//! Rules out the inputs that a page could not respond to.

use optotype_base::error::Result;

use super::page::Page;
use crate::device::seam::Responses;

const SURVEY: &str = include_str!("responses.js");

pub fn of(page: &mut Page) -> Result<Responses> {
    // A page that cannot be surveyed has nothing ruled out.
    let survey = page.evaluate(SURVEY)?.unwrap_or_default();
    let may = |key: &str| survey[key] != false;
    let earlier = page.history()?.earlier;
    Ok(Responses {
        to_clicks: may("clicks"),
        to_scrolling: may("scrolls"),
        // Every tab starts on a blank page.
        to_going_back: earlier.iter().any(|entry| entry["url"] != "about:blank"),
        changes_by_itself: may("changes"),
    })
}
