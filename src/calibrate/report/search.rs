//! The way that a search took, as a table and as a plot.

use maud::{Markup, html};
use optotype_stats::Tally;
use optotype_stats::search::{Skill, Standing};

use super::settings::setting_name;
use crate::calibrate::analysis::search::{LegSummary, SearchSummary};
use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::render::summary::Summary;
use crate::render::words::count;

const ROW_HEIGHT: usize = 24;
/// In pixels. On a narrower page the marks close up.
const WIDEST_STEP: usize = 26;
/// In pixels. Marks are made small enough to be told apart in about this width.
const MARKS_WIDTH: usize = 300;

pub fn add_table(summary: &mut Summary, calibration: &Calibration) {
    let Some(search) = &calibration.search else {
        return;
    };
    let title = format!(
        "The search, by {}: {}",
        calibration.readers(),
        count(search.calls, "call")
    );
    let row = |leg: &LegSummary| {
        vec![
            setting_name(calibration, leg.path),
            leg.measure.unwrap_or(Skill::Reading).to_string(),
            leg.calls.to_string(),
            format!("{} of {}", leg.read, leg.strings),
            outcome(leg.standing).into(),
        ]
    };
    summary.table(
        title,
        &["setting", "asked", "calls", "read or hit", "outcome"],
        search.legs.iter().map(row),
    );
}

/// What all the search's legs at one setting came to.
pub fn outcome_at(calibration: &Calibration, setting: &Setting) -> Option<&'static str> {
    let legs = calibration.search.as_ref()?.legs.iter();
    let pick = calibration.recommended_setting;
    if pick.is_some_and(|place| calibration.settings[place].index == setting.index) {
        return Some("recommended");
    }
    let weight = |leg: &&LegSummary| match leg.standing {
        Standing::Steering => 0,
        Standing::Reference => 2,
        Standing::PassedOver | Standing::RuledOut => 3,
        _ => 1,
    };
    let leg = legs
        .filter(|leg| leg.path == setting.path)
        .max_by_key(weight)?;
    Some(match (leg.standing, leg.measure) {
        (Standing::Steering, _) => "only sampled",
        (Standing::Reference, _) => "to compare with",
        (Standing::PassedOver | Standing::RuledOut, Some(Skill::Pointing)) => "missed clicks",
        (Standing::PassedOver | Standing::RuledOut, _) => "missed text",
        _ => "undecided",
    })
}

fn outcome(standing: Standing) -> &'static str {
    match standing {
        Standing::Steering => "a first look, to choose where to test",
        Standing::Reference => "a larger image, to compare with",
        Standing::Best => "as good as any",
        Standing::Undecided => "undecided",
        Standing::PassedOver => "passed over for the next",
        Standing::RuledOut => "ruled out",
        Standing::Provisional => "good enough so far",
        Standing::Confirmed => "confirmed",
    }
}

/// A dot for each call, in the row of its setting.
pub fn plot(run: &Run, calibration: &Calibration, search: &SearchSummary) -> Markup {
    let settings = &run.setup.settings;
    let names = Vec::from_iter(settings.iter().map(|&path| setting_name(calibration, path)));
    let longest_name = names.iter().map(String::len).max().unwrap_or_default();
    let marks = search.each_call.len().max(1);
    let style = format!(
        "padding:0 0 0 {}ch;box-sizing:content-box;max-width:{}px",
        longest_name + 1,
        WIDEST_STEP * marks
    );
    let radius = (MARKS_WIDTH / marks / 2).clamp(2, 6);
    let x = |call: usize| format!("{:.2}%", 100.0 * (call as f64 + 0.5) / marks as f64);
    let y = |setting: usize| ROW_HEIGHT * (settings.len() - setting) - ROW_HEIGHT / 2;
    html! {
        div style=(style) {
            svg.plot height=(ROW_HEIGHT * settings.len()) role="img"
                aria-label="The setting of each call, in order"
            {
                @for (setting, name) in names.iter().enumerate() {
                    line.rule x1="0" x2="100%" y1=(y(setting)) y2=(y(setting)) {}
                    text x="-8" y=(y(setting) + 4) text-anchor="end" { (name) }
                }
                @for (number, two) in search.each_call.windows(2).enumerate() {
                    line.reference x1=(x(number)) x2=(x(number + 1))
                        y1=(y(two[0].setting)) y2=(y(two[1].setting)) {}
                }
                @for (number, call) in search.each_call.iter().enumerate() {
                    @let rounding = if call.skill == Skill::Reading { radius } else { 0 };
                    rect x=(x(number)) y=(y(call.setting) - radius) rx=(rounding)
                        width=(2 * radius) height=(2 * radius) class=(look(call.result))
                        transform={ "translate(-" (radius) ")" }
                    {
                        title { (call.result.read) " of " (call.result.shown()) }
                    }
                }
            }
        }
        p.quiet {
            "Each mark is one " (if run.setup.pages.is_some() { "call" } else { "chart" }) ", from left to right, in the row of its setting: round for reading, and square for clicks. "
            "Blue: nothing was missed. Amber: one was missed. Red: more were."
        }
    }
}

fn look(strings: Tally) -> &'static str {
    match strings.missed {
        0 => "mark",
        1 => "doubtful",
        _ => "failed",
    }
}
