//! The sequential test against closed forms and enumeration.

use std::collections::BTreeMap;

use crate::{SequentialTest, Side};

fn after(planned: usize, [wins, losses, ties]: [usize; 3]) -> (SequentialTest, Vec<f64>) {
    let differences = [vec![1.0; wins], vec![-1.0; losses], vec![0.0; ties]].concat();
    let test = SequentialTest::new(planned, 1).after(&differences);
    (test, differences)
}

#[test]
fn the_wealth_is_the_integral_over_the_stakes() {
    // With 100 tasks the stakes s run from 0.3 to 1. These are the integrals of (1 + s)^wins, and
    // of that times 1 - s, which is 2 - (1 + s).
    let of_wins = |wins: i32| (2_f64.powi(wins + 1) - 1.3_f64.powi(wins + 1)) / f64::from(wins + 1);
    let with_a_loss = 2.0 * of_wins(12) - of_wins(13);
    for (counts, integral) in [([8, 0, 0], of_wins(8)), ([12, 1, 30], with_a_loss)] {
        let (test, _) = after(100, counts);
        // Twenty stakes stand for the integral to within 1%. One more win would nearly halve p.
        let ratio = test.p(Side::B) / (2.0 * 0.7 / integral);
        assert!((ratio - 1.0).abs() < 0.01, "{ratio}");
        assert_eq!(test.p(Side::A), 1.0);
    }
}

#[test]
fn looking_after_every_toss_of_a_fair_coin_errs_at_most_one_time_in_twenty() {
    for planned in [6, 12, 30, 100, 250] {
        let mut still_going = BTreeMap::from([(0, 1.0)]);
        let mut erred = 0.0;
        for tosses in 1..=planned {
            let mut next = BTreeMap::new();
            for (heads, chance) in still_going {
                *next.entry(heads).or_insert(0.0) += chance / 2.0;
                *next.entry(heads + 1).or_insert(0.0) += chance / 2.0;
            }
            next.retain(|&heads, chance| {
                let (test, _) = after(planned, [heads, tosses - heads, 0]);
                let stops = test.p(Side::A).min(test.p(Side::B)) <= 0.05;
                erred += if stops { *chance } else { 0.0 };
                !stops
            });
            still_going = next;
        }
        assert!((0.025..=0.05).contains(&erred), "{planned}: {erred}");
    }
}

#[test]
fn the_interval_leaves_out_zero_exactly_when_the_test_decides() {
    for wins in 0..=20 {
        for losses in 0..=20 - wins {
            let (test, differences) = after(30, [wins, losses, 5]);
            let [low, high] = test.estimate(&differences).unwrap().interval;
            assert_eq!(low > 0.0, test.p(Side::B) <= 0.05, "{wins} {losses}");
            assert_eq!(high < 0.0, test.p(Side::A) <= 0.05, "{wins} {losses}");
        }
    }
}

#[test]
fn there_is_hope_while_six_wins_can_still_come_in_a_small_plan() {
    let is_hopeless = |ties| after(8, [0, 0, ties]).0.is_hopeless(Side::A, 0.05);
    assert_eq!([1, 2, 3].map(is_hopeless), [false, false, true]);
}
