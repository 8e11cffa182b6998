//! Counts the text and the targets of a user's pages or screenshots.

use std::collections::BTreeMap;

use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;
use rayon::prelude::*;

use super::sheet::Sheet;
use crate::calibrate::rows::census::{Census, MeasuredPage, Screenful, SkippedPage, TargetSize};
use crate::calibrate::rows::item::size_class;
use crate::calibrate::rows::text::{CountedText, PageText, text_sizes};
use crate::device::VisitedPage;

/// What was on the screen, whether a browser showed it or files did.
pub struct Sighting {
    pub screen: Screen,
    /// `None` for files.
    pub browser: Option<String>,
    pub is_in_pixels: bool,
    pub seen: Vec<Seen>,
    pub skipped: Vec<SkippedPage>,
}

/// A page, or one file.
pub struct Seen {
    pub name: String,
    pub px_per_pt: f64,
    pub visited: VisitedPage,
}

impl Seen {
    fn texts(&self) -> Vec<CountedText> {
        let words = self.visited.screens.iter().flat_map(|it| &it.words);
        let counted = words.filter(|it| it.is_new).map(|shown| CountedText {
            pt: shown.word.em_px / self.px_per_pt,
            characters: shown.word.characters,
            is_estimate: shown.word.is_estimate,
            contrast: Some(contrast(shown.word.ink, shown.word.paper)),
            font: shown.font.clone(),
            words: shown.text.clone(),
        });
        counted.collect()
    }

    fn target_sizes(&self) -> impl Iterator<Item = f64> {
        let targets = self.visited.screens.iter().flat_map(|it| &it.targets);
        targets.filter(|it| it.is_new).map(|it| it.size_pt)
    }

    /// Its screenfuls are added once the sizes are known. `None` if it shows no text.
    fn measured(&self, texts: &[CountedText]) -> Option<MeasuredPage> {
        let text = PageText::of(texts)?;
        Some(MeasuredPage {
            page: self.name.clone(),
            smallest_text_pt: text.sizes[0].0,
            texts: texts.len(),
            targets: self.target_sizes().count(),
            screens: Vec::new(),
            is_longer: self.visited.is_longer,
            text: Some(text),
            troubles: self.visited.troubles.clone(),
        })
    }
}

/// The census, and the screenfuls of each page that it measured.
pub fn take(sighting: Sighting) -> Result<(Census, Vec<Vec<Sheet>>)> {
    let mut skipped = sighting.skipped;
    let (mut seen, mut measured, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for page in sighting.seen {
        let of_page = page.texts();
        match page.measured(&of_page) {
            Some(counted) => {
                measured.push(counted);
                texts.extend(of_page);
                seen.push(page);
            }
            None => skipped.push(SkippedPage {
                page: page.name,
                reason: "it shows no text".into(),
            }),
        }
    }
    let is_of_files = sighting.browser.is_none();
    if seen.is_empty() {
        let reasons = (skipped.iter().take(5)).map(|it| format!("{}: {}", it.page, it.reason));
        let reasons = Vec::from_iter(reasons).join("; ");
        let noun = if is_of_files { "screenshot" } else { "page" };
        reject!("no {noun} could be measured ({reasons}); give {noun}s that show text");
    }
    let text_sizes = text_sizes(&texts);
    let targets = Vec::from_iter(seen.iter().flat_map(Seen::target_sizes));
    let mut census = Census {
        smallest_text_pt: text_sizes[0].pt,
        smallest_target_pt: targets.iter().copied().reduce(f64::min),
        text_sizes,
        target_sizes: by_class(&targets),
        measured,
        skipped,
        is_of_files,
        is_in_pixels: sighting.is_in_pixels,
    };

    let size_of = |pt| census.size_near(pt).map_or(pt, |size| size.pt);
    let sheets_of = |page: Seen| {
        let screens = page.visited.screens.into_iter();
        Result::from_iter(screens.map(|it| Sheet::of(it, page.px_per_pt, size_of)))
    };
    let sheets: Vec<Vec<Sheet>> = seen.into_par_iter().map(sheets_of).collect::<Result<_>>()?;
    for (page, sheets) in census.measured.iter_mut().zip(&sheets) {
        page.screens = sheets.iter().map(summary_of).collect();
    }
    Ok((census, sheets))
}

fn summary_of(sheet: &Sheet) -> Screenful {
    let named = || sheet.targets.iter().filter(|it| !it.name.is_empty());
    Screenful {
        testable_pt: sheet.host_sizes(),
        named_targets: named().count(),
        toggles: named().filter(|it| it.is_on.is_some()).count(),
    }
}

fn by_class(sizes: &[f64]) -> Vec<TargetSize> {
    let mut classes = BTreeMap::new();
    for &size in sizes {
        *classes.entry(size_class(size, "pt")).or_default() += 1;
    }
    let class = |((_, size), targets)| TargetSize { size, targets };
    classes.into_iter().map(class).collect()
}

/// WCAG's ratio.
fn contrast(ink: [u8; 3], paper: [u8; 3]) -> f64 {
    let linear = |level: u8| match f64::from(level) / 255.0 {
        share @ ..=0.04045 => share / 12.92,
        share => ((share + 0.055) / 1.055).powf(2.4),
    };
    let [one, other] = [ink, paper].map(|colour| {
        let [red, green, blue] = colour.map(linear);
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    });
    one.max(other) / one.min(other)
}
