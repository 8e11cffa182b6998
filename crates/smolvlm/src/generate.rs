//! The whole model: a prompt in, and a reply out.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

use serde::Deserialize;

use crate::batch::{Batch, Order};
use crate::draft::{Draft, Generated, Stop};
use crate::error::Computed;
use crate::prompt::Prompt;
use crate::vocabulary::Vocabulary;
use crate::weights::Weights;
use crate::{text, vision};

#[derive(Deserialize)]
struct Config {
    scale_factor: u16,
    text_config: text::Config,
    vision_config: vision::Config,
}

pub struct SmolVlm {
    vocabulary: Arc<Vocabulary>,
    tokens_per_tile: usize,
    context: usize,
    /// To the thread that has the weights, which ends when this is dropped.
    orders: Sender<Order>,
}

impl SmolVlm {
    pub fn load(config: &Path, tokenizer: &Path, tensors: &Path) -> Computed<Self> {
        let config: Config = serde_json::from_slice(&std::fs::read(config)?)?;
        let weights = Weights::open(tensors)?;
        let vocabulary = Arc::new(Vocabulary::open(tokenizer)?);
        let (fold, text_width) = (config.scale_factor, config.text_config.width());
        let vision = vision::Encoder::load(&weights, &config.vision_config, fold, text_width)?;
        let text = text::Decoder::load(&weights, config.text_config)?;
        Ok(Self {
            vocabulary: vocabulary.clone(),
            tokens_per_tile: vision.tokens_per_tile(),
            context: text.context(),
            orders: Batch::new(vocabulary, vision, text).start()?,
        })
    }

    /// Calls from several threads are decoded together. That is faster, and changes no reply.
    pub fn generate(&self, prompt: &Prompt<'_>) -> Computed<Generated> {
        let started = Instant::now();
        let segments = self.vocabulary.lay_out(prompt)?;
        let prompt_tokens: usize = segments
            .iter()
            .map(|segment| segment.len(self.tokens_per_tile))
            .sum();
        let room = self.context.saturating_sub(prompt_tokens);
        if room == 0 {
            let message = format!(
                "a prompt of {prompt_tokens} tokens is too long; use a smaller image or keep fewer"
            );
            return Err(message.into());
        }
        let draft = Draft {
            prompt_tokens,
            most_tokens: room.min(prompt.max_tokens),
            grammar: prompt.grammar.cloned(),
            tokens: Vec::new(),
            seconds: started.elapsed().as_secs_f64(),
        };
        if draft.most_tokens == 0 {
            return draft.finish(Stop::Truncated, &self.vocabulary);
        }
        let (reply_to, reply) = channel();
        let order = Order {
            segments,
            draft,
            reply_to,
        };
        let answered = self
            .orders
            .send(order)
            .ok()
            .and_then(|()| reply.recv().ok());
        answered.ok_or("its thread has stopped")?
    }
}
