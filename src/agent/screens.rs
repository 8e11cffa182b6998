//! Knows a trial's screens again, whatever their clocks and animations have done meanwhile.
//!
//! A part is *restless* once it has been seen to change more than once with no input. A look that
//! differs from an earlier screen only in restless parts is that screen, and takes its signature.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::{Duration, Instant};

use optotype_base::error::Result;

use super::look::{Frame, Look, Part, Parts};
use super::observation::Observation;

/// Long enough for a clock with seconds to tick.
const TICK: Duration = Duration::from_millis(1200);
const LONGEST_WATCH: Duration = Duration::from_millis(3600);
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Screens {
    /// The one that was seen last comes last.
    known: Vec<Known>,
    idle: Option<Idle>,
    /// Addresses that have been watched for a whole tick.
    watched: BTreeSet<String>,
}

struct Known {
    signature: String,
    latest: Rc<Look>,
    seen_at: Instant,
    motion: Motion,
}

/// The screen just before an action, when it had been left alone since the last look.
struct Idle {
    frame: Frame,
    /// The cells that had changed by then, and are not known to be restless.
    drift: Parts,
    lasted: Duration,
}

#[derive(Clone, Default)]
struct Motion {
    restless: Parts,
    /// How often each part has changed with no input.
    counts: BTreeMap<Part, usize>,
}

impl Motion {
    fn count(&mut self, changed: &Parts) {
        for part in with_margins(changed) {
            let count = self.counts.entry(part).or_default();
            *count += 1;
            // A status goes from "Queued" to "Running" to "Done", and each of those is news.
            let enough = if matches!(part, Part::Words(_)) { 3 } else { 2 };
            if *count >= enough {
                self.restless.insert(part);
            }
        }
    }
}

fn with_margins(parts: &Parts) -> Parts {
    parts.iter().flat_map(|part| part.with_margin()).collect()
}

impl Known {
    /// `None` if it is plainly another screen.
    fn unexplained(&self, look: &Look) -> Option<Parts> {
        Some(&self.latest.differences(look)? - &self.motion.restless)
    }
}

impl Screens {
    pub fn see_before_action(&mut self, frame: Frame) {
        self.idle = self.known.last().map(|last| Idle {
            drift: &last.latest.frame.differences(&frame) - &last.motion.restless,
            lasted: last.seen_at.elapsed(),
            frame,
        });
    }

    /// Gives `seen` the signature of the screen that it shows. If that is in doubt, the screen is
    /// watched through `look_again`, and the last of those looks is returned instead.
    pub fn recognise(
        &mut self,
        mut seen: Observation,
        look_again: Option<&mut dyn FnMut() -> Result<Observation>>,
    ) -> Result<Observation> {
        let idle = self.idle.take();
        let idle = idle.as_ref();
        let mut found = Parts::new();
        if let Some(look) = &seen.look {
            self.count_idle_changes(idle, look);
        }
        if let Some(look_again) = look_again
            && self.is_in_doubt(idle, &seen)
        {
            (seen, found) = self.watch(idle, seen, look_again)?;
        }
        if let Some(look) = seen.look.clone() {
            let mut known = match self.place_of(&seen) {
                Some(place) => self.known.remove(place),
                None => self.new_screen(&seen.signature, &look),
            };
            known.motion.restless.extend(found);
            known.latest = look;
            known.seen_at = Instant::now();
            seen.signature = known.signature.clone();
            self.known.push(known);
        }
        Ok(seen)
    }

    fn place_of(&self, seen: &Observation) -> Option<usize> {
        let look = seen.look.as_ref()?;
        let is_same = |known: &Known| known.signature == seen.signature;
        let is_alike = |known: &Known| known.unexplained(look).is_some_and(|left| left.is_empty());
        let same = self.known.iter().rposition(is_same);
        same.or_else(|| self.known.iter().rposition(is_alike))
    }

    /// It keeps the clocks of a screen that it differs little from.
    fn new_screen(&self, signature: &str, look: &Rc<Look>) -> Known {
        let similar = self.similar_to(look).map(|place| &self.known[place]);
        Known {
            signature: signature.into(),
            latest: Rc::clone(look),
            seen_at: Instant::now(),
            motion: similar
                .map(|known| known.motion.clone())
                .unwrap_or_default(),
        }
    }

    fn similar_to(&self, look: &Look) -> Option<usize> {
        let mut known = self.known.iter();
        known.rposition(|known| known.latest.differences(look).is_some())
    }

    /// Catches what is too slow to be watched, such as a slide show, over several steps.
    fn count_idle_changes(&mut self, idle: Option<&Idle>, look: &Look) {
        let (Some(idle), Some(last)) = (idle, self.known.last_mut()) else {
            return;
        };
        let Some(changed) = last.unexplained(look) else {
            return;
        };
        let since_action = idle.frame.differences(&look.frame);
        if !since_action.is_subset(&last.motion.restless) {
            last.motion.counts.clear();
        } else if !idle.drift.is_empty() {
            last.motion.count(&changed);
        }
    }

    fn is_in_doubt(&self, idle: Option<&Idle>, seen: &Observation) -> bool {
        let Some(look) = &seen.look else {
            return false;
        };
        if self.place_of(seen).is_some() {
            return false;
        }
        let Some(similar) = self.similar_to(look).map(|place| &self.known[place]) else {
            return false;
        };
        // What moves across the screen reaches cells where it has not yet been seen.
        let may_have_moved_on = !similar.motion.restless.is_empty()
            && (similar.unexplained(look).iter().flatten()).all(Part::is_cell);
        let has_drifted = idle.is_some_and(|idle| !idle.drift.is_empty());
        let is_unwatched = was_brief(idle) && !self.watched.contains(&look.url);
        has_drifted || may_have_moved_on || is_unwatched
    }

    /// Returns the last look, and the parts that kept changing.
    fn watch(
        &mut self,
        idle: Option<&Idle>,
        mut seen: Observation,
        look_again: &mut dyn FnMut() -> Result<Observation>,
    ) -> Result<(Observation, Parts)> {
        let mut watch = Watch::new();
        while watch.is_worth_going_on() && self.place_of(&seen).is_none() {
            std::thread::sleep(BETWEEN_LOOKS);
            watch.last_look = Instant::now();
            let earlier = std::mem::replace(&mut seen, look_again()?);
            let (Some(earlier), Some(look)) = (&earlier.look, &seen.look) else {
                return Ok((seen, Parts::new()));
            };
            let (Some(changed), Some(place)) = (earlier.differences(look), self.similar_to(look))
            else {
                return Ok((seen, Parts::new()));
            };
            self.watched.insert(look.url.clone());
            let restless = &mut self.known[place].motion.restless;
            watch.add(&changed, restless);
            if watch.began_before_action(idle, restless) {
                restless.extend(watch.restless_with(idle));
            }
        }
        Ok((seen, watch.restless_with(None)))
    }
}

/// Too brief for a slow clock to have shown itself.
fn was_brief(idle: Option<&Idle>) -> bool {
    idle.is_none_or(|idle| idle.lasted < TICK)
}

/// What has changed over several looks in a row.
struct Watch {
    started: Instant,
    /// When the latest look began.
    last_look: Instant,
    last_news: Instant,
    motion: Motion,
    cells: Parts,
    changes: usize,
    /// Two looks in a row were alike.
    has_paused: bool,
}

impl Watch {
    fn new() -> Self {
        Self {
            started: Instant::now(),
            last_look: Instant::now(),
            last_news: Instant::now(),
            motion: Motion::default(),
            cells: Parts::new(),
            changes: 0,
            has_paused: false,
        }
    }

    fn is_worth_going_on(&self) -> bool {
        self.last_look < self.last_news + TICK && self.last_look < self.started + LONGEST_WATCH
    }

    fn add(&mut self, changed: &Parts, known_restless: &Parts) {
        self.has_paused |= changed.is_empty();
        let news = changed - known_restless;
        if news.is_empty() {
            return;
        }
        if !news.is_subset(&self.motion.restless) {
            self.last_news = Instant::now();
        }
        self.changes += 1;
        self.motion.count(&news);
        self.cells.extend(news.into_iter().filter(Part::is_cell));
    }

    /// What moves is in other cells each time, so two changes anywhere make all of them restless.
    fn restless_with(&self, idle: Option<&Idle>) -> Parts {
        let mut restless = self.motion.restless.clone();
        if self.changes >= 2 {
            restless.extend(with_margins(&self.cells));
            // A much larger drift was something else, such as a picture that came late.
            if let Some(idle) = idle.filter(|idle| idle.drift.len() <= 4 * self.cells.len()) {
                restless.extend(with_margins(&idle.drift));
            }
        }
        restless
    }

    /// A spinner that the action started is a change.
    fn began_before_action(&self, idle: Option<&Idle>, known_restless: &Parts) -> bool {
        let has_drifted = idle.is_some_and(|idle| !idle.drift.is_empty());
        let has_ticking_row = !self.motion.restless.iter().all(Part::is_cell);
        let was_missed = was_brief(idle) && (self.has_paused || has_ticking_row);
        let is_on_known_track = self.cells.first().is_some_and(|cell| {
            let mut known = known_restless.iter();
            known.any(|other| other.is_level_with(cell))
        });
        has_drifted || was_missed || is_on_known_track
    }
}
