//! What the browser's layout says is on a screenful. Lengths are in points.

use optotype_base::geom::{OnScreen, Rect};
use serde::Deserialize;
use serde_json::Value;

use crate::device::screenful::Target;

/// A thing that is seen again on another screenful has at least one of the same keys.
pub type Keys = [String; 2];

#[derive(Deserialize)]
pub struct Layout {
    pub words: Vec<LaidOutWord>,
    pub targets: Vec<LaidOutTarget>,
    /// All that is written on it, even in part. It has what fields hold, so it is never kept.
    pub prose: String,
    pub pictures: Vec<Picture>,
    /// Words and icons, which are not to be found again in the pixels.
    pub explained: Vec<Rect<OnScreen>>,
    frames: Vec<InnerFrame>,
    goes_on: bool,
    /// For each document, whether it has more to scroll to.
    #[serde(skip)]
    pub documents: Vec<(String, bool)>,
}

#[derive(Deserialize)]
pub struct LaidOutWord {
    pub keys: Keys,
    pub bounds: Rect<OnScreen>,
    pub baseline: f64,
    pub em: f64,
    pub is_bold: bool,
    pub font: String,
    pub characters: usize,
    pub text: Option<String>,
}

#[derive(Deserialize)]
pub struct LaidOutTarget {
    pub keys: Keys,
    pub target: Target,
}

/// Anything whose text, if it has any, is only in the pixels.
#[derive(Deserialize)]
pub struct Picture {
    pub key: String,
    pub bounds: Rect<OnScreen>,
    /// The part that is on the screen.
    pub seen: Rect<OnScreen>,
}

#[derive(Deserialize)]
pub struct InnerFrame {
    /// Only the survey reads it.
    pub placement: Value,
    pub picture: Picture,
}

impl Layout {
    /// Keys are unique only within a document until they have its name.
    pub fn belongs_to(&mut self, document: &str) {
        let of_words = self.words.iter_mut().flat_map(|it| &mut it.keys);
        let of_targets = self.targets.iter_mut().flat_map(|it| &mut it.keys);
        let of_pictures = self.pictures.iter_mut().map(|it| &mut it.key);
        let of_frames = self.frames.iter_mut().map(|it| &mut it.picture.key);
        for key in of_words
            .chain(of_targets)
            .chain(of_pictures)
            .chain(of_frames)
        {
            key.insert_str(0, document);
        }
        self.documents.push((document.to_owned(), self.goes_on));
    }

    pub fn take_frames(&mut self) -> std::vec::IntoIter<InnerFrame> {
        std::mem::take(&mut self.frames).into_iter()
    }

    /// Of its words, and then of its targets.
    pub fn boxes(&self) -> Vec<Rect<OnScreen>> {
        let of_targets = self.targets.iter().map(|it| it.target.boxes[0]);
        self.words
            .iter()
            .map(|it| it.bounds)
            .chain(of_targets)
            .collect()
    }

    /// `is_kept` is in the order of [`Self::boxes`].
    pub fn keep(&mut self, is_kept: Vec<bool>) {
        let mut is_kept = is_kept.into_iter();
        self.words.retain(|_| is_kept.next() == Some(true));
        self.targets.retain(|_| is_kept.next() == Some(true));
    }

    pub fn add(&mut self, frame: Self) {
        self.words.extend(frame.words);
        self.targets.extend(frame.targets);
        self.prose = format!("{} {}", self.prose, frame.prose);
        self.pictures.extend(frame.pictures);
        self.explained.extend(frame.explained);
        self.documents.extend(frame.documents);
    }
}
