//! An agent's requests, as each of its habits makes them.

use std::collections::HashMap;
use std::sync::Mutex;

use image::ImageFormat;
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;
use serde_json::{Value, json};

use crate::stack::payload::made_up::{Packing, screen};

pub const CLAUDE: &str = "claude-sonnet-4-6";
pub const GPT: &str = "gpt-5.4";
const STUB: &str = "[an old screenshot]";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marks {
    Nowhere,
    OnSystem,
    OnNewest,
    OnRequest,
}

#[derive(Clone, Debug)]
pub struct Agent {
    pub model: &'static str,
    pub marks: Marks,
    pub size: Size,
    pub format: ImageFormat,
    pub packing: Packing,
    /// Its history is cut back to `keep` screenshots once in `batch` steps.
    pub keep: usize,
    pub batch: usize,
    /// It drops a whole step, and not only its screenshot.
    pub drops_steps: bool,
    pub has_history: bool,
    /// Each turn shows the screen before the action too.
    pub shows_before: bool,
    pub copies: usize,
    pub is_in_text: bool,
    pub has_clock: bool,
    /// Each request ends with words that the history does not keep.
    pub has_reminder: bool,
    pub has_icon: bool,
    pub retries: bool,
    /// For how many steps the screen stands still.
    pub still_for: usize,
    pub system_words: usize,
    pub result_words: usize,
    /// What its server takes in a request.
    pub most_bytes: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Piece {
    System(String),
    User(String),
    Call(usize),
    Said(String),
    Screen(usize),
}

impl Agent {
    pub fn plain(draws: &mut Draws) -> Self {
        Self {
            model: [CLAUDE, GPT][draws.below(2)],
            marks: [Marks::OnNewest, Marks::OnRequest][draws.below(2)],
            size: [[1024, 768], [700, 1300]][draws.below(2)].into(),
            format: ImageFormat::Png,
            packing: Packing::Plain,
            keep: 1 + draws.below(3),
            batch: 4 + draws.below(6),
            drops_steps: false,
            has_history: true,
            shows_before: false,
            copies: 1,
            is_in_text: false,
            has_clock: false,
            has_reminder: draws.below(3) == 0,
            has_icon: false,
            retries: draws.below(4) == 0,
            still_for: 1,
            system_words: 50 + draws.below(3000),
            result_words: 1 + draws.below(100),
            most_bytes: None,
        }
    }

    pub fn file(&self, number: usize) -> Vec<u8> {
        type Made = HashMap<(u32, usize, ImageFormat), Vec<u8>>;
        static MADE: Mutex<Option<Made>> = Mutex::new(None);
        let mut made = MADE.lock().unwrap();
        let known = made
            .get_or_insert_default()
            .entry((self.size.width, number, self.format));
        known
            .or_insert_with(|| screen(self.size, number, self.format))
            .clone()
    }

    /// By the vendors' guides.
    pub fn tokens_an_image(&self) -> f64 {
        let patches = |side: f64| {
            self.size
                .sides()
                .map(|it| (it / side).ceil())
                .iter()
                .product()
        };
        match self.model {
            CLAUDE => patches(28.0),
            _ => f64::ceil(patches(32.0) * 1.2),
        }
    }

    /// Those of the request that follows this many steps.
    pub fn pieces(&self, steps: usize) -> Vec<Piece> {
        let clock = if self.has_clock { steps } else { 0 };
        let system = format!("It is 10:{clock:02}.{}", " act".repeat(self.system_words));
        let mut pieces = vec![Piece::System(system), Piece::User("Do the task.".into())];
        let pruned = steps.saturating_sub(self.keep) / self.batch * self.batch;
        let first = match (self.has_history, self.drops_steps) {
            (false, _) => steps - 1,
            (true, true) => pruned,
            (true, false) => 0,
        };
        for step in first..steps {
            let shown = step / self.still_for;
            pieces.extend(self.has_history.then_some(Piece::Call(step)));
            pieces.push(Piece::Said(self.words_at(step, step >= pruned)));
            if step < pruned {
                pieces.push(Piece::Said(STUB.into()));
                continue;
            }
            if self.shows_before {
                pieces.push(Piece::Screen(step.saturating_sub(1) / self.still_for));
            }
            pieces.extend(vec![Piece::Screen(shown); self.copies]);
        }
        let reminder = Piece::User(format!("This is step {steps}."));
        pieces.extend(self.has_reminder.then_some(reminder));
        pieces
    }

    fn words_at(&self, step: usize, has_screen: bool) -> String {
        let mut words = format!("Step {step}:{}", " did".repeat(self.result_words));
        if self.is_in_text && has_screen {
            words += &format!(" {}", Packing::Plain.field(&self.file(step)));
        }
        if self.has_icon {
            let icon = screen(Size::new(48, 48), 0, ImageFormat::Png);
            words += &format!(" <img src='{}'>", Packing::AsDataUrl.field(&icon));
        }
        words
    }

    /// Its route, and its body.
    pub fn request(&self, steps: usize) -> (&'static str, Value) {
        let is_anthropics = self.model == CLAUDE;
        let text = |words: &str| json!({"type": "text", "text": words});
        let user = |part: Value| json!({"role": "user", "content": [part]});
        let mut messages = Vec::from_iter(self.pieces(steps).iter().map(|piece| match piece {
            Piece::System(words) => json!({"role": "system", "content": [text(words)]}),
            Piece::User(words) | Piece::Said(words) => user(text(words)),
            Piece::Call(step) => {
                let call = json!({"type": "tool_use", "id": step.to_string()});
                json!({"role": "assistant", "content": [call]})
            }
            Piece::Screen(number) => {
                let (kind, data) = (self.format.to_mime_type(), self.packing.field(&self.file(*number)));
                user(match is_anthropics {
                    true => json!({"type": "image", "source": {"media_type": kind, "data": data}}),
                    false => json!({"type": "image_url", "image_url": format!("data:{kind};base64,{data}")}),
                })
            }
        }));
        if !is_anthropics {
            let body = json!({"model": self.model, "messages": messages});
            return ("/v1/chat/completions", body);
        }
        let newest = messages.len() - 2;
        let system = messages.remove(0)["content"].take();
        let mut body = json!({"model": self.model, "system": system, "messages": messages});
        let marked = match self.marks {
            Marks::Nowhere => return ("/v1/messages", body),
            Marks::OnSystem => &mut body["system"][0],
            Marks::OnNewest => &mut body["messages"][newest]["content"][0],
            Marks::OnRequest => &mut body,
        };
        marked["cache_control"] = json!({"type": "ephemeral"});
        ("/v1/messages", body)
    }

    /// What these requests cost, each read from the cache as far as it equals the one before.
    pub fn bill(&self, requests: std::ops::Range<usize>) -> f64 {
        let write = if self.model == CLAUDE { 1.25 } else { 1.0 };
        let tokens = |piece: &Piece| match piece {
            Piece::System(words) | Piece::User(words) | Piece::Said(words) => {
                words.len() as f64 / 4.0
            }
            Piece::Call(_) => 20.0,
            Piece::Screen(_) => self.tokens_an_image(),
        };
        let cost_of = |steps: usize| {
            let (before, now) = (self.pieces(steps - 1), self.pieces(steps));
            let kept = now.iter().zip(&before).take_while(|(a, b)| a == b).count();
            let sum = |pieces: &[Piece]| pieces.iter().map(tokens).sum::<f64>();
            0.1 * sum(&now[..kept]) + write * sum(&now[kept..])
        };
        requests.map(cost_of).sum()
    }
}
