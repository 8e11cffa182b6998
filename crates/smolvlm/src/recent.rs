//! Remembers what was computed for the latest tiles.
//! Blank tiles recur, and so does every image in an agent's history.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use optotype_base::files::sha256;

/// About 60 MB of the 500M model's embeddings.
const CAPACITY: usize = 256;

pub struct Recent<T>(Mutex<VecDeque<(String, T)>>);

impl<T: Clone> Recent<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get_or_compute<E>(
        &self,
        pixels: &[u8],
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let key = sha256(pixels);
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = entries.iter().position(|(known, _)| *known == key);
        let value = match place.and_then(|place| entries.remove(place)) {
            Some((_, value)) => value,
            None => compute()?,
        };
        entries.push_front((key, value.clone()));
        entries.truncate(CAPACITY);
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_pixels_are_recalled_and_the_least_recently_used_are_forgotten() {
        let recent = Recent::new();
        let get = |tile: usize, fresh: usize| {
            recent
                .get_or_compute(&tile.to_le_bytes(), || Ok::<_, ()>(fresh))
                .unwrap()
        };
        for tile in 0..CAPACITY {
            assert_eq!(get(tile, tile), tile);
        }
        assert_eq!(get(0, 999), 0);
        assert_eq!(get(CAPACITY, 999), 999);
        assert_eq!(get(0, 999), 0, "it was used lately, so it is kept");
        assert_eq!(get(1, 999), 999, "it made room for the new tile");
    }
}
