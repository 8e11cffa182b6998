//! The tables and the recommendation of a `calibrate` run.

use optotype_base::error::Result;
use optotype_image::Format;

use crate::analysis::calibration::{Calibration, Setting};
use crate::analysis::pointing::Misses;
use crate::report::summary::Summary;
use crate::report::words::{count, dollars, open_interval, or_unknown, rate, smallest_text};
use crate::report::{Output, Status, calibration_page};
use crate::schema::calibration::Run;
use crate::schema::delivery::Delivery;
use crate::schema::model::ModelName;
use crate::store::{RunFolder, load_calibration};

/// `pixels_shown` leaves the pixel observer's table out of the text, for a terminal that already has it.
pub fn build(folder: &RunFolder, pixels_shown: bool) -> Result<Output> {
    let run = load_calibration(folder)?;
    let calibration = Calibration::of(&run);
    let summary = |with_pixels: bool| {
        let mut summary = if with_pixels {
            pixel_results(&run, &calibration)
        } else {
            Summary::default()
        };
        model_results(&mut summary, &calibration);
        summary.findings(&calibration.findings);
        summary
    };
    let advice = recommendation(&calibration);
    let page = calibration_page::html(folder, &run, &calibration, &advice, &summary(true))?;
    let mut text = summary(!pixels_shown);
    text.text(advice);
    let mut output = Output::new(
        &calibration,
        text.terminal(),
        Status::of(&calibration.findings),
    );
    // Another program's filter cannot be seen in its images.
    for setting in output.json["settings"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|_| run.setup.delivery() != Delivery::OurPath)
    {
        setting["filter"] = serde_json::Value::Null;
    }
    output.with_report(folder, &page)
}

/// The shortest name that tells a setting from the run's others.
pub(super) fn setting_name(calibration: &Calibration, setting: &Setting) -> String {
    let path = setting.path;
    let size = if path.max_width.or(path.max_area).is_none() {
        path.size_rule().replace("max edge ", "")
    } else {
        path.size_rule()
    };
    let one_encoding = calibration
        .settings
        .iter()
        .all(|other| other.path.encoding() == path.encoding());
    let name = if one_encoding {
        size
    } else {
        format!("{size}, {}", path.encoding())
    };
    if has_one_filter(calibration) {
        name
    } else {
        format!("{name}, {}", path.filter)
    }
}

fn has_one_filter(calibration: &Calibration) -> bool {
    calibration
        .settings
        .windows(2)
        .all(|two| two[0].path.filter == two[1].path.filter)
}

fn first_column(calibration: &Calibration) -> &'static str {
    if calibration
        .settings
        .iter()
        .all(|setting| setting.path.max_edge.is_some())
    {
        "max edge"
    } else {
        "setting"
    }
}

pub fn pixel_results(run: &Run, calibration: &Calibration) -> Summary {
    let mut summary = Summary::default();
    let encoding =
        calibration
            .settings
            .first()
            .map_or(String::new(), |Setting { path, .. }| {
                let shared = calibration
                    .settings
                    .iter()
                    .all(|other| other.path.quality == path.quality);
                let chroma = if path.format == Format::Jpeg {
                    format!(" {}", path.chroma)
                } else {
                    String::new()
                };
                let resizer = match &run.setup.through {
                    Some(command) => format!(", through `{command}`"),
                    None if (run.setup.delivery() != Delivery::OurPath)
                        || !has_one_filter(calibration) =>
                    {
                        String::new()
                    }
                    None => format!(", {}", path.filter),
                };
                format!(
                    "{resizer}, {}{chroma}",
                    if shared {
                        path.encoding()
                    } else {
                        "JPEG".into()
                    }
                )
            });
    summary.text(format!(
        "{} {}{encoding}; {} of spec {} in {}, captured by {}.\nIntervals are 95%; an open end lies beyond what was measured.",
        run.terms.screen_name,
        calibration.screen.pixels(),
        count(calibration.charts, "chart"),
        calibration.spec,
        calibration.font,
        calibration.browser.clone().unwrap_or_else(|| calibration.capture.to_string()),
    ));
    let arrives = format!("{} pt arrives as", calibration.need_pt);
    let header = [
        first_column(calibration),
        "sent",
        "kB",
        "path ms",
        &arrives,
        "smallest text in the pixels",
        "marker error, median / max",
    ];
    let row = |setting: &Setting| {
        let observer = &setting.observer;
        let error = observer.marker_error.as_ref().map(|error| {
            format!(
                "{:.2} / {:.2} px (n={})",
                error.median_px, error.max_px, observer.markers_found
            )
        });
        vec![
            setting_name(calibration, setting),
            setting.sent.to_string(),
            format!("{:.0}", setting.bytes / 1000.0),
            format!("{:.0}", setting.path_ms),
            format!("{:.1} px", setting.need_px),
            smallest_text(observer.reading.as_ref()),
            error.unwrap_or("not measured".into()),
        ]
    };
    summary.table(
        "Pixel observer (template matching, not a model)",
        &header,
        calibration.settings.iter().map(row),
    );
    summary
}

fn model_results(summary: &mut Summary, calibration: &Calibration) {
    let names: Vec<String> = calibration.answered_by.iter().cloned().collect();
    let reader = if names.is_empty() {
        calibration.model.name.to_string()
    } else {
        names.join(", ")
    };
    let tiling = calibration
        .model
        .tiling
        .map(|tiling| format!(", tiled at the {tiling} size"))
        .unwrap_or_default();
    let first = first_column(calibration);
    let rows = |cells: &dyn Fn(&Setting) -> Option<Vec<String>>| -> Vec<Vec<String>> {
        calibration
            .settings
            .iter()
            .filter_map(|setting| {
                Some([vec![setting_name(calibration, setting)], cells(setting)?].concat())
            })
            .collect()
    };

    let reading = rows(&|setting| {
        let reading = setting.reading.as_ref()?;
        let counts = reading.counts;
        Some(vec![
            smallest_text(Some(reading)),
            reading.min_px.map_or("-".into(), |px| format!("{px:.1}")),
            rate(
                &reading
                    .by_size
                    .iter()
                    .find(|size| size.pt == calibration.need_pt)?
                    .accuracy,
            ),
            format!(
                "{} / {} / {} of {}",
                counts.wrong,
                counts.omitted,
                counts.unanswered(),
                counts.strings
            ),
        ])
    });
    let at_need = format!("read at {} pt", calibration.need_pt);
    summary.table(
        format!("Read by {reader}{tiling}"),
        &[
            first,
            "smallest text read 90%",
            "in px",
            &at_need,
            "wrong / omitted / other",
        ],
        reading,
    );

    let fits = rows(&|setting| {
        let markers = setting.markers?;
        let given = format!("{} of {}", markers.answered, markers.asked);
        let Some(pointing) = &setting.pointing else {
            return Some(vec![given, "no fit".into()]);
        };
        let correction = |axis: usize| {
            let [low, high] = pointing.correction_interval[axis];
            format!("{:.3} [{low:.3}, {high:.3}]", pointing.correction[axis])
        };
        let offset = |axis: usize| {
            format!(
                "{:.1} {}",
                pointing.offset[axis],
                open_interval(pointing.offset_interval[axis].map(Some))
            )
        };
        let convention = format!("{} {}", pointing.convention, pointing.order);
        Some(vec![
            format!("{given}, {} wild", pointing.wild),
            convention,
            correction(0),
            correction(1),
            offset(0),
            offset(1),
        ])
    });
    summary.table(
        format!("Pointing by {reader}"),
        &[
            first,
            "points",
            "convention",
            "correction x",
            "correction y",
            "offset x, px",
            "offset y, px",
        ],
        fits,
    );
    let misses = |which: &str, misses: &Misses| {
        let (median, p95) = (
            open_interval(misses.median_interval),
            open_interval(misses.p95_interval),
        );
        vec![
            which.into(),
            format!("{:.1} {median}", misses.median_pt),
            format!("{:.1} {p95}", misses.p95_pt),
            rate(&misses.hit_rate),
        ]
    };
    let raw = rows(&|setting| Some(misses("raw", &setting.pointing.as_ref()?.raw)));
    let corrected =
        rows(&|setting| Some(misses("corrected", &setting.pointing.as_ref()?.corrected)));
    let header = [
        first,
        "reply",
        "median miss, pt",
        "95th percentile, pt",
        "hits on a 44 pt target",
    ];
    summary.table(
        "Taps",
        &header,
        raw.into_iter().zip(corrected).flat_map(<[_; 2]>::from),
    );
    summary.table(
        "From reply to tap",
        &[first, "formula"],
        rows(&|setting| Some(vec![setting.pointing.as_ref()?.formula.clone()])),
    );

    let costs = rows(&|setting| {
        let calls = Some(&setting.calls).filter(|calls| calls.answered > 0)?;
        let size = setting.predicted.and_then(|predicted| predicted.delivered);
        Some(vec![
            size.map_or("unknown".into(), |size| size.to_string()),
            or_unknown(
                setting.predicted.map(|predicted| predicted.tokens as f64),
                0,
            ),
            format!(
                "{} / {}",
                or_unknown(calls.input_tokens, 0),
                or_unknown(calls.output_tokens, 0)
            ),
            or_unknown(calls.seconds, 1),
            dollars(calls.usd_per_1000_steps),
        ])
    });
    let source = calibration.provider_rule.as_ref().map_or(
        "no provider rule is known for this model".into(),
        |rule| {
            let largest = rule
                .largest_untouched
                .filter(|_| calibration.model.is_hosted())
                .map(|size| format!(", which leaves up to {size} alone"))
                .unwrap_or_default();
            format!(
                "predictions from rule {} of {}{largest}",
                rule.name, rule.date
            )
        },
    );
    let header = [
        first,
        "predicted size",
        "predicted image tokens",
        "tokens in / out",
        "seconds",
        "per 1,000 steps",
    ];
    summary.table(format!("One call ({source})"), &header, costs);
}

fn recommendation(calibration: &Calibration) -> String {
    let need = calibration.need_pt;
    let Some(setting) = calibration
        .recommended_setting
        .map(|place| &calibration.settings[place])
    else {
        return match calibration.settings.iter().any(|setting| setting.reading.is_some()) {
            true => format!("No setting that was tried meets {need} pt text."),
            false if calibration.model.name == ModelName::None || calibration.answered_by.is_empty() && !calibration.complete => {
                "No model was measured, so no setting is recommended: the pixel observer shows only what survives in the pixels.".into()
            }
            false => "Reading was not measured, so no setting is recommended.".into(),
        };
    };
    let size = setting
        .path
        .size_rule()
        .replace("max edge", "screenshot_max_edge:");
    let charts = count(
        setting.reading.as_ref().map_or(0, |reading| reading.charts),
        "chart",
    );
    let standing = match calibration.charts_to_settle {
        _ if !calibration.provisional => charts,
        _ if !calibration.complete => format!("provisional: {charts} of an unfinished run"),
        Some(enough) => format!(
            "provisional: {charts}; about --charts {enough} would settle it if results hold"
        ),
        None => format!(
            "provisional: {charts}; so close to {need} pt that --charts 500 might not settle it"
        ),
    };
    let misses = setting
        .pointing
        .as_ref()
        .is_some_and(|pointing| pointing.gain_is_off || pointing.offset_is_off);
    let warning = if misses {
        " Clicks miss at this setting unless they are corrected: see the findings."
    } else {
        ""
    };
    let filter = if has_one_filter(calibration) {
        String::new()
    } else {
        format!(", with {}", setting.path.filter)
    };
    format!(
        "For {need} pt text use {size} at {}{filter} ({standing}).{warning}",
        setting.path.encoding()
    )
}
