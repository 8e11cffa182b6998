//! Random draws that stay the same for a seed in every release, since charts and pages are
//! rebuilt from them.

use std::f64::consts::TAU;
use std::hash::{BuildHasher, RandomState};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// How many values a `u32` can take.
const U32_VALUES: f64 = 4_294_967_296.0;

/// A seed that nobody can guess. The standard library keys its hasher from the system's random source.
pub fn unguessable() -> u64 {
    RandomState::new().hash_one(())
}

pub struct Draws(ChaCha8Rng);

impl Draws {
    /// Each `purpose` gets its own stream, so that one tells nothing about another.
    pub fn new(seed: u64, purpose: &str) -> Self {
        let key = Sha256::new()
            .chain_update(seed.to_le_bytes())
            .chain_update(purpose)
            .finalize();
        Self(ChaCha8Rng::from_seed(key.into()))
    }

    /// A seed that tells nothing about the next.
    pub fn seed(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from `low` up to, but not including, `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * f64::from(self.0.next_u32()) / U32_VALUES
    }

    /// An index into `count` things.
    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    pub fn string(&mut self, alphabet: &[char], length: usize) -> String {
        (0..length)
            .map(|_| alphabet[self.below(alphabet.len())])
            .collect()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A standard normal draw, for simulations, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        let above_zero = 1.0 - self.between(0.0, 1.0);
        let radius = (-2.0 * above_zero.ln()).sqrt();
        let angle = self.between(0.0, TAU);
        radius * angle.cos()
    }
}
