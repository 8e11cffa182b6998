//! Charts for a browser of unknown size: the page asks for a picture that fills it, and
//! reports each click.

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point};
use optotype_chart::screen::Screen;
use optotype_chart::target::{Chart, Layout, Spec};
use optotype_image::encode_png_quickly;
use serde::Deserialize;

use super::address::SITE;
use super::content::Content;
use crate::editions::Edition;

#[derive(Debug)]
pub struct Charts {
    pub edition: Edition,
    pub layout: Layout,
    /// Taken in turn.
    pub specs: Vec<Spec>,
    /// That of chart 0. The page is never told it.
    pub seed: u64,
    pub need_pt: f64,
    /// Each click brings up the next chart.
    pub advancing: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Report {
    Drawn {
        chart: u64,
    },
    /// No chart fits the page.
    Failed {
        screen: String,
    },
    Click {
        at: Point<OnScreen>,
    },
}

impl Charts {
    pub fn url(number: u64) -> String {
        format!("{SITE}/chart/{number}")
    }

    pub fn seed_of(&self, number: u64) -> u64 {
        self.seed.wrapping_add(number)
    }

    pub fn chart(&self, number: u64, screen: Screen) -> Result<Chart> {
        Chart::in_layout(
            self.layout,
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
                let picture = encode_png_quickly(&chart.pixels());
                Some(Content::new("image/png", picture.bytes.to_vec()))
            }
            ["", ""] | ["", "chart", _] => {
                let advancing = self.advancing.to_string();
                let page = self.edition.pages.chart.replace("ADVANCING", &advancing);
                Some(Content::html(&page))
            }
            _ => None,
        }
    }
}
