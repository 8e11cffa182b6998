//! One look at the screen: the element table, the image as it is delivered, and a signature.

use std::panic::resume_unwind;
use std::rc::Rc;

use image::RgbImage;
use optotype_base::error::{Error, Result};
use optotype_base::files::sha256;
use optotype_base::geom::{Delivered, OnScreen, Transform};
use optotype_image::Encoded;

use super::arm::Arm;
use super::boxes::draw_numbered;
use super::episode::Episode;
use super::history::Sight;
use super::look::{Frame, Look, without_idle_focus};
use super::prompts;
use super::tools::action::{Action, ToolName};
use super::tools::offered::Offer;
use crate::device::spoiled::{Mishap, Spoiled};
use crate::device::{Device, Dialog, Element, Screenshot, View};
use crate::editions::{Edition, StepWording};
use crate::stack::delivery::{Delivery, Sender, Source};

pub struct Observation {
    pub sight: Sight,
    url: String,
    pub elements: Vec<Element>,
    pub to_screen: Transform<Delivered, OnScreen>,
    /// Hashes the URL, the table and the full screenshot, as this screen was first seen.
    pub signature: String,
    /// `None` while a dialog is open, since the page cannot be read then.
    pub look: Option<Rc<Look>>,
    pub capture_seconds: f64,
    pub spoiled: Option<Spoiled>,
}

impl Observation {
    /// `last_image` is shown again if a dialog is open.
    pub fn take(
        device: &mut dyn Device,
        episode: &Episode<'_>,
        last_image: Option<&Encoded>,
    ) -> Result<Self> {
        match unless_dialog(device, |device| Self::of_page(device, episode))? {
            Ok(seen) => Ok(seen),
            Err(dialog) => Ok(Self::of_dialog(&dialog, episode, last_image)),
        }
    }

    pub fn is_of_dialog(&self) -> bool {
        self.look.is_none()
    }

    fn of_dialog(dialog: &Dialog, episode: &Episode<'_>, image: Option<&Encoded>) -> Self {
        Self {
            sight: Sight {
                text: prompts::dialog(dialog, episode.wording()),
                image: image.cloned(),
                offer: Some(Offer::of(&[ToolName::AnswerDialog, ToolName::Done])),
            },
            url: String::new(),
            elements: Vec::new(),
            to_screen: Transform::per_axis([1.0; 2], [0.0; 2]),
            signature: sha256(&dialog.message)[..16].to_owned(),
            look: None,
            capture_seconds: 0.0,
            spoiled: None,
        }
    }

    fn of_page(device: &mut dyn Device, episode: &Episode<'_>) -> Result<Self> {
        let arm = episode.arm;
        let shot = device.screenshot()?;
        let mut seen = if arm.delivery() == Delivery::Server {
            Self::as_served(device, shot, arm, episode.edition)?
        } else {
            Self::through_our_path(device, &shot, arm, episode.edition)?
        };
        if episode.rules.usable_tools_only {
            let responses = device.responses()?;
            seen.sight.offer = Some(episode.usable_offer(&seen.url, &seen.elements, responses));
        }
        Ok(seen)
    }

    /// Ids count from 1.
    pub fn element(&self, id: usize) -> Option<&Element> {
        self.elements.get(id.checked_sub(1)?)
    }

    /// The element that an action names.
    pub fn target_of(&self, action: &Action, words: &StepWording) -> Option<String> {
        let (Action::Tap { id } | Action::Type { id: Some(id), .. }) = action else {
            return None;
        };
        // A policy may repeat this to a model that was given no table.
        if self.sight.text.is_empty() {
            return None;
        }
        let Element { role, name, .. } = self.element(*id)?;
        let name = format!("{name:?}");
        Some(words.target.fill(&[("role", role), ("name", &name)]))
    }

    fn through_our_path(
        device: &mut dyn Device,
        shot: &Screenshot,
        arm: &Arm,
        edition: Edition,
    ) -> Result<Self> {
        let screen = device.screen();
        // The image is made ready while the device reads its tree, unless boxes need that tree.
        let (view, prepared) = std::thread::scope(|scope| {
            let preparing = scope.spawn(|| -> Result<_> {
                let pixels = shot.pixels()?;
                let image = if arm.boxes {
                    None
                } else {
                    deliver(&pixels, arm, edition)?
                };
                Ok((pixels, image))
            });
            (device.view(), preparing.join())
        });
        let prepared = prepared.unwrap_or_else(|panic| resume_unwind(panic));
        let view = view?;
        let (mut pixels, mut image) = prepared?;
        let signature = signature(&view, &pixels);
        if arm.boxes {
            let bounds = view.elements.iter().map(|element| element.bounds);
            draw_numbered(&mut pixels, (1..).zip(bounds), screen, edition.boxes);
            image = deliver(&pixels, arm, edition)?;
        }
        let size = image.as_ref().map_or(screen.pixels(), |image| image.size);
        Ok(Self {
            sight: sight(&view, image, arm, edition),
            look: Some(look(device, &view, shot.file.clone())),
            url: view.url,
            elements: view.elements,
            to_screen: Transform::resizing(size.sides(), screen.points()),
            signature,
            capture_seconds: shot.seconds,
            spoiled: None,
        })
    }

    /// A server's image is sent as it came, and points in it go back to the server as they are.
    fn as_served(
        device: &mut dyn Device,
        shot: Screenshot,
        arm: &Arm,
        edition: Edition,
    ) -> Result<Self> {
        let view = device.view()?;
        let mut image = served_image(shot.file)?;
        let pixels = match &image {
            // A tool that pictures each screen once would make the same screen look changed.
            Some(image) if device.can_look_again() || !device.abilities().whole_screen => {
                image.bytes.to_vec()
            }
            _ => Vec::new(),
        };
        let signature = signature(&view, &pixels);
        let sends_images = arm.path.is_some();
        if !sends_images {
            image = None;
        }
        let needs_image = sends_images && !shot.shown_before;
        let mut mishaps = shot.spoiled.into_iter();
        Ok(Self {
            sight: sight(&view, image, arm, edition),
            look: Some(look(device, &view, pixels)),
            url: view.url,
            elements: view.elements,
            to_screen: Transform::per_axis([1.0; 2], [0.0; 2]),
            signature,
            capture_seconds: shot.seconds,
            spoiled: mishaps.find(|spoiled| needs_image || spoiled.code == Mishap::AnswerLeak),
        })
    }
}

/// Reads the page, unless a dialog is open or opens meanwhile, which makes the reading fail.
pub fn unless_dialog<T>(
    device: &mut dyn Device,
    read: impl FnOnce(&mut dyn Device) -> Result<T>,
) -> Result<Result<T, Dialog>> {
    if let Some(dialog) = device.dialog()? {
        return Ok(Err(dialog));
    }
    let outcome = read(device);
    match device.dialog() {
        Ok(Some(dialog)) => Ok(Err(dialog)),
        _ => outcome.map(Ok),
    }
}

fn look(device: &dyn Device, view: &View, screenshot: Vec<u8>) -> Rc<Look> {
    Rc::new(Look::new(view, Frame::new(screenshot, device), device))
}

fn sight(view: &View, image: Option<Encoded>, arm: &Arm, edition: Edition) -> Sight {
    let text = if arm.screenshot_only {
        String::new()
    } else {
        prompts::observation(&view.url, &view.elements, &edition.wording)
    };
    Sight {
        text,
        image,
        offer: None,
    }
}

/// `None` if the arm sends no image.
fn deliver(pixels: &RgbImage, arm: &Arm, edition: Edition) -> Result<Option<Encoded>> {
    let send = |path| Sender::by_our_path(edition).send(Source::Pixels(pixels), path);
    arm.path.map(send).transpose()
}

fn served_image(file: Vec<u8>) -> Result<Option<Encoded>> {
    if file.is_empty() {
        return Ok(None);
    }
    Encoded::sniff(file).map(Some).map_err(|error| {
        Error::Unavailable(format!("the server's screenshot is unusable: {error}"))
    })
}

fn signature(view: &View, pixels: &[u8]) -> String {
    let elements: Vec<Element> = view.elements.iter().map(without_idle_focus).collect();
    // No model sees this table, and what counts as a change must not follow a change of wording.
    let table = prompts::observation(&view.url, &elements, &Edition::FIRST.wording);
    sha256(format!("{table}{}", crc32fast::hash(pixels)))[..16].to_owned()
}
