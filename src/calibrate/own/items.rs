//! Questions about a page's targets: where one is, which box is round it, and whether it is on.

use image::RgbImage;
use optotype_base::geom::{Captured, MapsRects, OnScreen, Rect};
use optotype_base::seeded::Draws;
use optotype_chart::screen::ScreenInternals;

use super::scene::Scene;
use crate::agent::boxes::draw_numbered;
use crate::calibrate::rows::item::{Item, Truth};
use crate::calibrate::rows::{Measure, Question, Setup};
use crate::device::Target;

const MOST_BOXES: usize = 12;
const BOX_NUMBERS: std::ops::Range<usize> = 10..100;
/// A box's label is at most this many ems wide.
const LABEL_EMS: f64 = 1.8;

/// The room that a numbered box takes, with its label.
fn covered(bounds: &Rect<OnScreen>, setup: &Setup) -> Rect<OnScreen> {
    let label_pt = setup.edition.boxes.label_pt;
    let right = bounds.right.max(bounds.left + LABEL_EMS * label_pt);
    Rect::new(bounds.left, bounds.top - label_pt, right, bounds.bottom)
}

pub fn can_be_boxed(target: &Target, setup: &Setup) -> bool {
    let screen = setup.screen.bounds();
    screen.union(&covered(&target.boxes[0], setup)) == screen
}

/// Asks about the targets of one screenful.
pub struct Asker<'a> {
    pub setup: &'a Setup,
    pub scene: String,
}

impl Asker<'_> {
    pub fn click(&self, target: &Target) -> Option<Item<Captured>> {
        let edition = self.setup.edition;
        let question = edition.questions.own_images.click_element;
        let instruction = question.fill(&[("element", &self.element(target))]);
        let prompt = self.setup.point_form()?.prompt(&instruction, edition);
        let to_pixels = self.setup.screen.to_pixels();
        let boxes = target.boxes.iter().map(|it| to_pixels.apply_rect(it));
        let truth = Truth::Boxes(boxes.collect());
        Some(self.item(Measure::Pointing, prompt, target, truth))
    }

    /// The boxes have random numbers, and none is drawn where it would hide another's.
    pub fn boxed(&self, asked: &Target, mut others: Vec<&Target>, mut pixels: RgbImage) -> Scene {
        let purpose = format!("{} about {}", self.scene, asked.name);
        let mut draws = Draws::new(self.setup.seed, &purpose);
        draws.shuffle(&mut others);
        let style = self.setup.edition.boxes;
        let covered = |bounds: &Rect<OnScreen>| covered(bounds, self.setup);
        let fitting = others.iter().filter(|it| can_be_boxed(it, self.setup));
        let mut boxes = vec![asked.boxes[0]];
        for bounds in fitting.map(|target| target.boxes[0]) {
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
        draws.shuffle(&mut numbers);
        let truth = Truth::Number(numbers[0].to_string());
        draw_numbered(
            &mut pixels,
            numbers.into_iter().zip(boxes),
            self.setup.screen,
            style,
        );

        let question = self.setup.edition.questions.own_images.box_number;
        let prompt = question.fill(&[("element", &self.element(asked))]);
        Scene::of_items(
            pixels.into(),
            vec![self.item(Measure::Boxes, prompt, asked, truth)],
        )
    }

    /// `None` unless it is a switch.
    pub fn state(&self, target: &Target) -> Option<Item<Captured>> {
        let question = self.setup.edition.questions.own_images.state;
        let prompt = question.fill(&[("element", &self.element(target))]);
        Some(self.item(Measure::States, prompt, target, Truth::IsOn(target.is_on?)))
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
}
