//! The arguments of a scroll, where their names or descriptions leave no doubt of their meaning.

use optotype_base::pattern;
use serde_json::{Value, json};

use super::names::spaced;
use super::point::WrittenPoint;
use crate::stack::actions::{ScrollUnit, Way};

const SHARE_OF_A_PAGE: f64 = 0.4;

#[derive(Clone)]
pub struct Scroll {
    pub at: WrittenPoint,
    pub way: Way,
    pub pixels: i64,
    pub notches: i64,
    /// Only a form that is known to take this unit will do. Any will, for `Unstated`.
    pub unit: ScrollUnit,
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
        let [back, on] = [["left", "right"], ["up", "down"]][axis];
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

impl Scroll {
    pub fn direction(&self) -> &'static str {
        self.way.word()
    }

    pub fn deltas(&self) -> [i64; 2] {
        self.way.of(self.pixels as f64).map(|by| by as i64)
    }

    /// 1 to the right or down, and -1 back.
    pub fn sign(&self) -> i64 {
        self.way.of(1.0)[self.way.axis()] as i64
    }

    pub fn may_be_in(&self, unit: ScrollUnit) -> bool {
        self.unit == unit || self.unit == ScrollUnit::Unstated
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
        let length = [across, down][self.way.axis()].or(find(Part::Amount).filter(|_| !has_deltas));
        let unit = length.map_or(ScrollUnit::Unstated, Parameter::unit);
        if self.told.is_unclear || (has_deltas && has_a_way) || !self.may_be_in(unit) {
            return None;
        }

        let mut values = Vec::new();
        if has_a_way {
            if let Some(way) = way {
                values.push((way.name, self.way_for(way)?));
            }
            values.extend(length.map(|it| (it.name, it.length(self, 1))));
            return Some(values);
        }
        // One number alone turns the wheel, which is upright.
        let length = length.filter(|_| has_deltas || self.way.axis() == 1)?;
        // These names are the web's, where positive is down. Libraries differ over `dy` and `amount`.
        let is_the_webs = pattern!(r"^(delta|scroll) ?[xy]$").is_match(&spaced(length.name));
        let sign = self.told.sign(is_the_webs.then_some(1))?;
        values.push((length.name, length.length(self, sign * self.sign())));
        values.extend([down, across][self.way.axis()].map(|other| (other.name, json!(0))));
        Some(values)
    }

    fn way_for(&self, way: &Parameter<'_>) -> Option<Value> {
        let word = self.direction();
        if way.part() == Some(Part::IsDown) {
            return (self.way.axis() == 1).then(|| json!(self.way == Way::Down));
        }
        if way.choices.is_empty() {
            return (self.way.axis() == 1 || way.about.contains(word)).then(|| json!(word));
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

    /// A field may be called `pixels` and be handed to the wheel, so its description must agree.
    fn unit(&self) -> ScrollUnit {
        let says_pixels = pattern!(r"(?i)\b(pixels|px)\b").is_match(self.about);
        let says_notches = pattern!(r"(?i)\b(clicks|notches|ticks)\b").is_match(self.about);
        if pattern!(r"\bpages\b|percent|%").is_match(&self.words()) {
            ScrollUnit::Unstated
        } else if says_pixels && !self.counts_notches() {
            ScrollUnit::Pixels
        } else if says_notches && !says_pixels {
            ScrollUnit::Notches
        } else {
            ScrollUnit::Unstated
        }
    }

    /// In its own unit. Where that is not known, a small number does less harm.
    fn length(&self, scroll: &Scroll, sign: i64) -> Value {
        let name = spaced(self.name);
        let is_a_length = pattern!(r"distance|pixels|px|magnitude|delta|[xy]$").is_match(&name);
        if name.contains("pages") {
            json!(sign as f64 * SHARE_OF_A_PAGE)
        } else if name.contains("percent") {
            json!(sign * (100.0 * SHARE_OF_A_PAGE) as i64)
        } else if self.unit() == ScrollUnit::Pixels || (is_a_length && !self.counts_notches()) {
            json!(sign * scroll.pixels)
        } else {
            json!(sign * scroll.notches)
        }
    }
}
