//! A `calibrate` run, summed up setting by setting.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::finding::Finding;
use optotype_base::geom::{Delivered, OnScreen, Size, Transform};
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;
use optotype_stats::{mean, median};
use serde::Serialize;

use crate::analysis::findings;
use crate::analysis::pointing::{Pointing, Sample};
use crate::analysis::reading::{Reading, score_lines, score_reply};
use crate::reply::points;
use crate::schema::calibration::{Answer, ImageRow, Measure, Run};
use crate::schema::command::CommandLine;
use crate::schema::device::Capture;
use crate::schema::model::ModelSpec;
use crate::schema::provider::Prediction;
use crate::schema::reply::Stop;

/// The chance allowed that a clean run, over all its settings, is called faulty.
const ALARM_RATE: f64 = 0.05;

#[derive(Serialize)]
pub struct Calibration {
    /// The max edge of the cheapest setting that meets the need.
    pub recommended: Option<u32>,
    /// That setting's place in `settings`, which also names it when the size rule is not a max edge.
    pub recommended_setting: Option<usize>,
    pub provisional: bool,
    pub charts_to_settle: Option<usize>,
    pub need_pt: f64,
    pub screen: Screen,
    pub capture: Capture,
    pub through: Option<CommandLine>,
    pub browser: Option<String>,
    pub spec: String,
    pub font: String,
    pub seed: u64,
    pub charts: usize,
    pub model: ModelSpec,
    /// The models that really answered.
    pub answered_by: BTreeSet<String>,
    pub weights: Option<String>,
    pub provider_rule: Option<ProviderRule>,
    pub complete: bool,
    pub settings: Vec<Setting>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct ProviderRule {
    pub name: String,
    pub date: String,
    pub source: String,
    pub largest_untouched: Option<Size>,
    pub largest_untouched_max_edge: Option<u32>,
}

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

#[derive(Serialize)]
pub struct Observed {
    pub reading: Option<Reading>,
    pub markers_found: usize,
    pub markers_drawn: usize,
    /// From where the path's own scale puts a marker to where it was found.
    pub marker_error: Option<MarkerError>,
}

#[derive(Serialize)]
pub struct MarkerError {
    pub median_px: f64,
    pub max_px: f64,
    pub max_pt: f64,
}

#[derive(Clone, Copy, Serialize)]
pub struct MarkersAnswered {
    pub asked: usize,
    pub answered: usize,
}

/// Means are for one call: a reading call, unless only pointing was asked.
#[derive(Serialize)]
pub struct Calls {
    pub answered: usize,
    pub refused: usize,
    pub truncated: usize,
    pub empty: usize,
    pub transport_errors: usize,
    pub input_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub usd_per_1000_steps: Option<f64>,
}

impl Calibration {
    pub fn of(run: &Run) -> Self {
        let setup = &run.setup;
        let settings: Vec<Setting> = (0..setup.settings.len())
            .filter_map(|index| Setting::of(run, index))
            .collect();
        // Tokens are what is paid for, but they can rank the settings only if all of them report some.
        let by_tokens = settings
            .iter()
            .all(|setting| setting.calls.input_tokens.is_some());
        let cost = |setting: &Setting| {
            (
                setting
                    .calls
                    .input_tokens
                    .filter(|_| by_tokens)
                    .unwrap_or(0.0)
                    .round() as u64,
                setting.sent.area(),
                setting.bytes as u64,
            )
        };
        let meeting = settings
            .iter()
            .enumerate()
            .filter_map(|(place, setting)| Some((place, setting, setting.reading.as_ref()?)));
        // A setting that was not honoured has been read at another size than the one it names.
        let best = meeting
            .filter(|(_, setting, reading)| {
                reading.meets(setup.need_pt) && setting.path.allows(setting.sent)
            })
            .min_by_key(|(_, setting, _)| cost(setting));
        let unsettled = best.filter(|(_, _, reading)| !reading.surely_meets(setup.need_pt));
        let replies = run.trials.values().filter_map(|row| row.reply.as_ref());
        let mut calibration = Self {
            recommended: best.and_then(|(_, setting, _)| setting.path.max_edge),
            recommended_setting: best.map(|(place, _, _)| place),
            provisional: unsettled.is_some() || (best.is_some() && !run.is_complete()),
            charts_to_settle: unsettled.and_then(|(_, _, reading)| reading.charts_to_settle),
            need_pt: setup.need_pt,
            screen: setup.screen,
            capture: setup.capture.clone(),
            through: setup.through.clone(),
            browser: run.browser.clone(),
            spec: setup.spec.name.clone(),
            font: setup.spec.font.clone(),
            seed: setup.seed,
            charts: setup.charts,
            model: setup.model.clone(),
            answered_by: replies.filter_map(|reply| reply.model.clone()).collect(),
            weights: run.weights.clone(),
            provider_rule: run.terms.rule.as_ref().map(|rule| {
                let largest = rule.largest_untouched(setup.screen.pixels());
                ProviderRule {
                    name: rule.name.clone(),
                    date: rule.date.clone(),
                    source: rule.source.clone(),
                    largest_untouched: largest.map(|(size, _)| size),
                    largest_untouched_max_edge: largest.and_then(|(_, edge)| edge),
                }
            }),
            complete: run.is_complete(),
            settings,
            findings: Vec::new(),
        };
        calibration.findings = findings::about(run, &calibration);
        calibration
    }
}

impl Setting {
    fn of(run: &Run, index: usize) -> Option<Self> {
        let setup = &run.setup;
        let images: Vec<&ImageRow> = run.images_of(index).collect();
        let sent = images.first()?.info.size;
        let to_screen = images
            .iter()
            .find_map(|image| image.to_screen)
            .unwrap_or(by_size(images[0], setup.screen));
        let px_per_pt = to_screen.inverse().gains()[1];
        let answers = |measure: Measure| {
            run.answers(index)
                .filter(move |answer| answer.question.measure == measure)
        };
        let read: Vec<_> = answers(Measure::Reading)
            .map(|answer| score_reply(answer, &setup.spec.characters))
            .collect();
        let (samples, asked) = points_given(answers(Measure::Pointing));
        Some(Self {
            path: setup.settings[index],
            sent,
            bytes: mean(images.iter().map(|image| image.info.bytes as f64))?,
            path_ms: mean(images.iter().map(|image| image.path_seconds * 1000.0))?,
            need_px: setup.need_pt * px_per_pt,
            observer: observed(&images, setup.screen, px_per_pt, setup.need_pt),
            reading: Reading::of(&read, px_per_pt, setup.need_pt),
            pointing: Pointing::of(
                &samples,
                &asked,
                sent,
                to_screen,
                ALARM_RATE / setup.settings.len() as f64,
            ),
            markers: (!asked.is_empty()).then(|| MarkersAnswered {
                asked: asked.iter().map(|(_, count)| count).sum(),
                answered: samples.len(),
            }),
            predicted: run.terms.rule.as_ref().map(|rule| rule.predict(sent)),
            calls: calls(run, index),
            index,
        })
    }
}

/// What an agent assumes: that the image is the whole screen.
fn by_size(image: &ImageRow, screen: Screen) -> Transform<Delivered, OnScreen> {
    Transform::resizing(image.info.size.sides(), screen.points())
}

fn observed(images: &[&ImageRow], screen: Screen, px_per_pt: f64, need_pt: f64) -> Observed {
    let mut errors = Vec::new();
    for image in images {
        let drawn = |label: &str| image.markers.iter().find(|marker| marker.label == label);
        let expected = |at| {
            image.to_screen.map_or(at, |measured| {
                measured.then(&by_size(image, screen).inverse()).apply(at)
            })
        };
        errors.extend(
            image
                .found
                .iter()
                .filter_map(|found| Some(expected(drawn(&found.label)?.at).distance(found.at))),
        );
    }
    let max_px = errors.iter().copied().fold(0.0, f64::max);
    // A chart that could not be located says nothing about its text.
    let located = images
        .iter()
        .filter(|image| image.lines.iter().any(|line| line.read.is_some()));
    Observed {
        reading: Reading::of(
            &located
                .map(|image| score_lines(&image.lines))
                .collect::<Vec<_>>(),
            px_per_pt,
            need_pt,
        ),
        markers_found: errors.len(),
        markers_drawn: images.iter().map(|image| image.markers.len()).sum(),
        marker_error: median(&errors).map(|median_px| MarkerError {
            median_px,
            max_px,
            max_pt: max_px / px_per_pt,
        }),
    }
}

/// The points in the replies, and how many markers were asked for in each chart.
fn points_given<'a>(
    answers: impl Iterator<Item = Answer<'a>>,
) -> (Vec<Sample>, Vec<(usize, usize)>) {
    let (mut samples, mut asked) = (Vec::new(), BTreeMap::new());
    for Answer {
        image,
        question,
        reply,
    } in answers
    {
        *asked.entry(image.chart).or_insert(0) += question.labels.len();
        let calls = reply
            .calls
            .iter()
            .map(|call| format!("\n{}", call.arguments));
        let given = points::labelled(
            &calls.fold(reply.text.clone(), |text, call| text + &call),
            &question.labels,
        );
        samples.extend(image.markers.iter().filter_map(|marker| {
            Some(Sample {
                chart: image.chart,
                truth: marker.at,
                said: *given.get(&marker.label)?,
            })
        }));
    }
    (samples, asked.into_iter().collect())
}

fn calls(run: &Run, setting: usize) -> Calls {
    let replies = || run.answers(setting).map(|answer| answer.reply);
    let first_measure = run.setup.questions.first().map(|question| question.measure);
    let typical = || {
        run.answers(setting)
            .filter(|answer| Some(answer.question.measure) == first_measure)
            .map(|answer| answer.reply)
    };
    let usd = typical().filter_map(|reply| {
        reply
            .usage
            .usd
            .or_else(|| run.terms.prices?.of_usage(&reply.usage))
    });
    Calls {
        answered: replies().count(),
        refused: replies()
            .filter(|reply| reply.stop == Stop::Refused)
            .count(),
        truncated: replies()
            .filter(|reply| reply.stop == Stop::Truncated)
            .count(),
        empty: replies()
            .filter(|reply| {
                reply.stop == Stop::Complete
                    && reply.text.trim().is_empty()
                    && reply.calls.is_empty()
            })
            .count(),
        transport_errors: run
            .trials
            .values()
            .filter(|row| row.setting == setting && row.reply.is_none())
            .count(),
        input_tokens: mean(typical().filter_map(|reply| Some(reply.usage.input_tokens? as f64))),
        output_tokens: mean(typical().filter_map(|reply| Some(reply.usage.output_tokens? as f64))),
        seconds: mean(typical().map(|reply| reply.seconds)),
        usd_per_1000_steps: mean(usd).map(|usd| usd * 1000.0),
    }
}
