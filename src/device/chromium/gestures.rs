//! The mouse of our own browser.

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point};
use serde_json::json;

use super::page::Page;

fn button(page: &mut Page, kind: &str, at: Point<OnScreen>, count: u32) -> Result<()> {
    let event = json!({"type": kind, "x": at.x, "y": at.y, "button": "left", "clickCount": count});
    page.send_mouse(event)
}

pub fn click(page: &mut Page, at: Point<OnScreen>, times: u32) -> Result<()> {
    for count in 1..=times {
        button(page, "mousePressed", at, count)?;
        button(page, "mouseReleased", at, count)?;
    }
    Ok(())
}

pub fn move_to(page: &mut Page, at: Point<OnScreen>) -> Result<()> {
    page.send_mouse(json!({"type": "mouseMoved", "x": at.x, "y": at.y}))
}

pub fn drag(page: &mut Page, from: Point<OnScreen>, to: Point<OnScreen>) -> Result<()> {
    move_to(page, from)?;
    button(page, "mousePressed", from, 1)?;
    button(page, "mouseMoved", to, 0)?;
    button(page, "mouseReleased", to, 1)
}

pub fn wheel(page: &mut Page, at: Point<OnScreen>, [across, down]: [f64; 2]) -> Result<()> {
    page.send_mouse(json!({
        "type": "mouseWheel",
        "x": at.x,
        "y": at.y,
        "deltaX": across,
        "deltaY": down,
    }))?;
    // The compositor scrolls first, and the page learns of it a frame later.
    page.settle()
}
