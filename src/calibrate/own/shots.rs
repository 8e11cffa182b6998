//! A user's labelled screenshots, and the questions that their labels make.

use std::collections::BTreeMap;
use std::path::PathBuf;

use optotype_base::error::{AtPath, Result};
use optotype_base::files::{read_limited, sha256};
use optotype_base::geom::{Captured, Size};
use optotype_base::seeded::Draws;
use optotype_image::{MAX_FILE_BYTES, decode_upright};
use serde_json::json;

use super::deal::deal;
use super::labels::{BoxForm, Label, read_labels};
use super::scene::Scene;
use crate::calibrate::rows::item::{Item, PointForm, Truth};
use crate::calibrate::rows::turn::{Hand, Turn};
use crate::calibrate::rows::{Measure, OwnShots, Question, Setup};
use crate::editions::Edition;

#[derive(Default)]
pub struct ShotChoice {
    pub labels: Vec<PathBuf>,
    /// Folders and images, which have no labels.
    pub unlabelled: Vec<PathBuf>,
    pub form: Option<BoxForm>,
    pub image_folder: Option<PathBuf>,
    /// With more than this, a seeded sample is taken.
    pub most_items: Option<usize>,
}

pub struct Shots {
    /// The labels of each image, which has at least one.
    images: Vec<Vec<Label>>,
    files: Vec<String>,
    forms: Vec<&'static str>,
    /// Then every question allows for it, so that none gives its answer away.
    has_absent_targets: bool,
}

impl Shots {
    /// With `one_a_target`, a seeded choice is kept of the labels that mean the same target.
    pub fn read(choice: &ShotChoice, seed: u64, one_a_target: bool) -> Result<Self> {
        let mut labels = Vec::new();
        let mut forms = Vec::new();
        for file in &choice.labels {
            let read = read_labels(file, choice.form, choice.image_folder.as_deref())?;
            labels.extend(read.items);
            forms.extend(read.form.map(|form| form.word()));
        }
        forms.dedup();
        let has_absent_targets = labels.iter().any(|label| label.truth == Truth::Absent);
        if one_a_target {
            Draws::new(seed, "one a target").shuffle(&mut labels);
            labels = without_repeats(labels);
        }
        if let Some(most) = choice.most_items.filter(|&most| most < labels.len()) {
            Draws::new(seed, "items").shuffle(&mut labels);
            labels.truncate(most);
        }
        // By content, since two files of labels may name different images alike.
        let mut by_image: BTreeMap<_, Vec<Label>> = BTreeMap::new();
        for label in labels {
            let image = (label.image.name.clone(), label.image.hash.clone());
            by_image.entry(image).or_default().push(label);
        }
        Ok(Self {
            images: by_image.into_values().collect(),
            files: choice
                .labels
                .iter()
                .map(|file| file.display().to_string())
                .collect(),
            forms,
            has_absent_targets,
        })
    }

    pub fn summary(&self, points: PointForm, drops_alpha: bool) -> OwnShots {
        let labels = self.images.iter().flatten();
        let contents = labels.map(|it| json!([it.image.hash, it.instruction, it.kind, it.truth]));
        let contents: Vec<_> = contents.collect();
        OwnShots {
            labels: self.files.clone(),
            bbox: (!self.forms.is_empty()).then(|| self.forms.join(", ")),
            images: self.images.len(),
            items: contents.len(),
            hash: sha256(json!([contents, self.has_absent_targets]).to_string()),
            points,
            drops_alpha: Some(drops_alpha),
        }
    }

    /// The size of the largest screenshot.
    pub fn largest(&self) -> Option<Size> {
        let sizes = self.images.iter().map(|labels| labels[0].image.size);
        sizes.max_by_key(|size| size.area())
    }

    /// Each setting gets a like share of each kind and size of target.
    pub fn deal(&self, setup: &Setup) -> Vec<Hand> {
        let mut turns = Vec::new();
        for (image, labels) in self.images.iter().enumerate() {
            for (label, it) in labels.iter().enumerate() {
                // A limit on the size shrinks a target by its screenshot's size.
                let side = it
                    .truth
                    .bounds()
                    .map_or(0.0, |it| it.width().min(it.height()));
                let share = side / f64::from(it.image.size.long_edge());
                turns.push((&it.kind, share, Turn::Label { image, label }));
            }
        }
        let mut draws = Draws::new(setup.seed, "deal");
        draws.shuffle(&mut turns);
        turns.sort_by(|one, other| one.0.cmp(other.0).then(one.1.total_cmp(&other.1)));
        let mut hands = vec![Hand::new(); setup.settings.len()];
        deal(
            turns.into_iter().map(|(.., turn)| turn),
            &mut hands,
            &mut draws,
        );
        // In order of size, one target would hint at the next.
        hands.iter_mut().for_each(|hand| draws.shuffle(hand));
        hands
    }

    /// For each item that a setting is asked, its image's size and the length of its question.
    pub fn questions(
        &self,
        hand: Option<&Hand>,
        points: PointForm,
        edition: Edition,
    ) -> Vec<(Size, usize)> {
        let dealt = |turn: &Turn| match *turn {
            Turn::Label { image, label } => Some(&self.images[image][label]),
            _ => None,
        };
        let labels: Vec<&Label> = match hand {
            Some(hand) => hand.iter().filter_map(dealt).collect(),
            None => self.images.iter().flatten().collect(),
        };
        let question = |label| self.item(label, points, edition).question.prompt.len();
        labels
            .into_iter()
            .map(|label| (label.image.size, question(label)))
            .collect()
    }

    /// A screenshot with its questions, and whether it lost anything in being made opaque.
    pub fn scene(
        &self,
        number: usize,
        turn: Option<&Turn>,
        own: &OwnShots,
        edition: Edition,
    ) -> Result<(Scene, bool)> {
        let labels = match turn {
            Some(&Turn::Label { image, label }) => &self.images[image][label..=label],
            _ => &self.images[number][..],
        };
        let file = &labels[0].image.file;
        let bytes = read_limited(file, MAX_FILE_BYTES)?;
        let image = decode_upright(&bytes, own.drops_alpha == Some(true)).at(file)?;
        let items = labels
            .iter()
            .map(|label| self.item(label, own.points, edition));
        Ok((
            Scene::of_items(image.pixels.into(), items.collect()),
            image.loss.is_some(),
        ))
    }

    fn item(&self, label: &Label, points: PointForm, edition: Edition) -> Item<Captured> {
        let mut prompt = points.prompt(&label.instruction, edition);
        if self.has_absent_targets {
            prompt += edition.questions.own_images.may_be_absent;
        }
        Item {
            question: Question::new(Measure::Pointing, prompt),
            name: label.name.clone(),
            scene: label.image.name.clone(),
            kind: label.kind.clone(),
            size: label.truth.bounds().map(|it| it.width().min(it.height())),
            truth: label.truth.clone(),
        }
    }
}

/// Keeps the first of the labels that mean one target of one screenshot.
fn without_repeats(labels: Vec<Label>) -> Vec<Label> {
    let mut by_image: BTreeMap<_, Vec<Label>> = BTreeMap::new();
    for label in labels {
        let kept = by_image.entry(label.image.hash.clone()).or_default();
        if !kept.iter().any(|other| is_same_target(&label, other)) {
            kept.push(label);
        }
    }
    by_image.into_values().flatten().collect()
}

/// They say the same, or a click on the middle of one would hit the other.
fn is_same_target(one: &Label, other: &Label) -> bool {
    let hits = |clicked: &Label, target: &Label| {
        let middle = clicked.truth.bounds().map(|bounds| bounds.centre());
        middle.is_some_and(|middle| target.truth.is_hit_by(middle))
    };
    one.instruction == other.instruction || hits(one, other) || hits(other, one)
}
