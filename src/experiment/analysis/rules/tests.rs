use super::*;
use crate::agent::endpoints::Measured;
use crate::experiment::analysis::contrast::BothArms;

fn comparison(endpoint: Endpoint) -> Comparison {
    Comparison {
        arms: Default::default(),
        stratum: String::new(),
        endpoint,
    }
}

/// Whether pass rates near a half are the same to within three points.
fn is_same(only_a: usize, only_b: usize, pairs: usize) -> Option<bool> {
    let both = pairs / 2 - only_a;
    let neither = pairs / 2 - only_b;
    let mut by_task = Vec::new();
    for (count, in_a, in_b) in [
        (only_a, true, false),
        (only_b, false, true),
        (both, true, true),
        (neither, false, false),
    ] {
        let pair = BothArms {
            a: Measured::yes_or_no(in_a),
            b: Measured::yes_or_no(in_b),
        };
        by_task.extend(vec![vec![pair]; count]);
    }
    let amounts = PairedAmounts::new(Endpoint::Passed, by_task, 1);
    same(&comparison(Endpoint::Passed), &amounts, 0.03).holds
}

#[test]
fn equivalence_is_open_until_the_interval_is_inside_or_outside() {
    assert_eq!(is_same(4, 4, 100), None);
    assert_eq!(is_same(42, 42, 1014), Some(true));
    assert_eq!(is_same(30, 60, 1014), None);
    assert_eq!(is_same(20, 90, 1014), Some(false));
}

/// Whether repeats fell by 30%, when B has `kept` times as many as A.
fn fell(tasks: usize, kept: f64) -> Option<bool> {
    let of_ten = |amount| Measured {
        amount,
        out_of: 10.0,
    };
    let mut by_task = Vec::new();
    for task in 0..tasks {
        let a = of_ten((task % 7) as f64);
        let b = of_ten(kept * (task * 3 % 7) as f64);
        by_task.push(vec![BothArms { a, b }]);
    }
    let amounts = PairedAmounts::new(Endpoint::Repeats, by_task, 1);
    let test = Contrast::of(&comparison(Endpoint::Repeats), &amounts);
    better_by(&test, 0.3, 0.05).holds
}

#[test]
fn a_relative_change_is_open_until_its_interval_clears_the_share() {
    assert_eq!(fell(700, 0.5), Some(true));
    assert_eq!(fell(700, 0.7), None);
    assert_eq!(fell(700, 0.9), Some(false));
    assert_eq!(fell(7, 0.5), None);
    assert_eq!(fell(5, 0.0), None);
}
