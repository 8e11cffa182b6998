//! A font's size, from how far its letters rise above their baseline.

use crate::shape::{Letter, Shape, quantile};

// Heights in ems. Common faces are within a tenth of these.
const ASCENDER: f32 = 0.75;
const CAPITAL: f32 = 0.72;
const LOWER_CASE: f32 = 0.53;
const IDEOGRAPH: f32 = 0.92;
const IDEOGRAPH_BELOW_BASELINE: f32 = 0.08;

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    /// Taken for capitals or digits, though it could be a word such as "menu".
    OneHeight,
    LowerCase,
    Ideographs,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub baseline: f32,
    pub em: f32,
    pub evidence: Evidence,
    /// How many letters stand on the baseline.
    pub standing: usize,
}

impl Size {
    pub fn of(shapes: &[&Shape]) -> Option<Self> {
        let letters: Vec<Letter> = shapes
            .iter()
            .flat_map(|shape| &shape.letters)
            .copied()
            .collect();
        let intricate: usize = shapes.iter().map(|shape| shape.intricate_columns).sum();
        let columns: i32 = shapes.iter().map(|shape| shape.bounds.width()).sum();
        let may_be_ideographs = 12 * intricate > columns as usize;
        may_be_ideographs
            .then(|| Self::of_ideographs(&letters))
            .flatten()
            .or_else(|| Self::of_letters(&letters))
    }

    /// `None` unless most of them fill the line's height, which a word with many a "g" does not.
    fn of_ideographs(letters: &[Letter]) -> Option<Self> {
        let top = quantile(letters.iter().map(|letter| letter.top), 0.15)?;
        let bottom = quantile(letters.iter().map(|letter| letter.bottom), 0.85)?;
        let em = (bottom - top) / IDEOGRAPH;
        (quantile(letters.iter().map(Letter::height), 0.6)? > 0.8 * em).then_some(Self {
            baseline: bottom - IDEOGRAPH_BELOW_BASELINE * em,
            em,
            evidence: Evidence::Ideographs,
            standing: letters.len(),
        })
    }

    fn of_letters(letters: &[Letter]) -> Option<Self> {
        let usual = quantile(letters.iter().map(Letter::height), 0.75)?;
        let slack = slack(usual);
        let letters = letters
            .iter()
            .filter(|letter| letter.height() > 0.5 * usual);
        let baseline = baseline(letters.clone().map(|letter| letter.bottom).collect(), slack)?;
        let rise = |letter: &Letter| baseline - letter.top;
        let standing = letters
            .clone()
            .filter(|letter| (letter.bottom - baseline).abs() <= slack);
        // Brackets and "$" rise above the ascenders, but they also hang below the baseline.
        let highest = quantile(standing.clone().map(rise), 0.97)?;
        let tall = quantile(
            standing
                .clone()
                .map(rise)
                .filter(|&rise| rise > 0.87 * highest),
            0.5,
        )?;
        let rises = letters
            .clone()
            .filter(|letter| letter.bottom >= baseline - slack)
            .map(rise);
        let short = quantile(
            rises.filter(|rise| (0.55..0.86).contains(&(rise / tall))),
            0.4,
        );
        let is_descender = |letter: &Letter| {
            letter.bottom - baseline > 0.3 * tall && (rise(letter) - tall).abs() <= slack
        };
        let (em, evidence) = match short {
            Some(short) => (
                (tall + short) / (ASCENDER + LOWER_CASE),
                Evidence::LowerCase,
            ),
            None if letters.clone().any(is_descender) => (tall / LOWER_CASE, Evidence::LowerCase),
            None => (tall / CAPITAL, Evidence::OneHeight),
        };
        Some(Self {
            baseline,
            em,
            evidence,
            standing: standing.count(),
        })
    }

    /// Whether `letter` is placed as a letter of this size would be.
    pub fn fits(&self, letter: &Letter) -> bool {
        let rise = (self.baseline - letter.top) / self.em;
        let drop = letter.bottom - self.baseline;
        if self.evidence == Evidence::Ideographs {
            return rise < 1.0 && drop < 0.3 * self.em;
        }
        (0.42..0.88).contains(&rise) && (-slack(CAPITAL * self.em)..0.3 * self.em).contains(&drop)
    }
}

/// How far from the baseline a letter of this height may end.
pub fn slack(height: f32) -> f32 {
    0.5 + 0.04 * height
}

/// The level that most of `bottoms` share. Descenders hang below it, so the higher level is preferred.
fn baseline(mut bottoms: Vec<f32>, slack: f32) -> Option<f32> {
    bottoms.sort_by(f32::total_cmp);
    let level = |first: usize| {
        let end = bottoms.partition_point(|&bottom| bottom <= bottoms[first] + slack);
        &bottoms[first..end]
    };
    let most = (0..bottoms.len()).map(|first| level(first).len()).max()?;
    let chosen = (0..bottoms.len())
        .map(level)
        .find(|level| 3 * level.len() >= 2 * most)?;
    Some(chosen[chosen.len() / 2])
}
