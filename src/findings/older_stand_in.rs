//! Baselines of `listen` from when it pointed in the pixels that were sent, whatever the model.

use optotype_base::finding::{Finding, finding};
use serde_json::Value;

finding! {
    BaselineOfOlderStandIn<'a>(was: &'a Value, is: &'a Value) = "baseline_differs", Inconclusive at Analysis;
    message(
        "The baseline is from a release whose stand-in did not point as the named model does. \
         Its round trip was {was}, and this run's is {is}, so the agent may not have changed."
    );
    fix("Mend any fault that this run found, and save a new baseline.");
}

/// Raised if the stand-in now gives other numbers than it gave for the baseline.
pub fn doubt(before: &Value, now: &Value) -> Option<Finding> {
    let model = &now["stood_for"];
    let points_otherwise = match model["convention"].as_str()? {
        "pixels" => !model["sees"].is_null() && model["sees"] != model["sent"],
        _ => model["units_from"] == "model",
    };
    let is_older = before.get("stood_for").is_none();
    (is_older && points_otherwise)
        .then(|| BaselineOfOlderStandIn(&before["round_trip"], &now["round_trip"]).raise())
}
