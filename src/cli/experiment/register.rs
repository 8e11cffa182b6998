//! `optotype experiment register`

use anyhow::{bail, ensure};
use clap::Args;
use optotype_base::finding::{Code, Finding, Stage};
use optotype_stats::{equivalence_power, mcnemar_power, pairs_for_power};
use serde_json::json;

use crate::cli::experiment::power::{USUAL_POWER, advice};
use crate::cli::experiment::{Loaded, PlanFlags};
use crate::report::summary::Summary;
use crate::report::words::count;
use crate::report::{Output, Status};
use crate::schema::condition::{Comparison, Endpoint, Form};
use crate::schema::plan::MOST_PAIRS;
use crate::schema::registration::{Frozen, Registration};

/// A large effect, for a plan that expects none in particular.
const FALLBACK_RATES: [f64; 2] = [0.3, 0.8];

/// phoneshell's unperturbed rerun changed 12 of 144 outcomes.
const FALLBACK_FLIPS: f64 = 12.0 / 144.0;

#[derive(Args)]
pub struct Arguments {
    /// Replace the registration of a plan that has changed; verdicts will say that it was amended
    #[arg(long)]
    amend: bool,
    #[command(flatten)]
    flags: PlanFlags,
}

pub fn run(Arguments { amend, flags }: Arguments) -> anyhow::Result<Output> {
    let Loaded {
        frozen,
        overridden,
        registration: path,
        ..
    } = flags.load()?;
    if let Some([a, b]) = frozen.identical_arms() {
        bail!("arms {a} and {b} would deliver the same image on this screen; change a size limit");
    }
    let replicates = overridden
        .then(|| original(&flags, &frozen))
        .transpose()?
        .flatten();
    let registration = match Registration::read(&path)? {
        Some(existing) if existing.changes(&frozen)?.is_empty() => existing,
        Some(existing) if !amend => {
            bail!(
                "{} registers this plan as it was ({}); undo the change, or pass --amend",
                path.display(),
                existing.changes(&frozen)?.join("; ")
            )
        }
        existing => {
            let registration = Registration::new(&frozen, replicates, existing);
            registration.write(&path)?;
            registration
        }
    };

    let (plan, stamp) = (&frozen.plan, &registration.stamp);
    // Repeats of a task may all come out alike, so only tasks are counted.
    let tasks = frozen
        .tasks
        .iter()
        .filter(|task| Some(&task.stratum) == plan.primary.stratum.as_ref())
        .count();
    let (rates, alpha) = (
        plan.primary.expected_rates.unwrap_or(FALLBACK_RATES),
        plan.alpha / plan.tests().len() as f64,
    );
    let power =
        (plan.primary.endpoint == Endpoint::Passed).then(|| mcnemar_power(rates, tasks, alpha));
    let counted = count(tasks, "task");
    let too_small = if mcnemar_power([0.0, 1.0], tasks, alpha) < 0.5 {
        Some(format!(
            "With {counted} no result at all can reach p <= {alpha}: the plan is too small to decide."
        ))
    } else {
        power.filter(|&power| power < USUAL_POWER).map(|power| {
            format!("With power {power:.3}, the plan is too small for its primary test to decide reliably.")
        })
    };
    let fix = || {
        format!(
            "Add tasks. {}",
            advice(pairs_for_power(rates, alpha, USUAL_POWER, MOST_PAIRS))
        )
    };
    let mut findings: Vec<Finding> = too_small
        .map(|message| Finding::note(Code::Underpowered, Stage::Analysis, message, fix()))
        .into_iter()
        .collect();

    let mut summary = Summary::default();
    let link = stamp
        .replicates
        .as_deref()
        .map(|hash| format!(", a replication of {hash:.12} with {}", plan.model.name))
        .unwrap_or_default();
    summary.text(format!(
        "Registered {} as {:.12}{link}.",
        flags.plan.display(),
        stamp.hash
    ));
    summary.text(power.map_or(
        "Power is computed only for a pass rate, which is not this plan's primary endpoint.".into(),
        |power| {
            format!(
                "Power {power:.3} for {counted}, at pass rates {} and {} and a two-sided {alpha}.",
                rates[0], rates[1]
            )
        },
    ));
    let flips = plan.primary.expected_flips.unwrap_or(FALLBACK_FLIPS);
    let mut equivalence = None;
    for form in plan.forms() {
        let Form::Same(
            compared @ Comparison {
                endpoint: Endpoint::Passed,
                ..
            },
            margin,
        ) = form
        else {
            continue;
        };
        let tasks = frozen
            .tasks
            .iter()
            .filter(|task| task.stratum == compared.stratum)
            .count();
        let power = *equivalence.insert(equivalence_power(flips, tasks, margin));
        summary.text(format!(
            "Power {power:.3} to show pass rates within {margin}, if they are equal and {flips:.3} of pairs disagree."
        ));
        let enough =
            (1..=MOST_PAIRS).find(|&pairs| equivalence_power(flips, pairs, margin) >= USUAL_POWER);
        let message = format!(
            "With {}, the plan is too small to decide its equivalence rule reliably.",
            count(tasks, "task")
        );
        findings.extend((power < USUAL_POWER).then(|| {
            Finding::note(
                Code::Underpowered,
                Stage::Analysis,
                message,
                format!("Add tasks. {}", advice(enough)),
            )
        }));
    }
    summary.findings(&findings);
    let next = format!(
        "Commit {} with the plan before you run it: the commit is the evidence that it came first.",
        path.display()
    );
    summary.text(&next);
    let json = json!({"hash": stamp.hash, "registration": path.to_string_lossy(), "replicates": stamp.replicates, "power": power, "equivalence_power": equivalence, "next": next, "findings": findings});
    Ok(Output::new(&json, summary.terminal(), Status::Clean))
}

/// The hash of the registration that a replication repeats, if the plan has one.
fn original(flags: &PlanFlags, frozen: &Frozen) -> anyhow::Result<Option<String>> {
    let Some(original) = Registration::read(&Registration::path(&flags.plan, None))? else {
        eprintln!("The plan has no registration of its own, so this one replicates nothing.");
        return Ok(None);
    };
    let changes = original.changes_but_for_the_model(frozen)?;
    ensure!(
        changes.is_empty(),
        "the plan has changed since it was registered ({}), so this is no replication; undo the change",
        changes.join("; ")
    );
    Ok(Some(original.stamp.hash))
}
