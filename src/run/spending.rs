//! What a run has left to spend.

use optotype_base::error::Result;

use crate::model::Budget;
use crate::schema::cost::Limits;
use crate::schema::reply::Attempt;
use crate::store::{ATTEMPTS, RunFolder};

/// The budget, less what earlier starts of this run spent.
pub fn remaining_budget(folder: &RunFolder, limits: Limits) -> Result<Budget> {
    let attempts: Vec<Attempt> = folder.rows(ATTEMPTS)?;
    let spent_usd = attempts.iter().map(|attempt| attempt.charged_usd).sum();
    Ok(Budget::new(limits, attempts.len() as u64, spent_usd))
}
