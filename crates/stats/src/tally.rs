//! Counts of strings read and missed.

use std::iter::Sum;
use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub read: u32,
    pub missed: u32,
}

impl Tally {
    pub fn shown(self) -> u32 {
        self.read + self.missed
    }

    /// 0 if nothing was shown.
    pub fn share(self) -> f64 {
        f64::from(self.read) / f64::from(self.shown().max(1))
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.read += other.read;
        self.missed += other.missed;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        for tally in tallies {
            total += tally;
        }
        total
    }
}

pub fn total(tallies: &[Tally]) -> Tally {
    tallies.iter().copied().sum()
}
