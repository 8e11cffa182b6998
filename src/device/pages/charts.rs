//! Charts for a browser of unknown size: the page asks for a picture that fills it, and
//! reports each click.

use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use optotype_chart::target::{Chart, Layout, Spec, swatches};
use optotype_image::encode_png_quickly;

use super::content::{Content, SITE};
use crate::editions::Edition;

#[derive(Debug)]
pub struct Charts {
    pub edition: Edition,
    pub layout: Layout,
    /// Taken in turn.
    pub specs: Vec<Spec>,
    /// That of the whole series. The page is never told it.
    pub seed: u64,
    pub need_pt: f64,
    /// Each action brings up the next chart.
    pub advancing: bool,
}

impl Charts {
    /// From this chart on, a ladder gives way to text of the needed size alone. No sweep gets so far.
    pub const FIRST_AT_NEED: usize = 1_000_000;

    pub fn url(number: u64) -> String {
        format!("{SITE}/chart/{number}")
    }

    /// The page that reports every action, whatever the edition of its charts.
    pub fn actions_url(number: u64) -> String {
        format!("{SITE}/actions/{number}")
    }

    pub fn seed_of(&self, number: u64) -> u64 {
        self.edition.first_seed(self.seed).wrapping_add(number)
    }

    pub fn chart(&self, number: u64, screen: Screen) -> Result<Chart> {
        let layout = match self.layout {
            // The marks that an agent draws show best on white paper.
            _ if self.advancing && number == 0 => self.edition.chart_layout,
            layout if number < Self::FIRST_AT_NEED as u64 => layout,
            Layout::ShuffledOverUnreadable | Layout::AtNeedOverUnreadable => {
                Layout::AtNeedOverUnreadable
            }
            _ => Layout::AllAtNeed,
        };
        Chart::in_layout(
            layout,
            &self.specs[number as usize % self.specs.len()],
            screen,
            self.seed_of(number),
            self.need_pt,
        )
    }

    pub(super) fn file(&self, path: &str) -> Option<Content> {
        let parts: Vec<&str> = path.split('/').collect();
        match parts[..] {
            ["", "picture", number, screen] => {
                let number = number.parse().ok()?;
                let screen = screen.parse().ok()?;
                let chart = self.chart(number, screen).ok()?;
                let mut picture = encode_png_quickly(&chart.pixels()).bytes.to_vec();
                if self.layout == Layout::Diagnostic {
                    make_clear(&mut picture, swatches::CLEAR);
                }
                Some(Content::new("image/png", picture))
            }
            ["", ""] | ["", "chart", _] => Some(Content::html(&self.page())),
            ["", "actions", _] => Edition::newest().pages.actions.map(Content::html),
            _ => None,
        }
    }

    fn page(&self) -> String {
        let pages = self.edition.pages;
        match (pages.actions, pages.diagnostic_chart) {
            (Some(page), _) if self.advancing => page.into(),
            (_, Some(page)) if self.layout == Layout::Diagnostic => page.into(),
            _ => pages
                .chart
                .replace("ADVANCING", &self.advancing.to_string()),
        }
    }
}

/// Adds the chunk by which an RGB PNG names one colour as transparent.
fn make_clear(png: &mut Vec<u8>, colour: [u8; 3]) {
    const END_OF_HEADER: usize = 33;
    let levels = colour.map(|level| u16::from(level).to_be_bytes()).concat();
    let named = [b"tRNS", &levels[..]].concat();
    let length = (levels.len() as u32).to_be_bytes();
    let checksum = crc32fast::hash(&named).to_be_bytes();
    png.splice(
        END_OF_HEADER..END_OF_HEADER,
        [&length, &named[..], &checksum].concat(),
    );
}
