//! What a `calibrate` run found, and what to do about each thing.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_chart::observer::{geometry, no_chart};

use crate::analysis::calibration::{Calibration, Setting};
use crate::analysis::delivery;
use crate::analysis::pointing::{FEWEST_POINTS, Pointing};
use crate::schema::calibration::Run;
use crate::schema::delivery::Delivery;
use crate::schema::pointing::{Convention, Order};

/// With no rule to go by: the smallest models spend 64 tokens on an image.
pub const FEWEST_IMAGE_TOKENS: u64 = 32;

const SMALLEST_FINDABLE_EDGE: u32 = 384;

pub fn about(run: &Run, calibration: &Calibration) -> Vec<Finding> {
    let mut findings: Vec<Finding> = [
        unfinished(run),
        need(run, calibration),
        mixed_models(calibration),
    ]
    .into_iter()
    .flatten()
    .collect();
    let mut by_setting: Vec<(Vec<String>, Finding)> = Vec::new();
    for setting in &calibration.settings {
        let foreign = foreign(run, setting);
        let simple = [
            observer(setting).filter(|_| foreign.is_empty()),
            lost_image(run, setting),
            over_limit(run, setting),
            unanswered(setting),
            too_few_charts(setting),
        ];
        let pointing = match &setting.pointing {
            Some(pointing) => coordinates(pointing, setting, calibration),
            None => vec![cannot_point(setting)],
        };
        let predicted =
            provider_resizes(setting, calibration).filter(|_| run.setup.model.is_hosted());
        for finding in foreign.into_iter().chain(
            simple
                .into_iter()
                .chain(pointing)
                .chain([predicted])
                .flatten(),
        ) {
            match by_setting
                .iter_mut()
                .find(|(_, earlier)| *earlier == finding)
            {
                Some((places, _)) => places.push(setting.path.to_string()),
                None => by_setting.push((vec![setting.path.to_string()], finding)),
            }
        }
    }
    findings.extend(by_setting.into_iter().map(|(places, mut finding)| {
        let everywhere = places.len() > 1 && places.len() == calibration.settings.len();
        let place = if everywhere {
            "every setting".into()
        } else {
            places.join(" and ")
        };
        let (first, rest) = finding
            .message
            .split_at(finding.message.ceil_char_boundary(1));
        finding.message = format!("At {place}: {}{rest}", first.to_lowercase());
        finding
    }));
    findings
}

fn unfinished(run: &Run) -> Option<Finding> {
    if let Some(spoiled) = &run.spoiled {
        return Some(spoiled.finding());
    }
    let last_error = run
        .trials
        .values()
        .filter_map(|row| row.error.as_deref())
        .next_back();
    let cause = run
        .halt
        .as_deref()
        .or(last_error)
        .unwrap_or("the run was interrupted");
    let (left, all) = (
        run.unanswered().len(),
        run.setup.charts * run.setup.settings.len() * run.setup.questions.len(),
    );
    let fix = "Put the cause right and run the same command again: it resumes, and repeats nothing that finished.";
    (!run.is_complete()).then(|| match left == all {
        true => Finding::inconclusive(
            Code::NoModelMeasured,
            Stage::Model,
            format!("No model was measured: {cause}"),
            fix,
        ),
        false => Finding::inconclusive(
            Code::Incomplete,
            Stage::Model,
            format!("{left} of {all} calls have no answer, and none of them is scored: {cause}"),
            fix,
        ),
    })
}

fn need(run: &Run, calibration: &Calibration) -> Option<Finding> {
    let need = calibration.need_pt;
    let readings: Vec<_> = calibration
        .settings
        .iter()
        .filter_map(|setting| setting.reading.as_ref())
        .collect();
    if readings.is_empty() {
        let message = format!("No model read the charts, so --need {need} was not tested.");
        return run.terms.need_is_gate.then(|| {
            Finding::note(
                Code::NeedNotTested,
                Stage::Analysis,
                message,
                "Measure reading with a --model.",
            )
        });
    }
    if let Some(chosen) = calibration.recommended_setting {
        let at_need = calibration.settings[chosen]
            .reading
            .as_ref()?
            .by_size
            .iter()
            .find(|size| size.pt == need)?
            .accuracy;
        let message = format!(
            "The fitted curve meets {need} pt, but only {} of the {} strings of that size were read.",
            at_need.k, at_need.n
        );
        return (at_need.value? < 0.9).then(|| {
            Finding::note(
                Code::NeedSizeMissed,
                Stage::Analysis,
                message,
                "Run more --charts before relying on it.",
            )
        });
    }
    let sure = readings.iter().all(|reading| reading.surely_fails(need));
    let message = format!(
        "No setting read {need} pt text 90% of the time{}.",
        if sure {
            ""
        } else {
            ", though the intervals leave room for one to"
        }
    );
    let finding = if run.terms.need_is_gate {
        Finding::fault
    } else {
        Finding::note
    };
    Some(finding(
        Code::NeedNotMet,
        Stage::Model,
        message,
        "Try a larger --max-edge, a higher --quality, another model, or more --charts.",
    ))
}

fn mixed_models(calibration: &Calibration) -> Option<Finding> {
    let names: Vec<&str> = calibration.answered_by.iter().map(String::as_str).collect();
    let message = format!(
        "More than one model answered, and their results are pooled: {}.",
        names.join(", ")
    );
    (names.len() > 1).then(|| {
        Finding::note(
            Code::MixedModels,
            Stage::Provider,
            message,
            "Name an exact model version.",
        )
    })
}

fn observer(setting: &Setting) -> Option<Finding> {
    let (found, drawn) = (
        setting.observer.markers_found,
        setting.observer.markers_drawn,
    );
    if let Some(error) = setting
        .observer
        .marker_error
        .as_ref()
        .filter(|error| error.median_px > 1.0)
    {
        let message = format!(
            "markers are typically {:.1} px from where the path's scale puts them.",
            error.median_px
        );
        return Some(Finding::fault(
            Code::PathMovesMarkers,
            Stage::Capture,
            message,
            "Run `optotype inspect` on one of the run's images.",
        ));
    }
    let message = format!(
        "the pixel observer found {found} of {drawn} markers; charts it could not locate are left out of its reading."
    );
    (found < drawn).then(|| {
        Finding::note(
            Code::MarkersLost,
            Stage::Resize,
            message,
            "It needs a long edge of about 384 pixels. Models are scored regardless.",
        )
    })
}

fn lost_image(run: &Run, setting: &Setting) -> Option<Finding> {
    let for_image = run
        .terms
        .rule
        .as_ref()
        .map_or(FEWEST_IMAGE_TOKENS, |rule| rule.fewest_tokens(setting.sent));
    let low: Vec<u64> = (run.answers(setting.index))
        .filter_map(|answer| {
            answer.reply.usage.input_tokens.filter(|&count| {
                (1..for_image + answer.question.prompt.len() as u64 / 5).contains(&count)
            })
        })
        .collect();
    let expected = setting.predicted.map_or(
        format!("at least {}", 2 * FEWEST_IMAGE_TOKENS),
        |predicted| format!("about {}", predicted.tokens),
    );
    Some(Finding::fault(
        Code::ImageNotReceived,
        Stage::Provider,
        format!(
            "{} calls reported as few as {} input tokens, where the image alone should take {expected}. It was dropped or shrunk on the way.",
            low.len(),
            low.iter().min()?
        ),
        "Check that the model takes images and that no gateway strips them. If this server counts differently, choose its --provider-rule.",
    ))
}

fn over_limit(run: &Run, setting: &Setting) -> Option<Finding> {
    let largest = run
        .images_of(setting.index)
        .map(|image| image.info.bytes)
        .max()?;
    delivery::provider_limit(run.terms.rule.as_ref()?, setting.sent, largest, None)
}

/// What another program did to the images, beyond shrinking them.
fn foreign(run: &Run, setting: &Setting) -> Vec<Finding> {
    let screen = run.setup.screen;
    let findings = run
        .images_of(setting.index)
        .filter(|_| run.setup.delivery() != Delivery::OurPath)
        .flat_map(|image| {
            let size = image.info.size;
            let to_image = image
                .to_screen
                .map(|to_screen| to_screen.then(&screen.to_pixels()).inverse());
            let others = [
                delivery::over_asked(&setting.path, size, screen.scale()),
                delivery::sizes_differ([
                    ("one chart", Some(setting.sent)),
                    ("another", Some(size)),
                ]),
                (image.found.is_empty() && size.long_edge() >= SMALLEST_FINDABLE_EDGE)
                    .then(no_chart),
            ];
            to_image
                .into_iter()
                .flat_map(move |map| geometry(&map, screen.pixels(), size))
                .chain(others.into_iter().flatten())
        });
    delivery::distinct(findings)
}

fn unanswered(setting: &Setting) -> Option<Finding> {
    let calls = &setting.calls;
    let strings = setting
        .reading
        .as_ref()
        .map(|reading| reading.counts)
        .unwrap_or_default();
    let message = format!(
        "of {} replies, {} were refused, {} cut off and {} empty. {} of {} strings got no usable answer, and count as not read.",
        calls.answered,
        calls.refused,
        calls.truncated,
        calls.empty,
        strings.unanswered(),
        strings.strings
    );
    let spoiled = calls.refused + calls.truncated + calls.empty;
    // When most replies are like this, the run has measured the refusals and not the eyesight.
    let finding =
        if 2 * spoiled > calls.answered && strings.correct == 0 && setting.pointing.is_none() {
            Finding::inconclusive
        } else {
            Finding::note
        };
    (spoiled + strings.unanswered() > 0).then(|| {
        finding(
            Code::UnusableReplies,
            Stage::Model,
            message,
            "Read the replies in the report. If they are cut off, raise --max-tokens.",
        )
    })
}

fn too_few_charts(setting: &Setting) -> Option<Finding> {
    let message = "one chart is too few for an interval.";
    (setting.reading.as_ref()?.charts < 2).then(|| {
        Finding::note(
            Code::TooFewCharts,
            Stage::Analysis,
            message,
            "Use --charts 3 or more.",
        )
    })
}

fn cannot_point(setting: &Setting) -> Option<Finding> {
    let markers = setting
        .markers
        .filter(|markers| markers.asked >= FEWEST_POINTS)?;
    let why = if markers.answered < FEWEST_POINTS {
        "too few to fit"
    } else {
        "and no scale or offset brings them near the markers"
    };
    Some(Finding::fault(
        Code::CannotPoint,
        Stage::Model,
        format!(
            "the model cannot point: it gave {} points for {} markers, {why}.",
            markers.answered, markers.asked
        ),
        "Have it tap by element id, and pass --measure reading. If it gives one action a reply, try --markers-per-call 1.",
    ))
}

fn untouched_size(calibration: &Calibration) -> Option<String> {
    let rule = calibration.provider_rule.as_ref()?;
    let edge = rule
        .largest_untouched_max_edge
        .map(|edge| format!(" (max edge {edge})"))
        .unwrap_or_default();
    Some(format!(
        "Send {}{edge}, the largest size that `{}` leaves alone",
        rule.largest_untouched?, rule.name
    ))
}

fn provider_resizes(setting: &Setting, calibration: &Calibration) -> Option<Finding> {
    let delivered = setting
        .predicted?
        .delivered
        .filter(|&size| size != setting.sent)?;
    let message = format!(
        "the provider's published rule predicts that {} reaches the model as {delivered}.",
        setting.sent
    );
    Some(Finding::note(
        Code::ProviderResizes,
        Stage::Provider,
        message,
        untouched_size(calibration).unwrap_or("Send that size".into()) + ".",
    ))
}

fn coordinates(
    pointing: &Pointing,
    setting: &Setting,
    calibration: &Calibration,
) -> Vec<Option<Finding>> {
    let ([x, y], [width, height]) = (pointing.correction, setting.sent.sides());
    let map_it = format!("map replies with {}.", pointing.formula);
    let gain = pointing.gain_is_off.then(|| {
        let measured = format!(
            "clicks land at {:.3} of their target across and {:.3} down; the model answers as if the image were {:.0}x{:.0}, not {}.",
            1.0 / x,
            1.0 / y,
            width / x,
            height / y,
            setting.sent
        );
        let agrees = |[across, down]: [f64; 2]| (x * across / width - 1.0).abs().max((y * down / height - 1.0).abs()) < 0.03;
        match (setting.predicted.and_then(|predicted| predicted.delivered).filter(|&size| size != setting.sent && agrees(size.sides())), untouched_size(calibration)) {
            (Some(size), Some(send)) => {
                Finding::fault(Code::CoordinateGain, Stage::Provider, format!("{measured} The provider's rule predicts {size}."), format!("{send}, or {map_it}"))
            }
            _ => Finding::fault(Code::CoordinateGain, Stage::Provider, measured, format!("Try sending that size, or {map_it}")),
        }
    });
    let offset = pointing.offset_is_off.then(|| {
        let message = format!(
            "replies need an offset of ({:.1}, {:.1}) sent pixels, as after cropping or padding.",
            pointing.offset[0], pointing.offset[1]
        );
        Finding::fault(
            Code::CoordinateOffset,
            Stage::Provider,
            message,
            format!("Find what crops or pads the image, or {map_it}"),
        )
    });
    let convention = match pointing.convention {
        Convention::Pixels => None,
        Convention::Ambiguous => {
            let message = "pixels and 0-1000 both fit an image of this size, so the convention is ambiguous; the correction treats replies as pixels.";
            Some(Finding::note(
                Code::AmbiguousConvention,
                Stage::Analysis,
                message,
                "Measure at a size that is far from 1000x1000.",
            ))
        }
        scale => {
            let message = format!(
                "the model answers in {scale}, not in pixels. Normalised replies hide any shrinking by the provider, so only reading can show it."
            );
            Some(Finding::note(
                Code::NormalisedReplies,
                Stage::Model,
                message,
                "Convert replies with the formula shown for the setting.",
            ))
        }
    };
    let order = (pointing.order == Order::Yx).then(|| {
        Finding::note(
            Code::AxisOrder,
            Stage::Model,
            "the model gives y before x.",
            "Swap them, as the formula does.",
        )
    });
    vec![gain, offset, convention, order]
}
