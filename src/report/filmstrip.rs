//! A trial as a strip of frames: what was sent, what was replied, and what came of it.

use std::collections::BTreeMap;

use maud::{Markup, html};
use optotype_base::error::Result;

use crate::schema::trial::{StepRow, Trial};
use crate::store::RunFolder;

/// Keeps the page to a size that opens. Later images are named instead.
const MOST_EMBEDDED_BYTES: usize = 60 << 20;

/// What the policies and the noise did before a step's request, or on its action.
pub fn asides(
    trial: &Trial,
    number: usize,
    on_action: bool,
) -> impl Iterator<Item = (String, String)> {
    let made = trial
        .interventions
        .iter()
        .filter(move |made| (made.step, made.on_action) == (number, on_action));
    let noise = trial
        .steps
        .get(number - 1)
        .and_then(|step| step.noise)
        .filter(|_| on_action)
        .map(|kind| (format!("[noise: {kind}]"), String::new()));
    made.map(|made| {
        (
            format!("[{}: {}]", made.policy, made.kind),
            made.detail.clone(),
        )
    })
    .chain(noise)
}

/// Embeds each image once, however many frames show it.
pub struct Projector<'a> {
    folder: &'a RunFolder,
    embedded: BTreeMap<String, String>,
    bytes: usize,
}

impl<'a> Projector<'a> {
    pub fn new(folder: &'a RunFolder) -> Self {
        Self {
            folder,
            embedded: BTreeMap::new(),
            bytes: 0,
        }
    }

    pub fn strip(&mut self, trial: &Trial) -> Result<Markup> {
        let frames = (1..)
            .zip(&trial.steps)
            .map(|(number, step)| self.frame(trial, number, step))
            .collect::<Result<Vec<_>>>()?;
        Ok(html! {
            div.film { @for frame in frames { (frame) } }
            @for (what, detail) in asides(trial, trial.steps.len() + 1, false) { p { b { (what) } " " (detail) } }
            @if let Some(error) = &trial.error { p.bad { (error) } }
            @for checked in &trial.checks {
                div.(if checked.passed { "good" } else { "bad" }) {
                    (if checked.passed { "✓ " } else { "✗ " }) code { (serde_json::json!(checked.check)) } " " (checked.error.as_deref().unwrap_or_default())
                }
            }
        })
    }

    fn frame(&mut self, trial: &Trial, number: usize, step: &StepRow) -> Result<Markup> {
        if let Some(image) = step.image.as_ref().filter(|image| {
            self.bytes < MOST_EMBEDDED_BYTES && !self.embedded.contains_key(&image.file)
        }) {
            let url = self.folder.image(&image.file)?.data_url();
            self.bytes += url.len();
            self.embedded.insert(image.file.clone(), url);
        }
        Ok(html! {
            figure {
                figcaption { "Step " (number) ": " code { (step.described()) } }
                @match &step.image {
                    Some(image) if self.embedded.contains_key(&image.file) => svg viewBox={ "0 0 " (image.size.width) " " (image.size.height) } {
                        use href={ "#" (image.file) } {}
                        @if let Some(at) = step.tapped {
                            circle cx=(at.x) cy=(at.y) r=(image.size.width / 25) fill="#d6336c" fill-opacity="0.35" stroke="#d6336c" {}
                        }
                    },
                    Some(image) => p.quiet { "images/" (image.file) },
                    None => p.quiet { "No image was sent." },
                }
                @for (what, detail) in asides(trial, number, false) { div { "Before it: " b { (what) } " " (detail) } }
                div { (step.effect.as_deref().unwrap_or_default()) }
                @for (what, detail) in asides(trial, number, true) { div { b { (what) } " " (detail) } }
                div.quiet {
                    @if let Some(image) = &step.image { (image.size) ", " }
                    (format!("{:.1} s", step.seconds)) ", screen " (step.signature.chars().take(8).collect::<String>())
                }
                details { summary { "Sent and replied" } pre.quiet { (step.sent_text) } pre { (step.reply.text) @for call in &step.reply.calls { "\n" (call.name) " " (call.arguments) } }
                    @for consult in trial.consults.iter().filter(|consult| consult.step == number) {
                        pre.quiet { (consult.policy) ": " (consult.sent_text) }
                        pre { (consult.reply.text) }
                    } }
            }
        })
    }

    /// The images that the strips refer to.
    pub fn reel(self) -> Markup {
        html! { svg width="0" height="0" { defs { @for (file, url) in &self.embedded { image id=(file) href=(url) {} } } } }
    }
}
