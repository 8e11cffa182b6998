//! `optotype compare`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Args;

use crate::analysis::comparison::Comparison;
use crate::analysis::flips;
use crate::report;
use crate::report::Output;
use crate::schema::episodes::{Design, TrialRow};
use crate::store::{RunFolder, TRIALS, foreign, load_design, load_episodes};

#[derive(Args)]
pub struct Arguments {
    /// A run folder, or JSON Lines or CSV with task_id and passed
    a: PathBuf,
    /// The same tasks under the other condition
    b: PathBuf,
    /// The model whose rows to take from A, if it holds several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    /// The arm to take from run A [default: each arm, against B's of the same name]
    #[arg(long, value_name = "NAME")]
    arm_a: Option<String>,
    /// The arm to take from run B
    #[arg(long, value_name = "NAME")]
    arm_b: Option<String>,
}

struct OwnRun {
    design: Design,
    rows: Vec<TrialRow>,
    /// All its arms, unless one was chosen.
    arms: Vec<String>,
}

impl OwnRun {
    /// `None` for another harness's file.
    fn at(path: &Path, arm: Option<&String>) -> anyhow::Result<Option<Self>> {
        let folder = if path.ends_with(TRIALS) {
            optotype_base::files::folder_of(path)
        } else {
            path
        };
        if !path.is_dir() && !RunFolder::holds_a_run(folder) {
            ensure!(
                arm.is_none(),
                "{} is not a run folder, so it has no arms; remove --arm-a or --arm-b",
                path.display()
            );
            return Ok(None);
        }
        let folder = RunFolder::read(folder)?;
        let design = load_design(&folder)?;
        let all: Vec<String> = design.arms.iter().map(|arm| arm.name.clone()).collect();
        ensure!(
            arm.is_none_or(|arm| all.contains(arm)),
            "{} has no such arm; its arms are: {}",
            path.display(),
            all.join(", ")
        );
        Ok(Some(Self {
            design,
            rows: load_episodes(&folder)?.rows,
            arms: arm.map_or(all, |arm| vec![arm.clone()]),
        }))
    }
}

pub fn run(
    Arguments {
        a,
        b,
        model_a,
        model_b,
        arm_a,
        arm_b,
    }: Arguments,
) -> anyhow::Result<Output> {
    let runs = [
        OwnRun::at(&a, arm_a.as_ref())?,
        OwnRun::at(&b, arm_b.as_ref())?,
    ];
    let arms = runs
        .each_ref()
        .map(|run| run.as_ref().map_or(&[][..], |run| &run.arms));
    let arm_by_arm = arms.iter().any(|arms| arms.len() > 1);
    ensure!(
        !arm_by_arm || (arms[0] == arms[1] && a.canonicalize().ok() != b.canonicalize().ok()),
        "choose the arms to compare with --arm-a and --arm-b, from: {}",
        arms.iter()
            .max_by_key(|arms| arms.len())
            .map(|arms| arms.join(", "))
            .unwrap_or_default()
    );
    let trials = runs.each_ref().map(|run| {
        run.as_ref()
            .map(|run| flips::named(&run.rows, (!arm_by_arm).then(|| &*run.arms[0]), arm_by_arm))
    });
    let results = |side: usize, path: &Path, model: Option<String>| match runs[side]
        .as_ref()
        .zip(trials[side].as_ref())
    {
        Some((run, trials)) => Ok(flips::results(trials, &run.design)),
        None => foreign::read(path, model.as_deref()),
    };
    let mut comparison = Comparison::of(&results(0, &a, model_a)?, &results(1, &b, model_b)?)?;
    if let [Some(in_a), Some(in_b)] = &trials {
        comparison.flips = flips::between(in_a, in_b);
    }
    Ok(report::comparison::output(&comparison, [&a, &b]))
}
