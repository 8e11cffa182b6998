//! The logs of Inspect, promptfoo and OSWorld. Each reader gives a [`log::Log`], and one function
//! turns that into passes, failures and exclusions.

mod inspect;
mod inspect_scores;
mod json_stream;
mod log;
mod osworld;
mod osworld_folder;
mod promptfoo;
mod shape;

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};

pub use self::shape::Shape;

use crate::compare::scoresheet::Scoresheet;

const MOST_GIGABYTES: u64 = 4;

/// What to take from results that hold more than one side of a comparison.
#[derive(Default)]
pub struct Choice<'a> {
    pub model: Option<&'a str>,
    /// One of promptfoo's columns, or of the arms that plain rows name.
    pub arm: Option<&'a str>,
    /// Which of exactly two columns to take, when one file is both sides.
    pub of_two: Option<usize>,
    pub scorer: Option<&'a str>,
    /// The least score that is a pass.
    pub pass_at: Option<f64>,
}

impl Choice<'_> {
    fn refuse_arm(&self) -> Result<()> {
        if self.arm.is_some() {
            reject!("Inspect's and OSWorld's results have no arms; remove --arm-a or --arm-b");
        }
        Ok(())
    }
}

pub fn read_folder(folder: &Path, choice: &Choice<'_>) -> Result<Scoresheet> {
    choice.refuse_arm().at(folder)?;
    let summary = folder.join(osworld::SUMMARY);
    match osworld_folder::read(folder, choice).at(folder)? {
        Some(log) => log.into_scoresheet(choice.pass_at).at(folder),
        None if summary.is_file() => read_file(Shape::OsWorld, &summary, choice),
        None => reject!(
            "{} is not a run folder: it has no run.json, and none of OSWorld's results; \
             give the folder that a run printed, or one file of results",
            folder.display()
        ),
    }
}

pub fn read_file(shape: Shape, path: &Path, choice: &Choice<'_>) -> Result<Scoresheet> {
    let file = File::open(path).at(path)?;
    // Only two members of an archive are read, and they have limits of their own.
    if shape != Shape::InspectArchive && file.metadata().at(path)?.len() > MOST_GIGABYTES << 30 {
        reject!(
            "{} is over the limit of {MOST_GIGABYTES} GB; write it without images, \
             or as an Inspect .eval log",
            path.display()
        );
    }
    read_stream(shape, BufReader::new(file), choice).at(path)
}

pub fn read_stream(
    shape: Shape,
    source: impl Read + Seek,
    choice: &Choice<'_>,
) -> Result<Scoresheet> {
    if !matches!(shape, Shape::Promptfoo | Shape::PromptfooLines) {
        choice.refuse_arm()?;
    }
    let log = match shape {
        Shape::InspectArchive => inspect::read_archive(source, choice),
        Shape::InspectJson => inspect::read_json(source, choice),
        Shape::Promptfoo => promptfoo::read_json(source, choice),
        Shape::PromptfooLines => promptfoo::read_lines(source, choice),
        Shape::OsWorld => osworld::read_summary(source, choice),
    };
    log?.into_scoresheet(choice.pass_at)
}
