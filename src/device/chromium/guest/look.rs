//! What a page shows at one moment, as far as that tells whether it is ready.

use serde::Deserialize;
use serde_json::json;

use crate::device::chromium::dom::{Read, World};
use crate::device::chromium::page::Page;

const LOOK: &str = include_str!("look.js");

#[derive(Deserialize)]
pub struct Look {
    pub address: String,
    pub status: u16,
    pub elements: usize,
    /// A hash of its text.
    pub words: i64,
    pub is_blank: bool,
    /// `--wait-for` matches nothing that is shown.
    pub is_awaited: bool,
    /// It has little but a password field and a name.
    pub is_login_form: bool,
    /// It has so little text that it may be one step of a login.
    pub is_brief: bool,
    /// The first words of a dialog that covers it.
    pub cover: Option<String>,
    pub spinner: Option<Spinner>,
}

#[derive(Deserialize)]
pub struct Spinner {
    pub element: String,
    /// It stands for the page's content, and not for a small part.
    pub is_main: bool,
}

impl Look {
    /// The inner error is usually that the page has just navigated.
    pub fn take(page: &mut Page, wait_for: Option<&str>) -> Read<Self> {
        let frame = page.connection.tab.frame.clone();
        match World::enter(page, &frame, "optotype-look")? {
            Ok(world) => world.run(page, &format!("({LOOK})({})", json!(wait_for))),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    pub fn is_loading(&self) -> bool {
        self.is_blank || self.spinner.as_ref().is_some_and(|it| it.is_main)
    }
}
