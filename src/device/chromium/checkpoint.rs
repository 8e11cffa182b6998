//! Saves and restores a tab's address, storage, fields, focus and scroll. Cookies and a server's state are not in it.

use optotype_base::error::Result;
use serde_json::{Value, json};

use crate::device::Device;
use crate::device::chromium::Chromium;

fn run(browser: &mut Chromium, function: &str, saved: &Value) -> Result<Value> {
    // A page without storage throws, and the screen's signature then shows whether anything was lost.
    Ok(browser
        .evaluate(&format!(
            "({}).{function}({saved})",
            include_str!("checkpoint.js")
        ))?
        .unwrap_or_default())
}

pub fn take(browser: &mut Chromium) -> Result<Value> {
    let history = browser
        .connection
        .call("Page.getNavigationHistory", json!({}))?;
    let entry = &history["entries"][history["currentIndex"].as_u64().unwrap_or(0) as usize];
    Ok(
        json!({"entry": entry["id"], "url": entry["url"], "page": run(browser, "save", &Value::Null)?}),
    )
}

/// False if the tab has since gone to another origin, whose storage is not in the checkpoint.
pub fn restore(browser: &mut Chromium, checkpoint: &Value) -> Result<bool> {
    let is_whole = browser
        .evaluate("location.origin")?
        .is_ok_and(|origin| origin == checkpoint["page"]["origin"]);
    // Going by the entry keeps `back` as it was, unless a later navigation has replaced that entry.
    if browser
        .connection
        .try_call(
            "Page.navigateToHistoryEntry",
            json!({"entryId": checkpoint["entry"]}),
        )?
        .is_err()
    {
        browser
            .connection
            .try_call("Page.navigate", json!({"url": checkpoint["url"]}))?
            .unwrap_or_default();
    }
    browser.settle()?;
    run(browser, "restoreStorage", &checkpoint["page"])?;
    browser.connection.call("Page.reload", json!({}))?;
    browser.settle()?;
    run(browser, "restorePage", &checkpoint["page"])?;
    browser.settle().map(|()| is_whole)
}
