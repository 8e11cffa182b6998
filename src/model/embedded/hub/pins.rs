//! The hub commit of each embedded model, and the hashes of its files there.
//!
//! Runs and registrations record the hash of the weights, so a released pin's hashes never change.

use optotype_base::error::{Result, reject};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

const SHARED_TOKENIZER: PinnedFile<'static> = PinnedFile {
    name: TOKENIZER,
    sha256: "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a",
    git_hash: Some("a4005d1cf3170a31600a5c96f95768166cbc2b28"),
};

static PINS: [Pin<'static>; 2] = [
    Pin {
        repository: "HuggingFaceTB/SmolVLM2-500M-Video-Instruct",
        commit: "4cde9d208e19519c36917aa170fffc7e381aa0ad",
        files: [
            PinnedFile {
                name: CONFIG,
                sha256: "ea6bc1237e96247f6258de3e202e2e62b93d6f386dc47e7b36b5588bf3a15e17",
                git_hash: Some("2463e842695989a207176fdb249327a494b05cfb"),
            },
            SHARED_TOKENIZER,
            PinnedFile {
                name: WEIGHTS,
                sha256: "b9bfd456c9472c0acd5719d6e514c4b859891af205ee1a736552fd3497b8b0c3",
                git_hash: None,
            },
        ],
    },
    Pin {
        repository: "HuggingFaceTB/SmolVLM-256M-Instruct",
        commit: "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
        files: [
            PinnedFile {
                name: CONFIG,
                sha256: "b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52",
                git_hash: Some("1c09d62975f946e7e07f62ec4db3f16c9c701144"),
            },
            SHARED_TOKENIZER,
            PinnedFile {
                name: WEIGHTS,
                sha256: "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
                git_hash: None,
            },
        ],
    },
];

pub struct Pin<'a> {
    pub repository: &'a str,
    pub commit: &'a str,
    /// In the order of [`FILES`].
    pub files: [PinnedFile<'a>; 3],
}

pub struct PinnedFile<'a> {
    pub name: &'static str,
    pub sha256: &'a str,
    /// Only of a file that is small enough to be kept in git.
    pub git_hash: Option<&'a str>,
}

impl<'a> Pin<'a> {
    pub fn of(repository: &str) -> Result<&'static Pin<'static>> {
        let Some(pin) = PINS.iter().find(|pin| pin.repository == repository) else {
            reject!("{repository} is not an embedded model; name its folder with --weights");
        };
        Ok(pin)
    }

    pub fn weights_sha256(&self) -> &'a str {
        let [.., weights] = &self.files;
        weights.sha256
    }
}

impl PinnedFile<'_> {
    /// Its name in the cache.
    pub fn blob(&self) -> &str {
        self.git_hash.unwrap_or(self.sha256)
    }
}
