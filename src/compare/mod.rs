//! `compare`: two sets of paired results, our own or another harness's.

mod comparison;
mod divergence;
mod foreign;
mod own_run;
mod report;
mod scoresheet;

use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::error::{Result, reject};

use self::comparison::Comparison;
use self::foreign::Choice;
use self::own_run::OwnRun;
use self::scoresheet::{Harness, Scoresheet};
use crate::render::output::Output;

#[derive(Args)]
#[command(after_help = "\
    optotype compare before.jsonl after.jsonl\n\
    optotype compare runs/one runs/one --arm-a 512 --arm-b 1536")]
pub struct Arguments {
    /// A run folder; what Inspect, promptfoo or OSWorld wrote; or JSON Lines or CSV with task_id
    /// and passed
    a: PathBuf,
    /// The same tasks under the other condition
    b: PathBuf,
    /// The model whose rows to take from A, if it holds several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    /// The arm to take from A, or promptfoo's column [default: each arm, against B's of the
    /// same name]
    #[arg(long, value_name = "NAME")]
    arm_a: Option<String>,
    /// The arm to take from B, or promptfoo's column
    #[arg(long, value_name = "NAME")]
    arm_b: Option<String>,
    /// The score to take from Inspect's logs, if they hold several
    #[arg(long, value_name = "NAME")]
    scorer: Option<String>,
    /// The least score that is a pass, in Inspect's and OSWorld's results [default: 1]
    #[arg(long, value_name = "SCORE", value_parser = finite, allow_negative_numbers = true)]
    pass_at: Option<f64>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    let score = text.parse().ok().filter(|score: &f64| score.is_finite());
    score.ok_or("write a number, such as 0.5")
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let Arguments { a, b, .. } = arguments;
    let [choice_a, choice_b] = arguments.choices();
    let run_a = OwnRun::read(a, &choice_a)?;
    let run_b = OwnRun::read(b, &choice_b)?;
    let [arms_a, arms_b] =
        [&run_a, &run_b].map(|run| run.as_ref().map_or(&[][..], |run| &run.arms));
    let arm_by_arm = arms_a.len() > 1 || arms_b.len() > 1;
    // Each arm is compared with its namesake, which must be in another run.
    if arm_by_arm && (arms_a != arms_b || arguments.has_one_path()) {
        let most = std::cmp::max_by_key(arms_a, arms_b, |arms| arms.len());
        reject!(
            "choose the arms to compare with --arm-a and --arm-b, from: {}",
            most.join(", ")
        );
    }
    let scoresheet = |run: &Option<OwnRun>, path: &Path, choice| match run {
        Some(run) => Ok(run.scoresheet(arm_by_arm)),
        None => foreign::read(path, choice),
    };
    let sheet_a = scoresheet(&run_a, a, &choice_a)?;
    let sheet_b = scoresheet(&run_b, b, &choice_b)?;
    arguments.check_flags_took_effect([&sheet_a, &sheet_b])?;
    let mut comparison = Comparison::of(&sheet_a, &sheet_b)?;
    if let Some((run_a, run_b)) = run_a.zip(run_b) {
        comparison.flips = run_a.flips(&run_b, arm_by_arm);
    }
    Ok(report::output(&comparison, [a, b]))
}

impl Arguments {
    fn has_one_path(&self) -> bool {
        self.a.canonicalize().ok() == self.b.canonicalize().ok()
    }

    fn choices(&self) -> [Choice<'_>; 2] {
        let sides = [(&self.model_a, &self.arm_a), (&self.model_b, &self.arm_b)];
        let are_alike = sides[0] == sides[1] && self.has_one_path();
        [0, 1].map(|place| Choice {
            model: sides[place].0.as_deref(),
            arm: sides[place].1.as_deref(),
            of_two: are_alike.then_some(place),
            scorer: self.scorer.as_deref(),
            pass_at: self.pass_at,
        })
    }

    fn check_flags_took_effect(&self, sheets: [&Scoresheet; 2]) -> Result<()> {
        let harnesses = || sheets.iter().filter_map(|sheet| sheet.harness.as_ref());
        if self.scorer.is_some() && !harnesses().any(|harness| harness.name == Harness::Inspect) {
            reject!("neither side is an Inspect log, so neither has scorers; remove --scorer");
        }
        if self.pass_at.is_some() && !harnesses().any(|harness| harness.pass_at.is_some()) {
            reject!("both sides already say what passed; remove --pass-at");
        }
        Ok(())
    }
}
