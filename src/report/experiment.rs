//! An experiment's verdict, with the evidence for it.

use maud::html;
use optotype_base::error::Result;
use optotype_stats::written_p;

use crate::analysis::arms::ArmResult;
use crate::analysis::contrast::Contrast;
use crate::analysis::rules::Judged;
use crate::analysis::verdict::Verdict;
use crate::report::filmstrip::Projector;
use crate::report::summary::Summary;
use crate::report::words::{difference, or_unknown, rate};
use crate::report::{Output, Status, page};
use crate::schema::condition::Comparison;
use crate::schema::episodes::ExperimentSetup;
use crate::store::{RunFolder, load_episodes};

/// The verdict alone. It needs only the run's rows, and writes nothing.
pub fn verdict(folder: &RunFolder) -> Result<Output> {
    let setup = folder.setup()?;
    Ok(output(
        &Verdict::of(&setup, &load_episodes(folder)?),
        &setup,
    ))
}

pub fn build(folder: &RunFolder) -> Result<Output> {
    let (setup, episodes) = (folder.setup()?, load_episodes(folder)?);
    let verdict = Verdict::of(&setup, &episodes);
    let mut projector = Projector::new(folder);
    let strips = episodes
        .rows
        .iter()
        .map(|row| projector.strip(&row.trial))
        .collect::<Result<Vec<_>>>()?;
    let body = html! {
        (summary(&verdict, &setup).html())
        h2 { "Trials, in the order run" }
        @for (row, strip) in episodes.rows.iter().zip(strips) {
            details {
                summary {
                    (row.task) @if setup.frozen.plan.repeats > 1 { ", repeat " (row.repeat + 1) } ", arm " (row.arm) ": "
                    b.(if row.trial.passed() { "good" } else { "bad" }) { (row.trial.outcome) } " " code { (row.trial.answer.as_deref().unwrap_or_default().chars().take(80).collect::<String>()) }
                }
                (strip)
            }
        }
        (projector.reel())
    };
    output(&verdict, &setup).with_report(
        folder,
        &page::html("experiment", &headline(&verdict), folder.created(), body),
    )
}

fn output(verdict: &Verdict, setup: &ExperimentSetup) -> Output {
    let mut summary = summary(verdict, setup);
    summary.text(headline(verdict));
    Output::new(verdict, summary.terminal(), Status::of(&verdict.findings))
}

fn headline(verdict: &Verdict) -> String {
    let label = match (verdict.exploratory, verdict.verdict.is_some()) {
        (true, _) => "Exploratory result",
        (false, true) => "Verdict",
        (false, false) => "Outcome",
    };
    format!(
        "{label}{}: {}",
        if verdict.one_step { " (one-step)" } else { "" },
        verdict.outcome()
    )
}

fn summary(verdict: &Verdict, setup: &ExperimentSetup) -> Summary {
    let short = |hash: &str| hash.chars().take(12).collect::<String>();
    let standing = verdict.registration.as_ref().map_or(
        "EXPLORATORY: no registration covers this run".into(),
        |stamp| {
            let replicates = stamp
                .replicates
                .as_deref()
                .map(|hash| format!(", replicating {}", short(hash)))
                .unwrap_or_default();
            let amends: String = stamp
                .supersedes
                .iter()
                .map(|hash| format!(", amending {}", short(hash)))
                .collect();
            format!(
                "registered {} as {}{replicates}{amends}",
                stamp.registered,
                short(&stamp.hash)
            )
        },
    );
    let errors: Vec<String> = verdict
        .exclusions_by_arm
        .iter()
        .map(|(arm, count)| format!("{arm}: {count}"))
        .collect();
    let models: Vec<&str> = verdict.answered_by.iter().map(String::as_str).collect();
    let mut summary = Summary::default();
    summary.text(format!(
        "{}, {standing}.\nHypothesis: {}\n{} on {} at {}. {} pairs, {} excluded (errors by arm: {}). Intervals are 95%.",
        verdict.plan,
        verdict.hypothesis,
        if models.is_empty() { setup.frozen.plan.model.name.to_string() } else { models.join(", ") },
        verdict.browser,
        setup.frozen.plan.screen,
        verdict.pairs,
        verdict.excluded,
        errors.join(", "),
    ));
    let arms = verdict.arms.iter().map(|arm| {
        vec![
            arm.stratum.clone(),
            arm.arm.clone(),
            rate(&arm.passed),
            or_unknown(arm.mean_steps, 1),
            or_unknown(arm.mean_tokens, 0),
            or_unknown(arm.mean_seconds, 1),
        ]
    });
    summary.table(
        "Arms (means are per trial)",
        &["stratum", "arm", "passed", "steps", "tokens", "seconds"],
        arms,
    );

    about_the_loop(&mut summary, &verdict.arms);
    let contrast = |contrast: &Contrast| {
        let Comparison {
            arms: [a, b],
            stratum,
            endpoint,
        } = &contrast.comparison;
        let unit = if endpoint.is_share() && contrast.difference.is_some() {
            " points"
        } else {
            ""
        };
        let gap = difference(
            contrast.difference,
            if endpoint.is_share() { 100.0 } else { 1.0 },
        ) + unit;
        vec![
            stratum.clone(),
            endpoint.to_string(),
            format!("{b} less {a}"),
            contrast.pairs.to_string(),
            gap,
        ]
    };
    let header = [
        "stratum",
        "endpoint",
        "arms",
        "pairs",
        "difference",
        "better / worse",
        "test",
        "p",
        "p, Holm",
    ];
    let tests = verdict.tests.iter().map(|test| {
        [
            contrast(test),
            vec![
                format!("{} / {}", test.only_b, test.only_a),
                test.test.into(),
                written_p(test.p),
                written_p(test.p_holm.unwrap_or(test.p)),
            ],
        ]
        .concat()
    });
    summary.table(
        if verdict.exploratory {
            "Planned tests, exploratory"
        } else {
            "Registered tests, primary first"
        },
        &header,
        tests,
    );
    summary.table(
        "Described, not tested",
        &header[..5],
        verdict.descriptive.iter().map(contrast),
    );

    let claim = |kind: &'static str| {
        move |claim: &Judged| {
            vec![
                kind.into(),
                claim.name.clone(),
                claim
                    .holds
                    .map_or("open", |holds| if holds { "yes" } else { "no" })
                    .into(),
                claim.evidence.clone(),
            ]
        }
    };
    let claims = (verdict.gates.iter().map(claim("gate")))
        .chain(verdict.decisions.iter().map(claim("decision")))
        .chain(verdict.predictions.iter().map(claim("prediction")));
    summary.table(
        "The plan's rules",
        &["kind", "name", "holds", "evidence"],
        claims,
    );
    let attempts = verdict.attempts.iter().map(|attempt| {
        let kind = if attempt.exploratory {
            "exploratory"
        } else {
            "registered"
        };
        vec![
            attempt.started.clone(),
            attempt.run.clone(),
            short(&attempt.plan_hash),
            attempt.model.to_string(),
            kind.into(),
            attempt.outcome.clone().unwrap_or("did not end".into()),
        ]
    });
    summary.table(
        "Every known attempt at this plan",
        &["started", "run", "plan", "model", "kind", "outcome"],
        attempts,
    );
    summary.findings(&verdict.findings);
    summary
}

fn about_the_loop(summary: &mut Summary, arms: &[ArmResult]) {
    let levels = arms.iter().flat_map(|arm| {
        arm.endpoints
            .iter()
            .map(move |(endpoint, level)| (arm, endpoint, level))
    });
    let mut levels: Vec<_> = levels.filter(|(_, _, level)| level.out_of > 0.0).collect();
    levels.sort_by_key(|(arm, endpoint, _)| (&arm.stratum, **endpoint));
    let rows = levels.into_iter().map(|(arm, endpoint, level)| {
        let (scale, unit) = if endpoint.is_share() {
            (100.0, "%")
        } else {
            (1.0, "")
        };
        let estimate = level.estimate.map_or("too little data".into(), |estimate| {
            format!(
                "{:.1}{unit} [{:.1}, {:.1}]",
                scale * estimate.value,
                scale * estimate.interval[0],
                scale * estimate.interval[1]
            )
        });
        vec![
            arm.stratum.clone(),
            endpoint.to_string(),
            arm.arm.clone(),
            format!("{}/{}", level.amount, level.out_of),
            estimate,
        ]
    });
    summary.table(
        "The loop",
        &["stratum", "endpoint", "arm", "count", "level"],
        rows,
    );
    let rows = arms.iter().flat_map(|arm| {
        let lists: [(_, Vec<String>); 3] = [
            (
                "failures",
                arm.failed_at
                    .iter()
                    .map(|(stage, count)| format!("{count} {stage}"))
                    .collect(),
            ),
            (
                "interventions",
                arm.interventions
                    .iter()
                    .map(|(kind, count)| format!("{count} {kind}"))
                    .collect(),
            ),
            (
                "noise",
                arm.injected
                    .iter()
                    .map(|(kind, count)| format!("{count} {kind} in {} inputs", arm.inputs))
                    .collect(),
            ),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lists.map(|(what, list)| {
            vec![
                arm.stratum.clone(),
                arm.arm.clone(),
                what.into(),
                list.join(", "),
            ]
        })
    });
    summary.table("What happened", &["stratum", "arm", "", "counts"], rows);
}
