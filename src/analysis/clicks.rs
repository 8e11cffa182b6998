//! Where a tool's clicks land on the page, against where the screenshot says that they should.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{Delivered, OnScreen, Point, Size, Transform};
use optotype_chart::screen::Screen;
use optotype_stats::Line;
use serde::Serialize;

/// Tools and pages each round to a whole unit, so less than these is never a fault.
const LEAST_GAIN_ERROR: f64 = 0.005;
const LEAST_MISS_PT: f64 = 2.5;

/// The units that a click tool takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolUnits {}

#[derive(Clone, Debug, Serialize)]
pub struct Click {
    /// `None` for a probe, which is aimed at nothing.
    pub marker: Option<String>,
    /// Whether it was mapped from the image first, because it would have left the page.
    pub converted: bool,
    pub sent: Point<ToolUnits>,
    pub intended: Option<Point<OnScreen>>,
    pub landed: Option<Point<OnScreen>>,
    pub refusal: Option<String>,
}

/// From the tool's units to the page, by the clicks that landed.
pub fn fit(clicks: &[Click]) -> Option<Transform<ToolUnits, OnScreen>> {
    let landed = || {
        clicks
            .iter()
            .filter_map(|click| Some((click.sent, click.landed?)))
    };
    let x = Line::through(landed().map(|(sent, landed)| (sent.x, landed.x)))?;
    let y = Line::through(landed().map(|(sent, landed)| (sent.y, landed.y)))?;
    (x.slope.abs().min(y.slope.abs()) > 1e-6)
        .then(|| Transform::per_axis([x.slope, y.slope], [x.intercept, y.intercept]))
}

pub struct RoundTrip {
    /// Landed over intended, for an unconverted click.
    pub gain: [f64; 2],
    /// What a click still misses by once the gain is corrected, in points.
    pub offset_pt: [f64; 2],
    pub to_page: Transform<ToolUnits, OnScreen>,
    to_image: Transform<OnScreen, Delivered>,
}

impl RoundTrip {
    /// `None` for a turned image, where no factor would do.
    pub fn of(clicks: &[Click], to_image: Transform<OnScreen, Delivered>) -> Option<Self> {
        let to_page = fit(clicks).filter(|_| !to_image.is_turned())?;
        let (tool, image) = (to_page.matrix(), to_image.matrix());
        Some(Self {
            gain: [0, 1].map(|axis| tool[axis][axis] * image[axis][axis]),
            offset_pt: [0, 1].map(|axis| tool[axis][2] + image[axis][2] / image[axis][axis]),
            to_page,
            to_image,
        })
    }

    pub fn findings(
        &self,
        clicks: &[Click],
        image: Size,
        page: Screen,
        agent_converts: bool,
    ) -> Vec<Finding> {
        let (tool, pictured) = (self.to_page.gains(), self.to_image.gains());
        let slack = [0, 1].map(|axis| LEAST_MISS_PT + 0.5 * tool[axis] + 0.5 / pictured[axis]);
        let is_off = |axis: usize| {
            let error = (self.gain[axis] - 1.0).abs();
            error > LEAST_GAIN_ERROR && error * page.points()[axis] > slack[axis]
        };
        let mut findings = Vec::from_iter(
            (is_off(0) || is_off(1)).then(|| self.wrong_scale(image, page, agent_converts)),
        );
        let [x, y] = self.offset_pt;
        if x.abs() > slack[0] || y.abs() > slack[1] {
            let [across, down] = [0, 1].map(|axis| -self.offset_pt[axis] / tool[axis]);
            findings.push(Finding::fault(
                Code::ClickOffset,
                Stage::Click,
                format!("Clicks at the right scale still land ({x:.0}, {y:.0}) pt off: the screenshot and the click tool start from different corners."),
                format!("Add ({across:.0}, {down:.0}) to clicks after scaling them, or remove the crop or the bars."),
            ));
        }
        let misses = clicks
            .iter()
            .filter_map(|click| Some(self.to_page.apply(click.sent).distance(click.landed?)));
        let worst = misses.fold(0.0, f64::max);
        if worst > slack[0].hypot(slack[1]) {
            findings.push(Finding::fault(
                Code::ClicksScatter,
                Stage::Click,
                format!(
                    "A click landed {worst:.0} pt from where any one scale and offset would put it."
                ),
                "Look for clamping, added jitter, or a page that zooms or scrolls between clicks.",
            ));
        }
        findings
    }

    fn wrong_scale(&self, image: Size, page: Screen, agent_converts: bool) -> Finding {
        let [x, y] = self.gain;
        let (share, factor) = if (x / y - 1.0).abs() < LEAST_GAIN_ERROR {
            // The longer side gives the better figure.
            let gain = if image.width > image.height { x } else { y };
            (
                format!("{:.0}% of their target", 100.0 * gain),
                format!("{:.3}", 1.0 / gain),
            )
        } else {
            (
                format!(
                    "{:.0}% of their target across and {:.0}% down",
                    100.0 * x,
                    100.0 * y
                ),
                format!("{:.3} across and {:.3} down", 1.0 / x, 1.0 / y),
            )
        };
        let by_scale = page.scale() > 1.0
            && self
                .gain
                .iter()
                .all(|gain| (gain / page.scale() - 1.0).abs() < 0.01);
        let [width, height] = page.points().map(f64::round);
        let cause = if by_scale {
            format!(
                "the screenshot is {image} pixels and the tool takes points, at a device scale of {}",
                page.scale()
            )
        } else {
            format!("the screenshot is {image} of a {width}x{height} page")
        };
        let message = format!("Clicks land at {share}: {cause}; multiply by {factor}.");
        let code = if by_scale {
            Code::PixelsAsPoints
        } else {
            Code::ClickScale
        };
        if agent_converts {
            Finding::note(
                code,
                Stage::Click,
                message,
                "Make sure that your agent uses this factor; `listen` tests it.",
            )
        } else {
            let fix = format!(
                "Multiply the model's coordinates by {factor} before clicking. If your agent does, pass --agent-converts."
            );
            Finding::fault(code, Stage::Click, message, fix)
        }
    }
}

pub fn lost(clicks: &[Click]) -> Option<Finding> {
    let lost: Vec<&Click> = clicks
        .iter()
        .filter(|click| click.landed.is_none())
        .collect();
    let said = lost
        .first()?
        .refusal
        .as_deref()
        .unwrap_or("the tool reported no error");
    Some(Finding::fault(
        Code::ClicksLost,
        Stage::Click,
        format!(
            "{} of {} clicks never reached the page; {said}.",
            lost.len(),
            clicks.len()
        ),
        "Check that the device is unlocked, that nothing covers the page, and which units the tool takes.",
    ))
}
