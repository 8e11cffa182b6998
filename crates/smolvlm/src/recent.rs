//! Remembers what was computed for the latest tiles.
//! Blank tiles recur, and so does every image in an agent's history.

use std::collections::VecDeque;

use optotype_base::files::sha256;

/// About 60 MB of the 500M model's embeddings.
const CAPACITY: usize = 256;

pub struct Recent<T>(VecDeque<(String, T)>);

impl<T> Recent<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn get_or_compute(&mut self, pixels: &[u8], compute: impl FnOnce() -> T) -> &T {
        let key = sha256(pixels);
        let place = self.0.iter().position(|(known, _)| *known == key);
        let known = place.and_then(|place| self.0.remove(place));
        self.0.push_front(known.unwrap_or_else(|| (key, compute())));
        self.0.truncate(CAPACITY);
        &self.0[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_pixels_are_recalled_and_the_least_recently_used_are_forgotten() {
        let mut recent = Recent::new();
        let mut get =
            |tile: usize, fresh: usize| *recent.get_or_compute(&tile.to_le_bytes(), || fresh);
        for tile in 0..CAPACITY {
            assert_eq!(get(tile, tile), tile);
        }
        assert_eq!(get(0, 999), 0);
        assert_eq!(get(CAPACITY, 999), 999);
        assert_eq!(get(0, 999), 0, "it was used lately, so it is kept");
        assert_eq!(get(1, 999), 999, "it made room for the new tile");
    }
}
