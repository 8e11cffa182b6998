//! The result so far and the next question, both from the rows alone.

use serde::Serialize;

use super::receipt::{Receipt, scored};
use super::rows::{Ask, Purpose, Row, Setup};
use super::sight::{Sight, TINY_PT};
use crate::stack::scoring::Outcome;

const MOST_QUESTIONS: usize = 60;
/// The exam ends once this many replies could not be scored.
const MOST_SPOILED: usize = 4;
/// Small enough for any client to pass on as it is.
const ARRIVAL_SCREEN: &str = "768x576@1";
const ARRIVAL_PT: f64 = 26.0;
/// One could be a lucky guess.
const FEWEST_TINY_TO_VOID: usize = 2;

#[derive(Serialize)]
pub struct Analysis<'a> {
    #[serde(flatten)]
    pub setup: &'a Setup,
    pub questions: usize,
    /// One for each question.
    pub receipts: Vec<Receipt>,
    /// Whether an image is known to have come with its own question.
    pub images_arrive: bool,
    /// Strings too small for any eye.
    pub tiny_shown: usize,
    pub tiny_read: usize,
    /// One for each screen, unless no image arrived or the result is void.
    pub sights: Vec<Sight>,
    /// `None` once the exam has ended.
    #[serde(skip)]
    pub next: Option<Ask>,
}

impl<'a> Analysis<'a> {
    pub fn of(setup: &'a Setup, rows: &[Row]) -> Self {
        let receipt = |index: usize| Receipt::of(&rows[index], &rows[..index]);
        let receipts = Vec::from_iter((0..rows.len()).map(receipt));
        let pairs = rows.iter().zip(&receipts);
        let answered = pairs.filter_map(|(row, &it)| (it == Receipt::Answered).then_some(row));
        let answered = Vec::from_iter(answered);
        let tiny = tiny_strings(&answered);
        let mut analysis = Self {
            setup,
            questions: rows.len(),
            receipts,
            images_arrive: !answered.is_empty(),
            tiny_shown: tiny.len(),
            tiny_read: tiny.iter().filter(|&&it| it == Outcome::Correct).count(),
            sights: Vec::new(),
            next: None,
        };
        if !analysis.images_arrive {
            analysis.next = Some(arrival());
        } else if !analysis.is_void() {
            let sight = |&screen| Sight::of(screen, setup.need_pt, &answered);
            analysis.sights = setup.screens.iter().map(sight).collect();
            analysis.next = analysis.sights.iter().find_map(|sight| sight.next);
        }
        if rows.len() - answered.len() >= MOST_SPOILED || rows.len() >= MOST_QUESTIONS {
            analysis.next = None;
        }
        analysis
    }

    pub fn is_void(&self) -> bool {
        self.tiny_read >= FEWEST_TINY_TO_VOID
    }

    /// The numbers of the questions whose receipts are of a kind.
    pub fn questions_with(&self, is_of_kind: impl Fn(Receipt) -> bool) -> Vec<usize> {
        let numbered = (1..).zip(&self.receipts);
        numbered
            .filter_map(|(number, &receipt)| is_of_kind(receipt).then_some(number))
            .collect()
    }
}

fn arrival() -> Ask {
    Ask {
        purpose: Purpose::Arrival,
        screen: ARRIVAL_SCREEN.parse().expect("it is well formed"),
        max_edge: 768,
        pt: ARRIVAL_PT,
    }
}

fn tiny_strings(rows: &[&Row]) -> Vec<Outcome> {
    rows.iter()
        .filter(|row| row.ask.purpose == Purpose::Control)
        .flat_map(|row| scored(row, &row.reply))
        .filter_map(|string| (string.pt <= TINY_PT).then_some(string.outcome))
        .collect()
}
