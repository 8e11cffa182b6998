//! Pass and fail results from other harnesses: rows of JSON or CSV, or the logs of Inspect,
//! promptfoo, OSWorld and ScreenSpot-Pro. Each log's reader gives a [`log::Log`], and one function
//! turns that into passes, failures and exclusions.

mod csv_rows;
mod inspect;
mod inspect_scores;
mod json_rows;
mod json_stream;
mod log;
mod osworld;
mod promptfoo;
mod repeats;
mod results;
mod row;
mod screenspot;
mod shape;

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_text};

use self::shape::Shape;
use super::scoresheet::Scoresheet;

const MOST_TEXT_BYTES: u64 = 256 * MEGABYTE;
const MOST_GIGABYTES: u64 = 4;

/// What to take from results that hold more than one side of a comparison.
#[derive(Default)]
pub struct Choice<'a> {
    pub model: Option<&'a str>,
    /// One of promptfoo's columns, of ScreenSpot-Pro's languages, or of plain rows' arms.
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

/// Tells the format from the contents, whatever the name.
pub fn read(path: &Path, choice: &Choice<'_>) -> Result<Scoresheet> {
    if path.is_dir() {
        return read_folder(path, choice);
    }
    // A harness's log may be far too large to hold. A pipe must be held: it can be read only once.
    if path.is_file()
        && let Some(shape) = Shape::of(File::open(path).at(path)?)
    {
        return read_file(shape, path, choice);
    }
    let text = read_text(path, MOST_TEXT_BYTES)?;
    match Shape::of(text.as_bytes()) {
        Some(shape) => read_stream(shape, Cursor::new(text), choice).at(path),
        None => results::parse(&text, choice).at(path),
    }
}

fn read_folder(folder: &Path, choice: &Choice<'_>) -> Result<Scoresheet> {
    choice.refuse_arm().at(folder)?;
    let summary = folder.join(osworld::SUMMARY);
    match osworld::read_folder(folder, choice).at(folder)? {
        Some(log) => log.into_scoresheet(choice.pass_at).at(folder),
        None if summary.is_file() => read_file(Shape::OsWorld, &summary, choice),
        None => reject!(
            "{} is not a run folder: it has no run.json, and none of OSWorld's results; \
             give the folder that a run printed, or one file of results",
            folder.display()
        ),
    }
}

fn read_file(shape: Shape, path: &Path, choice: &Choice<'_>) -> Result<Scoresheet> {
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

fn read_stream(shape: Shape, source: impl Read + Seek, choice: &Choice<'_>) -> Result<Scoresheet> {
    if !matches!(
        shape,
        Shape::Promptfoo | Shape::PromptfooLines | Shape::ScreenSpotPro
    ) {
        choice.refuse_arm()?;
    }
    let log = match shape {
        Shape::InspectArchive => inspect::read_archive(source, choice),
        Shape::InspectJson => inspect::read_json(source, choice),
        Shape::Promptfoo => promptfoo::read_json(source, choice),
        Shape::PromptfooLines => promptfoo::read_lines(source, choice),
        Shape::OsWorld => osworld::read_summary(source, choice),
        Shape::ScreenSpotPro => screenspot::read(source, choice),
    };
    log?.into_scoresheet(choice.pass_at)
}
