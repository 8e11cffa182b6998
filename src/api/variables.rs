//! The variables that an agent would have: ours, and those of the `.env` files that it may load.

use std::path::{Path, PathBuf};

use optotype_base::pattern;
use reqwest::Url;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

pub struct EnvFile {
    pub path: PathBuf,
    pub variables: Vec<Variable>,
}

pub fn inherited() -> Vec<Variable> {
    let variables = std::env::vars_os().map(|(name, value)| Variable {
        name: name.to_string_lossy().into(),
        value: value.to_string_lossy().trim().into(),
    });
    variables.collect()
}

/// The first of a name that is not blank is the one in force.
pub fn value_in<'a>(variables: &'a [Variable], name: &str) -> Option<&'a str> {
    let is_set = |it: &&Variable| it.name == name && !it.value.is_empty();
    Some(&variables.iter().find(is_set)?.value)
}

pub fn address_in(variables: &[Variable], name: &str) -> Option<Url> {
    let address = value_in(variables, name)?;
    match address.contains("://") {
        true => Url::parse(address).ok(),
        // Ollama's has no scheme.
        false => Url::parse(&format!("http://{address}")).ok(),
    }
}

/// `.env` and the likes of `.env.local`, in `folder` and above it. The nearest comes first.
pub fn env_files(folder: &Path) -> Vec<EnvFile> {
    let folder = dunce::canonicalize(folder).unwrap_or_default();
    folder.ancestors().flat_map(env_files_in).collect()
}

fn env_files_in(folder: &Path) -> Vec<EnvFile> {
    let is_template = pattern!(r"\.(example|sample|template|dist)$");
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::new();
    for entry in entries {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let is_loaded = name == ".env" || name.starts_with(".env.") && !is_template.is_match(&name);
        // Reading a named pipe, as some password managers make, could wait for ever.
        if is_loaded && entry.path().is_file() {
            paths.push(entry.path());
        }
    }
    paths.sort();
    let read = |path: PathBuf| {
        let variables = parse(&String::from_utf8_lossy(&std::fs::read(&path).ok()?));
        Some(EnvFile { path, variables })
    };
    paths.into_iter().filter_map(read).collect()
}

/// As lenient as Python's and Node's loaders, since a line that is skipped may hold a key.
fn parse(text: &str) -> Vec<Variable> {
    let assignment = pattern!(
        r#"(?mx)^[\ \t\u{feff}]* (?:export[\ \t]+)? ([A-Za-z_][\w.]*) [\ \t]*=[\ \t]*
           (?: "((?:\\.|[^"\\])*)" | '([^']*)' | (.*) )"#
    );
    let variables = assignment.captures_iter(text).map(|found| {
        let value = match (found.get(2), found.get(3)) {
            (Some(double), _) => double.as_str().replace("\\n", "\n").replace("\\\"", "\""),
            (_, Some(single)) => single.as_str().to_owned(),
            _ => pattern!(r"\s#.*").replace(&found[4], "").trim().to_owned(),
        };
        Variable {
            name: found[1].to_owned(),
            value: value.replace('\0', ""),
        }
    });
    variables.collect()
}
