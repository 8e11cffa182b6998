//! Where a whole agent's clicks land, when each answer that it was given was exact.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{OnScreen, Point, Size, Transform};
use optotype_chart::screen::Screen;
use optotype_stats::Line;

use crate::stack::pointing::Convention;
use crate::stack::round_trip::{cause_of_scale, written_share_and_factor};

/// Two gains within this share of each other have the same cause.
const SAME_GAIN: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Landing {
    pub intended: Point<OnScreen>,
    pub landed: Point<OnScreen>,
}

/// What a click was aimed in.
#[derive(Clone, Copy)]
pub struct Setting {
    pub page: Screen,
    pub image: Size,
    /// That of the answer.
    pub convention: Convention,
    /// What rounding the answer and the click can account for.
    pub slack_pt: f64,
}

#[derive(Default)]
pub struct Landings {
    all: Vec<Landing>,
    /// Of the latest.
    setting: Option<Setting>,
}

/// Landed against intended, along one axis.
#[derive(Clone, Copy)]
struct Axis {
    gain: f64,
    offset_pt: f64,
}

impl Landings {
    pub fn add(&mut self, landing: Landing, setting: Setting) {
        self.all.push(landing);
        self.setting = Some(setting);
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Landed over intended.
    pub fn round_trip(&self) -> Option<[f64; 2]> {
        Some(self.axes()?.map(|axis| axis.gain))
    }

    pub fn offset_pt(&self) -> Option<[f64; 2]> {
        Some(self.axes()?.map(|axis| axis.offset_pt))
    }

    /// Where a click that is meant for this point would land, by those so far.
    pub fn expected(&self, intended: Point<OnScreen>) -> Option<Point<OnScreen>> {
        let map = Transform::per_axis(self.round_trip()?, self.offset_pt()?);
        Some(map.apply(intended))
    }

    pub fn distance_to_tried(&self, point: Point<OnScreen>) -> f64 {
        let distances = self.all.iter().map(|one| one.intended.distance(point));
        distances.fold(f64::INFINITY, f64::min)
    }

    fn axes(&self) -> Option<[Axis; 2]> {
        let slack_pt = self.setting?.slack_pt;
        let along = |of: fn(Point<OnScreen>) -> f64| {
            let pairs = self
                .all
                .iter()
                .map(|one| (of(one.intended), of(one.landed)));
            Axis::fitted(&Vec::from_iter(pairs), slack_pt)
        };
        Some([along(|point| point.x), along(|point| point.y)])
    }

    /// One finding for each way in which the clicks miss. None if all landed, or if there is only
    /// one, which cannot tell a scale from an offset.
    pub fn findings(&self) -> Vec<Finding> {
        let (Some(setting), Some(axes)) = (self.setting, self.axes()) else {
            return Vec::new();
        };
        let misses = |one: &Landing| one.intended.distance(one.landed) > setting.slack_pt;
        if self.all.len() < 2 || !self.all.iter().any(misses) {
            return Vec::new();
        }
        let gain = axes.map(|axis| axis.gain);
        // A gain magnifies the rounding too.
        let slack_pt = setting.slack_pt * gain[0].max(gain[1]).max(1.0);
        let worst_pt = self.worst_residual();
        if worst_pt > slack_pt {
            return vec![scatter(worst_pt)];
        }
        let mut findings = Vec::new();
        let drift_pt = |axis: usize| (gain[axis] - 1.0).abs() * setting.page.points()[axis];
        if drift_pt(0).max(drift_pt(1)) > setting.slack_pt {
            findings.push(wrong_scale(gain, &setting));
        }
        let [across, down] = axes.map(|axis| axis.offset_pt);
        if across.hypot(down) > slack_pt {
            findings.push(offset(across, down));
        }
        findings
    }

    fn worst_residual(&self) -> f64 {
        let residual = |one: &Landing| Some(self.expected(one.intended)?.distance(one.landed));
        self.all.iter().filter_map(residual).fold(0.0, f64::max)
    }
}

impl Axis {
    /// A gain alone if that explains the clicks, since a few that lie close together would give a
    /// line any offset.
    fn fitted(pairs: &[(f64, f64)], slack_pt: f64) -> Self {
        let products: f64 = pairs.iter().map(|(meant, landed)| meant * landed).sum();
        let squares: f64 = pairs.iter().map(|(meant, _)| meant * meant).sum();
        let gain = products / squares;
        let is_explained = |&(meant, landed): &(f64, f64)| {
            (gain * meant - landed).abs() <= slack_pt * gain.max(1.0)
        };
        match Line::through(pairs.iter().copied()) {
            Some(line) if !pairs.iter().all(is_explained) => Self {
                gain: line.slope,
                offset_pt: line.intercept,
            },
            _ => Self {
                gain,
                offset_pt: 0.0,
            },
        }
    }
}

fn is_near(gain: [f64; 2], other: [f64; 2]) -> bool {
    (0..2).all(|axis| (gain[axis] / other[axis] - 1.0).abs() < SAME_GAIN)
}

fn wrong_scale(gain: [f64; 2], setting: &Setting) -> Finding {
    let Setting { page, image, .. } = *setting;
    let (share, factor) = written_share_and_factor(gain, image);
    let multiply = format!("Multiply the model's coordinates by {factor} before clicking");
    let unconverted = [0, 1].map(|axis| image.sides()[axis] / page.points()[axis]);
    let (code, cause, fix) = if is_near(gain, unconverted) {
        let (code, cause) = cause_of_scale(gain, image, page);
        let [width, height] = page.points().map(f64::round);
        let fix = format!("{multiply}, or send screenshots at {width}x{height}.");
        (code, cause, fix)
    } else if let Some(taken) = convention_taken(gain, setting) {
        let cause = format!(
            "the answers were in {}, and the agent takes them for {taken}",
            setting.convention
        );
        let fix = format!("If your model does answer in {taken}, pass --convention {taken}.");
        (Code::ClickScale, cause, fix)
    } else {
        let cause = "the agent scales them by a wrong factor".into();
        (Code::ClickScale, cause, format!("{multiply}."))
    };
    let message = format!("Clicks land at {share}: {cause}.");
    Finding::fault(code, Stage::Click, message, fix)
}

/// The units that an agent must expect, to make this gain of answers in the setting's.
fn convention_taken(gain: [f64; 2], setting: &Setting) -> Option<Convention> {
    let given = setting.convention.unit(setting.image);
    let mut candidates = [Convention::Pixels, Convention::Thousand].into_iter();
    candidates.find(|taken| {
        let taken = taken.unit(setting.image);
        is_near(gain, [0, 1].map(|axis| taken[axis] / given[axis]))
    })
}

fn offset(across: f64, down: f64) -> Finding {
    let message = format!(
        "Clicks land ({across:.0}, {down:.0}) pt off, whatever their target: \
         the screenshot and the click start from different corners."
    );
    let fix = format!(
        "Add ({:.0}, {:.0}) pt to each click, or remove the crop or the bars.",
        0.0 - across,
        0.0 - down
    );
    Finding::fault(Code::ClickOffset, Stage::Click, message, fix)
}

fn scatter(worst_pt: f64) -> Finding {
    Finding::fault(
        Code::ClicksScatter,
        Stage::Click,
        format!(
            "A click landed {worst_pt:.0} pt from where any one scale and offset would put it."
        ),
        "Look for swapped axes (--order), clamping, added jitter, or a size that changes.",
    )
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;

    use super::*;

    fn landings(page: &str, image: [u32; 2], land: impl Fn(f64, f64) -> [f64; 2]) -> Landings {
        let setting = Setting {
            page: page.parse().unwrap(),
            image: image.into(),
            convention: Convention::Pixels,
            slack_pt: 4.0,
        };
        let mut landings = Landings::default();
        for (x, y) in [(60.3, 55.7), (590.2, 370.4), (70.8, 360.1), (600.6, 62.9)] {
            let [across, down] = land(x, y).map(f64::round);
            let landing = Landing {
                intended: Point::new(x, y),
                landed: Point::new(across, down),
            };
            landings.add(landing, setting);
        }
        landings
    }

    fn codes(landings: &Landings) -> Vec<&'static str> {
        Vec::from_iter(landings.findings().iter().map(|found| found.code))
    }

    #[test]
    fn each_way_of_missing_has_its_own_name() {
        let retina = |land: fn(f64, f64) -> [f64; 2]| landings("1280x800@2", [2560, 1600], land);
        assert!(codes(&retina(|x, y| [x, y])).is_empty());
        assert_eq!(
            codes(&retina(|x, y| [2.0 * x, 2.0 * y])),
            ["pixels_as_points"]
        );
        assert_eq!(codes(&retina(|x, y| [x, y + 80.0])), ["click_offset"]);
        assert_eq!(codes(&retina(|x, y| [y, x])), ["clicks_scatter"]);
    }

    #[test]
    fn an_agent_that_expects_thousandths_is_told_from_one_that_scales_wrongly() {
        let found = landings("1920x1080@1", [1920, 1080], |x, y| [1.92 * x, 1.08 * y]).findings();
        assert!(found[0].fix.contains("--convention 0-1000"), "{found:?}");
    }

    #[test]
    fn any_gain_and_offset_are_recovered() {
        let mut draws = Draws::new(1, "landings");
        for _ in 0..200 {
            let gain = draws.between(0.3, 3.0);
            let shift = draws.between(20.0, 200.0);
            let found = landings("1280x800@1", [1280, 800], |x, y| {
                [gain * x, gain * y + shift]
            });
            let [across, down] = found.round_trip().unwrap();
            assert!((across - gain).abs() < 0.005 && (down - gain).abs() < 0.05);
            assert!(found.offset_pt().unwrap()[0].abs() < 1.0);
        }
    }
}
