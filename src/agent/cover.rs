//! Noise's loading screens and dialogs, which cover a page.

use optotype_base::error::{Error, Result};

use crate::device::Device;

/// Calls a function of cover.js in the page: `isUp`, `endDelay`, `delay` or `popup`.
pub fn cover(device: &mut dyn Device, function: &str) -> Result<bool> {
    let outcome = device.evaluate(&format!(
        "({}).{function}()",
        crate::editions::Edition::newest().pages.cover_script
    ))?;
    outcome
        .map(|value| value == true)
        .map_err(|cause| Error::Unavailable(format!("noise cannot be put in this page: {cause}")))
}
