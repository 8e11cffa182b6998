//! Lays a request out as the model's chat template does.

use image::RgbImage;
use optotype_base::grammar::Grammar;
use optotype_image::decode;

use crate::error::Computed;
use crate::tiles::{self, Tiles};

pub const END_OF_TURN: &str = "<end_of_utterance>";
const AROUND_IMAGE: &str = "<fake_token_around_image>";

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
    /// Images are enlarged to 2048 pixels, as the model's own processor does, and not to the next
    /// whole tile.
    pub enlarge_images: bool,
    pub grammar: Option<&'a Grammar>,
    pub max_tokens: usize,
}

pub enum Part {
    Text(String),
    /// The name of a special token.
    Special(String),
    Tile(RgbImage),
}

impl Part {
    fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    fn special(name: &str) -> Self {
        Self::Special(name.into())
    }
}

impl Prompt<'_> {
    pub(crate) fn parts(&self) -> Computed<Vec<Part>> {
        let mut parts = vec![Part::special("<|im_start|>")];
        for message in &self.messages {
            parts.push(Part::text(message.role.label()));
            match message.image {
                Some(file) => {
                    let (pixels, _) = decode(file)?;
                    parts.extend(image_parts(tiles::cut(&pixels, self.enlarge_images)));
                }
                None => parts.push(Part::text(" ")),
            }
            parts.push(Part::text(message.text));
            parts.push(Part::special(END_OF_TURN));
            parts.push(Part::text("\n"));
        }
        parts.push(Part::text(Role::Assistant.label()));
        Ok(parts)
    }
}

/// Each tile after the name of its place, and then the overview.
fn image_parts(tiles: Tiles) -> Vec<Part> {
    let mut parts = Vec::new();
    let is_split = !tiles.rows.is_empty();
    for (row, row_of_tiles) in (1..).zip(tiles.rows) {
        for (column, tile) in (1..).zip(row_of_tiles) {
            parts.push(Part::special(AROUND_IMAGE));
            parts.push(Part::Special(format!("<row_{row}_col_{column}>")));
            parts.push(Part::Tile(tile));
        }
        parts.push(Part::text("\n"));
    }
    if is_split {
        parts.push(Part::text("\n"));
    }
    parts.extend([
        Part::special(AROUND_IMAGE),
        Part::special("<global-img>"),
        Part::Tile(tiles.overview),
        Part::special(AROUND_IMAGE),
    ]);
    parts
}
