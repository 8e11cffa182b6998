//! Whether the model's server shows it every image of a request like an agent's.

mod inquiry;
mod pair;
mod verdict;

use serde::{Serialize, Serializer};
use serde_json::json;

use self::inquiry::Inquiry;
pub use self::inquiry::MOST_PROBES;
pub use self::pair::Pair;
pub use self::verdict::{Place, Tokens, Unread, Verdict};
use crate::calibrate::rows::conversation::{Layout, Probe, ProbeRow};
use crate::calibrate::rows::{Run, Terms};

/// An agent that sends one screenshot a request needs only that a later turn works.
pub fn layouts_asked(terms: &Terms) -> &'static [Layout] {
    match terms.keep_images {
        Some(1) => &[Layout::LaterTurn],
        _ => &[Layout::History, Layout::Adjacent],
    }
}

/// The probes of a run whose other questions have all been answered, followed again from its rows.
pub struct Conversation<'a> {
    /// `None` if there is nothing to ask with.
    pub pair: Option<Pair<'a>>,
    pub rows: Vec<&'a ProbeRow>,
    pub verdicts: Verdicts,
    /// `None` once nothing is left to ask.
    pub next: Option<Probe>,
}

#[derive(Clone)]
pub struct Verdicts {
    pub history: Verdict,
    pub adjacent: Verdict,
    pub calls: usize,
}

impl<'a> Conversation<'a> {
    /// `None` for a run that does not ask so.
    pub fn of(run: &'a Run) -> Option<Self> {
        if !run.setup.asks_as_an_agent {
            return None;
        }
        let Some(pair) = Pair::of(run) else {
            let no_pair = Verdict::NotMeasured("it takes two charts that were read at one setting");
            return Some(Self {
                pair: None,
                rows: Vec::new(),
                verdicts: Verdicts {
                    history: no_pair.clone(),
                    adjacent: no_pair,
                    calls: 0,
                },
                next: None,
            });
        };
        let layouts = layouts_asked(&run.terms);
        let mut inquiry = Inquiry::new(&pair, &run.probes);
        let history = inquiry.examine(layouts[0]);
        let adjacent = match (&history, layouts.get(1)) {
            (Err(probe), _) => Err(probe.clone()),
            (_, None) => Ok(Verdict::NotMeasured("--keep-images is 1")),
            (Ok(Verdict::Seen | Verdict::Ambiguous(_)), Some(&layout)) => inquiry.examine(layout),
            (Ok(reason @ Verdict::NotMeasured(_)), _) => Ok(reason.clone()),
            // It would most likely show the same fault again.
            _ => Ok(Verdict::NotMeasured("a history must work first")),
        };
        let rows = inquiry.taken;
        let unfinished = || Verdict::NotMeasured("the run is unfinished");
        Some(Self {
            next: adjacent.clone().err(),
            verdicts: Verdicts {
                history: history.unwrap_or_else(|_| unfinished()),
                adjacent: adjacent.unwrap_or_else(|_| unfinished()),
                calls: rows.len(),
            },
            rows,
            pair: Some(pair),
        })
    }
}

impl Serialize for Verdicts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = json!({
            "history": self.history.word(),
            "adjacent": self.adjacent.word(),
            "calls": self.calls,
        });
        keys.serialize(serializer)
    }
}
