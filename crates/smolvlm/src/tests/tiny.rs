//! Writes the files of a very small model with random weights.

use std::collections::BTreeMap;

use optotype_base::seeded::Draws;
use safetensors::tensor::{Dtype, TensorView};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::prompt::END_OF_TURN;
use crate::{Computed, SmolVlm};

/// It is no multiple of a strip's width.
const VOCABULARY: usize = 100;

pub struct Tiny {
    pub config: Value,
    pub shapes: BTreeMap<String, Vec<usize>>,
    pub dtype: Dtype,
}

impl Tiny {
    pub fn new() -> Self {
        let mut shapes = BTreeMap::new();
        let mut add = |name: String, shape: &[usize]| shapes.insert(name, shape.to_vec());
        add("lm_head.weight".into(), &[VOCABULARY, 128]);
        let connector = "model.connector.modality_projection.proj";
        add(format!("{connector}.weight"), &[128, 16 * 64]);
        for (name, shape) in [
            ("embeddings.patch_embedding.weight", &[64, 3, 32, 32][..]),
            ("embeddings.position_embedding.weight", &[256, 64]),
            ("post_layernorm.weight", &[64]),
            ("post_layernorm.bias", &[64]),
        ] {
            add(format!("model.vision_model.{name}"), shape);
        }
        for (name, shape) in [
            ("embed_tokens", &[VOCABULARY, 128][..]),
            ("norm", &[128]),
            ("layers.0.input_layernorm", &[128]),
            ("layers.0.post_attention_layernorm", &[128]),
            ("layers.0.self_attn.q_proj", &[128, 128]),
            ("layers.0.self_attn.k_proj", &[64, 128]),
            ("layers.0.self_attn.v_proj", &[64, 128]),
            ("layers.0.self_attn.o_proj", &[128, 128]),
            ("layers.0.mlp.gate_proj", &[192, 128]),
            ("layers.0.mlp.up_proj", &[192, 128]),
            ("layers.0.mlp.down_proj", &[128, 192]),
        ] {
            add(format!("model.text_model.{name}.weight"), shape);
        }
        let config = json!({
            "scale_factor": 4,
            "vision_config": {
                "image_size": 512, "patch_size": 32, "num_attention_heads": 1, "num_hidden_layers": 0,
            },
            "text_config": {
                "head_dim": 64, "num_attention_heads": 2, "num_key_value_heads": 1,
                "num_hidden_layers": 1, "max_position_embeddings": 200,
                "rms_norm_eps": 1e-5, "rope_theta": 10000,
            },
        });
        Self {
            config,
            shapes,
            dtype: Dtype::BF16,
        }
    }

    pub fn write(&self) -> TempDir {
        let mut draws = Draws::new(1, "weights");
        let mut bytes_of = |shape: &Vec<usize>| {
            // Every type holds these exactly.
            let values =
                (0..shape.iter().product()).map(|_| (draws.below(255) as f32 - 127.0) / 128.0);
            Vec::from_iter(values.flat_map(|value| self.encode(value)))
        };
        let bytes = Vec::from_iter(self.shapes.values().map(&mut bytes_of));
        let tensors = (self.shapes.iter().zip(&bytes)).map(|((name, shape), bytes)| {
            (
                name,
                TensorView::new(self.dtype, shape.clone(), bytes).unwrap(),
            )
        });
        let folder = TempDir::new().unwrap();
        let write =
            |name: &str, bytes: Vec<u8>| std::fs::write(folder.path().join(name), bytes).unwrap();
        write("weights", safetensors::serialize(tensors, None).unwrap());
        write("config", self.config.to_string().into());
        write("tokenizer", tokenizer().to_string().into());
        folder
    }

    pub fn load(&self) -> Computed<SmolVlm> {
        let folder = self.write();
        let [config, tokenizer, weights] =
            ["config", "tokenizer", "weights"].map(|it| folder.path().join(it));
        SmolVlm::load(&config, &tokenizer, &weights)
    }

    fn encode(&self, value: f32) -> Vec<u8> {
        match self.dtype {
            Dtype::BF16 => half::bf16::from_f32(value).to_le_bytes().into(),
            Dtype::F16 => half::f16::from_f32(value).to_le_bytes().into(),
            _ => value.to_le_bytes().into(),
        }
    }
}

/// Each number under 90 is a word. So is "beyond", which the weights lack.
fn tokenizer() -> Value {
    let special = [
        END_OF_TURN,
        "<|im_start|>",
        "<fake_token_around_image>",
        "<global-img>",
        "?",
    ];
    let words = (0..90)
        .map(|number| number.to_string())
        .chain(special.map(String::from));
    let mut vocabulary = BTreeMap::from_iter(words.zip(0..));
    vocabulary.insert("beyond".into(), VOCABULARY);
    json!({
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
    })
}
