//! How the model pointed at the charts' markers, in a line unless something is wrong.

use optotype_image::PathInternals;
use optotype_stats::Rate;
use optotype_stats::betting::AIM;
use optotype_stats::search::{Skill, Standing};
use optotype_stats::sweep::{self, Grounds};

use super::settings::add_table;
use crate::calibrate::analysis::recommendation::TOLERATED_LOSS;
use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::render::summary::Summary;
use crate::render::words::so_many_of;
use crate::stack::pointing_fit::TARGET_PT;

pub fn needs_correcting(setting: &Setting) -> bool {
    let pointing = setting.pointing.as_ref();
    pointing.is_some_and(|it| it.gain_is_off || it.offset_is_off)
}

/// Once a plain gain or offset is put right. `None` if the model was not asked to point.
pub fn hits(setting: &Setting) -> Option<Rate> {
    let asked = setting.markers?.asked;
    Some(match &setting.pointing {
        Some(pointing) => pointing.once_put_right().hit_rate,
        None => Rate::clustered([(0, asked)]),
    })
}

pub fn add_summary(summary: &mut Summary, calibration: &Calibration) {
    let settings = &calibration.settings;
    let pick = calibration.recommended_setting.map(|it| &settings[it]);
    let fitted = settings.iter().filter(|it| it.pointing.is_some());
    let told_of = pick.or(fitted.max_by_key(|it| it.sent.area()));
    if let Some(setting) = told_of.filter(|it| !needs_correcting(it) && it.mixed_units.is_none())
        && let Some(pointing) = &setting.pointing
    {
        summary.text(format!(
            "At {}, half its clicks land within {:.1} pt of the mark. Its coordinates: {}, {}.",
            setting.path.size_rule(),
            pointing.raw.median_pt,
            pointing.convention,
            pointing.order,
        ));
    }
    let title = "Clicks that need correcting";
    let columns = ["hit as given", "once corrected", "from reply to tap"];
    add_table(summary, calibration, title, &columns, |setting| {
        let pointing = setting.pointing.as_ref()?;
        needs_correcting(setting).then(|| {
            vec![
                so_many_of(&pointing.raw.hit_rate),
                so_many_of(&pointing.corrected.hit_rate),
                pointing.formula.clone(),
            ]
        })
    });
}

/// Said if the text alone would have led to a smaller setting.
pub fn set_the_size(run: &Run, calibration: &Calibration, pick: &Setting) -> Option<String> {
    let smaller = calibration.settings.iter();
    let mut smaller = smaller.filter(|it| it.sent.area() < pick.sent.area());
    let missed_at = match &calibration.search {
        Some(search) => {
            let mut legs = search.legs.iter();
            let last = legs.rfind(|it| it.standing == Standing::PassedOver && it.path != pick.path);
            let last = last.filter(|it| it.measure == Some(Skill::Pointing))?;
            smaller.find(|it| it.path == last.path)?
        }
        None if run.setup.edition.defaults.calibrate.searches => {
            let enough = AIM.min(pick.hit_share()? - TOLERATED_LOSS);
            let misses = |it: &Setting| it.hit_share().is_some_and(|share| share < enough);
            smaller.rfind(|it| reads_well(it) && misses(it))?
        }
        None => return None,
    };
    let (hit, what) = match missed_at.clicks() {
        Some(clicks) => (clicks.all.rate(), "their target".into()),
        None => (hits(missed_at)?, format!("a {TARGET_PT} pt target")),
    };
    Some(format!(
        "Clicks set this size, and not text: at {}, only {} hit {what}.",
        missed_at.path.size_rule(),
        so_many_of(&hit)
    ))
}

fn reads_well(setting: &Setting) -> bool {
    let alone = |it| sweep::recommend(std::slice::from_ref(it));
    let verdict = setting
        .reading
        .as_ref()
        .and_then(|it| alone(&it.around_need));
    verdict.is_some_and(|(_, grounds)| grounds != Grounds::NoMargin)
}
