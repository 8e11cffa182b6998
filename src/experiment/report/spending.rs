//! What each arm has cost.

use crate::experiment::analysis::spending::ArmSpending;
use crate::render::summary::Summary;
use crate::render::words::dollars;

/// Left out for our own loop with a model that is free or has no prices.
pub fn add_spending(summary: &mut Summary, arms: &[ArmSpending]) {
    if !(arms.iter()).any(|arm| arm.is_command || arm.usd_at_least > Some(0.0)) {
        return;
    }
    let rows = arms.iter().map(|arm| {
        let mut total = match (arm.usd, arm.usd_at_least) {
            (None, Some(_)) => format!("at least {}", dollars(arm.usd_at_least)),
            _ => dollars(arm.usd),
        };
        if !arm.unknown.is_empty() {
            let reasons = Vec::from_iter(arm.unknown.iter().map(String::as_str));
            total += &format!(": {}", reasons.join("; "));
        }
        let trials = arm.trials.to_string();
        vec![arm.arm.clone(), trials, dollars(arm.mean_usd), total]
    });
    summary.table("Cost", &["arm", "trials run", "per trial", "in all"], rows);
}
