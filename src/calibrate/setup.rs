//! The setup that `calibrate`'s options come to in an edition.

use optotype_base::error::{Result, reject};
use optotype_chart::screen::Screen;
use optotype_chart::target::layout::LABELS;
use optotype_chart::target::{Layout, Spec};
use optotype_image::{Format, ImagePath};

use super::analysis::pending::is_complete;
use super::design::Design;
use super::options::CalibrateOptions;
use super::own::{SCREENSHOTS_AT_NEED, Subject};
use super::rows::loading::load_calibration;
use super::rows::{Measure, OwnPages, Question, Setup, SpecSummary, Terms, prompt_among_text};
use crate::device::pages::Charts;
use crate::device::spec::{Capture, DeviceSpec};
use crate::editions::Edition;
use crate::model::Caller;
use crate::model::spec::ModelSpec;
use crate::options::check_transport;
use crate::stack::camera::Camera;
use crate::stack::delivery::Delivery;
use crate::store::RunFolder;

/// However many readings an examinee has at a setting, it has one target of each kind.
const FEWEST_DEALT_TARGETS: usize = 3;

/// What a run keeps when it is resumed, though a new one would have it otherwise.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub edition: Edition,
    /// Of a search. The providers' rules, which limit it, change between releases.
    pub largest_edge: Option<u32>,
    /// What a user's pages once came to. They differ a little at each visit.
    pub pages: Option<KeptPages>,
    /// A run that began without those questions gains no call.
    pub may_ask_as_an_agent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct KeptPages {
    need_pt: f64,
    charts: usize,
}

impl Kept {
    pub fn of(stored: &Setup) -> Self {
        let largest = stored.settings.last().filter(|_| stored.search);
        Self {
            edition: stored.edition,
            largest_edge: largest.and_then(|path| path.max_edge),
            pages: stored.pages.as_ref().map(|_| KeptPages {
                need_pt: stored.need_pt,
                charts: stored.charts,
            }),
            may_ask_as_an_agent: stored.asks_as_an_agent,
        }
    }
}

impl CalibrateOptions {
    /// The setup that these options would have in a stored run's place.
    fn setup_like(&self, stored: &Setup, subject: &Subject) -> Result<Setup> {
        // A phone's or a server's screen is known only once it has been started.
        let own_screen = (!Camera::screen_is_ours(&stored.capture)).then_some(stored.screen);
        let mut setup = self.setup(Kept::of(stored), own_screen, subject)?;
        if self.draws_its_seed() {
            setup.seed = stored.seed;
        }
        Ok(setup)
    }

    /// An examinee may have met the usual seed. Labelled screenshots have no random strings.
    pub(super) fn draws_its_seed(&self) -> bool {
        self.is_for_examinee() && self.shots.labels.is_empty() && self.chart.seed.is_none()
    }

    /// That of the run which the command resumes, if it does.
    pub(super) fn resumed_setup(&self, subject: &Subject) -> Option<Setup> {
        let like = |stored: &Setup| self.setup_like(stored, subject);
        self.destination().resumed_setup(like)
    }

    pub(super) fn kept(&self, subject: &Subject) -> Kept {
        let Some(stored) = self.resumed_setup(subject) else {
            return Kept {
                edition: self.baseline_edition.unwrap_or_else(Edition::newest),
                largest_edge: None,
                pages: None,
                may_ask_as_an_agent: true,
            };
        };
        let mut kept = Kept::of(&stored);
        kept.pages = kept.pages.filter(|_| !self.measures_pages_again());
        kept
    }

    /// A run that has given its result is repeated to see whether its pages have changed. That
    /// cannot be told from strings that a browser drew, so only a baseline has those replaced.
    fn measures_pages_again(&self) -> bool {
        let Some(Ok(folder)) = self.run.out.as_deref().map(RunFolder::read) else {
            return false;
        };
        load_calibration(&folder).is_ok_and(|run| {
            let was_painted = run.images.values().any(|it| it.original.is_some());
            let has_ended = is_complete(&run) && !folder.owes_its_result;
            has_ended && !run.setup.is_dealt() && (was_painted || self.has_baseline)
        })
    }

    /// As it is written, for a command that names none.
    fn usual_screen(&self, edition: Edition) -> &'static str {
        let of_pages = edition.defaults.calibrate.pages_screen;
        let of_pages = of_pages.filter(|_| self.has_screenfuls());
        of_pages.unwrap_or(edition.defaults.screen)
    }

    pub(super) fn screen(&self, edition: Edition, subject: &Subject) -> Result<Screen> {
        match (subject, self.chart.screen()?) {
            (Subject::Pages(pages), _) => Ok(pages.screen),
            (_, Some(screen)) => Ok(screen),
            (_, None) => self.usual_screen(edition).parse(),
        }
    }

    /// `None` unless strings are put in a user's own text.
    fn need_of_pages(&self, kept: Kept, subject: &Subject) -> Option<f64> {
        let found = match subject {
            Subject::Pages(pages) => Some(pages.census.need_pt()),
            _ => None,
        };
        let given = self.chart.need_pt.map(to_tenths);
        let need_pt = given.or(kept.pages.map(|it| it.need_pt)).or(found);
        need_pt.filter(|_| self.has_screenfuls())
    }

    /// Beside a user's pages, we draw the charts ourselves.
    pub(super) fn device_for_charts(&self, edition: Edition) -> Result<DeviceSpec> {
        if !self.has_screenfuls() {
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
        let screen = real_screen.map_or_else(|| self.screen(edition, subject), Ok)?;
        let need_of_pages = self.need_of_pages(kept, subject);

        let device = self.device_for_charts(edition)?;
        let delivery = Delivery::of(&device, self.through.as_ref());
        let Design {
            search,
            mut settings,
        } = self.design(
            &model,
            &device,
            screen,
            edition,
            kept.largest_edge,
            need_of_pages,
        )?;
        delivery.check_placeholders()?;
        if model.is_examinee() {
            self.poorest_first(&mut settings, subject, screen);
        }

        let charts = self.charts(edition, search, subject)?;
        // A chart that does not fit is refused before anything is started.
        if !self.has_screenfuls() || self.through.is_some() {
            charts.chart(0, screen)?;
        }
        let spec = &charts.specs[0];
        let mut setup = Setup {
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
            need_pt: need_of_pages.unwrap_or(charts.need_pt),
            settings,
            questions: self.questions(spec, &model, edition)?,
            model,
            through: self.through.clone(),
            server: (delivery == Delivery::Server).then_some(device),
            pages: None,
            shots: None,
            asks_as_an_agent: false,
        };
        if self.has_screenfuls() {
            self.onto_pages(&mut setup, kept, subject);
        }
        if let Subject::Shots(shots) = subject {
            let drops_alpha = setup.settings.iter().any(|path| path.drops_alpha);
            let summary = shots.summary(self.points, drops_alpha);
            setup.charts = summary.images;
            setup.questions.clear();
            setup.shots = Some(summary);
        }
        setup.asks_as_an_agent = kept.may_ask_as_an_agent && can_ask_as_an_agent(&setup);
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

    /// What a run of charts becomes, for a user's pages or screenshots with no labels.
    fn onto_pages(&self, setup: &mut Setup, kept: Kept, subject: &Subject) {
        let measures = self.measures(&setup.model).to_vec();
        let sitting = setup.edition.defaults.calibrate.sitting;
        let sitting = sitting.filter(|_| setup.model.is_examinee() && self.run.charts.is_none());
        if !self.pages.is_empty() {
            setup.capture = Capture::Chromium;
        }
        if !setup.search && !measures.is_empty() && self.run.charts.is_none() {
            setup.charts = match (kept.pages, subject) {
                _ if sitting.is_some() => SCREENSHOTS_AT_NEED,
                // A search's 0 is no sweep's length.
                (Some(kept), _) if kept.charts > 0 => kept.charts,
                (_, Subject::Pages(pages)) => pages.usual_screenshots(setup.need_pt),
                _ => setup.charts,
            };
        }
        setup.questions.retain(|it| it.measure == Measure::Reading);
        let readings = setup.charts * setup.questions.len();
        let most_targets = sitting.map(|sitting| {
            let hand = sitting.questions / setup.settings.len();
            hand.saturating_sub(readings).max(FEWEST_DEALT_TARGETS)
        });
        let files = self
            .shots
            .unlabelled
            .iter()
            .map(|it| it.display().to_string());
        setup.pages = Some(OwnPages {
            addresses: self.pages.iter().cloned().chain(files).collect(),
            measures,
            points: self.points,
            most_targets,
        });
    }

    /// The order in which an examinee sees a user's own images. It sees no chart twice.
    fn poorest_first(&self, settings: &mut [ImagePath], subject: &Subject, screen: Screen) {
        let source = match subject {
            Subject::Shots(shots) => shots.largest().unwrap_or(screen.pixels()),
            _ if self.has_screenfuls() => screen.pixels(),
            _ => return,
        };
        settings.sort_by_key(|path| {
            let is_lossless = path.format == Format::Png;
            (path.output_size(source).area(), is_lossless, path.quality)
        });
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
            let usual = std::mem::replace(&mut charts.need_pt, pages.census.need_pt());
            if charts.chart(0, pages.screen).is_err() {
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

    pub(super) fn terms(&self, setup: &Setup) -> Result<Terms> {
        let prices = Caller::prices_for(&setup.model, self.cost.prices);
        self.cost.limits.check(prices)?;
        let named = self.chart.screen.as_deref();
        let screen_name = if self.shots.unlabelled.is_empty() {
            named.unwrap_or(self.usual_screen(setup.edition)).into()
        } else {
            setup.screen.to_string()
        };
        Ok(Terms {
            screen_name,
            need_is_gate: self.chart.need_pt.is_some(),
            confirm: self.confirms(&setup.model, setup.edition),
            rule: self.rule(&setup.model)?,
            prices,
            keep_images: self.run.keep_images,
        })
    }

    /// What is asked of each image.
    fn questions(&self, spec: &Spec, model: &ModelSpec, edition: Edition) -> Result<Vec<Question>> {
        let measures = self.measures(model);
        let mut questions = Vec::new();
        if measures.contains(&Measure::Reading) {
            questions.push(reading_question(
                spec,
                model,
                edition,
                self.has_screenfuls(),
            )?);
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

/// The questions test a server, which an embedded model and an examinee lack. Only a chart's
/// strings tell which image was seen.
fn can_ask_as_an_agent(setup: &Setup) -> bool {
    let mut questions = setup.questions.iter();
    setup.model.is_hosted() && questions.any(|it| it.measure == Measure::Reading)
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

fn reading_question(
    spec: &Spec,
    model: &ModelSpec,
    edition: Edition,
    is_of_pages: bool,
) -> Result<Question> {
    let words = edition.questions;
    let mut prompt: String = match prompt_among_text(model, edition) {
        Some(on_page) if is_of_pages => on_page.into(),
        _ if spec.characters.iter().all(char::is_ascii_digit) => words.read_numbers.into(),
        _ => (words.read_strings).fill(&[("length", &spec.length.to_string())]),
    };
    // The embedded models guess unasked, and the smaller stops after one line if it is told to.
    if model.is_hosted() || model.is_examinee() {
        prompt.extend(words.when_unsure);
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
