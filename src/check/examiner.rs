//! Takes a check's screenshots, and delivers each as the stack would.

use std::sync::Arc;
use std::time::Duration;

use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;
use optotype_image::{Encoded, ImagePath, encode_png_quickly};

use super::analysis::{Examination, Look, LookKind};
use crate::device::pages::Charts;
use crate::device::{Abilities, Screenshot};
use crate::editions::Edition;
use crate::model::provider::Rule;
use crate::stack::actions::{Course, Offer};
use crate::stack::camera::observe;
use crate::stack::delivery::{Delivery, Sender, Source};
use crate::stack::frames::Frames;

const BUSY_CHART: u64 = 1;
/// Those of pages that do not change, with their numbers.
pub const STILL_CHARTS: [(LookKind, u64); 3] = [
    (LookKind::Plain, 0),
    (LookKind::Busy, BUSY_CHART),
    (LookKind::Changed, 2),
];
/// No course shows so many.
const MOST_CHARTS: usize = 64;

pub struct Examiner {
    pub charts: Arc<Charts>,
    /// What `--screen` gave.
    pub asked_screen: Option<Screen>,
    /// That of the model's provider.
    pub rule: Option<Rule>,
    sender: Sender,
    /// `None` leaves each screenshot as it was captured.
    setting: Option<ImagePath>,
}

impl Examiner {
    pub fn new(
        edition: Edition,
        seed: u64,
        delivery: Delivery,
        setting: Option<ImagePath>,
        command_timeout: Duration,
    ) -> Result<Self> {
        // A tool that drops a busy picture must still be seen to act.
        let mut specs = vec![Spec::load("digits")?; MOST_CHARTS];
        specs[BUSY_CHART as usize] = Spec::load("busy")?;
        let charts = Charts {
            edition,
            layout: edition.check_layout,
            specs,
            seed,
            need_pt: edition.defaults.calibrate.need_pt,
            advancing: false,
        };
        Ok(Self {
            charts: Arc::new(charts),
            asked_screen: None,
            rule: None,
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
        let mut examined = self.nothing_yet("drawn charts".into(), Abilities::default());
        for (kind, number) in STILL_CHARTS {
            let chart = self.charts.chart(number, screen)?;
            let file = encode_png_quickly(&chart.pixels()).bytes.to_vec();
            let shot = Screenshot::new(file, screen, 0.0);
            let look = self.look(kind, number, shot, &mut examined.frames)?;
            examined.looks.push(look);
        }
        Ok(examined)
    }

    pub fn nothing_yet(&self, device: String, abilities: Abilities) -> Examination {
        Examination {
            device,
            abilities,
            offer: Offer::default(),
            shows_only_our_page: false,
            looks: Vec::new(),
            course: Course::new(Arc::clone(&self.charts)),
            frames: Frames::default(),
            later_looks: Vec::new(),
            zoom: None,
            listings: Vec::new(),
        }
    }

    /// `number` is that of the chart which the screenshot should show.
    pub fn look(
        &self,
        kind: LookKind,
        number: u64,
        mut shot: Screenshot,
        frames: &mut Frames,
    ) -> Result<Look> {
        let captured = Encoded::sniff(shot.file.clone()).ok();
        if let (Some(image), Some(path)) = (&captured, self.setting) {
            shot.file = self.sender.send(Source::File(image), path)?.bytes.to_vec();
        }
        let seen = observe(&mut shot, &self.charts, number);
        let against_page = seen
            .iter()
            .flat_map(|seen| frames.see(seen, self.rule.as_ref()));
        Ok(Look {
            against_page: against_page.collect(),
            kind,
            seed: self.charts.seed_of(number),
            captured: captured.map(|image| image.size),
            seen,
            is_accounted_for: false,
            shot,
        })
    }
}
