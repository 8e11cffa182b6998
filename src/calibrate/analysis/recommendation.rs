//! Which setting is recommended, and what that rests on.

use optotype_base::keywords;
use optotype_stats::betting::{AIM, CERTIFIED, CONFIRMATION_ALPHA};
use optotype_stats::search::Standing;
use optotype_stats::sweep::{self, Grounds, SweptSetting};
use serde::Serialize;

use super::candidates::is_shrunk;
use super::hits::Hits;
use super::search::Course;
use super::setting::Setting;
use crate::calibrate::rows::{Run, Setup};

/// The most by which the recommended setting may hit fewer labelled targets than another.
pub const TOLERATED_LOSS: f64 = 0.05;

keywords! {
    pub enum Basis {
        /// The setting meets the aim.
        Aim = "aim",
        /// It is the cheapest that does as well as any.
        Best = "best",
    }
}

#[derive(Clone, Copy)]
pub struct Recommendation {
    /// Among the settings that were measured.
    pub place: usize,
    pub grounds: Grounds,
    pub basis: Basis,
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
        let is_picked = |setting: &Setting| {
            setting.index == course.setting_of(pick.candidate) && was_honoured(setting)
        };
        Some(Self {
            place: settings.iter().position(is_picked)?,
            grounds: match pick.standing {
                Standing::Confirmed => Grounds::Confirmed,
                Standing::Best => Grounds::Ceiling,
                _ => Grounds::ManyCalls,
            },
            basis: if pick.ceilings.is_empty() {
                Basis::Aim
            } else {
                Basis::Best
            },
        })
    }

    pub fn of_sweep(settings: &[Setting], run: &Run) -> Option<Self> {
        let setup = &run.setup;
        let mut places = cheapest_first(settings, setup);
        let hit_share = |place: usize| settings[place].hit_share();
        let weighs_clicks = setup.edition.defaults.calibrate.searches;
        if weighs_clicks {
            places.retain(|&place| !is_shrunk(run, settings[place].sent));
            let most = places
                .iter()
                .filter_map(|&it| hit_share(it))
                .fold(0.0, f64::max);
            let enough = AIM.min(most - TOLERATED_LOSS);
            // An examinee has a few targets of its own at each setting, and one may just be hard.
            let is_one_miss = |place: usize| {
                let clicks = settings[place].clicks().filter(|_| setup.is_dealt());
                clicks.is_some_and(|it| it.all.hits > 0 && it.all.hits + 1 == it.all.items)
            };
            places
                .retain(|&it| is_one_miss(it) || hit_share(it).is_none_or(|share| share >= enough));
        }
        places.retain(|&place| {
            // On a user's pages, larger text may be fainter or thinner, and so is held to the aim too.
            settings[place].reading.as_ref().is_some_and(|reading| {
                setup.pages.is_none() || reading.at_and_above(setup.need_pt).share() >= AIM
            })
        });

        let readings = places
            .iter()
            .filter_map(|&place| settings[place].reading.as_ref());
        let swept: Vec<SweptSetting> = readings
            .map(|reading| reading.around_need.clone())
            .collect();
        let (rank, grounds) = sweep::recommend(&swept)?;
        let misses_clicks = weighs_clicks && hit_share(places[rank]).is_some_and(|it| it < AIM);
        Some(Self {
            place: places[rank],
            grounds,
            basis: if misses_clicks {
                Basis::Best
            } else {
                Basis::Aim
            },
        })
    }

    /// The cheapest setting that is shown to lose little against every other, or else the one with
    /// the largest share of hits.
    pub fn of_shots(settings: &[Setting], setup: &Setup) -> Option<Self> {
        let with_hits = |place: usize| Some((place, settings[place].shots.as_ref()?));
        let shares: Vec<_> = cheapest_first(settings, setup)
            .into_iter()
            .filter_map(with_hits)
            .collect();
        let is_as_good = |hits: &Hits| hits.most_loss.is_some_and(|loss| loss <= TOLERATED_LOSS);
        if let Some(&(place, _)) = shares.iter().find(|(_, hits)| is_as_good(hits)) {
            let grounds = Grounds::Margin;
            return Some(Self {
                place,
                grounds,
                basis: Basis::Best,
            });
        }
        let value = |hits: &Hits| hits.all.rate().value.unwrap_or_default();
        let &(place, _) = shares
            .iter()
            .max_by(|one, other| value(one.1).total_cmp(&value(other.1)))?;
        let grounds = Grounds::NoMargin;
        Some(Self {
            place,
            grounds,
            basis: Basis::Best,
        })
    }

    pub fn certificate(self) -> Option<Certificate> {
        (self.grounds == Grounds::Confirmed).then_some(Certificate {
            above: CERTIFIED,
            confidence: 1.0 - CONFIRMATION_ALPHA,
        })
    }
}

/// The places of the settings that were honoured.
fn cheapest_first(settings: &[Setting], setup: &Setup) -> Vec<usize> {
    // Tokens are what is paid for, but they can rank the settings only if all report some.
    let by_tokens = settings
        .iter()
        .all(|setting| setting.calls.input_tokens.is_some());
    let mut places: Vec<usize> = (0..settings.len()).collect();
    places.retain(|&place| was_honoured(&settings[place]));
    // These are in order already, and were sent different images.
    if setup.is_dealt() {
        return places;
    }
    places.sort_by_key(|&place| {
        let setting = &settings[place];
        let tokens = setting.calls.input_tokens.filter(|_| by_tokens);
        let tokens = tokens.map(|mean| mean.round() as u64);
        (tokens, setting.sent.area(), setting.bytes as u64)
    });
    places
}

/// A setting that was not has been read at another size than the one that it names.
fn was_honoured(setting: &Setting) -> bool {
    setting.path.allows(setting.sent)
}
