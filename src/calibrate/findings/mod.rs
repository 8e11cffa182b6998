//! What a `calibrate` run found, and what to do about each thing.

mod ceiling;
mod conversation;
mod coordinates;
mod images;
mod need;
mod outside_help;
mod own_images;
mod pixel_cap;
mod places;
mod replies;
mod same_reply;
mod settings;
mod transparency;
mod whole_run;

pub use self::ceiling::of_ceilings;
pub use self::conversation::of_conversation;
pub use self::coordinates::UnitsChange;
pub use self::need::{NeedNotMet, need};
pub use self::outside_help::{OutsideHelp, outside_help};
pub use self::own_images::{OtherConvention, misplaced_clicks, of_pages};
pub use self::pixel_cap::LargeImagesShrunk;
pub use self::places::{TooLittleText, too_little_text};
pub use self::replies::CannotPoint;
pub use self::same_reply::{SameReply, same_reply};
pub use self::settings::by_setting;
pub use self::transparency::lost_to_transparency;
pub use self::whole_run::{mixed_models, unfinished};
