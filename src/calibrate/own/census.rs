//! Loads each of a user's pages once, and counts its text and its targets.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{Error, Result, reject};
use optotype_base::pattern;
use reqwest::Url;

use super::items::named_targets;
use super::schedule::View;
use crate::calibrate::rows::census::{
    Census, MeasuredPage, Screenful, SkippedPage, TargetSize, TextSize,
};
use crate::calibrate::rows::item::size_class;
use crate::device::{Target, Text, Visitor};
use crate::render::progress::Progress;

const MOST_PAGES: usize = 100;

/// A file or a folder if there is one of that name, and otherwise a web address.
pub fn url_of(page: &str) -> Result<String> {
    let path = Path::new(page);
    let file = if path.is_dir() {
        &path.join("index.html")
    } else {
        path
    };
    if let Ok(file) = file.canonicalize()
        && let Ok(url) = Url::from_file_path(file)
    {
        return Ok(url.into());
    }
    if pattern!(r"^(?i)(https?|file)://").is_match(page) {
        Ok(page.to_owned())
    } else if pattern!(r"^(localhost|[\w.-]+:\d+)(/|$)").is_match(page) {
        Ok(format!("http://{page}"))
    } else {
        reject!("there is no such file, and an address starts with http:// or https://")
    }
}

struct Counted {
    page: MeasuredPage,
    texts: Vec<Text>,
    target_sizes: Vec<f64>,
    /// Each with its screenful.
    named: Vec<(usize, Target)>,
}

/// The census, and every target that a question can name.
pub fn take(visitor: &mut Visitor, pages: &[String]) -> Result<(Census, Vec<(View, Target)>)> {
    if pages.len() > MOST_PAGES {
        reject!("that is more than {MOST_PAGES} pages; give a sample of them");
    }
    let progress = Progress::new("Pages", pages.len());
    let mut counted = Vec::new();
    let mut skipped = Vec::new();
    for page in pages {
        match count(visitor, page) {
            Ok(page) => counted.push(page),
            Err(error) => {
                if matches!(error, Error::Unavailable(_)) {
                    visitor.restart()?;
                }
                skipped.push(SkippedPage {
                    page: page.clone(),
                    reason: error.to_string(),
                });
            }
        }
        progress.advance();
    }
    if counted.is_empty() {
        let reasons = skipped
            .iter()
            .map(|it| format!("{}: {}", it.page, it.reason));
        reject!(
            "no page could be measured ({}); give pages that load and show text",
            Vec::from_iter(reasons).join("; ")
        );
    }
    let mut named = Vec::new();
    for (page, counted) in counted.iter_mut().enumerate() {
        let in_view = |(screen, target)| (View { page, screen }, target);
        named.extend(counted.named.drain(..).map(in_view));
    }
    Ok((summed_up(counted, skipped), named))
}

fn count(visitor: &mut Visitor, page: &str) -> Result<Counted> {
    let about = visitor.open(&url_of(page)?)?;
    let mut texts = Vec::new();
    let mut target_sizes = Vec::new();
    let mut screens = Vec::new();
    let mut all_named = Vec::new();
    for screen in 0..about.screens {
        visitor.scroll_to(screen)?;
        let targets = visitor.targets()?;
        let named = named_targets(&targets);
        all_named.extend(named.iter().map(|&it| (screen, targets[it].clone())));
        let tally = visitor.tally()?;
        texts.extend(tally.texts);
        target_sizes.extend(tally.target_sizes);
        screens.push(Screenful {
            testable_pt: tally.testable,
            named_targets: named.len(),
            toggles: named
                .iter()
                .filter(|&&it| targets[it].is_on.is_some())
                .count(),
        });
    }
    if screens.iter().all(|screen| screen.testable_pt.is_empty()) {
        reject!("it shows no text to measure; text in a canvas, a picture or a frame is not seen");
    }
    Ok(Counted {
        page: MeasuredPage {
            page: page.to_owned(),
            smallest_text_pt: texts.iter().map(|text| text.pt).fold(f64::MAX, f64::min),
            texts: texts.len(),
            targets: target_sizes.len(),
            screens,
            is_longer: about.is_longer,
            text: None,
        },
        texts,
        target_sizes,
        named: all_named,
    })
}

fn summed_up(counted: Vec<Counted>, skipped: Vec<SkippedPage>) -> Census {
    let mut texts: Vec<&Text> = counted.iter().flat_map(|page| &page.texts).collect();
    texts.sort_by(|one, other| one.pt.total_cmp(&other.pt));
    let text_sizes: Vec<TextSize> = texts
        .chunk_by(|one, other| one.pt == other.pt)
        .map(of_one_size)
        .collect();

    let targets = || {
        counted
            .iter()
            .flat_map(|page| page.target_sizes.iter().copied())
    };
    let mut classes = BTreeMap::new();
    for size in targets() {
        *classes.entry(size_class(size, "pt")).or_default() += 1;
    }
    Census {
        smallest_text_pt: text_sizes[0].pt,
        smallest_target_pt: targets().reduce(f64::min),
        text_sizes,
        target_sizes: classes
            .into_iter()
            .map(|((_, size), targets)| TargetSize { size, targets })
            .collect(),
        measured: counted.into_iter().map(|counted| counted.page).collect(),
        skipped,
        is_of_files: false,
        is_in_pixels: false,
    }
}

fn of_one_size(texts: &[&Text]) -> TextSize {
    let contrasts = texts.iter().filter_map(|text| text.contrast);
    TextSize {
        pt: texts[0].pt,
        texts: texts.len(),
        characters: 0,
        is_estimate: false,
        fonts: texts.iter().map(|text| text.font.clone()).collect(),
        least_contrast: contrasts
            .reduce(f64::min)
            .map(|ratio| (ratio * 10.0).round() / 10.0),
        example: texts[0].words.clone(),
    }
}
