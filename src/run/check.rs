//! Puts a stack through its paces: four screenshots, then a few clicks.

use std::sync::Arc;
use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_base::geom::{OnScreen, Point};
use optotype_chart::screen::Screen;
use optotype_chart::target::{DEFAULT_NEED_PT, Spec};
use optotype_image::{Encoded, ImagePath, encode_png_quickly};

use crate::analysis::check::{Examination, Look, LookKind, clicked};
use crate::analysis::clicks::{Click, ToolUnits, fit};
use crate::device::pages::{Charts, Report};
use crate::device::{Abilities, Device, Screenshot, Site};
use crate::run::camera::{DRAWING, read, show};
use crate::run::through::Through;

/// Each screenshot's name and chart. The last shows what a tool does with a screen that it has already pictured.
const LOOKS: [(LookKind, u64); 4] = [
    (LookKind::Plain, 0),
    (LookKind::Busy, 1),
    (LookKind::Changed, 2),
    (LookKind::Again, 2),
];
/// Shares of the screen that are on the page whichever units the tool turns out to take.
const PROBES: [[f64; 2]; 2] = [[0.35, 0.4], [0.65, 0.7]];
const LANDING: Duration = Duration::from_millis(1500);

/// What is done to a screenshot after the device.
pub enum Processing {
    None,
    Ours(ImagePath),
    Theirs(Through, ImagePath),
}

pub struct Examiner {
    charts: Arc<Charts>,
    processing: Processing,
}

impl Examiner {
    pub fn new(seed: u64, processing: Processing) -> Result<Self> {
        let specs = vec![Spec::load("digits")?, Spec::load("busy")?];
        Ok(Self {
            charts: Arc::new(Charts {
                edition: crate::editions::Edition::newest(),
                specs,
                seed,
                need_pt: DEFAULT_NEED_PT,
                advancing: false,
            }),
            processing,
        })
    }

    fn look(&self, (name, number): (LookKind, u64), mut shot: Screenshot) -> Result<Look> {
        let captured = Encoded::sniff(shot.file.clone()).ok();
        match (&self.processing, &captured) {
            (Processing::Ours(path), Some(image)) => {
                shot.file = path.shrink(&image.bytes)?.bytes().into()
            }
            (Processing::Theirs(command, path), Some(image)) => {
                shot.file = command.apply(image, path)?.bytes.to_vec()
            }
            _ => {}
        }
        let seen = read(&mut shot, &self.charts, number);
        Ok(Look {
            kind: name,
            seed: self.charts.seed_of(number),
            captured: captured.map(|image| image.size),
            seen,
            shot,
        })
    }

    /// With charts that are drawn and never shown, so there is nothing to click.
    pub fn of_drawn(&self, screen: Screen) -> Result<Examination> {
        let look = |&look: &(LookKind, u64)| {
            let file = encode_png_quickly(&self.charts.chart(look.1, screen)?.pixels());
            self.look(look, Screenshot::new(file.bytes.to_vec(), screen, 0.0))
        };
        let (looks, abilities) = (
            LOOKS[..3].iter().map(look).collect::<Result<_>>()?,
            Abilities::default(),
        );
        Ok(Examination {
            device: "drawn charts".into(),
            abilities,
            looks,
            clicks: Vec::new(),
        })
    }

    pub fn of_device(&self, device: &mut dyn Device) -> Result<Examination> {
        device.reset(Site::Charts(Arc::clone(&self.charts)))?;
        let (mut looks, mut wait) = (Vec::<Look>::new(), DRAWING);
        for (name, number) in LOOKS {
            let drawn = name == LookKind::Again || show(device, number, wait)?;
            // A tool that loads the page only to capture it is not waited for again and again.
            wait = if drawn { wait } else { LANDING };
            let look = self.look((name, number), device.screenshot()?)?;
            if !drawn
                && looks.is_empty()
                && look.seen.as_ref().is_some_and(|seen| seen.chart.is_none())
            {
                return Err(Error::Unavailable(device.pages().unreached()));
            }
            looks.push(look);
        }
        let target = clicked(&looks).filter(|_| device.abilities().clicks);
        let clicks = target
            .map(|look| click_markers(device, look))
            .transpose()?
            .unwrap_or_default();
        Ok(Examination {
            device: device.name(),
            abilities: device.abilities(),
            looks,
            clicks,
        })
    }
}

/// Probes first, so that no click is ever sent outside the page: on a phone it would press something.
fn click_markers(device: &mut dyn Device, look: &Look) -> Result<Vec<Click>> {
    let (Some(seen), Some((page, to_image))) = (&look.seen, look.geometry()) else {
        return Ok(Vec::new());
    };
    let smaller = [0, 1].map(|axis| page.points()[axis].min(seen.image.size.sides()[axis]));
    let [width, height] = device.abilities().click_space.unwrap_or(smaller);
    let probe = |[x, y]: [f64; 2]| click(device, Point::new(x * width, y * height));
    let mut clicks = PROBES.map(probe).into_iter().collect::<Result<Vec<_>>>()?;
    let Some(to_page) = fit(&clicks) else {
        return Ok(clicks);
    };
    let (inside, mut markers) = (page.bounds().grown(-8.0), seen.markers.clone());
    let corners = [(0.0, 0.0), (1.0, 1.0), (1.0, 0.0), (0.0, 1.0)];
    for corner in
        corners.map(|(x, y)| to_image.apply(Point::new(x * inside.right, y * inside.bottom)))
    {
        markers.sort_by(|a, b| b.at.distance(corner).total_cmp(&a.at.distance(corner)));
        let Some(marker) = markers.pop() else { break };
        let (as_seen, intended) = (
            Point::new(marker.at.x, marker.at.y),
            to_image.inverse().apply(marker.at),
        );
        let converted = !inside.contains(to_page.apply(as_seen));
        let made = click(
            device,
            if converted {
                to_page.inverse().apply(intended)
            } else {
                as_seen
            },
        )?;
        clicks.push(Click {
            marker: Some(marker.label),
            converted,
            intended: Some(intended),
            ..made
        });
    }
    Ok(clicks)
}

fn click(device: &mut dyn Device, at: Point<ToolUnits>) -> Result<Click> {
    let (sent, units) = (
        Point::new(at.x.round(), at.y.round()),
        device.abilities().units_per_point,
    );
    while device.pages().next_report(Duration::ZERO).is_some() {}
    let refusal = device
        .click(Point::<OnScreen>::new(sent.x / units, sent.y / units))?
        .err();
    let mut reports = std::iter::from_fn(|| device.pages().next_report(LANDING));
    let landed = reports.find_map(|report| {
        if let Report::Click { at } = report {
            Some(at)
        } else {
            None
        }
    });
    Ok(Click {
        marker: None,
        converted: false,
        sent,
        intended: None,
        landed,
        refusal,
    })
}

#[cfg(test)]
mod tests {
    use optotype_base::seeded::Draws;
    use rayon::prelude::*;

    use super::*;
    use crate::analysis::check::{Check, Expectations};

    /// Another resizer and encoder than ours, and a tool that takes the image's pixels and rounds where they land.
    #[test]
    fn two_hundred_clean_paths_raise_no_fault() {
        use image::imageops::FilterType::*;
        let screens: Vec<String> = Screen::presets().into_keys().collect();
        (0..200u64).into_par_iter().for_each(|seed| {
            let mut draws = Draws::new(seed, "clean paths");
            let screen: Screen = screens[draws.below(screens.len())].parse().unwrap();
            let (edge, quality) = (384 + draws.below(900) as u32, 70 + draws.below(26) as u8);
            let ratio = (f64::from(edge) / f64::from(screen.pixels().long_edge())).min(1.0);
            let round = [f64::floor, f64::round, f64::ceil][draws.below(3)];
            let [width, height] = screen
                .pixels()
                .sides()
                .map(|side| round(side * ratio) as u32);
            let (examiner, filter) = (
                Examiner::new(seed, Processing::None).unwrap(),
                [Triangle, CatmullRom, Lanczos3][draws.below(3)],
            );
            let looks = Vec::from_iter(LOOKS[..2].iter().map(|&look| {
                let small = image::imageops::resize(
                    &examiner.charts.chart(look.1, screen).unwrap().pixels(),
                    width,
                    height,
                    filter,
                );
                let mut file = Vec::new();
                small
                    .write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(
                        &mut file, quality,
                    ))
                    .unwrap();
                examiner
                    .look(look, Screenshot::new(file, screen, 0.0))
                    .unwrap()
            }));
            let clicks = PROBES
                .iter()
                .chain(&[[0.07, 0.05], [0.93, 0.95], [0.93, 0.05], [0.07, 0.95]])
                .map(|[x, y]| {
                    let sent = Point::new(
                        (x * f64::from(width)).round(),
                        (y * f64::from(height)).round(),
                    );
                    let [across, down] = screen.points();
                    let landed = Point::new(
                        (sent.x * across / f64::from(width)).round(),
                        (sent.y * down / f64::from(height)).round(),
                    );
                    Click {
                        marker: None,
                        converted: false,
                        sent,
                        intended: None,
                        landed: Some(landed),
                        refusal: None,
                    }
                });
            let examined = Examination {
                device: String::new(),
                abilities: Abilities::default(),
                looks,
                clicks: clicks.collect(),
            };
            let size = Some(ImagePath::default().with_max_edge(Some(edge)));
            let check = Check::of(
                &examined,
                &Expectations {
                    screen: Some(screen),
                    size,
                    agent_converts: false,
                    rule: None,
                },
            );
            assert!(
                check.findings.is_empty() && check.round_trip.is_some(),
                "{seed}: {screen} at {edge}: {:?}",
                check.findings
            );
        });
    }
}
