//! Judges clicks that a real model aimed. They scatter, and an odd one is on another marker.

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::{OnScreen, Point};
use optotype_stats::{Line, t_critical};

use super::findings::{Clicker, beyond};
use super::landings::{Landing, Landings};
use super::round_trip::{Leeway, RoundTrip};

/// How often scatter alone may pass for a fault, in each of the four figures that are tested.
const FALSE_ALARMS: f64 = 0.001;
/// A model may lean this far by itself: as a gain, and as a share of the page's long side.
const OWN_GAIN_ERROR: f64 = 0.015;
const OWN_OFFSET: f64 = 0.01;
/// Clicks are found sound only if their gain is this near to 1, with 95% confidence.
const WIDEST_DOUBT: f64 = 0.05;
/// A click this far out, as a share of the long side, was not meant for the marker. That is one and
/// a half of its radius, and well short of the next marker.
const STRAY: f64 = 0.025;
const FEWEST_CLICKS: usize = 3;
const LEAST_SHARE_THAT_AGREES: f64 = 0.6;
/// Two targets that are nearer on an axis, as a share of the page, say little of its gain.
const TOO_NEAR: f64 = 0.1;
/// What is allowed for before any click has landed.
const LARGEST_LIKELY_GAIN: f64 = 4.0;

finding! {
    /// A real model aimed the clicks, and they are too few or too scattered to show a fault or to
    /// rule one out. The model may point poorly, or the agent may swap or clamp its coordinates.
    pub ClicksUnclear(why: String) = "clicks_unclear", Inconclusive at Analysis;
    message("The model's clicks settle nothing: {why}.");
    fix("Ask for more with --clicks, or use a model that points well. Look for swapped axes too.");
}

pub struct Judged {
    pub round_trip: Option<RoundTrip>,
    /// How many clicks fit one scale and offset. The others are left out.
    pub agreeing: usize,
    pub findings: Vec<Finding>,
}

/// Landed against intended on one axis: a gain and an offset.
type Map = (f64, f64);

impl Landings {
    pub fn judged_as_a_models(&self) -> Judged {
        let kept = self.agreeing();
        let (agreeing, all) = (kept.all.len(), self.all.len());
        let unclear = |why: String| Judged {
            round_trip: None,
            agreeing,
            findings: vec![ClicksUnclear(why).raise()],
        };
        if all < FEWEST_CLICKS {
            return unclear(format!("only {all} reached the page"));
        }
        if agreeing < FEWEST_CLICKS || (agreeing as f64) < LEAST_SHARE_THAT_AGREES * all as f64 {
            return unclear(format!("only {agreeing} of {all} fit one scale and offset"));
        }
        let lines = [0, 1].map(|axis| Line::through(kept.along(axis)));
        let (Some(trip), [Some(across), Some(down)]) = (RoundTrip::of(&kept), lines) else {
            return unclear("they give no scale".into());
        };
        Judged {
            round_trip: Some(trip),
            agreeing,
            findings: kept.beyond_scatter(&trip, [across, down]),
        }
    }

    fn beyond_scatter(&self, trip: &RoundTrip, lines: [Line; 2]) -> Vec<Finding> {
        let degrees = self.all.len() - 2;
        let (sure, likely) = (t_critical(FALSE_ALARMS, degrees), t_critical(0.05, degrees));
        let px_per_pt = self.frame.to_image.gains();
        let spread = [0, 1].map(|axis| lines[axis].slope_error() * px_per_pt[axis]);
        let own_offset_pt = OWN_OFFSET * self.long_side_pt();
        let leeway = Leeway {
            gain: spread.map(|spread| OWN_GAIN_ERROR.max(sure * spread)),
            offset_pt: lines.map(|line| own_offset_pt.max(sure * line.intercept_error())),
        };
        let doubts = [0, 1].map(|axis| likely * spread[axis] / trip.gain[axis].abs());
        let doubt = OWN_GAIN_ERROR + doubts[0].max(doubts[1]);
        let mut findings = beyond(&leeway, &RoundTrip { doubt, ..*trip }, Clicker::RealModel);

        let is_in_doubt =
            (0..2).any(|axis| (trip.gain[axis] - 1.0).abs() + likely * spread[axis] > WIDEST_DOUBT);
        let is_stray = |one: &&Landing| one.miss_pt() > STRAY * self.long_side_pt();
        let mostly_miss = 2 * self.all.iter().filter(is_stray).count() > self.all.len();
        if findings.is_empty() && (is_in_doubt || mostly_miss) {
            let why = "they scatter too widely to rule out a fault of 5%";
            findings.push(ClicksUnclear(why.into()).raise());
        }
        findings
    }

    /// The most clicks that one scale and offset explains. Each pair of them proposes one.
    fn agreeing(&self) -> Self {
        let mut best = self.fitting([(1.0, 0.0); 2]);
        for (place, one) in self.all.iter().enumerate() {
            for other in &self.all[place..] {
                let fitting = self.fitting([0, 1].map(|axis| self.through(one, other, axis)));
                if fitting.len() > best.len() {
                    best = fitting;
                }
            }
        }
        Self {
            frame: self.frame,
            all: best,
        }
    }

    fn through(&self, one: &Landing, other: &Landing, axis: usize) -> Map {
        let [(x1, y1), (x2, y2)] = [one, other].map(|click| on_axis(click, axis));
        if (x2 - x1).abs() < TOO_NEAR * self.frame.page.points()[axis] {
            return ((y1 + y2) / (x1 + x2), 0.0);
        }
        let gain = (y2 - y1) / (x2 - x1);
        (gain, y1 - gain * x1)
    }

    fn fitting(&self, maps: [Map; 2]) -> Vec<Landing> {
        let fits = |click: &&Landing| {
            let [across, down] = [0, 1].map(|axis| {
                let ((intended, landed), (gain, offset)) = (on_axis(click, axis), maps[axis]);
                (landed - offset) / gain - intended
            });
            across.hypot(down) <= STRAY * self.long_side_pt()
        };
        self.all.iter().filter(fits).copied().collect()
    }

    fn long_side_pt(&self) -> f64 {
        let [width, height] = self.frame.page.points();
        width.max(height)
    }

    /// How far across and down a target may lie, for a model's click on it to stay on the page.
    pub fn safe_reach(&self) -> [f64; 2] {
        let scatter_pt = OWN_OFFSET * self.long_side_pt();
        [0, 1].map(|axis| {
            let at_most = |click: &Landing| {
                let (intended, landed) = on_axis(click, axis);
                (landed + scatter_pt) / intended
            };
            let mut bounds = Vec::from_iter(self.all.iter().map(at_most));
            bounds.sort_by(f64::total_cmp);
            // The lowest may be that of a click on another marker.
            let gain = bounds.get(1).or(bounds.first()).copied();
            (self.frame.page.points()[axis] - scatter_pt) / gain.unwrap_or(LARGEST_LIKELY_GAIN)
        })
    }
}

fn on_axis(click: &Landing, axis: usize) -> (f64, f64) {
    (sides(click.intended)[axis], sides(click.landed)[axis])
}

fn sides(point: Point<OnScreen>) -> [f64; 2] {
    [point.x, point.y]
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;

    use super::*;
    use crate::model::provider::ProviderRules;
    use crate::model::spec::ModelSpec;
    use crate::stack::clicks::{Frame, Sight};

    /// What is said of a model's clicks on a 2560x1440 page that is sent at 1920x1080.
    fn said_of(gain: f64, seed: u64) -> String {
        let model = ModelSpec::named("anthropic/claude-sonnet-4-6".parse().unwrap());
        let rule = ProviderRules::load(None)
            .unwrap()
            .for_model(&model)
            .unwrap();
        let frame = Frame {
            page: "2560x1440@1".parse().unwrap(),
            image: [1920, 1080].into(),
            to_image: optotype_base::geom::Transform::per_axis([0.75; 2], [0.0; 2]),
            sight: Sight(Some(rule.unwrap().resize)),
        };
        let mut draws = Draws::new(seed, "model");
        let click = |n: u32| {
            let at = [
                150.0 + 310.0 * f64::from(n),
                100.0 + 170.0 * f64::from(n * 3 % 8),
            ];
            let [x, y] = at.map(|side| gain * side + 10.0 * draws.normal());
            Landing {
                intended: Point::new(at[0], at[1]),
                landed: Point::new(x, y),
            }
        };
        let all = (0..8).map(click).collect();
        let judged = Landings { frame, all }.judged_as_a_models();
        judged.findings[0].message.clone()
    }

    #[test]
    fn the_providers_resize_is_blamed_when_it_explains_a_real_models_gain() {
        let blame = "the agent maps from the 1920x1080 that it sends, and the model sees 1456x819";
        for seed in 0..20 {
            assert!(said_of(1456.0 / 1920.0, seed).contains(blame));
            assert!(!said_of(0.88, seed).contains(blame));
        }
    }
}
