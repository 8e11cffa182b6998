//! Prints the words found in each image that is named, as a line of JSON.

use std::time::Instant;

use optotype_text::{Word, find_words};
use serde_json::{Value, json};

fn main() -> image::ImageResult<()> {
    for path in std::env::args().skip(1) {
        let pixels = image::open(&path)?.into_rgb8();
        let started = Instant::now();
        let words = find_words(&pixels);
        let seconds = started.elapsed().as_secs_f64();
        let words: Vec<Value> = words.iter().map(described).collect();
        println!(
            "{}",
            json!({ "path": path, "seconds": seconds, "words": words })
        );
    }
    Ok(())
}

fn described(word: &Word) -> Value {
    let bounds = word.bounds;
    json!({
        "box": [bounds.left, bounds.top, bounds.right, bounds.bottom],
        "baseline": word.baseline,
        "em": word.em_px,
        "is_bold": word.is_bold,
        "ink": word.ink,
        "paper": word.paper,
        "characters": word.characters,
    })
}
