//! A user's labelled screenshots, and the questions that their labels make.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{AtPath, Result};
use optotype_base::files::{read_limited, sha256};
use optotype_base::geom::{Captured, Size};
use optotype_base::seeded::Draws;
use optotype_image::{MAX_FILE_BYTES, decode_upright};
use serde_json::json;

use super::labels::{Label, read_labels};
use super::{Scene, ShotChoice};
use crate::calibrate::rows::item::{Item, PointForm, Truth};
use crate::calibrate::rows::{Measure, OwnShots, Question};
use crate::editions::Edition;

pub struct Shots {
    /// The labels of each image, which has at least one.
    images: Vec<Vec<Label>>,
    files: Vec<String>,
    forms: Vec<&'static str>,
    /// Then every question allows for it, so that none gives its answer away.
    has_absent_targets: bool,
}

impl Shots {
    /// With `one_an_image`, a seeded choice of one label is kept for each screenshot.
    pub fn read(choice: &ShotChoice, seed: u64, one_an_image: bool) -> Result<Self> {
        let mut labels = Vec::new();
        let mut forms = Vec::new();
        for file in &choice.labels {
            let read = read_labels(file, choice.form, choice.image_folder.as_deref())?;
            labels.extend(read.items);
            forms.extend(read.form.map(|form| form.word()));
        }
        forms.dedup();
        let has_absent_targets = labels.iter().any(|label| label.truth == Truth::Absent);
        if one_an_image {
            Draws::new(seed, "one an image").shuffle(&mut labels);
            let mut seen = BTreeSet::new();
            labels.retain(|label| seen.insert(label.image.hash.clone()));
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

    /// For each item, its image's size and the length of its question.
    pub fn questions(&self, points: PointForm, edition: Edition) -> Vec<(Size, usize)> {
        let question = |label| self.item(label, points, edition).question.prompt.len();
        let labels = self.images.iter().flatten();
        labels
            .map(|label| (label.image.size, question(label)))
            .collect()
    }

    /// A screenshot with its questions, and whether it lost anything in being made opaque.
    pub fn scene(&self, number: usize, own: &OwnShots, edition: Edition) -> Result<(Scene, bool)> {
        let labels = &self.images[number];
        let file = &labels[0].image.file;
        let bytes = read_limited(file, MAX_FILE_BYTES)?;
        let image = decode_upright(&bytes, own.drops_alpha == Some(true)).at(file)?;
        let items = labels
            .iter()
            .map(|label| self.item(label, own.points, edition));
        Ok((
            Scene::of_items(image.pixels, items.collect()),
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
