//! What a `calibrate` run measured at one setting.

mod calls;
mod observed;

use optotype_base::geom::Size;
use optotype_image::ImagePath;
use optotype_stats::mean;
use serde::Serialize;

pub use self::calls::Calls;
use self::observed::Observed;
use super::hits::Hits;
use super::pointing::points_in;
use super::steps::StepCost;
use crate::calibrate::analysis::replies::score_reply;
use crate::calibrate::rows::{Answer, ImageRow, Measure, Run};
use crate::model::provider::{Prediction, rough_tokens};
use crate::model::spec::ModelName;
use crate::stack::image_faults::ProviderResize;
use crate::stack::pointing_fit::{MixedUnits, Pointing, PointsGiven};
use crate::stack::reading::{Reader, Reading};

/// The chance allowed that a clean run, over all its settings, is called faulty.
const ALARM_RATE: f64 = 0.05;

#[derive(Serialize)]
pub struct Setting {
    #[serde(flatten)]
    pub path: ImagePath,
    /// Read from the bytes that were sent.
    pub sent: Size,
    pub bytes: f64,
    pub path_ms: f64,
    /// The em size at which the needed text arrives.
    pub need_px: f64,
    pub observer: Observed,
    pub reading: Option<Reading>,
    /// Of a user's own text. It draws on the run's other settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_read: Option<TextRead>,
    pub pointing: Option<Pointing>,
    #[serde(skip)]
    pub mixed_units: Option<MixedUnits>,
    /// `None` if the model was not asked to point.
    pub markers: Option<MarkersAnswered>,
    /// Clicks on a user's labelled screenshots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shots: Option<Hits>,
    /// On a user's pages: clicks, the states of switches, and the numbers of boxes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub targets: Option<Hits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<Hits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boxes: Option<Hits>,
    pub predicted: Option<Prediction>,
    pub calls: Calls,
    /// `None` with no model.
    pub per_1000_steps: Option<StepCost>,
    #[serde(skip)]
    pub index: usize,
}

impl Setting {
    /// `None` if the run has no image at this setting.
    pub fn of(run: &Run, index: usize) -> Option<Self> {
        let setup = &run.setup;
        let images: Vec<&ImageRow> = run.images_of(index).collect();
        let first = images.first()?;
        let sent = first.info.size;
        let measured_to_screen = images.iter().find_map(|image| image.to_screen);
        let to_screen = measured_to_screen.unwrap_or(first.mapping_to(setup.screen));
        let px_per_pt = to_screen.inverse().gains()[1];
        let charts_read: Vec<_> = answers(run, index, Measure::Reading)
            .map(|answer| score_reply(answer, &setup.spec.characters))
            .collect();
        let points = points_in(answers(run, index, Measure::Pointing));
        // How far a sweep goes on is chance, and a baseline counts what the observer reads.
        let mut repeatable = images.clone();
        repeatable.retain(|image| setup.search || image.chart < setup.first_searched_chart());
        let alarm_rate = ALARM_RATE / setup.settings.len() as f64;
        let clicks = Hits::of(run, index, Measure::Pointing);
        Some(Self {
            path: setup.settings[index],
            sent,
            bytes: mean(images.iter().map(|image| image.info.bytes as f64))?,
            path_ms: mean(images.iter().map(|image| image.path_seconds * 1000.0))?,
            need_px: setup.need_pt * px_per_pt,
            observer: Observed::of(&repeatable, setup, px_per_pt),
            reading: Reading::of(&charts_read, px_per_pt, setup.need_pt, Reader::Model),
            text_read: None,
            pointing: Pointing::of(&points, sent, to_screen, alarm_rate),
            mixed_units: MixedUnits::of(&points.samples, sent),
            markers: MarkersAnswered::of(&points),
            predicted: run.terms.rule.as_ref().map(|rule| rule.predict(sent)),
            shots: clicks.clone().filter(|_| setup.shots.is_some()),
            targets: clicks.filter(|_| setup.pages.is_some()),
            states: Hits::of(run, index, Measure::States),
            boxes: Hits::of(run, index, Measure::Boxes),
            calls: Calls::of(run, index),
            per_1000_steps: step_cost(run, index),
            index,
        })
    }

    pub fn clicks(&self) -> Option<&Hits> {
        self.shots.as_ref().or(self.targets.as_ref())
    }

    /// The share of its targets that were hit. `None` if the model was not asked to click.
    pub fn hit_share(&self) -> Option<f64> {
        if let Some(clicks) = self.clicks() {
            return clicks.all.rate().value;
        }
        let of_markers = self
            .pointing
            .as_ref()
            .and_then(|it| it.once_put_right().hit_rate.value);
        self.markers.map(|_| of_markers.unwrap_or(0.0))
    }

    pub fn provider_resize(&self) -> Option<ProviderResize> {
        ProviderResize::of(self.sent, self.predicted?)
    }
}

fn answers(run: &Run, setting: usize, measure: Measure) -> impl Iterator<Item = Answer<'_>> {
    run.answers(setting)
        .filter(move |answer| answer.question.measure == measure && answer.item.is_none())
}

/// From the tokens that were reported, or else from those that the provider's rule predicts.
fn step_cost(run: &Run, setting: usize) -> Option<StepCost> {
    const BYTES_PER_TOKEN: u64 = 4;
    if run.setup.model.name == ModelName::None {
        return None;
    }
    let reported = mean(run.answers(setting).filter_map(|answer| {
        let usage = answer.reply.usage;
        let of_prompt = answer.question.prompt.len() as u64 / BYTES_PER_TOKEN;
        let less_prompt = usage
            .input_tokens
            .and_then(|all| all.checked_sub(of_prompt));
        Some(usage.counted_image_tokens().or(less_prompt)? as f64)
    }));
    let predicted = mean(run.images_of(setting).map(|image| match &run.terms.rule {
        Some(rule) => rule.predict(image.info.size).tokens as f64,
        None => rough_tokens(image.info.size) as f64,
    }));
    Some(StepCost::of(
        reported.or(predicted)?,
        reported.is_some(),
        &run.setup,
        &run.terms,
    ))
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct TextRead {
    /// Of the app's characters, those in text that would be read.
    pub share: f64,
    /// From the ends of each size's 95% interval.
    pub range: [f64; 2],
    /// The share whose size was shown at this setting. The rest is estimated.
    pub shown: f64,
}

#[derive(Clone, Copy, Serialize)]
pub struct MarkersAnswered {
    pub asked: usize,
    pub answered: usize,
}

impl MarkersAnswered {
    fn of(points: &PointsGiven) -> Option<Self> {
        if points.asked_by_chart.is_empty() {
            return None;
        }
        Some(Self {
            asked: points.asked_by_chart.values().sum(),
            answered: points.samples.len(),
        })
    }
}
