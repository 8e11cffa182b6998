//! The result of `check`, put together from its screenshots, clicks and claims.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;
use optotype_chart::observer::findings::{Bars, Stretched};
use optotype_chart::screen::Screen;
use optotype_image::{Encoded, ImageInfo};
use serde::Serialize;

use super::advice::Measured;
use super::claims::{Compared, wrong_claim};
use super::examination::{Examination, Expectations, Look, LookKind, Scroll, clicked};
use super::{advice, live, screenshots};
use crate::editions::Edition;
use crate::stack::clicks::findings::ClickMissed;
use crate::stack::clicks::{Backdrop, Click, Clicker, Frame, Landings, RoundTrip};
use crate::stack::image_faults;

finding! {
    /// A click never reached the page. The device may be locked, something may cover the page, or
    /// the click may be in other units than the tool takes. `check` makes no more clicks after one,
    /// since it may have pressed something else. `listen` waits until the agent's next step.
    ClicksLost<'a>(lost: usize, made: usize, refusal: Option<&'a str>) = "clicks_lost", Fault at Click;
    message(
        "{lost} of {made} clicks never reached the page, so no more were made; {}.",
        refusal.unwrap_or("the tool reported no error")
    );
    fix(
        "Check that the device is unlocked, that nothing covers the page, \
         and which units the tool takes. On a desktop, maximise the window."
    );
}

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
        let frame = clicked(&examined.looks).and_then(Look::frame);
        let landings = frame.map(|frame| Landings::of_tool(frame, &examined.clicks));
        // One probe cannot tell a scale from an offset.
        let landings = landings.filter(|landings| landings.all.len() > 1);
        let trip = landings.as_ref().and_then(RoundTrip::of);
        let mut check = Self {
            device: examined.device.clone(),
            page: frame.map(|frame| frame.page),
            delivered: examined.first_with_image().and_then(Look::size),
            clicks_checked: !examined.clicks.is_empty(),
            round_trip: trip.map(RoundTrip::rounded_gain),
            offset_pt: trip.map(RoundTrip::rounded_offset_pt),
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
        check.judge_clicks(landings.as_ref(), expected.agent_converts);
        check.compare_expectations(expected);
        if let Some(look) = examined.first_with_image() {
            check.compare_stated_sizes(look, trip.map(RoundTrip::click_space));
            let whole_screen = examined.abilities.whole_screen;
            check
                .findings
                .extend(false_advice(look, trip, whole_screen));
        }
        check.findings = image_faults::distinct(check.findings);
        check
    }

    fn judge_clicks(&mut self, landings: Option<&Landings>, agent_converts: bool) {
        let mut findings = Vec::from_iter(lost(&self.clicks));
        if let Some(landings) = landings {
            findings.extend(landings.findings(Clicker::Tool { agent_converts }));
        }
        if self.round_trip.is_none() {
            // The image is turned, which has been said.
            findings.retain(|finding| finding.code != ClickMissed::CODE);
        } else if findings.iter().all(|it| it.severity == Severity::Note) {
            self.excuse_framing();
        }
        self.findings.extend(findings);
    }

    /// A stack whose clicks land has allowed for its stretch and its bars.
    fn excuse_framing(&mut self) {
        for finding in &mut self.findings {
            if matches!(finding.code, Stretched::CODE | Bars::CODE) {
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

fn lost(clicks: &[Click]) -> Option<Finding> {
    let lost = Vec::from_iter(clicks.iter().filter(|click| click.landed.is_none()));
    let refusal = lost.first()?.refusal.as_deref();
    Some(ClicksLost(lost.len(), clicks.len(), refusal).raise())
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

fn false_advice(look: &Look, trip: Option<RoundTrip>, whole_screen: bool) -> Option<Finding> {
    let Frame { page, to_image, .. } = look.frame()?;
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
