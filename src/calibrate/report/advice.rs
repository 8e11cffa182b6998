//! The answer in a sentence, how sure it is, what it saves, and the line for the user's config.

use optotype_image::{ImagePath, PathInternals};
use optotype_stats::search::Skill;
use optotype_stats::sweep::Grounds;

use super::figures::Figures;
use super::overview::was_answered;
use super::settings::all_share;
use super::{clicks, own_tables, saving};
use crate::calibrate::analysis::ceiling::Ceiling;
use crate::calibrate::analysis::recommendation::{Basis, TOLERATED_LOSS};
use crate::calibrate::analysis::{Calibration, Setting, UNNAMED_EXAMINEE};
use crate::calibrate::findings::{
    CannotPoint, LargeImagesShrunk, OtherConvention, OutsideHelp, SameReply, TooLittleText,
    UnitsChange,
};
use crate::calibrate::rows::Run;
use crate::model::spec::ModelName;
use crate::render::words::{count, so_many_of};
use crate::stack::reading::Reading;

const NOT_YOUR_MODEL: &str = "That is not your model's answer: a capable one may need far smaller \
    images. Measure yours with --model, or with no key through `optotype exam`.";

pub struct Advice {
    pub answer: String,
    /// How sure it is, what it saves, and whatever else bears on it.
    pub remarks: Vec<String>,
    pub config: Option<String>,
}

impl Advice {
    pub fn of(run: &Run, calibration: &Calibration) -> Self {
        let Some(place) = calibration.recommended_setting else {
            let (answer, reason) = why_none(calibration);
            let mut remarks = vec![reason];
            remarks.extend(about_the_need(calibration));
            if is_embedded(calibration) && was_answered(calibration) {
                remarks.push(NOT_YOUR_MODEL.into());
            }
            return Self {
                answer,
                remarks,
                config: None,
            };
        };
        let setting = &calibration.settings[place];
        let mut sureness = match &setting.reading {
            Some(reading) => standing_of_reading(calibration, reading),
            None => standing_of_clicks(calibration, setting),
        };
        if !calibration.complete {
            sureness += " The run is unfinished.";
        }
        let mut remarks = vec![sureness];
        let (purpose, name) = (purpose(calibration), in_full(calibration, setting.path));
        let (answer, config) = if is_embedded(calibration) {
            remarks.push(NOT_YOUR_MODEL.into());
            (
                format!("For {purpose}, the small built-in model needs {name}."),
                None,
            )
        } else {
            remarks.extend(saving::sentence(run, calibration, setting));
            (
                format!("For {purpose}, use {name}."),
                config_line(setting.path),
            )
        };
        remarks.extend(share_read(setting));
        remarks.extend(about_the_need(calibration));
        remarks.extend(clicks::set_the_size(run, calibration, setting));
        remarks.extend(trouble_with_clicks(calibration, setting));
        remarks.extend(other_measures(setting));
        Self {
            answer,
            remarks,
            config,
        }
    }
}

pub fn is_embedded(calibration: &Calibration) -> bool {
    calibration.model.name.repository().is_some()
}

fn purpose(calibration: &Calibration) -> String {
    let need = calibration.need();
    match (&calibration.pages, &calibration.shots) {
        (Some(census), _) => format!("{need} text on your {}s", census.noun()),
        (_, Some(_)) => "clicks on your screenshots".into(),
        _ => format!("{need} text"),
    }
}

fn share_read(setting: &Setting) -> Option<String> {
    let read = Figures::WithIntervals.text_read(setting.text_read?);
    Some(format!(
        "Of all your text, the share that it reads there is {read}."
    ))
}

fn about_the_need(calibration: &Calibration) -> Option<String> {
    own_tables::about_the_need(calibration.pages.as_ref()?, calibration.need_pt)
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
    if has(TooLittleText::CODE) {
        return none_since("There is too little text to go by");
    }
    if let Some(best) = best_reader(calibration) {
        let purpose = purpose(calibration);
        let answer = if calibration.search.is_some() && !calibration.complete {
            format!("The search has not yet found a setting for {purpose}.")
        } else if is_embedded(calibration) {
            format!(
                "No setting that was tried is enough for the small built-in model to read {purpose}."
            )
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
        Some(_) if has(LargeImagesShrunk::CODE) => none_since("The server shrinks large images"),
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
            let purpose = purpose(calibration);
            let targets = census.smallest_target_pt;
            let targets = targets.map(|pt| format!(", and their smallest target is {pt} pt"));
            let answer = format!(
                "A model must read {purpose}{}.",
                targets.unwrap_or_default()
            );
            (answer, NO_MODEL.into())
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
    let (image, source) = match &calibration.pages {
        Some(census) => ("screenshot".to_owned(), format!("these {}s", census.noun())),
        None => (
            format!("{} chart", calibration.spec),
            format!("{} charts", calibration.spec),
        ),
    };
    if let Some(certified) = calibration.certified {
        return format!(
            "Confirmed: on {source}, {reader} reads over {:.0}% of such text, with {:.0}% confidence.",
            100.0 * certified.above,
            100.0 * certified.confidence
        );
    }
    let mut ceilings = calibration.ceilings.iter();
    if let Some(ceiling) = ceilings.find(|it| it.measure == Skill::Reading) {
        return standing_at_ceiling(calibration, ceiling);
    }
    let at_need = reading.around_need.total();
    let margin = match calibration.grounds {
        Some(Grounds::Margin) => ", and smaller text too",
        Some(Grounds::NoMargin) => ", with little to spare and no larger setting to fall back on",
        _ => "",
    };
    format!(
        "This is provisional: on {}, {reader} read {} of {} such strings{margin}.",
        count(reading.around_need.at_need.len(), &image),
        at_need.read,
        at_need.shown()
    )
}

fn standing_at_ceiling(calibration: &Calibration, ceiling: &Ceiling) -> String {
    let larger = match &ceiling.larger {
        Some(larger) => format!("did not do clearly better at {}", larger.path.size_rule()),
        None => "no larger image can reach it".into(),
    };
    format!(
        "This is as good as any: {} reads only about {:.0}% of such text at its best, and {larger}.",
        calibration.readers(),
        100.0 * ceiling.share()
    )
}

fn standing_of_clicks(calibration: &Calibration, setting: &Setting) -> String {
    let hits = setting
        .shots
        .as_ref()
        .map(|hits| so_many_of(&hits.all.rate()));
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

fn trouble_with_clicks(calibration: &Calibration, setting: &Setting) -> Option<String> {
    if setting.mixed_units.is_some() {
        return Some(
            "Clicks miss at this setting, since their units change: see the findings.".into(),
        );
    }
    if clicks::needs_correcting(setting) {
        return Some(
            "Clicks miss at this setting unless they are corrected: see the findings.".into(),
        );
    }
    let hits = clicks::hits(setting)?;
    let is_at_ceiling = match calibration.search {
        Some(_) => calibration
            .ceilings
            .iter()
            .any(|it| it.measure == Skill::Pointing),
        None => calibration.basis == Some(Basis::Best),
    };
    is_at_ceiling.then(|| {
        format!(
            "Its clicks fall short: {} hit, and no larger size was seen to cure that.",
            so_many_of(&hits)
        )
    })
}

/// What an agent needs of a user's pages, besides their text.
fn other_measures(setting: &Setting) -> Option<String> {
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
    (!counts.is_empty()).then(|| {
        format!(
            "Besides the text, it got {} right there.",
            counts.join(", ")
        )
    })
}
