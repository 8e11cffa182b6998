//! Writes a first plan.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::folder_of;
use optotype_base::shell;
use serde_json::json;

use super::git::Repository;
use super::registration::files::registration_path;
use super::report::plan::as_argument;
use crate::program::program;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;

const STARTER: &str = include_str!("starter.toml");
const GATE: &str = include_str!("gate.toml");
const GATE_TASKS: &str = include_str!("gate.tasks.toml");
/// From the repository's root. Inside it, the branch's tools would find main's files too.
const MAIN_CHECKOUT: &str = "../main";

pub fn init(plan_file: &Path) -> Result<Output> {
    require_new(plan_file)?;
    write_new(plan_file, STARTER)?;

    let program = program();
    let plan = as_argument(plan_file);
    let message = shell::quoted("Register the plan");
    let registration = as_argument(&registration_path(plan_file, None));
    let advice = [
        format!(
            "Wrote {}, which asks whether setting B is better than setting A.",
            plan_file.display()
        ),
        "For your own agent on your own app, this branch against main, give --gate.".into(),
        "Name your model and your two settings in it. Then, in a git repository:".into(),
    ];
    let next = [
        format!("{program} experiment run {plan} --dry-run"),
        format!("{program} experiment register {plan}"),
        // Windows' own PowerShell has no `&&`.
        format!("git add {plan} {registration}"),
        format!("git commit -m {message}"),
        format!("{program} experiment run {plan}"),
    ];
    Ok(next_steps(plan_file, &advice, &next))
}

/// The plan for the user's own agent on their own app, this branch against main, and its tasks.
pub fn init_gate(plan_file: &Path) -> Result<Output> {
    let tasks_file = plan_file.with_extension("tasks.toml");
    require_new(plan_file)?;
    require_new(&tasks_file)?;
    let folder = std::path::absolute(folder_of(plan_file)).at(plan_file)?;
    let nearest = folder.ancestors().find(|folder| folder.is_dir());
    let Some(Ok(repository)) = nearest.map(Repository::around) else {
        reject!("--gate compares two branches; write the plan inside your agent's git repository");
    };

    fs::create_dir_all(&folder).at(&folder)?;
    let root = dunce::canonicalize(&repository.root).at(&repository.root)?;
    let folder = dunce::canonicalize(&folder).at(&folder)?;
    let depth = folder
        .ancestors()
        .take_while(|above| *above != root)
        .count();
    let to_root = "../".repeat(depth);
    let tasks_name = tasks_file.file_name().unwrap_or_default().to_string_lossy();
    let text = GATE
        .replace(
            "MAIN",
            &json!(format!("{to_root}{MAIN_CHECKOUT}")).to_string(),
        )
        .replace(
            "BRANCH",
            &json!(to_root.strip_suffix('/').unwrap_or(".")).to_string(),
        )
        .replace("TASKS", &json!(tasks_name).to_string());
    write_new(plan_file, &with_this_systems_python(&text))?;
    write_new(&tasks_file, &with_this_systems_python(GATE_TASKS))?;

    let program = program();
    let plan = as_argument(plan_file);
    let git = match dunce::canonicalize(".") {
        Ok(here) if here == root => "git".into(),
        _ => format!("git -C {}", as_argument(&root)),
    };
    let advice = [
        format!(
            "Wrote {} and {}, which fail a build if this branch is worse than main.",
            plan_file.display(),
            tasks_file.display()
        ),
        "Change what is marked EDIT in them, and start your app. Then:".into(),
    ];
    let next = [
        format!(
            "{git} worktree add --detach {MAIN_CHECKOUT} {}",
            repository.main_branch()
        ),
        format!("{program} experiment run {plan} --dry-run"),
        format!("{program} experiment run {plan}"),
    ];
    Ok(next_steps(plan_file, &advice, &next))
}

/// On Windows `python3` only offers to install Python, and an environment has no `bin`.
fn with_this_systems_python(template: &str) -> String {
    if cfg!(unix) {
        return template.into();
    }
    let template = template.replace(r#""python3""#, r#""python""#);
    template.replace(".venv/bin/", ".venv/Scripts/")
}

fn require_new(file: &Path) -> Result<()> {
    if file.is_dir() || file.to_string_lossy().ends_with(std::path::is_separator) {
        reject!(
            "{} is a folder; name the plan's file, as in {}",
            file.display(),
            file.join("plan.toml").display()
        );
    }
    if file.symlink_metadata().is_ok() {
        reject!(
            "{} exists, and is never overwritten; name a new file, \
             as in `optotype experiment init another.toml`",
            file.display()
        );
    }
    Ok(())
}

fn write_new(file: &Path, text: &str) -> Result<()> {
    let folder = folder_of(file);
    fs::create_dir_all(folder).at(folder)?;
    let mut created = File::create_new(file).at(file)?;
    created.write_all(text.as_bytes()).at(file)
}

fn next_steps(plan_file: &Path, advice: &[String], next: &[String]) -> Output {
    let mut summary = Summary::default();
    for sentence in advice {
        summary.text(sentence);
    }
    summary.lines(next.iter().map(|command| format!("  {command}")));
    let json = json!({ "plan": plan_file.to_string_lossy(), "next": next });
    Output::new(&json, summary.terminal(), Status::Clean)
}
