//! What a `calibrate` run measured at one setting.

mod calls;
mod observed;

use optotype_base::geom::Size;
use optotype_image::ImagePath;
use optotype_stats::mean;
use serde::Serialize;

use self::calls::Calls;
use self::observed::{Observed, assumed_to_screen};
use crate::analysis::delivery::ProviderResize;
use crate::analysis::pointing::{Pointing, PointsGiven};
use crate::analysis::reading::{Reader, Reading, score_reply};
use crate::schema::calibration::{Answer, ImageRow, Measure, Run};
use crate::schema::provider::Prediction;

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
    pub pointing: Option<Pointing>,
    /// `None` if the model was not asked to point.
    pub markers: Option<MarkersAnswered>,
    pub predicted: Option<Prediction>,
    pub calls: Calls,
    #[serde(skip)]
    pub index: usize,
}

impl Setting {
    /// `None` if the run has no image at this setting.
    pub(super) fn of(run: &Run, index: usize) -> Option<Self> {
        let setup = &run.setup;
        let images: Vec<&ImageRow> = run.images_of(index).collect();
        let first = images.first()?;
        let sent = first.info.size;
        let measured_to_screen = images.iter().find_map(|image| image.to_screen);
        let to_screen = measured_to_screen.unwrap_or(assumed_to_screen(first, setup.screen));
        let px_per_pt = to_screen.inverse().gains()[1];
        let charts_read: Vec<_> = answers(run, index, Measure::Reading)
            .map(|answer| score_reply(answer, &setup.spec.characters))
            .collect();
        let points = PointsGiven::in_answers(answers(run, index, Measure::Pointing));
        let alarm_rate = ALARM_RATE / setup.settings.len() as f64;
        Some(Self {
            path: setup.settings[index],
            sent,
            bytes: mean(images.iter().map(|image| image.info.bytes as f64))?,
            path_ms: mean(images.iter().map(|image| image.path_seconds * 1000.0))?,
            need_px: setup.need_pt * px_per_pt,
            observer: Observed::of(&images, setup, px_per_pt),
            reading: Reading::of(&charts_read, px_per_pt, setup.need_pt, Reader::Model),
            pointing: Pointing::of(&points, sent, to_screen, alarm_rate),
            markers: MarkersAnswered::of(&points),
            predicted: run.terms.rule.as_ref().map(|rule| rule.predict(sent)),
            calls: Calls::of(run, index),
            index,
        })
    }

    pub(super) fn provider_resize(&self) -> Option<ProviderResize> {
        ProviderResize::of(self.sent, self.predicted?)
    }
}

fn answers(run: &Run, setting: usize, measure: Measure) -> impl Iterator<Item = Answer<'_>> {
    run.answers(setting)
        .filter(move |answer| answer.question.measure == measure)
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
