//! Lets the stages of one frame overlap on two threads.
//!
//! The caller's thread makes rows and resizes them, since the window that those share should stay
//! in one core's cache. Unpacking the file's bands before that, and encoding strips after it, go to
//! whichever thread has time. Each stage keeps its order, so the bytes do not depend on who ran
//! it. With no helper, or one that is given no core, the caller runs them all in turn.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::strips::Strip;

/// The most bands that are unpacked before they are needed.
const MOST_AHEAD: usize = 6;
/// Waking a thread can take longer than a band does, so it first watches for this long.
const WATCH: Duration = Duration::from_micros(300);

/// Fills the next band. `None` after the last, or at damage.
pub(crate) type Unpack<'a, Band> = &'a mut (dyn FnMut(&mut Band) -> Option<()> + Send);
pub(crate) type Encode<'a> = &'a mut (dyn FnMut(&mut Strip) + Send);

pub(crate) struct Relay<'a, Band> {
    state: Mutex<State<'a, Band>>,
    /// How often the state has changed, which can be watched without its lock.
    changes: AtomicUsize,
    changed: Condvar,
}

struct State<'a, Band> {
    /// Taken by the thread that is running it.
    unpack: Option<Unpack<'a, Band>>,
    /// Likewise.
    encode: Option<Encode<'a>>,
    /// Scattered writes to memory that another core has read are slow, and one copy is not. So with
    /// a helper, each band is unpacked here first.
    workbench: Band,
    bands: Queue<Band>,
    strips: Queue<Strip>,
    has_more_bands: bool,
    has_helper: bool,
    sleepers: usize,
    /// One of the threads has finished, or panicked.
    is_over: bool,
}

type Locked<'lock, 'a, Band> = MutexGuard<'lock, State<'a, Band>>;

#[derive(Default)]
struct Queue<T> {
    waiting: VecDeque<T>,
    /// Buffers to be filled again.
    used: Vec<T>,
}

impl<Band> State<'_, Band> {
    fn can_unpack(&self) -> bool {
        self.unpack.is_some() && self.has_more_bands && self.bands.waiting.len() < MOST_AHEAD
    }

    fn can_encode(&self) -> bool {
        self.encode.is_some() && !self.strips.waiting.is_empty()
    }

    /// Strips that piled up would be left to one thread at the end.
    fn should_encode_first(&self) -> bool {
        self.bands.waiting.len() + self.strips.waiting.len() >= MOST_AHEAD
    }
}

impl<'a, Band: Clone + Default + Send> Relay<'a, Band> {
    pub fn new(unpack: Unpack<'a, Band>, encode: Encode<'a>) -> Self {
        Self {
            state: Mutex::new(State {
                unpack: Some(unpack),
                encode: Some(encode),
                workbench: Band::default(),
                bands: Queue::default(),
                strips: Queue::default(),
                has_more_bands: true,
                has_helper: false,
                sleepers: 0,
                is_over: false,
            }),
            changes: AtomicUsize::new(0),
            changed: Condvar::new(),
        }
    }

    /// Runs `lead` on this thread, and then sees that every strip which it sent is encoded.
    ///
    /// The helper lives only for this call, so a process that forks has no pool to lose.
    pub fn run<T>(self, wants_helper: bool, lead: impl FnOnce(&Self) -> T) -> T {
        std::thread::scope(|scope| {
            let _ending = Ending(&self);
            if wants_helper {
                // The helper must not begin before it is known to be there.
                let mut state = self.lock();
                let spawned = std::thread::Builder::new().spawn_scoped(scope, || self.help());
                state.has_helper = spawned.is_ok();
            }
            let outcome = lead(&self);
            self.encode_the_rest();
            outcome
        })
    }

    /// Takes back a band that has been read, and gives the next.
    pub fn next_band(&self, used: Option<Band>) -> Option<Band> {
        let mut state = self.lock();
        state.bands.used.extend(used);
        while !state.is_over {
            if let Some(band) = state.bands.waiting.pop_front() {
                self.announce(&state);
                return Some(band);
            }
            state = if !state.has_more_bands {
                break;
            } else if state.can_unpack() {
                self.unpack(state)
            } else if state.can_encode() {
                self.encode(state)
            } else {
                self.wait(state)
            };
        }
        None
    }

    /// Takes a strip to be encoded, and gives one to be filled.
    pub fn send(&self, strip: Strip) -> Strip {
        let mut state = self.lock();
        state.strips.waiting.push_back(strip);
        if state.has_helper {
            self.announce(&state);
        } else {
            state = self.encode(state);
        }
        state.strips.used.pop().unwrap_or_default()
    }

    fn encode_the_rest(&self) {
        let mut state = self.lock();
        while !state.is_over && (state.can_encode() || state.encode.is_none()) {
            state = if state.can_encode() {
                self.encode(state)
            } else {
                self.wait(state)
            };
        }
    }

    fn help(&self) {
        let _ending = Ending(self);
        let mut state = self.lock();
        while !state.is_over {
            state = if state.can_encode() && state.should_encode_first() {
                self.encode(state)
            } else if state.can_unpack() {
                self.unpack(state)
            } else if state.can_encode() {
                self.encode(state)
            } else {
                self.wait(state)
            };
        }
    }

    fn unpack(&self, mut state: Locked<'_, 'a, Band>) -> Locked<'_, 'a, Band> {
        let unpack = state.unpack.take().expect("no thread has it");
        let mut band = state.bands.used.pop().unwrap_or_default();
        let mut workbench = std::mem::take(&mut state.workbench);
        let has_helper = state.has_helper;
        drop(state);
        let outcome = if has_helper {
            unpack(&mut workbench).map(|()| band.clone_from(&workbench))
        } else {
            unpack(&mut band)
        };
        let mut state = self.lock();
        state.unpack = Some(unpack);
        state.workbench = workbench;
        match outcome {
            Some(()) => state.bands.waiting.push_back(band),
            None => state.has_more_bands = false,
        }
        self.announce(&state);
        state
    }

    fn encode(&self, mut state: Locked<'_, 'a, Band>) -> Locked<'_, 'a, Band> {
        let encode = state.encode.take().expect("no thread has it");
        let mut strip = state.strips.waiting.pop_front().expect("one is waiting");
        drop(state);
        encode(&mut strip);
        let mut state = self.lock();
        state.encode = Some(encode);
        state.strips.used.push(strip);
        self.announce(&state);
        state
    }

    /// Until the other thread changes something.
    fn wait(&self, state: Locked<'_, 'a, Band>) -> Locked<'_, 'a, Band> {
        let seen = self.changes.load(Relaxed);
        let is_unchanged = || self.changes.load(Relaxed) == seen;
        drop(state);
        let started = Instant::now();
        while is_unchanged() && started.elapsed() < WATCH {
            // Whatever else wants this core gets it.
            std::thread::yield_now();
        }
        let mut state = self.lock();
        state.sleepers += 1;
        let woken = self.changed.wait_while(state, |_| is_unchanged());
        let mut state = woken.unwrap_or_else(PoisonError::into_inner);
        state.sleepers -= 1;
        state
    }
}

impl<'a, Band> Relay<'a, Band> {
    fn lock(&self) -> Locked<'_, 'a, Band> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn announce(&self, state: &Locked<'_, 'a, Band>) {
        self.changes.fetch_add(1, Relaxed);
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
    }
}

/// However one thread ends, the other stops waiting for it.
struct Ending<'relay, 'a, Band>(&'relay Relay<'a, Band>);

impl<Band> Drop for Ending<'_, '_, Band> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.is_over = true;
        self.0.announce(&state);
    }
}
