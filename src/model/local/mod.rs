//! SmolVLM in process, on candle: greedy, in 32-bit floats, on the CPU.

mod attention;
mod hub;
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

use self::prompt::{Segment, Vocabulary};
use super::grammar::{Fit, Grammar};
use super::{Failure, Model, Next, Reply, Request, Stop, Tiling, Usage};
use crate::error::{Error, Result};

type Computed<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Deserialize)]
struct Config {
    scale_factor: usize,
    text_config: text::Config,
    vision_config: vision::Config,
}

pub fn open(repository: &str, folder: Option<&Path>, tiling: Tiling) -> Result<Box<dyn Model>> {
    Ok(Box::new(SmolVlm::open(repository, folder, tiling)?))
}

pub fn revision(repository: &str, folder: Option<&Path>) -> Result<String> {
    Ok(hub::Source::find(repository, folder)?.revision)
}

struct SmolVlm {
    source: hub::Source,
    tiling: Tiling,
    vocabulary: Vocabulary,
    vision: vision::Encoder,
    encoded: recent::Recent<Tensor>,
    text: text::Decoder,
}

impl SmolVlm {
    fn open(repository: &str, folder: Option<&Path>, tiling: Tiling) -> Result<Self> {
        let source = hub::Source::find(repository, folder)?;
        let name = source.name.clone();
        Self::load(source, tiling).map_err(|cause| {
            Error::Unavailable(format!(
                "the files of {name} are not a usable SmolVLM 256M or 500M ({cause}); download them again"
            ))
        })
    }

    fn load(source: hub::Source, tiling: Tiling) -> Computed<Self> {
        let [config, tokenizer, tensors] = hub::FILES.map(|file| source.folder.join(file));
        let config: Config = serde_json::from_slice(&std::fs::read(config)?)?;
        let weights = weights::Weights::open(&tensors)?;
        Ok(Self {
            vocabulary: Vocabulary::open(&tokenizer)?,
            vision: vision::Encoder::load(&weights, &config.vision_config, config.scale_factor)?,
            encoded: recent::Recent::new(),
            text: text::Decoder::load(&weights, config.text_config)?,
            source,
            tiling,
        })
    }

    /// The prompt's length, the tokens generated, and why they ended.
    fn generate(&self, request: &Request) -> Computed<(usize, Vec<u32>, Stop)> {
        let segments = self.vocabulary.lay_out(request, self.tiling)?;
        let length: usize = segments.iter().map(|segment| segment.len(self.vision.tokens_per_tile())).sum();
        let room = self.text.context().checked_sub(length).filter(|&room| room > 0);
        let room =
            room.ok_or_else(|| format!("a prompt of {length} tokens is too long; use a smaller image or keep fewer"))?;
        let embed = |segment: &Segment| match segment {
            Segment::Tokens(ids) => self.text.embed(ids),
            Segment::Tile(tile) => self.encoded.get_or_compute(tile, || self.vision.encode(tile)),
        };
        let mut input = Tensor::cat(&segments.iter().map(embed).collect::<candle_core::Result<Vec<_>>>()?, 0)?;
        let (mut cache, mut tokens) = (text::Cache::default(), Vec::new());
        while tokens.len() < room.min(request.max_tokens as usize) {
            let logits = self.text.next_logits(&input, &mut cache)?;
            let (token, finished) = match &request.grammar {
                Some(grammar) => self.likeliest_allowed(&logits, &tokens, grammar)?,
                None => ((0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap_or(0) as u32, false),
            };
            tokens.push(token);
            if finished || token == self.vocabulary.end_of_turn {
                return Ok((length, tokens, Stop::Complete));
            }
            if request.grammar.is_none() && is_looping(&tokens) {
                return Ok((length, tokens, Stop::Looped));
            }
            input = self.text.embed(&[token])?;
        }
        Ok((length, tokens, Stop::Truncated))
    }

    /// The likeliest token that the grammar allows next, and whether it completes the reply.
    fn likeliest_allowed(&self, logits: &[f32], so_far: &[u32], grammar: &Grammar) -> Computed<(u32, bool)> {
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

impl Model for SmolVlm {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        let reply = self.generate(request).and_then(|(prompt_length, tokens, stop)| {
            Ok(Reply {
                text: self.vocabulary.decode(&tokens)?.trim().to_owned(),
                stop,
                model: Some(self.source.name.clone()),
                usage: Usage {
                    input_tokens: Some(prompt_length as u64),
                    output_tokens: Some(tokens.len() as u64),
                    usd: Some(0.0),
                },
                ..Reply::default()
            })
        });
        reply.map_err(|cause| Failure {
            message: format!("the embedded model failed: {cause}"),
            next: Next::Skip,
            maybe_billed: false,
        })
    }

    fn revision(&self) -> Option<String> {
        Some(self.source.revision.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::imaging::Encoded;

    #[test]
    #[ignore = "downloads SmolVLM-256M (0.5 GB) and runs it for minutes"]
    fn greedy_tokens_equal_those_of_transformers() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/reference");
        let reference: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.join("tokens.json")).unwrap()).unwrap();
        let model = SmolVlm::open(reference["model"].as_str().unwrap(), None, Tiling::Delivered).unwrap();
        let cases = reference["cases"].as_array().unwrap();
        assert!(cases.len() >= 5 && [1, 3, 7].iter().all(|tiles| cases.iter().any(|case| case["tiles"] == *tiles)));
        let differing = cases.iter().filter(|case| {
            let image = Encoded::sniff(std::fs::read(folder.join(case["image"].as_str().unwrap())).unwrap()).unwrap();
            let request = Request::about(image, reference["prompt"].as_str().unwrap().into(), 80);
            let (length, tokens, stop) = model.generate(&request).unwrap();
            println!("{}: {:?}", case["image"], model.vocabulary.decode(&tokens).unwrap());
            let mut expected: Vec<u32> = serde_json::from_value(case["tokens"].clone()).unwrap();
            if stop == Stop::Looped {
                expected.truncate(tokens.len());
            }
            case["prompt_tokens"] != length || expected != tokens
        });
        assert_eq!(differing.map(|case| &case["image"]).collect::<Vec<_>>(), Vec::<&serde_json::Value>::new());
    }
}
