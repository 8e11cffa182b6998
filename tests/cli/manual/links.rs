//! The manual's links lead somewhere.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{files_under, in_repository};

fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&in_repository("docs"));
    pages.retain(|file| file.extension().is_some_and(|kind| kind == "md"));
    pages.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(in_repository));
    pages
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches(['#', ' ']).to_lowercase();
        words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        words.replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for found in link.captures_iter(&text) {
            let target = match &found[1] {
                "" => page.clone(),
                file => page.with_file_name(file),
            };
            let has_heading = |name: regex::Match| anchors(&target).contains(&name.as_str().into());
            if !(target.exists() && found.get(2).is_none_or(has_heading)) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_leads_to_every_page() {
    let readme = std::fs::read_to_string(in_repository("README.md")).unwrap();
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(readme.contains(&format!("{name})")), "{name}");
    }
}
