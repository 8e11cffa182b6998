//! Finds a rule that no result could meet, which would settle a verdict before the first trial.

use std::ops::RangeInclusive;

use optotype_stats::{
    FEWEST_TO_RESAMPLE, PairCounts, Rate, SequentialTest, Side, holm, is_significant, sign_flip_p,
    stated_p,
};

use super::inside;
use crate::agent::endpoints::Endpoint;
use crate::experiment::plan::condition::{Claim, Comparison, Condition, Form};
use crate::experiment::registration::Frozen;

/// The first such rule's name, and the cause with its fix.
pub fn unattainable_rule<'a>(
    frozen: &'a Frozen,
    mut claims: impl Iterator<Item = &'a Claim>,
) -> Option<(&'a str, String)> {
    claims.find_map(|claim| {
        let cause = Rule::of(claim, frozen).obstacle()?;
        Some((claim.name.as_str(), cause))
    })
}

/// Conditions that must all hold together.
struct Rule<'a> {
    frozen: &'a Frozen,
    conditions: Vec<Part<'a>>,
}

struct Part<'a> {
    written: &'a Condition,
    form: Form<'a>,
    stratum: String,
}

impl<'a> Rule<'a> {
    fn of(claim: &'a Claim, frozen: &'a Frozen) -> Self {
        let primary = frozen.plan.primary_comparison();
        let conditions = claim.when.iter().filter_map(|written| {
            Some(Part {
                written,
                form: written.form(&primary)?,
                stratum: written.stratum(&primary).to_owned(),
            })
        });
        Self {
            frozen,
            conditions: conditions.collect(),
        }
    }

    fn obstacle(&self) -> Option<String> {
        self.conditions.iter().find_map(|part| match &part.form {
            Form::Count(arm) => self.count_obstacle(arm, part),
            Form::Level(arm, endpoint, _) => self.level_obstacle(arm, *endpoint, &part.stratum),
            Form::Better(claimed) => self.test_obstacle(claimed),
            Form::BetterBy(claimed, share) => self
                .test_obstacle(claimed)
                .or_else(|| self.change_obstacle(claimed, *share)),
            Form::Same(claimed, margin) => self.margin_obstacle(claimed, *margin),
        })
    }

    fn tasks(&self, stratum: &str) -> usize {
        self.frozen.tasks_in(stratum)
    }

    fn pairs(&self, stratum: &str) -> usize {
        self.tasks(stratum) * self.frozen.plan.repeats
    }

    /// The numbers of passes that every count of these very trials allows.
    fn passes(&self, arm: &str, stratum: &str, trials: usize) -> Option<RangeInclusive<usize>> {
        let counts = Vec::from_iter(self.conditions.iter().filter(|part| {
            matches!(part.form, Form::Count(counted) if counted == arm)
                && part.stratum == stratum
                && self.trials_counted(part) == trials
        }));
        let mut allowed = (0..=trials).filter(|&passes| {
            let mut counts = counts.iter();
            counts.all(|part| part.written.allows(passes, trials))
        });
        let least = allowed.next()?;
        Some(least..=allowed.next_back().unwrap_or(least))
    }

    fn trials_counted(&self, part: &Part<'_>) -> usize {
        match part.written.of_first {
            Some(tasks) => tasks.get() * self.frozen.plan.repeats,
            None => self.pairs(&part.stratum),
        }
    }

    fn count_obstacle(&self, arm: &str, part: &Part<'_>) -> Option<String> {
        let trials = self.trials_counted(part);
        self.passes(arm, &part.stratum, trials).is_none().then(|| {
            format!(
                "arm {arm} has from 0 to {trials} passes, and none of those is within its bounds; \
                 change the bounds, or add tasks"
            )
        })
    }

    fn level_obstacle(&self, arm: &str, endpoint: Endpoint, stratum: &str) -> Option<String> {
        let [mut least, mut most] = [f64::MIN, f64::MAX];
        for part in &self.conditions {
            if let Form::Level(of_arm, of_endpoint, [above, below]) = part.form
                && (of_arm, of_endpoint, &*part.stratum) == (arm, endpoint, stratum)
            {
                least = least.max(above);
                most = most.min(below);
            }
        }
        let ceiling = if endpoint.is_share() { 1.0 } else { f64::MAX };
        if least.max(0.0) >= most.min(ceiling) {
            return Some(format!(
                "no level of {endpoint} is within the bounds on arm {arm}; change them"
            ));
        }
        let pairs = self.pairs(stratum);
        let fits = |yeses| {
            let trials = (0..pairs).map(|trial| (usize::from(trial < yeses), 1));
            let interval = Rate::clustered(trials).interval;
            inside(interval, [least, most]) == Some(true)
        };
        let has_room = match endpoint {
            _ if endpoint.is_yes_or_no() => (0..=pairs).any(fits),
            _ => endpoint.is_share() || self.tasks(stratum) >= FEWEST_TO_RESAMPLE,
        };
        (!has_room).then(|| self.too_wide(stratum))
    }

    fn margin_obstacle(&self, claimed: &Comparison, margin: f64) -> Option<String> {
        let pairs = self.pairs(&claimed.stratum);
        // The interval is at its narrowest when the arms never disagree.
        let fits = |both| {
            let counts = PairCounts {
                both,
                neither: pairs - both,
                ..PairCounts::default()
            };
            let difference = counts.difference();
            difference.and_then(|it| inside(it.interval, [-margin, margin])) == Some(true)
        };
        let has_room = if claimed.endpoint.is_yes_or_no() {
            (0..=pairs).any(fits)
        } else {
            margin > 0.0 && self.tasks(&claimed.stratum) >= FEWEST_TO_RESAMPLE
        };
        (!has_room).then(|| self.too_wide(&claimed.stratum))
    }

    fn too_wide(&self, stratum: &str) -> String {
        format!(
            "with {} tasks in `{stratum}`, no interval is narrow enough to lie within its bounds; \
             widen them, or add tasks",
            self.tasks(stratum)
        )
    }

    fn test_obstacle(&self, claimed: &Comparison) -> Option<String> {
        let [worse, better] = &claimed.arms;
        let is_contradicted = self.conditions.iter().any(|part| {
            matches!(&part.form, Form::Better(other) | Form::BetterBy(other, _)
                if other.is_same_test(claimed) && other != claimed)
        });
        if is_contradicted {
            return Some(format!(
                "{better} and {worse} cannot each be better than the other; \
                 make those two rules"
            ));
        }
        let plan = &self.frozen.plan;
        let tests = plan.tests();
        let least_p = tests.iter().map(|test| {
            if test.is_same_test(claimed) {
                self.p_of_winning(test, self.most_wins(claimed))
            } else {
                self.p_of_winning(test, self.tasks(&test.stratum))
            }
        });
        let place = tests.iter().position(|test| test.is_same_test(claimed))?;
        let p = holm(&Vec::from_iter(least_p))[place];
        (!is_significant(p, plan.alpha)).then(|| {
            format!(
                "{better} can beat {worse} in at most {} of the tasks, which gives {}, above alpha ({}); \
                 add tasks",
                self.most_wins(claimed),
                stated_p(p),
                plan.alpha
            )
        })
    }

    /// If one arm wins this many tasks, and loses none.
    fn p_of_winning(&self, test: &Comparison, tasks: usize) -> f64 {
        let plan = &self.frozen.plan;
        if plan.tests_sequentially(test) {
            let unbegun = SequentialTest::new(self.tasks(&test.stratum), plan.repeats);
            return unbegun.after(&vec![1.0; tasks]).p(Side::B);
        }
        sign_flip_p(&vec![PairCounts::of([(false, true)]); tasks])
    }

    /// In tasks. To win one, an arm needs a pass and the other a failure.
    fn most_wins(&self, claimed: &Comparison) -> usize {
        let tasks = self.tasks(&claimed.stratum);
        let pairs = self.pairs(&claimed.stratum);
        let passes = claimed.arms.each_ref();
        match passes.map(|arm| self.passes(arm, &claimed.stratum, pairs)) {
            [Some(worse), Some(better)] if claimed.endpoint == Endpoint::Passed => {
                tasks.min(*better.end()).min(pairs - worse.start())
            }
            _ => tasks,
        }
    }

    fn change_obstacle(&self, claimed: &Comparison, share: f64) -> Option<String> {
        let endpoint = claimed.endpoint;
        if share >= 1.0 && !endpoint.more_is_better() {
            return Some(format!(
                "{endpoint} cannot be shown to fall by more than all of it; lower `by_at_least`"
            ));
        }
        let has_interval = self.tasks(&claimed.stratum) >= FEWEST_TO_RESAMPLE;
        (!has_interval).then(|| self.too_wide(&claimed.stratum))
    }
}
