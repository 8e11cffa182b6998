//! Waits for a browser that is not ours: by asking the page if we serve it, and else by watching.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::driver::Driver;
use super::pages::Server;
use super::waiting::{ACTIVITY, AT_REST, Activity, MOST_ROUNDS, Patience};

/// Longer than [`AT_REST`] can take.
const PAGE_ANSWER: Duration = Duration::from_millis(1500);
const WATCHING: Duration = Duration::from_secs(4);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct RemoteWait {
    patience: Patience,
    /// Neither this page of ours nor an earlier one is showing.
    left_page: u64,
    /// The checksum of the latest screenshot.
    last_seen: Option<u32>,
    /// The screen was still moving when the last watch ran out.
    is_animated: bool,
}

impl RemoteWait {
    pub fn after_reset(pages: &Server) -> Self {
        Self {
            left_page: pages.latest_page(),
            ..Self::default()
        }
    }

    /// Whether it differs from the screenshot before it.
    pub fn see(&mut self, screenshot: &[u8]) -> bool {
        let checksum = Some(crc32fast::hash(screenshot));
        std::mem::replace(&mut self.last_seen, checksum) != checksum
    }

    pub fn activity(&mut self, pages: &Server) -> Activity {
        activity(pages, &mut self.left_page)
    }

    pub fn before_action(&mut self, pages: &Server) {
        let pending = self.activity(pages).requests;
        self.patience.before_action(&pending);
    }

    pub fn after_action(&mut self, driver: &mut dyn Driver, pages: &Server, limit: Duration) {
        let deadline = Instant::now() + limit;
        for _ in 0..MOST_ROUNDS {
            if ask(pages, AT_REST, &mut self.left_page).is_none() {
                return self.watch(driver);
            }
            let pending = || Ok(activity(pages, &mut self.left_page).requests);
            if !self.patience.wait(deadline, pending).unwrap_or(false) {
                break;
            }
        }
    }

    /// Until the screen has changed and is still again.
    fn watch(&mut self, driver: &mut dyn Driver) {
        let deadline = Instant::now() + WATCHING;
        let mut changes = 0;
        while driver.can_look_again() && Instant::now() < deadline {
            // If it fails, so will the loop's own look, which tells a dialog from an error.
            let Ok(shot) = driver.screenshot() else {
                return;
            };
            if self.see(&shot.file) {
                changes += 1;
            } else if changes > 0 {
                self.is_animated = false;
                return;
            }
            if self.is_animated && changes > 1 {
                return;
            }
            std::thread::sleep(BETWEEN_LOOKS);
        }
        self.is_animated = changes > 1;
    }
}

fn activity(pages: &Server, left_page: &mut u64) -> Activity {
    let told = ask(pages, ACTIVITY, left_page).unwrap_or_default();
    serde_json::from_value(told).unwrap_or_default()
}

/// `None` if no page of ours is showing.
fn ask(pages: &Server, script: &str, left_page: &mut u64) -> Option<Value> {
    if pages.latest_page() == *left_page {
        return None;
    }
    // A page that is being left may take the question with it.
    let answer = (0..2).find_map(|_| pages.evaluate(script, PAGE_ANSWER));
    if answer.is_none() {
        *left_page = pages.latest_page();
    }
    answer.map(Result::unwrap_or_default)
}
