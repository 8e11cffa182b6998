//! Edition 6: runs on different seeds share no chart, characters that a font draws alike count as
//! one, the reading prompt says to guess, and the text protocol shows how a flag is written.

use super::contents::{Contents, Questions};
use super::fifth;
use super::template::Template;
use super::wording::{ToolWording, Wording};

const EARLIER: Contents = fifth::CONTENTS;

pub const CONTENTS: Contents = Contents {
    scatters_seeds: true,
    pools_alike_glyphs: true,
    questions: Questions {
        when_unsure: Some(
            " Give your best guess where you are unsure, and ? for a line that you cannot make \
             out at all.",
        ),
        ..EARLIER.questions
    },
    wording: Wording {
        tools: ToolWording {
            flag: Some(Template("{name}=true or false")),
            ..EARLIER.wording.tools
        },
        ..EARLIER.wording
    },
    ..EARLIER
};
