//! Reads screenshots that have no labels, and finds the text in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_limited, sha256};
use optotype_base::geom::Size;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_image::{decode_upright, encode_png_quickly};
use optotype_text::find_words;
use rayon::prelude::*;

use super::census::{Seen, Sighting};
use crate::calibrate::rows::census::SkippedPage;
use crate::device::{Screenful, Screenshot, ShownWord, VisitedPage};
use crate::render::progress::{Progress, note};
use crate::store::RunFolder;

/// Of more, an even sample is taken.
const MOST_SHOTS: usize = 100;
const MOST_BYTES: u64 = 64 * MEGABYTE;
/// Levels of subfolders.
const DEEPEST: usize = 3;
/// Wider than 32:9, an image is a whole page or a strip, and no screen.
const MOST_ASPECT: u32 = 4;

/// If not, the path is taken for a file of labels.
pub fn is_unlabelled(path: &Path) -> bool {
    path.is_dir() || is_named_as_image(path)
}

fn is_named_as_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    matches!(extension.to_str(), Some("png" | "jpg" | "jpeg" | "webp"))
}

/// With no `screen`, a point is a pixel.
pub fn read(paths: &[PathBuf], screen: Option<Screen>) -> Result<Sighting> {
    let files = sample(paths)?;
    let progress = Progress::new("Screenshots", files.len());
    let read_one = |file: &PathBuf| {
        let shot = shot_in(file);
        progress.advance();
        shot
    };
    let results: Vec<_> = files.par_iter().map(read_one).collect();

    let (mut shots, mut skipped) = (Vec::new(), Vec::new());
    let mut hashes = BTreeSet::new();
    for (file, result) in files.iter().zip(results) {
        let page = file.display().to_string();
        match result {
            Ok((size, shot)) if hashes.insert(sha256(&shot.screenshot.file)) => {
                shots.push((page, size, shot));
            }
            // An agent's log repeats a screen whenever a step changed nothing.
            Ok(_) => {}
            Err(error) => skipped.push(SkippedPage {
                page,
                reason: error.to_string(),
            }),
        }
    }
    let sizes = Vec::from_iter(shots.iter().map(|(_, size, _)| *size));
    let count = |size: &Size| sizes.iter().filter(|it| *it == size).count();
    let Some(&usual) = sizes.iter().max_by_key(|it| (count(it), it.area())) else {
        let first = &skipped[0];
        reject!(
            "no screenshot could be read ({}: {})",
            first.page,
            first.reason
        );
    };
    // The first image's size stands for the run's in its report.
    shots.sort_by_key(|(_, size, _)| *size != usual);

    let scale = screen.map_or(Ok(1.0), |screen| scale_of(usual, screen))?;
    let of_files = Screen::new(usual, (scale * 1000.0).round() as u32)?;
    // A max edge shrinks each by its own long edge, so sizes are taken in proportion to that.
    let seen = shots.into_iter().map(|(name, size, shot)| Seen {
        name,
        px_per_pt: of_files.scale() * f64::from(size.long_edge()) / f64::from(usual.long_edge()),
        visited: VisitedPage {
            screens: vec![shot],
            is_longer: false,
            troubles: Vec::new(),
        },
    });
    Ok(Sighting {
        screen: of_files,
        browser: None,
        is_in_pixels: screen.is_none(),
        seen: seen.collect(),
        skipped,
    })
}

/// The pixels to a point, in a screenshot that may lack the screen's bars, or have been scaled.
fn scale_of(shot: Size, screen: Screen) -> Result<f64> {
    let full = screen.pixels();
    let gain = |edge: fn(Size) -> u32| f64::from(edge(shot)) / f64::from(edge(full));
    let (long, short) = (gain(Size::long_edge), gain(Size::short_edge));
    if long == 1.0 || short == 1.0 {
        return Ok(screen.scale());
    }
    if (long / short - 1.0).abs() > 0.01 {
        reject!(
            "the screenshots are {shot}, which does not fit a screen of {screen} ({full} pixels); \
             give their own --screen, or none to work in pixels"
        );
    }
    Ok(screen.scale() * long)
}

fn sample(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            gather(path, DEEPEST, &mut files)?;
        } else {
            files.push(path.clone());
        }
    }
    let all = files.len();
    if all == 0 {
        let folder = paths[0].display();
        reject!("{folder} has no PNG, JPEG or WebP file; give a folder of screenshots");
    }
    if all <= MOST_SHOTS {
        return Ok(files);
    }
    note(&format!(
        "Of {all} screenshots, {MOST_SHOTS} are used, evenly spread by name."
    ));
    let chosen = (0..MOST_SHOTS).map(|place| files[place * all / MOST_SHOTS].clone());
    Ok(chosen.collect())
}

/// Passes over hidden files, links to folders, and our own runs.
fn gather(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    let entries = std::fs::read_dir(folder).at(folder)?.flatten();
    let shown = entries.filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
    for path in BTreeSet::from_iter(shown.map(|entry| entry.path())) {
        if path.is_file() && is_named_as_image(&path) {
            files.push(path);
        } else if depth > 0 && path.is_dir() && !path.is_symlink() && !RunFolder::holds_a_run(&path)
        {
            gather(&path, depth - 1, files)?;
        }
    }
    Ok(())
}

fn shot_in(file: &Path) -> Result<(Size, Screenful)> {
    let pixels = decode_upright(&read_limited(file, MOST_BYTES)?, false)?.pixels;
    let size = Size::new(pixels.width(), pixels.height());
    let is_a_strip = size.long_edge() > MOST_ASPECT * size.short_edge();
    let Some(screen) = Screen::new(size, 1000).ok().filter(|_| !is_a_strip) else {
        reject!("at {size} pixels it is no picture of a screen");
    };
    let shown = |word| ShownWord {
        word,
        font: None,
        text: None,
        is_new: true,
    };
    // Encoded anew, so that it is upright and opaque, and the run folder gets no metadata.
    let png = encode_png_quickly(&pixels).bytes.to_vec();
    let screenful = Screenful {
        screenshot: Screenshot::new(png, screen, 0.0).into(),
        words: find_words(&pixels).into_iter().map(shown).collect(),
        targets: Vec::new(),
    };
    Ok((size, screenful))
}
