//! What `check` and `listen` share: their answer, and a page that draws the path and the misses.

use maud::{Markup, html};
use optotype_base::finding::{Finding, Stage};
use optotype_base::geom::{OnScreen, Point};

use super::clicks::{Backdrop, Picture, redrawn};
use crate::findings::outcome::Outcome;
use crate::render::arrows::Arrow;
use crate::render::output::{NextStep, Output, Status};
use crate::render::subject::Subject;
use crate::render::summary::Summary;
use crate::render::{arrows, outcome, page};
use crate::store::time::now;

const PATH: [Stage; 7] = [
    Stage::Capture,
    Stage::Resize,
    Stage::Encode,
    Stage::Request,
    Stage::Provider,
    Stage::Model,
    Stage::Click,
];
const TALLEST_PICTURE: f64 = 620.0;
/// In pixels, for a chart that is one of several.
const WIDEST_CHART: u32 = 800;
const MOST_CHARTS: usize = 12;

/// A click on the page.
pub struct Landing {
    pub intended: Point<OnScreen>,
    pub landed: Point<OnScreen>,
    /// It was not made as it stands, since it would have left the page.
    pub is_predicted: bool,
    /// If the page changed after each click, the chart that this one was aimed in, and a caption.
    pub own_chart: Option<(Backdrop, String)>,
}

pub struct Stack {
    pub subject: Subject,
    /// What was measured, for when all of it is sound.
    pub if_sound: String,
    pub figures: Summary,
    pub has_image: bool,
    pub has_clicks: bool,
    pub backdrop: Option<Backdrop>,
    pub landings: Vec<Landing>,
}

impl Stack {
    pub fn terminal(&self, settled: &Outcome) -> String {
        let mut summary = Summary::default();
        summary.text(outcome::headline(settled, &self.if_sound));
        summary.extend(&self.figures);
        summary.extend(&outcome::summary(settled));
        summary.terminal()
    }

    pub fn page(&self, settled: &Outcome) -> String {
        let findings = settled.findings();
        let body = html! {
            ol.path aria-label="The path of a screenshot" {
                @for stage in PATH { (self.stage(stage, &findings)) }
                @if findings.iter().any(|it| it.stage == Stage::Analysis) {
                    (self.stage(Stage::Analysis, &findings))
                }
            }
            (outcome::summary(settled).html())
            (self.pictures())
            h2 { "What was measured" }
            (self.figures.html())
        };
        let headline = outcome::headline(settled, &self.if_sound);
        page::html(&self.subject, &headline, &now(), body)
    }

    fn stage(&self, stage: Stage, findings: &[Finding]) -> Markup {
        let own: Vec<&Finding> = findings.iter().filter(|it| it.stage == stage).collect();
        let was_checked = match stage {
            Stage::Provider | Stage::Model => false,
            Stage::Click => self.has_clicks,
            _ => self.has_image,
        };
        let (look, words) = match own.iter().map(|it| it.severity).max() {
            Some(severity) => (severity.word(), None),
            None if was_checked => ("sound", Some("no fault")),
            None => ("unchecked", Some("not checked")),
        };
        html! {
            li.(look) {
                b { (stage) }
                @if let Some(words) = words { small { (words) } }
                @for finding in own { small { (finding.severity) ": " (finding.code) } }
            }
        }
    }

    fn pictures(&self) -> Markup {
        let Some(backdrop) = &self.backdrop else {
            return html! {};
        };
        let is_redrawn = matches!(backdrop.picture, Picture::PageAlone(..));
        let own_charts = self.landings.iter();
        let own_charts = own_charts.filter_map(|click| Some((click, click.own_chart.as_ref()?)));
        let own_charts = Vec::from_iter(own_charts.take(MOST_CHARTS));
        html! {
            @if self.landings.is_empty() || backdrop.to_image.is_none() {
                h2 { @if is_redrawn { "The page in the screenshot" } @else { "A screenshot, as it was delivered" } }
            } @else {
                h2 { "Where the clicks landed" }
                p.quiet {
                    "Each ring is a target, and its arrow ends where the click landed."
                    @if self.landings.iter().any(|click| click.is_predicted) {
                        " A dashed one is worked out from the others, since that click would have left the page."
                    }
                    @if own_charts.len() == MOST_CHARTS { " These are the first " (MOST_CHARTS) "." }
                }
            }
            @if is_redrawn {
                p.quiet { "Our page is drawn again where it was found. The screenshot is not kept, since it may show other windows." }
            }
            @if own_charts.is_empty() {
                (picture(backdrop, &self.landings, u32::MAX))
            } @else {
                div.clicks {
                    @for (click, (chart, caption)) in own_charts {
                        figure {
                            (picture(chart, std::slice::from_ref(click), WIDEST_CHART))
                            small.quiet { (caption) }
                        }
                    }
                }
            }
        }
    }
}

fn picture(backdrop: &Backdrop, clicks: &[Landing], widest: u32) -> Markup {
    let [width, height] = backdrop.size.sides();
    let arrow = |click: &Landing| {
        Some(Arrow {
            from: backdrop.to_image?.apply(click.intended),
            to: backdrop.to_image?.apply(click.landed),
            is_predicted: click.is_predicted,
        })
    };
    let arrows = Vec::from_iter(clicks.iter().filter_map(arrow));
    html! {
        svg.shot width=((width * (TALLEST_PICTURE / height).min(1.0)).round())
            viewBox={ "0 0 " (width) " " (height) } role="img" aria-label="The screenshot"
        {
            (drawn(backdrop, widest))
            (arrows::drawn(backdrop.size, &arrows))
        }
    }
}

/// In the screenshot's pixels.
fn drawn(backdrop: &Backdrop, widest: u32) -> Markup {
    let [width, height] = backdrop.size.sides();
    match &backdrop.picture {
        Picture::Screenshot(image) => html! {
            image href=(image.data_url()) width=(width) height=(height) {}
        },
        Picture::PageAlone(code, place) => {
            let drawn_at = code.screen.pixels();
            let [[a, c, e], [b, d, f]] = place.matrix();
            let place = format!("matrix({a:.5} {b:.5} {c:.5} {d:.5} {e:.1} {f:.1})");
            html! {
                rect width=(width) height=(height) fill="#888" {}
                @if let Some(page) = redrawn(code, widest) {
                    image href=(page.data_url()) width=(drawn_at.width) height=(drawn_at.height) preserveAspectRatio="none" transform=(place) {}
                }
            }
        }
    }
}

/// A round trip that is not 1 may still be no fault, for an agent that converts.
pub fn is_on_target(round_trip: [f64; 2]) -> bool {
    round_trip.iter().all(|gain| (gain - 1.0).abs() <= 0.01)
}

/// `has_baseline` if the command saved one, or was held to one.
pub fn next_step(output: &Output, has_baseline: bool) -> NextStep {
    match output.status {
        Status::Clean if has_baseline => NextStep::other(
            "To find the cheapest size that your model reads",
            "calibrate --model VENDOR/NAME --max-edge auto",
        ),
        Status::Clean => NextStep::again(
            "To keep this result for a CI gate",
            &[],
            "--save-baseline baseline.json",
        ),
        _ => NextStep::again("After the fix, check again", &[], ""),
    }
}
