//! How often the model got the items of a user's own images right.

use std::collections::BTreeMap;

use optotype_base::geom::{Delivered, Point};
use optotype_stats::{Estimate, PairCounts, Rate, clustered_difference};
use serde::Serialize;

use super::pointing::text_and_arguments;
use crate::calibrate::rows::item::{Item, PointForm, SentItem, Truth, size_class};
use crate::calibrate::rows::{Answer, Measure, Run};
use crate::model::reply::{Reply, Stop};
use crate::reply::{points, short_answers};
use crate::stack::scoring::Outcome;

pub struct ScoredItem<'a> {
    /// Its chart and its question, which are the same at every setting.
    key: (usize, usize),
    pub item: &'a Item<Delivered>,
    pub outcome: Outcome,
    pub click: Option<Point<Delivered>>,
}

impl<'a> ScoredItem<'a> {
    /// `None` for an answer that is about no item.
    pub fn of(answer: Answer<'a>, form: PointForm) -> Option<Self> {
        let sent = answer.item?;
        let (chart, _, question) = answer.trial;
        let is_click = sent.item.question.measure == Measure::Pointing;
        // A place outside the image's corner is how some models say that there is none.
        let said = points::single(&text_and_arguments(answer.reply))
            .filter(|pair| is_click && pair.iter().any(|&side| side >= 0.0));
        let click = said.map(|said| form.click(said, sent.sent));
        Some(Self {
            key: (chart, question),
            item: &sent.item,
            outcome: outcome(sent, answer.reply, click),
            click,
        })
    }

    pub fn is_hit(&self) -> bool {
        self.outcome == Outcome::Correct
    }
}

fn outcome(sent: &SentItem, reply: &Reply, click: Option<Point<Delivered>>) -> Outcome {
    let Item { name, truth, .. } = &sent.item;
    let has_answered = reply.stop == Stop::Complete && !reply.text.trim().is_empty();
    let is_right = match truth {
        Truth::IsOn(is_on) => short_answers::is_on(&reply.text, name).map(|said| said == *is_on),
        Truth::Number(number) => {
            short_answers::number(&reply.text, name).map(|said| said == *number)
        }
        Truth::Absent if click.is_none() => has_answered.then_some(true),
        _ => click.map(|click| truth.is_hit_by(click)),
    };
    match (is_right, reply.stop) {
        (_, Stop::Refused) => Outcome::Refused,
        (Some(true), _) => Outcome::Correct,
        (Some(false), _) => Outcome::Wrong,
        (None, Stop::Truncated | Stop::Other) => Outcome::CutOff,
        (None, _) => Outcome::Unparsed,
    }
}

pub fn scored_items(
    run: &Run,
    setting: usize,
    measure: Measure,
    form: PointForm,
) -> Vec<ScoredItem<'_>> {
    run.answers(setting)
        .filter(|answer| answer.question.measure == measure)
        .filter_map(|answer| ScoredItem::of(answer, form))
        .collect()
}

/// A share of items. Those of one screenshot are one cluster.
#[derive(Clone, Debug, Serialize)]
pub struct Share {
    pub hits: usize,
    /// Those that got a reply. A transport error is no miss.
    pub items: usize,
    pub interval: [f64; 2],
    /// This share less that of the largest setting, on the items that both answered. `None` at
    /// that setting.
    pub less_largest: Option<Estimate>,
}

impl Share {
    fn of<'a>(scored: impl Iterator<Item = &'a ScoredItem<'a>>, at_largest: &HitsByKey) -> Self {
        let scenes = by_scene(scored);
        let hits_in = |scene: &[&ScoredItem<'_>]| scene.iter().filter(|it| it.is_hit()).count();
        let rate = Rate::clustered(scenes.values().map(|scene| (hits_in(scene), scene.len())));
        Self {
            hits: rate.k,
            items: rate.n,
            interval: rate.interval,
            less_largest: lead_over(&scenes, at_largest),
        }
    }

    pub fn rate(&self) -> Rate {
        Rate {
            k: self.hits,
            n: self.items,
            value: (self.items > 0).then(|| self.hits as f64 / self.items as f64),
            interval: self.interval,
        }
    }
}

type Scenes<'a> = BTreeMap<&'a str, Vec<&'a ScoredItem<'a>>>;

fn by_scene<'a>(scored: impl Iterator<Item = &'a ScoredItem<'a>>) -> Scenes<'a> {
    let mut scenes = Scenes::new();
    for each in scored {
        scenes.entry(&each.item.scene).or_default().push(each);
    }
    scenes
}

/// The share of hits less another setting's, on the items that both answered.
fn lead_over(scenes: &Scenes<'_>, other: &HitsByKey) -> Option<Estimate> {
    let pair = |it: &&ScoredItem<'_>| Some((*other.get(&it.key)?, it.is_hit()));
    let paired: Vec<PairCounts> = scenes
        .values()
        .map(|scene| PairCounts::of(scene.iter().filter_map(pair)))
        .filter(|counts| counts.pairs() > 0)
        .collect();
    clustered_difference(&paired)
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub share: Share,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hits {
    #[serde(flatten)]
    pub all: Share,
    pub wrong: usize,
    /// Refused, cut off or holding no answer. They count as not hit.
    pub unanswered: usize,
    /// Smallest first.
    pub by_size: Vec<Group>,
    pub by_kind: Vec<Group>,
    /// The largest loss against any other setting that the intervals leave room for.
    #[serde(skip)]
    pub most_loss: Option<f64>,
}

type HitsByKey = BTreeMap<(usize, usize), bool>;

impl Hits {
    /// `None` if nothing of this kind was answered.
    pub fn of(run: &Run, setting: usize, measure: Measure) -> Option<Self> {
        let form = run.setup.point_form()?;
        let scored = scored_items(run, setting, measure, form);
        if scored.is_empty() {
            return None;
        }
        let hits_at = |other: usize| -> HitsByKey {
            let scored = scored_items(run, other, measure, form);
            scored.iter().map(|it| (it.key, it.is_hit())).collect()
        };
        let at_largest = largest_setting(run)
            .filter(|&largest| largest != setting)
            .map(hits_at)
            .unwrap_or_default();
        let scenes = by_scene(scored.iter());
        let most_loss = (0..run.setup.settings.len())
            .filter(|&other| other != setting)
            .filter_map(|other| lead_over(&scenes, &hits_at(other)))
            .map(|lead| -lead.interval[0])
            .reduce(f64::max);
        let unit = if run.setup.pages.is_some() {
            "pt"
        } else {
            "px"
        };
        let all = Share::of(scored.iter(), &at_largest);
        let wrong = scored
            .iter()
            .filter(|it| it.outcome == Outcome::Wrong)
            .count();
        Some(Self {
            wrong,
            unanswered: all.items - all.hits - wrong,
            all,
            most_loss,
            by_size: groups(&scored, &at_largest, |item| {
                Some(size_class(item.size?, unit))
            }),
            by_kind: groups(&scored, &at_largest, |item| Some((0, item.kind.clone()))),
        })
    }
}

/// `class_of` gives a rank to sort by, and a name.
fn groups(
    scored: &[ScoredItem<'_>],
    at_largest: &HitsByKey,
    class_of: impl Fn(&Item<Delivered>) -> Option<(usize, String)>,
) -> Vec<Group> {
    let mut classes: BTreeMap<_, Vec<&ScoredItem<'_>>> = BTreeMap::new();
    for each in scored {
        if let Some(class) = class_of(each.item) {
            classes.entry(class).or_default().push(each);
        }
    }
    let group = |((_, name), members): ((usize, String), Vec<&ScoredItem<'_>>)| Group {
        name,
        share: Share::of(members.into_iter(), at_largest),
    };
    classes.into_iter().map(group).collect()
}

/// The one that others are compared with. It is chosen by what was sent and not by its result,
/// which would favour it.
pub fn largest_setting(run: &Run) -> Option<usize> {
    let sent = |&setting: &usize| {
        let images = || run.images_of(setting).map(|image| &image.info);
        let pixels: u64 = images().map(|info| info.size.area()).sum();
        let bytes: usize = images().map(|info| info.bytes).sum();
        (pixels, bytes)
    };
    (0..run.setup.settings.len())
        .filter(|_| !run.setup.search)
        .max_by_key(sent)
}
