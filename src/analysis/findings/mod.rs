//! What a `calibrate` run found, and what to do about each thing.

mod coordinates;
mod images;
mod replies;
mod settings;
mod whole_run;

pub use images::FEWEST_IMAGE_TOKENS;
pub use settings::by_setting;
pub use whole_run::{mixed_models, need, unfinished};
