//! A user's MCP server, unmodified, as a device.

mod calls;
mod client;
mod dialog;
mod gestures;
mod http;
mod outbox;
mod reply;
mod stdio;
mod table;

use std::path::Path;
use std::time::{Duration, Instant};

use optotype_base::error::{Result, reject};
use optotype_base::geom::{OnScreen, Point, Rect, Size};
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::Encoded;
use serde_json::{Value, json};

use self::calls::Caller;
use self::client::Client;
use self::http::Http;
use self::reply::Reply;
use self::stdio::Stdio;
use super::command::command_for;
use super::command_line::CommandLine;
use super::dialog::{Dialog, DialogKind};
use super::driver::{Driver, UNKNOWN_URL};
use super::element::Element;
use super::gesture::{Gesture, region_placeholders, scroll_placeholders};
use super::mapping::{Call, Mapping, Tools};
use super::remarks::Refusal;
use super::screenshot::{Claim, Screenshot};
use super::seam::{Abilities, Attempted, View};
use super::spoiled::{Mishap, Spoiled};

pub struct Mcp {
    caller: Caller,
    screen: Option<Screen>,
    edge: Option<u32>,
    click_size: Option<Size>,
    /// The reply of the tool that gives the screen's size.
    said_of_size: String,
    /// Where it clicked last.
    pointer: Option<[i64; 2]>,
    /// The last reply that showed the screen.
    latest: Reply,
    /// `latest` came with an action, and has yet to be taken as a screenshot.
    latest_is_unused: bool,
    resets: usize,
    /// A resize or a turn that has yet to be undone.
    reshaped_by: Option<Gesture>,
}

impl Mcp {
    pub fn start(
        mapping: Mapping,
        server: &CommandLine,
        folder: Option<&Path>,
        screen: Option<Screen>,
        edge: Option<u32>,
        timeout: Duration,
    ) -> Result<Self> {
        let client = match server.address()? {
            Some(address) => Client::over(Http::new(address, timeout)?)?,
            None => {
                let mut command = command_for(server, folder);
                command.args(mapping.flags_for(edge, server));
                let settings = mapping.environment.iter();
                command.envs(settings.filter_map(|setting| setting.split_once('=')));
                Client::over(Stdio::start(command, timeout)?)?
            }
        };
        if let Some(open) = &mapping.tools.open {
            require_tool(&client, open)?;
        }
        require_tool(&client, &mapping.tools.screenshot)?;
        let mut mcp = Self {
            caller: Caller::new(client, mapping),
            screen,
            edge,
            click_size: None,
            said_of_size: String::new(),
            pointer: None,
            latest: Reply::default(),
            latest_is_unused: false,
            resets: 0,
            reshaped_by: None,
        };
        mcp.resize()?;
        mcp.ask_click_size()?;
        Ok(mcp)
    }

    fn mapping(&self) -> &Mapping {
        self.caller.mapping()
    }

    fn tools(&self) -> &Tools {
        &self.mapping().tools
    }

    fn resize(&mut self) -> Result<()> {
        if let Some(screen) = self.screen
            && let Some(resize) = self.caller.offered(self.tools().resize.as_ref())
        {
            self.caller
                .demand(&resize, Gesture::Resize(screen).placeholders())?;
        }
        Ok(())
    }

    fn ask_click_size(&mut self) -> Result<()> {
        if let Some(size) = self.caller.offered(self.tools().size.as_ref()) {
            let reply = self.caller.demand(&size, json!({}))?;
            self.click_size = reply.size(self.mapping().text.click_size.as_ref());
            self.said_of_size = reply.text;
        }
        Ok(())
    }

    fn act(&mut self, call: Option<Call>, given: Value) -> Attempted {
        let Some(call) = self.caller.offered(call.as_ref()) else {
            return Ok(Err(Refusal::NoSuchTool));
        };
        let reply = self.caller.call(&call, given)?;
        // A tool may give up waiting for the page that its own input has stopped with a dialog.
        if reply.failed && self.caller.reported.is_none() {
            return Ok(Err(failure(&call, &reply)));
        }
        if self.mapping().actions_return_screen && self.shows_screen(&reply) {
            self.latest = reply;
            self.latest_is_unused = true;
        }
        Ok(Ok(()))
    }

    fn shows_screen(&self, reply: &Reply) -> bool {
        reply.image.is_some()
            || !self.spoilers_in(reply).is_empty()
            || self.elements_in(reply).next().is_some()
    }

    fn elements_in(&self, reply: &Reply) -> impl Iterator<Item = Element> {
        // A phone's server lists only what is on the screen, in units of its own.
        let screen = if self.mapping().whole_screen {
            None
        } else {
            self.screen.map(|screen| screen.bounds())
        };
        table::elements(&reply.text, &self.mapping().text, screen)
    }

    fn spoilers_in(&self, reply: &Reply) -> Vec<Spoiled> {
        let mut spoiled = Vec::new();
        for spoiler in &self.mapping().spoiler {
            if spoiler.pattern.0.is_match(&reply.text) {
                spoiled.push(Spoiled {
                    code: spoiler.code,
                    message: spoiler.message.clone(),
                    fix: spoiler.fix.clone(),
                });
            }
        }
        spoiled
    }

    fn claims_in(&self, reply: &Reply) -> Vec<Claim> {
        const SOURCE: &str = "the server's reply";
        let text = &self.mapping().text;
        let mut claims = Vec::new();
        if let Some(size) = reply.size(text.screenshot_size.as_ref()) {
            claims.push(Claim::of_screenshot(SOURCE, size));
        }
        if let Some(size) = reply.size(text.click_size.as_ref()).or(self.click_size) {
            claims.push(Claim::of_clicks(SOURCE, size));
        }
        claims
    }

    fn screenshot_in(&self, reply: &Reply, tool: &str, seconds: f64) -> Screenshot {
        let mut shot = reply.screenshot(self.screen(), seconds);
        shot.claims = self.claims_in(reply);
        shot.said = format!("{}\n{}", reply.text, self.said_of_size);
        shot.spoiled.extend(self.spoilers_in(reply));
        let mishaps: Vec<Mishap> = shot.spoiled.iter().map(|spoiled| spoiled.code).collect();
        shot.shown_before = self.resets <= 1 && mishaps.contains(&Mishap::PicturedOnce);
        // Any other mishap says why there is no image.
        if reply.image.is_none() && mishaps.iter().all(|&mishap| mishap == Mishap::AnswerLeak) {
            shot.spoiled.push(reply.image_lost(tool));
        }
        shot
    }

    fn middle_of_screenshot(&self) -> Option<[i64; 2]> {
        let image = Encoded::sniff(self.latest.image.as_ref()?.bytes.clone()).ok()?;
        Some(image.size.sides().map(|side| side as i64 / 2))
    }

    fn view_in(&self, reply: &Reply) -> View {
        let pattern = self.mapping().text.url.as_ref();
        let url = pattern.and_then(|pattern| pattern.first_group(&reply.text));
        View {
            url: url.unwrap_or(UNKNOWN_URL).into(),
            elements: self.elements_in(reply).collect(),
        }
    }
}

fn require_tool(client: &Client, call: &Call) -> Result<()> {
    if !client.tools.contains_key(&call.tool) {
        let offered: Vec<&str> = client.tools.keys().map(String::as_str).collect();
        reject!(
            "{} has no tool `{}`; choose another --mcp preset, or map its tools: {}",
            client.name,
            call.tool,
            offered.join(", ")
        );
    }
    Ok(())
}

fn failure(call: &Call, reply: &Reply) -> Refusal {
    Refusal::ToolFailed {
        tool: call.tool.clone(),
        message: reply.brief(),
    }
}

/// The placeholders by which a call names an element.
fn names_of(element: &Element) -> Value {
    let handle = element.handle.as_deref();
    let number = handle.and_then(|handle| handle.parse::<u64>().ok());
    json!({"handle": handle, "number": number})
}

impl Driver for Mcp {
    fn name(&self) -> String {
        self.caller.server_name().into()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            whole_screen: self.mapping().whole_screen,
            clicks: self.caller.offered(self.tools().click.as_ref()).is_some(),
            offered: gestures::offered(&self.caller),
            taps_by_handle: self.caller.offered(self.tools().tap.as_ref()).is_some(),
            click_space: self.click_size.map(Size::sides),
            ..Abilities::default()
        }
    }

    fn screen(&self) -> Screen {
        self.screen.unwrap_or_default()
    }

    fn blank(&mut self) -> Result<()> {
        self.resets += 1;
        self.latest = Reply::default();
        self.latest_is_unused = false;
        // A refusal is let pass, since the page that is opened next shows whether the server works.
        let _ = match self.tools().blank.clone() {
            Some(blank) => self.act(Some(blank), json!({}))?,
            None => self.open("about:blank")?,
        };
        if let Some(dialog) = self.dialog() {
            let _ = self.answer_dialog(dialog.kind == DialogKind::Leave, "")?;
        }
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.act(
            self.tools().open.clone(),
            json!({"url": url, "choice": "dismiss"}),
        )
    }

    fn back(&mut self) -> Attempted {
        self.act(self.tools().back.clone(), json!({"choice": "dismiss"}))
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        let [x, y] = [at.x, at.y].map(|place| place.round() as i64);
        self.pointer = Some([x, y]);
        self.act(self.tools().click.clone(), json!({"x": x, "y": y}))
    }

    fn tap(&mut self, element: &Element) -> Attempted {
        if element.handle.is_some() && self.tools().tap.is_some() {
            self.act(self.tools().tap.clone(), names_of(element))
        } else if element.bounds.width() > 0.0 {
            self.click(element.bounds.centre())
        } else {
            Ok(Err(Refusal::NoSuchTool))
        }
    }

    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted {
        let mut given = names_of(field);
        given["text"] = text.into();
        self.act(self.tools().type_text.clone(), given)
    }

    fn press_enter(&mut self) -> Attempted {
        self.act(self.tools().enter.clone(), json!({}))
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        let mut given = scroll_placeholders(by);
        if let Some([x, y]) = self.pointer.or_else(|| self.middle_of_screenshot()) {
            given["x"] = x.into();
            given["y"] = y.into();
        }
        self.act(self.tools().swipe.clone(), given)
    }

    fn perform(&mut self, gesture: Gesture) -> Attempted {
        let call = gestures::call_for(self.tools(), gesture);
        if let Some(start) = gesture.start()
            && !matches!(gesture, Gesture::Move(_))
            && call.as_ref().is_some_and(|call| !call.takes("x"))
            && self.abilities().offered.moves
            && let Err(refusal) = self.perform(Gesture::Move(start))?
        {
            return Ok(Err(refusal));
        }
        if gesture.start().is_none() {
            // What it said of its size is out of date.
            self.click_size = None;
            self.said_of_size.clear();
            self.reshaped_by = Some(gesture);
        }
        self.act(call, gesture.placeholders())
    }

    fn zoom(&mut self, region: Rect<OnScreen>) -> Attempted<Screenshot> {
        let Some(call) = self.caller.offered(self.tools().zoom.as_ref()) else {
            return Ok(Err(Refusal::NoSuchTool));
        };
        let started = Instant::now();
        let reply = self.caller.call(&call, region_placeholders(region))?;
        if reply.failed {
            return Ok(Err(failure(&call, &reply)));
        }
        Ok(Ok(self.screenshot_in(
            &reply,
            &call.tool,
            started.elapsed().as_secs_f64(),
        )))
    }

    fn put_back(&mut self, page: Screen) -> Attempted {
        let undoing = match self.reshaped_by.take() {
            None => return Ok(Ok(())),
            Some(Gesture::Turn { to_landscape }) => Gesture::Turn {
                to_landscape: !to_landscape,
            },
            Some(_) => Gesture::Resize(page),
        };
        self.act(
            gestures::call_for(self.tools(), undoing),
            undoing.placeholders(),
        )
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let started = Instant::now();
        if !self.latest_is_unused {
            let call = self.tools().screenshot.clone();
            self.latest = self.caller.demand(&call, json!({"edge": self.edge}))?;
        }
        self.latest_is_unused = false;
        let tool = &self.tools().screenshot.tool;
        Ok(self.screenshot_in(&self.latest, tool, started.elapsed().as_secs_f64()))
    }

    fn view(&mut self) -> Result<View> {
        let Some(tree) = self.caller.offered(self.tools().tree.as_ref()) else {
            return Ok(self.view_in(&self.latest));
        };
        let reply = self.caller.demand(&tree, json!({}))?;
        Ok(self.view_in(&reply))
    }

    fn can_look_again(&self) -> bool {
        !self.mapping().actions_return_screen
    }

    fn dialog(&self) -> Option<Dialog> {
        Some(self.caller.reported.as_ref()?.dialog.clone())
    }

    fn answer_dialog(&mut self, accept: bool, text: &str) -> Attempted {
        let reported = self.caller.reported.take();
        match reported.and_then(|reported| reported.dismissed_in) {
            Some((call, mut given)) if accept => {
                given["choice"] = "accept".into();
                self.act(Some(call), given)
            }
            Some(_) => Ok(Ok(())),
            None => self.act(self.tools().dialog.clone(), dialog::answer(accept, text)),
        }
    }
}
