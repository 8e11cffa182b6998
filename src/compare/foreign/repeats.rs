//! Which of a file's plain rows are repeats of one task, and which is a retry of another.

use optotype_base::error::{Error, Result, reject};

use super::row::Row;
use crate::compare::scoresheet::{Entry, Name, Scoresheet, repeat_name};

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
type Label = Vec<(Option<u64>, Name)>;

pub struct TaskRow {
    pub task: Name,
    label: Label,
    /// Its harness scores only a task's last row.
    is_last_that_counts: bool,
    /// A later row is a retry of it.
    is_superseded: bool,
    entry: Entry,
}

impl TaskRow {
    pub fn new(task: Name, entry: Entry, row: &Row<'_>) -> Self {
        let is_phoneshells = ["scaffold", "startedat"]
            .iter()
            .all(|name| !row.field(name).is_empty());
        let label = label(row);
        Self {
            task,
            is_last_that_counts: is_phoneshells && label.is_empty(),
            label,
            is_superseded: false,
            entry,
        }
    }

    fn named(self) -> (Name, Entry) {
        match self.entry.repeat {
            1 => (self.task, self.entry),
            repeat => (repeat_name(&self.task, repeat).into(), self.entry),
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
    Vec::from_iter((cells.iter()).map(|&(_, cell)| (cell.parse().ok(), cell.into())))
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
    // Rows are large, and this moves each of them once.
    rows.sort_by_cached_key(|row| row.task.clone());
    let mut sheet = Scoresheet::default();
    for of_task in rows.chunk_by_mut(|one, other| one.task == other.task) {
        of_task.sort_by(|one, other| one.label.cmp(&other.label));
        settle_task(&mut sheet, of_task)?;
    }
    let kept = rows.into_iter().filter(|row| !row.is_superseded);
    sheet.results = kept.map(TaskRow::named).collect();
    match sheet.results.shared_name() {
        Some(name) => Err(name_clash(name)),
        None => Ok(sheet),
    }
}

/// Gives each of one task's rows its repeat, its cluster and its stratum.
fn settle_task(sheet: &mut Scoresheet, rows: &mut [TaskRow]) -> Result<()> {
    let stratum = one_stratum(rows)?;
    let mut repeat = 1;
    for place in 1..rows.len() {
        let [earlier, row] = rows.get_disjoint_mut([place - 1, place]).expect("two rows");
        if row.is_retry_of(earlier) {
            earlier.is_superseded = true;
            sheet.superseded += 1;
            if earlier.entry.passed.is_some() && earlier.entry.passed != row.entry.passed {
                sheet.overruled.insert(repeat_name(&row.task, repeat));
            }
        } else {
            repeat += 1;
        }
        row.entry.repeat = repeat;
    }
    for row in rows {
        row.entry.cluster = (repeat > 1).then(|| row.task.clone());
        row.entry.stratum = stratum.clone();
    }
    Ok(())
}

/// One id in two strata is more likely two tasks than a repeat.
fn one_stratum(rows: &[TaskRow]) -> Result<Option<Name>> {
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
