//! Counts repeated actions in a log, a line at a time.

use serde::Serialize;
use serde_json::Value;

use crate::analysis::endpoints::repeats;
use crate::store::log::Line;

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
    last: Option<([Value; 3], Option<f64>)>,
}

impl Loops {
    pub fn add(&mut self, number: u64, line: Option<Line>) {
        match line {
            None => {
                self.torn += 1;
                self.torn_lines
                    .extend((self.torn <= MOST_TORN_LISTED).then_some(number));
            }
            Some(Line {
                steps: Some(steps), ..
            }) => {
                let [repeats, actions] = repeats(
                    steps
                        .iter()
                        .map(|step| (step.action.as_ref(), step.changed)),
                );
                (self.repeats, self.actions, self.trials) = (
                    self.repeats + repeats,
                    self.actions + actions,
                    self.trials + 1,
                );
            }
            Some(Line {
                event: Some(event),
                t,
                element,
                into,
                text,
                ..
            }) => {
                self.upper_bound = true;
                if matches!(event.trim_start_matches("do_"), "tap" | "type") {
                    let action = [element, into, text];
                    let is_soon = |then: Option<f64>| {
                        t.zip(then)
                            .is_none_or(|(now, then)| (now - then).abs() < SOON_SECONDS)
                    };
                    self.repeats += usize::from(
                        self.last
                            .as_ref()
                            .is_some_and(|(last, then)| *last == action && is_soon(*then)),
                    );
                    (self.actions, self.last) = (self.actions + 1, Some((action, t)));
                }
            }
            Some(_) => {}
        }
    }
}
