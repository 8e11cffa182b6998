//! A question that is put as an agent would put it: after an earlier turn, or with two images.

use optotype_base::keywords;
use serde::{Deserialize, Serialize};

use crate::model::reply::Reply;

keywords! {
    /// Where a request's images stand.
    pub enum Layout {
        /// One image, in the only turn.
        Alone = "alone",
        /// One image, after a turn that has none.
        LaterTurn = "later_turn",
        /// One in an earlier turn, and one in the newest.
        History = "history",
        /// Two in one turn, with nothing between them.
        Adjacent = "adjacent",
        /// Two in one turn, with text between them.
        Spaced = "spaced",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// Its place among the run's probes, from 1.
    pub number: usize,
    pub layout: Layout,
    /// The files, oldest first. `None` is a blank image of the other's size and type.
    pub images: Vec<Option<String>>,
}

/// It replaces any earlier row of its number. With no reply and no error, it only withdraws that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProbeRow {
    #[serde(flatten)]
    pub probe: Probe,
    pub reply: Option<Reply>,
    pub error: Option<String>,
}

impl ProbeRow {
    pub fn unanswered(probe: Probe) -> Self {
        Self {
            probe,
            reply: None,
            error: None,
        }
    }

    /// `None` if it withdraws a row.
    pub fn outcome(&self) -> Option<Result<&Reply, &str>> {
        let error = self.error.as_deref();
        self.reply.as_ref().map(Ok).or(error.map(Err))
    }
}
