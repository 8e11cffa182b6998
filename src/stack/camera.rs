//! Shows charts on a device and takes their screenshots.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbImage;
use optotype_base::error::{Error, Result, reject};
use optotype_base::geom::{Captured, Size, Transform};
use optotype_chart::observer::{Inspection, inspect};
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_chart::target::Chart;
use optotype_image::Encoded;

use super::image_faults::stale;
use crate::device;
use crate::device::pages::{Charts, Report};
use crate::device::spec::{Capture, DeviceSpec};
use crate::device::spoiled::{Mishap, Spoiled};
use crate::device::{Chromium, Device, DeviceAccess, Refusal, Screenshot, Site};

/// How long a page may take to report that its chart is drawn.
pub const DRAWING: Duration = Duration::from_secs(6);
/// A phone's browser slides a new tab in after the page is drawn.
pub const TAB_ANIMATION: Duration = Duration::from_millis(500);
/// Beyond any run's charts, since a tool may picture each screen only once.
const PROBE_CHART: u64 = 1000;

/// Why there is no picture to measure.
pub enum Interruption {
    /// A fault of the stack that is being measured, which is a result.
    Spoiled(Spoiled),
    Failed(Error),
}

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A chart in a full-size screenshot.
pub struct ShownChart {
    pub chart: Chart,
    pub pixels: RgbImage,
    /// From the chart's pixels to the screenshot's, which on a phone has the browser's bars too.
    pub placement: Transform<Captured, Captured>,
}

/// A chart as a server delivered it.
pub struct ServedChart {
    pub image: Encoded,
    pub seen: Inspection,
    pub whole_screen: bool,
    pub seconds: f64,
}

struct StartedDevice {
    /// A server may be told a max edge when it starts.
    max_edge: Option<u32>,
    device: Box<dyn Device>,
}

pub struct Camera {
    pub charts: Arc<Charts>,
    spec: DeviceSpec,
    asked_screen: Option<Screen>,
    access: DeviceAccess,
    browser: Option<Chromium>,
    started: Option<StartedDevice>,
}

impl Camera {
    pub fn new(
        spec: DeviceSpec,
        asked_screen: Option<Screen>,
        access: DeviceAccess,
        charts: Charts,
    ) -> Result<Self> {
        let mut browser = None;
        if spec.capture() == Capture::Chromium {
            let screen = asked_screen.unwrap_or(charts.edition.default_screen());
            browser = Some(Chromium::launch(screen, access.chromium.as_deref())?);
        }
        Ok(Self {
            charts: Arc::new(charts),
            spec,
            asked_screen,
            access,
            browser,
            started: None,
        })
    }

    /// Whether we choose the screen. A phone or a server has its own.
    pub fn screen_is_ours(capture: &Capture) -> bool {
        matches!(capture, Capture::Render | Capture::Chromium)
    }

    pub fn name(&self) -> Option<String> {
        match &self.browser {
            Some(browser) => Some(browser.name()),
            None => Some(self.started.as_ref()?.device.name()),
        }
    }

    /// The screen that is really there. A server's is read from a chart, taken at `max_edge`.
    pub fn screen(&mut self, max_edge: Option<u32>) -> Result<Screen> {
        let asked = self
            .asked_screen
            .unwrap_or(self.charts.edition.default_screen());
        match self.spec.capture() {
            Capture::Render | Capture::Chromium => Ok(asked),
            Capture::Wda(_) | Capture::Adb(_) => Ok(self.device(None)?.screen()),
            Capture::Commands => self.screen_of_desktop(),
            Capture::Mcp => match self.serve(PROBE_CHART, max_edge) {
                Ok(served) => Ok(served.screen().unwrap_or(asked)),
                // The run's first chart meets the same fault, and records it.
                Err(Interruption::Spoiled(_)) => Ok(asked),
                Err(Interruption::Failed(error)) => Err(error),
            },
        }
    }

    /// Only a chart can say how many of its pixels make a point.
    fn screen_of_desktop(&mut self) -> Result<Screen> {
        let captured = self.device(None)?.screen();
        let scale = match self.serve(PROBE_CHART, None) {
            Ok(served) => served.px_per_pt().unwrap_or(captured.scale()),
            Err(Interruption::Spoiled(_)) => captured.scale(),
            Err(Interruption::Failed(error)) => return Err(error),
        };
        Screen::new(captured.pixels(), (scale * 200.0).round() as u32 * 5)
    }

    pub fn shoot(&mut self, number: u64, screen: Screen) -> Result<ShownChart, Interruption> {
        if !Self::screen_is_ours(&self.spec.capture()) {
            return self.shoot_phone(number);
        }
        let chart = self.charts.chart(number, screen)?;
        let pixels = match &mut self.browser {
            Some(browser) => browser.photograph(chart.page())?,
            None => chart.pixels(),
        };
        Ok(ShownChart {
            chart,
            pixels,
            placement: Transform::per_axis([1.0; 2], [0.0; 2]),
        })
    }

    fn shoot_phone(&mut self, number: u64) -> Result<ShownChart, Interruption> {
        let charts = Arc::clone(&self.charts);
        let (shot, seen) = take_usable(self.device(None)?, &charts, number)?;
        let (Some(code), Some(map)) = (seen.chart, seen.matrix) else {
            return Err(Interruption::Spoiled(Spoiled {
                code: Mishap::NoChart,
                message: "The device's screenshot shows no whole chart.".into(),
                fix: "Close whatever covers the browser; a private tab may capture black.".into(),
            }));
        };
        Ok(ShownChart {
            chart: charts.chart(number, code.screen)?,
            pixels: shot.pixels()?,
            placement: Transform::from_matrix(map.matrix()),
        })
    }

    pub fn serve(
        &mut self,
        number: u64,
        max_edge: Option<u32>,
    ) -> Result<ServedChart, Interruption> {
        let charts = Arc::clone(&self.charts);
        let device = self.device(max_edge)?;
        let (shot, seen) = take_usable(device, &charts, number)?;
        Ok(ServedChart {
            image: Encoded::sniff(shot.file)?,
            seen,
            whole_screen: device.abilities().whole_screen,
            seconds: shot.seconds,
        })
    }

    fn device(&mut self, max_edge: Option<u32>) -> Result<&mut dyn Device> {
        // The old one ends first, since two may not be able to share a phone or a port.
        let running = self
            .started
            .take()
            .filter(|started| started.max_edge == max_edge);
        let started = match running {
            Some(started) => started,
            None => {
                let mut device =
                    device::connect(&self.spec, self.asked_screen, max_edge, &self.access)?;
                device.reset(Site::Charts(Arc::clone(&self.charts)))?;
                StartedDevice { max_edge, device }
            }
        };
        Ok(&mut *self.started.insert(started).device)
    }
}

impl ServedChart {
    fn px_per_pt(&self) -> Option<f64> {
        let page = self.seen.chart.as_ref()?.screen;
        Some(page.to_pixels().then(&self.seen.matrix?).gains()[1])
    }

    fn screen(&self) -> Option<Screen> {
        let page = self.seen.chart.as_ref()?.screen;
        if !self.whole_screen {
            return Some(page);
        }
        let px_per_pt = self.px_per_pt()?;
        let points = self
            .image
            .size
            .sides()
            .map(|side| (side / px_per_pt).round());
        let pixels = points.map(|side| (side * page.scale()).round() as u32);
        Screen::new(Size::from(pixels), page.milli_scale()).ok()
    }
}

/// Opens a chart, and tells whether the page reported drawing it.
fn show(device: &mut dyn Device, number: u64) -> Result<bool> {
    let opened = device.open(&Charts::url(number))?;
    let deadline = Instant::now() + DRAWING;
    let time_left = || deadline.saturating_duration_since(Instant::now());
    while let Some(report) = device.pages().next_report(time_left()) {
        match report {
            Report::Drawn { chart, .. } if chart == number => {
                if device.abilities().whole_screen {
                    std::thread::sleep(TAB_ANIMATION);
                }
                return Ok(true);
            }
            Report::Failed { screen } => return no_chart_fits(&screen),
            _ => {}
        }
    }
    // A tool may call it a failure when one chart looks much like the last, so its word counts
    // only if the page is silent.
    opened.map_err(did_not_open)?;
    Ok(false)
}

pub fn no_chart_fits<T>(screen: &str) -> Result<T> {
    reject!("no chart fits the device's page of {screen:.40}; give it a larger window")
}

pub fn did_not_open(cause: Refusal) -> Error {
    Error::Unavailable(format!("the chart did not open: {cause}"))
}

/// What the screenshot holds. If it cannot be read, that is noted in it.
pub fn observe(shot: &mut Screenshot, charts: &Charts, number: u64) -> Option<Inspection> {
    let spec = &charts.specs[number as usize % charts.specs.len()];
    let error = match inspect(&shot.file, Some(spec)) {
        Ok(seen) => return Some(seen),
        Err(error) => error,
    };
    let is_explained = shot.file.is_empty() && !shot.spoiled.is_empty();
    if !is_explained {
        shot.spoiled.push(Spoiled {
            code: Mishap::ImageLost,
            message: format!("The screenshot cannot be used: {error}."),
            fix: "Have the tool send a whole PNG, JPEG or WebP.".into(),
        });
    }
    None
}

/// A screenshot of the chart that can be measured.
fn take_usable(
    device: &mut dyn Device,
    charts: &Charts,
    number: u64,
) -> Result<(Screenshot, Inspection), Interruption> {
    let is_drawn = show(device, number)?;
    let mut shot = device.screenshot()?;
    let seen = observe(&mut shot, charts, number);
    if !is_drawn && seen.as_ref().is_some_and(|seen| seen.chart.is_none()) {
        return Err(Error::Unavailable(device.pages().unreached()).into());
    }
    if let Some(spoiled) = shot.spoiled.first() {
        return Err(Interruption::Spoiled(spoiled.clone()));
    }
    let seen = seen.expect("an image that cannot be read is spoiled");
    match stale(&seen, charts.seed_of(number)) {
        Some(spoiled) => Err(Interruption::Spoiled(spoiled)),
        None => Ok((shot, seen)),
    }
}
