//! The report's first plot: each setting's accuracy against its cost.
//!
//! Places across are percentages, so that it fits any width and its words keep their size.

use maud::{Markup, html};
use optotype_stats::Rate;
use optotype_stats::betting::AIM;

use super::settings::setting_name;
use crate::calibrate::analysis::{Calibration, Setting};
use crate::render::words::{dollars, so_many_of, thousands};

const TOP: f64 = 24.0;
const BOTTOM: f64 = 224.0;
/// On a phone, a label takes about this share of the width for each character.
const SHARE_A_CHARACTER: f64 = 0.028;
const LABEL_HEIGHT: f64 = 15.0;
/// The share of the width between settings that cost the same.
const TIE_GAP: f64 = 0.04;

#[derive(Clone, Copy)]
enum Cost {
    Dollars,
    Tokens,
    Kilobytes,
}

impl Cost {
    /// The first that every setting has.
    fn for_run(calibration: &Calibration) -> Self {
        let is_known = |cost: &Self| calibration.settings.iter().all(|it| cost.of(it) > 0.0);
        [Self::Dollars, Self::Tokens]
            .into_iter()
            .find(is_known)
            .unwrap_or(Self::Kilobytes)
    }

    fn of(self, setting: &Setting) -> f64 {
        let steps = setting.per_1000_steps;
        match self {
            Self::Dollars => steps.and_then(|cost| cost.usd).unwrap_or(0.0),
            Self::Tokens => steps.map_or(0.0, |cost| cost.tokens as f64),
            Self::Kilobytes => setting.bytes / 1000.0,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Dollars => "cost of the screenshots in 1,000 steps",
            Self::Tokens => "screenshot tokens in 1,000 steps",
            Self::Kilobytes => "kB a screenshot",
        }
    }

    fn written(self, amount: f64) -> String {
        match self {
            Self::Dollars => dollars(Some(amount)),
            Self::Tokens => thousands(amount as u64),
            Self::Kilobytes => format!("{}", (amount * 100.0).round() / 100.0),
        }
    }
}

struct Dot {
    name: String,
    /// From 0 to 1.
    across: f64,
    accuracy: Rate,
    is_recommended: bool,
}

/// What is plotted, and each setting's value of it.
fn accuracies(calibration: &Calibration) -> Option<(String, Vec<Option<Rate>>)> {
    let need_pt = calibration.need_pt;
    let each = |rate: &dyn Fn(&Setting) -> Option<Rate>| {
        Vec::from_iter(calibration.settings.iter().map(rate))
    };
    let need = calibration.need();
    let of_observer = format!("{need} chart strings that the pixel observer read (not a model)");
    let choices = [
        (
            format!("{need} strings that the model read"),
            each(&|it| Some(it.reading.as_ref()?.at_size(need_pt)?.accuracy)),
        ),
        (
            "Clicks that hit their target".into(),
            each(&|it| Some(it.clicks()?.all.rate())),
        ),
        (
            of_observer,
            each(&|it| {
                let of_charts = it
                    .observer
                    .reading
                    .as_ref()
                    .filter(|_| calibration.pages.is_none());
                Some(of_charts?.at_size(need_pt)?.accuracy)
            }),
        ),
    ];
    choices
        .into_iter()
        .find(|(_, rates)| rates.iter().any(Option::is_some))
}

/// A round number, of which two reach at least to `most`.
fn half_axis(most: f64) -> f64 {
    let unit = 10f64.powf((most / 2.0).log10().floor());
    let rounds = [1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0].map(|times| times * unit);
    rounds
        .into_iter()
        .find(|half| 2.0 * half >= most)
        .unwrap_or(most)
}

fn x(across: f64) -> String {
    format!("{:.1}%", 100.0 * across)
}

fn y(share: f64) -> f64 {
    (BOTTOM - (BOTTOM - TOP) * share).round()
}

pub fn plot(calibration: &Calibration) -> Option<Markup> {
    let (what, rates) = accuracies(calibration)?;
    let cost = Cost::for_run(calibration);
    let half = half_axis(
        calibration
            .settings
            .iter()
            .map(|it| cost.of(it))
            .fold(0.0, f64::max),
    );
    let mut dots = Vec::new();
    for (place, (setting, accuracy)) in calibration.settings.iter().zip(rates).enumerate() {
        dots.extend(accuracy.map(|accuracy| Dot {
            name: setting_name(calibration, setting.path),
            across: cost.of(setting) / (2.0 * half),
            accuracy,
            is_recommended: calibration.recommended_setting == Some(place),
        }));
    }
    let has_ties = spread_ties(&mut dots);
    dots.sort_by_key(|dot| !dot.is_recommended);
    let has_aim = calibration.shots.is_none();
    Some(html! {
        figure {
            figcaption { (what) ", against cost" }
            div.plotted {
                svg.plot height=(BOTTOM + 42.0) role="img" aria-label=(what) {
                    (axes(cost, half, has_aim))
                    @for dot in dots.iter().rev() { (dot.drawn()) }
                    (labels(&dots))
                }
            }
            p.quiet {
                "Each dot is a setting. Its bar shows where the true share could lie, and is long where few calls were made."
                @if calibration.recommended_setting.is_some() { " The green one is recommended." }
                @if has_ties { " Settings that cost the same stand side by side." }
            }
        }
    })
}

/// Tiled models charge many edges alike, and those dots would hide each other. True if any moved.
fn spread_ties(dots: &mut [Dot]) -> bool {
    dots.sort_by(|one, other| one.across.total_cmp(&other.across));
    let mut has_ties = false;
    for tied in dots.chunk_by_mut(|one, other| one.across == other.across) {
        let gaps = (tied.len() - 1) as f64;
        let gap = TIE_GAP.min(0.2 / gaps);
        let first = (tied[0].across - gap * gaps / 2.0).clamp(0.0, 1.0 - gap * gaps);
        for (place, dot) in tied.iter_mut().enumerate() {
            dot.across = first + gap * place as f64;
        }
        has_ties |= tied.len() > 1;
    }
    has_ties
}

fn axes(cost: Cost, half: f64, has_aim: bool) -> Markup {
    html! {
        @for share in [0.0, 0.5, 1.0] {
            line.rule x1="0" x2="100%" y1=(y(share)) y2=(y(share)) {}
            text x="-8" y=(y(share) + 4.0) text-anchor="end" { (100.0 * share) "%" }
            text x=(x(share)) y=(BOTTOM + 18.0) text-anchor="middle" { (cost.written(2.0 * half * share)) }
        }
        @if has_aim {
            line.aim x1="0" x2="100%" y1=(y(AIM)) y2=(y(AIM)) {}
            text x="-8" y=(y(AIM) + 4.0) text-anchor="end" { "90%" }
        }
        text x="50%" y=(BOTTOM + 37.0) text-anchor="middle" { (cost.name()) }
    }
}

impl Dot {
    fn height(&self) -> f64 {
        y(self.accuracy.value.unwrap_or_default())
    }

    fn drawn(&self) -> Markup {
        let across = x(self.across);
        let [low, high] = self.accuracy.interval.map(y);
        html! {
            g.(if self.is_recommended { "chosen" } else { "mark" }) {
                title { (self.name) ": " (so_many_of(&self.accuracy)) }
                line.interval x1=(across) x2=(across) y1=(low) y2=(high) stroke-width="2" {}
                circle cx=(across) cy=(self.height()) r="5" {}
            }
        }
    }
}

/// Each goes in the first free place by its dot. One that finds none is left to its tooltip.
fn labels(dots: &[Dot]) -> Markup {
    let mut placed: Vec<(&Dot, f64)> = Vec::new();
    for dot in dots {
        let is_free = |height: &f64| {
            placed.iter().all(|(other, its_height)| {
                let reach = SHARE_A_CHARACTER * (dot.name.len() + other.name.len()) as f64 / 2.0;
                (dot.across - other.across).abs() > reach
                    || (height - its_height).abs() >= LABEL_HEIGHT
            })
        };
        let heights = [-10.0, 20.0, 35.0, -25.0].map(|by| dot.height() + by);
        let height = heights
            .into_iter()
            .filter(|height| (10.0..BOTTOM).contains(height))
            .find(is_free);
        placed.extend(height.map(|height| (dot, height)));
    }
    html! {
        @for (dot, height) in placed {
            @let anchor = if dot.across > 0.85 && dot.name.len() > 6 { "end" } else { "middle" };
            text.name x=(x(dot.across)) y=(height) text-anchor=(anchor) { (dot.name) }
        }
    }
}
