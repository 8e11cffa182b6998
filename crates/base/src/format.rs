//! The version of each stored format, and the steps that bring an older file up to it.
//!
//! To change a format, add one migration to it here, and a fixture of the new version under
//! `tests/fixtures`.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{AtPath, Error, Result, reject};
use crate::files::{MEGABYTE, read_text};
use crate::toml_text::parse_toml;

/// Rewrites a file's contents from one version to the next, in memory.
type Migration = fn(&mut Value);

pub struct StoredFormat {
    /// What an error calls a file of this format.
    name: &'static str,
    /// The first takes version 1 to version 2.
    migrations: &'static [Migration],
}

pub const SPEC: StoredFormat = StoredFormat::new("spec", &[]);
pub const TASK_FILE: StoredFormat = StoredFormat::new("task file", &[]);
pub const PLAN: StoredFormat = StoredFormat::new("plan", &[]);
pub const MAPPING: StoredFormat = StoredFormat::new("mapping", &[]);
pub const PROVIDER_FILE: StoredFormat = StoredFormat::new("provider file", &[]);
pub const BASELINE: StoredFormat = StoredFormat::new("baseline", &[]);
pub const ATTEMPTS_FILE: StoredFormat = StoredFormat::new("attempts file", &[]);
pub const REGISTRATION: StoredFormat =
    StoredFormat::new("registration", &[registration_names_its_edition]);
pub const RUN_FOLDER: StoredFormat = StoredFormat::new("run folder", &[run_names_its_edition]);

/// Format 1 came before editions, and all that it held is of the first.
fn name_first_edition(design: Option<&mut Value>) {
    if let Some(Value::Object(fields)) = design {
        fields.insert("edition".into(), 1.into());
    }
}

fn registration_names_its_edition(registration: &mut Value) {
    name_first_edition(registration.get_mut("frozen"));
}

fn run_names_its_edition(manifest: &mut Value) {
    let design = match manifest["kind"].as_str() {
        Some("experiment") => "/setup/frozen",
        _ => "/setup",
    };
    name_first_edition(manifest.pointer_mut(design));
}

/// The `format` of a file that users write, where they may leave it out.
pub fn first_format() -> u32 {
    1
}

impl StoredFormat {
    const fn new(name: &'static str, migrations: &'static [Migration]) -> Self {
        Self { name, migrations }
    }

    /// The version that this release writes.
    pub const fn version(&self) -> u32 {
        self.migrations.len() as u32 + 1
    }

    /// Brings a file's contents up to this release's version. A newer one is refused.
    pub fn upgrade(&self, contents: &mut Value) -> Result<()> {
        for migrate in self.migrations_for(contents)? {
            migrate(contents);
        }
        if let Some(stated) = contents.get_mut("format") {
            *stated = self.version().into();
        }
        Ok(())
    }

    pub fn read_toml<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        self.parse_toml(&read_text(path, MEGABYTE)?).at(path)
    }

    /// The version is judged first, since a newer file may have keys that are unknown here.
    pub fn parse_toml<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        let mut contents: Value = parse_toml(text)?;
        if self.migrations_for(&contents)?.is_empty() {
            // Only errors from the text itself carry a line number.
            return parse_toml(text);
        }
        self.upgrade(&mut contents)?;
        serde_json::from_value(contents).map_err(|cause| Error::Input(cause.to_string()))
    }

    fn migrations_for(&self, contents: &Value) -> Result<&'static [Migration]> {
        let found = contents["format"].as_u64().unwrap_or(first_format().into());
        let newest = self.version();
        if !(1..=newest.into()).contains(&found) {
            let name = self.name;
            reject!(
                "this {name} has format {found}, and this release reads up to format \
                 {newest}; upgrade optotype"
            );
        }
        Ok(&self.migrations[found as usize - 1..])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const THIRD_VERSION: StoredFormat = StoredFormat::new(
        "list",
        &[
            |list| list["items"] = json!([list["item"].take()]),
            |list| list["sorted"] = false.into(),
        ],
    );

    #[test]
    fn a_file_gets_only_the_migrations_after_its_own_version() {
        for text in [
            "item = 7",
            "format = 2\nitems = [7]",
            "FORMAT = 3\nitems = [7]\nsorted = false",
        ] {
            let read: Value = THIRD_VERSION.parse_toml(text).unwrap();
            assert_eq!(read["items"], json!([7]), "{text}");
            assert_eq!(read["sorted"], false, "{text}");
        }
    }

    #[test]
    fn a_newer_file_is_refused_by_name() {
        let error = THIRD_VERSION
            .parse_toml::<Value>("format = 4")
            .unwrap_err()
            .to_string();
        assert!(error.contains("this list has format 4"), "{error}");
    }
}
