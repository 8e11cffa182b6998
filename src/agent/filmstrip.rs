//! A trial as a strip of frames: what was sent, what was replied, and what came of it.

use std::collections::BTreeMap;

use maud::{Markup, html};
use optotype_base::error::Result;
use optotype_base::pattern;
use optotype_image::{Encoded, ImagePath};
use serde_json::json;

use super::moves::{Move, Source, moves};
use super::rows::own_agent::OwnAgentRun;
use super::rows::trial::{Intervention, SentImage, StepRow, Trial};
use super::task::definition::Checked;
use crate::model::reply::Said;
use crate::render::words::{count, dollars};
use crate::store::RunFolder;

/// Keeps the page to a size that opens. Later images are linked instead.
const MOST_EMBEDDED_BYTES: usize = 60 << 20;
/// Of those, for strips that are side by side.
const MOST_PAIRED_BYTES: usize = 4 << 20;
/// A command's screenshot that is larger is shown as a JPEG with this max edge.
const MOST_BYTES_AS_SENT: usize = 100 << 10;
const SHOWN_EDGE: u32 = 1024;
/// From the step at which two trials parted. Each trial's last step is shown too.
const STEPS_SIDE_BY_SIDE: usize = 3;
const LONGEST_CAPTION: usize = 160;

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

/// Two trials of one task, each under a name, from a step on.
pub struct SideBySide<'a> {
    names: [&'a str; 2],
    trials: [&'a Trial; 2],
    moves: [Vec<Move<'a>>; 2],
    /// The number of each side's step in each row.
    rows: Vec<[Option<usize>; 2]>,
}

impl<'a> SideBySide<'a> {
    pub fn new(names: [&'a str; 2], trials: [&'a Trial; 2], from: usize) -> Self {
        let moves = trials.map(moves);
        let lengths = moves.each_ref().map(Vec::len);
        let beyond = from + STEPS_SIDE_BY_SIDE;
        let row = |step| lengths.map(|length| (step <= length).then_some(step));
        let mut rows = Vec::from_iter((from..beyond).map(row));
        rows.push(lengths.map(|length| (length >= beyond).then_some(length)));
        rows.retain(|row| *row != [None, None]);
        Self {
            names,
            trials,
            moves,
            rows,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn in_row(&self, row: usize) -> impl Iterator<Item = &Move<'a>> {
        let numbers = self.rows.get(row).into_iter().flatten();
        (numbers.zip(&self.moves)).filter_map(|(number, moves)| moves.get((*number)? - 1))
    }
}

/// The strips of one page, which embeds each image once however many frames show it.
pub struct Filmstrips<'a> {
    folder: &'a RunFolder,
    /// Data URLs by file name.
    embedded: BTreeMap<String, (SentImage, String)>,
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

    /// A command's screenshots are only linked, unless the page holds them already.
    pub fn of_trial(&mut self, trial: &Trial) -> Result<Markup> {
        let moves = moves(trial);
        for step in moves.iter().filter(|_| trial.own_agent.is_none()) {
            self.embed(step, MOST_EMBEDDED_BYTES)?;
        }
        Ok(html! {
            div.film {
                @for (number, step) in (1..).zip(&moves) {
                    figure style={ "width:" (frame_width(step)) "px" } {
                        (self.frame("Step ", trial, number, step))
                    }
                }
            }
            @for aside in asides_before(trial, trial.steps.len() + 1) { p { (aside.html()) } }
            @if let Some(run) = &trial.own_agent { (calls_of(run)) }
            (ending(trial))
        })
    }

    /// Every pair gets the images of its first row before any gets those of its second.
    pub fn side_by_side(&mut self, pairs: &[SideBySide<'_>]) -> Result<Vec<Markup>> {
        for row in 0..=STEPS_SIDE_BY_SIDE {
            for step in pairs.iter().flat_map(|pair| pair.in_row(row)) {
                self.embed(step, MOST_PAIRED_BYTES)?;
            }
        }
        Ok(pairs.iter().map(|pair| self.of_pair(pair)).collect())
    }

    fn of_pair(&self, pair: &SideBySide<'_>) -> Markup {
        let mut images = pair.moves.iter().flatten().flat_map(|step| &step.image);
        let is_upright = images.all(|image| image.size.width < image.size.height);
        html! {
            div.film.paired.wide[!is_upright] {
                @for row in &pair.rows {
                    @for (side, number) in row.iter().enumerate() {
                        figure {
                            @if let Some(number) = *number {
                                @let label = format!("{}, step ", pair.names[side]);
                                (self.frame(&label, pair.trials[side], number, &pair.moves[side][number - 1]))
                            }
                        }
                    }
                }
                @for (side, trial) in pair.trials.iter().enumerate() {
                    div {
                        b { (pair.names[side]) ": " }
                        b.(if trial.passed() { "good" } else { "bad" }) { (trial.outcome) }
                        " after " (count(pair.moves[side].len(), "step"))
                        @if let Some(answer) = &trial.answer { ", answering " code { (caption(answer)) } }
                        (ending(trial))
                    }
                }
            }
        }
    }

    /// The images that the strips refer to.
    pub fn images(self) -> Markup {
        html! {
            svg width="0" height="0" {
                defs {
                    @for (SentImage { file, size }, url) in self.embedded.values() {
                        image id=(file) width=(size.width) height=(size.height) href=(url) {}
                    }
                }
            }
        }
    }

    fn embed(&mut self, step: &Move<'_>, most_bytes: usize) -> Result<()> {
        let Some(image) = &step.image else {
            return Ok(());
        };
        if self.embedded_bytes >= most_bytes || self.embedded.contains_key(&image.file) {
            return Ok(());
        }
        let mut shown = self.folder.image(&image.file)?;
        if matches!(step.source, Source::Command(..)) && shown.bytes.len() > MOST_BYTES_AS_SENT {
            let path = ImagePath::default().with_max_edge(Some(SHOWN_EDGE));
            shown = Encoded::of(&path.shrink(&shown.bytes)?);
        }
        let url = shown.data_url();
        self.embedded_bytes += url.len();
        self.embedded
            .insert(image.file.clone(), (image.clone(), url));
        Ok(())
    }

    fn frame(&self, label: &str, trial: &Trial, number: usize, step: &Move<'_>) -> Markup {
        html! {
            figcaption { (label) (number) ": " code { (caption(&step.action)) } }
            (self.picture(step))
            @match step.source {
                Source::Loop(row) => div { (details_of_step(trial, number, row)) },
                Source::Command(call, said) => {
                    details {
                        summary.quiet {
                            @if let Some(image) = &call.image { (image.described()) ". " }
                            "The reply"
                        }
                        (reply_of(said))
                    }
                }
            }
        }
    }

    fn picture(&self, step: &Move<'_>) -> Markup {
        let Some(image) = &step.image else {
            return html! { p.quiet { "No image was sent." } };
        };
        let link = format!("images/{}", image.file);
        if !self.embedded.contains_key(&image.file) {
            return html! { p { a href=(link) { "Open the screenshot" } } };
        }
        html! {
            a href=(link) {
                svg viewBox={ "0 0 " (image.size.width) " " (image.size.height) } {
                    use href={ "#" (image.file) } {}
                    @if let Some([x, y]) = tapped(step) {
                        circle cx=(x) cy=(y) r=(image.size.short_edge() / 25)
                            fill=(TAP_COLOUR) fill-opacity="0.35" stroke=(TAP_COLOUR) {}
                    }
                }
            }
        }
    }
}

/// For a command, the first point of its action, unless that is unlikely to be in pixels.
fn tapped(step: &Move<'_>) -> Option<[f64; 2]> {
    if let Source::Loop(row) = step.source {
        return row.tapped.map(|at| [at.x, at.y]);
    }
    let has_own_frame = pattern!(r"(?i)gemini|gemma|qwen|glm|molmo|tars|holo");
    let is_in_pixels = !step
        .model()
        .is_some_and(|name| has_own_frame.is_match(name));
    let first = step.points.first().copied();
    first.filter(|&[x, y]| is_in_pixels && x.max(y) > 1.0)
}

fn caption(text: &str) -> String {
    match text.char_indices().nth(LONGEST_CAPTION) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// The image's own width, within what leaves its text legible and its caption room.
fn frame_width(step: &Move<'_>) -> u32 {
    let size = step.image.as_ref().map(|image| image.size);
    match size {
        Some(size) if size.width > size.height => size.width.clamp(512, 1040),
        Some(size) => size.width.clamp(336, 512),
        None => 336,
    }
}

fn details_of_step(trial: &Trial, number: usize, step: &StepRow) -> Markup {
    html! {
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

fn exchange(trial: &Trial, number: usize, step: &StepRow) -> Markup {
    let consults = trial.consults.iter();
    html! {
        details {
            summary { "Sent and replied" }
            pre.quiet { (step.sent_text) }
            (reply_of(&step.reply.clone().into()))
            @for consult in consults.filter(|consult| consult.step == number) {
                pre.quiet { (consult.policy) ": " (consult.sent_text) }
                pre { (consult.reply.text) }
            }
        }
    }
}

fn reply_of(said: &Said) -> Markup {
    html! {
        pre {
            (said.text)
            @for call in &said.calls { "\n" (call.name) " " (call.arguments) }
        }
    }
}

fn calls_of(run: &OwnAgentRun) -> Markup {
    html! {
        p.quiet { (format!("The command took {:.1} s. Cost: {}.", run.seconds, dollars(run.usd))) }
        @for (number, call) in (1..).zip(&run.calls) {
            div.quiet {
                "Call " (number) ", to " (call.model.as_deref().unwrap_or("no model")) ": "
                (call.image.as_ref().map_or("no image".into(), |image| image.described()))
                @if !call.was_answered() { ", not answered" }
                @if call.usage.usd.is_some() { ", " (dollars(call.usage.usd)) }
            }
        }
    }
}

fn ending(trial: &Trial) -> Markup {
    html! {
        @if let Some(error) = &trial.error { p.bad { (error) } }
        @for checked in &trial.checks { (check_line(checked)) }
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
