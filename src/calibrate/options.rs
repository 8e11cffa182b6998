//! What `calibrate` is told.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use optotype_base::error::Result;

use super::own::ShotChoice;
use super::rows::Measure;
use super::rows::item::PointForm;
use crate::device::DeviceAccess;
use crate::device::command_line::CommandLine;
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;
use crate::model::Transport;
use crate::model::provider::Rule;
use crate::model::spec::{ModelName, ModelSpec};
use crate::options::{ChartChoice, CostOptions, ModelChoice, PathChoice};
use crate::store::destination::Destination;

type Count = RangedU64ValueParser<usize>;

#[derive(Args, Clone)]
pub struct RunFlags {
    /// Ask this many charts at each setting, and no more [default: go on until the pick is
    /// confirmed; 3 for the embedded model, or 10 or more with --pages]
    #[arg(long, value_parser = Count::new().range(1..=500), value_name = "N")]
    pub charts: Option<usize>,
    /// Search until a setting is confirmed, as is the default for all but the embedded model
    #[arg(long)]
    pub confirm: bool,
    /// reading, pointing, and with --pages also states and boxes
    /// [default: all of them, but the embedded model does not point]
    #[arg(long, value_delimiter = ',')]
    pub measure: Vec<Measure>,
    /// Markers to ask for in one call; use 1 for a model that gives one action a reply
    /// [default: 18]
    #[arg(long, value_parser = Count::new().range(1..=18), value_name = "N")]
    pub markers_per_call: Option<usize>,
    /// The run folder; the same run resumes there, and another is refused
    /// [default: under runs/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Show calls, tokens and cost, with no key and no request
    #[arg(long)]
    pub dry_run: bool,
    /// The screenshots that your agent sends in each request, for the cost of 1,000 steps
    /// [default: 3]
    #[arg(long, value_parser = Count::new().range(1..=65535), value_name = "N")]
    pub keep_images: Option<usize>,
    /// Calls in flight at once [default: 4; 1 with --base-url]
    #[arg(long, value_parser = Count::new().range(1..=256), value_name = "N")]
    pub concurrency: Option<usize>,
    /// The provider rule to predict with, if the model's name does not choose the right one
    #[arg(long, value_name = "NAME")]
    pub provider_rule: Option<String>,
}

pub struct CalibrateOptions {
    pub run: RunFlags,
    /// Files or addresses, to be measured in place of charts.
    pub pages: Vec<String>,
    pub shots: ShotChoice,
    /// For the clicks on those.
    pub points: PointForm,
    pub chart: ChartChoice,
    pub device: DeviceSpec,
    pub path: PathChoice,
    pub through: Option<CommandLine>,
    pub model: ModelChoice,
    /// The result is saved as a baseline, or held to one.
    pub has_baseline: bool,
    /// That of the saved result that this one will be held to, if any.
    pub baseline_edition: Option<Edition>,
    pub access: DeviceAccess,
    pub transport: Transport,
    pub cost: CostOptions,
}

impl CalibrateOptions {
    /// Strings are to be put in the user's own text: on pages, or in screenshots with no labels.
    pub(super) fn has_screenfuls(&self) -> bool {
        !self.pages.is_empty() || !self.shots.unlabelled.is_empty()
    }

    pub(super) fn is_for_examinee(&self) -> bool {
        matches!(self.model.name, Some(ModelName::Examinee(_)))
    }

    pub(super) fn destination(&self) -> Destination {
        Destination::new(self.run.out.as_deref(), "calibrate")
    }

    pub(super) fn rule(&self, model: &ModelSpec) -> Result<Option<Rule>> {
        match &self.run.provider_rule {
            Some(name) => self.cost.providers.named(name).map(Some),
            None => self.cost.providers.for_model(model),
        }
    }

    pub(super) fn measures(&self, model: &ModelSpec) -> &[Measure] {
        use Measure::{Boxes, Pointing, Reading, States};
        let has_pages = !self.pages.is_empty();
        let can_point = model.is_hosted() || model.is_examinee();
        match &self.run.measure[..] {
            _ if model.name == ModelName::None => &[],
            [] if !self.shots.unlabelled.is_empty() => &[Reading],
            [] if can_point && has_pages => &[Reading, Pointing, States, Boxes],
            [] if can_point => &[Reading, Pointing],
            [] if has_pages => &[Reading, States, Boxes],
            [] => &[Reading],
            chosen => chosen,
        }
    }
}
