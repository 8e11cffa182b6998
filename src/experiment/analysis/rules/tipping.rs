//! Whether a condition would stand however the trials that have no result had come out.

use optotype_stats::{Estimate, holm};

use super::ruling::{Tested, better_by, inside};
use crate::experiment::analysis::arms::Pairs;
use crate::experiment::analysis::contrast::Contrast;
use crate::experiment::plan::condition::{Comparison, Form};

/// Whether those trials could undo `holds`, which is the ruling without them.
pub fn could_tip(
    form: &Form<'_>,
    holds: bool,
    stratum: &str,
    pairs: &Pairs<'_>,
    tests: &[Contrast],
    alpha: f64,
) -> bool {
    let extremes = |claimed| extreme_tests(claimed, pairs, tests);
    match form {
        // A count is taken over all the planned pairs to begin with.
        Form::Count(_) => false,
        Form::Better(claimed) => extremes(claimed)
            .iter()
            .any(|test| Tested::of(claimed, test).shows_better(alpha) != holds),
        Form::BetterBy(claimed, share) => extremes(claimed)
            .iter()
            .any(|test| better_by(test, *share, alpha).holds != Some(holds)),
        Form::Same(claimed, margin) => {
            let amounts = pairs.extreme_amounts(claimed);
            let differences = amounts.iter().map(|amounts| amounts.difference());
            span_tips(differences, [-margin, *margin], holds)
        }
        Form::Level(arm, endpoint, bounds) => {
            let levels = pairs.extreme_levels(arm, stratum, *endpoint);
            span_tips(levels.iter().map(|level| level.estimate), *bounds, holds)
        }
    }
}

/// Anything between the two extremes could have come out too.
fn span_tips(
    extremes: impl Iterator<Item = Option<Estimate>>,
    bounds: [f64; 2],
    holds: bool,
) -> bool {
    let intervals = extremes.flatten().map(|estimate| estimate.interval);
    let span = intervals.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]);
    span.is_some_and(|span| inside(span, bounds) != Some(holds))
}

/// The claim's test at its worst and at its best. Holm's correction ties it to the other tests,
/// which are therefore taken at their weakest and at their strongest.
fn extreme_tests(claimed: &Comparison, pairs: &Pairs<'_>, tests: &[Contrast]) -> Vec<Contrast> {
    let own = pairs.extreme_amounts(claimed);
    let others = tests.iter();
    let others = others.filter(|test| !test.comparison.is_same_test(claimed));
    let ranges = Vec::from_iter(others.map(|test| range_of_p(test, pairs)));
    if own.is_empty() && ranges.iter().all(|[weak, strong]| weak == strong) {
        return Vec::new();
    }
    let at_extreme = |side: usize| {
        let mut test = match own.get(side) {
            Some(amounts) => Contrast::of(claimed, amounts),
            None => pairs.contrast(claimed),
        };
        let mut p_values = vec![test.p];
        p_values.extend(ranges.iter().map(|range| range[side]));
        test.p_holm = Some(holm(&p_values)[0]);
        test
    };
    vec![at_extreme(0), at_extreme(1)]
}

/// The greatest p-value that a test could have had, and the least.
fn range_of_p(test: &Contrast, pairs: &Pairs<'_>) -> [f64; 2] {
    if test.is_cut_short() {
        return [1.0; 2];
    }
    let [one, other] = &pairs.extreme_amounts(&test.comparison)[..] else {
        return [test.p; 2];
    };
    let [one, other] = [one.test(), other.test()];
    let could_be_level = (one.only_b > one.only_a) != (other.only_b > other.only_a);
    let greatest = if could_be_level {
        1.0
    } else {
        one.p.max(other.p).max(test.p)
    };
    [greatest, one.p.min(other.p).min(test.p)]
}
