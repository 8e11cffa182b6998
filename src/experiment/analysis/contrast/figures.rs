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
    /// Only in a stratum that was stopped early: whether `difference` and `p` allow for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allows_for_stop: Option<bool>,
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
            difference: amounts.tested_difference(),
            relative: amounts.relative(),
            test: test.kind,
            p: test.p,
            p_holm: None,
            allows_for_stop: None,
        }
    }

    /// Its stratum was stopped early.
    pub fn mark_stopped(&mut self) {
        let is_sequential = self.test == TestKind::Sequential;
        self.allows_for_stop = Some(is_sequential);
        if is_sequential {
            self.relative = None;
        }
    }

    /// A test of fixed size that never reached its size shows nothing.
    pub fn is_cut_short(&self) -> bool {
        self.allows_for_stop == Some(false)
    }
}
