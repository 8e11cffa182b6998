//! Reads the rows of CSV, however a script or a spreadsheet wrote it, and refuses a file in which
//! any would be lost.

use csv::{Reader, ReaderBuilder, StringRecord};
use optotype_base::error::{Result, reject};

use super::row::{Place, Row, Visit, normalised, says_skipped, truth};
use crate::compare::scoresheet::Name;

const MOST_TITLE_ROWS: usize = 20;
const DELIMITERS: [u8; 4] = *b",;\t|";

/// The delimiter is the first under which a header turns up.
pub fn read(text: &str, visit: &mut Visit<'_>) -> Result<()> {
    // With a last line end, every quote that is left open takes in a line end, and so is checked.
    let text = format!("{text}\n");
    for delimiter in DELIMITERS {
        let mut records = Records::new(&text, delimiter);
        let Some(header) = take_header(&mut records)? else {
            continue;
        };
        while let Some(record) = records.next_filled()? {
            header.check_quotes(&record)?;
            if !header.is_repeated_by(&record)? {
                visit(&header.row(&record)?)?;
            }
            records.spare = Some(record.cells);
        }
        return Ok(());
    }
    reject!(
        "no header with `task_id` and `passed` is in its first {MOST_TITLE_ROWS} rows; \
         give CSV or JSON Lines with those fields"
    )
}

struct Record<'a> {
    /// The line on which it starts.
    line: usize,
    /// As it stands in the file.
    written: &'a str,
    cells: StringRecord,
}

impl Record<'_> {
    fn names(&self) -> Vec<Name> {
        self.cells.iter().map(normalised).collect()
    }

    /// Whether the file has this cell between two quotes, as CSV should. The reader also takes a
    /// quote that the file's end closes, or that more text follows.
    fn has_in_quotes(&self, cell: &str) -> bool {
        [cell, cell.trim_end_matches(' ')].iter().any(|text| {
            let quoted = format!("\"{}\"", text.replace('"', "\"\""));
            self.written.contains(&quoted)
        })
    }
}

struct Records<'a> {
    text: &'a str,
    delimiter: char,
    reader: Reader<&'a [u8]>,
    /// The buffer of a record that has been dealt with.
    spare: Option<StringRecord>,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(text.as_bytes());
        Self {
            text,
            delimiter: char::from(delimiter),
            reader,
            spare: None,
        }
    }

    fn next_filled(&mut self) -> Result<Option<Record<'a>>> {
        let mut cells = self.spare.take().unwrap_or_default();
        loop {
            let start = self.reader.position().clone();
            match self.reader.read_record(&mut cells) {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(cause) => reject!("not valid CSV ({cause}); correct or remove that row"),
            }
            if cells.iter().any(is_filled) {
                let end = self.reader.position().byte();
                let taken = &self.text[start.byte() as usize..end as usize];
                let written = taken.trim_start_matches('\n');
                let empty_lines = taken.len() - written.len();
                return Ok(Some(Record {
                    line: start.line() as usize + empty_lines,
                    written,
                    cells,
                }));
            }
        }
    }
}

/// Takes any title rows, and the header that follows them.
fn take_header(records: &mut Records<'_>) -> Result<Option<Header>> {
    let mut titles = Vec::new();
    while titles.len() < MOST_TITLE_ROWS
        && let Some(record) = records.next_filled()?
    {
        let Some(header) = Header::of(&record, records.delimiter)? else {
            titles.push(record);
            continue;
        };
        for title in &titles {
            header.check_title(title)?;
        }
        header.check_quotes(&record)?;
        return Ok(Some(header));
    }
    Ok(None)
}

struct Header {
    names: Vec<Name>,
    task_column: usize,
    passed_column: usize,
    delimiter: char,
}

impl Header {
    /// `None` if the record is no header.
    fn of(record: &Record<'_>, delimiter: char) -> Result<Option<Self>> {
        let names = record.names();
        let columns_named = |wanted: &str| -> Vec<usize> {
            let columns = 0..names.len();
            columns.filter(|&column| names[column] == wanted).collect()
        };
        match (&columns_named("taskid")[..], &columns_named("passed")[..]) {
            ([], _) | (_, []) => Ok(None),
            (&[task_column], &[passed_column]) => Ok(Some(Self {
                names,
                task_column,
                passed_column,
                delimiter,
            })),
            _ => reject!("it has two `task_id` or `passed` columns; keep one of each"),
        }
    }

    /// Whether cells have a task's id and an outcome in the columns for them.
    fn reads_as_result(&self, cells: &[&str]) -> bool {
        let cell = |column: usize| cells.get(column).map_or("", |cell| unquoted(cell));
        let outcome = cell(self.passed_column);
        let has_outcome = truth(outcome).is_some() || says_skipped(outcome);
        has_outcome && is_filled(cell(self.task_column))
    }

    /// Sorting a file can put results above its header.
    fn check_title(&self, title: &Record<'_>) -> Result<()> {
        self.check_quotes(title)?;
        let cells: Vec<&str> = title.cells.iter().collect();
        if self.reads_as_result(&cells) {
            reject!(
                "line {} reads as a result, but is above the header; \
                 move it below the header, or remove it",
                title.line
            );
        }
        Ok(())
    }

    /// Only a cell that runs over several lines can swallow rows.
    fn check_quotes(&self, record: &Record<'_>) -> Result<()> {
        if !record.cells.as_slice().contains('\n') {
            return Ok(());
        }
        let mut line = record.line;
        for (column, cell) in record.cells.iter().enumerate() {
            if !cell.contains('\n') {
                continue;
            }
            if !record.has_in_quotes(cell) {
                reject!(
                    "line {line} opens a quote and does not close it, so the rows after it would \
                     be lost; close the quote, and write any quote inside a cell twice"
                );
            }
            if self.results_within(record, column) > 1 {
                reject!(
                    "line {line} opens a quote that runs on over other tasks' rows; \
                     close it on that line, or take the line breaks out of that cell"
                );
            }
            line += cell.matches('\n').count();
        }
        Ok(())
    }

    /// How many of a record's lines reach `column` and would be results by themselves. Two stray
    /// quotes can make one well-formed cell of many rows, and only this tells it from a long note.
    fn results_within(&self, record: &Record<'_>, column: usize) -> usize {
        let mut text = String::new();
        for cell in &record.cells {
            if cell.contains('\n') {
                text += cell;
            } else {
                text += &cell.replace(self.delimiter, " ");
            }
            text.push(self.delimiter);
        }
        text.lines()
            .map(|line| line.split_terminator(self.delimiter).collect::<Vec<_>>())
            .filter(|cells| cells.len() > column && self.reads_as_result(cells))
            .count()
    }

    /// Joined files repeat their header.
    fn is_repeated_by(&self, record: &Record<'_>) -> Result<bool> {
        // A header with anything else in this column is refused, since that is no outcome.
        let outcome = record.cells.get(self.passed_column).unwrap_or_default();
        if normalised(outcome) != "passed" {
            return Ok(false);
        }
        let names = record.names();
        let is_header = names.iter().any(|name| name == "taskid");
        if is_header && names != self.names {
            reject!(
                "line {} is a second header, with other columns; give all rows the same columns",
                record.line
            );
        }
        Ok(is_header)
    }

    fn row<'a>(&'a self, record: &'a Record<'_>) -> Result<Row<'a>> {
        let place = Place::Line(record.line);
        if record.cells.iter().skip(self.names.len()).any(is_filled) {
            reject!(
                "{place} has more cells than the header; put quotes around any that holds `{}`",
                self.delimiter
            );
        }
        let names = self.names.iter().map(Name::as_str);
        let fields = names.zip(record.cells.iter().map(unquoted)).collect();
        Ok(Row { place, fields })
    }
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

/// The reader leaves the quotes on a cell that has a space before them.
fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches('"')
}
