//! Decides whether clicks land, and if they do not, why.

use optotype_base::finding::Finding;
use optotype_base::geom::Point;

use super::findings::{
    ClickMissed, Clicker, ClicksInOneLine, ClicksOnOneSpot, ClicksScatter, LEAST_GAIN_ERROR, beyond,
};
use super::landings::{Landing, Landings};
use super::round_trip::{Leeway, RoundTrip};

impl Landings {
    /// Nothing if the clicks land. Otherwise their causes, or failing that, a click that missed.
    pub fn findings(&self, clicker: Clicker) -> Vec<Finding> {
        if self.all_land() {
            return Vec::new();
        }
        let causes = self.causes(clicker);
        if !causes.is_empty() {
            return causes;
        }
        let missed = self.all.iter().find(|one| self.is_far_off(one));
        Vec::from_iter(missed.map(|&one| ClickMissed(one).raise()))
    }

    pub fn all_land(&self) -> bool {
        !self.all.iter().any(|one| self.is_off(one))
    }

    /// Whether no one scale and offset says where a click lands.
    pub fn scatter(&self) -> bool {
        RoundTrip::of(self).is_none_or(|trip| self.scatter_pt(&trip).is_some())
    }

    /// The furthest that a click is from the fit, if rounding cannot explain that.
    fn scatter_pt(&self, trip: &RoundTrip) -> Option<f64> {
        let slack_pt = self.frame.slack_pt(trip.gain[0].max(trip.gain[1]));
        let residuals = self.all.iter().map(|one| {
            let given = self.frame.to_image.apply(one.intended);
            trip.to_page.apply(given).distance(one.landed)
        });
        let worst_pt = residuals.fold(0.0, f64::max);
        (worst_pt > slack_pt.hypot(slack_pt)).then_some(worst_pt)
    }

    /// Whether it missed by more than rounding can explain.
    pub fn is_off(&self, one: &Landing) -> bool {
        let slack_pt = self.frame.slack_pt(1.0);
        apart(one.intended, one.landed)
            .iter()
            .any(|&miss| miss > slack_pt)
    }

    /// Whether a gain that is let pass cannot explain it either.
    fn is_far_off(&self, one: &Landing) -> bool {
        let miss = apart(one.intended, one.landed);
        let reach = apart(one.intended, self.frame.on_page(Point::new(0.0, 0.0)));
        let slack_pt = self.frame.slack_pt(1.0);
        // The landing is rounded too.
        (0..2).any(|axis| miss[axis] > slack_pt.max(LEAST_GAIN_ERROR * reach[axis] + 1.0))
    }

    fn span_pt(&self, axis: usize) -> f64 {
        let spans = self.all.iter().flat_map(|one| {
            let to_others = self.all.iter();
            to_others.map(move |other| apart(one.intended, other.intended)[axis])
        });
        spans.fold(0.0, f64::max)
    }

    fn causes(&self, clicker: Clicker) -> Vec<Finding> {
        // One click cannot tell a scale from an offset.
        if self.all.len() < 2 {
            return Vec::new();
        }
        if self.all.iter().all(|one| one.landed == self.all[0].landed) {
            return vec![ClicksOnOneSpot.raise()];
        }
        if self.to_page().is_none() {
            return vec![ClicksInOneLine.raise()];
        }
        let Some(trip) = RoundTrip::of(self) else {
            return Vec::new();
        };
        // A scale or an offset that is fitted to such clicks means nothing.
        if let Some(worst_pt) = self.scatter_pt(&trip) {
            return vec![ClicksScatter(worst_pt).raise()];
        }

        let slack_pt = self.frame.slack_pt(trip.gain[0].max(trip.gain[1]));
        // Points that lie close together say less of a gain.
        let reach_pt = |axis: usize| self.frame.page.points()[axis].min(1.5 * self.span_pt(axis));
        let leeway = Leeway {
            gain: [0, 1].map(|axis| LEAST_GAIN_ERROR.max(slack_pt / reach_pt(axis))),
            offset_pt: [slack_pt; 2],
        };
        let mut causes = beyond(&leeway, &trip, clicker);
        // Some scale and offset fit any two clicks, however they scatter.
        if self.all.len() == 2 && causes.len() == 2 {
            causes.clear();
        }
        causes
    }
}

fn apart<S>(one: Point<S>, other: Point<S>) -> [f64; 2] {
    [(one.x - other.x).abs(), (one.y - other.y).abs()]
}

#[cfg(test)]
mod tests {
    use optotype_base::geom::Transform;
    use optotype_base::seeded::Draws;
    use optotype_chart::screen::Screen;

    use super::super::landings::Frame;
    use super::*;
    use crate::stack::pointing::Convention;

    const AGENT: Clicker = Clicker::Agent(Convention::Pixels);

    /// The screenshot has this many pixels above the page. `land` takes its coordinates.
    fn landings(page: &str, toolbar: u32, land: impl Fn(f64, f64) -> [f64; 2]) -> Landings {
        let page: Screen = page.parse().unwrap();
        let frame = Frame {
            page,
            image: [page.pixels().width, page.pixels().height + toolbar].into(),
            to_image: Transform::per_axis([page.scale(); 2], [0.0, toolbar.into()]),
            sight: Default::default(),
        };
        let mut all = Vec::new();
        for (x, y) in [(60.3, 55.7), (590.2, 370.4), (70.8, 360.1), (600.6, 62.9)] {
            let intended = Point::new(x, y);
            let given = frame.to_image.apply(intended);
            let [across, down] = land(given.x, given.y).map(f64::round);
            let landed = Point::new(across, down);
            all.push(Landing { intended, landed });
        }
        Landings { frame, all }
    }

    fn codes(landings: &Landings) -> Vec<&'static str> {
        Vec::from_iter(landings.findings(AGENT).iter().map(|found| found.code))
    }

    #[test]
    fn each_way_of_missing_has_its_own_name() {
        let retina = |land: fn(f64, f64) -> [f64; 2]| codes(&landings("1280x800@2", 0, land));
        assert!(retina(|x, y| [x / 2.0, y / 2.0]).is_empty());
        assert_eq!(retina(|x, y| [x, y]), ["pixels_as_points"]);
        assert_eq!(retina(|x, y| [x / 2.0, y / 2.0 + 80.0]), ["click_offset"]);
        assert_eq!(retina(|x, y| [y / 2.0, x / 2.0]), ["clicks_scatter"]);
        assert_eq!(retina(|x, _| [x / 2.0, 9.0]), ["clicks_scatter"]);
    }

    #[test]
    fn clicks_that_all_land_on_one_spot_are_said_to_ignore_the_point() {
        let found = landings("1280x800@1", 0, |_, _| [640.0, 400.0]).findings(AGENT);
        assert!(found[0].message.contains("is ignored"), "{found:?}");
    }

    #[test]
    fn a_toolbar_that_the_clicks_allow_for_is_no_offset_at_a_wrong_scale() {
        let unconverted = landings("1280x800@2", 160, |x, y| [x, y - 80.0]);
        assert_eq!(codes(&unconverted), ["pixels_as_points"]);
    }

    #[test]
    fn an_agent_that_expects_thousandths_is_told_from_one_that_scales_wrongly() {
        let found = landings("1920x1080@1", 0, |x, y| [1.92 * x, 1.08 * y]).findings(AGENT);
        assert!(found[0].fix.contains("--convention 0-1000"), "{found:?}");
    }

    #[test]
    fn a_tool_that_takes_thousandths_is_said_to() {
        let tool = Clicker::Tool {
            agent_converts: false,
        };
        let told = |gain: [f64; 2]| {
            let found = landings("1024x768@1", 0, |x, y| [gain[0] * x, gain[1] * y]);
            found.findings(tool)[0].message.contains("thousandths")
        };
        assert!(told([1.024, 0.768]) && !told([0.768, 0.768]));
    }

    #[test]
    fn two_clicks_that_scatter_get_no_multiplier() {
        let mut found = landings("1280x800@1", 0, |x, y| match x < 100.0 {
            true => [x + 30.0, y - 20.0],
            false => [x - 25.0, y + 15.0],
        });
        found.all.truncate(2);
        assert_eq!(codes(&found), ["click_missed"]);
    }

    #[test]
    fn any_gain_and_offset_are_recovered() {
        let mut draws = Draws::new(1, "landings");
        for _ in 0..200 {
            let gain = draws.between(0.3, 3.0);
            let shift = draws.between(20.0, 200.0);
            let found = landings("1280x800@1", 0, |x, y| [gain * x, gain * y + shift]);
            let trip = RoundTrip::of(&found).unwrap();
            let [across, down] = trip.gain;
            assert!((across - gain).abs() < 0.005 && (down - gain).abs() < 0.05);
            assert!(trip.offset_pt[0].abs() < 1.0);
        }
    }
}
