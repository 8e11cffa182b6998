//! What a registration holds that its plan's author did not write.

use optotype_base::error::Result;
use serde_json::{Value, json};

use super::analysis::power::PlanPower;
use super::plan::loading::PlanChoice;
use super::plan::written::read_written_keys;
use super::registration::Frozen;
use crate::agent::arm::Arm;
use crate::model::spec::ModelName;
use crate::options::ModelChoice;

pub struct FilledTable {
    /// Empty for the top of the file, and `arm.NAME` for an arm.
    pub name: String,
    /// Dotted keys within the table, and their values.
    pub defaults: Vec<(String, Value)>,
}

pub fn filled_defaults(
    choice: &PlanChoice,
    frozen: &Frozen,
    power: &PlanPower,
) -> Result<Vec<FilledTable>> {
    let written = read_written_keys(&choice.file)?;
    let plan = &frozen.plan;

    let mut top = json!(plan);
    if let Some(keys) = top.as_object_mut() {
        keys.retain(|key, value| key != "format" && !value.is_object());
    }
    let mut rules = json!(plan.rules);
    rules["usable_tools_only"] = plan.rules.usable_tools_only.into();
    let mut completed_model = json!(plan.model);
    if !plan.runs_our_loop() {
        rules = json!({ "max_seconds": plan.rules.max_seconds });
        completed_model = Value::Null;
        top["screen"] = Value::Null;
    }
    let model = given_model(&written["model"], &choice.model);
    let mut primary = json!(plan.primary);
    primary["expected_rates"] = json!(power.primary.as_ref().map(|test| test.rates));
    primary["expected_flips"] = json!(power.equivalences.first().map(|rule| rule.flips));

    let mut tables = vec![
        FilledTable::of("", &written, &top),
        FilledTable::of("model", &model, &completed_model),
        FilledTable::of("loop", &written["loop"], &rules),
        FilledTable::of("primary", &written["primary"], &primary),
    ];
    for (index, arm) in frozen.arms.iter().enumerate() {
        tables.push(FilledTable::of_arm(&written["arm"][index], &arm.settings));
    }
    tables.retain(|table| !table.defaults.is_empty());
    Ok(tables)
}

/// The model's keys that the file or a flag gives. Naming another model sets the file's aside.
fn given_model(written: &Value, flags: &ModelChoice) -> Value {
    let written_name = written["name"].as_str().and_then(|name| name.parse().ok());
    let planned: ModelName = written_name.unwrap_or_default();
    let mut given = json!({
        "name": flags.name,
        "tiling": flags.tiling,
        "detail": flags.detail,
        "media_resolution": flags.media_resolution,
        "reasoning_effort": flags.reasoning_effort,
        "temperature": flags.temperature,
        "max_tokens": flags.max_tokens,
        "api": flags.api,
    });
    if flags.name.as_ref().is_none_or(|name| *name == planned) {
        for (key, value) in written.as_object().into_iter().flatten() {
            given[key] = value.clone();
        }
    }
    given
}

impl FilledTable {
    fn of(name: &str, written: &Value, completed: &Value) -> Self {
        let mut table = Self {
            name: name.into(),
            defaults: Vec::new(),
        };
        table.add_unwritten("", written, completed);
        table
    }

    fn of_arm(written: &Value, arm: &Arm) -> Self {
        let name = format!("arm.{}", arm.name);
        if let Some(command) = &arm.command {
            let mut completed = Value::Null;
            if command.mentions("quality") {
                completed = json!({"path": {"quality": arm.path.map(|path| path.quality)}});
            }
            return Self::of(&name, written, &completed);
        }
        let mut completed = json!({
            "path": arm.path,
            "screenshot_only": arm.screenshot_only,
            "boxes": arm.boxes,
            "protocol": arm.protocol(),
        });
        if written["model"].is_object() {
            completed["model"] = json!(arm.model);
        }
        if arm.device.is_default() {
            completed["device"] = json!({ "capture": arm.device.capture() });
        }
        let mut table = Self::of(&name, written, &completed);

        // These are written as text, which may leave some of its settings out.
        let policies = json!(arm.policy);
        let settings_in = |policies: &Value| policies.to_string().matches(':').count();
        if settings_in(&written["policy"]) < settings_in(&policies) {
            table.defaults.push(("policy".into(), policies));
        }
        let mut kinds_of_noise = written["noise"]
            .as_str()
            .into_iter()
            .flat_map(|text| text.split(','));
        if kinds_of_noise.any(|kind| !kind.contains('=')) {
            table.defaults.push(("noise".into(), json!(arm.noise)));
        }
        table
    }

    fn add_unwritten(&mut self, place: &str, written: &Value, completed: &Value) {
        match completed {
            Value::Object(keys) => {
                for (key, value) in keys {
                    self.add_unwritten(&dotted(place, key), &written[key], value);
                }
            }
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            value if written.is_null() => self.defaults.push((place.into(), value.clone())),
            _ => {}
        }
    }

    /// Each default by its key in the whole plan, as in `loop.max_steps`.
    pub fn by_full_key(&self) -> impl Iterator<Item = (String, Value)> {
        let defaults = self.defaults.iter();
        defaults.map(|(key, value)| (dotted(&self.name, key), value.clone()))
    }
}

fn dotted(table: &str, key: &str) -> String {
    if table.is_empty() {
        key.into()
    } else {
        format!("{table}.{key}")
    }
}
