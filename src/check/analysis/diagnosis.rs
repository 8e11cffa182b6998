//! The result of `check`, put together from its screenshots, clicks and claims.

use optotype_base::finding::{Code, Finding, Severity};
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_image::{Encoded, ImageInfo};
use serde::Serialize;

use super::advice::Measured;
use super::claims::{Compared, wrong_claim};
use super::examination::{Examination, Expectations, Look, LookKind, Scroll, clicked};
use super::{advice, live, screenshots};
use crate::editions::Edition;
use crate::stack::clicks::{Backdrop, Click};
use crate::stack::round_trip::{RoundTrip, rounded};
use crate::stack::{clicks, image_faults};

#[derive(Serialize)]
pub struct Check {
    pub device: String,
    pub page: Option<Screen>,
    pub delivered: Option<Size>,
    /// False if the device has no click, so that only its images were checked.
    pub clicks_checked: bool,
    pub round_trip: Option<[f64; 2]>,
    pub offset_pt: Option<[f64; 2]>,
    pub claims: Vec<Compared>,
    pub screenshots: Vec<Shot>,
    /// Of a page that changed without loading.
    pub later_screenshots: Vec<Shot>,
    pub clicks: Vec<Click>,
    /// How far the page moved; `None` if no scroll was tried.
    pub scrolled_pt: Option<f64>,
    pub findings: Vec<Finding>,
    pub edition: Edition,
    #[serde(skip)]
    pub backdrop: Option<Backdrop>,
}

impl Check {
    pub fn of(examined: &Examination, expected: &Expectations) -> Self {
        let chart = ClickedChart::of(examined);
        let trip = chart.as_ref().and_then(|chart| chart.trip.as_ref());
        let mut check = Self {
            device: examined.device.clone(),
            page: chart.as_ref().map(|chart| chart.page),
            delivered: examined.first_with_image().and_then(Look::size),
            clicks_checked: !examined.clicks.is_empty(),
            round_trip: trip.map(|trip| rounded(trip.gain, 1e4)),
            offset_pt: trip.map(|trip| rounded(trip.offset_pt, 10.0)),
            claims: Vec::new(),
            screenshots: examined.looks.iter().map(Shot::of).collect(),
            clicks: examined.clicks.clone(),
            later_screenshots: examined.later_looks.iter().map(Shot::of).collect(),
            scrolled_pt: examined.scroll.map(|scroll| match scroll {
                Scroll::By(points) => points,
                Scroll::Stayed => 0.0,
            }),
            findings: screenshots::findings(examined, expected),
            edition: expected.edition,
            backdrop: backdrop(examined),
        };
        check.findings.extend(live::findings(examined));
        check.judge_clicks(chart.as_ref(), expected.agent_converts);
        check.compare_expectations(expected);
        if let Some(look) = examined.first_with_image() {
            let click_space = chart.as_ref().and_then(ClickedChart::click_space);
            check.compare_stated_sizes(look, click_space);
            let whole_screen = examined.abilities.whole_screen;
            check
                .findings
                .extend(false_advice(look, trip, whole_screen));
        }
        check.findings = image_faults::distinct(check.findings);
        check
    }

    fn judge_clicks(&mut self, chart: Option<&ClickedChart>, agent_converts: bool) {
        self.findings.extend(clicks::lost(&self.clicks));
        if let Some(chart) = chart
            && let Some(trip) = &chart.trip
        {
            let findings = trip.findings(&self.clicks, chart.image, chart.page, agent_converts);
            let is_sound = |finding: &Finding| finding.severity == Severity::Note;
            let all_landed = self.clicks.iter().all(|click| click.landed.is_some());
            if all_landed && findings.iter().all(is_sound) {
                self.excuse_framing();
            }
            self.findings.extend(findings);
        } else {
            self.findings.extend(clicks::in_one_line(&self.clicks));
        }
    }

    /// A stack whose clicks land has allowed for its stretch and its bars.
    fn excuse_framing(&mut self) {
        for finding in &mut self.findings {
            if matches!(finding.kind, Code::Stretched | Code::Bars) {
                finding.severity = Severity::Note;
                finding.fix = "None is needed, since the clicks allow for it.".into();
            }
        }
    }

    fn compare_expectations(&mut self, expected: &Expectations) {
        if let Some(asked) = expected.screen {
            self.claims.push(Compared::page(asked, self.page));
        }
        if let Some(asked) = &expected.size {
            self.claims.push(Compared::size_rule(asked, self.delivered));
        }
    }

    fn compare_stated_sizes(&mut self, look: &Look, click_space: Option<Size>) {
        for claim in &look.shot.claims {
            let measured = if claim.of_screenshot {
                look.captured
            } else {
                click_space
            };
            self.claims.push(Compared::stated(claim, measured));
            if let Some(measured) = measured {
                self.findings.extend(wrong_claim(claim, measured));
            }
        }
    }
}

fn backdrop(examined: &Examination) -> Option<Backdrop> {
    let look = clicked(&examined.looks).or(examined.first_with_image())?;
    let seen = look.seen.as_ref()?;
    if !examined.shows_only_our_page {
        return Backdrop::page_alone(seen);
    }
    let image = Encoded::sniff(look.shot.file.clone()).ok()?;
    Some(Backdrop::whole(image, seen))
}

fn false_advice(look: &Look, trip: Option<&RoundTrip>, whole_screen: bool) -> Option<Finding> {
    let (page, to_image) = look.geometry()?;
    // The text is about the tool's own image, which a path of ours may since have shrunk.
    let image = look.captured?;
    let delivered = look.size()?.sides();
    let shrunk_by = [0, 1].map(|axis| delivered[axis] / image.sides()[axis]);
    let measured = Measured {
        image,
        page,
        px_per_pt: [0, 1].map(|axis| to_image.gains()[axis] / shrunk_by[axis]),
        whole_screen,
        factor: trip.map(|trip| [0, 1].map(|axis| shrunk_by[axis] / trip.gain[axis])),
    };
    advice::contradicted(&look.shot.said, &measured)
}

/// The chart that the clicks were aimed at.
struct ClickedChart {
    page: Screen,
    image: Size,
    /// `None` if the clicks give no scale.
    trip: Option<RoundTrip>,
}

impl ClickedChart {
    fn of(examined: &Examination) -> Option<Self> {
        let look = clicked(&examined.looks)?;
        let (page, to_image) = look.geometry()?;
        Some(Self {
            page,
            image: look.size()?,
            trip: RoundTrip::of(&examined.clicks, to_image),
        })
    }

    /// The screen's size in the units that the click tool takes.
    fn click_space(&self) -> Option<Size> {
        Some(self.trip.as_ref()?.in_tool_units(self.image))
    }
}

#[derive(Serialize)]
pub struct Shot {
    pub name: LookKind,
    pub image: Option<ImageInfo>,
    pub seed_shown: u64,
    pub seed_seen: Option<u64>,
    pub markers: usize,
}

impl Shot {
    fn of(look: &Look) -> Self {
        let seen = look.seen.as_ref();
        let chart = seen.and_then(|seen| seen.chart.as_ref());
        Self {
            name: look.kind,
            image: seen.map(|seen| seen.image.clone()),
            seed_shown: look.seed,
            seed_seen: chart.map(|chart| chart.seed),
            markers: seen.map_or(0, |seen| seen.markers.len()),
        }
    }
}
