//! What `experiment register` prints, and how a path is written in a command.

use std::path::Path;

use optotype_base::shell;
use serde_json::{Map, Value, json};

use crate::experiment::analysis::power::{EquivalencePower, Stopping, TestPower};
use crate::experiment::analysis::wording::written_alpha;
use crate::experiment::defaults::FilledTable;
use crate::experiment::register::RegisterResult;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::count;

/// One word for a shell, which no program takes for a flag.
pub fn as_argument(path: &Path) -> String {
    let mut text = path.to_string_lossy().into_owned();
    if text.starts_with('-') {
        text.insert_str(0, "./");
    }
    shell::quoted(&text)
}

pub fn registered(result: &RegisterResult) -> Output {
    let power = &result.power;
    let file = result.registration_file.display();
    let next = if result.gates_a_build {
        format!(
            "Commit {file} with the plan. It holds the gate to its rules and tasks, while the arms' scripts may change."
        )
    } else {
        format!(
            "Commit {file} with the plan before you run it: the commit is the evidence that it came first."
        )
    };
    let stopping = power.primary.as_ref().and_then(|test| test.stopping);
    let mut summary = Summary::default();
    summary.text(headline(result));
    summary.table(
        "Defaults that it fills in",
        &["table", "key", "value"],
        default_rows(&result.defaults),
    );
    summary.text(primary_power(power.primary.as_ref()));
    if let Some(stopping) = &stopping {
        summary.text(savings(stopping));
    }
    for equivalence in &power.equivalences {
        summary.text(equivalence_power(equivalence));
    }
    summary.findings(&power.findings);
    summary.text(&next);

    let defaults = result.defaults.iter().flat_map(FilledTable::by_full_key);
    let mut json = json!({
        "hash": result.stamp.hash,
        "registration": result.registration_file.to_string_lossy(),
        "replicates": result.stamp.replicates,
        "power": power.primary.as_ref().map(|test| test.power),
        "equivalence_power": power.equivalences.last().map(|rule| rule.power),
        "next": next,
        "findings": power.findings,
        "edition": result.edition,
        "defaults": Map::from_iter(defaults),
    });
    if let (Some(keys), Value::Object(more)) = (json.as_object_mut(), json!(stopping)) {
        keys.extend(more);
    }
    Output::new(&json, summary.terminal(), Status::Clean)
}

fn headline(result: &RegisterResult) -> String {
    let plan = result.plan_file.display();
    let hash = &result.stamp.hash;
    match &result.stamp.replicates {
        Some(original) => format!(
            "Registered {plan} as {hash:.12}, a replication of {original:.12} with {}.",
            result.model
        ),
        None => format!("Registered {plan} as {hash:.12}."),
    }
}

/// Arms that are filled in alike share their rows.
fn default_rows(tables: &[FilledTable]) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for alike in tables.chunk_by(|a, b| a.defaults == b.defaults) {
        let names: Vec<&str> = alike.iter().map(|table| table.name.as_str()).collect();
        for (key, value) in &alike[0].defaults {
            rows.push(vec![names.join(", "), key.clone(), value.to_string()]);
        }
    }
    rows
}

pub fn primary_power(test: Option<&TestPower>) -> String {
    let Some(test) = test else {
        return "Power is computed only for a pass rate, which is not this plan's primary endpoint."
            .into();
    };
    let [a, b] = test.rates;
    format!(
        "Power {:.3} for {}, at pass rates {a} and {b} and a two-sided {}.",
        test.power,
        count(test.pairs, "task"),
        written_alpha(test.alpha)
    )
}

pub fn savings(stopping: &Stopping) -> String {
    format!(
        "Stopping early, expect about {:.0} of {} at the expected rates, and {:.0} if the arms are alike. \
         With no stop the power would be {:.3}.",
        stopping.expected_pairs,
        count(stopping.most_pairs, "pair"),
        stopping.expected_pairs_if_alike,
        stopping.power_without_stop
    )
}

fn equivalence_power(rule: &EquivalencePower) -> String {
    format!(
        "Power {:.3} to show pass rates within {}, if they are equal and {:.3} of pairs disagree.",
        rule.power, rule.margin, rule.flips
    )
}
