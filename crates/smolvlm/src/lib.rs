//! SmolVLM in process, on candle: greedy, in 32-bit floats, on the CPU.

mod attention;
mod error;
mod generate;
mod kernels;
mod linear;
mod panels;
mod prompt;
mod recent;
mod text;
mod tiles;
mod vision;
mod vocabulary;
mod weights;

pub use self::error::Computed;
pub use self::generate::{Generated, SmolVlm, Stop};
pub use self::prompt::{Message, Prompt, Role};
