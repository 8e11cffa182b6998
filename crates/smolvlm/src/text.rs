//! The Llama decoder, which advances several sequences in one pass over its weights.

use rayon::prelude::*;
use serde::Deserialize;

use crate::attention::{AttentionLayers, Memory, Visible};
use crate::error::Computed;
use crate::exponential::Activation;
use crate::linear::Linear;
use crate::matrix::{Matrix, Row, Strip, WIDTH};
use crate::norm::Norm;
use crate::weights::Weights;

const PREFIX: &str = "model.text_model";

#[derive(Deserialize)]
pub struct Config {
    head_dim: usize,
    num_attention_heads: u16,
    num_key_value_heads: u16,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    rope_theta: f32,
}

impl Config {
    pub fn width(&self) -> usize {
        usize::from(self.num_attention_heads) * WIDTH
    }

    fn load_norm(&self, weights: &Weights, layer: &str) -> Computed<Norm> {
        weights.rms_norm(layer, self.width(), self.rms_norm_eps)
    }
}

pub struct Decoder {
    config: Config,
    vocabulary: usize,
    embeddings: Linear,
    layers: Vec<Layer>,
    last_norm: Norm,
    head: Linear,
}

/// The keys and values of one sequence so far.
pub struct Cache {
    tokens: usize,
    /// For each group of heads, in each layer.
    layers: Vec<Vec<Memory>>,
}

impl Decoder {
    pub fn load(weights: &Weights, config: Config) -> Computed<Self> {
        let heads = config.num_attention_heads;
        if config.head_dim != WIDTH || !heads.is_multiple_of(config.num_key_value_heads) {
            return Err(format!("its heads are not {WIDTH} wide, in equal groups").into());
        }
        let [vocabulary, _] = weights.shape("lm_head")?;
        let table = [vocabulary, config.width()];
        Ok(Self {
            vocabulary,
            embeddings: weights.linear(&format!("{PREFIX}.embed_tokens"), table)?,
            layers: (0..config.num_hidden_layers)
                .map(|index| Layer::load(weights, &config, index))
                .collect::<Computed<_>>()?,
            last_norm: config.load_norm(weights, &format!("{PREFIX}.norm"))?,
            head: weights.linear("lm_head", table)?,
            config,
        })
    }

    pub fn context(&self) -> usize {
        self.config.max_position_embeddings
    }

    pub fn embed(&self, id: u32) -> Computed<Vec<f32>> {
        let known = Some(id as usize).filter(|&id| id < self.vocabulary);
        let embedding = known.and_then(|id| self.embeddings.weights_of(id));
        embedding.ok_or_else(|| format!("the weights have no token {id}").into())
    }

    pub fn empty_cache(&self) -> Cache {
        let groups = |layer: &Layer| 0..layer.attention.key.strips();
        let memories = |layer| groups(layer).map(|_| Memory::default()).collect();
        Cache {
            tokens: 0,
            layers: self.layers.iter().map(memories).collect(),
        }
    }

    /// Takes in the same number of embeddings for each sequence, one sequence's after another's,
    /// and scores the token that follows in each.
    pub fn next_logits(&self, input: &[Vec<f32>], caches: &mut [&mut Cache]) -> Vec<Vec<f32>> {
        let each = input.len() / caches.len();
        let positions = caches.iter().flat_map(|it| it.tokens..it.tokens + each);
        let rotation = Rotation::new(self.config.rope_theta, positions);
        let mut state = Matrix::from_tokens(input);
        for (index, layer) in self.layers.iter().enumerate() {
            let memories = caches.iter_mut().map(|it| &mut it.layers[index][..]);
            layer.attend(&mut state, &rotation, &mut Vec::from_iter(memories));
            layer.feed_forward(&mut state);
        }
        for cache in caches.iter_mut() {
            cache.tokens += each;
        }
        let last_tokens = (1..=caches.len()).map(|nth| state.token(nth * each - 1));
        let last = Matrix::from_tokens(&Vec::from_iter(last_tokens));
        let logits = self.head.forward(&self.last_norm.forward(&last));
        (0..caches.len())
            .map(|sequence| logits.token(sequence)[..self.vocabulary].to_vec())
            .collect()
    }
}

struct Layer {
    attention_norm: Norm,
    attention: AttentionLayers,
    feed_forward_norm: Norm,
    gate: Linear,
    up: Linear,
    down: Linear,
}

impl Layer {
    fn load(weights: &Weights, config: &Config, index: usize) -> Computed<Self> {
        let layer = format!("{PREFIX}.layers.{index}");
        let norm = |name: &str| config.load_norm(weights, &format!("{layer}.{name}"));
        let linear = |name: &str, shape| weights.linear(&format!("{layer}.{name}_proj"), shape);
        let width = config.width();
        let shared = usize::from(config.num_key_value_heads) * WIDTH;
        let [inner, _] = weights.shape(&format!("{layer}.mlp.up_proj"))?;
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            feed_forward_norm: norm("post_attention_layernorm")?,
            attention: AttentionLayers {
                query: linear("self_attn.q", [width, width])?,
                key: linear("self_attn.k", [shared, width])?,
                value: linear("self_attn.v", [shared, width])?,
                output: linear("self_attn.o", [width, width])?,
            },
            gate: linear("mlp.gate", [inner, width])?,
            up: linear("mlp.up", [inner, width])?,
            down: linear("mlp.down", [width, inner])?,
        })
    }

    fn attend(&self, state: &mut Matrix, rotation: &Rotation, sequences: &mut [&mut [Memory]]) {
        let layers = &self.attention;
        let each = state.tokens() / sequences.len();
        let normed = self.attention_norm.forward(state);
        let groups = layers.key.strips();
        let rotated_key = |group| rotation.apply(layers.key.strip(&normed, group));
        let (keys, values) = rayon::join(
            || Matrix::from_strips(groups, rotated_key),
            || layers.value.forward(&normed),
        );
        for (sequence, memories) in sequences.iter_mut().enumerate() {
            let own = sequence * each..(sequence + 1) * each;
            let strips = (&keys.strips, &values.strips);
            (memories.par_iter_mut().zip(strips)).for_each(|(memory, (keys, values))| {
                memory.extend(&keys[own.clone()], &values[own.clone()]);
            });
        }

        let heads = layers.query.strips();
        let mixed = Matrix::from_strips(heads, |head| {
            let mut queries = rotation.apply(layers.query.strip(&normed, head));
            for (queries, memories) in queries.chunks_mut(each).zip(&*sequences) {
                memories[head * groups / heads].attend(queries, Visible::ItselfAndEarlier);
            }
            queries
        });
        layers.output.add_to(state, &mixed);
    }

    fn feed_forward(&self, state: &mut Matrix) {
        let normed = self.feed_forward_norm.forward(state);
        let gated = Matrix::from_strips(self.gate.strips(), |index| {
            let mut gates = self.gate.strip(&normed, index);
            Activation::SILU.apply(&mut gates);
            for (gate, up) in gates.iter_mut().zip(&self.up.strip(&normed, index)) {
                gate.join(up, |a, b| a * b);
            }
            gates
        });
        self.down.add_to(state, &gated);
    }
}

/// The rotary embedding: each token's sines and cosines.
struct Rotation(Vec<[(f32, f32); WIDTH / 2]>);

impl Rotation {
    fn new(theta: f32, positions: impl Iterator<Item = usize>) -> Self {
        let frequency = |pair: usize| theta.powf((2 * pair) as f32 / WIDTH as f32).recip();
        let frequencies = std::array::from_fn(frequency);
        let turns = |position| frequencies.map(|it: f32| (position as f32 * it).sin_cos());
        Self(positions.map(turns).collect())
    }

    fn apply(&self, mut head: Strip) -> Strip {
        for (Row(row), turns) in head.iter_mut().zip(&self.0) {
            let (left, right) = row.split_at_mut(WIDTH / 2);
            for ((x, y), (sine, cosine)) in left.iter_mut().zip(right).zip(turns) {
                (*x, *y) = (*x * cosine - *y * sine, *x * sine + *y * cosine);
            }
        }
        head
    }
}
