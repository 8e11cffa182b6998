//! The Llama decoder, with a key-value cache.

use std::ops::Range;

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::RmsNorm;
use candle_nn::rotary_emb::rope;
use serde::Deserialize;

use crate::attention::{AttentionLayers, Visible, attend, split_heads};
use crate::kernels::Activation;
use crate::linear::Linear;
use crate::weights::Weights;

#[derive(Deserialize)]
pub struct Config {
    head_dim: usize,
    num_attention_heads: usize,
    num_key_value_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    rms_norm_eps: f64,
    rope_theta: f32,
}

pub struct Decoder {
    config: Config,
    embeddings: Tensor,
    layers: Vec<Layer>,
    last_norm: RmsNorm,
    head: Linear,
}

#[derive(Default)]
pub struct Cache {
    tokens: usize,
    layers: Vec<KeysAndValues>,
}

struct KeysAndValues {
    keys: Tensor,
    values: Tensor,
}

impl Decoder {
    pub fn load(weights: &Weights, config: Config) -> Result<Self> {
        Ok(Self {
            embeddings: weights.tensor("model.text_model.embed_tokens.weight")?,
            layers: (0..config.num_hidden_layers)
                .map(|index| Layer::load(weights, &config, index))
                .collect::<Result<_>>()?,
            last_norm: load_norm(weights, &config, "model.text_model.norm")?,
            head: weights.linear("lm_head")?,
            config,
        })
    }

    pub fn context(&self) -> usize {
        self.config.max_position_embeddings
    }

    pub fn embed(&self, ids: &[u32]) -> Result<Tensor> {
        self.embeddings
            .index_select(&Tensor::new(ids, &Device::Cpu)?, 0)
    }

    /// Takes in more of the sequence, as (tokens, width), and scores the token after it.
    pub fn next_logits(&self, input: &Tensor, cache: &mut Cache) -> Result<Vec<f32>> {
        let tokens = input.dim(0)?;
        let rotation = Rotation::new(&self.config, cache.tokens..cache.tokens + tokens)?;
        let mut earlier = std::mem::take(&mut cache.layers).into_iter();
        let mut state = input.clone();
        for layer in &self.layers {
            let (attended, seen) = layer.attend(&state, &self.config, &rotation, earlier.next())?;
            cache.layers.push(seen);
            state = (state + attended)?;
            state = (&state + layer.feed_forward(&state)?)?;
        }
        cache.tokens += tokens;
        let last = self.last_norm.forward(&state.narrow(0, tokens - 1, 1)?)?;
        self.head.forward(&last)?.squeeze(0)?.to_vec1()
    }
}

struct Layer {
    attention_norm: RmsNorm,
    attention: AttentionLayers,
    feed_forward_norm: RmsNorm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

impl Layer {
    fn load(weights: &Weights, config: &Config, index: usize) -> Result<Self> {
        let layer = format!("model.text_model.layers.{index}");
        let norm = |name: &str| load_norm(weights, config, &format!("{layer}.{name}"));
        let linear = |name: &str| weights.linear(&format!("{layer}.{name}_proj"));
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            feed_forward_norm: norm("post_attention_layernorm")?,
            attention: AttentionLayers {
                query: linear("self_attn.q")?,
                key: linear("self_attn.k")?,
                value: linear("self_attn.v")?,
                output: linear("self_attn.o")?,
            },
            gate: linear("mlp.gate")?.then(Activation::Silu),
            up: linear("mlp.up")?,
            down: linear("mlp.down")?,
        })
    }

    /// What attention adds to `state`, and the keys and values of every token so far.
    fn attend(
        &self,
        state: &Tensor,
        config: &Config,
        rotation: &Rotation,
        earlier: Option<KeysAndValues>,
    ) -> Result<(Tensor, KeysAndValues)> {
        let normed = self.attention_norm.forward(state)?;
        let split = |linear: &Linear, heads| split_heads(&linear.forward(&normed)?, heads);
        let heads = config.num_attention_heads;
        let groups = config.num_key_value_heads;
        let queries = rotation.apply(&split(&self.attention.query, heads)?)?;
        let mut keys = rotation.apply(&split(&self.attention.key, groups)?)?;
        let mut values = split(&self.attention.value, groups)?;
        if let Some(earlier) = earlier {
            keys = Tensor::cat(&[earlier.keys, keys], 1)?;
            values = Tensor::cat(&[earlier.values, values], 1)?;
        }
        let mixed = attend(&queries, &keys, &values, Visible::ItselfAndEarlier)?;
        let attended = self.attention.output.forward(&mixed)?;
        Ok((attended, KeysAndValues { keys, values }))
    }

    fn feed_forward(&self, state: &Tensor) -> Result<Tensor> {
        let normed = self.feed_forward_norm.forward(state)?;
        let gated = (self.gate.forward(&normed)? * self.up.forward(&normed)?)?;
        self.down.forward(&gated)
    }
}

fn load_norm(weights: &Weights, config: &Config, name: &str) -> Result<RmsNorm> {
    let gains = weights.tensor(&format!("{name}.weight"))?;
    Ok(RmsNorm::new(gains, config.rms_norm_eps))
}

/// The rotary embedding of a run of positions.
struct Rotation {
    cosines: Tensor,
    sines: Tensor,
}

impl Rotation {
    fn new(config: &Config, positions: Range<usize>) -> Result<Self> {
        let tokens = positions.len();
        let mut angles = Vec::new();
        for position in positions {
            for pair in 0..config.head_dim / 2 {
                let exponent = (2 * pair) as f32 / config.head_dim as f32;
                angles.push(position as f32 * config.rope_theta.powf(exponent).recip());
            }
        }
        let angles = Tensor::new(angles, &Device::Cpu)?.reshape((tokens, ()))?;
        Ok(Self {
            cosines: angles.cos()?,
            sines: angles.sin()?,
        })
    }

    fn apply(&self, heads: &Tensor) -> Result<Tensor> {
        rope(&heads.unsqueeze(0)?, &self.cosines, &self.sines)?.squeeze(0)
    }
}
