//! What `check` gathers from a stack, and what the user expects of it.

use optotype_base::geom::Size;
use optotype_base::keywords;
use optotype_chart::observer::Inspection;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;

use crate::device::{Abilities, Screenshot};
use crate::editions::Edition;
use crate::model::provider::Rule;
use crate::stack::clicks::{Click, Frame};

keywords! {
    /// What a screenshot is taken to find out.
    pub enum LookKind {
        Plain = "plain",
        Busy = "busy",
        /// Another plain chart, which shows whether frames are fresh.
        Changed = "changed",
        /// The same chart once more, which shows what a tool does with a screen that it has already
        /// pictured.
        Again = "again",
        /// These two are of a page that has changed without loading.
        AfterClick = "after a click",
        AfterScroll = "after a scroll",
    }
}

/// One screenshot of one chart.
pub struct Look {
    pub kind: LookKind,
    pub seed: u64,
    pub shot: Screenshot,
    /// The screenshot's size, before any path of ours.
    pub captured: Option<Size>,
    /// `None` if no image came.
    pub seen: Option<Inspection>,
}

impl Look {
    pub fn frame(&self) -> Option<Frame> {
        Frame::of(self.seen.as_ref()?)
    }

    pub(super) fn size(&self) -> Option<Size> {
        Some(self.seen.as_ref()?.image.size)
    }
}

/// The last chart that was found, which is the one that is clicked.
pub fn clicked(looks: &[Look]) -> Option<&Look> {
    looks.iter().rfind(|look| look.frame().is_some())
}

/// What the page did when the tool was told to scroll it.
#[derive(Clone, Copy)]
pub enum Scroll {
    /// In points.
    By(f64),
    Stayed,
}

#[derive(Default)]
pub struct Examination {
    pub device: String,
    pub abilities: Abilities,
    /// If not, its screenshots may show what is private.
    pub shows_only_our_page: bool,
    /// A plain chart, a busy one, another plain one, and that one again.
    pub looks: Vec<Look>,
    pub clicks: Vec<Click>,
    /// After a click, and after a scroll.
    pub later_looks: Vec<Look>,
    /// `None` if none was tried.
    pub scroll: Option<Scroll>,
}

impl Examination {
    pub(super) fn look(&self, kind: LookKind) -> Option<&Look> {
        self.looks.iter().find(|look| look.kind == kind)
    }

    pub(super) fn first_with_image(&self) -> Option<&Look> {
        self.looks.iter().find(|look| look.seen.is_some())
    }
}

pub struct Expectations {
    pub screen: Option<Screen>,
    pub size: Option<ImagePath>,
    pub agent_converts: bool,
    pub rule: Option<Rule>,
    pub edition: Edition,
}
