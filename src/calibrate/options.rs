//! What `calibrate` is told, and the setup that this comes to in an edition.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;
use optotype_chart::target::layout::LABELS;
use optotype_chart::target::{Layout, Spec};
use optotype_image::{Format, ImagePath};

use super::design::Design;
use super::own::{Pages, ShotChoice, Shots, Subject};
use super::rows::item::PointForm;
use super::rows::{Measure, OwnPages, Question, Setup, SpecSummary, Terms};
use crate::device::DeviceAccess;
use crate::device::command_line::CommandLine;
use crate::device::pages::Charts;
use crate::device::spec::{Capture, DeviceSpec};
use crate::editions::Edition;
use crate::model::provider::Rule;
use crate::model::spec::{ModelName, ModelSpec};
use crate::model::{Caller, Transport};
use crate::options::{ChartChoice, CostOptions, ModelChoice, PathChoice, check_transport};
use crate::stack::camera::Camera;
use crate::stack::delivery::Delivery;
use crate::stack::pointing::Convention;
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

/// What a run keeps when it is resumed, though a new one would have it otherwise.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub edition: Edition,
    /// Of a search. The providers' rules, which limit it, change between releases.
    pub largest_edge: Option<u32>,
}

impl Kept {
    pub fn of(stored: &Setup) -> Self {
        let largest = stored.settings.last().filter(|_| stored.search);
        Self {
            edition: stored.edition,
            largest_edge: largest.and_then(|path| path.max_edge),
        }
    }
}

impl CalibrateOptions {
    /// The setup that these options would have in a stored run's place.
    pub(super) fn setup_like(&self, stored: &Setup, subject: &Subject) -> Result<Setup> {
        // A phone's or a server's screen is known only once it has been started.
        let own_screen = (!Camera::screen_is_ours(&stored.capture)).then_some(stored.screen);
        self.setup(Kept::of(stored), own_screen, subject)
    }

    pub(super) fn kept(&self, subject: &Subject) -> Kept {
        let resumed = self
            .destination()
            .resumed_setup(|stored| self.setup_like(stored, subject));
        let anew = Kept {
            edition: self.baseline_edition.unwrap_or_else(Edition::newest),
            largest_edge: None,
        };
        resumed.as_ref().map_or(anew, Kept::of)
    }

    /// Loads every page or reads every label, so that what is wrong with them shows at once.
    /// Flags that cannot work together are refused first, since pages are slow to load.
    pub(super) fn subject(&self) -> Result<Subject> {
        let has_pages = !self.pages.is_empty();
        let has_shots = !self.shots.labels.is_empty();
        let is_of_pages = |measure: &Measure| matches!(measure, Measure::States | Measure::Boxes);
        if !has_pages && self.run.measure.iter().any(is_of_pages) {
            reject!("states and boxes are measured on your own pages; give --pages");
        }
        if has_shots && (self.path.searches_edge || self.run.confirm) {
            reject!(
                "a search goes by what a model reads, and --shots has only clicks; \
                 list the edges, as in --max-edge 1024,1536"
            );
        }
        if self.points.convention == Convention::Ambiguous {
            reject!("--convention is pixels, 0-1000, 0-100 or 0-1");
        }
        let is_ours = |capture: &Capture| matches!(capture, Capture::Render | Capture::Chromium);
        if has_pages && !self.device.capture.as_ref().is_none_or(is_ours) {
            reject!("--pages are shown in our own Chromium; remove --capture, and give --screen");
        }

        let edition = Edition::newest();
        if has_pages && self.is_for_examinee() && (self.path.searches_edge || self.run.confirm) {
            reject!(
                "a search goes from sharper images to coarser ones, and an examinee would \
                 remember your pages; list the edges, as in --max-edge 512,768,1024"
            );
        }
        if has_shots {
            let seed = self.chart.seed.unwrap_or(edition.defaults.calibrate.seed);
            return Shots::read(&self.shots, seed, self.is_for_examinee()).map(Subject::Shots);
        }
        if !has_pages {
            return Ok(Subject::Charts);
        }
        let screen = self.chart.screen()?.unwrap_or(edition.default_screen());
        let pages = Pages::survey(&self.pages, screen, &self.access, edition)?;
        Ok(Subject::Pages(Box::new(pages)))
    }

    fn is_for_examinee(&self) -> bool {
        matches!(self.model.name, Some(ModelName::Examinee(_)))
    }

    pub(super) fn destination(&self) -> Destination {
        Destination::new(self.run.out.as_deref(), "calibrate")
    }

    /// Beside a user's pages, we draw the charts ourselves.
    pub(super) fn device_for_charts(&self, edition: Edition) -> Result<DeviceSpec> {
        if self.pages.is_empty() {
            self.device.for_charts(edition)
        } else {
            DeviceSpec::default().for_charts(edition)
        }
    }

    /// `real_screen` is the device's own, once that is known.
    pub(super) fn setup(
        &self,
        kept: Kept,
        real_screen: Option<Screen>,
        subject: &Subject,
    ) -> Result<Setup> {
        let edition = kept.edition;
        let defaults = edition.defaults.calibrate;
        let model = self.model.spec(edition)?;
        check_transport(&self.transport, &[&model])?;
        let screen = real_screen
            .or(self.chart.screen()?)
            .unwrap_or(edition.default_screen());

        let device = self.device_for_charts(edition)?;
        let delivery = Delivery::of(&device, self.through.as_ref());
        let Design {
            search,
            mut settings,
        } = self.design(&model, &device, screen, edition, kept.largest_edge)?;
        delivery.check_placeholders()?;
        if model.is_examinee() {
            poorest_first(&mut settings, subject, screen);
        }

        let charts = self.charts(edition, search, subject)?;
        // A chart that does not fit is refused before anything is started.
        charts.chart(0, screen)?;
        let spec = &charts.specs[0];
        let setup = Setup {
            edition,
            screen,
            spec: summary_of(spec),
            capture: device.capture(),
            seed: charts.seed,
            charts: if search {
                0
            } else {
                self.run.charts.unwrap_or(defaults.charts)
            },
            search,
            need_pt: charts.need_pt,
            settings,
            questions: self.questions(spec, &model, edition)?,
            model,
            through: self.through.clone(),
            server: (delivery == Delivery::Server).then_some(device),
            pages: None,
            shots: None,
        };
        let setup = self.about(subject, setup);
        let settings = setup.settings.len();
        if let Some(shots) = &setup.shots
            && setup.is_dealt()
            && shots.items < settings
        {
            reject!(
                "an examinee is asked each target at one setting only, and {settings} settings \
                 are more than the labels' different targets, {}; give more labels or fewer settings",
                shots.items
            );
        }
        Ok(setup)
    }

    /// What a run of charts becomes, for a user's own images.
    fn about(&self, subject: &Subject, mut setup: Setup) -> Setup {
        match subject {
            Subject::Charts => {}
            Subject::Pages(pages) => {
                let measures = self.measures(&setup.model).to_vec();
                setup.capture = Capture::Chromium;
                setup.need_pt = self.chart.need_pt.map_or(pages.need_pt(), to_tenths);
                if !setup.search && !measures.is_empty() {
                    setup.charts = self
                        .run
                        .charts
                        .unwrap_or(pages.usual_screenshots(setup.need_pt));
                }
                setup
                    .questions
                    .retain(|question| question.measure == Measure::Reading);
                setup.pages = Some(OwnPages {
                    addresses: self.pages.clone(),
                    measures,
                    points: self.points,
                });
            }
            Subject::Shots(shots) => {
                let drops_alpha = setup.settings.iter().any(|path| path.drops_alpha);
                let summary = shots.summary(self.points, drops_alpha);
                setup.charts = summary.images;
                setup.questions.clear();
                setup.shots = Some(summary);
            }
        }
        setup
    }

    pub(super) fn charts(
        &self,
        edition: Edition,
        for_search: bool,
        subject: &Subject,
    ) -> Result<Charts> {
        let mut charts = self.chart.charts(edition)?;
        if let (Subject::Pages(pages), None) = (subject, self.chart.need_pt) {
            // Pages whose text is all large leave the chart beside them its usual need.
            let usual = std::mem::replace(&mut charts.need_pt, pages.need_pt());
            let screen = self.chart.screen()?.unwrap_or(edition.default_screen());
            if charts.chart(0, screen).is_err() {
                charts.need_pt = usual;
            }
        }
        let is_examined = self.is_for_examinee() && matches!(subject, Subject::Charts);
        charts.layout = match (for_search, is_examined) {
            (false, false) => charts.layout,
            (true, false) => Layout::AllAtNeed,
            (false, true) => Layout::ShuffledOverUnreadable,
            (true, true) => Layout::AtNeedOverUnreadable,
        };
        Ok(charts)
    }

    pub(super) fn rule(&self, model: &ModelSpec) -> Result<Option<Rule>> {
        match &self.run.provider_rule {
            Some(name) => self.cost.providers.named(name).map(Some),
            None => self.cost.providers.for_model(model),
        }
    }

    pub(super) fn terms(&self, setup: &Setup) -> Result<Terms> {
        let prices = Caller::prices_for(&setup.model, self.cost.prices);
        self.cost.limits.check(prices)?;
        let default_screen = setup.edition.defaults.screen;
        Ok(Terms {
            screen_name: self.chart.screen.clone().unwrap_or(default_screen.into()),
            need_is_gate: self.chart.need_pt.is_some(),
            confirm: self.confirms(&setup.model, setup.edition),
            rule: self.rule(&setup.model)?,
            prices,
            keep_images: self.run.keep_images,
        })
    }

    pub(super) fn measures(&self, model: &ModelSpec) -> &[Measure] {
        use Measure::{Boxes, Pointing, Reading, States};
        let has_pages = !self.pages.is_empty();
        let can_point = model.is_hosted() || model.is_examinee();
        match &self.run.measure[..] {
            _ if model.name == ModelName::None => &[],
            [] if can_point && has_pages => &[Reading, Pointing, States, Boxes],
            [] if can_point => &[Reading, Pointing],
            [] if has_pages => &[Reading, States, Boxes],
            [] => &[Reading],
            chosen => chosen,
        }
    }

    /// What is asked of each image.
    fn questions(&self, spec: &Spec, model: &ModelSpec, edition: Edition) -> Result<Vec<Question>> {
        let measures = self.measures(model);
        let mut questions = Vec::new();
        if measures.contains(&Measure::Reading) {
            questions.push(reading_question(spec, model, edition)?);
        }
        if measures.contains(&Measure::Pointing) {
            let usual = edition.defaults.calibrate.markers_per_call;
            let labels: Vec<String> = LABELS.chars().map(String::from).collect();
            for asked in labels.chunks(self.run.markers_per_call.unwrap_or(usual)) {
                questions.push(pointing_question(asked, edition));
            }
        }
        Ok(questions)
    }
}

/// The order in which an examinee sees a user's own images. It sees no chart twice.
fn poorest_first(settings: &mut [ImagePath], subject: &Subject, screen: Screen) {
    let source = match subject {
        Subject::Charts => return,
        Subject::Pages(_) => screen.pixels(),
        Subject::Shots(shots) => shots.largest().unwrap_or(screen.pixels()),
    };
    settings.sort_by_key(|path| {
        let is_lossless = path.format == Format::Png;
        (path.output_size(source).area(), is_lossless, path.quality)
    });
}

fn to_tenths(pt: f64) -> f64 {
    (pt * 10.0).round() / 10.0
}

fn summary_of(spec: &Spec) -> SpecSummary {
    SpecSummary {
        name: spec.name.clone(),
        id: format!("{:06x}", spec.id),
        font: spec.font_name.clone(),
        characters: spec.characters.iter().collect(),
    }
}

fn reading_question(spec: &Spec, model: &ModelSpec, edition: Edition) -> Result<Question> {
    let mut prompt: String = if spec.characters.iter().all(char::is_ascii_digit) {
        edition.questions.read_numbers.into()
    } else {
        edition
            .questions
            .read_strings
            .fill(&[("length", &spec.length.to_string())])
    };
    // The embedded models guess unasked, and the smaller stops after one line if it is told to.
    if model.is_hosted() || model.is_examinee() {
        prompt.extend(edition.questions.when_unsure);
    }
    let mut question = Question::new(Measure::Reading, prompt);
    if edition.pools_alike_glyphs {
        question.alike = spec.drawn_alike()?;
    }
    Ok(question)
}

fn pointing_question(labels: &[String], edition: Edition) -> Question {
    Question {
        measure: Measure::Pointing,
        prompt: edition
            .questions
            .point
            .fill(&[("labels", &labels.join(", "))]),
        labels: labels.to_vec(),
        alike: Vec::new(),
    }
}
