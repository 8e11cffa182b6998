//! Images for simulations, and what stacks put round them.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, Rgb, RgbImage};
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;
use regex::Regex;

/// Another for each number.
pub fn screen(size: Size, number: usize, format: ImageFormat) -> Vec<u8> {
    let mut pixels = RgbImage::from_pixel(size.width, size.height, Rgb([240; 3]));
    let mut draws = Draws::new(number as u64, "a screen");
    for level in &mut pixels.as_mut()[..3 * 4 * size.width as usize] {
        *level = draws.below(256) as u8;
    }
    let mut file = std::io::Cursor::new(Vec::new());
    pixels.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// The numbers in a pattern's groups.
#[track_caller]
pub fn figures(pattern: &str, text: &str) -> Vec<f64> {
    let found = Regex::new(pattern).unwrap().captures(text);
    let groups = found.iter().flat_map(|found| found.iter().skip(1));
    Vec::from_iter(groups.filter_map(|group| group?.as_str().parse().ok()))
}

/// How a file gets into a field for base64.
#[derive(Clone, Debug, Default)]
pub enum Packing {
    #[default]
    Plain,
    /// As the `base64` command writes it.
    InLines,
    WithNewLine,
    AfterWarning(String),
    AfterLength,
    BeforeMessage(String),
    AsDataUrl,
    Twice,
    AsPythonBytes,
}

impl Packing {
    pub fn sound(draws: &mut Draws) -> Self {
        [Self::Plain, Self::InLines, Self::WithNewLine][draws.below(3)].clone()
    }

    pub fn faulty(draws: &mut Draws) -> Self {
        let words = format!(
            "libEGL warning {}{}\n",
            draws.seed(),
            " and so on".repeat(draws.below(30))
        );
        match draws.below(6) {
            0 => Self::AfterWarning(words),
            1 => Self::AfterLength,
            2 => Self::BeforeMessage(words),
            3 => Self::AsDataUrl,
            4 => Self::Twice,
            _ => Self::AsPythonBytes,
        }
    }

    pub fn field(&self, file: &[u8]) -> String {
        let joined = |one: &[u8], other: &[u8]| BASE64_STANDARD.encode([one, other].concat());
        let plain = BASE64_STANDARD.encode(file);
        match self {
            Self::Plain => plain,
            Self::InLines => {
                Vec::from_iter(file.chunks(57).map(|line| joined(line, b""))).join("\n")
            }
            Self::WithNewLine => joined(file, b"\n"),
            Self::AfterWarning(words) => joined(words.as_bytes(), file),
            Self::AfterLength => joined(&(file.len() as u32).to_be_bytes(), file),
            Self::BeforeMessage(words) => joined(file, words.as_bytes()),
            Self::AsDataUrl => format!("data:image/png;base64,{plain}"),
            Self::Twice => BASE64_STANDARD.encode(plain),
            Self::AsPythonBytes => format!("b'{plain}'"),
        }
    }

    /// Whether a message says what is there, and how much of it.
    pub fn is_told_by(&self, message: &str) -> bool {
        let says = |words: &str| message.contains(words);
        match self {
            Self::AfterWarning(words) => {
                says(&format!("with {} bytes before", words.len())) && says(&words[..14])
            }
            Self::BeforeMessage(words) => {
                says(&format!("followed by {} bytes", words.len())) && says(&words[..14])
            }
            Self::AfterLength => says("with 4 bytes before") && says("hexadecimal [00, "),
            Self::AsDataUrl => says("`data:image/png;base64,`"),
            Self::Twice => says("once too often"),
            Self::AsPythonBytes => says("2 bytes before") && says("\"b'\""),
            Self::Plain | Self::InLines | Self::WithNewLine => false,
        }
    }
}
