//! One chart: its layout, its answers, and the marks that draw it.

use image::RgbImage;
use serde::{Deserialize, Serialize};

use super::code::{COLUMNS, Identity, Layout};
use super::font::{Font, Weight};
use super::layout::{Frame, HALO, QUIET_CELLS, Slot, ladder};
use super::raster::{Mark, paint};
use super::spec::{Spec, checked_size};
use super::{backdrop, page};
use crate::screen::Screen;
use optotype_base::error::Result;
use optotype_base::geom::{Captured, Point, Rect, Transform};
use optotype_base::seeded::Draws;
use optotype_image::encode_png;

/// The centre of a lettered disc, in the space `S`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Marker<S> {
    /// The letter in the disc.
    pub label: String,
    /// Its centre.
    #[serde(flatten)]
    pub at: Point<S>,
}

impl<S: Copy> Marker<S> {
    /// The same marker, where `map` puts it.
    #[doc(hidden)]
    pub fn mapped<T>(&self, map: &Transform<S, T>) -> Marker<T> {
        Marker {
            label: self.label.clone(),
            at: map.apply(self.at),
        }
    }
}

/// One string of the ladder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Line {
    /// What it says.
    pub text: String,
    /// Its em size, in points.
    pub pt: f64,
}

/// A ladder of random strings, lettered markers, and a code that names the chart.
#[derive(Clone, Debug)]
pub struct Chart {
    #[doc(hidden)]
    pub identity: Identity,
    #[doc(hidden)]
    pub spec: Spec,
    #[doc(hidden)]
    pub frame: Frame,
    #[doc(hidden)]
    pub slots: Vec<Slot>,
    #[doc(hidden)]
    pub lines: Vec<Line>,
}

impl Chart {
    /// The chart for a seed. Its ladder has several strings at `need_pt`.
    pub fn new(spec: &Spec, screen: Screen, seed: u64, need_pt: f64) -> Result<Self> {
        Self::in_layout(Layout::First, spec, screen, seed, need_pt)
    }

    #[doc(hidden)]
    pub fn in_layout(
        layout: Layout,
        spec: &Spec,
        screen: Screen,
        seed: u64,
        need_pt: f64,
    ) -> Result<Self> {
        let identity = Identity {
            layout,
            spec_id: spec.id,
            seed,
            screen,
            need_pt: checked_size(need_pt, "--need")?,
        };
        let slots = ladder(spec, &identity)?;
        let mut draws = Draws::new(seed, "strings");
        let mut lines: Vec<Line> = Vec::new();
        while let Some(slot) = slots.get(lines.len()) {
            let text = draws.string(&spec.characters, spec.length);
            // With two strings one slip apart, a misreading of one could pass for the other.
            if lines
                .iter()
                .all(|line| strsim::levenshtein(&line.text, &text) >= 2)
            {
                lines.push(Line { text, pt: slot.pt });
            }
        }
        Ok(Self {
            frame: Frame::new(&identity),
            spec: spec.clone(),
            identity,
            slots,
            lines,
        })
    }

    /// The markers, in the chart's pixels.
    pub fn markers(&self) -> &[Marker<Captured>] {
        &self.frame.markers
    }

    /// The ladder, from the top.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The chart as a PNG file.
    pub fn png(&self) -> Vec<u8> {
        encode_png(&self.pixels()).bytes.to_vec()
    }

    #[doc(hidden)]
    pub fn pixels(&self) -> RgbImage {
        let size = self.identity.screen.pixels();
        let mut canvas = self.backdrop().unwrap_or_else(|| {
            RgbImage::from_pixel(size.width, size.height, [self.spec.paper; 3].into())
        });
        paint(&mut canvas, &self.marks(&Font::inter(Weight::Bold)));
        canvas
    }

    /// The chart as a page that a browser draws with its own text engine.
    #[doc(hidden)]
    pub fn page(&self) -> String {
        let backdrop = self.backdrop().map(|pixels| encode_png(&pixels));
        page::html(
            self.identity.screen,
            self.spec.paper,
            backdrop.as_ref(),
            &self.marks(&Font::inter(Weight::Bold)),
        )
    }

    fn backdrop(&self) -> Option<RgbImage> {
        self.spec
            .busy
            .then(|| backdrop::busy(self.identity.screen.pixels(), self.identity.seed))
    }

    fn marks<'a>(&'a self, label_font: &'a Font) -> Vec<Mark<'a>> {
        const BLACK: [u8; 3] = [0; 3];
        const WHITE: [u8; 3] = [255; 3];
        let mut marks = Vec::new();
        if self.spec.busy {
            // The text keeps its stated contrast on a card of its own.
            let cards = self
                .slots
                .iter()
                .map(|slot| slot.bounds.grown(0.5 * slot.em));
            marks.extend(cards.map(|rect| Mark::Box {
                rect,
                colour: [self.spec.paper; 3],
            }));
        }
        for (slot, line) in self.slots.iter().zip(&self.lines) {
            let colour = [self.spec.ink; 3];
            marks.push(Mark::Text {
                text: &line.text,
                font: &self.spec.font,
                em: slot.em,
                origin: slot.origin,
                colour,
            });
        }
        marks.push(Mark::Box {
            rect: self.frame.code_bounds(QUIET_CELLS),
            colour: WHITE,
        });
        for (index, _) in self
            .identity
            .cells()
            .into_iter()
            .enumerate()
            .filter(|&(_, dark)| dark)
        {
            let (x, y) = ((index % COLUMNS) as f64, (index / COLUMNS) as f64);
            marks.push(Mark::Box {
                rect: self
                    .frame
                    .code
                    .apply_rect(&Rect::new(x, y, x + 1.0, y + 1.0)),
                colour: BLACK,
            });
        }
        let radius = self.frame.radius;
        for Marker { label, at } in self.markers() {
            let em = 1.1 * radius;
            let origin = Point::new(
                at.x - label_font.width(label, em) / 2.0,
                (at.y + 0.364 * em).round(),
            );
            marks.push(Mark::Disc {
                centre: *at,
                radius: HALO * radius,
                colour: WHITE,
            });
            marks.push(Mark::Disc {
                centre: *at,
                radius,
                colour: BLACK,
            });
            marks.push(Mark::Text {
                text: label,
                font: label_font,
                em,
                origin,
                colour: WHITE,
            });
        }
        marks
    }
}
