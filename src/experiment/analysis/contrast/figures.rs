//! Every figure of one comparison between two arms, as it is reported.

use optotype_stats::Estimate;
use serde::Serialize;

use super::paired::{PairedAmounts, TestKind};
use crate::experiment::plan::condition::Comparison;

#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub pairs: usize,
    pub tasks: usize,
    /// Pairs in which only A did well; for an amount, tasks in which A did better.
    pub only_a: usize,
    pub only_b: usize,
    /// B less A.
    pub difference: Option<Estimate>,
    /// B over A, less one. An end is null where A may be nothing.
    pub relative: Option<Estimate>,
    pub test: TestKind,
    pub p: f64,
    /// Only for a registered test.
    pub p_holm: Option<f64>,
}

impl Contrast {
    pub fn of(comparison: &Comparison, amounts: &PairedAmounts) -> Self {
        let test = amounts.test();
        Self {
            comparison: comparison.clone(),
            pairs: amounts.pairs(),
            tasks: amounts.tasks(),
            only_a: test.only_a,
            only_b: test.only_b,
            difference: amounts.difference(),
            relative: amounts.relative(),
            test: test.kind,
            p: test.p,
            p_holm: None,
        }
    }
}
