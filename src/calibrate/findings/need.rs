//! Whether the needed text size was met, or even tested.

use optotype_base::finding::{Code, Finding, Severity, Stage};
use optotype_stats::betting::AIM;
use optotype_stats::search::Standing;

use crate::calibrate::analysis::pending::is_complete;
use crate::calibrate::analysis::search::SearchSummary;
use crate::calibrate::analysis::setting::Setting;
use crate::calibrate::rows::Run;
use crate::model::spec::ModelName;
use crate::stack::reading::Reading;

pub fn need(
    run: &Run,
    settings: &[Setting],
    recommended: Option<&Setting>,
    search: Option<&SearchSummary>,
) -> Option<Finding> {
    let readings: Vec<&Reading> = settings
        .iter()
        .filter_map(|setting| setting.reading.as_ref())
        .collect();
    if readings.is_empty() {
        return need_without_a_reader(run, settings);
    }
    match (recommended, search) {
        (Some(setting), None) => one_miss_forgiven(setting.reading.as_ref()?, run.setup.need_pt),
        (None, None) => Some(sweep_found_none(run, &readings)),
        // A search that has not ended is already reported as that.
        (_, Some(_)) if !is_complete(run) => None,
        (None, Some(search)) => Some(search_found_none(run, search)),
        (Some(_), Some(search)) => unconfirmed(run, search),
    }
}

/// The pixel observer is neither a floor nor a ceiling for a model, so it shows no need to be unmet.
fn need_without_a_reader(run: &Run, settings: &[Setting]) -> Option<Finding> {
    if !run.terms.need_is_gate {
        return None;
    }
    let need_pt = run.setup.need_pt;
    let mut message = format!("No model read the charts, so --need {need_pt} was not tested.");
    let at_need = |setting: &Setting| {
        Some(
            setting
                .observer
                .reading
                .as_ref()?
                .at_size(need_pt)?
                .accuracy,
        )
    };
    let best = settings
        .iter()
        .filter_map(at_need)
        .max_by_key(|read| read.k);
    if let Some(best) = best {
        message += &format!(
            " At its best setting the pixel observer read {} of {} such strings; a model may read \
             more, or fewer.",
            best.k, best.n
        );
    }
    let observer_met_it = run.setup.model.name == ModelName::None
        && best
            .and_then(|read| read.value)
            .is_some_and(|share| share >= AIM);
    let severity = if observer_met_it || !is_complete(run) {
        Severity::Note
    } else {
        Severity::Inconclusive
    };
    let fix = "Measure reading with a --model.";
    Some(Finding::note(Code::NeedNotTested, Stage::Analysis, message, fix).with_severity(severity))
}

fn one_miss_forgiven(reading: &Reading, need_pt: f64) -> Option<Finding> {
    let at_need = reading.around_need.total();
    if at_need.share() >= AIM {
        return None;
    }
    let message = format!(
        "Only {} of the {} strings of {need_pt} pt were read at the recommended setting. The miss \
         is taken for a lapse, since the next smaller size was read.",
        at_need.read,
        at_need.shown()
    );
    let fix = "Add --confirm before relying on it.";
    Some(Finding::note(
        Code::NeedSizeMissed,
        Stage::Analysis,
        message,
        fix,
    ))
}

/// It decides the exit status only where the user asked for this size.
fn not_met(run: &Run, message: String, fix: &str, when_gated: Severity) -> Finding {
    let finding = Finding::note(Code::NeedNotMet, Stage::Model, message, fix);
    if run.terms.need_is_gate {
        finding.with_severity(when_gated)
    } else {
        finding
    }
}

fn sweep_found_none(run: &Run, readings: &[&Reading]) -> Finding {
    let need_pt = run.setup.need_pt;
    let reads_need = |reading: &&&Reading| reading.around_need.total().share() >= AIM;
    let meeting_it: Vec<_> = readings.iter().filter(reads_need).collect();
    let misses_larger = |reading: &&&Reading| reading.at_and_above(need_pt).share() < AIM;
    if run.setup.pages.is_some() && !meeting_it.is_empty() && meeting_it.iter().all(misses_larger) {
        let message = format!(
            "A setting read 90% of the {need_pt} pt strings, but none read 90% once the pages' \
             larger text is counted too."
        );
        let fix = "See which sizes were missed in the report, and try a larger --max-edge.";
        return not_met(run, message, fix, Severity::Fault);
    }
    if !meeting_it.is_empty() {
        let message = format!(
            "A setting read 90% of the {need_pt} pt strings, but with too little evidence to be \
             recommended, or at another size than it was asked for."
        );
        return not_met(
            run,
            message,
            "Add --confirm, or more --charts.",
            Severity::Inconclusive,
        );
    }
    let is_sure = readings.iter().all(|reading| reading.surely_fails(need_pt));
    let doubt = if is_sure {
        ""
    } else {
        ", though the intervals leave room for one to"
    };
    let message = format!("No setting read {need_pt} pt text 90% of the time{doubt}.");
    let fix = "Try a larger --max-edge, a higher --quality, another model, or more --charts.";
    not_met(run, message, fix, Severity::Fault)
}

fn last_standing(search: &SearchSummary) -> Option<Standing> {
    Some(search.legs.last()?.standing)
}

fn search_found_none(run: &Run, search: &SearchSummary) -> Finding {
    let need_pt = run.setup.need_pt;
    let fix = "Try a larger --need, a higher --quality or another model.";
    if last_standing(search) == Some(Standing::RuledOut) {
        let message = format!(
            "The search found no setting for {need_pt} pt text: the largest reads under 90% of it, \
             with 95% confidence."
        );
        return not_met(run, message, fix, Severity::Fault);
    }
    let message = format!(
        "The search ended with no setting for {need_pt} pt text: it could neither pick the last \
         one that it tried nor rule it out."
    );
    Finding::inconclusive(Code::NeedNotMet, Stage::Model, message, fix)
}

fn unconfirmed(run: &Run, search: &SearchSummary) -> Option<Finding> {
    if !run.terms.confirm || last_standing(search) == Some(Standing::Confirmed) {
        return None;
    }
    let message = "The largest setting took all the calls that one may, and was not confirmed.";
    let fix = "Try a larger --need, a higher --quality or another model.";
    Some(Finding::inconclusive(
        Code::Incomplete,
        Stage::Analysis,
        message,
        fix,
    ))
}
