//! Baselines of `listen` from when it pointed in the pixels that were sent, whatever the model.

use optotype_base::finding::{Finding, Stage};
use serde_json::{Value, json};

/// The round trip that the baseline's stand-in would have measured on this run's agent. `None` if
/// it pointed as this run's does.
pub fn round_trip(before: &Value, now: &Value) -> Option<Value> {
    if before.get("stood_for").is_some() {
        return None;
    }
    let model = &now["stood_for"];
    // The number that this run's stand-in gave for the far edge.
    let far_edge = |axis: usize| match model["convention"].as_str()? {
        "pixels" if model["sees"] != model["sent"] => model["sees"][axis].as_f64(),
        units if model["units_from"] == "model" => units.strip_prefix("0-")?.parse().ok(),
        _ => None,
    };
    let gain = |axis: usize| {
        let sent = model["sent"][axis].as_f64()?;
        Some(now["round_trip"][axis].as_f64()? * sent / far_edge(axis)?)
    };
    let rounded = |gain: f64| (gain * 1000.0).round() / 1000.0;
    Some(json!([rounded(gain(0)?), rounded(gain(1)?)]))
}

pub fn could_not_see(before: &Value, now: &Value, fault: &Finding) -> bool {
    fault.stage == Stage::Click && round_trip(before, now).is_some()
}
