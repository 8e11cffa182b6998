//! Edition 6: `calibrate` searches and confirms by default. Runs on different seeds share no chart,
//! characters that a font draws alike count as one, the reading prompt says to guess, and the text
//! protocol shows how a flag is written. On a user's pages, strings stand among the real text.
//! `check` and `listen` share a page that reports every action, and the servers' presets map more.
//! `pillow-thumbnail` decodes a JPEG at a reduced scale.

use super::contents::{
    AgentLikeQuestions, CalibrateDefaults, Contents, Defaults, Pages, Presets, Questions,
    SittingDefaults,
};
use super::template::Template;
use super::wording::{ToolWording, Wording};
use super::{fifth, first};

const PLAYWRIGHT: &str = include_str!("../../calibration/servers/playwright-6.toml");
const CHROME_DEVTOOLS: &str = include_str!("../../calibration/servers/chrome-devtools-6.toml");
const MOBILE: &str = include_str!("../../calibration/servers/mobile-6.toml");
const COMPUTER_USE: &str = include_str!("../../calibration/servers/computer-use-6.toml");

const EARLIER: Contents = fifth::CONTENTS;

pub const CONTENTS: Contents = Contents {
    drafts_jpegs: true,
    scatters_seeds: true,
    pools_alike_glyphs: true,
    defaults: Defaults {
        calibrate: CalibrateDefaults {
            searched_edges: &[
                256, 384, 512, 640, 768, 896, 1024, 1280, 1536, 1920, 2560, 3840,
            ],
            searches: true,
            pages_screen: Some("1440x900@2"),
            sitting: Some(SittingDefaults {
                need_px: &[4.0, 5.5, 7.0, 10.0],
                questions: 60,
            }),
            ..EARLIER.defaults.calibrate
        },
        ..EARLIER.defaults
    },
    pages: Pages {
        actions: Some(concat!(
            include_str!("sixth/charts.html"),
            include_str!("sixth/actions.html"),
            include_str!("sixth/fonts.html"),
            include_str!("sixth/elements.html"),
        )),
        ..EARLIER.pages
    },
    presets: Presets {
        servers: &[
            ("playwright", PLAYWRIGHT),
            ("chrome-devtools", CHROME_DEVTOOLS),
            ("mobile", MOBILE),
            first::PHONESHELL,
            ("computer-use", COMPUTER_USE),
        ],
        ..EARLIER.presets
    },
    questions: Questions {
        read_on_page: Some(
            "In this screenshot, up to nine 5-digit numbers are underlined in bright pink. \
             Transcribe each of those numbers, one per line, and nothing else.",
        ),
        when_unsure: Some(
            " Give your best guess where you are unsure, and ? for a line that you cannot make \
             out at all.",
        ),
        as_an_agent: Some(AgentLikeQuestions {
            opening: Template("Step {number}."),
            earlier_turn: "A question will follow. For now, reply OK.",
            earlier_reply: "OK",
            between_images: "Next image:",
            of_every_image: Template(
                "Do the following for every image in this conversation, oldest first, and pass \
                 over any that is blank. {question}",
            ),
        }),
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
