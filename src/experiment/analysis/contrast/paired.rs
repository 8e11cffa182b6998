//! One endpoint's amounts in two arms. Each figure is worked out only when it is asked for, since
//! most take thousands of resamples.

use optotype_base::keywords;
use optotype_stats::{
    Estimate, FEWEST_TO_RESAMPLE, PairCounts, SequentialTest, Side, Total, clustered_difference,
    estimate_from_totals, estimate_mean, sign_flip_p,
};

use crate::agent::endpoints::Endpoint;
use crate::agent::endpoints::Measured;

#[derive(Clone, Copy, Debug, Default)]
pub struct BothArms {
    pub a: Measured,
    pub b: Measured,
}

impl BothArms {
    fn total(parts: &[Self]) -> Self {
        parts.iter().copied().fold(Self::default(), Self::plus)
    }

    /// A's level and B's.
    fn levels(&self) -> Option<(f64, f64)> {
        self.a.ratio().zip(self.b.ratio())
    }

    fn is_per_trial(&self) -> bool {
        self.a.out_of == 1.0 && self.b.out_of == 1.0
    }
}

impl Total for BothArms {
    fn plus(self, other: Self) -> Self {
        Self {
            a: self.a.plus(other.a),
            b: self.b.plus(other.b),
        }
    }

    fn less(self, other: Self) -> Self {
        Self {
            a: self.a.less(other.a),
            b: self.b.less(other.b),
        }
    }
}

keywords! {
    pub enum TestKind {
        McNemar = "exact McNemar",
        SignFlip = "exact sign flip by task",
        Sign = "exact sign test by task",
        Sequential = "sequential, by task",
    }
}

pub struct ExactTest {
    pub kind: TestKind,
    /// Pairs in which only A did well; for an amount, tasks in which A did better.
    pub only_a: usize,
    pub only_b: usize,
    pub p: f64,
}

pub struct PairedAmounts {
    endpoint: Endpoint,
    by_task: Vec<Vec<BothArms>>,
    task_totals: Vec<BothArms>,
    seed: u64,
    /// Before its first task. It takes the place of the test for a fixed size.
    sequential: Option<SequentialTest>,
}

impl PairedAmounts {
    pub fn new(endpoint: Endpoint, by_task: Vec<Vec<BothArms>>, seed: u64) -> Self {
        let task_totals = by_task.iter().map(|pairs| BothArms::total(pairs)).collect();
        Self {
            endpoint,
            by_task,
            task_totals,
            seed,
            sequential: None,
        }
    }

    /// For an endpoint that is yes or no.
    pub fn tested_by(self, sequential: Option<SequentialTest>) -> Self {
        Self { sequential, ..self }
    }

    /// After these tasks. The side that it favours is the better, whichever way the endpoint runs.
    pub fn sequential_test(&self) -> Option<SequentialTest> {
        let unbegun = self.sequential.as_ref()?;
        let mut gains = self.mean_gaps();
        if !self.endpoint.more_is_better() {
            gains.iter_mut().for_each(|gain| *gain = -*gain);
        }
        Some(unbegun.after(&gains))
    }

    /// B less A, with an interval that allows for a stop if the test does.
    pub fn tested_difference(&self) -> Option<Estimate> {
        match &self.sequential {
            Some(test) => test.estimate(&self.mean_gaps()),
            None => self.difference(),
        }
    }

    fn mean_gaps(&self) -> Vec<f64> {
        let levels = self.task_totals.iter().filter_map(BothArms::levels);
        levels.map(|(a, b)| b - a).collect()
    }

    pub fn tasks(&self) -> usize {
        self.by_task.len()
    }

    pub fn pairs(&self) -> usize {
        self.by_task.iter().map(Vec::len).sum()
    }

    pub fn test(&self) -> ExactTest {
        let kind = self.test_kind();
        let mut counts = match kind {
            TestKind::McNemar | TestKind::SignFlip | TestKind::Sequential => self.yeses_by_task(),
            TestKind::Sign => self.signs_by_task(),
        };
        if !self.endpoint.more_is_better() {
            for task in &mut counts {
                std::mem::swap(&mut task.only_a, &mut task.only_b);
            }
        }
        let only_a = counts.iter().map(|task| task.only_a).sum();
        let only_b = counts.iter().map(|task| task.only_b).sum();
        let p = match self.sequential_test() {
            Some(test) if only_b > only_a => test.p(Side::B),
            Some(test) => test.p(Side::A),
            None => sign_flip_p(&counts),
        };
        ExactTest {
            kind,
            only_a,
            only_b,
            p,
        }
    }

    /// B less A.
    pub fn difference(&self) -> Option<Estimate> {
        if self.endpoint.is_yes_or_no() {
            return clustered_difference(&self.yeses_by_task());
        }
        if self.by_task.iter().flatten().all(BothArms::is_per_trial) {
            return estimate_mean(&self.gaps_by_task(), self.seed);
        }
        let gap = self.resampled(|a, b| b - a)?;
        let has_width = gap.interval[0] < gap.interval[1];
        has_width.then_some(gap)
    }

    /// B over A, less one. `None` where A has nothing.
    pub fn relative(&self) -> Option<Estimate> {
        let (level_a, _) = BothArms::total(&self.task_totals).levels()?;
        if level_a <= 0.0 {
            return None;
        }
        // B's share of the two is resampled, since the ratio itself has no bound.
        let share = self.resampled(|a, b| if a + b > 0.0 { b / (a + b) } else { 0.5 })?;
        let change = |share: f64| share / (1.0 - share) - 1.0;
        Some(Estimate {
            value: change(share.value),
            interval: share.interval.map(|end| change(end.clamp(0.0, 1.0))),
        })
    }

    fn test_kind(&self) -> TestKind {
        if self.sequential.is_some() {
            TestKind::Sequential
        } else if !self.endpoint.is_yes_or_no() {
            TestKind::Sign
        } else if self.by_task.iter().all(|pairs| pairs.len() == 1) {
            TestKind::McNemar
        } else {
            TestKind::SignFlip
        }
    }

    fn yeses_by_task(&self) -> Vec<PairCounts> {
        let yeses = |pair: &BothArms| (pair.a.is_yes(), pair.b.is_yes());
        self.by_task
            .iter()
            .map(|pairs| PairCounts::of(pairs.iter().map(yeses)))
            .collect()
    }

    /// Each task as one pair, which goes to the arm that has more.
    fn signs_by_task(&self) -> Vec<PairCounts> {
        self.task_totals
            .iter()
            .filter_map(BothArms::levels)
            .map(|(a, b)| PairCounts::of([(a > b, b > a)]))
            .collect()
    }

    fn gaps_by_task(&self) -> Vec<Vec<f64>> {
        let gap = |pair: &BothArms| pair.b.amount - pair.a.amount;
        self.by_task
            .iter()
            .map(|pairs| pairs.iter().map(gap).collect())
            .collect()
    }

    /// A statistic of A's level and B's, with an interval from resampling whole tasks.
    fn resampled(&self, statistic: fn(f64, f64) -> f64) -> Option<Estimate> {
        let totals = &self.task_totals;
        // A ratio that only a task or two bear on would resample to the same figure every time.
        let bearing_on_a = totals.iter().filter(|task| task.a.out_of > 0.0).count();
        let bearing_on_b = totals.iter().filter(|task| task.b.out_of > 0.0).count();
        if bearing_on_a.min(bearing_on_b) < FEWEST_TO_RESAMPLE {
            return None;
        }
        estimate_from_totals(totals, self.seed, |total| {
            let (a, b) = total.levels()?;
            Some(statistic(a, b))
        })
    }
}
