//! Where a run's series of charts begins.

use optotype_base::seeded::Draws;

use super::Edition;

impl Edition {
    /// The seed of a run's first chart. Those of its other charts follow on from it.
    pub fn first_seed(self, run_seed: u64) -> u64 {
        if !self.scatters_seeds {
            return run_seed;
        }
        // 52 bits, so that any reader of JSON holds the whole series exactly.
        let mut draws = Draws::new(run_seed, "first chart");
        let mut half = || draws.below(1 << 26) as u64;
        half() << 26 | half()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_a_thousand_charts_on_different_seeds_never_meet() {
        let neighbours = 0..2000;
        let round = (4..20).map(|power| 10u64.pow(power));
        let one_high_bit_apart = (11..64).map(|bit| (1 << bit) + 1);
        let largest = u64::MAX - 100..=u64::MAX;
        let seeds = neighbours
            .chain(round)
            .chain(one_high_bit_apart)
            .chain(largest);
        let mut firsts = Vec::from_iter(seeds.map(|seed| Edition::newest().first_seed(seed)));
        firsts.sort_unstable();
        assert!(firsts.windows(2).all(|pair| pair[1] - pair[0] > 1000));
        assert!(firsts.iter().all(|first| first + 1000 < 1 << 53));
    }

    #[test]
    fn the_first_five_editions_begin_at_the_seed_itself() {
        for edition in Edition::all().take(5) {
            for seed in [0, 1, 7000, u64::MAX] {
                assert_eq!(edition.first_seed(seed), seed);
            }
        }
    }
}
