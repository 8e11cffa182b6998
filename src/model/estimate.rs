//! What a run would take in calls, tokens, dollars and time, and how its budget would fare.

use optotype_base::keywords;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::cost::{Limits, Prices};
use super::spec::ModelName;
use super::spending::Spent;
use super::volume::Volume;

keywords! {
    /// Whether the run's limits on calls and dollars let it finish.
    pub enum BudgetOutlook {
        Enough = "enough",
        MayRunOut = "may run out",
        TooSmall = "too small",
    }
}

/// The least, the usual and the most that some work sends and costs. Retries are not counted.
#[derive(Clone, Copy)]
pub struct Estimate {
    volumes: [Volume; 3],
    /// `None` when a price is unknown.
    usd: Option<[f64; 3]>,
}

impl Estimate {
    pub fn of(volumes: [Volume; 3], model: &ModelName, prices: Option<Prices>) -> Self {
        let prices = prices.map(|prices| prices.expected_for(model));
        let usd = prices
            .map(|prices| volumes.map(|it| prices.of_tokens(it.input_tokens, it.output_tokens)));
        Self { volumes, usd }
    }

    /// The same work done `count` times, each stopped at `max_usd`.
    pub fn repeated(self, count: usize, max_usd: Option<f64>) -> Self {
        let total = |usd: f64| usd.min(max_usd.unwrap_or(usd)) * count as f64;
        Self {
            volumes: self.volumes.map(|volume| volume.times(count)),
            usd: self.usd.map(|usd| usd.map(total)),
        }
    }

    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut volumes = [Volume::default(); 3];
        let mut usd = Some([0.0; 3]);
        for part in parts {
            for (sum, more) in volumes.iter_mut().zip(part.volumes) {
                *sum += more;
            }
            usd = usd
                .zip(part.usd)
                .map(|(sum, more)| [0, 1, 2].map(|case| sum[case] + more[case]));
        }
        Self { volumes, usd }
    }

    pub fn usual(&self) -> Volume {
        self.volumes[1]
    }

    pub fn usual_usd(&self) -> Option<f64> {
        self.usd.map(|[_, usual, _]| usual)
    }

    pub fn calls_range(&self) -> [u64; 2] {
        [self.volumes[0].calls, self.volumes[2].calls]
    }

    pub fn usd_range(&self) -> Option<[f64; 2]> {
        self.usd.map(|[least, _, most]| [least, most])
    }

    /// Whether the replies decide how many calls there are.
    pub fn calls_vary(&self) -> bool {
        self.volumes[0].calls != self.volumes[2].calls
    }

    /// `None` if there are no limits.
    pub fn outlook(&self, limits: Limits, spent: &Spent) -> Option<BudgetOutlook> {
        let outlook = |left: f64, [least, most]: [f64; 2]| match left.max(0.0) {
            left if left >= most => BudgetOutlook::Enough,
            left if left >= least => BudgetOutlook::MayRunOut,
            _ => BudgetOutlook::TooSmall,
        };
        let calls = self.calls_range().map(|calls| calls as f64);
        let of_calls = limits
            .max_calls
            .map(|limit| outlook(limit as f64 - spent.calls as f64, calls));
        let limit_and_range = limits.max_usd.zip(self.usd_range());
        of_calls.max(limit_and_range.map(|(limit, usd)| outlook(limit - spent.usd, usd)))
    }
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = json!({
            "calls": self.usual().calls,
            "calls_range": self.calls_range(),
            "input_tokens": self.usual().input_tokens,
            "output_tokens": self.usual().output_tokens,
            "usd": self.usual_usd(),
            "usd_at_most": self.usd_range().map(|[_, most]| most),
            "usd_range": self.usd_range(),
        });
        keys.serialize(serializer)
    }
}

/// What some trials took, or what more would take if they went like those.
#[derive(Clone, Copy)]
pub struct Pace {
    pub calls: f64,
    pub seconds: f64,
    /// If each were as quick as the quickest, and as slow as the slowest.
    pub seconds_range: [f64; 2],
    /// `None` unless every finished call's cost is known.
    pub usd: Option<f64>,
}

impl Pace {
    pub const OF_NO_TRIALS: Self = Self {
        calls: 0.0,
        seconds: 0.0,
        seconds_range: [0.0; 2],
        usd: Some(0.0),
    };

    pub fn of_one(calls: usize, seconds: f64, usd: Option<f64>) -> Self {
        Self {
            calls: calls as f64,
            seconds,
            seconds_range: [seconds; 2],
            usd,
        }
    }

    /// `None` if some are left and none has finished.
    pub fn ahead(finished: &[Self], left: usize) -> Option<Self> {
        if left == 0 {
            return Some(Self::OF_NO_TRIALS);
        }
        let total = finished.iter().copied().reduce(Self::and)?;
        let times = finished.iter().map(|trial| trial.seconds);
        let extremes = [times.clone().reduce(f64::min)?, times.reduce(f64::max)?];
        let left_per_finished = left as f64 / finished.len() as f64;
        Some(Self {
            calls: total.calls * left_per_finished,
            seconds: total.seconds * left_per_finished,
            seconds_range: extremes.map(|seconds| seconds * left as f64),
            usd: total.usd.map(|usd| usd * left_per_finished),
        })
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            seconds: self.seconds + other.seconds,
            seconds_range: [0, 1].map(|end| self.seconds_range[end] + other.seconds_range[end]),
            usd: self.usd.zip(other.usd).map(|(ours, theirs)| ours + theirs),
        }
    }
}
