//! Writes a first plan.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::folder_of;
use serde_json::json;

use super::registration::files::registration_path;
use super::report::plan::as_argument;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;

const STARTER: &str = include_str!("starter.toml");

pub fn init(plan_file: &Path) -> Result<Output> {
    let ends_as_a_folder = plan_file
        .to_string_lossy()
        .ends_with(std::path::is_separator);
    if plan_file.is_dir() || ends_as_a_folder {
        reject!(
            "{} is a folder; name the plan's file, as in {}",
            plan_file.display(),
            plan_file.join("plan.toml").display()
        );
    }
    let folder = folder_of(plan_file);
    fs::create_dir_all(folder).at(folder)?;
    let mut file = match File::create_new(plan_file) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => reject!(
            "{} exists, and is never overwritten; name a new file, \
             as in `optotype experiment init another.toml`",
            plan_file.display()
        ),
        file => file.at(plan_file)?,
    };
    file.write_all(STARTER.as_bytes()).at(plan_file)?;
    Ok(next_steps(plan_file))
}

fn next_steps(plan_file: &Path) -> Output {
    let plan = as_argument(plan_file);
    let registration = as_argument(&registration_path(plan_file, None));
    let next = [
        format!("optotype experiment run {plan} --dry-run"),
        format!("optotype experiment register {plan}"),
        format!("git add {plan} {registration} && git commit -m 'Register the plan'"),
        format!("optotype experiment run {plan}"),
    ];
    let mut summary = Summary::default();
    summary.text(format!(
        "Wrote {}, which asks whether setting B is better than setting A.",
        plan_file.display()
    ));
    summary.text("Name your model and your two settings in it. Then, in a git repository:");
    summary.lines(next.iter().map(|command| format!("  {command}")));
    let json = json!({ "plan": plan_file.to_string_lossy(), "next": next });
    Output::new(&json, summary.terminal(), Status::Clean)
}
