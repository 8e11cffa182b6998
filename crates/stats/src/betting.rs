//! Tests by betting, which hold whenever one stops and however the misses of a call cluster.
//!
//! Each call gives one share from 0 to 1. A bet that is fair under a hypothesis multiplies the
//! wealth, which by Ville's inequality then reaches `1 / alpha` with a chance of at most `alpha`.

/// The share of strings that a setting should read.
pub const AIM: f64 = 0.9;
/// What a confirmed setting is shown to exceed. Showing [`AIM`] itself takes twice the calls.
pub const CERTIFIED: f64 = 0.85;
/// The chance allowed that a run confirms any setting that is truly below [`CERTIFIED`].
pub const CONFIRMATION_ALPHA: f64 = 0.05;

/// The part of the wealth that is staked on each call. The rest survives a call that reads nothing.
const STAKE_FOR: f64 = 0.9;
const STAKE_AGAINST: f64 = 0.5;

/// The factor by which a call multiplies the evidence that the share read is above [`CERTIFIED`].
pub fn evidence_for(share: f64) -> f64 {
    staking(STAKE_FOR, share)
}

/// The same bet, with another part of the wealth.
pub fn staking(stake: f64, share: f64) -> f64 {
    1.0 + stake * (share / CERTIFIED - 1.0)
}

/// The factor by which a call multiplies the evidence that the share read is below [`AIM`].
pub fn evidence_against(share: f64) -> f64 {
    1.0 + STAKE_AGAINST * (AIM - share) / (1.0 - AIM)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bet_is_fair_at_its_level_and_never_loses_everything() {
        for (bet, level) in [
            (evidence_for as fn(f64) -> f64, CERTIFIED),
            (evidence_against, AIM),
        ] {
            let all_or_nothing = level * bet(1.0) + (1.0 - level) * bet(0.0);
            assert!((all_or_nothing - 1.0).abs() < 1e-12);
            assert!((bet(level) - 1.0).abs() < 1e-12);
            assert!(bet(0.0).min(bet(1.0)) > 0.0);
        }
    }
}
