//! Writes a first plan.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::folder_of;

use super::registration::files::registration_path;

const STARTER: &str = include_str!("starter.toml");

pub struct InitResult {
    pub plan_file: PathBuf,
    /// Where `register` will write.
    pub registration_file: PathBuf,
}

pub fn init(plan_file: &Path) -> Result<InitResult> {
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
    Ok(InitResult {
        plan_file: plan_file.into(),
        registration_file: registration_path(plan_file, None),
    })
}
