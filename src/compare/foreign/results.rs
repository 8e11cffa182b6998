//! What another harness's rows say about each task.

use std::collections::BTreeMap;

use optotype_base::error::{Result, reject};

use super::repeats::TaskRow;
use super::row::{Row, lower_case, name_of, says_skipped, truth};
use super::{Choice, csv_rows, json_rows, repeats};
use crate::compare::scoresheet::{AMOUNTS, Amount, Amounts, Entry, Name, Scoresheet};

pub fn parse(text: &str, choice: &Choice<'_>) -> Result<Scoresheet> {
    let mut filters = [
        Filter::new("model", &["model", "modelname", "modelid"], choice.model),
        Filter::new("arm", &["arm", "condition"], choice.arm),
    ];
    let mut rows = Vec::new();
    let mut not_chosen = 0;
    let mut add = |row: &Row<'_>| {
        let task = name_of(row.field("taskid"));
        if task.is_empty() {
            reject!("{} has no `task_id`; give it one, or remove it", row.place);
        }
        if !filters.iter().all(|filter| filter.takes(row)) {
            not_chosen += 1;
            return Ok(());
        }
        for filter in &mut filters {
            filter.check_is_one_a_task(row, &task, &rows)?;
        }
        let entry = entry(row, &task)?;
        rows.push(TaskRow::new(task, entry, row));
        Ok(())
    };
    if json_rows::is_json(text) {
        json_rows::read(text, &mut add)?;
    } else {
        csv_rows::read(text, &mut add)?;
    }
    if rows.is_empty() {
        let chosen: String = filters.iter().filter_map(Filter::chosen).collect();
        reject!("it has no results{chosen}; it needs rows with `task_id` and `passed`");
    }
    let names = Vec::from_iter(filters.iter().filter_map(Filter::only_name));
    Ok(Scoresheet {
        agent: (!names.is_empty()).then(|| names.join(", ")),
        other_models: not_chosen,
        ..repeats::scoresheet(rows)?
    })
}

/// A field that tells one side from another, so that rows which differ in it are no repeats.
struct Filter<'a> {
    /// As its flags spell it.
    name: &'static str,
    columns: &'static [&'static str],
    wanted: Option<&'a str>,
    first: Name,
    /// Empty until a row differs from the first, as in most files none does.
    by_task: BTreeMap<Name, Name>,
}

impl<'a> Filter<'a> {
    fn new(name: &'static str, columns: &'static [&'static str], wanted: Option<&'a str>) -> Self {
        Self {
            name,
            columns,
            wanted,
            first: Name::default(),
            by_task: BTreeMap::new(),
        }
    }

    fn chosen(&self) -> Option<String> {
        Some(format!(" for the {} `{}`", self.name, self.wanted?))
    }

    fn takes(&self, row: &Row<'_>) -> bool {
        self.wanted
            .is_none_or(|wanted| wanted == row.first_of(self.columns))
    }

    fn only_name(&self) -> Option<&str> {
        (self.by_task.is_empty() && !self.first.is_empty()).then_some(&self.first)
    }

    fn check_is_one_a_task(
        &mut self,
        row: &Row<'_>,
        task: &str,
        earlier: &[TaskRow],
    ) -> Result<()> {
        let value = row.first_of(self.columns);
        if earlier.is_empty() {
            self.first = value.into();
        }
        if self.by_task.is_empty() {
            if value == self.first {
                return Ok(());
            }
            let tasks = earlier.iter().map(|row| row.task.clone());
            self.by_task = tasks.map(|task| (task, self.first.clone())).collect();
        }
        if let Some(other) = self.by_task.insert(task.into(), value.into())
            && other != value
        {
            reject!(
                "{}: `{task}` was run by both `{other}` and `{value}`; \
                 choose one with --{name}-a or --{name}-b",
                row.place,
                name = self.name
            );
        }
        Ok(())
    }
}

fn entry(row: &Row<'_>, task: &str) -> Result<Entry> {
    let passed = if is_skipped(row)? {
        None
    } else {
        Some(flag(row, "passed")?)
    };
    let stratum = name_of(&lower_case(row.field("stratum")));
    Ok(Entry {
        passed,
        repeat: 1,
        cluster: None,
        stratum: (!stratum.is_empty()).then_some(stratum),
        amounts: amounts(row, task),
    })
}

fn is_skipped(row: &Row<'_>) -> Result<bool> {
    if says_skipped(row.field("passed")) {
        return Ok(true);
    }
    Ok(!row.field("skipped").is_empty() && flag(row, "skipped")?)
}

fn flag(row: &Row<'_>, name: &str) -> Result<bool> {
    let text = row.field(name);
    match truth(text) {
        Some(flag) => Ok(flag),
        None => reject!(
            "{}: `{name}` is `{}`; write true or false, or set `skipped` to true",
            row.place,
            text.to_lowercase()
        ),
    }
}

fn amounts(row: &Row<'_>, task: &str) -> Amounts {
    Amounts(AMOUNTS.map(|(name, columns)| {
        let text = row.first_of(columns);
        let unreadable = || Amount::Unreadable(Box::new(format!("`{task}` has `{text}`").into()));
        (!text.is_empty()).then(|| amount(name, text).map_or_else(unreadable, Amount::Known))
    }))
}

/// A number with a decimal point or comma, unless that mark may just as well separate thousands.
fn amount(name: &str, text: &str) -> Option<f64> {
    let has_comma = text.contains(',');
    let is_to_the_millisecond = name == "seconds" && !has_comma;
    if looks_grouped(text) && !is_to_the_millisecond {
        return None;
    }
    let value: f64 = if has_comma {
        text.replace(',', ".").parse().ok()?
    } else {
        text.parse().ok()?
    };
    (0.0..1e15).contains(&value).then_some(value)
}

/// As 1,234 and 12.345 do.
fn looks_grouped(text: &str) -> bool {
    match text.as_bytes() {
        [b'1'..=b'9', more @ .., b'.' | b',', x, y, z] => {
            more.len() <= 2 && more.iter().chain([x, y, z]).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str, model: Option<&str>) -> Result<Scoresheet> {
        parse(
            text,
            &Choice {
                model,
                ..Choice::default()
            },
        )
    }

    fn passes(text: &str, model: Option<&str>) -> BTreeMap<String, Option<bool>> {
        read(text, model)
            .unwrap()
            .results
            .iter()
            .map(|(task, row)| (task.to_owned(), row.passed))
            .collect()
    }

    #[test]
    fn a_mark_that_may_separate_thousands_is_never_guessed() {
        let seconds = ["1,5", "1.234", "0,250", "1,234", "1.234,5", "-1", "NaN"]
            .map(|text| amount("seconds", text));
        assert_eq!(
            seconds,
            [Some(1.5), Some(1.234), Some(0.25), None, None, None, None]
        );
        assert_eq!(
            ["1234.0", "1.234"].map(|text| amount("tokens", text)),
            [Some(1234.0), None]
        );
    }

    #[test]
    fn a_later_row_replaces_only_one_that_was_skipped() {
        let rows = r#"{"task_id":"a","skipped":true,"cost_usd":NaN}
            {"task_id":"b","passed":true}
            {"task_id":"a","passed":true,"skipped":false}
            {"task_id":"b","passed":false,"skipped":true}"#;
        assert_eq!(
            passes(rows, None),
            [
                ("a".into(), Some(true)),
                ("b".into(), Some(true)),
                ("b #2".into(), None)
            ]
            .into()
        );
    }

    #[test]
    fn a_task_that_is_named_like_anothers_repeat_is_refused() {
        let refusal = read("task_id,passed\na,1\na #2,1\na !,1\na,0", None).unwrap_err();
        assert!(refusal.to_string().starts_with("`a #2` is both"));
    }

    #[test]
    fn a_task_is_the_same_however_its_accents_are_stored() {
        assert_eq!(
            passes("task_id,passed\ncafe\u{301},1", None),
            [("caf\u{e9}".into(), Some(true))].into()
        );
    }

    #[test]
    fn doubtful_rows_are_refused_by_line() {
        let error = |text, model| read(text, model).unwrap_err().to_string();
        assert!(
            error("task_id,passed\na,true\nb,0.5", None).starts_with("line 3: `passed` is `0.5`")
        );
        assert!(error("task_id,passed\na,", None).starts_with("line 2"));
        assert!(error("task_id,passed\na,1,0", None).contains("more cells"));
        let two_models = "task_id,model,passed\na,x,1\na,y,0";
        assert!(error(two_models, None).contains("--model-a"));
        assert_eq!(passes(two_models, Some("x"))["a"], Some(true));
    }

    #[test]
    fn a_quoted_cell_may_run_over_several_lines() {
        for text in [
            "task_id,passed,note\na,1,\"one,\n\"\"two\"\", and\nwell, no\"\nb,0,5\" wide",
            "task_id,note,passed\na,\"one\ntwo, three\" ,1\nb,,0",
            "note,task_id,passed\n\"one\ntwo\",a,1\n,b,0",
            "\"A long\ntitle\"\ntask_id,passed,\"any\nnote\"\na,1\nb,0",
        ] {
            let expected = [("a".into(), Some(true)), ("b".into(), Some(false))];
            assert_eq!(passes(text, None), expected.into(), "{text}");
        }
    }

    /// How a spreadsheet may write a failure and a pass.
    const SPELLINGS: [[&str; 2]; 3] = [["FALSE", "TRUE"], ["0", "1"], ["fail", " Pass "]];

    proptest! {
        #[test]
        fn a_number_looks_grouped_with_one_to_three_digits_and_then_three(
            text in "[01e]{0,4}[.,]?[01e]{2,4}",
        ) {
            let grouped = optotype_base::pattern!(r"^[1-9]\d{0,2}[.,]\d{3}$");
            prop_assert_eq!(looks_grouped(&text), grouped.is_match(&text));
        }

        #[test]
        fn a_spreadsheets_habits_change_nothing(
            results in prop::collection::btree_map("[a-z0-9][a-z.,;]{0,6}", any::<bool>(), 1..8),
            delimiter in "[,;\t]",
            title in "(Results, run 2\n\n|sep=;\n)?",
            header in "(task_id|Task ID|TASK_ID)",
            gap in "(\n|;;\n)?",
            spelling in 0..SPELLINGS.len(),
        ) {
            let gap = gap.replace(';', &delimiter);
            let mut text = format!("{title}{header}{delimiter}Passed\n");
            let mut expected = BTreeMap::new();
            for (task, passed) in results {
                let word = SPELLINGS[spelling][usize::from(passed)];
                text += &format!("\"{task}\"{delimiter}{word}\n{gap}");
                expected.insert(task, Some(passed));
            }
            prop_assert_eq!(passes(&text, None), expected);
        }
    }
}
