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
    /// Its chart and its question, which are the same at every setting unless items were dealt.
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
    /// This share less that of the largest setting. `None` at that setting.
    pub less_largest: Option<Estimate>,
}

impl Share {
    fn of(scored: &Items<'_>, at_largest: &Items<'_>, run: &Run) -> Self {
        let rate = rate_of(scored);
        Self {
            hits: rate.k,
            items: rate.n,
            interval: rate.interval,
            less_largest: lead_over(scored, at_largest, run),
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

type Items<'a> = [&'a ScoredItem<'a>];

fn by_scene<'a>(scored: &Items<'a>) -> impl Iterator<Item = Vec<&'a ScoredItem<'a>>> + use<'a> {
    let mut scenes: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for &each in scored {
        scenes.entry(&each.item.scene).or_default().push(each);
    }
    scenes.into_values()
}

fn rate_of(scored: &Items<'_>) -> Rate {
    let hits_in = |scene: &Items<'_>| scene.iter().filter(|it| it.is_hit()).count();
    Rate::clustered(by_scene(scored).map(|scene| (hits_in(&scene), scene.len())))
}

/// The share of hits less another setting's: on the items that both answered, unless each had its
/// own.
fn lead_over(scored: &Items<'_>, other: &Items<'_>, run: &Run) -> Option<Estimate> {
    if run.setup.is_dealt() {
        return unpaired_difference(&rate_of(scored), &rate_of(other));
    }
    let other = BTreeMap::from_iter(other.iter().map(|it| (it.key, it.is_hit())));
    let pair = |it: &&ScoredItem<'_>| Some((*other.get(&it.key)?, it.is_hit()));
    let paired: Vec<PairCounts> = by_scene(scored)
        .map(|scene| PairCounts::of(scene.iter().filter_map(pair)))
        .filter(|counts| counts.pairs() > 0)
        .collect();
    clustered_difference(&paired)
}

/// Newcombe's interval, from that of each share.
fn unpaired_difference(one: &Rate, other: &Rate) -> Option<Estimate> {
    let (share, other_share) = (one.value?, other.value?);
    let value = share - other_share;
    let below = (share - one.interval[0]).hypot(other.interval[1] - other_share);
    let above = (one.interval[1] - share).hypot(other_share - other.interval[0]);
    Some(Estimate {
        value,
        interval: [value - below, value + above],
    })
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

impl Hits {
    /// `None` if nothing of this kind was answered.
    pub fn of(run: &Run, setting: usize, measure: Measure) -> Option<Self> {
        let form = run.setup.point_form()?;
        let settings = 0..run.setup.settings.len();
        let items_at = |setting| scored_items(run, setting, measure, form);
        let by_setting = Vec::from_iter(settings.clone().map(items_at));
        let at = |setting: usize| Vec::from_iter(&by_setting[setting]);
        let scored = at(setting);
        if scored.is_empty() {
            return None;
        }
        let at_largest = largest_setting(run)
            .filter(|&largest| largest != setting)
            .map(at)
            .unwrap_or_default();
        let most_loss = settings
            .filter(|&other| other != setting)
            .filter_map(|other| lead_over(&scored, &at(other), run))
            .map(|lead| -lead.interval[0])
            .reduce(f64::max);
        let unit = if run.setup.pages.is_some() {
            "pt"
        } else {
            "px"
        };
        let all = Share::of(&scored, &at_largest, run);
        let wrong = scored
            .iter()
            .filter(|it| it.outcome == Outcome::Wrong)
            .count();
        Some(Self {
            wrong,
            unanswered: all.items - all.hits - wrong,
            all,
            most_loss,
            by_size: groups(&scored, &at_largest, run, |item| {
                Some(size_class(item.size?, unit))
            }),
            by_kind: groups(&scored, &at_largest, run, |item| {
                Some((0, item.kind.clone()))
            }),
        })
    }
}

/// `class_of` gives a rank to sort by, and a name.
fn groups<'a>(
    scored: &Items<'a>,
    at_largest: &Items<'a>,
    run: &Run,
    class_of: impl Fn(&Item<Delivered>) -> Option<(usize, String)>,
) -> Vec<Group> {
    let by_class = |items: &Items<'a>| {
        let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &each in items {
            if let Some(class) = class_of(each.item) {
                classes.entry(class).or_default().push(each);
            }
        }
        classes
    };
    let mut at_largest = by_class(at_largest);
    let mut groups = Vec::new();
    for (class, members) in by_class(scored) {
        let share = Share::of(
            &members,
            &at_largest.remove(&class).unwrap_or_default(),
            run,
        );
        groups.push(Group {
            name: class.1,
            share,
        });
    }
    groups
}

/// The one that others are compared with. It is chosen by what was sent and not by its result,
/// which would favour it.
pub fn largest_setting(run: &Run) -> Option<usize> {
    if run.setup.is_dealt() {
        return run.setup.settings.len().checked_sub(1);
    }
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
