//! What is said of a plan before it is run: its power, and its registration.

use std::borrow::Cow;

use optotype_base::finding::Finding;
use serde::Serialize;

use super::output::{Output, Status};
use super::summary::Summary;
use super::words::count;
use crate::analysis::power::{EquivalencePower, TestPower};
use crate::editions::Edition;
use crate::run::experiment::RegisterResult;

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
