//! Paragraphs, tables and findings, written once and shown both in the terminal and on the page.
//!
//! Any of them may quote a user, a model or a tool. In the terminal, only this file breaks lines.

use comfy_table::presets::NOTHING;
use maud::{Markup, html};
use optotype_base::console::one_line;
use optotype_base::finding::Finding;
use optotype_base::pattern;

use super::table::{self, Cell};

#[derive(Default)]
pub struct Summary(Vec<Block>);

#[derive(Clone)]
enum Block {
    Lines(Vec<String>),
    Table(Table),
    Findings(Vec<Finding>),
}

#[derive(Clone)]
struct Table {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Summary {
    /// A paragraph of one line. The terminal shows a line break within it as `\n`.
    pub fn text(&mut self, line: impl Into<String>) {
        self.lines([line.into()]);
    }

    /// A paragraph of several lines, each of which is as in [`Self::text`].
    pub fn lines(&mut self, lines: impl IntoIterator<Item = String>) {
        self.0.push(Block::Lines(lines.into_iter().collect()));
    }

    /// A table with no rows is left out.
    pub fn table(
        &mut self,
        title: impl Into<String>,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let table = Table {
            title: title.into(),
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: rows.into_iter().collect(),
        };
        if !table.rows.is_empty() {
            self.0.push(Block::Table(table));
        }
    }

    pub fn findings(&mut self, findings: &[Finding]) {
        if !findings.is_empty() {
            self.0.push(Block::Findings(findings.to_vec()));
        }
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend(more.0.iter().cloned());
    }

    pub fn terminal(&self) -> String {
        let blocks: Vec<String> = self.0.iter().map(Block::terminal).collect();
        blocks.join("\n\n")
    }

    pub fn html(&self) -> Markup {
        html! { @for block in &self.0 { (block.html()) } }
    }
}

impl Block {
    fn terminal(&self) -> String {
        match self {
            Self::Lines(lines) => Vec::from_iter(lines.iter().map(|it| quoted(it))).join("\n"),
            Self::Table(table) => table.terminal(),
            Self::Findings(findings) => {
                let lines: Vec<String> =
                    findings.chunk_by(share_a_fix).map(finding_lines).collect();
                lines.join("\n")
            }
        }
    }

    fn html(&self) -> Markup {
        html! {
            @match self {
                Self::Lines(lines) => p.lines { (lines.join("\n")) },
                Self::Table(table) => (table.html()),
                Self::Findings(findings) => {
                    h2 { "Findings" }
                    @for alike in findings.chunk_by(share_a_fix) { (finding_paragraph(alike)) }
                }
            }
        }
    }
}

impl Table {
    fn terminal(&self) -> String {
        let mut table = comfy_table::Table::new();
        table
            .load_style(NOTHING)
            .add_row(each_on_one_line(&self.header))
            .add_rows(self.rows.iter().map(|row| each_on_one_line(row)));
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        format!("{}\n{}", one_line(&self.title), table.trim_fmt())
            .trim_start()
            .to_owned()
    }

    fn html(&self) -> Markup {
        let cells = |row: &Vec<String>| row.iter().map(|text| Cell::text(text)).collect();
        let rows = Vec::from_iter(self.rows.iter().map(cells));
        html! {
            @if !self.title.is_empty() { h3 { (self.title) } }
            (table::html(&self.header, &rows))
        }
    }
}

/// A program's stderr or a stack trace keeps its lines, set in so that none can pass for ours.
fn quoted(text: &str) -> String {
    let trace = pattern!(r"its stderr ends: |Traceback \(most recent call last\)|\n +at \S");
    if !trace.is_match(text) {
        return one_line(text);
    }
    Vec::from_iter(text.lines().map(one_line)).join("\n    | ")
}

fn each_on_one_line(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| one_line(text)).collect()
}

/// The same finding at several settings has its fix said once.
fn share_a_fix(one: &Finding, other: &Finding) -> bool {
    (one.code, one.severity, &one.fix) == (other.code, other.severity, &other.fix)
}

fn finding_lines(alike: &[Finding]) -> String {
    let line = |it: &Finding| format!("{} [{}] {}", it.severity, it.code, quoted(&it.message));
    let lines: Vec<String> = alike.iter().map(line).collect();
    format!("{}\n  Fix: {}", lines.join("\n"), one_line(&alike[0].fix))
}

fn finding_paragraph(alike: &[Finding]) -> Markup {
    let finding = &alike[0];
    html! {
        p.finding.(finding.severity) {
            b { (finding.severity) } " " code { (finding.code) } " "
            @for each in alike { (each.message) br; }
            span.quiet { (finding.fix) }
        }
    }
}

#[cfg(test)]
mod tests {
    use optotype_chart::observer::findings::NoChart;

    use super::*;

    fn quoting(text: &str) -> String {
        let mut summary = Summary::default();
        summary.text(text);
        summary.lines([text.to_owned(), text.to_owned()]);
        summary.table(text, &[text], [vec![text.to_owned()]]);
        let mut finding = NoChart.raise();
        (finding.message, finding.fix) = (text.into(), text.into());
        summary.findings(&[finding]);
        summary.terminal()
    }

    #[test]
    fn a_traceback_keeps_its_lines() {
        let shown = quoting("It failed: Traceback (most recent call last):\n  f()\nOops\u{1b}");
        let expected = "last):\n    |   f()\n    | Oops\\u{1b}\n";
        // In the paragraph, the two lines and the finding, but in no cell of a table.
        assert_eq!(shown.matches(expected).count(), 4, "{shown}");
    }

    #[test]
    fn no_part_of_a_summary_lets_quoted_text_break_or_reorder_a_line() {
        assert_eq!(
            quoting("a\nb\r\u{1b}\u{202e}\u{2028}"),
            quoting("QUOTED").replace("QUOTED", r"a\nb\r\u{1b}\u{202e}\u{2028}")
        );
    }
}
