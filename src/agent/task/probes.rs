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

use super::definition::{Check, Definition};
use super::runnable::Task;
use crate::device::{SITE, Site};
use crate::editions::Edition;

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
    /// Of the picture tasks.
    stratum: Option<String>,
    /// One control task for each, on the first pages. With none, a page is its picture alone.
    #[serde(default)]
    controls: Vec<String>,
    /// What stands before the control word, in place of the edition's own sentence.
    control_label: Option<String>,
    picture_instruction: String,
    control_instruction: Option<String>,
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
            let control = self.controls.iter().cycle().nth(index);
            let page = self.page(index + 1, &pictured, control.map(String::as_str), edition)?;
            // Digits are matched whole: a longer number that contains the answer is a misreading.
            let check = if index < self.words.len() {
                Check::AnswerContains(pictured.clone())
            } else {
                Check::AnswerWord(pictured.clone())
            };
            let stratum = self.stratum.as_deref().unwrap_or("pixels");
            let mut picture_task = self.task(&page, stratum, &self.picture_instruction, check);
            picture_task.definition.pixels_only.push(pictured);
            tasks.push(picture_task);
            if let Some(control) = self.controls.get(index)
                && let Some(instruction) = &self.control_instruction
            {
                let check = Check::AnswerContains(control.clone());
                tasks.push(self.task(&page, "text", instruction, check));
            }
        }
        Ok(tasks)
    }

    fn validate(&self) -> Result<()> {
        let pages = self.words.len().saturating_add(self.random);
        let counts_fit = (1..=MOST_PAGES).contains(&pages) && self.controls.len() <= pages;
        let mut words = self.words.iter().chain(&self.controls);
        if !counts_fit || words.any(|word| word.trim().is_empty()) {
            reject!(
                "probes `{}` need 1 to {MOST_PAGES} pages (`words` or `random`), \
                 no empty word, and at most one control word for each page",
                self.name
            );
        }
        if self.controls.is_empty() == self.control_instruction.is_some() {
            reject!(
                "probes `{}` need both `controls` and a `control_instruction`, or neither",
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
        control: Option<&str>,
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
        let form = match (control, &self.control_label) {
            (None, _) => edition.pages.bare_probe,
            (Some(_), None) => edition.pages.probe,
            (Some(_), Some(_)) => edition.pages.labelled_probe,
        };
        let control = as_html(control.unwrap_or_default());
        let label = as_html(self.control_label.as_deref().unwrap_or_default());
        let showing = |panel: &str| {
            form.fill(&[
                ("fonts", &fonts),
                ("label", &label),
                ("control", &control),
                ("panel", panel),
            ])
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
        Task::new(definition, site)
    }
}

fn as_html(text: &str) -> String {
    maud::html! { (text) }.into_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PICTURE: &str = "name = 'p'\npt = 45\nweight = 'bold'\nwords = ['ONE', 'TWO']\n\
                           picture_instruction = 'Read it.'\n";

    fn tasks(more_keys: &str) -> Result<Vec<Task>> {
        let probes: Probes = toml::from_str(&format!("{PICTURE}{more_keys}")).unwrap();
        probes.tasks(Edition::FIRST)
    }

    fn above_the_picture(task: &Task) -> &str {
        let Site::Page(html) = &task.site else {
            panic!("a probe is one page");
        };
        let (_, body) = html.split_once("</style>").unwrap();
        body.split_once("<img").unwrap().0
    }

    #[test]
    fn a_label_stands_before_the_control_word_as_text() {
        let keys = "controls = ['OAK']\ncontrol_label = 'A <word>:'\ncontrol_instruction = 'Say.'";
        let tasks = tasks(keys).unwrap();
        let ids = Vec::from_iter(tasks.iter().map(|task| &*task.definition.id));
        assert_eq!(ids, ["p.pixels.1", "p.text.1", "p.pixels.2"]);
        assert_eq!(
            above_the_picture(&tasks[2]),
            "<h1>Probe</h1><p>A &lt;word&gt;: <b>OAK</b></p>"
        );
    }

    #[test]
    fn with_no_controls_a_page_is_its_picture_alone() {
        let tasks = tasks("stratum = 'alone'").unwrap();
        let ids = Vec::from_iter(tasks.iter().map(|task| &*task.definition.id));
        assert_eq!(ids, ["p.alone.1", "p.alone.2"]);
        assert_eq!(above_the_picture(&tasks[0]), "");
    }

    #[test]
    fn controls_and_their_instruction_come_together() {
        for half in ["controls = ['OAK']", "control_instruction = 'Say.'"] {
            assert!(tasks(half).unwrap_err().to_string().contains("or neither"));
        }
    }
}
