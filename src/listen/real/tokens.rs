//! Holds the tokens that the real API reports against those that the images should take.

use std::collections::HashMap;

use optotype_base::finding::Finding;

use crate::api::request::{Part, Request};
use crate::listen::images::MeasuredImage;
use crate::model::reply::Usage;
use crate::stack::received::{ImageNotReceived, ImagesAddTooLittle, too_few_tokens};

/// One step may add little because the server dropped the model's earlier thoughts.
const FEWEST_SHORT_STEPS: usize = 3;

#[derive(Default)]
pub struct TokenWatch {
    /// The counts that were too low, each with what its image should take.
    low: Vec<(u64, u64)>,
    /// By model and role.
    latest: HashMap<(Option<String>, String), Counted>,
    /// What a step added, and what its new image should.
    short_steps: Vec<(u64, u64)>,
    has_full_step: bool,
}

struct Counted {
    parts: Vec<Part>,
    images: Vec<String>,
    tokens: u64,
}

impl TokenWatch {
    /// Only the newest image is counted, since a server may prune the others. With no rule for the
    /// model nothing is expected: a local server may not count what it has cached.
    pub fn add(&mut self, request: &Request, images: &[MeasuredImage], usage: Usage) -> Option<()> {
        let newest = images.last()?;
        let (rule, size) = (newest.rule.as_ref()?, newest.info()?.size);
        let (fewest, expected) = (rule.fewest_tokens(size), rule.predict(size).tokens);
        let usage = with_cache_counted(usage);
        let is_pruned = request.may_be_pruned;
        // A request's text is left out, since padding and code can take very few tokens.
        let low = too_few_tokens(&usage, 0, fewest);
        self.low.extend(low.map(|count| (count, expected)));

        let now = Counted {
            parts: request.parts.clone(),
            images: images.iter().map(|image| image.hash.clone()).collect(),
            tokens: usage
                .input_tokens
                .filter(|&count| count > 0 && !is_pruned)?,
        };
        let key = (request.model.clone(), request.role());
        // A long prompt hides a missing image, but what each step adds does not.
        if let Some(added) = self
            .latest
            .get(&key)
            .and_then(|before| now.more_than(before))
        {
            match added < fewest {
                true => self.short_steps.push((added, expected)),
                false => self.has_full_step = true,
            }
        }
        self.latest.insert(key, now);
        Some(())
    }

    pub fn finding(&self) -> Option<Finding> {
        if let Some((lowest, expected)) = self.low.iter().min() {
            let expected = format!("about {expected}");
            return Some(ImageNotReceived(self.low.len(), *lowest, expected).raise());
        }
        let (most, expected) = self.short_steps.iter().max()?;
        let steps = self.short_steps.len();
        let is_clear = steps >= FEWEST_SHORT_STEPS && !self.has_full_step;
        is_clear.then(|| ImagesAddTooLittle(steps, *most, *expected).raise())
    }
}

impl Counted {
    /// `None` unless this request holds all of the other, and a new image.
    fn more_than(&self, before: &Self) -> Option<u64> {
        let goes_on = self.parts.starts_with(&before.parts)
            && self.images.starts_with(&before.images)
            && self.images.len() > before.images.len();
        goes_on.then(|| self.tokens.saturating_sub(before.tokens))
    }
}

/// Some gateways leave cached tokens out of the input, or out of the images' share of it. Counting
/// them twice can only hide a fault.
fn with_cache_counted(usage: Usage) -> Usage {
    let parts = [usage.cached_tokens, usage.cache_write_tokens];
    let cached = parts.into_iter().flatten().fold(0, u64::saturating_add);
    let with_cached = |count: Option<u64>| count.map(|count| count.saturating_add(cached));
    Usage {
        input_tokens: with_cached(usage.input_tokens),
        image_tokens: with_cached(usage.counted_image_tokens()),
        ..usage
    }
}
