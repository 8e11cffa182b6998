//! Whether a run searches or sweeps, and among which settings.

use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;

use super::analysis::provider_rule::largest_edge_left_alone;
use super::options::CalibrateOptions;
use super::rows::Measure;
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;
use crate::model::spec::{ModelName, ModelSpec};
use crate::options::PathChoice;
use crate::stack::delivery::Delivery;

pub struct Design {
    pub search: bool,
    /// A search's are cheapest first.
    pub settings: Vec<ImagePath>,
}

/// For each size, a different one of a search's edges: the first at which the need arrives so large.
fn edges_delivering(need_pt: f64, sizes_px: &[f64], screen: Screen, edition: Edition) -> Vec<u32> {
    let full = screen.pixels().long_edge();
    let px_at = |edge: u32| need_pt * screen.scale() * f64::from(edge) / f64::from(full);
    let mut edges = edition.defaults.calibrate.searched_edges.iter().copied();
    let next = |&px: &f64| {
        edges
            .find(|&edge| px_at(edge) >= px)
            .unwrap_or(full)
            .min(full)
    };
    let mut chosen = Vec::from_iter(sizes_px.iter().map(next));
    chosen.dedup();
    chosen
}

impl CalibrateOptions {
    pub(super) fn design(
        &self,
        model: &ModelSpec,
        device: &DeviceSpec,
        screen: Screen,
        edition: Edition,
        kept_limit: Option<u32>,
        need_of_pages: Option<f64>,
    ) -> Result<Design> {
        let defaults = edition.defaults.calibrate;
        let delivery = Delivery::of(device, self.through.as_ref());
        let settings_of =
            |path: &PathChoice| path.settings_for(&delivery, device, defaults.max_edges, edition);
        // A preset, a command or a server may fix the size, and a list of qualities is a sweep.
        let leaves_edges_free = !self.path.searches_edge && {
            let swept = settings_of(&self.path)?;
            let edges = swept.iter().map(|path| path.max_edge);
            let is_usual = edges.eq(defaults.max_edges.iter().copied().map(Some));
            is_usual && !self.path.limits_size() && !self.has_baseline
        };
        if let (Some(sitting), Some(need_pt)) = (defaults.sitting, need_of_pages)
            && model.is_examinee()
            && leaves_edges_free
        {
            let edges = edges_delivering(need_pt, sitting.need_px, screen, edition);
            return Ok(Design {
                search: false,
                settings: settings_of(&self.path.among_edges(edges)?)?,
            });
        }
        let confirms = self.run.confirm || self.confirms_unasked(model, edition);
        let chooses_edges =
            self.path.searches_edge || (leaves_edges_free && defaults.searches && confirms);
        let search = self.run.confirm || (chooses_edges && model.name != ModelName::None);
        if search {
            self.check_search(model)?;
        }

        // With no model, `auto` shows the pixels at every edge that a search could try.
        let rule = self.rule(model)?.filter(|_| defaults.searches);
        let by_rule = || largest_edge_left_alone(rule.as_ref(), screen.pixels());
        let limit = kept_limit.filter(|_| chooses_edges).unwrap_or_else(by_rule);
        let mut settings = if chooses_edges {
            let mut edges = defaults.searched_edges.to_vec();
            edges.retain(|&edge| edge < limit);
            edges.push(limit);
            settings_of(&self.path.among_edges(edges)?)?
        } else {
            settings_of(&self.path)?
        };
        if search {
            let size = |path: &ImagePath| path.output_size(screen.pixels());
            settings.retain(|path| size(path).long_edge() <= limit);
            settings.sort_by_key(|path| (size(path).area(), path.quality));
        }
        if settings.is_empty() {
            reject!(
                "the provider shrinks every setting that was listed; \
                 give a --max-edge of at most {limit}, or leave it out"
            );
        }
        Ok(Design { search, settings })
    }

    /// Whether the run goes on until its pick is confirmed.
    pub(super) fn confirms(&self, model: &ModelSpec, edition: Edition) -> bool {
        let is_usual_sweep = self.has_baseline && !self.path.limits_size();
        self.run.confirm || (self.confirms_unasked(model, edition) && !is_usual_sweep)
    }

    /// The embedded model is too slow for it. An examinee would remember a user's images.
    fn confirms_unasked(&self, model: &ModelSpec, edition: Edition) -> bool {
        let is_fit = model.is_hosted() || (model.is_examinee() && !self.has_screenfuls());
        edition.defaults.calibrate.searches
            && is_fit
            && (self.run.charts.is_none() || self.path.searches_edge)
            && self.shots.labels.is_empty()
            && self.measures(model).contains(&Measure::Reading)
    }

    fn check_search(&self, model: &ModelSpec) -> Result<()> {
        if !self.measures(model).contains(&Measure::Reading) {
            reject!(
                "--confirm and --max-edge auto go by what a model reads; \
                 give a --model, and leave reading in --measure"
            );
        }
        if self.baseline_edition.is_some() {
            reject!(
                "a search tries other settings each time, so it cannot be held to a --baseline; \
                 gate on the edge that it found, as in --max-edge 1024"
            );
        }
        Ok(())
    }
}
