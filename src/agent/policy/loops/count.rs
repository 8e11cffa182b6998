//! Counts repeated actions in a log, a line at a time.

use serde::Serialize;
use serde_json::Value;

use super::log::{Line, Step};
use crate::agent::endpoints::Repeats;

/// An audit log has no screens, so the same action within this long is taken as a repeat.
const SOON_SECONDS: f64 = 60.0;
const MOST_TORN_LISTED: usize = 1000;

#[derive(Default, Serialize)]
pub struct Loops {
    /// Taps and types.
    pub actions: usize,
    pub repeats: usize,
    /// Some lines have no screen signatures, so a repeat that changed the screen is counted too.
    pub upper_bound: bool,
    pub trials: usize,
    pub torn: usize,
    /// The first thousand.
    pub torn_lines: Vec<u64>,
    #[serde(skip)]
    last_audited: Option<AuditedAction>,
}

impl Loops {
    /// `line` is `None` if it is torn.
    pub fn add(&mut self, number: u64, line: Option<Line>) {
        let Some(line) = line else {
            self.add_torn(number);
            return;
        };
        if let Some(steps) = &line.steps {
            self.add_trial(steps);
        } else if line.event.is_some() {
            self.add_audit_event(line);
        }
    }

    fn add_torn(&mut self, number: u64) {
        self.torn += 1;
        if self.torn <= MOST_TORN_LISTED {
            self.torn_lines.push(number);
        }
    }

    fn add_trial(&mut self, steps: &[Step]) {
        let repeats = Repeats::among(
            steps
                .iter()
                .map(|step| (step.action.as_ref(), step.changed)),
        );
        self.repeats += repeats.unchanged;
        self.actions += repeats.actions;
        self.trials += 1;
    }

    fn add_audit_event(&mut self, line: Line) {
        self.upper_bound = true;
        let Some(action) = AuditedAction::of(line) else {
            return;
        };
        self.actions += 1;
        if let Some(last) = &self.last_audited
            && action.repeats(last)
        {
            self.repeats += 1;
        }
        self.last_audited = Some(action);
    }
}

/// A tap or a type in an audit log.
struct AuditedAction {
    element: Value,
    into: Value,
    text: Value,
    at_seconds: Option<f64>,
}

impl AuditedAction {
    /// `None` for any other event.
    fn of(line: Line) -> Option<Self> {
        let event = line.event?;
        if !matches!(event.trim_start_matches("do_"), "tap" | "type") {
            return None;
        }
        Some(Self {
            element: line.element,
            into: line.into,
            text: line.text,
            at_seconds: line.t,
        })
    }

    fn repeats(&self, last: &Self) -> bool {
        let has_same_target = self.element == last.element && self.into == last.into;
        let is_soon = match (self.at_seconds, last.at_seconds) {
            (Some(now), Some(then)) => (now - then).abs() < SOON_SECONDS,
            _ => true,
        };
        has_same_target && self.text == last.text && is_soon
    }
}
