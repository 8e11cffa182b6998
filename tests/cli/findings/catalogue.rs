//! `explain`, the manual's page of findings, and the declarations that both come from.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;
use serde_json::Value;

use super::printed;
use crate::support::{Scratch, assert_mentions, files_under, in_repository, list, string};

const PAGE: &str = "docs/findings.md";
const PREFACE: &str = "# Findings

<!-- Generated from the `finding!` declarations: UPDATE_DOCS=1 cargo test --test cli findings:: -->

A finding has a code, the stage at which it arose, a severity, a message with what was measured, and a fix.
`optotype explain CODE` prints an entry of this page, and `optotype explain` lists the codes.

| Severity | Meaning | Exit status |
|---|---|---|
| `note` | worth knowing | 0 |
| `fault` | something is wrong | 1 |
| `inconclusive` | the measurement is incomplete | 3, even beside a fault |

`--allow CODE` makes a known fault a note, in `check`, `listen`, `inspect`, `calibrate`, and `report` on a `calibrate` run.
Every form of the result says so, and JSON lists the codes under `allowed`. What is inconclusive stays so.
";

fn entries() -> Vec<Value> {
    list(&Scratch::new().expect(0, "explain")["entries"]).to_vec()
}

#[test]
fn the_manuals_page_is_the_catalogue() {
    let mut page = PREFACE.to_owned();
    for entry in entries() {
        let words = |key| Vec::from_iter(list(&entry[key]).iter().map(string)).join(", ");
        page += &format!(
            "\n## `{}`\n\n{}\n\nSeverity: {}. Stage: {}.\n",
            string(&entry["code"]),
            string(&entry["text"]),
            words("severities"),
            words("stages")
        );
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(in_repository(PAGE), &page).unwrap();
    }
    let is_current = fs::read_to_string(in_repository(PAGE)).is_ok_and(|kept| kept == page);
    assert!(is_current, "{PAGE} is stale: run this with UPDATE_DOCS=1");
}

#[test]
fn explain_prints_an_entry_and_suggests_one_for_a_near_miss() {
    let scratch = Scratch::new();
    let entry = scratch.expect(0, "explain BARS");
    assert_eq!(list(&entry["severities"]), ["note", "fault"]);
    let text = printed(&scratch, 0, "explain bars");
    assert_mentions(&text, "bars. Severity: note, fault. Stage: resize.");
    assert_mentions(&text, "The page is padded");
    let text = printed(&scratch, 0, "explain regression");
    assert_mentions(text, "its baseline (docs/check.md#in-ci)");
    assert_mentions(printed(&scratch, 0, "explain"), "gives y before x.");

    scratch.refuses("explain stale-frme", "did you mean `stale_frame`?");
    scratch.refuses("explain zzz", "code; `optotype explain` lists them");
}

/// The product's source, without comments that are not entries, and without unit tests.
fn source() -> String {
    let files = ["src", "crates"].map(|folder| files_under(&in_repository(folder)));
    let test_module = Regex::new(r"(?s)#\[cfg\(test\)\]\nmod \w+ \{.*").unwrap();
    let mut source = String::new();
    for file in files.concat() {
        let name = file.strip_prefix(in_repository("")).unwrap();
        let name = name.to_string_lossy();
        if name.ends_with(".rs") && !name.contains("tests") && !name.contains("simulated") {
            source += &test_module.replace(&fs::read_to_string(file).unwrap(), "");
        }
    }
    source
}

struct Declared {
    name: String,
    code: String,
    has_entry: bool,
}

fn declared_in(source: &str) -> Vec<Declared> {
    let head = r#"(?m)^(    ///.*\n)*    (?:pub\S* )?([A-Z]\w+)(?:<'\w+>)?(?:\([^=}]*\))?\s+= "(\w+)", \w"#;
    let head = Regex::new(head).unwrap();
    let declared = head.captures_iter(source).map(|found| Declared {
        name: found[2].into(),
        code: found[3].into(),
        has_entry: found.get(1).is_some(),
    });
    declared.collect()
}

/// Whether the name is anywhere followed by its values, if any, and then by `.raise`.
fn is_raised(name: &str, source: &str) -> bool {
    source.match_indices(name).any(|(start, _)| {
        let rest = &source[start + name.len()..];
        let mut depth = 0;
        let values_end = rest.find(|character| {
            let is_outside = depth == 0 && character != '(';
            depth += i32::from(character == '(') - i32::from(character == ')');
            is_outside
        });
        let is_whole_name = !source[..start].ends_with(char::is_alphanumeric);
        is_whole_name
            && values_end.is_some_and(|end| rest[end..].trim_start().starts_with(".raise"))
    })
}

fn never_raised(source: &str) -> Vec<String> {
    let names = declared_in(source).into_iter().map(|it| it.name);
    names.filter(|name| !is_raised(name, source)).collect()
}

#[test]
fn every_finding_is_raised_somewhere() {
    let unused = r#"
    pub Unused(count: usize) = "unused", Fault at Model;
    NotUnused(1).raise(); finding.code == Unused::CODE; Unused(f(2));
    "#;
    assert_eq!(never_raised(&(source() + unused)), ["Unused"]);
}

#[test]
fn every_code_has_one_entry_and_explain_knows_it() {
    let mut written = BTreeMap::<String, usize>::new();
    for declared in declared_in(&source()) {
        *written.entry(declared.code).or_default() += usize::from(declared.has_entry);
    }
    let listed = entries().into_iter();
    let listed = listed.map(|entry| (string(&entry["code"]).to_owned(), 1));
    assert_eq!(written, BTreeMap::from_iter(listed));
}
