//! Holds each request's prefix against the one before, as a prompt cache does.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use optotype_base::finding;
use optotype_base::finding::Finding;
use serde_json::Value;

use crate::api::request::{Part, Request, Speaker, tokens_in};
use crate::listen::images::MeasuredImage;
use crate::listen::trends::FEWEST_IMAGES;
use crate::model::provider::Caching;

/// Enough for the roles of one agent to take their turns.
const MOST_REMEMBERED: usize = 16;
const FEWEST_BREAKS: usize = 3;
/// No provider caches a shorter prompt, so a smaller loss may be none.
const FEWEST_TOKENS: f64 = 1024.0;
/// Of the bill for input.
const LEAST_SAVING: f64 = 0.1;
const TOKENS_A_CALL: u64 = 20;
/// A long history may still grow by this many steps between prunings.
const SHORT_BATCH: usize = 4;

finding! {
    /// Three steps in a row each changed what an earlier request had sent, so all that followed the
    /// change was paid for again at the full price. It is noted if batches, or a prefix that stays
    /// as it is, would save a tenth of the bill for input. The model must have a known discount, and
    /// for Claude a `cache_control` must cover the part that is lost. Moving that mark changes
    /// nothing. Text is reckoned at four bytes a token, and the figures are the least that is lost.
    pub PruningBreaksCache(again: f64, now: f64, batch: usize, batched: f64) = "cache_broken", Note at Request;
    message(
        "Each step prunes the history, which breaks the prompt cache: about {again:.0} tokens after \
         that place are paid for again. A step's input costs as much as {now:.0} uncached tokens, \
         and would cost {batched:.0} in batches, which is {:.0}% less.",
        100.0 * (1.0 - batched / now)
    );
    fix("Prune once in {batch} steps, and leave the history as it is in between.");

    RewritingBreaksCache<'a>(place: &'a str, again: f64, now: f64, kept: f64) = "cache_broken", Note at Request;
    message(
        "Each step rewrites {place}, which breaks the prompt cache: about {again:.0} tokens after \
         that place are paid for again. A step's input costs as much as {now:.0} uncached tokens, \
         and would cost {kept:.0} with a steady prefix, which is {:.0}% less.",
        100.0 * (1.0 - kept / now)
    );
    fix("Leave {place} as it is, and put what changes, such as the time, in the newest message.");
}

#[derive(Default)]
pub struct CacheWatch {
    recent: VecDeque<Prompt>,
}

#[derive(Clone, Copy, PartialEq)]
struct Block {
    hash: u64,
    tokens: u64,
    place: &'static str,
}

const TOOLS: &str = "the list of tools";
const SYSTEM: &str = "the system prompt";
const HISTORY: &str = "an earlier message";

struct Prompt {
    model: String,
    blocks: Vec<Block>,
    /// How many of them the provider caches.
    cached: usize,
    /// How many come before the model's last answer, and so were there to be sent before.
    settled: usize,
    /// Those of the steps in a row that led to it.
    breaks: Vec<Break>,
}

/// In tokens.
#[derive(Clone, Copy)]
struct Break {
    place: &'static str,
    /// Up to the change, and from there on.
    kept: f64,
    fresh: f64,
    /// Of the fresh ones, those that the cache held.
    again: f64,
    /// By how much the change shortened the history.
    pruned: f64,
}

impl CacheWatch {
    /// `room` is how many images the provider takes in a request.
    pub fn add(
        &mut self,
        request: &Request,
        images: &[MeasuredImage],
        room: Option<usize>,
    ) -> Option<Finding> {
        // The provider keeps such a history itself.
        let model = (request.model.as_deref()).filter(|_| request.continues.is_none())?;
        let rates = Caching::of(model)?;
        let mut now = Prompt::of(model, rates, request, images);
        let added = request.newest_turn().iter().filter_map(Part::picture);
        let added = added.count();
        if let Some(before) = self.continued_by(&now) {
            now.breaks = match now.break_from(before) {
                Some(new) => before.breaks.iter().copied().chain([new]).collect(),
                // A retry, or a step with no screenshot, gives no cause to prune.
                None if added == 0 || now.blocks == before.blocks => before.breaks.clone(),
                None => Vec::new(),
            };
            now.breaks
                .drain(..now.breaks.len().saturating_sub(FEWEST_BREAKS));
        }
        let longest = longest_batch(images.len(), added, room);
        let finding = judged(&now.breaks, rates, longest);
        self.recent.truncate(MOST_REMEMBERED - 1);
        self.recent.push_front(now);
        finding
    }

    /// The one that a cache would serve it from. Of equals, the most alike, and then the latest.
    fn continued_by(&self, now: &Prompt) -> Option<&Prompt> {
        let oldest_first = self.recent.iter().rev();
        let same_model = oldest_first.filter(|before| before.model == now.model);
        same_model.max_by_key(|before| {
            let alike = shared_tokens(&now.blocks, &before.blocks);
            (now.shared_prefix(before), alike)
        })
    }
}

impl Prompt {
    fn of(model: &str, caching: Caching, request: &Request, images: &[MeasuredImage]) -> Self {
        let tools = Value::from_iter(request.tools.iter().map(unmarked)).to_string();
        let mut blocks = vec![Block::of(&tools, tokens_in(&tools), TOOLS)];
        blocks.extend(request.parts.iter().map(|part| match part {
            Part::Text(Speaker::System, text) => Block::of(text, tokens_in(text), SYSTEM),
            Part::Text(_, text) => Block::of(text, tokens_in(text), HISTORY),
            Part::Picture(at) => Block::of(&images[*at].hash, images[*at].tokens(), HISTORY),
            Part::Call => Block::of((), TOKENS_A_CALL, HISTORY),
        }));
        let answered = &request.parts[..request.parts.len() - request.newest_turn().len()];
        let settled = answered.iter().rposition(|part| !part.is_the_models());
        // The tools come before the parts.
        let cached = match caching.needs_marks {
            true => 1 + request.parts_marked_for_cache,
            false => blocks.len(),
        };
        Self {
            model: model.to_owned(),
            blocks,
            cached,
            settled: settled.map_or(0, |last| last + 2),
            breaks: Vec::new(),
        }
    }

    fn shared_prefix(&self, other: &Self) -> usize {
        let pairs = self.blocks.iter().zip(&other.blocks);
        pairs.take_while(|(one, other)| one == other).count()
    }

    fn break_from(&self, before: &Self) -> Option<Break> {
        let start = self.shared_prefix(before);
        let is = self.blocks.get(start..self.settled)?;
        let was = before.blocks.get(start..before.cached)?;
        // The request before may have ended with words that were for that step alone.
        let end = was.iter().rposition(|block| Some(block) == is.last());
        let was = end.map_or(was, |end| &was[..=end]);
        let again = shared_tokens(is, was) as f64;
        (again > 0.0).then(|| Break {
            place: was[0].place,
            kept: tokens(&self.blocks[..start]),
            fresh: tokens(&self.blocks[start..]),
            again,
            pruned: tokens(was) - tokens(is),
        })
    }
}

impl Block {
    fn of(content: impl Hash, tokens: u64, place: &'static str) -> Self {
        Self {
            hash: BuildHasherDefault::<DefaultHasher>::default().hash_one(content),
            tokens,
            place,
        }
    }
}

fn unmarked(tool: &Value) -> Value {
    let mut tool = tool.clone();
    if let Some(fields) = tool.as_object_mut() {
        fields.shift_remove("cache_control");
    }
    tool
}

fn tokens(blocks: &[Block]) -> f64 {
    blocks.iter().map(|block| block.tokens as f64).sum()
}

/// In any order.
fn shared_tokens(one: &[Block], other: &[Block]) -> u64 {
    let mut left: HashMap<u64, usize> = HashMap::new();
    for block in other {
        *left.entry(block.hash).or_default() += 1;
    }
    let shared = one.iter().filter(|block| match left.get_mut(&block.hash) {
        Some(count @ 1..) => {
            *count -= 1;
            true
        }
        _ => false,
    });
    shared.map(|block| block.tokens).sum()
}

/// The most steps between prunings with which a history stays short, and within the limits.
fn longest_batch(held: usize, added_a_step: usize, room: Option<usize>) -> usize {
    let steps_within = |most: usize| 1 + most.saturating_sub(held) / added_a_step.max(1);
    let short = steps_within(FEWEST_IMAGES - 1).max(SHORT_BATCH);
    room.map_or(short, |room| short.min(steps_within(room)))
}

fn judged(breaks: &[Break], rates: Caching, longest_batch: usize) -> Option<Finding> {
    let place = breaks.get(FEWEST_BREAKS - 1)?.place;
    let mean = |of: fn(&Break) -> f64| breaks.iter().map(of).sum::<f64>() / breaks.len() as f64;
    let (again, pruned) = (mean(|it| it.again), mean(|it| it.pruned));
    let now = rates.read * mean(|it| it.kept) + rates.write * mean(|it| it.fresh);
    let lost = (rates.write - rates.read) * again;
    let is_worth_it = |cost: f64| again >= FEWEST_TOKENS && cost <= (1.0 - LEAST_SAVING) * now;

    // A rewritten word may be shorter by chance.
    if place != HISTORY || pruned <= TOKENS_A_CALL as f64 {
        let kept = now - lost;
        return is_worth_it(kept).then(|| RewritingBreaksCache(place, again, now, kept).raise());
    }
    // The cache then breaks once a batch, and what waits to be pruned is read from it.
    let cost_of = |batch: usize| {
        let steps = batch as f64;
        now - lost * (1.0 - 1.0 / steps) + rates.read * pruned * (steps - 1.0) / 2.0
    };
    let batch = (2..=longest_batch).min_by(|&a, &b| cost_of(a).total_cmp(&cost_of(b)))?;
    let batched = cost_of(batch);
    is_worth_it(batched).then(|| PruningBreaksCache(again, now, batch, batched).raise())
}
