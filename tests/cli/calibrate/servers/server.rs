//! A Chat Completions server with a chosen fault, in front of a scripted reader with chosen habits.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use optotype_base::seeded::Draws;
use serde_json::{Value, json};

use crate::mock::{Answer, Mock, Seen};
use crate::support::list;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    KeepsFirstImage,
    KeepsLastImage,
    /// Only the first turn's images get through.
    DropsLaterImages,
    KeepsFirstOfAMessage,
    FusesIntoFirst,
    FusesIntoSecond,
    /// A blank leaves the other image readable, and two charts spoil each other.
    Blends,
    RefusesSecondImage(u16),
    RefusesSecondTurn(u16),
}

/// Which of the images that reach it a model reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habit {
    Every,
    FirstWithText,
    LastWithText,
    /// These two read nothing if that image is blank.
    First,
    Last,
    LostWithTwo,
    /// As a small model does, which answers a later turn with a word.
    LostInAHistory,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counting {
    Honest,
    Absent,
    Constant,
    /// Two images get fewer tiles than one.
    FewerTiles,
}

#[derive(Clone, Copy, Debug)]
pub struct Stack {
    pub fault: Fault,
    pub habit: Habit,
    pub counting: Counting,
    pub image_tokens: usize,
    /// Of a system prompt that a gateway adds.
    pub hidden_tokens: usize,
    pub lapses: f64,
    pub missed_strings: f64,
    /// The share of requests that get an error which passes.
    pub errors: f64,
    /// A gateway puts text between images.
    pub spaces_images: bool,
    pub seed: u64,
}

pub const SOUND: Stack = Stack {
    fault: Fault::None,
    habit: Habit::Every,
    counting: Counting::Honest,
    image_tokens: 500,
    hidden_tokens: 0,
    lapses: 0.0,
    missed_strings: 0.0,
    errors: 0.0,
    spaces_images: false,
    seed: 0,
};

#[derive(Clone)]
struct Picture {
    turn: usize,
    follows_an_image: bool,
    strings: Vec<String>,
}

impl Stack {
    pub fn with(self, fault: Fault) -> Self {
        Self { fault, ..self }
    }

    pub fn serve(self) -> Mock {
        Mock::start(move |request| self.answer(request))
    }

    pub fn answer(self, request: &Seen) -> Answer {
        let mut luck = Draws::new(self.seed, &format!("request {}", request.number));
        let sent = self.pictures_in(request);
        match self.fault {
            _ if luck.between(0.0, 1.0) < self.errors => return Answer::error(500, "try again"),
            Fault::RefusesSecondImage(status) if sent.len() > 1 => {
                return Answer::error(status, "at most 1 image may be provided");
            }
            Fault::RefusesSecondTurn(status) if request.messages().len() > 1 => {
                return Answer::error(status, "the template has no place for this");
            }
            _ => {}
        }
        let shown = self.shown(sent);
        let text = match self.habit {
            Habit::LostInAHistory if request.messages().len() > 1 => "No".into(),
            _ => self.read(&shown, &mut luck),
        };
        let message = json!({"role": "assistant", "content": text});
        let mut reply = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
        if let Some(tokens) = self.tokens(request, shown.len()) {
            reply["usage"] = json!({"prompt_tokens": tokens, "completion_tokens": 40});
        }
        Answer::Raw(200, reply.to_string())
    }

    fn pictures_in(self, request: &Seen) -> Vec<Picture> {
        let mut images = request.images().into_iter();
        let mut pictures = Vec::new();
        for (turn, message) in request.messages().iter().enumerate() {
            let mut follows_an_image = false;
            for part in parts_of(message) {
                let is_image = part["type"] == "image_url";
                if is_image {
                    pictures.push(Picture {
                        turn,
                        follows_an_image,
                        strings: strings_on(images.next().unwrap()),
                    });
                }
                follows_an_image = is_image && !self.spaces_images;
            }
        }
        pictures
    }

    fn shown(self, mut pictures: Vec<Picture>) -> Vec<Picture> {
        let are_adjacent = pictures.iter().any(|it| it.follows_an_image);
        match self.fault {
            Fault::KeepsFirstImage => pictures.truncate(1),
            Fault::KeepsLastImage => pictures = pictures.split_off(pictures.len() - 1),
            Fault::DropsLaterImages => pictures.retain(|it| it.turn == 0),
            Fault::KeepsFirstOfAMessage => pictures.dedup_by_key(|it| it.turn),
            Fault::FusesIntoFirst if are_adjacent => pictures.truncate(1),
            Fault::FusesIntoSecond if are_adjacent => pictures = pictures.split_off(1),
            Fault::Blends if are_adjacent => {
                pictures.retain(|it| !it.strings.is_empty());
                if pictures.len() > 1 {
                    pictures.truncate(1);
                    pictures[0].strings.clear();
                }
            }
            _ => {}
        }
        pictures
    }

    fn read(self, shown: &[Picture], luck: &mut Draws) -> String {
        let mut with_text = shown.iter().filter(|it| !it.strings.is_empty());
        let heeded = match self.habit {
            _ if luck.between(0.0, 1.0) < self.lapses => Vec::new(),
            Habit::LostWithTwo if shown.len() > 1 => Vec::new(),
            Habit::Every | Habit::LostWithTwo | Habit::LostInAHistory => with_text.collect(),
            Habit::FirstWithText => Vec::from_iter(with_text.next()),
            Habit::LastWithText => Vec::from_iter(with_text.next_back()),
            Habit::First => Vec::from_iter(shown.first()),
            Habit::Last => Vec::from_iter(shown.last()),
        };
        let mut reply = String::from("Here they are:\n");
        for string in heeded.iter().flat_map(|it| &it.strings) {
            let is_missed = luck.between(0.0, 1.0) < self.missed_strings;
            reply += if is_missed { "?" } else { string };
            reply.push('\n');
        }
        reply
    }

    fn tokens(self, request: &Seen, images: usize) -> Option<usize> {
        let parts = request.messages().iter().flat_map(parts_of);
        let words: usize = parts
            .filter_map(|it| it["text"].as_str())
            .map(str::len)
            .sum();
        let of_text = words / 4 + 5 * request.messages().len() + self.hidden_tokens;
        match self.counting {
            Counting::Absent => None,
            Counting::Constant => Some(1000),
            Counting::FewerTiles if images > 1 => Some(of_text + self.image_tokens / 2),
            _ => Some(of_text + images * self.image_tokens),
        }
    }
}

fn parts_of(message: &Value) -> &[Value] {
    match &message["content"] {
        Value::String(_) => &[],
        parts => list(parts),
    }
}

/// Every run is sent the same few charts, so each is inspected once.
fn strings_on(image: Vec<u8>) -> Vec<String> {
    static KNOWN: LazyLock<Mutex<HashMap<Vec<u8>, Vec<String>>>> = LazyLock::new(Mutex::default);
    let inspect = |image: &Vec<u8>| {
        let lines = optotype::inspect(image, None).unwrap().lines;
        lines.into_iter().map(|line| line.text).collect()
    };
    let mut known = KNOWN.lock().unwrap();
    known.entry(image).or_insert_with_key(inspect).clone()
}
