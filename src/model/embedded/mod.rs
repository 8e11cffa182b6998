//! SmolVLM in this process, as a [`Model`].

mod hub;

use std::path::Path;

use optotype_base::error::{Error, Result};
use optotype_smolvlm::{self as smolvlm, Message, Prompt, Role, SmolVlm};

pub use self::hub::{is_former_revision, revision};
use super::reply::{Reply, Stop, Usage};
use super::request::{Request, Turn};
use super::seam::{Failure, Model, Next};
use super::spec::Tiling;

pub fn open(repository: &str, folder: Option<&Path>, tiling: Tiling) -> Result<Box<dyn Model>> {
    Ok(Box::new(Embedded::open(repository, folder, tiling)?))
}

struct Embedded {
    source: hub::Source,
    tiling: Tiling,
    model: SmolVlm,
}

impl Embedded {
    fn open(repository: &str, folder: Option<&Path>, tiling: Tiling) -> Result<Self> {
        let source = hub::Source::find(repository, folder)?;
        let [config, tokenizer, tensors] = hub::FILES.map(|file| source.folder.join(file));
        let model = SmolVlm::load(&config, &tokenizer, &tensors).map_err(|cause| {
            Error::Unavailable(format!(
                "the files of {} are not a usable SmolVLM 256M or 500M ({cause}); \
                 download them again",
                source.name
            ))
        })?;
        Ok(Self {
            source,
            tiling,
            model,
        })
    }

    fn prompt<'a>(&self, request: &'a Request) -> Prompt<'a> {
        let system = request.system.iter().map(|text| Message {
            role: Role::System,
            text,
            image: None,
        });
        let turns = request.turns.iter().map(|turn| match turn {
            Turn::User { text, image, .. } => Message {
                role: Role::User,
                text,
                image: image.as_ref().map(|image| &*image.bytes),
            },
            Turn::Parts(_) => unreachable!("only a hosted model is sent such a turn"),
            Turn::Assistant { text, .. } => Message {
                role: Role::Assistant,
                text,
                image: None,
            },
        });
        Prompt {
            messages: system.chain(turns).collect(),
            enlarge_images: self.tiling == Tiling::Enlarged,
            grammar: request.grammar.as_ref(),
            max_tokens: request.max_tokens as usize,
        }
    }
}

impl Model for Embedded {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        let generated = self
            .model
            .generate(&self.prompt(request))
            .map_err(|cause| Failure {
                message: format!("the embedded model failed: {cause}"),
                next: Next::Skip,
                maybe_billed: false,
            })?;
        Ok(Reply {
            text: generated.text,
            stop: match generated.stop {
                smolvlm::Stop::Complete => Stop::Complete,
                smolvlm::Stop::Truncated => Stop::Truncated,
                smolvlm::Stop::Looped => Stop::Looped,
            },
            model: Some(self.source.name.clone()),
            usage: Usage {
                input_tokens: Some(generated.prompt_tokens as u64),
                output_tokens: Some(generated.tokens.len() as u64),
                usd: Some(0.0),
                ..Usage::default()
            },
            seconds: generated.seconds,
            ..Reply::default()
        })
    }

    fn was_called(&self, revision: &str) -> bool {
        self.source.was_called(revision)
    }

    fn revision(&self) -> Option<String> {
        Some(self.source.revision.clone())
    }
}

#[cfg(test)]
mod tests {
    use optotype_image::Encoded;
    use serde_json::Value;

    use super::*;

    #[test]
    #[ignore = "downloads SmolVLM-256M (0.5 GB) and runs it for minutes"]
    fn greedy_tokens_equal_those_of_transformers() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/reference");
        let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
        let reference: Value = serde_json::from_slice(&read("tokens.json")).unwrap();
        let repository = reference["model"].as_str().unwrap();
        let embedded = Embedded::open(repository, None, Tiling::Delivered).unwrap();
        let cases = reference["cases"].as_array().unwrap();
        assert!(cases.len() >= 5);
        for tiles in [1, 3, 7] {
            assert!(cases.iter().any(|case| case["tiles"] == tiles), "{tiles}");
        }
        let check = |case: &Value| {
            let name = case["image"].as_str().unwrap();
            let image = Encoded::sniff(read(name)).unwrap();
            let request = Request::about(image, reference["prompt"].as_str().unwrap().into(), 80);
            let generated = embedded.model.generate(&embedded.prompt(&request)).unwrap();
            let mut expected: Vec<u32> = serde_json::from_value(case["tokens"].clone()).unwrap();
            if generated.stop == smolvlm::Stop::Looped {
                expected.truncate(generated.tokens.len());
            }
            assert_eq!(case["prompt_tokens"], generated.prompt_tokens, "{name}");
            assert_eq!(generated.tokens, expected, "{name}: {:?}", generated.text);
        };
        // The reference decoded each alone.
        std::thread::scope(|scope| {
            for case in cases {
                scope.spawn(|| check(case));
            }
        });
    }
}
