//! Paragraphs, tables and findings, written once and shown both in the terminal and on the page.

use comfy_table::presets::NOTHING;
use maud::{Markup, html};
use optotype_base::finding::Finding;

#[derive(Default)]
pub struct Summary(Vec<Block>);

enum Block {
    Text(String),
    Table(Table),
    Findings(Vec<Finding>),
}

struct Table {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Summary {
    pub fn text(&mut self, text: impl Into<String>) {
        self.0.push(Block::Text(text.into()));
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

    pub fn terminal(&self) -> String {
        let blocks: Vec<String> = self.0.iter().map(Block::terminal).collect();
        blocks.join("\n\n")
    }

    pub(super) fn html(&self) -> Markup {
        html! { @for block in &self.0 { (block.html()) } }
    }
}

impl Block {
    fn terminal(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Table(table) => table.terminal(),
            Self::Findings(findings) => {
                let lines: Vec<String> = findings.iter().map(finding_line).collect();
                lines.join("\n")
            }
        }
    }

    fn html(&self) -> Markup {
        html! {
            @match self {
                Self::Text(text) => p.lines { (text) },
                Self::Table(table) => (table.html()),
                Self::Findings(findings) => {
                    h3 { "Findings" }
                    @for finding in findings { (finding_paragraph(finding)) }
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
            .add_row(&self.header)
            .add_rows(&self.rows);
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        format!("{}\n{}", self.title, table.trim_fmt())
            .trim_start()
            .to_owned()
    }

    fn html(&self) -> Markup {
        html! {
            h3 { (self.title) }
            div.scroll {
                table {
                    tr { @for name in &self.header { th { (name) } } }
                    @for row in &self.rows {
                        tr { @for cell in row { td { (cell) } } }
                    }
                }
            }
        }
    }
}

fn finding_line(finding: &Finding) -> String {
    let Finding {
        severity,
        code,
        message,
        fix,
        ..
    } = finding;
    format!("{severity} [{code}] {message}\n  Fix: {fix}")
}

fn finding_paragraph(finding: &Finding) -> Markup {
    html! {
        p.finding.(finding.severity) {
            b { (finding.severity) } " " code { (finding.code) } " " (finding.message)
            br;
            span.quiet { (finding.fix) }
        }
    }
}
