//! Which charts are drawn.

use clap::Args;
use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;

use crate::device::pages::Charts;
use crate::editions::Edition;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Charts")]
pub struct ChartChoice {
    /// A preset, or points and scale as in 440x956@3 [default: a server's or a phone's own; else
    /// iphone-17-pro-max]
    #[arg(long)]
    pub screen: Option<String>,
    /// A built-in chart spec, or a TOML file [default: digits]
    #[arg(long)]
    pub spec: Option<String>,
    /// Chooses the strings and positions [default: 1]
    #[arg(long)]
    pub seed: Option<u64>,
    /// The text size that must be readable, in points; when given, calibrate exits 1 unless a
    /// setting meets it [default: 11]
    #[arg(id = "need", long, value_name = "PT")]
    pub need_pt: Option<f64>,
}

impl ChartChoice {
    pub fn screen(&self) -> Result<Option<Screen>> {
        self.screen.as_deref().map(str::parse).transpose()
    }

    pub fn charts(&self, edition: Edition) -> Result<Charts> {
        let defaults = edition.defaults.calibrate;
        let spec = Spec::load(self.spec.as_deref().unwrap_or(defaults.spec))?;
        Ok(Charts {
            edition,
            layout: edition.chart_layout,
            specs: vec![spec],
            seed: self.seed.unwrap_or(defaults.seed),
            need_pt: self.need_pt.unwrap_or(defaults.need_pt),
            advancing: false,
        })
    }
}
