//! Draws a question's chart, from a seed that tells nothing about any other.

use std::hash::{BuildHasher, RandomState};

use optotype_base::error::Result;
use optotype_chart::target::{Chart, Layout, Line, Spec};
use optotype_image::{Encoded, Format, ImagePath, sweep_pixels};

use super::rows::{Ask, Purpose, Row};

const READING: &str = "The image has a column of five-digit numbers, some of which may be too \
    small to read. List them from the top, one a line. Give your best guess where you are unsure, \
    and ? for a row that you cannot make out at all.";
/// It does not say how large the image is, since the reply is to show that.
const POINTING: &str = "The image has black discs, each with a letter. Give the coordinates of \
    the centre of every disc, as you would to click on it, in pixels of the image as you see it. \
    Write one a line, as LETTER: (x, y).";
const IN_ANY_CASE: &str = "If no image came with this question, reply NO IMAGE. If it came as \
    base64 or as a description, reply AS TEXT. Reply by calling `answer`, and use no other tool.";

pub struct Question {
    /// Its reply is still empty.
    pub row: Row,
    pub image: Encoded,
}

impl Question {
    pub fn draw(ask: Ask, earlier: &[Row]) -> Result<Self> {
        let chart = unseen_chart(ask, earlier)?;
        let mut path = ImagePath::default().with_max_edge(Some(ask.max_edge));
        path.format = Format::Png;
        let sent = sweep_pixels(&[path], &chart.pixels())?.remove(0);
        let image = Encoded::of(&sent);
        let markers = chart.markers().iter();
        let task = match ask.purpose {
            Purpose::Pointing => POINTING,
            _ => READING,
        };
        let number = earlier.len() + 1;
        let row = Row {
            number,
            ask,
            prompt: format!("Question {number}. {task}\n\n{IN_ANY_CASE}"),
            image: image.file_name(),
            sent: sent.size(),
            markers: markers.map(|it| it.mapped(&sent.transform())).collect(),
            lines: chart.lines,
            reply: String::new(),
        };
        Ok(Self { row, image })
    }
}

/// An examinee remembers, so no string comes twice.
fn unseen_chart(ask: Ask, earlier: &[Row]) -> Result<Chart> {
    let spec = Spec::load("digits")?;
    let layout = match ask.purpose {
        Purpose::Arrival | Purpose::Edge => Layout::AllAtNeed,
        Purpose::Pointing | Purpose::Control | Purpose::Ladder => Layout::Shuffled,
    };
    let shown = Vec::from_iter(earlier.iter().flat_map(Row::truths));
    let was_shown = |line: &Line| shown.contains(&line.text.as_str());
    loop {
        let chart = Chart::in_layout(layout, &spec, ask.screen, unguessable(), ask.pt)?;
        if !chart.lines.iter().any(was_shown) {
            return Ok(chart);
        }
    }
}

/// The standard library keys its hasher from the system's random source.
pub fn unguessable() -> u64 {
    RandomState::new().hash_one(())
}
