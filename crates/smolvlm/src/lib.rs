//! SmolVLM in process: greedy, in 32-bit floats, on the CPU.

mod attention;
mod batch;
mod draft;
mod error;
mod exponential;
mod generate;
mod linear;
mod matrix;
mod norm;
mod product;
mod prompt;
mod recent;
#[cfg(test)]
mod tests;
mod text;
mod tiles;
mod vision;
mod vocabulary;
mod weights;

pub use self::draft::{Generated, Stop};
pub use self::error::Computed;
pub use self::generate::SmolVlm;
pub use self::prompt::{Message, Prompt, Role};
