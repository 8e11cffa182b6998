//! How the calls to the model went at one setting, and what they cost.

use std::collections::BTreeMap;

use optotype_stats::mean;
use serde::Serialize;

use crate::calibrate::analysis::replies::ends_in_a_loop;
use crate::calibrate::rows::{Measure, Run};
use crate::model::reply::{Reply, Stop};

/// Means are for one call: a reading call, unless only pointing was asked.
#[derive(Serialize)]
pub struct Calls {
    pub answered: usize,
    pub refused: usize,
    pub truncated: usize,
    pub empty: usize,
    /// Replies that the API called malformed, or ended early for another reason.
    pub broken: usize,
    /// How many ended with each of the API's own words for it.
    pub finish_reasons: BTreeMap<String, usize>,
    /// Readings that ended in a loop.
    pub looped: usize,
    pub transport_errors: usize,
    pub input_tokens: Option<f64>,
    /// The image's part of those, if the API reports it.
    pub image_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub usd_per_1000_steps: Option<f64>,
}

impl Calls {
    pub(super) fn of(run: &Run, setting: usize) -> Self {
        let replies: Vec<&Reply> = run.answers(setting).map(|answer| answer.reply).collect();
        let stopped_by = |stop: Stop| replies.iter().filter(|reply| reply.stop == stop).count();
        let looped = run
            .answers(setting)
            .filter(|answer| answer.question.measure == Measure::Reading)
            .filter(|&answer| ends_in_a_loop(answer, &run.setup.spec.characters));
        let failed = run
            .trials
            .values()
            .filter(|row| row.setting == setting && row.reply.is_none());

        let typical = replies_to_first_measure(run, setting);
        let input_tokens = typical.iter().filter_map(|reply| reply.usage.input_tokens);
        let image_tokens = typical
            .iter()
            .filter_map(|reply| reply.usage.counted_image_tokens());
        let output_tokens = typical.iter().filter_map(|reply| reply.usage.output_tokens);
        let mean_usd = mean(typical.iter().filter_map(|reply| usd(run, reply)));
        Self {
            answered: replies.len(),
            refused: stopped_by(Stop::Refused),
            truncated: stopped_by(Stop::Truncated),
            empty: replies.iter().filter(|reply| is_empty(reply)).count(),
            broken: stopped_by(Stop::Malformed) + stopped_by(Stop::Other),
            finish_reasons: finish_reasons(&replies),
            looped: looped.count(),
            transport_errors: failed.count(),
            input_tokens: mean(input_tokens.map(|tokens| tokens as f64)),
            image_tokens: mean(image_tokens.map(|tokens| tokens as f64)),
            output_tokens: mean(output_tokens.map(|tokens| tokens as f64)),
            seconds: mean(typical.iter().map(|reply| reply.seconds)),
            usd_per_1000_steps: mean_usd.map(|usd| usd * 1000.0),
        }
    }
}

fn replies_to_first_measure(run: &Run, setting: usize) -> Vec<&Reply> {
    let of_items = run.answers(setting).map(|answer| answer.question);
    let first_question = run.setup.questions.iter().chain(of_items).next();
    let first_measure = first_question.map(|question| question.measure);
    run.answers(setting)
        .filter(|answer| Some(answer.question.measure) == first_measure)
        .map(|answer| answer.reply)
        .collect()
}

fn finish_reasons(replies: &[&Reply]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for reason in replies
        .iter()
        .filter_map(|reply| reply.finish_reason.clone())
    {
        *counts.entry(reason).or_default() += 1;
    }
    counts
}

fn is_empty(reply: &Reply) -> bool {
    reply.stop == Stop::Complete && reply.text.trim().is_empty() && reply.calls.is_empty()
}

/// What the server billed, or else what the run's prices make of the usage.
fn usd(run: &Run, reply: &Reply) -> Option<f64> {
    let usage = &reply.usage;
    let asked_for = run.setup.model.name.to_string();
    let names = reply.model.as_deref().into_iter().chain([&*asked_for]);
    usage
        .usd
        .or_else(|| run.terms.prices?.of_call(usage, names))
}
