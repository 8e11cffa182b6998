//! What a chart shows: alphabet, sizes, font and colours.

use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{folder_of, sha256};
use optotype_base::format::SPEC;
use optotype_base::keywords;
use serde::Deserialize;

use super::colour::{Colour, ink_for};
use super::font::{Font, Weight};
use super::likeness;

keywords! {
    pub enum Alphabet {
        Digits = "digits",
        Letters = "letters",
        Mixed = "mixed",
        Cjk = "cjk",
        LookAlikes = "look-alikes" | "look_alikes" | "lookalikes",
    }
}

impl Alphabet {
    /// But for `LookAlikes`, characters that differ only by size, or not at all in some fonts, are
    /// left out.
    pub fn characters(self) -> &'static str {
        match self {
            Self::Digits => "23456789",
            Self::Letters => "BCDFGHJKLMNPRSTVXZ",
            Self::Mixed => "23456789ABDEFGHJLMNRTYabdefghmnqrt",
            Self::LookAlikes => "0O1lIrnm",
            Self::Cjk => {
                "人大中国日月山川木本水火金土天年生子学小上下左右東西南北雨電車門間時文字名花空気"
            }
        }
    }
}

keywords! {
    enum Theme {
        Light = "light",
        Dark = "dark",
    }
}

keywords! {
    enum Background {
        Plain = "plain",
        Busy = "busy",
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SpecFile {
    #[serde(rename = "format")]
    _format: u32,
    name: String,
    alphabet: Alphabet,
    characters: Option<String>,
    length: usize,
    sizes: Vec<f64>,
    need_strings: usize,
    font: Option<String>,
    weight: Weight,
    contrast: Option<f64>,
    theme: Option<Theme>,
    ink: Option<Colour>,
    paper: Option<Colour>,
    background: Background,
}

impl Default for SpecFile {
    fn default() -> Self {
        Self {
            _format: 1,
            name: "custom".into(),
            alphabet: Alphabet::Digits,
            characters: None,
            length: 5,
            sizes: vec![26.0, 20.0, 16.0, 13.0, 11.0, 8.0, 6.0],
            need_strings: 3,
            font: None,
            weight: Weight::Regular,
            contrast: None,
            theme: None,
            ink: None,
            paper: None,
            background: Background::Plain,
        }
    }
}

impl SpecFile {
    /// Sorted, and each once.
    fn checked_characters(&self) -> Result<Vec<char>> {
        let listed = self.characters.as_deref();
        let mut characters: Vec<char> = listed
            .unwrap_or(self.alphabet.characters())
            .chars()
            .collect();
        characters.sort_unstable();
        characters.dedup();
        let all_plain = characters.iter().copied().all(char::is_alphanumeric);
        if characters.len() > 200 || !all_plain {
            reject!(
                "`characters` must be at most 200 letters and digits, with no spaces or punctuation"
            );
        }
        if !(3..=12).contains(&self.length) || can_be_guessed(characters.len(), self.length) {
            reject!(
                "`length` must be from 3 to 12, and give at least 4,096 possible strings \
                 so that none can be guessed"
            );
        }
        Ok(characters)
    }

    /// Largest first.
    fn checked_sizes(&self) -> Result<Vec<f64>> {
        let mut sizes = self
            .sizes
            .iter()
            .map(|&size| checked_size(size, "sizes"))
            .collect::<Result<Vec<_>>>()?;
        sizes.sort_by(|a, b| b.total_cmp(a));
        if !(3..=24).contains(&sizes.len()) || sizes.first() == sizes.last() {
            reject!("`sizes` must list 3 to 24 sizes in points, not all the same");
        }
        Ok(sizes)
    }

    fn checked_ink_and_paper(&self) -> Result<(Colour, Colour)> {
        let has_grey_keys = self.contrast.is_some() || self.theme.is_some();
        match (self.ink, self.paper) {
            (None, None) => self.checked_greys(),
            (Some(ink), Some(paper)) if ink != paper && !has_grey_keys => Ok((ink, paper)),
            _ => reject!(
                "give `ink` and `paper` together, as two different colours, \
                 and leave out `contrast` and `theme`"
            ),
        }
    }

    fn checked_greys(&self) -> Result<(Colour, Colour)> {
        let contrast = self.contrast.unwrap_or(21.0);
        if !(1.1..=21.0).contains(&contrast) {
            reject!("`contrast` is a WCAG ratio; use 1.1 to 21");
        }
        let paper = match self.theme.unwrap_or(Theme::Light) {
            Theme::Light => 255,
            Theme::Dark => 0,
        };
        Ok((Colour::grey(ink_for(paper, contrast)), Colour::grey(paper)))
    }

    fn checked_font(&self, folder: &Path, characters: &[char]) -> Result<Font> {
        let name = self.font_name();
        let font = Font::load(name, self.weight, folder)?;
        let missing: String = characters
            .iter()
            .filter(|&&character| !font.can_draw(character))
            .collect();
        if !missing.is_empty() {
            reject!(
                "the font `{name}` has no glyphs for {missing}; \
                 choose a font that has them, or another alphabet"
            );
        }
        Ok(font)
    }

    fn font_name(&self) -> &str {
        match &self.font {
            Some(name) => name,
            None if self.alphabet == Alphabet::Cjk => "noto-sans-cjk",
            None => "inter",
        }
    }

    /// The font without its folder, and its weight.
    fn font_label(&self) -> String {
        let name = self.font_name();
        let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
        match self.weight {
            Weight::Bold => format!("{file_name} bold"),
            Weight::Regular => file_name.to_owned(),
        }
    }
}

/// A chart's design, checked and with its font loaded.
#[derive(Clone, Debug)]
pub struct Spec {
    pub name: String,
    pub characters: Vec<char>,
    /// An `r` always comes with an `n`, which together look like an `m`.
    pub(super) pairs_r_with_n: bool,
    pub length: usize,
    pub sizes: Vec<f64>,
    pub need_strings: usize,
    pub font: Font,
    /// The font and weight, for reports.
    pub font_name: String,
    pub ink: Colour,
    pub paper: Colour,
    pub busy: bool,
    /// 24 bits of a hash of all that affects the pixels. It goes in the chart's code.
    pub id: u32,
}

impl Spec {
    /// A built-in spec by name, such as `digits`, or a TOML file.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let path = Path::new(name_or_path);
        let built_in = built_in_files().find(|file| file.name.eq_ignore_ascii_case(name_or_path));
        if let Some(file) = built_in {
            return Self::check(file, path);
        }
        if !path.exists() {
            reject!(
                "unknown spec `{name_or_path}`; give a TOML file or one of: {}",
                Self::built_in_names().join(", ")
            );
        }
        Self::check(SPEC.read_toml(path)?, folder_of(path)).at(path)
    }

    pub fn built_in_names() -> Vec<String> {
        built_in_files().map(|file| file.name).collect()
    }

    pub fn built_in_with_id(id: u32) -> Option<Self> {
        built_in_files()
            .filter_map(|file| Self::check(file, Path::new("")).ok())
            .find(|spec| spec.id == id)
    }

    /// The sets of characters that its font draws alike, which no reader can be asked to tell apart.
    pub fn drawn_alike(&self) -> Result<Vec<String>> {
        let sets = likeness::drawn_alike(&self.font, &self.characters);
        let twins = sets.iter().flat_map(|set| set.chars().skip(1));
        let repeated = twins.filter(|twin| self.characters.contains(twin)).count();
        if can_be_guessed(self.characters.len() - repeated, self.length) {
            reject!(
                "the font `{}` draws these characters alike: {}. That leaves fewer than 4,096 \
                 strings that look different; add characters, raise `length`, or choose another font",
                self.font_name,
                sets.join(", ")
            );
        }
        Ok(sets)
    }

    fn check(file: SpecFile, folder: &Path) -> Result<Self> {
        let characters = file.checked_characters()?;
        let sizes = file.checked_sizes()?;
        if !(2..=8).contains(&file.need_strings) {
            reject!("`need_strings` must be from 2 to 8");
        }
        let (ink, paper) = file.checked_ink_and_paper()?;
        let mut spec = Self {
            pairs_r_with_n: file.alphabet == Alphabet::LookAlikes && file.characters.is_none(),
            font: file.checked_font(folder, &characters)?,
            font_name: file.font_label(),
            name: file.name,
            length: file.length,
            need_strings: file.need_strings,
            characters,
            sizes,
            ink,
            paper,
            busy: file.background == Background::Busy,
            id: 0,
        };
        spec.id = spec.hash_of_design();
        Ok(spec)
    }

    /// Stored charts name their spec by this, so what is hashed never changes.
    fn hash_of_design(&self) -> u32 {
        let tenths: Vec<String> = self
            .sizes
            .iter()
            .map(|size| format!("{:.0}", size * 10.0))
            .collect();
        let written = |colour: Colour| match colour.grey_level() {
            Some(level) => level.to_string(),
            None => colour.to_string(),
        };
        let mut design = vec![
            String::from_iter(&self.characters),
            self.length.to_string(),
            tenths.join(","),
            self.need_strings.to_string(),
            written(self.ink),
            written(self.paper),
            self.busy.to_string(),
            sha256(self.font.bytes()),
        ];
        if self.pairs_r_with_n {
            design.push("rn".into());
        }
        let hash = sha256(design.join("|"));
        u32::from_str_radix(&hash[..6], 16).expect("a hash is hexadecimal")
    }
}

fn can_be_guessed(characters: usize, length: usize) -> bool {
    (characters as f64).powi(length as i32) < 4096.0
}

fn built_in_files() -> impl Iterator<Item = SpecFile> {
    optotype_targets::CHART_SPECS
        .iter()
        .map(|(_, text)| SPEC.parse_toml(text).expect("built-in specs parse"))
}

/// A text size that a chart's code can hold exactly.
pub(super) fn checked_size(pt: f64, what: &str) -> Result<f64> {
    let tenths = (pt * 10.0).round();
    if !(2.0..=100.0).contains(&pt) || (pt * 10.0 - tenths).abs() > 1e-6 {
        reject!("`{what}` holds {pt}; a text size must be from 2 to 100 pt, in steps of 0.1");
    }
    Ok(tenths / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_spec_is_the_default_and_every_built_in_has_its_own_id() {
        let empty = Spec::check(SpecFile::default(), Path::new("")).unwrap();
        assert_eq!(empty.id, Spec::load("digits").unwrap().id);
        for name in Spec::built_in_names() {
            let id = Spec::load(&name).unwrap().id;
            assert_eq!(Spec::built_in_with_id(id).unwrap().name, name);
        }
    }
}
