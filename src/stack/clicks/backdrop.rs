//! The picture on which a report draws the clicks.

use optotype_base::geom::{Captured, Delivered, OnScreen, Size, Transform};
use optotype_chart::observer::{ChartCode, Inspection};
use optotype_chart::target::{Chart, Layout, Spec};
use optotype_image::{Encoded, encode_png};

use super::landings::Frame;

#[derive(Clone)]
pub struct Backdrop {
    /// That of the screenshot.
    pub size: Size,
    /// `None` if it shows no chart.
    pub to_image: Option<Transform<OnScreen, Delivered>>,
    pub picture: Picture,
}

#[derive(Clone)]
pub enum Picture {
    Screenshot(Encoded),
    /// Our page, to be drawn again where it was found. A crop would not do, since the user's other
    /// windows and notifications may lie over the page as well as around it.
    PageAlone(ChartCode, Transform<Captured, Delivered>),
}

impl Backdrop {
    /// For a screenshot that can hold nothing but our page.
    pub fn whole(image: Encoded, seen: &Inspection) -> Self {
        Self::of(Picture::Screenshot(image), seen)
    }

    /// It keeps no pixel of the screenshot. `None` if that shows no chart.
    pub fn page_alone(seen: &Inspection) -> Option<Self> {
        let picture = Picture::PageAlone(seen.chart.clone()?, seen.matrix?);
        Some(Self::of(picture, seen))
    }

    fn of(picture: Picture, seen: &Inspection) -> Self {
        Self {
            size: seen.image.size,
            to_image: Frame::of(seen).map(|frame| frame.to_image),
            picture,
        }
    }
}

/// No wider than `widest` pixels. `None` if the chart's spec is not built in.
pub fn redrawn(code: &ChartCode, widest: u32) -> Option<Encoded> {
    let spec = Spec::built_in_with_id(u32::from_str_radix(&code.spec_id, 16).ok()?)?;
    // Layouts of one version differ only in their rows of text.
    let layout = Layout::ALL
        .into_iter()
        .find(|layout| layout.version() == code.version)?;
    let chart = Chart::in_layout(layout, &spec, code.screen, code.seed, code.need_pt).ok()?;
    let mut pixels = chart.pixels();
    if pixels.width() > widest {
        let height = (pixels.height() * widest / pixels.width()).max(1);
        pixels = image::imageops::thumbnail(&pixels, widest, height);
    }
    Some(encode_png(&pixels))
}
