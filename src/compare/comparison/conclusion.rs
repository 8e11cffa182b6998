//! What the test concludes, which must hold however the missing results would have come out.

use optotype_base::keywords;
use optotype_stats::{PairCounts, is_significant, sign_flip_p};
use serde::Serialize;

use super::pairs::Pair;

const ALPHA: f64 = 0.05;

keywords! {
    pub enum Conclusion {
        NotDetected = "not detected",
        APassesMore = "A passes more",
        BPassesMore = "B passes more",
        Open = "open",
    }
}

/// The exact test of one set of outcomes.
#[derive(Clone, Copy)]
pub struct Test {
    pub counts: PairCounts,
    pub p: f64,
}

impl Test {
    pub fn of(tasks: &[PairCounts]) -> Self {
        let sum = |count: fn(&PairCounts) -> usize| tasks.iter().map(count).sum();
        let counts = PairCounts {
            both: sum(|task| task.both),
            only_a: sum(|task| task.only_a),
            only_b: sum(|task| task.only_b),
            neither: sum(|task| task.neither),
        };
        let has_repeats = tasks.len() < counts.pairs();
        let p = if has_repeats {
            sign_flip_p(tasks)
        } else {
            counts.mcnemar()
        };
        Self { counts, p }
    }

    /// With every doubtful result taken in favour of one side.
    fn favouring(tasks: &[&[Pair<'_>]], is_for_b: bool) -> Self {
        let outcomes = |pair: &Pair<'_>| {
            let a = pair.a.surely_passed().unwrap_or(!is_for_b);
            let b = pair.b.surely_passed().unwrap_or(is_for_b);
            (a, b)
        };
        let counts = |pairs: &&[Pair<'_>]| PairCounts::of(pairs.iter().map(outcomes));
        Self::of(&Vec::from_iter(tasks.iter().map(counts)))
    }

    /// B's pass rate less A's.
    fn difference(&self) -> f64 {
        (self.counts.only_b as f64 - self.counts.only_a as f64) / self.counts.pairs() as f64
    }
}

/// How far the results that are missing or in doubt could move a test.
#[derive(Serialize)]
pub struct Bounds {
    /// The pairs that have such a result.
    pub doubtful_pairs: usize,
    /// B less A over all pairs, with those results all in A's favour and all in B's.
    pub difference: [f64; 2],
    pub least_p: f64,
    pub most_p: f64,
}

impl Bounds {
    /// `measured` is the test of the complete pairs.
    pub fn of(tasks: &[&[Pair<'_>]], measured: Test) -> Self {
        let is_doubtful =
            |pair: &&Pair<'_>| pair.a.surely_passed().and(pair.b.surely_passed()).is_none();
        let doubtful_pairs = tasks.iter().copied().flatten().filter(is_doubtful).count();
        let [for_a, for_b] = match doubtful_pairs {
            0 => [measured; 2],
            _ => [false, true].map(|is_for_b| Test::favouring(tasks, is_for_b)),
        };
        let could_tie = for_a.difference() <= 0.0 && for_b.difference() >= 0.0;
        Self {
            doubtful_pairs,
            difference: [for_a.difference(), for_b.difference()],
            least_p: for_a.p.min(for_b.p),
            most_p: if could_tie { 1.0 } else { for_a.p.max(for_b.p) },
        }
    }

    pub fn conclusion(&self) -> Conclusion {
        self.conclusion_at(self.least_p, self.most_p)
    }

    /// With the two p-values corrected for other tests.
    pub fn conclusion_at(&self, least_p: f64, most_p: f64) -> Conclusion {
        if !is_significant(least_p, ALPHA) {
            Conclusion::NotDetected
        } else if !is_significant(most_p, ALPHA) {
            Conclusion::Open
        } else if self.difference[0] > 0.0 {
            Conclusion::BPassesMore
        } else {
            Conclusion::APassesMore
        }
    }
}
