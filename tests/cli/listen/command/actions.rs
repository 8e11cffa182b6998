//! The actions besides clicks. The test plays a loop on Claude's computer tool, and its page.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{WAITS, captured, resized};
use crate::listening::{Ended, Listening};
use crate::support::{Scratch, assert_mentions, codes, list, number, string};

/// The page is 1000x750, and is sent at 800x600.
const TO_PAGE: f64 = 1.25;

#[derive(Clone, Copy)]
struct Loop {
    pt_a_notch: f64,
    /// What a zoom's region is multiplied by.
    zoom_gain: f64,
    /// The size that its tool states. Points are scaled from that.
    display: [u32; 2],
    refuses: &'static [&'static str],
    ignores: &'static [&'static str],
    most_steps: usize,
    /// Its screenshot after a scroll is cut where the view was before.
    is_hasty: bool,
}

const SOUND: Loop = Loop {
    pt_a_notch: 100.0,
    zoom_gain: TO_PAGE,
    display: [800, 600],
    refuses: &[],
    ignores: &[],
    most_steps: 30,
    is_hasty: false,
};

struct Page<'a> {
    listening: &'a Listening,
    chart: usize,
    scroll: [f64; 2],
}

impl Page<'_> {
    fn report(&self, what: Value) {
        self.listening.post("/.optotype/report", what);
    }

    fn draw(&self) {
        self.report(json!({"kind": "drawn", "chart": self.chart, "screen": "1000x750@1"}));
    }

    fn advance(&mut self) {
        self.chart += 1;
        self.draw();
    }

    fn press(&mut self, from: &Value, to: &Value) {
        self.report(json!({"kind": "click", "at": from}));
        self.report(json!({"kind": "released", "at": to}));
    }

    fn scroll_by(&mut self, axis: usize, by: f64) {
        let before = self.scroll;
        self.scroll[axis] = (before[axis] + by).max(0.0);
        if self.scroll != before {
            self.report(json!({"kind": "rested", "at": self.scroll, "room": [1000, 2250]}));
            self.advance();
        }
    }

    fn capture(&self) -> Vec<u8> {
        captured(self.listening, self.chart, "1000x750@1")
    }
}

fn block(file: &[u8]) -> Value {
    let data = BASE64_STANDARD.encode(file);
    json!([{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}])
}

impl Loop {
    fn carry_out(self, page: &mut Page<'_>, input: &Value) -> Value {
        let gain = 1000.0 / f64::from(self.display[0]);
        let at = |name: &str| json!({"x": gain * number(&input[name][0]), "y": gain * number(&input[name][1])});
        match string(&input["action"]) {
            action if self.refuses.contains(&action) => {
                return json!(format!("Error: {action} is not supported"));
            }
            action if self.ignores.contains(&action) => {}
            "mouse_move" => {
                page.report(json!({"kind": "moved", "at": at("coordinate"), "is_held": false}));
            }
            "left_click" => {
                page.press(&at("coordinate"), &at("coordinate"));
                page.advance();
            }
            "double_click" => {
                page.press(&at("coordinate"), &at("coordinate"));
                page.press(&at("coordinate"), &at("coordinate"));
                page.report(json!({"kind": "doubled", "at": at("coordinate")}));
                page.advance();
            }
            "left_click_drag" => {
                page.press(&at("start_coordinate"), &at("coordinate"));
                page.advance();
            }
            "scroll" => {
                let before = page.scroll;
                let by = self.pt_a_notch * number(&input["scroll_amount"]);
                match string(&input["scroll_direction"]) {
                    "left" => page.scroll_by(0, -by),
                    "right" => page.scroll_by(0, by),
                    "up" => page.scroll_by(1, -by),
                    _ => page.scroll_by(1, by),
                }
                if self.is_hasty {
                    let view = image::load_from_memory(&page.capture()).unwrap().to_rgb8();
                    let [x, y] = [0, 1].map(|axis| (page.scroll[axis] - before[axis]) as i64);
                    let mut cut = image::RgbImage::from_pixel(1000, 750, [255; 3].into());
                    image::imageops::replace(&mut cut, &view, x, y);
                    let file = optotype_image::encode_png_quickly(&cut).bytes;
                    return block(&resized(&file, 800, 600));
                }
            }
            "zoom" => {
                let side = |place: usize| (self.zoom_gain * number(&input["region"][place])) as u32;
                let whole = image::load_from_memory(&page.capture()).unwrap();
                let part = whole.crop_imm(side(0), side(1), side(2) - side(0), side(3) - side(1));
                return block(&optotype_image::encode_png_quickly(&part.to_rgb8()).bytes);
            }
            _ => {}
        }
        block(&resized(&page.capture(), 800, 600))
    }

    fn converse(self, listening: &Listening) {
        let mut page = Page {
            listening,
            chart: 0,
            scroll: [0.0; 2],
        };
        page.draw();
        let tool = json!({
            "type": "computer_20251124", "name": "computer", "enable_zoom": true,
            "display_width_px": self.display[0], "display_height_px": self.display[1],
        });
        let task = json!({"role": "user", "content": "Go on."});
        let mut messages = json!([task]);
        for step in 0.. {
            let body = json!({"model": "m", "tools": [tool], "messages": messages});
            let call = listening.post("/v1/messages", body).1["content"][0].clone();
            if call["type"] != "tool_use" || step == self.most_steps {
                return;
            }
            let content = self.carry_out(&mut page, &call["input"]);
            let result =
                json!({"type": "tool_result", "tool_use_id": call["id"], "content": content});
            messages = json!([
                task,
                {"role": "assistant", "content": [call]},
                {"role": "user", "content": [result]},
            ]);
        }
    }

    fn run(self, scratch: &Scratch) -> Ended {
        let listening = Listening::start(scratch, &format!("--clicks 3 -- {WAITS}"));
        self.converse(&listening);
        scratch.write("over", "");
        listening.end()
    }
}

fn names(actions: &Value) -> Vec<&str> {
    Vec::from_iter(list(actions).iter().map(|it| string(&it["action"])))
}

#[test]
fn a_sound_loop_has_every_action_tried_and_its_zoom_is_no_screenshot() {
    let scratch = Scratch::new();
    let ended = SOUND.run(&scratch);
    let summary = ended.summary(0);
    assert!(codes(summary).is_empty(), "{summary:#}");
    let tried = names(&summary["actions"]);
    for action in [
        "zoom",
        "move",
        "scroll",
        "click after a scroll",
        "drag",
        "double click",
    ] {
        assert!(tried.contains(&action), "{action} in {tried:?}");
    }
    assert_eq!(summary["not_reached"], json!([]));
    assert_eq!(summary["not_offered"], json!(["resize"]));
    assert_eq!(list(&summary["clicks"]).len(), 3);
    assert_eq!(list(&summary["screenshots"]).len(), 1);

    let events = ended.reports.iter().filter(|it| it["event"] == "action");
    assert_eq!(names(&Value::from_iter(events.cloned())), tried);
    assert_mentions(scratch.report(string(&summary["report"])), "down 300 pt");
}

#[test]
fn a_screenshot_that_is_taken_before_the_page_has_come_to_rest_is_no_fault() {
    let hasty = Loop {
        is_hasty: true,
        ..SOUND
    };
    let ended = hasty.run(&Scratch::new());
    let summary = ended.summary(0);
    assert!(codes(summary).is_empty(), "{summary:#}");
    assert_eq!(summary["not_reached"], json!([]));
}

#[test]
fn a_wrong_scroll_and_a_wrong_zoom_are_each_one_finding() {
    for (expected, faulty) in [
        (
            "scroll_direction",
            Loop {
                pt_a_notch: -100.0,
                ..SOUND
            },
        ),
        (
            "scroll_distance",
            Loop {
                pt_a_notch: 1.0,
                ..SOUND
            },
        ),
        (
            "zoom_region",
            Loop {
                zoom_gain: 1.0,
                ..SOUND
            },
        ),
    ] {
        let ended = faulty.run(&Scratch::new());
        assert_eq!(codes(ended.summary(1)), [expected]);
        assert_eq!(ended.summary(1)["only_in_later_steps"], json!([expected]));
    }
}

#[test]
fn an_action_that_is_refused_is_no_finding_and_one_that_is_ignored_is_a_note() {
    let partial = Loop {
        refuses: &["zoom", "scroll", "left_click_drag"],
        ignores: &["double_click"],
        ..SOUND
    };
    let ended = partial.run(&Scratch::new());
    let summary = ended.summary(0);
    assert_eq!(codes(summary), ["action_ignored"]);
    assert_mentions(
        &summary["actions"],
        "refused: Error: scroll is not supported",
    );
}

#[test]
fn an_agent_at_its_limit_of_steps_is_judged_on_what_it_did() {
    // A look, three clicks, a zoom and a move. It is given a scroll, and stops.
    let ended = Loop {
        most_steps: 6,
        ..SOUND
    }
    .run(&Scratch::new());
    let summary = ended.summary(0);
    assert!(codes(summary).is_empty(), "{summary:#}");
    assert_eq!(names(&summary["actions"]), ["zoom", "move"]);
    let left = json!(["double click", "drag", "scroll", "sideways scroll"]);
    assert_eq!(summary["not_reached"], left);
}

#[test]
fn clicks_that_are_scaled_from_a_wrong_display_size_have_that_one_cause() {
    let ended = Loop {
        display: [640, 480],
        ..SOUND
    }
    .run(&Scratch::new());
    let summary = ended.summary(1);
    assert_eq!(codes(summary), ["wrong_claim"]);
    assert_mentions(
        &summary["findings"][0]["message"],
        "640x480, and the image is 800x600",
    );
    assert_mentions(&summary["findings"][0]["fix"], "640x480");
}

#[test]
fn an_agent_that_its_user_starts_again_is_examined_again() {
    let scratch = Scratch::new();
    let listening = Listening::start(&scratch, "--clicks 2 --requests 8");
    for _ in 0..2 {
        Loop {
            most_steps: 3,
            ..SOUND
        }
        .converse(&listening);
    }
    let ended = listening.end();
    let clicks = ended.reports.iter().filter(|it| it["event"] == "click");
    assert_eq!((clicks.count(), ended.status), (4, 0));
}
