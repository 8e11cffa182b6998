//! Finds the scripts that could never run, whatever an agent did.

use optotype_base::error::Result;
use serde_json::json;

use super::definition::{Check, Checked, Definition, Step};
use crate::device::Device;

/// A script is parsed whole before it starts, so after a `throw` it is compiled and never run.
const SYNTAX_ERROR_OF: &str = r"script => {
    try { eval('throw 0;\n' + script); }
    catch (error) { return error instanceof SyntaxError ? String(error) : null; }
}";

/// A script, and where it was written.
pub struct Script<'a> {
    task: &'a str,
    key: &'static str,
    text: &'a str,
}

impl<'a> Script<'a> {
    pub fn all_of(task: &'a Definition) -> Vec<Self> {
        let mut scripts = Vec::new();
        for (key, steps) in [("reset", &task.reset), ("setup", &task.setup)] {
            for step in steps {
                if let Step::Script(text) = step {
                    scripts.push(Self::new(task, key, text));
                }
            }
        }
        for (key, checks) in [("ready", &task.ready), ("checks", &task.checks)] {
            for check in checks {
                if let Check::Script(text) = check {
                    scripts.push(Self::new(task, key, text));
                }
            }
        }
        scripts
    }

    fn new(task: &'a Definition, key: &'static str, text: &'a str) -> Self {
        let task = &task.id;
        Self { task, key, text }
    }

    fn blamed_for(&self, error: &str) -> String {
        format!(
            "task `{}` has a script in `{}` that cannot run: {} gives {error}; \
             correct the script in the task file",
            self.task,
            self.key,
            json!(self.text)
        )
    }
}

/// Names the first script that does not compile. It takes one call, and runs none of them.
pub fn syntax_fault(scripts: &[Script<'_>], device: &mut dyn Device) -> Result<Option<String>> {
    if scripts.is_empty() {
        return Ok(None);
    }
    let texts: Vec<&str> = scripts.iter().map(|script| script.text).collect();
    let compile_all = format!("{}.map({SYNTAX_ERROR_OF})", json!(texts));
    let errors = device.evaluate(&compile_all)?.unwrap_or_default();
    for (index, script) in scripts.iter().enumerate() {
        if let Some(error) = errors[index].as_str() {
            return Ok(Some(script.blamed_for(error)));
        }
    }
    Ok(None)
}

/// Names a check that threw by its own fault. One that threw because the page lacks something, as
/// `JSON.parse('')` does, is the agent's failure.
pub fn fault_in_check(
    task: &Definition,
    checked: &Checked,
    device: &mut dyn Device,
) -> Result<Option<String>> {
    let (Check::Script(text), Some(error)) = (&checked.check, &checked.error) else {
        return Ok(None);
    };
    let script = Script::new(task, "checks", text);
    if error.contains("is not a valid selector") {
        return Ok(Some(script.blamed_for(error)));
    }
    syntax_fault(&[script], device)
}
