//! The SigLIP encoder and the connector: one tile in, a few of the language model's embeddings out.

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::LayerNorm;
use image::RgbImage;
use serde::Deserialize;

use crate::attention::{AttentionLayers, Visible, attend, split_heads};
use crate::kernels::Activation;
use crate::linear::Linear;
use crate::tiles::TILE;
use crate::weights::Weights;

const PREFIX: &str = "model.vision_model";

#[derive(Deserialize)]
pub struct Config {
    image_size: u32,
    patch_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: Option<usize>,
    layer_norm_eps: Option<f64>,
}

pub struct Encoder {
    patch: usize,
    heads: usize,
    /// The connector folds squares of this many patches a side into one token.
    fold: usize,
    embedding: Linear,
    positions: Tensor,
    layers: Vec<Layer>,
    last_norm: LayerNorm,
    connector: Linear,
}

impl Encoder {
    pub fn load(weights: &Weights, config: &Config, fold: usize) -> Result<Self> {
        if config.image_size != TILE || config.patch_size == 0 || fold == 0 {
            bail!("its tiles are not {TILE} pixels");
        }
        let embeddings = format!("{PREFIX}.embeddings");
        Ok(Self {
            patch: config.patch_size,
            heads: config.num_attention_heads,
            fold,
            embedding: weights.linear(&format!("{embeddings}.patch_embedding"))?,
            positions: weights.tensor(&format!("{embeddings}.position_embedding.weight"))?,
            layers: (0..config.num_hidden_layers.unwrap_or(12))
                .map(|index| Layer::load(weights, config, index))
                .collect::<Result<_>>()?,
            last_norm: load_norm(weights, config, &format!("{PREFIX}.post_layernorm"))?,
            connector: weights.linear("model.connector.modality_projection.proj")?,
        })
    }

    fn patches_per_side(&self) -> usize {
        TILE as usize / self.patch
    }

    pub fn tokens_per_tile(&self) -> usize {
        (self.patches_per_side() / self.fold).pow(2)
    }

    pub fn encode(&self, tile: &RgbImage) -> Result<Tensor> {
        let mut state = (self.embedding.forward(&self.patches(tile)?)? + &self.positions)?;
        for layer in &self.layers {
            state = (&state + layer.attend(&state, self.heads)?)?;
            state = (layer.feed_forward(&state)? + state)?;
        }
        self.connect(&self.last_norm.forward(&state)?)
    }

    /// A row for each patch, with its levels from -1 to 1, a channel at a time.
    fn patches(&self, tile: &RgbImage) -> Result<Tensor> {
        let side = self.patches_per_side();
        let levels: Vec<f32> = tile
            .iter()
            .map(|&level| f32::from(level) / 127.5 - 1.0)
            .collect();
        let shape = (side, self.patch, side, self.patch, 3);
        Tensor::from_vec(levels, shape, &Device::Cpu)?
            .permute((0, 2, 4, 1, 3))?
            .reshape((side * side, ()))
    }

    /// Folds each square of patches into one of the language model's embeddings.
    fn connect(&self, patches: &Tensor) -> Result<Tensor> {
        let side = self.patches_per_side() / self.fold;
        let squares = patches
            .reshape((side, self.fold, side, ()))?
            .transpose(1, 2)?
            .reshape((side * side, ()))?;
        self.connector.forward(&squares)
    }
}

struct Layer {
    attention_norm: LayerNorm,
    attention: AttentionLayers,
    feed_forward_norm: LayerNorm,
    up: Linear,
    down: Linear,
}

impl Layer {
    fn load(weights: &Weights, config: &Config, index: usize) -> Result<Self> {
        let layer = format!("{PREFIX}.encoder.layers.{index}");
        let norm = |name: &str| load_norm(weights, config, &format!("{layer}.{name}"));
        let linear = |name: &str| weights.linear(&format!("{layer}.{name}"));
        Ok(Self {
            attention_norm: norm("layer_norm1")?,
            feed_forward_norm: norm("layer_norm2")?,
            attention: AttentionLayers {
                query: linear("self_attn.q_proj")?,
                key: linear("self_attn.k_proj")?,
                value: linear("self_attn.v_proj")?,
                output: linear("self_attn.out_proj")?,
            },
            up: linear("mlp.fc1")?.then(Activation::Gelu),
            down: linear("mlp.fc2")?,
        })
    }

    fn attend(&self, state: &Tensor, heads: usize) -> Result<Tensor> {
        let normed = self.attention_norm.forward(state)?;
        let queries = split_heads(&self.attention.query.forward(&normed)?, heads)?;
        let keys = split_heads(&self.attention.key.forward(&normed)?, heads)?;
        let values = split_heads(&self.attention.value.forward(&normed)?, heads)?;
        let mixed = attend(&queries, &keys, &values, Visible::All)?;
        self.attention.output.forward(&mixed)
    }

    fn feed_forward(&self, state: &Tensor) -> Result<Tensor> {
        let normed = self.feed_forward_norm.forward(state)?;
        self.down.forward(&self.up.forward(&normed)?)
    }
}

fn load_norm(weights: &Weights, config: &Config, name: &str) -> Result<LayerNorm> {
    let gains = weights.tensor(&format!("{name}.weight"))?;
    let bias = weights.tensor(&format!("{name}.bias"))?;
    let epsilon = config.layer_norm_eps.unwrap_or(1e-6);
    Ok(LayerNorm::new(gains, bias, epsilon))
}
