//! Decides which probe comes next, and what the replies so far show of the server.
//!
//! A sound server and an able model take one call a layout. If an image goes unread, it is sent
//! again beside a blank one: a model that answers about only one image, or mixes up which is
//! meant, then has nothing else to read. Requests with one image, in the same words, are the
//! control for reading, for errors and for the count of tokens.

use std::collections::BTreeMap;

use super::pair::Pair;
use super::verdict::{Place, Tokens, Unread, Verdict};
use crate::calibrate::rows::conversation::{Layout, Probe, ProbeRow};
use crate::model::reply::Reply;

pub const MOST_PROBES: usize = 20;
/// An image is tried until lapses alone would hide it less often than this.
const CHANCE_OF_LAPSES: f64 = 0.001;
/// A model that lapses so often that the most tries leave this chance shows nothing by silence.
const TOO_ERRATIC: f64 = 0.01;
const FEWEST_TRIES: usize = 3;
const MOST_TRIES: usize = 6;
/// Where no number of misses could make it the server's fault.
const TRIES_WITH_NO_SUSPICION: usize = 2;
/// More than a placeholder for a dropped image takes, and less than any image that can be read.
const TOKEN_SLACK: u64 = 24;
/// Errors of a server that is busy or slow say nothing of what it was asked.
const SIGNS_OF_LOAD: [&str; 6] = [
    "HTTP 408",
    "HTTP 429",
    "HTTP 503",
    "HTTP 504",
    "HTTP 529",
    "timed out",
];

/// Why a line of questions stops short.
enum Break {
    /// It needs this probe's reply.
    Pending(Probe),
    Found(Verdict),
}

type Step<T> = Result<T, Break>;

/// An image of a probe: a chart by its place in the pair, or a blank.
type Shown = Option<usize>;

const BOTH_CHARTS: [Shown; 2] = [Some(0), Some(1)];

pub struct Inquiry<'a, 'run> {
    pair: &'a Pair<'run>,
    stored: &'run BTreeMap<usize, ProbeRow>,
    /// The rows that it has gone by, in order.
    pub taken: Vec<&'run ProbeRow>,
    /// The model has read both images of an earlier layout.
    can_read_two: bool,
    /// It has read an earlier turn's image, so a history alone does not put it off.
    reads_in_a_history: bool,
}

impl<'a, 'run> Inquiry<'a, 'run> {
    pub fn new(pair: &'a Pair<'run>, stored: &'run BTreeMap<usize, ProbeRow>) -> Self {
        Self {
            pair,
            stored,
            taken: Vec::new(),
            can_read_two: false,
            reads_in_a_history: false,
        }
    }

    /// The error is the probe that must be answered first.
    pub fn examine(&mut self, layout: Layout) -> Result<Verdict, Probe> {
        let outcome = match layout {
            Layout::Alone | Layout::LaterTurn => self.control(layout).map(drop),
            _ => self.of_two_images(layout),
        };
        match outcome {
            Ok(()) => {
                self.can_read_two |= layout == Layout::History;
                Ok(Verdict::Seen)
            }
            Err(Break::Found(verdict)) => Ok(verdict),
            Err(Break::Pending(probe)) => Err(probe),
        }
    }

    fn of_two_images(&mut self, layout: Layout) -> Step<()> {
        let opening = self.unless_it_fails(layout, &BOTH_CHARTS)?;
        let is_read = self.charts_read_in(opening);
        if is_read == [true; 2] {
            return Ok(());
        }
        self.reads_in_a_history |= layout == Layout::History && is_read[0];
        // If the last image was read, all that is wanted of the control is its tokens.
        let control = if is_read[1] {
            self.unless_it_fails(simpler(layout), &[Some(0)])?
        } else {
            self.control(simpler(layout))?
        };
        let tokens = self.tokens_of_second_image(opening, control);
        let is_fused = layout == Layout::Adjacent
            && matches!(tokens, Tokens::LackIt(_))
            && self.text_adds_an_image(control)?;
        if is_fused {
            return Err(Break::Found(Verdict::Fused(tokens)));
        }
        for (place, was_read) in [(Place::Second, is_read[1]), (Place::First, is_read[0])] {
            if !was_read {
                self.look_for(place, layout, tokens, is_read.contains(&true))?;
            }
        }
        Ok(())
    }

    /// Breaks unless the image at this place is read in the end.
    fn look_for(
        &mut self,
        place: Place,
        layout: Layout,
        tokens: Tokens,
        other_was_read: bool,
    ) -> Step<()> {
        let unread = |tries| Unread {
            layout,
            place,
            tries,
            tokens,
        };
        let ambiguous = |tries| Err(Break::Found(Verdict::Ambiguous(unread(tries))));
        let first_tries = 0..TRIES_WITH_NO_SUSPICION;
        if self.is_read_beside_a_blank(layout, place, first_tries.clone())? {
            return Ok(());
        }
        let text_helps = layout == Layout::Adjacent
            && tokens == Tokens::Unknown
            && self.is_read_beside_a_blank(Layout::Spaced, place, first_tries.clone())?;
        let suspects_the_server = match tokens {
            Tokens::LackIt(_) => true,
            Tokens::HoldIt(_) => false,
            Tokens::Unknown if self.is_erratic() => false,
            Tokens::Unknown if text_helps => true,
            // A model may well heed only the newest image, or only one image of a message.
            Tokens::Unknown if place == Place::First => false,
            Tokens::Unknown if layout == Layout::Adjacent && !self.can_read_two => false,
            // Or it may be lost with any two.
            Tokens::Unknown => {
                other_was_read || self.is_read_beside_a_blank(layout, Place::First, first_tries)?
            }
        };
        if !suspects_the_server {
            return ambiguous(TRIES_WITH_NO_SUSPICION);
        }
        let tries = self.tries();
        if self.is_read_beside_a_blank(layout, place, TRIES_WITH_NO_SUSPICION..tries)? {
            return Ok(());
        }
        Err(Break::Found(if text_helps {
            Verdict::Fused(tokens)
        } else {
            Verdict::Unseen(unread(tries))
        }))
    }

    /// Whether adjacent images twice take the tokens of one, and take more with text between them.
    /// A server may blend them, so that either can still be read beside a blank.
    fn text_adds_an_image(&mut self, control: &Reply) -> Step<bool> {
        let spaced = self.answer(Layout::Spaced, &BOTH_CHARTS)?;
        let of_spaced = self.tokens_of_second_image(spaced, control);
        if !matches!(of_spaced, Tokens::HoldIt(_)) {
            return Ok(false);
        }
        let swapped = self.answer(Layout::Adjacent, &[Some(1), Some(0)])?;
        let of_swapped = self.tokens_of_second_image(swapped, control);
        Ok(matches!(of_swapped, Tokens::LackIt(_)))
    }

    fn is_read_beside_a_blank(
        &mut self,
        layout: Layout,
        place: Place,
        tries: std::ops::Range<usize>,
    ) -> Step<bool> {
        for chart in tries.map(|number| number % 2) {
            let images = match place {
                Place::First => [Some(chart), None],
                Place::Second => [None, Some(chart)],
            };
            let reply = self.answer(layout, &images)?;
            if self.charts_read_in(reply)[chart] {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A reply to one image in which that was read.
    fn control(&mut self, layout: Layout) -> Step<&'run Reply> {
        let mut last = None;
        for chart in (0..self.tries()).map(|number| number % 2) {
            let reply = self.unless_it_fails(layout, &[Some(chart)])?;
            if self.charts_read_in(reply)[chart] {
                return Ok(reply);
            }
            last = Some(reply);
        }
        Err(Break::Found(match last {
            Some(reply) if layout == Layout::LaterTurn => self.of_unread_later_turn(reply)?,
            _ => Verdict::NotMeasured("the model did not read even one chart in these words"),
        }))
    }

    fn of_unread_later_turn(&mut self, reply: &Reply) -> Step<Verdict> {
        let alone = self.control(Layout::Alone)?;
        // The earlier turn adds fewer tokens than the image takes.
        let tokens = match counts(reply, alone) {
            Some(counts @ [later, alone]) if later < alone => Tokens::LackIt(counts),
            Some(counts @ [later, alone]) if later > alone => Tokens::HoldIt(counts),
            _ => Tokens::Unknown,
        };
        let unread = Unread {
            layout: Layout::LaterTurn,
            place: Place::Second,
            tries: self.tries(),
            tokens,
        };
        Ok(match tokens {
            Tokens::HoldIt(_) => Verdict::Ambiguous(unread),
            Tokens::Unknown if self.is_erratic() || !self.reads_in_a_history => {
                Verdict::Ambiguous(unread)
            }
            _ => Verdict::Unseen(unread),
        })
    }

    fn tokens_of_second_image(&self, of_two: &Reply, of_one: &Reply) -> Tokens {
        // Some servers give a constant. A control has more words than a chart's own reading.
        let of_reading = self.pair.charts[0].input_tokens;
        match counts(of_two, of_one) {
            Some(counts @ [two, one]) if two.saturating_sub(one) > TOKEN_SLACK => {
                Tokens::HoldIt(counts)
            }
            Some([_, one]) if of_reading.is_none_or(|it| it >= one) => Tokens::Unknown,
            Some(counts @ [two, one]) if two.abs_diff(one) <= TOKEN_SLACK => Tokens::LackIt(counts),
            // Some servers cut an image into fewer tiles when it has company.
            _ => Tokens::Unknown,
        }
    }

    /// Three errors are the server's failing if it answers a simpler request among and after them.
    /// They are unevenly spaced, so that one bad machine in a rota cannot give them all.
    fn unless_it_fails(&mut self, layout: Layout, images: &[Shown]) -> Step<&'run Reply> {
        if layout == Layout::Alone {
            return self.answer(layout, images);
        }
        let mut error = "";
        for has_control in [true, false, true] {
            match self.outcome(layout, images)? {
                Ok(reply) => return Ok(reply),
                Err(said) => error = said,
            }
            if has_control {
                self.unless_it_fails(simpler(layout), &[Some(0)])?;
            }
        }
        Err(Break::Found(Verdict::Fails {
            layout,
            error: error.into(),
        }))
    }

    /// An error here leaves the probe to be asked again.
    fn answer(&mut self, layout: Layout, images: &[Shown]) -> Step<&'run Reply> {
        let probe = self.probe(layout, images);
        self.outcome(layout, images)?.or(Err(Break::Pending(probe)))
    }

    fn outcome(
        &mut self,
        layout: Layout,
        images: &[Shown],
    ) -> Step<Result<&'run Reply, &'run str>> {
        if self.taken.len() == MOST_PROBES {
            let reason = "the replies did not settle it in the calls allowed";
            return Err(Break::Found(Verdict::NotMeasured(reason)));
        }
        let probe = self.probe(layout, images);
        let row = self.stored.get(&probe.number);
        let row = row.filter(|row| row.probe == probe);
        let Some((row, outcome)) = row.and_then(|row| Some((row, row.outcome()?))) else {
            return Err(Break::Pending(probe));
        };
        self.taken.push(row);
        match outcome {
            Err(error) if SIGNS_OF_LOAD.iter().any(|sign| error.contains(sign)) => {
                Err(Break::Pending(probe))
            }
            outcome => Ok(outcome),
        }
    }

    fn probe(&self, layout: Layout, images: &[Shown]) -> Probe {
        let file = |chart: usize| self.pair.charts[chart].file.to_owned();
        Probe {
            number: self.taken.len() + 1,
            layout,
            images: images.iter().map(|shown| shown.map(file)).collect(),
        }
    }

    fn charts_read_in(&self, reply: &Reply) -> [bool; 2] {
        (self.pair.charts.each_ref()).map(|chart| chart.is_read_in(&reply.text))
    }

    fn tries(&self) -> usize {
        let needed = CHANCE_OF_LAPSES.log(self.pair.lapse_rate).ceil();
        (needed as usize).clamp(FEWEST_TRIES, MOST_TRIES)
    }

    fn is_erratic(&self) -> bool {
        self.pair.lapse_rate.powi(MOST_TRIES as i32) > TOO_ERRATIC
    }
}

/// The layout that has one image, or one turn, less.
fn simpler(layout: Layout) -> Layout {
    match layout {
        Layout::History => Layout::LaterTurn,
        _ => Layout::Alone,
    }
}

fn counts(reply: &Reply, control: &Reply) -> Option<[u64; 2]> {
    Some([reply.usage.input_tokens?, control.usage.input_tokens?])
}
