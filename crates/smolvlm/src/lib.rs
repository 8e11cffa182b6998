//! SmolVLM in process, on candle: greedy, in 32-bit floats, on the CPU.

mod attention;
mod kernels;
mod panels;
mod projection;
mod prompt;
mod recent;
mod text;
mod tiles;
mod vision;
mod weights;

use std::path::Path;

use candle_core::Tensor;
use serde::Deserialize;

pub use self::prompt::{Computed, Message, Prompt, Role};
use self::prompt::{Segment, Vocabulary};
use optotype_base::grammar::{Fit, Grammar};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Complete,
    Truncated,
    /// It began to repeat itself, and was stopped.
    Looped,
}

pub struct Generated {
    pub text: String,
    pub prompt_tokens: usize,
    pub tokens: Vec<u32>,
    pub stop: Stop,
}

#[derive(Deserialize)]
struct Config {
    scale_factor: usize,
    text_config: text::Config,
    vision_config: vision::Config,
}

pub struct SmolVlm {
    vocabulary: Vocabulary,
    vision: vision::Encoder,
    encoded: recent::Recent<Tensor>,
    text: text::Decoder,
}

impl SmolVlm {
    pub fn load(config: &Path, tokenizer: &Path, tensors: &Path) -> Computed<Self> {
        let config: Config = serde_json::from_slice(&std::fs::read(config)?)?;
        let weights = weights::Weights::open(tensors)?;
        Ok(Self {
            vocabulary: Vocabulary::open(tokenizer)?,
            vision: vision::Encoder::load(&weights, &config.vision_config, config.scale_factor)?,
            encoded: recent::Recent::new(),
            text: text::Decoder::load(&weights, config.text_config)?,
        })
    }

    pub fn generate(&self, prompt: &Prompt<'_>) -> Computed<Generated> {
        let (prompt_tokens, tokens, stop) = self.generate_tokens(prompt)?;
        Ok(Generated {
            text: self.vocabulary.decode(&tokens)?.trim().to_owned(),
            prompt_tokens,
            tokens,
            stop,
        })
    }

    /// The prompt's length, the tokens generated, and why they ended.
    fn generate_tokens(&self, prompt: &Prompt<'_>) -> Computed<(usize, Vec<u32>, Stop)> {
        let segments = self.vocabulary.lay_out(prompt)?;
        let length: usize = segments
            .iter()
            .map(|segment| segment.len(self.vision.tokens_per_tile()))
            .sum();
        let room = self
            .text
            .context()
            .checked_sub(length)
            .filter(|&room| room > 0);
        let room = room.ok_or_else(|| {
            format!("a prompt of {length} tokens is too long; use a smaller image or keep fewer")
        })?;
        let embed = |segment: &Segment| match segment {
            Segment::Tokens(ids) => self.text.embed(ids),
            Segment::Tile(tile) => self
                .encoded
                .get_or_compute(tile, || self.vision.encode(tile)),
        };
        let mut input = Tensor::cat(
            &segments
                .iter()
                .map(embed)
                .collect::<candle_core::Result<Vec<_>>>()?,
            0,
        )?;
        let (mut cache, mut tokens) = (text::Cache::default(), Vec::new());
        while tokens.len() < room.min(prompt.max_tokens) {
            let logits = self.text.next_logits(&input, &mut cache)?;
            let (token, finished) = match prompt.grammar {
                Some(grammar) => self.likeliest_allowed(&logits, &tokens, grammar)?,
                None => (
                    (0..logits.len())
                        .max_by(|&a, &b| logits[a].total_cmp(&logits[b]))
                        .unwrap_or(0) as u32,
                    false,
                ),
            };
            tokens.push(token);
            if finished || token == self.vocabulary.end_of_turn {
                return Ok((length, tokens, Stop::Complete));
            }
            if prompt.grammar.is_none() && is_looping(&tokens) {
                return Ok((length, tokens, Stop::Looped));
            }
            input = self.text.embed(&[token])?;
        }
        Ok((length, tokens, Stop::Truncated))
    }

    /// The likeliest token that the grammar allows next, and whether it completes the reply.
    fn likeliest_allowed(
        &self,
        logits: &[f32],
        so_far: &[u32],
        grammar: &Grammar,
    ) -> Computed<(u32, bool)> {
        let mut ranked: Vec<u32> = (0..logits.len() as u32).collect();
        ranked.sort_by(|&a, &b| logits[b as usize].total_cmp(&logits[a as usize]));
        let before = self.vocabulary.decode(so_far)?;
        for token in ranked {
            let text = self.vocabulary.decode(&[so_far, &[token]].concat())?;
            // Every reply of this model starts with a space. Special tokens add no text.
            let fit = grammar.fit(text.strip_prefix(' ').unwrap_or(&text));
            if text != before && fit != Fit::Impossible {
                return Ok((token, fit == Fit::Complete));
            }
        }
        Err("no token continues a well-formed action".into())
    }
}

/// Whether the last tokens are one stretch, three times over. Greedy decoding does not leave such a loop.
fn is_looping(tokens: &[u32]) -> bool {
    (6..=tokens.len() / 3).any(|period| {
        let tail = &tokens[tokens.len() - 3 * period..];
        tail[period..] == tail[..2 * period]
    })
}
