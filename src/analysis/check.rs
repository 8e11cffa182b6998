//! What `check` saw of a stack, and the stage at which each thing went wrong.

use optotype_base::finding::{Code, Finding, Severity, Stage};
use optotype_base::geom::{Delivered, OnScreen, Size, Transform};
use optotype_chart::observer::Inspection;
use optotype_chart::screen::Screen;
use optotype_image::{ImageInfo, ImagePath};
use serde::Serialize;

use crate::analysis::clicks::{Click, RoundTrip};
use crate::analysis::{clicks, delivery};
use crate::device::{Abilities, Claim, Screenshot};
use crate::schema::provider::Rule;
use crate::schema::spoiled::Mishap;

optotype_base::keywords! {
    /// What a screenshot is taken to find out.
    pub enum LookKind {
        Plain = "plain",
        Busy = "busy",
        /// Another plain chart, which shows whether frames are fresh.
        Changed = "changed",
        /// The same chart once more, which shows what a tool does with a screen that it has already pictured.
        Again = "again",
    }
}

/// One screenshot of one chart.
pub struct Look {
    pub kind: LookKind,
    pub seed: u64,
    pub shot: Screenshot,
    /// The screenshot's size, before any path of ours.
    pub captured: Option<Size>,
    /// `None` if no image came.
    pub seen: Option<Inspection>,
}

impl Look {
    /// The page's own size, and the map from it to the image.
    pub fn geometry(&self) -> Option<(Screen, Transform<OnScreen, Delivered>)> {
        let page = self.seen.as_ref()?.chart.as_ref()?.screen;
        Some((page, page.to_pixels().then(&self.seen.as_ref()?.matrix?)))
    }

    fn size(&self) -> Option<Size> {
        Some(self.seen.as_ref()?.image.size)
    }
}

pub struct Examination {
    pub device: String,
    pub abilities: Abilities,
    /// A plain chart, a busy one, another plain one, and that one again.
    pub looks: Vec<Look>,
    pub clicks: Vec<Click>,
}

/// The last chart that was found, which is the one that is clicked.
pub fn clicked(looks: &[Look]) -> Option<&Look> {
    looks.iter().rfind(|look| look.geometry().is_some())
}

pub struct Expectations {
    pub screen: Option<Screen>,
    pub size: Option<ImagePath>,
    pub agent_converts: bool,
    pub rule: Option<Rule>,
}

#[derive(Serialize)]
pub struct Check {
    pub device: String,
    pub page: Option<Screen>,
    pub delivered: Option<Size>,
    pub round_trip: Option<[f64; 2]>,
    pub offset_pt: Option<[f64; 2]>,
    pub claims: Vec<Compared>,
    pub screenshots: Vec<Shot>,
    pub clicks: Vec<Click>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Compared {
    pub what: &'static str,
    pub source: String,
    pub claimed: String,
    pub measured: Option<String>,
}

#[derive(Serialize)]
pub struct Shot {
    pub name: LookKind,
    pub image: Option<ImageInfo>,
    pub seed_shown: u64,
    pub seed_seen: Option<u64>,
    pub markers: usize,
}

impl Check {
    pub fn of(examined: &Examination, expected: &Expectations) -> Self {
        let Examination {
            looks,
            clicks,
            abilities,
            ..
        } = examined;
        let (clicked, first) = (
            clicked(looks),
            looks.iter().find(|look| look.seen.is_some()),
        );
        let (page, to_image) = clicked.and_then(Look::geometry).unzip();
        let trip = to_image.and_then(|to_image| RoundTrip::of(clicks, to_image));
        let mut findings: Vec<Finding> = looks
            .iter()
            .flat_map(|look| about(look, *abilities, expected))
            .collect();
        // A picture that a tool holds back on purpose says nothing about the page's contents.
        let (plain, busy) = (&looks[0], &looks[1]);
        if plain.seen.is_some()
            && busy
                .shot
                .spoiled
                .iter()
                .all(|spoiled| spoiled.code == Mishap::ImageLost)
        {
            findings.extend(delivery::sizes_differ([
                ("a plain page", plain.size()),
                ("a busy one", busy.size()),
            ]));
        }
        findings.extend(clicks::lost(clicks));
        let image = clicked.and_then(Look::size);
        if let (Some(trip), Some(image), Some(page)) = (&trip, image, page) {
            findings.extend(trip.findings(clicks, image, page, expected.agent_converts));
        } else if !clicks.is_empty()
            && clicks.iter().all(|click| click.landed.is_some())
            && clicks::fit(clicks).is_none()
        {
            let message = "Every click landed on one row or column of the page.";
            findings.push(Finding::fault(
                Code::ClicksScatter,
                Stage::Click,
                message,
                "Check the names of the tool's x and y arguments.",
            ));
        }
        let mut claims = Vec::new();
        if let Some(screen) = expected.screen {
            let measured = page.map(|page| page.to_string());
            claims.push(Compared {
                what: "page",
                source: "--screen".into(),
                claimed: screen.to_string(),
                measured,
            });
        }
        if let Some(asked) = expected.size {
            let measured = first.and_then(Look::size).map(|size| size.to_string());
            claims.push(Compared {
                what: "screenshot",
                source: "asked for".into(),
                claimed: asked.size_rule(),
                measured,
            });
        }
        for claim in first.iter().flat_map(|look| &look.shot.claims) {
            let in_tool_units = |(trip, image): (&RoundTrip, Size)| {
                Size::from(
                    [0, 1].map(|axis| (image.sides()[axis] / trip.gain[axis]).round() as u32),
                )
            };
            let measured = if claim.of_screenshot {
                first.and_then(|look| look.captured)
            } else {
                trip.as_ref().zip(image).map(in_tool_units)
            };
            findings.extend(measured.and_then(|measured| wrong_claim(claim, measured)));
            claims.push(Compared {
                what: if claim.of_screenshot {
                    "screenshot"
                } else {
                    "screen, in click units"
                },
                source: claim.source.clone(),
                claimed: claim.size.to_string(),
                measured: measured.map(|size| size.to_string()),
            });
        }
        let shot = |look: &Look| Shot {
            name: look.kind,
            image: look.seen.as_ref().map(|seen| seen.image.clone()),
            seed_shown: look.seed,
            seed_seen: look
                .seen
                .as_ref()
                .and_then(|seen| Some(seen.chart.as_ref()?.seed)),
            markers: look.seen.as_ref().map_or(0, |seen| seen.markers.len()),
        };
        let rounded = |pair: [f64; 2], per_unit: f64| {
            pair.map(|value| (value * per_unit).round() / per_unit + 0.0)
        };
        Self {
            device: examined.device.clone(),
            delivered: first.and_then(Look::size),
            round_trip: trip.as_ref().map(|trip| rounded(trip.gain, 1e4)),
            offset_pt: trip.as_ref().map(|trip| rounded(trip.offset_pt, 10.0)),
            screenshots: looks.iter().map(shot).collect(),
            clicks: clicks.clone(),
            findings: delivery::distinct(findings),
            page,
            claims,
        }
    }
}

fn about(look: &Look, abilities: Abilities, expected: &Expectations) -> Vec<Finding> {
    let spoiled = look
        .shot
        .spoiled
        .iter()
        .map(|spoiled| match spoiled.finding() {
            // It matters only across trials, and no setting of the tool changes it.
            finding if spoiled.code == Mishap::PicturedOnce && look.kind == LookKind::Again => {
                finding.with_severity(Severity::Note)
            }
            finding => finding,
        });
    let Some(seen) = &look.seen else {
        return spoiled.collect();
    };
    let (image, scale) = (
        &seen.image,
        seen.chart
            .as_ref()
            .map_or(1.0, |chart| chart.screen.scale()),
    );
    // A phone's screenshot holds its browser's bars, and only a click can show whether they matter.
    let framing = seen
        .findings
        .iter()
        .filter(|finding| !abilities.whole_screen || finding.kind != Code::Bars)
        .cloned();
    let others = [
        delivery::stale(seen, look.seed).map(|stale| stale.finding()),
        look.shot
            .declared_type
            .as_deref()
            .and_then(|declared| delivery::wrong_media_type(declared, image)),
        expected
            .size
            .and_then(|asked| delivery::over_asked(&asked, image.size, scale)),
        expected
            .rule
            .as_ref()
            .and_then(|rule| delivery::provider_limit(rule, image.size, image.bytes, None)),
        expected
            .rule
            .as_ref()
            .and_then(|rule| delivery::provider_resizes(rule, image.size)),
        expected
            .screen
            .zip(seen.chart.as_ref())
            .and_then(|(asked, chart)| other_screen(asked, chart.screen, abilities)),
    ];
    spoiled
        .chain(framing)
        .chain(others.into_iter().flatten())
        .collect()
}

fn other_screen(asked: Screen, page: Screen, abilities: Abilities) -> Option<Finding> {
    let apart = [0, 1]
        .iter()
        .any(|&axis| (asked.points()[axis] - page.points()[axis]).abs() > 1.0)
        || asked.scale() != page.scale();
    (apart && !abilities.whole_screen).then(|| {
        let message =
            format!("The page was {page}, not the {asked} that --screen gave. All else is measured against the page.");
        Finding::note(
            Code::ScreenNotApplied,
            Stage::Capture,
            message,
            "Set the viewport and scale in the server's own flags.",
        )
    })
}

fn wrong_claim(claim: &Claim, measured: Size) -> Option<Finding> {
    // A screenshot's size is exact; that of the click space is extrapolated from a few clicks.
    let slack = |side: f64| {
        if claim.of_screenshot {
            1.0
        } else {
            3.0 + 0.01 * side
        }
    };
    let is_wrong = claim
        .size
        .sides()
        .iter()
        .zip(measured.sides())
        .any(|(&claimed, side)| (claimed - side).abs() > slack(side));
    let (what, stage) = if claim.of_screenshot {
        ("screenshot", Stage::Capture)
    } else {
        ("screen in click units", Stage::Click)
    };
    is_wrong.then(|| {
        let message = format!(
            "By {}, the {what} is {}; it measures {measured}.",
            claim.source, claim.size
        );
        Finding::fault(
            Code::WrongClaim,
            stage,
            message,
            "Scale clicks by the measured sizes, not the stated ones.",
        )
    })
}
