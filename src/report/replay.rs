//! How often each policy proposed a stuck action again.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::Result;
use optotype_base::finding::{Code, Finding, Stage};
use optotype_stats::Rate;
use serde_json::json;

use crate::report::summary::Summary;
use crate::report::words::{count, rate};
use crate::report::{Output, Status, page};
use crate::schema::policy::PolicySpec;
use crate::schema::replay::{Event, Sample, Setup};
use crate::store::{EVENTS, RunFolder, TRIALS};

pub fn build(folder: &RunFolder) -> Result<Output> {
    let (setup, samples): (Setup, Vec<Sample>) = (folder.setup()?, folder.rows(TRIALS)?);
    let result = |policy: Option<&PolicySpec>| {
        let (mut by_task, mut malformed) = (BTreeMap::<&str, (usize, usize)>::new(), 0);
        for (sample, state) in samples
            .iter()
            .filter(|sample| sample.policy.as_ref() == policy)
            .filter_map(|sample| Some((sample, setup.states.get(sample.state)?)))
        {
            let (same, all) = by_task.entry(&state.task).or_default();
            (*same, *all) = (
                *same + usize::from(sample.action.as_ref() == Some(&state.action)),
                *all + 1,
            );
            malformed += usize::from(sample.action.is_none());
        }
        (
            policy.map_or("none".into(), ToString::to_string),
            Rate::clustered(by_task.into_values()),
            malformed,
        )
    };
    let results: Vec<(String, Rate, usize)> = setup.variants().map(result).collect();
    let cause = folder.rows(EVENTS)?.pop().map_or(
        "the run was interrupted".into(),
        |Event::Halt { reason }| reason,
    );
    let message = format!(
        "{} of {} calls have an answer: {cause}",
        samples.len(),
        setup.calls()
    );
    let unfinished = Finding::inconclusive(
        Code::Incomplete,
        Stage::Model,
        message,
        "Run the same command again to resume.",
    );
    let findings = Vec::from_iter((samples.len() < setup.calls()).then_some(unfinished));

    let models: BTreeSet<&str> = samples
        .iter()
        .filter_map(|sample| sample.reply.model.as_deref())
        .collect();
    let headline = format!(
        "{}, answered by {}",
        count(setup.states.len(), "stuck state"),
        Vec::from_iter(models.clone()).join(", ")
    );
    let mut summary = Summary::default();
    let rows = results
        .iter()
        .map(|(policy, same, malformed)| vec![policy.clone(), rate(same), malformed.to_string()]);
    summary.table(
        "Intervals are 95%, clustered by task",
        &["policy", "the same action again", "malformed"],
        rows,
    );
    summary.findings(&findings);
    let policies = results
        .iter()
        .map(|(policy, same, malformed)| json!({"policy": policy, "same_action": same, "malformed": malformed}));
    let json = json!({"states": setup.states.len(), "answered_by": models, "policies": Vec::from_iter(policies), "findings": findings});
    let page = page::html("replay", &headline, folder.created(), summary.html());
    Output::new(
        &json,
        format!("{headline}.\n{}", summary.terminal()),
        Status::of(&findings),
    )
    .with_report(folder, &page)
}
