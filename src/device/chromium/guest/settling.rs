//! Waits until a page has finished drawing itself, and not for what it does for ever.

use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use serde_json::{Value, json};

use super::look::Look;
use crate::device::chromium::page::Page;
use crate::device::waiting::{AFTER_OPENING, FIRST_TIMERS_DUE};

/// A page that is the same after this long is at rest.
const STILL: Duration = Duration::from_millis(300);
/// A clock or an animation gets this long after the page last grew or ran a new timer.
const RESTLESS: Duration = Duration::from_millis(1500);
/// A page that goes on growing, as a log does.
const GROWING: Duration = Duration::from_secs(6);
/// A page that is blank, or shows a spinner in place of its content.
const LOADING: Duration = Duration::from_secs(15);
const AFTER_SCROLLING: Duration = Duration::from_secs(2);

/// What is compared from one moment to the next.
#[derive(PartialEq)]
struct Likeness {
    elements: usize,
    words: i64,
    pixels: Value,
}

pub fn after_opening(page: &mut Page, wait_for: Option<&str>) -> Result<Look> {
    let started = Instant::now();
    let mut last_progress = started;
    let mut last_loading = started;
    let mut most_elements = 0;
    let mut before = None;
    loop {
        page.settle_within(AFTER_OPENING)?;
        let timer_due = page.evaluate(FIRST_TIMERS_DUE)?.unwrap_or_default();
        let has_timer = timer_due.as_u64().unwrap_or(0) > 0;
        let is_out_of_time = started.elapsed() > LOADING;
        let look = match Look::take(page, wait_for)? {
            Ok(look) => look,
            Err(cause) if is_out_of_time => {
                let cause = format!("it could not be measured ({cause:.200})");
                return Err(Error::Unavailable(cause));
            }
            Err(_) => {
                std::thread::sleep(STILL);
                continue;
            }
        };
        let is_fixed = !has_timer && page.survey_responses()?["changes"] == false;
        if is_out_of_time || (is_fixed && !look.is_awaited) {
            return Ok(look);
        }
        if has_timer || look.elements > most_elements {
            most_elements = most_elements.max(look.elements);
            last_progress = Instant::now();
        }
        if look.is_loading() && !is_fixed {
            last_loading = Instant::now();
            last_progress = last_loading;
            before = None;
        } else {
            let now = Some(likeness(page, &look)?);
            let is_still = !has_timer && look.spinner.is_none() && now == before;
            if is_still || last_progress.elapsed() > RESTLESS || last_loading.elapsed() > GROWING {
                return Ok(look);
            }
            before = now;
        }
        std::thread::sleep(STILL);
    }
}

pub fn after_scrolling(page: &mut Page) -> Result<()> {
    // The page learns of a scroll a frame later, and only then asks for more.
    page.settle_within(AFTER_SCROLLING)?;
    page.settle_within(AFTER_SCROLLING)
}

fn likeness(page: &mut Page, look: &Look) -> Result<Likeness> {
    let rough = json!({"format": "jpeg", "quality": 30, "optimizeForSpeed": true});
    // It is refused while the page navigates.
    let pixels = page.connection.try_call("Page.captureScreenshot", rough)?;
    Ok(Likeness {
        elements: look.elements,
        words: look.words,
        pixels: pixels.unwrap_or_default(),
    })
}
