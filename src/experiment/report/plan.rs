//! What is said of a plan before it is run: its first draft, its power, and its registration.

use std::borrow::Cow;
use std::path::Path;

use optotype_base::finding::Finding;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::editions::Edition;
use crate::experiment::analysis::power::{EquivalencePower, TestPower};
use crate::experiment::{FilledTable, InitResult, RegisterResult};
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::count;

#[derive(Serialize)]
struct RegisteredJson<'a> {
    hash: &'a str,
    registration: Cow<'a, str>,
    replicates: Option<&'a str>,
    power: Option<f64>,
    /// That of the plan's last such rule.
    equivalence_power: Option<f64>,
    next: &'a str,
    findings: &'a [Finding],
    edition: Edition,
    defaults: Map<String, Value>,
}

pub fn written(result: &InitResult) -> Output {
    let plan = as_argument(&result.plan_file);
    let registration = as_argument(&result.registration_file);
    let next = [
        format!("optotype experiment run {plan} --dry-run"),
        format!("optotype experiment register {plan}"),
        format!("git add {plan} {registration} && git commit -m 'Register the plan'"),
        format!("optotype experiment run {plan}"),
    ];
    let mut summary = Summary::default();
    summary.text(format!(
        "Wrote {}, which asks whether setting B is better than setting A.",
        result.plan_file.display()
    ));
    summary.text("Name your model and your two settings in it. Then, in a git repository:");
    summary.lines(next.iter().map(|command| format!("  {command}")));
    let json = json!({ "plan": result.plan_file.to_string_lossy(), "next": next });
    Output::new(&json, summary.terminal(), Status::Clean)
}

/// One word for a shell, which no program takes for a flag.
pub fn as_argument(path: &Path) -> String {
    let mut text = path.to_string_lossy().into_owned();
    if text.starts_with('-') {
        text.insert_str(0, "./");
    }
    let quoted = shlex::try_quote(&text).expect("a file's name holds no NUL");
    quoted.into_owned()
}

pub fn power(test: &TestPower) -> Output {
    let [a, b] = test.rates;
    let text = format!(
        "Power {:.3} with {} pairs, for rates {a} and {b} at a two-sided {}. {}",
        test.power,
        test.pairs,
        test.alpha,
        test.advice()
    );
    Output::new(test, text, Status::Clean)
}

pub fn registered(result: &RegisterResult) -> Output {
    let power = &result.power;
    let next = format!(
        "Commit {} with the plan before you run it: the commit is the evidence that it came first.",
        result.registration_file.display()
    );
    let mut summary = Summary::default();
    summary.text(headline(result));
    summary.table(
        "Defaults that it fills in",
        &["table", "key", "value"],
        default_rows(&result.defaults),
    );
    summary.text(primary_power(power.primary.as_ref()));
    for equivalence in &power.equivalences {
        summary.text(equivalence_power(equivalence));
    }
    summary.findings(&power.findings);
    summary.text(&next);

    let json = RegisteredJson {
        hash: &result.stamp.hash,
        registration: result.registration_file.to_string_lossy(),
        replicates: result.stamp.replicates.as_deref(),
        power: power.primary.as_ref().map(|test| test.power),
        equivalence_power: power.equivalences.last().map(|rule| rule.power),
        next: &next,
        findings: &power.findings,
        edition: result.edition,
        defaults: result
            .defaults
            .iter()
            .flat_map(FilledTable::by_full_key)
            .collect(),
    };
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

fn primary_power(test: Option<&TestPower>) -> String {
    let Some(test) = test else {
        return "Power is computed only for a pass rate, which is not this plan's primary endpoint."
            .into();
    };
    let [a, b] = test.rates;
    format!(
        "Power {:.3} for {}, at pass rates {a} and {b} and a two-sided {}.",
        test.power,
        count(test.pairs, "task"),
        test.alpha
    )
}

fn equivalence_power(rule: &EquivalencePower) -> String {
    format!(
        "Power {:.3} to show pass rates within {}, if they are equal and {:.3} of pairs disagree.",
        rule.power, rule.margin, rule.flips
    )
}
