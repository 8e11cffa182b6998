//! Draws a question's chart, from a seed that tells nothing about any other.

use optotype_base::error::Result;
use optotype_base::seeded::Draws;
use optotype_chart::target::{Chart, Layout, Line, Spec};
use optotype_image::{Encoded, Format, ImagePath, sweep_pixels};

use super::rows::{Ask, Purpose, Row};
use crate::editions::Edition;

pub struct Question {
    /// Its reply is still empty.
    pub row: Row,
    pub image: Encoded,
}

impl Question {
    pub fn draw(ask: Ask, earlier: &[Row], edition: Edition, seeds: &mut Draws) -> Result<Self> {
        let chart = unseen_chart(ask, earlier, seeds)?;
        let mut path = ImagePath::default().with_max_edge(Some(ask.max_edge));
        path.format = Format::Png;
        let sent = sweep_pixels(&[path], &chart.pixels())?.remove(0);
        let image = Encoded::of(&sent);
        let markers = chart.markers().iter();
        let words = edition.exam;
        let task = match ask.purpose {
            Purpose::Pointing => words.pointing,
            _ => words.reading,
        };
        let number = earlier.len() + 1;
        let row = Row {
            number,
            ask,
            prompt: words
                .question
                .fill(&[("number", &number.to_string()), ("task", task)]),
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
fn unseen_chart(ask: Ask, earlier: &[Row], seeds: &mut Draws) -> Result<Chart> {
    let spec = Spec::load("digits")?;
    let layout = match ask.purpose {
        Purpose::Arrival | Purpose::Edge => Layout::AllAtNeed,
        Purpose::Pointing | Purpose::Control | Purpose::Ladder => Layout::Shuffled,
    };
    let shown = Vec::from_iter(earlier.iter().flat_map(Row::truths));
    let was_shown = |line: &Line| shown.contains(&line.text.as_str());
    loop {
        let chart = Chart::in_layout(layout, &spec, ask.screen, seeds.seed(), ask.pt)?;
        if !chart.lines.iter().any(was_shown) {
            return Ok(chart);
        }
    }
}
