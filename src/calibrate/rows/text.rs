//! An app's text by size and by contrast, and the size that a model needs to read.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Less than this share of the characters may be smaller than the need, as a rule.
const REAL_SHARE: f64 = 0.05;
/// About eight words. Fewer are a mark or a few badges, however little else there is.
const FEWEST_CHARACTERS: usize = 40;
/// Estimates of one size mostly lie within this factor of it.
const SCATTER: f64 = 1.12;
/// WCAG's highest level. Text is no easier to read for having more.
const AMPLE_CONTRAST: f64 = 7.0;

/// A word, or a run of words on one line.
#[derive(Clone, Debug, Default)]
pub struct CountedText {
    pub pt: f64,
    pub characters: usize,
    /// Its size was found in the pixels, and not given by a browser.
    pub is_estimate: bool,
    /// WCAG's ratio.
    pub contrast: Option<f64>,
    pub font: Option<String>,
    pub words: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextSize {
    pub pt: f64,
    pub texts: usize,
    /// 0 where a run did not count them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub characters: usize,
    /// No browser gave this size. It is the middle of like estimates.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_estimate: bool,
    pub fonts: BTreeSet<String>,
    /// WCAG's ratio; `None` if all of it lies over pictures.
    pub least_contrast: Option<f64>,
    pub example: String,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// One page's text, which a baseline holds it to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageText {
    /// The need, if this were the only page.
    pub need_pt: f64,
    /// Some of its sizes are estimates.
    pub has_estimates: bool,
    /// Pairs of a size and its characters, smallest first.
    pub sizes: Vec<(f64, usize)>,
    /// Pairs of a contrast and its characters, faintest first. Any over 7 counts as 7.
    pub contrasts: Vec<(f64, usize)>,
}

impl PageText {
    /// `None` for a page with no text.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a CountedText> + Clone) -> Option<Self> {
        let sizes = text_sizes(texts.clone());
        let mut contrasts: BTreeMap<u64, usize> = BTreeMap::new();
        for text in texts {
            if let Some(ratio) = text.contrast {
                *contrasts
                    .entry(in_tenths(ratio.min(AMPLE_CONTRAST)))
                    .or_default() += text.characters;
            }
        }
        let in_ratios = |(tenths, characters)| (tenths as f64 / 10.0, characters);
        Some(Self {
            need_pt: needed_size(&sizes)?,
            has_estimates: sizes.iter().any(|size| size.is_estimate),
            sizes: sizes.iter().map(|it| (it.pt, it.characters)).collect(),
            contrasts: contrasts.into_iter().map(in_ratios).collect(),
        })
    }
}

fn in_tenths(value: f64) -> u64 {
    (value * 10.0).round() as u64
}

/// By size in tenths of a point.
type BySize<'a> = BTreeMap<u64, Vec<&'a CountedText>>;

/// Smallest first. A browser's sizes are kept as they are. An estimate joins the nearest of them
/// if one is close, and the rest are gathered round their commonest values.
pub fn text_sizes<'a>(texts: impl IntoIterator<Item = &'a CountedText>) -> Vec<TextSize> {
    let (mut given, mut estimated) = (BySize::new(), BySize::new());
    for text in texts {
        let sizes = if text.is_estimate {
            &mut estimated
        } else {
            &mut given
        };
        sizes.entry(in_tenths(text.pt)).or_default().push(text);
    }
    let mut sizes = given.clone();
    estimated.retain(|&size, texts| {
        let close = given.keys().filter(|&&other| are_close(size, other));
        let nearest = close.min_by_key(|other| other.abs_diff(size));
        if let Some(&nearest) = nearest {
            sizes.entry(nearest).or_default().append(texts);
        }
        nearest.is_none()
    });
    while let Some((middle, texts)) = take_densest(&mut estimated) {
        sizes.entry(middle).or_default().extend(texts);
    }
    sizes.into_iter().map(of_one_size).collect()
}

fn are_close(one: u64, other: u64) -> bool {
    one.max(other) as f64 <= SCATTER * one.min(other) as f64
}

/// Removes the close sizes that hold most characters between them, and gives their median.
fn take_densest<'a>(sizes: &mut BySize<'a>) -> Option<(u64, Vec<&'a CountedText>)> {
    let weight = |texts: &Vec<&CountedText>| texts.iter().map(|it| it.characters).sum::<usize>();
    let weights = Vec::from_iter(sizes.iter().map(|(&size, texts)| (size, weight(texts))));
    let around = |centre: u64| weights.iter().filter(move |it| are_close(it.0, centre));
    let held_around = |centre| around(centre).map(|it| it.1).sum::<usize>();
    let &(centre, _) = weights.iter().max_by_key(|it| (held_around(it.0), it.1))?;

    let (all, mut so_far) = (held_around(centre), 0);
    let &(median, _) = around(centre).find(|(_, characters)| {
        so_far += characters;
        2 * so_far >= all
    })?;
    let taken = sizes.extract_if(.., |&size, _| are_close(size, median));
    Some((median, taken.flat_map(|(_, texts)| texts).collect()))
}

fn of_one_size((tenths, texts): (u64, Vec<&CountedText>)) -> TextSize {
    let least_contrast = texts.iter().filter_map(|it| it.contrast).reduce(f64::min);
    let example = texts.iter().find_map(|it| it.words.clone());
    TextSize {
        pt: tenths as f64 / 10.0,
        texts: texts.len(),
        characters: texts.iter().map(|it| it.characters).sum(),
        is_estimate: texts.iter().all(|it| it.is_estimate),
        fonts: texts.iter().filter_map(|it| it.font.clone()).collect(),
        least_contrast: least_contrast.map(|ratio| in_tenths(ratio) as f64 / 10.0),
        example: example.unwrap_or_default(),
    }
}

pub fn characters_in<'a>(sizes: impl IntoIterator<Item = &'a TextSize>) -> usize {
    sizes.into_iter().map(|size| size.characters).sum()
}

/// The smallest size that has 40 characters, and with those under it a twentieth of them all.
/// Failing that, the commonest. `None` if no characters were counted.
pub fn needed_size(sizes: &[TextSize]) -> Option<f64> {
    let all = characters_in(sizes);
    let mut so_far = 0;
    let real = sizes.iter().find(|size| {
        so_far += size.characters;
        size.characters >= FEWEST_CHARACTERS && so_far as f64 >= REAL_SHARE * all as f64
    });
    let commonest = sizes.iter().rev().max_by_key(|size| size.characters);
    real.or(commonest).filter(|_| all > 0).map(|size| size.pt)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(is_estimate: bool, sizes: &[(f64, usize)]) -> Vec<CountedText> {
        let text = |&(pt, characters)| CountedText {
            pt,
            characters,
            is_estimate,
            ..CountedText::default()
        };
        sizes.iter().map(text).collect()
    }

    fn need_of(sizes: &[(f64, usize)]) -> Option<f64> {
        needed_size(&text_sizes(&texts(false, sizes)))
    }

    #[test]
    fn a_mark_or_a_few_badges_are_not_the_need() {
        assert_eq!(need_of(&[(6.0, 2), (16.0, 600), (32.0, 4)]), Some(16.0));
        assert_eq!(need_of(&[(9.0, 8), (14.0, 60)]), Some(14.0));
        assert_eq!(need_of(&[(9.0, 45), (14.0, 2000)]), Some(14.0));
        assert_eq!(need_of(&[(9.0, 3), (14.0, 20), (20.0, 9)]), Some(14.0));
    }

    #[test]
    fn small_sizes_that_are_a_twentieth_between_them_are_the_need() {
        assert_eq!(need_of(&[(10.0, 60), (11.0, 60), (16.0, 1880)]), Some(11.0));
    }

    #[test]
    fn estimates_that_scatter_round_two_sizes_are_counted_as_those() {
        let small = [
            (11.1, 90),
            (11.7, 150),
            (12.0, 300),
            (12.4, 150),
            (13.0, 90),
        ];
        let large = [(17.0, 50), (18.0, 100), (19.0, 50)];
        let sizes = text_sizes(&texts(true, &[&small[..], &large].concat()));
        let found = Vec::from_iter(sizes.iter().map(|it| (it.pt, it.characters)));
        assert_eq!(found, [(12.0, 780), (18.0, 200)]);
    }

    #[test]
    fn an_estimate_joins_a_close_size_that_the_browser_gave() {
        let given = texts(false, &[(13.0, 10), (14.0, 10)]);
        let estimated = texts(true, &[(9.0, 5), (12.2, 50)]);
        let sizes = text_sizes(given.iter().chain(&estimated));
        let found = Vec::from_iter(
            sizes
                .iter()
                .map(|it| (it.pt, it.characters, it.is_estimate)),
        );
        assert_eq!(
            found,
            [(9.0, 5, true), (13.0, 60, false), (14.0, 10, false)]
        );
    }
}
