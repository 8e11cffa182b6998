//! The arguments of a scroll, where their names or descriptions leave no doubt of their meaning.

use optotype_base::pattern;
use serde_json::{Value, json};

use super::names::spaced;
use super::point::WrittenPoint;

/// Turns of the wheel, and what is given where the unit is not known.
pub const NOTCHES: u32 = 3;
const SHARE_OF_A_PAGE: f64 = 0.4;

#[derive(Clone)]
pub struct Scroll {
    pub at: WrittenPoint,
    /// 0 is across, and 1 is down.
    pub axis: usize,
    /// Positive is towards what lies to the right, or below.
    pub pixels: i64,
    /// Only a form that says it takes pixels will do.
    pub must_be_exact: bool,
    /// The direction is in the action's name, as in `scroll_down`.
    pub is_direction_named: bool,
    pub told: Told,
}

/// What a request's prompt and descriptions say about scrolling along one axis.
#[derive(Clone, Copy, Default)]
pub struct Told {
    positive_goes_on: bool,
    positive_goes_back: bool,
    /// A direction may be that of a finger or of the content, which is the opposite of the view's.
    is_unclear: bool,
}

/// A field of a schema, or an argument of a function.
pub struct Parameter<'a> {
    pub name: &'a str,
    pub about: &'a str,
    /// The only words that it takes; none if it lists none.
    pub choices: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Direction,
    IsDown,
    /// A signed distance along this axis.
    Delta(usize),
    Amount,
}

impl Told {
    pub fn in_text(text: &str, axis: usize) -> Self {
        let of_touch = pattern!(concat!(
            r"(?i)scroll[^.\n]*(finger|swip)|(finger|swip)[^.\n]*scroll|press.?home|long.?press",
            r"|\bcontent (moves? )?(up|down)|\bnatural scroll"
        ));
        let mut told = Self {
            is_unclear: of_touch.is_match(text),
            ..Self::default()
        };
        let stated = pattern!(concat!(
            r"(?i)\b(positive|negative)\b[^.,;)\n]{0,40}?\b(up|down|left|right)(?:wards?)?\b",
            r"|\b(up|down|left|right)(?:wards?)? (?:\(|(?:if|when|for|is) )(positive|negative)"
        ));
        let [back, on] = WORDS[axis];
        for found in stated.captures_iter(text) {
            let word = |one, other| found.get(one).or(found.get(other));
            let is = |word: Option<regex::Match<'_>>, wanted| {
                word.is_some_and(|it| it.as_str().eq_ignore_ascii_case(wanted))
            };
            let (sign, way) = (word(1, 4), word(2, 3));
            if is(way, on) || is(way, back) {
                let goes_on = is(sign, "positive") == is(way, on);
                told.positive_goes_on |= goes_on;
                told.positive_goes_back |= !goes_on;
            }
        }
        told
    }

    /// What a distance onwards is multiplied by. `usual` holds where nothing is said.
    fn sign(self, usual: Option<i64>) -> Option<i64> {
        match (self.positive_goes_on, self.positive_goes_back) {
            (true, true) => None,
            (true, false) => Some(1),
            (false, true) => Some(-1),
            (false, false) => usual,
        }
    }
}

/// Backwards and onwards, along each axis.
const WORDS: [[&str; 2]; 2] = [["left", "right"], ["up", "down"]];

impl Scroll {
    pub fn direction(&self) -> &'static str {
        WORDS[self.axis][usize::from(self.pixels > 0)]
    }

    pub fn deltas(&self) -> [i64; 2] {
        [0, 1].map(|axis| if axis == self.axis { self.pixels } else { 0 })
    }

    pub fn is_named(&self, words: &str) -> bool {
        let scrolls = pattern!(r"\b(scroll|mouse ?wheel)\b").is_match(words);
        let seeks = pattern!(r"\b(to|into|until|top|bottom|position)\b").is_match(words);
        let direction = pattern!(r"\b(up|down|left|right)\b").find(words);
        let wanted = self.is_direction_named.then(|| self.direction());
        scrolls && !seeks && direction.map(|it| it.as_str()) == wanted
    }

    /// Those that say which way and how far. `None` if these parameters cannot, or might mean otherwise.
    pub fn values<'a>(&self, parameters: &[Parameter<'a>]) -> Option<Vec<(&'a str, Value)>> {
        let find = |part| parameters.iter().find(|it| it.part() == Some(part));
        let [across, down] = [0, 1].map(|axis| find(Part::Delta(axis)));
        let has_deltas = across.or(down).is_some();
        let way = find(Part::Direction).or(find(Part::IsDown));
        let has_a_way = way.is_some() || self.is_direction_named;
        let length = [across, down][self.axis].or(find(Part::Amount).filter(|_| !has_deltas));
        let is_exact = length.is_some_and(Parameter::is_in_pixels);
        if self.told.is_unclear || (has_deltas && has_a_way) || (self.must_be_exact && !is_exact) {
            return None;
        }

        let mut values = Vec::new();
        if has_a_way {
            if let Some(way) = way {
                values.push((way.name, self.way_for(way)?));
            }
            values.extend(length.map(|it| (it.name, it.length(self.pixels.abs()))));
            return Some(values);
        }
        // One number alone turns the wheel, which is upright.
        let length = length.filter(|_| has_deltas || self.axis == 1)?;
        // These names are the web's, where positive is down. Libraries differ over `dy` and `amount`.
        let is_the_webs = pattern!(r"^(delta|scroll) ?[xy]$").is_match(&spaced(length.name));
        let sign = self.told.sign(is_the_webs.then_some(1))?;
        values.push((length.name, length.length(sign * self.pixels)));
        values.extend([down, across][self.axis].map(|other| (other.name, json!(0))));
        Some(values)
    }

    fn way_for(&self, way: &Parameter<'_>) -> Option<Value> {
        let word = self.direction();
        if way.part() == Some(Part::IsDown) {
            return (self.axis == 1).then(|| json!(self.pixels > 0));
        }
        if way.choices.is_empty() {
            return (self.axis == 1 || way.about.contains(word)).then(|| json!(word));
        }
        let mut choices = way.choices.iter();
        choices.find_map(|choice| choice.eq_ignore_ascii_case(word).then(|| json!(choice)))
    }
}

impl Parameter<'_> {
    fn part(&self) -> Option<Part> {
        let name = spaced(self.name);
        let amounts = pattern!(concat!(
            r"^(scroll |wheel |num )?(amount|distance|pixels|px|clicks|notches|ticks|magnitude|lines",
            r"|pages|percent(age)?|delta)( in)?( px| pixels)?$"
        ));
        if let Some(axis) = pattern!(r"^(?:delta|scroll|wheel|d) ?([xy])$").captures(&name) {
            Some(Part::Delta(usize::from(&axis[1] == "y")))
        } else if pattern!(r"^(scroll |wheel )?(direction|dir)$").is_match(&name) {
            Some(Part::Direction)
        } else if name == "down" {
            Some(Part::IsDown)
        } else {
            amounts.is_match(&name).then_some(Part::Amount)
        }
    }

    fn words(&self) -> String {
        spaced(&format!("{} {}", self.name, self.about))
    }

    fn counts_notches(&self) -> bool {
        pattern!(r"\b(clicks?|notch(es)?|ticks?|lines|steps|times)\b").is_match(&self.words())
    }

    /// A field may be called `pixels` and be handed to the wheel, so its description must say so.
    fn is_in_pixels(&self) -> bool {
        let about = self.about.to_lowercase();
        let has_other_unit = pattern!(r"\bpages\b|percent|%").is_match(&self.words());
        pattern!(r"\b(pixels|px)\b").is_match(&about) && !self.counts_notches() && !has_other_unit
    }

    /// In its own unit, with the sign of these pixels.
    fn length(&self, pixels: i64) -> Value {
        let name = spaced(self.name);
        let is_a_length = pattern!(r"distance|pixels|px|magnitude|delta|[xy]$").is_match(&name);
        let sign = pixels.signum();
        if name.contains("pages") {
            json!(sign as f64 * SHARE_OF_A_PAGE)
        } else if name.contains("percent") {
            json!(sign * (100.0 * SHARE_OF_A_PAGE) as i64)
        } else if self.is_in_pixels() || (is_a_length && !self.counts_notches()) {
            json!(pixels)
        } else {
            json!(sign * i64::from(NOTCHES))
        }
    }
}
