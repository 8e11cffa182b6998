//! A user's own pages or screenshots, which a run sends in place of charts.

mod census;
mod deal;
pub mod flags;
pub mod folder;
mod items;
mod labels;
mod pages;
mod places;
mod roster;
mod rows;
mod scene;
mod schedule;
mod sheet;
mod shots;
mod strings;
pub mod visits;

pub use self::pages::Pages;
pub use self::rows::{MadeImage, expect_same_shape};
pub use self::scene::{Scene, View};
pub use self::schedule::SCREENSHOTS_AT_NEED;
pub use self::shots::{ShotChoice, Shots};
use super::rows::Setup;
use super::rows::turn::Hand;

/// What a run is to look at.
pub enum Subject {
    Charts,
    /// Or screenshots with no labels.
    Pages(Box<Pages>),
    Shots(Shots),
}

impl Subject {
    /// Each setting's questions. `None` unless the run is dealt.
    pub fn deal(&self, setup: &Setup) -> Option<Vec<Hand>> {
        match self {
            _ if !setup.is_dealt() => None,
            Self::Charts => None,
            Self::Pages(pages) => Some(pages.deal(setup, setup.pages.as_ref()?)),
            Self::Shots(shots) => Some(shots.deal(setup)),
        }
    }
}
