//! The answer in a sentence, how sure it is, and the line for the user's config.

use optotype_image::{ImagePath, PathInternals};
use optotype_stats::sweep::Grounds;

use super::settings::all_share;
use crate::calibrate::analysis::recommendation::TOLERATED_LOSS;
use crate::calibrate::analysis::{Calibration, Setting, UNNAMED_EXAMINEE};
use crate::calibrate::findings::{
    CannotPoint, OtherConvention, OutsideHelp, SameReply, UnitsChange,
};
use crate::model::spec::ModelName;
use crate::render::words::{count, rate};
use crate::stack::reading::Reading;

pub struct Advice {
    pub answer: String,
    pub sureness: String,
    pub config: Option<String>,
}

impl Advice {
    pub fn of(calibration: &Calibration) -> Self {
        let Some(place) = calibration.recommended_setting else {
            let (answer, sureness) = why_none(calibration);
            return Self {
                answer,
                sureness,
                config: None,
            };
        };
        let setting = &calibration.settings[place];
        let mut sureness = match &setting.reading {
            Some(reading) => standing_of_reading(calibration, reading),
            None => standing_of_clicks(calibration, setting),
        };
        sureness += &other_measures(setting);
        if !calibration.complete {
            sureness += " The run is unfinished.";
        }
        Self {
            answer: format!(
                "For {}, use {}.",
                purpose(calibration),
                in_full(calibration, setting.path)
            ),
            sureness,
            config: config_line(setting.path),
        }
    }
}

fn purpose(calibration: &Calibration) -> String {
    let need_pt = calibration.need_pt;
    match (&calibration.pages, &calibration.shots) {
        (Some(_), _) => format!("{need_pt} pt text on your pages"),
        (_, Some(_)) => "clicks on your screenshots".into(),
        _ => format!("{need_pt} pt text"),
    }
}

fn in_full(calibration: &Calibration, path: ImagePath) -> String {
    let mut name = format!("{} at {}", path.size_rule(), path.encoding());
    if !all_share(calibration, |path| path.chroma) {
        name += &format!(" {}", path.chroma);
    }
    if !all_share(calibration, |path| path.filter) {
        name += &format!(", with {}", path.filter);
    }
    name
}

fn config_line(path: ImagePath) -> Option<String> {
    let limits = [
        ("edge", path.max_edge),
        ("width", path.max_width),
        ("area", path.max_area),
    ];
    let lines = limits.map(|(name, limit)| Some(format!("screenshot_max_{name}: {}", limit?)));
    lines
        .into_iter()
        .flatten()
        .reduce(|all, line| format!("{all}, {line}"))
}

fn why_none(calibration: &Calibration) -> (String, String) {
    let has = |code| calibration.findings.iter().any(|it| it.code == code);
    let none_since = |reason: &str| {
        let answer = format!("{reason}, so no setting is recommended.");
        (answer, "The findings say more.".to_owned())
    };
    if has(OutsideHelp::CODE) {
        return none_since("The examinee had outside help");
    }
    if has(SameReply::CODE) {
        return none_since("The replies do not come from the images");
    }
    if let Some(best) = best_reader(calibration) {
        let purpose = purpose(calibration);
        let answer = if calibration.search.is_some() && !calibration.complete {
            format!("The search has not yet found a setting for {purpose}.")
        } else {
            format!("No setting that was tried can be recommended for {purpose}.")
        };
        return (answer, best);
    }
    let never_answered = calibration.settings.iter().all(|it| it.calls.answered == 0);
    if calibration.model.name == ModelName::None || (never_answered && !calibration.complete) {
        return without_a_model(calibration);
    }
    match calibration.shots {
        Some(_) if has(OtherConvention::CODE) => {
            none_since("The model's clicks are in other units")
        }
        Some(_) if has(UnitsChange::CODE) => none_since("The model's clicks change their units"),
        Some(_) if has(CannotPoint::CODE) => none_since("The model hardly hit a target"),
        Some(_) => none_since("No size limit was honoured"),
        None => {
            let (answer, _) = none_since("Reading was not measured");
            (answer, "The tables have what was.".into())
        }
    }
}

/// `None` if no model read anything.
fn best_reader(calibration: &Calibration) -> Option<String> {
    let read = calibration.settings.iter();
    let read = read.filter_map(|it| Some((it.path, it.reading.as_ref()?.around_need.total())));
    let (path, strings) = read.max_by(|one, other| one.1.share().total_cmp(&other.1.share()))?;
    // A model's name keeps its case at the start of a sentence.
    let reader = match calibration.readers() {
        unnamed if unnamed == UNNAMED_EXAMINEE => "The examinee".into(),
        named => named,
    };
    Some(format!(
        "{reader} read most at {}: {} of {} such strings. The aim is 90%.",
        in_full(calibration, path),
        strings.read,
        strings.shown()
    ))
}

fn without_a_model(calibration: &Calibration) -> (String, String) {
    const NO_MODEL: &str = "No model was measured, so no setting is recommended.";
    const ONLY_PIXELS: &str = "A model may read more than the pixel observer, or less.";
    match (&calibration.pages, &calibration.shots) {
        (Some(census), _) => {
            let text = census.smallest_text_pt;
            let targets = match census.smallest_target_pt {
                Some(pt) => format!("their smallest target is {pt} pt"),
                None => "they have no targets".into(),
            };
            let answer = format!("The smallest text on your pages is {text} pt, and {targets}.");
            (answer, format!("{NO_MODEL} {ONLY_PIXELS}"))
        }
        (_, Some(shots)) => {
            let items = count(shots.items, "item");
            let answer = format!(
                "Your labels can be used: {items} on {}.",
                count(shots.images, "image")
            );
            (answer, NO_MODEL.into())
        }
        _ => (NO_MODEL.into(), ONLY_PIXELS.into()),
    }
}

/// How much the recommendation rests on, and for whom it holds.
fn standing_of_reading(calibration: &Calibration, reading: &Reading) -> String {
    let reader = calibration.readers();
    let (image, where_from) = match calibration.pages {
        Some(_) => ("screenshot", "of these pages".to_owned()),
        None => ("chart", format!("of spec {}", calibration.spec)),
    };
    if let Some(certified) = calibration.certified {
        return format!(
            "Confirmed: {reader} reads above {:.0}% of such strings on {image}s {where_from}, with \
             {:.0}% confidence.",
            100.0 * certified.above,
            100.0 * certified.confidence
        );
    }
    let at_need = reading.around_need.total();
    let margin = match calibration.grounds {
        Some(Grounds::Margin) => ", and the next smaller size too",
        Some(Grounds::NoMargin) => ", with no margin shown and no larger setting to fall back on",
        _ => "",
    };
    format!(
        "This is provisional: on {} {where_from}, {reader} read {} of {} such strings{margin}.",
        count(reading.around_need.at_need.len(), image),
        at_need.read,
        at_need.shown()
    )
}

fn standing_of_clicks(calibration: &Calibration, setting: &Setting) -> String {
    let hits = setting.shots.as_ref().map(|hits| rate(&hits.all.rate()));
    let points = 100.0 * TOLERATED_LOSS;
    let grounds = match calibration.grounds {
        Some(Grounds::Margin) => {
            format!("is shown to be within {points} points of every other setting")
        }
        _ if calibration.settings.len() == 1 => "nothing else was tried".into(),
        _ => format!("no setting hit more, or is shown to be within {points} points of the rest"),
    };
    let reader = calibration.readers();
    format!(
        "This is provisional: {reader} hit {} there, and {grounds}.",
        hits.unwrap_or_default()
    )
}

/// What the recommendation does not rest on, and yet an agent needs.
fn other_measures(setting: &Setting) -> String {
    let measures = [
        (&setting.targets, "clicks"),
        (&setting.states, "states"),
        (&setting.boxes, "box numbers"),
    ];
    let counts = measures.map(|(hits, name)| {
        let share = &hits.as_ref()?.all;
        Some(format!("{} of {} {name}", share.hits, share.items))
    });
    let counts: Vec<String> = counts.into_iter().flatten().collect();
    let clicks_miss = setting
        .pointing
        .as_ref()
        .is_some_and(|it| it.gain_is_off || it.offset_is_off);
    if setting.mixed_units.is_some() {
        " Clicks miss at this setting, since their units change: see the findings.".into()
    } else if clicks_miss {
        " Clicks miss at this setting unless they are corrected: see the findings.".into()
    } else if counts.is_empty() {
        String::new()
    } else {
        format!(
            " That goes by reading alone. There it got {} right.",
            counts.join(", ")
        )
    }
}
