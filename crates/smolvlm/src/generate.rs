//! The whole model: a prompt in, and a reply out a token at a time.

use std::path::Path;

use candle_core::Tensor;
use optotype_base::grammar::{Fit, Grammar};
use serde::Deserialize;

use crate::error::Computed;
use crate::prompt::Prompt;
use crate::recent::Recent;
use crate::vocabulary::{Segment, Vocabulary};
use crate::weights::Weights;
use crate::{text, vision};

/// Shorter stretches of tokens repeat in sound replies too.
const SHORTEST_LOOP: usize = 6;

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

struct Choice {
    token: u32,
    completes_grammar: bool,
}

pub struct SmolVlm {
    vocabulary: Vocabulary,
    vision: vision::Encoder,
    encoded_tiles: Recent<Tensor>,
    text: text::Decoder,
}

impl SmolVlm {
    pub fn load(config: &Path, tokenizer: &Path, tensors: &Path) -> Computed<Self> {
        let config: Config = serde_json::from_slice(&std::fs::read(config)?)?;
        let weights = Weights::open(tensors)?;
        Ok(Self {
            vocabulary: Vocabulary::open(tokenizer)?,
            vision: vision::Encoder::load(&weights, &config.vision_config, config.scale_factor)?,
            encoded_tiles: Recent::new(),
            text: text::Decoder::load(&weights, config.text_config)?,
        })
    }

    pub fn generate(&self, prompt: &Prompt<'_>) -> Computed<Generated> {
        let segments = self.vocabulary.lay_out(prompt)?;
        let tokens_per_tile = self.vision.tokens_per_tile();
        let prompt_tokens: usize = segments
            .iter()
            .map(|segment| segment.len(tokens_per_tile))
            .sum();
        let room = self.text.context().saturating_sub(prompt_tokens);
        if room == 0 {
            let message = format!(
                "a prompt of {prompt_tokens} tokens is too long; use a smaller image or keep fewer"
            );
            return Err(message.into());
        }
        let input = self.embed(&segments)?;
        let limit = room.min(prompt.max_tokens);
        let (tokens, stop) = self.continue_from(input, limit, prompt.grammar)?;
        Ok(Generated {
            text: self.vocabulary.decode(&tokens)?.trim().to_owned(),
            prompt_tokens,
            tokens,
            stop,
        })
    }

    fn embed(&self, segments: &[Segment]) -> candle_core::Result<Tensor> {
        let mut embeddings = Vec::new();
        for segment in segments {
            embeddings.push(match segment {
                Segment::Tokens(ids) => self.text.embed(ids)?,
                Segment::Tile(tile) => self
                    .encoded_tiles
                    .get_or_compute(tile, || self.vision.encode(tile))?,
            });
        }
        Tensor::cat(&embeddings, 0)
    }

    /// At most `limit` tokens that follow `input`, and why they ended.
    fn continue_from(
        &self,
        mut input: Tensor,
        limit: usize,
        grammar: Option<&Grammar>,
    ) -> Computed<(Vec<u32>, Stop)> {
        let mut cache = text::Cache::default();
        let mut tokens = Vec::new();
        while tokens.len() < limit {
            let logits = self.text.next_logits(&input, &mut cache)?;
            let choice = match grammar {
                Some(grammar) => self.likeliest_allowed(&logits, &tokens, grammar)?,
                None => likeliest(&logits),
            };
            tokens.push(choice.token);
            if choice.completes_grammar || choice.token == self.vocabulary.end_of_turn {
                return Ok((tokens, Stop::Complete));
            }
            if grammar.is_none() && is_looping(&tokens) {
                return Ok((tokens, Stop::Looped));
            }
            input = self.text.embed(&[choice.token])?;
        }
        Ok((tokens, Stop::Truncated))
    }

    /// The likeliest token that the grammar allows next.
    fn likeliest_allowed(
        &self,
        logits: &[f32],
        so_far: &[u32],
        grammar: &Grammar,
    ) -> Computed<Choice> {
        let mut ranked: Vec<u32> = (0..logits.len() as u32).collect();
        ranked.sort_by(|&a, &b| logits[b as usize].total_cmp(&logits[a as usize]));
        let before = self.vocabulary.decode(so_far)?;
        for token in ranked {
            let text = self.vocabulary.decode(&[so_far, &[token]].concat())?;
            // Every reply of this model starts with a space. Special tokens add no text.
            let fit = grammar.fit(text.strip_prefix(' ').unwrap_or(&text));
            if text != before && fit != Fit::Impossible {
                return Ok(Choice {
                    token,
                    completes_grammar: fit == Fit::Complete,
                });
            }
        }
        Err("no token continues a well-formed action".into())
    }
}

fn likeliest(logits: &[f32]) -> Choice {
    let best = (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
    Choice {
        token: best.unwrap_or(0) as u32,
        completes_grammar: false,
    }
}

/// Whether the last tokens are one stretch, three times over.
/// Greedy decoding does not leave such a loop.
fn is_looping(tokens: &[u32]) -> bool {
    (SHORTEST_LOOP..=tokens.len() / 3).any(|period| {
        let tail = &tokens[tokens.len() - 3 * period..];
        tail[period..] == tail[..2 * period]
    })
}
