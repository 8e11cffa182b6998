//! The two ways to write a share: plainly, and with its interval for the report's details.

use optotype_stats::{Estimate, Rate};

use crate::calibrate::analysis::setting::TextRead;
use crate::render::words::{difference, rate, so_many_of};

pub const ABOUT_RANGES: &str = "A range in brackets is a 95% interval: where the true figure could \
    lie, given so few calls. It is wide even if nothing was missed, since a model may fail a whole \
    call at once.";
pub const AGAINST_THE_LARGEST: &str = "against the largest";

#[derive(Clone, Copy)]
pub enum Figures {
    Plain,
    WithIntervals,
}

impl Figures {
    pub fn share(self, share: &Rate) -> String {
        match self {
            Self::Plain => so_many_of(share),
            Self::WithIntervals => rate(share),
        }
    }

    /// Rounded so as to promise no more than was measured.
    pub fn text_read(self, read: TextRead) -> String {
        const ROUNDING: f64 = 1e-6;
        let at_least = |share: f64| (100.0 * share + ROUNDING).floor();
        let [low, high] = read.range;
        let high = (100.0 * high - ROUNDING).ceil();
        let about = format!("about {}%", at_least(read.share));
        match self {
            Self::Plain => about,
            Self::WithIntervals => format!("{about}; could be {} to {high}", at_least(low)),
        }
    }

    /// A share of hits, less that at the largest setting.
    pub fn gap(self, gap: Estimate) -> String {
        let [low, high] = gap.interval;
        let points = 100.0 * gap.value.abs();
        match self {
            Self::WithIntervals => format!("{} points", difference(Some(gap), 100.0)),
            Self::Plain if high < 0.0 => format!("{points:.0} points worse"),
            Self::Plain if low > 0.0 => format!("{points:.0} points better"),
            Self::Plain => format!(
                "unclear; could be {:.0} points worse",
                (100.0 * low.abs()).ceil()
            ),
        }
    }
}
