//! The flag that accepts a known finding.

use clap::Args;
use optotype_base::finding::Code;

use crate::render::output::Output;

#[derive(Args)]
pub struct AllowFlag {
    /// Report this kind of fault as a note, which does not fail the run; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    allow: Vec<Code>,
}

fn code(word: &str) -> Result<Code, &'static str> {
    match word.parse() {
        Ok(Code::Regression) => Err("to accept a regression, save a new baseline"),
        Ok(code) => Ok(code),
        Err(_) => Err("give a finding's code, as it stands in [brackets] in a report"),
    }
}

impl AllowFlag {
    pub fn applied_to(&self, output: Output) -> Output {
        output.allowing(&self.allow)
    }
}
