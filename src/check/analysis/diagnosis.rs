//! The result of `check`, put together from its screenshots, clicks and claims.

use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::Size;
use optotype_chart::observer::findings::{Bars, Stretched};
use optotype_chart::screen::Screen;
use optotype_chart::target::Layout;
use optotype_image::{Encoded, ImageInfo};
use serde::Serialize;

use super::advice::Measured;
use super::claims::{Compared, wrong_claim};
use super::examination::{Examination, Expectations, Look, LookKind, clicked};
use super::{actions, advice, boxes, screenshots};
use crate::device::spoiled::{Mishap, Spoiled};
use crate::editions::Edition;
use crate::stack::actions::Done;
use crate::stack::actions::findings::{ClicksLost, UnitsUnknown};
use crate::stack::clicks::{Backdrop, Click, Clicker, Frame, Landings, RoundTrip};
use crate::stack::image_faults;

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
    /// Those that followed the clicks.
    pub actions: Vec<Done>,
    /// How many of the page's elements the tool listed with a box.
    pub boxes_checked: usize,
    /// The kinds of action that the tool lacks.
    pub not_offered: Vec<&'static str>,
    /// Those that it has, and that might have missed the page.
    pub not_tried: Vec<&'static str>,
    pub findings: Vec<Finding>,
    /// The codes of the faults that the first screenshots, clicks and scroll did not show.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only_in_later_steps: Vec<&'static str>,
    pub edition: Edition,
    #[serde(skip)]
    pub backdrop: Option<Backdrop>,
}

impl Check {
    pub fn of(examined: &Examination, expected: &Expectations) -> Self {
        let frame = clicked(&examined.looks).and_then(Look::frame);
        let clicks = examined.course.clicks();
        let landings = examined.course.landings();
        // One probe cannot tell a scale from an offset.
        let landings = landings.filter(|landings| landings.all.len() > 1);
        let trip = landings.as_ref().and_then(RoundTrip::of);
        let [not_offered, not_tried] = actions::left_out(examined);
        let mut check = Self {
            device: examined.device.clone(),
            page: frame.map(|frame| frame.page),
            delivered: examined.first_with_image().and_then(Look::size),
            clicks_checked: !clicks.is_empty(),
            round_trip: trip.map(RoundTrip::rounded_gain),
            offset_pt: trip.map(RoundTrip::rounded_offset_pt),
            claims: Vec::new(),
            screenshots: examined.looks.iter().map(Shot::of).collect(),
            clicks,
            later_screenshots: examined.later_looks.iter().map(Shot::of).collect(),
            scrolled_pt: actions::scrolled_pt(examined),
            actions: examined.course.actions(),
            boxes_checked: examined.listings.first().map_or(0, |it| it.found.len()),
            not_offered,
            not_tried,
            only_in_later_steps: Vec::new(),
            findings: screenshots::findings(examined, expected),
            edition: expected.edition,
            backdrop: backdrop(examined),
        };
        let clicker = Clicker::Tool {
            agent_converts: expected.agent_converts,
        };
        let mut later = check.judge_course(examined, expected, clicker);
        check.compare_expectations(expected);
        if let Some(look) = examined.first_with_image() {
            check.compare_stated_sizes(look, trip.map(RoundTrip::click_space));
            let whole_screen = examined.abilities.whole_screen;
            check
                .findings
                .extend(false_advice(look, trip, whole_screen));
        }
        later.extend(examined.frames.of_page());
        later.extend(actions::refused(examined));
        check.add_later(later);
        check.findings.extend(boxes::finding(examined, clicker));
        if check.round_trip.is_some() && landings.is_some_and(|it| all_land(&it, clicker)) {
            check.excuse_framing();
        }
        if check.has(UnitsUnknown::CODE) {
            // Only clicks could show whether the agent allows for these.
            check.findings.retain(|it| !is_of_framing(it));
        }
        screenshots::keep_causes(&mut check.findings);
        check.findings = image_faults::distinct(check.findings);
        check
    }

    /// Keeps what the first steps show, and returns the rest.
    fn judge_course(
        &mut self,
        examined: &Examination,
        expected: &Expectations,
        clicker: Clicker,
    ) -> Vec<Finding> {
        // Before there were diagnostic charts, nothing followed the clicks.
        let goes_on = expected.edition.check_layout == Layout::Diagnostic;
        let mut later = Vec::new();
        for look in &examined.later_looks {
            for finding in screenshots::of_look(look, examined, expected) {
                let is_stale = finding.code == Mishap::StaleFrame.word();
                match goes_on && is_stale && look.kind == LookKind::AfterClick {
                    true => self.findings.push(finding),
                    false => later.push(finding),
                }
            }
        }
        let of_clicks = examined.course.landings().map(|it| it.findings(clicker));
        for finding in examined.course.findings(clicker) {
            let is_of_clicks = finding.code == ClicksLost::CODE
                || of_clicks.iter().flatten().any(|it| it.code == finding.code);
            match is_of_clicks || (goes_on && actions::is_of_first_scroll(&finding, examined)) {
                true => self.findings.push(finding),
                false => later.push(finding),
            }
        }
        let of_zoom = examined.zoom.iter().flat_map(|shot| &shot.spoiled);
        later.extend(of_zoom.map(Spoiled::finding));
        later
    }

    fn add_later(&mut self, later: Vec<Finding>) {
        let is_fault = |finding: &Finding| finding.severity == Severity::Fault;
        for finding in later {
            let mut earlier = self.findings.iter();
            if is_fault(&finding) && !earlier.any(|it| it.code == finding.code && is_fault(it)) {
                self.only_in_later_steps.push(finding.code);
            }
            self.findings.push(finding);
        }
    }

    fn has(&self, code: &str) -> bool {
        self.findings.iter().any(|it| it.code == code)
    }

    /// A stack whose clicks land has allowed for its stretch and its bars.
    fn excuse_framing(&mut self) {
        // A first click may be lost to units that the agent converts, which moves then measure.
        if self.has(ClicksLost::CODE) {
            return;
        }
        for finding in &mut self.findings {
            if is_of_framing(finding) {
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

fn is_of_framing(finding: &Finding) -> bool {
    matches!(finding.code, Stretched::CODE | Bars::CODE)
}

fn all_land(clicks: &Landings, clicker: Clicker) -> bool {
    let findings = clicks.findings(clicker);
    findings.iter().all(|it| it.severity == Severity::Note)
}

fn backdrop(examined: &Examination) -> Option<Backdrop> {
    // The markers are aimed in the chart that the first click brought up.
    let is_aimed_in = |look: &&Look| look.kind == LookKind::AfterClick && look.frame().is_some();
    let look = (examined.later_looks.iter().find(is_aimed_in))
        .or(clicked(&examined.looks))
        .or(examined.first_with_image())?;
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
        Self {
            name: look.kind,
            image: seen.map(|seen| seen.image.clone()),
            seed_shown: look.seed,
            seed_seen: look.seed_seen(),
            markers: seen.map_or(0, |seen| seen.markers.len()),
        }
    }
}
