//! Makes a tab the size of a screen, and takes its picture.

use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use serde_json::json;

use super::page::Page;
use crate::device::screenshot::{Claim, Screenshot};

const WIDEST_PHONE_PT: f64 = 500.0;
const COARSEST_PHONE_SCALE: f64 = 1.5;
/// It changes no node, since an editor may save whatever is in its own.
const HIDE_CARET: &str = "if (getComputedStyle(field).caretColor != 'rgba(0, 0, 0, 0)')
    field.animate({caretColor: ['transparent', 'transparent']}, {fill: 'forwards'});";

pub fn is_narrow(screen: Screen) -> bool {
    let [width, height] = screen.points();
    width.min(height) < WIDEST_PHONE_PT
}

/// A narrow screen with coarse pixels is a small window on a desktop.
pub fn is_phone(screen: Screen) -> bool {
    is_narrow(screen) && screen.scale() >= COARSEST_PHONE_SCALE
}

/// A mobile layout has touch, and follows a page's viewport tag.
pub fn emulate_screen(page: &mut Page, screen: Screen, is_mobile: bool) -> Result<()> {
    let [width, height] = viewport(screen);
    let metrics = json!({
        "width": width,
        "height": height,
        "deviceScaleFactor": screen.scale(),
        "mobile": is_mobile,
    });
    page.call("Emulation.setDeviceMetricsOverride", metrics)?;
    if is_mobile {
        let touch = json!({"enabled": true, "maxTouchPoints": 5});
        page.call("Emulation.setTouchEmulationEnabled", touch)?;
    }
    let focused = json!({"enabled": true});
    page.call("Emulation.setFocusEmulationEnabled", focused)?;
    Ok(())
}

/// Some servers choose a phone's page by the browser's name. `product` is as in `Chrome/140.0.1`.
pub fn pass_for_phone(page: &mut Page, product: &str) -> Result<()> {
    let version = product.rsplit('/').next().unwrap_or_default();
    let name = format!(
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
         Chrome/{version} Mobile Safari/537.36"
    );
    page.call("Emulation.setUserAgentOverride", json!({"userAgent": name}))?;
    Ok(())
}

pub fn screenshot(page: &mut Page, screen: Screen) -> Result<Screenshot> {
    // A blinking caret would make an unchanged screen look changed.
    page.with_field(HIDE_CARET)?;
    let started = Instant::now();
    let encoded = page.capture_png()?;
    let seconds = started.elapsed().as_secs_f64();
    let file = BASE64_STANDARD.decode(encoded).unwrap_or_default();
    let pixels = viewport(screen).map(|side| (f64::from(side) * screen.scale()).round() as u32);
    let claim = Claim::of_screenshot("the viewport's size and scale", pixels.into());
    Ok(Screenshot {
        claims: vec![claim],
        ..Screenshot::new(file, screen, seconds)
    })
}

/// Chromium takes whole points, so at a fractional scale this overhangs the screen.
fn viewport(screen: Screen) -> [u32; 2] {
    screen.points().map(|side| (side - 1e-6).ceil() as u32)
}
