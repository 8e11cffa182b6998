//! Turns a prompt into tokens and tiles, and tokens back into text.

use std::path::Path;

use image::RgbImage;
use tokenizers::Tokenizer;

use crate::error::Computed;
use crate::prompt::{END_OF_TURN, Part, Prompt};

pub enum Segment {
    Tokens(Vec<u32>),
    Tile(RgbImage),
}

impl Segment {
    pub fn len(&self, tokens_per_tile: usize) -> usize {
        match self {
            Self::Tokens(ids) => ids.len(),
            Self::Tile(_) => tokens_per_tile,
        }
    }
}

pub struct Vocabulary {
    tokenizer: Tokenizer,
    pub end_of_turn: u32,
}

impl Vocabulary {
    pub fn open(path: &Path) -> Computed<Self> {
        // `from_file` is generic, and would have this crate compile and optimise the whole parser.
        let mut tokenizer: Tokenizer = std::fs::read_to_string(path)?.parse()?;
        // A page that spells out a special token must not become one.
        tokenizer.set_encode_special_tokens(true);
        let end_of_turn = tokenizer
            .token_to_id(END_OF_TURN)
            .ok_or("the tokenizer is not SmolVLM's")?;
        Ok(Self {
            tokenizer,
            end_of_turn,
        })
    }

    pub fn decode(&self, ids: &[u32]) -> Computed<String> {
        self.tokenizer.decode(ids, true)
    }

    pub fn lay_out(&self, prompt: &Prompt<'_>) -> Computed<Vec<Segment>> {
        let mut segments = Vec::new();
        // Neighbouring text is encoded as one, since tokens merge across the join.
        let mut pending_text = String::new();
        for part in prompt.parts()? {
            let next = match part {
                Part::Text(text) => {
                    pending_text += &text;
                    continue;
                }
                Part::Special(name) => self.special(&name)?,
                Part::Tile(tile) => Segment::Tile(tile),
            };
            if !pending_text.is_empty() {
                segments.push(self.encode(&pending_text)?);
                pending_text.clear();
            }
            segments.push(next);
        }
        segments.push(self.encode(&pending_text)?);
        Ok(segments)
    }

    fn encode(&self, text: &str) -> Computed<Segment> {
        let encoding = self.tokenizer.encode(text, false)?;
        Ok(Segment::Tokens(encoding.get_ids().to_vec()))
    }

    fn special(&self, name: &str) -> Computed<Segment> {
        let id = self.tokenizer.token_to_id(name);
        let id = id.ok_or_else(|| format!("no token {name}"))?;
        Ok(Segment::Tokens(vec![id]))
    }
}
