//! Reaches a user's own page: signed in, laid out for the screen, and at rest.

mod login;
mod look;
mod settling;
mod storage_state;
mod styles;
mod troubles;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};
use optotype_chart::screen::Screen;
use serde_json::{Value, json};

use self::login::Login;
use self::look::Look;
use self::storage_state::StorageState;
pub use self::troubles::Trouble;
use super::launch::{Browser, RunningBrowser};
use super::page::Page;
use super::screen::{emulate_screen, is_phone, pass_for_phone, screenshot};
use super::socket::Socket;
use crate::device::process::Errand;
use crate::device::remarks::Refusal;
use crate::device::screenshot::Screenshot;

const FIRST_ERROR_STATUS: u16 = 400;
const WAIT_FOR_SELECTOR: Duration = Duration::from_secs(30);
/// With every frame in its page's process, one session sees all of them.
const ONE_PROCESS: &str = "--disable-site-isolation-trials";

/// How to get at a user's pages. None of it is stored.
#[derive(Clone, Debug, Default)]
pub struct PageAccess {
    pub storage_state: Option<PathBuf>,
    /// The address of a running browser.
    pub cdp: Option<String>,
    /// A CSS selector.
    pub wait_for: Option<String>,
}

/// Dropping it ends our own browser, or closes our tab in the user's.
enum Host {
    Ours { _browser: RunningBrowser },
    Users { _closing: Errand },
}

/// One tab serves for every page, so a login that its site renews stays good.
pub struct Guest {
    pub page: Page,
    screen: Screen,
    version: String,
    login: Login,
    wait_for: Option<String>,
    _host: Host,
}

impl Guest {
    pub fn start(screen: Screen, executable: Option<&Path>, access: &PageAccess) -> Result<Self> {
        let state = access.storage_state.as_deref().map(StorageState::read);
        let state = state.transpose()?;
        let (mut page, host) = match &access.cdp {
            Some(address) => tab_in_users_browser(address)?,
            None => tab_in_our_browser(executable)?,
        };
        page.connection.tab.is_hands_off = true;
        let about = page.call("Browser.getVersion", json!({}))?;
        let version = about["product"].as_str().unwrap_or_default().to_owned();
        emulate_screen(&mut page, screen, is_phone(screen))?;
        page.call("Emulation.setScrollbarsHidden", json!({"hidden": true}))?;
        // A site may end a session whose browser changes its name.
        if is_phone(screen) && access.cdp.is_none() {
            pass_for_phone(&mut page, &version)?;
        }
        if let Some(selector) = &access.wait_for {
            expect_selector(&mut page, selector)?;
        }
        let login = match state {
            Some(mut state) => {
                state.restore(&mut page)?;
                Login::Saved(state)
            }
            None if access.cdp.is_some() => Login::InBrowser,
            None => Login::None,
        };
        page.track_activity()?;
        Ok(Self {
            page,
            screen,
            version,
            login,
            wait_for: access.wait_for.clone(),
            _host: host,
        })
    }

    pub fn name(&self) -> String {
        self.version.clone()
    }

    /// [`Error::Unavailable`] is about this page alone. Any other error is the user's to mend.
    pub fn open(&mut self, url: &str) -> Result<Vec<Trouble>> {
        // An address that differs from the last only after its `#` would not be loaded.
        self.page.leave()?;
        let sheets = styles::watch(&mut self.page);
        if let Err(Refusal::Said(cause)) = self.page.open(url)? {
            self.login.expect_no_challenge(url, &cause)?;
            return Err(Error::Unavailable(format!("it did not load ({cause})")));
        }
        let look = self.wait_until_ready(url)?;
        self.page.connection.tab.listener = None;
        let mut troubles = Vec::new();
        if login::shows_form_unasked(url, &look) {
            troubles.push(Trouble::LoginForm);
        }
        troubles.extend(look.cover.map(|words| Trouble::Covered { words }));
        troubles.extend(look.spinner.map(|spinner| Trouble::Spinner {
            element: spinner.element,
            is_main: spinner.is_main,
        }));
        troubles.extend(sheets.trouble(&look.address));
        Ok(troubles)
    }

    /// Waits for what a scroll set off.
    pub fn settle(&mut self) -> Result<()> {
        settling::after_scrolling(&mut self.page)
    }

    pub fn screenshot(&mut self) -> Result<Screenshot> {
        screenshot(&mut self.page, self.screen)
    }

    fn wait_until_ready(&mut self, url: &str) -> Result<Look> {
        let started = Instant::now();
        loop {
            let look = settling::after_opening(&mut self.page, self.wait_for.as_deref())?;
            self.login.expect_page(url, &look)?;
            if look.status >= FIRST_ERROR_STATUS {
                let cause = format!("its server answered HTTP {}", look.status);
                return Err(Error::Unavailable(cause));
            }
            match &self.wait_for {
                Some(selector) if look.is_awaited => {
                    if started.elapsed() > WAIT_FOR_SELECTOR {
                        return Err(Error::Unavailable(format!(
                            "it showed nothing that matches --wait-for `{selector}` within {} s",
                            WAIT_FOR_SELECTOR.as_secs()
                        )));
                    }
                }
                _ => return Ok(look),
            }
        }
    }
}

fn tab_in_our_browser(executable: Option<&Path>) -> Result<(Page, Host)> {
    let browser = Browser::start(executable, ONE_PROCESS)?;
    let mut page = Page::new(browser.connection);
    // What a context holds is never written to disk.
    let context = page.create_context()?;
    let tab = page.create_tab(Some(&context))?;
    page.attach(&tab)?;
    let _browser = browser.running;
    Ok((page, Host::Ours { _browser }))
}

fn tab_in_users_browser(address: &str) -> Result<(Page, Host)> {
    let (socket, connection) = Socket::connect(address)?;
    let mut page = Page::new(connection);
    let tab = page.create_tab(None)?;
    let _closing = socket.until_closing(&tab);
    page.attach(&tab)?;
    // A tab behind others is drawn only while it is filmed. We take none of the frames.
    let tiny_film = json!({"format": "jpeg", "maxWidth": 16, "maxHeight": 16});
    page.call("Page.startScreencast", tiny_film)?;
    Ok((page, Host::Users { _closing }))
}

fn expect_selector(page: &mut Page, selector: &str) -> Result<()> {
    let tried = page.evaluate(&format!(
        "!document.querySelector({})",
        Value::from(selector)
    ))?;
    if tried.is_err() {
        reject!("--wait-for `{selector}` is not a CSS selector; give one such as `#orders tr`");
    }
    Ok(())
}
