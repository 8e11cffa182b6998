//! Saves and restores a tab's address, storage, fields, focus and scroll. Cookies and a server's
//! state are not in it.

use optotype_base::error::Result;
use serde_json::{Value, json};

use super::page::Page;

const FUNCTIONS: &str = include_str!("checkpoint.js");

fn run(page: &mut Page, function: &str, saved: &Value) -> Result<Value> {
    let outcome = page.evaluate(&format!("({FUNCTIONS}).{function}({saved})"))?;
    // A page without storage throws. The screen's signature then shows whether anything was lost.
    Ok(outcome.unwrap_or_default())
}

pub fn take(page: &mut Page) -> Result<Value> {
    let entry = page.history()?.current;
    let saved = run(page, "save", &Value::Null)?;
    Ok(json!({"entry": entry["id"], "url": entry["url"], "page": saved}))
}

/// False if the tab has since gone to another origin, whose storage is not in the checkpoint.
pub fn restore(page: &mut Page, checkpoint: &Value) -> Result<bool> {
    let saved = &checkpoint["page"];
    let origin = page.evaluate("location.origin")?;
    let is_whole = origin.is_ok_and(|origin| origin == saved["origin"]);
    return_to(page, checkpoint)?;
    run(page, "restoreStorage", saved)?;
    page.call("Page.reload", json!({}))?;
    page.settle()?;
    run(page, "restorePage", saved)?;
    page.settle()?;
    Ok(is_whole)
}

/// Going by the entry keeps `back` as it was, unless a later navigation has replaced that entry.
fn return_to(page: &mut Page, checkpoint: &Value) -> Result<()> {
    let browser = &mut page.connection;
    let entry = json!({"entryId": checkpoint["entry"]});
    let by_entry = browser.try_call("Page.navigateToHistoryEntry", entry)?;
    if by_entry.is_err() {
        let _ = browser.try_call("Page.navigate", json!({"url": checkpoint["url"]}))?;
    }
    page.settle()
}
