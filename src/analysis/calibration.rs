//! A `calibrate` run, summed up setting by setting.

use std::collections::BTreeSet;

use optotype_base::finding::Finding;
use optotype_chart::screen::Screen;
use serde::Serialize;

use crate::analysis::findings;
pub use crate::analysis::provider_rule::ProviderRule;
use crate::analysis::reading::Reading;
pub use crate::analysis::setting::Setting;
use crate::schema::calibration::Run;
use crate::schema::command::CommandLine;
use crate::schema::device::Capture;
use crate::schema::model::ModelSpec;

#[derive(Serialize)]
pub struct Calibration {
    /// The max edge of the cheapest setting that meets the need.
    pub recommended: Option<u32>,
    /// That setting's place in `settings`, which also names it when the size rule is not a max
    /// edge.
    pub recommended_setting: Option<usize>,
    pub provisional: bool,
    pub charts_to_settle: Option<usize>,
    pub need_pt: f64,
    pub screen: Screen,
    pub capture: Capture,
    pub through: Option<CommandLine>,
    pub browser: Option<String>,
    pub spec: String,
    pub font: String,
    pub seed: u64,
    pub charts: usize,
    pub model: ModelSpec,
    /// The models that really answered.
    pub answered_by: BTreeSet<String>,
    pub weights: Option<String>,
    pub provider_rule: Option<ProviderRule>,
    pub complete: bool,
    pub settings: Vec<Setting>,
    pub findings: Vec<Finding>,
}

impl Calibration {
    pub fn of(run: &Run) -> Self {
        let setup = &run.setup;
        let complete = run.is_complete();
        let settings: Vec<Setting> = (0..setup.settings.len())
            .filter_map(|index| Setting::of(run, index))
            .collect();
        let place = cheapest_that_meets(&settings, setup.need_pt);
        let recommended = place.map(|place| &settings[place]);
        let unsettled: Option<&Reading> = recommended
            .and_then(|setting| setting.reading.as_ref())
            .filter(|reading| !reading.surely_meets(setup.need_pt));
        let answered_by = models_that_answered(run);
        let provider_rule = run
            .terms
            .rule
            .as_ref()
            .map(|rule| ProviderRule::of(rule, setup.screen.pixels()));

        let mut findings = Vec::new();
        findings.extend(findings::unfinished(run));
        findings.extend(findings::need(run, &settings, recommended));
        findings.extend(findings::mixed_models(&answered_by));
        findings.extend(findings::by_setting(run, &settings, provider_rule.as_ref()));
        Self {
            recommended: recommended.and_then(|setting| setting.path.max_edge),
            recommended_setting: place,
            provisional: unsettled.is_some() || (recommended.is_some() && !complete),
            charts_to_settle: unsettled.and_then(|reading| reading.charts_to_settle),
            need_pt: setup.need_pt,
            screen: setup.screen,
            capture: setup.capture.clone(),
            through: setup.through.clone(),
            browser: run.browser.clone(),
            spec: setup.spec.name.clone(),
            font: setup.spec.font.clone(),
            seed: setup.seed,
            charts: setup.charts,
            model: setup.model.clone(),
            answered_by,
            weights: run.weights.clone(),
            provider_rule,
            complete,
            settings,
            findings,
        }
    }
}

fn models_that_answered(run: &Run) -> BTreeSet<String> {
    run.trials
        .values()
        .filter_map(|row| row.reply.as_ref()?.model.clone())
        .collect()
}

/// Its place among the settings.
fn cheapest_that_meets(settings: &[Setting], need_pt: f64) -> Option<usize> {
    // Tokens are what is paid for, but they can rank the settings only if all of them report some.
    let by_tokens = settings
        .iter()
        .all(|setting| setting.calls.input_tokens.is_some());
    (0..settings.len())
        .filter(|&place| meets(&settings[place], need_pt))
        .min_by_key(|&place| Cost::of(&settings[place], by_tokens))
}

fn meets(setting: &Setting, need_pt: f64) -> bool {
    // A setting that was not honoured has been read at another size than the one it names.
    let was_honoured = setting.path.allows(setting.sent);
    let reading = setting.reading.as_ref();
    was_honoured && reading.is_some_and(|reading| reading.meets(need_pt))
}

/// Each field breaks a tie in the one before.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    tokens: u64,
    pixels: u64,
    bytes: u64,
}

impl Cost {
    fn of(setting: &Setting, by_tokens: bool) -> Self {
        let tokens = match setting.calls.input_tokens {
            Some(tokens) if by_tokens => tokens.round() as u64,
            _ => 0,
        };
        Self {
            tokens,
            pixels: setting.sent.area(),
            bytes: setting.bytes as u64,
        }
    }
}
