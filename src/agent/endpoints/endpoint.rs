//! The figures by which arms are compared.

use optotype_base::keywords;

keywords! {
    /// What is compared.
    #[derive(Default)]
    pub enum Endpoint {
        #[default]
        Passed = "passed",
        Steps = "steps",
        Tokens = "tokens",
        Seconds = "seconds",
        /// Unchanged repeats, of taps and types.
        Repeats = "repeats",
        /// Trials that ended in a `done` whose checks failed.
        FalseClaims = "false_claims",
        /// Trials that passed, of those with a false `done` at any step.
        Converted = "converted",
        Rollbacks = "rollbacks",
        RollbackDepth = "rollback_depth",
        /// Trials that a policy ended.
        EarlyStops = "early_stops",
        StepLimit = "step_limit",
    }
}

impl Endpoint {
    pub const ALL: [Self; 11] = [
        Self::Passed,
        Self::Steps,
        Self::Tokens,
        Self::Seconds,
        Self::Repeats,
        Self::FalseClaims,
        Self::Converted,
        Self::Rollbacks,
        Self::RollbackDepth,
        Self::EarlyStops,
        Self::StepLimit,
    ];
    /// The rest of `ALL` are about the loop.
    pub const OF_ANY_PLAN: usize = 4;

    pub fn is_yes_or_no(self) -> bool {
        matches!(
            self,
            Self::Passed | Self::FalseClaims | Self::EarlyStops | Self::StepLimit
        )
    }

    pub fn is_share(self) -> bool {
        self.is_yes_or_no() || matches!(self, Self::Repeats | Self::Converted)
    }

    pub fn more_is_better(self) -> bool {
        matches!(self, Self::Passed | Self::Converted)
    }
}
