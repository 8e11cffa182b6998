//! What a page shows at one moment, as far as that tells whether it is ready.

use optotype_base::error::Result;
use serde::Deserialize;
use serde_json::json;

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
    pub fn take(page: &mut Page, wait_for: Option<&str>) -> Result<Result<Self, String>> {
        // Our own world shares the page's DOM, and none of its globals.
        let world = json!({"frameId": page.connection.tab.frame, "worldName": "optotype-look"});
        let world = match page
            .connection
            .try_call("Page.createIsolatedWorld", world)?
        {
            Ok(world) => world,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let script = format!("({LOOK})({})", json!(wait_for));
        let told = page.evaluate_in(Some(&world["executionContextId"]), &script)?;
        Ok(told.and_then(|told| serde_json::from_value(told).map_err(|cause| cause.to_string())))
    }

    pub fn is_loading(&self) -> bool {
        self.is_blank || self.spinner.as_ref().is_some_and(|it| it.is_main)
    }
}
