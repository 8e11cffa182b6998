//! The hub commit of each embedded model, and the hashes of its files there.
//!
//! Runs and registrations record the hash of the weights, so a released pin's hashes never change.

use optotype_base::error::{Result, reject};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

static PINS: [Pin<'static>; 2] = [
    Pin {
        repository: "HuggingFaceTB/SmolVLM2-500M-Video-Instruct",
        commit: "4cde9d208e19519c36917aa170fffc7e381aa0ad",
        config_sha256: "ea6bc1237e96247f6258de3e202e2e62b93d6f386dc47e7b36b5588bf3a15e17",
        tokenizer_sha256: "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a",
        weights_sha256: "b9bfd456c9472c0acd5719d6e514c4b859891af205ee1a736552fd3497b8b0c3",
    },
    Pin {
        repository: "HuggingFaceTB/SmolVLM-256M-Instruct",
        commit: "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
        config_sha256: "b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52",
        tokenizer_sha256: "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a",
        weights_sha256: "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
    },
];

pub struct Pin<'a> {
    pub repository: &'a str,
    pub commit: &'a str,
    pub config_sha256: &'a str,
    pub tokenizer_sha256: &'a str,
    pub weights_sha256: &'a str,
}

#[derive(Clone, Copy)]
pub struct PinnedFile<'a> {
    pub name: &'static str,
    pub sha256: &'a str,
}

impl<'a> Pin<'a> {
    pub fn of(repository: &str) -> Result<&'static Pin<'static>> {
        let Some(pin) = PINS.iter().find(|pin| pin.repository == repository) else {
            reject!("{repository} is not an embedded model; name its folder with --weights");
        };
        Ok(pin)
    }

    pub fn files(&self) -> [PinnedFile<'a>; 3] {
        [
            PinnedFile {
                name: CONFIG,
                sha256: self.config_sha256,
            },
            PinnedFile {
                name: TOKENIZER,
                sha256: self.tokenizer_sha256,
            },
            PinnedFile {
                name: WEIGHTS,
                sha256: self.weights_sha256,
            },
        ]
    }
}
