//! The flag that accepts a known finding.

use clap::Args;

use super::catalogue;
use super::outcome::Standard;
use super::regressions::Regression;

#[derive(Args)]
pub struct AllowFlag {
    /// Report this kind of fault as a note, which does not fail the run; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    allow: Vec<&'static str>,
}

fn code(word: &str) -> Result<&'static str, String> {
    match catalogue::entry(word)
        .map_err(|unknown| unknown.to_string())?
        .code
    {
        Regression::CODE => Err("to accept a regression, save a new baseline".into()),
        code => Ok(code),
    }
}

impl AllowFlag {
    pub fn standard(&self) -> Standard {
        Standard {
            allowed: self.allow.clone(),
            baseline: None,
        }
    }
}
