//! Wildcards in a list of files, which Windows' shells leave to the program.

use std::path::PathBuf;

use glob::MatchOptions;

/// A pattern that matches nothing stays, to be refused as a missing file.
pub fn with_wildcards_expanded(paths: &[PathBuf]) -> Vec<PathBuf> {
    let expanded = |path: &PathBuf| match matches(path.to_str()) {
        Some(files) if !files.is_empty() => files,
        _ => vec![path.clone()],
    };
    paths.iter().flat_map(expanded).collect()
}

fn matches(pattern: Option<&str>) -> Option<Vec<PathBuf>> {
    // No name on Windows holds either character, but one may hold brackets.
    let pattern = pattern.filter(|text| cfg!(windows) && text.contains(['*', '?']))?;
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_leading_dot: true,
        ..MatchOptions::new()
    };
    let files = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?;
    files.collect::<Result<_, _>>().ok()
}
