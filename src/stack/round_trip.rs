//! Where a tool's clicks land on the page, against where the screenshot says that they should.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::geom::{Delivered, OnScreen, Size, Transform};
use optotype_chart::screen::Screen;

use super::clicks;
use super::clicks::{Click, ToolUnits};

/// Tools and pages each round to a whole unit, so less than these is never a fault.
const LEAST_GAIN_ERROR: f64 = 0.005;
const LEAST_MISS_PT: f64 = 2.5;

pub struct RoundTrip {
    /// Landed over intended, for an unconverted click.
    pub gain: [f64; 2],
    /// What a click still misses by once the gain is corrected, in points.
    pub offset_pt: [f64; 2],
    to_page: Transform<ToolUnits, OnScreen>,
    to_image: Transform<OnScreen, Delivered>,
}

impl RoundTrip {
    /// `None` for a turned image, where no factor would do.
    pub fn of(clicks: &[Click], to_image: Transform<OnScreen, Delivered>) -> Option<Self> {
        if to_image.is_turned() {
            return None;
        }
        let to_page = clicks::fit(clicks)?;
        let tool = to_page.matrix();
        let image = to_image.matrix();
        Some(Self {
            gain: [0, 1].map(|axis| tool[axis][axis] * image[axis][axis]),
            offset_pt: [0, 1].map(|axis| tool[axis][2] + image[axis][2] / image[axis][axis]),
            to_page,
            to_image,
        })
    }

    /// What the tool would call the size of the screen that this image shows.
    pub fn in_tool_units(&self, image: Size) -> Size {
        let sides = image.sides();
        Size::from([0, 1].map(|axis| (sides[axis] / self.gain[axis]).round() as u32))
    }

    pub fn findings(
        &self,
        clicks: &[Click],
        image: Size,
        page: Screen,
        agent_converts: bool,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.scale_is_off(page) {
            findings.push(self.wrong_scale(image, page, agent_converts));
        }
        findings.extend(self.offset());
        findings.extend(self.scatter(clicks));
        findings
    }

    /// The miss on each axis that rounding, in the tool's units and in the image's, can explain.
    fn slack_pt(&self) -> [f64; 2] {
        let pt_per_unit = self.to_page.gains();
        let px_per_pt = self.to_image.gains();
        [0, 1].map(|axis| LEAST_MISS_PT + 0.5 * pt_per_unit[axis] + 0.5 / px_per_pt[axis])
    }

    fn scale_is_off(&self, page: Screen) -> bool {
        let slack = self.slack_pt();
        (0..2).any(|axis| {
            let error = (self.gain[axis] - 1.0).abs();
            error > LEAST_GAIN_ERROR && error * page.points()[axis] > slack[axis]
        })
    }

    fn wrong_scale(&self, image: Size, page: Screen, agent_converts: bool) -> Finding {
        let (share, factor) = written_share_and_factor(self.gain, image);
        let (code, cause) = cause_of_scale(self.gain, image, page);
        let message = format!("Clicks land at {share}: {cause}; multiply by {factor}.");
        if agent_converts {
            let fix = "Make sure that your agent uses this factor; `listen` tests it.";
            return Finding::note(code, Stage::Click, message, fix);
        }
        let fix = format!(
            "Multiply the model's coordinates by {factor} before clicking. \
             If your agent does, pass --agent-converts."
        );
        Finding::fault(code, Stage::Click, message, fix)
    }

    fn offset(&self) -> Option<Finding> {
        let [x, y] = self.offset_pt;
        let [slack_x, slack_y] = self.slack_pt();
        let is_off = x.abs() > slack_x || y.abs() > slack_y;
        if !is_off {
            return None;
        }
        let pt_per_unit = self.to_page.gains();
        let [across, down] =
            [0, 1].map(|axis| (-self.offset_pt[axis] / pt_per_unit[axis]).round() + 0.0);
        let message = format!(
            "Clicks at the right scale still land ({x:.0}, {y:.0}) pt off: \
             the screenshot and the click tool start from different corners."
        );
        let fix = format!(
            "Add ({across:.0}, {down:.0}) to clicks after scaling them, \
             or remove the crop or the bars."
        );
        Some(Finding::fault(
            Code::ClickOffset,
            Stage::Click,
            message,
            fix,
        ))
    }

    fn scatter(&self, clicks: &[Click]) -> Option<Finding> {
        let worst = clicks
            .iter()
            .filter_map(|click| Some(self.to_page.apply(click.sent).distance(click.landed?)))
            .fold(0.0, f64::max);
        let [slack_x, slack_y] = self.slack_pt();
        if worst <= slack_x.hypot(slack_y) {
            return None;
        }
        Some(Finding::fault(
            Code::ClicksScatter,
            Stage::Click,
            format!(
                "A click landed {worst:.0} pt from where any one scale and offset would put it."
            ),
            "Look for clamping, added jitter, or a page that zooms or scrolls between clicks.",
        ))
    }
}

/// How far towards their target clicks land, and the factor that corrects it.
pub fn written_share_and_factor(gain: [f64; 2], image: Size) -> (String, String) {
    let [x, y] = gain;
    if (x / y - 1.0).abs() < LEAST_GAIN_ERROR {
        // The longer side gives the better figure.
        let gain = if image.width > image.height { x } else { y };
        let share = format!("{:.0}% of their target", 100.0 * gain);
        let factor = format!("{:.3}", 1.0 / gain);
        return (share, factor);
    }
    let [across, down] = gain.map(|gain| 100.0 * gain);
    let share = format!("{across:.0}% of their target across and {down:.0}% down");
    let factor = format!("{:.3} across and {:.3} down", 1.0 / x, 1.0 / y);
    (share, factor)
}

pub fn cause_of_scale(gain: [f64; 2], image: Size, page: Screen) -> (Code, String) {
    let scale = page.scale();
    let gain_is_scale = gain.iter().all(|gain| (gain / scale - 1.0).abs() < 0.01);
    if scale > 1.0 && gain_is_scale {
        let cause = format!(
            "the screenshot is {image} pixels and the tool takes points, \
             at a device scale of {scale}"
        );
        return (Code::PixelsAsPoints, cause);
    }
    let [width, height] = page.points().map(f64::round);
    let cause = format!("the screenshot is {image} of a {width}x{height} page");
    (Code::ClickScale, cause)
}

/// Adding zero turns a negative zero into a plain one.
pub fn rounded(pair: [f64; 2], steps_per_unit: f64) -> [f64; 2] {
    pair.map(|value| (value * steps_per_unit).round() / steps_per_unit + 0.0)
}
