//! The Llama decoder, with a key-value cache.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::RmsNorm;
use candle_nn::rotary_emb::rope;
use serde::Deserialize;

use super::attention::{attend, split_heads};
use super::kernels::Activation;
use super::projection::Projection;
use super::weights::Weights;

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

struct Layer {
    norms: [RmsNorm; 2],
    /// Query, key, value and output.
    attention: [Projection; 4],
    /// Gate, up and down.
    feed_forward: [Projection; 3],
}

pub struct Decoder {
    config: Config,
    embeddings: Tensor,
    layers: Vec<Layer>,
    last_norm: RmsNorm,
    head: Projection,
}

#[derive(Default)]
pub struct Cache {
    tokens: usize,
    /// Keys and values, by layer.
    layers: Vec<[Tensor; 2]>,
}

impl Decoder {
    pub fn load(weights: &Weights, config: Config) -> Result<Self> {
        let norm = |name: &str| -> Result<RmsNorm> {
            Ok(RmsNorm::new(
                weights.tensor(&format!("model.text_model.{name}.weight"))?,
                config.rms_norm_eps,
            ))
        };
        let layer = |index: usize| {
            let linear = |name: &str| {
                weights.linear(&format!("model.text_model.layers.{index}.{name}_proj"))
            };
            Ok(Layer {
                norms: [
                    norm(&format!("layers.{index}.input_layernorm"))?,
                    norm(&format!("layers.{index}.post_attention_layernorm"))?,
                ],
                attention: [
                    linear("self_attn.q")?,
                    linear("self_attn.k")?,
                    linear("self_attn.v")?,
                    linear("self_attn.o")?,
                ],
                feed_forward: [
                    linear("mlp.gate")?.then(Activation::Silu),
                    linear("mlp.up")?,
                    linear("mlp.down")?,
                ],
            })
        };
        Ok(Self {
            embeddings: weights.tensor("model.text_model.embed_tokens.weight")?,
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
            last_norm: norm("norm")?,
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
        let Config {
            head_dim,
            num_attention_heads: heads,
            num_key_value_heads: groups,
            rope_theta,
            ..
        } = self.config;
        let tokens = input.dim(0)?;
        let angles = (cache.tokens..cache.tokens + tokens).flat_map(|position| {
            (0..head_dim / 2).map(move |pair| {
                position as f32 * rope_theta.powf((2 * pair) as f32 / head_dim as f32).recip()
            })
        });
        let angles = Tensor::from_iter(angles, &Device::Cpu)?.reshape((tokens, ()))?;
        let (cosines, sines) = (angles.cos()?, angles.sin()?);
        let rotate = |heads: Tensor| rope(&heads.unsqueeze(0)?, &cosines, &sines)?.squeeze(0);

        let mut earlier = std::mem::take(&mut cache.layers).into_iter();
        let mut state = input.clone();
        for Layer {
            norms,
            attention: [query, key, value, output],
            feed_forward: [gate, up, down],
        } in &self.layers
        {
            let normed = norms[0].forward(&state)?;
            let queries = rotate(split_heads(&query.forward(&normed)?, heads)?)?;
            let mut keys = rotate(split_heads(&key.forward(&normed)?, groups)?)?;
            let mut values = split_heads(&value.forward(&normed)?, groups)?;
            if let Some([old_keys, old_values]) = earlier.next() {
                (keys, values) = (
                    Tensor::cat(&[old_keys, keys], 1)?,
                    Tensor::cat(&[old_values, values], 1)?,
                );
            }
            state = (state + output.forward(&attend(&queries, &keys, &values, true)?)?)?;
            cache.layers.push([keys, values]);
            let normed = norms[1].forward(&state)?;
            state = (state + down.forward(&(gate.forward(&normed)? * up.forward(&normed)?)?)?)?;
        }
        cache.tokens += tokens;
        self.head
            .forward(&self.last_norm.forward(&state.narrow(0, tokens - 1, 1)?)?)?
            .squeeze(0)?
            .to_vec1()
    }
}
