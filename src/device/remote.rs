//! A device whose browser is not ours. It is shown our pages at their real address, and only they
//! can run scripts.

use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::Screen;

use super::dialog::{Dialog, DialogRule};
use super::driver::Driver;
use super::element::Element;
use super::gesture::Gesture;
use super::opener::Opener;
use super::pages::{SITE, SITE_HOST, Server, Site};
use super::remarks::Refusal;
use super::remote_wait::RemoteWait;
use super::screenshot::Screenshot;
use super::seam::{Abilities, Attempted, Device, Evaluated, View};
use super::waiting::{AFTER_INPUT, AFTER_OPENING, Activity};

const PAGE_LOAD: Duration = Duration::from_secs(10);
/// A phone answers at once, and only then slides its keyboard or its bars.
const AFTER_ACTION: Duration = Duration::from_millis(400);
const AFTER_OPENING_ELSEWHERE: Duration = Duration::from_secs(2);

pub struct Remote {
    driver: Box<dyn Driver>,
    pages: Server,
    /// Opens pages in the driver's place.
    opener: Option<Opener>,
    /// The field that was tapped last, for a tree that does not show the focus.
    tapped_field: Option<Element>,
    wait: RemoteWait,
}

impl Remote {
    pub fn new(driver: impl Driver + 'static, pages: Server) -> Self {
        Self {
            driver: Box::new(driver),
            pages,
            opener: None,
            tapped_field: None,
            wait: RemoteWait::default(),
        }
    }

    pub fn opening_with(self, opener: Option<Opener>) -> Self {
        match opener {
            Some(_) => Self {
                pages: self.pages.steered(),
                opener,
                ..self
            },
            None => self,
        }
    }

    fn go_to(&mut self, url: &str) -> Attempted {
        match &mut self.opener {
            Some(opener) => opener.open(url, &self.pages).map(Ok),
            None => self.driver.open(url),
        }
    }

    fn act(&mut self, action: impl FnOnce(&mut dyn Driver) -> Attempted) -> Attempted {
        if self.shows_a_task() {
            self.wait.before_action(&self.pages);
        }
        let outcome = action(&mut *self.driver)?;
        self.give_a_phone(AFTER_ACTION);
        self.wait_for_page(outcome, AFTER_INPUT)
    }

    fn wait_for_page(&mut self, outcome: Result<(), Refusal>, limit: Duration) -> Attempted {
        if outcome.is_ok() && self.shows_a_task() {
            self.wait
                .after_action(&mut *self.driver, &self.pages, limit);
        }
        Ok(outcome)
    }

    /// Charts tell of their own state, and a page behind a dialog tells nothing.
    fn shows_a_task(&self) -> bool {
        !self.pages.shows_charts() && self.driver.dialog().is_none()
    }

    fn give_a_phone(&self, time: Duration) {
        // On a desktop a chart says when it is drawn, and where a click has landed.
        let is_told = self.opener.is_some() && self.pages.shows_charts();
        if self.abilities().whole_screen && !is_told {
            std::thread::sleep(time);
        }
    }

    fn blank(&mut self) -> Result<()> {
        match &mut self.opener {
            Some(opener) => opener.blank(&self.pages)?,
            None => self.driver.blank()?,
        }
        self.give_a_phone(AFTER_ACTION);
        Ok(())
    }

    fn open_our_page(&mut self, path: &str) -> Attempted {
        let address = format!("http://{}{path}", self.pages.address);
        let before = self.pages.latest_page();
        let outcome = self.go_to(&address)?;
        self.give_a_phone(AFTER_ACTION);
        let is_loading = outcome.is_ok() && self.driver.dialog().is_none();
        if is_loading && !self.pages.wait_for_page_after(before, PAGE_LOAD) {
            return Ok(Err(Refusal::Said(self.pages.unreached())));
        }
        self.wait_for_page(outcome, AFTER_OPENING)
    }

    fn focused_field(&mut self) -> Result<Option<Element>> {
        if let Some(active) = self.driver.active_field()? {
            return Ok(Some(active));
        }
        let mut fields = self.view()?.elements;
        fields.retain(|element| element.editable);
        if let Some(focused) = fields.iter().find(|field| field.state.ends_with("focused")) {
            return Ok(Some(focused.clone()));
        }
        let Some(tapped) = &self.tapped_field else {
            return Ok(None);
        };
        fields.retain(|field| field.name == tapped.name);
        let in_place = fields.iter().find(|field| field.bounds == tapped.bounds);
        // A keyboard may have pushed the field up the screen.
        Ok(in_place.or(fields.first()).cloned())
    }
}

impl Device for Remote {
    fn name(&self) -> String {
        self.driver.name()
    }

    fn abilities(&self) -> Abilities {
        let abilities = self.driver.abilities();
        let is_desktop = self.opener.is_some();
        Abilities {
            whole_screen: abilities.whole_screen || is_desktop,
            is_desktop,
            ..abilities
        }
    }

    fn screen(&self) -> Screen {
        self.driver.screen()
    }

    fn pages(&self) -> &Server {
        &self.pages
    }

    fn reset(&mut self, site: Site) -> Result<()> {
        self.tapped_field = None;
        self.blank()?;
        self.pages.serve(site);
        self.wait = RemoteWait::after_reset(&self.pages);
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.tapped_field = None;
        if url == "about:blank" {
            return self.blank().map(Ok);
        }
        if let Some(path) = url.strip_prefix(SITE)
            && (path.is_empty() || path.starts_with('/'))
        {
            return self.open_our_page(path);
        }
        let outcome = self.go_to(url)?;
        self.give_a_phone(AFTER_OPENING_ELSEWHERE);
        self.wait_for_page(outcome, AFTER_OPENING)
    }

    fn back(&mut self) -> Attempted {
        self.tapped_field = None;
        self.act(|driver| driver.back())
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.tapped_field = None;
        self.act(|driver| driver.click(at))
    }

    fn tap(&mut self, element: &Element) -> Attempted {
        self.tapped_field = element.editable.then(|| element.clone());
        self.act(|driver| driver.tap(element))
    }

    fn fill(&mut self, text: &str) -> Attempted<Option<String>> {
        // Keys that are sent with no focus vanish, and the device says nothing.
        let Some(field) = self.focused_field()? else {
            return Ok(Err(Refusal::NoFocus));
        };
        if let Err(refusal) = self.act(|driver| driver.replace_text(&field, text))? {
            return Ok(Err(refusal));
        }
        if self.driver.dialog().is_some() {
            return Ok(Ok(None));
        }
        Ok(Ok(self.focused_field()?.and_then(|field| field.value)))
    }

    fn press_enter(&mut self) -> Attempted {
        self.act(|driver| driver.press_enter())
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        self.act(|driver| driver.scroll(by))
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        self.act(|driver| driver.perform(gesture))
    }

    fn zoom(&mut self, region: Rect<OnScreen>) -> Attempted<Screenshot> {
        self.driver.zoom(region)
    }

    fn put_back(&mut self, page: Screen) -> Attempted {
        self.driver.put_back(page)
    }

    fn evaluate(&mut self, script: &str) -> Evaluated {
        self.pages.evaluate(script, PAGE_LOAD).ok_or_else(|| {
            Error::Unavailable(format!(
                "{} is not showing one of the task's pages, so it cannot be read",
                self.name()
            ))
        })
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let shot = self.driver.screenshot()?;
        self.wait.see(&shot.file);
        Ok(shot)
    }

    fn can_look_again(&self) -> bool {
        self.driver.can_look_again()
    }

    fn activity(&mut self) -> Result<Activity> {
        if !self.shows_a_task() {
            return Ok(Activity::default());
        }
        Ok(self.wait.activity(&self.pages))
    }

    fn meet_dialogs(&mut self, rule: DialogRule) -> Result<()> {
        if rule != DialogRule::LeaveOpen && self.driver.dialog().is_some() {
            // If it is refused, the next call says so.
            let _ = self.driver.answer_dialog(false, "")?;
        }
        Ok(())
    }

    fn dialog(&mut self) -> Result<Option<Dialog>> {
        Ok(self.driver.dialog())
    }

    fn answer_dialog(&mut self, accept: bool, text: &str) -> Attempted {
        self.act(|driver| driver.answer_dialog(accept, text))
    }

    fn view(&mut self) -> Result<View> {
        let mut view = self.driver.view()?;
        // The port differs from run to run, and prompts must not.
        let address = self.pages.address.to_string();
        view.url = view.url.replace(&address, SITE_HOST);
        for element in &mut view.elements {
            element.name = element.name.replace(&address, SITE_HOST);
            element.state = element.state.replace(&address, SITE_HOST);
        }
        Ok(view)
    }
}
