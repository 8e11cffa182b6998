//! One look at the screen: the element table, the image through the path under test, and a signature.

use image::RgbImage;
use imageproc::drawing::draw_hollow_rect_mut;
use optotype_base::error::{Error, Result};
use optotype_base::files::sha256;
use optotype_base::geom::{Delivered, OnScreen, Point, Rect, Transform};
use optotype_chart::screen::Screen;
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::raster::{Mark, paint};
use optotype_image::Encoded;

use crate::agent::{Sight, prompts};
use crate::device::{Device, Element, Screenshot, View};
use crate::schema::action::Action;
use crate::schema::arm::Arm;
use crate::schema::spoiled::{Mishap, Spoiled};

const BOX_COLOUR: [u8; 3] = [0xd6, 0x33, 0x6c];
const LABEL_PT: f64 = 13.0;

pub struct Observation {
    pub sight: Sight,
    pub elements: Vec<Element>,

    pub to_screen: Transform<Delivered, OnScreen>,
    /// Changes with the URL, any element's state, or any pixel of the full screenshot.
    pub signature: String,
    pub capture_seconds: f64,
    pub spoiled: Option<Spoiled>,
}

impl Observation {
    pub fn take(device: &mut dyn Device, arm: &Arm) -> Result<Self> {
        let (shot, screen) = (device.screenshot()?, device.screen());
        if device.abilities().own_path {
            return Self::as_served(device, shot, arm);
        }
        let deliver = |pixels: &RgbImage| arm.path.map(|path| path.deliver(pixels)).transpose();
        // The image is prepared while the device reads its tree, unless boxes have to wait for that tree.
        let prepare = || -> Result<_> {
            let pixels = shot.pixels()?;
            Ok((if arm.boxes { None } else { deliver(&pixels)? }, pixels))
        };
        let (view, prepared) = std::thread::scope(|scope| {
            let preparing = scope.spawn(prepare);
            (
                device.view(),
                preparing
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let (view, (mut sent, mut pixels)) = (view?, prepared?);
        let text = prompts::observation(&view.url, &view.elements);
        let signature = signature(&view, &pixels);
        if arm.boxes {
            draw_boxes(&mut pixels, &view.elements, screen);
            sent = deliver(&pixels)?;
        }
        let size = sent.as_ref().map_or(screen.pixels(), |sent| sent.size());
        Ok(Self {
            to_screen: Transform::resizing(size.sides(), screen.points()),
            sight: Sight {
                text,
                image: sent.map(|sent| sent.image),
            },
            elements: view.elements,
            capture_seconds: shot.seconds,
            signature,
            spoiled: None,
        })
    }

    pub fn target_of(&self, action: &Action) -> Option<String> {
        let (Action::Tap { id } | Action::Type { id: Some(id), .. }) = action else {
            return None;
        };
        self.elements
            .get(id.checked_sub(1)?)
            .map(|element| format!("{} {:?}", element.role, element.name))
    }

    /// A server's image is sent as it came, and points in it go back to the server as they are.
    fn as_served(device: &mut dyn Device, shot: Screenshot, arm: &Arm) -> Result<Self> {
        let view = device.view()?;
        let text = prompts::observation(&view.url, &view.elements);
        let matters = |spoiled: &Spoiled| {
            spoiled.code == Mishap::AnswerLeak || (arm.path.is_some() && !shot.shown_before)
        };
        let unusable =
            |error| Error::Unavailable(format!("the server's screenshot is unusable: {error}"));
        let image = (!shot.file.is_empty())
            .then(|| Encoded::sniff(shot.file))
            .transpose()
            .map_err(unusable)?;
        Ok(Self {
            // A tool that pictures each screen once would make the same screen look changed.
            signature: signature(
                &view,
                image
                    .as_ref()
                    .filter(|_| !device.abilities().whole_screen)
                    .map_or(&[], |image| &image.bytes),
            ),
            spoiled: shot.spoiled.into_iter().find(matters),
            sight: Sight {
                text,
                image: image.filter(|_| arm.path.is_some()),
            },
            to_screen: Transform::per_axis([1.0; 2], [0.0; 2]),
            elements: view.elements,
            capture_seconds: shot.seconds,
        })
    }
}

/// A dead button takes the focus like any other, so only a field's focus counts.
fn signature(view: &View, pixels: &[u8]) -> String {
    let unfocused = |element: &Element| {
        let state = element
            .state
            .split(' ')
            .filter(|&word| element.editable || word != "focused")
            .collect::<Vec<_>>()
            .join(" ");
        Element {
            state,
            ..element.clone()
        }
    };
    let text = prompts::observation(
        &view.url,
        &Vec::from_iter(view.elements.iter().map(unfocused)),
    );
    sha256(format!("{text}{}", crc32fast::hash(pixels)))[..16].to_owned()
}

fn draw_boxes(pixels: &mut RgbImage, elements: &[Element], screen: Screen) {
    let (font, em) = (Font::inter(Weight::Bold), LABEL_PT * screen.scale());
    for (id, element) in (1..).zip(elements) {
        let bounds = screen.to_pixels().apply_rect(&element.bounds);
        for ring in 0..screen.scale().ceil() as u32 {
            let edge = bounds.grown(f64::from(ring + 1));
            let outline = imageproc::rect::Rect::at(edge.left as i32, edge.top as i32)
                .of_size(edge.width() as u32, edge.height() as u32);
            draw_hollow_rect_mut(pixels, outline, BOX_COLOUR.into());
        }
        // The label sits above its box, so that it hides none of the element's own text.
        let (label, top) = (format!("{id}"), (bounds.top - em).max(0.0));
        let tab = Rect::new(
            bounds.left,
            top,
            bounds.left + font.width(&label, em) + 0.3 * em,
            top + em,
        );
        let origin = Point::new(tab.left + 0.15 * em, top + 0.86 * em);
        paint(
            pixels,
            &[
                Mark::Box {
                    rect: tab,
                    colour: BOX_COLOUR,
                },
                Mark::Text {
                    text: &label,
                    font: &font,
                    em,
                    origin,
                    colour: [255; 3],
                },
            ],
        );
    }
}
