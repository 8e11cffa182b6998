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
use crate::calibrate::rows::turn::PageTarget;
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
        let mut fitting = targets.iter().filter(|it| can_be_boxed(it, self.setup));
        if self.pages.measures.contains(&Measure::Boxes)
            && let Some(asked) = fitting.nth(self.turn)
        {
            let numbers = self.draws(&format!("numbers {}", self.turn));
            scenes.push(self.boxed(asked, &targets, numbers, pixels.clone()));
        }
        if self.pages.measures.contains(&Measure::Pointing)
            && let Some(asked) = targets.chunks(CLICKS_A_ROUND).nth(self.turn)
        {
            let items = asked.iter().map(|target| self.click(target)).collect();
            scenes.push(Scene::of_items(pixels, items));
        }
        Ok(scenes)
    }

    /// A dealt target's one question. No box is drawn round the names in `unboxed`.
    pub fn about(
        &self,
        dealt: &PageTarget,
        unboxed: &[String],
        visitor: &mut Visitor,
    ) -> Result<Option<Scene>> {
        let targets = visitor.targets()?;
        let mut named = self.shuffled(named_targets(&targets));
        let Some(&place) = named.iter().find(|&&it| targets[it].name == dealt.name) else {
            return Ok(None);
        };
        let asked = &targets[place];
        let mut draws = self.draws(&format!("about {}", asked.name));
        Ok(match dealt.measure {
            Measure::States => {
                // Unless it can be shown either way, its label or an earlier screenshot tells.
                let as_it_is = visitor.screenshot()?;
                let flipped = self.flipped(asked, place, &as_it_is, visitor)?;
                let is_on = draws.below(2) == 1;
                flipped.map(|flipped| {
                    let pixels = if asked.is_on == Some(is_on) {
                        as_it_is
                    } else {
                        flipped
                    };
                    self.in_state(asked, is_on, pixels)
                })
            }
            Measure::Boxes => {
                named.retain(|&it| !unboxed.contains(&targets[it].name.to_lowercase()));
                let others = Vec::from_iter(named.iter().map(|&it| targets[it].clone()));
                Some(self.boxed(asked, &others, draws, visitor.screenshot()?))
            }
            _ => Some(Scene::of_items(
                visitor.screenshot()?,
                vec![self.click(asked)],
            )),
        })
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
    fn boxed(
        &self,
        asked: &Target,
        others: &[Target],
        mut draws: Draws,
        mut pixels: RgbImage,
    ) -> Scene {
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
            pixels,
            vec![self.item(Measure::Boxes, prompt, asked, truth)],
        )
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
        let flipped = self.flipped(target, place, &as_it_is, visitor)?;
        let pixels = match (target.is_on == Some(is_on), flipped) {
            (true, Some(_)) => as_it_is,
            (true, None) if target.is_drawn_itself => as_it_is,
            (false, Some(flipped)) => flipped,
            (_, None) => return Ok(None),
        };
        Ok(Some(self.in_state(target, is_on, pixels)))
    }

    /// A screenshot with a switch in its other state. `None` if that does not show.
    fn flipped(
        &self,
        target: &Target,
        place: usize,
        as_it_is: &RgbImage,
        visitor: &mut Visitor,
    ) -> Result<Option<RgbImage>> {
        let is_drawn = visitor.flip(place)?;
        let flipped = visitor.screenshot()?;
        let has_flipped = |now: &Target| now.name == target.name && now.is_on != target.is_on;
        let shows_flip = is_drawn
            && visitor.targets()?.iter().any(has_flipped)
            && self.differ_at(target, as_it_is, &flipped);
        Ok(shows_flip.then_some(flipped))
    }

    fn in_state(&self, target: &Target, is_on: bool, pixels: RgbImage) -> Scene {
        let question = self.setup.edition.questions.own_images.state;
        let prompt = question.fill(&[("element", &self.element(target))]);
        let item = self.item(Measure::States, prompt, target, Truth::IsOn(is_on));
        Scene::of_items(pixels, vec![item])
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
