//! Whether the needed text size was met, or even tested.

use optotype_base::finding::{Finding, Severity, finding};
use optotype_stats::Rate;
use optotype_stats::betting::AIM;
use optotype_stats::search::{Skill, Standing};

use crate::calibrate::analysis::candidates::{Candidates, is_shrunk};
use crate::calibrate::analysis::pending::is_complete;
use crate::calibrate::analysis::search::SearchSummary;
use crate::calibrate::analysis::setting::Setting;
use crate::calibrate::rows::Run;
use crate::model::spec::ModelName;
use crate::stack::reading::Reading;

const AFTER_A_SEARCH: &str = "Try a larger --need, a higher --quality or another model.";

finding! {
    /// `--need` was given, and no model read the charts. Measure reading with a `--model`. It is a
    /// note if the run is unfinished, or if the pixel observer met the need under `--model none`.
    NeedNotTested(need_pt: f64, observer: Option<Rate>)
        = "need_not_tested", Inconclusive | Note at Analysis;
    let at_best = observer.map(|read| format!(
        " At its best setting the pixel observer read {} of {} such strings; a model may read \
         more, or fewer.", read.k, read.n
    ));
    message("No model read the charts, so --need {need_pt} was not tested.{}",
            at_best.unwrap_or_default());
    fix("Measure reading with a --model.");

    /// The recommended setting read under 90% of the needed size, yet read the next smaller one.
    /// The miss is taken for a lapse. Add `--confirm` before relying on it.
    NeedSizeMissed(read: u32, shown: u32, need: String, can_confirm: bool)
        = "need_size_missed", Note at Analysis;
    message("Only {read} of the {shown} strings of {need} were read at the recommended \
             setting. The miss is taken for a lapse, since the next smaller size was read.");
    fix("Add {} before relying on it.", if can_confirm { "--confirm" } else { "more --charts" });

    /// No setting was shown to read 90% of text of the needed size. Try a larger edge, a higher
    /// quality or another model. It is a note unless `--need` was given or a search ended undecided,
    /// and inconclusive where more evidence could settle it.
    pub NeedNotMet(need: String, is_sure: bool) = "need_not_met", Fault | Note at Model;
    let doubt = if is_sure { "" } else { ", though the intervals leave room for one to" };
    message("No setting read {need} text 90% of the time{doubt}.");
    fix("Try a larger --max-edge, a higher --quality, another model, or more --charts.");

    LargerTextMissed(need: String) = "need_not_met", Fault | Note at Model;
    message("A setting read 90% of the {need} strings, but none read 90% once the pages' \
             larger text is counted too.");
    fix("See which sizes were missed in the report, and try a larger --max-edge.");

    TooLittleEvidence(need: String, can_confirm: bool)
        = "need_not_met", Inconclusive | Note at Model;
    message("A setting read 90% of the {need} strings, but with too little evidence to be \
             recommended, or at another size than it was asked for.");
    fix("Add {}more --charts.", if can_confirm { "--confirm, or " } else { "" });

    LargestRuledOut(need: String) = "need_not_met", Fault | Note at Model;
    message("The search found no setting for {need} text: the largest reads under 90% of it, \
             with 95% confidence.");
    fix("{AFTER_A_SEARCH}");

    LargestListedFallsShort(need: String) = "need_not_met", Fault | Note at Model;
    message("No setting was shown to read {need} text 90% of the time, not even the largest \
             that was listed.");
    fix("Try a larger --max-edge, or leave it out to search every edge.");

    NoneThatIsLeftAlone(need: String, edge: u32, was_tried: bool)
        = "need_not_met", Fault | Note at Provider;
    message("The provider shrinks images beyond max edge {edge}, and no setting up to that was \
             shown to read {need} text 90% of the time.");
    fix("{}", if was_tried { AFTER_A_SEARCH.into() } else { format!("Try --max-edge {edge}.") });

    pub BestIsUnderTheAim(need: String) = "need_not_met", Fault at Model;
    message("The model reads under 90% of {need} text even at its best.");
    fix("Try another model.");

    pub BestIsUnconfirmed(need: String) = "need_not_met", Inconclusive at Model;
    message("The model is too near 90% on {need} text to be confirmed or ruled out.");
    fix("Try another model.");

    SearchUndecided(need: String) = "need_not_met", Inconclusive at Model;
    message("The search ended with no setting for {need} text: it could neither pick the \
             last one that it tried nor rule it out.");
    fix("{AFTER_A_SEARCH}");

    Unconfirmed = "incomplete", Inconclusive at Analysis;
    message("The search took all the calls that it may, and its pick was not confirmed.");
    fix("{AFTER_A_SEARCH}");
}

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
        (Some(setting), None) => one_miss_forgiven(setting.reading.as_ref()?, run),
        // What is left of the sweep may yet meet it.
        (None, None) if run.terms.confirm && !is_complete(run) => None,
        (None, None) => {
            beyond_the_provider(run, settings).or_else(|| Some(sweep_found_none(run, &readings)))
        }
        // A search that has not ended is already reported as that.
        (_, Some(_)) if !is_complete(run) => None,
        (None, Some(search)) => {
            beyond_the_provider(run, settings).or_else(|| Some(search_found_none(run, search)))
        }
        (Some(_), Some(search)) => unconfirmed(run, search),
    }
}

pub fn written_need(run: &Run) -> String {
    let unit = run.census.as_ref().map_or("pt", |census| census.unit());
    format!("{} {unit}", run.setup.need_pt)
}

/// The pixel observer is neither a floor nor a ceiling for a model, so it shows no need to be unmet.
fn need_without_a_reader(run: &Run, settings: &[Setting]) -> Option<Finding> {
    if !run.terms.need_is_gate {
        return None;
    }
    let need_pt = run.setup.need_pt;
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
    let observer_met_it = run.setup.model.name == ModelName::None
        && best
            .and_then(|read| read.value)
            .is_some_and(|share| share >= AIM);
    let severity = if observer_met_it || !is_complete(run) {
        Severity::Note
    } else {
        Severity::Inconclusive
    };
    Some(NeedNotTested(need_pt, best).raise_as(severity))
}

fn one_miss_forgiven(reading: &Reading, run: &Run) -> Option<Finding> {
    let can_confirm = !run.setup.is_dealt();
    let at_need = reading.around_need.total();
    (at_need.share() < AIM).then(|| {
        NeedSizeMissed(
            at_need.read,
            at_need.shown(),
            written_need(run),
            can_confirm,
        )
        .raise()
    })
}

/// An unmet need decides the exit status only where the user asked for this size.
fn if_gated(run: &Run, severity: Severity) -> Severity {
    if run.terms.need_is_gate {
        severity
    } else {
        Severity::Note
    }
}

/// A user who has already listed more than the provider takes must not be told to list more.
fn beyond_the_provider(run: &Run, settings: &[Setting]) -> Option<Finding> {
    let passes_over_shrunk = run.setup.edition.defaults.calibrate.searches;
    let has_shrunk = settings.iter().any(|setting| is_shrunk(run, setting.sent));
    let edge = run.largest_edge;
    let was_tried = (settings.iter()).any(|it| (edge - 1..=edge).contains(&it.sent.long_edge()));
    let severity = if_gated(run, Severity::Fault);
    (passes_over_shrunk && has_shrunk)
        .then(|| NoneThatIsLeftAlone(written_need(run), edge, was_tried).raise_as(severity))
}

fn sweep_found_none(run: &Run, readings: &[&Reading]) -> Finding {
    let need_pt = run.setup.need_pt;
    let reads_need = |reading: &&&Reading| reading.around_need.total().share() >= AIM;
    let meeting_it: Vec<_> = readings.iter().filter(reads_need).collect();
    let misses_larger = |reading: &&&Reading| reading.at_and_above(need_pt).share() < AIM;
    if run.setup.pages.is_some() && !meeting_it.is_empty() && meeting_it.iter().all(misses_larger) {
        return LargerTextMissed(written_need(run)).raise_as(if_gated(run, Severity::Fault));
    }
    if !meeting_it.is_empty() {
        return TooLittleEvidence(written_need(run), !run.setup.is_dealt())
            .raise_as(if_gated(run, Severity::Inconclusive));
    }
    let is_sure = readings.iter().all(|reading| reading.surely_fails(need_pt));
    NeedNotMet(written_need(run), is_sure).raise_as(if_gated(run, Severity::Fault))
}

fn has_a_leg(search: &SearchSummary, standing: Standing) -> bool {
    let mut of_reading = search
        .legs
        .iter()
        .filter(|it| it.measure != Some(Skill::Pointing));
    of_reading.any(|leg| leg.standing == standing)
}

fn search_found_none(run: &Run, search: &SearchSummary) -> Finding {
    let is_ruled_out = has_a_leg(search, Standing::RuledOut);
    let severity = if_gated(run, Severity::Fault);
    let could_go_larger = run.setup.edition.defaults.calibrate.searches
        && Candidates::of(run).is_some_and(|it| !it.reach_the_largest);
    if has_a_leg(search, Standing::Best) || (is_ruled_out && could_go_larger) {
        LargestListedFallsShort(written_need(run)).raise_as(severity)
    } else if is_ruled_out {
        LargestRuledOut(written_need(run)).raise_as(severity)
    } else {
        SearchUndecided(written_need(run)).raise()
    }
}

fn unconfirmed(run: &Run, search: &SearchSummary) -> Option<Finding> {
    let is_settled = has_a_leg(search, Standing::Confirmed) || has_a_leg(search, Standing::Best);
    (run.terms.confirm && !is_settled).then(|| Unconfirmed.raise())
}
