use optotype_base::seeded::Draws;
use proptest::prelude::*;

use crate::attention::{Memory, Visible};
use crate::exponential::{Activation, exponentiate};
use crate::linear::{Blocks, Linear};
use crate::matrix::{Matrix, Row, WIDTH};
use crate::norm::Norm;

/// Rounding moves these results by about 1e-6. A term that is lost or misplaced moves one by 1e-2.
const TOLERANCE: f64 = 2e-5;

fn normals(draws: &mut Draws, count: usize) -> Vec<f32> {
    (0..count).map(|_| draws.normal() as f32).collect()
}

fn rows(values: &[f32]) -> Vec<Row> {
    values.chunks(WIDTH).map(Row::padded).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b): (&f32, &f32)| f64::from(a) * f64::from(b);
    a.iter().zip(b).map(product).sum()
}

#[track_caller]
fn assert_near(found: f32, expected: f64) {
    let error = (f64::from(found) - expected).abs();
    assert!(error < TOLERANCE, "{found} is not {expected}");
}

#[test]
fn exp_agrees_with_the_standard_library() {
    let arguments = Vec::from_iter((-5000..=5000).map(|step| step as f32 / 100.0));
    for row in rows(&arguments) {
        let mut results = [row; 3];
        exponentiate(pulp::Scalar, &mut results[0]);
        exponentiate(pulp::Scalar128b, &mut results[1]);
        exponentiate(pulp::Scalar512b, &mut results[2]);
        for result in results {
            for (x, found) in row.0.into_iter().zip(result.0) {
                assert!((found / x.exp() - 1.0).abs() <= 2.0 * f32::EPSILON, "{x}");
            }
        }
    }
}

#[test]
fn activations_follow_their_formulas() {
    let arguments = Row(std::array::from_fn(|step| (step as f32 - 32.0) * 0.3));
    let (mut gelu, mut silu) = ([arguments], [arguments]);
    Activation::GELU.apply(&mut gelu);
    Activation::SILU.apply(&mut silu);
    for (column, x) in arguments.0.map(f64::from).into_iter().enumerate() {
        let inner = std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044_715 * x.powi(3));
        assert_near(gelu[0].0[column], 0.5 * x * (1.0 + inner.tanh()));
        assert_near(silu[0].0[column], x / (1.0 + (-x).exp()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn a_linear_layer_is_each_tokens_dot_products(
        seed: u64,
        tokens in prop_oneof![1..8usize, 8..300usize],
        strips in 1..4usize,
        outputs in 1..150usize,
        fits_16_bits: bool,
    ) {
        let draws = &mut Draws::new(seed, "linear");
        let inputs = strips * WIDTH;
        let mut weights = normals(draws, outputs * inputs);
        for weight in &mut weights {
            *weight = half::bf16::from_f32(*weight / 8.0).to_f32();
        }
        if !fits_16_bits {
            weights[draws.below(outputs * inputs)] = 0.1;
        }
        let bias = normals(draws, outputs);
        let linear = Linear {
            weights: weights.chunks(WIDTH * inputs).map(|it| Blocks::new(it, inputs)).collect(),
            bias: Some(rows(&bias)),
        };
        let is_halved = |blocks: &Blocks| matches!(blocks, Blocks::Halved(_));
        prop_assert_eq!(linear.weights.iter().all(is_halved), fits_16_bits);

        let input = Vec::from_iter((0..tokens).map(|_| normals(draws, inputs)));
        let result = linear.forward(&Matrix::from_tokens(&input));
        for (output, weights) in weights.chunks(inputs).enumerate() {
            prop_assert_eq!(linear.weights_of(output).unwrap(), weights);
            for (input, row) in input.iter().zip(&result.strips[output / WIDTH]) {
                assert_near(row.0[output % WIDTH], dot(input, weights) + f64::from(bias[output]));
            }
        }
    }

    #[test]
    fn attention_mixes_the_visible_values_by_the_softmax_of_their_scores(
        seed: u64,
        earlier in 0..140usize,
        latest in 1..140usize,
        is_causal: bool,
    ) {
        let draws = &mut Draws::new(seed, "attention");
        let tokens = earlier + latest;
        let [keys, values, queries] = [tokens, tokens, latest].map(|n| rows(&normals(draws, n * WIDTH)));
        let mut memory = Memory::default();
        memory.extend(&keys[..earlier], &values[..earlier]);
        memory.extend(&keys[earlier..], &values[earlier..]);
        let mut mixed = queries.clone();
        memory.attend(&mut mixed, if is_causal { Visible::ItselfAndEarlier } else { Visible::All });

        for (index, query) in queries.iter().enumerate() {
            let seen = if is_causal { earlier + index + 1 } else { tokens };
            let weight = |key: &Row| (dot(&query.0, &key.0) / 8.0).exp();
            let weights = Vec::from_iter(keys[..seen].iter().map(weight));
            let total: f64 = weights.iter().sum();
            for column in 0..WIDTH {
                let terms = weights.iter().zip(&values).map(|(w, v)| w * f64::from(v.0[column]));
                assert_near(mixed[index].0[column], terms.sum::<f64>() / total);
            }
        }
    }

    #[test]
    fn norms_follow_their_formulas(seed: u64, strips in 1..5usize, is_layer_norm: bool) {
        let draws = &mut Draws::new(seed, "norm");
        let width = strips * WIDTH;
        let [gains, bias, first, second] = [(); 4].map(|()| normals(draws, width));
        let norm = Norm { gains: rows(&gains), bias: is_layer_norm.then(|| rows(&bias)), epsilon: 0.25 };
        let found = norm.forward(&Matrix::from_tokens(&[first, second.clone()])).token(1);

        let if_layer_norm = |value: f64| if is_layer_norm { value } else { 0.0 };
        let values = Vec::from_iter(second.into_iter().map(f64::from));
        let mean = if_layer_norm(values.iter().sum::<f64>() / width as f64);
        let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / width as f64;
        for (at, x) in values.iter().enumerate() {
            let scaled = (x - mean) / (variance + 0.25).sqrt() * f64::from(gains[at]);
            assert_near(found[at], scaled + if_layer_norm(bias[at].into()));
        }
    }
}
