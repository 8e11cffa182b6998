//! Shows charts on a device and takes their screenshots.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbImage;
use optotype_base::error::{Error, Result, reject};
use optotype_base::geom::{Captured, Size, Transform};
use optotype_chart::observer::{Inspection, inspect};
use optotype_chart::screen::Screen;
use optotype_chart::target::Chart;
use optotype_image::Encoded;

use crate::analysis::delivery::stale;
use crate::device::pages::{Charts, Report};
use crate::device::{Chromium, Device, DeviceAccess, Screenshot, Site};
use crate::schema::device::{Capture, DeviceSpec};
use crate::schema::spoiled::{Mishap, Spoiled};

pub const DRAWING: Duration = Duration::from_secs(6);
/// A phone's browser slides a new tab in after the page is drawn.
const TAB_ANIMATION: Duration = Duration::from_millis(500);
/// Beyond any run's charts, since a tool may picture each screen only once.
const PROBE_CHART: u64 = 1000;

/// Opens a chart, and says whether the page reported drawing it.
pub fn show(device: &mut dyn Device, number: u64, wait: Duration) -> Result<bool> {
    let opened = device.open(&Charts::url(number))?;
    let deadline = Instant::now() + wait;
    while let Some(report) = device
        .pages()
        .next_report(deadline.saturating_duration_since(Instant::now()))
    {
        match report {
            Report::Drawn { chart } if chart == number => {
                std::thread::sleep(if device.abilities().whole_screen {
                    TAB_ANIMATION
                } else {
                    Duration::ZERO
                });
                return Ok(true);
            }
            Report::Failed { screen } => {
                reject!("no chart fits the device's page of {screen:.40}; give it a larger window")
            }
            _ => {}
        }
    }
    // A tool may call it a failure when one chart looks much like the last, so its word counts only now.
    opened
        .map(|()| false)
        .map_err(|cause| Error::Unavailable(format!("the chart did not open: {cause}")))
}

/// What the screenshot holds; if it cannot be read, that is noted in it.
pub fn read(shot: &mut Screenshot, charts: &Charts, number: u64) -> Option<Inspection> {
    let seen = inspect(
        &shot.file,
        Some(&charts.specs[number as usize % charts.specs.len()]),
    );
    if let (Err(error), true) = (&seen, !shot.file.is_empty() || shot.spoiled.is_empty()) {
        let (message, fix) = (
            format!("The screenshot cannot be used: {error}."),
            "Have the tool send a whole PNG, JPEG or WebP.",
        );
        shot.spoiled.push(Spoiled {
            code: Mishap::ImageLost,
            message,
            fix: fix.into(),
        });
    }
    seen.ok()
}

/// A chart in a full-size screenshot.
pub struct Shown {
    pub chart: Chart,
    pub pixels: RgbImage,
    /// From the chart's pixels to the screenshot's, which on a phone has the browser's bars too.
    pub placement: Transform<Captured, Captured>,
}

/// A chart as a server delivered it.
pub struct Served {
    pub image: Encoded,
    pub seen: Inspection,
    pub whole_screen: bool,
    pub seconds: f64,
}

pub struct Camera {
    pub charts: Arc<Charts>,
    spec: DeviceSpec,
    asked_screen: Option<Screen>,
    reach: DeviceAccess,
    browser: Option<Chromium>,
    /// With the max edge that it was started for.
    device: Option<(Option<u32>, Box<dyn Device>)>,
}

impl Camera {
    pub fn new(
        spec: DeviceSpec,
        asked_screen: Option<Screen>,
        reach: DeviceAccess,
        charts: Charts,
    ) -> Result<Self> {
        let launch =
            || Chromium::launch(asked_screen.unwrap_or_default(), reach.chromium.as_deref());
        let browser = (spec.capture() == Capture::Chromium)
            .then(launch)
            .transpose()?;
        Ok(Self {
            charts: Arc::new(charts),
            spec,
            asked_screen,
            reach,
            browser,
            device: None,
        })
    }

    pub fn name(&self) -> Option<String> {
        self.browser
            .as_ref()
            .map(Device::name)
            .or(self.device.as_ref().map(|(_, device)| device.name()))
    }

    fn device(&mut self, edge: Option<u32>) -> Result<&mut dyn Device> {
        if self
            .device
            .as_ref()
            .is_none_or(|(started_for, _)| *started_for != edge)
        {
            self.device = None;
            let mut device =
                crate::device::connect(&self.spec, self.asked_screen, edge, &self.reach)?;
            device.reset(Site::Charts(Arc::clone(&self.charts)))?;
            self.device = Some((edge, device));
        }
        Ok(&mut *self.device.as_mut().expect("it was just started").1)
    }

    /// The screen that is really there. A server's is read from a chart, taken at `edge`.
    pub fn screen(&mut self, edge: Option<u32>) -> Result<Screen> {
        let given = self.asked_screen.unwrap_or_default();
        Ok(match self.spec.capture() {
            Capture::Render | Capture::Chromium => given,
            Capture::Wda(_) | Capture::Adb(_) => self.device(None)?.screen(),
            Capture::Mcp => self
                .serve(PROBE_CHART, edge)?
                .ok()
                .and_then(|served| screen_in(&served))
                .unwrap_or(given),
        })
    }

    /// The inner error is a fault of the device that is being measured.
    pub fn shoot(&mut self, number: u64, screen: Screen) -> Result<Result<Shown, Spoiled>> {
        let (charts, whole) = (
            Arc::clone(&self.charts),
            Transform::per_axis([1.0; 2], [0.0; 2]),
        );
        if matches!(self.spec.capture(), Capture::Render | Capture::Chromium) {
            let chart = charts.chart(number, screen)?;
            let pixels = self.browser.as_mut().map_or_else(
                || Ok(chart.pixels()),
                |browser| browser.photograph(chart.page()),
            )?;
            return Ok(Ok(Shown {
                chart,
                pixels,
                placement: whole,
            }));
        }
        let (shot, seen) = match take(self.device(None)?, &charts, number)? {
            Ok(taken) => taken,
            Err(spoiled) => return Ok(Err(spoiled)),
        };
        let Some((code, map)) = seen.chart.zip(seen.matrix) else {
            let message = "The phone's screenshot shows no whole chart.".into();
            let fix = "Close whatever covers the browser; a private tab may capture black.".into();
            return Ok(Err(Spoiled {
                code: Mishap::NoChart,
                message,
                fix,
            }));
        };
        let placement = Transform::from_matrix(map.matrix());
        Ok(Ok(Shown {
            chart: charts.chart(number, code.screen)?,
            pixels: shot.pixels()?,
            placement,
        }))
    }

    pub fn serve(&mut self, number: u64, edge: Option<u32>) -> Result<Result<Served, Spoiled>> {
        let charts = Arc::clone(&self.charts);
        let device = self.device(edge)?;
        let whole_screen = device.abilities().whole_screen;
        Ok(match take(device, &charts, number)? {
            Ok((shot, seen)) => Ok(Served {
                image: Encoded::sniff(shot.file)?,
                seen,
                whole_screen,
                seconds: shot.seconds,
            }),
            Err(spoiled) => Err(spoiled),
        })
    }
}

fn take(
    device: &mut dyn Device,
    charts: &Charts,
    number: u64,
) -> Result<Result<(Screenshot, Inspection), Spoiled>> {
    let drawn = show(device, number, DRAWING)?;
    let mut shot = device.screenshot()?;
    let seen = read(&mut shot, charts, number);
    if !drawn && seen.as_ref().is_some_and(|seen| seen.chart.is_none()) {
        return Err(Error::Unavailable(device.pages().unreached()));
    }
    let spoiled = shot.spoiled.first().cloned().or(seen
        .as_ref()
        .and_then(|seen| stale(seen, charts.seed_of(number))));
    Ok(spoiled.map_or_else(
        || Ok((shot, seen.expect("an image that cannot be read is spoiled"))),
        Err,
    ))
}

fn screen_in(served: &Served) -> Option<Screen> {
    let page = served.seen.chart.as_ref()?.screen;
    if !served.whole_screen {
        return Some(page);
    }
    let px_per_pt = page.to_pixels().then(&served.seen.matrix?).gains()[1];
    let pixels = served
        .image
        .size
        .sides()
        .map(|side| ((side / px_per_pt).round() * page.scale()).round() as u32);
    Screen::new(Size::from(pixels), page.milli_scale()).ok()
}
