//! The SigLIP encoder and the connector: one tile in, a few of the language model's embeddings out.

use image::RgbImage;
use serde::Deserialize;

use crate::attention::{AttentionLayers, Memory, Visible};
use crate::error::Computed;
use crate::exponential::Activation;
use crate::linear::Linear;
use crate::matrix::{Matrix, Row, WIDTH};
use crate::norm::Norm;
use crate::tiles::TILE;
use crate::weights::Weights;

const PREFIX: &str = "model.vision_model";
const CHANNELS: usize = 3;

#[derive(Deserialize)]
pub struct Config {
    image_size: u32,
    patch_size: u16,
    num_attention_heads: u16,
    num_hidden_layers: Option<usize>,
    layer_norm_eps: Option<f32>,
}

impl Config {
    fn width(&self) -> usize {
        usize::from(self.num_attention_heads) * WIDTH
    }

    fn load_norm(&self, weights: &Weights, layer: &str) -> Computed<Norm> {
        weights.layer_norm(layer, self.width(), self.layer_norm_eps.unwrap_or(1e-6))
    }
}

pub struct Encoder {
    patch: usize,
    /// The connector folds squares of this many patches a side into one token.
    fold: usize,
    embedding: Linear,
    positions: Matrix,
    layers: Vec<Layer>,
    last_norm: Norm,
    connector: Linear,
}

impl Encoder {
    pub fn load(
        weights: &Weights,
        config: &Config,
        fold: u16,
        text_width: usize,
    ) -> Computed<Self> {
        let pixels_per_token = u32::from(config.patch_size) * u32::from(fold);
        if config.image_size != TILE || !TILE.is_multiple_of(pixels_per_token) {
            return Err(format!("its tiles are not {TILE} pixels").into());
        }
        let (patch, fold) = (usize::from(config.patch_size), usize::from(fold));
        let width = config.width();
        let embeddings = format!("{PREFIX}.embeddings");
        let embedding = weights.linear(
            &format!("{embeddings}.patch_embedding"),
            [width, CHANNELS * patch * patch],
        )?;
        let positions = weights.rows(
            &format!("{embeddings}.position_embedding.weight"),
            (TILE as usize / patch).pow(2) * width,
        )?;
        let strips = width / WIDTH;
        Ok(Self {
            patch,
            fold,
            embedding,
            positions: Matrix::from_strips(strips, |strip| {
                positions[strip..].iter().step_by(strips).copied().collect()
            }),
            layers: (0..config.num_hidden_layers.unwrap_or(12))
                .map(|index| Layer::load(weights, config, index))
                .collect::<Computed<_>>()?,
            last_norm: config.load_norm(weights, &format!("{PREFIX}.post_layernorm"))?,
            connector: weights.linear(
                "model.connector.modality_projection.proj",
                [text_width, fold * fold * width],
            )?,
        })
    }

    fn patches_per_side(&self) -> usize {
        TILE as usize / self.patch
    }

    pub fn tokens_per_tile(&self) -> usize {
        (self.patches_per_side() / self.fold).pow(2)
    }

    pub fn encode(&self, tile: &RgbImage) -> Matrix {
        let mut state = self.positions.clone();
        self.embedding.add_to(&mut state, &self.patches(tile));
        for layer in &self.layers {
            layer.attend(&mut state);
            layer.feed_forward(&mut state);
        }
        self.connect(&self.last_norm.forward(&state))
    }

    /// A token for each patch, with its levels from -1 to 1, a channel at a time.
    fn patches(&self, tile: &RgbImage) -> Matrix {
        let area = self.patch * self.patch;
        let levels = tile.as_raw();
        Matrix::from_strips(CHANNELS * area / WIDTH, |strip| {
            let offsets: [usize; WIDTH] = std::array::from_fn(|column| {
                let input = strip * WIDTH + column;
                offset_in_square(input % area, self.patch, TILE as usize) * CHANNELS + input / area
            });
            let level = |at: usize| f32::from(levels[at]) / 127.5 - 1.0;
            corners(self.patch, TILE as usize)
                .map(|corner| Row(offsets.map(|offset| level(corner * CHANNELS + offset))))
                .collect()
        })
    }

    /// Folds each square of patches into one of the language model's embeddings.
    fn connect(&self, patches: &Matrix) -> Matrix {
        let side = self.patches_per_side();
        let strips = patches.strips.len();
        let squares = Matrix::from_strips(self.fold * self.fold * strips, |index| {
            let offset = offset_in_square(index / strips, self.fold, side);
            let strip = &patches.strips[index % strips];
            let corners = corners(self.fold, side);
            corners.map(|corner| strip[corner + offset]).collect()
        });
        self.connector.forward(&squares)
    }
}

/// The first cell of each square of a square grid, in reading order.
fn corners(square: usize, grid: usize) -> impl Iterator<Item = usize> {
    let starts = move || (0..grid).step_by(square);
    starts().flat_map(move |top| starts().map(move |left| top * grid + left))
}

/// How far in the grid a square's nth cell is from its first.
fn offset_in_square(nth: usize, square: usize, grid: usize) -> usize {
    nth / square * grid + nth % square
}

struct Layer {
    attention_norm: Norm,
    attention: AttentionLayers,
    feed_forward_norm: Norm,
    up: Linear,
    down: Linear,
}

impl Layer {
    fn load(weights: &Weights, config: &Config, index: usize) -> Computed<Self> {
        let layer = format!("{PREFIX}.encoder.layers.{index}");
        let norm = |name: &str| config.load_norm(weights, &format!("{layer}.{name}"));
        let linear = |name: &str, shape| weights.linear(&format!("{layer}.{name}"), shape);
        let width = config.width();
        let [inner, _] = weights.shape(&format!("{layer}.mlp.fc1"))?;
        Ok(Self {
            attention_norm: norm("layer_norm1")?,
            feed_forward_norm: norm("layer_norm2")?,
            attention: AttentionLayers {
                query: linear("self_attn.q_proj", [width, width])?,
                key: linear("self_attn.k_proj", [width, width])?,
                value: linear("self_attn.v_proj", [width, width])?,
                output: linear("self_attn.out_proj", [width, width])?,
            },
            up: linear("mlp.fc1", [inner, width])?,
            down: linear("mlp.fc2", [width, inner])?,
        })
    }

    fn attend(&self, state: &mut Matrix) {
        let layers = &self.attention;
        let normed = self.attention_norm.forward(state);
        let mixed = Matrix::from_strips(layers.query.strips(), |head| {
            let mut memory = Memory::default();
            memory.extend(
                &layers.key.strip(&normed, head),
                &layers.value.strip(&normed, head),
            );
            let mut queries = layers.query.strip(&normed, head);
            memory.attend(&mut queries, Visible::All);
            queries
        });
        layers.output.add_to(state, &mixed);
    }

    fn feed_forward(&self, state: &mut Matrix) {
        let normed = self.feed_forward_norm.forward(state);
        let inner = Matrix::from_strips(self.up.strips(), |index| {
            let mut strip = self.up.strip(&normed, index);
            Activation::GELU.apply(&mut strip);
            strip
        });
        self.down.add_to(state, &inner);
    }
}
