//! A `calibrate` run, summed up setting by setting.

pub mod candidates;
pub mod ceiling;
pub mod conversation;
pub mod hits;
mod page_search;
pub mod pending;
pub mod pixel_cap;
pub mod pointing;
pub mod provider_rule;
#[cfg(test)]
mod published_charts;
pub mod recommendation;
pub mod replies;
pub mod search;
pub mod setting;
pub mod steps;
mod sweep;
mod text_read;
mod walk;

use std::collections::BTreeSet;

use optotype_base::finding::{Finding, Severity};
use optotype_chart::screen::Screen;
use optotype_stats::sweep::Grounds;
use serde::Serialize;

use self::ceiling::Ceiling;
use self::conversation::{Conversation, Verdicts};
use self::pending::{has_every_trial, is_complete};
pub use self::provider_rule::ProviderRule;
use self::recommendation::{Basis, Certificate, Recommendation};
use self::search::{Course, SearchSummary};
pub use self::setting::Setting;
use self::setting::TextRead;
use super::findings;
use super::rows::census::Census;
use super::rows::{OwnShots, Run};
use crate::device::command_line::CommandLine;
use crate::device::spec::Capture;
use crate::editions::Edition;
use crate::model::spec::ModelSpec;

pub const UNNAMED_EXAMINEE: &str = "an examinee";

#[derive(Serialize)]
pub struct Calibration {
    /// The max edge of the cheapest setting that meets the need.
    pub recommended: Option<u32>,
    /// That setting's place in `settings`, which also names it when the size rule is not a max
    /// edge.
    pub recommended_setting: Option<usize>,
    pub basis: Option<Basis>,
    /// A model read the charts, and no setting has been confirmed or found to be its best.
    pub provisional: bool,
    pub certified: Option<Certificate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ceilings: Vec<Ceiling>,
    #[serde(skip)]
    pub grounds: Option<Grounds>,
    /// `None` for a sweep that did not go on.
    pub search: Option<SearchSummary>,
    pub edition: Edition,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<Census>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shots: Option<OwnShots>,
    /// `None` if the run does not ask as an agent would, or has not come to that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<Verdicts>,
    pub settings: Vec<Setting>,
    pub findings: Vec<Finding>,
}

impl Calibration {
    pub fn of(run: &Run) -> Self {
        let setup = &run.setup;
        let complete = is_complete(run);
        let mut settings: Vec<Setting> = (0..setup.settings.len())
            .filter_map(|index| Setting::of(run, index))
            .collect();
        for place in 0..settings.len() {
            settings[place].text_read = TextRead::of(run, &settings[place], &settings);
        }
        let course = Course::of(run);
        let same_reply = findings::same_reply(run);
        let misplaced_clicks = findings::misplaced_clicks(run, &settings);
        let is_avoided = |it: &Finding| {
            it.code == findings::LargeImagesShrunk::CODE && it.severity == Severity::Note
        };
        let clicks_count = misplaced_clicks.as_ref().is_none_or(is_avoided);
        let conversation = Conversation::of(run).filter(|_| has_every_trial(run));
        let conversation = conversation.map(|it| it.verdicts);
        let recommendation = match &course {
            _ if same_reply.is_some() => None,
            Some(course) => Recommendation::of_search(&settings, course),
            None if setup.shots.is_none() => Recommendation::of_sweep(&settings, run),
            None => Recommendation::of_shots(&settings, setup).filter(|_| clicks_count),
        };
        let too_little_text =
            recommendation.and_then(|it| findings::too_little_text(run, settings[it.place].index));
        let recommendation = recommendation.filter(|_| too_little_text.is_none());
        let recommended = recommendation.map(|chosen| &settings[chosen.place]);
        let certified = recommendation.and_then(Recommendation::certificate);
        let with_a_pick = course.as_ref().filter(|_| recommendation.is_some());
        let ceilings = with_a_pick.map_or(Vec::new(), |course| Ceiling::all_of(course, setup));
        let grounds = recommendation.map(|chosen| chosen.grounds);
        let search = course.map(|course| course.summary(setup));
        let replies = run.trials.values().filter_map(|row| row.reply.as_ref());
        let answered_by = replies.filter_map(|reply| reply.model.clone()).collect();
        let provider_rule = run
            .terms
            .rule
            .as_ref()
            .map(|rule| ProviderRule::of(rule, setup.screen.pixels()));

        let mut findings = Vec::new();
        findings.extend(findings::unfinished(run));
        // Replies that ignore the image say nothing of how the model reads or points.
        let replies_count = same_reply.is_none();
        findings.extend(same_reply);
        if replies_count {
            let of_need = || findings::need(run, &settings, recommended, search.as_ref());
            findings.extend(too_little_text.or_else(of_need));
            findings.extend(findings::of_ceilings(run, &ceilings));
        }
        findings.extend(misplaced_clicks);
        findings.extend(conversation.as_ref().and_then(findings::of_conversation));
        findings.extend(findings::of_pages(run, &settings));
        findings.extend(findings::lost_to_transparency(run));
        findings.extend(findings::mixed_models(&answered_by));
        // The user did not ask for the other edges of a search, and some were meant to be too small.
        let chose_its_edges = setup.search && setup.edition.defaults.calibrate.searches;
        let only_the_pick = recommended
            .filter(|_| chose_its_edges)
            .map(std::slice::from_ref);
        findings.extend(findings::by_setting(
            run,
            only_the_pick.unwrap_or(&settings),
            provider_rule.as_ref(),
            replies_count,
        ));
        let was_read = settings
            .iter()
            .any(|setting| setting.reading.is_some() || setting.shots.is_some());

        Self {
            recommended: recommended.and_then(|setting| setting.path.max_edge),
            recommended_setting: recommendation.map(|chosen| chosen.place),
            basis: recommendation.map(|chosen| chosen.basis),
            provisional: was_read && certified.is_none() && grounds != Some(Grounds::Ceiling),
            certified,
            ceilings,
            grounds,
            search,
            edition: setup.edition,
            need_pt: setup.need_pt,
            screen: setup.screen,
            capture: setup.capture.clone(),
            through: setup.through.clone(),
            browser: run.browser.clone(),
            spec: setup.spec.name.clone(),
            font: setup.spec.font.clone(),
            seed: setup.seed,
            charts: run.charts(),
            model: setup.model.clone(),
            answered_by,
            weights: run.weights.clone(),
            provider_rule,
            complete,
            pages: run.census.clone(),
            shots: setup.shots.clone(),
            conversation,
            settings,
            findings,
        }
    }

    /// Of text sizes: `pt`, or `px` for screenshots of an unknown screen.
    pub fn unit(&self) -> &'static str {
        self.pages.as_ref().map_or("pt", Census::unit)
    }

    /// As in `12 pt`.
    pub fn need(&self) -> String {
        format!("{} {}", self.need_pt, self.unit())
    }

    /// The models that really answered, or else the one that was named.
    pub fn readers(&self) -> String {
        if self.answered_by.is_empty() && self.model.is_examinee() {
            return UNNAMED_EXAMINEE.into();
        }
        if self.answered_by.is_empty() {
            return self.model.name.to_string();
        }
        Vec::from_iter(self.answered_by.iter().cloned()).join(", ")
    }
}
