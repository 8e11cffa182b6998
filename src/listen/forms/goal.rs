//! What the script wants an agent to do, and the names that agents have for it.

use optotype_base::geom::Size;
use optotype_base::pattern;

use super::names::{names_another_input, spaced};
use super::point::WrittenPoint;
use super::scroll::Scroll;
use crate::api::answer::Purpose;

pub const DONE: &str = "Done.";
/// What a planner is to have its grounder find. It has no label, since the marker is chosen then.
pub const DESCRIPTION: &str = "a lettered disc on the chart";

#[derive(Clone)]
pub enum Goal {
    Click(Box<WrittenPoint>),
    Move(Box<WrittenPoint>),
    /// A click wherever the pointer is.
    Press,
    /// With no point, it is wherever the pointer is. So are the next two.
    DoubleClick(Option<Box<WrittenPoint>>),
    /// A click that takes a count.
    ClickTwice(Option<Box<WrittenPoint>>),
    Drag(Option<Box<WrittenPoint>>, Box<WrittenPoint>),
    Scroll(Box<Scroll>),
    /// An image of the region that the point's box is.
    Zoom(Box<WrittenPoint>),
    Resize(Size),
    /// A click on what some words describe, which another call is to find.
    Describe,
    /// A click on the element that has this number or ref.
    Pick(String),
    /// A list of the page's elements.
    List,
    /// It is never given, only looked for.
    AnyClick,
    Look,
    Open(String),
    Wait,
    Finish,
}

impl Goal {
    /// Whether a tool, a key or a choice of this name does it.
    pub fn is_named(&self, name: &str) -> bool {
        let name = spaced(name);
        let is_relative = || pattern!(r"\b(rel|relative|by|offset)\b").is_match(&name);
        match self {
            Self::Click(_)
            | Self::Press
            | Self::ClickTwice(_)
            | Self::Describe
            | Self::Pick(_)
            | Self::AnyClick => {
                let is_of_keys = pattern!(r"\bkey(s|board)?\b").is_match(&name);
                let is_another = is_of_keys || names_another_input(&name);
                pattern!(r"click|\btap\b").is_match(&name) && !is_another
            }
            Self::Move(_) => {
                let moves = pattern!(concat!(
                    r"\b((mouse|cursor|pointer) ?move|move (mouse|cursor|pointer)|hover)\b",
                    r"|^move( to| at)?( xy)?$"
                ));
                moves.is_match(&name) && !is_relative()
            }
            Self::DoubleClick(_) => {
                pattern!(r"\b((double|dbl) ?(click|tap)|left double)\b").is_match(&name)
            }
            Self::Drag(Some(_), _) => pattern!(r"\bdrag\b").is_match(&name) && !is_relative(),
            // Any other drag with one point may start there.
            Self::Drag(None, _) => pattern!(r"\b(drag to|left click drag)$").is_match(&name),
            Self::Scroll(scroll) => scroll.is_named(&name),
            Self::Zoom(_) => pattern!(r"\bzoom( in)?( region)?$").is_match(&name),
            Self::Resize(_) => pattern!(concat!(
                r"^(browser )?resize$|\b(resize|set) (browser|page|viewport)( size)?$",
                r"|\b(page|viewport) resize$"
            ))
            .is_match(&name),
            Self::Look => name.contains("screenshot") && !name.contains("save"),
            Self::List => pattern!(concat!(
                r"^((browser|page|take|get) )*snapshot$",
                r"|\b(list|get) (\w+ )?elements\b"
            ))
            .is_match(&name),
            Self::Open(_) => {
                pattern!(r"\b(navigate|go ?to|visit|open (url|page)|browser nav)\b").is_match(&name)
            }
            Self::Wait => pattern!(r"\b(wait|sleep)\b").is_match(&name),
            Self::Finish => pattern!(
                r"\b(done|finish(ed)?|terminate|completed?)\b|^(stop|end|exit|final answer)$"
            )
            .is_match(&name),
        }
    }

    /// Whether it is one of the actions that are examined besides clicks.
    pub fn is_further_action(&self) -> bool {
        use Goal::{ClickTwice, DoubleClick, Drag, Resize, Scroll, Zoom};
        matches!(
            self,
            DoubleClick(_) | ClickTwice(_) | Drag(..) | Scroll(_) | Zoom(_) | Resize(_)
        )
    }

    pub fn purpose(&self) -> Purpose {
        match self {
            Self::Click(_) | Self::Press | Self::Pick(_) => Purpose::Click,
            Self::Move(_) => Purpose::Move,
            Self::Look => Purpose::Look,
            _ => Purpose::Other,
        }
    }
}
