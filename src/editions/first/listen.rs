//! What `listen` shows and tells a real model.

use crate::editions::contents::ListenWording;
use crate::editions::template::Template;

pub const WORDING: ListenWording = ListenWording {
    page: include_str!("cued.html"),
    cue: Template("Click the centre\nof disc {label}\n(in the red ring)"),
    last_cue: "Finished.\nStop now.",
    opening: "You are the model of a program, and this is its request. Your answer goes to the \
        program as it is, so write only what it asks for. Give coordinates as you see the image.",
    setup: Template("## Setup {number}"),
    same_setup: Template("## Setup {number}, as before"),
    instructions: Template("Instructions:\n{text}"),
    tools: Template(
        "Tools:\n{tools}\nTo call one, answer with nothing but CALL, its name and its arguments as \
         JSON, as in: CALL search {\"query\": \"cats\"}\nAny other answer is sent as text.",
    ),
    built_in_tools: &[
        (
            "computer_toolset",
            "As in CALL screenshot {} and CALL left_click {\"coordinate\": [x, y]}",
        ),
        (
            "browser_toolset",
            "As in CALL screenshot {}, CALL navigate {\"url\": \"...\"} and \
             CALL left_click {\"target\": {\"type\": \"coordinate\", \"x\": x, \"y\": y}}",
        ),
        (
            "claude_computer",
            "As in CALL computer {\"action\": \"screenshot\"} and \
             CALL computer {\"action\": \"left_click\", \"coordinate\": [x, y]}",
        ),
        (
            "openai_computer",
            "As in CALL computer {\"type\": \"screenshot\"} and \
             CALL computer {\"type\": \"click\", \"button\": \"left\", \"x\": x, \"y\": y}",
        ),
        (
            "gemini_computer",
            "As in CALL take_screenshot {}, CALL navigate {\"url\": \"...\"} and \
             CALL click {\"x\": x, \"y\": y}, with x and y from 0 to 1000. Before Gemini 3.5 these \
             are open_web_browser, navigate and click_at.",
        ),
    ],
    must_call: "You must call this tool.",
    schema: Template("A text answer must be JSON that fits this schema:\n{schema}"),
    messages: Template("## New in this request, to {model}"),
    said: Template("[{speaker}]\n{text}"),
    said_before: Template("{start}... [the rest as before]"),
    image: Template("[image {number}]"),
    image_missing: "[an image that cannot be shown]",
    not_a_call: "That answer was not sent. A call is CALL, a tool's name, and one JSON object. \
        Answer the last request again.",
};
