//! What `check` gathers from a stack, and what the user expects of it.

use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_base::keywords;
use optotype_chart::observer::Inspection;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;

use crate::device::{Abilities, Screenshot};
use crate::editions::Edition;
use crate::model::provider::{Rule, Server};
use crate::stack::actions::{Course, Offer};
use crate::stack::clicks::Frame;
use crate::stack::frames::Frames;
use crate::stack::marks::Listing;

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
        /// Of a page that can be scrolled, for a tool that does not click.
        Long = "long page",
        /// These three are of a page that has changed without loading.
        AfterClick = "after a click",
        AfterScroll = "after a scroll",
        AfterResize = "after a resize",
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
    /// How it differs from what the page reported of itself.
    pub against_page: Vec<Finding>,
    /// What is wrong with its frame is for the judge of actions.
    pub is_accounted_for: bool,
}

impl Look {
    pub fn frame(&self) -> Option<Frame> {
        Frame::of(self.seen.as_ref()?)
    }

    pub fn seed_seen(&self) -> Option<u64> {
        Some(self.seen.as_ref()?.chart.as_ref()?.seed)
    }

    pub(super) fn size(&self) -> Option<Size> {
        Some(self.seen.as_ref()?.image.size)
    }
}

/// The last chart that was found, which is the one that is clicked.
pub fn clicked(looks: &[Look]) -> Option<&Look> {
    looks.iter().rfind(|look| look.frame().is_some())
}

pub struct Examination {
    pub device: String,
    pub abilities: Abilities,
    pub offer: Offer,
    /// If not, its screenshots may show what is private.
    pub shows_only_our_page: bool,
    /// A plain chart, a busy one, another plain one, and that one again.
    pub looks: Vec<Look>,
    pub course: Course,
    pub frames: Frames,
    /// Those that the course asked for.
    pub later_looks: Vec<Look>,
    pub zoom: Option<Screenshot>,
    pub listings: Vec<Listing>,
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
    pub server: Option<Server>,
    pub edition: Edition,
}
