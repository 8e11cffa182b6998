//! Which charts are drawn.

use optotype_base::error::Result;
use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;

use crate::device::pages::Charts;
use crate::editions::Edition;

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct ChartChoice {
    /// As the user wrote it, which is how a report names it.
    pub screen: Option<String>,
    pub spec: Option<String>,
    pub seed: Option<u64>,
    pub need_pt: Option<f64>,
}

#[doc(hidden)]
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
