//! What a run would send and cost, worked out without a request.

use optotype_base::geom::Size;
use optotype_image::ImagePath;
use optotype_stats::search::{Goal, calls_to_expect};
use serde::Serialize;

use super::analysis::conversation::{MOST_PROBES, layouts_asked};
use super::analysis::pending::{POINTED_CHARTS, ROUNDS_A_POINTED_CHART};
use super::analysis::search::goal_of;
use super::analysis::steps::StepCost;
use super::own::{Pages, Shots, Subject};
use super::rows::census::Census;
use super::rows::turn::{Hand, Turn};
use super::rows::{Measure, Setup, Terms};
use crate::model::cost::Limits;
use crate::model::estimate::Estimate;
use crate::model::provider::Prediction;
use crate::model::spec::ModelName;
use crate::model::volume::{Volume, predict_image, text_tokens};
use crate::render::words::{count, dollars, thousands};

/// A question about one thing on a page.
const ITEM_PROMPT_TOKENS: u64 = 45;
/// Replies with no thinking: a dozen strings, or one JSON object for each marker.
const READING_REPLY_TOKENS: u64 = 60;
const TOKENS_PER_MARKER: u64 = 20;
/// Of a question with a history: its own words, the turns, and a reading prompt.
const PROBE_PROMPT_TOKENS: u64 = 120;
/// Clicks that miss at a search's pick are asked again at up to this many larger edges.
const MORE_CLICKED_EDGES: usize = 5;

#[derive(Serialize)]
pub struct DryRun {
    pub dry_run: bool,
    /// At the most, every reply uses its whole token cap.
    #[serde(flatten)]
    pub estimate: Estimate,
    #[serde(skip)]
    most: Volume,
    /// `None` when no rule is known, and image tokens are a rough guess.
    pub provider_rule: Option<String>,
    pub largest_untouched: Option<Size>,
    /// `None` for labelled screenshots.
    pub need_pt: Option<f64>,
    pub pages: Option<Census>,
    pub settings: Vec<PlannedSetting>,
}

#[derive(Serialize)]
pub struct PlannedSetting {
    #[serde(flatten)]
    pub path: ImagePath,
    /// For labelled screenshots, this and the prediction are of the first.
    pub sent: Size,
    pub predicted: Prediction,
    /// The em size at which the needed text reaches the model, after any shrinking by its provider.
    pub need_px: Option<f64>,
    pub per_1000_steps: StepCost,
}

/// So many rounds of questions about a user's pages, at one setting.
fn items_volume(rounds: usize, setting: &PlannedSetting, setup: &Setup, pages: &Pages) -> Volume {
    item_volume(setting).times(pages.items_in(rounds, setup).len())
}

fn item_volume(setting: &PlannedSetting) -> Volume {
    Volume::of_call(
        setting.predicted.tokens + ITEM_PROMPT_TOKENS,
        TOKENS_PER_MARKER,
    )
}

/// The most that a run of pages sends, if each setting has this hand.
fn dealt_volume(hands: &[Hand], settings: &[PlannedSetting], setup: &Setup) -> Volume {
    let mut volume = Volume::default();
    for (hand, setting) in hands.iter().zip(settings) {
        let targets = hand.iter().filter(|it| matches!(it, Turn::Target(_)));
        volume += charts_volume(setup.charts, 0, setting, setup);
        volume += item_volume(setting).times(targets.count());
    }
    volume
}

/// The least, the usual and the most that a run of charts or pages sends.
fn volumes(
    settings: &[PlannedSetting],
    setup: &Setup,
    terms: &Terms,
    pages: Option<&Pages>,
) -> [Volume; 3] {
    let mut volumes = [Volume::default(); 3];
    if setup.search || terms.confirm {
        volumes = search_volumes(settings, setup, goal_of(terms));
    }
    for volume in &mut volumes {
        for setting in settings {
            *volume += charts_volume(setup.charts, setup.charts, setting, setup);
        }
    }
    for (volume, probes) in volumes
        .iter_mut()
        .zip(probe_volumes(settings, setup, terms))
    {
        *volume += probes;
    }
    let [least, mut usual, mut most] = volumes;
    match pages {
        Some(pages) if setup.search => {
            let rounds = POINTED_CHARTS * ROUNDS_A_POINTED_CHART;
            usual += items_volume(rounds, &settings[settings.len() / 2], setup, pages);
            let largest = &settings[settings.len() - 1];
            most += items_volume(rounds, largest, setup, pages);
            let mut clicks = pages.items_in(rounds, setup);
            clicks.retain(|&measure| measure == Measure::Pointing);
            if !clicks.is_empty() {
                most += item_volume(largest).times(MORE_CLICKED_EDGES * clicks.len());
                most += charts_volume(MORE_CLICKED_EDGES * POINTED_CHARTS, 0, largest, setup);
            }
        }
        Some(pages) => {
            for setting in settings {
                let items = items_volume(setup.charts, setting, setup, pages);
                usual += items;
                most += items;
            }
        }
        None => {}
    }
    [least, usual, most]
}

/// The least, the usual and the most that asking as an agent would takes. It needs two charts.
fn probe_volumes(settings: &[PlannedSetting], setup: &Setup, terms: &Terms) -> [Volume; 3] {
    if !setup.asks_as_an_agent || (setup.charts == 1 && !terms.confirm) {
        return [Volume::default(); 3];
    }
    let mut tokens = Vec::from_iter(settings.iter().map(|it| it.predicted.tokens));
    tokens.sort_unstable();
    let probe = |image_tokens: u64| {
        let reply = (2 * READING_REPLY_TOKENS).min(setup.model.max_tokens().into());
        Volume::of_call(2 * image_tokens + PROBE_PROMPT_TOKENS, reply)
    };
    [
        Volume::default(),
        probe(tokens[tokens.len() / 2]).times(layouts_asked(terms).len()),
        probe(tokens[tokens.len() - 1]).times(MOST_PROBES),
    ]
}

fn shots_volume(shots: &Shots, hands: Option<&[Hand]>, setup: &Setup, terms: &Terms) -> Volume {
    let mut volume = Volume::default();
    let Some(points) = setup
        .point_form()
        .filter(|_| setup.model.name != ModelName::None)
    else {
        return volume;
    };
    for (setting, path) in setup.settings.iter().enumerate() {
        let hand = hands.map(|hands| &hands[setting]);
        for (size, length) in shots.questions(hand, points, setup.edition) {
            let image = predict_image(path.output_size(size), terms.rule.as_ref());
            volume += Volume::of_call(image.tokens + text_tokens(length), TOKENS_PER_MARKER);
        }
    }
    volume
}

/// What it takes to read so many charts at one setting, and to point on so many.
fn charts_volume(read: usize, pointed: usize, setting: &PlannedSetting, setup: &Setup) -> Volume {
    let mut volume = Volume::default();
    for question in &setup.questions {
        let (calls, reply) = match question.measure {
            Measure::Reading => (read, READING_REPLY_TOKENS),
            _ => (pointed, TOKENS_PER_MARKER * question.labels.len() as u64),
        };
        let input = setting.predicted.tokens + text_tokens(question.prompt.len());
        volume += Volume::of_call(input, reply.min(setup.model.max_tokens().into())).times(calls);
    }
    volume
}

/// The least, the usual and the most that a search is expected to send.
fn search_volumes(settings: &[PlannedSetting], setup: &Setup, goal: Goal) -> [Volume; 3] {
    let mut by_cost = Vec::from_iter(settings);
    by_cost.sort_by_key(|setting| setting.predicted.tokens);
    let places = [0, by_cost.len() / 2, by_cost.len() - 1];
    let calls = calls_to_expect(goal);
    [0, 1, 2].map(|it| {
        let (read, pointed) = calls[it];
        charts_volume(read, pointed, by_cost[places[it]], setup)
    })
}

impl DryRun {
    pub(super) fn of(setup: &Setup, terms: &Terms, limits: Limits, subject: &Subject) -> Self {
        let rule = terms.rule.as_ref();
        let (pages, questions) = match (subject, &setup.shots) {
            (Subject::Pages(pages), _) => (Some(&**pages), Vec::new()),
            (Subject::Shots(shots), Some(own)) => {
                (None, shots.questions(None, own.points, setup.edition))
            }
            _ => (None, Vec::new()),
        };
        let mut sources: Vec<Size> = questions.iter().map(|&(size, _)| size).collect();
        if sources.is_empty() {
            sources.push(setup.screen.pixels());
        }
        let screen = sources[0];
        let settings: Vec<PlannedSetting> = setup
            .settings
            .iter()
            .map(|&path| PlannedSetting::of(path, &sources, setup, terms))
            .collect();
        let most_calls = limits
            .max_calls
            .filter(|_| setup.search || terms.confirm)
            .unwrap_or(u64::MAX);
        let [least, usual, most] = match (subject, subject.deal(setup).as_deref()) {
            (Subject::Shots(shots), hands) => [shots_volume(shots, hands, setup, terms); 3],
            (_, Some(hands)) => [dealt_volume(hands, &settings, setup); 3],
            (_, None) => volumes(&settings, setup, terms, pages).map(|it| it.capped_at(most_calls)),
        };

        let longest_replies = Volume {
            output_tokens: most.calls * u64::from(setup.model.max_tokens()),
            ..most
        };
        let volumes = [least, usual, longest_replies];
        let untouched = rule.and_then(|rule| rule.largest_untouched(screen));
        Self {
            dry_run: true,
            estimate: Estimate::of(volumes, &setup.model.name, terms.prices),
            most: longest_replies,
            provider_rule: rule.map(|rule| rule.name.clone()),
            largest_untouched: untouched.map(|(size, _)| size),
            need_pt: setup.shots.is_none().then_some(setup.need_pt),
            pages: pages.map(|pages| pages.census.clone()),
            settings,
        }
    }

    /// The usual and the most that the whole run takes.
    pub fn outlay(&self) -> String {
        let estimate = &self.estimate;
        let amount = |volume: Volume, usd: Option<f64>| {
            let tokens = thousands(volume.input_tokens + volume.output_tokens);
            let usd = usd.filter(|&usd| usd > 0.0);
            let price = usd.map(|usd| format!(", {}", dollars(Some(usd))));
            format!("{tokens} tokens{}", price.unwrap_or_default())
        };
        let calls = count(estimate.usual().calls as usize, "call");
        let usual = amount(estimate.usual(), estimate.usual_usd());
        let most = amount(self.most, estimate.usd_range().map(|[_, most]| most));
        if estimate.calls_vary() {
            let most_calls = self.most.calls;
            format!(
                "Such a run usually takes about {calls} ({usual}), and at most {most_calls} (about {most})."
            )
        } else {
            // A page may have fewer targets to ask about.
            let up_to = if self.pages.is_some() { "up to " } else { "" };
            format!(
                "This run takes {up_to}{calls} (about {usual}; with the longest replies, {most})."
            )
        }
    }

    /// Said before the first call. A run that is resumed has `made` some already.
    pub(super) fn forecast(&self, limits: Limits, made: usize) -> String {
        let so_far = (made > 0).then(|| format!(" It has made {made}."));
        let cap = match (limits.max_usd, limits.max_calls) {
            (Some(usd), _) => format!("--max-usd stops it at {}.", dollars(Some(usd))),
            (_, Some(calls)) => format!("--max-calls stops it at {calls}."),
            _ if self.estimate.usual_usd().is_some_and(|usd| usd > 0.0) => {
                "--max-calls or --max-usd caps it.".into()
            }
            _ => "--max-calls caps it.".into(),
        };
        format!("{}{} {cap}", self.outlay(), so_far.unwrap_or_default())
    }
}

impl PlannedSetting {
    fn of(path: ImagePath, sources: &[Size], setup: &Setup, terms: &Terms) -> Self {
        let predict = |source: Size| predict_image(path.output_size(source), terms.rule.as_ref());
        let tokens: u64 = sources.iter().map(|&source| predict(source).tokens).sum();
        let sent = path.output_size(sources[0]);
        let predicted = predict(sources[0]);
        // A provider that enlarges an image adds nothing to it.
        let height = sent.height.min(predicted.delivered.unwrap_or(sent).height);
        let px_per_pt = f64::from(height) / setup.screen.points()[1];
        Self {
            path,
            sent,
            predicted,
            need_px: setup.shots.is_none().then_some(setup.need_pt * px_per_pt),
            per_1000_steps: StepCost::of(tokens as f64 / sources.len() as f64, false, setup, terms),
        }
    }
}
