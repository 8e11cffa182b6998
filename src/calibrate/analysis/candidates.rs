//! The settings that a run's search chooses among.

use optotype_base::geom::Size;

use super::sweep::swept_trials;
use crate::calibrate::rows::Run;

pub struct Candidates {
    /// Places in the setup, cheapest first.
    pub settings: Vec<usize>,
    /// How large each should deliver the screen. It only steers.
    pub px_per_pt: Vec<f64>,
    /// No larger image could reach the model.
    pub reach_the_largest: bool,
}

impl Candidates {
    /// `None` unless the run is a search, or a finished sweep that goes on with one.
    pub fn of(run: &Run) -> Option<Self> {
        let setup = &run.setup;
        let screen = setup.screen.pixels();
        let mut sizes: Vec<(usize, Size)> = Vec::new();
        if setup.search {
            let planned = setup.settings.iter().map(|path| path.output_size(screen));
            sizes.extend(planned.enumerate());
        } else if run.terms.confirm && swept_trials(run).iter().all(|&it| run.answer(it).is_some())
        {
            for (setting, path) in setup.settings.iter().enumerate() {
                let sent = run.images_of(setting).next()?.info.size;
                if path.allows(sent) && !is_shrunk(run, sent) {
                    sizes.push((setting, sent));
                }
            }
            sizes.sort_by_key(|&(setting, sent)| (sent.area(), setup.settings[setting].quality));
        }

        let (_, largest) = sizes.last()?;
        let [_, height_pt] = setup.screen.points();
        let px_per_pt = |(_, size): &(usize, Size)| f64::from(size.height) / height_pt;
        Some(Self {
            reach_the_largest: largest.long_edge() + 1 >= run.largest_edge,
            px_per_pt: sizes.iter().map(px_per_pt).collect(),
            settings: sizes.iter().map(|&(setting, _)| setting).collect(),
        })
    }
}

/// Whether the provider's rule says that it scales this image of the screen down.
pub fn is_shrunk(run: &Run, sent: Size) -> bool {
    let screen = run.setup.screen.pixels();
    run.largest_edge < screen.long_edge() && sent.long_edge() > run.largest_edge
}
