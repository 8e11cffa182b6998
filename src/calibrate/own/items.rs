//! Questions about a page's targets: where one is, which box is round it, and whether it is on.

use image::RgbImage;
use image::imageops::crop_imm;
use optotype_base::error::Result;
use optotype_base::geom::{Captured, MapsRects, OnScreen, Rect};
use optotype_base::seeded::Draws;
use optotype_chart::screen::ScreenInternals;

use super::Scene;
use crate::agent::boxes::draw_numbered;
use crate::calibrate::rows::item::{Item, Truth};
use crate::calibrate::rows::{Measure, OwnPages, Question, Setup};
use crate::device::{Target, Visitor};

const CLICKS_A_ROUND: usize = 2;
const MOST_BOXES: usize = 12;
const BOX_NUMBERS: std::ops::Range<usize> = 10..100;
/// A box's label is at most this many ems wide.
const LABEL_EMS: f64 = 1.8;
/// A switch may be drawn this far beside its label.
const SWITCH_REACH_PT: f64 = 60.0;

/// The questions of this kind in one round, if the pages have enough to ask about.
pub fn most_items(measure: Measure) -> usize {
    match measure {
        Measure::Reading => 0,
        Measure::Pointing => CLICKS_A_ROUND,
        Measure::States | Measure::Boxes => 1,
    }
}

/// The places of those that a question can name, since no other on the screen has that name.
pub fn named_targets(targets: &[Target]) -> Vec<usize> {
    let names: Vec<String> = targets.iter().map(|it| it.name.to_lowercase()).collect();
    let is_own =
        |name: &String| !name.is_empty() && names.iter().filter(|it| *it == name).count() == 1;
    (0..names.len()).filter(|&it| is_own(&names[it])).collect()
}

/// Asks about the screenful that a visitor is on. No two of its turns ask the same.
pub struct Asker<'a> {
    pub setup: &'a Setup,
    pub pages: &'a OwnPages,
    pub scene: String,
    /// How often this screenful has been asked about before.
    pub turn: usize,
}

impl Asker<'_> {
    pub fn clicks_and_boxes(&self, visitor: &mut Visitor) -> Result<Vec<Scene>> {
        let targets = visitor.targets()?;
        let pixels = visitor.screenshot()?;
        let named = self.shuffled(named_targets(&targets));
        let targets = Vec::from_iter(named.iter().map(|&it| targets[it].clone()));

        let mut scenes = Vec::new();
        if self.pages.measures.contains(&Measure::Boxes) {
            scenes.extend(self.boxed(&targets, pixels.clone()));
        }
        if self.pages.measures.contains(&Measure::Pointing)
            && let Some(asked) = targets.chunks(CLICKS_A_ROUND).nth(self.turn)
        {
            let items = asked.iter().map(|target| self.click(target)).collect();
            scenes.push(Scene::of_items(pixels, items));
        }
        Ok(scenes)
    }

    fn click(&self, target: &Target) -> Item<Captured> {
        let edition = self.setup.edition;
        let words = edition.questions.own_images;
        let instruction = words
            .click_element
            .fill(&[("element", &self.element(target))]);
        let prompt = self.pages.points.prompt(&instruction, edition);
        let to_pixels = self.setup.screen.to_pixels();
        let boxes = target.boxes.iter().map(|it| to_pixels.apply_rect(it));
        self.item(
            Measure::Pointing,
            prompt,
            target,
            Truth::Boxes(boxes.collect()),
        )
    }

    /// The boxes have random numbers, and none is drawn where it would hide another's.
    fn boxed(&self, targets: &[Target], mut pixels: RgbImage) -> Option<Scene> {
        let style = self.setup.edition.boxes;
        let covered = |bounds: &Rect<OnScreen>| {
            let right = bounds.right.max(bounds.left + LABEL_EMS * style.label_pt);
            Rect::<OnScreen>::new(
                bounds.left,
                bounds.top - style.label_pt,
                right,
                bounds.bottom,
            )
        };
        let screen = self.setup.screen.bounds();
        let mut fitting: Vec<&Target> = targets.iter().collect();
        fitting.retain(|target| screen.union(&covered(&target.boxes[0])) == screen);
        let asked = *fitting.get(self.turn)?;
        let mut boxes = vec![asked.boxes[0]];
        for bounds in fitting.iter().map(|target| target.boxes[0]) {
            let is_clear = |other| {
                covered(other)
                    .grown(1.0)
                    .intersection(&covered(&bounds))
                    .is_none()
            };
            if boxes.len() < MOST_BOXES && boxes.iter().all(is_clear) {
                boxes.push(bounds);
            }
        }
        let mut numbers: Vec<usize> = BOX_NUMBERS.collect();
        self.draws(&format!("numbers {}", self.turn))
            .shuffle(&mut numbers);
        let truth = Truth::Number(numbers[0].to_string());
        draw_numbered(
            &mut pixels,
            numbers.into_iter().zip(boxes),
            self.setup.screen,
            style,
        );

        let question = self.setup.edition.questions.own_images.box_number;
        let prompt = question.fill(&[("element", &self.element(asked))]);
        Some(Scene::of_items(
            pixels,
            vec![self.item(Measure::Boxes, prompt, asked, truth)],
        ))
    }

    /// Each switch is asked about as it is and flipped, so that its state cannot be guessed. One
    /// that looks the same when flipped is asked about only as it is.
    pub fn state(&self, visitor: &mut Visitor) -> Result<Option<Scene>> {
        let targets = visitor.targets()?;
        let mut toggles = named_targets(&targets);
        toggles.retain(|&it| targets[it].is_on.is_some());
        let cases = toggles.iter().flat_map(|&it| [(it, true), (it, false)]);
        let Some(&(place, is_on)) = self.shuffled(cases.collect()).get(self.turn) else {
            return Ok(None);
        };
        let target = &targets[place];
        let as_it_is = visitor.screenshot()?;
        let is_drawn = visitor.flip(place)?;
        let flipped = visitor.screenshot()?;
        let has_flipped = |now: &Target| now.name == target.name && now.is_on != target.is_on;
        let shows_flip = is_drawn
            && visitor.targets()?.iter().any(has_flipped)
            && self.differ_at(target, &as_it_is, &flipped);

        let pixels = match (target.is_on == Some(is_on), shows_flip) {
            (true, true) => as_it_is,
            (true, false) if target.is_drawn_itself => as_it_is,
            (false, true) => flipped,
            (_, false) => return Ok(None),
        };
        let question = self.setup.edition.questions.own_images.state;
        let prompt = question.fill(&[("element", &self.element(target))]);
        let item = self.item(Measure::States, prompt, target, Truth::IsOn(is_on));
        Ok(Some(Scene::of_items(pixels, vec![item])))
    }

    fn differ_at(&self, target: &Target, one: &RgbImage, other: &RgbImage) -> bool {
        let reach = if target.is_drawn_itself {
            0.0
        } else {
            SWITCH_REACH_PT
        };
        let near = self
            .setup
            .screen
            .to_pixels()
            .apply_rect(&target.boxes[0].grown(reach));
        let [left, top, width, height] =
            [near.left, near.top, near.width(), near.height()].map(|edge| edge as u32);
        let part = |image| crop_imm::<RgbImage>(image, left, top, width, height).to_image();
        part(one) != part(other)
    }

    fn element(&self, target: &Target) -> String {
        let element = self.setup.edition.questions.own_images.element;
        element.fill(&[("role", &target.role), ("name", &target.name)])
    }

    fn item(
        &self,
        measure: Measure,
        prompt: String,
        target: &Target,
        truth: Truth<Captured>,
    ) -> Item<Captured> {
        let is_bare_icon = target.is_icon && matches!(target.role.as_str(), "link" | "button");
        Item {
            question: Question::new(measure, prompt),
            name: target.name.clone(),
            scene: self.scene.clone(),
            kind: if is_bare_icon {
                "icon".into()
            } else {
                target.role.clone()
            },
            size: Some(target.size_pt),
            truth,
        }
    }

    /// In the same order at each turn.
    fn shuffled<T>(&self, mut items: Vec<T>) -> Vec<T> {
        self.draws("order").shuffle(&mut items);
        items
    }

    fn draws(&self, purpose: &str) -> Draws {
        Draws::new(self.setup.seed, &format!("{} {purpose}", self.scene))
    }
}
