//! The SigLIP encoder and the connector: one tile in, a few of the language model's embeddings out.

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::LayerNorm;
use image::RgbImage;
use serde::Deserialize;

use super::attention::{attend, split_heads};
use super::kernels::Activation;
use super::projection::Projection;
use super::tiles::TILE;
use super::weights::Weights;

#[derive(Deserialize)]
pub struct Config {
    image_size: u32,
    patch_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: Option<usize>,
    layer_norm_eps: Option<f64>,
}

struct Layer {
    norms: [LayerNorm; 2],
    /// Query, key, value and output.
    attention: [Projection; 4],
    feed_forward: [Projection; 2],
}

pub struct Encoder {
    patch: usize,
    heads: usize,
    /// The connector folds squares of this many patches a side into one token.
    fold: usize,
    embedding: Projection,
    positions: Tensor,
    layers: Vec<Layer>,
    last_norm: LayerNorm,
    connector: Projection,
}

impl Encoder {
    pub fn load(weights: &Weights, config: &Config, fold: usize) -> Result<Self> {
        if config.image_size != TILE || config.patch_size == 0 || fold == 0 {
            bail!("its tiles are not {TILE} pixels");
        }
        let linear = |name: &str| weights.linear(&format!("model.vision_model.{name}"));
        let norm = |name: &str| -> Result<LayerNorm> {
            let part = |part: &str| weights.tensor(&format!("model.vision_model.{name}.{part}"));
            Ok(LayerNorm::new(
                part("weight")?,
                part("bias")?,
                config.layer_norm_eps.unwrap_or(1e-6),
            ))
        };
        let layer = |index: usize| {
            let at = |name: &str| format!("encoder.layers.{index}.{name}");
            let attention = |name: &str| linear(&at(&format!("self_attn.{name}_proj")));
            Ok(Layer {
                norms: [norm(&at("layer_norm1"))?, norm(&at("layer_norm2"))?],
                attention: [
                    attention("q")?,
                    attention("k")?,
                    attention("v")?,
                    attention("out")?,
                ],
                feed_forward: [
                    linear(&at("mlp.fc1"))?.then(Activation::Gelu),
                    linear(&at("mlp.fc2"))?,
                ],
            })
        };
        Ok(Self {
            patch: config.patch_size,
            heads: config.num_attention_heads,
            fold,
            embedding: linear("embeddings.patch_embedding")?,
            positions: weights.tensor("model.vision_model.embeddings.position_embedding.weight")?,
            layers: (0..config.num_hidden_layers.unwrap_or(12))
                .map(layer)
                .collect::<Result<_>>()?,
            last_norm: norm("post_layernorm")?,
            connector: weights.linear("model.connector.modality_projection.proj")?,
        })
    }

    pub fn tokens_per_tile(&self) -> usize {
        (TILE as usize / self.patch / self.fold).pow(2)
    }

    pub fn encode(&self, tile: &RgbImage) -> Result<Tensor> {
        let side = TILE as usize / self.patch;
        let pixels: Vec<f32> = tile
            .iter()
            .map(|&level| f32::from(level) / 127.5 - 1.0)
            .collect();
        let patches = Tensor::from_vec(
            pixels,
            (side, self.patch, side, self.patch, 3),
            &Device::Cpu,
        )?;
        let patches = patches
            .permute((0, 2, 4, 1, 3))?
            .reshape((side * side, ()))?;
        let mut state = (self.embedding.forward(&patches)? + &self.positions)?;
        for Layer {
            norms,
            attention: [query, key, value, output],
            feed_forward: [up, down],
        } in &self.layers
        {
            let normed = norms[0].forward(&state)?;
            let heads =
                |projection: &Projection| split_heads(&projection.forward(&normed)?, self.heads);
            state = (state
                + output.forward(&attend(
                    &heads(query)?,
                    &heads(key)?,
                    &heads(value)?,
                    false,
                )?)?)?;
            state = (down.forward(&up.forward(&norms[1].forward(&state)?)?)? + state)?;
        }
        let folded = side / self.fold;
        let squares = self
            .last_norm
            .forward(&state)?
            .reshape((folded, self.fold, folded, ()))?
            .transpose(1, 2)?;
        self.connector
            .forward(&squares.reshape((folded * folded, ()))?)
    }
}
