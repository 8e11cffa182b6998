//! A device that follows a script, so that the loop and its policies can be tested with no browser.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point, Rect};
use optotype_chart::screen::Screen;
use optotype_image::encode_png;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pages::{LOOPBACK, SITE, Server, Site};
use super::remarks::Refusal;
use super::seam::Evaluated;
use super::{Abilities, Attempted, Device, Element, Screenshot, View};
use crate::editions::Edition;

const SCREEN: &str = "200x400@1";
/// Elements are rows of this height, from the top, as wide as the screen.
const ROW_PT: f64 = 40.0;

/// One screen of the script.
#[derive(Clone)]
pub struct Scene {
    url: String,
    /// Of every pixel.
    colour: [u8; 3],
    elements: Vec<Element>,
    /// For each element, the place in the script that tapping it leads to.
    destinations: Vec<Option<usize>>,
    true_scripts: Vec<String>,
}

impl Scene {
    pub fn at(url: &str) -> Self {
        Self {
            url: url.into(),
            colour: [255; 3],
            elements: Vec::new(),
            destinations: Vec::new(),
            true_scripts: Vec::new(),
        }
    }

    /// At a path of the task's site.
    pub fn page(path: &str) -> Self {
        Self::at(&format!("{SITE}{path}"))
    }

    pub fn coloured(self, colour: [u8; 3]) -> Self {
        Self { colour, ..self }
    }

    /// Adds an element that leads nowhere. A `textbox` takes the focus and text.
    pub fn with(mut self, role: &str, name: &str, state: &str) -> Self {
        let top = ROW_PT * self.elements.len() as f64;
        self.elements.push(Element {
            role: role.into(),
            name: name.into(),
            state: state.into(),
            editable: role == "textbox",
            bounds: Rect::new(0.0, top, 200.0, top + ROW_PT),
            ..Element::default()
        });
        self.destinations.push(None);
        self
    }

    /// Adds a link to the scene at that place in the script, counting from 0.
    pub fn with_link(self, name: &str, destination: usize) -> Self {
        let mut scene = self.with("link", name, "");
        scene.destinations.pop();
        scene.destinations.push(Some(destination));
        scene
    }

    /// Any other script is false here.
    pub fn where_true(mut self, script: &str) -> Self {
        self.true_scripts.push(script.into());
        self
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Open(String),
    Back,
    Click([f64; 2]),
    Fill(String),
    Enter,
    Scroll([f64; 2]),
}

/// All that reached the device, in order.
#[derive(Default)]
pub struct Log {
    pub inputs: Vec<Input>,
    pub sites: Vec<Site>,
    pub scripts: Vec<String>,
}

/// What a checkpoint holds.
#[derive(Default, Serialize, Deserialize)]
struct State {
    scene: usize,
    earlier_scenes: Vec<usize>,
    focused: Option<usize>,
    /// Into the focused field.
    typed: Option<String>,
    cover: Option<Cover>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Cover {
    Delay,
    Popup,
}

pub struct ScriptedDevice {
    scenes: Vec<Scene>,
    state: State,
    /// For a slide show: how many scenes have been pictured.
    slides_shown: Option<usize>,
    server: OnceCell<Server>,
    /// Shared, so that it can be read once the device has been handed over.
    pub log: Rc<RefCell<Log>>,
    /// Whether a restore claims to have put everything back.
    pub restores_whole: bool,
}

impl ScriptedDevice {
    /// It starts at the first scene, and links and addresses lead to the others.
    pub fn new(scenes: Vec<Scene>) -> Self {
        Self {
            scenes,
            state: State::default(),
            slides_shown: None,
            server: OnceCell::new(),
            log: Rc::default(),
            restores_whole: true,
        }
    }

    /// Each screenshot is of the next scene, exactly as it is given, whatever the input.
    pub fn slide_show(scenes: Vec<Scene>) -> Self {
        Self {
            slides_shown: Some(0),
            ..Self::new(scenes)
        }
    }

    fn record(&self, input: Input) {
        self.log.borrow_mut().inputs.push(input);
    }

    fn go_to(&mut self, scene: usize) {
        self.state.scene = scene;
        self.state.focused = None;
        self.state.typed = None;
    }

    fn navigate(&mut self, scene: usize) {
        if scene != self.state.scene {
            self.state.earlier_scenes.push(self.state.scene);
        }
        self.go_to(scene);
    }

    /// The scene with its cover or its typed text.
    fn showing(&self) -> Scene {
        let mut scene = self.scenes[self.state.scene].clone();
        if self.slides_shown.is_some() {
            return scene;
        }
        if let (Some(field), Some(typed)) = (self.state.focused, &self.state.typed) {
            scene.elements[field].state = format!("value={typed:?}");
        }
        match self.state.cover {
            Some(Cover::Delay) => Scene::at(&scene.url).with("text", "Loading", ""),
            Some(Cover::Popup) => Scene::at(&scene.url).with("button", "Close", ""),
            None => scene,
        }
    }

    /// Stands in for a function of the cover script.
    fn call_cover(&mut self, function: &str) -> Value {
        let cover = &mut self.state.cover;
        match function {
            "isUp()" => return cover.is_some().into(),
            "endDelay()" if *cover == Some(Cover::Delay) => *cover = None,
            "delay()" if cover.is_none() => *cover = Some(Cover::Delay),
            "popup()" if cover.is_none() => *cover = Some(Cover::Popup),
            _ => {}
        }
        Value::Null
    }
}

impl Device for ScriptedDevice {
    fn name(&self) -> String {
        "a scripted device".into()
    }

    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn screen(&self) -> Screen {
        SCREEN.parse().unwrap()
    }

    fn pages(&self) -> &Server {
        self.server
            .get_or_init(|| Server::start(LOOPBACK, false).unwrap())
    }

    fn reset(&mut self, site: Site) -> Result<()> {
        self.log.borrow_mut().sites.push(site);
        self.state = State::default();
        Ok(())
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.record(Input::Open(url.into()));
        let Some(scene) = self.scenes.iter().position(|scene| scene.url == url) else {
            return Ok(Err(Refusal::Said("the script has no such page".into())));
        };
        self.navigate(scene);
        Ok(Ok(()))
    }

    fn back(&mut self) -> Attempted {
        self.record(Input::Back);
        let Some(scene) = self.state.earlier_scenes.pop() else {
            return Ok(Err(Refusal::NoEarlierPage));
        };
        self.go_to(scene);
        Ok(Ok(()))
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.record(Input::Click([at.x, at.y]));
        let scene = self.showing();
        let is_hit = |element: &Element| element.bounds.contains(at);
        let Some(hit) = scene.elements.iter().position(is_hit) else {
            return Ok(Ok(()));
        };
        if self.state.cover == Some(Cover::Popup) {
            self.state.cover = None;
        } else if let Some(destination) = scene.destinations[hit] {
            self.navigate(destination);
        } else if scene.elements[hit].editable {
            self.state.focused = Some(hit);
        }
        Ok(Ok(()))
    }

    fn fill(&mut self, text: &str) -> Attempted<Option<String>> {
        self.record(Input::Fill(text.into()));
        if self.state.focused.is_none() {
            return Ok(Err(Refusal::NoFocus));
        }
        self.state.typed = Some(text.into());
        Ok(Ok(self.state.typed.clone()))
    }

    fn press_enter(&mut self) -> Attempted {
        self.record(Input::Enter);
        Ok(Ok(()))
    }

    fn scroll(&mut self, by: [f64; 2]) -> Attempted {
        self.record(Input::Scroll(by));
        Ok(Ok(()))
    }

    fn evaluate(&mut self, script: &str) -> Evaluated {
        self.log.borrow_mut().scripts.push(script.into());
        for edition in Edition::all() {
            let cover_script = format!("({}).", edition.pages.cover_script);
            if let Some(function) = script.strip_prefix(&cover_script) {
                return Ok(Ok(self.call_cover(function)));
            }
        }
        let true_scripts = &self.scenes[self.state.scene].true_scripts;
        Ok(Ok(true_scripts.iter().any(|known| known == script).into()))
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        if let Some(shown) = &mut self.slides_shown {
            self.state.scene = (*shown).min(self.scenes.len() - 1);
            *shown += 1;
        }
        let size = self.screen().pixels();
        let pixels = RgbImage::from_pixel(size.width, size.height, self.showing().colour.into());
        let file = encode_png(&pixels).bytes.to_vec();
        Ok(Screenshot::new(file, self.screen(), 0.0))
    }

    fn view(&mut self) -> Result<View> {
        let Scene { url, elements, .. } = self.showing();
        Ok(View { url, elements })
    }

    fn checkpoint(&mut self) -> Result<Value> {
        Ok(json!(self.state))
    }

    fn restore(&mut self, checkpoint: &Value) -> Result<bool> {
        self.state = State::deserialize(checkpoint).unwrap();
        Ok(self.restores_whole)
    }
}
