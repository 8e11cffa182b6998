//! Takes a check's screenshots, and delivers each as the stack would.

use std::sync::Arc;
use std::time::Duration;

use optotype_base::error::{Error, Result};
use optotype_chart::screen::Screen;
use optotype_chart::target::{Layout, Spec};
use optotype_image::{Encoded, ImagePath, encode_png_quickly};

use super::analysis::{Examination, Look, LookKind, clicked};
use super::clicks::{LANDING, click_markers};
use crate::device::pages::Charts;
use crate::device::{Device, Screenshot, Site};
use crate::editions::Edition;
use crate::stack::camera::{DRAWING, observe, show};
use crate::stack::delivery::{Delivery, Sender, Source};

pub struct Examiner {
    pub charts: Arc<Charts>,
    sender: Sender,
    /// `None` leaves each screenshot as it was captured.
    setting: Option<ImagePath>,
}

/// Plain and busy charts come in turn.
pub fn chart_number(kind: LookKind) -> u64 {
    match kind {
        LookKind::Plain => 0,
        LookKind::Busy => 1,
        LookKind::Changed | LookKind::Again => 2,
        LookKind::AfterClick => 6,
        LookKind::AfterScroll => 8,
    }
}

impl Examiner {
    pub fn new(
        edition: Edition,
        seed: u64,
        delivery: Delivery,
        setting: Option<ImagePath>,
        command_timeout: Duration,
    ) -> Result<Self> {
        let charts = Charts {
            edition,
            layout: edition.check_layout,
            specs: vec![Spec::load("digits")?, Spec::load("busy")?],
            seed,
            need_pt: edition.defaults.calibrate.need_pt,
            advancing: false,
        };
        Ok(Self {
            charts: Arc::new(charts),
            sender: Sender {
                delivery,
                edition,
                command_timeout,
            },
            setting,
        })
    }

    /// With charts that are drawn and never shown, so there is nothing to click.
    pub fn examine_drawn(&self, screen: Screen) -> Result<Examination> {
        let mut looks = Vec::new();
        for kind in [LookKind::Plain, LookKind::Busy, LookKind::Changed] {
            let chart = self.charts.chart(chart_number(kind), screen)?;
            let file = encode_png_quickly(&chart.pixels()).bytes.to_vec();
            looks.push(self.look(kind, Screenshot::new(file, screen, 0.0))?);
        }
        Ok(Examination {
            device: "drawn charts".into(),
            looks,
            ..Examination::default()
        })
    }

    pub fn examine(&self, device: &mut dyn Device) -> Result<Examination> {
        device.reset(Site::Charts(Arc::clone(&self.charts)))?;
        let mut looks = Vec::new();
        let mut wait = DRAWING;
        let mut window = None;
        for kind in [LookKind::Plain, LookKind::Busy, LookKind::Changed] {
            let drawn = show(device, chart_number(kind), wait)?;
            match &drawn {
                Some(drawn) => window = drawn.window,
                // A tool that loads the page only to capture it is not waited for again and again.
                None => wait = LANDING,
            }
            let look = self.look(kind, device.screenshot()?)?;
            let shows_no_chart = look.seen.as_ref().is_some_and(|seen| seen.chart.is_none());
            if kind == LookKind::Plain && drawn.is_none() && shows_no_chart {
                return Err(Error::Unavailable(device.pages().unreached()));
            }
            looks.push(look);
        }
        // A browser that has just started may draw the first chart before its window has its size.
        let page = |look: &Look| look.frame().map(|frame| frame.page);
        if device.abilities().is_desktop
            && let [Some(first), Some(second), Some(third)] = [0, 1, 2].map(|n| page(&looks[n]))
            && first != second
            && second == third
        {
            show(device, chart_number(LookKind::Plain), wait)?;
            looks[0] = self.look(LookKind::Plain, device.screenshot()?)?;
        }
        // It finds a phone's server out, and a desktop's screenshots are slow.
        if !device.abilities().is_desktop {
            looks.push(self.look(LookKind::Again, device.screenshot()?)?);
        }

        let clicks = match clicked(&looks) {
            Some(look) if device.abilities().clicks => click_markers(device, look, window)?,
            _ => Vec::new(),
        };
        let mut examined = Examination {
            device: device.name(),
            abilities: device.abilities(),
            looks,
            clicks,
            ..Examination::default()
        };
        if self.charts.layout == Layout::Diagnostic {
            self.examine_live_page(device, &mut examined)?;
        }
        Ok(examined)
    }

    pub fn look(&self, kind: LookKind, mut shot: Screenshot) -> Result<Look> {
        let captured = Encoded::sniff(shot.file.clone()).ok();
        if let (Some(image), Some(path)) = (&captured, self.setting) {
            shot.file = self.sender.send(Source::File(image), path)?.bytes.to_vec();
        }
        let number = chart_number(kind);
        let seen = observe(&mut shot, &self.charts, number);
        Ok(Look {
            kind,
            seed: self.charts.seed_of(number),
            captured: captured.map(|image| image.size),
            seen,
            shot,
        })
    }
}
