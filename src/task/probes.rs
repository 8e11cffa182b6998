//! Generated tasks after phoneshell's probe pages: a string in a picture, and a control word in ordinary text.

use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;
use optotype_base::seeded::Draws;
use optotype_chart::target::font::{Font, Weight};
use optotype_chart::target::page::font_face;
use optotype_chart::target::panel::Panel;
use optotype_image::encode_png;
use serde::Deserialize;

use crate::device::{SITE, Site};
use crate::editions::Edition;
use crate::schema::task::{Check, Definition};
use crate::task::Task;

const DIGITS: [char; 8] = ['2', '3', '4', '5', '6', '7', '8', '9'];
const LENGTH: usize = 6;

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

impl Probes {
    pub fn tasks(&self, edition: Edition) -> Result<Vec<Task>> {
        let pages = self.words.len().saturating_add(self.random);
        if !(1..=500).contains(&pages)
            || !(1..=pages).contains(&self.controls.len())
            || self
                .words
                .iter()
                .chain(&self.controls)
                .any(|word| word.trim().is_empty())
        {
            reject!(
                "probes `{}` need 1 to 500 pages (`words` or `random`), and from one control word to one for each page",
                self.name
            );
        }
        let mut draws = Draws::new(self.seed, "probes");
        let pictured = self
            .words
            .iter()
            .cloned()
            .chain((0..self.random).map(|_| draws.string(&DIGITS, LENGTH)));
        let mut tasks = Vec::new();
        for (index, (pictured, control)) in pictured.zip(self.controls.iter().cycle()).enumerate() {
            let panel = Panel {
                pictured: &pictured,
                pt: self.pt,
                weight: self.weight,
                jitter: self.jitter,
                seed: self.seed,
            };
            let (page, fingerprint) = page(&panel, control, edition)?;
            let task =
                |stratum: &str, instruction: &str, check: Check, pixels_only: Vec<String>| Task {
                    definition: Definition {
                        id: format!("{}.{stratum}.{}", self.name, index + 1),
                        stratum: stratum.into(),
                        instruction: instruction.into(),
                        url: Some(format!("{SITE}/probe")),
                        checks: vec![check],
                        pixels_only,
                        pages: [("probe".into(), fingerprint.clone())].into(),
                        ..Definition::default()
                    },
                    site: Site::Page(page.as_str().into()),
                };
            // Digits are matched whole, since a longer number that contains the answer is a misreading.
            let check = if index < self.words.len() {
                Check::AnswerContains
            } else {
                Check::AnswerWord
            };
            tasks.push(task(
                "pixels",
                &self.picture_instruction,
                check(pictured.clone()),
                vec![pictured.clone()],
            ));
            if index < self.controls.len() {
                tasks.push(task(
                    "text",
                    &self.control_instruction,
                    Check::AnswerContains(control.clone()),
                    Vec::new(),
                ));
            }
        }
        Ok(tasks)
    }
}

/// The page, and a fingerprint of it that does not depend on how a PNG happens to be compressed.
fn page(panel: &Panel<'_>, control: &str, edition: Edition) -> Result<(String, String)> {
    let pixels = panel.draw()?;
    let regular = font_face("page", 400, &Font::inter(Weight::Regular));
    let fonts = regular + &font_face("page", 700, &Font::inter(Weight::Bold));
    let control = maud::html! { (control) }.into_string();
    let showing = |panel: &str| {
        edition
            .pages
            .probe
            .fill(&[("fonts", &fonts), ("control", &control), ("panel", panel)])
    };
    let page = showing(&encode_png(&pixels).data_url());
    let fingerprint = sha256(showing(&sha256(&*pixels)));
    Ok((page, fingerprint))
}
