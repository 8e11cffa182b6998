//! What to run after `calibrate`.

use optotype_image::ImagePath;

use super::advice::is_embedded;
use crate::calibrate::analysis::Calibration;
use crate::calibrate::findings::{NeedNotMet, OutsideHelp};
use crate::calibrate::rows::Run;
use crate::model::spec::ModelName;
use crate::render::output::NextStep;
use crate::stack::delivery::Delivery;

/// Flags that a search refuses, or that would tie it to this run.
const OF_A_SWEEP: &[&str] = &["--out", "--charts", "--baseline", "--save-baseline"];
const OF_LISTED_EDGES: &[&str] = &[
    "--out",
    "--charts",
    "--baseline",
    "--save-baseline",
    "--max-edge",
];
/// Flags that an examinee refuses, or that were chosen for another model.
const OF_ANOTHER_MODEL: &[&str] = &[
    "--model",
    "--tiling",
    "--max-tokens",
    "--max-edge",
    "--charts",
    "--confirm",
    "--seed",
    "--out",
    "--baseline",
    "--save-baseline",
];

pub fn step(run: &Run, calibration: &Calibration) -> NextStep {
    let setup = &run.setup;
    if !calibration.complete {
        return NextStep::again(
            "To resume, once the cause is put right or the limit raised",
            &[],
            "",
        );
    }
    if calibration
        .findings
        .iter()
        .any(|it| it.code == OutsideHelp::CODE)
    {
        let why = "To examine a new session of the agent";
        return NextStep::again(why, &["--out", "--seed"], "");
    }
    if setup.model.name == ModelName::None || is_embedded(calibration) {
        let why = "To measure your own agent, with no key (or name a hosted model with --model)";
        return NextStep::again(why, OF_ANOTHER_MODEL, "--model exam:queue");
    }
    let was_read = calibration.settings.iter().any(|it| it.reading.is_some());
    let is_unmet = calibration
        .findings
        .iter()
        .any(|it| it.code == NeedNotMet::CODE);
    let can_confirm = !run.terms.confirm && !setup.is_dealt();
    match calibration.recommended_setting {
        Some(_) if was_read && calibration.provisional && can_confirm => {
            let without = if setup.search { &[] } else { OF_A_SWEEP };
            NextStep::again("To make sure", without, "--confirm")
        }
        None if is_unmet && can_search_further(run) => NextStep::again(
            "To search the larger edges too",
            OF_LISTED_EDGES,
            "--max-edge auto",
        ),
        _ => NextStep::other(
            "To see what your own agent sends, and where it clicks",
            "listen -- python my_agent.py {url}",
        ),
    }
}

/// The settings differ only in their edge, and a larger image could reach the model.
fn can_search_further(run: &Run) -> bool {
    let setup = &run.setup;
    let but_for_edge = setup.settings[0].with_max_edge(None);
    let is_plain_edge = |path: &ImagePath| {
        path.with_max_edge(None) == but_for_edge
            && path.max_edge.is_some_and(|edge| edge < run.largest_edge)
    };
    setup.shots.is_none()
        && !setup.is_dealt()
        && setup.delivery() == Delivery::OurPath
        && setup.settings.iter().all(is_plain_edge)
}
