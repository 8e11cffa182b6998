//! Lays a request out as the model's chat template does.

use std::path::Path;

use image::RgbImage;
use tokenizers::Tokenizer;

use super::tiles;
use optotype_base::grammar::Grammar;
use optotype_image::decode;

const END_OF_TURN: &str = "<end_of_utterance>";
const AROUND_IMAGE: &str = "<fake_token_around_image>";

pub type Computed<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy)]
pub enum Role {
    System,
    User,
    Assistant,
}

impl Role {
    fn label(self) -> &'static str {
        match self {
            Self::System => "System:",
            Self::User => "User:",
            Self::Assistant => "Assistant:",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub role: Role,
    pub text: &'a str,
    /// A PNG, JPEG or WebP file.
    pub image: Option<&'a [u8]>,
}

pub struct Prompt<'a> {
    pub messages: Vec<Message<'a>>,
    /// Images are enlarged to 2048 pixels, as the model's own processor does, and not to the next whole tile.
    pub enlarge_images: bool,
    pub grammar: Option<&'a Grammar>,
    pub max_tokens: usize,
}

pub enum Segment {
    Tokens(Vec<u32>),
    Tile(RgbImage),
}

impl Segment {
    pub fn len(&self, tokens_per_tile: usize) -> usize {
        if let Self::Tokens(ids) = self {
            ids.len()
        } else {
            tokens_per_tile
        }
    }
}

enum Part {
    Text(String),
    Special(String),
    Tile(RgbImage),
}

pub struct Vocabulary {
    tokenizer: Tokenizer,
    pub end_of_turn: u32,
}

impl Vocabulary {
    pub fn open(path: &Path) -> Computed<Self> {
        let mut tokenizer = Tokenizer::from_file(path)?;
        // A page that spells out a special token must not become one.
        tokenizer.set_encode_special_tokens(true);
        let end_of_turn = tokenizer
            .token_to_id(END_OF_TURN)
            .ok_or("the tokenizer is not SmolVLM's")?;
        Ok(Self {
            tokenizer,
            end_of_turn,
        })
    }

    pub fn decode(&self, ids: &[u32]) -> Computed<String> {
        self.tokenizer.decode(ids, true)
    }

    pub fn lay_out(&self, prompt: &Prompt<'_>) -> Computed<Vec<Segment>> {
        let (mut segments, mut pending) = (Vec::new(), String::new());
        let encode = |text: String| -> Computed<Segment> {
            Ok(Segment::Tokens(
                self.tokenizer.encode(text, false)?.get_ids().to_vec(),
            ))
        };
        for part in parts(prompt)? {
            let next = match part {
                // Neighbouring text is encoded as one, since tokens merge across the join.
                Part::Text(text) => {
                    pending += &text;
                    continue;
                }
                Part::Special(name) => Segment::Tokens(vec![
                    self.tokenizer
                        .token_to_id(&name)
                        .ok_or(format!("no token {name}"))?,
                ]),
                Part::Tile(tile) => Segment::Tile(tile),
            };
            if !pending.is_empty() {
                segments.push(encode(std::mem::take(&mut pending))?);
            }
            segments.push(next);
        }
        segments.push(encode(pending)?);
        Ok(segments)
    }
}

fn parts(prompt: &Prompt<'_>) -> Computed<Vec<Part>> {
    let (text, special) = (
        |text: &str| Part::Text(text.into()),
        |name: &str| Part::Special(name.into()),
    );
    let mut parts = vec![special("<|im_start|>")];
    for Message {
        role,
        text: words,
        image,
    } in prompt.messages.iter().copied()
    {
        parts.push(text(role.label()));
        if let Some(image) = image {
            let tiles = tiles::cut(&decode(image)?.0, prompt.enlarge_images);
            let split = !tiles.rows.is_empty();
            for (row, tiles) in (1..).zip(tiles.rows) {
                for (column, tile) in (1..).zip(tiles) {
                    parts.extend([
                        special(AROUND_IMAGE),
                        special(&format!("<row_{row}_col_{column}>")),
                        Part::Tile(tile),
                    ]);
                }
                parts.push(text("\n"));
            }
            parts.extend(split.then(|| text("\n")));
            parts.extend([
                special(AROUND_IMAGE),
                special("<global-img>"),
                Part::Tile(tiles.overview),
                special(AROUND_IMAGE),
            ]);
        } else {
            parts.push(text(" "));
        }
        parts.extend([text(words), special(END_OF_TURN), text("\n")]);
    }
    parts.push(text("Assistant:"));
    Ok(parts)
}
