//! Which setting is recommended, and what that rests on.

use optotype_stats::betting::{CERTIFIED, CONFIRMATION_ALPHA};
use optotype_stats::search::Standing;
use optotype_stats::sweep::{self, Grounds, SweptSetting};
use serde::Serialize;

use crate::analysis::search::Course;
use crate::analysis::setting::Setting;

#[derive(Clone, Copy)]
pub struct Recommendation {
    /// Among the settings that were measured.
    pub place: usize,
    pub grounds: Grounds,
}

/// What has been shown of a confirmed setting, for the run's chart spec and model.
#[derive(Clone, Copy, Serialize)]
pub struct Certificate {
    /// The share of strings of the needed size that are read is above this.
    pub above: f64,
    pub confidence: f64,
}

impl Recommendation {
    pub fn of_search(settings: &[Setting], course: &Course) -> Option<Self> {
        let pick = course.pick()?;
        let is_picked =
            |setting: &Setting| setting.index == pick.candidate && was_honoured(setting);
        Some(Self {
            place: settings.iter().position(is_picked)?,
            grounds: match pick.standing {
                Standing::Confirmed => Grounds::Confirmed,
                _ => Grounds::ManyCalls,
            },
        })
    }

    pub fn of_sweep(settings: &[Setting]) -> Option<Self> {
        // Tokens are what is paid for, but they can rank the settings only if all report some.
        let by_tokens = settings
            .iter()
            .all(|setting| setting.calls.input_tokens.is_some());
        let mut places: Vec<usize> = (0..settings.len()).collect();
        places.retain(|&place| was_honoured(&settings[place]) && settings[place].reading.is_some());
        places.sort_by_key(|&place| Cost::of(&settings[place], by_tokens));

        let readings = places
            .iter()
            .filter_map(|&place| settings[place].reading.as_ref());
        let swept: Vec<SweptSetting> = readings
            .map(|reading| reading.around_need.clone())
            .collect();
        let (rank, grounds) = sweep::recommend(&swept)?;
        Some(Self {
            place: places[rank],
            grounds,
        })
    }

    pub fn certificate(self) -> Option<Certificate> {
        (self.grounds == Grounds::Confirmed).then_some(Certificate {
            above: CERTIFIED,
            confidence: 1.0 - CONFIRMATION_ALPHA,
        })
    }
}

/// A setting that was not has been read at another size than the one that it names.
fn was_honoured(setting: &Setting) -> bool {
    setting.path.allows(setting.sent)
}

/// Each field breaks a tie in the one before.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    tokens: u64,
    pixels: u64,
    bytes: u64,
}

impl Cost {
    fn of(setting: &Setting, by_tokens: bool) -> Self {
        let tokens = match setting.calls.input_tokens {
            Some(tokens) if by_tokens => tokens.round() as u64,
            _ => 0,
        };
        Self {
            tokens,
            pixels: setting.sent.area(),
            bytes: setting.bytes as u64,
        }
    }
}
