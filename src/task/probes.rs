//! Generated tasks after phoneshell's probe pages: a string in a picture, and a control word in
//! ordinary text.

use std::sync::Arc;

use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;
use optotype_base::seeded::Draws;
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::page::font_face;
use optotype_chart::target::panel::Panel;
use optotype_image::encode_png;
use serde::Deserialize;

use super::runnable::Task;
use crate::device::{SITE, Site};
use crate::editions::Edition;
use crate::schema::task::{Check, Definition};

const DIGITS: [char; 8] = ['2', '3', '4', '5', '6', '7', '8', '9'];
const RANDOM_LENGTH: usize = 6;
const MOST_PAGES: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probes {
    name: String,
    pt: f64,
    weight: Weight,
    #[serde(default)]
    jitter: f64,
    #[serde(default)]
    seed: u64,
    /// One page for each word.
    #[serde(default)]
    words: Vec<String>,
    /// And this many pages of six random digits.
    #[serde(default)]
    random: usize,
    /// One control task for each, on the first pages.
    controls: Vec<String>,
    picture_instruction: String,
    control_instruction: String,
}

struct ProbePage {
    /// Counting from 1.
    number: usize,
    html: Arc<str>,
    /// It does not depend on how a PNG happens to be compressed.
    fingerprint: String,
}

impl Probes {
    pub fn tasks(&self, edition: Edition) -> Result<Vec<Task>> {
        self.validate()?;
        let mut tasks = Vec::new();
        for (index, pictured) in self.pictured_strings().into_iter().enumerate() {
            let control = &self.controls[index % self.controls.len()];
            let page = self.page(index + 1, &pictured, control, edition)?;
            // Digits are matched whole: a longer number that contains the answer is a misreading.
            let check = if index < self.words.len() {
                Check::AnswerContains(pictured.clone())
            } else {
                Check::AnswerWord(pictured.clone())
            };
            let mut picture_task = self.task(&page, "pixels", &self.picture_instruction, check);
            picture_task.definition.pixels_only.push(pictured);
            tasks.push(picture_task);
            if index < self.controls.len() {
                let check = Check::AnswerContains(control.clone());
                tasks.push(self.task(&page, "text", &self.control_instruction, check));
            }
        }
        Ok(tasks)
    }

    fn validate(&self) -> Result<()> {
        let pages = self.words.len().saturating_add(self.random);
        let counts_fit =
            (1..=MOST_PAGES).contains(&pages) && (1..=pages).contains(&self.controls.len());
        let mut words = self.words.iter().chain(&self.controls);
        if !counts_fit || words.any(|word| word.trim().is_empty()) {
            reject!(
                "probes `{}` need 1 to {MOST_PAGES} pages (`words` or `random`), \
                 and from one control word to one for each page",
                self.name
            );
        }
        Ok(())
    }

    fn pictured_strings(&self) -> Vec<String> {
        let mut draws = Draws::new(self.seed, "probes");
        let mut strings = self.words.clone();
        strings.extend((0..self.random).map(|_| draws.string(&DIGITS, RANDOM_LENGTH)));
        strings
    }

    fn page(
        &self,
        number: usize,
        pictured: &str,
        control: &str,
        edition: Edition,
    ) -> Result<ProbePage> {
        let panel = Panel {
            pictured,
            pt: self.pt,
            weight: self.weight,
            jitter: self.jitter,
            seed: self.seed,
        };
        let pixels = panel.draw()?;
        let regular = font_face("page", 400, &Font::inter(Weight::Regular));
        let bold = font_face("page", 700, &Font::inter(Weight::Bold));
        let fonts = regular + &bold;
        let control = maud::html! { (control) }.into_string();
        let showing = |panel: &str| {
            let values = [("fonts", &*fonts), ("control", &control), ("panel", panel)];
            edition.pages.probe.fill(&values)
        };
        Ok(ProbePage {
            number,
            html: showing(&encode_png(&pixels).data_url()).into(),
            fingerprint: sha256(showing(&sha256(&*pixels))),
        })
    }

    fn task(&self, page: &ProbePage, stratum: &str, instruction: &str, check: Check) -> Task {
        let definition = Definition {
            id: format!("{}.{stratum}.{}", self.name, page.number),
            stratum: stratum.into(),
            instruction: instruction.into(),
            url: Some(format!("{SITE}/probe")),
            checks: vec![check],
            pages: [("probe".into(), page.fingerprint.clone())].into(),
            ..Definition::default()
        };
        let site = Site::Page(Arc::clone(&page.html));
        Task { definition, site }
    }
}
