//! `compare`: two sets of paired results, or the noise of one agent's repeats. They may be our own
//! or another harness's.

mod comparison;
mod foreign;
mod gate;
mod noise;
mod own_run;
mod report;
mod scoresheet;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::error::{Result, reject};
use optotype_base::files::folder_of;

use self::comparison::Comparison;
use self::foreign::Choice;
use self::noise::Study;
use self::own_run::OwnRun;
use self::scoresheet::{Harness, Scoresheet};
use crate::findings::ci_files::CiFiles;
use crate::options::wildcards::with_wildcards_expanded;
use crate::render::output::Output;
use crate::store::TRIALS;

#[derive(Args)]
#[command(after_help = "\
    optotype compare before.jsonl after.jsonl\n\
    optotype compare main.jsonl pr.jsonl --fail-if-worse --junit compare.xml\n\
    optotype compare --repeats run-*.jsonl\n\
    optotype compare runs/one runs/one --arm-a 512 --arm-b 1536")]
pub struct Arguments {
    /// Two are A and B. One, or three or more, are repeats of one agent. Each is a run folder; what
    /// Inspect, promptfoo, OSWorld or ScreenSpot-Pro wrote; or JSON Lines or CSV with task_id and
    /// passed
    #[arg(required = true, value_name = "RESULTS")]
    files: Vec<PathBuf>,
    /// Take even two files as repeats of one agent, and measure its noise
    #[arg(long, conflicts_with_all = ["model_b", "arm_b", "fail_if_worse"])]
    repeats: bool,
    /// The model whose rows to take from A or from repeats, if there are several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    /// The arm to take from A or from repeats, promptfoo's column, or ScreenSpot-Pro's language
    /// [default: each arm, against B's of the same name]
    #[arg(long, value_name = "NAME")]
    arm_a: Option<String>,
    /// The arm to take from B
    #[arg(long, value_name = "NAME")]
    arm_b: Option<String>,
    /// The score to take from Inspect's logs, if they hold several
    #[arg(long, value_name = "NAME")]
    scorer: Option<String>,
    /// The least score that is a pass, in Inspect's and OSWorld's results [default: 1]
    #[arg(long, value_name = "SCORE", value_parser = finite, allow_negative_numbers = true)]
    pass_at: Option<f64>,
    /// Exit 1 if B is worse, and 3 if that cannot be told
    #[arg(long, help_heading = "CI")]
    fail_if_worse: bool,
    #[command(flatten)]
    ci: CiFiles,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    let score = text.parse().ok().filter(|score: &f64| score.is_finite());
    score.ok_or("write a number, such as 0.5")
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Output> {
    arguments.ci.around("compare", || {
        let paths = with_wildcards_expanded(&arguments.files);
        let output = match &paths[..] {
            [a, b] if !arguments.repeats => compare(arguments, a, b),
            [both] if arguments.chooses_b() => compare(arguments, both, both),
            _ => measure_noise(arguments, &paths),
        };
        Ok(output?)
    })
}

fn compare(arguments: &Arguments, a: &Path, b: &Path) -> Result<Output> {
    let has_one_path = source(a) == source(b);
    let [choice_a, choice_b] = arguments.choices(has_one_path);
    let run_a = OwnRun::read(a, &choice_a)?;
    let run_b = OwnRun::read(b, &choice_b)?;
    let [arms_a, arms_b] =
        [&run_a, &run_b].map(|run| run.as_ref().map_or(&[][..], |run| &run.arms));
    let arm_by_arm = arms_a.len() > 1 || arms_b.len() > 1;
    // Each arm is compared with its namesake, which must be in another run.
    if arm_by_arm && (arms_a != arms_b || has_one_path) {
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
    arguments.check_flags_took_effect(&[&sheet_a, &sheet_b])?;
    let same_results = has_one_path && sheet_a.agent == sheet_b.agent;
    if same_results && arguments.fail_if_worse {
        reject!(
            "A and B are the same results, so B can never be worse; \
             give two files, or choose two arms with --arm-a and --arm-b"
        );
    }
    let mut comparison = Comparison::of(&sheet_a, &sheet_b)?;
    comparison.same_results = same_results;
    if let Some((run_a, run_b)) = run_a.zip(run_b) {
        comparison.flips = run_a.flips(&run_b, arm_by_arm);
    }
    let gate = (arguments.fail_if_worse).then(|| gate::b_is_no_worse(&comparison));
    Ok(report::output(&comparison, [a, b], gate))
}

fn measure_noise(arguments: &Arguments, paths: &[PathBuf]) -> Result<Output> {
    if arguments.fail_if_worse || arguments.chooses_b() {
        reject!(
            "one file, or three or more, are repeats of one agent, and have no B; \
             give two files, or remove --fail-if-worse, --model-b and --arm-b"
        );
    }
    let [choice, _] = arguments.choices(false);
    let mut sources = BTreeSet::new();
    let mut files = Vec::new();
    for path in paths {
        let name = path.display().to_string();
        if !sources.insert(source(path)) {
            reject!("{name} is given twice, which would hide the noise; give each run once");
        }
        let sheet = match OwnRun::read(path, &choice)? {
            None => foreign::read(path, &choice)?,
            Some(run) if run.arms.len() == 1 => run.scoresheet(false),
            Some(run) => reject!(
                "{name} has several arms; choose one with --arm-a, from: {}",
                run.arms.join(", ")
            ),
        };
        files.push((name, sheet));
    }
    arguments.check_flags_took_effect(&Vec::from_iter(files.iter().map(|(_, sheet)| sheet)))?;
    Ok(noise::report::output(&Study::of(&files)?))
}

/// The same for two paths that lead to the same results.
fn source(path: &Path) -> PathBuf {
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if real.ends_with(TRIALS) {
        return folder_of(&real).to_owned();
    }
    real
}

impl Arguments {
    fn chooses_b(&self) -> bool {
        self.model_b.is_some() || self.arm_b.is_some()
    }

    fn choices(&self, has_one_path: bool) -> [Choice<'_>; 2] {
        let sides = [(&self.model_a, &self.arm_a), (&self.model_b, &self.arm_b)];
        let are_alike = sides[0] == sides[1] && has_one_path;
        [0, 1].map(|place| Choice {
            model: sides[place].0.as_deref(),
            arm: sides[place].1.as_deref(),
            of_two: are_alike.then_some(place),
            scorer: self.scorer.as_deref(),
            pass_at: self.pass_at,
        })
    }

    fn check_flags_took_effect(&self, sheets: &[&Scoresheet]) -> Result<()> {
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
