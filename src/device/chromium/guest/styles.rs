//! Which of a page's style sheets did not load.

use std::sync::mpsc::{Receiver, channel};

use reqwest::Url;

use super::login::without_query;
use super::troubles::Trouble;
use crate::device::chromium::page::Page;

enum Event {
    NewDocument,
    Asked { id: String, address: String },
    Loaded { id: String },
}

pub struct Sheets(Receiver<Event>);

/// From now on, and of the page itself. A frame's styles are not its own.
pub fn watch(page: &mut Page) -> Sheets {
    let (sender, events) = channel();
    let frame = page.connection.tab.frame.clone();
    page.connection.tab.listener = Some(Box::new(move |name, params| {
        let id = params["requestId"].as_str().unwrap_or_default().to_owned();
        let is_own_sheet = params["type"] == "Stylesheet" && params["frameId"] == frame;
        let event = match name {
            "Page.frameNavigated" if params["frame"]["id"] == frame => Event::NewDocument,
            "Network.requestWillBeSent" if is_own_sheet => {
                let address = params["request"]["url"].as_str()?.to_owned();
                Event::Asked { id, address }
            }
            "Network.responseReceived" if is_own_sheet => {
                let response = &params["response"];
                // An app that routes in the browser answers any unknown path with its page.
                if response["status"].as_u64() >= Some(400) || response["mimeType"] == "text/html" {
                    return None;
                }
                Event::Loaded { id }
            }
            _ => return None,
        };
        sender.send(event).ok();
        None
    }));
    Sheets(events)
}

impl Sheets {
    pub fn trouble(self, page_address: &str) -> Option<Trouble> {
        let mut missing = Vec::new();
        let mut has_any = false;
        for event in self.0.try_iter() {
            match event {
                Event::NewDocument => (missing, has_any) = (Vec::new(), false),
                Event::Asked { id, address } => {
                    // A redirect asks again under the same id.
                    if missing.iter().all(|(known, _)| *known != id) {
                        missing.push((id, address));
                    }
                }
                Event::Loaded { id } => {
                    has_any = true;
                    missing.retain(|(known, _)| *known != id);
                }
            }
        }
        let host = |address: &str| Url::parse(address).ok()?.host_str().map(str::to_owned);
        let mut addresses = missing.iter().map(|(_, address)| address);
        let own = addresses.find(|address| host(address) == host(page_address));
        Some(Trouble::Styles {
            sheet: without_query(own.unwrap_or(&missing.first()?.1)),
            missing: missing.len(),
            is_main: own.is_some() || !has_any,
        })
    }
}
