//! A reply as it is written: which token comes next, and when it ends.

use optotype_base::grammar::{Fit, Grammar};

use crate::error::Computed;
use crate::vocabulary::Vocabulary;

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
    /// The time spent on this reply alone, and an equal share of each step that it shared.
    pub seconds: f64,
}

pub struct Draft {
    pub prompt_tokens: usize,
    pub most_tokens: usize,
    pub grammar: Option<Grammar>,
    pub tokens: Vec<u32>,
    pub seconds: f64,
}

struct Choice {
    token: u32,
    completes_grammar: bool,
}

impl Draft {
    /// Adds the likeliest token, and says why if it is the last.
    pub fn extend(&mut self, logits: &[f32], vocabulary: &Vocabulary) -> Computed<Option<Stop>> {
        let choice = match &self.grammar {
            Some(grammar) => self.likeliest_allowed(logits, grammar, vocabulary)?,
            None => likeliest(logits),
        };
        self.tokens.push(choice.token);
        let is_complete = choice.completes_grammar || choice.token == vocabulary.end_of_turn;
        Ok(if is_complete {
            Some(Stop::Complete)
        } else if self.grammar.is_none() && is_looping(&self.tokens) {
            Some(Stop::Looped)
        } else {
            (self.tokens.len() >= self.most_tokens).then_some(Stop::Truncated)
        })
    }

    pub fn finish(self, stop: Stop, vocabulary: &Vocabulary) -> Computed<Generated> {
        Ok(Generated {
            text: vocabulary.decode(&self.tokens)?.trim().to_owned(),
            prompt_tokens: self.prompt_tokens,
            tokens: self.tokens,
            stop,
            seconds: self.seconds,
        })
    }

    /// The likeliest token that the grammar allows next.
    fn likeliest_allowed(
        &self,
        logits: &[f32],
        grammar: &Grammar,
        vocabulary: &Vocabulary,
    ) -> Computed<Choice> {
        let mut ranked: Vec<u32> = (0..logits.len() as u32).collect();
        ranked.sort_by(|&a, &b| logits[b as usize].total_cmp(&logits[a as usize]));
        let before = vocabulary.decode(&self.tokens)?;
        for token in ranked {
            let text = vocabulary.decode(&[&self.tokens[..], &[token]].concat())?;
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
