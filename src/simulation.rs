//! The seeds of the large simulations.

use std::ops::Range;

/// `FIRST_SEED` and `STACKS` choose others than the usual ones.
pub fn many_seeds(count: u64) -> Range<u64> {
    let given = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = given("FIRST_SEED", 1000);
    first..first + given("STACKS", count)
}

/// The bar that faulty stacks must meet.
pub fn assert_nineteen_in_twenty(named: usize, seeds: Range<u64>, what: &str) {
    let all = seeds.count();
    println!("{named} of {all} {what} are named");
    assert!(20 * named >= 19 * all);
}
