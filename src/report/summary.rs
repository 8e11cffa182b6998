//! Paragraphs, tables and findings, written once and shown both in the terminal and on the page.

use comfy_table::presets::NOTHING;
use maud::{Markup, html};
use optotype_base::finding::Finding;

#[derive(Default)]
pub struct Summary(Vec<Block>);

enum Block {
    Text(String),
    Table {
        title: String,
        rows: Vec<Vec<String>>,
    },
    Findings(Vec<Finding>),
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
        let rows: Vec<Vec<String>> = [header.iter().map(|&name| name.to_owned()).collect()]
            .into_iter()
            .chain(rows)
            .collect();
        if rows.len() > 1 {
            self.0.push(Block::Table {
                title: title.into(),
                rows,
            });
        }
    }

    pub fn findings(&mut self, findings: &[Finding]) {
        if !findings.is_empty() {
            self.0.push(Block::Findings(findings.to_vec()));
        }
    }

    pub fn terminal(&self) -> String {
        let block = |block: &Block| match block {
            Block::Text(text) => text.clone(),
            Block::Table { title, rows } => {
                let mut table = comfy_table::Table::new();
                table.load_style(NOTHING).add_rows(rows);
                table
                    .column_iter_mut()
                    .for_each(|column| _ = column.set_padding((0, 2)));
                format!("{title}\n{}", table.trim_fmt())
                    .trim_start()
                    .to_owned()
            }
            Block::Findings(findings) => {
                let lines = findings.iter().map(|found| {
                    format!(
                        "{} [{}] {}\n  Fix: {}",
                        found.severity, found.code, found.message, found.fix
                    )
                });
                lines.collect::<Vec<_>>().join("\n")
            }
        };
        self.0.iter().map(block).collect::<Vec<_>>().join("\n\n")
    }

    pub(super) fn html(&self) -> Markup {
        html! {
            @for block in &self.0 {
                @match block {
                    Block::Text(text) => p.lines { (text) },
                    Block::Table { title, rows } => {
                        h3 { (title) }
                        div.scroll { table {
                            tr { @for name in &rows[0] { th { (name) } } }
                            @for row in &rows[1..] { tr { @for cell in row { td { (cell) } } } }
                        } }
                    }
                    Block::Findings(findings) => {
                        h3 { "Findings" }
                        @for found in findings {
                            p.finding.(found.severity) { b { (found.severity) } " " code { (found.code) } " " (found.message) br; span.quiet { (found.fix) } }
                        }
                    }
                }
            }
        }
    }
}
