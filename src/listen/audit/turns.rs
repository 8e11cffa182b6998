//! Copies of an image within a turn of a conversation: as another image, or as text.

use std::collections::{BTreeMap, HashSet};

use optotype_base::finding::{Finding, Severity};

use crate::api::request::{Part, Request, Speaker};
use crate::listen::images::MeasuredImage;
use crate::stack::payload::copies::{AlsoAsText, AsText, OnlyAsText, SentTwice};

/// By role, since a judge may be shown screens before and after.
#[derive(Default)]
pub struct Doubles(BTreeMap<String, Habit>);

#[derive(Default)]
struct Habit {
    /// The hashes of the latest request's images.
    known: HashSet<String>,
    has_doubled: bool,
    /// A turn shows several screens, so two that are alike mean that the screen stood still.
    shows_several_screens: bool,
    finding: Option<Finding>,
}

impl Doubles {
    /// Gives the finding if this request's newest turn bears it out.
    pub fn add(&mut self, request: &Request, images: &[MeasuredImage]) -> Option<Finding> {
        let habit = self.0.entry(request.role()).or_default();
        let finding = habit.add(request, images)?;
        habit.finding = Some(finding.clone());
        (!habit.shows_several_screens).then_some(finding)
    }

    pub fn finding(&self) -> Option<Finding> {
        let mut habits = self.0.values().filter(|it| !it.shows_several_screens);
        habits.find_map(|habit| habit.finding.clone())
    }
}

impl Habit {
    fn add(&mut self, request: &Request, images: &[MeasuredImage]) -> Option<Finding> {
        let turn = request.newest_turn();
        let image_in = |part: &Part| images.get(part.picture()?).filter(|it| it.seen.is_some());
        let shown = Vec::from_iter(turn.iter().filter_map(image_in));
        let copies = |of: &MeasuredImage| shown.iter().filter(|it| it.hash == of.hash).count();
        let hashes = images.iter().map(|image| image.hash.clone()).collect();
        let known = std::mem::replace(&mut self.known, hashes);
        let new = shown.iter().filter(|it| !known.contains(&it.hash));
        let image = new.max_by_key(|image| copies(image))?;
        if copies(image) == 1 {
            self.shows_several_screens |= shown.len() > 1;
            return None;
        }
        let is_it = |part: &Part| image_in(part).is_some_and(|it| it.hash == image.hash);
        let is_side_by_side = turn.windows(2).any(|pair| pair.iter().all(is_it));
        // With words between them, they may be two steps, until a new screen comes twice too.
        let is_clear = std::mem::replace(&mut self.has_doubled, true) || is_side_by_side;
        let finding = SentTwice(copies(image), image.info()?.bytes, image.tokens());
        is_clear.then(|| finding.raise())
    }
}

/// Of the latest turn that has an image in its text.
pub fn as_text(request: &Request, images: &[MeasuredImage]) -> Option<Finding> {
    let mut turns = request.parts.rsplit(Part::is_the_models);
    turns.find_map(|turn| {
        let (copy, place) = turn.iter().rev().find_map(|part| match part {
            Part::Text(speaker, text) => Some((AsText::within(text)?, place_of(*speaker))),
            _ => None,
        })?;
        let beside = turn.iter().filter_map(|part| images.get(part.picture()?));
        let is_alike = |image: &&MeasuredImage| image.info().map(|it| it.size) == copy.size;
        if let Some(image) = beside.max_by_key(is_alike)
            && let Some(info) = image.info()
        {
            return Some(copy.beside(place, info.size, image.tokens()));
        }
        Some(match images.last() {
            // Screenshots arrive, and this is none of them.
            Some(latest) if copy.size.is_some() && !images.iter().any(|it| is_alike(&it)) => {
                AlsoAsText(&copy, place, latest.tokens()).raise_as(Severity::Note)
            }
            _ => OnlyAsText(&copy, place).raise(),
        })
    })
}

fn place_of(speaker: Speaker) -> &'static str {
    match speaker {
        Speaker::System => "the system prompt",
        Speaker::ToolMessage | Speaker::ToolResult => "the text of a tool's result",
        Speaker::User | Speaker::Model => "the text of a message",
    }
}
