//! How an estimate is written, in a rule's evidence and in reports alike.

use optotype_stats::Estimate;

use crate::agent::endpoints::Endpoint;
use crate::render::words::TOO_LITTLE_DATA;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// The endpoint's own, such as steps or tokens.
    Plain,
    Percent,
    /// Percentage points, for the difference of two shares.
    Points,
}

impl Unit {
    pub fn of_level(endpoint: Endpoint) -> Self {
        if endpoint.is_share() {
            Self::Percent
        } else {
            Self::Plain
        }
    }

    pub fn of_difference(endpoint: Endpoint) -> Self {
        if endpoint.is_share() {
            Self::Points
        } else {
            Self::Plain
        }
    }
}

/// Such as `12.5% [4.0, 31.0]`.
pub fn written_estimate(estimate: Option<Estimate>, unit: Unit) -> String {
    let Some(estimate) = estimate else {
        return TOO_LITTLE_DATA.into();
    };
    let (scale, suffix) = match unit {
        Unit::Plain => (1.0, ""),
        Unit::Percent => (100.0, "%"),
        Unit::Points => (100.0, " points"),
    };
    let value = estimate.value * scale;
    let [low, high] = estimate.interval.map(|end| end * scale);
    format!("{value:.1}{suffix} [{low:.1}, {high:.1}]")
}

/// To three significant figures, since a level that is shared among tests may have no end.
pub fn written_alpha(alpha: f64) -> String {
    let rounded: f64 = format!("{alpha:.2e}").parse().unwrap_or(alpha);
    rounded.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_written_in_hundredths_and_an_amount_as_it_is() {
        let estimate = Some(Estimate {
            value: 0.5,
            interval: [-0.1, 0.8],
        });
        let written = |unit| written_estimate(estimate, unit);
        assert_eq!(written(Unit::Plain), "0.5 [-0.1, 0.8]");
        assert_eq!(written(Unit::Percent), "50.0% [-10.0, 80.0]");
        assert_eq!(written(Unit::Points), "50.0 points [-10.0, 80.0]");
        assert_eq!(written_estimate(None, Unit::Percent), "too little data");
    }

    #[test]
    fn a_third_of_alpha_is_rounded() {
        assert_eq!([0.05, 0.05 / 3.0].map(written_alpha), ["0.05", "0.0167"]);
    }
}
