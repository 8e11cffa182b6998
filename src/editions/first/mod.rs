//! Edition 1. It is released, so nothing here, and no file that it includes, may change.

mod exam;
mod listen;
mod wording;

use optotype_chart::target::Layout;

use super::contents::{
    AgentDefaults, AppPage, BoxStyle, CalibrateDefaults, Contents, Defaults, OwnImageQuestions,
    Pages, PlanDefaults, Presets, Questions, Wire,
};
use super::template::Template;

pub const CONTENTS: Contents = Contents {
    questions: QUESTIONS,
    exam: exam::WORDING,
    listen: listen::WORDING,
    wording: wording::WORDING,
    pages: PAGES,
    boxes: BOXES,
    presets: PRESETS,
    defaults: DEFAULTS,
    wire: Wire {
        prefers_responses: false,
        screen_in_function_response: false,
        checks_temperature: false,
    },
    chart_layout: Layout::First,
    resizes_as_first_released: true,
    drafts_jpegs: false,
    check_layout: Layout::First,
    scatters_seeds: false,
    pools_alike_glyphs: false,
};

const QUESTIONS: Questions = Questions {
    read_numbers: "Transcribe all the numbers in the image, one per line.",
    read_strings: Template(
        "Transcribe all the {length}-character strings in the image, one per line.",
    ),
    read_on_page: None,
    when_unsure: None,
    as_an_agent: None,
    point: Template(
        "The image shows black discs, each marked with a white letter. Give the pixel coordinates \
         of the centre of each disc in this list: {labels}. Reply with JSON only, in the form \
         [{\"label\": letter, \"point\": [x, y]}].",
    ),
    own_images: OwnImageQuestions {
        click: Template(
            "Instruction: {instruction}\nWhere in the screenshot would you click to do that? \
             Give the place {units}. Reply with JSON only, in the form {\"point\": {pair}}.",
        ),
        click_element: Template("Click {element}."),
        may_be_absent: " If it is not in the screenshot, reply with the word none.",
        in_pixels: "in pixel coordinates",
        in_shares: Template("in coordinates normalized to {range}"),
        state: Template("In the screenshot, is {element} on or off? Reply with one word."),
        box_number: Template(
            "The screenshot has pink boxes, each with a white number at its top left corner. \
             What is the number of the box around {element}? Reply with the number only.",
        ),
        element: Template("the {role} \"{name}\""),
    },
};

/// A picture, with this above it.
macro_rules! probe_page {
    ($above:literal) => {
        Template(concat!(
            r#"<!DOCTYPE html><meta charset="utf-8">"#,
            r#"<meta name="viewport" content="width=device-width,initial-scale=1">"#,
            "<title>Probe</title><style>{fonts}",
            "body{margin:0;padding:22px 16px;background:#fff;color:#0f172a;font:17px page}",
            "h1{font-size:19px;margin:0}",
            "img{display:block;width:408px;max-width:100%;border-radius:10px}",
            "</style>",
            $above,
            r#"<img src="{panel}">"#,
        ))
    };
}

const PAGES: Pages = Pages {
    chart: include_str!("chart.html"),
    diagnostic_chart: None,
    actions: None,
    probe: probe_page!("<h1>Probe</h1><p>The code word is <b>{control}</b>.</p>"),
    labelled_probe: probe_page!("<h1>Probe</h1><p>{label} <b>{control}</b></p>"),
    bare_probe: probe_page!(""),
    app: AppPage {
        frame: Template(concat!(
            r#"<!DOCTYPE html><meta charset="utf-8">"#,
            r#"<meta name="viewport" content="width=device-width,initial-scale=1">"#,
            "<title>Pocket</title><style>{fonts}{style}</style><main></main>",
            "<script>const lists = {lists};\n{scripts}</script>",
        )),
        style: optotype_targets::app::STYLE,
        scripts: &optotype_targets::app::SCRIPTS,
        tasks: optotype_targets::app::TASKS,
    },
    cover_script: include_str!("cover.js"),
};

const BOXES: BoxStyle = BoxStyle {
    colour: [0xd6, 0x33, 0x6c],
    label_colour: [0xff, 0xff, 0xff],
    label_pt: 13.0,
};

pub const PLAYWRIGHT: (&str, &str) = (
    "playwright",
    include_str!("../../../calibration/servers/playwright.toml"),
);
pub const CHROME_DEVTOOLS: (&str, &str) = (
    "chrome-devtools",
    include_str!("../../../calibration/servers/chrome-devtools.toml"),
);
const MOBILE: (&str, &str) = (
    "mobile",
    include_str!("../../../calibration/servers/mobile.toml"),
);
pub const PHONESHELL: (&str, &str) = (
    "phoneshell",
    include_str!("../../../calibration/servers/phoneshell.toml"),
);

const PRESETS: Presets = Presets {
    servers: &[PLAYWRIGHT, CHROME_DEVTOOLS, MOBILE, PHONESHELL],
    task_suites: &optotype_targets::TASK_SUITES,
    paths: include_str!("../../../calibration/paths.toml"),
};

const DEFAULTS: Defaults = Defaults {
    screen: "iphone-17-pro-max",
    path: "phoneshell",
    calibrate: CalibrateDefaults {
        spec: "digits",
        seed: 1,
        charts: 3,
        need_pt: 11.0,
        max_edges: &[512, 1024, 1536],
        searched_edges: &[384, 512, 640, 768, 896, 1024, 1280, 1536, 1920, 2560, 3840],
        markers_per_call: 18,
        searches: false,
        pages_screen: None,
        sitting: None,
    },
    agent: AgentDefaults {
        max_edge: 1536,
        max_steps: 25,
        max_seconds: 600.0,
        keep_images: 3,
        tools: &[
            "observe", "tap", "click", "type", "swipe", "open_url", "back", "done",
        ],
        swipe_share: 0.6,
        noise_rate: 0.2,
        policies: &[
            ("notice", &[("after", 1), ("cycles", 3)]),
            ("selective-reset", &[("after", 2), ("cycles", 3)]),
            ("reset", &[("after", 2), ("cycles", 3)]),
            ("r3", &[("after", 2), ("cycles", 3), ("attempts", 3)]),
            (
                "budget",
                &[
                    ("after", 1),
                    ("tap", 20),
                    ("click", 20),
                    ("type", 10),
                    ("swipe", 10),
                    ("open_url", 5),
                    ("back", 10),
                    ("observe", 5),
                ],
            ),
            ("rollback", &[("horizon", 6), ("budget", 2)]),
            ("subgoal", &[("stall", 3)]),
            ("verify-stop", &[("rejections", 1)]),
        ],
    },
    plan: PlanDefaults {
        repeats: 1,
        seed: 0,
        alpha: 0.05,
        max_excluded: 0.2,
        otherwise: "not detected",
    },
    hosted_max_tokens: 4096,
    embedded_max_tokens: 256,
};
