//! A trial as a strip of frames: what was sent, what was replied, and what came of it.

use std::collections::BTreeMap;

use maud::{Markup, html};
use optotype_base::error::Result;
use serde_json::json;

use super::rows::own_agent::OwnAgentRun;
use super::rows::trial::{Intervention, SentImage, StepRow, Trial};
use super::task::definition::Checked;
use crate::store::RunFolder;

/// Keeps the page to a size that opens. Later images are named instead.
const MOST_EMBEDDED_BYTES: usize = 60 << 20;

const TAP_COLOUR: &str = "#d6336c";

/// Something that a policy or the noise did.
pub struct Aside {
    pub label: String,
    pub detail: String,
}

impl Aside {
    fn of(intervention: &Intervention) -> Self {
        Self {
            label: format!("[{}: {}]", intervention.policy, intervention.kind),
            detail: intervention.detail.clone(),
        }
    }

    fn html(&self) -> Markup {
        html! { b { (self.label) } " " (self.detail) }
    }
}

/// What the policies did before the request of a step, counted from 1.
pub fn asides_before(trial: &Trial, number: usize) -> Vec<Aside> {
    let made = trial.interventions.iter();
    made.filter(|made| made.step == number && !made.on_action)
        .map(Aside::of)
        .collect()
}

/// What the policies and the noise did on the action of a step, counted from 1.
pub fn asides_on_action(trial: &Trial, number: usize) -> Vec<Aside> {
    let made = trial.interventions.iter();
    let mut asides: Vec<Aside> = made
        .filter(|made| made.step == number && made.on_action)
        .map(Aside::of)
        .collect();
    if let Some(kind) = trial.steps.get(number - 1).and_then(|step| step.noise) {
        asides.push(Aside {
            label: format!("[noise: {kind}]"),
            detail: String::new(),
        });
    }
    asides
}

/// The strips of one page, which embeds each image once however many frames show it.
pub struct Filmstrips<'a> {
    folder: &'a RunFolder,
    /// Data URLs by file name.
    embedded: BTreeMap<String, String>,
    embedded_bytes: usize,
}

impl<'a> Filmstrips<'a> {
    pub fn new(folder: &'a RunFolder) -> Self {
        Self {
            folder,
            embedded: BTreeMap::new(),
            embedded_bytes: 0,
        }
    }

    pub fn of_trial(&mut self, trial: &Trial) -> Result<Markup> {
        for image in trial.steps.iter().filter_map(|step| step.image.as_ref()) {
            self.embed(image)?;
        }
        Ok(html! {
            div.film {
                @for (number, step) in (1..).zip(&trial.steps) {
                    (self.frame(trial, number, step))
                }
            }
            @for aside in asides_before(trial, trial.steps.len() + 1) { p { (aside.html()) } }
            @if let Some(run) = &trial.own_agent { (calls_of(run)) }
            @if let Some(error) = &trial.error { p.bad { (error) } }
            @for checked in &trial.checks { (check_line(checked)) }
        })
    }

    /// The images that the strips refer to.
    pub fn images(self) -> Markup {
        html! {
            svg width="0" height="0" {
                defs { @for (file, url) in &self.embedded { image id=(file) href=(url) {} } }
            }
        }
    }

    fn embed(&mut self, image: &SentImage) -> Result<()> {
        if self.embedded_bytes < MOST_EMBEDDED_BYTES && !self.embedded.contains_key(&image.file) {
            let url = self.folder.image(&image.file)?.data_url();
            self.embedded_bytes += url.len();
            self.embedded.insert(image.file.clone(), url);
        }
        Ok(())
    }

    fn frame(&self, trial: &Trial, number: usize, step: &StepRow) -> Markup {
        html! {
            figure style={ "width:" (frame_width(step)) "px" } {
                figcaption { "Step " (number) ": " code { (step.described()) } }
                (self.picture(step))
                @for aside in asides_before(trial, number) { div { "Before it: " (aside.html()) } }
                div { (step.effect.as_deref().unwrap_or_default()) }
                @for aside in asides_on_action(trial, number) { div { (aside.html()) } }
                div.quiet {
                    @if let Some(image) = &step.image { (image.size) ", " }
                    (format!("{:.1} s, screen {:.8}", step.seconds, step.signature))
                }
                (exchange(trial, number, step))
            }
        }
    }

    fn picture(&self, step: &StepRow) -> Markup {
        let Some(image) = &step.image else {
            return html! { p.quiet { "No image was sent." } };
        };
        if !self.embedded.contains_key(&image.file) {
            return html! { p.quiet { "images/" (image.file) } };
        }
        html! {
            svg viewBox={ "0 0 " (image.size.width) " " (image.size.height) } {
                use href={ "#" (image.file) } {}
                @if let Some(at) = step.tapped {
                    circle cx=(at.x) cy=(at.y) r=(image.size.short_edge() / 25)
                        fill=(TAP_COLOUR) fill-opacity="0.35" stroke=(TAP_COLOUR) {}
                }
            }
        }
    }
}

/// The image's own width, within what leaves its text legible and its caption room.
fn frame_width(step: &StepRow) -> u32 {
    let size = step.image.as_ref().map(|image| image.size);
    match size {
        Some(size) if size.width > size.height => size.width.clamp(512, 1040),
        Some(size) => size.width.clamp(336, 512),
        None => 336,
    }
}

fn exchange(trial: &Trial, number: usize, step: &StepRow) -> Markup {
    let consults = trial.consults.iter();
    html! {
        details {
            summary { "Sent and replied" }
            pre.quiet { (step.sent_text) }
            pre {
                (step.reply.text)
                @for call in &step.reply.calls { "\n" (call.name) " " (call.arguments) }
            }
            @for consult in consults.filter(|consult| consult.step == number) {
                pre.quiet { (consult.policy) ": " (consult.sent_text) }
                pre { (consult.reply.text) }
            }
        }
    }
}

fn calls_of(run: &OwnAgentRun) -> Markup {
    html! {
        p.quiet { (format!("The command took {:.1} s.", run.seconds)) }
        @for (number, call) in (1..).zip(&run.calls) {
            div.quiet {
                "Call " (number) ", to " (call.model.as_deref().unwrap_or("no model")) ": "
                (call.image.as_ref().map_or("no image".into(), |image| image.described()))
            }
        }
    }
}

fn check_line(checked: &Checked) -> Markup {
    html! {
        div.(if checked.passed { "good" } else { "bad" }) {
            (if checked.passed { "✓ " } else { "✗ " })
            code { (json!(checked.check)) }
            " " (checked.error.as_deref().unwrap_or_default())
        }
    }
}
