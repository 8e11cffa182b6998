//! Which of a file's plain rows are repeats of one task, and which is a retry of another.

use optotype_base::error::{Error, Result, reject};

use super::row::Row;
use crate::compare::scoresheet::{Entry, Scoresheet, repeat_name};

/// What harnesses call the column that tells a task's repeats apart.
const REPEAT_COLUMNS: [&str; 12] = [
    "run",
    "seed",
    "epoch",
    "repeat",
    "rep",
    "repetition",
    "replicate",
    "trial",
    "rollout",
    "iteration",
    "sample",
    "attempt",
];
/// As in `trial_id` and `repeat_index`.
const COLUMN_ENDINGS: [&str; 7] = ["", "id", "idx", "index", "no", "num", "number"];

/// A row's cells in the repeat columns, which sort by number where they are numbers.
type Label = Vec<(Option<u64>, String)>;

pub struct TaskRow {
    pub task: String,
    label: Label,
    /// Its harness scores only a task's last row.
    is_last_that_counts: bool,
    entry: Entry,
}

impl TaskRow {
    pub fn new(task: String, entry: Entry, row: &Row<'_>) -> Self {
        let is_phoneshells = ["scaffold", "startedat"]
            .iter()
            .all(|name| !row.field(name).is_empty());
        let label = label(row);
        Self {
            task,
            is_last_that_counts: is_phoneshells && label.is_empty(),
            label,
            entry,
        }
    }

    fn is_retry_of(&self, earlier: &Self) -> bool {
        let may_be_replaced = earlier.entry.passed.is_none() || earlier.is_last_that_counts;
        may_be_replaced && self.label == earlier.label
    }
}

fn label(row: &Row<'_>) -> Label {
    let mut cells = Vec::new();
    for (name, cell) in &row.fields {
        if let Some(column) = repeat_column(name)
            && !cell.trim().is_empty()
        {
            cells.push((column, cell.trim()));
        }
    }
    cells.sort_by_key(|(column, _)| *column);
    Vec::from_iter((cells.iter()).map(|&(_, cell)| (cell.parse().ok(), cell.to_owned())))
}

/// Its place among the [`REPEAT_COLUMNS`].
fn repeat_column(name: &str) -> Option<usize> {
    let initial = name.as_bytes().first()?;
    REPEAT_COLUMNS.iter().position(|column| {
        column.as_bytes()[0] == *initial
            && (name.strip_prefix(column)).is_some_and(|ending| COLUMN_ENDINGS.contains(&ending))
    })
}

/// Numbers each task's repeats from 1, so that files pair whether they count from 0, from 1 or by
/// seed. Rows with the same label, or with none, keep the file's order.
pub fn scoresheet(mut rows: Vec<TaskRow>) -> Result<Scoresheet> {
    rows.sort_by(|one, other| (&one.task, &one.label).cmp(&(&other.task, &other.label)));
    let mut sheet = Scoresheet::default();
    let mut rows = rows.into_iter().peekable();
    while let Some(first) = rows.next() {
        let mut of_task = vec![first];
        while let Some(row) = rows.next_if(|row| row.task == of_task[0].task) {
            of_task.push(row);
        }
        add_task(&mut sheet, of_task)?;
    }
    Ok(sheet)
}

fn add_task(sheet: &mut Scoresheet, rows: Vec<TaskRow>) -> Result<()> {
    let stratum = one_stratum(&rows)?;
    let mut repeats: Vec<TaskRow> = Vec::new();
    for row in rows {
        if let Some(earlier) = repeats.pop_if(|earlier| row.is_retry_of(earlier)) {
            sheet.superseded += 1;
            if earlier.entry.passed.is_some() && earlier.entry.passed != row.entry.passed {
                sheet
                    .overruled
                    .insert(repeat_name(&row.task, repeats.len() + 1));
            }
        }
        repeats.push(row);
    }
    let has_repeats = repeats.len() > 1;
    for (row, repeat) in repeats.into_iter().zip(1..) {
        let name = repeat_name(&row.task, repeat);
        if sheet.results.contains_key(&name) {
            return Err(name_clash(&name));
        }
        let entry = Entry {
            repeat,
            cluster: has_repeats.then_some(row.task),
            stratum: stratum.clone(),
            ..row.entry
        };
        sheet.results.insert(name, entry);
    }
    Ok(())
}

/// One id in two strata is more likely two tasks than a repeat.
fn one_stratum(rows: &[TaskRow]) -> Result<Option<String>> {
    let mut named = rows.iter().filter_map(|row| row.entry.stratum.as_ref());
    let Some(first) = named.next() else {
        return Ok(None);
    };
    if let Some(other) = named.find(|other| *other != first) {
        reject!(
            "`{}` is in the strata `{first}` and `{other}`; \
             give each task an id of its own, and one `stratum`",
            rows[0].task
        );
    }
    Ok(Some(first.clone()))
}

pub fn name_clash(name: &str) -> Error {
    Error::Input(format!(
        "`{name}` is both a task's id and the name of another task's repeat; \
         give that task another id"
    ))
}
